//! One submission of a job array, and its folder in the spool.
//!
//! Slurm gives a number out again after its controller has lost its state, and `weave` may be killed before
//! it has noted the number. So each array gets a name of its own before it is submitted. Both the job and
//! its script have that name, as the user may rename the one and a site's wrapper may copy the other.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::commands::{ask, cluster_flag};
use super::queue::{self, JobId, Queue, QueuedTask};
use super::spool::{failure, read_json};
use crate::results::digest;
use crate::source::Diagnostic;
use crate::temporary::write_whole;

const RECORD_FILE: &str = "array.json";
const ID_FILE: &str = "id";
/// Up to version 0.3, each script had this name, and there was no record.
const UNNAMED_SCRIPT: &str = "task.sh";

#[derive(Serialize, Deserialize)]
pub struct Record {
    name: String,
    /// The clusters of which sbatch was to pick one.
    clusters: Option<String>,
    /// The memory that was requested for each search.
    pub memory_mb: Option<u64>,
}

pub struct Array {
    pub folder: PathBuf,
    pub record: Option<Record>,
}

impl Array {
    pub fn open(folder: &Path) -> Result<Self, Diagnostic> {
        let record = match read_json(&folder.join(RECORD_FILE)) {
            Ok(record) => Some(record),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(failure(folder, &error)),
        };
        Ok(Self { folder: folder.to_owned(), record })
    }

    /// Makes the folder. Each task has the offsets of its runs in the pack.
    pub fn create(
        folder: &Path,
        tasks: &[Vec<u64>],
        clusters: Option<String>,
        memory_mb: Option<u64>,
    ) -> io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        fs::create_dir(&folder)?;
        for (number, offsets) in tasks.iter().enumerate() {
            fs::write(folder.join(format!("task-{number}.json")), serde_json::to_vec(offsets)?)?;
        }
        let origin = format!("{folder:?} {:?} {}", SystemTime::now(), std::process::id());
        let name = format!("weave-{}", &digest(&[origin.as_bytes()])[..12]);
        let record = Record { name, clusters, memory_mb };
        write_whole(&folder.join(RECORD_FILE), &serde_json::to_vec(&record)?)?;
        let array = Self { folder, record: Some(record) };
        fs::write(array.script(), array.script_text()?)?;
        Ok(array)
    }

    pub fn script(&self) -> PathBuf {
        match &self.record {
            Some(record) => self.folder.join(format!("{}.sh", record.name)),
            None => self.folder.join(UNNAMED_SCRIPT),
        }
    }

    fn script_text(&self) -> io::Result<Vec<u8>> {
        let weave = std::env::current_exe()?;
        let words = [&weave, Path::new("slurm"), Path::new("task"), &self.folder];
        let words = words.map(|word| word.as_os_str().as_encoded_bytes());
        let command = shlex::bytes::try_join(words).map_err(io::Error::other)?;
        Ok([b"#!/bin/sh\nexec ", &*command, b"\n"].concat())
    }

    /// The flags for sbatch that follow from the folder and the record.
    pub fn flags(&self) -> Vec<OsString> {
        let folder = self.folder.to_string_lossy();
        // A backslash turns all of Slurm's patterns off, so the tasks then share one log.
        let special = if folder.contains('\\') { "\\" } else { "%" };
        let escaped = folder.replace(special, &special.repeat(2));
        let mut flags = vec![format!("--output={escaped}/task-%a.log").into()];
        if let Some(record) = &self.record {
            flags.push(format!("--job-name={}", record.name).into());
            if let Some(megabytes) = record.memory_mb {
                flags.push(format!("--mem-per-cpu={megabytes}M").into());
            }
        }
        flags
    }

    pub fn id(&self) -> Option<JobId> {
        JobId::parse(&fs::read_to_string(self.folder.join(ID_FILE)).ok()?)
    }

    pub fn note_id(&self, id: &JobId) -> Result<(), Diagnostic> {
        write_whole(&self.folder.join(ID_FILE), id.to_string().as_bytes())
            .map_err(|error| failure(&self.folder, &error))
    }

    fn owns(&self, task: &QueuedTask) -> bool {
        let text = &task.name_and_script;
        if let Some(record) = &self.record {
            return text.contains(&record.name);
        }
        let script = self.script();
        let mut paths = text.match_indices('|').map(|(bar, _)| &text[bar + 1..]);
        paths.any(|path| same_file::is_same_file(path, &script).unwrap_or(false))
    }

    /// Asks Slurm for the tasks of this array, and notes the id if that is missing.
    fn tasks(&self) -> Result<Vec<QueuedTask>, Diagnostic> {
        if let Some(id) = self.id() {
            let mut tasks = queue::tasks_of(&id)?;
            // Where squeue does not say whose a task is, a second job would do more harm than waiting.
            tasks.retain(|task| task.id.is_none() || self.owns(task));
            return Ok(tasks);
        }
        if !self.script().exists() {
            return Ok(Vec::new());
        }
        let clusters = self.record.as_ref().and_then(|record| record.clusters.as_deref());
        let mut tasks = queue::own_tasks(clusters)?;
        tasks.retain(|task| self.owns(task));
        // A script without a name of its own may have the path of an earlier job's, which has ended.
        let task = tasks.iter().find(|task| !task.has_ended()).or(tasks.first());
        if let Some(id) = task.and_then(|task| task.id.as_ref()) {
            self.note_id(id)?;
        }
        Ok(tasks)
    }

    /// Whether Slurm has taken this array, although sbatch has not said so.
    pub fn is_found(&self) -> bool {
        self.tasks().is_ok_and(|tasks| !tasks.is_empty())
    }

    pub fn queue(&self) -> Result<Queue, Diagnostic> {
        self.tasks().map(|tasks| Queue::of(&tasks))
    }

    pub fn cancel(&self) -> Result<(), Diagnostic> {
        // The number may be another job's by now, unless the queue has tasks of this array.
        if !self.queue()?.is_empty()
            && let Some(JobId { number, cluster }) = self.id()
        {
            let arguments = cluster_flag(cluster.as_deref()).into_iter();
            ask("scancel", arguments.chain([number.to_string()]))?;
        }
        Ok(())
    }
}
