//! Takes the whole state graph, with values, from a pan that logs its search.

mod automata;
mod hooks;
mod layout;
mod log;

use std::fs;
use std::time::Instant;

pub use automata::{Automaton, Transition};
pub use layout::{Layout, Snapshot, Variable};
pub use log::{Edge, Log, Route};

use super::report::{Finding, Report};
use super::search::{Attempt, Room, Verifier, no_scratch, scratch_with};
use super::tables::Tables;
use super::{Budget, Flags, Outcome, Search, Tools, Verdict};
use crate::aspect::Property;

/// Without these, variables that are never read vanish, dead ones are zeroed, and statements merge.
const FAITHFUL: [&str; 3] = ["-o1", "-o2", "-o3"];
/// The values of all states take 1 GB at most.
const MOST_VALUES: usize = 1 << 28;

pub struct Explored {
    pub layout: Layout,
    pub automata: Vec<Automaton>,
    pub transitions: Vec<Transition>,
    pub log: Log,
}

pub struct Request<'a> {
    pub tools: &'a Tools,
    pub budget: Budget,
    /// With `None`, nothing is searched, and there are only the graphs of the processes.
    pub most_states: Option<usize>,
    /// If it has embedded C, the folder from which that may include files.
    pub c_folder: Option<&'a std::path::Path>,
}

fn unfit(what: &str) -> Box<Outcome> {
    let message =
        format!("the `pan.c` of this Spin does not fit: it is not known where it has {what}");
    let mut outcome = Outcome::new(Verdict::Error, "pan", message);
    outcome.notes.push("state graphs are known to work with Spin 6.5.2".into());
    outcome.into()
}

/// `text` is preprocessed. Its claims are left out of the search, and failures do not end it.
pub fn explore(request: &Request<'_>, text: &[u8]) -> Attempt<Explored> {
    let scratch = scratch_with(text)?;
    let include = request.c_folder.map(|folder| format!("-I{}", folder.display()));
    let flags = Flags {
        spin: FAITHFUL.map(String::from).into(),
        compiler: ["-DCHECK".into()].into_iter().chain(include).collect(),
        pan: ["-A", "-n"].map(String::from).into(),
    };
    let search = Search { ignores_end: true, ..Search::of(Property::Safety) };
    let verifier = Verifier {
        tools: request.tools,
        flags: &flags,
        search: &search,
        budget: request.budget,
        deadline: Instant::now() + request.budget.time,
        scratch: scratch.path(),
        compiling: &Default::default(),
    };
    verifier.translate()?;
    let read = |name| fs::read(scratch.path().join(name)).map_err(no_scratch);
    let (source, tables) = (read("pan.c")?, read("pan.t")?);
    let text = String::from_utf8_lossy(&source);
    let layout = Layout::read(&text).map_err(unfit)?;
    let lines = Tables::read(&source, &tables).ok_or_else(|| unfit("its lines"))?.lines_by_id();
    let patched = [
        ("pan.c", hooks::patch(source, &layout).map_err(unfit)?),
        ("pan.h", hooks::without_trace(&read("pan.h")?)),
    ];
    for (name, text) in patched {
        fs::write(scratch.path().join(name), text).map_err(no_scratch)?;
    }
    let mut room = Room {
        is_optimised: false,
        may_reduce: false,
        vector: None,
        depth: 50_000,
        table_bits: 18,
    };
    verifier.compile(&room)?;
    let (automata, transitions) = automata::read(&verifier, &layout, &lines)?;
    let Some(most_states) = request.most_states else {
        return Ok(Explored { layout, automata, transitions, log: Log::default() });
    };
    loop {
        let (mut log, mut report) = (log::Reader::new(&automata, &transitions), Report::default());
        let mut pan = verifier.command(&scratch.path().join("pan"));
        pan.args(verifier.pan_flags(&room));
        let is_large = |log: &Log| log.states.len() > most_states || log.values > MOST_VALUES;
        let status = verifier.watch(pan, verifier.deadline, &mut |line| {
            if !log.read(line) {
                report.read(line);
            }
            !report.is_too_deep && !is_large(&log.log) && log.endless_step().is_none()
        })?;
        let refusal =
            |verdict, reason, message: String| Err(Outcome::new(verdict, reason, message).into());
        if let Some(transition) = log.endless_step() {
            let outcome = Outcome::new(
                Verdict::Error,
                "loop",
                "a loop inside `atomic` can go on for more than 100,000 steps",
            );
            return Err(Outcome { line: Some(transitions[transition].line), ..outcome }.into());
        }
        if is_large(&log.log) {
            let states = most_states.min(log.log.states.len() - 1);
            return refusal(
                Verdict::Error,
                "limit",
                format!("the state graph passes the limit of {states} states"),
            );
        }
        let ending = status.filter(|status| !status.success()).map(|status| status.to_string());
        match report.finding(&search, false, ending) {
            Finding::Settled(Verdict::Pass, ..) => {
                let log = log.finish(&report, request.c_folder.is_none()).map_err(|why| {
                    Outcome::new(
                        Verdict::Error,
                        "pan",
                        format!("the graph does not agree with pan: {why}"),
                    )
                })?;
                return Ok(Explored { layout, automata, transitions, log });
            }
            Finding::NeedsDepth if room.depth * 10 <= request.budget.most_depth() => {
                room.depth *= 10
            }
            Finding::NeedsVector(size) if room.grow_vector(size, request.budget) => {
                verifier.compile(&room)?
            }
            Finding::Settled(verdict, _, message) => {
                let verdict = if verdict == Verdict::Fail { Verdict::Error } else { verdict };
                let near = message.split_once(", near line ");
                let line = near.and_then(|(_, line)| line.trim_end_matches(')').parse().ok());
                let message = near.map_or(message.clone(), |(start, _)| format!("{start})"));
                let message = format!("pan did not search the whole graph: {message}");
                return Err(Outcome { line, ..Outcome::new(verdict, "cut", message) }.into());
            }
            _ => {
                return refusal(
                    Verdict::Incomplete,
                    "memory",
                    "the search needs more than `--memory` allows".into(),
                );
            }
        }
    }
}
