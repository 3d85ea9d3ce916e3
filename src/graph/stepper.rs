//! Steps through a graph, forwards and back, freely or along a counterexample.

use super::{Graph, Walk};

enum Command {
    /// The steps that leave a state count from 1.
    Take(usize),
    Next,
    Play,
    Back,
    Reset,
    Values,
    History,
    Help,
    Quit,
}

/// What is to be shown after a command.
pub enum Reply {
    /// These are the steps of the history from this index on, and then the state.
    Moved {
        first_new: usize,
    },
    Values,
    History,
    Help,
    NoCounterexample,
    /// The line is no command, and no number of a step.
    Unknown(String),
    Quit,
}

pub struct Stepper<'a> {
    pub graph: &'a Graph,
    pub walk: Option<&'a Walk>,
    /// These edges have been taken.
    pub history: Vec<usize>,
}

impl Command {
    fn parse(line: &str) -> Option<Self> {
        Some(match line {
            "" | "n" | "next" => Self::Next,
            "p" | "play" => Self::Play,
            "b" | "back" => Self::Back,
            "r" | "reset" => Self::Reset,
            "v" | "values" => Self::Values,
            "h" | "history" => Self::History,
            "?" | "help" => Self::Help,
            "q" | "quit" => Self::Quit,
            number => Self::Take(number.parse().ok()?),
        })
    }
}

impl<'a> Stepper<'a> {
    pub fn new(graph: &'a Graph, walk: Option<&'a Walk>) -> Self {
        Self { graph, walk, history: Vec::new() }
    }

    pub fn state(&self) -> usize {
        self.history.last().map_or(0, |edge| self.graph.edges[*edge].to)
    }

    /// The next edge of the counterexample, as long as the history has kept to that.
    pub fn next(&self) -> Option<usize> {
        self.walk?.edges.strip_prefix(&self.history[..])?.first().copied()
    }

    fn numbered_edge(&self, number: usize) -> Option<usize> {
        self.graph.states[self.state()].edges.clone().nth(number.checked_sub(1)?)
    }

    pub fn obey(&mut self, line: &str) -> Reply {
        let line = line.trim();
        let Some(command) = Command::parse(line) else { return Reply::Unknown(line.into()) };
        let mut first_new = self.history.len();
        match command {
            Command::Take(number) => match self.numbered_edge(number) {
                Some(edge) => self.history.push(edge),
                None => return Reply::Unknown(line.into()),
            },
            Command::Next => match self.next() {
                Some(edge) => self.history.push(edge),
                None => return Reply::NoCounterexample,
            },
            Command::Play => {
                let Some(walk) = self.walk else { return Reply::NoCounterexample };
                self.history.clone_from(&walk.edges);
                first_new = 0;
            }
            Command::Back => {
                self.history.pop();
            }
            Command::Reset => self.history.clear(),
            Command::Values => return Reply::Values,
            Command::History => return Reply::History,
            Command::Help => return Reply::Help,
            Command::Quit => return Reply::Quit,
        }
        Reply::Moved { first_new }
    }
}
