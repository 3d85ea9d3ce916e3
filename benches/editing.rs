//! From an edit to fresh diagnostics, beside `spin -a`. `docs/measurements.md` explains the method.

#[path = "../tests/support/lsp.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod lsp;
mod support;

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use lsp::Editor;
use support::{generated, median};

const ASPECT: &str = "model \"model.pml\"\nafter : assign(\"shared\") {# assert(shared < 7) #}\n";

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

fn main() {
    let (in_model, in_aspect) = (("model.pml", "x == "), ("goal.asp", "shared < "));
    for lines in [2_000, 20_000] {
        let (folder, model) = (tempfile::tempdir().unwrap(), generated(lines, lines / 500, 0));
        fs::write(folder.path().join("model.pml"), &model).unwrap();
        let mut editor = Editor::start(folder.path(), serde_json::Value::Null);
        editor.open("model.pml", &model);
        editor.open("goal.asp", ASPECT);
        editor.diagnostics("goal.asp");
        let mut times = [const { Vec::new() }; 4];
        for round in 0..15 {
            let start = Instant::now();
            assert!(
                Command::new("spin")
                    .args(["-a", "model.pml"])
                    .current_dir(&folder)
                    .stdout(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            times[0].push(start.elapsed().as_secs_f64());
            times[1].push(edit(&mut editor, in_model, "model.pml", round));
            times[2].push(edit(&mut editor, in_model, "goal.asp", round + 1));
            times[3].push(edit(&mut editor, in_aspect, "goal.asp", round));
        }
        let [spin, own, dependent, aspect] = times.map(median);
        println!(
            "{lines} lines: spin -a {:.0} ms; model edit {:.2}, until its aspect is checked too {:.2}; aspect edit {:.2}",
            spin * 1e3,
            own / spin,
            dependent / spin,
            aspect / spin
        );
        for (what, target) in [("model", in_model), ("aspect", in_aspect)] {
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
