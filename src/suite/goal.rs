//! What must be known of a goal before anything is woven.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Sweep;
use crate::aspect::{Aspects, ItemKind};
use crate::disk::Disk;
use crate::inputs::Settings;
use crate::source::{Diagnostics, Loader, Sources, limits};

pub struct Goal {
    /// There is no file if a model is checked as it is.
    pub path: Option<PathBuf>,
    /// These are the aspects that go with each goal, and then its own file.
    pub aspects: Vec<PathBuf>,
    /// This is what its `model` item names, or that of an import.
    pub model: Option<PathBuf>,
    pub parameters: BTreeSet<String>,
    /// These are its aspects and all that they import.
    pub files: Vec<PathBuf>,
}

impl Goal {
    /// Errors are left for the weave to report.
    fn read(path: Option<&PathBuf>, with: &[PathBuf], disk: Disk) -> Self {
        let sources = Sources::default();
        let aspects: Vec<PathBuf> = with.iter().chain(path).cloned().collect();
        let mut texts = Vec::new();
        for path in &aspects {
            let bytes = disk.read(path, limits::SOURCE_BYTES).unwrap_or_default();
            texts.push(sources.add(path, bytes).content());
        }
        let read = Aspects::read(&sources, &disk, &texts, None, &mut Diagnostics::default());
        let mut parameters = BTreeSet::new();
        for item in read.modules.items() {
            if let ItemKind::Parameter { name, .. } = item.kind {
                parameters.insert(sources.string(name));
            }
        }
        let model = read.model(&sources).map(|path| disk.shorten(&path));
        Self { path: path.cloned(), aspects, model, parameters, files: disk.files_read() }
    }

    /// Gives a swept name one of its values. Tells whether it is a macro, as it is no parameter.
    pub fn set(&self, settings: &mut Settings, name: &str, value: &str) -> bool {
        let is_macro = !self.parameters.contains(name);
        if is_macro {
            Sweep::set_macro(&mut settings.preprocessor, name, value);
        } else {
            settings.parameters.push((name.into(), value.into()));
        }
        is_macro
    }
}

/// Reads each goal once, however many cells have it.
pub struct Goals {
    disk: Disk,
    read: FxHashMap<(Option<PathBuf>, Vec<PathBuf>), Rc<Goal>>,
}

impl Goals {
    pub fn new(disk: &Disk) -> Self {
        Self { disk: disk.fresh(), read: FxHashMap::default() }
    }

    pub fn get(&mut self, path: Option<&PathBuf>, with: &[PathBuf]) -> Rc<Goal> {
        let read = || Rc::new(Goal::read(path, with, self.disk.fresh()));
        self.read.entry((path.cloned(), with.to_vec())).or_insert_with(read).clone()
    }
}
