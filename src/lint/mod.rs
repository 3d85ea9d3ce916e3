//! The mistakes in a model: all that Spin rejects, and what Spin takes although nobody means it.
//!
//! An error here must be one of Spin's too, so in doubt there is none. `tests/weaving/mistakes.rs` has Spin judge
//! each rule, and `tests/corpus/mutants.rs` compares the two on other people's models.

mod allowance;
mod c_names;
mod doubtful;
mod rejected;
mod rule;

use rustc_hash::FxHashSet;

pub use allowance::comment;
pub use c_names::clashing_names;
pub use rule::Rule;

use crate::promela::{Kind, Node};
use crate::semantics::Model;
use crate::source::{Diagnostic, Severity, Span, nearest};
use allowance::Allowances;

/// More messages of one rule would only bury the first.
const MOST_OF_A_RULE: usize = 100;

/// What a model is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its text is for the user's own Spin, and may be a fragment.
    Weaving,
    Searching,
}

/// The errors and then the warnings of a model without syntax errors, each in the order of the text.
pub fn check(model: &Model, purpose: Purpose, allowed: &[Rule]) -> Vec<Diagnostic> {
    let mut linter = Linter {
        model,
        purpose,
        allowed,
        allowances: Allowances::default(),
        is_fragment: !model.code.root().children().any(Node::is_active),
        found: Vec::new(),
        seen: FxHashSet::default(),
        counts: Default::default(),
    };
    rejected::check(&mut linter);
    // What a mistake means is anyone's guess, so guesses about the rest would only distract.
    if linter.found.iter().all(|(_, found)| found.severity == Severity::Warning) {
        doubtful::check(&mut linter);
        if purpose == Purpose::Weaving {
            c_names::check(&mut linter);
        }
    }
    linter.found.sort_by_key(|(index, found)| (found.severity, *index));
    linter.found.into_iter().map(|(_, found)| found).collect()
}

struct Linter<'a> {
    model: &'a Model,
    purpose: Purpose,
    allowed: &'a [Rule],
    allowances: Allowances,
    /// No process runs at its start, so it may be a part of another model.
    is_fragment: bool,
    /// Each comes with the index of its lexeme.
    found: Vec<(u32, Diagnostic)>,
    /// An inline or a macro has its mistake in each call, and is told of it once.
    seen: FxHashSet<(Span, String)>,
    counts: rustc_hash::FxHashMap<Rule, usize>,
}

/// A message on its way, which can still get labels and notes.
#[must_use]
struct Finding<'a> {
    rule: Rule,
    node: Node<'a>,
    diagnostic: Diagnostic,
}

/// Something that Spin rejects.
fn error<'a>(node: Node<'a>, message: impl Into<String>) -> Finding<'a> {
    Finding { rule: Rule::Rejected, node, diagnostic: Diagnostic::error(message).at(node.span()) }
}

fn warning<'a>(rule: Rule, node: Node<'a>, message: impl Into<String>) -> Finding<'a> {
    Finding { rule, node, diagnostic: Diagnostic::warning(message).at(node.span()) }
}

impl Finding<'_> {
    /// Points at the name of its node, and not at all of it.
    fn at_name(mut self) -> Self {
        if let Some(name) = self.node.name_span() {
            self.diagnostic.labels[0].0 = name;
        }
        self
    }

    fn label(self, other: Node<'_>, text: impl Into<String>) -> Self {
        let is_definition = matches!(other.kind(), Kind::Proctype | Kind::Typedef);
        let span = other.name_span().filter(|_| is_definition).unwrap_or(other.span());
        Self { diagnostic: self.diagnostic.label(span, text), ..self }
    }

    fn note(self, text: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.note(text), ..self }
    }
}

impl<'a> Linter<'a> {
    fn report(&mut self, finding: impl Into<Option<Finding<'a>>>) {
        let Some(finding) = finding.into() else { return };
        self.add(finding);
    }

    fn add(&mut self, Finding { rule, node, mut diagnostic }: Finding<'a>) {
        let sources = &node.code.store.sources;
        let stops_search = self.purpose == Purpose::Searching && rule.stops_search();
        if stops_search {
            diagnostic.severity = Severity::Error;
        } else if !self.may_tell(rule, node, &mut diagnostic) {
            return;
        }
        let place = sources.visible(diagnostic.labels[0].0);
        let count = self.counts.entry(rule).or_default();
        if *count == MOST_OF_A_RULE || !self.seen.insert((place, diagnostic.message.clone())) {
            return;
        }
        *count += 1;
        if let Some((name, call)) = node.outermost_call().filter(|(_, call)| !call.contains(place))
        {
            diagnostic = diagnostic.label(call, format!("in this call of `{name}`"));
        }
        if diagnostic.severity == Severity::Warning {
            diagnostic.rule = Some(rule.name());
            diagnostic
                .notes
                .push(format!("if this is meant, add the comment `{}`", comment(rule.name())));
        }
        self.found.push((node.range().start, diagnostic.made_visible(sources)));
    }

    /// Whether nothing allows it. A comment that nearly does gets a note.
    fn may_tell(&mut self, rule: Rule, node: Node<'_>, diagnostic: &mut Diagnostic) -> bool {
        if self.allowed.contains(&rule) {
            return false;
        }
        for place in node.spans().chain([diagnostic.labels[0].0]) {
            for written in self.allowances.at(&node.code.store.sources, place) {
                if written == rule.name() {
                    return false;
                }
                if !nearest(written, [rule.name()]).is_empty() {
                    diagnostic
                        .notes
                        .push(format!("a comment allows `{written}`, which is misspelt"));
                }
            }
        }
        diagnostic.notes.dedup();
        true
    }
}
