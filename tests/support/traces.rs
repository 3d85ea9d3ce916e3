//! Holds the trace of a kept failure to what plain Spin shows for the same trail.

use std::collections::BTreeMap;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::tally::Tally;
use super::{require, run_in};

/// Past this many steps, Spin takes too long to print all variables after each.
const MOST_STEPS_WITH_VALUES: usize = 2000;

/// A line of `spin -t -p`, with the globals that Spin prints after it.
#[derive(Debug)]
struct SpinStep {
    depth: u64,
    pid: u64,
    line: u64,
    text: String,
    has_failed: bool,
    globals: BTreeMap<String, String>,
}

fn spin_steps(printed: &str) -> Vec<SpinStep> {
    let step = r"(\d+):\tproc +(\d+) \(\S+\) .*:(\d+) \(state \d+\)[^\t]*\t\[(.*)\]$";
    let step = Regex::new(step).unwrap();
    let global = Regex::new(r"^\t\t([\w.\[\]]+) = (\S+)$").unwrap();
    let mut steps: Vec<SpinStep> = Vec::new();
    let mut has_failed = false;
    for line in printed.lines().take_while(|line| !line.contains("spin: trail ends")) {
        if let Some(found) = step.captures(line) {
            let (_, [depth, pid, number, text]) = found.extract();
            steps.push(SpinStep {
                depth: depth.parse().unwrap(),
                pid: pid.parse().unwrap(),
                line: number.parse().unwrap(),
                text: text.into(),
                has_failed: std::mem::take(&mut has_failed),
                globals: BTreeMap::new(),
            });
        } else if let Some((last, found)) = steps.last_mut().zip(global.captures(line)) {
            last.globals.insert(found[1].into(), found[2].into());
        } else if line.contains("Error: assertion violated") || line.contains("Error: indexing") {
            has_failed = true;
        }
    }
    steps
}

impl SpinStep {
    /// Whether it is one of those that the weaver writes.
    fn may_be_glue(&self) -> bool {
        ["((1==1))", "(1)", "else", "break"].contains(&&*self.text)
            || self.text.starts_with("goto ")
            || self.text.split(" = ").next().is_some_and(|target| target.contains("_w"))
    }

    /// Whether the step of the trace is of this process and this kind. A macro hides the kind.
    fn fits(&self, step: &Value) -> bool {
        let text = step["text"].as_str().unwrap();
        let word = text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
        let has_keyword = ["assert", "printf", "printm", "else", "goto"].contains(&word);
        // A model can `#define printf` as `skip`.
        let is_defined_away = word == "printf" && self.text == "(1)";
        let is_frame = ["IF", "DO", "sub-sequence", "ATOMIC"].contains(&&*self.text);
        step["pid"] == self.pid
            && (is_frame || !has_keyword || is_defined_away || self.text.starts_with(word))
    }
}

/// Each global that Spin shows to change is among the changes, and each of those has Spin's value.
fn compare_values(
    before: &SpinStep,
    after: &SpinStep,
    step: &Value,
    tally: &Tally,
) -> Result<(), String> {
    let pairs = step["changes"].as_array().unwrap().iter();
    let changes = BTreeMap::from_iter(pairs.map(|pair| (pair[0].as_str(), pair[1].as_str())));
    for (name, value) in &after.globals {
        let has_changed = before.globals.get(name).is_some_and(|earlier| earlier != value);
        tally.add("changed globals", has_changed.into());
        let is_right = match changes.get(&Some(name.as_str())) {
            Some(shown) => *shown == Some(value.as_str()),
            None => !has_changed || after.has_failed,
        };
        require(is_right, || format!("Spin has {name} = {value} after {step}"))?;
    }
    Ok(())
}

/// The steps that Spin shows for the trail in `folder`, up to the one that fails.
fn replayed(folder: &Path, record: &Value) -> Vec<SpinStep> {
    let command = record["commands"].as_array().unwrap().last().unwrap().as_str().unwrap();
    let is_short = record["steps"].as_array().unwrap().len() <= MOST_STEPS_WITH_VALUES;
    let command = command.replace("-t -p", if is_short { "-t -p -g -w" } else { "-t -p" });
    let mut steps = spin_steps(&run_in(folder, "sh", ["-c", &command]).stdout);
    let last_depth = steps.last().map(|last| last.depth);
    let failed = steps.iter().position(|step| step.has_failed && Some(step.depth) == last_depth);
    if let Some(failed) = failed.filter(|_| record["reason"] == "assertion") {
        steps.truncate(failed + 1);
    }
    // This is Spin's way out of a choice, and no statement.
    steps.retain(|step| step.text != ".(goto)");
    steps
}

/// `run` is a line of `weave check --json`. Without advice, no step at all may be missing.
pub fn compare(run: &Value, has_advice: bool, tally: &Tally) -> Result<(), String> {
    if run["verdict"] != "fail" {
        tally.note(run["verdict"].as_str().unwrap());
        return Ok(());
    }
    if run["reason"] == "runtime" {
        tally.note("faults at which Spin's simulator does not stop");
        return Ok(());
    }
    let folder = Path::new(run["kept"].as_str().ok_or(format!("there is no trace: {run}"))?);
    let record = std::fs::read(folder.join("run.json")).unwrap();
    let record: Value = serde_json::from_slice(&record).unwrap();
    let expected = replayed(folder, &record);
    // Both are walked from the end, as a long trace has lost its start.
    let mut steps = record["steps"].as_array().unwrap().iter().rev().peekable();
    for (index, own) in expected.iter().enumerate().rev() {
        let may_be_glue = has_advice && own.may_be_glue();
        let Some(step) =
            steps.next_if(|step| own.fits(step) && (!may_be_glue || is_shown(own, step)))
        else {
            let is_omitted = steps.peek().is_none() && record["omitted"] != 0;
            require(may_be_glue || is_omitted, || {
                format!(
                    "Spin has `{}` on line {}, and the trace {:?}",
                    own.text,
                    own.line,
                    steps.peek()
                )
            })?;
            tally.note(if is_omitted { "omitted steps" } else { "steps of the weaver" });
            continue;
        };
        if index > 0 {
            compare_values(&expected[index - 1], own, step, tally)?;
        }
        tally.note("steps");
        // Spin names another line for a declaration, for the end of a loop, and in a `d_step`.
        tally.add("steps on Spin's line", usize::from(step["line"] == own.line));
    }
    require(steps.peek().is_none(), || format!("Spin does not have {:?}", steps.peek()))?;
    tally.note("traces");
    Ok(())
}

/// Whether a step that could be the weaver's is this one of the user's.
fn is_shown(own: &SpinStep, step: &Value) -> bool {
    let text = step["text"].as_str().unwrap();
    match own.text.as_str() {
        "((1==1))" => false,
        "(1)" => ["skip", "true", "1"].contains(&text) || text.ends_with(':'),
        "else" => text == "else" || text.contains(" > "),
        jump if jump.starts_with("goto :b") || jump == "break" => {
            ["break", "(leaves the loop)"].contains(&text)
        }
        jump if jump.starts_with("goto ") => text == jump,
        _ => text.contains("_w") && step["is_advice"] == true,
    }
}
