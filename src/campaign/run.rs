//! One check from start to end: from a suite to its results.

use std::path::Path;
use std::rc::Rc;

use super::agenda::{Agenda, Item};
use super::conclusion::{conclude, unvaried_warning};
use super::dispatch::{Destination, Dispatcher};
use super::macros::UnusedMacros;
use super::matrix::{self, Combination};
use super::slurm::{self, Cluster, Job, Spool};
use super::{Event, Events, Runner, Stage, variants};
use crate::cancel::Cancel;
use crate::disk::Disk;
use crate::promela::Store;
use crate::results::database::{Change, Database, Digests};
use crate::results::{Cache, Results};
use crate::source::{Diagnostic, Diagnostics, Sources};
use crate::spin::{Budget, Tools};
use crate::suite::{Slurm, Suite};

/// What all parts of one check share.
pub(super) struct Campaign<'a> {
    pub suite: &'a Suite,
    pub events: &'a dyn Events,
    pub cancel: &'a Cancel,
    /// This knows each file that any weave has read.
    pub disk: Disk,
}

pub enum Ending {
    /// After cancelling, these are the results so far, and they are judged incomplete at best.
    Judged(Box<Results>),
    /// Nothing was searched, because of errors that were sent as events, or because of cancelling.
    NotStarted,
    /// A Slurm job is submitted, and nobody waits for it. It lacks the models that could not be woven.
    Detached { has_errors: bool },
}

/// Weaves and searches all that `suite` asks for, and judges the verdicts.
///
/// A model that cannot be woven or searched is a run with the verdict `error`. The error of this
/// function is one that stops the whole check, such as a missing tool or an unwritable database.
pub fn run(suite: &Suite, events: &dyn Events, cancel: &Cancel) -> Result<Ending, Diagnostic> {
    let campaign = Campaign { suite, events, cancel, disk: Disk::of(suite.snapshot.clone()) };
    let path = suite.storage.database.as_deref();
    // Even if the inputs cannot be read any more, their old results must not stand.
    let earlier = path.filter(|path| path.exists()).map(open_file).transpose()?;
    let Some(combinations) = campaign.combinations() else { return Ok(Ending::NotStarted) };
    let runner = campaign.runner()?;
    let (mut database, digests) = match (earlier, path) {
        (Some(opened), _) => opened,
        (None, Some(path)) => open_file(path)?,
        (None, None) => in_memory()?,
    };
    let mut cluster = path.map(|path| Cluster::new(path, events, cancel));
    match (&mut cluster, &suite.slurm) {
        (Some(cluster), Some(slurm)) => cluster.await_earlier(&database, slurm.is_detached)?,
        (Some(cluster), None) => cluster.spool.collect(&database)?,
        (None, _) => {}
    }
    if cancel.is_cancelled() {
        return Ok(Ending::NotStarted);
    }

    // Asking the tools for their versions takes time, and only stored results need them.
    let tools = if path.is_some() { runner.tools.versions() } else { String::new() };
    let agenda = Agenda::new(&campaign, &combinations, &database, &digests.home, &tools)?;
    let mut dispatcher = Dispatcher {
        campaign: &campaign,
        check: agenda.check,
        suite_name: agenda.suite_name,
        tools,
        settled: database.settled()?,
        digests: path.is_some().then_some(digests),
        count: 0,
        has_errors: false,
        varied_families: Default::default(),
        unused_macros: UnusedMacros::of(suite),
    };
    database.record(cancel, |journal| {
        for (item, run) in agenda.refused {
            dispatcher.refused(journal, item, run);
        }
    })?;
    if let (Some(cluster), Some(slurm)) = (&mut cluster, &suite.slurm) {
        let job = job(suite, slurm, &runner);
        campaign.pack(&mut dispatcher, &mut database, &mut cluster.spool, &job, &agenda.items)?;
        if !cancel.is_cancelled() && !cluster.submit(&database, &job, slurm.is_detached)? {
            return Ok(Ending::Detached { has_errors: dispatcher.has_errors });
        }
    } else {
        campaign.search_here(&mut dispatcher, &mut database, &runner, &agenda.items)?;
    }
    let unused_macros = dispatcher.unused_macros.warnings();
    let mut results = conclude(database, runner.cache, campaign.disk, events, cancel)?;
    results.skipped.clone_from(&suite.skipped);
    if !cancel.is_cancelled() {
        events.messages(&Sources::default(), unused_macros);
        events.messages(&Sources::default(), variants::needless_survivors(suite, &results.cases));
    }
    Ok(Ending::Judged(results.into()))
}

/// Takes the database for this check alone, and outdates the results of files that have changed.
fn open_file(path: &Path) -> Result<(Database, Digests), Diagnostic> {
    let mut database = Database::open_or_create(path)?;
    database.lock(path)?;
    let mut digests = Digests::new(database.settle_home()?);
    database.outdate_changed(&mut digests)?;
    Ok((database, digests))
}

fn in_memory() -> Result<(Database, Digests), Diagnostic> {
    let database = Database::in_memory()?;
    let digests = Digests::new(database.home()?);
    Ok((database, digests))
}

fn job(suite: &Suite, slurm: &Slurm, runner: &Runner) -> Job {
    let budgets = suite.batches.iter().map(|batch| batch.budget);
    Job {
        version: Job::VERSION,
        flags: suite.given.flags(),
        budget: budgets.max_by_key(|budget| budget.memory_mb).unwrap_or(Budget::USUAL),
        // The tasks run in another folder, so they get the whole path of a compiler that is named.
        compiler: suite.compiler.as_ref().and(runner.tools.optimising.clone()),
        uses_cache: runner.uses_cache,
        sbatch_flags: slurm.sbatch_flags.clone(),
        tasks: slurm.tasks.map(usize::from),
        at_once: suite.jobs.map(usize::from),
    }
}

impl Campaign<'_> {
    fn combinations(&self) -> Option<Vec<Combination>> {
        let store = Rc::<Store>::default();
        let mut diagnostics = Diagnostics::default();
        let combinations = matrix::combinations(self, &store, &mut diagnostics);
        self.events.messages(&store.sources, diagnostics.list().to_vec());
        combinations
    }

    fn runner(&self) -> Result<Runner, Diagnostic> {
        let Suite { batches, compiler, jobs, storage, slurm, .. } = self.suite;
        batches.iter().try_for_each(|batch| batch.flags.check())?;
        if let Some(slurm) = slurm {
            slurm::check_flags(&slurm.sbatch_flags)?;
        }
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok());
        Ok(Runner {
            tools: Tools::find(compiler.as_deref())?,
            cancel: self.cancel.clone(),
            cache: Cache::at(storage.cache.clone(), storage.failures.clone()),
            uses_cache: storage.caches_verdicts,
            jobs: jobs.map_or(1, usize::from),
            site: "local".into(),
        })
    }

    /// The items that come before cancelling.
    fn until_cancelled<'i>(&self, items: &[Item<'i>]) -> impl Iterator<Item = Item<'i>> {
        items.iter().copied().take_while(|_| !self.cancel.is_cancelled())
    }

    /// What a variant shows is worth something only if the unvaried model passes, so that goes first.
    fn search_here(
        &self,
        dispatcher: &mut Dispatcher<'_>,
        database: &mut Database,
        runner: &Runner,
        items: &[Item<'_>],
    ) -> Result<(), Diagnostic> {
        self.events.send(Event::Stage(Stage::Searching));
        let mut varied = Vec::new();
        self.search(database, runner, |destination| {
            for item in self.until_cancelled(items) {
                if dispatcher.unvaried(destination, item) {
                    varied.push(item);
                }
            }
        })?;
        if varied.is_empty() || self.cancel.is_cancelled() {
            return Ok(());
        }

        let ids = Vec::from_iter(varied.iter().map(|item| item.case));
        let mut passing = Vec::new();
        let mut ended = Vec::new();
        for (item, cases) in varied.into_iter().zip(database.cases(&ids, false)?) {
            match cases.first() {
                Some(unvaried) if !unvaried.passes() => {
                    self.events.message(unvaried_warning(unvaried));
                    ended.push(Change::Planned(dispatcher.check, item.case));
                }
                _ => passing.push(item),
            }
        }
        database.apply(ended)?;
        self.search(database, runner, |destination| {
            for item in self.until_cancelled(&passing) {
                dispatcher.variants(destination, item);
            }
        })
    }

    /// Runs the searches that `dispatch` submits, and stores each result as it comes.
    fn search(
        &self,
        database: &mut Database,
        runner: &Runner,
        dispatch: impl FnOnce(&mut Destination<'_>),
    ) -> Result<(), Diagnostic> {
        let events = self.events;
        database.record(self.cancel, |journal| {
            runner.run_all(
                events,
                |done| {
                    events.send(Event::SearchDone(&done.run));
                    journal.note(Change::Done(done.into()));
                },
                |submit| dispatch(&mut Destination { journal, submit }),
            );
        })
    }

    /// Nobody may be there to submit a second job, so the variants go with their unvaried models.
    fn pack(
        &self,
        dispatcher: &mut Dispatcher<'_>,
        database: &mut Database,
        spool: &mut Spool,
        job: &Job,
        items: &[Item<'_>],
    ) -> Result<(), Diagnostic> {
        let mut packer = spool.start(job)?;
        self.events.send(Event::Stage(Stage::Packing));
        database.record(self.cancel, |journal| {
            for item in self.until_cancelled(items) {
                let submit = &mut |task| packer.add(task, item.cost);
                let destination = &mut Destination { journal, submit };
                if dispatcher.unvaried(destination, item) {
                    dispatcher.variants(destination, item);
                }
            }
        })?;
        spool.finish(packer)
    }
}
