//! The texts by which users know a piece of syntax.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::preprocess::Options;
use super::{Code, Kind, Node, Shape, Store};
use crate::source::{NoFiles, Span};

impl Code {
    /// The texts that these lexemes are written as, where a macro or an inline makes them differ
    /// from the lexemes themselves: inside the macro, and as the call that gives exactly them.
    pub fn written(&self, range: Range<u32>) -> impl Iterator<Item = &[u8]> {
        let inner = (!range.is_empty()).then(|| self.store.sources.text(self.span(range.clone())));
        inner.into_iter().chain(self.own_text(range))
    }

    fn own_text(&self, range: Range<u32>) -> Option<&[u8]> {
        let lexemes = self.lexemes(range.clone());
        let first = lexemes.first()?.own;
        let last = lexemes.last()?.own;
        let outside = |index: Option<u32>| {
            self.stream.lexemes.get(index? as usize).filter(|next| !next.is_separator())
        };
        let is_part = outside(range.start.checked_sub(1)).is_some_and(|before| before.own == first)
            || outside(Some(range.end)).is_some_and(|after| after.own == last);
        let span = Span::new(first.start, last.end);
        self.preprocessed.flat.bytes.get(span.range()).filter(|_| !is_part)
    }
}

impl Node<'_> {
    /// Its text as written, on one line, cut short if it is a whole block.
    pub fn summary(self) -> String {
        const LONGEST: usize = 400;
        let text = self.code.store.sources.text(self.span());
        let is_block = self.kind().is_scoped() || self.is_stretch();
        let shown = if is_block { &text[..text.len().min(LONGEST)] } else { text };
        let line = tidy(shown);
        match line.char_indices().nth(60).filter(|_| is_block) {
            Some((cut, _)) => format!("{} ...", line[..cut].trim_end()),
            None => line,
        }
    }
}

/// The text without comments, and with one blank for each run of them outside quotes.
pub fn tidy(mut text: &[u8]) -> String {
    let mut out = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let skipped = match (first, rest) {
            (b'/', _) => comment_length(text).unwrap_or(0),
            (b'\\', [b'\n' | b'\r', ..]) => 2,
            _ => usize::from(first.is_ascii_whitespace()),
        };
        let kept = if skipped > 0 { 0 } else { quoted_length(text).unwrap_or(1) };
        out.extend_from_slice(&text[..kept]);
        if skipped > 0 && out.last().is_some_and(|last| *last != b' ') {
            out.push(b' ');
        }
        text = &text[skipped + kept..];
    }
    String::from_utf8_lossy(out.trim_ascii_end()).into_owned()
}

/// The length of the string or character that `text` starts with.
pub fn quoted_length(text: &[u8]) -> Option<usize> {
    let quote = *text.first().filter(|first| matches!(first, b'"' | b'\''))?;
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Promela text without its blanks and outer parentheses, so that equal texts compare equal.
pub fn canonical(text: &str) -> String {
    let mut bytes = text.as_bytes();
    let mut out = Vec::with_capacity(bytes.len());
    // Where each `(` of the leading run is closed.
    let mut open = Vec::new();
    let mut closers = Vec::new();
    while let [first, ..] = bytes {
        let (part, rest) = bytes.split_at(quoted_length(bytes).unwrap_or(1));
        match first {
            b'(' => open.push(out.len()),
            b')' => closers.extend(open.pop().map(|start| (start, out.len()))),
            _ => {}
        }
        out.extend(part.iter().filter(|_| !first.is_ascii_whitespace()));
        bytes = rest;
    }
    let pairs = closers.iter().rev().enumerate();
    let outer = pairs.take_while(|(depth, pair)| **pair == (*depth, out.len() - 1 - depth)).count();
    String::from_utf8_lossy(&out[outer..out.len() - outer]).into_owned()
}

/// Whether `text` is a list of at most `most` expressions that `fits` accepts.
pub fn is_valid(text: &str, most: usize, fits: impl Fn(Kind) -> bool) -> bool {
    if text.contains(['$', '#']) {
        return false;
    }
    let store = Rc::new(Store::default());
    let statement = format!("printf(\"\", {})", text);
    let source = store.sources.add(Path::new(""), statement.into()).content();
    let Ok(code) =
        Code::read(&store, &NoFiles, &Options::default(), source, &[], Shape::Statements)
    else {
        return false;
    };
    let steps: Vec<Node<'_>> = code.root().steps().collect();
    matches!(steps[..], [only] if only.operands().count() <= most && only.operands().all(|operand| fits(operand.kind())))
}

/// The range of each name and number in `text`.
pub fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut end = 0;
    text.chunk_by(move |left, right| is_word(*left) == is_word(*right)).filter_map(move |chunk| {
        end += chunk.len();
        is_word(chunk[0]).then_some(end - chunk.len()..end)
    })
}

/// The same, outside comments, and outside strings unless `with_strings`.
pub fn code_words(text: &[u8], with_strings: bool) -> impl Iterator<Item = Range<usize>> {
    let mut code_from = 0;
    words(text).filter(move |word| {
        while code_from < word.start {
            let rest = &text[code_from..];
            code_from += comment_length(rest)
                .or_else(|| quoted_length(rest).filter(|_| !with_strings))
                .unwrap_or(1);
        }
        code_from == word.start
    })
}

/// The length of a line without its first comment, all that follows that, and the blanks before it.
pub fn code_length(line: &[u8]) -> usize {
    let mut end = 0;
    while end < line.len() && comment_length(&line[end..]).is_none() {
        end += quoted_length(&line[end..]).unwrap_or(1);
    }
    line[..end].trim_ascii_end().len()
}

/// The length of the comment that `text` starts with.
pub fn comment_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'*', body @ ..] => {
            Some(memchr::memmem::find(body, b"*/").map_or(text.len(), |end| end + 4))
        }
        [b'/', b'/', ..] => Some(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        _ => None,
    }
}
