//! Spells what `plan` decides, as a list of pieces. Nothing here chooses a place for advice or reports
//! an error, and nothing in `plan` writes a token.
//!
//! The [`Speller`] copies a [`Part`] of a node, writes a fixed [`Phrase`], or puts a [`Wrapper`] around
//! what follows. The modules below build the longer statements that the weaver makes up.

pub mod channels;
pub mod declarations;
pub mod formulas;
pub mod labels;
pub mod loops;
mod parts;
mod phrases;

use std::ops::Range;

use super::occurrence::Occurrence;
use super::pieces::{Piece, Pieces, Renames, Run};
use super::snippet::Snippet;
use crate::promela::{Code, Kind, Origin, OriginId, Symbol, sym};
pub use parts::Part;
pub use phrases::{Phrase, Wrapper};

pub struct Speller<'a> {
    model: &'a Code,
    pieces: Pieces<'a>,
    /// Messages and traces show generated words at this origin.
    origin: Option<OriginId>,
    /// Whether a jump that the model did not have may lead to what is written next. The `break` of a
    /// loop in advice is one. Spin takes no jump to a `d_step`, which then needs braces.
    pub may_jump_here: bool,
}

/// Pieces that were spelt ahead of their place.
pub struct SetAside<'a>(Pieces<'a>);

impl<'a> Speller<'a> {
    pub fn new(model: &'a Code) -> Self {
        Self { model, pieces: Pieces::default(), origin: None, may_jump_here: false }
    }

    /// Writes a part in its own text, with the comments and the layout inside it.
    pub fn copy(&mut self, source: &Occurrence<'a>, part: Part) {
        if part == Part::Separators && self.is_at_start_of_statement() {
            // The statement that they ended was removed.
            return;
        }
        self.pieces.copy(source.run(part.range(source.node)));
    }

    pub fn copy_lexemes(&mut self, code: &'a Code, range: Range<u32>) {
        self.pieces.copy(Run { code, range, renames: None });
    }

    /// Writes a part in a new place, without its comments and line breaks.
    pub fn repeat(&mut self, source: &Occurrence<'a>, part: Part) {
        self.repeat_lexemes(source, part.range(source.node));
    }

    /// Leaves out a part of the model. The directives in it stay.
    pub fn omit(&mut self, source: &Occurrence<'a>, part: Part) {
        self.pieces.push(Piece::Drop(part.range(source.node)));
    }

    /// Lets what is written next stand where `part` starts, after the comments in front of that.
    pub fn move_to(&mut self, source: &Occurrence<'a>, part: Part) {
        self.move_to_lexeme(source.node.code, part.range(source.node).start);
    }

    pub fn write(&mut self, phrase: Phrase) {
        phrases::write(self, phrase);
    }

    /// Ends a statement, unless it has its separator or needs none.
    pub fn separate(&mut self) {
        self.pieces.push(Piece::Separator);
    }

    /// The same, but a label still waits for its statement.
    pub fn separate_unless_labelled(&mut self) {
        if self.pieces.last_symbol() != Some(sym::COLON) {
            self.separate();
        }
    }

    /// Puts `wrapper`, if there is one, around what `inside` writes.
    pub fn wrap(&mut self, wrapper: impl Into<Option<Wrapper>>, inside: impl FnOnce(&mut Self)) {
        let Some(wrapper) = wrapper.into() else { return inside(self) };
        self.words(wrapper.opening());
        inside(self);
        self.words(wrapper.closing());
    }

    /// Writes one copy of `before` or `after` advice, with a separator on each side.
    pub fn advice(&mut self, snippet: &'a Snippet, renames: Option<Renames>) {
        let code = &snippet.code;
        let first = code.root().steps().next();
        self.separate_unless_labelled();
        if !matches!(self.pieces.last_symbol(), Some(sym::COLON | sym::OPEN_BRACE | sym::OPTION)) {
            self.write(Phrase::OptionalSkip);
        }
        // Spin takes no jump to a `d_step`. Braces also make a declaration a step, where at the start of
        // a process it would be initialised early.
        let needs_braces =
            !snippet.definitions.is_empty() || first.is_some_and(|first| first.is(Kind::DStep));
        self.wrap(needs_braces.then_some(Wrapper::Braces), |out| {
            // Spin takes no label first in a block.
            if first.is_some_and(|first| first.labels().next().is_some()) {
                out.write(Phrase::Skip);
                out.separate();
            }
            out.pieces.copy(Run { code, range: 0..code.lexeme_count(), renames });
        });
        self.separate();
        self.write(Phrase::OptionalSkip);
        self.may_jump_here = snippet.has_loop;
    }

    /// Takes back the [`Phrase::OptionalSkip`] that advice has just left.
    pub fn forbid_skip(&mut self) {
        self.pieces.list.pop_if(|last| matches!(last, Piece::OptionalSkip));
    }

    /// Keeps what `inside` writes for a later call of [`Self::insert`].
    pub fn set_aside(&mut self, inside: impl FnOnce(&mut Self)) -> SetAside<'a> {
        let in_place = std::mem::take(&mut self.pieces);
        inside(self);
        SetAside(std::mem::replace(&mut self.pieces, in_place))
    }

    pub fn insert(&mut self, SetAside(mut pieces): SetAside<'a>) {
        self.pieces.list.append(&mut pieces.list);
    }

    pub fn into_pieces(self) -> Vec<Piece<'a>> {
        self.pieces.list
    }

    fn is_at_start_of_statement(&self) -> bool {
        matches!(self.pieces.last_symbol(), Some(sym::OPEN_BRACE | sym::SEMICOLON))
    }

    fn move_to_lexeme(&mut self, code: &Code, index: u32) {
        if std::ptr::eq(code, self.model) {
            self.pieces.push(Piece::Gap(index));
        }
        if let Some(lexeme) = code.stream.lexemes.get(index as usize) {
            self.origin = Some(lexeme.origin);
        }
    }

    fn repeat_lexemes(&mut self, source: &Occurrence<'a>, range: Range<u32>) {
        self.pieces.push(Piece::Repeat(source.run(range)));
    }

    /// Writes generated tokens. A semicolon is written only where one is needed.
    fn words(&mut self, symbols: &[Symbol]) {
        let whole_model = || self.model.store.origins.add(Origin::Written(self.model.source));
        let origin = *self.origin.get_or_insert_with(whole_model);
        for &symbol in symbols {
            if symbol == sym::SEMICOLON {
                self.separate();
            } else {
                self.pieces.push(Piece::Word(symbol, origin));
            }
        }
    }
}
