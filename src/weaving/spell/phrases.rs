//! The fixed bits of Promela that the weaver writes.

use super::Speller;
use crate::promela::{Symbol, sym};
use crate::weaving::pieces::Piece;

#[derive(Clone, Copy)]
pub enum Phrase {
    Skip,
    /// A `skip` that is written only if `spin_limits` needs one to end a long run of assignments.
    OptionalSkip,
    /// `true == true`. Where a bare `true` starts a step that leads back to its own state, pan stops
    /// with "unconditional self-loop".
    AlwaysExecutable,
    /// `true`, where a test that has already passed used to stand.
    True,
    /// `false`
    NeverExecutable,
    Else,
    Break,
    Goto(Symbol),
    Label(Symbol),
    /// `do :: false; L: break od`. Control goes on from the label to whatever follows, without a step.
    /// Only a jump gets there.
    Landing(Symbol),
    /// `goto L;` and the landing `L`, which control thus also passes from the statement before it.
    OpenLanding(Symbol),
    /// `::`
    Option,
    /// `{ false } unless`, so that only the escape which follows can run.
    EscapeOnly,
}

pub(super) fn write(out: &mut Speller<'_>, phrase: Phrase) {
    match phrase {
        Phrase::Skip => out.words(&[sym::SKIP]),
        Phrase::OptionalSkip => out.pieces.push(Piece::OptionalSkip),
        Phrase::AlwaysExecutable => out.words(&[sym::TRUE, sym::SAME, sym::TRUE]),
        Phrase::True => out.words(&[sym::TRUE]),
        Phrase::NeverExecutable => out.words(&[sym::FALSE]),
        Phrase::Else => out.words(&[sym::ELSE]),
        Phrase::Break => out.words(&[sym::BREAK]),
        Phrase::Goto(label) => out.words(&[sym::GOTO, label]),
        Phrase::Label(label) => out.words(&[label, sym::COLON]),
        Phrase::Landing(label) => {
            out.words(&[sym::DO, sym::OPTION, sym::FALSE, sym::SEMICOLON]);
            out.words(&[label, sym::COLON, sym::BREAK, sym::OD]);
            out.may_jump_here = true;
        }
        Phrase::OpenLanding(label) => {
            out.words(&[sym::GOTO, label, sym::SEMICOLON]);
            out.write(Phrase::Landing(label));
        }
        Phrase::Option => out.words(&[sym::OPTION]),
        Phrase::EscapeOnly => {
            out.words(&[sym::OPEN_BRACE, sym::FALSE, sym::CLOSE_BRACE, sym::UNLESS]);
        }
    }
}

#[derive(Clone, Copy)]
pub enum Wrapper {
    Braces,
    Atomic,
    DStep,
    /// `{ d_step { … } }`. Spin takes no jump to a `d_step`, but takes one to the braces.
    BracedDStep,
    If,
    Do,
}

impl Wrapper {
    pub(super) fn opening(self) -> &'static [Symbol] {
        match self {
            Self::Braces => &[sym::OPEN_BRACE],
            Self::Atomic => &[sym::ATOMIC, sym::OPEN_BRACE],
            Self::DStep => &[sym::D_STEP, sym::OPEN_BRACE],
            Self::BracedDStep => &[sym::OPEN_BRACE, sym::D_STEP, sym::OPEN_BRACE],
            Self::If => &[sym::IF],
            Self::Do => &[sym::DO],
        }
    }

    pub(super) fn closing(self) -> &'static [Symbol] {
        match self {
            Self::Braces | Self::Atomic | Self::DStep => &[sym::CLOSE_BRACE],
            Self::BracedDStep => &[sym::CLOSE_BRACE, sym::CLOSE_BRACE],
            Self::If => &[sym::FI],
            Self::Do => &[sym::OD],
        }
    }
}
