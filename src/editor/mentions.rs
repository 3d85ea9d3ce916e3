//! All words that a rename has to change.
//!
//! The tree tells what most words mean, in the model and, once they are woven, in advice. One word can mean
//! several things, as in a macro that two processes call, and those are then renamed together. Other
//! words are in no tree: those of pointcuts, of embedded C, and of text that an `#if` leaves out. They are
//! told by where they stand.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::navigation::links;
use super::{Analysis, Settings};
use crate::aspect::{Expression, Form, Item, ItemKind};
use crate::promela::{Kind, Node, code_words, words};
use crate::semantics::Model;
use crate::source::{Loader, Severity, Span};

/// The words of one analysis that are spelt as one name.
pub struct Mentions<'a> {
    analysis: &'a Analysis,
    name: &'a [u8],
    /// The woven models come after the plain one.
    models: Vec<Rc<Model>>,
    /// Each word in a tree, with the declarations or labels that it means.
    meanings: BTreeMap<Span, BTreeSet<Span>>,
    /// The process or typedef that each of those is in.
    owners: BTreeMap<Span, (Kind, Span)>,
    /// The files of the model, also those that only an `#if` that fails includes.
    model_files: Vec<Span>,
}

/// What is the same before and after a sound rename.
#[derive(PartialEq)]
pub struct Shape {
    pub errors: usize,
    definitions: Vec<Vec<Option<u32>>>,
    matches: Vec<Vec<u32>>,
}

impl<'a> Mentions<'a> {
    pub fn new(
        analysis: &'a Analysis,
        name: &'a [u8],
        loader: &dyn Loader,
        settings: &Settings,
    ) -> Self {
        let sources = &analysis.store.sources;
        let woven = analysis.woven_models(loader, settings).into_iter().map(|(_, woven)| woven);
        let models = Vec::from_iter(analysis.model.clone().into_iter().chain(woven));
        let mut meanings = BTreeMap::<_, BTreeSet<_>>::new();
        let mut owners = BTreeMap::new();
        for (mention, defined) in models.iter().flat_map(|model| links(model)) {
            let (Some(word), Some(definition)) = (mention.name_span(), defined.name_span()) else {
                continue;
            };
            let (word, definition) = (sources.visible(word), sources.visible(definition));
            // A parameter of an inline stays in the tree if its argument has the same name.
            if sources.text(word) == name && analysis.inline_parameter(word).is_none() {
                meanings.entry(word).or_default().insert(definition);
                let owner = defined
                    .ancestors()
                    .find(|outer| outer.kind().is_process() || outer.is(Kind::Typedef));
                owners.extend(
                    owner.map(|owner| (definition, (owner.kind(), sources.visible(owner.span())))),
                );
            }
        }
        let model_files = analysis.model_files(loader, settings);
        Self { analysis, name, models, meanings, owners, model_files }
    }

    pub fn shape(&self, loader: &dyn Loader, settings: &Settings) -> Shape {
        let analysis = self.analysis;
        analysis.seek_mistakes(loader, settings);
        let definitions = |model: &Rc<Model>| {
            let nodes = model.code.root().subtree();
            nodes.map(|node| model.definition(node).map(|defined| defined.id.0)).collect()
        };
        let matches =
            analysis.selections.iter().flat_map(|selections| selections.placed()).flatten();
        Shape {
            errors: analysis
                .all_diagnostics()
                .filter(|one| one.severity == Severity::Error)
                .count(),
            definitions: self.models.iter().map(definitions).collect(),
            matches: matches.map(|own| own.points.iter().map(|point| point.0).collect()).collect(),
        }
    }

    /// Whether the word is the name of a label.
    pub fn is_label(&self, word: Span) -> bool {
        let mut links = self.models.iter().flat_map(|model| links(model));
        links.any(|(mention, defined)| {
            defined.is(Kind::Label)
                && mention.name_span().map(|own| self.analysis.store.sources.visible(own))
                    == Some(word)
        })
    }

    /// Whether it is the name of a variable, a field or a label, or of a parameter of an inline or a macro.
    pub fn is_local(&self, word: Span) -> bool {
        self.meanings.contains_key(&word) || self.parameter_scope(word).is_some()
    }

    /// All words that mean what `word` does.
    pub fn of(&self, word: Span) -> BTreeSet<Span> {
        let analysis = self.analysis;
        if let Some(found) = analysis.described.references(word) {
            return found.into_iter().collect();
        }
        if let Some(scope) = self.parameter_scope(word) {
            return self.words(scope, false).collect();
        }
        if let Some(defined) = analysis.aspect_definition(word) {
            let files = analysis.files.iter().filter(|file| analysis.is_in_aspect(**file));
            let words = files.flat_map(|file| self.words(*file, true));
            return words
                .filter(|other| analysis.aspect_definition(*other) == Some(defined))
                .collect();
        }
        let word = self.meant_by_place(word).unwrap_or(word);
        // A pointcut means the variable of that name, if there is only one.
        let is_pattern = !self.meanings.contains_key(&word)
            && analysis.definitions(word).iter().all(|defined| self.meanings.contains_key(defined));
        let start = if is_pattern { self.meanings.keys().copied().collect() } else { vec![word] };
        let group = self.group(start.first().copied().unwrap_or(word));
        let is_meant =
            |other: &Span| self.meanings.get(other).is_some_and(|own| !own.is_disjoint(&group));
        if !start.iter().all(|other| is_meant(other) || group.is_empty()) {
            return BTreeSet::new();
        }
        let linked = self.meanings.keys().copied().filter(is_meant);
        linked.chain(self.loose_words(&group)).collect()
    }

    /// The declaration that a word of the model means by where it stands, if it is in no tree.
    fn meant_by_place(&self, word: Span) -> Option<Span> {
        if self.meanings.contains_key(&word) || self.analysis.is_in_aspect(word) {
            return None;
        }
        let mut declarations = self.meanings.values().flatten().copied();
        declarations.find(|declaration| self.is_in_scope(word, &BTreeSet::from([*declaration])))
    }

    /// The definitions that `word` means, and all that share a word with those.
    fn group(&self, word: Span) -> BTreeSet<Span> {
        let mut group = self.meanings.get(&word).cloned().unwrap_or_default();
        loop {
            let size = group.len();
            for own in self.meanings.values().filter(|own| own.len() > 1) {
                if !own.is_disjoint(&group) {
                    group.extend(own);
                }
            }
            if group.len() == size {
                return group;
            }
        }
    }

    /// The words in no tree that mean one of `group`. Without any, they mean a proctype, a macro or the like.
    fn loose_words(&self, group: &BTreeSet<Span>) -> Vec<Span> {
        let analysis = self.analysis;
        let is_only_meaning =
            group.is_empty() || self.meanings.values().all(|own| own.is_subset(group));
        let is_loose = |word: &Span| {
            !self.meanings.contains_key(word) && self.parameter_scope(*word).is_none()
        };
        let mut found = Vec::new();
        for &file in &self.model_files {
            let words = self
                .words(file, false)
                .chain(analysis.words_for_c(file, self.name, group.is_empty()))
                .filter(is_loose)
                .filter(|word| !self.is_in_directive_name(*word));
            found.extend(words.filter(|word| is_only_meaning || self.is_in_scope(*word, group)));
        }
        for item in analysis.aspects.modules.items() {
            let words = texts_about_model(analysis, item)
                .into_iter()
                .flat_map(|text| self.words(text, false));
            let words = Vec::from_iter(
                words.filter(is_loose).filter(|word| analysis.aspect_definition(*word).is_none()),
            );
            if !words.is_empty() && (is_only_meaning || self.selects(item, group)) {
                found.extend(words);
            }
        }
        found
    }

    fn words(&self, within: Span, with_strings: bool) -> impl Iterator<Item = Span> {
        self.analysis.occurrences_of(within, self.name, with_strings)
    }

    /// The text of its line before a word.
    fn before(&self, word: Span) -> &[u8] {
        let file = self.analysis.store.sources.file(word);
        &file.bytes[file.line_starts()[file.line(word.start) as usize - 1] as usize
            ..file.local(word).start]
    }

    /// Whether it is the name of a directive, or a part of `#include <name>`.
    fn is_in_directive_name(&self, word: Span) -> bool {
        let rest = self.before(word).trim_ascii().strip_prefix(b"#").map(<[u8]>::trim_ascii);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"include"))
    }

    fn is_in_scope(&self, word: Span, group: &BTreeSet<Span>) -> bool {
        let before = self.before(word).trim_ascii_end();
        let is_field =
            before.ends_with(b".") && !before.ends_with(b"now.") && !before.ends_with(b"..");
        let owner_around = self.owners.iter().find(|(_, (_, owner))| owner.contains(word));
        let is_of_kind = |definition: &Span| {
            self.owners.get(definition).map(|(kind, _)| *kind) == is_field.then_some(Kind::Typedef)
        };
        match owner_around {
            Some((definition, _)) if !is_field => group.contains(definition),
            _ if is_field && let Some(owner) = self.structure_before(before) => {
                group.iter().any(|definition| owner.contains(*definition))
            }
            _ => group.iter().any(is_of_kind),
        }
    }

    /// The typedef of the variable or field that `text` ends in, as `now.a[i].` does.
    fn structure_before(&self, text: &[u8]) -> Option<Span> {
        let text = text.strip_suffix(b".")?;
        let end = if text.ends_with(b"]") { memchr::memrchr(b'[', text)? } else { text.len() };
        let name = self.analysis.store.symbols.find(&text[words(&text[..end]).last()?])?;
        let model = self.models.last()?;
        let mut namesakes =
            model.code.root().subtree_of(&[Kind::Decl]).filter(|decl| decl.name() == Some(name));
        let typedef = namesakes.find_map(|decl| model.names().structure(decl))?;
        Some(self.analysis.store.sources.visible(typedef.span()))
    }

    /// Whether each match of an item, or else of all, that has this name has it as one of `group`.
    fn selects(&self, item: &Item, group: &BTreeSet<Span>) -> bool {
        let sources = &self.analysis.store.sources;
        let mut marks = self.analysis.marks(sources.file(item.head).content());
        if marks.iter().any(|mark| mark.head == item.head) {
            marks.retain(|mark| mark.head == item.head);
        }
        let meanings_at = |point: &Node<'_>| {
            let words = point.subtree().filter_map(Node::name_span);
            Vec::from_iter(words.filter_map(|word| self.meanings.get(&word)))
        };
        let points = marks.iter().flat_map(|mark| &mark.points);
        let mut with_name = points.map(meanings_at).filter(|all| !all.is_empty()).peekable();
        with_name.peek().is_some()
            && with_name.all(|all| all.iter().any(|own| own.is_subset(group)))
    }

    /// The definition of the inline or the macro that has `word` as a parameter.
    fn parameter_scope(&self, word: Span) -> Option<Span> {
        let analysis = self.analysis;
        if let Some((_, inline)) = analysis.inline_parameter(word) {
            return Some(inline);
        }
        let name = analysis.store.symbols.find(self.name)?;
        let mut macros = analysis.model.as_ref()?.code.preprocessed.macros.definitions();
        macros.find_map(|defined| {
            let whole = Span::new(defined.span.end, defined.body.last()?.site.end);
            (defined.parameters.as_ref()?.contains(&name) && whole.contains(word)).then_some(whole)
        })
    }
}

/// The parts of an item that are Promela, or patterns for its names.
fn texts_about_model(analysis: &Analysis, item: &Item) -> Vec<Span> {
    let mut texts = Vec::new();
    let mut expressions = Vec::new();
    match &item.kind {
        ItemKind::Advice { pointcut, code, .. } | ItemKind::Provided { pointcut, code, .. } => {
            expressions.push(pointcut);
            texts.push(*code);
        }
        ItemKind::Declare { pointcut, code, .. } => {
            expressions.extend(pointcut);
            texts.push(*code);
        }
        ItemKind::Reachable { pointcut, code } => {
            expressions.extend(pointcut);
            texts.extend(code);
        }
        ItemKind::Define { name, value } => {
            expressions.extend(value);
            texts.push(*name);
        }
        ItemKind::Pointcut { value, .. } | ItemKind::Rule { pointcut: value, .. } => {
            expressions.push(value)
        }
        ItemKind::Parameter { default, .. } => expressions.extend(default),
        ItemKind::Import { arguments, .. } => {
            expressions.extend(arguments.iter().map(|(_, value)| value))
        }
        ItemKind::Undefine(text) | ItemKind::Assume(text) => texts.push(*text),
        ItemKind::Search(_) | ItemKind::Expect(_) => texts.extend(last_operand(analysis, item)),
        ItemKind::Model(_) | ItemKind::Accept(_) => {}
    }
    while let Some(expression @ Expression { form, .. }) = expressions.pop() {
        match form {
            Form::Text | Form::Regex | Form::Code | Form::Bare => texts.push(expression.content()),
            Form::Call { name, .. } if name == "file" => {}
            Form::Call { arguments, .. } | Form::Chain(_, arguments) => {
                expressions.extend(arguments)
            }
            Form::Not(inner) => expressions.push(inner),
            Form::Parameter(_) => {}
        }
    }
    texts
}

/// The claim of a `search` item, or the text that an `expect` item quotes.
fn last_operand(analysis: &Analysis, item: &Item) -> Option<Span> {
    let text = analysis.store.sources.text(item.whole);
    let start = match item.kind {
        ItemKind::Search(_) => {
            code_words(text, false).find(|word| &text[word.clone()] == b"claim")?.end
        }
        _ => memchr::memchr(b'"', text)? + 1,
    };
    Some(Span::new(item.whole.start + start as u32, item.whole.end))
}
