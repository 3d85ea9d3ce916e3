//! A second search, after a failure: for several failures, for each path to one, or for a shortest.
//!
//! pan goes on after each error, as with `-c0 -e`, and `failures.c` tells it which trails to write. For
//! the shortest, nothing is merged or reduced, and pan goes to a state again if it gets there in fewer
//! steps (`-DREACH`). Its depth is doubled until it has found enough.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::patch::Patch;
use super::replay::Keeping;
use super::report::{Finding, Report, reason_of};
use super::search::{Request, note_searched_text};
use super::setup::Setup;
use super::strategy::{LARGE_SEARCH, Need, Storage, Strategy};
use super::verifier::{Attempt, Builds, Verifier, scratch_with};
use super::{Activity, Flags, Outcome, Reason, Search, Shortness, Verdict, arithmetic};
use crate::aspect::Property;
use crate::trace::Listing;

const FILTER: &str = include_str!("failures.c");
const FIRST_BOUND: u64 = 16;
/// pan sees no deadlock in the last two steps that its depth allows.
const BLIND_STEPS: u64 = 2;
/// The search may take this share of the time that is left. The rest is for the replays.
const SHARE_OF_TIME: f64 = 0.8;
const PATCHES: [Patch; 2] = [
    Patch {
        file: "pan.c",
        old: "if (unwinding) return; /* 1.4.2 */",
        new: "if (unwinding) return;\n\
              { int weave_is_news(char *); if (!weave_is_news(str)) { depthfound = -1; return; } }\n\
              laststr[0] = 0;",
        what: "the start of an error",
    },
    Patch::HARMLESS_BAD_INDEX,
];

const TIME_TO_SHORTEN: Duration = Duration::from_secs(5);

/// Which failures of a search the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub count: Option<usize>,
    /// Whether each path to a failure counts, and not only each different failure.
    pub has_each_path: bool,
    pub is_shortest: bool,
}

impl Wanted {
    pub const MOST: usize = 10_000;

    pub fn is_only_the_first(&self) -> bool {
        self.count() == 1 && !self.is_shortest && !self.has_each_path
    }

    fn count(self) -> usize {
        self.count.unwrap_or(if self.has_each_path { Self::MOST } else { 1 })
    }
}

/// An error for which pan has written a trail.
#[derive(Default)]
struct Found {
    depth: u64,
    failures_passed: usize,
    error: String,
    fault_line: Option<u32>,
    trail_file: String,
    trail: Option<String>,
}

/// What one run of pan has found.
#[derive(Default)]
struct Harvest {
    /// These are by the numbers that `failures.c` gives them.
    found: BTreeMap<usize, Found>,
    newest: Option<(usize, Found)>,
    fault_line: Option<u32>,
    report: Report,
    /// pan has got through all states within its depth.
    is_whole: bool,
}

impl Harvest {
    fn read(&mut self, line: &str) {
        self.report.read(line);
        self.fault_line = arithmetic::fault_line(line).or(self.fault_line);
        if let Some(numbers) = line.strip_prefix("weave: failure ") {
            let numbers = Vec::from_iter(numbers.split(' ').map_while(|own| own.parse().ok()));
            let [number, depth, failures_passed] = numbers[..] else { return };
            let fault_line = self.fault_line.take().filter(|line| *line > 0);
            let found =
                Found { depth: depth as u64, failures_passed, fault_line, ..Found::default() };
            self.newest = Some((number, found));
        } else if let Some(name) = line.strip_prefix("pan: wrote ") {
            if let Some((number, found)) = self.newest.take()
                && reason_of(&found.error).is_some()
            {
                self.found.insert(number, Found { trail_file: name.into(), ..found });
            }
        } else if let Some((error, (_, found))) =
            super::failure::error_in(line).zip(self.newest.as_mut())
        {
            found.error = error.into();
        }
    }

    fn has_reached(&self, bound: u64) -> bool {
        let depth = self.report.figures.map_or(bound, |figures| figures.depth);
        self.report.is_too_deep || depth + BLIND_STEPS >= bound
    }
}

/// Puts the failures that are wanted in place of the first one, which `outcome` has.
pub(super) fn find(
    request: &Request<'_>,
    listing: &Listing,
    deadline: Instant,
    outcome: &mut Outcome,
) -> Attempt<()> {
    let mut wanted = request.flags.wanted;
    if request.search.is_for_reachable() {
        wanted = Wanted { is_shortest: wanted.is_shortest, ..Wanted::default() };
    }
    if outcome.verdict != Verdict::Fail {
        return Ok(());
    }
    if wanted.is_only_the_first() {
        return shorten_calls(request, listing, deadline, outcome);
    }
    let search = search_for(wanted, request.search, outcome);
    // Users make tests of these paths, so they are to be those of plain pan, wherever that finds any.
    let is_corrected = !search.may_reduce || !search.corrections.shared_lines.is_empty();
    if wanted.has_each_path && is_corrected && !request.flags.defines("NOREDUCE") {
        let mut plain = Search { may_reduce: true, ..search.clone() };
        plain.corrections.shared_lines.clear();
        if search_again(request, &plain, wanted, listing, deadline, outcome).is_ok() {
            outcome.method.has_all_failures = Some(false);
            let note = "these are the paths of plain pan, whose reduction can miss some here; \
                        `--cc-flag -DNOREDUCE` gives all";
            outcome.notes.push(note.into());
            return Ok(());
        }
    }
    let why = match search_again(request, &search, wanted, listing, deadline, outcome) {
        Ok(()) => return Ok(()),
        Err(stop) if stop.reason == Some(Reason::Interrupted) => return Err(stop),
        Err(stop) => stop.message,
    };
    note_shortfall(outcome, wanted, &why);
    Ok(())
}

/// The cases of a description are compared by their calls, which a depth-first search pads with needless
/// ones. So a small one gets its shortest trail unasked, unless the user has chosen how pan searches.
fn shorten_calls(
    request: &Request<'_>,
    listing: &Listing,
    deadline: Instant,
    outcome: &mut Outcome,
) -> Attempt<()> {
    let Flags { compiler, pan, hunt, .. } = request.flags;
    let is_plain = compiler.is_empty()
        && pan.is_empty()
        && hunt.is_none()
        && !request.search.is_for_reachable();
    let is_small = outcome.figures.is_some_and(|figures| figures.states < LARGE_SEARCH);
    let has_calls = memchr::memmem::find(&listing.text, b"printf(\"@call ").is_some();
    if !is_plain || !is_small || !has_calls || outcome.reason.is_some_and(Reason::is_cycle) {
        return Ok(());
    }
    let wanted = Wanted { is_shortest: true, ..Wanted::default() };
    let search = search_for(wanted, request.search, outcome);
    let deadline = deadline.min(Instant::now() + TIME_TO_SHORTEN);
    let mut shorter = outcome.clone();
    match search_again(request, &search, wanted, listing, deadline, &mut shorter) {
        // Which kind of failure is reported must not depend on whether there was time for this.
        Ok(()) if !shorter.is_unfinished && shorter.reason == outcome.reason => *outcome = shorter,
        Err(stop) if stop.reason == Some(Reason::Interrupted) => return Err(stop),
        _ => {}
    }
    Ok(())
}

/// pan is sure of the shortest trail only while it looks for no cycle.
fn search_for(wanted: Wanted, first: &Search, outcome: &Outcome) -> Search {
    let mut search = first.clone();
    search.may_reduce &= !wanted.is_shortest;
    let needs_cycles = outcome.reason.is_some_and(Reason::is_cycle) || wanted.count() > 1;
    if search.property == Property::Acceptance && !needs_cycles {
        search = Search { property: Property::Safety, is_fair: false, ignores_end: true, ..search };
    }
    search
}

fn note_shortfall(outcome: &mut Outcome, wanted: Wanted, why: &str) {
    outcome.is_unfinished = true;
    if wanted.is_shortest {
        outcome.method.shortness = Some(Shortness::Unproved);
        outcome.notes.push(format!("a shorter trail may exist: {why}"));
    }
    if wanted.count() > 1 {
        outcome.method.has_all_failures = Some(false);
        outcome.notes.push(format!("the search for more failures was cut short: {why}"));
    }
}

/// The user's flags, less those that choose pan's storage, order, depth and errors.
fn plain_flags(given: &Flags, wanted: Wanted) -> Flags {
    let mut flags = given.for_hunting();
    flags.take_macros(|name| name.starts_with("BFS") || name == "SC");
    flags.pan.retain(|flag| {
        !["-c", "-e", "-i", "-I", "-m", "-T"].iter().any(|own| flag.starts_with(own))
    });
    flags.pan.extend(["-c0", "-e", "-n"].map(String::from));
    if wanted.is_shortest {
        flags.compiler.push("-DREACH".into());
    }
    // Each path is to be one of plain pan's. Otherwise each step has to be one statement.
    if !wanted.has_each_path && !flags.spin.iter().any(|flag| flag == "-o3") {
        flags.spin.push("-o3".into());
    }
    flags
}

fn search_again(
    request: &Request<'_>,
    search: &Search,
    wanted: Wanted,
    listing: &Listing,
    deadline: Instant,
    outcome: &mut Outcome,
) -> Attempt<()> {
    let Request { tools, budget, cancel, c_folder, gauge, claims, .. } = *request;
    let flags = plain_flags(request.flags, wanted);
    let mut setup = Setup::new(&flags, search, tools, budget, &listing.text, c_folder);
    setup.limits.is_depth_given = wanted.is_shortest;
    let scratch = scratch_with(&listing.text)?;
    let verifier = Verifier {
        tools,
        flags: &setup.flags,
        search,
        budget: setup.budget,
        cancel,
        deadline,
        scratch: scratch.path(),
        limits: setup.limits,
        gauge,
        extension: None,
        aliased: &listing.clashing_names,
        builds: Builds::default(),
    };
    let text = verifier.translate_listing(listing, claims)?.text;
    verifier.patch(&text)?;
    verifier.install_filter(wanted, listing)?;
    let is_large = outcome.figures.is_some_and(|figures| figures.states >= LARGE_SEARCH);
    let first =
        Strategy { may_reduce: search.may_reduce, ..Strategy::first(setup.limits, Storage::Given) };
    let first = first.next(&Need::Speed, setup.limits).filter(|_| is_large).unwrap_or(first);
    let (found, shortfall) =
        verifier.harvest(Strategy { is_optimised: is_large, ..first }, wanted)?;

    let has_all = shortfall.is_none() && found.len() < wanted.count();
    let mut failures = verifier.replay_each(found, wanted, listing, &text)?.into_iter();
    let Some(first) = failures.next() else {
        let why = shortfall.unwrap_or("pan did not find the failure again".into());
        return Err(Outcome::new(Verdict::Incomplete, Reason::Cut, why).into());
    };
    let Outcome { reason, message, line, trail, replay, searched_text, .. } = first;
    *outcome =
        Outcome { reason, message, line, trail, replay, searched_text, ..std::mem::take(outcome) };
    outcome.others = failures.collect();
    outcome.method.has_all_failures = (wanted.count() > 1).then_some(has_all);
    outcome.method.shortness = wanted.is_shortest.then_some(Shortness::Shortest);
    if let Some(why) = shortfall {
        note_shortfall(outcome, wanted, &why);
    } else if wanted.is_shortest && search.property != Property::Safety {
        outcome.method.shortness = Some(Shortness::Unproved);
        let note =
            "a shorter trail may exist: pan's search for cycles does not try each way to one";
        outcome.notes.push(note.into());
    }
    Ok(())
}

impl Verifier<'_> {
    fn install_filter(&self, wanted: Wanted, listing: &Listing) -> Attempt<()> {
        let mut places = IndexSet::new();
        let mut end = format!(
            "\n#define WEAVE_WANTED {}\n#define WEAVE_EACH_PATH {}\n#define WEAVE_SHORTEST {}\n\
             static const int weave_statements[] = {{ 0,\n",
            wanted.count(),
            u8::from(wanted.has_each_path),
            u8::from(wanted.is_shortest),
        );
        // The claim that is made of a slow formula stands after the last line.
        for (id, line) in self.tables()?.lines_of_statements() {
            if let Some(line) = listing.lines.get(line as usize - 1) {
                let (index, _) = places.insert_full((&line.statement.file, line.statement.line));
                // Writing to a string does not fail.
                let _ = writeln!(end, "[{id}] = {},", index + 1);
            }
        }
        end += "};\n";
        self.apply(&PATCHES)?;
        self.write("pan.c", &[&self.read("pan.c")?, end.as_bytes(), FILTER.as_bytes()].concat())
    }

    /// Also gives the reason why there may be other or shorter ones that are wanted.
    fn harvest(
        &self,
        mut strategy: Strategy,
        wanted: Wanted,
    ) -> Attempt<(Vec<Found>, Option<String>)> {
        let now = Instant::now();
        let limit = now + self.deadline.saturating_duration_since(now).mul_f64(SHARE_OF_TIME);
        if wanted.is_shortest {
            strategy.depth = FIRST_BOUND;
        }
        let mut earlier = Vec::new();
        loop {
            let last =
                self.retry(strategy, |strategy| self.run_harvest(strategy, wanted, limit))?;
            strategy = last.strategy;
            let mut harvest = last.output;
            let mut found = Vec::from_iter(std::mem::take(&mut harvest.found).into_values());
            if wanted.is_shortest {
                found.sort_by_key(|own| own.depth);
            }
            found.truncate(wanted.count());
            let is_sure =
                |own: &Found| !wanted.is_shortest || own.depth + BLIND_STEPS < strategy.depth;
            let has_enough = found.len() == wanted.count() && found.iter().all(is_sure);
            if has_enough && (harvest.is_whole || !wanted.is_shortest) {
                return Ok((found, None));
            }
            if !harvest.is_whole || (harvest.report.is_too_deep && !wanted.is_shortest) {
                let why = match last.finding {
                    _ if Instant::now() >= limit => "no time was left; `--timeout` allows more",
                    Finding::Needs(_) => "it needs more than `--memory` allows",
                    _ => "pan cannot go on after one of them",
                };
                let most = if found.len() > earlier.len() { found } else { earlier };
                return Ok((most, Some(why.into())));
            }
            if !wanted.is_shortest || !harvest.has_reached(strategy.depth) {
                return Ok((found, None));
            }
            earlier = found;
            strategy.depth *= 2;
        }
    }

    fn run_harvest(
        &self,
        strategy: Strategy,
        wanted: Wanted,
        limit: Instant,
    ) -> Attempt<(Finding, Harvest)> {
        self.gauge.start(Activity::Searching);
        let mut harvest = Harvest::default();
        let status = self.watch(self.pan(strategy), limit, &mut |line| {
            harvest.read(line);
            true
        })?;
        for found in harvest.found.values_mut() {
            let trail = fs::read_to_string(self.scratch.join(&found.trail_file));
            found.trail = trail.ok().filter(|trail| trail.is_empty() || trail.ends_with('\n'));
        }
        harvest.found.retain(|_, found| found.trail.is_some());
        harvest.is_whole = status.is_some() && harvest.report.has_gone_through_all();
        let has_enough = !wanted.is_shortest && harvest.found.len() >= wanted.count();
        let need =
            harvest.report.need(strategy.may_reduce).filter(|_| status.is_some() && !has_enough);
        Ok((need.map_or(Finding::Pass, Finding::Needs), harvest))
    }

    /// A failure that Spin cannot replay, as its run goes on after a division by zero, has no steps.
    fn replay_each(
        &self,
        found: Vec<Found>,
        wanted: Wanted,
        listing: &Listing,
        text: &[u8],
    ) -> Attempt<Vec<Outcome>> {
        // A replay can remove these.
        let sources = [("pan.c", self.read("pan.c")?), ("pan.t", self.read("pan.t")?)];
        let mut failures = Vec::new();
        for Found { error, fault_line, trail, failures_passed, .. } in found {
            for (name, source) in
                sources.iter().filter(|(name, _)| !self.scratch.join(name).exists())
            {
                self.write(name, source)?;
            }
            let reason = reason_of(&error);
            let failure = Outcome {
                verdict: Verdict::Fail,
                reason,
                message: error,
                line: fault_line,
                trail,
                ..Outcome::default()
            };
            let keeping =
                Keeping { has_all_prints: wanted.has_each_path, failures_passed, ..Keeping::USUAL };
            let mut failure = self.with_steps(failure, text, keeping)?;
            note_searched_text(&mut failure, text, listing);
            failures.push(failure);
        }
        Ok(failures)
    }
}
