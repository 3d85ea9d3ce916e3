//! Makes a [`Replay`] of what Spin prints for a probed listing.

mod end;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::lines::{self, INTERJECTION, Message, Position, Printed};
use super::probes::{Probed, line_of};
use super::state::{Change, Execution, Passed, Reports, State};
use super::{Action, BadIndex, Reading, Replay, frames, operands, printing};
use crate::promela::{Kind, Node};
use crate::semantics::plain_select_width;
use crate::trace::{Form, Transfer};

/// How much of a trail a replay has.
#[derive(Clone, Copy)]
pub struct Keeping {
    /// Of a longer trail, the end is kept.
    pub most_actions: usize,
    pub has_all_prints: bool,
    /// pan has gone on after so many failures within the last step of the trail.
    pub failures_passed: usize,
}

impl Keeping {
    pub const USUAL: Self =
        Self { most_actions: 10_000, has_all_prints: false, failures_passed: 0 };
}

/// How pan has found the trail to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// No statement fails. Any that Spin complains of is one that pan has passed over.
    Plain,
    Assertion,
    BadIndex,
    /// An assertion or an index of the claim fails.
    InClaim,
    /// The statement on this line fails in this step of the trail, in a way that Spin does not see.
    On {
        depth: u64,
        line: u32,
    },
}

/// An assertion or an index that has failed.
#[derive(Default)]
struct Failure {
    line: Option<u32>,
    bad_index: Option<BadIndex>,
    operands: Vec<Reading>,
}

/// pan stops at a failure, but Spin goes on with all that is merged into the same step of the trail.
/// What it does there has to be undone.
#[derive(Default)]
struct Overrun {
    failure: Failure,
    actions: usize,
    /// Each global that has changed since has its value at the failure here, if that is known.
    globals: FxHashMap<String, Option<String>>,
    transfers: Vec<Transfer>,
}

impl Overrun {
    fn note(&mut self, changes: &[Change], transfer: Option<&Transfer>) {
        for change in changes.iter().filter(|change| change.is_global) {
            self.globals.entry(change.name.clone()).or_insert_with(|| change.earlier.clone());
        }
        self.transfers.extend(transfer.cloned());
    }
}

pub struct Reader<'a> {
    probed: &'a Probed<'a>,
    state: State<'a>,
    has_claim: bool,
    ending: Ending,
    keeping: Keeping,
    replay: Replay,
    /// This is the start of a line that Spin has interrupted with a remark.
    unfinished: String,
    reports: Reports,
    /// This probe has reported, and its line comes next.
    last_probe: Option<(usize, i32)>,
    /// These three belong to the action that is printed next.
    output: Vec<u8>,
    starts_cycle: bool,
    failure: Option<Failure>,
    bad_index: Option<BadIndex>,
    overrun: Option<Overrun>,
    /// The last action has this number in the trail, and so have this many before it.
    depth: Option<u64>,
    actions_at_depth: usize,
    failures_at_depth: usize,
    /// Whether the last action is the top of a `for` or a `select` in a `d_step`.
    is_at_loop_top: bool,
    /// Each queue has its first global name here, and where its contents are among the values.
    queues: IndexMap<u32, (String, Vec<usize>)>,
    has_ended: bool,
    has_given_up: bool,
}

impl<'a> Reader<'a> {
    pub fn new(probed: &'a Probed<'a>, has_claim: bool, ending: Ending, keeping: Keeping) -> Self {
        Self {
            probed,
            state: State::new(probed),
            has_claim,
            ending,
            keeping,
            replay: Replay {
                prints: keeping.has_all_prints.then(String::new),
                ..Replay::default()
            },
            unfinished: String::new(),
            reports: Reports::default(),
            last_probe: None,
            output: Vec::new(),
            starts_cycle: false,
            failure: None,
            bad_index: None,
            overrun: None,
            depth: None,
            actions_at_depth: 0,
            failures_at_depth: 0,
            is_at_loop_top: false,
            queues: IndexMap::new(),
            has_ended: false,
            has_given_up: false,
        }
    }

    pub fn read(&mut self, line: &str) {
        if let Some(start) = line.find(INTERJECTION) {
            self.unfinished += &line[..start];
            self.take(&line[start..]);
        } else if self.unfinished.is_empty() {
            self.take(line);
        } else {
            let whole = std::mem::take(&mut self.unfinished) + line;
            self.take(&whole);
        }
    }

    fn take(&mut self, line: &str) {
        let Some(printed) = lines::read(line) else { return };
        match printed {
            Printed::Executed(position, spelling) => self.execute(&position, spelling),
            Printed::Message(line, message) => self.note_message(line, &message),
            Printed::BadIndex { name, index, size } => {
                self.bad_index = Some(BadIndex { name: name.into(), index, size: size.into() });
            }
            Printed::Failure(line) => self.note_failure(line),
            Printed::FatalIndex(line) => {
                self.note_failure(line);
                self.has_given_up = true;
            }
            Printed::Probe(number, value) => self.last_probe = Some((number, value)),
            Printed::ProbeLine(line) => {
                if let Some((number, value)) = self.last_probe.take() {
                    self.reports.probes.insert((line, number), value);
                }
            }
            Printed::Output(line, values) => {
                if let Some(print) = self.probed.statement(line) {
                    self.output.extend(printing::output(self.probed.model, print, &values));
                }
            }
            Printed::Started(pid) => self.reports.started = pid.checked_sub(self.has_claim.into()),
            Printed::Terminated(pid) => self.state.forget(pid),
            Printed::CycleStart => self.starts_cycle = true,
            Printed::TrailEnd => self.has_ended = true,
            Printed::Waiting(position) => self.replay.waiting.push(action_at(&position)),
            Printed::Global(name, value) if self.has_ended && !self.is_label(name) => {
                let stored = self.state.stored_value(name, value).map(|value| value.to_string());
                self.replay.values.push((name.into(), stored.unwrap_or(value.into())));
            }
            Printed::Queue { number, name, contents } if self.has_ended => {
                let (_, places) = self.queues.entry(number).or_insert((name.into(), Vec::new()));
                places.push(self.replay.values.len());
                self.replay.values.push((name.into(), contents.into()));
            }
            Printed::Global(..) | Printed::Queue { .. } => {}
        }
    }

    /// Spin prints the label of a `P@L`, and the local of a `P:x`, as if they were globals.
    fn is_label(&self, name: &str) -> bool {
        self.global(name).is_none() && !name.contains('.')
    }

    fn global(&self, name: &str) -> Option<Node<'a>> {
        let model = self.probed.model;
        let word = name.split('[').next().unwrap_or(name);
        model.names().member(model.code.root(), model.code.store.symbols.find(word.as_bytes())?)
    }

    fn note_message(&mut self, line: u32, message: &Message<'_>) {
        let transfer = Transfer {
            is_send: message.is_send,
            queue: message.queue,
            channel: message.channel.into(),
            fields: message.fields.into(),
        };
        // The poll of a condition or of an argument is no part of the step.
        let keeps_message = self.probed.statement(line).is_some_and(Node::keeps_message);
        if message.is_moved || keeps_message {
            self.reports.message = Some(Passed { line, transfer, is_moved: message.is_moved });
        }
    }

    /// Only the first failure of a statement counts.
    fn note_failure(&mut self, line: Option<u32>) {
        let bad_index = self.bad_index.take();
        self.failure.get_or_insert(Failure { line, bad_index, operands: Vec::new() });
    }

    fn execute(&mut self, position: &Position<'_>, spelling: &str) {
        let reports = std::mem::take(&mut self.reports);
        let (node, form) = self.identify(position.line, spelling, &reports);
        if self.depth.replace(position.depth) != Some(position.depth) {
            self.overrun = None;
            self.actions_at_depth = 0;
            self.failures_at_depth = 0;
        }
        let mut action = Action {
            line: node.map_or(position.line, line_of),
            form,
            output: String::from_utf8_lossy(&std::mem::take(&mut self.output)).into_owned(),
            starts_cycle: std::mem::take(&mut self.starts_cycle),
            ..action_at(position)
        };
        let failure = self.take_failure(position.depth, action.line);
        let has_failed = failure.is_some();
        if action.is_empty_join() && !has_failed {
            return;
        }
        let is_first_failure = has_failed && self.overrun.is_none();
        if let Some(overrun) = &mut self.overrun {
            overrun.actions += 1;
        } else if let Some(failure) = failure {
            self.overrun = Some(Overrun { failure, ..Overrun::default() });
        }
        if let Some(node) = node {
            let Action { pid, line, .. } = action;
            let literal = literal_of(node, spelling);
            let index = self.action_count();
            let execution = Execution { index, pid, node, line, form, literal, reports: &reports };
            let transfer = self.transfer(execution);
            let changes = self.state.execute(execution);
            if let Some(overrun) = &mut self.overrun {
                overrun.note(&changes, transfer.as_ref());
                if is_first_failure && node.is(Kind::Assert) {
                    overrun.failure.operands = self.state.operands(execution);
                }
            }
            // pan has stopped before the statement that fails could have an effect.
            if !has_failed {
                action.transfer = transfer;
                let cut = |own: &Change| Some((own.name.clone(), own.uncut?));
                action.cuts = changes.iter().filter_map(cut).collect();
                action.changes = changes.into_iter().map(|own| (own.name, own.value)).collect();
            }
            if node.is(Kind::Assert) && !lines::is_frame(spelling) {
                let plain =
                    self.probed.probe_of(node).and_then(|_| operands::without_probes(spelling));
                action.spelling = Some(plain.unwrap_or_else(|| spelling.into()));
            }
        }
        self.push(action);
    }

    /// The failure of the action on `line`, if it is of the kind that pan stops at.
    fn take_failure(&mut self, depth: u64, line: u32) -> Option<Failure> {
        let reported = self.failure.take();
        self.failures_at_depth += usize::from(reported.is_some());
        let is_passed = self.failures_at_depth <= self.keeping.failures_passed;
        match self.ending {
            Ending::Assertion | Ending::BadIndex => reported.filter(|_| !is_passed),
            ending => (ending == Ending::On { depth, line }).then(Failure::default),
        }
    }

    /// The statement that has run, and the form of its step.
    fn identify(
        &mut self,
        line: u32,
        spelling: &str,
        reports: &Reports,
    ) -> (Option<Node<'a>>, Form) {
        let node = self.probed.statement(line);
        let form = lines::form_of(spelling);
        // Only the next step tells whether the test of a `for` has passed, or its `else`.
        if std::mem::take(&mut self.is_at_loop_top)
            && let Some(top) = self.replay.actions.back_mut()
            && node.is_some_and(|node| node.is(Kind::For) && line_of(node) == top.line)
            && matches!(form, Form::Jump | Form::Exit)
        {
            top.form = Form::Else;
        }
        let Some(node) = node.filter(|_| !matches!(form, Form::Join | Form::Exit)) else {
            return (None, form);
        };
        if spelling == "DO" && frames::is_counting_loop(node) {
            self.is_at_loop_top = true;
            // Spin's parser puts the way out of a `select` first.
            let leaves = node.is(Kind::Select) && plain_select_width(node).is_none();
            return (Some(node), if leaves { Form::Jump } else { Form::Condition });
        }
        // For the first statement of a `d_step`, Spin prints the line of the `d_step`.
        if lines::is_frame(spelling) || node.is(Kind::DStep) {
            let entered = frames::entered(self.probed, reports, node).unwrap_or(node);
            return (Some(entered), frames::first_form(entered));
        }
        (Some(node), form)
    }

    fn transfer(&mut self, execution: Execution<'a, '_>) -> Option<Transfer> {
        let Passed { transfer, is_moved, .. } = execution.reports.message.as_ref()?;
        self.state.learn_queue(execution.node, transfer);
        let fields = self.state.message_text(transfer.queue, &transfer.fields);
        let channel = self.state.field_channel(execution).unwrap_or(transfer.channel.clone());
        is_moved.then(|| Transfer { fields, channel, ..transfer.clone() })
    }

    fn action_count(&self) -> usize {
        self.replay.omitted.len() + self.replay.actions.len()
    }

    /// What follows a failure is dropped again, so it must not push the failure out.
    fn push(&mut self, action: Action) {
        self.actions_at_depth += 1;
        if action.starts_cycle {
            self.replay.cycle_start = Some(self.action_count());
        }
        self.replay.actions.push_back(action);
        if self.replay.actions.len() > self.keeping.most_actions
            && self.overrun.is_none()
            && let Some(first) = self.replay.actions.pop_front()
        {
            let is_step = first.form != Form::Join || !first.output.is_empty();
            self.replay.omitted.push((is_step.then_some(first.line), first.depth));
            if let Some(prints) = &mut self.replay.prints {
                *prints += &first.output;
            }
        }
    }
}

fn action_at(position: &Position<'_>) -> Action {
    Action { depth: position.depth, ..Action::at(position.pid, position.process, position.line) }
}

/// Only Spin's spelling tells which option of a short `select` was taken.
fn literal_of(node: Node<'_>, spelling: &str) -> Option<i32> {
    let (_, value) = spelling.split_once(" = ").filter(|_| node.is(Kind::Select))?;
    value.parse().ok()
}
