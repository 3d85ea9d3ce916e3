//! The code of advice at one join point: parsed, checked against its place, and given names of its own.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::inherited::Context;
use super::reporter::Reporter;
use crate::aspect::Timing;
use crate::promela::{Kind, Node, NodeId, Shape, Symbol};
use crate::source::Diagnostic;
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::parser::AdviceParser;
use crate::weaving::pieces::Renames;
use crate::weaving::scope::Surroundings;
use crate::weaving::selection::Use;
use crate::weaving::snippet::Snippet;
use crate::weaving::spell::Speller;

pub struct AdviceCode<'p, 'a> {
    parser: RefCell<AdviceParser<'a>>,
    facts: &'p Facts<'a>,
    names: &'p FreshNames<'a>,
    reporter: &'p Reporter<'p, 'a>,
}

impl<'p, 'a> AdviceCode<'p, 'a> {
    pub fn new(
        parser: AdviceParser<'a>,
        facts: &'p Facts<'a>,
        names: &'p FreshNames<'a>,
        reporter: &'p Reporter<'p, 'a>,
    ) -> Self {
        Self { parser: RefCell::new(parser), facts, names, reporter }
    }

    /// The code as it reads at its join point, or `None` with its errors reported.
    pub fn snippet(&self, usage: Use<'a>) -> Option<&'a Snippet> {
        match self.parser.borrow_mut().advice(usage) {
            Ok(snippet) => Some(snippet),
            Err(errors) => {
                for error in errors {
                    self.reporter.push(error);
                }
                None
            }
        }
    }

    /// Whether any of `uses` writes something.
    pub fn has_code(&self, uses: &[Use<'a>]) -> bool {
        uses.iter().any(|&usage| self.snippet(usage).is_some_and(|snippet| !snippet.is_empty()))
    }

    /// Whether all of `uses` can stand in a `d_step`.
    pub fn are_straight(&self, uses: &[Use<'a>]) -> bool {
        uses.iter().all(|&usage| self.snippet(usage).is_none_or(|snippet| snippet.is_straight))
    }

    /// Writes a copy of each `before` or `after` advice.
    pub fn write(&self, out: &mut Speller<'a>, uses: &[Use<'a>], context: Context) {
        for &usage in uses {
            let Some(snippet) = self.snippet(usage) else { continue };
            if !snippet.is_empty() && self.check(usage, snippet, context.surroundings()) {
                out.advice(snippet, self.renames(snippet, |_| false));
            }
        }
    }

    /// Reports what is wrong with the code in this place, and tells whether all is well.
    pub fn check(&self, usage: Use<'a>, snippet: &'a Snippet, surroundings: Surroundings) -> bool {
        if let Some(error) = wrong_shape(usage, snippet) {
            self.reporter.mistake_in(usage, error);
            return false;
        }
        let earlier_errors = self.reporter.error_count();
        for error in self.facts.scope(usage).check(snippet, surroundings) {
            self.reporter.mistake_in(usage, error);
        }
        if surroundings.in_d_step
            && let Some(choice) = snippet.choice
        {
            let error = Diagnostic::error(
                "this free choice would land inside a `d_step`, where Spin follows only one option",
            )
            .at(snippet.code.node(choice).span())
            .note("leave those join points out, or make the guards exclude each other with `else`");
            self.reporter.mistake_in(usage, error);
        }
        if is_in_trace_claim(usage.point) && !replaces_by_events(usage, snippet) {
            self.reporter.refuse(
                usage,
                usage.point,
                "a trace claim holds only events, and runs no code",
                "keep to the processes, for example with `&& allStmnt(proctype() || init())`",
            );
        }
        self.reporter.error_count() == earlier_errors
    }

    /// Fresh names for the locals and labels of one copy, except those that it `keeps`.
    pub fn renames(
        &self,
        snippet: &'a Snippet,
        keeps: impl Fn(Node<'a>) -> bool,
    ) -> Option<Renames> {
        let mut new_names: FxHashMap<NodeId, Symbol> = FxHashMap::default();
        for &id in &snippet.definitions {
            let defined = snippet.code.node(id);
            if let Some(name) = defined.name()
                && !keeps(defined)
            {
                new_names.insert(id, self.names.like(name));
            }
        }
        if new_names.is_empty() {
            return None;
        }
        let rename = |node: Node<'a>| {
            let defined = match node.kind() {
                Kind::Decl | Kind::Label => node,
                Kind::Var => snippet.own_variable(node)?,
                Kind::Goto => snippet.names.labels(node, node.name()?).next()?,
                _ => return None,
            };
            Some((node.name_index()?, *new_names.get(&defined.id)?))
        };
        let mut renames: Vec<_> = snippet.code.root().subtree().filter_map(rename).collect();
        renames.sort_unstable();
        Some(renames.into())
    }
}

fn wrong_shape(usage: Use<'_>, snippet: &Snippet) -> Option<Diagnostic> {
    let replaces_option = usage.advice.timing == Timing::Around && usage.point.is(Kind::Option);
    let has_options = snippet.code.shape == Shape::Options;
    if snippet.is_empty() || replaces_option == has_options {
        return None;
    }
    let message = if replaces_option {
        "this code replaces an option, so it must start with `::`"
    } else {
        "an option cannot stand where a statement belongs"
    };
    Some(Diagnostic::error(message).at(snippet.code.span(0..1)))
}

fn is_in_trace_claim(point: Node<'_>) -> bool {
    point.process().is_some_and(|process| matches!(process.kind(), Kind::Trace | Kind::Notrace))
}

/// Whether it is `around` advice with only the statements that Spin takes in a trace claim.
fn replaces_by_events(usage: Use<'_>, snippet: &Snippet) -> bool {
    let is_allowed = |step: Node<'_>| {
        let is_event = matches!(
            step.kind(),
            Kind::Send | Kind::Receive | Kind::If | Kind::Do | Kind::Break | Kind::Goto
        );
        is_event || snippet.hole(step).is_some()
    };
    let mut steps = snippet.code.root().subtree().filter(|node| node.kind().is_step());
    usage.advice.timing == Timing::Around && steps.all(is_allowed)
}
