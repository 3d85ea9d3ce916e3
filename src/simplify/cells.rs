//! Splits the variables of a model into *cells*, the smallest parts that the analysis tells apart.
//!
//! A cell is one scalar, such as `tasks[2].state`. In a large variable it is one field of all elements.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Index, Model, Place, Type};

pub type CellId = usize;

/// The elements of a variable with more scalars than this are not told apart.
const MOST_SCALARS: usize = 128;
/// A variable with more fields than this has no cells, and so is left alone.
const MOST_FIELDS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// It is no array.
    Whole,
    One(i32),
    /// It stands for each element of an array of this size.
    Each(i32),
}

#[derive(Clone)]
pub struct Cell<'a> {
    /// This has the declaration of the variable, and then that of each field.
    pub path: Vec<(Node<'a>, Element)>,
}

impl<'a> Cell<'a> {
    pub fn variable(&self) -> Node<'a> {
        self.path[0].0
    }

    /// The declaration that has the type of its values.
    pub fn scalar(&self) -> Node<'a> {
        self.path[self.path.len() - 1].0
    }

    pub fn is_one_scalar(&self) -> bool {
        self.path.iter().all(|(_, element)| !matches!(element, Element::Each(_)))
    }

    /// Its reference, which has `*` for each element of an array.
    pub fn text(&self) -> String {
        let part = |(decl, element): &(Node<'_>, Element)| match element {
            Element::Whole => decl.name_text(),
            Element::One(index) => format!("{}[{index}]", decl.name_text()),
            Element::Each(_) => format!("{}[*]", decl.name_text()),
        };
        Vec::from_iter(self.path.iter().map(part)).join(".")
    }

    /// `None` if `place` cannot name it, and else whether it names all of it for sure.
    fn meets(&self, place: &Place) -> Option<bool> {
        let mut is_sure = true;
        for ((decl, element), segment) in self.path.iter().zip(&place.segments) {
            let name = decl.code.store.symbols.bytes(decl.name()?);
            match (element, segment.index) {
                _ if name != segment.name.as_bytes() => return None,
                (Element::One(own), Some(Index::Known(index))) if *own != index => return None,
                (Element::One(_), Some(Index::Known(_))) | (Element::Whole, None) => {}
                _ => is_sure = false,
            }
        }
        Some(is_sure)
    }
}

/// The cells that a reference may name.
pub struct Named {
    pub cells: Vec<CellId>,
    /// Whether it names all of them in each state.
    pub is_sure: bool,
}

pub struct Cells<'a> {
    model: &'a Model,
    pub list: Vec<Cell<'a>>,
    /// The cells of each variable are neighbours in the list.
    by_variable: FxHashMap<NodeId, Range<CellId>>,
}

/// The cells of a variable or a field. It is `None` if they are more than `most`, or a size is not known.
fn split<'a>(
    model: &'a Model,
    decl: Node<'a>,
    by_element: bool,
    most: usize,
) -> Option<Vec<Cell<'a>>> {
    let mut inner = vec![Cell { path: Vec::new() }];
    if Type::of(decl)? == Type::Structure {
        let typedef =
            model.names().structure(decl).filter(|typedef| typedef.ids().end <= decl.id.0)?;
        inner.clear();
        for field in typedef.subtree_of(&[Kind::Decl]) {
            inner.extend(split(model, field, by_element, most.checked_sub(inner.len())?)?);
        }
    }
    let elements = match decl.child(Kind::Size) {
        None => vec![Element::Whole],
        Some(size) => {
            let size = size.subject()?.constant_value().filter(|size| *size > 0)?;
            if by_element {
                (0..size).take(most + 1).map(Element::One).collect()
            } else {
                vec![Element::Each(size)]
            }
        }
    };
    if elements.len() * inner.len() > most {
        return None;
    }
    let mut cells = Vec::new();
    for element in elements {
        for rest in &inner {
            cells.push(Cell { path: [&[(decl, element)], &rest.path[..]].concat() });
        }
    }
    Some(cells)
}

impl<'a> Cells<'a> {
    /// A `hidden` variable is no part of the state, and has no cells.
    pub fn of(model: &'a Model) -> Self {
        let mut cells = Self { model, list: Vec::new(), by_variable: FxHashMap::default() };
        let holds_variables =
            |unit: &Node<'_>| unit.is(Kind::Declaration) || unit.kind().is_runnable();
        let units = model.code.root().children().filter(holds_variables);
        for decl in units.flat_map(Node::subtree).filter(|node| node.is(Kind::Decl)) {
            if decl.parent().is_some_and(|declaration| declaration.keyword() == sym::HIDDEN) {
                continue;
            }
            let own = split(model, decl, true, MOST_SCALARS)
                .or_else(|| split(model, decl, false, MOST_FIELDS));
            if let Some(own) = own {
                let start = cells.list.len();
                cells.list.extend(own);
                cells.by_variable.insert(decl.id, start..cells.list.len());
            }
        }
        cells
    }

    pub fn of_variable(&self, decl: Node<'_>) -> Range<CellId> {
        self.by_variable.get(&decl.id).cloned().unwrap_or_default()
    }

    /// The declarations of the globals that have cells.
    pub fn globals(&self) -> impl Iterator<Item = Node<'a>> {
        let variables = self.list.chunk_by(|left, right| left.variable() == right.variable());
        variables.map(|cells| cells[0].variable()).filter(|decl| decl.is_global())
    }

    /// It is `None` for a variable without cells, such as `_pid`.
    pub fn named_by(&self, reference: Node<'a>) -> Option<Named> {
        let range = self.by_variable.get(&self.model.variable_of(reference)?.id)?;
        let place = Place::of(reference);
        let mut named = Named { cells: Vec::new(), is_sure: true };
        for id in range.clone() {
            if let Some(is_sure) = self.list[id].meets(&place) {
                named.cells.push(id);
                named.is_sure &= is_sure;
            }
        }
        Some(named)
    }

    /// All cells that any of these references may name.
    pub fn read_by(&self, references: impl IntoIterator<Item = Node<'a>>) -> Vec<CellId> {
        let named = references.into_iter().filter_map(|reference| self.named_by(reference));
        named.flat_map(|named| named.cells).collect()
    }
}
