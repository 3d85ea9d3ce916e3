//! From an edit to fresh diagnostics, beside `spin -a`. `docs/measurements.md` explains the method.

#[path = "../tests/support/lsp.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod lsp;
mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use lsp::Editor;
use serde_json::json;
use support::{generated, median};

const ASPECT: &str = "model \"model.pml\"\nafter : assign(\"shared\") {# assert(shared < 7) #}\n";

const IN_MODEL: (&str, &str) = ("model.pml", "x == ");
const IN_ASPECT: (&str, &str) = ("goal.asp", "shared < ");

/// Changes the digit behind `mark` in one file, and waits for the diagnostics of another.
fn edit(editor: &mut Editor, (name, mark): (&str, &str), awaited: &str, round: usize) -> f64 {
    let (uri, at) = (editor.uri(awaited), editor.texts[name].rfind(mark).unwrap() + mark.len());
    let start = Instant::now();
    editor.edit(name, at..at + 1, &(1 + round % 9).to_string());
    // Diagnostics of another file that stay the same are not sent again, so a reply marks their time.
    if awaited == name {
        while editor.receive()["params"]["uri"] != uri {}
    } else {
        editor.diagnostics(awaited);
    }
    let seconds = start.elapsed().as_secs_f64();
    assert!(editor.diagnostics(awaited).is_empty());
    seconds
}

fn resident_mib(editor: &Editor) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    kib.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
}

/// Starts a search that does not end by itself, and waits until it runs.
fn start_check(editor: &mut Editor) {
    editor.open("endless.pml", "int a, b;\ninit { do :: a++ :: b++ :: a + b == 7 od }\n");
    let command = json!({ "command": "weave.check", "arguments": [editor.uri("endless.pml")] });
    let request = json!({ "jsonrpc": "2.0", "id": "check", "method": "workspace/executeCommand", "params": command });
    editor.send(&request.to_string());
    while editor.receive()["params"]["value"]["kind"] != "report" {}
}

fn cancel_check(editor: &mut Editor) {
    editor.notify("$/cancelRequest", json!({ "id": "check" }));
    assert!(editor.next_reply()["error"].is_object(), "the check ended too early");
}

/// The median time of each kind of edit, in words, as shares of `spin -a` while nothing else runs.
fn time_edits(editor: &mut Editor, spin: f64) -> String {
    let mut times = [const { Vec::new() }; 3];
    for round in 0..15 {
        times[0].push(edit(editor, IN_MODEL, "model.pml", round));
        times[1].push(edit(editor, IN_MODEL, "goal.asp", round + 1));
        times[2].push(edit(editor, IN_ASPECT, "goal.asp", round));
    }
    let [own, dependent, aspect] = times.map(|times| median(times) / spin);
    format!(
        "model edit {own:.2}, until its aspect is checked too {dependent:.2}; aspect edit {aspect:.2}"
    )
}

fn time_spin(folder: &Path) -> f64 {
    let mut spin = Command::new("spin");
    spin.args(["-a", "model.pml"]).current_dir(folder).stdout(Stdio::null());
    let seconds = |_| {
        let start = Instant::now();
        assert!(spin.status().unwrap().success());
        start.elapsed().as_secs_f64()
    };
    median((0..15).map(seconds).collect())
}

fn main() {
    for lines in [2_000, 20_000] {
        let (folder, model) = (tempfile::tempdir().unwrap(), generated(lines, lines / 500, 0));
        fs::write(folder.path().join("model.pml"), &model).unwrap();
        let mut editor = Editor::start(folder.path(), serde_json::Value::Null);
        editor.open("model.pml", &model);
        editor.open("goal.asp", ASPECT);
        editor.diagnostics("goal.asp");
        let spin = time_spin(folder.path());
        println!("{lines} lines: spin -a {:.0} ms; {}", spin * 1e3, time_edits(&mut editor, spin));
        start_check(&mut editor);
        println!("  while a check runs: {}", time_edits(&mut editor, spin));
        cancel_check(&mut editor);
        for (what, target) in [("model", IN_MODEL), ("aspect", IN_ASPECT)] {
            let sizes: Vec<f64> = (0..1000)
                .map(|round| (edit(&mut editor, target, target.0, round), resident_mib(&editor)).1)
                .collect();
            println!(
                "  memory after 100 and 1,000 edits of the {what}: {:.1} and {:.1} MiB",
                sizes[99], sizes[999]
            );
        }
    }
}
