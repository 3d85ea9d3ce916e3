//! Which cells are *live* at each point of each process.
//!
//! A cell is live if its process may need its value before it overwrites it, or may pass that value on
//! to a cell that is live. A global matters in a state if it is live for any process there, or if a claim
//! reads it. Two states that differ only in cells that do not matter allow the same steps, for ever.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::cells::Cells;
use super::effects::{Effect, Effects};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::flow::{Flow, PointId, StepId};
use crate::semantics::{Model, Population, Watch};

/// The sets of all points may take this many bits, which is 128 MB.
const MOST_BITS: usize = 1 << 30;

pub struct Liveness {
    /// This has a set of cells for each process and each of its points.
    pub live: Vec<Vec<FixedBitSet>>,
    /// A claim, a `provided` clause or a remote reference reads these cells, so they always matter.
    pub observed: FixedBitSet,
    /// These cells matter in some state.
    pub used: FixedBitSet,
    /// Nothing depends on what these references read or write.
    pub unused_references: FxHashSet<NodeId>,
}

struct Process<'a> {
    /// These lists are by step.
    effects: Vec<Vec<Effect<'a>>>,
    /// Each process that a step starts is given by its position among the flows.
    children: Vec<Vec<usize>>,
    /// For each point, the points that have a step to it.
    predecessors: Vec<Vec<PointId>>,
    has_several: bool,
}

struct Solver<'a, 'f> {
    flows: &'f [Flow<'a>],
    processes: Vec<Process<'a>>,
    globals: FixedBitSet,
    observed: FixedBitSet,
    live: Vec<Vec<FixedBitSet>>,
    /// For each process, the cells that are live at any of its points.
    ever_live: Vec<FixedBitSet>,
}

fn observed(model: &Model, cells: &Cells<'_>, watch: Watch) -> FixedBitSet {
    let mut observed = FixedBitSet::with_capacity(cells.list.len());
    for unit in model.code.root().children().filter(|unit| watch.includes(*unit)) {
        let observer =
            if unit.kind().is_runnable() { unit.child(Kind::Provided) } else { Some(unit) };
        for reference in observer.into_iter().flat_map(Node::references) {
            observed.extend(
                model.variable_of(reference).into_iter().flat_map(|decl| cells.of_variable(decl)),
            );
        }
        for remote in unit.subtree_of(&[Kind::Remote]) {
            if let (sym::COLON, Some(process), Some(name)) =
                (remote.operator(), model.proctype_of(remote), remote.name())
            {
                let variables = model.names().members(process, name);
                observed.extend(variables.flat_map(|decl| cells.of_variable(decl)));
            }
        }
    }
    observed
}

impl<'a> Process<'a> {
    fn new(
        effects: &Effects<'a, '_>,
        flows: &[Flow<'a>],
        flow: &Flow<'a>,
        has_several: bool,
    ) -> Self {
        let mut process = Self {
            effects: Vec::new(),
            children: Vec::new(),
            predecessors: vec![Vec::new(); flow.points.len()],
            has_several,
        };
        for &step in &flow.steps {
            let mut own = effects.of_step(step);
            let mut children = Vec::new();
            let runs = step.nodes().filter(|node| node.is(Kind::Run));
            for child in runs.filter_map(|run| effects.model.proctype_of(run)) {
                // The first declarations of the new process may read globals.
                let reads = child.start_nodes().filter(|node| node.is_whole_reference());
                let globals = reads
                    .filter(|read| effects.model.variable_of(*read).is_some_and(Node::is_global));
                let needed = effects.cells.read_by(globals);
                own.insert(0, Effect { needed: needed.clone(), ..Effect::default() });
                own.push(Effect { needed, ..Effect::default() });
                children.extend(flows.binary_search_by_key(&child.id, |flow| flow.process.id));
            }
            process.effects.push(own);
            process.children.push(children);
        }
        for (id, point) in flow.points.iter().enumerate() {
            for to in point.all_steps().filter_map(|step| flow.steps[step].to) {
                process.predecessors[to].push(id);
            }
        }
        process
    }
}

impl Solver<'_, '_> {
    /// The cells that anyone but one instance of this process may read at any time.
    fn read_by_others(&self, position: usize) -> FixedBitSet {
        let mut read = FixedBitSet::with_capacity(self.globals.len());
        for (other, ever_live) in self.ever_live.iter().enumerate() {
            if other != position || self.processes[position].has_several {
                read.union_with(ever_live);
            }
        }
        read.intersect_with(&self.globals);
        read.union_with(&self.observed);
        read
    }

    /// The cells that are live before a step. `on_unused` gets each effect whose targets do not matter.
    fn before(
        &self,
        position: usize,
        step: StepId,
        read_by_others: &FixedBitSet,
        on_unused: &mut dyn FnMut(&Effect<'_>),
    ) -> FixedBitSet {
        let process = &self.processes[position];
        let mut live = match self.flows[position].steps[step].to {
            Some(to) => self.live[position][to].clone(),
            None => FixedBitSet::with_capacity(self.globals.len()),
        };
        for &child in &process.children[step] {
            live.extend(self.live[child][0].intersection(&self.globals));
        }
        let effects = &process.effects[step];
        let read_within = read_within(effects, &live, read_by_others);
        for effect in effects.iter().rev() {
            let matters = |cell: &usize| {
                live[*cell]
                    || read_by_others[*cell]
                    || (effect.is_unordered && read_within.as_ref().is_some_and(|read| read[*cell]))
            };
            let is_used = effect.targets.iter().any(matters);
            for &cell in &effect.overwritten {
                live.remove(cell);
            }
            live.extend(effect.needed.iter().copied());
            if is_used {
                live.extend(effect.inputs.iter().copied());
            } else {
                on_unused(effect);
            }
        }
        live
    }

    /// Grows the sets of one process until they fit its steps. Tells whether any has grown.
    fn solve(&mut self, position: usize) -> bool {
        let flow = &self.flows[position];
        let read_by_others = self.read_by_others(position);
        let mut pending = Vec::from_iter(0..flow.points.len());
        let mut is_pending = vec![true; flow.points.len()];
        let mut has_grown = false;
        while let Some(point) = pending.pop() {
            is_pending[point] = false;
            let mut live = self.live[position][point].clone();
            for step in flow.points[point].all_steps() {
                live.union_with(&self.before(position, step, &read_by_others, &mut |_| {}));
            }
            if live == self.live[position][point] {
                continue;
            }
            has_grown = true;
            self.ever_live[position].union_with(&live);
            self.live[position][point] = live;
            for &earlier in &self.processes[position].predecessors[point] {
                if !std::mem::replace(&mut is_pending[earlier], true) {
                    pending.push(earlier);
                }
            }
        }
        has_grown
    }
}

/// For a `d_step` with a choice or a loop, all cells that may matter anywhere in it.
fn read_within(
    effects: &[Effect<'_>],
    live_after: &FixedBitSet,
    read_by_others: &FixedBitSet,
) -> Option<FixedBitSet> {
    effects.iter().find(|effect| effect.is_unordered)?;
    let mut read = live_after | read_by_others;
    read.extend(effects.iter().flat_map(|effect| &effect.needed).copied());
    loop {
        let count = read.count_ones(..);
        for effect in effects.iter().rev() {
            if effect.targets.iter().any(|cell| read[*cell]) {
                read.extend(effect.inputs.iter().copied());
            }
        }
        if read.count_ones(..) == count {
            return Some(read);
        }
    }
}

impl Liveness {
    /// It is `None` if the sets would be too large.
    pub fn of<'a>(
        model: &'a Model,
        flows: &[Flow<'a>],
        cells: &Cells<'a>,
        watch: Watch,
    ) -> Option<Self> {
        let count = cells.list.len();
        let points: usize = flows.iter().map(|flow| flow.points.len()).sum();
        if points.saturating_mul(count) > MOST_BITS {
            return None;
        }
        let empty = FixedBitSet::with_capacity(count);
        let mut globals = empty.clone();
        globals.extend(cells.globals().flat_map(|decl| cells.of_variable(decl)));
        let population = Population::of(model, flows);
        let effects = Effects { model, cells };
        let process =
            |flow| Process::new(&effects, flows, flow, population.has_several(flow.process));
        let mut solver = Solver {
            flows,
            processes: flows.iter().map(process).collect(),
            globals,
            observed: observed(model, cells, watch),
            live: flows.iter().map(|flow| vec![empty.clone(); flow.points.len()]).collect(),
            ever_live: vec![empty; flows.len()],
        };
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for position in 0..flows.len() {
                has_grown |= solver.solve(position);
            }
        }

        let mut unused_references = FxHashSet::default();
        let mut used = solver.observed.clone();
        for (position, flow) in flows.iter().enumerate() {
            let read_by_others = solver.read_by_others(position);
            for step in 0..flow.steps.len() {
                solver.before(position, step, &read_by_others, &mut |effect| {
                    unused_references.extend(effect.dispensable.iter().map(|node| node.id));
                });
            }
            used.union_with(&solver.ever_live[position]);
        }
        Some(Self { live: solver.live, observed: solver.observed, used, unused_references })
    }
}
