//! Finds the alternatives of a pattern that match nothing. The others would hide such a mistake.

use std::collections::BTreeSet;

use super::Query;
use super::pattern::{Matcher, alternatives};
use super::subject::{Fit, Subject};
use crate::aspect::Pattern;
use crate::promela::{Kind, Node};
use crate::semantics::Model;
use crate::source::Diagnostic;

/// A pattern with alternatives.
pub(super) struct Choice {
    subject: Subject,
    pattern: Pattern,
    alternatives: Vec<String>,
    /// The kinds of node that it is tried on. With none, it is tried on each join point.
    kinds: Vec<Kind>,
}

impl Choice {
    pub fn of(subject: Subject, pattern: &Pattern, kinds: &[Kind]) -> Option<Self> {
        let alternatives: Vec<String> =
            alternatives(subject, &pattern.text).into_iter().map(str::to_owned).collect();
        (alternatives.len() > 1).then(|| Self {
            subject,
            pattern: pattern.clone(),
            alternatives,
            kinds: kinds.to_vec(),
        })
    }

    /// For each alternative, a warning if it matches nothing.
    fn warnings(&self, model: &Model) -> Vec<Option<Diagnostic>> {
        let is_tried = |node: &Node<'_>| match self.kinds[..] {
            [] => node.is_join_point(),
            _ => self.kinds.contains(&node.kind()),
        };
        let mut nodes: Vec<_> = model.code.root().subtree().filter(is_tried).collect();
        if self.kinds == [Kind::Macro] {
            nodes.extend(model.code.macro_calls());
        }
        // An index that is not known has a warning of its own.
        let has_match = |matcher: &Matcher| {
            nodes.iter().any(|&node| self.subject.fit(model, node, matcher) >= Fit::UnknownIndex)
        };
        let is_verbatim = has_match(&Matcher::verbatim(self.subject, &self.pattern.text));
        let warning = |alternative: &String| {
            if is_verbatim || has_match(&Matcher::new(self.subject, alternative).ok()?) {
                return None;
            }
            let known: BTreeSet<String> =
                nodes.iter().flat_map(|&node| self.subject.names(node)).collect();
            let warning =
                Diagnostic::warning(format!("the alternative `{alternative:.60}` matches nothing"))
                    .at(self.pattern.span)
                    .suggest(alternative, known);
            Some(warning.note("between slashes, as in `/a|b/`, an alternative need not match"))
        };
        self.alternatives.iter().map(warning).collect()
    }
}

impl Query {
    /// One entry for each alternative of its patterns, with a warning if that matches nothing.
    pub fn unmatched_alternatives(&self, model: &Model) -> Vec<Option<Diagnostic>> {
        self.choices.iter().flat_map(|choice| choice.warnings(model)).collect()
    }
}
