//! The macros, include folders, parameters and model that a file has from the nearest `weave.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::documents::{Documents, Stamp, identity};
use crate::disk::Disk;
use crate::editor::{Analysis, Settings};
use crate::inputs;
use crate::source::{Diagnostics, Sources, Span};
use crate::suite::{FILE_NAME, Given, SuiteFile};

/// What one suite says about its files.
#[derive(Default)]
struct Digest {
    /// Any other file has the settings at the top.
    top: inputs::Settings,
    /// Each model and aspect has the model and the settings of its first cell that is not skipped.
    of_files: BTreeMap<PathBuf, (PathBuf, inputs::Settings)>,
}

impl Digest {
    /// A suite with an error says nothing.
    fn read(path: &Path, documents: &Documents) -> Option<Self> {
        let ignored = &mut Diagnostics::default();
        let file = SuiteFile::read(
            path,
            &Disk::of(Some(documents.snapshot())),
            &Sources::default(),
            ignored,
        )?;
        let mut digest = Self { top: file.top.settings(), ..Self::default() };
        let mut cells = file.cells(&Given::default(), ignored)?;
        cells.sort_by_key(|cell| cell.is_skipped());
        let mut seen = rustc_hash::FxHashSet::default();
        for cell in &cells {
            for own in cell.goal.aspects.iter().chain([&cell.model]).filter(|own| seen.insert(*own))
            {
                let entry = digest.of_files.entry(identity(own));
                entry.or_insert_with(|| (cell.model.clone(), cell.inputs().settings));
            }
        }
        Some(digest)
    }
}

#[derive(Default)]
pub struct Suites(BTreeMap<PathBuf, (Stamp, Digest)>);

/// The places at which a suite for `path` is looked for, up to the first that has one.
pub fn places(path: &Path) -> Vec<PathBuf> {
    let mut places = Vec::from_iter(path.ancestors().skip(1).map(|folder| folder.join(FILE_NAME)));
    if let Some(nearest) = places.iter().position(|place| place.is_file()) {
        places.truncate(nearest + 1);
    }
    places
}

pub fn nearest(path: &Path) -> Option<PathBuf> {
    places(path).pop().filter(|file| file.is_file())
}

/// A model that a check of a suite takes with these aspects.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Pairing {
    /// The number of that check.
    pub check: usize,
    pub model: PathBuf,
    pub aspects: Vec<PathBuf>,
}

/// A suite with an error has none.
pub fn pairings(path: &Path, documents: &Documents) -> BTreeSet<Pairing> {
    let ignored = &mut Diagnostics::default();
    let disk = Disk::of(Some(documents.snapshot()));
    let Some(file) = SuiteFile::read(path, &disk, &Sources::default(), ignored) else {
        return BTreeSet::new();
    };
    let entries = file.entries();
    let cells = file.cells(&Given::default(), ignored).unwrap_or_default();
    let distinct = BTreeSet::from_iter(
        cells.iter().map(|cell| (&cell.check, &cell.model, &cell.goal.aspects)),
    );
    let pairing = |(check, model, aspects): (&String, &PathBuf, &Vec<PathBuf>)| {
        Some(Pairing {
            check: entries.iter().position(|(name, _)| name == check)?,
            model: identity(model),
            aspects: aspects.iter().map(|aspect| identity(aspect)).collect(),
        })
    };
    distinct.into_iter().filter_map(pairing).collect()
}

/// The errors and the checks of a suite that is open.
pub fn analyse(path: &Path, documents: &Documents) -> Analysis {
    let sources = Sources::default();
    let mut diagnostics = Diagnostics::default();
    let file =
        SuiteFile::read(path, &Disk::of(Some(documents.snapshot())), &sources, &mut diagnostics);
    let mut analysis = Analysis::of_sources(sources);
    if let Some(file) = file {
        analysis.entries = file.entries();
        file.cells(&Given::default(), &mut diagnostics);
    }
    let start =
        analysis.files.first().map(|text| (Span::new(text.start, text.start), String::new()));
    diagnostics.amend(|diagnostic| {
        if diagnostic.labels.is_empty() {
            diagnostic.labels.extend(start.clone());
        }
    });
    analysis.diagnostics = diagnostics.list().to_vec();
    analysis
}

impl Suites {
    /// The editor's own settings go before those of the suite, as flags do.
    pub fn settings(&mut self, path: &Path, own: &Settings, documents: &Documents) -> Settings {
        let Some(file) = nearest(path) else {
            return own.clone();
        };
        let stamp = documents.stamp(&file);
        if self.0.get(&file).is_none_or(|(known, _)| *known != stamp) {
            self.0
                .insert(file.clone(), (stamp, Digest::read(&file, documents).unwrap_or_default()));
        }
        let (_, digest) = &self.0[&file];
        let cell = digest.of_files.get(path);
        let inputs::Settings { preprocessor: mut options, mut parameters, mut allowed } =
            cell.map_or(&digest.top, |(_, settings)| settings).clone();
        let is_own = |name: &str| own.options.macros.iter().any(|flag| flag.name() == name);
        options.replacements.retain(|swept| !is_own(&swept.name));
        options.macros.extend_from_slice(&own.options.macros);
        options.include_folders.splice(0..0, own.options.include_folders.clone());
        parameters.extend_from_slice(&own.parameters);
        let model = cell.map(|(model, _)| model.clone()).or_else(|| own.model.clone());
        allowed.extend_from_slice(&own.allowed);
        Settings { model, options, parameters, allowed }
    }
}
