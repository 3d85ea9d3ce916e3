//! Whether a description treats the ids of a class alike, so that isomorphic graphs behave the same.
//!
//! The language has only numbers, so each value is given a [`Sort`] here. An id may be stored, tested
//! for equality with an id of its class, compared with a number that is no id at all, and handed to the
//! target. Renumbering the objects then renumbers each run, and changes nothing else. Any other use,
//! such as `id < 2`, `id + 1`, or `turn == id` where `turn` starts at 1, may favour some ids.
//!
//! A `var` has the sort of what is stored in it. An attribute is always a number, as dropping does not
//! renumber its values. The answer errs on the side of keeping graphs.

mod promela;
mod terms;

use rustc_hash::FxHashMap;

use super::evaluate::{Evaluator, Scratch};
use super::language::description::{Class, Shape, Transition, Var};
use super::value::Value;
use super::world::World;
use crate::promela::Store;
use crate::source::{Diagnostic, Span};

/// Each round carries a sort across at least one more assignment.
const MOST_ROUNDS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    /// Zero or less, as in "held by nobody". It goes with ids as well as with numbers.
    NoId,
    Number,
    /// An object of this class, its id, or a set of them. It may also be no id.
    Id(usize),
}

/// A sort, and the text that it comes from.
#[derive(Clone, Copy)]
struct Sorted {
    sort: Sort,
    source: Span,
}

struct Inference<'a> {
    world: &'a World,
    /// For each class, whether renumbering its objects can change a graph.
    is_renumbered: Vec<bool>,
    vars: Vec<Sorted>,
    /// What the Promela of the description keeps in each place of the target that it names.
    places: FxHashMap<promela::Place, Sorted>,
    /// The result of each `def` for the sorts of its arguments, in this round.
    results: FxHashMap<(usize, Vec<Sort>), Sort>,
    /// Where a `var` or a place got its sort in this round, which calls for another.
    news: Option<Span>,
    warning: Option<Diagnostic>,
    store: Store,
}

/// A warning at the first place that may tell isomorphic graphs apart.
pub fn asymmetry(world: &World) -> Option<Diagnostic> {
    let mut inference = Inference::new(world);
    if !inference.is_renumbered.contains(&true) {
        return None;
    }
    for _ in 0..MOST_ROUNDS {
        inference.round();
        if inference.news.is_none() {
            return inference.warning;
        }
    }
    inference.news.map(|span| warning(span, "not followed further"))
}

fn warning(span: Span, reason: &str) -> Diagnostic {
    Diagnostic::warning("this may tell objects apart by their ids, so isomorphic graphs are kept")
        .label(span, reason)
        .note("`--keep-isomorphic` keeps them without this warning")
}

impl<'a> Inference<'a> {
    fn new(world: &'a World) -> Self {
        let description = &world.description;
        let mut is_renumbered = vec![false; world.counts.len()];
        let with_attrs = description.attrs.iter().map(|attr| attr.class);
        let with_links = description.links.iter().flat_map(|link| [link.class, link.partner]);
        for class in with_attrs.chain(with_links) {
            is_renumbered[class] = world.counts[class] > 1;
        }
        let unset = |var: &Var| Sorted { sort: Sort::NoId, source: var.name.span };
        Self {
            world,
            is_renumbered,
            vars: description.vars.iter().map(unset).collect(),
            places: FxHashMap::default(),
            results: FxHashMap::default(),
            news: None,
            warning: None,
            store: Store::default(),
        }
    }

    /// Looks at all that runs, with the sorts that are known so far.
    fn round(&mut self) {
        self.results.clear();
        self.news = None;
        self.warning = None;
        let world = self.world;
        for (index, var) in world.description.vars.iter().enumerate() {
            if world.counts[var.class] > 0 {
                self.var(index, var);
            }
        }
        for (index, class) in world.description.classes.iter().enumerate() {
            if world.counts[index] > 0 {
                self.machine(index, class);
            }
        }
    }

    fn var(&mut self, index: usize, var: &Var) {
        let locals = &mut vec![self.id(var.class, var.name.span)];
        let initial = self.term(&var.initial, locals);
        self.store_in_var(index, initial, var.initial.span);
        if let Shape::Array(length) | Shape::Sequence(length) = &var.shape {
            let sorted = self.term(length, locals);
            self.use_as_number(sorted, length.span);
        }
        let held = self.vars[index];
        let member = self.member(&var.domain, locals);
        match (held.sort, member.sort) {
            (Sort::Id(class), Sort::Number) if self.holds_all_ids(var, class) => {}
            (Sort::Id(_), Sort::Number) => self.warn(var.domain.span(), "it may lack some ids"),
            _ => _ = self.join(held, member, var.domain.span()),
        }
    }

    /// Whether its domain does so in every graph.
    fn holds_all_ids(&self, var: &Var, class: usize) -> bool {
        let mut scratch = Scratch { locals: vec![Value::of(1)], ..Scratch::default() };
        let mut evaluator = Evaluator::new(self.world, &self.world.open, &[], &mut scratch);
        self.world.ids(class).all(|id| evaluator.is_among(id, &var.domain) == Ok(true))
    }

    fn machine(&mut self, index: usize, class: &Class) {
        let this = self.id(index, class.name.span);
        for init in &class.inits {
            self.init(init, this);
        }
        for transition in &class.transitions {
            self.transition(transition, &mut vec![this]);
        }
        for (_, assertion) in &class.assertions {
            self.template(assertion, &mut vec![this]);
        }
    }

    fn transition(&mut self, transition: &Transition, locals: &mut Vec<Sorted>) {
        for members in &transition.binders {
            let member = self.member(members, locals);
            locals.push(member);
        }
        if let Some(guard) = &transition.guard {
            self.term(guard, locals);
        }
        for code in transition.call.iter().chain(&transition.expectation) {
            self.template(code, locals);
        }
        for update in &transition.updates {
            self.term(&update.object, locals);
            if let Some(index) = &update.index {
                let sorted = self.term(index, locals);
                self.use_as_number(sorted, index.span);
            }
            let value = self.term(&update.value, locals);
            self.store_in_var(update.var, value, update.object.span.to(update.value.span));
        }
        for sync in &transition.syncs {
            let member = self.member(&sync.objects, locals);
            if let Some(filter) = &sync.filter {
                locals.push(member);
                self.term(filter, locals);
                locals.pop();
            }
        }
    }

    fn store_in_var(&mut self, var: usize, value: Sorted, span: Span) {
        let held = self.vars[var];
        if self.join(held, value, span).sort != held.sort {
            self.vars[var] = Sorted { source: span, ..value };
            self.news = Some(span);
        }
    }

    /// The ids of a class that is never renumbered are plain numbers.
    fn id(&self, class: usize, source: Span) -> Sorted {
        let sort = if self.is_renumbered[class] { Sort::Id(class) } else { Sort::Number };
        Sorted { sort, source }
    }

    /// The sort of two values that `span` compares, or puts into one place.
    fn join(&mut self, first: Sorted, second: Sorted, span: Span) -> Sorted {
        let reason = match (first.sort, second.sort) {
            (Sort::NoId, _) => return second,
            (_, Sort::NoId) => return first,
            _ if first.sort == second.sort => return first,
            (Sort::Id(_), Sort::Id(_)) => "ids of two classes meet",
            _ => "an id meets a number",
        };
        self.warn_with_sources(span, reason, &[first, second]);
        first
    }

    /// Notes that `span` computes with `value`, or orders it.
    fn use_as_number(&mut self, value: Sorted, span: Span) {
        if let Sort::Id(_) = value.sort {
            self.warn_with_sources(span, "an id is used as a number", &[value]);
        }
    }

    /// Every id is greater than what is no id, so that comparison favours none.
    fn order(&mut self, first: Sorted, second: Sorted, span: Span) {
        if first.sort != Sort::NoId && second.sort != Sort::NoId {
            self.use_as_number(first, span);
            self.use_as_number(second, span);
        }
    }

    fn warn(&mut self, span: Span, reason: &str) {
        self.warn_with_sources(span, reason, &[]);
    }

    fn warn_with_sources(&mut self, span: Span, reason: &str, values: &[Sorted]) {
        if self.warning.is_some() {
            return;
        }
        let mut found = warning(span, reason);
        for value in values.iter().filter(|value| !span.contains(value.source)) {
            let what = match value.sort {
                Sort::Id(class) => {
                    format!("an id of `{}`", self.world.description.classes[class].name.text)
                }
                _ => "a number".into(),
            };
            found = found.label(value.source, what);
        }
        self.warning = Some(found);
    }
}
