//! A parsed text: a model, or a piece of advice.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::macro_calls::MacroCalls;
use super::parse::{Input, parse};
use super::preprocess::{Inherited, Options, Preprocessed, Token, preprocess};
use super::stream::{Expander, Setting, Stream};
use super::{Lexeme, Node, NodeId, Store, Tree, lexeme, sym, write_lexemes};
use crate::source::{Diagnostic, Loader, Span};

/// What a text is a list of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Units,
    Statements,
    Options,
}

pub struct Code {
    pub store: Rc<Store>,
    /// The text that was read.
    pub source: Span,
    pub preprocessed: Preprocessed,
    pub stream: Stream,
    pub shape: Shape,
    pub(super) tree: Tree,
    pub(super) macro_calls: OnceCell<MacroCalls>,
    pub(super) has_predefined: OnceCell<bool>,
}

/// Other code, and the flat offset in it at which a text is read. Earlier ones shadow later ones.
pub type Within<'a> = &'a [(&'a Code, u32)];

/// Takes a text as far as the lexemes that the parser gets.
pub fn read_stream(
    store: &Store,
    loader: &dyn Loader,
    options: &Options,
    text: Span,
    within: Within<'_>,
    shape: Shape,
) -> Result<(Preprocessed, Stream), Diagnostic> {
    let inherited: Vec<_> = within
        .iter()
        .map(|&(code, offset)| Inherited { macros: &code.preprocessed.macros, offset })
        .collect();
    let outer = within.iter().map(|&(code, offset)| (&code.stream.vocabulary, offset)).collect();
    let mut expander = Expander::new(store, Setting { outer, in_body: shape != Shape::Units });
    let mut sink = |tokens: &[Token]| expander.read(&lexeme::lex(store, tokens)?);
    let preprocessed = preprocess(store, loader, options, &inherited, text, &mut sink)?;
    Ok((preprocessed, expander.finish()))
}

impl Code {
    /// Statements that start with `::` are taken as options.
    pub fn read(
        store: &Rc<Store>,
        loader: &dyn Loader,
        options: &Options,
        source: Span,
        within: Within<'_>,
        shape: Shape,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (code, errors) = Self::read_past_errors(store, loader, options, source, within, shape)
            .map_err(|error| vec![error])?;
        if errors.is_empty() { Ok(code) } else { Err(errors) }
    }

    /// Gives a tree with gaps, and the errors that made them.
    pub fn read_past_errors(
        store: &Rc<Store>,
        loader: &dyn Loader,
        options: &Options,
        source: Span,
        within: Within<'_>,
        mut shape: Shape,
    ) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let (preprocessed, stream) = read_stream(store, loader, options, source, within, shape)?;
        if shape == Shape::Statements
            && stream.lexemes.first().is_some_and(|first| first.symbol == sym::OPTION)
        {
            shape = Shape::Options;
        }
        let meaning = |name| {
            let outer = || {
                within.iter().find_map(|&(code, offset)| code.stream.vocabulary.get(name, offset))
            };
            stream.vocabulary.get(name, u32::MAX).or_else(outer).cloned()
        };
        let (tree, mut errors) =
            parse(&Input { store, lexemes: &stream.lexemes, meaning: &meaning }, shape);
        let code = Self {
            store: store.clone(),
            source,
            preprocessed,
            stream,
            shape,
            tree,
            macro_calls: OnceCell::new(),
            has_predefined: OnceCell::new(),
        };
        errors.extend(code.broken_restrictions());
        Ok((code, errors))
    }

    pub fn root(&self) -> Node<'_> {
        self.node(NodeId(0))
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { code: self, id }
    }

    pub fn lexeme(&self, index: u32) -> &Lexeme {
        &self.stream.lexemes[index as usize]
    }

    pub fn lexeme_count(&self) -> u32 {
        self.stream.lexemes.len() as u32
    }

    pub fn lexemes(&self, range: Range<u32>) -> &[Lexeme] {
        &self.stream.lexemes[range.start as usize..range.end as usize]
    }

    /// Where these lexemes are written.
    pub fn span(&self, range: Range<u32>) -> Span {
        match self.lexemes(range) {
            [] => self.source,
            all @ [first, ..] => self.store.origins.span(first.origin, all[all.len() - 1].origin),
        }
    }

    /// These lexemes on one line.
    pub fn text(&self, range: Range<u32>) -> String {
        let mut text = Vec::new();
        write_lexemes(&self.store, self.lexemes(range), false, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }
}
