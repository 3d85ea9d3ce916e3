//! Answers whether an invariant holds: by parts, or for blame from the whole graph if that fails.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::rc::Rc;

use indexmap::IndexSet;

use super::partial::PartExplorer;
use super::search::{Keeping, search};
use super::system::Scalars;
use super::whole::search_graph;
use super::{Answer, Blame, Invariant, Rules, System, Verdict, blame};
use crate::graph::Refusal;
use crate::graph::explorer::Explorer;
use crate::inputs::Matched;
use crate::promela::{Kind, Node};
use crate::results::Cache;
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::workers;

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
    Unfit(Refusal),
    Mistake(Diagnostic),
}

fn no_rule() -> Diagnostic {
    Diagnostic::error("`--rules` selects no option of the loop of a process")
}

impl Question<'_> {
    pub fn answer(&self, explorer: &mut Explorer<'_>) -> Option<Conclusion> {
        let matched = explorer.session.read()?;
        let (model, _) = explorer.woven(&matched)?;
        let tools = explorer.tools()?;
        let property = self.property(explorer, &model)?;
        explorer.warn_of_claims(&model);
        workers::start(self.jobs);
        let part_explorer = PartExplorer {
            tools: &tools,
            budget: explorer.options.budget,
            cancel: explorer.cancel,
            cache: self.cache.as_ref(),
            limit: explorer.options.limit,
        };
        let (parts, mut answer) = match self.by_parts(&model, &property, &part_explorer) {
            Ok(found) => found,
            Err(Stop::Mistake(error)) => return explorer.session.refuse(error),
            Err(Stop::Unfit(refusal)) if self.aim == Aim::Verdict => {
                return explorer.refuse(refusal);
            }
            Err(Stop::Unfit(refusal)) => {
                (Vec::new(), self.by_whole_graph(explorer, &matched, &property, refusal.error)?)
            }
        };
        // A search that was cancelled has not seen all states, so its answer means nothing.
        explorer.cancel.check().ok()?;
        let blame = match self.aim {
            Aim::Verdict => None,
            Aim::Blame if answer.verdict == Verdict::Fails && !answer.space.is_whole => {
                answer.notes.push("no rule can be blamed, as the graph passes `--limit`".into());
                Some(Blame::default())
            }
            Aim::Blame => Some(blame(&answer, explorer.cancel)?),
        };
        Some(Conclusion { parts, answer, blame })
    }

    fn property(&self, explorer: &mut Explorer<'_>, model: &Rc<Model>) -> Option<Property> {
        let session = &mut *explorer.session;
        let invariant = match Invariant::read(model, self.invariant) {
            Ok(invariant) => invariant,
            Err(errors) => {
                session.diagnostics.extend(errors);
                return None;
            }
        };
        let Some(pointcut) = self.rules else {
            return Some(Property { invariant, rules: Rules(None) });
        };
        let rules = Rules(Some(session.select(model, "rules", pointcut)?.into_iter().collect()));
        let is_rule = |node: Node<'_>| node.is(Kind::Option) && rules.has(node);
        if !model.code.root().subtree().any(is_rule) {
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

    fn by_parts(
        &self,
        model: &Model,
        Property { invariant, rules }: &Property,
        explorer: &PartExplorer<'_>,
    ) -> Result<(Vec<Part>, Answer), Stop> {
        let mut system = System::new(model, explorer).map_err(Stop::Unfit)?;
        let keeping = self.arrange(&mut system, invariant).map_err(Stop::Mistake)?;
        let mut options = system.processes.iter().flat_map(|process| &process.options);
        if !options.any(|option| rules.has(*option)) {
            return Err(Stop::Mistake(no_rule()));
        }
        let costs = explorer.costs(&system).map_err(|error| Stop::Unfit(error.into()))?;
        let names = system.processes.iter().map(|process| &*process.name);
        (self.on_costs)(&Vec::from_iter(names.zip(costs)));

        let tables = explorer.tables(&system).map_err(Stop::Unfit)?;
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
        Ok((parts, answer))
    }

    /// `why` is the error with which the check by parts has ended.
    fn by_whole_graph(
        &self,
        explorer: &mut Explorer<'_>,
        matched: &Matched,
        Property { invariant, rules }: &Property,
        why: Diagnostic,
    ) -> Option<Answer> {
        let Some(explored) = explorer.explore(matched) else {
            return explorer.session.refuse(why);
        };
        let answer = search_graph(&explored.graph, invariant, rules, explorer.cancel);
        let mut answer = explorer.session.diagnostics.keep(answer)?;
        answer.notes.push(format!(
            "this is from the whole state graph; the check by parts ended with: {}",
            why.message
        ));
        if !self.ranges.is_empty() || !self.parts.is_empty() || !self.kept.is_empty() {
            answer.notes.push("`--range`, `--part` and `--keep` have no effect on that".into());
        }
        Some(answer)
    }
}
