//! Answers whether an invariant holds: by parts, or from the whole graph where that is the better way.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::blame::blame;
use super::form::{Form, Obstacle};
use super::partial::PartExplorer;
use super::removal::Remover;
use super::search::{Keeping, search};
use super::space::Gap;
use super::start::Start;
use super::system::{Scalars, Unfit};
use super::whole::Whole;
use super::{Answer, Blame, Invariant, Rule, Rules, System, Verdict};
use crate::graph::explorer::Explorer;
use crate::graph::{Graph, Refusal};
use crate::inputs::Session;
use crate::promela::{Kind, Node};
use crate::results::Cache;
use crate::semantics::Model;
use crate::source::{Diagnostic, Severity};
use crate::spin::{Flags, explore};
use crate::trace::{Listing, files_of};
use crate::workers;

/// Fewer valuations than these take about as long as starting Spin, so no other way is tried.
const FEW_VALUATIONS: u64 = 20_000;
/// Messages call the aspect that makes cycles atomic by this name.
const CYCLES: &str = "<cycle>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Verdict,
    Blame,
}

/// The name of each process, with the number of its valuations.
pub type Costs<'a> = [(&'a str, u64)];

pub struct Question<'a> {
    pub aim: Aim,
    pub invariant: &'a str,
    /// This pointcut selects the options that are rules. Without one, all are.
    pub rules: Option<&'a str>,
    /// Each round of the loop of these proctypes is one step.
    pub cycles: &'a [String],
    /// Each list of proctypes makes one part.
    pub parts: Vec<Vec<String>>,
    pub ranges: &'a [(String, RangeInclusive<i32>)],
    /// If there are any, only these variables and those of the invariant are kept.
    pub kept: &'a [String],
    pub cache: Option<Cache>,
    pub jobs: Option<NonZeroUsize>,
    /// Before the parts are explored, this gets what they cost.
    pub on_costs: &'a dyn Fn(&Costs<'_>),
}

/// What was found of one process by itself.
pub struct Part {
    pub process: String,
    /// The parts count from 1.
    pub part: usize,
    pub valuations: u32,
    pub steps: usize,
    pub is_cached: bool,
}

pub struct Conclusion {
    /// There are none if the answer is from the whole graph.
    pub parts: Vec<Part>,
    pub rules: Vec<Rule>,
    pub answer: Answer,
    pub blame: Option<Blame>,
}

/// The invariant and the rules of a question, read for one model.
struct Property {
    invariant: Invariant,
    rules: Rules,
}

enum Stop {
    /// The model cannot be taken apart, but its whole graph may do.
    Unfit(Unfit),
    /// The whole graph has fewer states than the parts have valuations, which are these many.
    Cheaper(Box<Graph>, u64),
    Mistake(Diagnostic),
}

fn no_rule() -> Diagnostic {
    Diagnostic::error("`--rules` selects no option of the loop of a process")
}

fn unfit(error: impl Into<Refusal>) -> Stop {
    Stop::Unfit(Unfit::Refusal(error.into()))
}

/// One message with all that keeps a model from being taken apart.
fn obstacles_error(obstacles: &[Obstacle]) -> Diagnostic {
    let kinds = IndexSet::<&str>::from_iter(obstacles.iter().map(|obstacle| &*obstacle.what));
    let error = match Vec::from_iter(kinds)[..] {
        [only] => {
            let error = Diagnostic::error(format!("a check by parts cannot take {only}"));
            obstacles.iter().fold(error, |error, obstacle| error.at(obstacle.span))
        }
        _ => {
            let error = Diagnostic::error(format!(
                "a check by parts cannot take {} things in this model",
                obstacles.len()
            ));
            obstacles
                .iter()
                .fold(error, |error, obstacle| error.label(obstacle.span, &obstacle.what))
        }
    };
    error.note("it needs each process to be one `do` loop of `atomic` or `d_step` options")
}

impl Question<'_> {
    pub fn answer(&self, explorer: &mut Explorer<'_>) -> Option<Conclusion> {
        self.make_cycles_atomic(explorer.session)?;
        let matched = explorer.session.read()?;
        let (model, _) = explorer.woven(&matched)?;
        let tools = explorer.tools()?;
        let property = self.property(explorer.session, &model)?;
        explorer.warn_of_claims(&model);
        workers::start(self.jobs);
        let (budget, limit, cancel) =
            (explorer.options.budget, explorer.options.limit, explorer.cancel);
        let part_explorer =
            PartExplorer { tools: &tools, budget, cancel, cache: self.cache.as_ref(), limit };
        let c_folder = matched.c_folder(&model);
        let flags = &Flags::default();
        let whole = Whole {
            model: &model,
            listing: Listing::of(&model, &files_of(&matched.model.code)),
            request: explore::Request {
                tools: &tools,
                budget,
                cancel,
                flags,
                c_folder: c_folder.as_deref(),
            },
            invariant: &property.invariant,
            rules: &property.rules,
        };
        let (parts, mut answer) = match self.by_parts(&whole, &part_explorer) {
            Ok(found) => found,
            Err(stop) => (Vec::new(), self.by_whole_graph(explorer, &whole, stop)?),
        };
        let cycles = self.cycles.iter();
        answer
            .notes
            .extend(cycles.map(|name| format!("each round of `{name}` counts as one step")));
        // A search that was cancelled has not seen all states, so its answer means nothing.
        cancel.check().ok()?;
        let blame = (self.aim == Aim::Blame).then(|| find_blame(&mut answer, &whole, limit));
        cancel.check().ok()?;
        Some(Conclusion { parts, rules: property.rules.all.clone(), answer, blame })
    }

    fn make_cycles_atomic(&self, session: &mut Session) -> Option<()> {
        if self.cycles.is_empty() {
            return Some(());
        }
        let model = session.read()?.model;
        let mut ids = Vec::new();
        for name in self.cycles {
            ids.push(format!("@id={}", session.diagnostics.keep(round_of(&model, name))?.id.0));
        }
        // The inputs are read again, and so give their warnings again.
        session.take_messages();
        let rounds = format!("xpath(\"/descendant::option[{}]\")", ids.join(" or "));
        let advice = format!("around : {rounds} {{# :: atomic {{ /* cycle */\n$proceed }} #}}\n");
        session.own_aspect = Some((CYCLES, advice));
        Some(())
    }

    fn property(&self, session: &mut Session, model: &Rc<Model>) -> Option<Property> {
        let invariant = session.diagnostics.keep_all(Invariant::read(model, self.invariant))?;
        let Some(pointcut) = self.rules else {
            return Some(Property { invariant, rules: Rules::of(model, None) });
        };
        let chosen = FxHashSet::from_iter(session.select(model, "rules", pointcut)?);
        let rules = Rules::of(model, Some(&chosen));
        if rules.all.is_empty() {
            return session.refuse(no_rule());
        }
        Some(Property { invariant, rules })
    }

    /// Narrows and groups the system as asked, and tells which variables are kept at first.
    fn arrange(
        &self,
        system: &mut System<'_>,
        invariant: &Invariant,
    ) -> Result<Keeping, Diagnostic> {
        for (name, range) in self.ranges {
            system.narrow(name, range)?;
        }
        system.check_ranges()?;
        system.group(&self.parts)?;
        let is_fixed = !self.kept.is_empty();
        let mut scalars = if is_fixed { Scalars::default() } else { system.shared() };
        scalars.extend(invariant.reads(&system.globals())?);
        for name in self.kept {
            scalars.extend(system.named(name)?);
        }
        Ok(Keeping { scalars, is_fixed, is_exact: self.aim == Aim::Blame })
    }

    /// With `--part` or `--keep`, the user has asked for the parts themselves.
    fn stop_if_whole_is_cheaper(
        &self,
        whole: &Whole<'_>,
        valuations: u64,
        limit: usize,
    ) -> Result<(), Stop> {
        if valuations < FEW_VALUATIONS || !self.parts.is_empty() || !self.kept.is_empty() {
            return Ok(());
        }
        match whole.explore(&[], limit.min(valuations as usize / 2)) {
            Ok(graph) => Err(Stop::Cheaper(graph.into(), valuations)),
            Err(_) => Ok(()),
        }
    }

    fn by_parts(
        &self,
        whole: &Whole<'_>,
        explorer: &PartExplorer<'_>,
    ) -> Result<(Vec<Part>, Answer), Stop> {
        let Whole { model, invariant, rules, .. } = *whole;
        let form = Form::of(model).map_err(|obstacles| Stop::Unfit(Unfit::Obstacles(obstacles)))?;
        if form.loops.is_empty() {
            return Err(Stop::Mistake(Diagnostic::error(
                "no process of the model runs from the start",
            )));
        }
        let start = Start::find(model, &form, invariant, explorer).map_err(Stop::Unfit)?;
        let mut system = System::new(model, &form, &start).map_err(Stop::Unfit)?;
        let keeping = self.arrange(&mut system, invariant).map_err(Stop::Mistake)?;
        let mut options = form.loops.iter().flat_map(|own| own.subtree_of(&[Kind::Option]));
        if !options.any(|option| rules.number(option).is_some()) {
            return Err(Stop::Mistake(no_rule()));
        }
        let costs = explorer.costs(&system).map_err(unfit)?;
        self.stop_if_whole_is_cheaper(whole, costs.iter().sum(), explorer.limit)?;
        let names = system.processes.iter().map(|process| &*process.name);
        (self.on_costs)(&Vec::from_iter(names.zip(costs)));

        let tables = explorer.tables(&system, rules).map_err(unfit)?;
        let mut numbers = IndexSet::new();
        let mut parts = Vec::new();
        for (process, table) in system.processes.iter().zip(&tables) {
            let (index, _) = numbers.insert_full(process.part);
            parts.push(Part {
                process: process.name.clone(),
                part: index + 1,
                valuations: table.valuations(),
                steps: table.rows.len(),
                is_cached: table.is_cached,
            });
        }
        let answer =
            search(&system, &tables, invariant, rules, keeping, explorer.limit, explorer.cancel);
        // Blame needs to know what follows each state, and not only one real path.
        let needs_all = self.aim == Aim::Blame && answer.verdict == Verdict::Fails;
        match answer.gap {
            Some(Gap::Blocking) if needs_all || answer.verdict == Verdict::Unknown => {
                Err(unfit(Diagnostic::error("an option blocks after its guard")))
            }
            Some(Gap::Range) if needs_all => {
                Err(unfit(Diagnostic::error("a variable leaves its `--range`")))
            }
            _ => Ok((parts, answer)),
        }
    }

    /// The whole graph, and why it is used.
    fn whole_graph(
        &self,
        explorer: &mut Explorer<'_>,
        whole: &Whole<'_>,
        stop: Stop,
    ) -> Option<(Graph, String)> {
        let mut warning = None;
        let refusal = match stop {
            Stop::Mistake(error) => return explorer.session.refuse(error),
            Stop::Cheaper(graph, valuations) => {
                return Some((
                    *graph,
                    format!("that costs less than the {valuations} valuations of the parts"),
                ));
            }
            Stop::Unfit(Unfit::Refusal(refusal)) => refusal,
            Stop::Unfit(Unfit::Obstacles(obstacles)) => {
                let error = obstacles_error(&obstacles);
                if self.aim == Aim::Verdict && obstacles.iter().any(|obstacle| obstacle.is_foreign)
                {
                    return explorer.session.refuse(
                        error.note("`weave blame` searches the whole graph of such a model"),
                    );
                }
                if self.aim == Aim::Verdict {
                    warning = Some(Diagnostic { severity: Severity::Warning, ..error.clone() });
                }
                error.into()
            }
        };
        let why = refusal.error.message.clone();
        match whole.explore(&[], explorer.options.limit) {
            Ok(graph) => {
                explorer.warn_of_hidden_variables(whole.model);
                explorer.session.diagnostics.extend(warning);
                Some((graph, why))
            }
            Err(other) => {
                explorer.refuse::<()>(refusal);
                explorer.refuse(other)
            }
        }
    }

    fn by_whole_graph(
        &self,
        explorer: &mut Explorer<'_>,
        whole: &Whole<'_>,
        stop: Stop,
    ) -> Option<Answer> {
        let (graph, why) = self.whole_graph(explorer, whole, stop)?;
        let mut answer = explorer.session.diagnostics.keep(whole.search(&graph))?;
        answer.notes.push(format!("this is from the whole state graph, as {why}"));
        if !self.ranges.is_empty() || !self.parts.is_empty() || !self.kept.is_empty() {
            answer.notes.push("`--range`, `--part` and `--keep` have no effect on that".into());
        }
        Some(answer)
    }
}

/// The only option of the loop of the proctype with this name.
fn round_of<'a>(model: &'a Model, name: &str) -> Result<Node<'a>, Diagnostic> {
    let Some(process) = model.process_named(name).filter(|unit| unit.kind().is_runnable()) else {
        let runnable = model.code.root().children().filter(|unit| unit.kind().is_runnable());
        let error = Diagnostic::error(format!("the model has no proctype `{name}`"));
        return Err(error.suggest(name, runnable.filter_map(Node::process_name)));
    };
    let the_loop = process.steps().filter(|step| step.is(Kind::Do)).last();
    match Vec::from_iter(the_loop.into_iter().flat_map(Node::options))[..] {
        [round] => Ok(round),
        _ => Err(Diagnostic::error("`--cycle` needs a `do` loop with just one option")
            .at(the_loop.unwrap_or(process).span())),
    }
}

fn find_blame(answer: &mut Answer, whole: &Whole<'_>, limit: usize) -> Blame {
    if answer.verdict == Verdict::Fails && !answer.space.is_whole {
        answer.notes.push("no rule can be blamed, as the graph passes `--limit`".into());
        return Blame::default();
    }
    // After one search has passed the limit, the others would too.
    let is_too_large = std::cell::Cell::new(false);
    let search_without = |removed: &[usize]| {
        if is_too_large.get() {
            return None;
        }
        let graph = whole
            .explore(removed, limit)
            .inspect_err(|refusal| is_too_large.set(refusal.is_too_large));
        let space = whole.search(&graph.ok()?).ok()?.space;
        space.is_whole.then_some(space)
    };
    let (rules, cancel) = (&whole.rules.all, whole.request.cancel);
    blame(answer, &Remover { space: &answer.space, rules, search_without: &search_without, cancel })
}
