//! Small random models, and their whole state graphs by an interpreter that shares nothing with `weave` or Spin.
//!
//! Each statement has a line of its own, by which the graph and the goals name it.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;

/// The names and the greatest values of the globals.
pub const GLOBALS: [(&str, i32); 3] = [("a", 3), ("b", 3), ("f", 1)];
const BUFFERED: [&str; 2] = ["c", "d"];
/// The last process waits for ever, and so keeps each global from being dead.
const HEAD: &str = "unsigned a : 2; unsigned b : 2; bit f
chan c = [1] of { byte }; chan d = [1] of { byte }; chan r = [0] of { byte }
";
const TAIL: &str = "active proctype Observer() { end: a + b + f > 99 }\n";

pub type Values = [i32; 3];
pub type Line = usize;

/// A comparison of a global with a number.
#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    global: usize,
    operator: &'static str,
    number: i32,
}

impl Test {
    pub fn random(random: &mut Rng) -> Self {
        let global = random.usize(..GLOBALS.len());
        let operator = ["==", "==", "!=", ">"][random.usize(..4)];
        Self { global, operator, number: random.i32(0..=GLOBALS[global].1) }
    }

    pub fn holds(self, values: Values) -> bool {
        match self.operator {
            "==" => values[self.global] == self.number,
            "!=" => values[self.global] != self.number,
            _ => values[self.global] > self.number,
        }
    }

    pub fn text(self) -> String {
        format!("{} {} {}", GLOBALS[self.global].0, self.operator, self.number)
    }
}

#[derive(Clone, Copy)]
enum Action {
    /// The target gets a number, plus the value of a global if one is named.
    Assign {
        target: usize,
        source: Option<usize>,
        number: i32,
    },
    /// The local `l`, which has two bits, gets a global plus 1.
    SetLocal(usize),
    LocalIs(i32),
    Wait(Test),
    /// It is taken if the test of the option before it fails.
    Else(Test),
    Skip,
    /// Without a buffered channel, it is a rendezvous.
    Send(Option<usize>, usize),
    Receive(Option<usize>, usize),
}

struct Transition {
    line: Line,
    action: Action,
    to: usize,
}

#[derive(Default)]
struct Point {
    transitions: Vec<Transition>,
    /// It is inside `atomic` or `d_step`, where these models never block.
    keeps_control: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    Atomic,
    DStep,
}

#[derive(Clone, Copy)]
enum Blocking {
    Never,
    Seldom,
    Often,
}

#[derive(Default)]
pub struct Model {
    pub text: String,
    points: Vec<Point>,
    starts: Vec<usize>,
    /// These are the lines of all statements.
    pub statements: Vec<Line>,
    /// Advice can share a step with the statements on these lines, and can follow them.
    pub plain_statements: Vec<Line>,
    line: Line,
}

impl Model {
    fn with_head() -> Self {
        Self { text: HEAD.into(), line: HEAD.lines().count(), ..Self::default() }
    }

    /// One process sends for ever. The other notes what arrives.
    pub fn pipeline(random: &mut Rng) -> Self {
        let mut model = Self::with_head();
        let [sending, receiving] = [(); 2].map(|()| model.point(Within::Nothing));
        model.starts = vec![sending, receiving];
        model.write("active proctype Sender() {");
        model.write("do");
        for _ in 0..random.usize(1..=2) {
            model.write("::");
            let mut from = sending;
            for left in (0..random.usize(1..=2)).rev() {
                let to = if left == 0 { sending } else { model.point(Within::Nothing) };
                model.simple(from, to, Action::Send(Some(random.usize(..2)), 2));
                from = to;
            }
        }
        model.write("od }");
        model.write("active proctype Receiver() {");
        model.write("do");
        for channel in 0..2 {
            model.write("::");
            let [received, noted] = [(); 2].map(|()| model.point(Within::Nothing));
            model.simple(receiving, received, Action::Receive(Some(channel), 2));
            let target = random.usize(..2);
            model.simple(
                received,
                noted,
                Action::Assign { target, source: None, number: random.i32(1..=2) },
            );
            model.simple(noted, receiving, Action::Assign { target, source: None, number: 0 });
        }
        model.write("od }");
        model.text += TAIL;
        model
    }

    pub fn random(random: &mut Rng) -> Self {
        let mut model = Self::with_head();
        for number in 0..2 {
            let copies = if number == 1 && random.u8(..4) == 0 { 2 } else { 1 };
            model.write(&format!("active [{copies}] proctype P{number}() {{ unsigned l : 2;"));
            let start = model.point(Within::Nothing);
            model.starts.extend(std::iter::repeat_n(start, copies));
            if random.u8(..4) == 0 {
                let end = model.point(Within::Nothing);
                model.sequence(random, start, end, Within::Nothing, 0);
            } else {
                model.write("do");
                for _ in 0..random.usize(1..=3) {
                    model.write("::");
                    let next = model.point(Within::Nothing);
                    let guard = Self::action(random, Blocking::Often);
                    model.simple(start, next, guard);
                    model.sequence(random, next, start, Within::Nothing, 1);
                }
                model.write("od");
            }
            model.write("}");
        }
        model.text += TAIL;
        model
    }

    fn write(&mut self, text: &str) {
        self.text += &format!("{text}\n");
        self.line += 1;
    }

    fn point(&mut self, within: Within) -> usize {
        self.points.push(Point { keeps_control: within != Within::Nothing, ..Point::default() });
        self.points.len() - 1
    }

    fn simple(&mut self, from: usize, to: usize, action: Action) {
        let name = |global: usize| GLOBALS[global].0;
        let channel = |buffered: Option<usize>| buffered.map_or("r", |index| BUFFERED[index]);
        self.write(&match action {
            Action::Assign { target, source: None, number } => {
                format!("{} = {number};", name(target))
            }
            Action::Assign { target, source: Some(source), number } => {
                format!("{} = {} + {number};", name(target), name(source))
            }
            Action::SetLocal(source) => format!("l = {} + 1;", name(source)),
            Action::LocalIs(number) => format!("l == {number};"),
            Action::Wait(test) => test.text() + ";",
            Action::Else(_) => "else;".into(),
            Action::Skip => "printf(\"\");".into(),
            Action::Send(buffered, source) => format!("{}!{};", channel(buffered), name(source)),
            Action::Receive(buffered, target) => format!("{}?{};", channel(buffered), name(target)),
        });
        self.statements.push(self.line);
        if !matches!(action, Action::Send(None, _)) {
            self.plain_statements.push(self.line);
        }
        self.points[from].transitions.push(Transition { line: self.line, action, to });
    }

    fn sequence(
        &mut self,
        random: &mut Rng,
        mut from: usize,
        to: usize,
        within: Within,
        depth: u8,
    ) {
        for _ in 1..random.usize(1..=3 - usize::from(depth > 0)) {
            let next = self.point(within);
            self.statement(random, from, next, within, depth);
            from = next;
        }
        self.statement(random, from, to, within, depth);
    }

    fn statement(&mut self, random: &mut Rng, from: usize, to: usize, within: Within, depth: u8) {
        match random.u8(..10) {
            0 | 1 if depth < 3 => self.choice(random, from, to, within, depth + 1),
            2 | 3 if depth < 3 && within == Within::Nothing => {
                let inner = if random.bool() { Within::Atomic } else { Within::DStep };
                self.write(if inner == Within::Atomic { "atomic {" } else { "d_step {" });
                let second = self.point(inner);
                let guard = match random.u8(..8) {
                    0 if inner == Within::Atomic => Action::Send(Some(random.usize(..2)), 0),
                    1 => Action::Receive(Some(random.usize(..2)), 1),
                    2 => Action::Wait(Test::random(random)),
                    _ => Self::action(random, Blocking::Never),
                };
                self.simple(from, second, guard);
                self.sequence(random, second, to, inner, depth + 1);
                self.write("};");
            }
            _ => {
                let blocking =
                    if within == Within::Nothing { Blocking::Seldom } else { Blocking::Never };
                let action = Self::action(random, blocking);
                self.simple(from, to, action);
            }
        }
    }

    /// An `if` with an `else` stands behind a step, so that no other option is beside that `else`.
    fn choice(&mut self, random: &mut Rng, from: usize, to: usize, within: Within, depth: u8) {
        let [start, end] = [self.point(within), self.point(within)];
        let test = Test::random(random);
        self.simple(from, start, Action::Skip);
        self.write("if");
        for guard in [Action::Wait(test), Action::Else(test)] {
            self.write("::");
            let next = self.point(within);
            self.simple(start, next, guard);
            self.sequence(random, next, end, within, depth);
        }
        self.write("fi;");
        self.simple(end, to, Action::Skip);
    }

    fn action(random: &mut Rng, blocking: Blocking) -> Action {
        let global = random.usize(..GLOBALS.len());
        let channel = [None, Some(0), Some(0), Some(1)][random.usize(..4)];
        let kinds = match blocking {
            Blocking::Often => 4..13,
            Blocking::Seldom if random.u8(..3) == 0 => 0..13,
            _ => 0..6,
        };
        match random.u8(kinds) {
            0..=2 => Action::Assign {
                target: global,
                source: None,
                number: random.i32(0..=GLOBALS[global].1),
            },
            3 | 4 => Action::Assign {
                target: global,
                source: Some(random.usize(..3)),
                number: random.i32(0..=1),
            },
            5 => Action::SetLocal(global),
            6 => Action::LocalIs(random.i32(0..=2)),
            7 | 8 => Action::Wait(Test::random(random)),
            9 | 10 => Action::Send(channel, global),
            _ => Action::Receive(channel, global),
        }
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub values: Values,
    messages: [Option<i32>; 2],
    /// Each process has its point and its local.
    processes: Vec<(usize, i32)>,
}

/// One execution of one statement.
#[derive(Clone)]
pub struct Event {
    pub line: Line,
    pub pid: usize,
    pub before: Values,
    pub loses_bits: bool,
    /// A buffered send has its channel here, and whether its message is delivered.
    pub sent: Option<(usize, bool)>,
}

#[derive(Clone)]
pub struct Edge {
    pub events: Vec<Event>,
    pub to: usize,
}

/// The first state is the initial one. A state in which nothing can move has an edge to itself.
pub struct Graph {
    pub states: Vec<State>,
    pub edges: Vec<Vec<Edge>>,
}

type Outcome = (State, Vec<Event>);

impl Model {
    /// What one transition can lead to. A rendezvous is not among these.
    fn execute(
        &self,
        state: &State,
        pid: usize,
        transition: &Transition,
        is_lossy: bool,
    ) -> Vec<Outcome> {
        let mut next = state.clone();
        let before = state.values;
        let mut event = Event { line: transition.line, pid, before, loses_bits: false, sent: None };
        let mut store = |next: &mut State, target: usize, value: i32| {
            next.values[target] = value & GLOBALS[target].1;
            event.loses_bits = value > GLOBALS[target].1;
        };
        next.processes[pid].0 = transition.to;
        let mut outcomes = Vec::new();
        match transition.action {
            Action::Assign { target, source, number } => {
                store(&mut next, target, source.map_or(0, |source| before[source]) + number);
            }
            Action::SetLocal(source) => {
                next.processes[pid].1 = (before[source] + 1) & 3;
                event.loses_bits = before[source] == 3;
            }
            Action::LocalIs(number) if state.processes[pid].1 == number => {}
            Action::Wait(test) if test.holds(before) => {}
            Action::Else(test) if !test.holds(before) => {}
            Action::Skip => {}
            Action::Send(Some(channel), source) if state.messages[channel].is_none() => {
                if is_lossy {
                    outcomes.push((
                        next.clone(),
                        vec![Event { sent: Some((channel, false)), ..event }],
                    ));
                }
                next.messages[channel] = Some(before[source]);
                event.sent = Some((channel, true));
            }
            Action::Receive(Some(channel), target) if state.messages[channel].is_some() => {
                let value = next.messages[channel].take().unwrap();
                store(&mut next, target, value);
            }
            _ => return Vec::new(),
        }
        outcomes.push((next, vec![event]));
        outcomes
    }

    /// Each step that a process can take by itself, up to the end of any `atomic`.
    fn steps(&self, state: &State, pid: usize, is_lossy: bool) -> Vec<Outcome> {
        let mut steps = Vec::new();
        for transition in &self.points[state.processes[pid].0].transitions {
            for (next, events) in self.execute(state, pid, transition, is_lossy) {
                if !self.points[transition.to].keeps_control {
                    steps.push((next, events));
                    continue;
                }
                for (last, rest) in self.steps(&next, pid, is_lossy) {
                    steps.push((last, [&events[..], &rest].concat()));
                }
            }
        }
        steps
    }

    fn handshakes(&self, state: &State, sender: usize, receiver: usize) -> Vec<Outcome> {
        let at = |pid: usize| &self.points[state.processes[pid].0].transitions;
        let mut outcomes = Vec::new();
        for (send, receive) in
            at(sender).iter().flat_map(|send| at(receiver).iter().map(move |own| (send, own)))
        {
            let (Action::Send(None, source), Action::Receive(None, target)) =
                (send.action, receive.action)
            else {
                continue;
            };
            let before = state.values;
            let mut next = state.clone();
            next.values[target] = before[source] & GLOBALS[target].1;
            next.processes[sender].0 = send.to;
            next.processes[receiver].0 = receive.to;
            let sent =
                Event { line: send.line, pid: sender, before, loses_bits: false, sent: None };
            let loses_bits = before[source] > GLOBALS[target].1;
            let received = Event { line: receive.line, pid: receiver, loses_bits, ..sent };
            outcomes.push((next, vec![sent, received]));
        }
        outcomes
    }

    /// With `is_lossy`, each buffered send can lose its message. There is no graph past `most_states`.
    pub fn graph(&self, is_lossy: bool, most_states: usize) -> Option<Graph> {
        let processes = self.starts.iter().map(|start| (*start, 0)).collect();
        let mut graph =
            Graph { states: vec![State { processes, ..State::default() }], edges: Vec::new() };
        let mut numbers = HashMap::from([(graph.states[0].clone(), 0)]);
        while let Some(state) = graph.states.get(graph.edges.len()).cloned() {
            let mut outcomes = Vec::new();
            for pid in 0..self.starts.len() {
                outcomes.extend(self.steps(&state, pid, is_lossy));
                for other in (0..self.starts.len()).filter(|other| *other != pid) {
                    outcomes.extend(self.handshakes(&state, pid, other));
                }
            }
            if outcomes.is_empty() {
                outcomes.push((state, Vec::new()));
            }
            let mut edges = Vec::new();
            for (next, events) in outcomes {
                let to = *numbers.entry(next.clone()).or_insert_with(|| {
                    graph.states.push(next);
                    graph.states.len() - 1
                });
                edges.push(Edge { events, to });
            }
            graph.edges.push(edges);
            if graph.states.len() > most_states {
                return None;
            }
        }
        Some(graph)
    }
}

impl Graph {
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.edges.iter().flatten().flat_map(|edge| &edge.events)
    }

    pub fn lines_where(&self, is_wanted: impl Fn(&Event) -> bool) -> BTreeSet<Line> {
        self.events().filter(|event| is_wanted(event)).map(|event| event.line).collect()
    }

    /// The graph that starts as this one does, and in which any values can follow any others.
    pub fn with_any_future(&self) -> Self {
        let all = (0..32).map(|number| [number & 3, (number >> 2) & 3, number >> 4]);
        let states = Vec::from_iter(all.map(|values| State { values, ..State::default() }));
        assert_eq!(states[0].values, self.states[0].values);
        let edges = Vec::from_iter((0..states.len()).map(|to| Edge { events: Vec::new(), to }));
        Self { edges: vec![edges; states.len()], states }
    }
}
