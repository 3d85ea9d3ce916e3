//! What the targets in `fuzz/` run. Each panics if a promise is broken.

use std::path::Path;
use std::rc::Rc;

use codespan_reporting::term::termcolor::NoColor;

use crate::aspect::Aspects;
use crate::environment::{self, language};
use crate::promela::preprocess::Options;
use crate::promela::{Shape, Store, read_stream};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, NoFiles, Span, render_human, render_json};
use crate::tree;
use crate::weaving::{self, Job, Woven};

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

fn weave(model: &Rc<Model>, aspect: Option<&[u8]>, line_markers: bool) -> Option<Woven> {
    let (store, mut diagnostics) = (&model.code.store, Diagnostics::default());
    let texts = Vec::from_iter(aspect.map(|aspect| add(store, "goal.asp", aspect)));
    let aspects = Aspects::read(&store.sources, &NoFiles, &texts, Some(&[]), &mut diagnostics);
    let job = Job {
        model,
        aspects: &aspects,
        loader: &NoFiles,
        options: &Options::default(),
        line_markers,
    };
    let selections = weaving::select(&job, &mut diagnostics);
    let woven =
        weaving::weave(&job, &selections, selections.variants(&aspects).pop(), &mut diagnostics);
    diagnostics.amend(|diagnostic| aspects.modules.show_import(&store.sources, diagnostic));
    show(store, diagnostics.list());
    if let Some(Err(errors)) = woven.as_ref().map(|woven| woven.parse(model)) {
        panic!("the woven model does not parse: {}", errors[0].message);
    }
    woven
}

fn read(store: &Rc<Store>, text: Span) -> Option<Rc<Model>> {
    let (aspects, mut diagnostics) = (Aspects::default(), Diagnostics::default());
    let model =
        weaving::read_model(store, &NoFiles, &Options::default(), text, &aspects, &mut diagnostics);
    let model = model.filter(|model| weaving::check_model(model, &aspects, &mut diagnostics));
    show(store, diagnostics.list());
    model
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
    let Some(model) = read(&store, add(&store, "model.pml", bytes)) else { return };
    weave(&model, None, false);
    weave(&model, Some(ASPECT.as_bytes()), true);
    let xml = store.sources.add(Path::new("model.xml"), tree::to_xml(&model.code).into_bytes());
    match tree::to_promela(&store, xml, true) {
        Ok(text) => drop(read(&store, text)),
        Err(error) => assert!(!error.message.starts_with("malformed"), "{}", error.message),
    }
}

pub fn aspect(bytes: &[u8]) {
    let store = Rc::default();
    let model =
        read(&store, add(&store, "model.pml", MODEL.as_bytes())).expect("the example parses");
    weave(&model, Some(bytes), true);
}

pub fn description(bytes: &[u8]) {
    let (store, mut diagnostics) = (Rc::default(), Diagnostics::default());
    let text = add(&store, "callers.env", bytes);
    let (description, _) = language::read(&store.sources, text, &mut diagnostics);
    let is_sound = !diagnostics.has_errors();
    environment::read_target(
        &store,
        &NoFiles,
        &Options::default(),
        &description,
        text,
        &mut diagnostics,
    );
    diagnostics.extend(is_sound.then(|| environment::sample(&description.into()).err()).flatten());
    show(&store, diagnostics.list());
}
