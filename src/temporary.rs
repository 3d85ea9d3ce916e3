//! Temporary folders, and the clearing of those that a killed run has left.
//!
//! Each scratch file and each draft of an output lies in a [`Temporary`] folder, or is such a file itself.
//! Its owner holds a lock on that, which the system releases however the owner ends. So what has such a name
//! and no lock is left over, and the next run that works in the same place removes it.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

/// The name has a digest of the host's, as a lock on a shared file system may not be seen from other hosts.
static PREFIX: LazyLock<String> = LazyLock::new(|| {
    let digest = Sha256::digest(host_name());
    let host = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
    format!("weave-tmp-{host:08x}-")
});

/// The places that this process has cleared. It lists each only once.
static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The folders of this process that exist now.
static LIVE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static COMMITS: Mutex<()> = Mutex::new(());

/// A folder or a file that is removed when it is dropped, or else by a later run.
pub struct Temporary {
    path: PathBuf,
    _lock: Option<File>,
}

fn make_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

fn make_file(path: &Path) -> io::Result<()> {
    File::create_new(path).map(drop)
}

fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

impl Temporary {
    /// Makes a folder in the system's temporary folder.
    pub fn scratch() -> io::Result<Self> {
        Self::create(&std::env::temp_dir(), &PREFIX, make_folder)
    }

    /// Makes a hidden folder in `place`, so that drafts can be renamed from it into `place`.
    pub fn inside(place: &Path) -> io::Result<Self> {
        Self::create(place, &format!(".{}", *PREFIX), make_folder)
    }

    /// Makes an empty hidden file in `place`. For one draft, that takes less time than a folder.
    pub fn file_inside(place: &Path) -> io::Result<Self> {
        Self::create(place, &format!(".{}", *PREFIX), make_file)
    }

    fn create(place: &Path, prefix: &str, make: fn(&Path) -> io::Result<()>) -> io::Result<Self> {
        let place = std::path::absolute(Path::new(".").join(place))?;
        clear_leftovers(&place);
        loop {
            let mut builder = tempfile::Builder::new();
            builder.prefix(prefix).disable_cleanup(true);
            let made = builder.make_in(&place, make)?;
            let path = made.path().to_owned();
            // Elsewhere, nothing is cleared, and a lock would keep the owner from writing to a file.
            if !cfg!(unix) {
                return Ok(Self::register(path, None));
            }
            match File::open(&path).and_then(|folder| lock(folder, &path)) {
                Ok(Some(lock)) => return Ok(Self::register(path, Some(lock))),
                // Another run took the folder for a leftover before it was locked, and removes it.
                Ok(None) => {}
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                // Where there are no locks, no other run can take the folder either.
                Err(_) => return Ok(Self::register(path, None)),
            }
        }
    }

    fn register(path: PathBuf, lock: Option<File>) -> Self {
        unpoisoned(&LIVE).insert(path.clone());
        Self { path, _lock: lock }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens a file that [`Self::file_inside`] has made, for writing.
    pub fn open(&self) -> io::Result<File> {
        File::options().write(true).open(&self.path)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        // What stays is a leftover for the next run.
        let _ = remove(&self.path);
        unpoisoned(&LIVE).remove(&self.path);
    }
}

/// Drafts that belong together are renamed into place under this guard. The process is only ended under it
/// too, so that a signal leaves all of them or none.
pub fn hold_commits() -> MutexGuard<'static, ()> {
    unpoisoned(&COMMITS)
}

/// Removes the folders of this process, which is about to end without dropping them.
pub fn remove_all() {
    for path in unpoisoned(&LIVE).iter() {
        let _ = remove(path);
    }
}

/// Locks `file`, which was opened as `path`. Gives `None` if another holds it, or has removed it meanwhile.
pub fn lock(file: File, path: &Path) -> io::Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(error)) => return Err(error),
    }
    let locked = same_file::Handle::from_file(file.try_clone()?)?;
    let is_still_there = same_file::Handle::from_path(path).is_ok_and(|named| named == locked);
    Ok(is_still_there.then_some(file))
}

/// Removes the temporary folders in `place` that belong to this user and to no running `weave`.
pub fn clear_leftovers(place: &Path) {
    if !unpoisoned(&CLEARED).insert(place.to_owned()) {
        return;
    }
    let Ok(entries) = fs::read_dir(place) else { return };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let name = name.to_str().unwrap_or_default();
        if name.strip_prefix('.').unwrap_or(name).starts_with(&*PREFIX) {
            // A leftover that cannot be removed is in nobody's way.
            let _ = remove_if_left(&entry.path());
        }
    }
}

/// Does `work`, and meanwhile clears the system's temporary folder. Listing that can take as long as a
/// check from the cache.
pub fn while_clearing_scratch<T>(work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        // Without the thread, the first scratch folder that is made has the same effect.
        let _ = std::thread::Builder::new()
            .spawn_scoped(scope, || clear_leftovers(&std::env::temp_dir()));
        work()
    })
}

fn remove_if_left(path: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(path)?;
    if (found.is_dir() || found.is_file())
        && is_own(&found)
        && let Some(_lock) = lock(File::open(path)?, path)?
    {
        remove(path)?;
    }
    Ok(())
}

/// Writes a file whole or not at all, and makes its folder if that is missing.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_whole_via(path.parent().unwrap_or(Path::new(".")), path, bytes)
}

/// Like [`write_whole`], but the draft is made in `place`, a folder above `path`. That spares the search for
/// leftovers among the many files beside `path`.
pub fn write_whole_via(place: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let draft = Temporary::file_inside(place)?;
    draft.open()?.write_all(bytes)?;
    match fs::rename(draft.path(), path) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && place != folder => {
            write_whole(path, bytes)
        }
        renamed => renamed,
    }
}

/// Gives a draft its name, unless a file has that name already.
pub fn rename_to_new(draft: &Path, path: &Path) -> io::Result<()> {
    tempfile::TempPath::try_from_path(draft)?.persist_noclobber(path).map_err(|error| error.error)
}

fn unpoisoned<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn host_name() -> Vec<u8> {
    rustix::system::uname().nodename().to_bytes().to_vec()
}

#[cfg(not(unix))]
fn host_name() -> Vec<u8> {
    Vec::new()
}

#[cfg(unix)]
fn is_own(found: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(found) == rustix::process::geteuid().as_raw()
}

#[cfg(not(unix))]
fn is_own(_: &fs::Metadata) -> bool {
    false
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_folders_that_nobody_holds_are_cleared() {
        let place = tempfile::tempdir().unwrap();
        let named = |name: &str| place.path().join(name.replace('*', &PREFIX));
        let left = ["*a", ".*b"];
        let others = ["*held", "weave-results", ".weave", "weave-tmp-elsewhere-c"];
        for name in left.iter().chain(&others) {
            fs::create_dir(named(name)).unwrap();
            fs::write(named(name).join("pan.c"), "").unwrap();
        }
        fs::write(named(".*draft"), "").unwrap();
        std::os::unix::fs::symlink(named("weave-results"), named("*link")).unwrap();
        let held = File::open(named("*held")).unwrap();
        held.lock().unwrap();

        let own = Temporary::inside(place.path()).unwrap();

        for name in left.into_iter().chain([".*draft"]) {
            assert!(!named(name).exists(), "{name}");
        }
        for name in others.iter().chain(&["*link"]) {
            assert!(named(name).join("pan.c").exists(), "{name}");
        }
        for own in [own, Temporary::file_inside(place.path()).unwrap()] {
            remove_if_left(own.path()).unwrap();
            assert!(own.path().exists());
        }
    }

    #[test]
    fn a_file_that_was_replaced_before_the_lock_is_not_held() {
        let place = tempfile::tempdir().unwrap();
        let path = place.path().join("lock");
        let first = File::create(&path).unwrap();
        fs::remove_file(&path).unwrap();
        let second = File::create(&path).unwrap();

        assert!(lock(first, &path).unwrap().is_none());
        assert!(lock(second, &path).unwrap().is_some());
    }
}
