//! `weave check`.

use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::agenda::{self, Item};
use super::args::Check;
use super::cluster::Cluster;
use super::described::show;
use super::disk::Disk;
use super::matrix::{self, Weave};
use super::messages::Teller;
use super::models::Reader;
use super::planner::{Planner, misfit};
use super::verdicts::{Verdicts, judged};
use crate::campaign::database::{Change, Database, Digests, Enrolment, Lock, Plan};
use crate::campaign::{Run, Runner, Shelf, Standing, Title};
use crate::slurm::{self, Job, Spool};
use crate::source::{Diagnostic, Diagnostics};
use crate::spin::{Flags, Tools};

const SLURM_DATABASE: &str = "weave.db";

pub fn check(arguments: &Check) -> ExitCode {
    judged(Some(&arguments.common), Some(&arguments.showing), |teller| run(arguments, teller))
}

fn runner(arguments: &Check) -> Result<Runner, Diagnostic> {
    let flags = Flags {
        spin: arguments.spin_flag.clone(),
        compiler: arguments.cc_flag.clone(),
        pan: arguments.pan_flag.clone(),
    };
    flags.check()?;
    slurm::check_flags(&arguments.campaign.sbatch_flag)?;
    Ok(Runner {
        tools: Tools::find(arguments.means.compiler.as_deref())?,
        flags,
        budget: arguments.means.budget(),
        cancel: super::interrupt::CANCEL.clone(),
        shelf: Shelf::new(None),
        uses_cache: !arguments.no_cache,
        jobs: arguments
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from),
        site: "local".into(),
    })
}

/// The cases of a check. A family that does not suit its goal is one case, with one run in error.
#[derive(Default)]
struct Cases<'a> {
    weaves: Vec<&'a Weave>,
    enrolments: Vec<Enrolment>,
    misfits: FxHashMap<usize, Run>,
}

impl<'a> Cases<'a> {
    fn new(
        weaves: &'a [Weave],
        enrol: impl Fn(&Weave, Title) -> Enrolment,
        disk: &Disk,
        teller: &Teller<'_>,
    ) -> Self {
        let mut cases = Self::default();
        for family in
            weaves.chunk_by(|left, right| left.family.is_some() && left.family == right.family)
        {
            let Title { listed, goal, params, .. } = family[0].title.clone();
            let Some((listed, run)) =
                listed.and_then(|listed| Some((listed, misfit(family, disk, teller)?)))
            else {
                family.iter().for_each(|weave| cases.add(weave, enrol(weave, weave.title.clone())));
                continue;
            };
            let params =
                params.into_iter().filter(|(name, _)| !family[0].model.consts.contains_key(name));
            let title =
                Title { model: listed.source, goal, params: params.collect(), ..Title::default() };
            cases.misfits.insert(cases.weaves.len(), run);
            cases.add(&family[0], enrol(&family[0], title));
        }
        cases
    }

    fn add(&mut self, weave: &'a Weave, enrolment: Enrolment) {
        self.enrolments.push(enrolment);
        self.weaves.push(weave);
    }
}

/// Outdates the results of files that have changed.
fn open(path: Option<&Path>) -> Result<(Database, Option<Lock>, Digests), Diagnostic> {
    let database = path.map_or_else(Database::in_memory, Database::open_or_create)?;
    let (lock, mut digests) =
        (path.map(Lock::take).transpose()?, Digests::new(database.settle_home()?));
    database.outdate_changed(&mut digests).map(|()| (database, lock, digests))
}

fn run(arguments: &Check, teller: &Teller<'_>) -> Result<Standing, Diagnostic> {
    let (disk, bar, campaign) = (&Disk::default(), teller.bar, &arguments.campaign);
    let path = campaign.db.as_deref().or(campaign.slurm.then_some(Path::new(SLURM_DATABASE)));
    // Even if the inputs cannot be read any more, their old results must not stand.
    let earlier = path.filter(|path| path.exists()).map(|path| open(Some(path))).transpose()?;
    let (store, mut diagnostics) = (Rc::default(), Diagnostics::default());
    let weaves = matrix::weaves(Reader {
        check: arguments,
        store: &store,
        disk,
        bar,
        diagnostics: &mut diagnostics,
    });
    teller.tell(&store.sources, diagnostics.list().to_vec());
    let Some(weaves) = weaves else { return Ok(Standing::Error) };
    let runner = runner(arguments)?;
    let (mut database, _lock, digests) = earlier.map_or_else(|| open(path), Ok)?;
    let mut cluster = path.map(|path| Cluster { spool: Spool::beside(path), path, teller });
    match &mut cluster {
        Some(cluster) if campaign.slurm => cluster.await_earlier(&database, campaign.detach)?,
        Some(cluster) => cluster.spool.collect(&database)?,
        None => {}
    }
    if super::interrupt::CANCEL.is_cancelled() {
        return Ok(Standing::Incomplete);
    }

    let options = agenda::options(arguments, &digests.home);
    let enrol = |weave: &Weave, title| agenda::enrolment(&digests.home, weave, title, &options);
    let mut cases = Cases::new(&weaves, enrol, disk, teller);
    let tools = if path.is_some() { runner.tools.versions() } else { String::new() };
    let agenda = agenda::agenda(arguments, &database, &cases.enrolments, &tools)?;
    let mut planner = Planner {
        teller,
        bar,
        disk,
        check: agenda.check,
        setting: serde_json::json!([tools, runner.flags]).to_string(),
        settled: database.settled(runner.budget)?,
        digests: path.map(|_| digests),
        count: 0,
    };
    let mut items = Vec::new();
    database.record(&super::interrupt::CANCEL, |journal| {
        for item in &agenda.items {
            let Some(run) = cases.misfits.remove(&item.index) else {
                items.push((*item, cases.weaves[item.index]));
                continue;
            };
            planner.note_unwoven(journal, item.case, String::new(), Plan::default(), run);
            journal.note(Change::Planned(agenda.check, item.case));
        }
    })?;
    if let Some(mut cluster) = cluster.filter(|_| campaign.slurm) {
        let job = job(arguments, &runner);
        pack(&mut planner, &mut database, &mut cluster.spool, &job, &items)?;
        if !super::interrupt::CANCEL.is_cancelled()
            && !cluster.submit(&database, &job, campaign.detach)?
        {
            let is_well = !teller.has_told_error();
            return Ok(if is_well { Standing::AsExpected } else { Standing::Error });
        }
    } else {
        search_here(&mut planner, &mut database, &runner, items)?;
    }
    Verdicts { database: &database, path, showing: &arguments.showing, teller, disk }.show_last()
}

fn search_here(
    planner: &mut Planner<'_>,
    database: &mut Database,
    runner: &Runner,
    mut items: Vec<(Item, &Weave)>,
) -> Result<(), Diagnostic> {
    let bar = planner.bar;
    show(bar, "{bar:30} {pos}/{len} searches, {elapsed}", 0);
    for is_varied in [false, true] {
        database.record(&super::interrupt::CANCEL, |journal| {
            let on_done = |done: _| {
                journal.note(Change::Done(Box::new(done)));
                bar.inc(1);
            };
            runner.run_all(on_done, |hand_in| {
                items.retain(|(item, weave)| {
                    !super::interrupt::CANCEL.is_cancelled()
                        && planner.weave(journal, (item.case, weave), is_varied, hand_in)
                        && !is_varied
                });
            });
        })?;
        // What a variant shows is worth something only if the unvaried model passes.
        let ids = Vec::from_iter(items.iter().map(|(item, _)| item.case));
        let (mut unvaried, mut unsound) = (
            database.cases(&ids, super::interrupt::CANCEL.is_cancelled())?.into_iter(),
            Vec::new(),
        );
        items.retain(|(item, _)| {
            let case = unvaried.next().into_iter().flatten().next();
            let failing =
                case.filter(|case| !case.passes() && !super::interrupt::CANCEL.is_cancelled());
            failing.iter().for_each(|case| planner.teller.tell_unvaried(case));
            unsound.extend(failing.is_some().then_some(Change::Planned(planner.check, item.case)));
            failing.is_none()
        });
        database.apply(unsound)?;
    }
    Ok(())
}

fn job(arguments: &Check, runner: &Runner) -> Job {
    Job {
        version: Job::VERSION,
        flags: runner.flags.clone(),
        budget: runner.budget,
        compiler: arguments.means.compiler.as_ref().and(runner.tools.optimising.clone()),
        uses_cache: runner.uses_cache,
        sbatch_flags: arguments.campaign.sbatch_flag.clone(),
        tasks: arguments.campaign.tasks.map(usize::from),
        at_once: arguments.jobs.map(usize::from),
    }
}

/// Nobody may be there to submit a second job, so the variants go with their unvaried models.
fn pack(
    planner: &mut Planner<'_>,
    database: &mut Database,
    spool: &mut Spool,
    job: &Job,
    items: &[(Item, &Weave)],
) -> Result<(), Diagnostic> {
    let mut packer = spool.start(job)?;
    show(planner.bar, "{spinner} {human_len} runs woven, {elapsed}", 0);
    database.record(&super::interrupt::CANCEL, |journal| {
        for (item, weave) in items.iter().take_while(|_| !super::interrupt::CANCEL.is_cancelled()) {
            let hand_in = &mut |task| packer.add(task, item.cost);
            if planner.weave(journal, (item.case, weave), false, hand_in) {
                planner.weave(journal, (item.case, weave), true, hand_in);
            }
        }
    })?;
    spool.finish(packer)
}
