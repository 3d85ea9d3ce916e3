//! Which propositions make a formula false on one run, and where.
//!
//! Each part of the formula is evaluated at each state that a claim sees. A truth can be unknown: past
//! the end of a run without a cycle, or where a proposition has embedded C. The blame then goes down from
//! the whole formula to the parts that decide it.

use indexmap::IndexMap;

use crate::promela::{Kind, Node, sym};
use crate::semantics::claims;
use crate::spin::explore::{Detail, Moment, Stage};
use crate::trace::{is_proposition, operator_of};

/// More would hide the first.
const MOST_VERDICTS: usize = 6;

type Truth = Option<bool>;
type PartId = usize;

/// All other operators are written with these. A part comes after its operands.
#[derive(Clone, Copy)]
enum Part {
    True,
    Proposition(usize),
    Not(PartId),
    And(PartId, PartId),
    Implies(PartId, PartId),
    Until(PartId, PartId),
    Next(PartId),
}

pub(super) struct Verdict<'a> {
    pub proposition: usize,
    pub node: Node<'a>,
    pub holds: bool,
    /// It is so after this many steps of the trail.
    pub followed: usize,
    pub stays: bool,
}

pub(super) struct Tracker<'a> {
    stage: &'a Stage<'a>,
    /// The last is the whole formula.
    parts: Vec<Part>,
    /// They are in the order of [`crate::trace::Formula::propositions`].
    propositions: IndexMap<String, Node<'a>>,
    /// Each state has the number of steps of the trail that lead to it, and the truth of each proposition.
    states: Vec<(usize, Vec<Truth>)>,
}

impl<'a> Tracker<'a> {
    pub fn new(stage: &'a Stage<'a>, claim: &str) -> Option<Self> {
        let all = claims(&stage.speller.model.code);
        let (_, ltl) = all.into_iter().find(|(name, node)| name == claim && node.is(Kind::Ltl))?;
        let mut tracker =
            Self { stage, parts: Vec::new(), propositions: IndexMap::new(), states: Vec::new() };
        tracker.read(ltl.subject()?)?;
        Some(tracker)
    }

    /// What the simulator has to tell of each state.
    pub fn detail(&self) -> Detail {
        let mut calls =
            self.propositions.values().flat_map(|own| own.subtree_of(&[Kind::Function]));
        if calls.any(|call| call.keyword() == sym::ENABLED) { Detail::ALL } else { Detail::VALUES }
    }

    fn add(&mut self, part: Part) -> PartId {
        self.parts.push(part);
        self.parts.len() - 1
    }

    fn read(&mut self, node: Node<'a>) -> Option<PartId> {
        if is_proposition(node) {
            let bare = node.without_parentheses();
            let (number, _) = self.propositions.insert_full(bare.text(), bare);
            return Some(self.add(Part::Proposition(number)));
        }
        let operator = operator_of(node)?;
        let mut operands = node.operands();
        let mut whole = self.read(operands.next()?)?;
        if !node.is(Kind::Binary) {
            return Some(self.unary(operator, whole));
        }
        for operand in operands {
            let right = self.read(operand)?;
            whole = self.binary(operator, whole, right);
        }
        Some(whole)
    }

    fn not(&mut self, operand: PartId) -> PartId {
        self.add(Part::Not(operand))
    }

    fn unary(&mut self, operator: &str, operand: PartId) -> PartId {
        match operator {
            "!" => self.not(operand),
            "X" => self.add(Part::Next(operand)),
            "F" => {
                let always = self.add(Part::True);
                self.add(Part::Until(always, operand))
            }
            "G" => {
                let opposite = self.not(operand);
                let violation = self.unary("F", opposite);
                self.not(violation)
            }
            _ => operand,
        }
    }

    fn binary(&mut self, operator: &str, left: PartId, right: PartId) -> PartId {
        match operator {
            "&" => self.add(Part::And(left, right)),
            "->" => self.add(Part::Implies(left, right)),
            "U" => self.add(Part::Until(left, right)),
            "<->" => {
                let forth = self.add(Part::Implies(left, right));
                let back = self.add(Part::Implies(right, left));
                self.add(Part::And(forth, back))
            }
            _ => {
                let (not_left, not_right) = (self.not(left), self.not(right));
                let opposite = match operator {
                    "|" => Part::And(not_left, not_right),
                    "R" => Part::Until(not_left, not_right),
                    _ => Part::Until(not_right, self.add(Part::And(not_left, not_right))),
                };
                let opposite = self.add(opposite);
                self.not(opposite)
            }
        }
    }

    pub fn note_state(&mut self, moment: &Moment, followed: usize) {
        let scene = self.stage.scene(moment, None);
        let truths = self.propositions.values().map(|node| scene.value(*node).map(|own| own != 0));
        self.states.push((followed, truths.collect()));
    }

    /// The cycle starts after `cycle_start` steps of the trail. There are no verdicts unless the formula is
    /// known to be false.
    pub fn verdicts(mut self, cycle_start: Option<usize>) -> Vec<Verdict<'a>> {
        let back_to = cycle_start.map(|start| {
            self.states.partition_point(|(followed, _)| *followed <= start).saturating_sub(1)
        });
        // The last state of a cycle is its first once more.
        if back_to.is_some_and(|first| first + 1 < self.states.len()) {
            self.states.pop();
        }
        let mut run = Run { parts: &self.parts, back_to, truths: Vec::new(), blamed: Vec::new() };
        for part in &self.parts {
            let truths = run.evaluate(*part, &self.states);
            run.truths.push(truths);
        }
        let whole = self.parts.len() - 1;
        if run.truths[whole].first() == Some(&Some(false)) {
            run.blame(whole, 0);
        }
        let verdict = |&Blamed { proposition, holds, position, stays }: &Blamed| Verdict {
            proposition,
            node: self.propositions[proposition],
            holds,
            followed: self.states[position].0,
            stays,
        };
        run.blamed.iter().map(verdict).collect()
    }
}

#[derive(PartialEq)]
struct Blamed {
    proposition: usize,
    holds: bool,
    position: usize,
    stays: bool,
}

struct Run<'p> {
    parts: &'p [Part],
    /// After its last state, a run with a cycle goes back to this one.
    back_to: Option<usize>,
    /// These are by part and state.
    truths: Vec<Vec<Truth>>,
    blamed: Vec<Blamed>,
}

fn not(truth: Truth) -> Truth {
    truth.map(|holds| !holds)
}

fn and(left: Truth, right: Truth) -> Truth {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

fn or(left: Truth, right: Truth) -> Truth {
    not(and(not(left), not(right)))
}

impl Run<'_> {
    fn evaluate(&self, part: Part, states: &[(usize, Vec<Truth>)]) -> Vec<Truth> {
        let truths = &self.truths;
        let at_each = |truth: &dyn Fn(usize) -> Truth| Vec::from_iter((0..states.len()).map(truth));
        match part {
            Part::True => at_each(&|_| Some(true)),
            Part::Proposition(number) => at_each(&|at| states[at].1[number]),
            Part::Not(operand) => at_each(&|at| not(truths[operand][at])),
            Part::And(left, right) => at_each(&|at| and(truths[left][at], truths[right][at])),
            Part::Implies(left, right) => {
                at_each(&|at| or(not(truths[left][at]), truths[right][at]))
            }
            Part::Next(operand) => at_each(&|at| truths[operand][self.after(operand, at)?]),
            Part::Until(left, right) => self.until(&truths[left], &truths[right]),
        }
    }

    fn after(&self, part: PartId, position: usize) -> Option<usize> {
        Some(position + 1).filter(|next| *next < self.truths[part].len()).or(self.back_to)
    }

    /// One pass from the end finds the truth at the start of the cycle, and a second all others.
    fn until(&self, left: &[Truth], right: &[Truth]) -> Vec<Truth> {
        let mut truths = vec![Some(false); left.len()];
        for _ in 0..2 {
            let mut later = self.back_to.and_then(|first| *truths.get(first)?);
            for position in (0..left.len()).rev() {
                later = or(right[position], and(left[position], later));
                truths[position] = later;
            }
        }
        truths
    }

    /// The states from `position` on, each once.
    fn future(&self, part: PartId, position: usize) -> impl Iterator<Item = usize> + use<> {
        (position..self.truths[part].len()).chain(self.back_to.unwrap_or(position)..position)
    }

    fn is_about_one_state(&self, part: PartId) -> bool {
        match self.parts[part] {
            Part::True | Part::Proposition(_) => true,
            Part::Not(operand) => self.is_about_one_state(operand),
            _ => false,
        }
    }

    /// Notes the propositions that give a part the truth which it has at `position`.
    fn blame(&mut self, part: PartId, position: usize) {
        let Some(holds) = self.truths[part][position] else { return };
        if self.blamed.len() >= MOST_VERDICTS {
            return;
        }
        let truth_of = |operand: PartId| self.truths[operand][position];
        let deciding = match self.parts[part] {
            Part::True => vec![],
            Part::Proposition(number) => return self.note(part, number, holds, position),
            Part::Not(operand) => vec![(operand, position)],
            Part::Next(operand) => {
                Vec::from_iter(self.after(part, position).map(|at| (operand, at)))
            }
            Part::And(left, right) => {
                let agreeing =
                    [left, right].into_iter().filter(|own| truth_of(*own) == Some(holds));
                agreeing.map(|own| (own, position)).collect()
            }
            Part::Implies(left, _) if truth_of(left) == Some(false) => vec![(left, position)],
            // A premise about the whole run, such as one of fairness, is not what has gone wrong.
            Part::Implies(left, right) if !holds && self.is_about_one_state(left) => {
                vec![(left, position), (right, position)]
            }
            Part::Implies(_, right) => vec![(right, position)],
            Part::Until(left, right) => self.deciding_of_until(left, right, holds, position),
        };
        for (operand, at) in deciding {
            self.blame(operand, at);
        }
    }

    fn deciding_of_until(
        &self,
        left: PartId,
        right: PartId,
        holds: bool,
        position: usize,
    ) -> Vec<(PartId, usize)> {
        let first = |part: PartId, wanted: bool| {
            self.future(part, position).find(|at| self.truths[part][*at] == Some(wanted))
        };
        if holds {
            return Vec::from_iter(first(right, true).map(|at| (right, at)));
        }
        match first(left, false) {
            Some(at) => vec![(left, at), (right, at)],
            None if self.is_about_one_state(right) => vec![(right, position)],
            // What never comes true has its reason in the cycle.
            None => vec![(right, self.back_to.unwrap_or(position).max(position))],
        }
    }

    /// A truth that stays is noted at the state from which on it does.
    fn note(&mut self, part: PartId, proposition: usize, holds: bool, mut position: usize) {
        let truths = &self.truths[part];
        let is_same = |at: &usize| truths[*at] == Some(holds);
        let stays = self.back_to.is_some() && self.future(part, position).all(|at| is_same(&at));
        if stays {
            position = (0..position).rev().take_while(is_same).last().unwrap_or(position);
        }
        let blamed = Blamed { proposition, holds, position, stays };
        if !self.blamed.contains(&blamed) {
            self.blamed.push(blamed);
        }
    }
}
