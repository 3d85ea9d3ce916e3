//! The cases of a description: each graph, for each setting of the constants, under its number.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::compose::{Composed, compose};
use super::graphs::{self, Ending, enumerate, far_more_than, why_none};
use super::ids;
use super::language::description::Description;
use super::world::{Graph, World};
use crate::source::{Diagnostic, Diagnostics, Severity};

const MOST_CELLS: usize = 10_000;
const MOST_STATES: usize = 100_000;
/// For each rule, in looking for those that contradict each other.
const STEPS_FOR_CAUSE: u64 = 20_000_000;
/// Once counting has taken this long, an estimate tells whether it is worth going on.
const QUICK_COUNT: Duration = Duration::from_millis(300);
/// So many cases are worked on at once.
const BATCH: usize = 256;

pub struct Request {
    /// The values that each of these constants takes in turn.
    pub consts: Vec<(String, Vec<i64>)>,
    pub drops_isomorphic: bool,
    pub most_cases: u64,
}

/// One setting of the constants.
pub struct Cell {
    pub world: Arc<World>,
    pub count: u64,
    drops_isomorphic: bool,
}

#[derive(Clone)]
pub struct Case {
    /// From 1, through all cells.
    pub number: u64,
    pub world: Arc<World>,
    pub graph: Graph,
    /// Whether it also stands for other graphs, which are isomorphic to its own.
    pub dropped_isomorphic: bool,
}

impl Request {
    /// The steps that a search may take without finding a further graph.
    fn patience(&self) -> u64 {
        self.most_cases.saturating_mul(1000).saturating_add(STEPS_FOR_CAUSE)
    }

    fn settings(&self) -> Result<Vec<IndexMap<String, i64>>, Diagnostic> {
        let mut settings = vec![IndexMap::new()];
        for (name, values) in &self.consts {
            if settings.len().saturating_mul(values.len()) > MOST_CELLS {
                return Err(Diagnostic::error(format!(
                    "the constants pass the limit of {MOST_CELLS} settings"
                )));
            }
            let with = |setting: &IndexMap<String, i64>, value| {
                setting.clone().into_iter().chain([(name.clone(), value)]).collect()
            };
            settings = settings
                .iter()
                .flat_map(|setting| values.iter().map(|value| with(setting, *value)))
                .collect();
        }
        Ok(settings)
    }
}

/// Counts the graphs. `progress` gets the count so far, and ends the work with `false`.
///
/// That there are none at all is an error, but the cells are still given.
pub fn cells(
    description: &Arc<Description>,
    request: &Request,
    mut progress: impl FnMut(u64) -> bool,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Cell>> {
    if let Some(span) = description.use_of_ids.filter(|_| request.drops_isomorphic) {
        let error = Diagnostic::error(
            "an invariant tells objects apart by their ids, so isomorphic graphs cannot be dropped",
        );
        return diagnostics.keep(Err(error.at(span).note("`--keep-isomorphic` keeps them all")));
    }
    let mut cells = Vec::new();
    let mut total = 0;
    for setting in diagnostics.keep(request.settings())? {
        let world = diagnostics.keep(World::new(description.clone(), &setting))?;
        let before = total;
        let drops_isomorphic = request.drops_isomorphic && is_symmetric(&world, diagnostics);
        let start = Instant::now();
        let mut is_oversized = None;
        let take = |found: Vec<()>| {
            total += found.len() as u64;
            if is_oversized.is_none() && start.elapsed() > QUICK_COUNT {
                is_oversized = Some(far_more_than(&world, drops_isomorphic, request.most_cases));
            }
            progress(total) && total <= request.most_cases && is_oversized != Some(true)
        };
        let ending = enumerate(&world, drops_isomorphic, request.patience(), |_| (), take);
        let error = match ending {
            Ok(Ending::Whole) => {
                cells.push(Cell {
                    world: Arc::new(world),
                    count: total - before,
                    drops_isomorphic,
                });
                continue;
            }
            Ok(Ending::Cut) if total <= request.most_cases && is_oversized != Some(true) => {
                return None;
            }
            Ok(Ending::Cut) => {
                Diagnostic::error(format!("the cases pass the limit of {}", request.most_cases))
                    .note("lower the constants, add invariants, or raise `--limit`")
            }
            Ok(Ending::GaveUp) => Diagnostic::error(format!(
                "the search found no further graph in {} steps",
                request.patience()
            ))
            .note("there may be none, or only isomorphic ones; a higher `--limit` searches longer"),
            Err(error) => error,
        };
        return diagnostics.keep(Err(world.blame(error)));
    }
    let severity = if total == 0 { Severity::Error } else { Severity::Warning };
    if let [first, others @ ..] = &Vec::from_iter(cells.iter().filter(|cell| cell.count == 0))[..] {
        let cause =
            first.world.blame(Diagnostic { severity, ..why_none(&first.world, STEPS_FOR_CAUSE) });
        diagnostics.push(if others.is_empty() {
            cause
        } else {
            cause.note(format!("and none for {} more of the settings", others.len()))
        });
    }
    Some(cells)
}

fn is_symmetric(world: &World, diagnostics: &mut Diagnostics) -> bool {
    let Some(warning) = ids::asymmetry(world) else { return true };
    diagnostics.push(world.blame(warning));
    false
}

/// Gives `take` all cases in order, until it says `false`.
pub fn each_batch(
    cells: &[Cell],
    mut take: impl FnMut(Vec<Case>) -> bool,
) -> Result<bool, Diagnostic> {
    let mut numbers = 1..;
    for &Cell { ref world, drops_isomorphic, .. } in cells.iter().filter(|cell| cell.count > 0) {
        let take = |graphs: Vec<Graph>| {
            let mut cases = graphs.into_iter().zip(&mut numbers).map(|(graph, number)| Case {
                number,
                world: world.clone(),
                dropped_isomorphic: drops_isomorphic && graphs::has_isomorphic(world, &graph),
                graph,
            });
            let batches = std::iter::repeat_with(|| Vec::from_iter(cases.by_ref().take(BATCH)));
            batches.take_while(|batch| !batch.is_empty()).all(&mut take)
        };
        if enumerate(world, drops_isomorphic, u64::MAX, <[_]>::to_vec, take)? != Ending::Whole {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Case {
    pub fn compose(&self) -> Result<Composed, Diagnostic> {
        let composed = compose(&self.world, &self.graph, MOST_STATES)?;
        let error = || {
            let error = Diagnostic::error(format!(
                "one environment passes the limit of {MOST_STATES} states or {} transitions",
                10 * MOST_STATES
            ));
            self.world.blame_graph(&self.graph, error)
        };
        if composed.is_whole() { Ok(composed) } else { Err(error()) }
    }
}

/// What a brief look at the first graphs finds, with the constants as they are written.
pub fn sample(description: &Arc<Description>) -> Result<(), Diagnostic> {
    const GRAPHS: usize = 200;
    const STEPS: u64 = 500_000;
    let world = World::new(description.clone(), &IndexMap::new())?;
    let mut states_left = 5_000;
    let (graphs, are_all) =
        graphs::first(&world, GRAPHS, STEPS).map_err(|error| world.blame(error))?;
    if graphs.is_empty() && are_all {
        return Err(world.blame(why_none(&world, STEPS)));
    }
    for graph in &graphs {
        let composed = compose(&world, graph, states_left)?;
        composed.doubt(&world, graph).map_or(Ok(()), Err)?;
        let Some(left) = states_left.checked_sub(composed.states.len()) else { break };
        states_left = left;
    }
    Ok(())
}
