//! Reduces each counterexample to a list of events.

use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Table;
use crate::trace::Step;

/// What counts when counterexamples are compared.
#[derive(Clone, Default)]
pub struct Likeness {
    pub pattern: Option<Regex>,
    pub skip: Option<Regex>,
    pub strips_arguments: bool,
    pub last: Option<u8>,
    pub splits_by_message: bool,
}

/// Failures with equal events, which are clustered as one.
pub struct List {
    /// Lists of different groups are never joined.
    pub group: usize,
    pub events: Vec<u32>,
    pub runs: Vec<usize>,
}

pub struct Events {
    /// In the order of their first runs.
    pub lists: Vec<List>,
    pub names: IndexSet<String>,
    /// Whether some are the steps of a model that prints no events.
    pub has_steps: bool,
    /// Whether some list had more events than were compared.
    pub is_shortened: bool,
}

impl Likeness {
    fn printed<'a>(&self, step: &'a Step) -> impl Iterator<Item = &'a str> {
        let event = |line: &'a str| match &self.pattern {
            Some(pattern) => pattern
                .captures(line)
                .map(|found| found.get(1).map_or(line, |group| group.as_str())),
            None => line.strip_prefix("@call "),
        };
        step.output.lines().map(str::trim).filter_map(event)
    }

    fn names(&self, step: &Step, is_printed: bool) -> Vec<String> {
        let is_kept = |event: &str| !self.skip.as_ref().is_some_and(|skip| skip.is_match(event));
        if is_printed {
            let separators: &[char] = if self.strips_arguments { &['(', ' '] } else { &[] };
            let events = self.printed(step).filter(|event| is_kept(event));
            return events
                .filter_map(|event| event.split(separators).next())
                .map(str::to_owned)
                .collect();
        }
        let mut event = format!("{}: {}", step.process, step.statement.text);
        let is_kept = is_kept(&event);
        if self.strips_arguments {
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            let parts = event.split_inclusive(|c| !is_word(c)).map(|part| {
                match part.starts_with(|c: char| c.is_ascii_digit()) {
                    true => format!("_{}", part.trim_start_matches(is_word)),
                    false => part.to_owned(),
                }
            });
            event = parts.collect();
        }
        Vec::from_iter(is_kept.then_some(event))
    }

    pub fn events(&self, table: &Table) -> Events {
        let failures = || {
            table
                .runs
                .iter()
                .enumerate()
                .filter_map(|(run, entry)| Some((run, entry.path.as_ref()?)))
        };
        let prints = table.steps.iter().filter(|(_, step)| self.printed(step).next().is_some());
        let prints: FxHashSet<i64> = prints.map(|(id, _)| *id).collect();
        let [model, reason, message] = ["model", "reason", "message"].map(|name| table.own(name));
        // A case that fails before its first call still belongs with the others of its description.
        let printing =
            failures().filter(|(_, path)| path.steps.iter().any(|id| prints.contains(id)));
        let printing: FxHashSet<usize> = printing.map(|(run, _)| model.index(run)).collect();
        let mut names = IndexSet::new();
        let mut of_step = FxHashMap::<_, Vec<u32>>::default();
        let mut lists = IndexMap::<_, Vec<usize>>::new();
        let mut has_steps = false;
        let mut is_shortened = false;
        for (run, path) in failures() {
            let is_printed = self.pattern.is_some() || printing.contains(&model.index(run));
            has_steps |= !is_printed;
            let mut events = Vec::new();
            for (index, id) in path.steps.iter().enumerate() {
                // The message tells which assertion fails, so the events are those that lead to it.
                if path.is_failed(index) && reason.value(run) == "assertion" {
                    break;
                }
                events.extend_from_slice(of_step.entry((*id, is_printed)).or_insert_with(|| {
                    let own = table
                        .steps
                        .get(id)
                        .into_iter()
                        .flat_map(|step| self.names(step, is_printed));
                    own.map(|name| names.insert_full(name).0 as u32).collect()
                }));
            }
            let first = events.len().saturating_sub(self.last.unwrap_or(u8::MAX).into());
            is_shortened |= first > 0;
            let group = if self.splits_by_message { message.index(run) } else { 0 };
            lists.entry((group, events.split_off(first))).or_default().push(run);
        }
        let lists =
            lists.into_iter().map(|((group, events), runs)| List { group, events, runs }).collect();
        Events { lists, names, has_steps, is_shortened }
    }
}
