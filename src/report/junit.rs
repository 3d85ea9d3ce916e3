//! JUnit XML: a test case for each run. A search that was cut short is an error, so that no CI passes it.

use super::markup;
use super::text::{explanation, verdict_text};
use crate::campaign::{Case, Standing, judge};

const SUITE: &str = "<testsuite name=\"weave\"";

/// Whether a file that starts like this is such a report.
pub fn is_junit(start: &[u8]) -> bool {
    start.starts_with(b"<?xml") && memchr::memmem::find(start, SUITE.as_bytes()).is_some()
}

pub fn junit(cases: &[Case]) -> String {
    let (mut body, mut seconds) = (String::new(), 0.0);
    let standings: Vec<Standing> =
        cases.iter().flat_map(judge).map(|(_, standing)| standing).collect();
    let runs = cases.iter().flat_map(|case| case.runs.iter().map(move |run| (case, run)));
    for ((case, run), standing) in runs.zip(&standings) {
        let name = run
            .search
            .as_ref()
            .map_or(case.title.to_string(), |search| format!("{}: {search}", case.title));
        body += &format!(
            "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3}\"",
            markup(&case.title.model),
            markup(&name),
            run.seconds
        );
        seconds += run.seconds;
        let tag = match standing {
            Standing::AsExpected => {
                body += "/>\n";
                continue;
            }
            Standing::Unexpected => "failure",
            Standing::Incomplete | Standing::Error => "error",
        };
        let (message, details) =
            (markup(&verdict_text(run)), markup(&explanation(case, run)).replace("&#10;", "\n"));
        body += &format!(
            ">\n      <{tag} type=\"{}\" message=\"{message}\">{details}</{tag}>\n    </testcase>\n",
            run.outcome.verdict.word()
        );
    }
    let count =
        |wanted: &[Standing]| standings.iter().filter(|standing| wanted.contains(standing)).count();
    let (failures, errors) =
        (count(&[Standing::Unexpected]), count(&[Standing::Incomplete, Standing::Error]));
    let totals = format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"",
        standings.len()
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  {SUITE} {totals}>\n{body}  </testsuite>\n</testsuites>\n"
    )
}
