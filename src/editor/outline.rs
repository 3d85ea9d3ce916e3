//! The definitions in one file, as a tree.

use super::{Analysis, NameKind, description};
use crate::aspect::{Item, ItemKind};
use crate::promela::{Kind, Meaning, Node, tidy};
use crate::semantics::Model;
use crate::source::Span;

pub struct OutlineItem {
    pub title: String,
    pub kind: NameKind,
    pub whole: Span,
    /// The name lies inside `whole`.
    pub name: Span,
    pub children: Vec<OutlineItem>,
}

/// What a node defines, if anything.
pub(super) fn kind_of(node: Node<'_>) -> Option<NameKind> {
    Some(match node.kind() {
        Kind::Decl if node.ancestors().any(|owner| owner.is(Kind::Typedef)) => NameKind::Field,
        Kind::Decl => NameKind::Variable,
        Kind::Label => NameKind::Label,
        Kind::Symbol => NameKind::Constant,
        Kind::Typedef => NameKind::Type,
        Kind::Inline => NameKind::Function,
        kind if kind.is_process() || kind == Kind::Ltl => NameKind::Process,
        _ => return None,
    })
}

pub fn outline(analysis: &Analysis, file: Span) -> Vec<OutlineItem> {
    let in_aspects = analysis.aspects.modules.items();
    let mut items: Vec<_> = in_aspects.map(|item| of_item(analysis, item)).collect();
    if let Some(model) = &analysis.model {
        items.extend(of_model(model));
    }
    items.extend(description::outline(&analysis.described));
    items.retain(|item| file.contains(item.whole));
    items.sort_by_key(|item| item.whole);
    items
}

fn of_item(analysis: &Analysis, item: &Item) -> OutlineItem {
    let (kind, name) = match item.kind {
        ItemKind::Pointcut { name, .. } => (NameKind::Function, name),
        ItemKind::Parameter { name, .. } => (NameKind::Variable, name),
        ItemKind::Define { name, .. } | ItemKind::Undefine(name) => (NameKind::Constant, name),
        ItemKind::Import { .. } | ItemKind::Model(_) => (NameKind::Module, item.head),
        ItemKind::Search(_) | ItemKind::Expect(_) | ItemKind::Accept(_) => {
            (NameKind::Keyword, item.head)
        }
        _ => (NameKind::Advice, item.head),
    };
    OutlineItem {
        title: tidy(analysis.store.sources.text(name)),
        kind,
        whole: item.whole,
        name,
        children: Vec::new(),
    }
}

fn of_model(model: &Model) -> impl Iterator<Item = OutlineItem> {
    let code = &model.code;
    let macros = code.preprocessed.macros.in_force().into_iter().map(|defined| OutlineItem {
        title: code.store.symbols.text(defined.name).into_owned(),
        kind: NameKind::Constant,
        whole: defined.span,
        name: defined.span,
        children: Vec::new(),
    });
    let units = code.root().children().flat_map(|unit| match of_node(unit) {
        Some(item) => {
            // What an inline or a macro brings is written elsewhere.
            let inner = unit
                .subtree()
                .skip(1)
                .filter_map(of_node)
                .filter(|inner| item.whole.contains(inner.whole));
            vec![OutlineItem { children: inner.collect(), ..item }]
        }
        None => unit.children().filter_map(of_node).collect(),
    });
    units.chain(macros)
}

fn of_node(node: Node<'_>) -> Option<OutlineItem> {
    let kind = kind_of(node)?;
    let code = node.code;
    let mut name = node.name_span();
    let mut whole = node.span();
    if node.is(Kind::Inline)
        && let Some(Meaning::Inline(inline)) = code.stream.vocabulary.get(node.keyword(), u32::MAX)
    {
        name = Some(inline.span);
        whole = whole.to(code.store.origins.spelling(inline.body.last()?.origin));
    }
    let title =
        if node.name().is_some() { node.name_text() } else { node.kind().name().to_owned() };
    Some(OutlineItem {
        title,
        kind,
        whole,
        name: name.filter(|name| whole.contains(*name)).unwrap_or(whole),
        children: Vec::new(),
    })
}
