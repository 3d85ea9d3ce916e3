//! A process or a claim: its leading declarations, the locals that it gains, and advice on the whole.

use super::Walker;
use super::steps::OwnAdvice;
use crate::aspect::Timing;
use crate::promela::{Kind, Node};
use crate::source::Diagnostic;
use crate::weaving::declared::Declared;
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::facts::Facts;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Context, Inherited};
use crate::weaving::plan::replacements::{Replacement, Replacements};
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::plan::{is_channel_claim, is_labelled};
use crate::weaving::scope::Surroundings;
use crate::weaving::selection::{Use, scope};
use crate::weaving::spell::{Part, Phrase, Speller, declarations};

pub struct Processes<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub declared: &'a Declared<'a>,
    pub index: &'p AdviceIndex<'a>,
    pub facts: &'p Facts<'a>,
    pub names: &'p FreshNames<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub replacements: &'p Replacements<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Processes<'_, 'a> {
    pub fn process(&self, out: &mut Speller<'a>, process: &Occurrence<'a>) {
        let node = process.node;
        let in_claim = node.is(Kind::Never);
        let clauses = self.declared.clauses.get(&node.id);
        let has_clause = clauses.is_some() || node.child(Kind::Provided).is_some();
        let is_preemptible = has_clause || (!in_claim && self.facts.has_priorities());
        let context = Context { in_claim, is_preemptible, ..Context::default() };
        let mut before: Vec<_> = self.index.with_timing(process, Timing::Before).collect();
        let after = self.index.with_timing(process, Timing::After).collect();

        match clauses {
            Some(clauses) => declarations::header_with_clauses(out, node, clauses),
            None => out.copy(process, Part::Header),
        }
        before.extend(self.leading_declarations(out, node, context));
        for snippet in self.declared.locals.get(&node.id).into_iter().flatten() {
            out.move_to(process, Part::Body);
            out.separate();
            out.copy_lexemes(&snippet.code, 0..snippet.code.lexeme_count());
            out.separate();
        }
        if in_claim {
            self.advised_claim(out, process, before, after, context);
        } else {
            self.advised_process(out, process, before, after, context);
        }
        out.copy(process, Part::End);
        declarations::insert_temporaries(out, node, &self.names.take_temporaries(node));
    }

    /// Writes the statements of a process, inside `level` of its `around`s.
    pub fn body(
        &self,
        out: &mut Speller<'a>,
        process: &Occurrence<'a>,
        level: usize,
        mut inherited: Inherited<'a>,
    ) {
        let is_leading = std::mem::take(&mut inherited.on_entry.is_leading);
        let surroundings = Surroundings { is_leading, ..inherited.context.surroundings() };
        match self.replacements.at(process, level, surroundings) {
            Replacement::None => {
                let statements = process.steps().split_off(process.node.leading().count());
                if statements.is_empty() && level > 0 {
                    out.write(Phrase::Skip);
                } else {
                    self.walker.sequence(out, statements, inherited);
                }
            }
            Replacement::Faulty => {}
            Replacement::By(instance) => {
                out.move_to(process, Part::Body);
                if instance.snippet.holes.is_empty() {
                    out.omit(process, Part::Body);
                }
                if instance.snippet.is_empty() {
                    out.write(Phrase::Skip);
                } else {
                    self.walker.blocks().steps_of(out, &Occurrence::root_of(&instance), inherited);
                }
            }
        }
    }

    /// Writes the declarations that start the body, and returns their `before` and `after` advice, which
    /// goes after the last of them.
    fn leading_declarations(
        &self,
        out: &mut Speller<'a>,
        process: Node<'a>,
        context: Context,
    ) -> Vec<Use<'a>> {
        let scope = scope(Timing::Before, process);
        let leading = process.leading().map(Occurrence::in_model).collect();
        let declarations = self.index.split_declarations(leading);
        let mut postponed = Vec::new();
        for (number, declaration) in declarations.iter().enumerate() {
            postponed.extend(self.index.beside(declaration).map(|usage| Use { scope, ..usage }));
            if let Some(next) = declarations.get(number + 1)
                && !is_channel_claim(next.node)
            {
                self.check_stays_leading(declaration, next.node);
            }
            let mut inherited = Inherited::only(context);
            inherited.on_entry.is_leading = true;
            self.walker.steps().step(out, declaration, OwnAdvice::Placed, inherited);
        }
        postponed
    }

    /// A claim may gain no step, so all its advice becomes heads and tails.
    fn advised_claim(
        &self,
        out: &mut Speller<'a>,
        claim: &Occurrence<'a>,
        before: Vec<Use<'a>>,
        after: Vec<Use<'a>>,
        context: Context,
    ) {
        let first = first_after_declarations(claim.node);
        if first.is_none_or(is_labelled) {
            self.reporter.refuse_in_claim(&before, first.unwrap_or(claim.node));
        }
        let mut inherited = Inherited::only(context);
        inherited.on_entry.heads = before;
        inherited.on_exit.tails = after;
        self.body(out, claim, 0, inherited);
    }

    fn advised_process(
        &self,
        out: &mut Speller<'a>,
        process: &Occurrence<'a>,
        before: Vec<Use<'a>>,
        after: Vec<Use<'a>>,
        context: Context,
    ) {
        let node = process.node;
        let can_fuse = before.iter().any(|usage| usage.is_atomic()) && self.starts_once(node);
        // Advice on a declaration should run even if the first statement never does. So it is a step of
        // its own, unless the model could notice that.
        let is_noticed = can_fuse && self.facts.observer().is_some();
        let is_head =
            |usage: &Use<'a>| usage.is_atomic() && can_fuse && (usage.point == node || is_noticed);
        let (heads, before): (Vec<_>, Vec<_>) = before.into_iter().partition(is_head);
        let has_statement = first_after_declarations(node).is_some();
        let is_tail = |usage: &Use<'a>| usage.is_atomic() && has_statement;
        let (tails, after): (Vec<_>, Vec<_>) = after.into_iter().partition(is_tail);

        let mut inherited = Inherited::only(context);
        inherited.on_entry.heads = heads;
        inherited.on_entry.is_leading = before.is_empty();
        inherited.on_exit.tails = tails;
        if !before.is_empty() {
            out.move_to(process, Part::Body);
            self.reporter.warn_of_added_steps(&before, context);
            self.advice.write(out, &before, context);
        }
        self.body(out, process, 0, inherited);
        out.separate();
        self.reporter.warn_of_added_steps(&after, context);
        self.advice.write(out, &after, context);
    }

    /// Whether advice can share a step with the first statement of `process`, and still run once.
    fn starts_once(&self, process: Node<'a>) -> bool {
        let Some(first) = first_after_declarations(process) else { return false };
        let labels: Vec<_> = first.openers().flat_map(Node::labels).map(Node::name).collect();
        let is_jumped_to =
            process.subtree_of(&[Kind::Goto]).any(|node| labels.contains(&node.name()));
        let is_opening_handshake = |node: Node<'a>| {
            self.facts.may_be_handshake_send(&Occurrence::in_model(node))
                && (node.is_guard() || first.openers().any(|opener| opener == node))
        };
        !is_jumped_to && !first.subtree().any(is_opening_handshake)
    }

    /// Refuses a replacement of `declaration` that has a statement. After a statement, the `next`
    /// declaration would become a step and be initialised later.
    fn check_stays_leading(&self, declaration: &Occurrence<'a>, next: Node<'a>) {
        for usage in self.index.with_timing(declaration, Timing::Around) {
            let Some(snippet) = self.advice.snippet(usage) else { continue };
            let is_statement = |&step: &Node<'_>| {
                !step.is(Kind::Declaration)
                    && !is_channel_claim(step)
                    && snippet.hole(step).is_none()
            };
            if let Some(statement) = snippet.code.root().steps().find(is_statement) {
                let message = "this statement would stand before a declaration, and change when that is initialised";
                self.reporter.push(
                    Diagnostic::error(message)
                        .at(statement.span())
                        .label(next.span(), "the declaration")
                        .note("use `after` for the statement; it goes after the last declaration"),
                );
            }
        }
    }
}

fn first_after_declarations(process: Node<'_>) -> Option<Node<'_>> {
    process.steps().nth(process.leading().count())
}
