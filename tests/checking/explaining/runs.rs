//! The stepper, the states of a replay and the shortest trail agree with the state graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::graph::Graph;
use super::{for_each_model, list, record_of};
use crate::support::tally::Tally;
use crate::support::{Folder, require};

const STEPS_OF_A_WALK: usize = 12;

fn walk_at_random(folder: &Folder, graph: &Graph, tally: &Tally) -> Result<(), String> {
    let mut random = fastrand::Rng::with_seed(graph.edges.len() as u64);
    let mut states = vec![0];
    let mut commands = "v\n".to_owned();
    while states.len() <= STEPS_OF_A_WALK {
        let edges = Vec::from_iter(graph.edges_from(states[states.len() - 1]));
        let Some(choice) = random.choice(0..edges.len()) else { break };
        commands += &format!("{}\nv\n", choice + 1);
        states.push(edges[choice].to);
    }
    let session = folder.weave_with_input(&["step", "model.pml"], commands.as_bytes()).ok().stdout;
    let offered = Regex::new(r"(?m)^[> ] \d+\)").unwrap();
    for (view, state) in session.split("after step ").skip(1).zip(states) {
        let expected = graph.edges_from(state).count();
        require(offered.find_iter(view).count() == expected, || {
            format!("{expected} steps leave\n{view}")
        })?;
        let (_, values) = view.split_once("> v\n").unwrap();
        let values = values.replace('*', "").replace('\n', ",");
        for (name, value) in graph.nodes[state].values() {
            require(values.contains(&format!(" {name} = {value},")), || {
                format!("{name} is {value}\n{view}")
            })?;
        }
        require(view.contains("\ndeadlock\n") == graph.nodes[state].deadlock, || view.to_owned())?;
        tally.note("states");
    }
    Ok(())
}

#[test]
fn the_stepper_offers_the_edges_of_the_graph_and_gets_to_its_states() {
    for_each_model(24, walk_at_random).expect(&["states"]);
}

/// Each of the last steps has its changes in the state after it, and the last has the values of the end.
fn look_at_states(folder: &Folder, _: &Graph, tally: &Tally) -> Result<(), String> {
    let (_, runs) = folder.check(&["model.pml", "--pan-flag", "-m3000"]);
    let Some((kept, record)) = runs.iter().find_map(record_of) else { return Ok(()) };
    let steps = list(&record["steps"]);
    for (index, step) in steps.iter().enumerate().rev().take(4) {
        let number = (index + 1).to_string();
        let state =
            folder.weave(&["replay", &kept, "--at", &number, "--json"]).ok().json_lines().remove(0);
        let local =
            |name: &str| format!("{}[{}]:{name}", step["process"].as_str().unwrap(), step["pid"]);
        let at_end = if index + 1 == steps.len() { list(&record["values"]) } else { &[] };
        for pair in list(&step["changes"]).iter().chain(at_end) {
            let name = pair[0].as_str().unwrap();
            let is_named = |own: &&Value| {
                own[0] == name || own[0].as_str().unwrap().split('#').next() == Some(&local(name))
            };
            let values =
                Vec::from_iter(list(&state["values"]).iter().filter(is_named).map(|own| &own[1]));
            // A channel with several names has its messages under the first.
            let is_alias = pair[1].as_str().unwrap().starts_with('[')
                && values.iter().all(|own| !own.as_str().unwrap().starts_with('['));
            require(values.contains(&&pair[1]) || is_alias, || {
                format!("{pair} after step {number}: {state}")
            })?;
            tally.note("values");
        }
    }
    Ok(())
}

#[test]
fn the_state_after_a_step_has_the_values_of_spins_replay() {
    for_each_model(12, look_at_states).expect(&["values"]);
}

/// The fewest transitions to a failure. One inside an edge is somewhere between these two.
fn distance_to_failure(graph: &Graph) -> (usize, usize) {
    let mut distances = vec![None; graph.nodes.len()];
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    let (mut least, mut most) = (usize::MAX, usize::MAX);
    while let Some(Reverse((distance, state))) = queue.pop() {
        if distances[state].replace(distance).is_some() {
            continue;
        }
        if graph.nodes[state].deadlock {
            (least, most) = (least.min(distance), most.min(distance));
        }
        for edge in graph.edges_from(state) {
            if edge.fails {
                (least, most) = (least.min(distance + 1), most.min(distance + edge.steps.len()));
            }
            queue.push(Reverse((distance + edge.steps.len(), edge.to)));
        }
    }
    (least, most)
}

fn find_shortest(folder: &Folder, graph: &Graph, tally: &Tally) -> Result<(), String> {
    // The graph has no `trace`, and does not tell which step fails where a guard has a bad index.
    if folder.read("model.pml").contains("trace") || graph.nodes.iter().any(|state| state.fails) {
        return Ok(());
    }
    let (_, runs) = folder.check(&["model.pml", "--shortest"]);
    let is_safety = |run: &&Value| run["search"] == "safety" && run["shortest"] == true;
    let Some((kept, _)) = runs.iter().find(is_safety).and_then(record_of) else { return Ok(()) };
    let trail = std::fs::read_to_string(Path::new(&kept).join("woven.pml.trail")).unwrap();
    let length = trail.lines().filter(|line| !line.starts_with('-')).count();
    let (least, most) = distance_to_failure(graph);
    tally.note("trails");
    require((least..=most).contains(&length), || {
        format!("{length} steps, where the graph has {least} to {most}")
    })
}

#[test]
fn no_path_of_the_graph_is_shorter_than_the_shortest_trail() {
    for_each_model(16, find_shortest).expect(&["trails"]);
}
