//! A depth-first walk over the choices, which turns back as soon as a rule or symmetry rules a graph out.
//!
//! It can pause anywhere, and a copy of it can take over the choices below its place.

use super::plan::{Choice, End, Plan};
use super::symmetry::Symmetry;
use crate::environment::evaluate::{Evaluator, Scratch};
use crate::environment::value::{Value, bit};
use crate::environment::world::Graph;
use crate::source::Diagnostic;

const MOST_STEPS_FOR_SYMMETRY: u64 = 200_000_000;

#[derive(Clone)]
pub struct Walk<'a> {
    plan: &'a Plan<'a>,
    pub graph: Graph,
    /// For each choice made, its option and the length of `trail` before it.
    made: Vec<(usize, usize)>,
    next: Next,
    /// It never takes back the first `floor` choices, and makes no more than `ceiling`.
    floor: usize,
    ceiling: usize,
    /// For each choice, the parts of invariants that it may settle. The last has those that none can.
    waiting: Vec<Vec<u32>>,
    /// The lists of `waiting` that grew, in order.
    trail: Vec<usize>,
    scratch: Scratch,
    symmetry: Symmetry,
}

#[derive(Clone, Copy)]
enum Next {
    Try(usize),
    Back,
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// At the ceiling.
    Found,
    Paused,
    Ended,
}

impl<'a> Walk<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Result<Self, Diagnostic> {
        let world = plan.world;
        let ceiling = plan.choices.len();
        let (made, floor, trail, scratch, symmetry) = Default::default();
        let graph = world.open.clone();
        let waiting = vec![Vec::new(); ceiling + 1];
        let mut walk = Self {
            plan,
            graph,
            made,
            next: Next::Try(0),
            floor,
            ceiling,
            waiting,
            trail,
            scratch,
            symmetry,
        };
        let mut is_possible = world.description.links.iter().enumerate().all(|(index, link)| {
            world.counts[link.class] == 0 || walk.can_fit(index, world.link_slots[index])
        });
        for part in 0..plan.parts.len() as u32 {
            is_possible = is_possible && walk.can_hold(part)?;
        }
        Ok(Self { next: if is_possible { Next::Try(0) } else { Next::Nothing }, ..walk })
    }

    /// A walk that stops after `depth` choices.
    pub fn down_to(&self, depth: usize) -> Self {
        Self { ceiling: depth, ..self.clone() }
    }

    /// A walk over all the graphs that start with the choices made.
    pub fn below(&self) -> Self {
        Self {
            floor: self.made.len(),
            ceiling: self.plan.choices.len(),
            next: Next::Try(0),
            ..self.clone()
        }
    }

    pub fn steps(&self) -> u64 {
        self.scratch.steps + self.symmetry.steps
    }

    pub fn go(&mut self, last_step: u64) -> Result<Stop, Diagnostic> {
        while self.steps() < last_step {
            self.scratch.steps += 1;
            let depth = self.made.len();
            let next = self.next;
            self.next = match next {
                Next::Nothing => return Ok(Stop::Ended),
                Next::Back if depth == self.floor => Next::Nothing,
                Next::Back => Next::Try(self.take_back() + 1),
                Next::Try(_) if depth == self.ceiling => {
                    self.next = Next::Back;
                    return self.check_is_settled().map(|()| Stop::Found);
                }
                Next::Try(option) if option >= self.options(depth) => Next::Back,
                Next::Try(option) if self.choose(option)? => Next::Try(0),
                Next::Try(_) => Next::Back,
            };
        }
        Ok(Stop::Paused)
    }

    fn options(&self, depth: usize) -> usize {
        match self.plan.choices[depth] {
            Choice::Attr { attr, .. } => self.plan.world.domains[attr].len(),
            Choice::Link { .. } => 2,
        }
    }

    /// Tells whether a graph can still come of it.
    fn choose(&mut self, option: usize) -> Result<bool, Diagnostic> {
        let plan = self.plan;
        let depth = self.made.len();
        self.made.push((option, self.trail.len()));
        let (is_possible, completes) = match &plan.choices[depth] {
            Choice::Attr { attr, id } => {
                let slot = plan.world.attr_slots[*attr];
                self.graph[slot + *id as usize - 1] = Value::of(plan.world.domains[*attr][option]);
                (!plan.drops_isomorphic || self.is_in_order(*attr, *id as usize), None)
            }
            Choice::Link { ends, completes } => {
                for &End { slot, partner, .. } in ends {
                    let set = &mut self.graph[slot];
                    if option == 0 { set.high &= !bit(partner) } else { set.low |= bit(partner) }
                }
                (ends.iter().all(|end| self.can_fit(end.link, end.slot)), *completes)
            }
        };
        if !is_possible {
            return Ok(false);
        }
        for index in 0..self.waiting[depth].len() {
            if !self.can_hold(self.waiting[depth][index])? {
                return Ok(false);
            }
        }
        let Some(count) = completes.filter(|_| plan.drops_isomorphic) else { return Ok(true) };
        self.symmetry.is_least(plan, &self.graph, count, MOST_STEPS_FOR_SYMMETRY).ok_or_else(|| {
            Diagnostic::error(format!("comparing one graph with its renumberings passes the limit of {MOST_STEPS_FOR_SYMMETRY} steps"))
        })
    }

    /// Gives the option that was chosen.
    fn take_back(&mut self) -> usize {
        let (option, trail) = self.made.pop().unwrap_or_default();
        for list in self.trail.drain(trail..) {
            self.waiting[list].pop();
        }
        match &self.plan.choices[self.made.len()] {
            Choice::Attr { attr, id } => {
                let slot = self.plan.world.attr_slots[*attr] + *id as usize - 1;
                self.graph[slot] = self.plan.world.open[slot];
            }
            Choice::Link { ends, .. } => {
                for &End { slot, partner, .. } in ends {
                    let Value { low, high } = self.graph[slot];
                    self.graph[slot] =
                        Value { low: low & !bit(partner), high: high | bit(partner) };
                }
            }
        }
        option
    }

    /// Whether an object's attributes up to `attr` are no less than those of the one before it.
    fn is_in_order(&self, attr: usize, id: usize) -> bool {
        let world = self.plan.world;
        let slots = self.plan.attr_slots[world.description.attrs[attr].class]
            .iter()
            .take_while(|slot| **slot <= world.attr_slots[attr]);
        let row = |id: usize| slots.clone().map(move |slot| self.graph[slot + id - 1].low);
        id == 1 || row(id - 1).le(row(id))
    }

    fn can_fit(&self, link: usize, slot: usize) -> bool {
        let size = self.graph[slot].size();
        let allowed = &self.plan.multiplicities[link];
        size.low.max(*allowed.start()) <= size.high.min(*allowed.end())
    }

    /// The value of a part, or else why it has none on a whole graph.
    fn evaluate(&mut self, part: u32, is_whole: bool) -> Result<Value, Diagnostic> {
        let part = &self.plan.parts[part as usize];
        self.scratch.locals.clone_from(&part.locals);
        let mut evaluator = Evaluator::new(self.plan.world, &self.graph, &[], &mut self.scratch);
        let value = evaluator.partial(part.term);
        if is_whole || evaluator.is_spent() {
            Err(evaluator.failure(part.term.span))
        } else {
            Ok(value)
        }
    }

    /// One that is still open waits for the next choice that can change its value.
    fn can_hold(&mut self, part: u32) -> Result<bool, Diagnostic> {
        let value = self.evaluate(part, false)?;
        if value.exact().is_none() {
            let next_change = |slot: &usize| {
                let changers = &self.plan.changers[*slot];
                changers.get(changers.partition_point(|choice| *choice < self.made.len())).copied()
            };
            let list = self
                .scratch
                .unsettled
                .iter()
                .filter_map(next_change)
                .min()
                .unwrap_or(self.plan.choices.len());
            self.waiting[list].push(part);
            self.trail.push(list);
        }
        Ok(!value.is_false())
    }

    fn check_is_settled(&mut self) -> Result<(), Diagnostic> {
        match self.waiting[self.made.len()..] {
            [ref unsettled] if let Some(&part) = unsettled.first() => {
                let outcome = self.evaluate(part, true);
                outcome.map(drop).map_err(|error| error.note(self.plan.world.in_graph(&self.graph)))
            }
            _ => Ok(()),
        }
    }
}
