//! Reads what `spin -t -p -g -l -w -s -r` prints.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::verifier::MODEL_FILE;
use crate::promela::words;

/// Of a longer trail, the end is kept.
const MOST_ACTIONS: usize = 10_000;
const BANNER_RULE: &str = "=======================================warning====";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    pub is_send: bool,
    /// Spin's number for the channel, which is the same under all its names.
    pub queue: u32,
    pub channel: String,
    pub fields: String,
}

/// What one process does, or where it stands at the end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Action {
    pub pid: u32,
    pub process: String,
    pub line: u32,
    /// As Spin spells it.
    pub text: String,
    pub changes: Vec<(String, String)>,
    pub transfer: Option<Transfer>,
    pub output: String,
    pub starts_cycle: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    pub omitted: usize,
    pub actions: VecDeque<Action>,
    /// The processes that end in no valid end state.
    pub waiting: Vec<Action>,
    /// The globals at the end.
    pub values: Vec<(String, String)>,
    pub failed_line: Option<u32>,
}

/// pan stops at an assertion that fails, but Spin goes on with all that is merged into its step.
#[derive(Default)]
struct Violation {
    line: u32,
    /// The number of actions behind it.
    overrun: usize,
    values: Vec<(String, String)>,
}

#[derive(Default)]
pub struct ReplayReader {
    replay: Replay,
    /// What Spin prints in front of the line of an action.
    next: Action,
    known: FxHashMap<String, String>,
    channels: FxHashMap<u32, String>,
    /// The number of the step of the trail, which can be several actions, and its first violation.
    step: u64,
    violation: Option<Violation>,
    /// Whether the action that is printed next has failed.
    is_failing: bool,
    is_at_end: bool,
    /// Spin gives up at a bad index into an array of structures.
    has_given_up: bool,
    /// Spin warns at length that it does not run embedded C.
    is_in_banner: bool,
}

/// `  12:\tproc  1 (P:1) woven.pml:7 REST`, with any output in front of it.
fn action_line(line: &str) -> Option<(&str, u64, Action, &str)> {
    let (before, rest) = line.split_once(":\tproc ")?;
    let (pid, rest) = rest.trim_start().split_once(" (")?;
    let (process, rest) = rest.split_once(") ")?;
    let (number, rest) = rest.strip_prefix(MODEL_FILE)?.strip_prefix(':')?.split_once(' ')?;
    let process =
        process.rsplit_once(':').map_or(process, |(name, _)| name).trim_matches(':').to_owned();
    let output = before.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((
        output.trim_end(),
        before[output.len()..].parse().unwrap_or_default(),
        Action { pid: pid.parse().ok()?, process, line: number.parse().ok()?, ..Action::default() },
        rest,
    ))
}

/// `Send a,1\t-> queue 2 (c)`. A rendezvous is `Sent`.
fn transfer(text: &str) -> Option<Transfer> {
    let (verb, rest) = text.split_once(' ')?;
    let (fields, rest) = rest.split_once('\t')?;
    let (queue, channel) = rest.split_once("queue ")?.1.split_once(" (")?;
    ["Send", "Sent", "Recv"].contains(&verb).then_some(())?;
    Some(Transfer {
        is_send: verb != "Recv",
        queue: queue.parse().ok()?,
        channel: channel.strip_suffix(')')?.into(),
        fields: fields.into(),
    })
}

impl ReplayReader {
    pub fn read(&mut self, line: &str) {
        const CHATTER: [&str; 10] = [
            "      in random simulations with spin",
            "spin:",
            "ltl ",
            "Starting ",
            "starting claim",
            "using statement",
            "Never claim",
            "MSC: ~G",
            "pan:",
            "\t",
        ];
        if let Some((output, step, action, rest)) = action_line(line) {
            self.next.output += output;
            self.action(step, action, rest);
        } else if self.is_in_banner || line.ends_with(BANNER_RULE) {
            self.is_in_banner ^= line.ends_with(BANNER_RULE);
        } else if let Some(value) = line.strip_prefix("\t\t") {
            self.value(value);
        } else if let Some((place, error)) = line.split_once(", Error: ")
            && (error.starts_with("assertion violated") || error.starts_with("indexing "))
        {
            self.is_failing = true;
            self.has_given_up = error.starts_with("indexing error");
            self.replay.failed_line = place
                .split_once(MODEL_FILE)
                .and_then(|(_, line)| line.strip_prefix(':')?.parse().ok());
        } else if line.contains("<<<<<START OF CYCLE") {
            self.next.starts_cycle = true;
        } else if line.contains("#processes") {
            self.is_at_end = true;
        } else if !line.contains(":\tproc ")
            && !line.ends_with(" terminates")
            && !line.contains(": setting priority of proc ")
            && !line.contains(": warning: missing params")
            && !CHATTER.iter().any(|start| line.starts_with(start))
            && self.next.output.len() < 1000
        {
            self.next.output.extend([line, "\n"]);
        }
    }

    fn action(&mut self, step: u64, action: Action, rest: &str) {
        if self.is_at_end {
            return self
                .replay
                .waiting
                .extend((!rest.contains("<valid end state>")).then_some(action));
        }
        let Some((_, text)) = rest.split_once("\t[").filter(|_| rest.starts_with("(state")) else {
            self.next.transfer = transfer(rest).or(self.next.transfer.take());
            return;
        };
        let (is_same_step, is_failing) =
            (std::mem::replace(&mut self.step, step) == step, std::mem::take(&mut self.is_failing));
        let earlier = self.violation.take().filter(|_| is_same_step);
        let own = self.replay.failed_line.filter(|_| is_failing);
        self.violation = earlier
            .map(|earlier| Violation { overrun: earlier.overrun + 1, ..earlier })
            .or(own.map(|line| Violation { line, ..Violation::default() }));
        let Action { transfer, output, starts_cycle, .. } = std::mem::take(&mut self.next);
        let text = text.rsplit_once(']').map_or(text, |(text, _)| text).to_owned();
        // In place of running embedded C, Spin prints it.
        let output = if text.contains("{c_code") { "" } else { output.trim() };
        self.replay.actions.push_back(Action {
            text,
            transfer,
            output: output.into(),
            starts_cycle,
            ..action
        });
        if self.replay.actions.len() > MOST_ACTIONS {
            self.replay.actions.pop_front();
            self.replay.omitted += 1;
        }
    }

    fn note_global(&mut self, name: &str, value: &str) {
        let values = match &mut self.violation {
            _ if self.is_at_end => &mut self.replay.values,
            Some(Violation { overrun: 0, values, .. }) => values,
            _ => return,
        };
        values.push((name.into(), value.into()));
    }

    /// Spin prints all variables after each action, and the changed ones are picked out here.
    fn value(&mut self, line: &str) -> Option<()> {
        if let Some(queue) = line.strip_prefix("queue ") {
            let (number, rest) = queue.split_once(" (")?;
            let (name, contents) = rest.rsplit_once("):")?;
            if !name.contains("):") {
                self.channels.entry(number.parse().ok()?).or_insert_with(|| name.to_owned());
                if !contents.trim().is_empty() {
                    self.note_global(name, contents.trim());
                }
            }
            return None;
        }
        let (name, value) = line.split_once(" = ")?;
        let (short, value) =
            (name.rsplit_once("):").map_or(name, |(_, local)| local), value.trim());
        if short == name {
            self.note_global(name, value);
        }
        let action = self.replay.actions.back_mut().filter(|_| !self.is_at_end)?;
        let has_changed = match self.known.get_mut(name) {
            Some(old) if old == value => false,
            Some(old) => {
                value.clone_into(old);
                true
            }
            // The initial value is never printed, so the text must tell whether this action wrote it.
            None => {
                self.known.insert(name.into(), value.into());
                let written = action
                    .text
                    .split_once(" = ")
                    .map(|(target, _)| target)
                    .or_else(|| Some(action.text.split_once('?')?.1))
                    .unwrap_or_default();
                let base = short.split(['[', '.']).next()?;
                (base == short || value != "0")
                    && words(written.as_bytes()).any(|word| written[word] == *base)
            }
        };
        action.changes.extend(has_changed.then(|| (short.to_owned(), value.to_owned())));
        Some(())
    }

    /// `None` if Spin did not get to the `error` that pan found.
    pub fn finish(mut self, error: &str) -> Option<Replay> {
        if !error.starts_with("assertion violated") {
            // Under `-A`, Spin reports assertions that pan has passed over.
            self.replay.failed_line = None;
        } else if let Some(Violation { line, overrun, values }) = self.violation {
            let replay = &mut self.replay;
            replay.actions.truncate(replay.actions.len().saturating_sub(overrun));
            replay.failed_line = Some(line);
            if overrun > 0 {
                replay.values = values;
            }
        }
        for transfer in self.replay.actions.iter_mut().filter_map(|action| action.transfer.as_mut())
        {
            transfer.channel =
                self.channels.get(&transfer.queue).unwrap_or(&transfer.channel).clone();
        }
        (self.is_at_end || self.has_given_up && error.contains("invalid array index"))
            .then_some(self.replay)
    }
}
