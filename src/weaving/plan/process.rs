//! Top-level units: global declarations, and the bodies of processes.

use super::advice::leading;
use super::sequence::{Own, start};
use super::{At, Context, Entry, Exit, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, Symbol, sym};
use crate::source::Diagnostic;
use crate::weaving::pieces::{Piece, Run};
use crate::weaving::scope::Surroundings;

impl<'a> Planner<'a, '_> {
    pub(super) fn units(&mut self, root: Node<'a>) {
        let whole = At::model(root);
        let mut copied = 0;
        for unit in root.children().map(At::model) {
            if self.is_touched(&unit, &Spot::default()) {
                self.copy(&whole, copied..unit.node.range().start);
                if unit.node.kind().is_process() {
                    self.process(&unit)
                } else {
                    self.globals(&unit)
                }
                copied = unit.node.range().end;
            }
        }
        self.copy(&whole, copied..root.range().end);
    }

    fn globals(&mut self, declaration: &At<'a>) {
        for (index, decl) in self.split_declarations(vec![declaration.clone()]).iter().enumerate() {
            for usage in
                [Timing::Before, Timing::After].map(|timing| self.uses_at(decl, timing)).concat()
            {
                let way_forward =
                    "use `around`, or keep to locals with `&& allStmnt(proctype() || init())`";
                self.refuse(
                    usage,
                    decl.node,
                    "a global declaration is never executed",
                    way_forward,
                );
            }
            self.words(if index > 0 { &[sym::SEMICOLON] } else { &[] });
            self.gap(decl, start(decl.node));
            let surroundings =
                Surroundings { is_leading: true, ..Context::default().surroundings() };
            match self.instance(decl, 0, surroundings) {
                None => self.simple(decl, Spot::default()),
                Some(None) => {}
                Some(Some(instance)) => {
                    let code = &instance.snippet.code;
                    self.pieces.copy(Run { code, range: 0..code.lexeme_count(), renames: None });
                }
            }
        }
    }

    fn process(&mut self, at: &At<'a>) {
        let node = at.node;
        let context = Context { in_claim: node.is(Kind::Never), ..Context::default() };
        let first = node.steps().next().map_or(node.range().end - 1, start);
        self.copy(at, node.range().start..first);
        let mut before = self.uses_at(at, Timing::Before);
        let scope = super::advice::scope(Timing::Before, node);
        let declarations = self.split_declarations(leading(node).map(At::model).collect());
        for (index, declaration) in declarations.iter().enumerate() {
            let own = [Timing::Before, Timing::After]
                .map(|timing| self.uses_at(declaration, timing))
                .concat();
            before.extend(own.into_iter().map(|usage| Use { scope, ..usage }));
            self.check_stays_leading(declaration, declarations.get(index + 1));
            self.step(
                declaration,
                Own::Served,
                Spot {
                    context,
                    entry: Entry { is_leading: true, ..Entry::default() },
                    ..Spot::default()
                },
            );
        }
        let slot = self.pieces.list.len();
        let mut spot = Spot { context, ..Spot::default() };
        let after = self.uses_at(at, Timing::After);
        if context.in_claim {
            let first = node.steps().nth(leading(node).count());
            if let Some(&usage) =
                before.first().filter(|_| first.is_none_or(|first| first.labels().next().is_some()))
            {
                self.refuse_in_claim(usage, first.unwrap_or(node));
            }
            (spot.entry.heads, spot.exit) = (before, Exit { tails: after, after: Vec::new() });
            self.body(at, 0, spot);
        } else {
            spot.entry.is_leading = before.is_empty();
            if !before.is_empty() {
                self.gap(at, scope);
                self.note_steps(&before, context);
                self.advise(&before, context);
            }
            self.body(at, 0, spot);
            self.separator();
            self.note_steps(&after, context);
            self.advise(&after, context);
        }
        self.copy(at, node.range().end - 1..node.range().end);
        self.declare_temporaries(slot, first);
    }

    /// Behind a statement, a declaration becomes a step and is initialised later.
    fn check_stays_leading(&mut self, declaration: &At<'a>, next: Option<&At<'a>>) {
        let Some(next) = next.filter(|next| !matches!(next.node.kind(), Kind::Xr | Kind::Xs))
        else {
            return;
        };
        for usage in self.uses_at(declaration, Timing::Around) {
            let Some(snippet) = self.snippet(usage) else { continue };
            let is_statement = |step: &Node<'_>| {
                !matches!(step.kind(), Kind::Declaration | Kind::Xr | Kind::Xs)
                    && snippet.hole(*step).is_none()
            };
            if let Some(statement) = snippet.code.root().steps().find(is_statement) {
                let error = Diagnostic::error("this statement would stand before a declaration, and change when that is initialised")
                    .at(statement.span())
                    .label(next.node.span(), "the declaration")
                    .note("use `after` for the statement; it goes behind the last declaration");
                self.diagnostics.push(error);
            }
        }
    }

    /// Writes the statements of a process, inside `level` of its `around`s.
    pub(super) fn body(&mut self, at: &At<'a>, level: usize, mut spot: Spot<'a>) {
        let statements = at.steps().split_off(leading(at.node).count());
        let surroundings =
            Surroundings { is_leading: spot.entry.is_leading, ..spot.context.surroundings() };
        let steps = match self.instance(at, level, surroundings) {
            None => statements,
            Some(None) => return,
            Some(Some(instance)) => {
                self.gap(at, instance.usage.scope);
                if instance.snippet.holes.is_empty() {
                    self.pieces.push(Piece::Drop(instance.usage.scope..at.node.range().end - 1));
                }
                At { node: instance.snippet.code.root(), instance: Some(instance) }.steps()
            }
        };
        spot.entry.is_leading = false;
        if steps.is_empty() && self.uses_at(at, Timing::Around).len() + level > 0 {
            self.words(&[sym::SKIP]);
        }
        self.sequence(steps, spot);
    }

    /// A fresh local that can hold what `like` holds.
    pub(super) fn temporary(&mut self, like: Node<'a>) -> Symbol {
        let name = self.fresh("received");
        let kind =
            like.declared_type().map_or(&[][..], Node::lexemes).iter().map(|lexeme| lexeme.symbol);
        self.temporaries
            .extend(kind.map(|word| if word == sym::UNSIGNED { sym::INT } else { word }));
        self.temporaries.extend([name, sym::SEMICOLON]);
        name
    }

    /// Puts the temporaries first in the body, at lexeme `first`. The pieces from `slot` on follow it.
    fn declare_temporaries(&mut self, slot: usize, first: u32) {
        if self.temporaries.is_empty() {
            return;
        }
        let holds_start = |piece: &Piece<'a>| matches!(piece, Piece::Copy(run) if std::ptr::eq(run.code, &self.model.code) && run.range.contains(&(first - 1)));
        let Some(index) = self.pieces.list[..slot].iter().rposition(holds_start) else { return };
        let mut later = self.pieces.list.split_off(index + 1);
        if let Some(Piece::Copy(run)) = self.pieces.list.last_mut() {
            later.splice(
                0..0,
                (run.range.end > first).then(|| Piece::Copy(run.part(first..run.range.end))),
            );
            run.range.end = first;
        }
        let words = std::mem::take(&mut self.temporaries);
        self.words(&words);
        self.pieces.list.append(&mut later);
    }
}
