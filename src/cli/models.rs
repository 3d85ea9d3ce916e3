//! The models that a file on the command line of `weave check` stands for: itself, or its cases.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indicatif::ProgressBar;

use super::args::Check;
use super::described::{Described, MOST_CASES, each_case, start_workers};
use super::disk::{Disk, start_of};
use super::matrix::set_macro;
use crate::campaign::Listed;
use crate::environment::manifest::{self, Entry};
use crate::environment::{self, Case, Composed, Frame};
use crate::promela::Store;
use crate::source::{Diagnostic, Diagnostics, Span, limits};

pub struct Model {
    /// As reports name it.
    pub name: String,
    pub path: PathBuf,
    pub listed: Option<Listed>,
    pub consts: BTreeMap<String, String>,
    /// Whether it also stands for graphs that are isomorphic to its own.
    pub dropped_isomorphic: bool,
    size: OnceCell<usize>,
    /// Its text is made again for each weave, as all of them would not fit into memory.
    generated: Option<(Rc<(Described, Frame)>, Case)>,
}

/// The models of one file.
pub struct Source {
    pub models: Vec<Rc<Model>>,
    /// For a description, the names of its constants.
    pub consts: Vec<String>,
}

pub struct Reader<'a> {
    pub check: &'a Check,
    pub store: &'a Rc<Store>,
    pub disk: &'a Disk,
    pub bar: &'a ProgressBar,
    pub diagnostics: &'a mut Diagnostics,
}

impl Model {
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

    fn listed(self, source: &Path, case: u64, entry: Entry) -> Self {
        let consts =
            entry.consts.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        let size = entry.size().map(OnceCell::from).unwrap_or_default();
        let dropped_isomorphic = entry.dropped_isomorphic;
        let listed = Listed {
            source: source.display().to_string(),
            case,
            factors: entry.into_factors().into(),
        };
        Self { listed: Some(listed), consts, dropped_isomorphic, size, ..self }
    }

    pub fn description(&self) -> Option<&Path> {
        self.generated.as_ref().map(|_| Path::new(&self.name))
    }

    /// The same on each machine. A file that cannot be read is reported when it is woven.
    pub fn size(&self) -> u32 {
        let lines = || {
            let text = start_of(&self.path, limits::SOURCE_BYTES).unwrap_or_default();
            text.split_inclusive(|byte| *byte == b'\n').count()
        };
        (*self.size.get_or_init(lines)).try_into().unwrap_or(u32::MAX)
    }

    /// Its statements stand for their lines in the description.
    pub fn generated_text(&self) -> Option<String> {
        let (shared, case) = self.generated.as_ref()?;
        let (Described { store, text, .. }, frame) = &**shared;
        let file = store.sources.file(*text);
        let name = store.symbols.text(store.marker_name(&file.name));
        let marker = |span: Span| format!("#line {} \"{name}\"\n", file.line(span.start));
        Some(frame.promela(case, &case.compose().ok()?, Some(&marker)))
    }
}

impl Reader<'_> {
    pub fn read(&mut self, path: &Path) -> Option<Source> {
        if environment::is_description(path) {
            return self.description(path);
        }
        let listed = path.join(manifest::FILE_NAME);
        let models = if listed.is_file() {
            self.manifest(&listed)?
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        {
            self.manifest(path)?
        } else {
            vec![Model::plain(path.into()).into()]
        };
        Some(Source { models, consts: Vec::new() })
    }

    fn manifest(&mut self, path: &Path) -> Option<Vec<Rc<Model>>> {
        let file = self.diagnostics.keep(self.disk.load(
            &self.store.sources,
            path,
            manifest::MOST_BYTES,
        ))?;
        let too_large = || Err(limits::too_large(manifest::MOST_BYTES, file.span(0..0)));
        let entries = self.diagnostics.keep(if file.bytes.len() > manifest::MOST_BYTES {
            too_large()
        } else {
            manifest::read(file)
        })?;
        if self.check.cases.keep_isomorphic && entries.iter().any(|entry| entry.dropped_isomorphic)
        {
            let warning = Diagnostic::warning(format!(
                "`--keep-isomorphic` cannot bring back the graphs that `{}` lacks",
                file.name
            ));
            self.diagnostics.push(warning.note("give it to `weave env`, or check the description"));
        }
        let model = |(entry, place): (Entry, u64)| {
            Model::plain(path.with_file_name("").join(&entry.file))
                .listed(path, entry.case.unwrap_or(place), entry)
                .into()
        };
        Some(entries.into_iter().zip(1..).map(model).collect())
    }

    /// Each case is composed here, so that a mistake in the description comes before any search.
    fn description(&mut self, path: &Path) -> Option<Source> {
        let Self { check, disk, bar, .. } = *self;
        let diagnostics = &mut *self.diagnostics;
        let (described, errors) =
            (Described::read(self.store, disk, path, diagnostics)?, diagnostics.error_count());
        let consts: Vec<String> = described.consts().cloned().collect();
        let mut options = check.common.preprocessor.clone();
        let macros = check.sweep.iter().filter(|sweep| !consts.contains(&sweep.name));
        // The target may need a swept macro.
        macros.for_each(|sweep| set_macro(&mut options, &sweep.name, &sweep.values[0]));
        let target = described.target(disk, &options, diagnostics)?;
        let include = described.description.target.as_ref().map(|name| Path::new(&name.text));
        let frame = diagnostics.keep(Frame::new(&target, include, &[]))?;
        let sweeps = check.cases.consts.iter().chain(&check.sweep);
        let request = diagnostics.keep(described.request(
            sweeps,
            check.cases.keep_isomorphic,
            check.cases.limit.unwrap_or(MOST_CASES),
        ))?;
        start_workers(check.jobs);
        let cells = described
            .cells(&request, bar, diagnostics)
            .filter(|_| diagnostics.error_count() == errors)?;
        let (shared, mut models) = (Rc::new((described, frame)), Vec::new());
        let entry =
            |case: &Case, composed: &Composed| Ok(Entry::new(case, composed, String::new()));
        let coverage = each_case(&cells, diagnostics, entry, |case, entry| {
            let model = Model::plain(path.into()).listed(path, case.number, entry);
            let path = format!("{} (case {})", model.name, case.number).into();
            models.push(Model { path, generated: Some((shared.clone(), case)), ..model }.into());
            Ok(())
        })?;
        if coverage.is_empty() && !models.is_empty() {
            return diagnostics.keep(Err(Diagnostic::error(format!(
                "no case of `{}` has a call, a step or an assertion, so it would check nothing",
                path.display()
            ))));
        }
        diagnostics.extend(coverage.warning(&cells));
        Some(Source { models, consts })
    }
}
