//! Reads the files of one weave from the disk, weaves them, and collects the messages about them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Inputs, Request};
use crate::aspect::{self, Aspects};
use crate::disk::Disk;
use crate::lint::Purpose;
use crate::promela::{Kind, NodeId, Store};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, File, Severity, Span, has_extension, limits};
use crate::weaving::{self, Job, Selections, Variant, Woven};
use crate::{environment, pointcut};

/// A method that gives `None` has put an error into `diagnostics`.
pub struct Session {
    pub inputs: Inputs,
    pub store: Rc<Store>,
    pub disk: Disk,
    pub diagnostics: Diagnostics,
    /// This is the text of the model, if that is no file.
    pub generated: Option<String>,
    /// A command may add an aspect of its own after the user's, with this name and text.
    pub own_aspect: Option<(&'static str, String)>,
    /// The model is one of several, and some advice need only match one of them.
    pub is_one_of_many: bool,
    /// The woven text names its sources by `#line` markers.
    pub line_markers: bool,
    /// The woven text is for `weave check`, and not for plain Spin.
    pub is_checked: bool,
    aspects: Rc<Aspects>,
}

/// A model and its aspects, with the join points of each advice.
pub struct Matched {
    pub model: Rc<Model>,
    pub aspects: Rc<Aspects>,
    pub selections: Selections,
}

impl Matched {
    pub fn variants(&self) -> Vec<Variant> {
        self.selections.variants(&self.aspects)
    }

    /// The variant that was asked for. An `each` advice that is silently left out would check nothing.
    pub fn choose(&self, asked: Option<Variant>) -> Result<Option<Variant>, Diagnostic> {
        let variants = self.variants();
        let error = match asked {
            None if variants.is_empty() => return Ok(None),
            Some(asked) if variants.contains(&asked) => return Ok(Some(asked)),
            None => Diagnostic::error(
                "`each` makes variants, so choose one with `--variant`, or write all with `--out-dir`",
            ),
            Some(asked) => Diagnostic::error(format!("there is no variant {asked}")),
        };
        if variants.is_empty() {
            return Err(error.note("no `each` advice matches"));
        }
        let range = |of_one_advice: &[Variant]| match of_one_advice {
            [first, .., last] => format!("{first} to {last}"),
            _ => of_one_advice[0].to_string(),
        };
        let ranges = variants.chunk_by(|left, right| left.advice == right.advice).map(range);
        let ranges = Vec::from_iter(ranges).join(", ");
        Err(error.note(format!("the variants are {ranges}; `weave list` shows their join points")))
    }

    /// If `woven` has embedded C, this gives the folder from which that may include files.
    pub fn c_folder(&self, woven: &Model) -> Option<PathBuf> {
        let is_c = |kind| matches!(kind, Kind::CCode | Kind::CExpr | Kind::CState);
        if !woven.code.root().subtree().any(|node| is_c(node.kind())) {
            return None;
        }
        let code = &self.model.code;
        let path = std::path::absolute(&code.store.sources.file(code.source).path);
        Some(path.unwrap_or_default().parent().map(Path::to_owned).unwrap_or_default())
    }
}

fn start_of(file: &File) -> Span {
    Span::new(file.content().start, file.content().start)
}

fn misplaced(file: &File, what: &str) -> Diagnostic {
    Diagnostic::error(format!("`{}` {what}", file.name))
        .at(start_of(file))
        .note("the model comes first: `weave MODEL ASPECT...`")
}

fn check_is_model(store: &Store, file: &File) -> Result<(), Diagnostic> {
    if environment::is_description(&file.path) {
        let message = format!("`{}` describes environments, and is no model", file.name);
        let error = Diagnostic::error(message).at(start_of(file));
        return Err(error.note("`weave env` writes them, `weave check` checks them, and `weave tests` makes their tests"));
    }
    let text = store.sources.text(file.content());
    if has_extension(&file.path, &["asp"]) || aspect::looks_like_one(text) {
        return Err(misplaced(file, "is an aspect, not a model"));
    }
    Ok(())
}

impl Session {
    pub fn new(inputs: Inputs) -> Self {
        Self {
            inputs,
            store: Rc::default(),
            disk: Disk::default(),
            diagnostics: Diagnostics::default(),
            generated: None,
            own_aspect: None,
            is_one_of_many: false,
            line_markers: true,
            is_checked: false,
            aspects: Rc::default(),
        }
    }

    /// Leaves the session without errors.
    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        diagnostics
            .amend(|diagnostic| self.aspects.modules.show_import(&self.store.sources, diagnostic));
        diagnostics.list().to_vec()
    }

    /// Reports the error, and gives `None` for the caller to return.
    pub fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }

    pub fn read(&mut self) -> Option<Matched> {
        let store = self.store.clone();
        let model = self.load_model(&store);
        if let Some(file) = model {
            self.diagnostics.keep(check_is_model(&store, file))?;
        }
        let aspects = self.load_aspects();
        let settings = &self.inputs.settings;
        let request = Request {
            parameters: Some(&settings.parameters),
            model,
            aspects: &aspects,
            line_markers: self.line_markers,
            is_one_of_many: self.is_one_of_many,
            ..Request::new(&store, &self.disk, &settings.preprocessor)
        };
        let reading = super::read(&request, &mut self.diagnostics);
        self.aspects = Rc::new(reading.aspects);
        Some(Matched {
            model: reading.model?,
            aspects: self.aspects.clone(),
            selections: reading.selections?,
        })
    }

    fn load_model<'s>(&mut self, store: &'s Store) -> Option<&'s File> {
        let path = &self.inputs.model;
        if let Some(text) = self.generated.take() {
            return Some(store.sources.add(path, text.into()));
        }
        let is_xml = has_extension(path, &["xml"]);
        let limit = if is_xml { limits::XML_BYTES } else { limits::SOURCE_BYTES };
        self.diagnostics.keep(self.disk.load(&store.sources, path, limit))
    }

    fn load_aspects(&mut self) -> Vec<Span> {
        let sources = &self.store.sources;
        let mut texts = Vec::new();
        for path in &self.inputs.aspects {
            match self.disk.load(sources, path, limits::SOURCE_BYTES) {
                Ok(file) if has_extension(path, &["pml", "prom", "promela", "xml"]) => {
                    self.diagnostics.push(misplaced(file, "is a model, not an aspect"));
                }
                Ok(file) => texts.push(file.content()),
                Err(error) => self.diagnostics.push(error),
            }
        }
        if let Some((file, items)) = &self.inputs.suite {
            self.disk.count_as_read(file);
            texts.extend(items.iter().map(|text| sources.add(file, text.clone().into()).content()));
        }
        if let Some((name, text)) = self.own_aspect.take() {
            texts.push(sources.add(Path::new(name), text.into()).content());
        }
        texts
    }

    /// The same model with other aspects, which have all the items of its own.
    pub fn rematch(&mut self, matched: &Matched, aspects: Aspects) -> Matched {
        let (job, diagnostics) = self.job(&matched.model, &aspects);
        let selections = weaving::select_leniently(&job, diagnostics);
        Matched { model: matched.model.clone(), aspects: aspects.into(), selections }
    }

    fn job<'a>(
        &'a mut self,
        model: &'a Rc<Model>,
        aspects: &'a Aspects,
    ) -> (Job<'a>, &'a mut Diagnostics) {
        let job = Job {
            model,
            aspects,
            loader: &self.disk,
            options: &self.inputs.settings.preprocessor,
            line_markers: self.line_markers,
            is_checked: self.is_checked,
        };
        (job, &mut self.diagnostics)
    }

    pub fn weave(&mut self, matched: &Matched, variant: Option<Variant>) -> Option<Woven> {
        let (job, diagnostics) = self.job(&matched.model, &matched.aspects);
        weaving::weave(&job, &matched.selections, variant, diagnostics)
    }

    /// Gives the woven model's own tree too, in which each node has its position in the model or the aspect.
    pub fn weave_and_parse(
        &mut self,
        matched: &Matched,
        variant: Option<Variant>,
    ) -> Option<(Woven, Rc<Model>)> {
        let (job, diagnostics) = self.job(&matched.model, &matched.aspects);
        weaving::weave_and_parse(&job, &matched.selections, variant, diagnostics)
    }

    /// Weaves, and reports the mistakes in the result. It is `None` if Spin would reject that.
    pub fn weave_and_judge(
        &mut self,
        matched: &Matched,
        variant: Option<Variant>,
        purpose: Purpose,
    ) -> Option<(Woven, Rc<Model>)> {
        let (woven, model) = if matched.aspects.modules.items().next().is_none() {
            (self.weave(matched, variant)?, matched.model.clone())
        } else {
            self.weave_and_parse(matched, variant)?
        };
        let allowed = &self.inputs.settings.allowed;
        let mut found = super::mistakes(&model, &matched.model, &matched.aspects, purpose, allowed);
        // A variant is meant to be wrong, and a generated case has only a part of what its target offers.
        if variant.is_some() || self.is_one_of_many {
            found.retain(|mistake| mistake.severity == Severity::Error);
        }
        let is_sound = found.iter().all(|mistake| mistake.severity == Severity::Warning);
        self.diagnostics.extend(found);
        is_sound.then_some((woven, model))
    }

    /// The text of the model as it comes out with no aspect.
    pub fn unwoven(&mut self, matched: &Matched) -> Option<Vec<u8>> {
        let aspects = Rc::<Aspects>::default();
        let mut model = matched.model.clone();
        if !matched.aspects.defines.is_empty() {
            let options = &self.inputs.settings.preprocessor;
            let text = model.code.source;
            let diagnostics = &mut self.diagnostics;
            model =
                weaving::read_model(&self.store, &self.disk, options, text, &aspects, diagnostics)?;
        }
        if !model.syntax_errors.is_empty() {
            self.diagnostics.extend(model.syntax_errors.iter().cloned());
            return None;
        }
        let plain = Matched { model, aspects, selections: Selections::default() };
        Some(self.weave(&plain, None)?.text)
    }

    /// What the pointcut of a flag selects, which must be something.
    pub fn select(&mut self, model: &Rc<Model>, flag: &str, text: &str) -> Option<Vec<NodeId>> {
        let Self { store, diagnostics, .. } = self;
        let text = store.sources.add(Path::new(&format!("<{flag}>")), text.into()).content();
        let pointcut = aspect::read_pointcut(&store.sources, text, diagnostics)?;
        let query = pointcut::compile(&pointcut, diagnostics)?;
        let points =
            pointcut::select(model, &Default::default(), &[&query], diagnostics).pop()??;
        if points.is_empty() {
            let error = Diagnostic::error("this pointcut matches nothing").at(query.span);
            return self.refuse(pointcut::explain_empty(model, &pointcut, error));
        }
        Some(points.to_vec())
    }
}
