//! The tree of clusters, in characters and for Graphviz. Its leaves are clusters, so it stays readable
//! however many counterexamples there are.

use super::{Survey, counted};
use crate::report::dot_string;
use crate::survey::{Clustering, Tree};

fn label(clustering: &Clustering, tree: &Tree) -> String {
    match tree {
        Tree::Leaf { cluster } => {
            format!(
                "cluster {cluster}: {}",
                counted(clustering.clusters[cluster - 1].runs.len(), "run")
            )
        }
        Tree::Fork { height: Some(height), .. } => format!("{height} apart"),
        Tree::Fork { height: None, .. } => "by message".into(),
    }
}

fn branches(tree: &Tree) -> &[Tree] {
    if let Tree::Fork { branches, .. } = tree { branches } else { &[] }
}

pub fn lines(clustering: &Clustering) -> Vec<String> {
    fn draw(
        clustering: &Clustering,
        tree: &Tree,
        [own, below]: [String; 2],
        lines: &mut Vec<String>,
    ) {
        lines.push(own + &label(clustering, tree));
        for (index, branch) in branches(tree).iter().enumerate() {
            let marks = if index + 1 < branches(tree).len() {
                ["├─ ", "│  "]
            } else {
                ["└─ ", "   "]
            };
            draw(clustering, branch, marks.map(|mark| format!("{below}{mark}")), lines);
        }
    }
    let mut lines = Vec::new();
    clustering
        .tree
        .iter()
        .for_each(|tree| draw(clustering, tree, ["  ".into(), "  ".into()], &mut lines));
    lines
}

impl Survey<'_> {
    pub fn dot(&self) -> String {
        const EVENTS_SHOWN: usize = 4;
        let mut text = String::from(
            "digraph clusters {\n  rankdir=LR;\n  node [shape=plaintext];\n  edge [arrowhead=none];\n",
        );
        let Some(clustering) = self.clustering else { return text + "}\n" };
        let mut nodes = Vec::from_iter(&clustering.tree);
        for number in 0.. {
            let Some(&tree) = nodes.get(number) else { break };
            let mut label = label(clustering, tree);
            let mut shape = "";
            if let Tree::Leaf { cluster } = tree {
                let cluster = &clustering.clusters[cluster - 1];
                let first = cluster.events.len().saturating_sub(EVENTS_SHOWN);
                let earlier = if first > 0 { "…; " } else { "" };
                let events = cluster.events[first..].join("; ");
                label += &format!("\n{earlier}{events}\n{}", cluster.messages[0].0);
                shape = ", shape=box";
            }
            text += &format!("  {number} [label={}{shape}];\n", dot_string(&label));
            for branch in branches(tree) {
                text += &format!("  {number} -> {};\n", nodes.len());
                nodes.push(branch);
            }
        }
        text + "}\n"
    }
}
