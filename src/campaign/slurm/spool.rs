//! The folder that a check shares with its tasks.
//!
//! ```text
//! job.json               the flags of the check
//! runs.pack, runs.json   the woven models, and where each starts
//! array-1/               one for each submission: its record, script and id, and for each task
//!                        task-0.json (its runs), task-0.log and task-0.*.results
//! ```

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::array::Array;
use super::frames;
use super::queue::Queue;
use super::submit::{Submitted, submit};
use crate::campaign::Task;
use crate::results::database::{Change, Database, Done, Slot};
use crate::source::Diagnostic;
use crate::spin::{Budget, Flags, Search};
use crate::temporary::{clear_leftovers, write_whole};
use crate::vacuity::Review;

pub(super) const JOB_FILE: &str = "job.json";
pub(super) const PACK_FILE: &str = "runs.pack";
pub(super) const RESULTS: &str = "results";
const INDEX_FILE: &str = "runs.json";

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub version: u32,
    /// In version 1, no order has flags or a budget of its own.
    pub flags: Flags,
    /// No order may take more memory than this.
    pub budget: Budget,
    pub compiler: Option<PathBuf>,
    pub uses_cache: bool,
    pub sbatch_flags: Vec<String>,
    pub tasks: Option<usize>,
    pub at_once: Option<usize>,
}

impl Job {
    pub const VERSION: u32 = 2;

    pub(super) fn read(spool: &Path) -> io::Result<Self> {
        let job: serde_json::Value = read_json(&spool.join(JOB_FILE))?;
        if job["version"].as_u64() > Some(Self::VERSION.into()) {
            return Err(io::Error::other("a newer `weave` wrote it"));
        }
        Ok(serde_json::from_value(job)?)
    }
}

/// A task of the runner, without its woven model.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub slot: Slot,
    pub key: String,
    #[serde(default)]
    pub title: String,
    pub search: Search,
    pub model_files: Vec<String>,
    /// The woven text does not tell which lines of its listing the weaver wrote.
    #[serde(default)]
    pub glue_lines: Vec<u32>,
    pub c_folder: Option<PathBuf>,
    #[serde(default)]
    pub digests: std::collections::BTreeMap<String, String>,
    #[serde(default)]
    pub review: Review,
    pub flags: Option<Flags>,
    pub budget: Option<Budget>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    slot: Slot,
    key: String,
    pub cost: f64,
    pub offset: u64,
}

pub struct Spool {
    pub folder: PathBuf,
    /// How far each file of results has been collected.
    collected: FxHashMap<PathBuf, u64>,
}

pub struct Packer {
    pack: BufWriter<File>,
    index: Vec<Packed>,
    end: io::Result<u64>,
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

pub(super) fn failure(folder: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use the job folder `{}`: {error}", folder.display()))
}

impl Packer {
    pub fn add(&mut self, task: Task, cost: f64) {
        let Task { slot, key, title, subject, search, review, flags, budget } = task;
        let Ok(offset) = self.end else { return };
        self.index.push(Packed { slot: slot.clone(), key: key.clone(), cost, offset });
        let model_files = subject.model_files.clone();
        let c_folder = subject.c_folder.clone();
        let glue_lines = subject.listing.glue_lines();
        let order = Order {
            slot,
            key,
            title,
            search,
            model_files,
            glue_lines,
            c_folder,
            digests: subject.digests.clone(),
            review,
            flags: Some(flags),
            budget: Some(budget),
        };
        self.end = frames::write(&mut self.pack, &order, &subject.woven).map(|size| offset + size);
    }
}

impl Spool {
    pub fn beside(database: &Path) -> Self {
        Self { folder: database.with_added_extension("slurm"), collected: FxHashMap::default() }
    }

    fn blame<T>(&self, result: io::Result<T>) -> Result<T, Diagnostic> {
        result.map_err(|error| failure(&self.folder, &error))
    }

    pub fn job(&self) -> Result<Option<Job>, Diagnostic> {
        self.blame(self.folder.join(JOB_FILE).exists().then(|| Job::read(&self.folder)).transpose())
    }

    fn arrays(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let folder = self.folder.clone();
        (1..)
            .map(move |number| folder.join(format!("array-{number}")))
            .take_while(|path| path.is_dir())
    }

    /// Leaves the folder itself, which may be a link to a shared file system.
    fn clear(&mut self) -> Result<(), Diagnostic> {
        self.collected.clear();
        if self.job()?.is_none() {
            return Ok(());
        }
        let arrays = Vec::from_iter(self.arrays());
        clear_leftovers(&self.folder);
        self.blame(arrays.iter().rev().try_for_each(fs::remove_dir_all))?;
        let files = [INDEX_FILE, PACK_FILE, JOB_FILE].map(|name| self.folder.join(name));
        self.blame(files.iter().filter(|path| path.exists()).try_for_each(fs::remove_file))
    }

    pub fn remove(&mut self) -> Result<(), Diagnostic> {
        // Without an index, a check may be filling it right now.
        if !self.folder.join(INDEX_FILE).exists() {
            return Ok(());
        }
        // A link, or a folder with files of the user's, stays.
        self.clear().map(|()| drop(fs::remove_dir(&self.folder)))
    }

    /// Replaces the earlier job, which must have ended and been collected.
    pub fn start(&mut self, job: &Job) -> Result<Packer, Diagnostic> {
        self.clear()?;
        self.blame((|| {
            write_whole(&self.folder.join(JOB_FILE), &serde_json::to_vec(job)?)?;
            let pack = BufWriter::new(File::create(self.folder.join(PACK_FILE))?);
            Ok(Packer { pack, index: Vec::new(), end: Ok(0) })
        })())
    }

    pub fn finish(&self, Packer { mut pack, index, end }: Packer) -> Result<(), Diagnostic> {
        let index = || write_whole(&self.folder.join(INDEX_FILE), &serde_json::to_vec(&index)?);
        self.blame(end.and_then(|_| pack.flush()).and_then(|()| index()))
    }

    /// The runs here that have no result in the database.
    fn missing(&self, database: &Database) -> Result<Vec<Packed>, Diagnostic> {
        let path = self.folder.join(INDEX_FILE);
        let pending = database.pending()?;
        let mut index: Vec<Packed> =
            if path.exists() { self.blame(read_json(&path))? } else { Vec::new() };
        index.retain(|run| pending.get(&run.slot) == Some(&run.key));
        Ok(index)
    }

    pub fn count_missing(&self, database: &Database) -> Result<usize, Diagnostic> {
        self.missing(database).map(|runs| runs.len())
    }

    /// Submits what is missing, if anything.
    pub fn submit(&self, database: &Database, job: &Job) -> Result<Submitted, Diagnostic> {
        let runs = self.missing(database)?;
        if runs.is_empty() {
            return Ok(Submitted::default());
        }
        let folder = self.folder.join(format!("array-{}", self.arrays().count() + 1));
        submit(&folder, &runs, job)
    }

    /// The id of the last submission. If that was never noted, it is known once the queue has been asked.
    pub fn id(&self) -> Option<String> {
        Some(Array::open(&self.last_array()?).ok()?.id()?.to_string())
    }

    /// Only this one can be in the queue, as each submission waits for the end of the one before.
    pub fn last_array(&self) -> Option<PathBuf> {
        self.arrays().last()
    }

    pub fn queue(&self) -> Result<Queue, Diagnostic> {
        let Some(folder) = self.last_array() else { return Ok(Queue::default()) };
        Array::open(&folder)?.queue()
    }

    pub fn cancel(&self) -> Result<(), Diagnostic> {
        let Some(folder) = self.last_array() else { return Ok(()) };
        Array::open(&folder)?.cancel()
    }

    /// Takes the results that are there so far into the database.
    pub fn collect(&mut self, database: &Database) -> Result<(), Diagnostic> {
        if self.job()?.is_none() {
            return Ok(());
        }
        let mut files = Vec::new();
        for array in self.arrays() {
            for entry in self.blame(fs::read_dir(array))? {
                let path = self.blame(entry)?.path();
                if path.extension().is_some_and(|end| end == RESULTS) {
                    files.push(path);
                }
            }
        }
        let mut reached = self.collected.clone();
        let mut trouble = Ok(());
        let mut results = |path: PathBuf| -> io::Result<Vec<Change>> {
            let mut file = File::open(&path)?;
            let start = reached.entry(path).or_default();
            let mut changes = Vec::new();
            file.seek(SeekFrom::Start(*start))?;
            // The last record may be under way, or its task may have been killed.
            while let Ok((mut done, woven)) = frames::read::<Done>(&mut file) {
                done.run.woven = woven;
                changes.push(Change::Done(done.into()));
                *start = file.stream_position()?;
            }
            Ok(changes)
        };
        let all = files
            .into_iter()
            .map_while(|path| results(path).map_err(|error| trouble = Err(error)).ok());
        database.apply(all.flatten())?;
        self.collected = reached;
        self.blame(trouble)
    }
}
