//! The one rule for patterns: valid Promela means itself, and anything else is a regular expression.
//!
//! Alternatives are taken apart first, so that the rule holds for each: in `n|a[1]`, the second is an
//! element of an array, and no class of characters.

use std::cell::{LazyCell, RefCell};

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::subject::{Fit, Subject};
use crate::promela::{Kind, NodeId, canonical, is_valid};
use crate::semantics::Place;

pub struct Matcher {
    /// There is one for each alternative. With several, a last one stands for the text as a whole.
    terms: Vec<Term>,
    /// This tells how the channels fit that each variable of the model can hold, as those may be many.
    pub(super) held_fits: RefCell<FxHashMap<NodeId, Option<Fit>>>,
}

impl Matcher {
    fn of(terms: Vec<Term>) -> Self {
        Self { terms, held_fits: RefCell::default() }
    }

    /// The error says what is wrong with the regular expression.
    pub fn new(subject: Subject, text: &str) -> Result<Self, String> {
        let alternatives = alternatives(subject, text);
        if alternatives.is_empty() {
            return Ok(Self::of(vec![Term::new(subject, text)?]));
        }
        let terms = alternatives.into_iter().map(|alternative| Term::new(subject, alternative));
        let mut terms: Vec<Term> = terms.collect::<Result<_, _>>()?;
        terms.push(Term::verbatim(subject, text));
        Ok(Self::of(terms))
    }

    /// It matches only the text itself, as a format or a message can hold a `|` of its own.
    pub fn verbatim(subject: Subject, text: &str) -> Self {
        Self::of(vec![Term::verbatim(subject, text)])
    }

    pub fn matches(&self, text: &str) -> bool {
        let canonical = LazyCell::new(|| canonical(text));
        self.terms.iter().any(|term| {
            term.literal.as_ref().is_some_and(|literal| *literal == *canonical)
                || term.matches_regex(text)
        })
    }

    /// For text in which blanks and parentheses count.
    pub fn matches_exactly(&self, text: &str) -> bool {
        self.terms
            .iter()
            .any(|term| term.literal.as_deref() == Some(text) || term.matches_regex(text))
    }

    /// The elements and fields that the pattern names.
    pub fn parts(&self) -> impl Iterator<Item = &Place> {
        self.terms.iter().filter_map(|term| term.part.as_ref())
    }
}

/// The alternatives of a pattern. There are none if it is to be read as a whole.
pub fn alternatives(subject: Subject, text: &str) -> Vec<&str> {
    // A flag such as `(?i)` holds for all that follows it.
    let has_flags = text.split("(?").skip(1).any(|group| !group.starts_with(':'));
    if !text.contains('|') || has_flags || (subject == Subject::Text && is_valid(text, 1, |_| true))
    {
        return Vec::new();
    }
    let mut rest = text;
    while !subject.is_plain_text() && is_one_group(rest) {
        rest = &rest[1..rest.len() - 1];
    }
    let mut found = Vec::new();
    while let Some(end) = end_of_alternative(subject, rest) {
        found.push(&rest[..end]);
        rest = &rest[end + 1..];
    }
    if found.is_empty() {
        return found;
    }
    found.push(rest);
    if !subject.is_plain_text() {
        found = found.into_iter().map(str::trim).collect();
    }
    // Alone, an empty one would match anything.
    found.retain(|alternative| !alternative.is_empty());
    found
}

/// Whether the text starts with a plain `(`, and ends with the `)` of that.
fn is_one_group(text: &str) -> bool {
    let first_outside = outside_brackets(text).next();
    text.starts_with('(') && !text.starts_with("(?") && first_outside == Some(text.len() - 1)
}

/// The offset of the `|` that ends the first alternative.
fn end_of_alternative(subject: Subject, text: &str) -> Option<usize> {
    if let Some(marked) = text.trim_start().strip_prefix('/') {
        let start = text.len() - marked.len();
        let is_closed = |end: &usize| {
            let rest = text[start..*end].trim_end().strip_suffix('/');
            rest.is_some_and(|expression| !expression.ends_with('\\'))
        };
        let end = outside_brackets(text).filter(|&at| text.as_bytes()[at] == b'|').find(is_closed);
        if end.is_some() || marked.ends_with('/') {
            return end;
        }
    }
    let bytes = text.as_bytes();
    let takes_operators =
        matches!(subject, Subject::Text | Subject::Value | Subject::Message | Subject::Format);
    let is_doubled = |at: usize| bytes[..at].ends_with(b"|") || bytes[at + 1..].starts_with(b"|");
    outside_brackets(text).find(|&at| bytes[at] == b'|' && !(takes_operators && is_doubled(at)))
}

/// The offset of each byte that is not escaped or quoted, and that leaves no bracket open.
fn outside_brackets(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let mut groups = 0_usize;
    let mut classes = 0_usize;
    let mut next = 0;
    let mut outside = Vec::new();
    for at in 0..bytes.len() {
        if at < next {
            continue;
        }
        match bytes[at..] {
            [b'\\', ..] => next = at + 2,
            [b'\'', b'|', b'\'', ..] => next = at + 3,
            [b'[', ..] => classes += 1,
            [b']', ..] => classes = classes.saturating_sub(1),
            [b'(', ..] if classes == 0 => groups += 1,
            [b')', ..] if classes == 0 => groups = groups.saturating_sub(1),
            _ => {}
        }
        if groups + classes == 0 {
            outside.push(at);
        }
    }
    outside.into_iter()
}

/// With neither a literal nor a regular expression, it matches anything.
struct Term {
    literal: Option<String>,
    regex: Option<Regex>,
    part: Option<Place>,
}

impl Term {
    fn new(subject: Subject, text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Ok(Self { literal: None, regex: None, part: None });
        }
        if let Some(marked) = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            return Ok(Self { literal: None, regex: Some(whole(marked)?), part: None });
        }
        let is_promela = match subject {
            _ if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => true,
            Subject::Format | Subject::File => false,
            Subject::Text => is_valid(text, 1, |_| true),
            _ => is_valid(text, 1, Kind::is_reference),
        };
        // A text that is not Promela still matches itself: a format, a macro call, a list of fields.
        let regex = match (!is_promela).then(|| whole(text)).transpose() {
            Err(_) if subject == Subject::Message && is_valid(text, usize::MAX, |_| true) => None,
            Err(_) if subject == Subject::File => None,
            regex => regex?,
        };
        let literal = Self::verbatim(subject, text).literal;
        let part = literal.as_deref().filter(|text| regex.is_none() && text.contains(['[', '.']));
        Ok(Self { part: part.map(Place::parse), literal, regex })
    }

    fn verbatim(subject: Subject, text: &str) -> Self {
        let literal = if subject.is_plain_text() { text.to_owned() } else { canonical(text) };
        Self { literal: Some(literal), regex: None, part: None }
    }

    fn matches_regex(&self, text: &str) -> bool {
        self.regex.as_ref().map_or(self.literal.is_none(), |regex| regex.is_match(text))
    }
}

fn whole(expression: &str) -> Result<Regex, String> {
    let reason = |error: regex::Error| {
        let text = error.to_string();
        text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    };
    // It is checked alone first, so that `a)|(b` cannot break out of the anchors.
    if expression.contains(['(', ')', '\\', '[']) {
        RegexBuilder::new(expression).build().map_err(reason)?;
    }
    RegexBuilder::new(&format!("^(?:{expression})$")).build().map_err(reason)
}
