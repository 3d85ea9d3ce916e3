//! `weave report`.

use clap::ValueEnum;

use super::args::{Report, ReportFormat};
use super::disk::Disk;
use super::messages::Teller;
use super::output::Outputs;
use crate::campaign::database::{Database, Digests};
use crate::report::{Listed, RUNS_A_PAGE, Survey};
use crate::slurm::Spool;
use crate::source::Diagnostic;
use crate::survey::{self, Clustering, Cut, Likeness, Overview, Role, Table, Tally};

const CLUSTER: &str = "cluster";

fn format(arguments: &Report) -> ReportFormat {
    let by_name = || {
        let extension = arguments.output.as_ref()?.extension()?.to_str()?.to_lowercase();
        ReportFormat::from_str(if extension == "htm" { "html" } else { &extension }, false).ok()
    };
    let given = arguments.format.or(arguments.json.then_some(ReportFormat::Json));
    given.or_else(by_name).unwrap_or(ReportFormat::Text)
}

fn add_clusters(arguments: &Report, table: &mut Table) -> Result<Clustering, Diagnostic> {
    let given = &arguments.likeness;
    let likeness = Likeness {
        pattern: given.events.clone(),
        skip: given.skip.clone(),
        strips_arguments: given.strip_arguments,
        last: given.last,
        splits_by_message: given.split,
    };
    let cut = Cut { height: given.height, most: arguments.clusters.flatten().map(usize::from) };
    let may_coarsen =
        arguments.clusters.is_none() && given.last.is_none() && given.height.is_none();
    let clustering = Clustering::new(table, likeness, cut, may_coarsen)?;
    table.add(clustering.column(table.runs.len()));
    Ok(clustering)
}

/// The runs that pass the filters. There is no clustering of them if they are chosen by their cluster.
fn chosen_runs(
    arguments: &Report,
    database: &Database,
    needs_clusters: bool,
) -> Result<(Table, Option<Clustering>), Diagnostic> {
    let filters = arguments.filters.iter().cloned();
    let may_be_by_cluster = arguments.filters.iter().any(|(name, _)| name == CLUSTER);
    let mut table = Table::read(database, needs_clusters || may_be_by_cluster)?;
    let (by_cluster, others): (Vec<_>, Vec<_>) =
        filters.partition(|(name, _)| name == CLUSTER && table.column(name).is_err());
    table.filter(&others)?;
    let is_clustered = needs_clusters || !by_cluster.is_empty();
    let clustering = is_clustered.then(|| add_clusters(arguments, &mut table)).transpose()?;
    table.filter(&by_cluster)?;
    Ok((table, clustering.filter(|_| by_cluster.is_empty())))
}

fn listed<'a>(
    arguments: &Report,
    table: &'a Table,
    format: ReportFormat,
) -> Result<Listed<'a>, Diagnostic> {
    let (list, is_text) = (&arguments.list, format == ReportFormat::Text);
    let own = |names: &'static [&str]| names.iter().map(|name| table.own(name));
    let mut columns = Vec::from_iter(own(&["run", "case"]));
    if is_text {
        columns.retain(|column| column.values.len() > 1);
        columns.extend(table.varying().chain(own(&["verdict", "reason", "ok"])));
    } else {
        let with = |role| table.columns.iter().filter(move |column| column.role == role);
        columns.extend(with(Role::Factor).chain(with(Role::Result).skip(2)));
    }
    for name in list.show.iter().chain(&list.sort) {
        let column = table.column(name)?;
        columns.extend((!columns.iter().any(|shown| shown.name == *name)).then_some(column));
    }
    let mut runs = Vec::from_iter(0..table.runs.len());
    if let Some(column) = list.sort.as_ref().map(|name| table.column(name)).transpose()? {
        runs.sort_by_key(|run| column.index(*run));
    }
    if list.reverse {
        runs.reverse();
    }
    let page = list.page.map(usize::from).or(is_text.then_some(1));
    if let Some(page) = page {
        let pages = runs.len().div_ceil(RUNS_A_PAGE).max(1);
        if page > pages {
            return Err(Diagnostic::error(format!("the list ends with page {pages}")));
        }
        runs = runs.into_iter().skip((page - 1) * RUNS_A_PAGE).take(RUNS_A_PAGE).collect();
    }
    Ok(Listed { columns, runs, page })
}

fn overview<'a>(arguments: &Report, table: &'a Table) -> Result<Overview<'a>, Diagnostic> {
    let named = |name: &Option<String>| name.as_ref().map(|name| table.column(name)).transpose();
    Ok(match (named(&arguments.rows)?, named(&arguments.columns)?) {
        (None, None) => Overview::chosen(table),
        (rows, columns) => Overview::new(table, rows, columns),
    })
}

pub fn report(arguments: &Report) -> Result<(), Diagnostic> {
    let (format, Report { db, filters, list, .. }) = (format(arguments), arguments);
    let has_view = arguments.factors || arguments.cases || arguments.clusters.is_some();
    let is_whole = !has_view || format == ReportFormat::Html;
    let shows_clusters = arguments.clusters.is_some()
        || format == ReportFormat::Dot
        || (is_whole && format != ReportFormat::Csv);
    let mut named =
        [&arguments.rows, &arguments.columns, &list.sort].into_iter().flatten().chain(&list.show);
    let needs_clusters = shows_clusters || named.any(|name| name == CLUSTER);
    let database = Database::open(db)?;
    let (mut table, clustering) = chosen_runs(arguments, &database, needs_clusters)?;
    // The clusters of one cluster are counted anew.
    let clustering = match clustering {
        None if shows_clusters => {
            table.columns.pop();
            Some(add_clusters(arguments, &mut table)?)
        }
        whole => whole,
    };
    let filters = filters.iter().map(|(name, value)| format!(", {name}={value}"));
    let survey = Survey {
        title: db.display().to_string() + &String::from_iter(filters),
        table: &table,
        totals: Tally::of(&table),
        overview: is_whole.then(|| overview(arguments, &table)).transpose()?,
        tests: (is_whole || arguments.factors).then(|| survey::best_tests(&table)),
        clustering: clustering.as_ref().filter(|_| shows_clusters),
        listed: arguments.cases.then(|| listed(arguments, &table, format)).transpose()?,
    };
    let bytes = match format {
        ReportFormat::Text => survey.text().into(),
        ReportFormat::Csv => survey.csv(),
        ReportFormat::Json => survey.json().into(),
        ReportFormat::Dot => survey.dot().into(),
        ReportFormat::Html => {
            let name = db.to_string_lossy();
            survey
                .html(&format!("weave replay --db {}", shlex::try_quote(&name).unwrap_or_default()))
                .into()
        }
    };
    let (disk, mut outputs) = (Disk::default(), Outputs::default());
    let inputs = ["model", "file", "goal"].into_iter().flat_map(|name| &table.own(name).values);
    inputs.map(AsRef::as_ref).chain([&**db]).for_each(|path| disk.count_as_read(path));
    let (inputs, mut digests) = (database.inputs()?, Digests::new(database.home()?));
    inputs.iter().for_each(|(path, _)| disk.count_as_read(&digests.home.file(path)));
    outputs.add(&disk, arguments.output.as_deref(), bytes)?;
    outputs.commit()?;
    let mut warnings = Vec::from_iter(survey.gaps().into_iter().map(Diagnostic::warning));
    let changed = inputs.iter().find(|(path, old)| digests.has_changed(path, old));
    warnings.extend(changed.map(|(path, _)| {
        Diagnostic::warning(format!("`{path}` has changed since its runs were checked"))
    }));
    let is_chosen = arguments.likeness.events.is_some() || arguments.likeness.skip.is_some();
    let is_blind =
        clustering.as_ref().is_some_and(|all| is_chosen && all.lists > 0 && !all.has_events);
    warnings.extend(is_blind.then(|| {
        Diagnostic::warning("`--events` and `--skip` leave no event, so all failures look alike")
    }));
    let has_job = survey.totals.missing > 0 && Spool::beside(db).id().is_some();
    warnings.extend(has_job.then(|| {
        Diagnostic::warning("its job may have more results; `weave slurm collect` takes them in")
    }));
    Teller::new(None, &indicatif::ProgressBar::hidden()).tell(&Default::default(), warnings);
    Ok(())
}
