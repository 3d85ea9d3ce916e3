//! The one rule for patterns: valid Promela means itself, and anything else is a regular expression.

use regex::{Regex, RegexBuilder};

use super::subject::Subject;
use crate::promela::{Kind, canonical, is_valid};
use crate::semantics::Place;

/// With neither a literal nor a regular expression, it matches anything.
pub struct Matcher {
    literal: Option<String>,
    regex: Option<Regex>,
    part: Option<Place>,
}

impl Matcher {
    /// The error says what is wrong with the regular expression.
    pub fn new(subject: Subject, text: &str) -> Result<Self, String> {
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
        let literal = if matches!(subject, Subject::Format | Subject::File) {
            text.to_owned()
        } else {
            canonical(text)
        };
        let is_part = regex.is_none() && literal.contains(['[', '.']);
        let part = is_part.then(|| Place::parse(&literal));
        Ok(Self { literal: Some(literal), regex, part })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.literal.as_ref().is_some_and(|literal| *literal == canonical(text))
            || self.matches_regex(text)
    }

    /// For text in which blanks and parentheses count.
    pub fn matches_exactly(&self, text: &str) -> bool {
        self.literal.as_deref() == Some(text) || self.matches_regex(text)
    }

    fn matches_regex(&self, text: &str) -> bool {
        self.regex.as_ref().map_or(self.literal.is_none(), |regex| regex.is_match(text))
    }

    /// The element or field that the pattern names, if it names one.
    pub fn part(&self) -> Option<&Place> {
        self.part.as_ref()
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
