//! A report for a terminal.

use std::collections::BTreeSet;

use super::{RUNS_A_PAGE, RunList, Survey, counted, sheets};
use crate::report::table::table;
use crate::survey::{Clustering, Column, Overview, Tally, Test};

/// An overview that would be wider gets a row for each cell.
const MOST_COLUMNS: usize = 40;
const MESSAGES_SHOWN: usize = 3;
const EVENTS_SHOWN: usize = 20;

fn or_dash(value: &str) -> &str {
    if value.is_empty() { "-" } else { value }
}

fn others(tally: &Tally, with: &[(u64, &str)]) -> String {
    let counts =
        [(tally.incomplete, "incomplete"), (tally.error, "error"), (tally.missing, "missing")];
    let counts = with.iter().chain(&counts).filter(|(count, _)| *count > 0);
    Vec::from_iter(counts.map(|(count, word)| format!("{count} {word}"))).join(", ")
}

fn cell(tally: &Tally) -> String {
    let others = Some(others(tally, &[])).filter(|others| !others.is_empty());
    format!(
        "{}/{}{}",
        tally.fail,
        tally.runs,
        others.map(|others| format!(" ({others})")).unwrap_or_default()
    )
}

fn overview(overview: &Overview<'_>) -> String {
    let label = |factor: Option<&Column>, index: usize| {
        factor
            .map(|factor| format!("{}={}", factor.name, or_dash(&factor.values[index])))
            .unwrap_or_default()
    };
    let Overview { rows, columns, cells } = overview;
    let (down, across): (BTreeSet<usize>, BTreeSet<usize>) = cells.keys().copied().unzip();
    let mut lines = Vec::new();
    if rows.is_some() && columns.is_some() && across.len() <= MOST_COLUMNS {
        let headings = across.iter().map(|column| label(*columns, *column));
        lines.push(["failed/runs".into()].into_iter().chain(headings).collect());
        for row in down {
            let counts = across
                .iter()
                .map(|column| cells.get(&(row, *column)).map(cell).unwrap_or_default());
            lines.push([label(*rows, row)].into_iter().chain(counts).collect());
        }
    } else if rows.is_some() || columns.is_some() {
        lines.push(["", "", "failed/runs", "", "states", "seconds"].map(String::from).into());
        lines.extend(cells.iter().map(|(&(row, column), tally)| {
            let mark = if tally.fail > 0 { "fails" } else { "" };
            let states = tally.states.to_string();
            let seconds = format!("{:.1}", tally.seconds);
            vec![
                label(*rows, row),
                label(*columns, column),
                cell(tally),
                mark.into(),
                states,
                seconds,
            ]
        }));
    }
    table(&lines).concat()
}

fn tests(tests: &[Test<'_>], totals: &Tally) -> String {
    let decided = totals.pass + totals.fail;
    let row = |Test { factor, operator, value, right, holds, otherwise }: &Test<'_>| {
        let [holds, otherwise] =
            [holds, otherwise].map(|side| format!("{}/{}", side.fail, side.runs));
        vec![
            format!("{factor} {operator} {}", or_dash(value)),
            format!("{right} of {decided}"),
            holds,
            otherwise,
        ]
    };
    let headings =
        ["fails if", "right for", "failed/runs if so", "otherwise"].map(String::from).into();
    match tests {
        [] => "no factor tells failing runs from passing ones\n".into(),
        _ => format!(
            "{}(the same guess for all runs is right for {})\n",
            table(&Vec::from_iter([headings].into_iter().chain(tests.iter().map(row)))).concat(),
            totals.pass.max(totals.fail)
        ),
    }
}

impl Survey<'_> {
    fn listed_text(&self, listed: &RunList<'_>) -> String {
        let pages = self.table.runs.len().div_ceil(RUNS_A_PAGE);
        let page = listed
            .page
            .filter(|_| pages > 1)
            .map(|page| format!("page {page} of {pages}; `--page` shows another\n"));
        table(&sheets::listed(listed)).concat() + &page.unwrap_or_default()
    }

    fn clusters_text(&self, clustering: &Clustering) -> String {
        let Clustering { clusters, lists, height, basis, .. } = clustering;
        if clusters.is_empty() {
            return "no counterexamples\n".into();
        }
        let mut lines = vec![format!(
            "{}, {lists} of them different in {basis}: {}, each at most {height} wide",
            counted(
                clusters.iter().map(|cluster| cluster.runs.len()).sum::<usize>(),
                "counterexample"
            ),
            counted(clusters.len(), "cluster")
        )];
        lines.extend(super::tree::lines(clustering).into_iter().filter(|_| clusters.len() > 1));
        for (cluster, number) in clusters.iter().zip(1..) {
            let run = cluster.representative;
            let events = &cluster.events;
            lines.extend([
                String::new(),
                format!("cluster {number}: {}", counted(cluster.runs.len(), "run")),
            ]);
            let messages = cluster.messages.iter().take(MESSAGES_SHOWN);
            lines.extend(messages.map(|(message, count)| format!("  {count} × {message}")));
            let more = cluster.messages.len().saturating_sub(MESSAGES_SHOWN);
            lines.extend((more > 0).then(|| format!("  and {}", counted(more, "other message"))));
            lines.extend(
                (!cluster.shared.is_empty())
                    .then(|| format!("  all have {}", sheets::shared(&cluster.shared))),
            );
            lines.push(format!(
                "  like run {}, {}:",
                self.table.own("run").value(run),
                self.table.title(run)
            ));
            let first = events.len().saturating_sub(EVENTS_SHOWN);
            lines.push(format!(
                "    {}{}",
                if first > 0 { "…; " } else { "" },
                or_dash(&events[first..].join("; "))
            ));
        }
        lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
    }

    pub fn text(&self) -> String {
        let totals = &self.totals;
        let verdicts = others(totals, &[(totals.pass, "pass"), (totals.fail, "fail")]);
        let runs = counted(totals.runs, "run");
        let states = counted(totals.states, "state");
        let has_failures = totals.fail > 0 || self.overview.is_none();
        let parts = [
            Some(format!("{runs}: {}; {states} in {:.1} s\n", or_dash(&verdicts), totals.seconds)),
            self.overview.as_ref().map(overview),
            self.listed.as_ref().map(|listed| self.listed_text(listed)),
            self.tests.as_ref().filter(|_| has_failures).map(|found| tests(found, totals)),
            self.clustering
                .filter(|_| has_failures)
                .map(|clustering| self.clusters_text(clustering)),
        ];
        Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join("\n")
    }
}
