//! Shows a stepper in a terminal: its state, the steps that it can take, and its history.

use rustc_hash::FxHashSet;

use super::places::process_rows;
use crate::graph::stepper::{Outlook, Reply, Stepper};
use crate::graph::violation;
use crate::report::counted;
use crate::report::table::table;
use crate::spin::explore::{Moment, Route, Snapshot, Speller};

const HELP: &str = "\
    NUMBER  take that step\n\
    n [N]   take the next step of the counterexample (also an empty line), or the next N\n\
    p       play the counterexample to its end\n\
    x [N]   take a random step, or N of them\n\
    b [N]   go back one step, or N\n\
    g N     go to step N of the history or the counterexample\n\
    r       reset\n\
    v       show all variables\n\
    h       show the history\n\
    q       quit\n";
/// Of a larger state, only the variables that the last step has changed are shown, and then those that
/// differ from the start.
const VARIABLES_SHOWN: usize = 30;
const NEW_STEPS_SHOWN: usize = 100;

pub struct StepperView<'a> {
    pub stepper: &'a Stepper<'a>,
}

impl StepperView<'_> {
    fn snapshot<'m>(&self, moment: &'m Moment) -> Snapshot<'m> {
        self.stepper.graph.layout.snapshot(&moment.values).unwrap_or_default()
    }

    fn route_row(&self, mark: String, route: &Route) -> Vec<String> {
        let graph = self.stepper.graph;
        let place = graph.route_start(route).map(|start| format!("{}:{}", start.file, start.line));
        let lines = graph.route_lines(route).into_iter();
        let lines = Vec::from_iter(lines.map(|(process, text)| format!("{process}: {text}")));
        let advice = graph.has_advice(route).then(|| "advice".to_owned());
        let remarks = advice.into_iter().chain(graph.route_remarks(route));
        let remarks = String::from_iter(remarks.map(|remark| format!("({remark}) ")));
        vec![mark, place.unwrap_or_default(), lines.join(" with "), remarks]
    }

    /// A value that the last step has changed gets a star.
    fn variables(&self, most: usize) -> String {
        let Outlook { initial, previous, present, .. } = &self.stepper.outlook;
        let speller = Speller::new(&self.stepper.graph.model, &self.stepper.graph.layout);
        let present = self.snapshot(present);
        let changed_since = |moment| {
            let changes = speller.changes(&self.snapshot(moment), &present);
            FxHashSet::from_iter(changes.into_iter().map(|(slot, _)| slot))
        };
        let new = changed_since(previous);
        let mut shown = speller.all(&present);
        let count = shown.len();
        if count > most {
            let changed = changed_since(initial);
            shown.retain(|(slot, _)| new.contains(slot) || changed.contains(slot));
            shown.sort_by_key(|(slot, _)| !new.contains(slot));
            shown.truncate(most);
        }
        let mut parts = Vec::new();
        for (slot, value) in &shown {
            let star = if new.contains(slot) { "*" } else { "" };
            parts.push(format!("{} = {value}{star}", speller.name(*slot)));
        }
        if count > shown.len() {
            parts.push(format!("`v` shows all {count} variables"));
        }
        if parts.is_empty() { String::new() } else { format!("  {}\n", parts.join(", ")) }
    }

    fn history_rows(&self, first: usize) -> String {
        let mut rows = Vec::new();
        for (index, route) in self.stepper.history.iter().enumerate().skip(first) {
            rows.push(self.route_row(format!("{:>4}", index + 1), route));
        }
        table(&rows).concat()
    }

    fn new_rows(&self, first_new: usize) -> String {
        let first = self.stepper.history.len().saturating_sub(NEW_STEPS_SHOWN);
        if first <= first_new {
            return self.history_rows(first_new);
        }
        format!(
            "  … {}; `h` shows them\n{}",
            counted(first - first_new, "step"),
            self.history_rows(first)
        )
    }

    fn remarks(&self) -> Vec<String> {
        let Stepper { history, outlook, .. } = self.stepper;
        let mut remarks = Vec::new();
        remarks.extend(history.last().and_then(|last| last.failure.as_deref()).map(violation));
        let processes = self.snapshot(&outlook.present).processes;
        match history.last().and_then(|last| last.fault.clone()) {
            Some(fault) => remarks.push(format!("{fault}, so the run ends here")),
            None if !outlook.moves.is_empty() => {}
            None if processes.iter().all(|process| process.is_at_valid_end) => {
                remarks.push("nothing can move, and all is at a valid end".into());
            }
            None => remarks.push("deadlock".into()),
        }
        let Some(counterexample) = self.stepper.followed() else { return remarks };
        if counterexample.cycle_start == Some(history.len()) {
            remarks.push("the cycle of the counterexample starts here".into());
        }
        if counterexample.routes.len() == history.len() {
            remarks.push(format!("the counterexample ends here: {}", counterexample.title));
        }
        remarks
    }

    fn view(&self) -> String {
        let Stepper { graph, history, outlook, .. } = self.stepper;
        let mut text = format!("after step {}\n", history.len());
        let line_of = |proctype, point| graph.point_line(proctype, point);
        text += &process_rows(&graph.positions(&self.snapshot(&outlook.present), line_of));
        text += &self.variables(VARIABLES_SHOWN);
        text.extend(self.remarks().into_iter().map(|remark| remark + "\n"));
        let next = self.stepper.next_move();
        let mut rows = Vec::new();
        for (index, route) in outlook.moves.iter().enumerate() {
            let mark = if next == Some(index) { ">" } else { " " };
            rows.push(self.route_row(format!("{mark} {})", index + 1), route));
        }
        if !rows.is_empty() {
            text += &format!("steps:\n{}", table(&rows).concat());
        }
        text
    }

    pub fn greeting(&self) -> String {
        let next = match &self.stepper.counterexample {
            Some(own) => {
                format!("a counterexample of {}: {}", counted(own.routes.len(), "step"), own.title)
            }
            None => "the shortest way to a failed assertion or a deadlock".into(),
        };
        format!("`?` lists the commands; `n` follows {next}\n\n{}{}", self.new_rows(0), self.view())
    }

    /// There is no text for the end.
    pub fn reply(&self, reply: &Reply) -> Option<String> {
        Some(match reply {
            Reply::Moved { first_new } => self.new_rows(*first_new) + &self.view(),
            Reply::Values => self.variables(usize::MAX),
            Reply::History => self.history_rows(0),
            Reply::Help => HELP.into(),
            Reply::NoCounterexample(None) => "no counterexample goes on from here\n".into(),
            Reply::NoCounterexample(Some(why)) => {
                format!("no counterexample goes on from here: {why}\n")
            }
            Reply::Unknown(line) => {
                format!("{line:?} is no step here, and no command; `?` lists those\n")
            }
            Reply::Quit => return None,
        })
    }
}
