//! Which advice each node of the model has.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::inherited::Inherited;
use crate::aspect::Timing;
use crate::promela::{Code, Kind, Node, NodeId};
use crate::weaving::occurrence::Occurrence;
use crate::weaving::selection::Use;

pub struct AdviceIndex<'a> {
    uses: FxHashMap<NodeId, Vec<Use<'a>>>,
    /// For each node of the model, whether the walk has to go into it.
    is_touched: Vec<Cell<bool>>,
    /// The advised stretches that start with each statement, the outermost first.
    stretches: FxHashMap<NodeId, Vec<Node<'a>>>,
}

impl<'a> AdviceIndex<'a> {
    pub fn new(model: &Code) -> Self {
        let is_touched = vec![Cell::new(false); model.root().ids().len()];
        Self { uses: FxHashMap::default(), is_touched, stretches: FxHashMap::default() }
    }

    pub fn add(&mut self, usage: Use<'a>) {
        let point = usage.point;
        let uses = self.uses.entry(point.id).or_default();
        uses.push(usage);
        if point.is_stretch() && uses.len() == 1 {
            let starting = self.stretches.entry(point.first_in_tree().id).or_default();
            starting.push(point);
            starting.sort_by_key(|stretch| stretch.order());
        }
        self.touch(point.first_in_tree());
    }

    /// Advice on each of two stretches that share statements, and of which neither holds the other.
    pub fn overlap(&self) -> Option<(Use<'a>, Use<'a>)> {
        let mut all = Vec::from_iter(self.stretches.values().flatten().copied());
        all.sort_by_key(|stretch| stretch.order());
        let mut open = Vec::<Node<'a>>::new();
        for stretch in all {
            while open.pop_if(|outer| outer.ids().end <= stretch.ids().start).is_some() {}
            if let Some(outer) = open.last().filter(|outer| outer.ids().end < stretch.ids().end) {
                return Some((self.uses[&outer.id][0], self.uses[&stretch.id][0]));
            }
            open.push(stretch);
        }
        None
    }

    /// The outermost advised stretch that starts with `step`, among those that are not being written yet.
    pub fn stretch_at(&self, step: &Occurrence<'a>) -> Option<Occurrence<'a>> {
        let starting = self.stretches.get(&step.node.id).filter(|_| step.is_in_model())?;
        let open = starting.iter().position(|stretch| Some(*stretch) == step.within);
        starting.get(open.map_or(0, |index| index + 1)).map(|stretch| step.with(*stretch))
    }

    /// The steps, with one for all those of each advised stretch.
    pub fn join_stretches(&self, steps: Vec<Occurrence<'a>>) -> Vec<Occurrence<'a>> {
        if self.stretches.is_empty() {
            return steps;
        }
        let mut joined = Vec::<Occurrence<'a>>::new();
        for step in steps {
            let is_covered = joined.last().is_some_and(|last| {
                last.node.is_stretch() && last.node.ids().contains(&step.node.id.0)
            });
            if !is_covered {
                joined.push(self.stretch_at(&step).unwrap_or(step));
            }
        }
        joined
    }

    /// Makes the walk go down to `point`, where it would otherwise copy what is around it whole.
    pub fn touch(&self, point: Node<'a>) {
        for node in std::iter::once(point).chain(point.ancestors()) {
            let was_touched = self.is_touched[node.id.0 as usize].replace(true);
            if was_touched {
                break;
            }
        }
    }

    /// Whether the woven text differs anywhere inside it. In advice, only the holes do.
    pub fn is_touched(&self, at: &Occurrence<'a>) -> bool {
        match &at.instance {
            Some(instance) => instance.snippet.has_hole_in(at.node),
            None => self.is_touched[at.node.first_in_tree().id.0 as usize].get(),
        }
    }

    pub fn is_changed(&self, at: &Occurrence<'a>, inherited: &Inherited<'a>) -> bool {
        inherited.has_advice() || self.is_touched(at)
    }

    /// All its advice, in the order of the aspects. Advice is never advised.
    pub fn all(&self, at: &Occurrence<'a>) -> &[Use<'a>] {
        match self.uses.get(&at.node.id) {
            Some(uses) if at.is_in_model() => uses,
            _ => &[],
        }
    }

    pub fn with_timing(
        &self,
        at: &Occurrence<'a>,
        timing: Timing,
    ) -> impl Iterator<Item = Use<'a>> + use<'_, 'a> {
        self.all(at).iter().copied().filter(move |usage| usage.advice.timing == timing)
    }

    /// Its `before` advice, and then its `after` advice.
    pub fn beside(&self, at: &Occurrence<'a>) -> impl Iterator<Item = Use<'a>> + use<'_, 'a> {
        self.with_timing(at, Timing::Before).chain(self.with_timing(at, Timing::After))
    }

    /// The `around` advice that is inside `level` others at this join point.
    pub fn around(&self, at: &Occurrence<'a>, level: usize) -> Option<Use<'a>> {
        self.with_timing(at, Timing::Around).nth(level)
    }

    /// The steps, with each advised declaration taken apart into its names.
    pub fn split_declarations(&self, steps: Vec<Occurrence<'a>>) -> Vec<Occurrence<'a>> {
        let mut split = Vec::with_capacity(steps.len());
        for step in steps {
            if step.node.is(Kind::Declaration) && self.is_touched(&step) {
                let names = step.node.children().filter(|child| child.is(Kind::Decl));
                split.extend(names.map(|decl| step.with(decl)));
            } else {
                split.push(step);
            }
        }
        split
    }
}
