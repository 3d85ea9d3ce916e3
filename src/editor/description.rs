//! What an editor asks about a description of environments.

use std::ops::Range;
use std::path::Path;

use super::completion::{Completion, completion};
use super::{Analysis, NameKind, OutlineItem};
use crate::environment::language::names::{Meaning, Names, Table};
use crate::environment::language::tokens::{
    ITEM_WORDS, Kind, MEMBER_WORDS, RESERVED, Token, tokens,
};
use crate::source::{Sources, Span};

const OTHER_WORDS: [&str; 5] = ["expect", "inverse", "of", "seq", "size"];

/// A part of the text, and the name of its capture.
pub(super) type Colour = (Range<usize>, &'static str);

fn keywords() -> impl Iterator<Item = &'static str> {
    ITEM_WORDS.into_iter().chain(MEMBER_WORDS).chain(RESERVED).chain(OTHER_WORDS)
}

fn kind_of(meaning: Meaning) -> NameKind {
    match meaning {
        Meaning::Const(_) => NameKind::Constant,
        Meaning::Class(_) => NameKind::Type,
        Meaning::Def(_) => NameKind::Function,
        Meaning::Attr(_) | Meaning::Link(..) => NameKind::Field,
        Meaning::Var(_) | Meaning::List(_) => NameKind::Variable,
        Meaning::State(_) => NameKind::Label,
    }
}

/// Promela in braces has the capture `code`.
pub(super) fn colours(text: &[u8]) -> Vec<Colour> {
    let sources = Sources::default();
    let file = sources.add(Path::new(""), text.to_vec());
    let all = tokens(&sources, file.content());
    let colour = |(index, token): (usize, &Token<'_>)| {
        let before = all[..index].last().map(|before| before.text);
        let after = all.get(index + 1).map(|after| after.text);
        let capture = match token.kind {
            Kind::Comment => "comment",
            Kind::Number => "number",
            Kind::Text => "string",
            Kind::Code => "code",
            Kind::Word if before == Some(b".") => "property",
            Kind::Word if keywords().any(|word| word.as_bytes() == token.text) => "keyword",
            Kind::Word if after == Some(b"(") => "function",
            Kind::Word if after == Some(b"[") || before == Some(b"machine") => "type",
            Kind::Word if [before, after].contains(&Some(b"->")) || before == Some(b"is") => {
                "constant"
            }
            Kind::Word => "variable",
            Kind::Mark | Kind::Unclosed | Kind::End => return None,
        };
        Some((file.local(token.span), capture))
    };
    all.iter().enumerate().filter_map(colour).collect()
}

pub(super) fn outline(names: &Names) -> Vec<OutlineItem> {
    fn items(names: &Names, table: &Table) -> Vec<OutlineItem> {
        let item = |(title, &(meaning, name)): (&String, &(Meaning, Span))| {
            let tables = if let Meaning::Class(class) = meaning {
                vec![&names.members[class], &names.states[class]]
            } else {
                Vec::new()
            };
            let mut children: Vec<OutlineItem> =
                tables.into_iter().flat_map(|table| items(names, table)).collect();
            children.sort_by_key(|child| child.name);
            let whole = children.iter().fold(name, |whole, child| whole.to(child.whole));
            OutlineItem { title: title.clone(), kind: kind_of(meaning), whole, name, children }
        };
        table.iter().map(item).collect()
    }
    items(names, &names.globals)
}

impl Names {
    /// The definition of the name at `word`, which may be that itself.
    pub(super) fn definition(&self, word: Span) -> Option<Span> {
        if let Some(&(_, defined)) = self.uses.iter().find(|(mention, _)| *mention == word) {
            return Some(defined);
        }
        let tables = std::iter::once(&self.globals).chain(&self.members).chain(&self.states);
        let is_definition = self.uses.iter().any(|(_, defined)| *defined == word)
            || tables.flat_map(Table::values).any(|(_, name)| *name == word);
        is_definition.then_some(word)
    }

    pub(super) fn references(&self, word: Span) -> Option<Vec<Span>> {
        let defined = self.definition(word)?;
        Some(
            self.uses
                .iter()
                .filter(|(_, other)| *other == defined)
                .map(|(mention, _)| *mention)
                .chain([defined])
                .collect(),
        )
    }
}

/// What can follow `stem`. `None` where that is Promela, whose names are those of the target.
pub(super) fn complete(analysis: &Analysis, stem: Span) -> Option<Vec<Completion>> {
    let names = &analysis.described;
    let sources = &analysis.store.sources;
    let all = tokens(sources, stem);
    let last = all.len().checked_sub(2).map(|last| all[last]);
    let of = |tables: &[Table]| {
        Vec::from_iter(
            tables
                .iter()
                .flatten()
                .map(|(name, (meaning, _))| completion(name, kind_of(*meaning), "")),
        )
    };
    let globals = || of(std::slice::from_ref(&names.globals));
    Some(match last.map_or((Kind::End, &b""[..]), |last| (last.kind, last.text)) {
        (Kind::Unclosed, [b'{', .., b'$']) => [completion("id", NameKind::Field, "")]
            .into_iter()
            .chain(of(&names.members))
            .chain(globals())
            .collect(),
        (Kind::Unclosed, [b'{', ..]) | (_, b"call" | b"init") => return None,
        (Kind::Unclosed, _) => Vec::new(),
        (Kind::Comment, text @ [_, b'/', ..]) if sources.text(stem).ends_with(text) => Vec::new(),
        (_, b".") => {
            [completion("id", NameKind::Field, "")].into_iter().chain(of(&names.members)).collect()
        }
        (_, b"is" | b"->") => of(&names.states),
        _ => keywords()
            .map(|word| completion(word, NameKind::Keyword, ""))
            .chain(globals())
            .chain(of(&names.members))
            .chain(of(&names.states))
            .collect(),
    })
}
