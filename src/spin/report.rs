//! Reads what pan prints. A pass needs every sign of a whole search, and no sign of a cut one.

use std::process::ExitStatus;

use super::recording::Recording;
use super::strategy::{Need, Usage};
use super::verifier::MODEL_FILE;
use super::{Figures, Growth, Reason, Search, Verdict};
use crate::aspect::Property;

#[derive(Default)]
pub struct Report {
    /// The first error, without its number and depth.
    pub error: Option<String>,
    /// A complaint that ends pan before it searches.
    refusal: Option<String>,
    /// Each is given once, and without the word "warning".
    warnings: Vec<String>,
    /// Whether the line before belongs to the last of the warnings.
    is_in_warning: bool,
    first_line: Option<String>,
    errors: Option<u64>,
    claim: Option<String>,
    pub figures: Option<Figures>,
    pub recording: Recording,
    pub is_reduced: bool,
    pub hash_factor: Option<f64>,
    /// An extended pan prints these.
    pub growth: Vec<Growth>,
    needed_vector: Option<u64>,
    needed_automaton: Option<u64>,
    /// The kind of cycle that pan says it has looked for, or that the model cannot have.
    cycles: Option<Property>,
    is_exhaustive: bool,
    is_approximate: bool,
    is_cut: bool,
    pub is_too_deep: bool,
    lacks_memory: bool,
    rejects_reduction: bool,
    has_ended: bool,
}

/// What a report comes to.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Pass,
    /// Any other verdict, with its message.
    Settled(Verdict, Reason, String),
    Needs(Need),
}

/// How each of pan's errors starts that tells of a broken property, with its reason.
const FAILURES: [(&str, Reason); 7] = [
    ("assertion violated", Reason::Assertion),
    ("invalid end state", Reason::InvalidEnd),
    ("acceptance cycle", Reason::AcceptanceCycle),
    ("accept ", Reason::AcceptanceCycle),
    ("non-progress cycle", Reason::NonProgressCycle),
    ("end state in claim reached", Reason::Claim),
    ("event_trace error", Reason::Trace),
];

/// How each error starts that tells of a step that has no meaning. Its reason is `runtime`. An error
/// that is in neither list is a limit of pan's, or a fault of its own.
const RUNTIME_FAILURES: &[&str] = &[
    "block in d_step",
    "blocking sel in d_step",
    "rv-attempt in d_step",
    // A channel was never made, or has ended with the process that made it.
    "ref to uninitialized",
    "ref to unknown chan",
    "x[rs] claim on uninitialized",
    "qsend bad queue",
    "qrecv bad queue",
    "bad queue - qsend",
    "bad queue - qrecv",
    "bad queue - q_full",
    "bad queue q-zero",
    // A channel is used against its type.
    "error to poll",
    "polling rv chan",
    "missing pars",
    "too few parameters",
    "too many parameters",
    "wrong nr of msg fields",
    "non-determinism in D_proctype",
    "non-determinism in event-trace",
    "priority is out of range",
    "used: enabled(pid=thisproc)",
    // The line and the text of a false precondition follow.
    "c_code line ",
    "c_expr line ",
    // Only the verifier that `weave` builds reports these two.
    "division by zero",
    "shift out of range",
];

/// The reason for which this error of pan's is a failure of the model, if it is one.
pub(super) fn reason_of(error: &str) -> Option<Reason> {
    if RUNTIME_FAILURES.iter().any(|start| error.starts_with(start)) {
        return Some(Reason::Runtime);
    }
    FAILURES.iter().find(|(start, _)| error.starts_with(start)).map(|(_, reason)| *reason)
}

const AGAINST_REDUCTION: [&str; 5] = [
    "reduction invalid",
    "violates po reduction",
    "cannot be used for rv",
    "DNOREDUCE",
    "reduction not compatible",
];

/// How the warnings start that `weave` causes by its own flags, or answers by a verdict or a warning
/// of its own.
const ANSWERED_WARNINGS: [&str; 6] = [
    "for p.o. reduction to be valid the never claim",
    "only one claim defined",
    "no accept labels are defined",
    "never claim + accept labels requires -a",
    "Search not completed",
    "Search incomplete",
];

/// pan has fewer than this. Embedded C can print lines that look like them in each state.
const MOST_WARNINGS: usize = 32;

fn is_against_reduction(text: &str) -> bool {
    AGAINST_REDUCTION.iter().any(|sign| text.contains(sign))
}

/// The text of the warning that starts on this line.
fn warning_in(line: &str) -> Option<&str> {
    // On several cores, each puts its name in front.
    let line = match line.split_once(": ") {
        Some((core, rest)) if core.starts_with("cpu") => rest,
        _ => line,
    };
    let starts = ["warning: ", "Warning: ", "pan: warning, "];
    let text = starts.iter().find_map(|start| line.strip_prefix(start))?;
    // pan's line is one of the listing, which would mislead the user.
    let after_line = text.strip_prefix("line ").and_then(|rest| rest.split_once(' '));
    Some(after_line.map_or(text, |(_, rest)| rest))
}

/// Large counts are printed as floats.
fn count(text: &str) -> Option<u64> {
    text.trim().parse::<f64>().ok().map(|number| number as u64)
}

/// The figures on a line that pan prints now and then, such as
/// `Depth= 99 States= 1e+06 Transitions= 3e+06 Memory= 183.4 t= 1.1 R= 9e+05`.
pub(super) fn snapshot(line: &str) -> Option<Figures> {
    let rest = line.strip_prefix("Depth=")?;
    let after = |name: &str| rest.split_once(name)?.1.split_whitespace().next();
    Some(Figures {
        depth: count(rest.split_whitespace().next()?)?,
        states: count(after("States=")?)?,
        transitions: count(after("Transitions=")?)?,
        memory_mb: after("Memory=")?.parse().ok()?,
        ..Figures::default()
    })
}

/// Reads `weave: values 4711 variable sent`.
fn growth(line: &str) -> Option<Growth> {
    let (values, rest) = line.strip_prefix("weave: values ")?.split_once(' ')?;
    let (kind, name) = rest.split_once(' ')?;
    Some(Growth { name: name.into(), is_channel: kind == "channel", values: count(values)? })
}

impl Report {
    pub fn read(&mut self, line: &str) {
        if let Some(growth) = growth(line) {
            return self.growth.push(growth);
        }
        let has = |text: &str| line.contains(text);
        self.first_line.get_or_insert_with(|| line.to_owned());
        // A line of pan's list of unreached states has the user's text, which could pass for a message.
        let is_unreached = line.strip_prefix('\t').is_some_and(|line| line.starts_with(MODEL_FILE));
        if is_unreached || self.recording.read(line).is_some() {
            return;
        }
        if let Some((_, error)) = line.split_once("pan:1: ") {
            self.error.get_or_insert_with(|| {
                error.rsplit_once(" (at depth").map_or(error, |(error, _)| error).to_owned()
            });
        } else if line.starts_with("error:") && !has("search depth")
            || line.starts_with("pan: error") && !has("trailfile") && !has("writing")
        {
            self.refusal.get_or_insert_with(|| line.to_owned());
        } else if let Some((_, claim)) =
            line.strip_prefix("\tnever claim").and_then(|rest| rest.split_once("+ ("))
        {
            self.claim = Some(claim.trim_end_matches(')').into());
        } else if line.starts_with("\tacceptance   cycles \t+")
            || line.starts_with("warning: no accept labels are defined")
        {
            self.cycles = Some(Property::Acceptance);
        } else if line.starts_with("\tnon-progress cycles \t+") {
            self.cycles = Some(Property::NonProgress);
        }
        self.read_warning(line);
        self.read_figures(line);
        self.needed_vector =
            self.needed_vector.or_else(|| count(line.split_once("-DVECTORSZ=N with N>")?.1));
        // Where a channel does not fit, pan does not say how much is needed.
        self.needed_vector = self.needed_vector.or(has("VECTORSZ is too small").then_some(0));
        self.needed_automaton =
            self.needed_automaton.or_else(|| count(line.split_once("-DMA=N with N>")?.1));
        if let Some(rest) = line.strip_prefix("hash factor:") {
            self.hash_factor =
                rest.split_whitespace().next().and_then(|factor| factor.parse().ok());
        }
        self.is_reduced |= has("+ Partial Order Reduction");
        self.is_exhaustive |= line.starts_with("Full statespace search");
        self.is_approximate |=
            has("Bit statespace search") || has("Hash-Compact") || has("Scheduling Restriction");
        self.is_cut |= has("Search not completed") || has("Search incomplete");
        self.is_too_deep |= has("max search depth too small") || has("depth limit reached");
        self.lacks_memory |= has("pan: out of memory") || has("reached -DMEMLIM");
        self.rejects_reduction |= !has("assertion violated") && is_against_reduction(line);
        self.has_ended |= line.starts_with("pan: elapsed time");
    }

    fn read_warning(&mut self, line: &str) {
        if let Some(text) = warning_in(line) {
            self.is_in_warning = self.warnings.len() < MOST_WARNINGS
                && !ANSWERED_WARNINGS.iter().any(|start| text.starts_with(start))
                && !self.warnings.iter().any(|known| known.starts_with(text));
            if self.is_in_warning {
                self.warnings.push(text.to_owned());
            }
            return;
        }
        self.is_in_warning &= line.starts_with('\t');
        if let Some(warning) = self.warnings.last_mut().filter(|_| self.is_in_warning) {
            warning.push(' ');
            warning.push_str(line.trim());
        }
    }

    /// pan's warnings, for the user. One against the reduction is answered by a search without it,
    /// unless a failure has been found all the same.
    pub fn notes(&self) -> Vec<String> {
        let open = self.warnings.iter().filter(|warning| !is_against_reduction(warning));
        open.map(|warning| format!("pan warns: {warning}")).collect()
    }

    fn read_figures(&mut self, line: &str) -> Option<()> {
        if let Some(rest) = line.strip_prefix("State-vector ") {
            let (depth, errors) = rest.split_once("depth reached ")?.1.split_once(", errors: ")?;
            let vector_bytes = rest.split(' ').next().and_then(count);
            self.errors = count(errors);
            self.figures =
                Some(Figures { depth: count(depth)?, vector_bytes, ..Figures::default() });
        }
        let (figures, (number, what)) =
            (self.figures.as_mut()?, line.trim_start().split_once([' ', '\t'])?);
        match what {
            _ if what.starts_with("states, stored") => figures.states = count(number)?,
            _ if what.starts_with("transitions (") => figures.transitions = count(number)?,
            "states, matched" => figures.matched = count(number),
            "total actual memory usage" => figures.memory_mb = number.parse().ok()?,
            _ => {}
        }
        Some(())
    }

    fn crash(&self, status: ExitStatus) -> Finding {
        let ending = status.to_string();
        let mut message = format!("pan ended with {ending}");
        if ["SIGFPE", "SIGILL", "SIGTRAP"].iter().any(|signal| ending.contains(signal)) {
            message += ", as it does when the least `int` is divided by -1, \
                        or at a division by zero that it does not check";
        } else if let Some(line) = &self.first_line
            && status.code().is_some()
        {
            message += &format!(", after `{line}`");
        }
        // The system kills a process when the machine has no more memory.
        let verdict = if ending.contains("SIGKILL") { Verdict::Incomplete } else { Verdict::Error };
        Finding::Settled(verdict, Reason::Crash, message)
    }

    fn complaint(&self) -> Option<&str> {
        self.error.as_deref().or(self.refusal.as_deref())
    }

    pub(super) fn need(&self, may_reduce: bool) -> Option<Need> {
        if let Some(bytes) = self.needed_automaton {
            Some(Need::Automaton(bytes))
        } else if self.rejects_reduction && may_reduce {
            let warning = self.warnings.iter().find(|warning| is_against_reduction(warning));
            let why = self.complaint().or(warning.map(String::as_str));
            Some(Need::NoReduction(why.unwrap_or("pan says so").into()))
        } else if let Some(bytes) = self.needed_vector {
            Some(Need::Vector(bytes))
        } else if self.lacks_memory {
            Some(Need::Memory(self.usage()))
        } else if self.is_too_deep {
            Some(Need::Depth)
        } else {
            None
        }
    }

    pub(super) fn usage(&self) -> Usage {
        let Figures { states, depth, vector_bytes, .. } = self.figures.unwrap_or_default();
        Usage { states, depth, vector_bytes: vector_bytes.unwrap_or(0) }
    }

    /// Whether pan has been through all states within its depth, whatever errors it has met.
    pub(super) fn has_gone_through_all(&self) -> bool {
        self.is_exhaustive && self.has_ended && !self.is_cut && !self.lacks_memory
    }

    fn is_whole_search(&self) -> bool {
        self.is_exhaustive
            && self.has_ended
            && !self.is_cut
            && self.errors == Some(0)
            && self.figures.is_some_and(|figures| figures.states > 0)
    }

    /// There is no `status` if pan was stopped on purpose.
    pub(super) fn finding(
        &self,
        search: &Search,
        may_reduce: bool,
        status: Option<ExitStatus>,
    ) -> Finding {
        let error = |message: &str| Finding::Settled(Verdict::Error, Reason::Pan, message.into());
        let incomplete =
            |reason, message: &str| Finding::Settled(Verdict::Incomplete, reason, message.into());
        if search.claim.is_some() && self.figures.is_some() && self.claim != search.claim {
            return error("pan checked another claim than the one asked for");
        }
        if let Some(message) = &self.error
            && let Some(reason) = reason_of(message)
        {
            return Finding::Settled(Verdict::Fail, reason, message.clone());
        }
        if let Some(need) = self.need(may_reduce) {
            return Finding::Needs(need);
        }
        match self.complaint() {
            Some(limit @ ("too many processes" | "too many queues")) => {
                return incomplete(Reason::Limit, &format!("{limit}: Spin has room for 255"));
            }
            Some(complaint) => return error(complaint.trim_start_matches("error: ")),
            None => {}
        }
        if let Some(status) = status.filter(|status| !status.success()) {
            return self.crash(status);
        }
        if self.is_approximate {
            let why = "a bit-state or bounded search that finds nothing proves nothing";
            return incomplete(Reason::Approximate, why);
        }
        if !self.is_whole_search() {
            return incomplete(Reason::Cut, "pan does not report a whole search");
        }
        if search.property != Property::Safety && self.cycles != Some(search.property) {
            let why = "with these flags, pan does not look for all cycles of this kind";
            return incomplete(Reason::Unchecked, why);
        }
        Finding::Pass
    }
}

#[cfg(test)]
mod tests;
