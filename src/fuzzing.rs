//! What the targets in `fuzz/` run. Each panics if a promise is broken.

use std::path::Path;
use std::rc::Rc;

use codespan_reporting::term::termcolor::NoColor;

use crate::environment::{self, language};
use crate::inputs::{self, Request};
use crate::lint::Purpose;
use crate::promela::preprocess::Options;
use crate::promela::{Shape, Store, read_stream};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, NoFiles, Span, render_human, render_json};
use crate::tree;
use crate::weaving::{self, Job};

const MODEL: &str = include_str!("../models/transfer/transfer.pml");
const ASPECT: &str = "before : allStmnt(proctype() || init()) {# skip #}\n\
                      after : allStmnt(proctype() || init()) {# byte t; L: t++ #}\n\
                      around : allStmnt(proctype()) && removeScope(allStmnt(do())) {# $proceed #}";

fn add(store: &Store, name: &str, bytes: &[u8]) -> Span {
    store.sources.add(Path::new(name), bytes.to_vec()).content()
}

fn show(store: &Store, diagnostics: &[Diagnostic]) {
    render_human(&store.sources, diagnostics, &mut NoColor::new(Vec::new()))
        .expect("messages can be drawn");
    diagnostics.iter().for_each(|diagnostic| drop(render_json(&store.sources, diagnostic)));
}

/// Reads the model, and weaves it if that can be done. Gives the model if it has no syntax error.
fn weave(store: &Rc<Store>, model: Span, aspect: Option<&[u8]>) -> Option<Rc<Model>> {
    let options = &Options::default();
    let mut diagnostics = Diagnostics::default();
    let texts = Vec::from_iter(aspect.map(|aspect| add(store, "goal.asp", aspect)));
    let line_markers = aspect.is_some();
    let request = Request {
        model: Some(store.sources.file(model)),
        aspects: &texts,
        line_markers,
        ..Request::new(store, &NoFiles, options)
    };
    let reading = inputs::read(&request, &mut diagnostics);
    let aspects = &reading.aspects;
    if let (Some(model), Some(selections)) = (&reading.model, &reading.selections) {
        let job =
            Job { model, aspects, loader: &NoFiles, options, line_markers, is_checked: false };
        let variant = selections.variants(aspects).pop();
        let woven = weaving::weave(&job, selections, variant, &mut diagnostics);
        match woven.map(|woven| woven.parse(model)) {
            Some(Err(errors)) => panic!("the woven model does not parse: {}", errors[0].message),
            Some(Ok(code)) => diagnostics.extend(inputs::mistakes(
                &code.into(),
                model,
                aspects,
                Purpose::Weaving,
                &[],
            )),
            None => {}
        }
    }
    diagnostics.amend(|diagnostic| aspects.modules.show_import(&store.sources, diagnostic));
    show(store, diagnostics.list());
    reading.selections.and(reading.model)
}

pub fn preprocessor(bytes: &[u8]) {
    let store = Store::default();
    let outcome = read_stream(
        &store,
        &NoFiles,
        &Options::default(),
        add(&store, "model.pml", bytes),
        &[],
        Shape::Units,
    );
    show(&store, outcome.err().as_slice());
}

pub fn model(bytes: &[u8]) {
    let store = Rc::default();
    let text = add(&store, "model.pml", bytes);
    let Some(model) = weave(&store, text, None) else { return };
    weave(&store, text, Some(ASPECT.as_bytes()));
    let xml = store.sources.add(Path::new("model.xml"), tree::to_xml(&model).into_bytes());
    match tree::to_promela(&store, xml, true) {
        Ok(text) => drop(weave(&store, text, None)),
        Err(error) => assert!(!error.message.starts_with("malformed"), "{}", error.message),
    }
}

pub fn aspect(bytes: &[u8]) {
    let store = Rc::default();
    let model = add(&store, "model.pml", MODEL.as_bytes());
    weave(&store, model, Some(bytes)).or_else(|| weave(&store, model, None)).expect("it parses");
}

pub fn description(bytes: &[u8]) {
    let store = Rc::default();
    let mut diagnostics = Diagnostics::default();
    let text = add(&store, "callers.env", bytes);
    let (description, _) =
        language::read(&store.sources, text, Default::default(), &mut diagnostics);
    let is_sound = !diagnostics.has_errors();
    environment::read_target(
        &store,
        &NoFiles,
        &Options::default(),
        &description,
        text,
        &mut diagnostics,
    );
    if is_sound {
        diagnostics.keep(environment::sample(&description.into()));
    }
    show(&store, diagnostics.list());
}
