use rustc_hash::FxHashSet;

use super::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first label is the diagnostic's position.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// A misspelt word under one of the labels, and what may have been meant.
    pub respelling: Option<Box<(String, Vec<String>)>>,
    /// The name by which a warning can be allowed.
    pub rule: Option<&'static str>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity: Severity::Error,
            message,
            labels: Vec::new(),
            notes: Vec::new(),
            respelling: None,
            rule: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    /// Each copy of advice can be a text of its own, and one mistake in it should be told once.
    pub fn made_visible(mut self, sources: &Sources) -> Self {
        for (span, _) in &mut self.labels {
            *span = sources.visible(*span);
        }
        self
    }

    /// Where in `file` the misspelt word stands, and what may have been meant.
    pub fn misspelt_word(&self, sources: &Sources, file: Span) -> Option<(Span, &[String])> {
        let (word, spellings) = self.respelling.as_deref()?;
        let mut labels: Vec<Span> = self
            .labels
            .iter()
            .map(|(span, _)| sources.visible(*span))
            .filter(|span| file.contains(*span))
            .collect();
        labels.sort_by_key(|span| span.range().len());
        let find = |span: Span| {
            let text = sources.text(span);
            let is_part = |byte: Option<&u8>| {
                byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            };
            let start = memchr::memmem::rfind_iter(text, word)
                .find(|&at| !is_part(text[..at].last()) && !is_part(text.get(at + word.len())))?;
            Some(Span::new(span.start + start as u32, span.start + (start + word.len()) as u32))
        };
        labels.into_iter().find_map(find).map(|span| (span, &spellings[..]))
    }

    /// Adds a "did you mean" note when one of `known` is close to `name`.
    pub fn suggest<T: AsRef<str>>(self, name: &str, known: impl IntoIterator<Item = T>) -> Self {
        let close = nearest(name, known);
        let Some(note) = close.first().map(|closest| format!("did you mean `{closest}`?")) else {
            return self;
        };
        Self { respelling: Some((name.to_owned(), close).into()), ..self.note(note) }
    }
}

/// Those of `known` that could be what a misspelt `name` meant, closest first.
pub fn nearest<T: AsRef<str>>(name: &str, known: impl IntoIterator<Item = T>) -> Vec<String> {
    let allowed = name.len().div_ceil(3).min(4);
    let folded = name.to_lowercase();
    let mut close: Vec<(usize, String)> = known
        .into_iter()
        .filter(|other| other.as_ref() != name)
        .filter(|other| other.as_ref().len().abs_diff(name.len()) <= allowed && name.len() < 200)
        .map(|other| {
            let other = other.as_ref();
            (strsim::osa_distance(&folded, &other.to_lowercase()), other.to_owned())
        })
        .filter(|(distance, _)| *distance <= allowed && *distance < name.len())
        .collect();
    close.sort();
    close.dedup();
    close.into_iter().map(|(_, other)| other).collect()
}

/// What a run has to say, in the order found.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: FxHashSet<(String, [Option<Span>; 2])>,
    errors: usize,
}

impl Diagnostics {
    /// One mistake in advice would otherwise be reported at each of its join points, so a repeat
    /// of a message at one position is dropped.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.push_about(None, diagnostic);
    }

    /// The same, but a repeat about another `subject` counts as new.
    pub fn push_about(&mut self, subject: Option<Span>, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        let position = diagnostic.labels.first().map(|(span, _)| *span);
        if self.seen.insert((diagnostic.message.clone(), [position, subject])) {
            self.list.push(diagnostic);
        }
    }

    /// The value, or `None` with the error kept.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    /// The same, for a result that can have several errors.
    pub fn keep_all<T>(&mut self, result: Result<T, Vec<Diagnostic>>) -> Option<T> {
        result.map_err(|diagnostics| self.extend(diagnostics)).ok()
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Changes each diagnostic without changing its severity.
    pub fn amend(&mut self, mut change: impl FnMut(&mut Diagnostic)) {
        for diagnostic in &mut self.list {
            change(diagnostic);
        }
    }

    pub fn list(&self) -> &[Diagnostic] {
        &self.list
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<T: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: T) {
        for diagnostic in diagnostics {
            self.push(diagnostic);
        }
    }
}
