//! The folder that `weave tests` fills with programs.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::TestSuite;
use super::programs::Programs;
use crate::cancel::Cancel;
use crate::disk::{Disk, start_of};
use crate::source::{Diagnostic, File, Sources, has_extension, limits};
use crate::temporary::{self, Temporary};

const LIST_FILE: &str = "tests.jsonl";
/// The list has this name while the programs are replaced. If that is cut short, it tells the next run that
/// the programs are its own.
const UNFINISHED_LIST_FILE: &str = ".weave-tests.jsonl";
const LIST_START: &[u8] = b"{\"case\":1,\"setup\":";

/// Each has its name, the name that it has as a file, and its text.
const BUILT_IN: [(&str, &str, &str); 3] = [
    ("c", "test.c", include_str!("../../templates/test.c.j2")),
    ("pytest", "test.py", include_str!("../../templates/test.py.j2")),
    ("rust", "test.rs", include_str!("../../templates/test.rs.j2")),
];

pub struct Template<'a> {
    file: &'a File,
    /// The name of each program starts with this.
    prefix: &'static str,
}

impl<'a> Template<'a> {
    /// A file takes the place of a built-in template with its name.
    pub fn load(sources: &'a Sources, disk: &Disk, name: &Path) -> Result<Self, Diagnostic> {
        match BUILT_IN.iter().find(|(own, ..)| name == Path::new(own) && !name.is_file()) {
            Some((own, file, text)) => {
                // pytest collects only files with such names.
                let prefix = if *own == "pytest" { "test_" } else { "test-" };
                Ok(Self { file: sources.add(Path::new(file), (*text).into()), prefix })
            }
            None => {
                let file = disk.load(sources, name, limits::SOURCE_BYTES);
                let hint = "the built-in templates are `c`, `pytest` and `rust`";
                Ok(Self { file: file.map_err(|error| error.note(hint))?, prefix: "test-" })
            }
        }
    }
}

struct Folder {
    path: PathBuf,
    prefix: &'static str,
    /// This is `.c` for the templates `test.c.j2` and `test.c`.
    extension: String,
    /// The folder does not exist yet, so it is filled beside its place and needs only one renaming.
    is_new: bool,
}

impl Folder {
    fn new(path: &Path, template: &Template<'_>) -> Self {
        let mut program = template.file.path.to_owned();
        if has_extension(&program, &["j2", "jinja", "jinja2", "tmpl", "in"]) {
            program.set_extension("");
        }
        let extension = program.extension().map(|end| format!(".{}", end.display()));
        let path = PathBuf::from_iter(path.components());
        let is_new = path.file_name().is_some() && path.symlink_metadata().is_err();
        Self { path, prefix: template.prefix, extension: extension.unwrap_or_default(), is_new }
    }

    fn program_name(&self, index: usize) -> String {
        format!("{}{:06}{}", self.prefix, index + 1, self.extension)
    }

    fn is_program(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let number =
            name.strip_prefix(self.prefix).and_then(|rest| rest.strip_suffix(&self.extension));
        number.is_some_and(|number| number.len() >= 6 && number.parse::<u32>().is_ok())
    }

    /// The files that would be replaced. The list is the last.
    fn earlier_files(&self) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        if self.is_new {
            return Ok(files);
        }
        for entry in fs::read_dir(&self.path)? {
            let path = entry?.path();
            if self.is_program(&path) {
                files.push(path);
            }
        }
        let list = self.path.join(LIST_FILE);
        if list.exists() {
            files.push(list);
        }
        Ok(files)
    }

    fn has_own_list(&self) -> bool {
        [LIST_FILE, UNFINISHED_LIST_FILE].iter().any(|name| {
            let start = start_of(&self.path.join(name), LIST_START.len());
            start.is_ok_and(|start| start.starts_with(LIST_START))
        })
    }

    fn staging(&self) -> io::Result<Temporary> {
        let mut place = self.path.clone();
        if self.is_new {
            place = Path::new(".").join(&self.path).with_file_name("");
        }
        fs::create_dir_all(&place)?;
        Temporary::inside(&place)
    }

    /// The old list goes first and the new one comes last, so a folder that has one is whole.
    fn commit(&self, staging: &Path, earlier: &[PathBuf], programs: usize) -> io::Result<()> {
        let _commit = temporary::hold_commits();
        if self.is_new {
            return fs::rename(staging, &self.path);
        }
        let unfinished = self.path.join(UNFINISHED_LIST_FILE);
        fs::rename(staging.join(LIST_FILE), &unfinished)?;
        for file in earlier.iter().rev() {
            fs::remove_file(file)?;
        }
        for name in (0..programs).map(|index| self.program_name(index)) {
            fs::rename(staging.join(&name), self.path.join(name))?;
        }
        fs::rename(unfinished, self.path.join(LIST_FILE))
    }
}

fn write_list(path: &Path, suite: &TestSuite, cancel: &Cancel) -> io::Result<()> {
    let mut file = io::BufWriter::new(fs::File::create(path)?);
    for case in 0..suite.count() {
        if cancel.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        file.write_all(suite.json_line(case).as_bytes())?;
    }
    file.flush()
}

/// Replaces the programs of an earlier run in the folder at `path`, and nothing else. Each program has
/// at most `per_file` cases. Gives the number of programs.
pub fn write_programs(
    suite: &TestSuite,
    sources: &Sources,
    template: &Template<'_>,
    path: &Path,
    per_file: usize,
    cancel: &Cancel,
) -> Result<usize, Diagnostic> {
    let unwritable =
        |error: io::Error| Diagnostic::error(format!("cannot write `{}`: {error}", path.display()));
    let text = sources.string(template.file.content());
    let programs = Programs::new(template.file, &text, suite)?;
    // A mistake in the template is found before any folder is made.
    programs.render(0..1)?;
    let folder = Folder::new(path, template);
    let earlier = folder.earlier_files().map_err(unwritable)?;
    if let Some(other) = earlier.first()
        && !folder.has_own_list()
    {
        return Err(Diagnostic::error(format!(
            "`{}` is in the way, and `weave tests` did not write it",
            other.display()
        )));
    }

    let staging = folder.staging().map_err(unwritable)?;
    let ranges = suite.programs(per_file);
    let count = ranges.len();
    let write_program = |index: usize| {
        cancel.check()?;
        let text = programs.render(ranges[index].clone())?;
        fs::write(staging.path().join(folder.program_name(index)), text).map_err(unwritable)
    };
    let (listed, written) = rayon::join(
        || write_list(&staging.path().join(LIST_FILE), suite, cancel),
        || (0..count).into_par_iter().try_for_each(write_program),
    );
    written?;
    listed.map_err(unwritable)?;
    cancel.check()?;
    folder.commit(staging.path(), &earlier, count).map_err(unwritable)?;
    Ok(count)
}
