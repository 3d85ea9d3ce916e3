//! All that one step of a process can do, from each valuation of its variables, as Spin finds it.

use std::ops::RangeInclusive;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::harness::{self, Harness};
use super::queue::Queue;
use super::rules::printed_marks;
use super::system::Process;
use super::{Rules, System};
use crate::cancel::Cancel;
use crate::graph::{Refusal, violation};
use crate::results::{Cache, digest};
use crate::source::Diagnostic;
use crate::spin::Flags;
use crate::spin::explore::{self, Automata, Explored, Request, Transition};
use crate::spin::{Budget, Outcome, Reason, Tools, Verdict};
use rayon::prelude::*;

/// The states of a harness for each of its valuations, at most.
const STATES_A_VALUATION: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fault {
    Assertion(String),
    /// The place of a variable among those of its process, and its value.
    Range(usize, i32),
    /// The option blocks after its guard.
    Blocks,
}

/// An option of the loop, and the places among its marks of those that it has printed.
pub type Way = (usize, Vec<usize>);

/// Valuations are numbered with one digit for each variable, the first being the least.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Row(pub u32, pub u32, pub u32, pub Option<Box<Fault>>);

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    /// Each is a valuation, a way, the valuation after it, and what went wrong. They are in order.
    pub rows: Vec<Row>,
    pub ways: IndexSet<Way>,
    ranges: Vec<RangeInclusive<i32>>,
    #[serde(skip)]
    pub is_cached: bool,
}

pub struct PartExplorer<'a> {
    pub tools: &'a Tools,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    pub cache: Option<&'a Cache>,
    /// The most valuations of a process, and the most composed states.
    pub limit: usize,
}

fn size(range: &RangeInclusive<i32>) -> u32 {
    range.end().abs_diff(*range.start()) + 1
}

impl Table {
    pub fn valuations(&self) -> u32 {
        self.ranges.iter().map(size).product()
    }

    pub fn values(&self, mut valuation: u32) -> impl Iterator<Item = i32> {
        self.ranges.iter().map(move |range| {
            let digit = valuation % size(range);
            valuation /= size(range);
            range.start().wrapping_add_unsigned(digit)
        })
    }

    /// The error is a value outside its range.
    pub fn number(&self, values: impl Iterator<Item = i32>) -> Result<u32, Fault> {
        let mut number = 0;
        let mut place = 1;
        for (index, (value, range)) in values.zip(&self.ranges).enumerate() {
            range.contains(&value).then_some(()).ok_or(Fault::Range(index, value))?;
            number += place * value.abs_diff(*range.start());
            place *= size(range);
        }
        Ok(number)
    }

    pub fn from(&self, valuation: u32) -> &[Row] {
        let [start, end] =
            [valuation, valuation + 1].map(|bound| self.rows.partition_point(|row| row.0 < bound));
        &self.rows[start..end]
    }
}

/// What a thread needs to know of a process.
struct Order {
    harness: Harness,
    /// Each scalar has its name in the harness, and its form if it is a channel.
    paths: Vec<(String, Option<Queue>)>,
    ranges: Vec<RangeInclusive<i32>>,
    options: usize,
}

enum Trouble {
    Search(Box<Outcome>),
    /// Spin did not get to each valuation, or names a variable otherwise.
    Misread,
}

impl Order {
    fn read(&self, Explored { automata, log }: Explored) -> Result<Table, Trouble> {
        let Automata { layout, transitions, .. } = automata;
        let mut table = Table { ranges: self.ranges.clone(), ..Table::default() };
        let names = || layout.globals.iter().chain(layout.locals.values().flatten());
        let places =
            self.paths.iter().map(|(path, _)| names().position(|variable| variable.name == *path));
        let places: Vec<usize> = places.collect::<Option<_>>().ok_or(Trouble::Misread)?;
        let option_on =
            |line: u32| line.checked_sub(self.harness.first_line).map(|option| option as usize);
        let end = transitions
            .iter()
            .find(|step| option_on(step.line) == Some(self.options))
            .ok_or(Trouble::Misread)?
            .from;
        let option_of = |step: Option<&Transition>| {
            let option = step.and_then(|step| option_on(step.line));
            option.filter(|option| *option < self.options).ok_or(Trouble::Misread)
        };
        let look = |state: usize| {
            let snapshot = layout.snapshot(&log.states[state]).ok_or(Trouble::Misread)?;
            let process = snapshot.processes.first().ok_or(Trouble::Misread)?;
            let value = |(place, (_, queue)): (&usize, &(String, Option<Queue>))| {
                let globals = snapshot.globals;
                let value =
                    *globals.get(*place).unwrap_or_else(|| &process.locals[place - globals.len()]);
                let Some(queue) = queue else { return value };
                snapshot.queue(value).and_then(|(_, contents)| queue.number(contents)).unwrap_or(-1)
            };
            Ok((table.number(places.iter().zip(&self.paths).map(value)), process.point))
        };
        let mut ways = IndexSet::new();
        let mut way = |option: usize, output: &str| {
            let marks = IndexSet::<usize>::from_iter(printed_marks(output));
            ways.insert_full((option, Vec::from_iter(marks))).0 as u32
        };
        let mut rows = Vec::new();
        let mut picked = 0;
        for edge in &log.edges {
            let (after, point) = look(edge.to)?;
            if edge.from == 0 {
                let valuation = after.map_err(|_| Trouble::Misread)?;
                // A guard has failed in being tested.
                if let Some(text) = log.failures.get(&edge.to) {
                    let tried =
                        transitions.iter().find(|step| log.tried[&edge.to] == Some(step.id));
                    let fault = Fault::Assertion(violation(text)).into();
                    rows.push(Row(valuation, way(option_of(tried)?, ""), valuation, Some(fault)));
                }
                picked += 1;
                continue;
            }
            let route = &log.routes[edge.route];
            let option = option_of(route.steps.first().map(|(_, step)| &transitions[*step]))?;
            let before = look(edge.from)?.0.map_err(|_| Trouble::Misread)?;
            let after = match &route.failure {
                Some(text) => Err(Fault::Assertion(violation(text))),
                None if point != end => Err(Fault::Blocks),
                None => after,
            };
            rows.push(Row(
                before,
                way(option, &route.output),
                *after.as_ref().unwrap_or(&before),
                after.err().map(Box::new),
            ));
        }
        rows.sort();
        rows.dedup();
        table.rows = rows;
        table.ways = ways;
        if picked == table.valuations() { Ok(table) } else { Err(Trouble::Misread) }
    }
}

fn refusal(outcome: Outcome) -> Refusal {
    let error = Diagnostic { notes: outcome.notes, ..Diagnostic::error(outcome.message) };
    Refusal { is_incomplete: outcome.verdict == Verdict::Incomplete, ..error.into() }
}

impl Trouble {
    fn explain(self, system: &System<'_>, process: &Process<'_>, harness: &Harness) -> Refusal {
        let name = &process.name;
        let hint = "need not be reachable; `--range` leaves some out";
        match self {
            Self::Misread => Diagnostic::error(format!(
                "the steps of `{name}` cannot be read from Spin's search"
            ))
            .into(),
            Self::Search(outcome) => {
                let is_search = !matches!(outcome.reason, Some(Reason::Spin | Reason::Build));
                let option = outcome.line.and_then(|line| line.checked_sub(harness.first_line));
                let place = option.and_then(|option| process.options.get(option as usize));
                let span = place.unwrap_or(&process.the_loop).span();
                let mut refusal = refusal(*outcome);
                refusal.error.notes.extend(
                    is_search
                        .then(|| format!("in a step of `{name}`, from a valuation that {hint}")),
                );
                Refusal {
                    error: refusal.error.at(system.model.code.store.sources.visible(span)),
                    ..refusal
                }
            }
        }
    }
}

impl PartExplorer<'_> {
    fn search(&self, text: &[u8], most_states: usize) -> Result<Explored, Box<Outcome>> {
        let Self { tools, budget, cancel, .. } = *self;
        let request = Request { tools, budget, cancel, flags: &Flags::default(), c_folder: None };
        explore::explore(request, text, Some(most_states))
    }

    pub(super) fn explore(&self, text: &[u8], most_states: usize) -> Result<Explored, Refusal> {
        self.search(text, most_states).map_err(|outcome| refusal(*outcome))
    }

    fn table(&self, order: &Order) -> Result<Table, Trouble> {
        let stamp = format!("part {} {}", env!("CARGO_PKG_VERSION"), self.tools.stamp());
        let key = digest(&[stamp.as_bytes(), &order.harness.text]);
        if let Some(table) = self.cache.and_then(|cache| cache.recall(&key)) {
            return Ok(Table { is_cached: true, ..table });
        }
        let most_states = self.limit.saturating_mul(STATES_A_VALUATION);
        let table =
            order.read(self.search(&order.harness.text, most_states).map_err(Trouble::Search)?)?;
        if let Some(cache) = self.cache {
            cache.remember(&key, &table);
        }
        Ok(table)
    }

    /// The valuations of each process, unless one has too many.
    pub fn costs(&self, system: &System<'_>) -> Result<Vec<u64>, Diagnostic> {
        let cost = |process: &Process<'_>| {
            let scalars = process.scalars.iter().map(|scalar| &system.scalars[*scalar]);
            let cost =
                scalars.clone().fold(1u64, |cost, scalar| cost.saturating_mul(scalar.size()));
            let mut widest = Vec::from_iter(scalars);
            widest.sort_by_key(|scalar| std::cmp::Reverse(scalar.size()));
            let widest =
                widest.iter().take(8).map(|scalar| format!("{} ({})", scalar.name, scalar.size()));
            let error = Diagnostic::error(format!(
                "the variables of `{}` pass the limit of {} valuations",
                process.name, self.limit
            ));
            let error = error
                .note(format!("`--range` narrows them: {}", Vec::from_iter(widest).join(", ")));
            if cost <= self.limit.min(i32::MAX as usize) as u64 { Ok(cost) } else { Err(error) }
        };
        system.processes.iter().map(cost).collect()
    }

    /// One for each process, found in parallel.
    pub fn tables(&self, system: &System<'_>, rules: &Rules) -> Result<Vec<Table>, Refusal> {
        let orders = Vec::from_iter(system.processes.iter().map(|process| {
            let scalars = process.scalars.iter().map(|scalar| &system.scalars[*scalar]);
            let (paths, ranges) = scalars
                .map(|scalar| ((scalar.path.clone(), scalar.queue.clone()), scalar.range.clone()))
                .unzip();
            let marks = Vec::from_iter(process.options.iter().map(|option| rules.marks(*option)));
            Order {
                harness: harness::one_step(system, process, &marks),
                paths,
                ranges,
                options: process.options.len(),
            }
        }));
        let tables: Vec<_> =
            orders.par_iter().with_max_len(1).map(|order| self.table(order)).collect();
        let results = tables.into_iter().zip(&system.processes).zip(&orders);
        results
            .map(|((table, process), order)| {
                table.map_err(|trouble| trouble.explain(system, process, &order.harness))
            })
            .collect()
    }
}
