//! The three message formats.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use codespan_reporting::diagnostic as drawn;
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, termcolor::WriteColor};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Diagnostic, Severity, Sources, Span};

/// A line longer than this is named but not quoted.
const LONGEST_QUOTED_LINE: usize = 1000;

impl Severity {
    fn word(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

impl Diagnostic {
    /// The message, with the name of its rule as compilers give it.
    fn headline(&self) -> String {
        match self.rule {
            Some(rule) => format!("{} [{rule}]", self.message),
            None => self.message.clone(),
        }
    }
}

/// `file:line:column: error: text`, and a `note` line for each further label.
pub fn render_short(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let mut labels = diagnostic.labels.iter();
    let start = labels.next().map_or("weave".to_owned(), |(span, _)| place(sources, *span));
    let mut text = format!("{start}: {}: {}\n", diagnostic.severity.word(), diagnostic.headline());
    for (span, label) in labels {
        text += &format!("{}: note: {label}\n", place(sources, *span));
    }
    text
}

fn place(sources: &Sources, span: Span) -> String {
    let position = sources.position(sources.visible(span));
    format!("{}:{}:{}", position.file, position.line, position.column)
}

pub fn render_json(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let labels: Vec<Value> = (diagnostic.labels.iter())
        .map(|(span, message)| {
            let span = sources.visible(*span);
            let file = sources.file(span);
            let start = file.position(span.start);
            let end = file.position(span.end);
            json!({
                "file": start.file, "line": start.line, "column": start.column,
                "end_line": end.line, "end_column": end.column, "message": message,
            })
        })
        .collect();
    let first = labels.first().unwrap_or(&Value::Null);
    let object = json!({
        "severity": diagnostic.severity.word(), "message": diagnostic.message,
        "file": first["file"], "line": first["line"], "column": first["column"],
        "labels": labels, "notes": diagnostic.notes, "rule": diagnostic.rule,
    });
    format!("{object}\n")
}

/// Draws each diagnostic with the lines that it points at.
pub fn render_human(
    sources: &Sources,
    diagnostics: &[Diagnostic],
    out: &mut dyn WriteColor,
) -> Result<(), Error> {
    let files = Quotable { sources, texts: RefCell::default() };
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    for diagnostic in diagnostics {
        let severity = match diagnostic.severity {
            Severity::Error => drawn::Severity::Error,
            Severity::Warning => drawn::Severity::Warning,
        };
        let mut picture = drawn::Diagnostic::new(severity).with_message(diagnostic.headline());
        for (number, (span, text)) in diagnostic.labels.iter().enumerate() {
            let span = sources.visible(*span);
            let index = sources.index_of(span.start);
            let file = sources.file(span);
            let line = files.line_range(index, file.line(span.start) as usize - 1)?;
            if line.len() > LONGEST_QUOTED_LINE {
                picture.notes.push(format!("at {} {text}", place(sources, span)).trim().into());
                continue;
            }
            // The first line of a long construct is enough to find it.
            let range = file.local(span);
            let line_end = line.start + file.bytes[line].trim_ascii_end().len();
            let range = range.start..range.end.min(line_end).max(range.start);
            let style =
                if number == 0 { drawn::LabelStyle::Primary } else { drawn::LabelStyle::Secondary };
            picture.labels.push(drawn::Label::new(style, index, range).with_message(text));
        }
        picture.notes.extend(diagnostic.notes.iter().cloned());
        term::emit_to_write_style(out, &config, &files, &picture)?;
    }
    Ok(())
}

/// The sources as text that is safe to show, with every offset kept.
struct Quotable<'a> {
    sources: &'a Sources,
    texts: RefCell<FxHashMap<usize, Rc<str>>>,
}

fn printable(bytes: &[u8]) -> Rc<str> {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let hidden = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace();
        text.extend(chunk.valid().chars().map(|c| if hidden(c) { '?' } else { c }));
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text.into()
}

impl<'a> Files<'a> for Quotable<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = Rc<str>;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.sources.get(id).name)
    }

    fn source(&'a self, id: usize) -> Result<Rc<str>, Error> {
        let mut texts = self.texts.borrow_mut();
        Ok(texts.entry(id).or_insert_with(|| printable(&self.sources.get(id).bytes)).clone())
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, Error> {
        let file = self.sources.get(id);
        Ok(file.line(file.span(offset..offset).start) as usize - 1)
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, Error> {
        let file = self.sources.get(id);
        let start = |line: usize| file.line_starts().get(line).map(|&at| at as usize);
        let end = file.bytes.len();
        Ok(start(line).unwrap_or(end)..start(line + 1).unwrap_or(end))
    }
}
