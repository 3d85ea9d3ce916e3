//! The models that one file of a suite stands for: the file itself, or its cases.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::run::Campaign;
use super::{Event, Stage};
use crate::disk::start_of;
use crate::environment::manifest::{self, ManifestLine};
use crate::environment::{self, Case, Composed, DescriptionFile, Frame, each_case};
use crate::promela::Store;
use crate::results::Listed;
use crate::source::{Diagnostic, Diagnostics, has_extension, limits};
use crate::suite::{Batch, Sweep};
use crate::workers;

/// A model that has not been read yet.
pub(super) struct NamedModel {
    /// Reports call it by this name.
    pub name: String,
    pub path: PathBuf,
    pub listed: Option<Listed>,
    pub consts: BTreeMap<String, String>,
    /// Whether it also stands for graphs that are isomorphic to its own.
    pub dropped_isomorphic: bool,
    size: OnceCell<usize>,
    /// The text of a case is made again for each weave, as all of them would not fit into memory.
    generated: Option<(Rc<Generator>, Case)>,
}

/// What the cases of one description share.
struct Generator {
    file: DescriptionFile,
    frame: Frame,
}

/// The models of one file.
pub(super) struct ModelList {
    pub models: Vec<Rc<NamedModel>>,
    /// A description has constants with these names.
    pub consts: Vec<String>,
}

impl NamedModel {
    fn plain(path: PathBuf) -> Self {
        Self {
            name: path.display().to_string(),
            path,
            listed: None,
            consts: BTreeMap::new(),
            dropped_isomorphic: false,
            size: OnceCell::new(),
            generated: None,
        }
    }

    /// The model at `path`, as the case with this number in a description or a manifest.
    fn listed(path: PathBuf, source: &Path, case: u64, entry: ManifestLine) -> Self {
        let consts = entry.consts.iter().map(|(name, value)| (name.clone(), value.to_string()));
        Self {
            consts: consts.collect(),
            size: entry.size().map(OnceCell::from).unwrap_or_default(),
            dropped_isomorphic: entry.dropped_isomorphic,
            listed: Some(Listed {
                source: source.display().to_string(),
                case,
                factors: entry.into_factors().into(),
            }),
            ..Self::plain(path)
        }
    }

    /// The file of the description, if the model is generated from one.
    pub fn description(&self) -> Option<&Path> {
        self.generated.as_ref().map(|_| Path::new(&self.name))
    }

    /// The size is the same on each machine. A file that cannot be read is reported when it is woven.
    pub fn size(&self) -> u32 {
        let lines = || {
            let text = start_of(&self.path, limits::SOURCE_BYTES).unwrap_or_default();
            text.split_inclusive(|byte| *byte == b'\n').count()
        };
        (*self.size.get_or_init(lines)).try_into().unwrap_or(u32::MAX)
    }

    pub fn generated_text(&self) -> Option<String> {
        let (generator, case) = self.generated.as_ref()?;
        Some(generator.file.marked_text(&generator.frame, case, &case.compose().ok()?))
    }
}

impl ModelList {
    pub fn read(
        campaign: &Campaign<'_>,
        batch: &Batch,
        path: &Path,
        store: &Rc<Store>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let manifest_in_folder = path.join(manifest::FILE_NAME);
        if environment::is_description(path) {
            Self::of_description(campaign, batch, path, store, diagnostics)
        } else if manifest_in_folder.is_file() {
            Self::of_manifest(campaign, &manifest_in_folder, store, diagnostics)
        } else if has_extension(path, &["jsonl"]) {
            Self::of_manifest(campaign, path, store, diagnostics)
        } else {
            Some(Self { models: vec![NamedModel::plain(path.into()).into()], consts: Vec::new() })
        }
    }

    fn of_manifest(
        campaign: &Campaign<'_>,
        path: &Path,
        store: &Store,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let file =
            diagnostics.keep(campaign.disk.load(&store.sources, path, manifest::MOST_BYTES))?;
        if file.bytes.len() > manifest::MOST_BYTES {
            diagnostics.push(limits::too_large(manifest::MOST_BYTES, file.span(0..0)));
            return None;
        }
        let entries = diagnostics.keep(manifest::read(file))?;
        let lacks_graphs = entries.iter().any(|entry| entry.dropped_isomorphic);
        if lacks_graphs && campaign.suite.cases.keeps_isomorphic {
            let warning = Diagnostic::warning(format!(
                "`--keep-isomorphic` cannot bring back the graphs that `{}` lacks",
                file.name
            ));
            diagnostics.push(warning.note("give it to `weave env`, or check the description"));
        }
        let mut models = Vec::new();
        for (entry, position) in entries.into_iter().zip(1..) {
            let own_path = path.with_file_name("").join(&entry.file);
            let number = entry.case.unwrap_or(position);
            models.push(NamedModel::listed(own_path, path, number, entry).into());
        }
        Some(Self { models, consts: Vec::new() })
    }

    /// Each case is composed here, so that a mistake in the description comes before any search.
    fn of_description(
        campaign: &Campaign<'_>,
        batch: &Batch,
        path: &Path,
        store: &Rc<Store>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let Campaign { suite, events, cancel, disk } = campaign;
        // The target may need a swept macro.
        let options = |consts: &[String]| {
            let mut options = batch.settings.preprocessor.clone();
            for sweep in batch.sweeps.iter().filter(|sweep| !consts.contains(&sweep.name)) {
                Sweep::set_macro(&mut options, &sweep.name, &sweep.values[0]);
            }
            options
        };
        let file = DescriptionFile::read(store, disk, path, &options, diagnostics)?;
        let errors = diagnostics.error_count();
        let consts = file.consts();
        for sweep in batch.sweeps.iter().filter(|sweep| sweep.values.len() > 1) {
            if file.description.given.iter().any(|given| given.name == sweep.name) {
                let error = Diagnostic::error(format!(
                    "the cases depend on the macro `{}`, so it cannot be swept",
                    sweep.name
                ));
                diagnostics.push(error.note(
                    "check each value with `-D`, or make it a factor in the `matrix` of a suite",
                ));
            }
        }
        let target = file.target(disk, &options(&consts), diagnostics)?;
        let include = file.description.target.as_ref().map(|name| Path::new(&name.text));
        let frame = diagnostics.keep(Frame::new(&target, include, &[]))?;
        let mut cases = suite.cases.clone();
        // In a cell, the values of a `--const` have become those of its factor.
        let factors = batch.origin.as_ref().map(|origin| &origin.name.factors);
        cases
            .consts
            .retain(|given| factors.is_none_or(|factors| !factors.contains_key(&given.name)));
        let request = diagnostics.keep(cases.request(&consts, &batch.sweeps))?;

        workers::start(suite.jobs);
        events.send(Event::Stage(Stage::FindingGraphs));
        let on_count = |count| events.send(Event::GraphsFound(count));
        let cells = file.cells(&request, on_count, cancel, diagnostics)?;
        if diagnostics.error_count() > errors {
            return None;
        }

        let generator = Rc::new(Generator { file, frame });
        let mut models = Vec::new();
        let entry =
            |case: &Case, composed: &Composed| Ok(ManifestLine::new(case, composed, String::new()));
        let coverage = each_case(&cells, cancel, diagnostics, entry, |case, entry| {
            let mut model = NamedModel::listed(path.into(), path, case.number, entry);
            model.path = format!("{} (case {})", model.name, case.number).into();
            model.generated = Some((generator.clone(), case));
            models.push(model.into());
            Ok(())
        })?;
        if coverage.is_empty() && !models.is_empty() {
            diagnostics.push(Diagnostic::error(format!(
                "no case of `{}` has a call, a step or an assertion, so it would check nothing",
                path.display()
            )));
            return None;
        }
        diagnostics.extend(coverage.warning(&cells));
        Some(Self { models, consts })
    }
}
