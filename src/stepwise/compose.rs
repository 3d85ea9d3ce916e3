//! Cuts the steps of each process down to the kept variables, and joins them. Each real step has an
//! image in the result, so a state that is not in it cannot be reached.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::partial::{Fault, Row, Way};
use super::space::Space;
use super::system::Scalars;
use super::{Invariant, Rules, System, Table};
use crate::cancel::Cancel;

/// The kept values, and what went wrong on the way to them.
pub type State = (Box<[i32]>, Option<(usize, Fault)>);
/// By the rank of an option's name: the values after it, and its fault.
type Outcomes = BTreeSet<(usize, Vec<i32>, Option<Box<Fault>>)>;

struct Projection {
    /// The place in a state of each kept variable of the process.
    places: Vec<usize>,
    steps: FxHashMap<Vec<i32>, Outcomes>,
    /// The kept values of the valuations in which no option is enabled.
    idle: FxHashSet<Vec<i32>>,
}

pub struct Composed {
    pub space: Space,
    pub states: IndexSet<State, FxBuildHasher>,
    /// The process and the way of each action.
    pub sources: Vec<(usize, usize)>,
    projections: Vec<Projection>,
}

impl Projection {
    /// `actions` has the action of each way.
    fn new(table: &Table, scalars: &Scalars, kept: &[usize], actions: &[usize]) -> Self {
        let places = Vec::from_iter(scalars.iter().map(|scalar| kept.binary_search(scalar).ok()));
        let cut = |valuation| {
            Vec::from_iter(
                table
                    .values(valuation)
                    .zip(&places)
                    .filter(|(_, place)| place.is_some())
                    .map(|(value, _)| value),
            )
        };
        let mut steps: FxHashMap<_, Outcomes> = FxHashMap::default();
        for Row(before, way, after, fault) in &table.rows {
            steps.entry(cut(*before)).or_default().insert((
                actions[*way as usize],
                cut(*after),
                fault.clone(),
            ));
        }
        let idle = (0..table.valuations())
            .filter(|valuation| table.from(*valuation).is_empty())
            .map(cut)
            .collect();
        Self { places: places.into_iter().flatten().collect(), steps, idle }
    }

    fn own(&self, values: &[i32]) -> Vec<i32> {
        self.places.iter().map(|place| values[*place]).collect()
    }
}

impl Composed {
    /// Parts are tried in their order, and options by name.
    pub fn new(
        system: &System<'_>,
        tables: &[Table],
        kept: &[usize],
        invariant: &Invariant,
        rules: &Rules,
        limit: usize,
        cancel: &Cancel,
    ) -> Self {
        let mut actions = Vec::new();
        let mut sources = Vec::new();
        let mut projections = Vec::new();
        for (number, (process, table)) in system.processes.iter().zip(tables).enumerate() {
            let action = |(option, printed): &Way| {
                let option = process.options[*option];
                let marks = rules.marks(option);
                rules.action(option, printed.iter().filter_map(|mark| Some(marks.get(*mark)?.1)))
            };
            let mut own = Vec::from_iter(table.ways.iter().map(action).enumerate());
            own.sort_by(|(_, left), (_, right)| {
                (&left.name, left.option, &left.rules).cmp(&(
                    &right.name,
                    right.option,
                    &right.rules,
                ))
            });
            let mut places = vec![0; own.len()];
            for (way, action) in own {
                places[way] = actions.len();
                actions.push(action);
                sources.push((number, way));
            }
            projections.push(Projection::new(table, &process.scalars, kept, &places));
        }
        let places = system.places(kept);
        let next = |(values, fault): &State| {
            (fault.is_none() && invariant.breach(&places, &system.symbols, values).is_none())
                .then_some(())?;
            let moves = projections.iter().enumerate().flat_map(|(process, projection)| {
                projection.steps.get(&projection.own(values)).into_iter().flatten().map(
                    move |(action, after, fault)| {
                        let mut values = values.clone();
                        projection
                            .places
                            .iter()
                            .zip(after)
                            .for_each(|(place, value)| values[*place] = *value);
                        (*action, (values, fault.as_deref().cloned().map(|fault| (process, fault))))
                    },
                )
            });
            Some(moves.collect())
        };
        let initial = kept.iter().map(|scalar| system.scalars[*scalar].initial).collect();
        let (space, states) = Space::search(actions, (initial, None), limit, cancel, next);
        Self { space, states, sources, projections }
    }

    /// Whether each process has a valuation without a step that fits this state.
    pub fn may_be_stuck(&self, state: usize) -> bool {
        let values = &self.states[state].0;
        !self.space.is_bad[state]
            && self
                .projections
                .iter()
                .all(|projection| projection.idle.contains(&projection.own(values)))
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.projections
            .iter()
            .map(|projection| projection.steps.values().map(BTreeSet::len).sum())
            .collect()
    }
}
