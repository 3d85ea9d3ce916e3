//! The places in a file from which a check can be started.

use super::{Analysis, Language};
use crate::aspect::ItemKind;
use crate::promela::code_words;
use crate::semantics::claims;
use crate::source::Span;

/// It stays the same while the lines of its file move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checkable {
    /// The goal, the model, the description or the whole suite.
    File,
    /// A formula or a never claim, by its number among those of the file.
    Claim(usize),
    /// A check of a suite, by its name.
    Entry(String),
}

impl Analysis {
    /// Those that get a lens, each with its place, in order.
    pub fn checkables(&self, language: Language, file: Span) -> Vec<(Checkable, Span)> {
        let claims = self.claims_in(language, file).into_iter().enumerate();
        let claims = claims.map(|(number, span)| (Checkable::Claim(number), span));
        match language {
            Language::Promela => claims.collect(),
            Language::Aspect => {
                // An imported file is checked as a part of its goal.
                let first = self.aspects.modules.items().find(|item| file.contains(item.head));
                let is_imported = |head| {
                    self.aspects
                        .modules
                        .at(&self.store.sources, head)
                        .is_some_and(|own| self.aspects.modules.is_imported(own))
                };
                let goal = first.filter(|first| self.model.is_some() && !is_imported(first.head));
                goal.map(|first| (Checkable::File, first.head)).into_iter().chain(claims).collect()
            }
            Language::Description => Vec::new(),
            Language::Suite => self
                .entries
                .iter()
                .map(|(name, span)| (Checkable::Entry(name.clone()), *span))
                .collect(),
        }
    }

    /// What a check at `cursor` is of: the claim that starts on its line, the entry that it is in, or else
    /// the file.
    pub fn checkable_at(&self, language: Language, file: Span, cursor: Span) -> (Checkable, Span) {
        let line = |span: Span| self.store.sources.file(span).line(span.start);
        let is_meant = |(checkable, span): &(Checkable, Span)| match checkable {
            Checkable::File => true,
            // A goal of one line has its lens and that of its formula at different columns.
            Checkable::Claim(_) => line(*span) == line(cursor) && span.start <= cursor.start,
            Checkable::Entry(_) => span.start <= cursor.start,
        };
        let meant = self.checkables(language, file).into_iter().rfind(is_meant);
        meant.unwrap_or((Checkable::File, Span::new(file.start, file.start)))
    }

    fn claims_in(&self, language: Language, file: Span) -> Vec<Span> {
        let Some(model) = &self.model else { return Vec::new() };
        if language == Language::Promela {
            let sites = claims(&model.code).into_iter().map(|(_, claim)| claim.site());
            return sites.filter(|site| file.contains(*site)).collect();
        }
        let mut spans = Vec::new();
        for item in self.aspects.modules.items().filter(|item| file.contains(item.head)) {
            let ItemKind::Declare { code, pointcut: None, .. } = item.kind else { continue };
            let text = self.store.sources.text(code);
            for word in code_words(text, false)
                .filter(|word| matches!(&text[word.clone()], b"ltl" | b"never"))
            {
                spans.push(Span::new(code.start + word.start as u32, code.start + word.end as u32));
            }
        }
        spans
    }
}
