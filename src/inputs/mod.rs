//! Reads a model and its aspects, and matches them.
//!
//! [`read`] is the one function that does so, for the command line, a campaign, the editor and the
//! fuzzer. It does no I/O. A [`Session`] gives it files from the disk, and weaves what it has read.

mod mistakes;
mod read;
mod session;

use std::path::PathBuf;

pub use mistakes::mistakes;
pub use read::{Earlier, Request, read};
pub use session::{Matched, Session};

use crate::lint::Rule;
use crate::promela::preprocess::Options;

/// What `-D`, `-U`, `-I`, `-P` and `--allow` set.
#[derive(Clone, Default)]
pub struct Settings {
    pub preprocessor: Options,
    pub parameters: Vec<(String, String)>,
    pub allowed: Vec<Rule>,
}

/// The files of one weave.
#[derive(Clone)]
pub struct Inputs {
    /// This is Promela, an XML tree, or `-` for standard input.
    pub model: PathBuf,
    pub aspects: Vec<PathBuf>,
    pub settings: Settings,
    /// If they are those of a cell, this has its file, and the text of the aspect that its settings make.
    pub suite: Option<(PathBuf, Option<String>)>,
}

impl Inputs {
    pub fn of_model(model: PathBuf) -> Self {
        Self { model, aspects: Vec::new(), settings: Settings::default(), suite: None }
    }
}
