//! What a cluster has and allows.

use super::commands::{ask, cluster_flag};
use crate::source::Diagnostic;

/// Slurm's own default.
const USUAL_ARRAY_SIZE: usize = 1001;
const MOST_TASKS: usize = 100_000;

/// The output of `scontrol show config`, without its spaces.
pub struct Config(String);

impl Config {
    pub fn of(cluster: Option<&str>) -> Result<Self, Diagnostic> {
        let arguments = cluster_flag(cluster).into_iter().chain(["show".into(), "config".into()]);
        ask("scontrol", arguments).map(|printed| Self::parse(&printed))
    }

    fn parse(printed: &str) -> Self {
        Self(printed.replace(' ', ""))
    }

    /// Finds a setting of its own, or one in a list such as `SchedulerParameters=a=1,b=2`.
    fn number(&self, name: &str) -> Option<usize> {
        let name = format!("{name}=");
        let mut settings = self.0.split(['\n', ',']);
        settings.find_map(|setting| setting.rsplit_once(&name)?.1.parse().ok())
    }

    /// The most tasks that the cluster takes in one array.
    pub fn array_limit(&self) -> Result<usize, Diagnostic> {
        let mut limit = self.number("MaxArraySize").unwrap_or(USUAL_ARRAY_SIZE).min(MOST_TASKS);
        if let Some(tasks) = self.number("max_array_tasks") {
            limit = limit.min(tasks);
        }
        // Each task counts as a job, and other users need some too.
        if let Some(jobs) = self.number("MaxJobCount") {
            limit = limit.min(jobs.div_ceil(2));
        }
        if limit == 0 {
            return Err(Diagnostic::error("this cluster takes no job arrays")
                .note("submit one job for each `--shard`, and join them with `weave merge`"));
        }
        Ok(limit)
    }

    /// Whether the cluster shares memory out, or limits a job that asks for none. One that does neither may
    /// not know the memory of its nodes, and then refuses any request.
    pub fn counts_memory(&self) -> bool {
        let resources = self.0.lines().find_map(|line| line.strip_prefix("SelectTypeParameters="));
        let has_default = |name| self.number(name).is_some_and(|megabytes| megabytes > 0);
        resources.is_none_or(|resources| resources.to_uppercase().contains("MEMORY"))
            || has_default("DefMemPerCPU")
            || has_default("DefMemPerNode")
    }
}

pub fn cores(cluster: Option<&str>) -> Result<usize, Diagnostic> {
    let flags = ["--noheader", "--format=%C"].map(String::from);
    ask("sinfo", cluster_flag(cluster).into_iter().chain(flags)).map(|counts| sum_cores(&counts))
}

/// A line has the cores that are allocated, idle and other, and then all of them.
fn sum_cores(counts: &str) -> usize {
    let all = counts.lines().filter_map(|line| line.rsplit('/').next()?.parse::<usize>().ok());
    all.sum::<usize>().clamp(1, MOST_TASKS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_holds() {
        let limit = |printed| Config::parse(printed).array_limit().ok();
        assert_eq!(limit(""), Some(1001));
        assert_eq!(limit("MaxArraySize = 50\nMaxJobCount = 10000"), Some(50));
        assert_eq!(limit("MaxArraySize = 50\nMaxJobCount = 21"), Some(11));
        assert_eq!(limit("SchedulerParameters = max_array_tasks=7,bf_window=9"), Some(7));
        assert_eq!(limit("MaxArraySize = 0"), None);
    }

    #[test]
    fn memory_counts_where_it_is_shared_out_or_limited() {
        let counts = |printed| Config::parse(printed).counts_memory();
        assert!(counts("SelectTypeParameters = CR_CORE_MEMORY,CR_LLN"));
        assert!(counts("DefMemPerCPU = 500\nSelectTypeParameters = CR_CPU"));
        assert!(!counts("DefMemPerNode = UNLIMITED\nSelectTypeParameters = CR_CPU"));
        assert!(!counts("SelectTypeParameters = NONE"));
    }

    #[test]
    fn cores_are_summed() {
        assert_eq!(sum_cores("CLUSTER: a\n1/3/0/4\n0/8/0/8"), 12);
        assert_eq!(sum_cores(""), 1);
    }
}
