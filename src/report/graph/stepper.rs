//! Shows a stepper in a terminal: its state, the steps that it can take, and its history.

use std::collections::BTreeSet;

use crate::graph::stepper::{Reply, Stepper};
use crate::graph::{Values, violation};
use crate::report::counted;
use crate::report::table::table;

const HELP: &str = "\
    NUMBER  take that step\n\
    n       take the next step of the counterexample (also an empty line)\n\
    p       play the counterexample to its end\n\
    b       go back one step\n\
    r       reset\n\
    v       show all variables\n\
    h       show the history\n\
    q       quit\n";

pub struct StepperView<'a> {
    pub stepper: &'a Stepper<'a>,
    pub values: &'a Values,
}

impl StepperView<'_> {
    fn edge_row(&self, mark: String, edge: usize) -> Vec<String> {
        let graph = self.stepper.graph;
        let route = self.stepper.graph.route(edge);
        let place = route.steps.first().map(|(_, step)| &graph.statements[*step]);
        let lines = graph
            .route_lines(route)
            .into_iter()
            .map(|(process, text)| format!("{process}: {text}"));
        let remarks = [
            graph.has_advice(route).then(|| "advice".into()),
            (!route.output.is_empty()).then(|| format!("prints {:?}", route.output.trim_end())),
            route.failure.as_deref().map(violation),
        ];
        vec![
            mark,
            place.map(|place| format!("{}:{}", place.file, place.line)).unwrap_or_default(),
            Vec::from_iter(lines).join(" with "),
            String::from_iter(remarks.into_iter().flatten().map(|remark| format!("({remark}) "))),
        ]
    }

    /// A value that the last step has changed gets a star.
    fn variables<'v>(&self, pairs: impl Iterator<Item = (&'v str, &'v str)>) -> String {
        let before =
            self.stepper.history.last().map(|edge| {
                BTreeSet::from_iter(self.values.all(self.stepper.graph.edges[*edge].from))
            });
        let spelt = pairs.map(|pair @ (name, value)| {
            let is_new = before.as_ref().is_some_and(|before| !before.contains(&pair));
            format!("{name} = {value}{}", if is_new { "*" } else { "" })
        });
        Some(Vec::from_iter(spelt).join(", "))
            .filter(|all| !all.is_empty())
            .map(|all| format!("  {all}\n"))
            .unwrap_or_default()
    }

    fn history_rows(&self, first: usize) -> String {
        let numbered = self.stepper.history.iter().enumerate().skip(first);
        table(&Vec::from_iter(
            numbered.map(|(index, edge)| self.edge_row(format!("{:>4}", index + 1), *edge)),
        ))
        .concat()
    }

    fn view(&self) -> String {
        let graph = self.stepper.graph;
        let state = self.stepper.state();
        let count = self.stepper.history.len();
        let processes =
            graph.snapshot(state).processes.into_iter().zip(0..).map(|(process, pid): (_, u32)| {
                let name = format!("  {}", graph.process_name(process.proctype, pid));
                let line = graph.point_line(process.proctype, process.point).into_iter();
                let source =
                    line.flat_map(|own| [format!("{}:{}", own.file, own.line), own.source]);
                [name].into_iter().chain(source).collect()
            });
        let steps = graph.states[state].edges.clone().zip(1..).map(|(edge, number): (_, usize)| {
            self.edge_row(
                format!("{} {number})", if self.stepper.next() == Some(edge) { ">" } else { " " }),
                edge,
            )
        });
        let steps = table(&Vec::from_iter(steps)).concat();
        let walk = self.stepper.walk.filter(|walk| walk.edges.starts_with(&self.stepper.history));
        let remarks = [
            self.stepper
                .history
                .last()
                .and_then(|edge| graph.route(*edge).failure.as_deref())
                .map(violation),
            graph.fault(state).or_else(|| {
                steps.is_empty().then(|| "nothing can move, and all is at a valid end".into())
            }),
            walk.filter(|walk| walk.cycle_start == Some(count))
                .map(|_| "the cycle of the counterexample starts here".into()),
            walk.filter(|walk| walk.edges.len() == count)
                .map(|walk| format!("the counterexample ends here: {}", walk.title)),
        ];
        format!(
            "state {state}, after step {count}\n{}{}{}{}{steps}",
            table(&Vec::from_iter(processes)).concat(),
            self.variables(self.values.varying(state)),
            String::from_iter(remarks.into_iter().flatten().map(|remark| format!("{remark}\n"))),
            if steps.is_empty() { "" } else { "steps:\n" }
        )
    }

    pub fn greeting(&self) -> String {
        let walk = self.stepper.walk.map(|walk| {
            format!("; `n` follows a counterexample of {} steps: {}", walk.edges.len(), walk.title)
        });
        format!(
            "{}; `?` lists the commands{}\n\n{}",
            counted(self.stepper.graph.states.len(), "state"),
            walk.unwrap_or_default(),
            self.view()
        )
    }

    /// There is no text for the end.
    pub fn reply(&self, reply: &Reply) -> Option<String> {
        Some(match reply {
            Reply::Moved { first_new } => self.history_rows(*first_new) + &self.view(),
            Reply::Values => self.variables(self.values.all(self.stepper.state())),
            Reply::History => self.history_rows(0),
            Reply::Help => HELP.into(),
            Reply::NoCounterexample => "no counterexample goes on from here\n".into(),
            Reply::Unknown(line) => {
                format!("{line:?} is no step here, and no command; `?` lists those\n")
            }
            Reply::Quit => return None,
        })
    }
}
