//! Random formulas, and whether each holds on a graph, by the tableau of its `U` parts.

use fastrand::Rng;

use super::model::{Edge, Graph, Test, Values};

#[derive(Clone, PartialEq)]
pub enum Formula {
    Constant(bool),
    Atom(Test),
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<Formula>, Box<Formula>),
}

use Formula::{Atom, Binary, Constant, Unary};

pub fn unary(operator: &'static str, operand: Formula) -> Formula {
    Unary(operator, operand.into())
}

pub fn binary(operator: &'static str, left: Formula, right: Formula) -> Formula {
    Binary(operator, left.into(), right.into())
}

/// A part of a formula, and the whole formula with the worst value in its place.
pub struct Occurrence {
    pub part: Formula,
    pub stronger: Formula,
    /// These are the part itself and those around it.
    pub around: Vec<Formula>,
}

impl Formula {
    pub fn random(random: &mut Rng, depth: u8) -> Self {
        if depth == 0 || random.u8(..5) == 0 {
            return Atom(Test::random(random));
        }
        let mut operand = || Self::random(random, depth - 1);
        let [left, right] = [operand(), operand()];
        match ["!", "[]", "<>", "<>", "->", "->", "||", "||", "&&", "U", "W", "V"]
            [random.usize(..12)]
        {
            operator @ ("!" | "[]" | "<>") => unary(operator, left),
            operator => binary(operator, left, right),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Constant(value) => value.to_string(),
            Atom(test) => test.text(),
            Unary(operator, operand) => format!("{operator} ({})", operand.text()),
            Binary(operator, left, right) => {
                format!("({}) {operator} ({})", left.text(), right.text())
            }
        }
    }

    /// All its parts, if it is asked for itself (`is_wanted`), or for its opposite.
    pub fn occurrences(&self, is_wanted: bool) -> Vec<Occurrence> {
        let mut found = vec![Occurrence {
            part: self.clone(),
            stronger: Constant(!is_wanted),
            around: Vec::new(),
        }];
        let mut add = |operand: &Self, is_wanted, rebuild: &dyn Fn(Self) -> Self| {
            for inner in operand.occurrences(is_wanted) {
                found.push(Occurrence { stronger: rebuild(inner.stronger), ..inner });
            }
        };
        match self {
            Constant(_) | Atom(_) => {}
            Unary(operator, operand) => {
                add(operand, is_wanted != (*operator == "!"), &|new| unary(operator, new));
            }
            Binary(operator, left, right) => {
                add(left, is_wanted != (*operator == "->"), &|new| {
                    binary(operator, new, *right.clone())
                });
                add(right, is_wanted, &|new| binary(operator, *left.clone(), new));
            }
        }
        for occurrence in &mut found {
            occurrence.around.push(self.clone());
        }
        found
    }

    /// The same with only `!`, `&&` and `U`.
    fn basic(&self) -> Self {
        let not = |operand| unary("!", operand);
        match self {
            Constant(_) | Atom(_) => self.clone(),
            Unary("!", operand) => not(operand.basic()),
            Unary("<>", operand) => binary("U", Constant(true), operand.basic()),
            Unary(_, operand) => not(binary("U", Constant(true), not(operand.basic()))),
            Binary(operator, left, right) => {
                let [left, right] = [left.basic(), right.basic()];
                match *operator {
                    "||" => not(binary("&&", not(left), not(right))),
                    "->" => not(binary("&&", left, not(right))),
                    "V" => not(binary("U", not(left), not(right))),
                    "W" => {
                        not(binary("U", not(right.clone()), binary("&&", not(left), not(right))))
                    }
                    _ => binary(operator, left, right),
                }
            }
        }
    }

    fn add_untils<'f>(&'f self, untils: &mut Vec<&'f Self>) {
        match self {
            Constant(_) | Atom(_) => {}
            Unary(_, operand) => operand.add_untils(untils),
            Binary(operator, left, right) => {
                if *operator == "U" && !untils.contains(&self) {
                    untils.push(self);
                }
                left.add_untils(untils);
                right.add_untils(untils);
            }
        }
    }

    /// Each bit of `promised` tells whether that one of `untils` holds in the next state.
    fn value(&self, values: Values, untils: &[&Self], promised: usize) -> bool {
        let of = |operand: &Self| operand.value(values, untils, promised);
        match self {
            Constant(value) => *value,
            Atom(test) => test.holds(values),
            Unary(_, operand) => !of(operand),
            Binary("&&", left, right) => of(left) && of(right),
            Binary(_, left, right) => {
                let bit = untils.iter().position(|until| *until == self).unwrap();
                of(right) || (of(left) && promised >> bit & 1 == 1)
            }
        }
    }

    /// With `has_fair_loss`, only those runs count in which each channel that is used for ever delivers for ever.
    pub fn holds_on(&self, graph: &Graph, has_fair_loss: bool) -> bool {
        let basic = self.basic();
        let mut untils = Vec::new();
        basic.add_untils(&mut untils);
        let guesses = 1 << untils.len();
        let value = |formula: &Self, node: usize| {
            formula.value(graph.states[node / guesses].values, &untils, node % guesses)
        };
        let nodes = 0..graph.states.len() * guesses;
        let holding = |node| {
            (0..untils.len()).filter(|bit| value(untils[*bit], node)).map(|bit| 1 << bit).sum()
        };
        let holding: Vec<usize> = nodes.map(holding).collect();

        let mut product = Product { size: holding.len(), arcs: Vec::new() };
        for (from, edges) in graph.edges.iter().enumerate() {
            for edge in edges {
                let targets = edge.to * guesses..(edge.to + 1) * guesses;
                product.arcs.extend(targets.map(|to| (from * guesses + holding[to], edge, to)));
            }
        }
        let mut duties: Vec<Duty<'_>> = Vec::new();
        for until in &untils {
            let Binary(_, _, goal) = until else { continue };
            duties.push(Box::new(move |&(from, ..)| !value(until, from) || value(goal, from)));
        }
        let can_go_on = product.starts_of_fair_runs(&duties, has_fair_loss);
        (0..guesses).all(|start| !can_go_on[start] || value(&basic, start))
    }
}

type Arc<'g> = (usize, &'g Edge, usize);
/// A run must take arcs of this kind for ever.
type Duty<'d> = Box<dyn Fn(&Arc<'_>) -> bool + 'd>;

struct Product<'g> {
    size: usize,
    arcs: Vec<Arc<'g>>,
}

fn sends(edge: &Edge, channel: usize, is_delivered: bool) -> bool {
    edge.events.iter().any(|event| event.sent == Some((channel, is_delivered)))
}

impl Product<'_> {
    /// Adds to `found` all nodes from which `arcs` lead to one of them.
    fn add_ancestors(&self, arcs: &[&Arc<'_>], found: &mut [bool]) {
        let mut sources = vec![Vec::new(); self.size];
        for (from, _, to) in arcs {
            sources[*to].push(*from);
        }
        let mut pending = Vec::from_iter((0..self.size).filter(|node| found[*node]));
        while let Some(node) = pending.pop() {
            pending.extend(
                sources[node].iter().filter(|from| !std::mem::replace(&mut found[**from], true)),
            );
        }
    }

    /// The nodes from which a run along `arcs` can meet each duty for ever.
    fn dutiful(&self, mut arcs: Vec<&Arc<'_>>, duties: &[&Duty<'_>]) -> Vec<bool> {
        loop {
            let count = arcs.len();
            let mut is_kept = vec![false; self.size];
            for duty in duties {
                is_kept.fill(false);
                for (from, ..) in arcs.iter().filter(|arc| duty(arc)) {
                    is_kept[*from] = true;
                }
                self.add_ancestors(&arcs, &mut is_kept);
                arcs.retain(|(_, _, to)| is_kept[*to]);
            }
            if arcs.len() == count {
                return is_kept;
            }
        }
    }

    /// In the end, each channel of a fair run either loses nothing more, or delivers for ever.
    fn starts_of_fair_runs(&self, duties: &[Duty<'_>], has_fair_loss: bool) -> Vec<bool> {
        let any: Duty<'_> = Box::new(|_| true);
        let deliveries =
            [0, 1].map(|channel| -> Duty<'_> { Box::new(move |arc| sends(arc.1, channel, true)) });
        let choices: &[&[usize]] = if has_fair_loss { &[&[], &[0], &[1], &[0, 1]] } else { &[&[]] };
        let mut found = vec![false; self.size];
        for delivering in choices {
            let mut all = Vec::from_iter(duties.iter().chain([&any]));
            all.extend(delivering.iter().map(|channel| &deliveries[*channel]));
            let is_allowed = |arc: &&Arc<'_>| {
                !has_fair_loss
                    || (0..2).all(|own| delivering.contains(&own) || !sends(arc.1, own, false))
            };
            let own = self.dutiful(self.arcs.iter().filter(is_allowed).collect(), &all);
            for (known, own) in found.iter_mut().zip(own) {
                *known |= own;
            }
        }
        self.add_ancestors(&Vec::from_iter(&self.arcs), &mut found);
        found
    }
}

/// Whether some run has an event on the line `request`, and no later one on `answer`. With `is_by_pid`, an
/// answer counts only for its own process.
pub fn leaves_a_request_open(
    graph: &Graph,
    request: usize,
    answer: usize,
    is_by_pid: bool,
) -> bool {
    let arcs = graph.edges.iter().enumerate();
    let arcs = arcs.flat_map(|(from, edges)| edges.iter().map(move |edge| (from, edge, edge.to)));
    let product = Product { size: graph.states.len(), arcs: arcs.collect() };
    let any: Duty<'_> = Box::new(|_| true);
    (0..3).any(|pid| {
        let last = |edge: &Edge, line| {
            edge.events
                .iter()
                .rposition(|event| event.line == line && (!is_by_pid || event.pid == pid))
        };
        let silent = product.arcs.iter().filter(|(_, edge, _)| last(edge, answer).is_none());
        let stays_silent = product.dutiful(silent.collect(), &[&any]);
        let asks = |edge: &Edge| {
            last(edge, request).is_some() && last(edge, request) >= last(edge, answer)
        };
        product.arcs.iter().any(|(_, edge, to)| asks(edge) && stays_silent[*to])
    })
}
