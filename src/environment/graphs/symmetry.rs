//! Whether a graph is the least of those that renumbering gives.
//!
//! Its attributes are in rising order already, so only objects with equal ones can trade places. Links
//! are compared object by object, in the order of the plan, and a link counts as less than none. The
//! first objects of a least graph are a least graph too, which is what lets a walk turn back early.

use std::cmp::Ordering;

use super::plan::Plan;
use crate::environment::value::{Value, bit};
use crate::environment::world::World;

/// Whether renumbering can change `graph`. It cannot if all objects of a class have the same
/// attributes, and each link joins all pairs or none. Pairs of an object with itself count apart.
pub fn has_isomorphic(world: &World, graph: &[Value]) -> bool {
    let description = &world.description;
    let attrs_differ = description.attrs.iter().zip(&world.attr_slots).any(|(attr, &slot)| {
        let values = &graph[slot..][..world.counts[attr.class]];
        values.iter().any(|value| *value != values[0])
    });
    let links_differ = description.links.iter().zip(&world.link_slots).any(|(link, &slot)| {
        let mut among_loops = None;
        let mut among_others = None;
        world.ids(link.class).any(|from| {
            world.ids(link.partner).any(|to| {
                let is_linked = graph[slot + from as usize - 1].low & bit(to) != 0;
                let is_loop = (link.class, from) == (link.partner, to);
                let first = if is_loop { &mut among_loops } else { &mut among_others };
                *first.get_or_insert(is_linked) != is_linked
            })
        })
    });
    attrs_differ || links_differ
}

#[derive(Clone, Default)]
pub struct Symmetry {
    count: usize,
    /// For each pair of objects, the links from the first to the second.
    links: Vec<u64>,
    /// For each object, the first with its class and attributes.
    colours: Vec<usize>,
    /// For each object, an earlier one that it can trade places with to no effect.
    twins: Vec<Option<usize>>,
    /// The objects in their new order, so far.
    image: Vec<usize>,
    is_placed: Vec<bool>,
    pub steps: u64,
    last_step: u64,
}

impl Symmetry {
    /// Looks at the first `count` objects. There is no answer past `most_steps`.
    pub fn is_least(
        &mut self,
        plan: &Plan<'_>,
        graph: &[Value],
        count: usize,
        most_steps: u64,
    ) -> Option<bool> {
        if !self.colour(plan, graph, count) {
            return Some(true);
        }
        self.read_links(plan, graph);
        self.twins.clear();
        for object in 0..count {
            let twin = (self.colours[object]..object).rfind(|&other| self.are_twins(other, object));
            self.twins.push(twin);
        }
        self.image.clear();
        self.image.extend(0..count);
        self.is_placed.clear();
        self.is_placed.resize(count, true);
        self.last_step = self.steps + most_steps;
        // The deepest first: a renumbering that changes nothing then leads only to what was seen already.
        while let Some(place) = self.image.pop() {
            self.is_placed[place] = false;
            if (place + 1..count).any(|object| self.try_next(object) == Ordering::Less) {
                return Some(false);
            }
        }
        (self.steps <= self.last_step).then_some(true)
    }

    /// Tells whether any two objects are alike.
    fn colour(&mut self, plan: &Plan<'_>, graph: &[Value], count: usize) -> bool {
        self.count = count;
        self.colours.clear();
        for (index, &(class, id)) in plan.objects[..count].iter().enumerate() {
            let is_as_before =
                |slot: &usize| graph[slot + id as usize - 1] == graph[slot + id as usize - 2];
            let before = plan.objects[..index].iter().rposition(|other| other.0 == class);
            let alike = before.filter(|_| plan.attr_slots[class].iter().all(is_as_before));
            self.colours.push(alike.map_or(index, |before| self.colours[before]));
        }
        self.colours.iter().enumerate().any(|(index, colour)| index != *colour)
    }

    fn read_links(&mut self, plan: &Plan<'_>, graph: &[Value]) {
        let objects = &plan.objects[..self.count];
        self.links.clear();
        self.links.resize(self.count * self.count, 0);
        self.steps += self.links.len() as u64;
        for (index, link) in plan.world.description.links.iter().enumerate() {
            for (from, (_, id)) in
                objects.iter().enumerate().filter(|(_, object)| object.0 == link.class)
            {
                let partners = graph[plan.world.link_slots[index] + *id as usize - 1].low;
                for (to, &(class, id)) in objects.iter().enumerate() {
                    self.links[from * self.count + to] |=
                        u64::from(class == link.partner && partners & bit(id) != 0) << index;
                }
            }
        }
    }

    fn between(&self, from: usize, to: usize) -> (u64, u64) {
        (self.links[from * self.count + to], self.links[to * self.count + from])
    }

    fn are_twins(&self, first: usize, second: usize) -> bool {
        let traded = |other| {
            if other == first {
                second
            } else if other == second {
                first
            } else {
                other
            }
        };
        self.colours[first] == self.colours[second]
            && (0..self.count)
                .all(|other| self.between(first, other) == self.between(second, traded(other)))
    }

    /// How the graph compares with its best renumbering that has `object` next. `Less` means that there
    /// is a lesser one, and `Equal` that one changes nothing.
    fn try_next(&mut self, object: usize) -> Ordering {
        let place = self.image.len();
        let waits_for_twin = self.twins[object].is_some_and(|twin| !self.is_placed[twin]);
        if self.is_placed[object]
            || self.colours[object] != self.colours[place]
            || waits_for_twin
            || self.steps > self.last_step
        {
            return Ordering::Greater;
        }
        self.steps += 1 + place as u64;
        self.image.push(object);
        self.is_placed[object] = true;
        let renumbered = self.image.iter().map(|&other| self.between(other, object));
        let mut order = (0..=place).map(|other| self.between(other, place)).cmp(renumbered);
        if order.is_eq() && place + 1 < self.count {
            order = (0..self.count)
                .map(|next| self.try_next(next))
                .find(|order| order.is_le())
                .unwrap_or(Ordering::Greater);
        }
        self.image.pop();
        self.is_placed[object] = false;
        order
    }
}
