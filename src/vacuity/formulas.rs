//! The doubts about a formula that holds.
//!
//! A part of a formula *never matters* if the formula also holds with the worst value in its place: `false`
//! where the formula asks for the part, and `true` where it asks for its opposite. In
//! `[] (asked -> <> answered)`, that gives two alternatives:
//!
//! | Part | Alternative | If that holds too |
//! |---|---|---|
//! | `asked` | `[] <> answered` | The answers come with or without a request |
//! | `<> answered` | `[] !asked` | Nothing is ever asked |
//!
//! Only a part that offers a way out needs one. With `false` for `a`, `a && b` is false as a whole.

use super::ltl::{Operator, Part, Text};
use super::{Review, Warning, Woven, advice, statement_at};
use crate::aspect::WarningKind;
use crate::promela::{Kind, Node};
use crate::semantics::claims;
use crate::spin::{Alternative, Search};
use crate::trace::Statement;

/// Each alternative is as long as the formula, and Spin has room for 255 claims and processes.
const MOST_ALTERNATIVES: usize = 128;
const MOST_OPERATORS: usize = 2000;

/// Where the whole formula asks for a part. Under other operators than `[]` and `&&`, there is no simple answer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    AtStart,
    Always,
    Other,
}

struct Doubter<'r, 'a> {
    review: &'r mut Review,
    woven: Woven<'a>,
    name: &'r str,
    /// This is the user's own formula, without the assumptions.
    whole: &'r Part<'a>,
    assumptions: Option<&'r Part<'a>>,
    is_fair: bool,
}

pub(super) fn add_doubts(
    review: &mut Review,
    woven: Woven<'_>,
    search: &Search,
    has_premise: bool,
) {
    let is_searched = |(name, claim): &(String, Node<'_>)| {
        claim.is(Kind::Ltl) && search.claim.as_ref() == Some(name)
    };
    let Some((name, ltl)) = claims(&woven.model.code).into_iter().find(is_searched) else { return };
    let Some(formula) = ltl.subject() else { return };
    if formula.subtree().filter(|node| !node.kind().is_reference()).count() > MOST_OPERATORS {
        review.has_too_many_parts = true;
        return;
    }
    let formula = Part::of(formula);
    let (assumptions, whole) = match &formula.operands[..] {
        [assumptions, whole] if has_premise => (Some(assumptions), whole),
        _ => (None, &formula),
    };
    let mut doubter =
        Doubter { review, woven, name: &name, whole, assumptions, is_fair: search.is_fair };
    let position = doubter.about_assumptions();
    if woven.is_of_library(ltl) {
        // Without an assumption of the user's, the search itself tells whether the premise is ever met.
        if position.is_some() {
            doubter.about_library_formula(ltl);
        }
    } else if search.purpose.is_none() {
        doubter.about_own_formula();
    }
    doubter.settle_later_ones(position);
}

impl<'a> Doubter<'_, 'a> {
    fn place(&self, part: &Part<'_>) -> Statement {
        let place = statement_at(self.woven.sources(), part.node.site());
        Statement { text: part.written(), ..place }
    }

    /// Adds a doubt, and gives its position.
    fn add(&mut self, formula: Text, warning: Warning) -> Option<usize> {
        let alternatives = &mut self.review.questions.alternatives;
        if formula == Text::Constant(false) {
            return None;
        }
        if alternatives.len() == MOST_ALTERNATIVES {
            self.review.has_too_many_parts = true;
            return None;
        }
        alternatives.push(Alternative { formula: formula.to_string(), settles: 0 });
        self.review.if_holding.push(warning);
        Some(alternatives.len() - 1)
    }

    /// Lets the doubt at `position` settle all that have been added since.
    fn settle_later_ones(&mut self, position: Option<usize>) {
        let alternatives = &mut self.review.questions.alternatives;
        if let Some(position) = position {
            alternatives[position].settles = alternatives.len() - 1 - position;
        }
    }

    /// Those of the library are always met by a run without faults.
    fn about_assumptions(&mut self) -> Option<usize> {
        let assumptions = self.assumptions?;
        let modules = &self.woven.aspects.modules;
        let mut templates = self.woven.aspects.assumptions.iter();
        let own = templates.find(|template| !modules.is_built_in(template.module))?;
        let place = statement_at(self.woven.sources(), own.span);
        let message = format!(
            "no {}run meets the assumption `{}`, so any formula holds",
            if self.is_fair { "fair " } else { "" },
            assumptions.written()
        );
        self.add(
            assumptions.text().negated(),
            Warning::new(WarningKind::UnmetPremise, message, place),
        )
    }

    /// A formula of the library has the form `[] (premise -> …)`, and its `otherwise` has the user's words for that premise.
    fn about_library_formula(&mut self, ltl: Node<'_>) {
        let whole = self.whole;
        if let (Operator::Always, [implication]) = (whole.operator, &whole.operands[..])
            && let (Operator::Implies, [_, conclusion]) =
                (implication.operator, &implication.operands[..])
            && let Some(Warning { message, place, .. }) = advice::otherwise_of(self.woven, ltl)
        {
            let message = format!("{message} under the assumptions");
            let warning = Warning::new(WarningKind::UnmetPremise, message, place);
            self.add_with(conclusion, &Text::Constant(false), warning);
        }
    }

    fn about_own_formula(&mut self) {
        let model = self.woven.model;
        let global = |name| model.names().member(model.code.root(), name);
        let decision =
            self.whole.decided_at_start(true, &|atom| model.initial_value(atom, &global));
        let message = format!(
            "the initial state alone decides formula `{}`, so no later state is checked; a `[]` may be missing or misplaced",
            self.name
        );
        let warning = Warning::new(WarningKind::InitialState, message, self.place(self.whole));
        if decision == Text::Constant(true) {
            return self.review.certain.push(warning);
        }
        let position = self.add(decision, warning);
        self.visit(self.whole, true, Scope::AtStart);
        self.settle_later_ones(position);
    }

    /// Adds the doubts inside `part`, for which the formula asks if `is_wanted`, and else for its opposite.
    fn visit(&mut self, part: &Part<'a>, is_wanted: bool, scope: Scope) {
        let operands = &part.operands;
        match (part.operator, is_wanted) {
            (Operator::Atom, _) => {}
            (Operator::Not, _) => self.visit(&operands[0], !is_wanted, scope),
            (Operator::Always, true) | (Operator::Eventually, false) if scope != Scope::Other => {
                self.visit(&operands[0], is_wanted, Scope::Always);
            }
            (Operator::And, true) | (Operator::Or, false) => {
                for operand in operands {
                    self.visit(operand, is_wanted, scope);
                }
            }
            (Operator::Implies, false) => {
                self.visit(&operands[0], true, scope);
                self.visit(&operands[1], false, scope);
            }
            (Operator::Implies, true) => self.about_implication(&operands[0], &operands[1], scope),
            (Operator::Or, true) | (Operator::And, false) => {
                self.about_choice(part, is_wanted, scope)
            }
            (Operator::Equivalent, true) if scope == Scope::Always => self.about_equivalence(part),
            // Each side of any other equivalence is wanted and not wanted at once.
            (Operator::Equivalent, _) => {}
            (Operator::Until | Operator::Release, _) => {
                self.about_part(&operands[0], is_wanted, None);
                self.visit(&operands[1], is_wanted, Scope::Other);
            }
            (Operator::WeakUntil, true) => {
                for operand in operands {
                    self.about_part(operand, true, None);
                }
            }
            (Operator::Always | Operator::Eventually | Operator::Next | Operator::WeakUntil, _) => {
                for operand in operands {
                    self.visit(operand, is_wanted, Scope::Other);
                }
            }
        }
    }

    /// The alternative has `text` in place of `part`.
    fn add_with(&mut self, part: &Part<'a>, text: &Text, warning: Warning) -> Option<usize> {
        let stronger = self.whole.with(Some((part, text)));
        let formula = match self.assumptions {
            Some(assumptions) if stronger != Text::Constant(false) => {
                Text::joined(Operator::Implies, vec![assumptions.text(), stronger])
            }
            _ => stronger,
        };
        self.add(formula, warning)
    }

    fn add_part(&mut self, part: &Part<'a>, is_wanted: bool, warning: Warning) {
        // The user knows what a constant does, as where a macro switches a part off.
        if matches!(part.text(), Text::Constant(_)) {
            return;
        }
        let position = self.add_with(part, &Text::Constant(!is_wanted), warning);
        self.visit(part, is_wanted, Scope::Other);
        self.settle_later_ones(position);
    }

    /// `reason` says what it means if the part never matters, where there are simple words for that.
    fn about_part(&mut self, part: &Part<'a>, is_wanted: bool, reason: Option<String>) {
        let reason = match reason {
            Some(reason) => format!("as {reason}"),
            None => format!("which also holds with `{}` in its place", !is_wanted),
        };
        let message =
            format!("`{}` never matters in formula `{}`, {reason}", part.written(), self.name);
        self.add_part(
            part,
            is_wanted,
            Warning::new(WarningKind::UnusedPart, message, self.place(part)),
        );
    }

    /// Says that the formula `text` has `value` wherever the scope looks.
    fn constancy(&self, text: &str, value: bool, scope: Scope) -> Option<String> {
        let verb = match (scope, value) {
            (Scope::Always, true) => "always holds",
            (Scope::Always, false) => "never holds",
            (Scope::AtStart, true) => "holds for each run",
            (Scope::AtStart, false) => "holds for no run",
            (Scope::Other, _) => return None,
        };
        let assumed = match (self.assumptions, self.is_fair) {
            (Some(_), _) => " under the assumptions",
            (None, true) => " under fairness",
            (None, false) => "",
        };
        Some(format!("`{text}` {verb}{assumed}"))
    }

    fn about_implication(&mut self, premise: &Part<'a>, conclusion: &Part<'a>, scope: Scope) {
        let concluded = conclusion.written();
        match self.constancy(&premise.written(), false, scope) {
            None => self.about_part(conclusion, true, None),
            Some(unmet) => {
                let name = self.name;
                let message = format!(
                    "the premise {unmet}, so `{concluded}` never matters in formula `{name}`"
                );
                let warning = Warning::new(WarningKind::UnmetPremise, message, self.place(premise));
                self.add_part(conclusion, true, warning);
            }
        }
        self.about_part(premise, false, self.constancy(&concluded, true, scope));
    }

    /// The formula is content with any one operand of `choice`.
    fn about_choice(&mut self, choice: &Part<'a>, is_wanted: bool, scope: Scope) {
        for part in &choice.operands {
            if self.review.has_too_many_parts {
                return;
            }
            let others = choice.operands.iter().filter(|other| !std::ptr::eq(*other, part));
            let others = Vec::from_iter(others.map(Part::written));
            let others = match &others[..] {
                [only] => only.clone(),
                _ => format!("({})", others.join(if is_wanted { ") || (" } else { ") && (" })),
            };
            self.about_part(part, is_wanted, self.constancy(&others, is_wanted, scope));
        }
    }

    fn about_equivalence(&mut self, equivalence: &Part<'a>) {
        let sides = equivalence.operands.iter().map(|side| side.text().negated());
        let message = format!(
            "neither side of `{}` ever holds, so formula `{}` compares nothing",
            equivalence.written(),
            self.name
        );
        let warning = Warning::new(WarningKind::UnmetPremise, message, self.place(equivalence));
        self.add_with(equivalence, &Text::joined(Operator::And, sides.collect()), warning);
    }
}
