//! Looks through a kept failure: all its steps, some of them, and the whole state after any.
//!
//! A record has only the last steps of a long trail, and no states. So Spin replays the trail again for
//! the steps, and the simulator follows it for the states.

mod processes;
mod timeline;
mod watch;

use std::path::Path;
use std::rc::Rc;

use serde::Serialize;

use crate::cancel::Cancel;
use crate::graph::{Graph, Position, Refusal};
use crate::promela::preprocess::Options;
use crate::promela::{Code, Shape, Store};
use crate::results::Kept;
use crate::semantics::Model;
use crate::source::{Diagnostic, NoFiles, counted};
use crate::spin::explore::{Moment, Request};
use crate::spin::{self, Budget, Flags, Located, MODEL_FILE, Outcome, Tools, Trail};
use crate::trace::{Listing, Step, files_of};
pub use processes::Choice;
use timeline::Timeline;
use watch::Watch;

/// A failure with what plain Spin needs to show it.
pub struct Failure {
    pub kept: Kept,
    pub woven: Vec<u8>,
    pub trail: Option<String>,
}

/// Which steps the user asks for. They count from 1.
#[derive(Default)]
pub struct Query {
    pub processes: Vec<String>,
    pub watched: Vec<String>,
    pub from: Option<usize>,
    pub to: Option<usize>,
}

/// The steps that a query has chosen.
pub struct Selection {
    /// Each watched expression has its value before the first of them here.
    pub watched: Vec<(String, String)>,
    pub steps: Vec<Chosen>,
}

pub struct Chosen {
    pub number: usize,
    /// These watched expressions have a new value after it.
    pub watched: Vec<(String, String)>,
}

#[derive(Serialize)]
pub struct State {
    pub step: usize,
    pub processes: Vec<Position>,
    pub values: Vec<(String, String)>,
}

/// The variables that a step changes. One of a process that has ended has no value any more.
pub type Changes = Vec<(String, Option<String>)>;

pub struct Inspector<'a> {
    pub failure: Failure,
    /// The woven text and the user's expressions are read into this.
    store: &'a Rc<Store>,
    budget: Budget,
    cancel: &'a Cancel,
    retraced: Option<Retraced>,
    /// The last error is that time ran out.
    pub is_incomplete: bool,
}

struct Retraced {
    model: Rc<Model>,
    listing: Listing,
    tools: Tools,
    flags: Flags,
    trail: Trail,
    /// There is one for each step of the trace, up to the last that Spin could replay.
    places: Vec<Place>,
}

/// Where a step is in the listing and in the trail.
#[derive(Clone, Copy)]
struct Place {
    line: u32,
    depth: u64,
    ends_depth: bool,
}

impl Query {
    pub fn is_empty(&self) -> bool {
        self.processes.is_empty() && self.watched.is_empty() && self.from.or(self.to).is_none()
    }
}

impl<'a> Inspector<'a> {
    pub fn new(failure: Failure, store: &'a Rc<Store>, budget: Budget, cancel: &'a Cancel) -> Self {
        Self { failure, store, budget, cancel, retraced: None, is_incomplete: false }
    }

    fn step_count(&self) -> usize {
        let trace = &self.failure.kept.counterexample;
        trace.omitted + trace.steps.len()
    }

    fn check_step(&self, number: usize) -> Result<(), Diagnostic> {
        let steps = counted(self.step_count(), "step");
        let error =
            || Diagnostic::error(format!("there is no step {number}, as the failure has {steps}"));
        if number > self.step_count() { Err(error()) } else { Ok(()) }
    }

    fn request<'r>(&'r self, tools: &'r Tools, flags: &'r Flags) -> Request<'r> {
        let provenance = self.failure.kept.counterexample.provenance.as_ref();
        let c_folder = provenance.and_then(|own| own.c_folder.as_deref()).map(Path::new);
        Request { tools, budget: self.budget, cancel: self.cancel, flags, c_folder }
    }

    fn refuse(&mut self, refusal: Refusal) -> Diagnostic {
        self.is_incomplete = refusal.is_incomplete;
        refusal.error
    }

    fn read_model(&self) -> Result<Model, Diagnostic> {
        let text = self.store.sources.add(Path::new(MODEL_FILE), self.failure.woven.clone());
        let options = Options::default();
        let code = Code::read(self.store, &NoFiles, &options, text.content(), &[], Shape::Units);
        let code = code.ok().filter(|_| !self.failure.woven.is_empty());
        code.map(Model::from)
            .ok_or_else(|| Diagnostic::error("the woven model of that failure is damaged"))
    }

    /// Has Spin replay the trail, and gives the trace the steps that were omitted.
    pub fn retrace(&mut self) -> Result<(), Diagnostic> {
        if self.retraced.is_some() {
            return Ok(());
        }
        let Failure { kept, trail, .. } = &self.failure;
        let text =
            trail.as_deref().ok_or_else(|| Diagnostic::error("that failure has no trail"))?;
        let model = self.read_model()?;
        let provenance = kept.counterexample.provenance.as_ref();
        let model_files =
            provenance.map_or_else(|| files_of(&model.code), |own| own.model_files.clone());
        let mut listing = Listing::of(&model, &model_files);
        listing.mark_glue(provenance.map_or(&[], |own| &own.glue_lines));
        let (tools, flags) = (Tools::find(None)?, kept.flags());
        let trail = Trail::read(text, &kept.search);
        let located =
            spin::retrace(self.request(&tools, &flags), &listing, &kept.search, kept.reason, text);
        let located =
            located.map_err(|outcome| self.refuse(Refusal::of(*outcome, &model, &listing)))?;
        let places = self.complete_trace(located)?;
        self.retraced =
            Some(Retraced { model: model.into(), listing, tools, flags, trail, places });
        Ok(())
    }

    /// The steps that were kept stay as they are. Earlier releases did not store which lines are the weaver's,
    /// so the replay can have more steps than they have shown.
    fn complete_trace(&mut self, mut located: Vec<Located>) -> Result<Vec<Place>, Diagnostic> {
        let trace = &mut self.failure.kept.counterexample;
        let is_same = |own: &Step, kept: &Step| {
            let place = |step: &Step| (step.pid, step.statement.line);
            place(own) == place(kept) && own.statement.file == kept.statement.file
        };
        let later = located.split_off(trace.omitted.min(located.len()));
        let fits = later.iter().zip(&trace.steps).all(|(own, kept)| is_same(&own.step, kept));
        if trace.omitted > 0 && (later.is_empty() || !fits) {
            let error = Diagnostic::error("Spin does not replay that failure as it was kept");
            return Err(error.note("`weave check` finds it anew"));
        }
        let place =
            |&Located { line, depth, ends_depth, .. }: &Located| Place { line, depth, ends_depth };
        let mut places = Vec::from_iter(located.iter().map(place));
        let mut later = later.iter();
        for kept in &trace.steps {
            let Some(own) = later.find(|own| is_same(&own.step, kept)) else { break };
            places.push(place(own));
        }
        trace.prepend(located.into_iter().map(|own| own.step).collect());
        Ok(places)
    }

    /// Has `work` go through the states of the run.
    fn with_timeline<T>(
        &mut self,
        work: impl FnOnce(&Timeline<'_>) -> Result<Result<T, Diagnostic>, Box<Outcome>>,
    ) -> Result<T, Diagnostic> {
        self.retrace()?;
        let Some(retraced) = &self.retraced else { unreachable!("it has just been retraced") };
        let Retraced { model, listing, tools, flags, trail, .. } = retraced;
        let built =
            Graph::simulate(model.clone(), listing, self.request(tools, flags), trail.has_claim);
        let done = built.and_then(|(graph, simulator)| {
            let trace = &self.failure.kept.counterexample;
            let timeline = Timeline {
                graph: &graph,
                stage: &graph.stage(),
                simulator: &simulator,
                retraced,
                trace,
            };
            work(&timeline).map_err(|outcome| Refusal::of(*outcome, model, listing))
        });
        done.map_err(|refusal| self.refuse(refusal))?
    }

    /// With watched expressions, only the steps that change one are chosen, and the one that fails.
    pub fn select(&mut self, query: &Query) -> Result<Selection, Diagnostic> {
        let first = query.from.unwrap_or(1).max(1);
        let last = query.to.unwrap_or(usize::MAX).min(self.step_count());
        query.from.map_or(Ok(()), |from| self.check_step(from))?;
        if query.to.is_some_and(|to| to < first) {
            return Err(Diagnostic::error("`--to` is before `--from`"));
        }
        if first <= self.failure.kept.counterexample.omitted || !query.watched.is_empty() {
            self.retrace()?;
        }
        let choice = Choice::of(&query.processes, &self.failure.kept.counterexample)?;
        let steps = (first..=last).map(|number| Chosen { number, watched: Vec::new() });
        let mut selection = Selection { watched: Vec::new(), steps: steps.collect() };
        if !query.watched.is_empty() {
            self.with_timeline(|timeline| {
                let watches = query.watched.iter().map(|text| Watch::read(text, timeline, &choice));
                match watches.collect::<Result<Vec<_>, _>>() {
                    Ok(watches) => {
                        watch::fill_in(&watches, timeline, first, &mut selection).map(Ok)
                    }
                    Err(error) => Ok(Err(error)),
                }
            })?;
        }
        let trace = &self.failure.kept.counterexample;
        selection.steps.retain(|Chosen { number, watched }| {
            let index = number - 1 - trace.omitted;
            let is_news = query.watched.is_empty() || !watched.is_empty() || trace.is_failed(index);
            is_news && choice.has(&trace.steps[index])
        });
        Ok(selection)
    }

    /// The state after a step, or the initial one for 0.
    pub fn state_at(&mut self, step: usize) -> Result<State, Diagnostic> {
        self.check_step(step)?;
        self.with_timeline(|timeline| {
            let mut found = Moment::default();
            timeline.visit(step..=step, &mut |_, moment| found = moment.clone())?;
            let Timeline { graph, retraced, .. } = timeline;
            let line_of =
                |proctype, point| graph.listed_point_line(&retraced.listing, proctype, point);
            let snapshot = timeline.stage.scene(&found, None).snapshot;
            let speller = &timeline.stage.speller;
            let values =
                speller.all(&snapshot).into_iter().map(|(slot, text)| (speller.name(slot), text));
            Ok(Ok(State {
                step,
                processes: graph.positions(&snapshot, line_of),
                values: values.collect(),
            }))
        })
    }

    /// All variables of the initial state, and then what each step changes.
    pub fn changes(&mut self) -> Result<Vec<Changes>, Diagnostic> {
        let count = self.step_count();
        self.with_timeline(|timeline| {
            let speller = &timeline.stage.speller;
            let mut all = Vec::new();
            let mut earlier = Vec::new();
            timeline.visit(0..=count, &mut |_, moment| {
                let [before, after] = [&earlier, &moment.values]
                    .map(|own| speller.layout.snapshot(own).unwrap_or_default());
                let mut changes = Changes::new();
                if after.processes.len() < before.processes.len() {
                    let gone = before.slots().filter(|(slot, _)| after.value(*slot).is_none());
                    changes.extend(gone.map(|(slot, _)| (speller.name(slot), None)));
                }
                for (slot, text) in speller.changes(&before, &after) {
                    changes.push((speller.name(slot), Some(text)));
                }
                all.push(changes);
                earlier.clone_from(&moment.values);
            })?;
            Ok(Ok(all))
        })
    }
}
