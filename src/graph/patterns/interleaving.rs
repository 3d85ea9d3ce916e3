//! Where processes move independently, their states form a grid. It is drawn as a box with a lane for each.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces;
use crate::graph::composed::Places;
use crate::graph::drawing::wrapped;
use crate::graph::{Drawing, DrawnNode, End, FrameKind, Graph, Values};
use crate::promela::{Kind, Node, NodeId, sym};

pub struct Lane {
    pid: u32,
    /// The states at each position.
    positions: Vec<Vec<usize>>,
    /// The edges for each pair of positions and route.
    pub moves: IndexMap<(usize, usize, usize), Vec<usize>>,
}

pub struct Grid {
    pub states: Vec<usize>,
    pub lanes: Vec<Lane>,
}

/// The globals that a statement uses, or `None` if it has to do with other processes anyway.
fn globals(graph: &Graph, statement: Node<'_>) -> Option<Vec<NodeId>> {
    let mut found = Vec::new();
    for node in statement.subtree() {
        let decl = graph.model.names().resolve(node).filter(|_| node.is(Kind::Var));
        let is_channel =
            decl.and_then(Node::declared_type).is_some_and(|kind| kind.keyword() == sym::CHAN);
        let is_local = decl.is_some_and(|decl| decl.process().is_some());
        let is_open = matches!(node.kind(), Kind::Run | Kind::Remote | Kind::CCode | Kind::CExpr)
            || node.kind().is_process();
        if is_open || is_local && is_channel || node.keyword() == sym::TIMEOUT {
            return None;
        }
        found.extend(decl.filter(|_| !is_local).map(|decl| decl.id));
    }
    Some(found)
}

/// For each route, its process if no other has a part in it.
fn movers(graph: &Graph) -> Vec<Option<u32>> {
    let used = Vec::from_iter(
        (0..graph.transitions.len()).map(|transition| globals(graph, graph.node(transition))),
    );
    let mut users: FxHashMap<NodeId, FxHashSet<u32>> = FxHashMap::default();
    for (pid, transition) in graph.routes.iter().flat_map(|route| &route.steps) {
        for decl in graph
            .node(*transition)
            .subtree()
            .filter(|_| !graph.node(*transition).kind().is_process())
        {
            let decl = graph.model.names().resolve(decl).filter(|decl| decl.process().is_none());
            decl.into_iter().for_each(|decl| _ = users.entry(decl.id).or_default().insert(*pid));
        }
    }
    let is_private = |transition: usize| {
        used[transition].as_ref().is_some_and(|all| all.iter().all(|decl| users[decl].len() == 1))
    };
    let mover = |steps: &[(u32, usize)]| {
        let (first, _) = *steps.first()?;
        steps
            .iter()
            .all(|(pid, transition)| *pid == first && is_private(*transition))
            .then_some(first)
    };
    graph.routes.iter().map(|route| mover(&route.steps)).collect()
}

/// Only if the states are exactly the product of the lanes' positions, and each move of a lane is there
/// at all positions of the others.
fn grid(graph: &Graph, movers: &[Option<u32>], states: Vec<usize>) -> Option<Grid> {
    let edges = states.iter().flat_map(|state| graph.states[*state].edges.clone());
    let edges =
        Vec::from_iter(edges.filter_map(|edge| Some((edge, movers[graph.edges[edge].route]?))));
    let pids = BTreeSet::from_iter(edges.iter().map(|(_, pid)| *pid));
    let place = |state: usize| states.partition_point(|other| *other < state);
    let ends = |edge: usize| (place(graph.edges[edge].from), place(graph.edges[edge].to));
    let mut lanes = Vec::new();
    let mut coordinates = vec![Vec::new(); states.len()];
    for pid in pids {
        let positions = pieces(
            states.len(),
            edges.iter().filter(|(_, other)| *other != pid).map(|(edge, _)| ends(*edge)),
        );
        for (position, members) in positions.iter().enumerate() {
            members.iter().for_each(|member| coordinates[*member].push(position));
        }
        let mut moves: IndexMap<_, Vec<usize>> = IndexMap::new();
        for (edge, _) in edges.iter().filter(|(_, own)| *own == pid) {
            let [from, to] = <[_; 2]>::from(ends(*edge)).map(|end| coordinates[end][lanes.len()]);
            moves.entry((from, to, graph.edges[*edge].route)).or_default().push(*edge);
        }
        let is_everywhere = |edges: &Vec<usize>| {
            edges.len() * positions.len() == states.len()
                && edges.is_sorted_by(|a, b| graph.edges[*a].from < graph.edges[*b].from)
        };
        moves.values().all(is_everywhere).then_some(())?;
        let positions = positions
            .into_iter()
            .map(|members| members.into_iter().map(|member| states[member]).collect());
        lanes.push(Lane { pid, positions: positions.collect(), moves });
    }
    let product =
        lanes.iter().try_fold(1usize, |product, lane| product.checked_mul(lane.positions.len()))?;
    let is_product = product == states.len() && FxHashSet::from_iter(&coordinates).len() == product;
    (is_product && lanes.iter().filter(|lane| lane.positions.len() > 1).count() > 1)
        .then_some(Grid { states, lanes })
}

pub fn grids(graph: &Graph, is_plain: impl Fn(usize) -> bool) -> Vec<Grid> {
    let movers = movers(graph);
    let independent = graph.edges.iter().filter(|edge| movers[edge.route].is_some());
    let pieces = pieces(graph.states.len(), independent.map(|edge| (edge.from, edge.to)));
    let large = pieces
        .into_iter()
        .filter(|states| states.len() >= 4 && states.iter().all(|state| is_plain(*state)));
    large.filter_map(|states| grid(graph, &movers, states)).collect()
}

impl Grid {
    /// Tells each of its states where its edges attach.
    pub fn draw(
        &self,
        graph: &Graph,
        values: &Values,
        places: &mut Places<'_>,
        drawing: &mut Drawing,
        ends: &mut [Option<End>],
    ) {
        let first = BTreeMap::from_iter(values.all(self.states[0]));
        let differing = |states: &mut dyn Iterator<Item = usize>| {
            let pairs = states.flat_map(|state| values.varying(state));
            BTreeSet::from_iter(
                pairs.filter(|(name, value)| first.get(name) != Some(value)).map(|(name, _)| name),
            )
        };
        let spelt = |state, is_shown: &dyn Fn(&str) -> bool| {
            wrapped(
                values
                    .varying(state)
                    .filter(|(name, _)| is_shown(name))
                    .map(|(name, value)| format!("{name}={value}")),
                " ",
            )
        };
        let moving = differing(&mut self.states.iter().copied());
        let processes = graph.snapshot(self.states[0]).processes;
        let resting = processes
            .iter()
            .zip(0..)
            .filter(|(_, pid)| self.lanes.iter().all(|lane| lane.pid != *pid));
        let resting = resting.map(|(process, pid)| {
            format!(
                "{} at {}",
                graph.process_name(process.proctype, pid),
                places.of(process.proctype, process.point)
            )
        });
        let title = [
            vec!["in any order".into()],
            wrapped(resting, ", "),
            spelt(self.states[0], &|name| !moving.contains(name)),
        ];
        let whole = drawing.add_frame(title.concat().join("\n"), FrameKind::Interleaving, None);
        for Lane { pid, positions, moves } in &self.lanes {
            let proctype = processes[*pid as usize].proctype;
            let frame = Some(drawing.add_frame(
                graph.process_name(proctype, pid),
                FrameKind::Lane,
                Some(whole),
            ));
            // The variables of this lane are those that its own moves change.
            let changed = moves
                .values()
                .map(|edges| graph.edges[edges[0]])
                .flat_map(|edge| values.all(edge.from).zip(values.all(edge.to)));
            let own = BTreeSet::from_iter(
                changed.filter(|(old, new)| old != new).map(|((name, _), _)| name),
            );
            let start = drawing.nodes.len();
            for states in positions {
                let point =
                    places.of(proctype, graph.snapshot(states[0]).processes[*pid as usize].point);
                let label =
                    [vec![point.to_owned()], spelt(states[0], &|name| own.contains(name))].concat();
                let node = drawing.add_node(DrawnNode {
                    label,
                    states: states.clone(),
                    frame,
                    ..DrawnNode::default()
                });
                for state in states {
                    let end =
                        ends[*state].get_or_insert(End { node, lanes: Some((whole, Vec::new())) });
                    end.lanes.iter_mut().for_each(|(_, nodes)| nodes.push(node));
                }
            }
            for (&(from, to, _), edges) in moves {
                let mut edge = graph.drawn_edge(
                    edges[0],
                    [from, to].map(|position| End::at(start + position)),
                    false,
                );
                edge.edges.clone_from(edges);
                drawing.edges.push(edge);
            }
        }
    }
}
