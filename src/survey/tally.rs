//! Counts of verdicts, by one or two factors.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Column, Status, Table};

/// More values than this make no overview that can be taken in at a glance.
const FEW_VALUES: usize = 16;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub runs: u64,
    pub pass: u64,
    pub fail: u64,
    pub incomplete: u64,
    pub error: u64,
    pub missing: u64,
    pub states: u64,
    pub transitions: u64,
    pub seconds: f64,
}

pub struct Overview<'a> {
    pub rows: Option<&'a Column>,
    pub columns: Option<&'a Column>,
    /// By the indices of the two values. A cell without runs is not there.
    pub cells: BTreeMap<(usize, usize), Tally>,
}

impl<'a> Overview<'a> {
    pub fn new(table: &Table, rows: Option<&'a Column>, columns: Option<&'a Column>) -> Self {
        let figures = ["states", "transitions", "seconds"].map(|name| table.own(name));
        let mut cells: BTreeMap<_, Tally> = BTreeMap::new();
        for (run, entry) in table.runs.iter().enumerate() {
            let [row, column] =
                [rows, columns].map(|column| column.map_or(0, |column| column.index(run)));
            let tally = cells.entry((row, column)).or_default();
            let [states, transitions, seconds] =
                figures.map(|column| column.value(run).parse::<f64>().unwrap_or(0.0));
            tally.runs += 1;
            tally.states = tally.states.saturating_add(states as u64);
            tally.transitions = tally.transitions.saturating_add(transitions as u64);
            tally.seconds = ((tally.seconds + seconds) * 1e3).round() / 1e3;
            *match entry.status {
                Status::Pass => &mut tally.pass,
                Status::Fail => &mut tally.fail,
                Status::Incomplete => &mut tally.incomplete,
                Status::Error => &mut tally.error,
                Status::Missing => &mut tally.missing,
            } += 1;
        }
        Self { rows, columns, cells }
    }

    /// By the first two factors that have a few values.
    pub fn chosen(table: &'a Table) -> Self {
        let mut few = table.varying().filter(|column| column.variety() <= FEW_VALUES);
        match (few.next(), few.next()) {
            (Some(first), Some(second)) => Self::new(table, Some(second), Some(first)),
            (first, _) => Self::new(table, first, None),
        }
    }
}

impl Tally {
    pub fn of(table: &Table) -> Self {
        Overview::new(table, None, None).cells.into_values().next().unwrap_or_default()
    }
}
