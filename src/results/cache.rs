//! What outlasts a check: verdicts, so that they are not searched for again, and failures, for `weave replay`.

use std::io;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::Kept;
use crate::source::Diagnostic;
use crate::spin::MODEL_FILE;
use crate::temporary::{Temporary, clear_leftovers, write_whole, write_whole_via};

const KEPT_FILE: &str = "run.json";
/// Holds the folder of the failure that was shown last.
const LAST_FILE: &str = "last";

pub struct Cache {
    /// There is none if the user has no home.
    folder: Option<PathBuf>,
    failures: Option<PathBuf>,
    /// The user has named the folder for failures.
    pub keeps_apart: bool,
}

pub fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part.len().to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// It tells whether a file has changed, for which fewer digits will do.
pub fn file_digest(bytes: &[u8]) -> String {
    digest(&[bytes])[..16].to_owned()
}

impl Cache {
    /// The folder that `WEAVE_CACHE` names, or else one in the user's cache.
    pub fn usual_folder() -> Option<PathBuf> {
        let named = env::var_os("WEAVE_CACHE").map(PathBuf::from);
        named.or_else(|| Some(dirs::cache_dir()?.join("weave")))
    }

    /// The cache in its usual folder. Failures go into `keep`, or else into the cache.
    pub fn new(keep: Option<&Path>) -> Self {
        Self::at(Self::usual_folder(), keep.map(Path::to_owned))
    }

    pub fn at(cache: Option<PathBuf>, keep: Option<PathBuf>) -> Self {
        for place in cache.iter().chain(&keep) {
            clear_leftovers(place);
        }
        let keeps_apart = keep.is_some();
        let failures = keep.or_else(|| Some(cache.as_ref()?.join("failures")));
        Self { folder: cache, failures, keeps_apart }
    }

    fn verdict_path(&self, key: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("verdicts").join(key))
    }

    /// An entry is a digest of its key and its text, and then that text. One that is damaged is passed over.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let entry = fs::read_to_string(self.verdict_path(key)?).ok()?;
        let (seal, text) = entry.split_once('\n')?;
        serde_json::from_str(text)
            .ok()
            .filter(|_| seal == digest(&[key.as_bytes(), text.as_bytes()]))
    }

    /// A cache that cannot be written only costs time.
    pub fn remember(&self, key: &str, result: &impl Serialize) -> Option<()> {
        let text = serde_json::to_string(result).ok()?;
        write_whole_via(
            self.folder.as_ref()?,
            &self.verdict_path(key)?,
            format!("{}\n{text}", digest(&[key.as_bytes(), text.as_bytes()])).as_bytes(),
        )
        .ok()
    }

    /// Gives the folder.
    pub fn keep(&self, kept: &Kept, woven: &[u8], trail: &str) -> io::Result<PathBuf> {
        let record = serde_json::to_vec(kept)?;
        let failures = self.failures.as_ref().ok_or_else(|| io::Error::other("no home folder"))?;
        let folder = failures.join(&digest(&[&record, woven])[..10]);
        if fs::read(folder.join(KEPT_FILE)).is_ok_and(|known| known == record) {
            return Ok(folder);
        }
        let trail_file = format!("{MODEL_FILE}.trail");
        // The record goes last, so a folder that has one is whole.
        let files = [(MODEL_FILE, woven), (&trail_file, trail.as_bytes()), (KEPT_FILE, &record)];
        let place = match &self.folder {
            Some(cache) if *failures == cache.join("failures") => cache,
            _ => failures,
        };
        if !failures.exists() {
            fs::create_dir_all(failures)?;
        }
        let draft = Temporary::inside(place)?;
        for (name, bytes) in files {
            fs::write(draft.path().join(name), bytes)?;
        }
        // A folder that is there already, but damaged, gets its files one by one.
        if fs::rename(draft.path(), &folder).is_err() {
            for (name, bytes) in files {
                write_whole_via(place, &folder.join(name), bytes)?;
            }
        }
        Ok(folder)
    }

    pub fn note_last(&self, folder: &Path) -> Option<()> {
        write_whole(
            &self.folder.as_ref()?.join(LAST_FILE),
            std::path::absolute(folder).ok()?.to_str()?.as_bytes(),
        )
        .ok()
    }

    /// What `weave replay` is to be given for a kept folder.
    pub fn short_name<'a>(&self, folder: &'a Path) -> &'a Path {
        self.folder
            .as_ref()
            .and_then(|cache| folder.strip_prefix(cache.join("failures")).ok())
            .unwrap_or(folder)
    }

    /// The failure in a folder, or with an id, or else the last. Also gives its folder.
    pub fn open(&self, name: Option<&Path>) -> Result<(Kept, PathBuf), Diagnostic> {
        let last =
            || fs::read_to_string(self.folder.as_ref()?.join(LAST_FILE)).ok().map(PathBuf::from);
        let by_name = |name: &Path| {
            self.failures
                .as_ref()
                .map(|failures| failures.join(name))
                .filter(|_| !name.exists())
                .unwrap_or(name.to_owned())
        };
        let none = || {
            Diagnostic::error("no failure is kept yet")
                .note("`weave check` keeps each that it finds")
        };
        let folder = name.map(by_name).or_else(last).ok_or_else(none)?;
        let path = folder.join(KEPT_FILE);
        let unreadable = |reason: String| {
            Diagnostic::error(format!(
                "cannot read the kept failure `{}`: {reason}",
                name.unwrap_or(&folder).display()
            ))
        };
        let bytes = fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        let record: serde_json::Value =
            serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
        if record["version"].as_u64().is_some_and(|version| version > Kept::VERSION.into()) {
            return Err(unreadable("a newer `weave` wrote it".into()));
        }
        let mut kept: Kept =
            serde_json::from_value(record).map_err(|error| unreadable(error.to_string()))?;
        kept.complete();
        Ok((kept, folder))
    }
}
