//! What the failures of a campaign share: counts by factor, tests that tell them from the passes, and
//! clusters of their counterexamples.

mod answer;
mod clusters;
mod column;
mod derived;
mod distance;
mod events;
mod linkage;
mod query;
mod ranking;
mod table;
mod tally;
#[cfg(test)]
mod tests;

pub use answer::Survey;
pub use clusters::{Cluster, Clustering, Cut, Tree};
pub use column::{Column, Role};
pub use derived::{Derived, derive};
pub use events::Likeness;
pub use query::{Axes, ClusterQuery, ListQuery, Query, RUNS_A_PAGE, RunList};
pub use ranking::{Test, best_tests};
pub use table::{Status, SurveyedRun, Table};
pub use tally::{Overview, Tally};
