//! `weave parts` and `weave blame`.

use super::args::Parts;
use super::invocation::Invocation;
use super::{Status, console};
use crate::cancel::Cancel;
use crate::report::stepwise::Account;
use crate::results::Cache;
use crate::stepwise::{Aim, Conclusion, Costs, Question, Verdict};

pub fn parts(
    invocation: &mut Invocation<'_>,
    arguments: &Parts,
    aim: Aim,
    cancel: &Cancel,
) -> Option<()> {
    let show_costs = |costs: &Costs<'_>| {
        if !arguments.json {
            let costs = Vec::from_iter(costs.iter().map(|(name, cost)| format!("{name} {cost}")));
            let text = format!("valuations to explore: {}", costs.join(", "));
            console::notice(&text, arguments.exploring.inputs.common.style);
        }
    };
    let names = |list: &String| list.split(',').map(|name| name.trim().to_owned()).collect();
    let question = Question {
        aim,
        invariant: &arguments.invariant,
        rules: arguments.rules.as_deref(),
        cycles: &arguments.cycle,
        parts: arguments.part.iter().map(names).collect(),
        ranges: &arguments.range,
        kept: &arguments.keep,
        cache: if arguments.no_cache { None } else { Some(Cache::new(None)) },
        jobs: arguments.jobs,
        on_costs: &show_costs,
    };
    let Conclusion { parts, rules, answer, blame } =
        invocation.explore(&arguments.exploring, cancel, |explorer| question.answer(explorer))?;
    invocation.status = match answer.verdict {
        Verdict::Holds => None,
        Verdict::Fails | Verdict::Deadlock => Some(Status::Unexpected),
        Verdict::Unknown => Some(Status::Incomplete),
    };
    let sources = &invocation.session.store.sources;
    let account = Account { invariant: &arguments.invariant, parts, rules, answer, blame, sources };
    invocation.session.diagnostics.extend(account.diagnostics());
    let text = if arguments.json { account.json() } else { account.text() };
    invocation.write_result(text)
}
