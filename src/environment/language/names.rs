//! What each name of a description stands for, and where it is used.

use indexmap::IndexMap;

use super::syntax::{File, Name, Shape};
use crate::source::{Diagnostic, Diagnostics, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Const(usize),
    Class(usize),
    Def(usize),
    Attr(usize),
    /// With the class of its partners, if there is such a class.
    Link(usize, Option<usize>),
    Var(usize),
    /// A `var` that is an array or a sequence.
    List(usize),
    State(usize),
}

pub type Table = IndexMap<String, (Meaning, Span)>;

#[derive(Default)]
pub struct Names {
    pub globals: Table,
    /// For each class.
    pub members: Vec<Table>,
    pub states: Vec<Table>,
    /// Each use of a name, with its definition.
    pub uses: Vec<(Span, Span)>,
}

pub fn defined_twice(name: &Name, other: Span) -> Diagnostic {
    Diagnostic::error(format!("`{}` is defined twice", name.text))
        .at(name.span.max(other))
        .label(name.span.min(other), "first here")
}

impl Names {
    pub(super) fn of(file: &File, diagnostics: &mut Diagnostics) -> Self {
        let mut define = |table: &mut Table, name: &Name, meaning| match table.get(&name.text) {
            Some(&(_, other)) => diagnostics.push(defined_twice(name, other)),
            None => drop(table.insert(name.text.clone(), (meaning, name.span))),
        };
        let mut names = Self::default();
        let globals = &mut names.globals;
        (0..)
            .zip(&file.consts)
            .for_each(|(index, (name, _))| define(globals, name, Meaning::Const(index)));
        (0..)
            .zip(&file.classes)
            .for_each(|(index, class)| define(globals, &class.name, Meaning::Class(index)));
        (0..)
            .zip(&file.defs)
            .for_each(|(index, def)| define(globals, &def.name, Meaning::Def(index)));
        let mut attrs = 0..;
        let mut links = 0..;
        let mut vars = 0..;
        for class in &file.classes {
            let members = names.members.push_mut(Table::new());
            let states = names.states.push_mut(Table::new());
            class
                .attrs
                .iter()
                .zip(&mut attrs)
                .for_each(|((name, _), index)| define(members, name, Meaning::Attr(index)));
            for (var, index) in class.vars.iter().zip(&mut vars) {
                let meaning =
                    if matches!(var.shape, Shape::One) { Meaning::Var } else { Meaning::List };
                define(members, &var.name, meaning(index));
            }
            class
                .states
                .iter()
                .zip(0..)
                .for_each(|(name, index)| define(states, name, Meaning::State(index)));
            for (link, index) in class.links.iter().zip(&mut links) {
                let partner = match globals.get(&link.partner.text) {
                    Some(&(Meaning::Class(partner), _)) => Some(partner),
                    _ => None,
                };
                define(members, &link.name, Meaning::Link(index, partner));
            }
        }
        names
    }

    fn note(&mut self, name: &Name, found: Option<(Meaning, Span)>) -> Option<Meaning> {
        self.uses.extend(found.map(|(_, definition)| (name.span, definition)));
        found.map(|(meaning, _)| meaning)
    }

    pub(super) fn global(&mut self, name: &Name) -> Option<Meaning> {
        self.note(name, self.globals.get(&name.text).copied())
    }

    pub(super) fn member(&mut self, class: usize, name: &Name) -> Option<Meaning> {
        self.note(name, self.members[class].get(&name.text).copied())
    }

    pub(super) fn state(&mut self, class: usize, name: &Name) -> Option<Meaning> {
        self.note(name, self.states[class].get(&name.text).copied())
    }
}
