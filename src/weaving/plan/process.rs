//! Top-level units: global declarations, and the bodies of processes.

use super::sequence::{Own, start};
use super::{At, Context, Entry, Exit, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, sym};
use crate::semantics::Rendezvous;
use crate::source::Diagnostic;
use crate::weaving::pieces::{Piece, Run};
use crate::weaving::scope::Surroundings;

impl<'a> Planner<'a, '_> {
    pub(super) fn units(&mut self, root: Node<'a>) {
        let (whole, end) = (At::model(root), root.range().end);
        let (mut copied, mut declared) = (0, &self.declared.placement.units[..]);
        for unit in root.children().map(At::model) {
            let start = unit.node.range().start;
            if self.has_declarations_at(start, declared) {
                self.copy(&whole, std::mem::replace(&mut copied, start)..start);
                self.declarations(start, &mut declared);
            }
            if self.is_touched(&unit, &Spot::default()) {
                self.copy(&whole, copied..start);
                if unit.node.kind().is_process() {
                    self.process(&unit)
                } else {
                    self.globals(&unit)
                }
                copied = unit.node.range().end;
            }
        }
        self.copy(&whole, copied..end);
        if self.has_declarations_at(end, declared) {
            self.declarations(end, &mut declared);
        }
    }

    fn has_declarations_at(&self, index: u32, pending: &[(u32, Node<'a>)]) -> bool {
        let has_directives =
            index == self.declared.placement.first && !self.declared.globals.is_empty();
        has_directives || pending.first().is_some_and(|(at, _)| *at == index)
    }

    /// Writes what `declare` puts in front of lexeme `index`, and takes it off `pending`.
    fn declarations(&mut self, index: u32, pending: &mut &[(u32, Node<'a>)]) {
        self.gap(&At::model(self.model.code.root()), index);
        self.pieces.push(Piece::Break);
        for snippet in
            self.declared.globals.iter().filter(|_| index == self.declared.placement.first)
        {
            self.pieces.push(Piece::Directives(&snippet.code));
        }
        let (here, later) = pending.split_at(pending.partition_point(|(at, _)| *at <= index));
        *pending = later;
        for (_, unit) in here {
            self.pieces.push(Piece::Copy(Run {
                code: unit.code,
                range: unit.range(),
                renames: None,
            }));
            if unit.is(Kind::Declaration) {
                self.pieces.push(Piece::Word(sym::SEMICOLON, unit.lexemes()[0].origin));
            }
            self.pieces.push(Piece::Break);
        }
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
            self.global(decl, 0);
        }
    }

    /// Writes one global variable, inside `level` of its `around`s.
    fn global(&mut self, decl: &At<'a>, level: usize) {
        let instance = match self.instance(
            decl,
            level,
            Surroundings { is_leading: true, ..Surroundings::default() },
        ) {
            None => return self.simple(decl, Spot::default()),
            Some(None) => return,
            Some(Some(instance)) => instance,
        };
        let code = &instance.snippet.code;
        let mut copied = 0;
        for hole in instance.snippet.holes.iter().map(|(id, _)| code.node(*id).range()) {
            self.pieces.copy(Run { code, range: copied..hole.start, renames: None });
            self.global(decl, level + 1);
            copied = hole.end;
        }
        self.pieces.copy(Run { code, range: copied..code.lexeme_count(), renames: None });
    }

    fn process(&mut self, at: &At<'a>) {
        let node = at.node;
        let in_claim = node.is(Kind::Never);
        let is_preemptible =
            node.child(Kind::Provided).is_some() || (!in_claim && self.has_priorities());
        let context = Context { in_claim, is_preemptible, ..Context::default() };
        let first = node.steps().next().map_or(node.range().end - 1, start);
        self.copy(at, node.range().start..first);
        let mut before = self.uses_at(at, Timing::Before);
        let scope = crate::weaving::selection::scope(Timing::Before, node);
        let declarations = self.split_declarations(node.leading().map(At::model).collect());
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
        for snippet in self.declared.locals.get(&node.id).into_iter().flatten() {
            self.gap(at, scope);
            self.separator();
            self.pieces.copy(Run {
                code: &snippet.code,
                range: 0..snippet.code.lexeme_count(),
                renames: None,
            });
            self.separator();
        }
        let slot = self.pieces.list.len();
        let mut spot = Spot { context, ..Spot::default() };
        let after = self.uses_at(at, Timing::After);
        if context.in_claim {
            let first = node.steps().nth(node.leading().count());
            if let Some(&usage) =
                before.first().filter(|_| first.is_none_or(|first| first.labels().next().is_some()))
            {
                self.refuse_in_claim(usage, first.unwrap_or(node));
            }
            (spot.entry.heads, spot.exit) = (before, Exit { tails: after, ..Exit::default() });
            self.body(at, 0, spot);
        } else {
            let can_fuse = before.iter().any(|usage| usage.is_atomic()) && self.starts_once(node);
            // Advice on a declaration should run even if the first statement never does.
            let is_noticed = can_fuse && self.observer().is_some();
            let (heads, before): (Vec<_>, Vec<_>) = before.into_iter().partition(|usage| {
                usage.is_atomic() && can_fuse && (usage.point == node || is_noticed)
            });
            let has_statement = node.steps().count() > node.leading().count();
            let (tails, after): (Vec<_>, Vec<_>) =
                after.into_iter().partition(|usage| usage.is_atomic() && has_statement);
            (spot.entry.heads, spot.exit.tails) = (heads, tails);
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
        self.declare_temporaries(node, slot, first);
    }

    /// Whether advice can share a step with the first statement of `process`, and still run once.
    fn starts_once(&self, process: Node<'a>) -> bool {
        let Some(first) = process.steps().nth(process.leading().count()) else { return false };
        let labels: Vec<_> = first.openers().flat_map(Node::labels).map(Node::name).collect();
        let is_jumped_to =
            process.subtree().any(|node| node.is(Kind::Goto) && labels.contains(&node.name()));
        let is_handshake = |node: Node<'a>| {
            node.is(Kind::Send) && self.rendezvous(&At::model(node)) != Rendezvous::Never
        };
        !is_jumped_to
            && !first.subtree().any(|node| {
                is_handshake(node)
                    && (node.is_guard() || first.openers().any(|opener| opener == node))
            })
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
        let statements = at.steps().split_off(at.node.leading().count());
        let surroundings =
            Surroundings { is_leading: spot.entry.is_leading, ..spot.context.surroundings() };
        spot.entry.is_leading = false;
        let instance = match self.instance(at, level, surroundings) {
            None if statements.is_empty() && level > 0 => return self.words(&[sym::SKIP]),
            None => return self.sequence(statements, spot),
            Some(None) => return,
            Some(Some(instance)) => instance,
        };
        self.gap(at, instance.usage.scope);
        if instance.snippet.holes.is_empty() {
            self.pieces.push(Piece::Drop(instance.usage.scope..at.node.range().end - 1));
        }
        match instance.snippet.is_empty() {
            true => self.words(&[sym::SKIP]),
            false => self.steps_of(
                &At { node: instance.snippet.code.root(), instance: Some(instance) },
                spot,
            ),
        }
    }

    /// Puts the temporaries first in the body, at lexeme `first`. The pieces from `slot` on follow it.
    fn declare_temporaries(&mut self, process: Node<'a>, slot: usize, first: u32) {
        let Some(words) = self.reader.temporaries.remove(&process.id) else { return };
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

        self.words(&words);
        self.pieces.list.append(&mut later);
    }
}
