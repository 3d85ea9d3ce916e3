//! The choices that make a graph, in their fixed order, and the rules that they must meet.
//!
//! All attributes come first. Then the objects are taken in turns from the classes, and each gets its
//! links to itself and to those before it. So the choices so far always hold a smaller graph.

use std::ops::RangeInclusive;

use crate::environment::language::description::{Binary, Members, Op, Term};
use crate::environment::value::Value;
use crate::environment::world::World;

/// An invariant is split over its objects into no more parts.
const MOST_PARTS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Invariant(usize),
    Multiplicity(usize),
}

/// One object's view of a link to another.
#[derive(Clone, Copy)]
pub struct End {
    pub link: usize,
    pub slot: usize,
    pub partner: i64,
}

pub enum Choice {
    Attr {
        attr: usize,
        id: i64,
    },
    /// `completes` is the number of objects among which all links are chosen with this one.
    Link {
        ends: Vec<End>,
        completes: Option<usize>,
    },
}

/// A part of an invariant, with the objects that it is about.
pub struct Part<'a> {
    pub term: &'a Term,
    pub locals: Vec<Value>,
}

pub struct Plan<'a> {
    pub world: &'a World,
    pub drops_isomorphic: bool,
    pub choices: Vec<Choice>,
    pub parts: Vec<Part<'a>>,
    pub multiplicities: Vec<RangeInclusive<i64>>,
    /// For each slot, the choices that change it.
    pub changers: Vec<Vec<usize>>,
    /// The objects that can have links, as class and id, in the order in which they get them.
    pub objects: Vec<(usize, i64)>,
    /// For each class, the slots of its attributes.
    pub attr_slots: Vec<Vec<usize>>,
}

impl<'a> Plan<'a> {
    pub fn new(
        world: &'a World,
        drops_isomorphic: bool,
        is_in_force: impl Fn(Rule) -> bool,
    ) -> Self {
        let description = &*world.description;
        let mut objects: Vec<_> = world
            .objects()
            .filter(|(class, _)| {
                description.links.iter().any(|link| [link.class, link.partner].contains(class))
            })
            .collect();
        objects.sort_by_key(|&(class, id)| (id, class));
        let attrs_of = |class| {
            (0..description.attrs.len()).filter(move |attr| description.attrs[*attr].class == class)
        };
        let multiplicity = |(link, range): (usize, &RangeInclusive<i64>)| {
            if is_in_force(Rule::Multiplicity(link)) { range.clone() } else { 0..=i64::MAX }
        };
        let mut plan = Self {
            world,
            drops_isomorphic,
            choices: world
                .objects()
                .flat_map(|(class, id)| attrs_of(class).map(move |attr| Choice::Attr { attr, id }))
                .collect(),
            parts: Vec::new(),
            multiplicities: world.multiplicities.iter().enumerate().map(multiplicity).collect(),
            changers: vec![Vec::new(); world.open.len()],
            attr_slots: (0..world.counts.len())
                .map(|class| attrs_of(class).map(|attr| world.attr_slots[attr]).collect())
                .collect(),
            objects,
        };
        (1..=plan.objects.len()).for_each(|count| plan.add_links(count));
        for (index, choice) in plan.choices.iter().enumerate() {
            match choice {
                Choice::Attr { attr, id } => {
                    plan.changers[world.attr_slots[*attr] + *id as usize - 1].push(index)
                }
                Choice::Link { ends, .. } => {
                    ends.iter().for_each(|end| plan.changers[end.slot].push(index))
                }
            }
        }
        for (_, invariant) in description
            .invariants
            .iter()
            .enumerate()
            .filter(|(index, _)| is_in_force(Rule::Invariant(*index)))
        {
            plan.split(invariant, Vec::new(), 1);
        }
        plan
    }

    /// The links between the last of `count` objects and all of them.
    fn add_links(&mut self, count: usize) {
        let world = self.world;
        let last = self.objects[count - 1];
        let end = |link: usize, id: i64, partner| End {
            link,
            slot: world.link_slots[link] + id as usize - 1,
            partner,
        };
        for &other in &self.objects[..count] {
            for (from, to) in
                [(other, last), (last, other)].into_iter().skip(usize::from(other == last))
            {
                for (index, link) in world
                    .description
                    .links
                    .iter()
                    .enumerate()
                    .filter(|(_, link)| (link.class, link.partner) == (from.0, to.0))
                {
                    // A link and its inverse are one choice.
                    if link.inverse.is_none_or(|inverse| (index, from.1) <= (inverse, to.1)) {
                        let ends = [end(index, from.1, to.1)]
                            .into_iter()
                            .chain(link.inverse.map(|inverse| end(inverse, to.1, from.1)));
                        self.choices.push(Choice::Link { ends: ends.collect(), completes: None });
                    }
                }
            }
        }
        // An object without links to those before it is complete as soon as they are.
        if let Some(Choice::Link { completes, .. }) = self.choices.last_mut() {
            *completes = Some(count);
        }
    }

    /// Small parts are looked at again only when one of their own slots changes.
    fn split(&mut self, term: &'a Term, locals: Vec<Value>, copies: usize) {
        match &*term.op {
            Op::Binary(Binary::And, left, right) => {
                [left, right].into_iter().for_each(|side| self.split(side, locals.clone(), copies))
            }
            Op::Quantified { is_all: true, members: Members::Set(set), body }
                if let Op::Class(class) = *set.op
                    && copies * self.world.counts[class] <= MOST_PARTS =>
            {
                for id in self.world.ids(class) {
                    self.split(
                        body,
                        [&locals[..], &[Value::of(id)]].concat(),
                        copies * self.world.counts[class],
                    );
                }
            }
            _ => self.parts.push(Part { term, locals }),
        }
    }
}
