//! Which statements of the model are reached, for a terminal and in the format of LCOV.

use crate::results::Coverage;
use crate::source::counted;
use crate::trace::Statement;
use crate::vacuity::Covered;

pub fn unreached_statements(coverage: &Coverage) -> String {
    let Coverage { statements, whole_cases, missing_cases } = coverage;
    if *whole_cases == 0 {
        return "\ncoverage is not known, as no search has noted the statements of all runs of a case\n".into();
    }
    let unreached = Vec::from_iter(statements.iter().filter(|covered| !covered.has_run));
    let reached = statements.len() - unreached.len();
    let mut text =
        format!("\ncoverage: {reached} of {} reached\n", counted(statements.len(), "statement"));
    for Covered { statement: Statement { file, line, text: own }, .. } in unreached {
        text += &format!("  {file}:{line}: never runs: {own}").replace(char::is_control, " ");
        text.push('\n');
    }
    if *missing_cases > 0 {
        let cases = counted(*missing_cases, "case");
        text +=
            &format!("  this leaves out {cases} without a whole search, which may reach more\n");
    }
    text
}

/// A line counts as run if any of its statements is. Where it has several, each is also a branch.
pub fn lcov(coverage: &Coverage) -> String {
    let mut text = String::new();
    for file in
        coverage.statements.chunk_by(|left, right| left.statement.file == right.statement.file)
    {
        text += &format!("SF:{}\n", file[0].statement.file.replace(char::is_control, " "));
        let lines = Vec::from_iter(
            file.chunk_by(|left, right| left.statement.line == right.statement.line),
        );
        let has_run = |line: &[Covered]| line.iter().any(|covered| covered.has_run);
        let mut branches = Vec::new();
        for line in lines.iter().filter(|line| line.len() > 1) {
            for (index, covered) in line.iter().enumerate() {
                text += &format!(
                    "BRDA:{},0,{index},{}\n",
                    covered.statement.line,
                    u8::from(covered.has_run)
                );
                branches.push(covered.has_run);
            }
        }
        let taken = branches.iter().filter(|has_run| **has_run).count();
        text += &format!("BRF:{}\nBRH:{taken}\n", branches.len());
        for line in &lines {
            text += &format!("DA:{},{}\n", line[0].statement.line, u8::from(has_run(line)));
        }
        let run = lines.iter().filter(|line| has_run(line)).count();
        text += &format!("LF:{}\nLH:{run}\nend_of_record\n", lines.len());
    }
    text
}
