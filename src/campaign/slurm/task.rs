//! What one task of the array does.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use super::array::Array;
use super::frames;
use super::spool::{Job, Order, PACK_FILE, RESULTS, failure, read_json};
use crate::campaign::{Events, Runner, Subject, Task, corrections, reachable};
use crate::cancel::Cancel;
use crate::results::Cache;
use crate::results::database::Done;
use crate::source::Diagnostic;
use crate::spin::{Tools, Verdict};
use crate::trace::Listing;

/// Slurm signals the processes of a task one by one, so pan can die before `weave` hears of the end.
const LAST_SIGNAL_WITHIN: Duration = Duration::from_millis(200);

fn task_at(pack: &mut File, offset: u64, job: &Job) -> io::Result<Task> {
    pack.seek(SeekFrom::Start(offset))?;
    let (order, woven) = frames::read::<Order>(pack)?;
    let Order { slot, key, title, mut search, model_files, glue_lines, c_folder, review, .. } =
        order;
    let flags = order.flags.unwrap_or_else(|| job.flags.clone());
    let budget = order.budget.unwrap_or(job.budget);
    let model = Listing::read_model(&woven).map_err(|error| io::Error::other(error.message))?;
    let mut listing = Listing::of(&model, &model_files);
    listing.mark_glue(&glue_lines);
    corrections::renumber(&model, &listing, &mut search);
    reachable::turn_probes(&mut listing, &search)
        .map_err(|error| io::Error::other(error.message))?;
    let subject = Subject { woven, listing, model_files, c_folder, digests: order.digests }.into();
    Ok(Task { slot, key, title, subject, search, review, flags, budget })
}

/// A task searches with all its CPUs. But where one CPU may not have `memory_mb`, Slurm adds CPUs to make up
/// the memory, and a search on each would take too much.
fn workers(memory_mb: Option<u64>, variable: impl Fn(&str) -> Option<u64>) -> usize {
    let mut workers = variable("SLURM_CPUS_PER_TASK").unwrap_or(1);
    if let Some(needed) = memory_mb
        && let Some(granted) = variable("SLURM_MEM_PER_CPU")
    {
        workers = workers.min(workers.saturating_mul(granted) / needed.max(1));
    }
    workers.max(1) as usize
}

pub fn work(array: &Path, events: &dyn Events, cancel: &Cancel) -> Result<(), Diagnostic> {
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    let spool = array.with_file_name("");
    let name = format!("task-{}", variable("SLURM_ARRAY_TASK_ID"));
    let blame = |error| failure(array, &error);
    let job = Job::read(&spool).map_err(blame)?;
    let offsets: Vec<u64> = read_json(&array.join(&name).with_extension("json")).map_err(blame)?;
    let memory_mb = Array::open(array)?.record.and_then(|record| record.memory_mb);
    let runner = Runner {
        tools: Tools::find(job.compiler.as_deref())?,
        cancel: cancel.clone(),
        cache: Cache::new(None),
        uses_cache: job.uses_cache,
        jobs: workers(memory_mb, |name| variable(name).parse().ok()),
        site: format!("{}/{name}", variable("SLURMD_NODENAME")),
    };
    let mut pack = File::open(spool.join(PACK_FILE)).map_err(blame)?;
    // A task that Slurm starts again must not write after a record that was cut short.
    let attempt =
        format!("{name}.{}.{RESULTS}", variable("SLURM_RESTART_COUNT").parse().unwrap_or(0));
    let results = Mutex::new(File::create(array.join(attempt)));
    let keep = |done: Done| {
        if !matches!(done.run.outcome.verdict, Verdict::Pass | Verdict::Fail) {
            std::thread::sleep(LAST_SIGNAL_WITHIN);
            if cancel.is_cancelled() {
                return;
            }
        }
        let Ok(mut results) = results.lock() else { return };
        if let Ok(file) = &mut *results
            && let Err(error) = frames::write(file, &done, &done.run.woven)
        {
            *results = Err(error);
        }
        if results.is_err() {
            cancel.cancel();
        }
    };
    let mut read = Ok(());
    runner.run_all(events, keep, |hand_in| {
        let mut offsets = offsets.into_iter().take_while(|_| !cancel.is_cancelled());
        read = offsets.try_for_each(|offset| task_at(&mut pack, offset, &job).map(&mut *hand_in));
    });
    let written = results.into_inner().map_or(Ok(()), |file| file?.sync_all());
    read.and(written).map_err(blame)
}

#[cfg(test)]
mod tests {
    use super::workers;

    #[test]
    fn cpus_that_only_bring_memory_get_no_worker() {
        let four_cpus_with = |megabytes| {
            move |name: &str| Some(if name == "SLURM_CPUS_PER_TASK" { 4 } else { megabytes })
        };
        assert_eq!(workers(Some(4608), four_cpus_with(4608)), 4);
        assert_eq!(workers(Some(4608), four_cpus_with(2304)), 2);
        assert_eq!(workers(None, four_cpus_with(100)), 4);
        assert_eq!(workers(Some(4608), |_| None), 1);
    }
}
