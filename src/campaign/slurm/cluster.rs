//! Follows the Slurm job of a database: submits it, waits for it, and takes its results in.

use std::path::Path;
use std::time::{Duration, Instant};

use super::{Job, Queue, Spool, Submitted, check_flags};
use crate::campaign::conclusion::conclude;
use crate::campaign::{Ending, Event, Events, Stage};
use crate::cancel::Cancel;
use crate::disk::Disk;
use crate::results::Cache;
use crate::results::database::Database;
use crate::source::{Diagnostic, counted};

/// A controller that restarts is silent for a while, and its jobs go on.
const MOST_SILENCE: Duration = Duration::from_secs(600);

pub struct Cluster<'a> {
    pub(in crate::campaign) spool: Spool,
    database_path: &'a Path,
    events: &'a dyn Events,
    cancel: &'a Cancel,
}

/// How far the job of a database is.
pub struct JobStatus {
    /// There is none if no job was submitted, or if all its results are in.
    pub id: Option<String>,
    pub queue: Queue,
    /// So many runs have each verdict, or are `missing`.
    pub verdicts: Vec<(String, i64)>,
}

impl<'a> Cluster<'a> {
    pub fn new(database_path: &'a Path, events: &'a dyn Events, cancel: &'a Cancel) -> Self {
        Self { spool: Spool::beside(database_path), database_path, events, cancel }
    }

    pub fn status(mut self) -> Result<JobStatus, Diagnostic> {
        let database = Database::open(self.database_path)?;
        let queue = self.look(&database)?;
        Ok(JobStatus { id: self.spool.id(), queue, verdicts: database.count_verdicts()? })
    }

    /// Ends the job, and keeps the results that it has so far.
    pub fn end_job(mut self) -> Result<JobStatus, Diagnostic> {
        let database = Database::open(self.database_path)?;
        if !self.look(&database)?.is_empty() {
            self.spool.cancel()?;
            self.wait(&database)?;
        }
        self.status()
    }

    /// Judges the results so far, or all of them if it `waits` for the job to end.
    pub fn collect(mut self, waits: bool, cache: Cache) -> Result<Ending, Diagnostic> {
        let database = Database::open(self.database_path)?;
        let has_ended = self.look(&database)?.is_empty();
        if waits && !has_ended {
            self.wait(&database)?;
        }
        if waits || has_ended {
            self.close(&database)?;
        }
        self.judge(database, cache)
    }

    /// Submits the runs that have no result, with `sbatch_flags` after those of the check.
    pub fn resubmit(
        mut self,
        sbatch_flags: &[String],
        is_detached: bool,
        cache: Cache,
    ) -> Result<Ending, Diagnostic> {
        let database = Database::open(self.database_path)?;
        check_flags(sbatch_flags)?;
        if !self.look(&database)?.is_empty() {
            return Err(self.second_job_error());
        }
        let Some(mut job) = self.spool.job()? else {
            return Err(Diagnostic::error("this database has no job to submit again")
                .note("the same `weave check --slurm` submits what is missing"));
        };
        job.sbatch_flags.extend_from_slice(sbatch_flags);
        if self.submit(&database, &job, is_detached)? {
            self.judge(database, cache)
        } else {
            Ok(Ending::Detached { has_errors: false })
        }
    }

    fn judge(&self, database: Database, cache: Cache) -> Result<Ending, Diagnostic> {
        let results = conclude(database, cache, Disk::default(), self.events, self.cancel)?;
        Ok(Ending::Judged(results.into()))
    }

    /// A database has one job at a time, so a new check waits for the earlier one.
    pub(in crate::campaign) fn await_earlier(
        &mut self,
        database: &Database,
        is_detached: bool,
    ) -> Result<(), Diagnostic> {
        if self.look(database)?.is_empty() {
            return Ok(());
        }
        if is_detached {
            return Err(self.second_job_error());
        }
        self.notify(format!("waiting for the earlier {}", self.job_name()));
        self.wait(database)
    }

    /// Submits what is missing. Tells whether there are verdicts to judge.
    pub(in crate::campaign) fn submit(
        &mut self,
        database: &Database,
        job: &Job,
        is_detached: bool,
    ) -> Result<bool, Diagnostic> {
        let Submitted { runs, tasks, warnings } = self.spool.submit(database, job)?;
        for warning in warnings {
            self.events.message(warning);
        }
        if runs > 0 {
            self.notify(format!(
                "submitted {}: {} in {}; see {}",
                self.job_name(),
                counted(runs, "run"),
                counted(tasks, "task"),
                self.command("status")
            ));
            if is_detached {
                return Ok(false);
            }
            self.wait(database)?;
        }
        self.close(database)?;
        Ok(true)
    }

    /// The queue is asked first, so that an empty one means that all results are in.
    fn look(&mut self, database: &Database) -> Result<Queue, Diagnostic> {
        let queue = self.spool.queue();
        self.spool.collect(database)?;
        queue
    }

    fn wait(&mut self, database: &Database) -> Result<(), Diagnostic> {
        let start = Instant::now();
        let mut last_answer = start;
        let searches = database.count_pending()?;
        self.events.send(Event::Stage(Stage::WaitingForJob { searches }));
        while !self.cancel.is_cancelled() {
            match self.look(database) {
                Ok(queue) if queue.is_empty() => return Ok(()),
                Ok(queue) => {
                    last_answer = Instant::now();
                    let done = searches.saturating_sub(database.count_pending()?);
                    self.events.send(Event::JobProgress { queue, done });
                }
                Err(error) if last_answer.elapsed() > MOST_SILENCE => return Err(error),
                Err(error) => self.events.message(Diagnostic::warning(error.message)),
            }
            // The controller is shared, so a long job is asked for less often.
            let pause = start.elapsed() / 10;
            self.sleep(pause.clamp(Duration::from_secs(1), Duration::from_secs(30)));
        }
        self.notify(format!("{} goes on; see {}", self.job_name(), self.command("status")));
        Ok(())
    }

    fn sleep(&self, pause: Duration) {
        let end = Instant::now() + pause;
        while Instant::now() < end && !self.cancel.is_cancelled() {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Once the job has ended, this removes its folder, or says what is missing.
    fn close(&mut self, database: &Database) -> Result<(), Diagnostic> {
        if self.cancel.is_cancelled() {
            return Ok(());
        }
        let missing = self.spool.count_missing(database)?;
        if missing == 0 {
            return self.spool.remove();
        }
        let logs = self.spool.last_array().unwrap_or_default();
        self.events.message(
            Diagnostic::warning(format!("the job has ended without {missing} of its runs"))
                .note(format!("the logs of its tasks are in `{}`", logs.display()))
                .note(format!("{} submits those runs again", self.command("resubmit"))),
        );
        Ok(())
    }

    fn notify(&self, text: String) {
        self.events.send(Event::Notice(text));
    }

    fn second_job_error(&self) -> Diagnostic {
        let error =
            Diagnostic::error(format!("{} of this database has not ended", self.job_name()));
        let wait = self.command("collect --wait");
        error.note(format!("wait with {wait}, or end it with {}", self.command("cancel")))
    }

    fn command(&self, action: &str) -> String {
        let path = self.database_path.to_string_lossy();
        format!("`weave slurm {action} {}`", shlex::try_quote(&path).unwrap_or_default())
    }

    fn job_name(&self) -> String {
        format!("job {}", self.spool.id().unwrap_or_default())
    }
}
