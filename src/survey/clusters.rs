//! Cuts the tree of counterexamples into clusters, and says what the members of each share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::distance::{APART, Distances};
use super::events::{Events, List};
use super::linkage::{Join, joins};
use super::{Column, Likeness, Role, Table};
use crate::cancel::Cancel;
use crate::source::Diagnostic;

/// Their distances take 800 MB.
const MOST_LISTS: usize = 20_000;
const MOST_CLUSTERS_UNASKED: usize = 12;
/// Steps of comparison that take a second or two.
const QUICK_WORK: usize = 2_000_000_000;

#[derive(Clone, Copy, Default)]
pub struct Cut {
    pub height: Option<u8>,
    pub most: Option<usize>,
}

pub struct Cluster {
    pub runs: Vec<usize>,
    pub representative: usize,
    /// Those of the representative.
    pub events: Vec<String>,
    /// The most frequent first.
    pub messages: Vec<(String, usize)>,
    /// The factors that vary in the campaign, and not here.
    pub shared: Vec<(String, String)>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Tree {
    Leaf {
        cluster: usize,
    },
    /// It has no height if its branches are kept apart.
    Fork {
        height: Option<u16>,
        branches: Vec<Tree>,
    },
}

pub struct Clustering {
    /// The largest first, and numbered from 1.
    pub clusters: Vec<Cluster>,
    pub tree: Option<Tree>,
    /// Those that make the clusters, and then those of the tree. Each list goes by its first run.
    pub joins: Vec<Join>,
    pub lists: usize,
    pub height: u16,
    /// What was compared, in words.
    pub basis: String,
    pub has_events: bool,
}

fn work(lists: &[List]) -> usize {
    const FOR_EACH_PAIR: usize = 100;
    let sum =
        |of: fn(usize) -> usize| lists.iter().map(|list| of(list.events.len())).sum::<usize>();
    (sum(|length| length) * sum(|length| 1 + length / 64) + FOR_EACH_PAIR * lists.len().pow(2)) / 2
}

/// Compares less and less, until that is quick.
fn coarsen(table: &Table, likeness: &mut Likeness) -> Events {
    loop {
        let events = likeness.events(table);
        let longest = events.lists.iter().map(|list| list.events.len()).max().unwrap_or(0);
        if work(&events.lists) <= QUICK_WORK || longest <= 1 {
            return events;
        }
        if std::mem::replace(&mut likeness.strips_arguments, true) {
            likeness.last = Some((longest / 2) as u8);
        }
    }
}

fn basis(likeness: &Likeness, events: &Events) -> String {
    let what = match (&likeness.pattern, events.has_steps) {
        (Some(_), _) => "events",
        (None, true) => "steps",
        (None, false) => "calls",
    };
    let last = events.is_shortened.then(|| format!("last {} ", likeness.last.unwrap_or(u8::MAX)));
    let stripped = if likeness.strips_arguments { ", without arguments" } else { "" };
    format!("their {}{what}{stripped}", last.unwrap_or_default())
}

impl Cut {
    /// How many of the joins are made.
    fn place(self, joins: &[Join], lists: usize) -> usize {
        let up_to =
            |height: u16| joins.partition_point(|join| join.height <= height.min(APART - 1));
        let leaving = |most: usize| lists.saturating_sub(most).min(up_to(APART));
        if self.height.is_some() || self.most.is_some() {
            let by_height = self.height.map_or(0, |height| up_to(height.into()));
            return by_height.max(self.most.map_or(0, leaving));
        }
        leaving(((lists as f64).sqrt().ceil() as usize).min(MOST_CLUSTERS_UNASKED))
    }
}

fn cluster(
    table: &Table,
    varying: &[&Column],
    events: &Events,
    distances: &Distances,
    members: &[usize],
) -> Cluster {
    let lists = &events.lists;
    let remoteness = |one: &&usize| {
        let to = |other: &usize| {
            usize::from(distances.between(**one, *other)) * lists[*other].runs.len()
        };
        (members.iter().map(to).sum::<usize>(), lists[**one].events.len(), **one)
    };
    let typical = &lists
        [*members.par_iter().map(|one| (remoteness(&one), one)).min().map_or(&0, |(_, one)| one)];
    let mut runs = Vec::from_iter(members.iter().flat_map(|member| &lists[*member].runs).copied());
    runs.sort_unstable();
    let message = table.own("message");
    let mut counts = BTreeMap::new();
    runs.iter().for_each(|run| *counts.entry(message.index(*run)).or_default() += 1);
    let mut messages = Vec::from_iter(
        counts.into_iter().map(|(index, count)| (message.values[index].clone(), count)),
    );
    messages.sort_by_key(|(_, count)| Reverse(*count));
    let shared = varying
        .iter()
        .filter(|column| runs.iter().all(|run| column.index(*run) == column.index(runs[0])));
    let shared = shared.map(|column| (column.name.clone(), column.value(runs[0]).to_owned()));
    let mut shared = Vec::from_iter(shared.filter(|(_, value)| !value.is_empty()));
    // The parts of a shared factor say nothing new.
    let wholes = Vec::from_iter(shared.iter().map(|(name, _)| name.clone()));
    let whole = |name: &str| Some([name.split_once('[')?.0, name.split_once(']')?.1].concat());
    shared.retain(|(name, _)| whole(name).is_none_or(|whole| !wholes.contains(&whole)));
    Cluster {
        representative: typical.runs[0],
        events: typical.events.iter().map(|event| events.names[*event as usize].clone()).collect(),
        runs,
        messages,
        shared,
    }
}

/// Joins of one height make one fork.
fn tree(mut trees: BTreeMap<usize, Tree>, joins: &[Join]) -> Option<Tree> {
    for join in joins {
        let height = Some(join.height).filter(|height| *height < APART);
        let branches =
            [join.kept, join.absorbed].into_iter().filter_map(|name| trees.remove(&name));
        let branches = branches.map(|tree| match tree {
            Tree::Fork { height: own, branches } if own == height => branches,
            other => vec![other],
        });
        let branches = branches.reduce(|mut all, more| {
            all.extend(more);
            all
        });
        trees.insert(join.kept, Tree::Fork { height, branches: branches? });
    }
    trees.into_values().next()
}

impl Clustering {
    /// With `may_coarsen`, less is compared where all would take long.
    pub fn new(
        table: &Table,
        mut likeness: Likeness,
        cut: Cut,
        may_coarsen: bool,
        cancel: &Cancel,
    ) -> Result<Self, Diagnostic> {
        let events =
            if may_coarsen { coarsen(table, &mut likeness) } else { likeness.events(table) };
        let lists = &events.lists;
        if lists.len() > MOST_LISTS {
            return Err(Diagnostic::error(format!(
                "the counterexamples pass the limit of {MOST_LISTS} different lists of events"
            ))
            .note("`--strip-arguments`, `--last` and `--where` make them fewer"));
        }
        let distances = Distances::of(lists, events.names.len(), cancel)?;
        let mut joins = joins(distances.clone(), cancel)?;
        let (made, above) = joins.split_at(cut.place(&joins, lists.len()));
        let mut members = BTreeMap::from_iter((0..lists.len()).map(|list| (list, vec![list])));
        for join in made {
            let absorbed = members.remove(&join.absorbed).unwrap_or_default();
            members.entry(join.kept).or_default().extend(absorbed);
        }
        let varying = table
            .columns
            .iter()
            .filter(|column| column.role != Role::Result && column.variety() > 1);
        let varying = Vec::from_iter(varying);
        let mut clusters = Vec::from_iter(members.iter().map(|(name, members)| {
            (*name, cluster(table, &varying, &events, &distances, members))
        }));
        clusters.sort_by_key(|(_, cluster)| Reverse(cluster.runs.len()));
        let leaves =
            clusters.iter().zip(1..).map(|((name, _), cluster)| (*name, Tree::Leaf { cluster }));
        let tree = tree(leaves.collect(), above);
        let height = made.last().map_or(0, |join| join.height);
        for join in &mut joins {
            (join.kept, join.absorbed) = (lists[join.kept].runs[0], lists[join.absorbed].runs[0]);
        }
        let clusters = clusters.into_iter().map(|(_, cluster)| cluster).collect();
        Ok(Self {
            clusters,
            tree,
            joins,
            lists: lists.len(),
            height,
            basis: basis(&likeness, &events),
            has_events: !events.names.is_empty(),
        })
    }

    /// The number of each run's cluster.
    pub fn column(&self, runs: usize) -> Column {
        let mut cells = vec![0; runs];
        let mut texts = vec![String::new()];
        for (cluster, number) in self.clusters.iter().zip(1..) {
            cluster.runs.iter().for_each(|run| cells[*run] = number);
            texts.push(number.to_string());
        }
        Column::new(
            "cluster".into(),
            Role::Result,
            cells.into(),
            &Vec::from_iter(texts.iter().map(String::as_str)),
        )
    }
}
