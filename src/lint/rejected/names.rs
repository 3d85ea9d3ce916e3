//! Names that are defined twice. Spin lets no name hide another, of whatever kind.

use rustc_hash::FxHashMap;

use crate::lint::{Finding, error};
use crate::promela::{Kind, Meaning, Node, Symbol};
use crate::semantics::{Model, PREDEFINED_VARIABLES};

/// What the text has defined so far.
#[derive(Default)]
pub struct Defined<'a> {
    /// The proctypes, typedefs and inlines. From there on, Spin's lexer does not take theirs for a name.
    units: FxHashMap<Symbol, Node<'a>>,
    /// The last label or `goto` of each name that has opened a scope.
    labels: FxHashMap<Symbol, Node<'a>>,
}

pub fn kind_in_words(definition: Node<'_>) -> &'static str {
    match definition.kind() {
        Kind::Proctype => "a proctype",
        Kind::Typedef => "a type",
        Kind::Inline => "an inline",
        Kind::Label | Kind::Goto => "a label",
        _ => "a variable",
    }
}

fn taken<'a>(node: Node<'a>, earlier: Node<'a>) -> Finding<'a> {
    let message =
        format!("`{}` is already the name of {}", node.name_text(), kind_in_words(earlier));
    error(node, message).at_name().label(earlier, "it has that name here")
}

impl<'a> Defined<'a> {
    pub fn is_free(&self, node: Node<'a>) -> Option<Finding<'a>> {
        Some(taken(node, *self.units.get(&node.name()?)?))
    }

    pub fn add_inline(&mut self, inline: Node<'a>) {
        self.units.insert(inline.keyword(), inline);
    }

    pub fn unit(&mut self, model: &'a Model, unit: Node<'a>) -> Option<Finding<'a>> {
        let name = unit.name()?;
        let global = model.names().variable(name, model.code.root(), unit.range().start);
        let global =
            global.filter(|global| unit.is(Kind::Proctype) && !may_be_declared_again(*global));
        let earlier = self.units.insert(name, unit).or(global)?;
        Some(taken(unit, earlier))
    }

    /// The label of this name that Spin knows at `node`.
    pub fn label_at(&self, name: Symbol, node: Node<'a>) -> Option<Node<'a>> {
        let is_in_scope = |mention: &Node<'_>| {
            let statement =
                mention.parent().filter(|_| mention.is(Kind::Label)).unwrap_or(*mention);
            statement.braces().is_some_and(|scope| scope.inner_ids().contains(&node.id.0))
        };
        self.labels.get(&name).copied().filter(is_in_scope)
    }

    pub fn label(&mut self, model: &'a Model, mention: Node<'a>) -> Option<Finding<'a>> {
        let name = mention.name()?;
        if self.label_at(name, mention).is_none() {
            self.labels.insert(name, mention);
        }
        let variable = model.names().variable(name, mention, mention.range().start);
        self.is_free(mention).or_else(|| Some(taken(mention, variable?)))
    }

    pub fn declaration(&self, model: &'a Model, decl: Node<'a>) -> Option<Finding<'a>> {
        let name = decl.name()?;
        if let Some(finding) = self.is_free(decl) {
            return Some(finding);
        }
        let typedef = decl.ancestors().find(|outer| outer.is(Kind::Typedef));
        if typedef.is_none() && PREDEFINED_VARIABLES.contains(&name) {
            return Some(error(
                decl,
                format!("`{}` is a variable of Spin's own", decl.name_text()),
            ));
        }
        let Some(earlier) = model.names().variable(name, decl, decl.range().start) else {
            return Some(taken(decl, self.label_at(name, decl)?));
        };
        let is_other_owner = typedef.is_some_and(|typedef| !typedef.ids().contains(&earlier.id.0));
        if is_other_owner || (typedef.is_none() && may_be_declared_again(earlier)) {
            return None;
        }
        let finding = error(decl, format!("`{}` is declared twice", decl.name_text()))
            .at_name()
            .label(earlier, "first declared here");
        Some(match earlier.process() {
            None if decl.process().is_some() => {
                finding.note("in Promela, a local cannot hide a global")
            }
            Some(_) if decl.ancestors().any(|outer| outer.is(Kind::Option)) => {
                finding.note("an option has no scope of its own; only braces have")
            }
            _ => finding,
        })
    }
}

/// Spin no longer checks a global once an inline has a parameter of its name.
fn may_be_declared_again(decl: Node<'_>) -> bool {
    let has_it = |(_, meaning): (Symbol, &Meaning)| match meaning {
        Meaning::Inline(inline) => {
            decl.name().is_some_and(|name| inline.parameters.contains(&name))
                && inline.body[0].own.start > decl.lexemes()[0].own.start
        }
        _ => false,
    };
    decl.is_global() && decl.code.stream.vocabulary.names().any(has_it)
}
