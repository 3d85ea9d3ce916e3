//! What is told of a variant: its name, what it changes, and whether its suite accepts it in vain.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::preparation::Prepared;
use crate::aspect::Expectation;
use crate::inputs::Matched;
use crate::promela::{Kind, Node};
use crate::results::{Case, Fate, Title};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::suite::{Batch, Suite};
use crate::trace::StatementLines;
use crate::weaving::Woven;

/// A name for each of the variants, such as `negate_guard in Worker: n < 3`.
///
/// It has no line and no number among the matches, so it outlasts edits elsewhere. Only where a process has
/// the same statement again is a count added.
pub(super) fn names(matched: &Matched) -> Vec<String> {
    let code = &matched.model.code;
    let operators =
        Vec::from_iter((0..matched.aspects.advice.len()).map(|index| operator(matched, index)));
    let mut counts = FxHashMap::<String, usize>::default();
    let mut names = Vec::new();
    for variant in matched.variants() {
        let Some(matches) = &matched.selections.advice[variant.advice - 1] else { continue };
        let point = code.node(matches.points[variant.number - 1]);
        let name =
            format!("{}{}: {}", operators[variant.advice - 1], surroundings(point), wording(point));
        let count = counts.entry(name.split_whitespace().collect()).or_default();
        *count += 1;
        names.push(if *count == 1 { name } else { format!("{name} #{count}") });
    }
    names
}

/// The name of the advice's file, and from the second `each` advice in that on, its number.
fn operator(matched: &Matched, index: usize) -> String {
    let all = &matched.aspects.advice;
    if !all[index].modifiers.is_each {
        return String::new();
    }
    let path = &matched.model.code.store.sources.file(all[index].head).path;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.trim_matches(['<', '>']);
    let module = all[index].code.module;
    let earlier =
        all[..index].iter().filter(|other| other.modifiers.is_each && other.code.module == module);
    match earlier.count() {
        0 => stem.to_owned(),
        count => format!("{stem}.{}", count + 1),
    }
}

fn surroundings(point: Node<'_>) -> String {
    let Some(process) = point.process_name() else { return String::new() };
    match point.ancestors().find(|outer| outer.is(Kind::Call)) {
        Some(call) => format!(" in {process}/{}", call.name_text()),
        None => format!(" in {process}"),
    }
}

/// The separator in a pair is left out, as a line break can stand for it.
fn wording(point: Node<'_>) -> String {
    if point.is(Kind::Pair) {
        return Vec::from_iter(point.steps().map(Node::summary)).join("; ");
    }
    point.summary()
}

/// What each variant should come to. A suite that expects `pass` or `no-failure` of its cells does not mean
/// that all the mutants of a goal may survive.
pub(super) fn expectation(matched: &Matched, batch: &Batch) -> Expectation {
    let is_failure = |expected: &&Expectation| matches!(expected, Expectation::Fail { .. });
    let has_suites = batch.origin.as_ref().is_some_and(|origin| origin.sets_expect);
    let mut of_suite_and_goal = matched.aspects.expectations().take(1 + usize::from(has_suites));
    let failure = of_suite_and_goal.find(is_failure);
    failure.cloned().unwrap_or_else(|| matched.aspects.expectation())
}

/// The unvaried model, with which each variant is compared.
pub(super) struct Baseline<'a> {
    model: &'a Model,
    woven: Woven,
    text: String,
    statements: OnceCell<Option<StatementLines>>,
}

fn without_line_markers(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().filter(|line| !line.starts_with("#line "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

impl<'a> Baseline<'a> {
    pub fn new(matched: &'a Matched, woven: Woven) -> Self {
        let text = without_line_markers(&woven.text);
        Self { model: &matched.model, woven, text, statements: OnceCell::new() }
    }

    /// What a variant changes in the woven model.
    pub fn diff(&self, varied: &Prepared, title: &Title) -> String {
        let after = without_line_markers(&varied.subject.woven);
        let names = [title.model.clone(), title.to_string()];
        let of_text = similar::TextDiff::from_lines(&self.text, &after)
            .unified_diff()
            .context_radius(1)
            .header(&names[0], &names[1])
            .to_string();
        let Some(model) = &varied.with_opened_macro else { return of_text };
        let read = || self.woven.parse(self.model).ok().map(|code| StatementLines::of(&code));
        match self.statements.get_or_init(read) {
            Some(before) => before.shorter_diff(&model.code, &names, of_text),
            None => of_text,
        }
    }
}

/// Warns of each accepted survivor that is none. A part of a suite cannot tell.
pub(super) fn needless_survivors(suite: &Suite, cases: &[Case]) -> Vec<Diagnostic> {
    if !suite.is_whole() {
        return Vec::new();
    }
    let origins = suite.batches.iter().filter_map(|batch| batch.origin.as_ref());
    let survivors = origins.flat_map(|origin| &origin.survivors);
    let mut warnings = Vec::new();
    for (name, survivor) in BTreeMap::from_iter(survivors.map(|own| (&own.name, own))) {
        let has_name =
            |case: &&Case| case.variant_name.as_ref().is_some_and(|own| survivor.is_named(own));
        let named = Vec::from_iter(cases.iter().filter(has_name));
        if named.is_empty() {
            let warning =
                Diagnostic::warning(format!("no variant has the name of the survivor `{name}`"));
            warnings.push(warning.suggest(name, cases.iter().flat_map(|case| &case.variant_name)));
        } else if named.iter().all(|case| case.fate() == Some(Fate::Caught)) {
            let warning = Diagnostic::warning(format!("the accepted survivor `{name}` is caught"));
            warnings.push(warning.note("it can be taken out of the suite"));
        }
    }
    warnings
}
