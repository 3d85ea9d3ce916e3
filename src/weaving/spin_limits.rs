//! Spin's limits on the size of one step, which advice can push a model past.
//!
//! Spin merges a run of simple statements into one transition, and gives up if that needs more than
//! 255 backups of variables. A `skip` ends such a run, so one goes beside advice where a run may get too
//! long. Nothing can shorten a `d_step`, so one that gets too long is refused.

use super::pieces::Piece;
use crate::promela::{Class, Code, Lexeme, OriginId, Symbol, sym};
use crate::source::Diagnostic;

const MOST_BACKUPS: usize = 255;
const MOST_D_STEP_STATES: usize = 2047;

pub fn keep_within(model: &Code, pieces: &mut Vec<Piece<'_>>) -> Vec<Diagnostic> {
    let mut merged = MergedRun::default();
    let mut d_step: Option<DStep> = None;
    let mut errors = Vec::new();
    let mut cuts = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let word;
        let (lexemes, is_models): (&[Lexeme], _) = match piece {
            Piece::Copy(run) | Piece::Repeat(run) => {
                (run.code.lexemes(run.range.clone()), std::ptr::eq(run.code, model))
            }
            Piece::Word(symbol, origin) => {
                word = [Lexeme::generated(Class::Name, *symbol, *origin)];
                (&word, false)
            }
            Piece::Separator => {
                if let Some(open) = &mut d_step {
                    open.awaits_statement = true;
                }
                continue;
            }
            Piece::OptionalSkip if d_step.is_none() => {
                merged.allow_cut(index);
                continue;
            }
            _ => continue,
        };
        for lexeme in lexemes {
            if let Some(cut) = merged.read(lexeme) {
                cuts.push((cut, lexeme.origin));
            }
            match &mut d_step {
                Some(open) => open.read(lexeme, is_models),
                None if lexeme.symbol == sym::D_STEP => d_step = Some(DStep::new(lexeme.origin)),
                None => {}
            }
            let closed =
                d_step.take_if(|open| open.depth == 0 && lexeme.symbol == sym::CLOSE_BRACE);
            if let Some(error) = closed.and_then(|closed| closed.error(model)) {
                errors.push(error);
            }
        }
    }
    insert_skips(pieces, &cuts);
    errors
}

/// `cuts` are in the order of the pieces.
fn insert_skips(pieces: &mut Vec<Piece<'_>>, cuts: &[(usize, OriginId)]) {
    if cuts.is_empty() {
        return;
    }
    let mut cuts = cuts.iter().peekable();
    for (index, piece) in std::mem::take(pieces).into_iter().enumerate() {
        match cuts.next_if(|(cut, _)| *cut == index) {
            Some(&(_, origin)) => {
                pieces.extend([Piece::Separator, Piece::Word(sym::SKIP, origin), Piece::Separator])
            }
            None => pieces.push(piece),
        }
    }
}

/// An upper bound on the backups of the run so far: one for each assignment, and one for each name,
/// as Spin may clear a variable after its last use.
#[derive(Default)]
struct MergedRun {
    backups: usize,
    /// The last piece at which the run can be cut, and the backups in front of it.
    last_cut: Option<(usize, usize)>,
    /// For each open `if` or `do`, the most backups with which one of its options ends.
    option_ends: Vec<usize>,
}

impl MergedRun {
    fn allow_cut(&mut self, piece: usize) {
        self.last_cut = Some((piece, self.backups));
    }

    fn restart(&mut self, backups: usize) {
        self.backups = backups;
        self.last_cut = None;
    }

    /// Gives the piece at which to cut, if the run is now too long.
    fn read(&mut self, lexeme: &Lexeme) -> Option<usize> {
        match lexeme.symbol {
            sym::IF | sym::DO => {
                self.option_ends.push(0);
                self.restart(0);
            }
            sym::OPTION => {
                if let Some(most) = self.option_ends.last_mut() {
                    *most = self.backups.max(*most);
                }
                self.restart(0);
            }
            sym::FI | sym::OD => {
                let most = self.option_ends.pop().unwrap_or(0).max(self.backups);
                self.restart(most);
            }
            sym::D_STEP | sym::PROCTYPE | sym::INIT | sym::NEVER | sym::SKIP => self.restart(0),
            sym::EQUALS | sym::INCREMENT | sym::DECREMENT => self.backups += 1,
            _ if lexeme.class == Class::Name => self.backups += 1,
            _ => {}
        }
        let (piece, before) = self.last_cut.take_if(|_| self.backups > MOST_BACKUPS)?;
        self.backups -= before;
        Some(piece)
    }
}

/// Counts the states that Spin makes for one `d_step`.
struct DStep {
    origin: OriginId,
    depth: usize,
    states: usize,
    awaits_statement: bool,
    has_advice: bool,
}

/// The states that a construct has beyond its own.
fn extra_states(keyword: Symbol) -> usize {
    match keyword {
        sym::IF => 1,
        sym::DO => 2,
        sym::FOR => 7,
        _ => 0,
    }
}

impl DStep {
    fn new(origin: OriginId) -> Self {
        Self { origin, depth: 0, states: 0, awaits_statement: false, has_advice: false }
    }

    fn read(&mut self, lexeme: &Lexeme, is_models: bool) {
        self.has_advice |= !is_models;
        match lexeme.symbol {
            sym::OPEN_BRACE => self.depth += 1,
            sym::CLOSE_BRACE => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        let opens = matches!(lexeme.symbol, sym::OPEN_BRACE | sym::OPTION);
        let is_statement = !lexeme.is_separator() && !super::emit::closes_sequence(lexeme.symbol);
        if self.awaits_statement && is_statement {
            self.states += 1;
        }
        self.states += extra_states(lexeme.symbol);
        self.awaits_statement = opens || lexeme.is_separator();
    }

    fn error(self, model: &Code) -> Option<Diagnostic> {
        if !self.has_advice || self.states <= MOST_D_STEP_STATES {
            return None;
        }
        let message = format!(
            "with its advice, this `d_step` would pass Spin's limit of {MOST_D_STEP_STATES} statements"
        );
        let span = model.store.origins.spelling(self.origin);
        let error = Diagnostic::error(message)
            .label(span, format!("it would have {}", self.states))
            .note("advise the whole `d_step`, or leave it out with `&& !allStmnt(d_step())`");
        Some(error)
    }
}
