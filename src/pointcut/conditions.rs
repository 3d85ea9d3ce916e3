//! The pointcuts that ask about a condition: `may_affect()` and `may_start_false()`.

use crate::promela::{Kind, Node, NodeId, Symbol, code_words};
use crate::semantics::{Condition, Model};
use crate::source::{Diagnostic, Span};

/// What advice does to variables, which the text of the model does not show.
#[derive(Clone, Default)]
pub struct AdviceEffects {
    /// The declarations that `around` advice replaces, in order.
    pub replaced: Vec<NodeId>,
    /// Each variable or channel that advice or a declared process changes, and the code that does.
    pub written: Vec<(Symbol, Span)>,
}

/// A condition, with what is known of it in one model.
pub(super) struct Watch {
    condition: Condition,
    /// Whether it has a variable such as `$lhs`, and so speaks of a write and not of a state.
    is_about_write: bool,
    doubtful_starts: Vec<NodeId>,
    /// Whether the start has to be tested, and no process can move to do that.
    is_start_out_of_reach: bool,
    /// Advice that changes something that the condition reads.
    unseen_write: Option<(Symbol, Span)>,
}

impl Watch {
    pub fn new(model: &Model, text: &str, effects: &AdviceEffects) -> Self {
        let mut condition = Condition::read(model, text);
        let unseen_write =
            effects.written.iter().copied().find(|(name, _)| condition.mentions(*name));
        // Then the next change that the model makes is the first chance to see it.
        condition.is_opaque |= unseen_write.is_some();
        let is_replaced = |decl: Node<'_>| effects.replaced.binary_search(&decl.id).is_ok();
        let starts = condition.doubtful_starts(model, &is_replaced);
        let mut active = model.code.root().children().filter(|unit| unit.is_active()).peekable();
        let is_stuck = active.peek().is_some()
            && active.all(|process| model.is_held_at_start(process, &is_replaced));
        Self {
            is_about_write: has_dollar_variable(text),
            is_start_out_of_reach: is_stuck && !starts.is_empty(),
            doubtful_starts: starts.into_iter().map(|process| process.id).collect(),
            condition,
            unseen_write,
        }
    }

    pub fn is_affected_by(&self, model: &Model, statement: Node<'_>) -> bool {
        if self.is_about_write {
            return !statement.writes().is_empty();
        }
        self.condition.may_be_changed_by(model, statement)
    }

    pub fn may_start_false(&self, model: &Model, node: Node<'_>) -> bool {
        match node.kind() {
            _ if self.is_about_write => false,
            Kind::Decl => self.condition.may_start_with(model, node),
            _ => self.doubtful_starts.binary_search(&node.id).is_ok(),
        }
    }

    /// Tells of the changes to the condition that no statement of the model makes.
    pub fn blind_spots(&self, model: &Model, pointcut: Span) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        if let Some(part) = self.condition.control_state() {
            let text = part.text();
            found.push(
                Diagnostic::error(format!("`{text}` can change without any write")).at(pointcut),
            );
        }
        if self.is_start_out_of_reach {
            let message = "`provided` stops each process before it can check the initial state";
            found.push(Diagnostic::error(message).at(pointcut));
        }
        if self.condition.counts_processes() {
            let message = "`_nr_pr` also changes when a process ends, where no advice can run";
            found.push(Diagnostic::warning(message).at(pointcut));
        }
        if let Some((name, code)) = self.unseen_write {
            let name = model.code.store.symbols.text(name);
            let message = format!("an aspect changes `{name}`, and its code is not watched");
            found.push(Diagnostic::warning(message).at(pointcut).label(code, "changed here"));
        }
        let way_forward = "`import always(holds = …)` checks a condition after each atomic step";
        found.into_iter().map(|diagnostic| diagnostic.note(way_forward)).collect()
    }
}

fn has_dollar_variable(text: &str) -> bool {
    code_words(text.as_bytes(), false).any(|word| {
        let before = &text[..word.start];
        before.ends_with('$') || before.ends_with("${")
    })
}
