//! The folder that `weave tests` fills with programs.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::disk::start_of;
use crate::source::{Diagnostic, File};
use crate::temporary::Temporary;
use crate::testcases::{Programs, Suite};

const LIST_FILE: &str = "tests.jsonl";
const PREFIX: &str = "test-";

/// `.c` for `test.c.j2` and for `test.c`.
pub fn extension(template: &File) -> String {
    let path = &template.path;
    let is_jinja = path.extension().is_some_and(|end| {
        ["j2", "jinja", "jinja2", "tmpl", "in"].iter().any(|known| end == *known)
    });
    let own = if is_jinja { path.with_extension("") } else { path.clone() };
    own.extension().map(|end| format!(".{}", end.display())).unwrap_or_default()
}

/// Replaces the programs of an earlier run, and nothing else. The list goes first and comes last, so a
/// folder that has one is whole. Gives the number of programs.
pub fn write_folder(
    folder: &Path,
    extension: &str,
    suite: &Suite,
    programs: &Programs<'_>,
    per_file: usize,
) -> Result<usize, Diagnostic> {
    let unwritable = |error: io::Error| {
        Diagnostic::error(format!("cannot write `{}`: {error}", folder.display()))
    };
    let (list, name) =
        (folder.join(LIST_FILE), |number: usize| format!("{PREFIX}{:06}{extension}", number + 1));
    let is_program = |name: &str| {
        name.strip_prefix(PREFIX)
            .and_then(|rest| rest.strip_suffix(extension))
            .is_some_and(|number| number.len() >= 6 && number.parse::<u32>().is_ok())
    };
    programs.render(0..1)?;
    let folder = &PathBuf::from_iter(folder.components());
    // A new folder is filled beside its place, and needs only one renaming.
    let is_new = folder.file_name().is_some() && folder.symlink_metadata().is_err();
    let site = if is_new { Path::new(".").join(folder).with_file_name("") } else { folder.into() };
    fs::create_dir_all(&site).map_err(unwritable)?;
    let entries: Vec<_> = match is_new {
        true => Vec::new(),
        false => fs::read_dir(folder).and_then(Iterator::collect).map_err(unwritable)?,
    };
    let earlier = Vec::from_iter(
        entries
            .iter()
            .filter(|entry: &&fs::DirEntry| entry.file_name().to_str().is_some_and(is_program))
            .map(fs::DirEntry::path),
    );
    let is_own =
        start_of(&list, 32).is_ok_and(|start| start.starts_with(b"{\"case\":1,\"setup\":"));
    if let Some(other) = earlier.first().or(list.exists().then_some(&list)).filter(|_| !is_own) {
        return Err(Diagnostic::error(format!(
            "`{}` is in the way, and `weave tests` did not write it",
            other.display()
        )));
    }
    let (staging, files) =
        (Temporary::inside(&site).map_err(unwritable)?, suite.count().div_ceil(per_file));
    let write_list = || {
        let mut file = io::BufWriter::new(fs::File::create(staging.path().join(LIST_FILE))?);
        (0..suite.count())
            .try_for_each(|case| file.write_all(suite.json_line(case).as_bytes()))
            .and_then(|()| file.flush())
    };
    let write_program = |number: usize| {
        let text = programs
            .render(number * per_file..suite.count().min((number + 1).saturating_mul(per_file)))?;
        let written = if super::interrupt::CANCEL.is_cancelled() {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            fs::write(staging.path().join(name(number)), text)
        };
        written.map_err(unwritable)
    };
    let (listed, written) =
        rayon::join(write_list, || (0..files).into_par_iter().try_for_each(write_program));
    written.and(listed.map_err(unwritable))?;
    let commit = || {
        if is_new {
            return fs::rename(staging.path(), folder);
        }
        is_own.then_some(&list).into_iter().chain(&earlier).try_for_each(fs::remove_file)?;
        (0..files)
            .map(name)
            .chain([LIST_FILE.into()])
            .try_for_each(|name| fs::rename(staging.path().join(&name), folder.join(name)))
    };
    commit().map(|()| files).map_err(unwritable)
}
