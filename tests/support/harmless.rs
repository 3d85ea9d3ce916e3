//! Weaves advice that does nothing at every join point that takes it.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{Folder, WEAVE, run_in};

pub const KINDS: [&str; 4] = ["before", "after", "atomic after", "around"];

/// The refusals that `docs/weaving.md` lists for advice that does nothing.
const LISTED: [&str; 4] = [
    "nothing can test for a waiting receiver",
    "a rendezvous send hands control to the receiver",
    "in a never claim, advice must share a step",
    "where it does not count",
];

/// What gets the advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Points {
    Statements,
    MacroCalls,
    Both,
}

pub struct Harmless {
    /// `None` if it would pass a limit of Spin's.
    pub text: Option<Vec<u8>>,
    /// Whether `weave` warned that the model can notice the advice.
    pub is_noticed: bool,
    pub points: usize,
    pub refused: usize,
}

/// The file, line and column of a join point that has refused the advice.
type Place = (String, u64, u64);

fn aspect(kind: &str, points: Points, left_out: &BTreeSet<Place>) -> String {
    let mut text = "pointcut code = proctype() || init() || never()\n".to_owned();
    if points != Points::MacroCalls {
        text += &on_statements(kind, left_out);
    }
    if points != Points::Statements {
        // XPath does not see macro calls, so they are left out by their lines.
        let not_at = |(file, line, _): &Place| format!(" && !(line({line}) && file(\"{file}\"))");
        let left_out = String::from_iter(left_out.iter().map(not_at));
        let code = if kind == "around" { "$proceed" } else { "skip" };
        text +=
            &format!("optional {kind} : macro() && allStmnt(code()){left_out} {{# {code} #}}\n");
    }
    text
}

fn on_statements(kind: &str, left_out: &BTreeSet<Place>) -> String {
    let test = |(_, line, column): &Place| format!("@line={line} and @column={column}");
    let tests = Vec::from_iter(left_out.iter().map(test));
    let left_out = if tests.is_empty() {
        String::new()
    } else {
        format!(" && !xpath(\"/descendant::*[{}]\")", tests.join(" or "))
    };
    // A trace claim runs no code, and a global declaration takes only `around`.
    let (all, code, option) = match kind {
        "around" => ("!option() || label()", "$proceed", ":: $proceed"),
        _ => (
            "!option() && allStmnt(code()) || code() || label() && allStmnt(code())",
            "skip",
            "skip",
        ),
    };
    let options = if kind == "around" { "option()" } else { "option() && allStmnt(code())" };
    format!(
        "optional {kind} : ({all}){left_out} {{# {code} #}}\n\
         optional {kind} : {options}{left_out} {{# {option} #}}\n"
    )
}

/// The error is a refusal that is not listed.
pub fn weave(model: &Path, kind: &str, advised: Points) -> Result<Harmless, String> {
    let (folder, mut left_out, mut points) = (Folder::new(), BTreeSet::new(), None);
    let goal = folder.join("goal.asp");
    let run = |words: &[&str]| {
        let paths = [model.as_os_str(), goal.as_os_str()];
        run_in(folder.path(), WEAVE, words.iter().map(|word| word.as_ref()).chain(paths))
    };
    loop {
        folder.write("goal.asp", aspect(kind, advised, &left_out));
        let woven_at = run(&["list"]).stdout.lines().filter(|line| line.starts_with(' ')).count();
        let points = *points.get_or_insert(woven_at);
        let woven = run(&["--message-format", "json"]);
        let messages: Vec<Value> = woven
            .stderr
            .lines()
            .map(|line| serde_json::from_str(line).map_err(|_| woven.stderr.clone()))
            .collect::<Result<_, _>>()?;
        let is_past_limit = woven.stderr.contains("Spin's limit");
        if woven.status == Some(0) || is_past_limit {
            let (text, is_noticed) = (
                (!is_past_limit).then_some(woven.bytes),
                ["adds a step", "can stop the process"]
                    .iter()
                    .any(|warning| woven.stderr.contains(warning)),
            );
            return Ok(Harmless { text, is_noticed, points, refused: points - woven_at });
        }
        let known = left_out.len();
        for error in messages.iter().filter(|message| message["severity"] == "error") {
            let message = error["message"].as_str().unwrap();
            let point = error["labels"]
                .as_array()
                .unwrap()
                .last()
                .filter(|_| LISTED.iter().any(|listed| message.contains(listed)));
            let point = point.ok_or_else(|| format!("{kind}: {error}"))?;
            let [line, column] = ["line", "column"].map(|name| point[name].as_u64().unwrap());
            let file = Path::new(point["file"].as_str().unwrap()).file_name().unwrap();
            left_out.insert((file.to_string_lossy().into_owned(), line, column));
        }
        if left_out.len() == known {
            return Err(format!("{kind}: {}", woven.stderr));
        }
    }
}
