//! Steps through a model of any size, forwards and back: freely, at random, or along a counterexample.

use super::Graph;
use crate::source::Diagnostic;
use crate::spin::explore::{Detail, Moment, Order, Route, Script, Simulator, Told};
use crate::spin::{Outcome, Trail};

/// No command takes more steps than these at once.
pub const MOST_AT_ONCE: u32 = 1_000_000;

enum Command {
    /// The steps that leave a state count from 1.
    Take(usize),
    Next(usize),
    Play,
    Back(usize),
    GoTo(usize),
    Random(u32),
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
    /// There may be a reason why none is known.
    NoCounterexample(Option<String>),
    /// The line is no command, and no number of a step.
    Unknown(String),
    Quit,
}

pub struct Counterexample {
    pub title: String,
    pub routes: Vec<Route>,
    /// This is the index of the first route that repeats for ever.
    pub cycle_start: Option<usize>,
}

/// What is known of the state that the history leads to.
#[derive(Default)]
pub struct Outlook {
    pub initial: Moment,
    /// This is the state before the last step.
    pub previous: Moment,
    pub present: Moment,
    pub moves: Vec<Route>,
}

/// It gives a shortest way to a failed assertion or a deadlock with its title, or the reason why it cannot.
pub type Finder<'a> = Box<dyn FnOnce() -> Result<(String, Vec<Order>), String> + 'a>;

pub struct Stepper<'a> {
    pub graph: &'a Graph,
    simulator: &'a Simulator<'a>,
    pub counterexample: Option<Counterexample>,
    /// It is asked when a counterexample is first needed, as it has to search.
    finder: Option<Finder<'a>>,
    why_none: Option<String>,
    seed: u32,
    pub history: Vec<Route>,
    pub outlook: Outlook,
}

impl Command {
    fn parse(line: &str) -> Option<Self> {
        let (word, count) = match line.split_once(char::is_whitespace) {
            Some((word, count)) => {
                (word, Some(count.trim().parse::<u32>().ok()?.min(MOST_AT_ONCE)))
            }
            None => (line, None),
        };
        let times = count.unwrap_or(1);
        Some(match (word, count) {
            ("" | "n" | "next", _) => Self::Next(times as usize),
            ("b" | "back", _) => Self::Back(times as usize),
            ("x" | "random", _) => Self::Random(times),
            ("g" | "go", Some(step)) => Self::GoTo(step as usize),
            (_, Some(_)) => return None,
            ("p" | "play", _) => Self::Play,
            ("r" | "reset", _) => Self::GoTo(0),
            ("v" | "values", _) => Self::Values,
            ("h" | "history", _) => Self::History,
            ("?" | "help", _) => Self::Help,
            ("q" | "quit", _) => Self::Quit,
            (number, _) => Self::Take(number.parse().ok()?),
        })
    }
}

fn error_of(outcome: Box<Outcome>) -> Diagnostic {
    Diagnostic { notes: outcome.notes, ..Diagnostic::error(outcome.message) }
}

impl Graph {
    pub fn orders(&self, routes: &[Route]) -> Vec<Order> {
        let steps = routes.iter().flat_map(|route| &route.steps);
        steps.map(|&(pid, step)| Order { pid, id: self.transitions[step].id, end: None }).collect()
    }
}

impl<'a> Stepper<'a> {
    pub fn new(
        graph: &'a Graph,
        simulator: &'a Simulator<'a>,
        seed: u32,
    ) -> Result<Self, Diagnostic> {
        let (counterexample, finder, why_none, history, outlook) = Default::default();
        let mut stepper =
            Self { graph, simulator, counterexample, finder, why_none, seed, history, outlook };
        stepper.look()?;
        Ok(stepper)
    }

    pub fn find_counterexample_with(&mut self, finder: Finder<'a>) {
        self.finder = Some(finder);
    }

    pub fn load_trail(
        &mut self,
        title: String,
        trail: &Trail,
        is_cycle: bool,
    ) -> Result<(), Diagnostic> {
        let orders = self.simulator.orders(trail).map_err(error_of)?;
        let cycle_start = is_cycle.then(|| trail.cycle_start.unwrap_or(orders.len()));
        self.load(title, &orders, cycle_start)
    }

    /// The cycle starts after `cycle_start` orders.
    fn load(
        &mut self,
        title: String,
        orders: &[Order],
        cycle_start: Option<usize>,
    ) -> Result<(), Diagnostic> {
        let mut routes = Vec::new();
        let mut route = Route::default();
        let mut followed = 0;
        let mut first_of_cycle = 0;
        let mut first_of_last_order = 0;
        let mut script = Script::default();
        let listen = &mut |told: Told<'_>| match told {
            Told::Step(taken, moment) => {
                route.push(taken);
                if moment.is_at_rest {
                    routes.push(std::mem::take(&mut route));
                }
            }
            Told::Followed(_) => {
                followed += 1;
                if followed + 1 == orders.len() {
                    first_of_last_order = routes.len();
                }
                if Some(followed) == cycle_start {
                    first_of_cycle = routes.len();
                }
            }
            Told::State(_) | Told::Move => {}
        };
        self.simulator
            .run(script.tell_steps(Detail::default()).follow(orders), listen)
            .map_err(error_of)?;
        // A trail can end with the step that was tried in vain.
        if followed + 1 < orders.len() {
            return Err(Diagnostic::error("the trail of that failure is no run of this model"));
        }
        routes.extend(Some(route).filter(|last| !last.steps.is_empty()));
        // Spin may have merged further statements into the step that fails.
        let failing = routes[first_of_last_order..].iter().position(|own| own.failure.is_some());
        if let Some(failing) = failing.filter(|_| cycle_start.is_none()) {
            routes.truncate(first_of_last_order + failing + 1);
        }
        routes.iter_mut().for_each(|route| self.graph.reword(route));
        let cycle_start = cycle_start.map(|_| first_of_cycle);
        self.counterexample = Some(Counterexample { title, routes, cycle_start });
        Ok(())
    }

    /// Runs a script after the history, and gives the states and the moves that it tells.
    fn run(&self, script: &Script) -> Result<(Vec<Moment>, Vec<Route>), Diagnostic> {
        let mut states = Vec::new();
        let mut moves = Vec::<Route>::new();
        let listen = &mut |told: Told<'_>| match told {
            Told::State(moment) => states.push(moment.clone()),
            Told::Move => moves.push(Route::default()),
            Told::Step(taken, _) if let Some(last) = moves.last_mut() => last.push(taken),
            Told::Step(..) | Told::Followed(_) => {}
        };
        self.simulator.run(script, listen).map_err(error_of)?;
        moves.iter_mut().for_each(|route| self.graph.reword(route));
        Ok((states, moves))
    }

    fn look(&mut self) -> Result<(), Diagnostic> {
        let (earlier, last) = self.history.split_at(self.history.len().saturating_sub(1));
        let mut script = Script::default();
        script.tell_state(Detail::VALUES).follow(&self.graph.orders(earlier));
        script.tell_state(Detail::VALUES).follow(&self.graph.orders(last));
        let (states, moves) = self.run(script.tell_state(Detail::VALUES).try_moves())?;
        let [initial, previous, present] = states.try_into().unwrap_or_default();
        self.outlook = Outlook { initial, previous, present, moves };
        Ok(())
    }

    /// The counterexample, as long as the history has kept to that.
    pub fn followed(&self) -> Option<&Counterexample> {
        let has_history = |own: &&Counterexample| {
            let mut pairs = own.routes.iter().zip(&self.history);
            self.history.len() <= own.routes.len()
                && pairs.all(|(left, right)| left.steps == right.steps)
        };
        self.counterexample.as_ref().filter(has_history)
    }

    /// The index of the move with which the counterexample goes on. A trail can end inside an `atomic`.
    pub fn next_move(&self) -> Option<usize> {
        let next = &self.followed()?.routes.get(self.history.len())?.steps;
        let is_next = |own: &Route| own.steps.starts_with(next) || next.starts_with(&own.steps);
        self.outlook.moves.iter().position(is_next)
    }

    fn find_counterexample(&mut self) -> Result<(), Diagnostic> {
        match self.finder.take().map(|finder| finder()) {
            Some(Ok((title, orders))) => self.load(title, &orders, None)?,
            Some(Err(why)) => self.why_none = Some(why),
            None => {}
        }
        Ok(())
    }

    /// Goes along the counterexample until the history has `length` steps. Tells whether it could move.
    fn advance(&mut self, length: usize) -> Result<bool, Diagnostic> {
        self.find_counterexample()?;
        let Some(Counterexample { routes, .. }) = self.followed() else { return Ok(false) };
        let further = routes[self.history.len()..length.min(routes.len())].to_vec();
        let has_moved = !further.is_empty();
        self.history.extend(further);
        Ok(has_moved)
    }

    /// The same seed and the same history give the same steps.
    pub fn wander(&mut self, count: u32) -> Result<(), Diagnostic> {
        let seed = self.seed.wrapping_add((self.history.len() as u32).wrapping_mul(0x9e37_79b9));
        let mut script = Script::default();
        let (_, moves) =
            self.run(script.follow(&self.graph.orders(&self.history)).wander(seed, count))?;
        self.history.extend(moves);
        self.look()
    }

    pub fn obey(&mut self, line: &str) -> Result<Reply, Diagnostic> {
        let line = line.trim();
        let unknown = || Ok(Reply::Unknown(line.into()));
        let Some(command) = Command::parse(line) else { return unknown() };
        let mut first_new = self.history.len();
        let mut has_counterexample = true;
        match command {
            Command::Take(number) => match self.outlook.moves.get(number.wrapping_sub(1)) {
                Some(route) => self.history.push(route.clone()),
                None => return unknown(),
            },
            Command::Next(count) => has_counterexample = self.advance(first_new + count)?,
            Command::GoTo(step) if step > first_new => has_counterexample = self.advance(step)?,
            Command::GoTo(step) => self.history.truncate(step),
            Command::Back(count) => self.history.truncate(first_new.saturating_sub(count)),
            Command::Play => {
                self.find_counterexample()?;
                match &self.counterexample {
                    Some(own) => (self.history, first_new) = (own.routes.clone(), 0),
                    None => has_counterexample = false,
                }
            }
            Command::Random(count) => {
                return self.wander(count).map(|()| Reply::Moved { first_new });
            }
            Command::Values => return Ok(Reply::Values),
            Command::History => return Ok(Reply::History),
            Command::Help => return Ok(Reply::Help),
            Command::Quit => return Ok(Reply::Quit),
        }
        if !has_counterexample {
            return Ok(Reply::NoCounterexample(self.why_none.clone()));
        }
        self.look().map(|()| Reply::Moved { first_new })
    }
}
