//! Names that a model uses and does not define.

use rustc_hash::FxHashSet;

use super::Model;
use crate::promela::{Kind, Meaning, Node, Symbol, sym};
use crate::source::Diagnostic;

/// Each costs a search for a similar name.
const MOST_REPORTED: usize = 100;

/// Spin has variables of its own, and they start with an underscore.
fn may_be_of_spin(node: Node<'_>) -> bool {
    let symbols = &node.code.store.symbols;
    matches!(node.kind(), Kind::Var | Kind::Remote)
        && node.name().is_some_and(|name| symbols.bytes(name).starts_with(b"_"))
}

impl Model {
    /// `is_supplied` tells the names that may come from outside the model.
    pub fn undefined_names(&self, is_supplied: impl Fn(Symbol) -> bool) -> Vec<Diagnostic> {
        let mut unread = None;
        let mut seen = FxHashSet::default();
        let undefined = self
            .code
            .root()
            .subtree_of(&[Kind::Var, Kind::Field, Kind::Goto, Kind::Run, Kind::Remote])
            .filter(|&node| self.definition(node).is_none() && !may_be_of_spin(node));
        let is_worth_telling = |node: &Node<'_>| {
            node.name().is_some_and(|name| {
                !is_supplied(name)
                    && !unread.get_or_insert_with(|| self.unread_words()).contains(&name)
                    && seen.insert((name, node.span()))
            })
        };
        undefined
            .filter(is_worth_telling)
            .filter_map(|node| self.complaint(node))
            .take(MOST_REPORTED)
            .collect()
    }

    /// The words in the gaps that syntax errors leave, any of which may be a definition.
    fn unread_words(&self) -> FxHashSet<Symbol> {
        let root = self.code.root();
        let mut words = FxHashSet::default();
        let mut end = 0;
        let mut add =
            |range| words.extend(self.code.lexemes(range).iter().map(|lexeme| lexeme.symbol));
        for unit in root.children() {
            add(std::mem::replace(&mut end, unit.range().end)..unit.range().start);
        }
        add(end..root.range().end);
        root.subtree_of(&[Kind::Else]).for_each(|skipped| add(skipped.range()));
        words
    }

    fn complaint(&self, node: Node<'_>) -> Option<Diagnostic> {
        let names = self.names();
        let code = &self.code;
        let text = node.name_text();
        let name = node.name()?;
        let index = node.name_index()?;
        let span = code.store.origins.spelling(code.lexeme(index).origin);
        let error = |message: String, known: &mut dyn Iterator<Item = Symbol>| {
            Some(
                Diagnostic::error(message)
                    .at(span)
                    .suggest(&text, known.map(|name| code.store.symbols.text(name))),
            )
        };
        let owner = || self.definition(node.subject()?);
        match node.kind() {
            Kind::Var if node.is_variable() => {
                let is_mtype = |meaning: &Meaning| matches!(meaning, Meaning::Mtype);
                let elsewhere = node
                    .process()
                    .and_then(|process| names.member(process, name))
                    .or(names.member(code.root(), name));
                // `lint` tells of these, as advice may change what is in scope.
                elsewhere.is_none().then_some(())?;
                code.stream.vocabulary.get(name, u32::MAX).is_none().then_some(())?;
                let constants = code
                    .stream
                    .vocabulary
                    .names()
                    .filter(|(_, meaning)| is_mtype(meaning))
                    .map(|(name, _)| name);
                error(
                    format!("`{text}` is not declared"),
                    &mut names
                        .variables_near(node)
                        .chain(constants)
                        .chain(code.preprocessed.macros.names()),
                )
            }
            Kind::Var | Kind::Run => {
                let mut known = code
                    .root()
                    .children()
                    .filter(|unit| unit.is(Kind::Proctype))
                    .filter_map(Node::name);
                error(format!("there is no proctype `{text}`"), &mut known)
            }
            Kind::Field => {
                let fields = names
                    .structure(owner()?)
                    .into_iter()
                    .flat_map(Node::subtree)
                    .filter(|part| part.is(Kind::Decl));
                error(
                    format!("`{}` has no field `{text}`", owner()?.name_text()),
                    &mut fields.filter_map(Node::name),
                )
            }
            Kind::Goto => error(
                format!("`{}` has no label `{text}`", node.process_name()?),
                &mut names.labels_near(node),
            ),
            _ if node.operator() == sym::AT => error(
                format!("`{}` has no label `{text}`", owner()?.name_text()),
                &mut names.labels_near(owner()?),
            ),
            _ => error(
                format!("`{}` has no variable `{text}`", owner()?.name_text()),
                &mut names.variables_near(owner()?),
            ),
        }
    }
}
