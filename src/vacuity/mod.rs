//! Finds the ways in which a pass may check less than it seems to.
//!
//! Before a search, a [`Review`] lists the *doubts*: warnings that are due if some statements never run
//! (`advice`), or if a stronger formula holds too (`formulas`). It puts those as questions to `spin`, and
//! makes the warnings of the answers. `gaps` says what no search of a goal checks at all, and `coverage` lists
//! the model's own statements.

mod advice;
mod coverage;
mod formulas;
mod gaps;
mod ltl;

use serde::{Deserialize, Serialize};

pub use coverage::Covered;
pub use gaps::unchecked;

use crate::aspect::{Aspects, WarningKind};
use crate::promela::{Kind, Node, tidy};
use crate::semantics::{LabelKind, Model};
use crate::source::{Sources, Span};
use crate::spin::{Execution, Outcome, Questions, Search, Standing, Verdict};
use crate::trace::{Line, Listing, Statement};

/// A line of an inline can lose bits in each of many calls.
const MOST_OF_A_LINE: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub message: String,
    #[serde(flatten)]
    pub place: Statement,
    /// A warning about advice can name a statement of the model beside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<Statement>,
}

impl Warning {
    fn new(kind: WarningKind, message: String, place: Statement) -> Self {
        Self { kind, message, place, near: None }
    }

    /// Whether it says that something never happens, which another case of a family can disprove.
    pub fn is_about_absence(&self) -> bool {
        self.kind != WarningKind::LostBits
    }
}

impl std::fmt::Display for Warning {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Statement { file, line, .. } = &self.place;
        write!(out, "{file}:{line}: {} [{}]", self.message, self.kind.word())
    }
}

/// One woven model, with all that it was made from.
#[derive(Clone, Copy)]
pub struct Woven<'a> {
    pub model: &'a Model,
    pub listing: &'a Listing,
    pub aspects: &'a Aspects,
    /// Whether it is one of the cases of a description or a manifest.
    pub is_listed: bool,
}

/// What the user wants to know of each pass.
#[derive(Clone, Copy, Default)]
pub struct Scrutiny {
    /// A pass with a warning is not as expected, so no further search is left out.
    pub is_strict: bool,
    pub wants_coverage: bool,
}

/// The doubts about one search.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Review {
    pub questions: Questions,
    /// These say what a pass of this search does not cover, and no other search of the goal either.
    pub unchecked: Vec<String>,
    /// These are due without any answer.
    certain: Vec<Warning>,
    /// There is one for each group of lines in the questions.
    if_idle: Vec<Warning>,
    /// There is one for each alternative in the questions.
    if_holding: Vec<Warning>,
    /// The formula has more parts than are looked at.
    has_too_many_parts: bool,
    /// The library has written these lines, so their assignments are not the user's concern.
    library_lines: Vec<u32>,
    /// These are the model's own statements with their lines, if coverage is wanted.
    statements: Vec<(u32, Covered)>,
    accepted: Vec<WarningKind>,
}

/// What the review of one search has found.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub warnings: Vec<Warning>,
    /// These say what a pass does not cover.
    pub unchecked: Vec<String>,
    /// Whether a further search was left out or cut short, so that a warning may be missing.
    pub is_partial: bool,
    /// Only one search of a case has it, if it is asked for.
    pub coverage: Option<Vec<Covered>>,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.warnings.is_empty() && self.unchecked.is_empty() && self.coverage.is_none()
    }

    /// Version 1 of the database has these warnings in a form of their own, too.
    pub fn unreached_assertions(&self) -> Vec<(Statement, Option<Statement>)> {
        let warnings = self.warnings.iter();
        let own = warnings.filter(|warning| warning.kind == WarningKind::UnreachedAssertion);
        own.map(|warning| (warning.place.clone(), warning.near.clone())).collect()
    }

    pub fn of_unreached_assertions(unreached: Vec<(Statement, Option<Statement>)>) -> Self {
        let warning = |(place, near)| Warning {
            near,
            ..Warning::new(WarningKind::UnreachedAssertion, advice::UNREACHED.into(), place)
        };
        let copies = Vec::from_iter(unreached.into_iter().map(warning));
        Self { warnings: advice::joined(copies.iter()), ..Self::default() }
    }
}

/// A text of the user's, on one line.
pub fn statement_at(sources: &Sources, span: Span) -> Statement {
    let position = sources.position(span);
    let text = tidy(sources.text(sources.visible(span)));
    Statement { file: position.file, line: position.line, text }
}

impl<'a> Woven<'a> {
    fn sources(self) -> &'a Sources {
        &self.model.code.store.sources
    }

    /// Each statement that pan executes as such, with its first line. A jump is none, and `false` never can.
    fn statements(self) -> impl Iterator<Item = (u32, &'a Line, Node<'a>)> {
        let is_executed = |node: Node<'_>| match node.kind() {
            Kind::Expr => node.subject().and_then(Node::constant_value) != Some(0),
            Kind::Assign | Kind::Send | Kind::Receive | Kind::Assert | Kind::Else => true,
            Kind::Printf | Kind::Printm | Kind::SetPriority | Kind::CCode => true,
            Kind::For | Kind::Select => true,
            _ => false,
        };
        let mut seen = rustc_hash::FxHashSet::default();
        self.listing.numbered().filter_map(move |(number, line)| {
            let node = self.model.code.node(line.node);
            let counts = is_executed(node)
                && node.process().is_some_and(|process| process.kind().is_runnable())
                && seen.insert(node.id);
            counts.then_some((number, line, node))
        })
    }

    fn is_of_library(self, node: Node<'_>) -> bool {
        let modules = &self.aspects.modules;
        modules.at(self.sources(), node.span()).is_some_and(|module| modules.is_built_in(module))
    }

    fn has_label(self, kind: LabelKind) -> bool {
        let processes = self.model.code.root().children().filter(|unit| unit.kind().is_runnable());
        processes.flat_map(Node::subtree).any(|node| node.label_kind() == Some(kind))
    }
}

impl Review {
    /// The doubts about the formula and the labels of a search. `has_premise` tells whether the weaver has
    /// put the assumptions in front of each formula.
    pub fn of_search(
        woven: Woven<'_>,
        search: &Search,
        has_premise: bool,
        scrutiny: Scrutiny,
    ) -> Self {
        let mut review = Self::default();
        review
            .accepted
            .extend(WarningKind::ALL.into_iter().filter(|kind| woven.aspects.accepts(*kind)));
        review.questions.is_thorough = scrutiny.is_strict;
        review.certain.extend(gaps::missing_progress_label(woven, search));
        formulas::add_doubts(&mut review, woven, search, has_premise);
        if review.if_holding.iter().all(|warning| review.accepted.contains(&warning.kind)) {
            review.if_holding.clear();
            review.questions.alternatives.clear();
            review.has_too_many_parts = false;
        }
        review
    }

    /// Adds the doubts about the statements. One search of a woven model is enough for those.
    pub fn add_statements(&mut self, woven: Woven<'_>, scrutiny: Scrutiny) {
        for (lines, warning) in advice::doubts(woven) {
            if !self.accepted.contains(&warning.kind) {
                self.questions.groups.push(lines);
                self.if_idle.push(warning);
            }
        }
        self.library_lines = advice::library_lines(woven);
        if scrutiny.wants_coverage {
            self.statements = coverage::own_statements(woven);
        }
        self.questions.wants_coverage = scrutiny.wants_coverage;
        self.questions.records = scrutiny.wants_coverage
            || !self.if_idle.is_empty()
            || !self.accepted.contains(&WarningKind::LostBits);
    }

    pub fn findings(&self, outcome: &Outcome, listing: &Listing) -> Findings {
        let execution = outcome.answers.execution.as_ref();
        let of_all_runs = execution.filter(|execution| execution.has_all_runs);
        let mut findings = Findings::default();
        if self.questions.wants_coverage {
            findings.coverage = of_all_runs.map(|whole| coverage::of(&self.statements, whole));
        }
        if outcome.verdict == Verdict::Pass {
            findings.warnings.clone_from(&self.certain);
            findings.unchecked.clone_from(&self.unchecked);
            self.add_answers(&mut findings, outcome, listing);
        } else if outcome.verdict == Verdict::Fail {
            // Without a label, each cycle is a failure, which the user may not know.
            let explains = |warning: &&Warning| warning.kind == WarningKind::NoProgressLabel;
            findings.warnings.extend(self.certain.iter().filter(explains).cloned());
        }
        findings.warnings.retain(|warning| !self.accepted.contains(&warning.kind));
        findings
    }

    fn add_answers(&self, findings: &mut Findings, outcome: &Outcome, listing: &Listing) {
        let standings = &outcome.answers.alternatives;
        for (warning, standing) in self.if_holding.iter().zip(standings) {
            if *standing == Standing::Holds {
                findings.warnings.push(warning.clone());
            }
        }
        let execution = outcome.answers.execution.as_ref();
        if let Some(execution) = execution {
            findings.warnings.extend(self.about_idle_statements(execution));
            findings.warnings.extend(self.about_lost_bits(execution, listing));
        }

        let mut left_out = Vec::new();
        if self.has_too_many_parts || standings.contains(&Standing::Undecided) {
            left_out.push("each part of the formula matters");
        }
        let asks_of_groups = Questions { wants_coverage: false, ..self.questions.clone() };
        if asks_of_groups.needs_all_runs(execution) {
            left_out.push("all advice runs");
        }
        if !left_out.is_empty() {
            let why = if self.questions.is_thorough {
                "a further search was cut short"
            } else {
                "left out as too costly; `--strict` searches for that"
            };
            findings.unchecked.push(format!("whether {} ({why})", left_out.join(" and ")));
            findings.is_partial = true;
        }
    }

    fn about_idle_statements(&self, execution: &Execution) -> Vec<Warning> {
        let doubts = self.questions.groups.iter().zip(&self.if_idle);
        let due = doubts.filter(|(lines, _)| execution.has_all_runs && execution.is_idle(lines));
        advice::joined(due.map(|(_, warning)| warning))
    }

    fn about_lost_bits(&self, execution: &Execution, listing: &Listing) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (number, value) in &execution.lost_bits {
            if let Some(Line { statement, .. }) = listing.line(*number)
                && self.library_lines.binary_search(number).is_err()
            {
                let message = format!(
                    "`{}` loses bits: it stores {value}, which its variable cannot hold",
                    statement.text
                );
                warnings.push(Warning::new(WarningKind::LostBits, message, statement.clone()));
            }
        }
        warnings.sort_by(|left, right| left.place.cmp(&right.place));
        warnings.dedup_by(|later, first| later.place == first.place);
        let is_same_line = |left: &Warning, right: &Warning| {
            (&left.place.file, left.place.line) == (&right.place.file, right.place.line)
        };
        warnings
            .chunk_by(is_same_line)
            .flat_map(|own| own.iter().take(MOST_OF_A_LINE))
            .cloned()
            .collect()
    }
}
