//! The parts of a join point that patterns are tried against.

use std::ops::Range;

use super::pattern::Matcher;
use crate::promela::{Kind, Node, code_words, tidy};
use crate::semantics::{Index, Model, Place, Segment};

macro_rules! subjects {
    ($($subject:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Subject { $($subject),* }

        impl Subject {
            /// Its name in XPath.
            pub fn name(self) -> &'static str {
                match self { $(Self::$subject => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$subject),)* _ => None }
            }
        }
    };
}

subjects! {
    Name "name" Channel "channel" Message "message" Text "text" Format "format"
    Written "written" MaybeWritten "maybe-written" Changed "changed" Read "read" Value "value"
    Started "started" File "file"
}

/// How sure it is that a subject is what a pattern asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// The pattern is `q[i]` or `q.f`, and the subject may be the same under other words.
    Vague,
    /// The subject is `q[i]` and the pattern `q[1]`. It is not selected.
    UnknownIndex,
    /// The variable can hold the channel, and others too.
    Sometimes,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Fit::Yes } else { Fit::No }
    }
}

impl Subject {
    /// Whether it is no Promela, so that its blanks and parentheses count.
    pub fn is_plain_text(self) -> bool {
        matches!(self, Self::Format | Self::File)
    }

    /// The variables or the `run`s of `node` that this subject stands for.
    fn candidates(self, node: Node<'_>) -> Vec<Node<'_>> {
        match self {
            Self::Written | Self::MaybeWritten | Self::Changed => node.writes(),
            Self::Read => node.reads(),
            Self::Started => node.parts(Kind::Run).collect(),
            Self::Name => node.labels().collect(),
            Self::Channel if matches!(node.kind(), Kind::Xr | Kind::Xs) => {
                node.operands().collect()
            }
            Self::Channel if matches!(node.kind(), Kind::Send | Kind::Receive | Kind::Poll) => {
                node.subject().into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// The variable, `run` or label for which `node` is selected.
    pub fn find<'a>(self, node: Node<'a>, matcher: &Matcher) -> Option<Node<'a>> {
        self.candidates(node).into_iter().find(|&found| {
            if !found.kind().is_reference() {
                is_named(found, matcher)
            } else if matches!(self, Self::MaybeWritten | Self::Changed) {
                variable_fit(found, matcher) != Fit::No
            } else {
                variable_fit(found, matcher) == Fit::Yes
            }
        })
    }

    /// The variable of `node` of which it is not known whether it is the one that is asked for.
    pub fn in_doubt<'a>(self, node: Node<'a>, matcher: &Matcher) -> Option<Node<'a>> {
        let is_unknown = |found: &Node<'_>| variable_fit(*found, matcher) == Fit::UnknownIndex;
        self.candidates(node).into_iter().find(is_unknown).or(node.subject())
    }

    /// What a pattern could name to select `node`.
    pub fn names(self, node: Node<'_>) -> Vec<String> {
        match self {
            Self::Name if node.is(Kind::Init) => vec!["init".into()],
            Self::Name if node.name().is_some() => vec![node.name_text()],
            Self::File => node.positions().map(|position| position.file).collect(),
            Self::Message | Self::Value => {
                node.operands().skip(1).take(1).map(Node::text).collect()
            }
            Self::Format if node.is(Kind::Printf) => vec![format(node)],
            Self::Text | Self::Format => {
                node.subject().map(|whole| whole.without_parentheses().text()).into_iter().collect()
            }
            _ => self.candidates(node).into_iter().map(|found| found.base().name_text()).collect(),
        }
    }

    pub fn fit(self, model: &Model, node: Node<'_>, matcher: &Matcher) -> Fit {
        match self {
            Self::Name => is_named(node, matcher).into(),
            Self::Started => self.find(node, matcher).is_some().into(),
            Self::Written | Self::Read => {
                let fit = |found| {
                    variable_fit(found, matcher).max(has_field(model, found, matcher).into())
                };
                let best = self.candidates(node).into_iter().map(fit).max().unwrap_or(Fit::No);
                // Who asks for `a[i]` means those words, and needs no warning of `a[j]`.
                let has_number = |part: &&Place| {
                    part.segments.iter().any(|part| matches!(part.index, Some(Index::Known(_))))
                };
                let is_in_doubt = |part: &Place| {
                    let mut found = self.candidates(node).into_iter();
                    found.any(|found| part_fit(found, part) == Fit::UnknownIndex)
                };
                let needs_warning = matcher.parts().filter(has_number).any(is_in_doubt);
                if best == Fit::UnknownIndex && !needs_warning { Fit::Vague } else { best }
            }
            Self::MaybeWritten => (Self::Written.fit(model, node, matcher) != Fit::No).into(),
            Self::Changed => may_change(model, node, matcher).into(),
            Self::Value => {
                node.operands().nth(1).is_some_and(|value| is_expression(value, matcher)).into()
            }
            Self::File => node.positions().any(|position| is_file(&position.file, matcher)).into(),
            Self::Channel => {
                let channels = self.candidates(node).into_iter();
                channels
                    .map(|channel| channel_fit(model, channel, matcher))
                    .max()
                    .unwrap_or(Fit::No)
            }
            Self::Message => is_message(node, matcher).into(),
            Self::Text => node.subject().is_some_and(|whole| is_expression(whole, matcher)).into(),
            Self::Format if node.is(Kind::Printf) => matcher.matches_exactly(&format(node)).into(),
            Self::Format => {
                node.subject().is_some_and(|printed| is_expression(printed, matcher)).into()
            }
        }
    }
}

/// Whether `node` can give the variable a value, or change the contents of the channel.
fn may_change(model: &Model, node: Node<'_>, matcher: &Matcher) -> bool {
    let is_wanted_name = |name: &str| {
        matcher.matches(name) || matcher.parts().any(|part| part.segments[0].name == name)
    };
    let is_wanted = |decl: Node<'_>| is_named(decl, matcher) || is_wanted_name(&decl.name_text());
    match node.kind() {
        Kind::Proctype | Kind::Init => node.initialised_locals().any(is_wanted),
        Kind::Decl => is_wanted(node) && node.is_declaring_step(),
        // Embedded C is taken to write each variable that it names.
        Kind::CCode if node.is_join_point() => {
            let text = node.text();
            code_words(text.as_bytes(), false).any(|word| is_wanted_name(&text[word]))
        }
        _ => {
            let channel = node.changed_channel(model.names());
            Subject::Written.fit(model, node, matcher) != Fit::No
                || channel.is_some_and(|channel| channel_fit(model, channel, matcher) != Fit::No)
        }
    }
}

fn format(printf: Node<'_>) -> String {
    let quoted = printf.code.store.symbols.text(printf.lexemes()[2].symbol);
    quoted[1..quoted.len() - 1].to_owned()
}

fn is_named(node: Node<'_>, matcher: &Matcher) -> bool {
    node.is(Kind::Init) && matcher.matches("init")
        || node.is(Kind::Macro) && matcher.matches(&node.name_text())
        || node.name_index().is_some_and(|name| spelt(node, name..name + 1, matcher))
}

/// A path is tried whole, and without each number of its folders.
fn is_file(path: &str, matcher: &Matcher) -> bool {
    let mut ends = std::iter::successors(Some(path), |path| Some(path.split_once(['/', '\\'])?.1));
    ends.any(|end| matcher.matches_exactly(end))
}

/// Tries some lexemes of `node`'s code with macros and parameters replaced, then as written.
fn spelt(node: Node<'_>, lexemes: Range<u32>, matcher: &Matcher) -> bool {
    let replaced = node.code.text(lexemes.clone());
    matcher.matches(&replaced)
        || node
            .code
            .written(lexemes)
            .any(|written| written != replaced.as_bytes() && matcher.matches(&tidy(written)))
}

fn is_expression<'a>(whole: Node<'a>, matcher: &Matcher) -> bool {
    let inside = |node: &Node<'a>| if node.is(Kind::Parentheses) { node.subject() } else { None };
    let mut layers = std::iter::successors(Some(whole), inside);
    layers.any(|layer| spelt(layer, layer.range(), matcher))
}

/// A variable is tried whole, and as each thing that it is part of: `a[i].b`, `a[i]` and `a`.
fn is_variable(reference: Node<'_>, matcher: &Matcher) -> bool {
    let mut parts = std::iter::successors(Some(reference), |part| part.subject());
    parts.any(|part| spelt(part, part.range(), matcher))
}

/// A structure that is sent or received whole is also tried as each of its fields.
fn has_field(model: &Model, reference: Node<'_>, matcher: &Matcher) -> bool {
    let names = model.names();
    let is_passed_whole = reference
        .parent()
        .is_some_and(|user| matches!(user.kind(), Kind::Send | Kind::Receive | Kind::Run));
    let Some(typedef) =
        is_passed_whole.then(|| names.structure(names.resolve(reference)?)).flatten()
    else {
        return false;
    };
    names.message_fields(typedef).iter().any(|(path, _)| {
        let mut ends =
            path.match_indices(['.', '[']).map(|(end, _)| end).skip(1).chain([path.len()]);
        ends.any(|end| matcher.matches(&(reference.text() + &path[..end])))
    })
}

fn is_message(operation: Node<'_>, matcher: &Matcher) -> bool {
    let fields: Vec<Node<'_>> = operation.operands().skip(1).collect();
    let (Some(&first), Some(last)) = (fields.first(), fields.last()) else { return false };
    let has_closer = operation.is(Kind::Poll) || operation.keeps_message();
    let whole =
        first.range().start..(operation.range().end - u32::from(has_closer)).max(last.range().end);
    let with_commas = || fields.iter().map(|field| field.text()).collect::<Vec<_>>().join(",");
    is_expression(first, matcher)
        || spelt(operation, whole, matcher)
        || matcher.matches(&with_commas())
}

fn channel_fit(model: &Model, reference: Node<'_>, matcher: &Matcher) -> Fit {
    let named = variable_fit(reference, matcher);
    if named == Fit::Yes {
        return named;
    }
    let Some(decl) = model.names().resolve(reference) else {
        return named;
    };
    let of_held = || {
        let held = model.channels().received_by(decl);
        let fits = Vec::from_iter(
            held.map(|source| variable_fit(model.code.node(source.reference), matcher)),
        );
        if fits.iter().all(|&fit| fit <= Fit::Vague) {
            None
        } else if fits.iter().all(|&fit| fit == Fit::Yes) && decl.child(Kind::Channel).is_none() {
            Some(Fit::Yes)
        } else {
            Some(Fit::Sometimes)
        }
    };
    matcher.held_fits.borrow_mut().entry(decl.id).or_insert_with(of_held).unwrap_or(named)
}

/// Beyond the words, it compares the values of indices.
fn variable_fit(reference: Node<'_>, matcher: &Matcher) -> Fit {
    if is_variable(reference, matcher) {
        return Fit::Yes;
    }
    matcher.parts().map(|wanted| part_fit(reference, wanted)).max().unwrap_or(Fit::No)
}

fn part_fit(reference: Node<'_>, wanted: &Place) -> Fit {
    let own = Place::of(reference);
    let fit = |(own, wanted): (&Segment, &Segment)| match (own.index, wanted.index) {
        _ if own.name != wanted.name => Fit::No,
        (None, None | Some(Index::Unknown)) => Fit::Yes,
        (Some(Index::Known(own)), Some(Index::Known(wanted))) => (own == wanted).into(),
        (Some(Index::Unknown | Index::OwnPid), _) => Fit::UnknownIndex,
        _ => Fit::Vague,
    };
    let best = if own.segments.len() < wanted.segments.len() { Fit::Vague } else { Fit::Yes };
    own.segments.iter().zip(&wanted.segments).map(fit).fold(best, Fit::min)
}
