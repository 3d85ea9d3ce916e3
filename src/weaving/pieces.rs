//! A plan is a list of pieces: runs of the model, runs of advice, and the few words between them.

use std::ops::Range;
use std::rc::Rc;

use crate::promela::{Code, OriginId, Symbol};

/// New names for some lexemes, in the order of their indices.
pub type Renames = Rc<[(u32, Symbol)]>;

#[derive(Clone)]
pub struct Run<'a> {
    pub code: &'a Code,
    pub range: Range<u32>,
    pub renames: Option<Renames>,
}

#[derive(Clone)]
pub enum Piece<'a> {
    /// Lexemes in their own text, with what stands between them.
    Copy(Run<'a>),
    /// Lexemes repeated in a new place, without their comments and line breaks.
    Repeat(Run<'a>),
    Word(Symbol, OriginId),
    /// A statement separator, unless there is one or none is needed.
    Separator,
    /// The comments and layout in front of this lexeme of the model, which come before what follows.
    Gap(u32),
    /// Lexemes of the model that are left out. The directives among them stay.
    Drop(Range<u32>),
    /// The `#define`s of declared code, which reach the output, unlike those of advice.
    Directives(&'a Code),
    /// The end of the line, if it has any text.
    LineBreak,
    /// A place beside advice where a `skip` would change nothing. `spin_limits` may put one there.
    OptionalSkip,
}

#[derive(Default)]
pub struct Pieces<'a> {
    pub list: Vec<Piece<'a>>,
}

impl<'a> Pieces<'a> {
    pub fn push(&mut self, piece: Piece<'a>) {
        self.list.push(piece);
    }

    pub fn last_symbol(&self) -> Option<Symbol> {
        self.list.iter().rev().find_map(|piece| match piece {
            Piece::Copy(run) | Piece::Repeat(run) => {
                Some(run.code.lexeme(run.range.end - 1).symbol)
            }
            Piece::Word(symbol, _) => Some(*symbol),
            _ => None,
        })
    }

    /// Joins runs that follow each other, so that a macro or inline call that they cover stays a call.
    pub fn copy(&mut self, run: Run<'a>) {
        if run.range.is_empty() {
            return;
        }
        let last = self.list.iter().rposition(|piece| {
            !matches!(piece, Piece::Separator | Piece::Gap(_) | Piece::OptionalSkip)
        });
        if let Some(last) = last
            && let Piece::Copy(earlier) = &mut self.list[last]
            && std::ptr::eq(earlier.code, run.code)
            && earlier.range.end == run.range.start
            && earlier.renames == run.renames
        {
            earlier.range.end = run.range.end;
            self.list.truncate(last + 1);
        } else {
            self.list.push(Piece::Copy(run));
        }
    }
}

impl Run<'_> {
    pub fn part(&self, range: Range<u32>) -> Self {
        Self { range, ..self.clone() }
    }

    pub fn renamed(&self, index: u32) -> Option<Symbol> {
        let renames = self.renames.as_ref()?;
        renames.binary_search_by_key(&index, |(at, _)| *at).ok().map(|found| renames[found].1)
    }
}
