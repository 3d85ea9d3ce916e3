//! What squeue tells of jobs.

use std::fmt;

use super::commands::{ask, cluster_flag};
use crate::source::Diagnostic;

/// The state, the number of the array, the name and the script.
const FORMAT: &str = "--format=%T|%F|%j|%o";
const WAITING: [&str; 6] =
    ["PENDING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"];
const ENDED: [&str; 10] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "REVOKED",
    "TIMEOUT",
];

/// The tasks of an array that have not ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Queue {
    pub waiting: usize,
    pub running: usize,
}

impl Queue {
    pub fn is_empty(self) -> bool {
        self.waiting + self.running == 0
    }

    /// A state that is not known here has not ended.
    pub(super) fn of(tasks: &[QueuedTask]) -> Self {
        let mut queue = Self::default();
        for task in tasks {
            if WAITING.contains(&&*task.state) {
                queue.waiting += 1;
            } else if !task.has_ended() {
                queue.running += 1;
            }
        }
        queue
    }
}

/// It is written as sbatch prints it: `NUMBER` or `NUMBER;CLUSTER`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobId {
    pub number: u64,
    pub cluster: Option<String>,
}

impl JobId {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().splitn(2, ';');
        let number = parts.next()?.parse().ok()?;
        Some(Self { number, cluster: parts.next().map(str::to_owned) })
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cluster {
            Some(cluster) => write!(out, "{};{cluster}", self.number),
            None => write!(out, "{}", self.number),
        }
    }
}

pub struct QueuedTask {
    state: String,
    /// The id of its array. A site's wrapper of squeue may print only the state.
    pub id: Option<JobId>,
    /// The name of the job, a `|`, and the path of its script. Both may hold any character.
    pub name_and_script: String,
}

impl QueuedTask {
    pub fn has_ended(&self) -> bool {
        ENDED.contains(&&*self.state)
    }
}

/// Lists the tasks of the job that has this id now.
pub fn tasks_of(id: &JobId) -> Result<Vec<QueuedTask>, Diagnostic> {
    match list(&[&format!("--jobs={}", id.number)], id.cluster.as_deref()) {
        // Slurm forgets a job some minutes after its end.
        Err(error) if error.message.contains("Invalid job id") => Ok(Vec::new()),
        tasks => tasks,
    }
}

/// Lists the tasks of all jobs of this user, also in hidden partitions.
pub fn own_tasks(clusters: Option<&str>) -> Result<Vec<QueuedTask>, Diagnostic> {
    list(&["--me", "--all"], clusters)
}

fn list(filters: &[&str], clusters: Option<&str>) -> Result<Vec<QueuedTask>, Diagnostic> {
    let flags = ["--noheader", "--array", "--states=all", FORMAT];
    let flags = flags.iter().chain(filters).map(|flag| flag.to_string());
    let printed = ask("squeue", flags.chain(cluster_flag(clusters)))?;
    Ok(parse(&printed, clusters))
}

/// With several clusters, a heading names each.
fn parse<'a>(printed: &'a str, mut cluster: Option<&'a str>) -> Vec<QueuedTask> {
    let mut tasks: Vec<QueuedTask> = Vec::new();
    for line in printed.lines() {
        if let Some(name) = line.strip_prefix("CLUSTER: ") {
            cluster = Some(name);
        } else if let Some(task) = parse_task(line, cluster) {
            tasks.push(task);
        } else if let Some(task) = tasks.last_mut()
            && !line.is_empty()
        {
            // The name or the path has a line break.
            task.name_and_script += &format!("\n{line}");
        }
    }
    tasks
}

fn parse_task(line: &str, cluster: Option<&str>) -> Option<QueuedTask> {
    let mut fields = line.splitn(3, '|');
    let state = fields.next()?.trim();
    if state.is_empty() || !state.chars().all(|c| c.is_ascii_uppercase() || c == '_') {
        return None;
    }
    let number = fields.next().and_then(|number| number.trim().parse().ok());
    Some(QueuedTask {
        state: state.to_owned(),
        id: number.map(|number| JobId { number, cluster: cluster.map(str::to_owned) }),
        name_and_script: fields.next().unwrap_or_default().to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_are_counted_by_their_states() {
        let states = ["PENDING", "REQUEUE_HOLD", "RUNNING", "COMPLETING", "NEWFANGLED", "TIMEOUT"];
        let printed = states.map(|state| format!("{state}|7|a|/a.sh\n")).concat();
        assert_eq!(Queue::of(&parse(&printed, None)), Queue { waiting: 2, running: 3 });
    }

    #[test]
    fn a_task_has_its_cluster_and_its_whole_path() {
        let printed = "CLUSTER: a\nPENDING|7|x|/b|c\nd/e.sh\n\nCLUSTER: b\nRUNNING|8|y|/f.sh";
        let tasks = parse(printed, Some("a,b"));
        let found = tasks.iter().map(|task| (task.id.clone(), &*task.name_and_script));
        let expected = [(JobId::parse("7;a"), "x|/b|c\nd/e.sh"), (JobId::parse("8;b"), "y|/f.sh")];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn an_id_is_a_number_and_may_have_a_cluster() {
        for text in ["42", "42;north"] {
            assert_eq!(JobId::parse(text).unwrap().to_string(), text);
        }
        for text in ["", "2 hours left", "--me"] {
            assert_eq!(JobId::parse(text), None);
        }
    }
}
