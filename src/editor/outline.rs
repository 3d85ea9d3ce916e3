//! The definitions in one file, as a tree.

use super::navigation::name_span;
use super::{Analysis, Sort, description};
use crate::aspect::{Item, ItemKind};
use crate::promela::{Kind, Meaning, Node, tidy};
use crate::semantics::Model;
use crate::source::Span;

pub struct Heading {
    pub title: String,
    pub sort: Sort,
    pub whole: Span,
    /// Inside `whole`.
    pub name: Span,
    pub children: Vec<Heading>,
}

/// What a node defines, if anything.
pub(super) fn sort_of(node: Node<'_>) -> Option<Sort> {
    Some(match node.kind() {
        Kind::Decl if node.ancestors().any(|owner| owner.is(Kind::Typedef)) => Sort::Field,
        Kind::Decl => Sort::Variable,
        Kind::Label => Sort::Label,
        Kind::Symbol => Sort::Constant,
        Kind::Typedef => Sort::Type,
        Kind::Inline => Sort::Function,
        kind if kind.is_process() || kind == Kind::Ltl => Sort::Process,
        _ => return None,
    })
}

pub fn outline(analysis: &Analysis, file: Span) -> Vec<Heading> {
    let items = analysis.aspects.modules.items().map(|item| of_item(analysis, item));
    let mut headings: Vec<Heading> =
        items.chain(analysis.model.iter().flat_map(|model| of_model(model))).collect();
    headings.extend(description::outline(&analysis.described));
    headings.retain(|heading| file.contains(heading.whole));
    headings.sort_by_key(|heading| heading.whole);
    headings
}

fn of_item(analysis: &Analysis, item: &Item) -> Heading {
    let (sort, name) = match item.kind {
        ItemKind::Pointcut { name, .. } => (Sort::Function, name),
        ItemKind::Parameter { name, .. } => (Sort::Variable, name),
        ItemKind::Define { name, .. } => (Sort::Constant, name),
        ItemKind::Import { .. } | ItemKind::Model(_) => (Sort::Module, item.head),
        ItemKind::Search(_) | ItemKind::Expect(_) => (Sort::Keyword, item.head),
        _ => (Sort::Advice, item.head),
    };
    Heading {
        title: tidy(analysis.store.sources.text(name)),
        sort,
        whole: item.whole,
        name,
        children: Vec::new(),
    }
}

fn of_model(model: &Model) -> impl Iterator<Item = Heading> {
    let code = &model.code;
    let macros = code.preprocessed.macros.in_force().into_iter().map(|defined| Heading {
        title: code.store.symbols.text(defined.name).into_owned(),
        sort: Sort::Constant,
        whole: defined.span,
        name: defined.span,
        children: Vec::new(),
    });
    let units = code.root().children().flat_map(|unit| match of_node(unit) {
        Some(heading) => {
            // What an inline or a macro brings is written elsewhere.
            let inner = unit
                .subtree()
                .skip(1)
                .filter_map(of_node)
                .filter(|inner| heading.whole.contains(inner.whole));
            vec![Heading { children: inner.collect(), ..heading }]
        }
        None => unit.children().filter_map(of_node).collect(),
    });
    units.chain(macros)
}

fn of_node(node: Node<'_>) -> Option<Heading> {
    let (sort, code) = (sort_of(node)?, node.code);
    let (name, whole) = match code
        .stream
        .vocabulary
        .get(node.keyword(), u32::MAX)
        .filter(|_| node.is(Kind::Inline))
    {
        Some(Meaning::Inline(inline)) => (
            Some(inline.span),
            node.span().to(code.store.origins.spelling(inline.body.last()?.origin)),
        ),
        _ => (name_span(node), node.span()),
    };
    let title =
        if node.name().is_some() { node.name_text() } else { node.kind().name().to_owned() };
    Some(Heading {
        title,
        sort,
        whole,
        name: name.filter(|name| whole.contains(*name)).unwrap_or(whole),
        children: Vec::new(),
    })
}
