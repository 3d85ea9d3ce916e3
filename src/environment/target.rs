//! Reads the target together with one copy of each piece of Promela in the description, so that a
//! mistake in those is told once and at its place, not by Spin for every case.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::language::description::{Class, Description, Piece, Template};
use crate::aspect::Aspects;
use crate::promela::preprocess::Options;
use crate::promela::{Store, code_words};
use crate::semantics::Model;
use crate::source::{Derivation, Diagnostics, Loader, Span};
use crate::weaving;

pub struct Target {
    /// Where it was found.
    pub path: Option<PathBuf>,
    /// The target, and a process that makes each call and each assertion once.
    pub model: Rc<Model>,
    /// These differ from all its words. The labels of states start with `label`.
    pub process: String,
    pub label: String,
    /// The assertions that build a name from a value. The process leaves them out.
    pub unread_assertions: Vec<Span>,
}

#[derive(Default)]
struct Probe {
    text: Vec<u8>,
    derivations: Vec<Derivation>,
}

/// As in `task$id`, where no one value stands for the others.
fn makes_names(template: &Template) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    template.pieces.array_windows().any(|pair| match pair {
        [Piece::Text(text, _), Piece::Value(_)] => text.ends_with(is_word),
        [Piece::Value(_), Piece::Text(text, _)] => text.starts_with(is_word),
        _ => false,
    })
}

/// The code of each `assert` and each `expect`.
fn assertions(class: &Class) -> impl Iterator<Item = &Template> {
    let expectations = class.transitions.iter().flat_map(|step| &step.expectation);
    class.assertions.iter().map(|(_, code)| code).chain(expectations)
}

impl Probe {
    fn add(&mut self, text: &str, cause: Span, is_copy: bool) {
        self.derivations.push(Derivation {
            offset: self.text.len() as u32,
            cause,
            position: None,
            is_copy,
        });
        self.text.extend_from_slice(text.as_bytes());
    }

    fn add_template(&mut self, template: &Template, [open, close]: [&str; 2]) {
        self.add(open, template.span, false);
        for piece in &template.pieces {
            match piece {
                Piece::Text(text, span) => {
                    self.add(text, span.unwrap_or(template.span), span.is_some())
                }
                Piece::Value(term) => self.add("1", term.span, false),
            }
        }
        self.add(close, template.span, false);
    }

    fn of(description: &Description, start: Span, process: &str) -> Self {
        let mut probe = Self::default();
        if let Some(target) = &description.target {
            probe.add(&format!("#include \"{}\"\n", target.text), target.span, false);
        }
        probe.add(&format!("active proctype {process}() {{ skip;\n"), start, false);
        for class in &description.classes {
            let calls =
                class.inits.iter().chain(class.transitions.iter().flat_map(|step| &step.call));
            let calls =
                calls.map(|call| (call, if call.is_block { ["{", "};\n"] } else { ["", ";\n"] }));
            let assertions = assertions(class).map(|code| (code, ["assert(", ");\n"]));
            for (template, around) in
                calls.chain(assertions).filter(|(template, _)| !makes_names(template))
            {
                probe.add_template(template, around);
            }
        }
        probe.add("}\n", start, false);
        probe
    }
}

/// `text` is that of the description. The target is given even if it has errors.
pub fn read_target(
    store: &Rc<Store>,
    loader: &dyn Loader,
    options: &Options,
    description: &Description,
    text: Span,
    diagnostics: &mut Diagnostics,
) -> Option<Target> {
    let sources = &store.sources;
    let first = store.sources.size();
    let read = |process: &str, found: &mut Diagnostics| {
        let Probe { text: bytes, derivations } =
            Probe::of(description, Span::new(text.start, text.start), process);
        let probe = sources.add_derived(&sources.file(text).path, bytes, derivations).content();
        let model = weaving::read_model(store, loader, options, probe, &Aspects::default(), found)?;
        weaving::check_model(&model, &Aspects::default(), found);
        Some(model)
    };
    let mut found = Diagnostics::default();
    let mut model = read("Env", &mut found);
    let files = || sources.read_since(first).filter(|file| !file.name.starts_with('<'));
    let words: FxHashSet<&[u8]> = files()
        .flat_map(|file| code_words(&file.bytes, false).map(|word| &file.bytes[word]))
        .collect();
    let unlike = |name: &str| {
        let is_taken = |name: &String| {
            words.iter().any(|word| {
                word.strip_prefix(name.as_bytes())
                    .is_some_and(|rest| rest.iter().all(u8::is_ascii_digit))
            })
        };
        (0..)
            .map(|count| name.to_owned() + &"_".repeat(count))
            .find(|name| !is_taken(name))
            .unwrap_or_default()
    };
    let process = unlike("Env");
    let label = unlike("S");
    let path = files().next().map(|file| file.path.clone());
    if process != "Env" {
        found = Diagnostics::default();
        model = read(&process, &mut found);
    }
    diagnostics.extend(found.list().iter().map(|one| one.clone().made_visible(sources)));
    let unread = description.classes.iter().flat_map(assertions).filter(|code| makes_names(code));
    let unread_assertions = unread.map(|code| code.span).collect();
    Some(Target { path, model: model?, process, label, unread_assertions })
}
