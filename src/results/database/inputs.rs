//! The files that each case was woven from. Once one has changed, the runs of the case are *outdated*:
//! they count as missing, and are kept only in case the same text is woven again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use super::register::name;
use super::{CaseId, Database, Home, from_json, to_json};
use crate::source::Diagnostic;

/// The digest of each file, by its path.
pub type FileDigests = BTreeMap<String, String>;

/// Reads each file once.
pub struct Digests {
    pub home: Home,
    known: FxHashMap<String, Option<String>>,
}

impl Digests {
    pub fn new(home: Home) -> Self {
        Self { home, known: FxHashMap::default() }
    }

    fn of(&mut self, path: &str) -> Option<&String> {
        let file = || Some(self.home.file(path)).filter(|file| file.is_file());
        let digest = || std::fs::read(file()?).ok().map(|bytes| name(&[bytes]));
        self.known.entry(path.into()).or_insert_with(digest).as_ref()
    }

    /// A file that cannot be read from here is taken to be as it was.
    fn has_changed(&mut self, path: &str, old: &str) -> bool {
        self.of(path).is_some_and(|new| new != old)
    }

    pub fn inputs<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) -> FileDigests {
        let input = |path: &Path| {
            let path = self.home.name(path.to_str()?);
            self.of(&path).cloned().map(|digest| (path, digest))
        };
        paths.filter_map(input).collect()
    }
}

fn outdate(sql: &Connection, case: CaseId) -> rusqlite::Result<()> {
    sql.prepare_cached("UPDATE runs SET planned_by = NULL WHERE case_id = ?")?.execute([case])?;
    sql.prepare_cached("UPDATE cases SET is_planned = 0, inputs = '{}' WHERE id = ?")?
        .execute([case])
        .map(drop)
}

pub(super) fn note(sql: &Connection, case: CaseId, inputs: &FileDigests) -> rusqlite::Result<()> {
    let inputs = to_json(inputs);
    if sql
        .prepare_cached("SELECT 1 FROM cases WHERE id = ? AND inputs != ?")?
        .exists(params![case, inputs])?
    {
        outdate(sql, case)?;
    }
    sql.prepare_cached("UPDATE cases SET inputs = ? WHERE id = ?")?
        .execute(params![inputs, case])
        .map(drop)
}

impl Database {
    /// The cases that were woven from a file that is no longer as it was, and the names of those files.
    pub fn changed(
        &self,
        digests: &mut Digests,
    ) -> Result<(Vec<CaseId>, BTreeSet<String>), Diagnostic> {
        self.read(|sql| {
            let mut select = sql
                .prepare("SELECT inputs, json_group_array(id) AS ids FROM cases GROUP BY inputs")?;
            let mut rows = select.query([])?;
            let (mut cases, mut files) = (Vec::new(), BTreeSet::new());
            while let Some(row) = rows.next()? {
                let mut inputs: FileDigests = from_json(row, "inputs")?;
                inputs.retain(|path, old| digests.has_changed(path, old));
                if !inputs.is_empty() {
                    cases.extend(from_json::<Vec<CaseId>>(row, "ids")?);
                    files.extend(inputs.into_keys());
                }
            }
            Ok((cases, files))
        })
    }

    pub fn outdate_changed(&self, digests: &mut Digests) -> Result<(), Diagnostic> {
        let (cases, _) = self.changed(digests)?;
        self.write(|sql| cases.into_iter().try_for_each(|case| outdate(sql, case)))
    }

    /// The path and the digest of each file that a case was woven from.
    fn inputs(&self) -> Result<Vec<(String, String)>, Diagnostic> {
        self.read(|sql| {
            sql.prepare("SELECT DISTINCT key, value FROM (SELECT DISTINCT inputs FROM cases), json_each(inputs)")?
                .query_map([], |row| row.try_into())?
                .collect()
        })
    }

    /// Where the files that its cases were woven from are now.
    pub fn input_files(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        let home = self.home()?;
        Ok(self.inputs()?.iter().map(|(name, _)| home.file(name)).collect())
    }

    /// Adds its inputs to those of other databases. Gives a file that they do not agree on.
    pub fn join_inputs(&self, all: &mut FileDigests) -> Result<Option<String>, Diagnostic> {
        for (path, digest) in self.inputs()? {
            if *all.entry(path.clone()).or_insert_with(|| digest.clone()) != digest {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}
