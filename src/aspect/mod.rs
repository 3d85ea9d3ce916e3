//! Aspect files: their syntax, their imports and parameters, and what their items ask for.

mod goal;
mod imports;
pub mod library;
mod parse;
mod pointcut;
mod probes;
mod resolve;
mod syntax;
mod template;

pub use goal::{Expectation, Property, REASONS, SearchItem, WarningKind};
pub use imports::{ModuleId, Modules};
pub use parse::{ITEM_WORDS, items, looks_like_one};
pub use pointcut::{BUILTINS, Construct, OPERATORS, Pattern, Pointcut, Selector};
pub use probes::{PROGRESS_CLAIM, REACHABLE_CLAIM, Reachable};
pub use syntax::{Demand, Form, Item, ItemKind, Modifiers, Timing};
pub use template::{Mention, Part, Role, Template, VARIABLES, Variable};

use std::path::PathBuf;
use std::rc::Rc;

use crate::source::{Diagnostic, Diagnostics, Loader, Sources, Span};
use imports::Importer;
use resolve::Resolver;
pub use syntax::Expression;
use template::Mode;

#[derive(Clone)]
pub struct Advice {
    pub timing: Timing,
    pub modifiers: Modifiers,
    /// From its first word to the end of its pointcut.
    pub head: Span,
    pub pointcut: Pointcut,
    pub code: Template,
}

/// A `warning`, `error` or `require` item.
#[derive(Clone)]
pub struct Rule {
    pub demand: Demand,
    pub head: Span,
    pub pointcut: Pointcut,
    pub message: Option<Template>,
}

/// A new meaning for one of the model's macros.
#[derive(Clone)]
pub struct Define {
    pub name: Span,
    /// Without a text, the macro is not defined.
    pub text: Option<String>,
    /// This is the name if no value is written.
    pub value: Span,
}

/// Code of which some statement is meant to run: that of the user's advice, and any with `otherwise`.
#[derive(Clone)]
pub struct MeantToRun {
    pub head: Span,
    pub code: Span,
    pub module: ModuleId,
    pub otherwise: Option<String>,
}

/// All that the aspect files of one run ask for, in order.
#[derive(Clone, Default)]
pub struct Aspects {
    pub advice: Vec<Advice>,
    /// The code of each `declare` without a pointcut.
    pub globals: Vec<Template>,
    /// Each `declare` with one. It lands where advice before a process does.
    pub locals: Vec<Advice>,
    /// Each `provided`, which is about a process as a whole too.
    pub clauses: Vec<Advice>,
    pub defines: Vec<Define>,
    pub rules: Vec<Rule>,
    /// Each `assume`, as an `ltl` without a name.
    pub assumptions: Vec<Template>,
    pub reachables: Vec<Reachable>,
    pub meant_to_run: Vec<MeantToRun>,
    pub modules: Rc<Modules>,
}

impl Aspects {
    /// Takes what is sound in the files, and reports the rest. `parameters` are those of `-P`. With
    /// `None`, the files are read as ones that are yet to be imported, and need no values.
    pub fn read(
        sources: &Sources,
        loader: &dyn Loader,
        files: &[Span],
        parameters: Option<&[(String, String)]>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut importer = Importer::new(sources, loader, parameters, diagnostics);
        let roots: Vec<ModuleId> = files.iter().map(|&text| importer.add(text)).collect();
        let modules = importer.finish();
        let mut aspects = Self::default();
        let mut resolver = Resolver::new(sources, &modules, diagnostics);
        for root in roots {
            aspects.add_module(&mut resolver, root);
        }
        Self { modules: modules.into(), ..aspects }
    }

    pub fn expectation(&self) -> Expectation {
        self.expectations().next().cloned().unwrap_or_default()
    }

    /// All `expect` items. The first is in force.
    pub fn expectations(&self) -> impl Iterator<Item = &Expectation> {
        self.modules.by_precedence().filter_map(|item| {
            if let ItemKind::Expect(expected) = &item.kind { Some(expected) } else { None }
        })
    }

    /// The path in the `model` item that is in force.
    pub fn model(&self, sources: &Sources) -> Option<PathBuf> {
        self.modules.by_precedence().find_map(|item| Some(named_model(sources, item)?.0))
    }

    /// The advice, and then each other item that has a pointcut and code.
    pub fn placed(&self) -> impl Iterator<Item = &Advice> {
        self.advice.iter().chain(&self.locals).chain(&self.clauses)
    }

    /// Whether an `accept` item names this kind.
    pub fn accepts(&self, kind: WarningKind) -> bool {
        let mut items = self.modules.items();
        items.any(|item| matches!(&item.kind, ItemKind::Accept(kinds) if kinds.contains(&kind)))
    }

    fn add_module(&mut self, resolver: &mut Resolver<'_>, id: ModuleId) {
        let module = resolver.modules.get(id);
        resolver.diagnostics.extend(repeated_settings(&module.items));
        for item in &module.items {
            match module.imports.binary_search_by_key(&item.head.start, |(start, _)| *start) {
                Ok(index) => self.add_module(resolver, module.imports[index].1),
                Err(_) => drop(self.add_item(resolver, id, item)),
            }
        }
    }

    fn add_item(
        &mut self,
        resolver: &mut Resolver<'_>,
        module: ModuleId,
        item: &Item,
    ) -> Option<()> {
        let head = item.head;
        let template = |resolver: &mut Resolver<'_>, code: &Span| {
            resolver.template(module, &Expression { span: *code, form: Form::Bare }, Mode::Code)
        };
        if let ItemKind::Advice { code, .. } | ItemKind::Declare { code, .. } = item.kind {
            let message = item.otherwise.as_ref().and_then(|text| resolver.text(module, text));
            let is_advice = matches!(item.kind, ItemKind::Advice { .. });
            if message.is_some() || (is_advice && !resolver.modules.is_built_in(module)) {
                let otherwise = message.map(|message| message.text);
                self.meant_to_run.push(MeantToRun { head, code, module, otherwise });
            }
        }
        let mut advice = |timing, modifiers: &Modifiers, pointcut, code| {
            let pointcut = resolver.pointcut(module, pointcut);
            let code = template(resolver, code);
            Some(Advice { timing, modifiers: *modifiers, head, pointcut: pointcut?, code: code? })
        };
        match &item.kind {
            ItemKind::Advice { timing, modifiers, pointcut, code } => {
                self.advice.push(advice(*timing, modifiers, pointcut, code)?)
            }
            ItemKind::Declare { modifiers, pointcut: Some(pointcut), code } => {
                self.locals.push(advice(Timing::Before, modifiers, pointcut, code)?);
            }
            ItemKind::Declare { code, .. } => self.globals.push(template(resolver, code)?),
            ItemKind::Rule { demand, pointcut, message } => {
                let pointcut = resolver.pointcut(module, pointcut);
                let message = match message {
                    Some(message) => Some(resolver.template(module, message, Mode::Prose)?),
                    None => None,
                };
                self.rules.push(Rule { demand: *demand, head, pointcut: pointcut?, message });
            }
            ItemKind::Provided { modifiers, pointcut, code } => {
                self.clauses.push(advice(Timing::Before, modifiers, pointcut, code)?);
            }
            ItemKind::Define { name, value: Some(value) } => {
                let text = Some(resolver.text(module, value)?.text);
                self.add_define(resolver, Define { name: *name, text, value: value.span });
            }
            ItemKind::Define { name, value: None } => {
                self.add_define(
                    resolver,
                    Define { name: *name, text: Some("1".into()), value: *name },
                );
            }
            ItemKind::Undefine(name) => {
                self.add_define(resolver, Define { name: *name, text: None, value: *name });
            }
            ItemKind::Assume(code) => {
                self.assumptions.push(template(resolver, code)?.between("ltl {", "}"))
            }
            ItemKind::Reachable { pointcut, code } => {
                let condition = match code {
                    Some(code) => Some(template(resolver, code)?),
                    None => None,
                };
                let pointcut = match pointcut {
                    Some(pointcut) => Some(resolver.pointcut(module, pointcut)?),
                    None => None,
                };
                // A misspelt pointcut is a mistake, and no finding about the model.
                if let Some(pointcut) = pointcut.clone() {
                    let demand = Demand::Require;
                    self.rules.push(Rule { demand, head, pointcut, message: None });
                }
                self.reachables.push(Reachable { item: head, module, pointcut, condition });
            }
            // Its mistakes are reported even if nothing uses it.
            ItemKind::Pointcut { value, .. } => drop(resolver.pointcut(module, value)),
            ItemKind::Parameter { .. }
            | ItemKind::Import { .. }
            | ItemKind::Model(_)
            | ItemKind::Search(_)
            | ItemKind::Expect(_)
            | ItemKind::Accept(_) => {}
        }
        Some(())
    }

    fn add_define(&mut self, resolver: &mut Resolver<'_>, define: Define) {
        let sources = resolver.sources;
        let name = sources.string(define.name);
        match self.defines.iter().find(|first| sources.string(first.name) == name) {
            Some(first) => {
                let error = Diagnostic::error(format!("`{name}` is defined twice")).at(define.name);
                resolver.diagnostics.push(error.label(first.name, "first defined here"));
            }
            None => self.defines.push(define),
        }
    }
}

/// Only one would count, and what the other asks for would go unchecked.
fn repeated_settings(items: &[Item]) -> impl Iterator<Item = Diagnostic> {
    let mut firsts = rustc_hash::FxHashMap::default();
    items.iter().filter_map(move |item| {
        let word = match item.kind {
            ItemKind::Model(_) => "model",
            ItemKind::Expect(_) => "expect",
            _ => return None,
        };
        let earlier = firsts.insert(word, item.whole)?;
        let error = Diagnostic::error(format!("a goal has one `{word}`")).at(item.whole);
        Some(error.label(earlier, "the other").note("make a goal for each"))
    })
}

/// The path in the aspect's own `model` item, and where that stands.
pub fn model_path(sources: &Sources, text: Span) -> Option<(PathBuf, Span)> {
    items(sources, text, &mut Diagnostics::default())
        .iter()
        .find_map(|item| named_model(sources, item))
}

fn named_model(sources: &Sources, item: &Item) -> Option<(PathBuf, Span)> {
    let ItemKind::Model(name) = item.kind else { return None };
    Some((sources.file(name).path.parent()?.join(sources.string(name)), name))
}

/// Reads a pointcut that stands by itself.
pub fn read_pointcut(
    sources: &Sources,
    text: Span,
    diagnostics: &mut Diagnostics,
) -> Option<Pointcut> {
    let expression = diagnostics.keep(parse::lone_pointcut(sources, text))?;
    let (modules, module) = Modules::with_empty(text);
    Resolver::new(sources, &modules, diagnostics).pointcut(module, &expression)
}
