//! From a name to its definition, and back.
//!
//! Variables, fields and labels are followed through the tree, as their meaning depends on the place.
//! Every other name of a model has one meaning, so its words are its references, even in a directive.

use super::Analysis;
use crate::aspect::{Item, ItemKind};
use crate::promela::{Kind, Meaning, Node, code_words, words};
use crate::semantics::Model;
use crate::source::Span;

/// Each mention of a variable, field or label, with its definition. A definition mentions itself.
pub(super) fn links(model: &Model) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    model.code.root().subtree().filter_map(|node| {
        let defined =
            if node.is(Kind::Index) { node } else { model.definition(node).unwrap_or(node) };
        matches!(defined.kind(), Kind::Decl | Kind::Label).then_some((node, defined))
    })
}

fn linked_spans(model: &Model) -> impl Iterator<Item = (Span, Span)> {
    links(model).filter_map(|(mention, defined)| mention.name_span().zip(defined.name_span()))
}

fn sorted(spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
    let mut spans: Vec<Span> = spans.into_iter().collect();
    spans.sort_unstable();
    spans.dedup();
    spans
}

impl Analysis {
    pub fn word_at(&self, cursor: Span) -> Option<Span> {
        let file = self.store.sources.file(cursor);
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let (before, after) = file.bytes.split_at(file.local(cursor).start);
        let range = before.len() - before.iter().rev().take_while(is_word).count()
            ..before.len() + after.iter().take_while(is_word).count();
        (!range.is_empty()).then(|| file.span(range))
    }

    pub(super) fn is_in_aspect(&self, span: Span) -> bool {
        let file = self.store.sources.file(span).content();
        self.aspects.modules.items().any(|item| file.contains(item.head))
    }

    /// An empty span stands for a whole file.
    pub fn definitions(&self, cursor: Span) -> Vec<Span> {
        if let Some(file) = self.named_file(cursor) {
            return vec![Span::new(file.start, file.start)];
        }
        let Some(word) = self.word_at(cursor) else { return Vec::new() };
        if let Some(defined) = self.described.definition(word) {
            return vec![defined];
        }
        if let Some(defined) = self.aspect_definition(word) {
            return vec![defined];
        }
        if let Some((parameter, _)) = self.inline_parameter(word) {
            return vec![parameter];
        }
        let all_links = self.model.as_deref().into_iter().flat_map(linked_spans);
        let linked =
            sorted(all_links.filter(|(mention, _)| *mention == word).map(|(_, defined)| defined));
        if linked.is_empty() {
            self.definitions_by_name(self.store.sources.text(word))
        } else {
            linked
        }
    }

    /// The file that an `import`, a `model` item or an `#include` names.
    fn named_file(&self, cursor: Span) -> Option<Span> {
        let sources = &self.store.sources;
        let modules = &self.aspects.modules;
        if let Some(item) = modules.items().find(|item| item.whole.contains(cursor)) {
            return match &item.kind {
                ItemKind::Import { source, .. } if source.span.contains(cursor) => {
                    modules.imported_by(item.head)
                }
                ItemKind::Model(_) => self.model.as_ref().map(|model| model.code.source),
                _ => None,
            };
        }
        let file = sources.file(cursor);
        let rest = &file.bytes[file.line_starts()[file.line(cursor.start) as usize - 1] as usize..];
        let line =
            String::from_utf8_lossy(rest.split(|byte| matches!(byte, b'\n' | b'\r')).next()?);
        let name = line
            .trim_start()
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("include")?
            .split(['"', '<', '>'])
            .nth(1)?;
        let beside = file.path.parent()?.join(name);
        let with = |fits: &dyn Fn(&std::path::Path) -> bool| {
            self.files.iter().copied().find(|&text| fits(&sources.file(text).path))
        };
        with(&|path| path == beside).or_else(|| with(&|path| path.ends_with(name)))
    }

    /// The pointcut or parameter of this name, in the nearest file that has one.
    pub(super) fn aspect_definition(&self, word: Span) -> Option<Span> {
        let sources = &self.store.sources;
        let modules = &self.aspects.modules;
        let sets = |item: &&Item| match &item.kind {
            ItemKind::Import { arguments, .. } => arguments.iter().any(|(name, _)| *name == word),
            _ => false,
        };
        let nearest_file = modules
            .items()
            .find(sets)
            .and_then(|item| modules.imported_by(item.head))
            .unwrap_or(sources.file(word).content());
        let before = sources.text(Span::new(
            word.start.saturating_sub(2).max(sources.file(word).content().start),
            word.start,
        ));
        let is_code = modules.items().any(|item| match &item.kind {
            ItemKind::Advice { code, .. }
            | ItemKind::Declare { code, .. }
            | ItemKind::Provided { code, .. } => code.contains(word),
            ItemKind::Assume(code) | ItemKind::Reachable { code: Some(code), .. } => {
                code.contains(word)
            }
            _ => false,
        });
        if !self.is_in_aspect(word)
            || before.ends_with(b"\"")
            || (is_code && !before.contains(&b'$'))
        {
            return None;
        }
        let names = modules.items().filter_map(|item| match item.kind {
            ItemKind::Pointcut { name, .. } => Some(name),
            ItemKind::Parameter { name, .. } => {
                Some(name).filter(|name| nearest_file.contains(*name))
            }
            _ => None,
        });
        let found = names.filter(|name| sources.text(*name) == sources.text(word));
        found.min_by_key(|name| !nearest_file.contains(*name))
    }

    /// If `word` is a parameter of the inline that it is in: where that is listed, and the whole inline.
    pub(super) fn inline_parameter(&self, word: Span) -> Option<(Span, Span)> {
        let store = &self.store;
        let code = &self.model.as_ref()?.code;
        let name = store.symbols.find(store.sources.text(word))?;
        code.stream.vocabulary.names().find_map(|(_, meaning)| {
            let Meaning::Inline(inline) = meaning else { return None };
            let whole = Span::new(
                inline.span.end,
                store.origins.spelling(inline.body.last()?.origin).end.max(inline.span.end),
            );
            if !whole.contains(word) || !inline.parameters.contains(&name) {
                return None;
            }
            Some((self.occurrences(whole, word, false).next()?, whole))
        })
    }

    fn definitions_by_name(&self, text: &[u8]) -> Vec<Span> {
        let sources = &self.store.sources;
        let Some((model, name)) = self.model.as_ref().zip(self.store.symbols.find(text)) else {
            return Vec::new();
        };
        let code = &model.code;
        let inline = match code.stream.vocabulary.get(name, u32::MAX) {
            Some(Meaning::Inline(inline)) => Some(inline.span),
            _ => None,
        };
        let defines = |node: &Node<'_>| {
            node.name() == Some(name)
                && (node.kind().is_process()
                    || matches!(
                        node.kind(),
                        Kind::Decl | Kind::Label | Kind::Symbol | Kind::Typedef | Kind::Ltl
                    ))
        };
        let defined = code.preprocessed.macros.get(name, u32::MAX).map(|defined| defined.span);
        let in_model = sorted(
            code.root()
                .subtree()
                .filter(defines)
                .filter_map(Node::name_span)
                .chain(inline)
                .chain(defined),
        );
        // In `declare`, the first mention of a name is as a rule its definition.
        let declared =
            self.aspects.globals.iter().chain(self.aspects.locals.iter().map(|local| &local.code));
        let mentions = declared.flat_map(|template| {
            let start = template.span.start;
            words(sources.text(template.span))
                .map(move |word| Span::new(start + word.start as u32, start + word.end as u32))
        });
        let first =
            || mentions.into_iter().find(|word| sources.text(*word) == text && !name.is_keyword());
        if in_model.is_empty() { first().into_iter().collect() } else { in_model }
    }

    fn occurrences(
        &self,
        within: Span,
        word: Span,
        with_strings: bool,
    ) -> impl Iterator<Item = Span> {
        self.occurrences_of(within, self.store.sources.text(word), with_strings)
    }

    /// Where `within` has the word `wanted`.
    pub fn occurrences_of(
        &self,
        within: Span,
        wanted: &[u8],
        with_strings: bool,
    ) -> impl Iterator<Item = Span> {
        let text = self.store.sources.text(within);
        let found =
            code_words(text, with_strings).filter(move |word| text[word.clone()] == *wanted);
        found.map(move |word| {
            Span::new(within.start + word.start as u32, within.start + word.end as u32)
        })
    }

    /// All mentions of what `cursor` is on, its definitions among them.
    pub fn references(&self, cursor: Span) -> Vec<Span> {
        let Some(word) = self.word_at(cursor) else { return Vec::new() };
        if let Some(found) = self.described.references(word) {
            return sorted(found);
        }
        if let Some((_, inline)) = self.inline_parameter(word) {
            return self.occurrences(inline, word, false).collect();
        }
        let text = self.store.sources.text(word);
        let defined = self.definitions(cursor);
        if defined.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (mention, target) in self.model.as_deref().into_iter().flat_map(linked_spans) {
            if defined.contains(&target) && self.store.sources.text(mention) == text {
                found.push(mention);
            }
        }
        // Where the tree has no links for a name of the model, each such word is a mention.
        let searches_model =
            found.is_empty() && defined.iter().any(|&span| !self.is_in_aspect(span));
        for &file in &self.files {
            let is_aspect = self.is_in_aspect(file);
            if is_aspect || searches_model {
                found.extend(self.occurrences(file, word, is_aspect));
            }
        }
        sorted(found)
    }
}
