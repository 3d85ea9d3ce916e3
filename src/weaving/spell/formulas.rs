//! Formulas with the assumptions of the goal as their premise: `ltl p { ((A) && (B)) -> (FORMULA) }`.

use std::ops::Range;

use super::Speller;
use crate::promela::{Node, sym};
use crate::weaving::pieces::{Piece, Run};

fn run(node: Node<'_>, range: Range<u32>) -> Run<'_> {
    Run { code: node.code, range, renames: None }
}

/// Writes `((A) && (B)) ->`.
fn premise<'a>(out: &mut Speller<'a>, assumptions: &[Node<'a>]) {
    out.words(&[sym::OPEN_PAREN]);
    for (index, &assumption) in assumptions.iter().enumerate() {
        if index > 0 {
            out.words(&[sym::AND]);
        }
        out.words(&[sym::OPEN_PAREN]);
        out.pieces.push(Piece::Repeat(run(assumption, assumption.range())));
        out.words(&[sym::CLOSE_PAREN]);
    }
    out.words(&[sym::CLOSE_PAREN, sym::ARROW]);
}

/// Writes `ltl` from its lexeme `start` on. `piece` says how its own lexemes are written.
fn write<'a>(
    out: &mut Speller<'a>,
    ltl: Node<'a>,
    start: u32,
    assumptions: &[Node<'a>],
    piece: fn(Run<'a>) -> Piece<'a>,
) {
    let Some(formula) = ltl.subject().map(Node::range) else { return };
    out.origin = Some(ltl.code.lexeme(formula.start).origin);
    out.pieces.push(piece(run(ltl, start..formula.start)));
    premise(out, assumptions);
    out.words(&[sym::OPEN_PAREN]);
    out.pieces.push(piece(run(ltl, formula.clone())));
    out.words(&[sym::CLOSE_PAREN]);
    out.pieces.push(piece(run(ltl, formula.end..ltl.range().end)));
}

pub fn with_premise<'a>(out: &mut Speller<'a>, ltl: Node<'a>, assumptions: &[Node<'a>]) {
    write(out, ltl, ltl.range().start, assumptions, Piece::Copy);
}

/// Leaves out a formula of the model, which [`moved_with_premise`] then writes.
pub fn leave_out<'a>(out: &mut Speller<'a>, ltl: Node<'a>) {
    out.move_to_lexeme(ltl.code, ltl.range().start);
    out.pieces.push(Piece::Drop(ltl.range()));
}

/// Its macros may have changed since its own place, so they are written out.
pub fn moved_with_premise<'a>(out: &mut Speller<'a>, ltl: Node<'a>, assumptions: &[Node<'a>]) {
    out.pieces.push(Piece::LineBreak);
    // A word of the weaver's gets the line marker of the place that it stands for.
    out.move_to_lexeme(ltl.code, ltl.range().start);
    out.words(&[ltl.keyword()]);
    write(out, ltl, ltl.range().start + 1, assumptions, Piece::Repeat);
    out.pieces.push(Piece::LineBreak);
}

/// Writes a never claim that asserts `condition` in each state as the formula `[] (condition)`, with the premise.
pub fn invariant_with_premise<'a>(
    out: &mut Speller<'a>,
    claim: Node<'a>,
    condition: Node<'a>,
    assumptions: &[Node<'a>],
) {
    out.origin = Some(claim.lexemes()[0].origin);
    out.words(&[sym::LTL]);
    out.words(claim.name().as_slice());
    out.words(&[sym::OPEN_BRACE]);
    premise(out, assumptions);
    out.words(&[sym::OPEN_PAREN, sym::ALWAYS, sym::OPEN_PAREN]);
    out.pieces.push(Piece::Repeat(run(condition, condition.range())));
    out.words(&[sym::CLOSE_PAREN, sym::CLOSE_PAREN, sym::CLOSE_BRACE]);
}
