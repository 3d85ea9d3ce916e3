//! The models of the corpus, and what plain Spin makes of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::support::spin::Verifier;
use crate::support::{Run, WEAVE, check_all, files_under, folder_from, run_in};

/// What a safety search of plain Spin has counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figures {
    pub states: u64,
    pub errors: u64,
}

pub struct Model {
    pub path: PathBuf,
    pub is_accepted: bool,
    pub figures: Option<Figures>,
}

pub static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let mut models = in_manifest();
    models.extend(in_table(&folder_from("WEAVE_SHARED").join("reports"), "EXPECT.tsv"));
    models.extend(spins_examples());
    models
});

pub fn corpus() -> PathBuf {
    folder_from("WEAVE_SHARED").join("corpus")
}

pub fn in_manifest() -> Vec<Model> {
    in_table(&corpus(), "MANIFEST.tsv")
}

fn in_table(folder: &Path, table: &str) -> Vec<Model> {
    let text = fs::read_to_string(folder.join(table)).unwrap();
    let mut rows = text.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap();
    let column = |name| header.iter().position(|known| *known == name).unwrap();
    let model = |cells: Vec<&str>| {
        let figures = match (cells[column("states")].parse(), cells[column("errors")].parse()) {
            (Ok(states), Ok(errors)) => Some(Figures { states, errors }),
            _ => None,
        };
        let path = folder.join(cells[0]);
        Model { path, is_accepted: cells[column("spin")] == "accepts", figures }
    };
    rows.map(model).collect()
}

fn spins_examples() -> Vec<Model> {
    let mut models = Vec::new();
    for path in files_under(folder_from("SPIN_EXAMPLES")) {
        if path.extension().is_some_and(|extension| extension == "pml") {
            let arguments = ["-std=gnu99", "-E", "-xc", path.to_str().unwrap()];
            let preprocessed = run_in(path.parent().unwrap(), "gcc", arguments);
            let is_accepted = Verifier::generate(preprocessed.bytes).is_ok();
            models.push(Model { path, is_accepted, figures: None });
        }
    }
    assert!(models.iter().any(|model| model.is_accepted), "Spin accepts none of SPIN_EXAMPLES");
    models
}

/// Checks each of these models, and names it in the complaint.
pub fn check_each<'m>(
    models: impl IntoIterator<Item = &'m Model>,
    check: impl Fn(&Model) -> Result<(), String> + Sync,
) {
    let models: Vec<&Model> = models.into_iter().collect();
    check_all(&models, |model| {
        check(model).map_err(|complaint| format!("{}: {complaint:.600}", model.path.display()))
    });
    println!("checked {} models", models.len());
}

pub fn check_accepted(check: impl Fn(&Model) -> Result<(), String> + Sync) {
    check_each(MODELS.iter().filter(|model| model.is_accepted), check);
}

/// What a run wrote, or its messages if it failed.
pub fn output(run: Run) -> Result<Vec<u8>, String> {
    if run.status == Some(0) { Ok(run.bytes) } else { Err(run.stderr) }
}

impl Model {
    pub fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }

    pub fn weave(&self, command: &[&str], rest: &[&str]) -> Run {
        let name = format!("./{}", self.name());
        run_in(self.folder(), WEAVE, [command, &[name.as_str()], rest].concat())
    }

    pub fn has_embedded_c(&self) -> bool {
        self.weave(&["xml"], &[]).ok().stdout.contains("<c_")
    }
}

/// The text of a file with `\n` for each line break. For Spin and for editors, a lone CR is one too.
pub fn read_lines(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).replace("\r\n", "\n").replace('\r', "\n")
}
