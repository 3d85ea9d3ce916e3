//! What a user asks of a database: which runs, and which parts of a survey of them.

use super::{
    Clustering, Column, Cut, Derived, Likeness, Overview, Role, Survey, Table, Tally, best_tests,
};
use crate::cancel::Cancel;
use crate::results::database::Database;
use crate::source::Diagnostic;

pub const RUNS_A_PAGE: usize = 100;
const CLUSTER: &str = "cluster";

pub struct Query {
    /// A run must have one of the values that are given for each of these columns.
    pub filters: Vec<(String, String)>,
    pub overview: Option<Axes>,
    pub has_tests: bool,
    pub has_clusters: bool,
    /// Whether the notes and the diffs of the runs are shown.
    pub has_asides: bool,
    pub list: Option<ListQuery>,
    pub clusters: ClusterQuery,
    /// These columns are named somewhere, so they must exist even if no part shows them.
    pub named_columns: Vec<String>,
}

/// The factors whose values are the rows and the columns. Without either, both are chosen.
pub struct Axes {
    pub rows: Option<String>,
    pub columns: Option<String>,
}

pub struct ListQuery {
    /// Only the factors that vary and the main results are listed.
    pub is_brief: bool,
    pub added_columns: Vec<String>,
    pub sort: Option<String>,
    pub is_reversed: bool,
    /// Pages count from 1. Without one, all runs are listed.
    pub page: Option<usize>,
}

pub struct ClusterQuery {
    pub likeness: Likeness,
    pub cut: Cut,
    /// Less of each counterexample may be compared, if the whole would take long.
    pub may_coarsen: bool,
}

/// The runs that pass the filters of a query.
pub struct Selection {
    pub table: Table,
    clustering: Option<Clustering>,
}

/// The runs of a list, in their order.
pub struct RunList<'a> {
    pub columns: Vec<&'a Column>,
    pub runs: Vec<usize>,
    /// Pages count from 1. Without one, all runs are there.
    pub page: Option<usize>,
}

impl ClusterQuery {
    /// Clusters the failures, and gives the table a column for that.
    fn add_to(&self, table: &mut Table, cancel: &Cancel) -> Result<Clustering, Diagnostic> {
        let clustering =
            Clustering::new(table, self.likeness.clone(), self.cut, self.may_coarsen, cancel)?;
        table.add(clustering.column(table.runs.len()));
        Ok(clustering)
    }
}

impl Query {
    pub fn select(
        &self,
        database: &Database,
        derived: &Derived,
        cancel: &Cancel,
    ) -> Result<Selection, Diagnostic> {
        let needs_clusters =
            self.has_clusters || self.named_columns.iter().any(|name| name == CLUSTER);
        let may_be_by_cluster = self.filters.iter().any(|(name, _)| name == CLUSTER);
        let mut table = Table::read(database, needs_clusters || may_be_by_cluster)?;
        table.add_derived(derived)?;
        if self.has_asides {
            table.asides = database.asides()?;
        }
        // A factor of the campaign may have that name too.
        let is_by_cluster =
            |(name, _): &(String, String)| name == CLUSTER && table.column(name).is_err();
        let (by_cluster, others): (Vec<_>, Vec<_>) =
            self.filters.iter().cloned().partition(is_by_cluster);
        table.filter(&others)?;
        let mut clustering = None;
        if !by_cluster.is_empty() {
            self.clusters.add_to(&mut table, cancel)?;
            table.filter(&by_cluster)?;
            if self.has_clusters {
                // The runs of the chosen clusters are clustered anew.
                table.columns.pop();
                clustering = Some(self.clusters.add_to(&mut table, cancel)?);
            }
        } else if needs_clusters {
            clustering = Some(self.clusters.add_to(&mut table, cancel)?);
        }
        Ok(Selection { table, clustering })
    }

    /// `source` names the database.
    pub fn survey<'a>(
        &self,
        selection: &'a Selection,
        source: &str,
    ) -> Result<Survey<'a>, Diagnostic> {
        let table = &selection.table;
        let mut title = source.to_owned();
        for (name, value) in &self.filters {
            title += &format!(", {name}={value}");
        }
        Ok(Survey {
            title,
            table,
            totals: Tally::of(table),
            overview: self.overview.as_ref().map(|axes| axes.overview(table)).transpose()?,
            tests: self.has_tests.then(|| best_tests(table)),
            clustering: selection.clustering.as_ref().filter(|_| self.has_clusters),
            listed: self.list.as_ref().map(|list| list.of(table)).transpose()?,
        })
    }

    /// Whether the events that the user has chosen leave nothing to compare.
    pub fn leaves_no_event(&self, selection: &Selection) -> bool {
        let Likeness { pattern, skip, .. } = &self.clusters.likeness;
        let Some(clustering) = &selection.clustering else { return false };
        (pattern.is_some() || skip.is_some()) && clustering.lists > 0 && !clustering.has_events
    }
}

impl Axes {
    fn overview<'a>(&self, table: &'a Table) -> Result<Overview<'a>, Diagnostic> {
        let named =
            |name: &Option<String>| name.as_ref().map(|name| table.column(name)).transpose();
        Ok(match (named(&self.rows)?, named(&self.columns)?) {
            (None, None) => Overview::chosen(table),
            (rows, columns) => Overview::new(table, rows, columns),
        })
    }
}

impl ListQuery {
    fn columns<'a>(&self, table: &'a Table) -> Result<Vec<&'a Column>, Diagnostic> {
        let mut columns = vec![table.own("run"), table.own("case")];
        if self.is_brief {
            columns.retain(|column| column.values.len() > 1);
            columns.extend(table.varying());
            columns.extend(["verdict", "reason", "ok"].map(|name| table.own(name)));
        } else {
            let with = |role| table.columns.iter().filter(move |column| column.role == role);
            columns.extend(with(Role::Factor));
            // The first two results are the run and the case.
            columns.extend(with(Role::Result).skip(2));
        }
        for name in self.added_columns.iter().chain(&self.sort) {
            let column = table.column(name)?;
            if !columns.iter().any(|shown| shown.name == *name) {
                columns.push(column);
            }
        }
        Ok(columns)
    }

    fn of<'a>(&self, table: &'a Table) -> Result<RunList<'a>, Diagnostic> {
        let columns = self.columns(table)?;
        let mut runs = Vec::from_iter(0..table.runs.len());
        if let Some(name) = &self.sort {
            let column = table.column(name)?;
            runs.sort_by_key(|run| column.index(*run));
        }
        if self.is_reversed {
            runs.reverse();
        }
        if let Some(page) = self.page {
            let pages = runs.len().div_ceil(RUNS_A_PAGE).max(1);
            if page > pages {
                return Err(Diagnostic::error(format!("the list ends with page {pages}")));
            }
            runs = runs.into_iter().skip((page - 1) * RUNS_A_PAGE).take(RUNS_A_PAGE).collect();
        }
        Ok(RunList { columns, runs, page: self.page })
    }
}
