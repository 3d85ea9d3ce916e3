//! Takes the whole state graph, with values, from a pan that logs its search.

mod hooks;
mod layout;
mod log;

use std::time::Instant;

pub use super::automata::{Automaton, Transition};
pub use layout::{Layout, Snapshot, Variable};
pub use log::{Edge, Log, Route};

use super::explanation::near_line;
use super::patch::unfit;
use super::report::{Finding, Report};
use super::strategy::{Limits, Strategy};
use super::verifier::{Attempt, Builds, Verifier, scratch_with};
use super::{Budget, Flags, Gauge, Outcome, Reason, Search, Tools, Verdict, automata, dialect};
use crate::aspect::Property;
use crate::cancel::Cancel;
use crate::lint::clashing_names;
use crate::trace::Listing;

/// Without these, variables that are never read vanish, dead ones are zeroed, and statements merge.
const FAITHFUL: [&str; 3] = ["-o1", "-o2", "-o3"];
/// The values of all states take 1 GB at most.
const MOST_VALUES: usize = 1 << 28;
/// pan prints each state, which takes longer than any compiler could save.
const FIRST_STRATEGY: Strategy = Strategy { depth: 50_000, table_bits: 18, ..Strategy::QUICK };

pub struct Explored {
    pub layout: Layout,
    pub automata: Vec<Automaton>,
    pub transitions: Vec<Transition>,
    pub log: Log,
}

pub struct Request<'a> {
    pub tools: &'a Tools,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    /// With `None`, nothing is searched, and there are only the graphs of the processes.
    pub most_states: Option<usize>,
    /// If it has embedded C, the folder from which that may include files.
    pub c_folder: Option<&'a std::path::Path>,
}

/// `text` is preprocessed. Its claims are left out of the search, and failures do not end it.
pub fn explore(request: &Request<'_>, text: &[u8]) -> Attempt<Explored> {
    let scratch = scratch_with(text)?;
    let include = request.c_folder.map(|folder| format!("-I{}", folder.display()));
    let flags = Flags {
        spin: FAITHFUL.map(String::from).into(),
        compiler: dialect::flags(text)
            .into_iter()
            .chain(["-DCHECK".into()])
            .chain(include)
            .collect(),
        pan: ["-A", "-n"].map(String::from).into(),
        ..Flags::default()
    };
    let search = Search { ignores_end: true, ..Search::of(Property::Safety) };
    let aliased = Listing::read_model(text).map(|model| clashing_names(&model)).unwrap_or_default();
    let verifier = Verifier {
        tools: request.tools,
        flags: &flags,
        search: &search,
        budget: request.budget,
        deadline: Instant::now() + request.budget.time,
        scratch: scratch.path(),
        cancel: request.cancel,
        limits: Limits::new(request.budget),
        gauge: &Gauge::default(),
        extension: None,
        aliased: &aliased,
        builds: Builds::default(),
    };
    verifier.translate()?;
    let layout = Layout::read(&String::from_utf8_lossy(&verifier.read("pan.c")?)).map_err(unfit)?;
    let lines = verifier.tables()?.lines_by_id();
    hooks::install(&verifier, &layout)?;
    verifier.build(FIRST_STRATEGY)?;
    let (automata, transitions) = automata::read(&verifier, &layout.proctypes, &lines)?;
    let log = match request.most_states {
        Some(most_states) => {
            let has_c = request.c_folder.is_some();
            search_graph(&verifier, &automata, &transitions, most_states, has_c)?
        }
        None => Log::default(),
    };
    Ok(Explored { layout, automata, transitions, log })
}

fn search_graph(
    verifier: &Verifier<'_>,
    automata: &[Automaton],
    transitions: &[Transition],
    most_states: usize,
    has_c: bool,
) -> Attempt<Log> {
    let is_large = |log: &Log| log.states.len() > most_states || log.values > MOST_VALUES;
    let last = verifier.retry(FIRST_STRATEGY, |strategy| {
        let mut reader = log::LogParser::new(automata, transitions);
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
            return Err(Outcome { line: Some(transitions[transition].line), ..outcome }.into());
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
