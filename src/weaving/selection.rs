//! Which join points each item of the aspects has, and the variants that `each` makes of them.

use std::fmt;
use std::rc::Rc;

use super::Job;
use super::redeclared::Redeclared;
use super::variables::JoinPoint;
use crate::aspect::{Advice, Aspects, Demand, Pointcut, Rule, Timing};
use crate::pointcut::{self, ChangedChannels, Changes, Query, Selection};
use crate::promela::Node;
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Span};

pub struct Matches {
    pub query: Query,
    pub points: Selection,
}

/// An item that has an error has `None`.
#[derive(Default)]
pub struct Selections {
    pub advice: Vec<Option<Matches>>,
    pub locals: Vec<Option<Matches>>,
    pub clauses: Vec<Option<Matches>>,
    /// An error for each item that must match and does not, and a warning for each alternative of a
    /// pattern that does not. Each has a number that is the same in any model.
    pub unmatched: Vec<(usize, Diagnostic)>,
    /// The channels as the pointcuts took them to be, and a pointcut to which that matters.
    pub(super) assumed: Option<(ChangedChannels, Span)>,
}

/// One match of one `each` advice. Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub advice: usize,
    pub number: usize,
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.advice, self.number)
    }
}

/// One advice at one join point.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub advice: &'a Advice,
    pub query: &'a Query,
    pub point: Node<'a>,
    /// Its place among the matches of the advice, from 1.
    pub number: u32,
    /// The lexeme of the model at which its names and macros are looked up.
    pub scope: u32,
    /// Whether it is a step of its own here, even if the advice is `atomic`.
    pub stands_apart: bool,
}

/// The lexeme in front of which advice on `point` looks up its names.
pub(super) fn scope(timing: Timing, point: Node<'_>) -> u32 {
    let range = point.range();
    match timing {
        Timing::After if point.kind().is_process() => range.end - 1,
        Timing::After => range.end,
        _ if point.kind().is_process() => point.first_step_index(),
        _ => range.start,
    }
}

impl<'a> Use<'a> {
    pub fn new(advice: &'a Advice, query: &'a Query, point: Node<'a>, index: usize) -> Self {
        let scope = scope(advice.timing, point);
        Self { advice, query, point, number: index as u32 + 1, scope, stands_apart: false }
    }

    pub fn is_atomic(self) -> bool {
        self.advice.modifiers.is_atomic && !self.stands_apart
    }

    /// Gives a mistake in the advice a second label, at the join point.
    pub fn blame(self, error: Diagnostic) -> Diagnostic {
        let label = format!("woven {} this", self.advice.timing.word());
        error.made_visible(&self.point.code.store.sources).label(self.point.span(), label)
    }

    /// Whether it is to run with each change that its join point makes.
    pub fn follows_changes(self) -> bool {
        self.is_atomic() && self.advice.timing == Timing::After && self.query.follows_changes()
    }
}

/// Also reports what the `warning`, `error` and `require` items find.
pub fn select(job: &Job<'_>, diagnostics: &mut Diagnostics) -> Selections {
    let selections = select_leniently(job, diagnostics);
    diagnostics.extend(selections.unmatched.iter().map(|(_, error)| error.clone()));
    selections
}

/// Leaves what matches nothing to the caller.
pub fn select_leniently(job: &Job<'_>, diagnostics: &mut Diagnostics) -> Selections {
    let mut found = Diagnostics::default();
    let mut changes =
        Changes { adds_clause: !job.aspects.clauses.is_empty(), ..Changes::default() };
    let mut selections = select_with(job, changes.clone(), &mut found);

    if selections.assumed.is_some() {
        changes.channels =
            super::changed_channels(job, &selections, &selections.uses_of(job, None));
    }
    if selections.advice.iter().flatten().any(|matches| matches.query.has_condition()) {
        changes.effects = super::effects::of_advice(job, &selections);
    }
    let Changes { channels, effects, .. } = &changes;
    if !(channels.is_empty() && effects.replaced.is_empty() && effects.written.is_empty()) {
        found = Diagnostics::default();
        selections = select_with(job, changes, &mut found);
    }
    diagnostics.extend(found.list().iter().cloned());
    selections
}

fn select_with(
    &Job { model, aspects, .. }: &Job<'_>,
    changes: Changes,
    diagnostics: &mut Diagnostics,
) -> Selections {
    let advice = || aspects.placed();
    let pointcuts = advice()
        .map(|advice| &advice.pointcut)
        .chain(aspects.rules.iter().map(|rule| &rule.pointcut));
    let queries: Vec<_> =
        pointcuts.map(|pointcut| pointcut::compile(pointcut, diagnostics)).collect();
    let mut selections =
        pointcut::select(model, &changes, &Vec::from_iter(queries.iter().flatten()), diagnostics)
            .into_iter();
    let assumed = queries
        .iter()
        .flatten()
        .find(|query| query.depends_on_capacity())
        .map(|query| (changes.channels, query.span));
    let mut matches = Vec::new();
    for query in queries {
        // Only a query that compiled has a selection.
        let points = if query.is_some() { selections.next().flatten() } else { None };
        matches.push(query.zip(points).map(|(query, points)| Matches { query, points }));
    }
    let is_empty = |matches: &Option<Matches>| {
        matches.as_ref().is_some_and(|matches| matches.points.is_empty())
    };
    let mut empty = Vec::new();
    let count = advice().count();
    for (number, (advice, matches)) in advice().zip(&matches).enumerate() {
        if !advice.modifiers.is_optional && is_empty(matches) {
            let error =
                unmatched(model, "this advice matches nothing", advice.head, &advice.pointcut);
            empty.push((
                number,
                error.note("a check that is woven nowhere would pass; `optional` allows it"),
            ));
        }
    }
    empty.extend(unmatched_alternatives(model, aspects, &matches));
    let of_rules = matches.split_off(count);
    for (index, (rule, matches)) in aspects.rules.iter().zip(of_rules).enumerate() {
        if rule.demand == Demand::Require && is_empty(&matches) {
            let message = "this required pointcut matches nothing";
            empty.push((count + index, unmatched(model, message, rule.head, &rule.pointcut)));
        }
        if let Some(matches) = &matches {
            diagnostics.extend(findings(model, rule, matches));
        }
    }
    Selections {
        clauses: matches.split_off(count - aspects.clauses.len()),
        locals: matches.split_off(aspects.advice.len()),
        advice: matches,
        unmatched: empty,
        assumed,
    }
}

/// `matches` are those of the advice, and then those of the rules. The numbers go on from theirs.
fn unmatched_alternatives(
    model: &Model,
    aspects: &Aspects,
    matches: &[Option<Matches>],
) -> Vec<(usize, Diagnostic)> {
    let (of_advice, of_rules) = matches.split_at(matches.len() - aspects.rules.len());
    // A `warning` or an `error` item is meant to match nothing.
    let required =
        aspects.rules.iter().zip(of_rules).filter(|(rule, _)| rule.demand == Demand::Require);
    let mut warnings = Vec::new();
    let mut number = matches.len();
    for Matches { query, points } in
        of_advice.iter().chain(required.map(|(_, matches)| matches)).flatten()
    {
        for warning in query.unmatched_alternatives(model) {
            // An item without any match has an error, or is `optional`.
            if !points.is_empty()
                && let Some(warning) = warning
            {
                warnings.push((number, warning));
            }
            number += 1;
        }
    }
    warnings
}

fn unmatched(model: &Rc<Model>, message: &str, head: Span, pointcut: &Pointcut) -> Diagnostic {
    // The pointcut may be a name for one that is written elsewhere.
    let at = if head.contains(pointcut.span) { pointcut.span } else { head };
    pointcut::explain_empty(model, pointcut, Diagnostic::error(message).at(at))
}

fn findings<'a>(
    model: &'a Model,
    rule: &'a Rule,
    Matches { query, points }: &'a Matches,
) -> impl Iterator<Item = Diagnostic> {
    let redeclared = Redeclared::default();
    points.iter().enumerate().filter_map(move |(index, &id)| {
        let point = model.code.node(id);
        let site = JoinPoint {
            model,
            query,
            point,
            number: index as u32 + 1,
            is_replaced: false,
            redeclared: &redeclared,
        };
        let text =
            rule.message.as_ref()?.fill(&model.code.store.sources, |mention| site.value(mention));
        Some(match text {
            Ok(text) if rule.demand == Demand::Error => {
                Diagnostic::error(text).at(point.span()).label(rule.head, "by this rule")
            }
            Ok(text) => Diagnostic::warning(text).at(point.span()).label(rule.head, "by this rule"),
            Err(error) => error.label(point.span(), "the join point"),
        })
    })
}

impl Selections {
    /// The matches of each of [`Aspects::placed`].
    pub fn placed(&self) -> impl Iterator<Item = &Option<Matches>> {
        self.advice.iter().chain(&self.locals).chain(&self.clauses)
    }

    pub fn variants(&self, aspects: &Aspects) -> Vec<Variant> {
        let mut variants = Vec::new();
        for (index, (advice, matches)) in aspects.advice.iter().zip(&self.advice).enumerate() {
            if advice.modifiers.is_each
                && let Some(matches) = matches
            {
                let numbers = 1..=matches.points.len();
                variants.extend(numbers.map(|number| Variant { advice: index + 1, number }));
            }
        }
        variants
    }

    /// What a variant weaves. With no variant, `each` advice is left out.
    pub(super) fn uses_of<'a>(&'a self, job: &Job<'a>, variant: Option<Variant>) -> Vec<Use<'a>> {
        self.uses(job.model, job.aspects, |advice, id| {
            !advice.modifiers.is_each || variant == Some(id)
        })
    }

    pub(super) fn uses<'a>(
        &'a self,
        model: &'a Model,
        aspects: &'a Aspects,
        is_wanted: impl Fn(&Advice, Variant) -> bool,
    ) -> Vec<Use<'a>> {
        let mut uses = Vec::new();
        for (advice_index, (advice, matches)) in aspects.advice.iter().zip(&self.advice).enumerate()
        {
            let Some(Matches { query, points }) = matches else { continue };
            for (index, &id) in points.iter().enumerate() {
                if is_wanted(advice, Variant { advice: advice_index + 1, number: index + 1 }) {
                    uses.push(Use::new(advice, query, model.code.node(id), index));
                }
            }
        }
        uses
    }
}
