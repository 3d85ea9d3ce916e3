//! What `driver.c` is told to do, and what it answers.
//!
//! | Command | The driver | And prints |
//! |---|---|---|
//! | `t PID ID END` | takes a transition, and the ones that were merged into it up to the point `END` | its steps, and `@t` |
//! | `d DETAIL` | prints this much of each step that follows | |
//! | `v DETAIL` | prints this much of the present state | `@v RESTS` |
//! | `m` | tries each move | `@m` and its steps, for each |
//! | `r SEED COUNT` | makes random moves | the same |
//!
//! A step is `@s PID PROCTYPE POINT ID RESTS`. Before it comes what it prints (`@p`), an assertion (`@f`) or
//! another fault (`@e`), the values that have changed (`@c`), and who can move (`@n`). `@z STUCK` ends it all.

use std::fmt::Write;

use rustc_hash::FxHashMap;

/// A line of a trail, or one step of a move.
#[derive(Clone, Copy)]
pub struct Order {
    pub pid: u32,
    pub id: u32,
    /// A transition that Spin has merged with later ones ends at this point.
    pub end: Option<u32>,
}

/// How much the driver tells of a step or a state.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    pub has_values: bool,
    pub has_readiness: bool,
}

#[derive(Default)]
pub struct Script(pub(super) String);

impl Detail {
    pub const VALUES: Self = Self { has_values: true, has_readiness: false };
    pub const ALL: Self = Self { has_values: true, has_readiness: true };

    fn bits(self) -> i64 {
        1 + 2 * i64::from(self.has_values) + 4 * i64::from(self.has_readiness)
    }
}

impl Script {
    fn add(&mut self, command: char, [first, second, third]: [i64; 3]) -> &mut Self {
        // Writing to a string does not fail.
        let _ = writeln!(self.0, "{command} {first} {second} {third}");
        self
    }

    /// After an order that cannot be followed, the others are passed over.
    pub fn follow(&mut self, orders: &[Order]) -> &mut Self {
        for &Order { pid, id, end } in orders {
            self.add('t', [pid.into(), id.into(), end.unwrap_or(0).into()]);
        }
        self
    }

    pub fn tell_steps(&mut self, detail: Detail) -> &mut Self {
        self.add('d', [detail.bits(), 0, 0])
    }

    pub fn tell_state(&mut self, detail: Detail) -> &mut Self {
        self.add('v', [detail.bits(), 0, 0])
    }

    pub fn try_moves(&mut self) -> &mut Self {
        self.add('m', [0; 3])
    }

    pub fn wander(&mut self, seed: u32, moves: u32) -> &mut Self {
        self.add('r', [seed.into(), moves.into(), 0])
    }
}

/// What a process can do in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Blocked,
    CanMove,
    /// It can only take part in a rendezvous that another process starts.
    CanReceive,
    /// It could move, but for one of a higher priority.
    Outranked,
}

/// A state, with as much as was asked for.
#[derive(Clone, Default)]
pub struct Moment {
    /// [`super::Layout::snapshot`] reads these.
    pub values: Vec<i32>,
    /// This is by pid, and empty unless the state is at rest.
    pub readiness: Vec<Readiness>,
    /// It is not inside an `atomic` or a rendezvous.
    pub is_at_rest: bool,
    /// This process has taken the last step that was told.
    pub mover: Option<u32>,
    /// In a run that a claim follows, `_nr_pr` counts that too.
    pub has_claim: bool,
}

pub struct Taken {
    pub pid: u32,
    /// This is its index among all transitions.
    pub transition: usize,
    pub output: String,
    /// An assertion has failed. This has pan's words for its condition.
    pub failure: Option<String>,
    /// The step has no meaning, and ends the run.
    pub fault: Option<String>,
}

pub enum Told<'a> {
    State(&'a Moment),
    Step(Taken, &'a Moment),
    /// The steps of an order have all been told.
    Followed(&'a Moment),
    /// The steps up to the next of these are one move.
    Move,
}

pub(super) struct Listener<'a> {
    transitions: &'a FxHashMap<[u32; 3], usize>,
    moment: Moment,
    readiness: Vec<Readiness>,
    output: String,
    failure: Option<String>,
    fault: Option<String>,
    /// The driver has got to the end, and this tells whether it has followed each order.
    pub has_followed_all: Option<bool>,
    /// pan may have a last word, if the driver does not get to the end.
    pub complaint: String,
}

impl<'a> Listener<'a> {
    pub fn new(transitions: &'a FxHashMap<[u32; 3], usize>, has_claim: bool) -> Self {
        Self {
            transitions,
            moment: Moment { has_claim, ..Moment::default() },
            readiness: Vec::new(),
            output: String::new(),
            failure: None,
            fault: None,
            has_followed_all: None,
            complaint: String::new(),
        }
    }

    pub fn read(&mut self, line: &str) -> Option<Told<'_>> {
        let (mark, rest) = line.split_once(' ').unwrap_or((line, ""));
        match mark {
            "@p" => self.output += &rest.replace('\x1f', "\n"),
            "@f" => {
                let condition = rest.splitn(3, ' ').nth(2)?;
                self.failure.get_or_insert(condition.into());
            }
            "@e" => self.fault = Some(rest.into()),
            "@c" => self.change_values(rest)?,
            "@n" => self.readiness = rest.chars().map(readiness).collect(),
            "@z" => self.has_followed_all = Some(rest == "0"),
            "@m" => return Some(Told::Move),
            "@t" => return Some(Told::Followed(&self.moment)),
            "@v" => {
                self.settle(rest == "1");
                return Some(Told::State(&self.moment));
            }
            "@s" => return self.step(rest),
            _ if line.starts_with("pan:") && self.complaint.is_empty() => {
                self.complaint = line.into();
            }
            _ => {}
        }
        None
    }

    fn change_values(&mut self, text: &str) -> Option<()> {
        let mut numbers = text.split(' ').map_while(|number| number.parse::<i32>().ok());
        self.moment.values.resize(numbers.next()?.try_into().ok()?, 0);
        while let Some((index, value)) = numbers.next().zip(numbers.next()) {
            *self.moment.values.get_mut(index as usize)? = value;
        }
        Some(())
    }

    fn settle(&mut self, is_at_rest: bool) {
        self.moment.is_at_rest = is_at_rest;
        self.moment.readiness = std::mem::take(&mut self.readiness);
    }

    fn step(&mut self, text: &str) -> Option<Told<'_>> {
        let mut numbers = text.split(' ').map(|number| number.parse::<u32>().ok());
        let [pid, proctype, from, id, rests] = [(); 5].map(|()| numbers.next().flatten());
        let taken = Taken {
            pid: pid?,
            transition: *self.transitions.get(&[proctype?, from?, id?])?,
            output: std::mem::take(&mut self.output),
            failure: self.failure.take(),
            fault: self.fault.take(),
        };
        self.settle(rests? == 1);
        self.moment.mover = pid;
        Some(Told::Step(taken, &self.moment))
    }
}

fn readiness(letter: char) -> Readiness {
    match letter {
        's' => Readiness::CanMove,
        'r' => Readiness::CanReceive,
        'o' => Readiness::Outranked,
        _ => Readiness::Blocked,
    }
}
