//! A model's states with all their values: the whole graph of them, or one run at a time.

mod hooks;
mod layout;
mod log;
mod program;
mod scene;
mod script;
mod simulator;
mod spelling;

use rustc_hash::FxHashMap;

pub use super::automata::{Automaton, Transition};
pub use layout::{Layout, Snapshot, Variable};
pub use log::{Edge, Log, Route};
pub use scene::{Scene, Stage};
pub use script::{Detail, Moment, Order, Readiness, Script, Taken, Told};
pub use simulator::Simulator;
pub use spelling::{Slot, Speller};

use super::explanation::near_line;
use super::report::{Finding, Report};
use super::strategy::Strategy;
use super::verifier::{Attempt, Verifier};
use super::{Budget, Flags, Outcome, Reason, Tools, Verdict};
use crate::cancel::Cancel;
use program::Program;

/// The values of all states take 1 GB at most.
const MOST_VALUES: usize = 1 << 28;
/// pan prints each state, which takes longer than any compiler could save.
const FIRST_STRATEGY: Strategy = Strategy { depth: 50_000, table_bits: 18, ..Strategy::QUICK };

/// What a state holds, and the graph of each proctype.
pub struct Automata {
    pub layout: Layout,
    pub automata: Vec<Automaton>,
    pub transitions: Vec<Transition>,
}

pub struct Explored {
    pub automata: Automata,
    pub log: Log,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub tools: &'a Tools,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    /// Of these, only the ones that the model's meaning and its embedded C depend on are used.
    pub flags: &'a Flags,
    /// If it has embedded C, the folder from which that may include files.
    pub c_folder: Option<&'a std::path::Path>,
}

impl Automata {
    /// The index of each transition by its proctype, the point that it leaves, and its id.
    fn indices(&self) -> FxHashMap<[u32; 3], usize> {
        let key = |step: &Transition| [step.proctype as u32, step.from, step.id];
        self.transitions.iter().map(key).zip(0..).collect()
    }
}

/// `text` is preprocessed. Its claims are left out of the search, and failures do not end it. Without
/// `most_states`, nothing is searched.
pub fn explore(request: Request<'_>, text: &[u8], most_states: Option<usize>) -> Attempt<Explored> {
    let program = Program::translate(request, text)?.logging();
    let automata =
        program.build(FIRST_STRATEGY, |verifier, layout| hooks::install(verifier, layout, ""))?;
    let Some(most_states) = most_states else {
        return Ok(Explored { automata, log: Log::default() });
    };
    let verifier = program.verifier();
    verifier.builds.note(FIRST_STRATEGY);
    let log = search_graph(&verifier, &automata, most_states, request.c_folder.is_some())?;
    Ok(Explored { automata, log })
}

fn search_graph(
    verifier: &Verifier<'_>,
    automata: &Automata,
    most_states: usize,
    has_c: bool,
) -> Attempt<Log> {
    let is_large = |log: &Log| log.states.len() > most_states || log.values > MOST_VALUES;
    let last = verifier.retry(FIRST_STRATEGY, |strategy| {
        let mut reader = log::LogParser::new(automata);
        let mut report = Report::default();
        let status = verifier.watch(verifier.pan(strategy), verifier.deadline, &mut |line| {
            if !reader.read(line) {
                report.read(line);
            }
            !report.is_too_deep && !is_large(&reader.log) && reader.endless_step().is_none()
        })?;
        if let Some(transition) = reader.endless_step() {
            let message = "a loop inside `atomic` can go on for more than 100,000 steps";
            let outcome = Outcome::new(Verdict::Error, Reason::Loop, message);
            let line = Some(automata.transitions[transition].line);
            return Err(Outcome { line, ..outcome }.into());
        }
        if is_large(&reader.log) {
            let states = most_states.min(reader.log.states.len() - 1);
            let message = format!("the state graph passes the limit of {states} states");
            return Err(Outcome::new(Verdict::Error, Reason::Limit, message).into());
        }
        Ok((report.finding(verifier.search, false, status), Some((reader, report))))
    })?;
    let refusal = match (last.finding, last.output) {
        (Finding::Pass, Some((reader, report))) => match reader.finish(&report, !has_c) {
            Ok(log) => return Ok(log),
            Err(why) => {
                let message = format!("the graph does not agree with pan: {why}");
                Outcome::new(Verdict::Error, Reason::Pan, message)
            }
        },
        (Finding::Settled(verdict, _, message), _) => cut_short(verdict, message),
        _ => {
            let message = "the search needs more than `--memory` allows";
            Outcome::new(Verdict::Incomplete, Reason::Memory, message)
        }
    };
    Err(refusal.into())
}

/// A failure that pan cannot pass over leaves no graph, so it is an error here.
fn cut_short(verdict: Verdict, message: String) -> Outcome {
    let verdict = if verdict == Verdict::Fail { Verdict::Error } else { verdict };
    let (message, line) = near_line(&message);
    let message = format!("pan did not search the whole graph: {message}");
    Outcome { line, ..Outcome::new(verdict, Reason::Cut, message) }
}
