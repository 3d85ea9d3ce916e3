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
}

impl<'a> AdviceIndex<'a> {
    pub fn new(model: &Code) -> Self {
        let is_touched = vec![Cell::new(false); model.root().ids().len()];
        Self { uses: FxHashMap::default(), is_touched }
    }

    pub fn add(&mut self, usage: Use<'a>) {
        self.uses.entry(usage.point.id).or_default().push(usage);
        self.touch(usage.point);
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
            None => self.is_touched[at.node.id.0 as usize].get(),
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
