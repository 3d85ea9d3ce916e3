//! Declarations that are taken apart, written a second time, or added to the model.

use super::parts::start_of_step;
use super::{Part, Phrase, Speller, formulas};
use crate::promela::{Code, Kind, Node, Symbol, sym};
use crate::weaving::declared::Assumptions;
use crate::weaving::fresh_names::Temporary;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::pieces::{Piece, Run};

/// Writes one name of a declaration with its type, as `byte b` from `byte a, b`.
pub fn single<'a>(out: &mut Speller<'a>, decl: &Occurrence<'a>) {
    if let Some(declaration) = decl.node.parent()
        && let Some(declared_type) = decl.node.declared_type()
    {
        let prefix = declaration.range().start..declared_type.range().end;
        if start_of_step(decl.node) == prefix.start {
            out.pieces.copy(decl.run(prefix));
        } else {
            out.repeat_lexemes(decl, prefix);
        }
    }
    out.copy(decl, Part::Statement);
}

/// Writes the step that Spin makes of a declaration after a statement. That step sets only the first
/// element of an array, and nothing of a structure.
pub fn as_assignment<'a>(out: &mut Speller<'a>, decl: &Occurrence<'a>) {
    let keyword = decl.node.declared_type().map(Node::keyword);
    if !keyword.is_some_and(Symbol::is_keyword) {
        return out.write(Phrase::AlwaysExecutable);
    }
    out.words(decl.node.name().as_slice());
    if decl.node.child(Kind::Size).is_some() {
        out.words(&[sym::OPEN_BRACKET, sym::ZERO, sym::CLOSE_BRACKET]);
    }
    out.words(&[sym::EQUALS]);
    match decl.node.subject() {
        Some(value) => out.repeat_lexemes(decl, value.range()),
        // Spin assigns no bare constant to a channel.
        None if keyword == Some(sym::CHAN) => out.words(&[sym::ZERO, sym::PLUS, sym::ZERO]),
        None => out.words(&[sym::ZERO]),
    }
}

/// Writes what `declare` adds in front of lexeme `index` of the model: the directives of some code,
/// and then each unit on a line of its own.
pub fn declared_units<'a>(
    out: &mut Speller<'a>,
    index: u32,
    with_directives: impl Iterator<Item = &'a Code>,
    units: impl Iterator<Item = Node<'a>>,
    Assumptions { formulas: assumptions, has_users_own }: &Assumptions<'a>,
) {
    out.move_to_lexeme(out.model, index);
    out.pieces.push(Piece::LineBreak);
    for code in with_directives {
        out.pieces.push(Piece::Directives(code));
    }
    for unit in units {
        if unit.is(Kind::Ltl) && !assumptions.is_empty() {
            formulas::with_premise(out, unit, assumptions);
        } else if *has_users_own && let Some(condition) = unit.asserted_invariant() {
            formulas::invariant_with_premise(out, unit, condition, assumptions);
        } else {
            let run = Run { code: unit.code, range: unit.range(), renames: None };
            out.pieces.push(Piece::Copy(run));
        }
        if unit.is(Kind::Declaration) {
            out.pieces.push(Piece::Word(sym::SEMICOLON, unit.lexemes()[0].origin));
        }
        out.pieces.push(Piece::LineBreak);
    }
}

/// Puts the temporaries first in the body of `process`, which has just been written.
pub fn insert_temporaries<'a>(out: &mut Speller<'a>, process: Node<'a>, temporaries: &[Temporary]) {
    if temporaries.is_empty() {
        return;
    }
    let body_start = Part::Header.range(process).end;
    let holds_brace = |piece: &Piece<'a>| match piece {
        Piece::Copy(run) => {
            std::ptr::eq(run.code, process.code) && run.range.contains(&(body_start - 1))
        }
        _ => false,
    };
    let Some(index) = out.pieces.list.iter().rposition(holds_brace) else { return };
    let mut body = out.pieces.list.split_off(index + 1);
    if let Some(Piece::Copy(header)) = out.pieces.list.last_mut()
        && header.range.end > body_start
    {
        body.insert(0, Piece::Copy(header.part(body_start..header.range.end)));
        header.range.end = body_start;
    }
    for temporary in temporaries {
        out.words(&temporary.type_words);
        out.words(&[temporary.name, sym::SEMICOLON]);
    }
    out.pieces.list.append(&mut body);
}

/// Writes a proctype up to its first step, with more conditions in its `provided` clause.
pub fn header_with_clauses<'a>(out: &mut Speller<'a>, process: Node<'a>, clauses: &[Node<'a>]) {
    let code = process.code;
    let brace = process.opening_brace();
    let own = process.child(Kind::Provided).and_then(Node::subject);
    // What follows is the rest of the model's own clause, or else the brace.
    let rest = own.map_or(brace, |own| own.range().end);
    out.copy_lexemes(code, process.range().start..own.map_or(brace, |own| own.range().start));
    if own.is_none() {
        out.words(&[sym::PROVIDED, sym::OPEN_PAREN]);
    }
    let conditions = Vec::from_iter(own.iter().chain(clauses));
    for (index, condition) in conditions.iter().enumerate() {
        if index > 0 {
            out.words(&[sym::AND]);
        }
        let needs_parentheses = conditions.len() > 1 && condition.is(Kind::Binary);
        if needs_parentheses {
            out.words(&[sym::OPEN_PAREN]);
        }
        out.repeat(&Occurrence::in_model(**condition), Part::Statement);
        if needs_parentheses {
            out.words(&[sym::CLOSE_PAREN]);
        }
    }
    if own.is_none() {
        out.words(&[sym::CLOSE_PAREN]);
    }
    out.copy_lexemes(code, rest..brace + 1);
}
