//! A pointcut that is compiled to XPath.

use std::fmt;

use super::alternatives::Choice;
use super::clues::Clue;
use super::pattern::Matcher;
use super::subject::Subject;
use crate::aspect::Pattern;
use crate::promela::{Kind, Node};
use crate::source::Span;

pub struct Query {
    pub span: Span,
    /// Each may use those before it. The last gives the result.
    pub(super) stages: Vec<Stage>,
    /// The patterns that can tell which part of a match was meant.
    pub(super) focus: Vec<(Subject, Matcher)>,
    /// The only kinds of element that can affect the result, if they are known.
    pub(super) kinds: Option<Vec<Kind>>,
    /// The patterns that have alternatives.
    pub(super) choices: Vec<Choice>,
    /// The kinds of stretch that it asks about.
    pub(super) stretches: Vec<Kind>,
    /// The pattern of each `macro()` that has one.
    pub(super) macro_names: Vec<Pattern>,
    /// If only a few elements can be selected, this has what they share, and the last stage as a test of one.
    pub(super) shortcut: Option<(Vec<Clue>, String)>,
}

pub(super) enum Stage {
    Compiled(String),
    /// The user's own, which sees the whole tree.
    Written(String, Span),
}

impl Query {
    /// Whether it asks which channels are rendezvous channels.
    pub fn depends_on_capacity(&self) -> bool {
        self.stages.iter().any(|(Stage::Compiled(path) | Stage::Written(path, _))| {
            path.contains("is-rendezvous") || path.contains("is-buffered")
        })
    }

    /// Whether it asks about a condition, whose variables other advice may change.
    pub fn has_condition(&self) -> bool {
        self.stages.iter().any(|(Stage::Compiled(path) | Stage::Written(path, _))| {
            path.contains("may-affect") || path.contains("may-start-false")
        })
    }

    /// Whether it selects statements for the changes that they make, of which a `for` makes many.
    pub fn follows_changes(&self) -> bool {
        self.focus.iter().any(|(subject, _)| *subject == Subject::Changed)
    }

    /// The variable of `set()` or `get()`, the `run` or the label for which `point` is selected.
    pub fn focus<'a>(&self, point: Node<'a>, is_wanted: impl Fn(Kind) -> bool) -> Option<Node<'a>> {
        let mut found =
            self.focus.iter().filter_map(|(subject, matcher)| subject.find(point, matcher));
        found.find(|node| is_wanted(node.kind()))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Stage::Compiled(stage) | Stage::Written(stage, _)) in
            self.stages.iter().enumerate()
        {
            match index + 1 {
                number if number < self.stages.len() => writeln!(out, "member({number}): {stage}")?,
                _ => write!(out, "{stage}")?,
            }
        }
        Ok(())
    }
}
