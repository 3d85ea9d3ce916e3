//! Why a description has no graph.

use super::plan::{Plan, Rule};
use super::walk::{Stop, Walk};
use crate::environment::world::World;
use crate::source::Diagnostic;

/// Names rules that rule every graph out together. Each other one was left out without effect, in a
/// search of at most `most_steps`.
pub fn why_none(world: &World, most_steps: u64) -> Diagnostic {
    let description = &world.description;
    let is_empty = |(attr, domain): &(usize, &Vec<i64>)| {
        domain.is_empty() && world.counts[description.attrs[*attr].class] > 0
    };
    if let Some((attr, _)) = world.domains.iter().enumerate().find(is_empty) {
        return Diagnostic::error("there is no object graph, as this domain is empty")
            .at(description.attrs[attr].domain.span());
    }
    let all = (0..description.invariants.len())
        .map(Rule::Invariant)
        .chain((0..description.links.len()).map(Rule::Multiplicity));
    let mut needed: Vec<Rule> = all.clone().collect();
    for left_out in all.rev() {
        let plan = Plan::new(world, description.use_of_ids.is_none(), |rule| {
            rule != left_out && needed.contains(&rule)
        });
        if Walk::new(&plan).and_then(|mut walk| walk.go(most_steps)) == Ok(Stop::Ended) {
            needed.retain(|rule| *rule != left_out);
        }
    }
    let error = Diagnostic::error(match needed.len() {
        1 => "there is no object graph, as none meets this",
        _ => "there is no object graph, as none meets all of these",
    });
    needed.into_iter().fold(error, |error, rule| match rule {
        Rule::Invariant(index) => error.label(description.invariants[index].span, "this invariant"),
        Rule::Multiplicity(index) => {
            error.label(description.links[index].span, "this multiplicity")
        }
    })
}
