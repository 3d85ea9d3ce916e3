//! `weave slurm`, and the part of `weave check --slurm` that submits and waits.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::args::{Showing, Slurm};
use super::described::show;
use super::disk::Disk;
use super::messages::Teller;
use super::output::Outputs;
use super::verdicts::{Verdicts, judged};
use crate::campaign::Standing;
use crate::campaign::database::Database;
use crate::report::counted;
use crate::slurm::{self, Job, Queue, Spool};
use crate::source::Diagnostic;

/// A controller that restarts is silent for a while, and its jobs go on.
const MOST_SILENCE: Duration = Duration::from_secs(600);

pub struct Cluster<'a> {
    pub spool: Spool,
    /// Of the database.
    pub path: &'a Path,
    pub teller: &'a Teller<'a>,
}

impl Cluster<'_> {
    fn command(&self, action: &str) -> String {
        let path = self.path.to_string_lossy();
        format!("`weave slurm {action} {}`", shlex::try_quote(&path).unwrap_or_default())
    }

    fn job_name(&self) -> String {
        format!("job {}", self.spool.id().unwrap_or_default())
    }

    /// The queue is asked first, so that an empty one means that all results are in.
    fn look(&mut self, database: &Database) -> Result<Queue, Diagnostic> {
        let queue = self.spool.queue();
        self.spool.collect(database).and(queue)
    }

    fn wait(&mut self, database: &Database) -> Result<(), Diagnostic> {
        let (bar, start) = (self.teller.bar, Instant::now());
        let (all, mut heard) = (database.count_pending()?, start);
        show(bar, "{bar:30} {pos}/{len} searches, {elapsed}; {msg}", all);
        while !super::interrupt::CANCEL.is_cancelled() {
            match self.look(database) {
                Ok(queue) if queue.is_empty() => return Ok(()),
                Ok(Queue { waiting, running }) => {
                    heard = Instant::now();
                    bar.set_message(format!("tasks: {running} running, {waiting} waiting"));
                }
                Err(error) if heard.elapsed() > MOST_SILENCE => return Err(error),
                Err(error) => self.teller.tell_one(Diagnostic::warning(error.message)),
            }
            bar.set_position(all.saturating_sub(database.count_pending()?));
            // The controller is shared, so a long job is asked for less often.
            let pause =
                (start.elapsed() / 10).clamp(Duration::from_secs(1), Duration::from_secs(30));
            let next = Instant::now() + pause;
            while Instant::now() < next && !super::interrupt::CANCEL.is_cancelled() {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        self.teller.tell_progress(&format!(
            "{} goes on; see {}",
            self.job_name(),
            self.command("status")
        ));
        Ok(())
    }

    fn refuse_second_job(&self) -> Diagnostic {
        Diagnostic::error(format!("{} of this database has not ended", self.job_name())).note(
            format!(
                "wait with {}, or end it with {}",
                self.command("collect --wait"),
                self.command("cancel")
            ),
        )
    }

    pub fn await_earlier(
        &mut self,
        database: &Database,
        is_detached: bool,
    ) -> Result<(), Diagnostic> {
        if self.look(database)?.is_empty() {
            return Ok(());
        }
        if is_detached {
            return Err(self.refuse_second_job());
        }
        self.teller.tell_progress(&format!("waiting for the earlier {}", self.job_name()));
        self.wait(database)
    }

    /// Submits what is missing. Tells whether there are verdicts to show.
    pub fn submit(
        &mut self,
        database: &Database,
        job: &Job,
        is_detached: bool,
    ) -> Result<bool, Diagnostic> {
        let slurm::Submitted { runs, tasks, warnings } = self.spool.submit(database, job)?;
        for warning in warnings {
            self.teller.tell_one(warning);
        }
        if runs > 0 {
            let (name, status) = (self.job_name(), self.command("status"));
            self.teller.tell_progress(&format!(
                "submitted {name}: {} in {}; see {status}",
                counted(runs, "run"),
                counted(tasks, "task")
            ));
            if is_detached {
                return Ok(false);
            }
            self.wait(database)?;
        }
        self.close(database).map(|()| true)
    }

    /// Once the job has ended, removes its folder, or says what is missing.
    fn close(&mut self, database: &Database) -> Result<(), Diagnostic> {
        match self.spool.count_missing(database)? {
            _ if super::interrupt::CANCEL.is_cancelled() => {}
            0 => self.spool.remove()?,
            missing => {
                let logs = self.spool.last_array().unwrap_or_default();
                self.teller.tell_one(
                    Diagnostic::warning(format!("the job has ended without {missing} of its runs"))
                        .note(format!("the logs of its tasks are in `{}`", logs.display()))
                        .note(format!("{} submits those runs again", self.command("resubmit"))),
                );
            }
        }
        Ok(())
    }

    fn status(&mut self, database: &Database) -> Result<Standing, Diagnostic> {
        let queue = self.look(database)?;
        let job = match self.spool.id() {
            None => "no job".into(),
            Some(_) if queue.is_empty() => format!("{} has ended", self.job_name()),
            Some(_) => {
                format!(
                    "{}, tasks: {} running, {} waiting",
                    self.job_name(),
                    queue.running,
                    queue.waiting
                )
            }
        };
        let counts = database.count_verdicts()?;
        let counts =
            Vec::from_iter(counts.iter().map(|(verdict, count)| format!("{count} {verdict}")));
        self.teller.bar.finish_and_clear();
        let mut outputs = Outputs::default();
        outputs.add(
            &Disk::default(),
            None,
            format!("{job}\nruns: {}\n", counts.join(", ")).into(),
        )?;
        outputs.commit().map(|()| Standing::AsExpected)
    }

    fn verdicts(&self, database: &Database, showing: &Showing) -> Result<Standing, Diagnostic> {
        let (path, teller, disk) = (Some(self.path), self.teller, &Disk::default());
        Verdicts { database, path, showing, teller, disk }.show_last()
    }

    fn act(&mut self, action: &Slurm) -> Result<Standing, Diagnostic> {
        let database = &Database::open(self.path)?;
        match action {
            Slurm::Collect { wait, showing, .. } => {
                let has_ended = self.look(database)?.is_empty();
                if *wait && !has_ended {
                    self.wait(database)?;
                }
                if *wait || has_ended {
                    self.close(database)?;
                }
                self.verdicts(database, showing)
            }
            Slurm::Resubmit { sbatch_flag, detach, showing, .. } => {
                slurm::check_flags(sbatch_flag)?;
                if !self.look(database)?.is_empty() {
                    return Err(self.refuse_second_job());
                }
                let none = || {
                    Diagnostic::error("this database has no job to submit again")
                        .note("the same `weave check --slurm` submits what is missing")
                };
                let mut job = self.spool.job()?.ok_or_else(none)?;
                job.sbatch_flags.extend_from_slice(sbatch_flag);
                match self.submit(database, &job, *detach)? {
                    true => self.verdicts(database, showing),
                    false => Ok(Standing::AsExpected),
                }
            }
            Slurm::Cancel { .. } => {
                if !self.look(database)?.is_empty() {
                    self.spool.cancel()?;
                    self.wait(database)?;
                }
                self.status(database)
            }
            Slurm::Status { .. } | Slurm::Task { .. } => self.status(database),
        }
    }
}

pub fn slurm(action: &Slurm) -> ExitCode {
    let (path, showing) = match action {
        Slurm::Task { array } => {
            return judged(None, None, |_| {
                slurm::work(array, &super::interrupt::CANCEL).map(|()| Standing::AsExpected)
            });
        }
        Slurm::Status { db } | Slurm::Cancel { db } => (db, None),
        Slurm::Collect { db, showing, .. } | Slurm::Resubmit { db, showing, .. } => {
            (db, Some(showing))
        }
    };
    judged(None, showing, |teller| Cluster { spool: Spool::beside(path), path, teller }.act(action))
}
