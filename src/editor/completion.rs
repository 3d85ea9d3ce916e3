//! What can be typed at a place. The place is told from the text before it, which need not parse.

use std::collections::BTreeMap;

use super::outline::sort_of;
use super::{Analysis, Language, Sort, description};
use crate::aspect::{BUILTINS, ITEM_WORDS, ItemKind, OPERATORS, REASONS, VARIABLES, library};
use crate::promela::{Kind, Node, code_words, comment_length, keywords, quoted_length, sym};
use crate::semantics::Model;
use crate::source::Span;

pub struct Completion {
    pub label: String,
    pub sort: Sort,
    pub detail: String,
}

pub(super) fn completion(
    label: impl Into<String>,
    sort: Sort,
    detail: impl Into<String>,
) -> Completion {
    Completion { label: label.into(), sort, detail: detail.into() }
}

/// A `name(` that is still open.
struct Call<'a> {
    name: &'a [u8],
    argument: usize,
    is_import: bool,
}

#[derive(Default)]
struct Place<'a> {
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

impl<'a> Place<'a> {
    fn after(mut text: &'a [u8], language: Language) -> Self {
        let mut place = Self { in_code: language == Language::Promela, ..Self::default() };
        while let [first, ..] = text {
            let comment = comment_length(text);
            let open_string = || {
                Some(memchr::memchr(b'\n', text).unwrap_or(text.len())).filter(|_| *first == b'"')
            };
            let is_pair = [b"{#", b"#}", b"&&", b"||"].iter().any(|pair| text.starts_with(*pair));
            let plain = text.iter().take_while(is_word).count().max(1 + usize::from(is_pair));
            let (token, rest) = text
                .split_at(comment.or(quoted_length(text)).or_else(open_string).unwrap_or(plain));
            place.in_comment =
                comment.is_some() && (token.starts_with(b"//") || !token.ends_with(b"*/"));
            place.in_string = *first == b'"' && quoted_length(text).is_none();
            if comment.is_none() && !place.in_string && !first.is_ascii_whitespace() {
                place.take(token);
            }
            text = rest;
        }
        place
    }

    fn take(&mut self, token: &'a [u8]) {
        match token {
            b"{#" | b"#}" => (self.in_code, self.calls) = (token == b"{#", Vec::new()),
            b"(" => self.calls.push(Call {
                name: self.recent[1],
                argument: 0,
                is_import: self.recent[0] == b"import",
            }),
            b")" => self.calls.truncate(self.calls.len().saturating_sub(1)),
            b"," => self.calls.last_mut().into_iter().for_each(|call| call.argument += 1),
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
    let (place, model) = (Place::after(stem, language), analysis.model.as_deref());
    let found = match place.calls.last() {
        _ if language == Language::Description => {
            let stem = Span::new(file.start, file.start + stem.len() as u32);
            description::complete(analysis, stem)
                .unwrap_or_else(|| code(analysis, file, cursor, place.recent[1]))
        }
        _ if place.in_comment => Vec::new(),
        _ if has_dollar => variables(analysis, file, place.in_code || place.calls.is_empty()),
        _ if place.in_code && place.in_string => Vec::new(),
        _ if place.in_code => code(analysis, file, cursor, place.recent[1]),
        Some(call) if place.in_string => {
            model.map(|model| pattern(model, call, place.recent[0])).unwrap_or_default()
        }
        _ if place.in_string => Vec::new(),
        Some(call) if call.is_import && matches!(place.recent[1], b"(" | b",") => {
            library_parameters(call.name)
        }
        _ => items(analysis, place.recent[1]),
    };
    let mut unique = BTreeMap::new();
    for completion in found {
        unique.entry(completion.label.clone()).or_insert(completion);
    }
    (
        Span::new(file.start + stem.len() as u32, cursor.start.max(file.start)),
        unique.into_values().collect(),
    )
}

fn variables(analysis: &Analysis, file: Span, has_join_point: bool) -> Vec<Completion> {
    let parameters = analysis.aspects.modules.items().filter_map(|item| match item.kind {
        ItemKind::Parameter { name, .. } if file.contains(name) => Some(completion(
            format!("${}", analysis.store.sources.string(name)),
            Sort::Variable,
            "parameter",
        )),
        _ => None,
    });
    let built_in = VARIABLES
        .iter()
        .filter(|_| has_join_point)
        .map(|(name, _)| completion(format!("${name}"), Sort::Variable, "of the join point"));
    parameters.chain(built_in).collect()
}

fn library_parameters(name: &[u8]) -> Vec<Completion> {
    let parameters = library::find(&String::from_utf8_lossy(name))
        .map(library::Entry::parameters)
        .unwrap_or_default();
    parameters
        .iter()
        .map(|name| {
            completion(
                name.trim_end_matches('?'),
                Sort::Variable,
                if name.ends_with('?') { "optional" } else { "required" },
            )
        })
        .collect()
}

fn items(analysis: &Analysis, previous: &[u8]) -> Vec<Completion> {
    let words =
        |words: &[&str]| words.iter().map(|word| completion(*word, Sort::Keyword, "")).collect();
    match previous {
        b"import" => library::ENTRIES
            .iter()
            .map(|entry| completion(entry.name, Sort::Module, entry.summary()))
            .collect(),
        b"search" => words(&["safety", "acceptance", "non-progress"]),
        b"fail" => words(&REASONS),
        b"expect" => words(&["pass", "fail"]),
        b":" | b"=" | b"(" | b"!" | b"&&" | b"||" | b"contains" => {
            let named = analysis.aspects.modules.items().filter_map(|item| match item.kind {
                ItemKind::Pointcut { name, .. }
                    if !analysis.store.sources.file(name).name.starts_with('<') =>
                {
                    Some(completion(
                        analysis.store.sources.string(name),
                        Sort::Function,
                        "pointcut",
                    ))
                }
                _ => None,
            });
            named
                .chain(BUILTINS.iter().map(|(name, parameters, _)| {
                    completion(*name, Sort::Function, format!("{name}({})", parameters.join(", ")))
                }))
                .collect()
        }
        _ => words(&[&ITEM_WORDS[..], &["contains"]].concat()),
    }
}

fn definitions<'a>(
    model: &'a Model,
    is_wanted: impl Fn(Node<'a>, Sort) -> bool,
) -> Vec<Completion> {
    let offer = |node: Node<'a>| {
        let sort = sort_of(node).filter(|&sort| node.name().is_some() && is_wanted(node, sort))?;
        let kind = node
            .declared_type()
            .filter(|_| node.is(Kind::Decl))
            .map_or(node.kind().name().to_owned(), Node::text);
        let owner =
            node.parent().and_then(Node::process_name).map(|process| format!(" in {process}"));
        Some(completion(node.name_text(), sort, kind + &owner.unwrap_or_default()))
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
            .map(|operator| completion(*operator, Sort::Keyword, ""))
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
        _ => definitions(model, |_, sort| sort == Sort::Variable),
    }
}

fn code(analysis: &Analysis, file: Span, cursor: Span, previous: &[u8]) -> Vec<Completion> {
    let sources = &analysis.store.sources;
    let only = match previous {
        b"goto" | b"@" => Some(Sort::Label),
        b"run" => Some(Sort::Process),
        b"." => Some(Sort::Field),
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
    let is_wanted = |node: Node<'_>, sort| {
        let is_in_view = previous == b"@"
            || here.is_none()
            || node.parent().and_then(Node::process).is_none_or(|owner| Some(owner) == here);
        is_in_view && only.map_or(!matches!(sort, Sort::Label | Sort::Field), |only| only == sort)
    };
    let mut found = model.map(|model| definitions(model, is_wanted)).unwrap_or_default();
    if only.is_none() {
        let macros = model
            .into_iter()
            .flat_map(|model| model.code.preprocessed.macros.in_force())
            .filter(|defined| !sources.file(defined.span).name.starts_with('<'));
        found.extend(macros.map(|defined| {
            completion(analysis.store.symbols.text(defined.name), Sort::Constant, "macro")
        }));
        found.extend(keywords().map(|word| completion(word, Sort::Keyword, "")));
    }
    // Where the text does not parse, its own words are the best guess.
    if here.is_none() && only.is_none() {
        let declared = analysis
            .aspects
            .globals
            .iter()
            .chain(analysis.aspects.locals.iter().map(|local| &local.code))
            .map(|code| code.span);
        let is_broken = model.is_none_or(|model| !model.syntax_errors.is_empty());
        for span in declared.chain(is_broken.then_some(file)) {
            let text = sources.text(span);
            let is_other = |word: &std::ops::Range<usize>| {
                span.start + word.end as u32 != cursor.start && !text[word.start].is_ascii_digit()
            };
            found.extend(
                code_words(text, false).filter(is_other).map(|word| {
                    completion(String::from_utf8_lossy(&text[word]), Sort::Variable, "")
                }),
            );
        }
    }
    found
}
