//! A description with values for its constants: how many objects there are, and where their members lie.

use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexMap;

use super::evaluate::{Evaluator, Scratch};
use super::language::description::{Description, Shape, Term, Var};
use super::lists::Lists;
use super::value::{Value, first_ids, ids};
use crate::source::Diagnostic;

/// A set of them is one word.
const MOST_OF_A_CLASS: i64 = 64;
const MOST_OBJECTS: usize = 256;
/// The links between two objects are one word.
const MOST_LINKS: usize = 64;
pub const MOST_VALUES: usize = 100_000;

/// A value for each attribute of each object, and a set for each link.
pub type Graph = Vec<Value>;

/// A slot is that of the object with id 1. The others follow it.
#[derive(Default)]
pub struct World {
    pub description: Arc<Description>,
    pub consts: Vec<i64>,
    pub counts: Vec<usize>,
    pub domains: Vec<Vec<i64>>,
    pub multiplicities: Vec<RangeInclusive<i64>>,
    /// Slots of a graph.
    pub attr_slots: Vec<usize>,
    pub link_slots: Vec<usize>,
    /// Slots of a state.
    pub state_slots: Vec<usize>,
    pub var_slots: Vec<usize>,
    pub state_size: usize,
    /// The graph of which nothing is chosen yet.
    pub open: Graph,
}

impl World {
    /// `given` has values for some of the constants.
    pub fn new(
        description: Arc<Description>,
        given: &IndexMap<String, i64>,
    ) -> Result<Self, Diagnostic> {
        let mut world = Self { description: description.clone(), ..Self::default() };
        for (name, value) in &description.consts {
            let value = given.get(&name.text).copied().map_or_else(|| world.constant(value), Ok)?;
            world.consts.push(value);
        }
        world.lay_out(&description).map_err(|error| world.blame(error))?;
        Ok(world)
    }

    fn constant(&self, term: &Term) -> Result<i64, Diagnostic> {
        Evaluator::new(self, &[], &[], &mut Scratch::default()).number(term)
    }

    fn lay_out(&mut self, description: &Description) -> Result<(), Diagnostic> {
        for class in &description.classes {
            let count = self.constant(&class.count)?;
            if !(0..=MOST_OF_A_CLASS).contains(&count)
                || self.state_size + count as usize > MOST_OBJECTS
            {
                let error = Diagnostic::error(format!("a class cannot have {count} objects"))
                    .at(class.count.span);
                return Err(error.note(format!(
                    "the limit is {MOST_OF_A_CLASS} in a class, and {MOST_OBJECTS} in all"
                )));
            }
            self.counts.push(count as usize);
            self.state_slots.push(self.state_size);
            self.state_size += count as usize;
        }
        for var in &description.vars {
            self.var_slots.push(self.state_size);
            self.state_size += self.counts[var.class];
        }
        for attr in &description.attrs {
            let domain = Evaluator::new(self, &[], &[], &mut Scratch::default())
                .list(&attr.domain, MOST_VALUES)?;
            let any = domain
                .first()
                .zip(domain.last())
                .map_or(Value::ANY, |(&low, &high)| Value { low, high });
            self.attr_slots.push(self.open.len());
            self.open.extend(vec![any; self.counts[attr.class]]);
            self.domains.push(domain);
        }
        if let Some(link) = description.links.get(MOST_LINKS) {
            return Err(Diagnostic::error(format!("this passes the limit of {MOST_LINKS} links"))
                .at(link.span));
        }
        for link in &description.links {
            let bound = |term: &Option<Term>, otherwise| {
                term.as_ref().map_or(Ok(otherwise), |term| self.constant(term))
            };
            self.multiplicities.push(bound(&link.least, 0)?..=bound(&link.most, i64::MAX)?);
            self.link_slots.push(self.open.len());
            self.open.extend(vec![
                Value { low: 0, high: first_ids(self.counts[link.partner]) };
                self.counts[link.class]
            ]);
        }
        Ok(())
    }

    pub fn ids(&self, class: usize) -> RangeInclusive<i64> {
        1..=self.counts[class] as i64
    }

    /// Each object, as its class and its id.
    pub fn objects(&self) -> impl Iterator<Item = (usize, i64)> {
        (0..self.counts.len()).flat_map(|class| self.ids(class).map(move |id| (class, id)))
    }

    pub fn object_name(&self, class: usize, id: i64) -> String {
        format!("{}[{id}]", self.description.classes[class].name.text)
    }

    pub fn named_consts(&self) -> IndexMap<String, i64> {
        self.description
            .consts
            .iter()
            .map(|(name, _)| name.text.clone())
            .zip(self.consts.iter().copied())
            .collect()
    }

    /// As in `TN=2 RN=1`.
    pub fn setting(&self) -> String {
        Vec::from_iter(self.named_consts().iter().map(|(name, value)| format!("{name}={value}")))
            .join(" ")
    }

    /// Adds the values of the constants to a message.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.consts.is_empty() {
            diagnostic
        } else {
            diagnostic.note(format!("with {}", self.setting()))
        }
    }

    fn column<'g>(
        &self,
        graph: &'g [Value],
        class: usize,
        member: &str,
        slot: usize,
    ) -> (String, impl Iterator<Item = i64> + use<'g>) {
        let name = format!("{}.{member}", self.description.classes[class].name.text);
        (name, graph[slot..][..self.counts[class]].iter().map(|value| value.low))
    }

    /// Under each `Class.attr`, the values in the order of the ids.
    pub fn attrs(&self, graph: &[Value]) -> IndexMap<String, Vec<i64>> {
        let columns = self
            .description
            .attrs
            .iter()
            .zip(&self.attr_slots)
            .map(|(attr, slot)| self.column(graph, attr.class, &attr.name.text, *slot));
        columns.map(|(name, values)| (name, values.collect())).collect()
    }

    /// Under each `Class.link`, the partners of each object.
    pub fn links(&self, graph: &[Value]) -> IndexMap<String, Vec<Vec<i64>>> {
        let columns = self
            .description
            .links
            .iter()
            .zip(&self.link_slots)
            .map(|(link, slot)| self.column(graph, link.class, &link.name.text, *slot));
        columns.map(|(name, sets)| (name, sets.map(|set| ids(set).collect()).collect())).collect()
    }

    /// Each object with its members, as in `Task[1] pr=2 res={1,2}`.
    pub fn describe(&self, graph: &[Value]) -> Vec<String> {
        let description = &self.description;
        let line = |(class, id): (usize, i64)| {
            let at = |slot: &usize| graph[slot + id as usize - 1].low;
            let attrs = description
                .attrs
                .iter()
                .zip(&self.attr_slots)
                .filter(|(attr, _)| attr.class == class);
            let links = description
                .links
                .iter()
                .zip(&self.link_slots)
                .filter(|(link, _)| link.class == class);
            let partners = |slot| Vec::from_iter(ids(at(slot)).map(|id| id.to_string())).join(",");
            let members = attrs.map(|(attr, slot)| format!(" {}={}", attr.name.text, at(slot)));
            let members = members.chain(
                links.map(|(link, slot)| format!(" {}={{{}}}", link.name.text, partners(slot))),
            );
            self.object_name(class, id) + &members.collect::<String>()
        };
        self.objects().map(line).collect()
    }

    /// The state of each object and the values of its `var`s, as in `Run(1) Sus(0) Fre`.
    pub fn describe_state(&self, state: &[i32], lists: &Lists) -> String {
        let mut text = String::new();
        for (class, id) in self.objects() {
            let at = |slot: usize| state[slot + id as usize - 1];
            let name =
                self.description.classes[class].states.get(at(self.state_slots[class]) as usize);
            let vars = self
                .description
                .vars
                .iter()
                .zip(&self.var_slots)
                .filter(|(var, _)| var.class == class);
            let value = |(var, slot): (&Var, &usize)| match var.shape {
                Shape::One => at(*slot).to_string(),
                _ => lists.text(at(*slot).into()),
            };
            let values = Vec::from_iter(vars.map(value)).join(",");
            text.extend([
                if text.is_empty() { "" } else { " " },
                name.map_or("-", |name| &name.text),
            ]);
            text.extend(if values.is_empty() { [""; 3] } else { ["(", &values, ")"] });
        }
        text
    }

    /// Adds the constants and a graph to a message.
    pub fn blame_graph(&self, graph: &[Value], diagnostic: Diagnostic) -> Diagnostic {
        self.blame(diagnostic).note(self.in_graph(graph))
    }

    pub fn in_graph(&self, graph: &[Value]) -> String {
        let objects = self.describe(graph).join("; ");
        format!("in the graph {}", if objects.is_empty() { "without objects" } else { &objects })
    }
}
