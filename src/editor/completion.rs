//! What can be typed at a context. The place is told from the text before it, which need not parse.

use std::collections::BTreeMap;

use super::outline::kind_of;
use super::{Analysis, Language, NameKind, description};
use crate::aspect::{
    BUILTINS, ITEM_WORDS, ItemKind, OPERATORS, REASONS, VARIABLES, WarningKind, library,
};
use crate::promela::{Kind, Node, code_words, comment_length, keywords, quoted_length, sym};
use crate::semantics::Model;
use crate::source::Span;

pub struct Completion {
    pub label: String,
    pub kind: NameKind,
    pub detail: String,
}

pub(super) fn completion(
    label: impl Into<String>,
    kind: NameKind,
    detail: impl Into<String>,
) -> Completion {
    Completion { label: label.into(), kind, detail: detail.into() }
}

/// A `name(` that is still open.
struct Call<'a> {
    name: &'a [u8],
    argument: usize,
    is_import: bool,
}

/// What the text before the cursor has opened.
#[derive(Default)]
struct CursorContext<'a> {
    in_comment: bool,
    in_code: bool,
    in_string: bool,
    calls: Vec<Call<'a>>,
    /// The last two words or marks, the last one last.
    recent: [&'a [u8]; 2],
}

fn is_word(byte: &&u8) -> bool {
    byte.is_ascii_alphanumeric() || **byte == b'_'
}

/// A string that is not closed goes to the end of its line.
fn token_length(text: &[u8]) -> usize {
    if let Some(length) = quoted_length(text) {
        length
    } else if text.starts_with(b"\"") {
        memchr::memchr(b'\n', text).unwrap_or(text.len())
    } else if [b"{#", b"#}", b"&&", b"||"].iter().any(|pair| text.starts_with(*pair)) {
        2
    } else {
        text.iter().take_while(is_word).count().max(1)
    }
}

impl<'a> CursorContext<'a> {
    fn after(mut text: &'a [u8], language: Language) -> Self {
        let mut context = Self { in_code: language == Language::Promela, ..Self::default() };
        while let [first, ..] = text {
            let comment = comment_length(text);
            let (token, rest) = text.split_at(comment.unwrap_or_else(|| token_length(text)));
            context.in_comment =
                comment.is_some() && (token.starts_with(b"//") || !token.ends_with(b"*/"));
            context.in_string = *first == b'"' && quoted_length(text).is_none();
            if comment.is_none() && !context.in_string && !first.is_ascii_whitespace() {
                context.take(token);
            }
            text = rest;
        }
        context
    }

    fn take(&mut self, token: &'a [u8]) {
        match token {
            b"{#" | b"#}" => {
                self.in_code = token == b"{#";
                self.calls.clear();
            }
            b"(" => self.calls.push(Call {
                name: self.recent[1],
                argument: 0,
                is_import: self.recent[0] == b"import",
            }),
            b")" => {
                self.calls.pop();
            }
            b"," => {
                if let Some(call) = self.calls.last_mut() {
                    call.argument += 1;
                }
            }
            _ => {}
        }
        self.recent = [self.recent[1], token];
    }
}

/// The completions at `cursor`, and the text before it that one of them would replace.
pub fn complete(analysis: &Analysis, language: Language, cursor: Span) -> (Span, Vec<Completion>) {
    let sources = &analysis.store.sources;
    let file = sources.file(cursor).content();
    let before = sources.text(Span::new(file.start, cursor.start.max(file.start)));
    let stem = &before[..before.len() - before.iter().rev().take_while(is_word).count()];
    let has_dollar = language == Language::Aspect && stem.ends_with(b"$");
    let stem = &stem[..stem.len() - usize::from(has_dollar)];
    let stem_span = Span::new(file.start, file.start + stem.len() as u32);
    let context = CursorContext::after(stem, language);
    let previous = context.recent[1];
    let found = if language == Language::Description {
        description::complete(analysis, stem_span)
            .unwrap_or_else(|| code(analysis, file, cursor, previous))
    } else if context.in_comment {
        Vec::new()
    } else if has_dollar {
        variables(analysis, file, context.in_code || context.calls.is_empty())
    } else if context.in_string {
        match (context.calls.last(), &analysis.model) {
            (Some(call), Some(model)) if !context.in_code => {
                pattern(model, call, context.recent[0])
            }
            _ => Vec::new(),
        }
    } else if context.in_code {
        code(analysis, file, cursor, previous)
    } else if let Some(call) = context.calls.last()
        && call.is_import
        && matches!(previous, b"(" | b",")
    {
        library_parameters(call.name)
    } else {
        items(analysis, previous)
    };
    let mut unique = BTreeMap::new();
    for completion in found {
        unique.entry(completion.label.clone()).or_insert(completion);
    }
    let typed = Span::new(stem_span.end, cursor.start.max(file.start));
    (typed, unique.into_values().collect())
}

fn variables(analysis: &Analysis, file: Span, has_join_point: bool) -> Vec<Completion> {
    let parameters = analysis.aspects.modules.items().filter_map(|item| match item.kind {
        ItemKind::Parameter { name, .. } if file.contains(name) => Some(completion(
            format!("${}", analysis.store.sources.string(name)),
            NameKind::Variable,
            "parameter",
        )),
        _ => None,
    });
    let mut found: Vec<_> = parameters.collect();
    if has_join_point {
        for (name, _) in VARIABLES {
            found.push(completion(format!("${name}"), NameKind::Variable, "of the join point"));
        }
    }
    found
}

fn library_parameters(name: &[u8]) -> Vec<Completion> {
    let parameters = library::find(&String::from_utf8_lossy(name))
        .map(library::LibraryAspect::parameters)
        .unwrap_or_default();
    parameters
        .iter()
        .map(|name| {
            completion(
                name.trim_end_matches('?'),
                NameKind::Variable,
                if name.ends_with('?') { "optional" } else { "required" },
            )
        })
        .collect()
}

fn items(analysis: &Analysis, previous: &[u8]) -> Vec<Completion> {
    let words = |words: &[&str]| {
        words.iter().map(|word| completion(*word, NameKind::Keyword, "")).collect()
    };
    match previous {
        b"import" => library::ENTRIES
            .iter()
            .map(|entry| completion(entry.name, NameKind::Module, entry.summary()))
            .collect(),
        b"search" => words(&["safety", "acceptance", "non-progress"]),
        b"fail" => words(&REASONS),
        b"accept" => words(&WarningKind::ALL.map(WarningKind::word)),
        b"expect" => words(&["pass", "no-failure", "fail"]),
        b":" | b"=" | b"(" | b"!" | b"&&" | b"||" | b"contains" => {
            let named = analysis.aspects.modules.items().filter_map(|item| match item.kind {
                ItemKind::Pointcut { name, .. }
                    if !analysis.store.sources.file(name).name.starts_with('<') =>
                {
                    Some(completion(
                        analysis.store.sources.string(name),
                        NameKind::Function,
                        "pointcut",
                    ))
                }
                _ => None,
            });
            named
                .chain(BUILTINS.iter().map(|(name, parameters, _)| {
                    completion(
                        *name,
                        NameKind::Function,
                        format!("{name}({})", parameters.join(", ")),
                    )
                }))
                .collect()
        }
        _ => words(&[&ITEM_WORDS[..], &["contains", "otherwise"]].concat()),
    }
}

fn definitions<'a>(
    model: &'a Model,
    is_wanted: impl Fn(Node<'a>, NameKind) -> bool,
) -> Vec<Completion> {
    let offer = |node: Node<'a>| {
        let kind = kind_of(node).filter(|&kind| node.name().is_some() && is_wanted(node, kind))?;
        let mut detail = match node.declared_type() {
            Some(declared_type) if node.is(Kind::Decl) => declared_type.text(),
            _ => node.kind().name().to_owned(),
        };
        if let Some(process) = node.parent().and_then(Node::process_name) {
            detail += &format!(" in {process}");
        }
        Some(completion(node.name_text(), kind, detail))
    };
    model.code.root().subtree().filter_map(offer).collect()
}

/// The model's names that fit an argument of a pointcut, or a parameter of an import called `parameter`.
fn pattern(model: &Model, call: &Call<'_>, parameter: &[u8]) -> Vec<Completion> {
    let of_kind = |kind| definitions(model, |node, _| node.is(kind));
    let asked = if call.is_import { (parameter, 0) } else { (call.name, call.argument) };
    match asked {
        (b"chan", 1) => OPERATORS
            .iter()
            .chain(&["!*", "?*"])
            .map(|operator| completion(*operator, NameKind::Keyword, ""))
            .collect(),
        (b"chan", 2) => of_kind(Kind::Symbol),
        (b"chan" | b"send" | b"receive" | b"xr" | b"xs" | b"channel", _) => {
            definitions(model, |node, _| {
                node.is(Kind::Decl)
                    && node.declared_type().is_some_and(|kind| kind.keyword() == sym::CHAN)
            })
        }
        (b"label" | b"goto", _) => of_kind(Kind::Label),
        (b"proctype" | b"run" | b"process", _) => of_kind(Kind::Proctype),
        (b"never", _) => of_kind(Kind::Never),
        (b"call", _) => of_kind(Kind::Inline),
        (b"xpath" | b"file" | b"print", _) => Vec::new(),
        _ => definitions(model, |_, kind| kind == NameKind::Variable),
    }
}

fn code(analysis: &Analysis, file: Span, cursor: Span, previous: &[u8]) -> Vec<Completion> {
    let sources = &analysis.store.sources;
    let only = match previous {
        b"goto" | b"@" => Some(NameKind::Label),
        b"run" => Some(NameKind::Process),
        b"." => Some(NameKind::Field),
        _ => None,
    };
    let model = analysis.model.as_deref();
    let here = model.and_then(|model| {
        model
            .code
            .root()
            .children()
            .find(|unit| unit.kind().is_process() && unit.span().contains(cursor))
    });
    let is_wanted = |node: Node<'_>, kind| {
        let is_in_view = previous == b"@"
            || here.is_none()
            || node.parent().and_then(Node::process).is_none_or(|owner| Some(owner) == here);
        is_in_view
            && only.map_or(!matches!(kind, NameKind::Label | NameKind::Field), |only| only == kind)
    };
    let mut found = model.map(|model| definitions(model, is_wanted)).unwrap_or_default();
    if only.is_none() {
        let macros = model
            .into_iter()
            .flat_map(|model| model.code.preprocessed.macros.in_force())
            .filter(|defined| !sources.file(defined.span).name.starts_with('<'));
        found.extend(macros.map(|defined| {
            completion(analysis.store.symbols.text(defined.name), NameKind::Constant, "macro")
        }));
        found.extend(keywords().map(|word| completion(word, NameKind::Keyword, "")));
    }
    if here.is_none() && only.is_none() {
        found.extend(unparsed_words(analysis, file, cursor));
    }
    found
}

/// In `declare`, and in a file that does not parse, the words of the text are the best guess.
fn unparsed_words(analysis: &Analysis, file: Span, cursor: Span) -> Vec<Completion> {
    let locals = analysis.aspects.locals.iter().map(|local| &local.code);
    let mut spans: Vec<_> =
        analysis.aspects.globals.iter().chain(locals).map(|code| code.span).collect();
    if analysis.model.as_ref().is_none_or(|model| !model.syntax_errors.is_empty()) {
        spans.push(file);
    }
    let mut found = Vec::new();
    for span in spans {
        let text = analysis.store.sources.text(span);
        for word in code_words(text, false) {
            let is_being_typed = span.start + word.end as u32 == cursor.start;
            if !is_being_typed && !text[word.start].is_ascii_digit() {
                found.push(completion(
                    String::from_utf8_lossy(&text[word]),
                    NameKind::Variable,
                    "",
                ));
            }
        }
    }
    found
}
