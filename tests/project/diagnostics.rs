//! A snapshot of every message, under the input that causes it.
//!
//! The lines of the scripts in `tests/diagnostics`:
//!
//! - `== NAME: TEXT` writes a file. One in `bin` is a program, and first on the path.
//! - `$ ARGUMENTS` runs `weave`, and shows its standard error.
//! - `! LINE` runs a line of the shell, in which `weave` is the program, and shows all that it prints.
//! - `sql NAME: STATEMENTS` changes a database.
//! - Any other line is woven: as an aspect once there is a `model.pml`, and until then as a model. Once
//!   there is a `target.pml`, it is a description.
//!
//! `tests/support/script.rs` has a shorthand for long texts and odd bytes.

use std::fs;
use std::path::Path;

use crate::support::messages::{Phrase, phrases_of_crate};
use crate::support::script::expand;
use crate::support::{Folder, Run, WEAVE, files_under};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A snapshot has this before each line that was printed, and before no line of the script.
const INDENT: &str = "    ";
const MOST_LINES: usize = 60;

/// The folder in which one script runs.
struct Session {
    folder: Folder,
    /// The file that a plain line of the script is written to.
    input: &'static str,
    /// The arguments with which `weave` then reads that file.
    arguments: &'static str,
}

impl Session {
    fn write(&mut self, name: &str, content: &str) {
        self.folder.write(name, expand(content));
        if name.starts_with("bin/") {
            self.folder.run("chmod", &["+x", name]).ok();
        } else if name == "model.pml" {
            self.input = "goal.asp";
            self.arguments = "model.pml goal.asp";
        } else if name == "target.pml" {
            self.input = "a.env";
            self.arguments = "env a.env -o out";
        }
    }

    fn shell(&self, line: &str, arguments: &[&str]) -> Run {
        let programs = Path::new(WEAVE).parent().unwrap().to_str().unwrap();
        let script = format!("PATH=\"$PWD/bin:$0:$PATH\"; {line}");
        self.folder.run("sh", &[&["-c", &script, programs], arguments].concat())
    }

    fn weave(&self, arguments: &str) -> Run {
        self.shell("exec weave \"$@\"", &arguments.split(' ').collect::<Vec<_>>())
    }

    /// Carries out one line of the script, and returns the run if it starts a program.
    fn perform(&mut self, line: &str) -> Option<Run> {
        let named_text = |prefix| line.strip_prefix(prefix)?.split_once(": ");
        if let Some((name, content)) = named_text("== ") {
            self.write(name, content);
            None
        } else if let Some((name, statements)) = named_text("sql ") {
            let database = rusqlite::Connection::open(self.folder.join(name)).unwrap();
            database.execute_batch(statements).unwrap();
            None
        } else if let Some(arguments) = line.strip_prefix("$ ") {
            Some(self.weave(arguments))
        } else if let Some(line) = line.strip_prefix("! ") {
            Some(self.shell(&format!("exec >&2; {line}"), &[]))
        } else {
            self.folder.write(self.input, expand(line));
            Some(self.weave(self.arguments))
        }
    }

    fn show(&self, run: &Run) -> String {
        let printed = run.stderr.replace(self.folder.path().to_str().unwrap(), "FOLDER");
        let mut lines: Vec<&str> =
            printed.lines().filter(|line| !matches!(line.trim(), "" | "|")).collect();
        if lines.len() > MOST_LINES {
            lines.splice(4..lines.len() - 1, ["…"]);
        }
        let status = format!("[status {}]", run.status.unwrap());
        lines.push(&status);
        lines.iter().map(|line| format!("{INDENT}{line}\n")).collect()
    }
}

fn transcript(name: &str) -> String {
    let script = fs::read_to_string(format!("{ROOT}/tests/diagnostics/{name}.txt")).unwrap();
    let mut session = Session { folder: Folder::new(), input: "model.pml", arguments: "model.pml" };
    let mut text = String::new();
    for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with("// ")) {
        text += &format!("{line}\n");
        if let Some(run) = session.perform(line) {
            assert!(!run.stderr.is_empty(), "no message for: {line}");
            text += &format!("{}\n", session.show(&run));
        }
    }
    text
}

/// Makes a test of each script, so that they run in parallel and each can be run alone.
macro_rules! scripts {
    ($($name:ident,)*) => {
        const SCRIPTS: &[&str] = &[$(stringify!($name)),*];
        $(
            #[test]
            fn $name() {
                let name = stringify!($name);
                insta::assert_snapshot!(name, transcript(name), name);
            }
        )*
    };
}

scripts! {
    advice,
    allowing,
    aspect,
    blame,
    campaigns,
    check,
    command_line,
    corrections,
    databases,
    doubtful,
    environments,
    failures,
    generated,
    graphs,
    ids,
    matching,
    optimisations,
    preprocessor,
    promela,
    refusals,
    rejected,
    rules,
    settings,
    stretches,
    suites,
    testcases,
    vacuity,
    watching,
    xml,
}

#[test]
fn every_script_is_run() {
    for path in files_under(format!("{ROOT}/tests/diagnostics")) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(
            SCRIPTS.contains(&name),
            "add `{name}` to `scripts!` in tests/project/diagnostics.rs"
        );
    }
}

/// These modules hold Spin's words, drawings of results and the editor's protocol, which the tests of
/// those features check.
const WITHOUT_DIAGNOSTICS: [&str; 4] = ["src/spin", "src/report", "src/lsp", "src/editor"];

/// The start of each phrase that no script can show, and the reason.
const CANNOT_BE_SHOWN: &[(&str, &str)] = &[
    ("the woven model cannot be read back", "Only a fault of the weaver can cause it."),
    ("of the woven model would have a separator", "Only a fault of the weaver can cause it."),
    ("the condition of this item cannot be turned", "Only a fault of the listing can cause it."),
    ("it has no type", "The grammar gives each declaration a type."),
    ("there is no room for", "It needs a disk that is nearly full."),
    ("comparing one graph with its renumberings", "It comes after 200 million steps."),
];

/// All that the snapshots show of what `weave` printed.
fn printed_in_snapshots() -> String {
    let mut printed = String::new();
    for path in files_under(format!("{ROOT}/tests"))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|own| own == "snap"))
    {
        if path.extension().is_none_or(|extension| extension != "snap") {
            continue;
        }
        let has_script = path.file_name().unwrap().to_str().unwrap().starts_with("diagnostics__");
        for line in fs::read_to_string(path).unwrap().split_inclusive('\n') {
            if !has_script || line.starts_with(INDENT) {
                printed += line;
            }
        }
    }
    printed
}

fn phrases_without_snapshot() -> Vec<Phrase> {
    let printed = printed_in_snapshots();
    let mut phrases = phrases_of_crate(Path::new(ROOT));
    phrases.retain(|phrase| !WITHOUT_DIAGNOSTICS.iter().any(|path| phrase.file.starts_with(path)));
    phrases.retain(|phrase| !printed.contains(&phrase.text));
    phrases
}

#[test]
fn every_message_has_a_snapshot() {
    let mut missing = String::new();
    for Phrase { file, text } in phrases_without_snapshot() {
        if !CANNOT_BE_SHOWN.iter().any(|(start, _)| text.starts_with(start)) {
            missing += &format!("  {}: {text}\n", file.display());
        }
    }
    assert!(
        missing.is_empty(),
        "No snapshot shows these phrases:\n{missing}\n\
         For each, add a line that makes `weave` print it to a script tests/diagnostics/NAME.txt. The \
         top of tests/project/diagnostics.rs explains those lines.\n\
         Then run `INSTA_UPDATE=always cargo test --test project diagnostics::NAME`, and review the change in \
         tests/project/snapshots.\n\
         tests/support/messages.rs tells which strings count as messages."
    );
}

#[test]
fn no_message_is_exempt_without_need() {
    let missing = phrases_without_snapshot();
    for (start, _) in CANNOT_BE_SHOWN {
        assert!(
            missing.iter().any(|phrase| phrase.text.starts_with(start)),
            "`{start}` is gone or has a snapshot, so remove it from CANNOT_BE_SHOWN"
        );
    }
}
