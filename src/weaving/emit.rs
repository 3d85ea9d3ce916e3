//! Writes a plan as text, by editing the user's own.
//!
//! Lexemes that came from one macro or inline call form a group. A group that a run covers whole is
//! written as the call that it was; any other is written out lexeme by lexeme.
//!
//! Line breaks are added only where one cannot make a separator that was not planned.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Woven;
use super::check::Planned;
use super::pieces::{Piece, Run};
use crate::promela::preprocess::{Line, Settled};
use crate::promela::{Class, Code, Lexeme, OriginId, Symbol, needs_blank, sym};
use crate::source::{Span, line_starts};

pub fn emit(model: &Code, settled: &[Settled], pieces: &[Piece<'_>], line_markers: bool) -> Woven {
    let flat = &model.preprocessed.flat;
    let mut writer = Writer {
        model,
        line_markers,
        out: Vec::with_capacity(flat.bytes.len() * 2),
        planned: Vec::with_capacity(model.stream.lexemes.len()),
        line: flat.marks[0].at,
        last: None,
        last_end: 0,
        is_broken: false,
        owes_separator: false,
        written_gaps: FxHashMap::default(),
        next_in_model: None,
        line_for_word: None,
        indent: Vec::new(),
        with_directives: Vec::new(),
    };
    writer.header(settled);
    for piece in pieces {
        match piece {
            Piece::Copy(run) => writer.copy(run),
            Piece::Repeat(run) => {
                run.range.clone().for_each(|index| writer.lexeme(run, index, None))
            }
            Piece::Word(symbol, origin) => writer.word(*symbol, *origin),
            Piece::Separator => writer.separator(),
            Piece::Gap(index) => writer.gap(*index),
            Piece::Drop(range) => writer.keep_directives(range.clone()),
            Piece::Directives(code) => {
                writer.with_directives.push(*code);
                writer.directives(code, &code.preprocessed.flat.directives);
            }
            Piece::LineBreak => writer.end_line(),
            Piece::OptionalSkip => {}
        }
    }
    writer.gap(model.lexeme_count());
    Woven { text: writer.out, planned: writer.planned }
}

struct Writer<'a> {
    model: &'a Code,
    line_markers: bool,
    out: Vec<u8>,
    planned: Vec<Planned>,
    /// What Spin will call the line being written, given line markers.
    line: Line,
    last: Option<Lexeme>,
    last_end: usize,
    /// Whether a line break follows `last`.
    is_broken: bool,
    owes_separator: bool,
    /// For the end of a gap of the model, the offset up to which the gap is written.
    written_gaps: FxHashMap<u32, u32>,
    /// The lexeme that follows in the model, if the model's was the last to be written.
    next_in_model: Option<u32>,
    line_for_word: Option<Line>,
    indent: Vec<u8>,
    /// The declared code whose directives are in the output.
    with_directives: Vec<*const Code>,
}

fn starts_group(code: &Code, index: u32) -> bool {
    index == 0
        || index == code.lexeme_count()
        || code.lexeme(index - 1).site != code.lexeme(index).site
}

/// The flat text between a lexeme and the one before it.
fn gap_before(code: &Code, index: u32) -> Span {
    let start = index.checked_sub(1).map_or(0, |before| code.lexeme(before).site.end);
    let end = code
        .stream
        .lexemes
        .get(index as usize)
        .map_or(code.preprocessed.flat.end(), |next| next.site.start);
    Span::new(start, end.max(start))
}

pub(super) fn closes_sequence(symbol: Symbol) -> bool {
    matches!(symbol, sym::CLOSE_BRACE | sym::FI | sym::OD | sym::OPTION | sym::UNLESS)
}

pub(super) fn opens_sequence(symbol: Symbol) -> bool {
    matches!(symbol, sym::OPEN_BRACE | sym::OPTION)
}

fn starts_with_label(line: &[u8]) -> bool {
    let name =
        line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    name > 0 && line.get(name) == Some(&b':')
}

/// The length of the blanks and comments with which `gap` ends a line, if it ends one.
fn rest_of_line(gap: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        match &gap[at..] {
            [b'\n' | b'\r', ..] => return Some(at),
            [b' ' | b'\t', ..] => at += 1,
            [b'/', b'*', rest @ ..] => at += memchr::memmem::find(rest, b"*/")? + 4,
            [b'/', b'/', rest @ ..] => {
                let end = at + 2 + memchr::memchr2(b'\n', b'\r', rest)?;
                return Some(end).filter(|&end| !gap[..end].trim_ascii_end().ends_with(b"\\"));
            }
            _ => return None,
        }
    }
}

impl Writer<'_> {
    fn header(&mut self, settled: &[Settled]) {
        for line in settled.iter().map(Settled::guard).collect::<String>().lines() {
            self.out.extend_from_slice(line.as_bytes());
            self.out.extend_from_slice(self.model.preprocessed.line_break);
        }
        self.marker(self.line);
        if self.out.is_empty() {
            let file = self.model.store.sources.file(self.model.source);
            self.out.extend_from_slice(&file.bytes[..file.local(file.content()).start]);
        }
    }

    fn marker(&mut self, line: Line) {
        self.line = line;
        if self.line_markers {
            let file = self.model.store.symbols.bytes(line.file);
            for part in [
                b"#line ",
                line.number.to_string().as_bytes(),
                b" \"",
                file,
                b"\"",
                self.model.preprocessed.line_break,
            ] {
                self.out.extend_from_slice(part);
            }
        }
    }

    fn text(&mut self, text: &[u8]) {
        if memchr::memchr2(b'\n', b'\r', text).is_some() {
            self.line.number = self.line.number.saturating_add(line_starts(text).len() as u32 - 1);
        }
        self.out.extend_from_slice(text);
    }

    /// Writes flat text, with a marker wherever it goes on in another place.
    fn flat(&mut self, code: &Code, span: Span) {
        let flat = &code.preprocessed.flat;
        let first = flat.marks.partition_point(|mark| mark.offset <= span.start);
        let mut start = span.start;
        for mark in flat.marks[first..].iter().take_while(|mark| mark.offset <= span.end) {
            self.text(&flat.bytes[Span::new(start, mark.offset).range()]);
            (start, self.line) = (mark.offset, mark.at);
            if mark.needs_marker && mark.offset < flat.end() {
                self.marker(mark.at);
            }
        }
        self.text(&flat.bytes[Span::new(start, span.end).range()]);
    }

    /// Writes text that holds no lexeme.
    fn layout(&mut self, code: &Code, span: Span) {
        self.flat(code, span);
        let text = &code.preprocessed.flat.bytes[span.range()];
        self.is_broken |= rest_of_line(text).is_some();
    }

    /// Writes what is left of the gap before a lexeme of the model.
    fn gap(&mut self, index: u32) {
        let model = self.model;
        if starts_group(model, index)
            && model
                .stream
                .lexemes
                .get(index as usize)
                .is_none_or(|next| next.class != Class::Implied)
        {
            let gap = gap_before(model, index);
            let start = self.written_gaps.insert(gap.end, gap.end).unwrap_or(gap.start);
            self.layout(model, Span::new(start, gap.end));
            self.next_in_model = None;
        }
        if let Some(next) = model.stream.lexemes.get(index as usize) {
            self.line_for_word = Some(model.preprocessed.flat.line(next.own.start));
            self.indent_like(next);
        }
    }

    /// Lets a comment stay on the line of the statement that it follows.
    fn finish_model_line(&mut self) {
        let model = self.model;
        let Some(index) = self.next_in_model.take().filter(|&index| starts_group(model, index))
        else {
            return;
        };
        let is_implied = model
            .stream
            .lexemes
            .get(index as usize)
            .is_some_and(|next| next.class == Class::Implied);
        let gap = gap_before(model, index + u32::from(is_implied));
        if let Some(length) = rest_of_line(&model.preprocessed.flat.bytes[gap.range()])
            && !self.written_gaps.contains_key(&gap.end)
        {
            self.written_gaps.insert(gap.end, gap.start + length as u32);
            self.flat(model, Span::new(gap.start, gap.start + length as u32));
        }
    }

    fn indent_like(&mut self, lexeme: &Lexeme) {
        let flat = &self.model.preprocessed.flat;
        let is_inlined = lexeme.own.start < lexeme.site.start;
        self.indent.clear();
        for offset in
            std::iter::once(lexeme.site.start).chain(is_inlined.then_some(lexeme.own.start))
        {
            let (blanks, rest) = flat.indentation(offset);
            self.indent.extend_from_slice(blanks);
            if rest.starts_with(b"::") && lexeme.symbol != sym::OPTION {
                self.indent.extend_from_slice(b"   ");
            } else if blanks.is_empty() && starts_with_label(rest) {
                self.indent.push(b'\t');
            }
        }
    }

    /// Where the line being written starts, if it has only blanks so far.
    fn blank_line(&self) -> Option<usize> {
        let start =
            self.out.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |at| at + 1);
        matches!(self.out[..start].last(), None | Some(b'\n' | b'\r')).then_some(start)
    }

    fn start_line(&mut self, line: Line) {
        let indent = match self.blank_line() {
            Some(start) => self.out.split_off(start),
            None => {
                let end = self.out.trim_ascii_end().len().max(self.last_end);
                self.out.truncate(end);
                self.finish_model_line();
                self.text(self.model.preprocessed.line_break);
                self.indent.clone()
            }
        };
        if self.line != line {
            self.marker(line);
        }
        self.out.extend_from_slice(&indent);
        self.is_broken = true;
    }

    /// Gets ready to write `next`, if possible on a line that Spin knows as `line`.
    fn begin(&mut self, next: &Lexeme, line: Option<Line>, wants_blank: bool) {
        let may_break = self.owes_separator
            || self.blank_line().is_some()
            || self.last.is_none_or(|last| {
                last.is_separator() || opens_sequence(last.symbol) || last.symbol == sym::COLON
            })
            || matches!(next.symbol, sym::FI | sym::OD | sym::OPTION);
        // Spin reads a separator into a marker between `}` and `unless`.
        if let Some(line) = line.filter(|line| {
            *line != self.line && may_break && next.symbol != sym::UNLESS && !next.is_separator()
        }) {
            self.start_line(line);
        }
        let ends_by_itself =
            self.is_broken && self.last.is_some_and(|last| last.can_end_statement());
        if std::mem::take(&mut self.owes_separator)
            && !ends_by_itself
            && !next.is_separator()
            && !closes_sequence(next.symbol)
        {
            self.out.insert(self.last_end, b';');
            self.last_end += 1;
        }
        let first = self.model.store.symbols.bytes(next.symbol)[0];
        if self.out.len() == self.last_end && self.last.is_some() {
            let last = self.out[self.last_end - 1];
            self.out.extend((wants_blank || needs_blank(last, first)).then_some(b' '));
        }
        self.line_for_word = None;
    }

    fn wrote(&mut self, last: Lexeme) {
        self.last = Some(last);
        self.last_end = self.out.len();
        self.is_broken = false;
        self.next_in_model = None;
    }

    fn separator(&mut self) {
        if let Some(last) =
            self.last.filter(|last| !last.is_separator() && !opens_sequence(last.symbol))
        {
            self.owes_separator = true;
            self.planned
                .push((&Lexeme::generated(Class::Implied, sym::SEMICOLON, last.origin)).into());
        }
    }

    /// Whether generated text reads better with a blank before `next`.
    fn wants_blank(&self, next: Symbol) -> bool {
        let last = self.last.map_or(sym::NOTHING, |last| last.symbol);
        let hugs_next = matches!(
            last,
            sym::OPEN_PAREN
                | sym::OPEN_BRACKET
                | sym::QUESTION
                | sym::RANDOM_RECEIVE
                | sym::LESS
                | sym::AT
                | sym::NFULL
                | sym::DOT
        );
        let hugs_last = matches!(
            next,
            sym::CLOSE_PAREN
                | sym::CLOSE_BRACKET
                | sym::COMMA
                | sym::COLON
                | sym::SEMICOLON
                | sym::QUESTION
                | sym::RANDOM_RECEIVE
                | sym::GREATER
                | sym::OPEN_BRACKET
                | sym::DOT
        );
        !hugs_next && !hugs_last
    }

    fn word(&mut self, symbol: Symbol, origin: OriginId) {
        // Old models define these themselves.
        let is_macro = || self.model.preprocessed.macros.mentions(symbol);
        let symbol = match symbol {
            sym::TRUE | sym::SKIP if is_macro() => sym::ONE,
            sym::FALSE if is_macro() => sym::ZERO,
            _ => symbol,
        };
        let text = self.model.store.symbols.bytes(symbol);
        let is_name = !symbol.is_keyword() && (text[0].is_ascii_alphanumeric() || text[0] == b'_');
        let class = match symbol {
            sym::SEMICOLON => Class::Separator,
            _ if is_name => Class::Name,
            _ => Class::Punctuation,
        };
        let lexeme = Lexeme::generated(class, symbol, origin);
        self.begin(&lexeme, self.line_for_word, self.wants_blank(symbol));
        self.text(text);
        self.wrote(lexeme);
        self.planned.push((&lexeme).into());
    }

    /// Writes one lexeme by its symbol.
    fn lexeme(&mut self, run: &Run<'_>, index: u32, line: Option<Line>) {
        let written = run.code.lexeme(index);
        let lexeme = Lexeme { symbol: run.renamed(index).unwrap_or(written.symbol), ..*written };
        match lexeme.class {
            Class::Implied => return self.separator(),
            Class::Call => {}
            _ => {
                let follows_call = index > 0 && run.code.lexeme(index - 1).class == Class::Call;
                let is_fresh = index == run.range.start || follows_call;
                self.begin(
                    &lexeme,
                    line,
                    if is_fresh { self.wants_blank(lexeme.symbol) } else { lexeme.spaced },
                );
                self.text(run.code.store.symbols.bytes(lexeme.symbol));
                self.wrote(lexeme);
                // Spin makes another kind of `select` outside an inline, unless a line break follows its `(`.
                let follows_select = index > 0 && run.code.lexeme(index - 1).symbol == sym::SELECT;
                if follows_select && lexeme.own != lexeme.site {
                    self.text(self.model.preprocessed.line_break);
                }
                if follows_call {
                    let name = run.code.store.symbols.text(run.code.lexeme(index - 1).symbol);
                    self.text(format!(" /* {name} */").as_bytes());
                    self.last_end = self.out.len();
                }
            }
        }
        self.planned.push((&lexeme).into());
    }

    fn copy(&mut self, run: &Run<'_>) {
        let (code, flat) = (run.code, &run.code.preprocessed.flat);
        let is_model = std::ptr::eq(code, self.model);
        // Directives in advice must not reach the model, so such advice is written expanded.
        let is_plain = is_model
            || (flat.directives.is_empty() && code.preprocessed.includes.is_empty())
            || self.with_directives.contains(&std::ptr::from_ref(code));
        let Range { start: mut index, end } = run.range;
        while index < end {
            let first = code.lexeme(index);
            let group_end = (index + 1..=end).find(|&next| starts_group(code, next));
            let is_intact = |group_end: &u32| {
                is_plain
                    && starts_group(code, index)
                    && (run.renames.is_none()
                        || (index..*group_end).all(|at| run.renamed(at).is_none()))
            };
            if is_model && first.class != Class::Implied {
                self.gap(index);
            } else if is_plain && index > run.range.start && starts_group(code, index) {
                self.advice_gap(code, index);
            }
            let Some(mut stop) =
                group_end.filter(is_intact).filter(|_| first.class != Class::Implied)
            else {
                let stop = group_end.unwrap_or(end);
                for index in index..stop {
                    let lexeme = code.lexeme(index);
                    if is_model && lexeme.class != Class::Implied {
                        self.indent_like(lexeme);
                    }
                    self.lexeme(run, index, Some(flat.line(lexeme.own.start)));
                }
                index = stop;
                self.next_in_model = is_model.then_some(stop);
                continue;
            };
            let line = flat.line(first.site.start);
            self.begin(
                first,
                Some(line),
                index == run.range.start && self.wants_blank(first.symbol),
            );
            if is_model && self.line == line && run.renames.is_none() {
                let is_last_of_group = |&stop: &u32| {
                    starts_group(code, stop) && code.lexeme(stop - 1).class != Class::Implied
                };
                stop = (stop..=end).rev().find(is_last_of_group).unwrap_or(stop);
            }
            let last = code.lexeme(stop - 1);
            self.flat(code, first.site.to(last.site));
            self.wrote(*last);
            self.planned.extend(code.lexemes(index..stop).iter().map(Planned::from));
            if is_model {
                self.indent_like(&Lexeme { own: last.site, ..*last });
                self.next_in_model = Some(stop);
            }
            index = stop;
        }
    }

    /// Writes a gap of advice, and moves its next line to the depth at which the advice lands.
    fn advice_gap(&mut self, code: &Code, index: u32) {
        self.layout(code, gap_before(code, index));
        if let Some(start) = self.blank_line() {
            let own = self.out.split_off(start);
            let (base, _) = code.preprocessed.flat.indentation(code.lexeme(0).site.start);
            self.out.extend_from_slice(&self.indent);
            self.out.extend_from_slice(own.strip_prefix(base).unwrap_or(&own));
        }
    }

    fn keep_directives(&mut self, dropped: Range<u32>) {
        let flat = &self.model.preprocessed.flat;
        let [first, .., last] = self.model.lexemes(dropped) else { return };
        let start = flat.directives.partition_point(|directive| directive.start < first.site.start);
        let count =
            flat.directives[start..].partition_point(|directive| directive.end <= last.site.end);
        self.directives(self.model, &flat.directives[start..start + count]);
    }

    fn directives(&mut self, code: &Code, directives: &[Span]) {
        let flat = &code.preprocessed.flat;
        for directive in directives {
            self.start_line(flat.line(directive.start));
            self.text(&flat.bytes[directive.range()]);
            self.text(self.model.preprocessed.line_break);
        }
    }

    fn end_line(&mut self) {
        if self.blank_line().is_none() && self.out != "\u{feff}".as_bytes() {
            self.text(self.model.preprocessed.line_break);
            self.is_broken = true;
        }
    }
}
