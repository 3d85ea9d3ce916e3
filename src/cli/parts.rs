//! `weave parts` and `weave blame`.

use std::process::ExitCode;

use super::args::{MessageFormat, Parts};
use super::described::start_workers;
use super::explore::{self, Explorer};
use super::{INCOMPLETE, UNEXPECTED};
use crate::campaign::Shelf;
use crate::graph::Refusal;
use crate::promela::Kind;
use crate::report::stepwise::{Account, Part};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::stepwise::{self, Answer, Invariant, Keeping, Rules, System, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Verdict,
    Blame,
}

struct Question<'a> {
    arguments: &'a Parts,
    aim: Aim,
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
    fn system<'m>(
        &self,
        model: &'m Model,
        explorer: &stepwise::Explorer<'_>,
    ) -> Result<(System<'m>, Keeping), Stop> {
        let (arguments, mut system) =
            (self.arguments, System::new(model, explorer).map_err(Stop::Unfit)?);
        let mut keeping = || {
            arguments.range.iter().try_for_each(|(name, range)| system.narrow(name, range))?;
            system.check_ranges()?;
            let parts = arguments
                .part
                .iter()
                .map(|names| names.split(',').map(|name| name.trim().into()).collect());
            system.group(&Vec::from_iter(parts))?;
            let mut scalars =
                if arguments.keep.is_empty() { system.shared() } else { Default::default() };
            scalars.extend(self.invariant.reads(&system.globals())?);
            arguments
                .keep
                .iter()
                .try_for_each(|name| system.named(name).map(|named| scalars.extend(named)))?;
            Ok(Keeping {
                scalars,
                is_fixed: !arguments.keep.is_empty(),
                is_exact: self.aim == Aim::Blame,
            })
        };
        let keeping = keeping().map_err(Stop::Mistake)?;
        Ok((system, keeping))
    }

    fn by_parts(
        &self,
        model: &Model,
        explorer: &stepwise::Explorer<'_>,
    ) -> Result<(Vec<Part>, Answer), Stop> {
        let (system, keeping) = self.system(model, explorer)?;
        if !system
            .processes
            .iter()
            .flat_map(|process| &process.options)
            .any(|option| self.rules.has(*option))
        {
            return Err(Stop::Mistake(no_rule()));
        }
        let costs = explorer.costs(&system).map_err(|error| Stop::Unfit(error.into()))?;
        if matches!(self.arguments.exploring.inputs.common.message_format, MessageFormat::Human)
            && !self.arguments.json
        {
            let costs = system
                .processes
                .iter()
                .zip(costs)
                .map(|(process, cost)| format!("{} {cost}", process.name));
            super::messages::progress(&format!(
                "valuations to explore: {}",
                Vec::from_iter(costs).join(", ")
            ));
        }
        let tables = explorer.tables(&system).map_err(Stop::Unfit)?;
        let mut numbers = indexmap::IndexSet::new();
        let parts = system.processes.iter().zip(&tables).map(|(process, table)| Part {
            process: process.name.clone(),
            part: numbers.insert_full(process.part).0 + 1,
            valuations: table.valuations(),
            steps: table.rows.len(),
            is_cached: table.is_cached,
        });
        Ok((
            parts.collect(),
            stepwise::search(
                &system,
                &tables,
                &self.invariant,
                &self.rules,
                keeping,
                explorer.limit,
                explorer.cancel,
            ),
        ))
    }
}

fn run(explorer: &mut Explorer<'_, '_>, arguments: &Parts, aim: Aim) -> Option<()> {
    let work = explorer.session.read(true)?;
    let (model, tools) = (explorer.woven(&work)?.0, explorer.tools()?);
    let invariant = Invariant::read(&model, &arguments.invariant)
        .map_err(|errors| explorer.session.diagnostics.extend(errors))
        .ok()?;
    let rules = match &arguments.rules {
        Some(text) => Rules(Some(explorer.select(&model, "rules", text)?.into_iter().collect())),
        None => Rules(None),
    };
    if !model.code.root().subtree().any(|node| node.is(Kind::Option) && rules.has(node))
        && arguments.rules.is_some()
    {
        return explorer.refuse(no_rule());
    }
    explorer.warn_of_claims(&model);
    start_workers(arguments.jobs);
    let (question, Parts { exploring, .. }) =
        (Question { arguments, aim, invariant, rules }, arguments);
    let shelf = (!arguments.no_cache).then(|| Shelf::new(None));
    let means = stepwise::Explorer {
        tools: &tools,
        budget: exploring.means.budget(),
        cancel: &super::interrupt::CANCEL,
        shelf,
        limit: exploring.limit.get(),
    };
    let (parts, mut answer) = match question.by_parts(&model, &means) {
        Ok(found) => found,
        Err(Stop::Mistake(error)) => return explorer.refuse(error),
        Err(Stop::Unfit(refusal)) if aim == Aim::Verdict => {
            explorer.note_refusal(refusal);
            return None;
        }
        Err(Stop::Unfit(Refusal { error, .. })) => {
            let Some(explored) = explorer.explore(&work) else { return explorer.refuse(error) };
            let answer = stepwise::search_graph(
                &explored.graph,
                &question.invariant,
                &question.rules,
                means.cancel,
            );
            let mut notes = vec![format!(
                "this is from the whole state graph; the check by parts ended with: {}",
                error.message
            )];
            let Parts { range, part, keep, .. } = arguments;
            let is_idle = !(range.is_empty() && part.is_empty() && keep.is_empty());
            notes.extend(
                is_idle.then(|| "`--range`, `--part` and `--keep` have no effect on that".into()),
            );
            (Vec::new(), Answer { notes, ..explorer.session.diagnostics.keep(answer)? })
        }
    };
    let can_blame = answer.space.is_whole || answer.verdict != Verdict::Fails;
    answer.notes.extend(
        (aim == Aim::Blame && !can_blame)
            .then(|| "no rule can be blamed, as the graph passes `--limit`".into()),
    );
    explorer.status = match answer.verdict {
        Verdict::Holds => None,
        Verdict::Fails | Verdict::Deadlock => Some(UNEXPECTED),
        Verdict::Unknown => Some(INCOMPLETE),
    };
    let blame = (aim == Aim::Blame)
        .then(|| if can_blame { stepwise::blame(&answer) } else { Default::default() });
    let account = Account {
        invariant: &arguments.invariant,
        parts,
        answer,
        blame,
        sources: &model.code.store.sources,
    };
    explorer.session.diagnostics.extend(account.diagnostics());
    explorer.session.write(
        exploring.inputs.output.as_deref(),
        if arguments.json { account.json() } else { account.text() }.into(),
    )
}

pub fn parts(arguments: &Parts, aim: Aim) -> ExitCode {
    explore::run(&arguments.exploring, |explorer| run(explorer, arguments, aim))
}
