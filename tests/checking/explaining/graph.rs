//! The state graph of a model, as pan's own search finds it, and the path of a failure in that.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Folder, WEAVE};

const MOST_STATES: &str = "3000";

#[derive(Deserialize)]
pub struct Graph {
    pub nodes: Vec<State>,
    pub edges: Vec<Edge>,
}

#[derive(Deserialize)]
pub struct State {
    values: BTreeMap<String, Value>,
    pub deadlock: bool,
    pub fails: bool,
}

#[derive(Deserialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub steps: Vec<Step>,
    pub fails: bool,
}

#[derive(Deserialize)]
pub struct Step {
    pub pid: u64,
    pub line: u64,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Walk {
    pub edges: Vec<usize>,
    pub cycle_start: Option<usize>,
}

impl State {
    pub fn values(&self) -> impl Iterator<Item = (&String, String)> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.values.iter().map(move |(name, value)| (name, text(value)))
    }

    /// The value of what `process`, such as `P[1]`, knows by this name. A channel can have another first name.
    pub fn value(&self, process: &str, name: &str) -> Option<String> {
        let find =
            |wanted: &str| self.values().find(|(own, _)| *own == wanted).map(|(_, value)| value);
        let value = find(&format!("{process}:{name}")).or_else(|| find(name))?;
        Some(find(&value).unwrap_or(value))
    }
}

impl Graph {
    /// There is none if it is large, or has a step without a meaning.
    pub fn of(folder: &Folder) -> Option<Self> {
        let flags = ["--no-patterns", "--format", "json", "--limit", MOST_STATES];
        let run = folder.weave(&[&["graph", "model.pml"], &flags[..]].concat());
        (run.status == Some(0)).then(|| serde_json::from_str(&run.stdout).unwrap())
    }

    pub fn edges_from(&self, state: usize) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.from == state)
    }

    /// The initial state, and the one after each edge.
    pub fn states_on(&self, walk: &Walk) -> Vec<usize> {
        [0].into_iter().chain(walk.edges.iter().map(|edge| self.edges[*edge].to)).collect()
    }
}

impl Walk {
    /// Only the page of a graph has it. Its pictures are not needed, so Graphviz is made to fail at once.
    pub fn of(folder: &Folder, kept: &str) -> Option<Self> {
        folder.write("bin/dot", "#!/bin/sh\nexit 1\n");
        std::fs::set_permissions(folder.join("bin/dot"), PermissionsExt::from_mode(0o755)).unwrap();
        let script = r#"PATH=$PWD/bin:$PATH "$0" graph model.pml --replay "$1" --format html"#;
        let page = folder.run("sh", &["-c", script, WEAVE, kept]).stdout;
        let (data, _) = page.split_once(r#"id="data">"#)?.1.split_once("</script>")?;
        let mut data: Value = serde_json::from_str(data).unwrap();
        serde_json::from_value(data["walk"].take()).ok()
    }
}
