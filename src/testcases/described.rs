//! The test cases of each case of a description.

use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::observed::MOST_VALUES;
use super::{Request, TestSuite};
use crate::environment::manifest::ManifestLine;
use crate::environment::{Case, Composed, DescriptionFile, Frame, Target, each_case};
use crate::graph::explorer::Explorer;
use crate::inputs::{Inputs, Session};
use crate::promela::{Kind, Node};
use crate::semantics::{Model, Type};
use crate::source::{Diagnostic, Diagnostics};
use crate::workers;

/// The texts of so many cases are in memory at once.
const BATCH: usize = 64;

/// The statements of the description, without the bodies of the inlines that they call.
fn own_nodes(target: &Target) -> impl Iterator<Item = Node<'_>> {
    let units = target.model.code.root().children();
    let process = units.filter(|unit| unit.process_name().as_ref() == Some(&target.process));
    process
        .flat_map(Node::subtree)
        .filter(|node| !node.ancestors().any(|outer| outer.is(Kind::Call)))
}

/// The variables, elements and fields that the description says something about. An index stands for
/// all of its array, and a channel for its length.
fn asserted_variables(target: &Target) -> Vec<String> {
    let model = &target.model;
    let references =
        own_nodes(target).filter(|node| node.is(Kind::Assert)).flat_map(Node::references);
    let names = model.names();
    let is_global =
        |own: &Node<'_>| names.resolve(own.base()).is_some_and(|decl| decl.process().is_none());
    let texts = references.filter(is_global).flat_map(|own| {
        let is_channel = names.resolve(own).and_then(Type::of) == Some(Type::Chan);
        with_any_index(model, own)
            .into_iter()
            .map(move |text| if is_channel { format!("len({text})") } else { text })
    });
    IndexSet::<String>::from_iter(texts).into_iter().collect()
}

fn with_any_index(model: &Model, reference: Node<'_>) -> Vec<String> {
    let Some(outer) = reference.subject() else { return vec![reference.name_text()] };
    let size = model.names().resolve(reference).and_then(|decl| model.array_size(decl));
    let parts = match size.filter(|_| reference.is(Kind::Index)) {
        Some(size) => Vec::from_iter((0..size).map(|index| format!("[{index}]"))),
        None => vec![format!(".{}", reference.name_text())],
    };
    let wholes = with_any_index(model, outer);
    let texts =
        wholes.iter().flat_map(|whole| parts.iter().map(move |part| format!("{whole}{part}")));
    texts.take(MOST_VALUES).collect()
}

/// A program can make a call, but it cannot repeat what a description does to its target in other ways.
fn unrecorded_changes(target: &Target) -> Option<Diagnostic> {
    let sources = &target.model.code.store.sources;
    let is_change = |node: &Node<'_>| {
        matches!(node.kind(), Kind::Assign | Kind::Send | Kind::Receive | Kind::Run)
    };
    let change = own_nodes(target).find(is_change)?;
    let warning = Diagnostic::warning("the tests make only inline calls, so they leave this out");
    Some(
        warning.at(change.span()).made_visible(sources).note("put it into an inline of the target"),
    )
}

/// A port could pass with wrong values in the variables that [`asserted_variables`] does not see.
fn unobserved_assertions(target: &Target) -> impl Iterator<Item = Diagnostic> {
    target.unread_assertions.iter().map(|&span| {
        Diagnostic::warning("this builds a name, so the tests may not compare its variables")
            .at(span)
            .note("name all that they should compare with `--observe`")
    })
}

fn has_calls(composed: &Composed) -> bool {
    let mut steps = composed.nodes.iter().flat_map(|node| &node.steps);
    !composed.inits.is_empty() || steps.any(|step| step.call.is_some())
}

fn open_case(session: &mut Session, inputs: &Inputs, case: &Case, text: &str) {
    session.inputs.model = format!("{} (case {})", inputs.model.display(), case.number).into();
    session.generated = Some(text.into());
    session.is_one_of_many = true;
}

impl Request<'_> {
    pub(super) fn of_description(&self, explorer: &mut Explorer<'_>) -> Option<TestSuite> {
        let Session { inputs, store, disk, diagnostics, .. } = &mut *explorer.session;
        let options = &inputs.settings.preprocessor;
        let file =
            DescriptionFile::read(store, disk, &inputs.model, &|_| options.clone(), diagnostics)?;
        let target = file.target(disk, options, diagnostics)?;
        let include = file.description.target.as_ref().map(|name| Path::new(&name.text));
        let frame = diagnostics.keep(Frame::new(&target, include, &[]))?;
        diagnostics.keep(self.cases.check_names(&file.consts()))?;
        let wanted = diagnostics.keep(self.cases.request(&file.consts(), &[]))?;
        inputs.aspects.iter().for_each(|aspect| disk.count_as_read(aspect));

        workers::start(None);
        let cells = file.cells(&wanted, |_| {}, explorer.cancel, diagnostics)?;
        let mut cases = Vec::new();
        let check = |_: &Case, composed: &Composed| Ok(has_calls(composed));
        let coverage =
            each_case(&cells, explorer.cancel, diagnostics, check, |case, has_calls| {
                cases.extend(has_calls.then_some(case));
                Ok(())
            })?;
        if diagnostics.has_errors() {
            return None;
        }
        diagnostics.extend(coverage.warning(&cells));
        diagnostics.extend(unrecorded_changes(&target));
        if self.observed.is_empty() {
            diagnostics.extend(unobserved_assertions(&target));
        }

        let asserted = asserted_variables(&target);
        let observed = if self.observed.is_empty() { &asserted } else { self.observed };
        let request = Request { observed, ..*self };
        let mut suite = TestSuite::default();
        let mut shown = FxHashSet::default();
        for batch in cases.chunks(BATCH) {
            let composed = batch.iter().map(Case::compose).collect();
            let composed: Vec<_> = explorer.session.diagnostics.keep(composed)?;
            let texts = batch
                .iter()
                .zip(&composed)
                .map(|(case, own)| (case, file.marked_text(&frame, case, own)));
            let suites = request.of_cases(explorer, &file, &Vec::from_iter(texts), &mut shown)?;
            for ((case, composed), own) in batch.iter().zip(&composed).zip(suites) {
                let factors = ManifestLine::new(case, composed, String::new()).into_factors();
                suite.append(own, json!({ "case": case.number, "factors": factors }));
            }
            if !self.is_distinct {
                explorer.session.diagnostics.keep(suite.check_size())?;
            }
        }
        Some(suite)
    }

    /// Each case has its text. A message refers to the files of its own session, which ends with its thread.
    /// So a case with messages that were not `shown` yet is done again in the session of the command.
    fn of_cases(
        &self,
        explorer: &mut Explorer<'_>,
        file: &DescriptionFile,
        cases: &[(&Case, String)],
        shown: &mut FxHashSet<String>,
    ) -> Option<Vec<TestSuite>> {
        let inputs = explorer.session.inputs.clone();
        let (options, cancel) = (&explorer.options, explorer.cancel);
        let apart = |(case, text): &(&Case, String)| {
            let mut session = Session::new(inputs.clone());
            open_case(&mut session, &inputs, case, text);
            let suite = self.of_model(&mut Explorer::new(&mut session, options.clone(), cancel));
            (suite, Vec::from_iter(session.take_messages().into_iter().map(|own| own.message)))
        };
        let results: Vec<_> = cases.par_iter().with_max_len(1).map(apart).collect();
        cancel.check().ok()?;
        let mut suites = Vec::new();
        for ((case, text), (mut suite, messages)) in cases.iter().zip(results) {
            if suite.is_none() || messages.iter().any(|message| !shown.contains(message)) {
                shown.extend(messages);
                open_case(explorer.session, &inputs, case, text);
                let mut all: Diagnostics = std::mem::take(&mut explorer.session.diagnostics);
                suite = self.of_model(explorer);
                for mut message in explorer.session.take_messages() {
                    for (span, _) in &mut message.labels {
                        *span = file.line_behind(*span).unwrap_or(*span);
                    }
                    all.push(if suite.is_none() {
                        case.world.blame_graph(&case.graph, message)
                    } else {
                        message
                    });
                }
                explorer.session.diagnostics = all;
                explorer.session.inputs = inputs.clone();
            }
            suites.push(suite?);
        }
        Some(suites)
    }
}
