//! Each statement of an explanation agrees with the state graph.

use std::collections::BTreeSet;

use serde_json::Value;

use super::graph::{Edge, Graph, Walk};
use super::{for_each_model, list, record_of};
use crate::support::tally::Tally;
use crate::support::{Folder, require};

fn name_of(process: &Value) -> String {
    format!("{}[{}]", process["process"].as_str().unwrap(), process["pid"])
}

struct Judge<'a> {
    graph: &'a Graph,
    walk: &'a Walk,
    states: Vec<usize>,
    tally: &'a Tally,
}

impl Judge<'_> {
    fn edge(&self, position: usize) -> &Edge {
        &self.graph.edges[self.walk.edges[position]]
    }

    /// A deadlock is a cycle without edges.
    fn cycle_start(&self) -> usize {
        self.walk.cycle_start.unwrap_or(self.walk.edges.len())
    }

    fn check_movers(&self, cycle: &Value) -> Result<(), String> {
        let steps = (self.cycle_start()..self.walk.edges.len()).flat_map(|at| &self.edge(at).steps);
        let moving = BTreeSet::from_iter(steps.map(|step| step.pid));
        let told = BTreeSet::from_iter(
            list(&cycle["movers"]).iter().filter_map(|own| own["pid"].as_u64()),
        );
        self.tally.note("cycles");
        require(moving == told, || format!("in the graph, {moving:?} move"))
    }

    fn check_idle(&self, idle: &Value) -> Result<(), String> {
        let cycle = &self.states[self.cycle_start()..];
        let starts = |state: &usize| {
            self.graph.edges_from(*state).any(|edge| idle["pid"] == edge.steps[0].pid)
        };
        let takes_part = |state: &usize| {
            self.graph
                .edges_from(*state)
                .flat_map(|edge| &edge.steps)
                .any(|step| idle["pid"] == step.pid)
        };
        let standing = idle["standing"].as_str().unwrap();
        let is_right = match standing {
            "starved" => cycle.iter().all(starts),
            "starved-at-times" => cycle.iter().any(takes_part) && !cycle.iter().all(starts),
            _ => !cycle.iter().any(takes_part),
        };
        self.tally.note(standing);
        require(is_right, || format!("{} is not {standing}", name_of(idle)))?;
        for pair in list(&idle["guards"]).iter().flat_map(|guard| list(&guard["values"])) {
            let [name, told] = [0, 1].map(|index| pair[index].as_str().unwrap());
            let value = self.graph.nodes[cycle[0]].value(&name_of(idle), name);
            self.tally.note("values of guards");
            require(value.as_deref() == told.split(" (").next(), || {
                format!("{name} is {value:?}")
            })?;
        }
        Ok(())
    }

    /// From the edge of its last write up to the one that fails, a variable has the value that is told.
    fn check_operand(&self, operand: &Value, asserting: &str) -> Result<(), String> {
        let write = &operand["last_write"];
        let has_write = |position: &usize| {
            let is_place = |line: u64, text: &str| {
                write["line"] == line || write["text"] == text || text.starts_with("d_step")
            };
            self.edge(*position)
                .steps
                .iter()
                .any(|step| write["pid"] == step.pid && is_place(step.line, &step.text))
        };
        let written = (0..self.walk.edges.len()).rfind(has_write);
        require(written.is_some() != write.is_null(), || format!("no edge has {write}"))?;
        let name = operand["name"].as_str().unwrap();
        for state in &self.states[written.map_or(0, |position| position + 1)..self.walk.edges.len()]
        {
            let Some(value) = self.graph.nodes[*state].value(asserting, name) else { continue };
            self.tally.note(if write.is_null() {
                "states before any write"
            } else {
                "states after a write"
            });
            require(operand["value"] == value, || format!("{name} is {value} in state {state}"))?;
        }
        Ok(())
    }

    fn check(&self, record: &Value) -> Result<(), String> {
        let cause = &record["cause"];
        if !cause["cycle"].is_null() {
            self.check_movers(&cause["cycle"])?;
        }
        let told = list(&cause["idle"]).len();
        require(
            record["reason"] != "invalid-end" || told == list(&record["blocked"]).len(),
            || "not each blocked process has its guards".into(),
        )?;
        list(&cause["idle"]).iter().try_for_each(|idle| self.check_idle(idle))?;
        for operand in
            list(&cause["operands"]).iter().filter(|operand| operand["is_variable"] == true)
        {
            self.check_operand(operand, &name_of(list(&record["steps"]).last().unwrap()))?;
        }
        Ok(())
    }
}

fn check_failures(folder: &Folder, graph: &Graph, tally: &Tally) -> Result<(), String> {
    folder.write("progress.asp", "search non-progress");
    let check =
        |goal: &[&str]| folder.check(&[&["model.pml", "--pan-flag", "-m3000"], goal].concat()).1;
    for run in check(&[]).into_iter().chain(check(&["progress.asp"])) {
        tally.note(run["reason"].as_str().unwrap_or("passes"));
        let Some((kept, record)) = record_of(&run).filter(|_| run["reason"] != "runtime") else {
            continue;
        };
        // Beside a claim, `_nr_pr` is one more than in the graph.
        let has_claim = !run["claim"].is_null() || run["search"] == "non-progress";
        if has_claim && folder.read("model.pml").contains("_nr_pr") {
            continue;
        }
        let walk = Walk::of(folder, &kept).ok_or("the trail is no path of the graph")?;
        let judge = Judge { graph, walk: &walk, states: graph.states_on(&walk), tally };
        judge
            .check(&record)
            .map_err(|complaint| format!("{complaint}: {kept} {}", record["cause"]))?;
    }
    Ok(())
}

#[test]
fn who_is_starved_who_is_blocked_and_what_was_last_written_is_so_in_the_graph() {
    let tally = for_each_model(24, check_failures);
    tally.expect(&["cycles", "starved", "blocked", "values of guards", "states after a write"]);
}
