//! What the tests of campaigns share.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::{Folder, WEAVE};

pub const RTOS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/rtos/rtos.env");
/// 55 cases, of which 28 fail.
pub const BUGGY: [&str; 6] = [RTOS, "-DBUG_RELEASE", "--const", "TN=1..3", "--const", "RN=0..1"];

pub fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The runs without what differs from one search to the next.
pub fn lasting(mut runs: Vec<Value>) -> Vec<Value> {
    for run in &mut runs {
        run.as_object_mut()
            .unwrap()
            .retain(|name, _| !["seconds", "cached", "kept"].contains(&&**name));
        for failure in run["failures"].as_array_mut().unwrap() {
            failure["kept"].take();
        }
    }
    runs
}

impl Folder {
    pub fn start(&self, arguments: &[&str]) -> Child {
        let mut command = Command::new(WEAVE);
        command
            .args(arguments)
            .current_dir(self.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.env("WEAVE_CACHE", self.join("cache")).env("TMPDIR", self.path()).spawn().unwrap()
    }

    /// The one number that a query of `r.db` gives, once there is such a database.
    pub fn ask(&self, query: &str) -> Option<i64> {
        let database =
            Connection::open_with_flags(self.join("r.db"), OpenFlags::SQLITE_OPEN_READ_WRITE);
        database.ok()?.query_row(query, [], |row| row.get(0)).ok()
    }

    pub fn report(&self, arguments: &[&str]) -> Value {
        self.weave(&[&["report", "r.db", "--json"], arguments].concat()).ok().json_lines().remove(0)
    }
}
