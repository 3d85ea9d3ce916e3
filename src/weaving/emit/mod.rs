//! Writes a plan as text, by editing the user's own.
//!
//! Lexemes that came from one macro or inline call form a group. A group that a run covers whole is
//! written as the call that it was; any other is written out lexeme by lexeme.
//!
//! Line breaks are added only where one cannot make a separator that was not planned.

mod layout;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Woven;
use super::check::Planned;
use super::pieces::{Piece, Run};
use crate::promela::preprocess::{Line, Settled};
use crate::promela::{Class, Code, Lexeme, OriginId, Symbol, needs_blank, sym};
use crate::source::{Span, line_starts};
pub(super) use layout::{closes_sequence, opens_sequence};
use layout::{
    gap_before, is_implied, reads_better_apart, rest_of_line, starts_group, starts_with_label,
};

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
        opens_macro: false,
    };
    writer.header(settled);
    for piece in pieces {
        match piece {
            Piece::Copy(run) => writer.copy(run),
            Piece::Repeat(run) => {
                for index in run.range.clone() {
                    writer.lexeme(run, index, None);
                }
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
    let Writer { out: text, opens_macro, planned, .. } = writer;
    Woven { text, settled: settled.to_vec(), opens_macro, planned }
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
    opens_macro: bool,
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
            start = mark.offset;
            self.line = mark.at;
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
        if starts_group(model, index) && !is_implied(model, index) {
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
        let gap = gap_before(model, if is_implied(model, index) { index + 1 } else { index });
        if let Some(length) = rest_of_line(&model.preprocessed.flat.bytes[gap.range()])
            && !self.written_gaps.contains_key(&gap.end)
        {
            self.written_gaps.insert(gap.end, gap.start + length as u32);
            self.flat(model, Span::new(gap.start, gap.start + length as u32));
        }
    }

    fn indent_like(&mut self, lexeme: &Lexeme) {
        self.indent.clear();
        self.add_indent(lexeme, lexeme.site.start);
        // In an inline, it is also as deep as it stands in the definition.
        if lexeme.own.start < lexeme.site.start {
            self.add_indent(lexeme, lexeme.own.start);
        }
    }

    fn add_indent(&mut self, lexeme: &Lexeme, offset: u32) {
        let (blanks, rest) = self.model.preprocessed.flat.indentation(offset);
        self.indent.extend_from_slice(blanks);
        if rest.starts_with(b"::") && lexeme.symbol != sym::OPTION {
            self.indent.extend_from_slice(b"   ");
        } else if blanks.is_empty() && starts_with_label(rest) {
            self.indent.push(b'\t');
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
        if let Some(line) = line
            && line != self.line
            && may_break
            && next.symbol != sym::UNLESS
            && !next.is_separator()
        {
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
            if wants_blank || needs_blank(last, first) {
                self.out.push(b' ');
            }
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
        if let Some(last) = self.last
            && !last.is_separator()
            && !opens_sequence(last.symbol)
        {
            self.owes_separator = true;
            self.planned
                .push((&Lexeme::generated(Class::Implied, sym::SEMICOLON, last.origin)).into());
        }
    }

    fn wants_blank(&self, next: Symbol) -> bool {
        reads_better_apart(self.last.map_or(sym::NOTHING, |last| last.symbol), next)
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
        let lexeme = Lexeme::generated(class, symbol, self.model.store.origins.add_woven(origin));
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
        let code = run.code;
        let is_model = std::ptr::eq(code, self.model);
        // Directives in advice must not reach the model, so such advice is written expanded.
        let keeps_text = is_model
            || (code.preprocessed.flat.directives.is_empty()
                && code.preprocessed.includes.is_empty())
            || self.with_directives.contains(&std::ptr::from_ref(code));
        let Range { start: mut index, end } = run.range;
        while index < end {
            let has_text = !is_implied(code, index);
            let starts_plain_group = keeps_text && starts_group(code, index);
            if is_model && has_text {
                self.gap(index);
            } else if starts_plain_group && index > run.range.start {
                self.advice_gap(code, index);
            }
            let group_end = (index + 1..=end).find(|&next| starts_group(code, next));
            let stop = group_end.unwrap_or(end);
            let is_renamed =
                run.renames.is_some() && (index..stop).any(|at| run.renamed(at).is_some());
            if has_text && starts_plain_group && group_end.is_some() && !is_renamed {
                index = self.as_written(run, index..stop);
            } else {
                self.expanded(run, index..stop);
                index = stop;
            }
        }
    }

    /// Writes a part of a group lexeme by lexeme.
    fn expanded(&mut self, run: &Run<'_>, lexemes: Range<u32>) {
        let code = run.code;
        let is_model = std::ptr::eq(code, self.model);
        for index in lexemes.clone() {
            let lexeme = code.lexeme(index);
            if is_model && lexeme.class != Class::Implied {
                self.indent_like(lexeme);
                self.opens_macro |= code.store.origins.is_in_macro(lexeme.origin);
            }
            self.lexeme(run, index, Some(code.preprocessed.flat.line(lexeme.own.start)));
        }
        self.next_in_model = is_model.then_some(lexemes.end);
    }

    /// Writes a whole group in its own bytes, and with it as much of the run as it can. Returns the index
    /// of the first lexeme that it leaves.
    fn as_written(&mut self, run: &Run<'_>, group: Range<u32>) -> u32 {
        let code = run.code;
        let is_model = std::ptr::eq(code, self.model);
        let first = code.lexeme(group.start);
        let line = code.preprocessed.flat.line(first.site.start);
        let wants_blank = group.start == run.range.start && self.wants_blank(first.symbol);
        self.begin(first, Some(line), wants_blank);
        let mut stop = group.end;
        if is_model && self.line == line && run.renames.is_none() {
            let ends_group = |&stop: &u32| starts_group(code, stop) && !is_implied(code, stop - 1);
            stop = (stop..=run.range.end).rev().find(ends_group).unwrap_or(stop);
        }
        let last = code.lexeme(stop - 1);
        self.flat(code, first.site.to(last.site));
        self.wrote(*last);
        self.planned.extend(code.lexemes(group.start..stop).iter().map(Planned::from));
        if is_model {
            self.indent_like(&Lexeme { own: last.site, ..*last });
            self.next_in_model = Some(stop);
        }
        stop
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
