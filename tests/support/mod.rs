//! Runs the real `weave` and real Spin in scratch folders.

#![allow(dead_code, reason = "each test program uses a part of this")]

pub mod campaign;
pub mod concurrent;
pub mod generate;
pub mod harmless;
pub mod judge;
pub mod lsp;
pub mod messages;
pub mod place;
pub mod protocols;
pub mod script;
pub mod simplifiable;
pub mod spin;
pub mod tally;
pub mod traces;
pub mod twins;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

pub const WEAVE: &str = env!("CARGO_BIN_EXE_weave");

pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            bytes: output.stdout,
        }
    }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// The messages of a run that must end with status 2.
    #[track_caller]
    pub fn refused(self) -> String {
        assert_eq!(self.status, Some(2), "{}{}", self.stdout, self.stderr);
        self.stderr
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn run_in<S: AsRef<OsStr>>(
    folder: &Path,
    program: impl AsRef<OsStr>,
    arguments: impl IntoIterator<Item = S>,
) -> Run {
    let mut command = Command::new(&program);
    // No test may see the user's cache, or another test's.
    command.args(arguments).current_dir(folder).env("WEAVE_CACHE", folder.join("cache"));
    let output = command.stdin(Stdio::null()).output();
    let name = program.as_ref().display();
    output
        .unwrap_or_else(|error| {
            panic!("cannot run `{name}`: {error}; `scripts/test` installs what the tests need")
        })
        .into()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with `model.pml` and `goal.asp`.
    pub fn with(model: impl AsRef<[u8]>, aspect: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write("model.pml", model).write("goal.asp", aspect);
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.join(name).parent().unwrap()).unwrap();
        fs::write(self.join(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.join(name)).unwrap()).into_owned()
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Run {
        run_in(self.path(), program, arguments)
    }

    pub fn weave(&self, arguments: &[&str]) -> Run {
        self.run(WEAVE, arguments)
    }

    /// The exit status of `weave check`, and its runs.
    pub fn check(&self, arguments: &[&str]) -> (i32, Vec<Value>) {
        let run = self.weave(&[&["check", "--json"], arguments].concat());
        (run.status.unwrap(), run.json_lines())
    }

    pub fn weave_with_input(&self, arguments: &[&str], input: &[u8]) -> Run {
        let mut command = Command::new(WEAVE);
        command
            .args(arguments)
            .current_dir(self.path())
            .env("WEAVE_CACHE", self.join("cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

/// `model` woven with `aspect`.
#[track_caller]
pub fn woven(model: &str, aspect: &str) -> String {
    Folder::with(model, aspect).weave(&["model.pml", "goal.asp"]).ok().stdout
}

/// Checks every item on all cores, and fails with all the complaints.
#[track_caller]
pub fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty(), "nothing to check");
    let (queue, complaints) = (Mutex::new(items.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let found: Vec<String> =
                    std::iter::from_fn(next).filter_map(|item| check(item).err()).collect();
                complaints.lock().unwrap().extend(found);
            });
        }
    });
    let complaints = complaints.into_inner().unwrap();
    assert!(
        complaints.is_empty(),
        "{} of {} failed:\n{}",
        complaints.len(),
        items.len(),
        complaints.join("\n")
    );
}

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint()) }
}

/// Whether the tests are to try many inputs, as they do in CI.
pub fn is_thorough() -> bool {
    std::env::var_os("WEAVE_THOROUGH").is_some_and(|value| !value.is_empty())
}

/// A thorough run gets the first `thorough_count` seeds, and any other run a sample of them.
/// `WEAVE_SEEDS` gives others, as in `0..5000`.
pub fn seeds(thorough_count: u64) -> Vec<u64> {
    const SMALLEST_SAMPLE: u64 = 6;
    let sample_count = (thorough_count / 8).max(SMALLEST_SAMPLE).min(thorough_count);
    seeds_up_to(if is_thorough() { thorough_count } else { sample_count })
}

/// The same for a test that needs all of the first `count` seeds to meet each of its kinds of input.
pub fn seeds_up_to(count: u64) -> Vec<u64> {
    let range = std::env::var("WEAVE_SEEDS").unwrap_or(format!("0..{count}"));
    let (first, end) = range.split_once("..").unwrap();
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

/// The folder that an environment variable names.
pub fn folder_from(variable: &str) -> PathBuf {
    let folder = std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable}; see docs/development.md"));
    fs::canonicalize(folder).unwrap_or_else(|error| panic!("{variable}: {error}"))
}

/// The files in a folder and below it, sorted by path.
pub fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path).collect()
}
