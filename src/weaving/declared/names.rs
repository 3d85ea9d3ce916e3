//! The names that `declare` brings into the model must be new to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Declared;
use crate::aspect::ModuleId;
use crate::promela::{Code, Kind, Meaning, Node, Symbol};
use crate::semantics::Model;
use crate::source::{Diagnostic, Span};
use crate::weaving::parser::{AdviceParser, Snippets};
use crate::weaving::selection::Use;

/// The nodes by which one top-level unit gives a name a meaning outside itself.
pub fn defined_by(unit: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parts = unit.children().filter(|part| matches!(part.kind(), Kind::Decl | Kind::Symbol));
    std::iter::once(unit).chain(parts).filter(|node| node.name().is_some())
}

fn definitions(code: &Code) -> impl Iterator<Item = (Symbol, Span)> {
    let named = code
        .root()
        .children()
        .flat_map(defined_by)
        .filter_map(|node| Some((node.name()?, name_span(node))));
    let macros = &code.preprocessed.macros;
    let place = |name| macros.get(name, u32::MAX).map_or(code.source, |defined| defined.span);
    let mut macros: Vec<_> = macros.names().map(|name| (name, place(name))).collect();
    macros.sort_by_key(|(_, span)| *span);
    named.chain(macros)
}

fn name_span(node: Node<'_>) -> Span {
    node.name_index().map_or(node.span(), |name| node.code.span(name..name + 1))
}

/// Where the model first has each of `wanted` as a word or a macro.
fn first_mentions(model: &Code, wanted: &FxHashSet<Symbol>) -> FxHashMap<Symbol, Span> {
    let mut found: FxHashMap<_, _> =
        definitions(model).filter(|(name, _)| wanted.contains(name)).collect();
    let bodies = model.stream.vocabulary.names().flat_map(|(_, meaning)| match meaning {
        Meaning::Inline(inline) => &inline.body[..],
        _ => &[],
    });
    for lexeme in
        model.stream.lexemes.iter().chain(bodies).filter(|lexeme| wanted.contains(&lexeme.symbol))
    {
        found.entry(lexeme.symbol).or_insert_with(|| model.store.origins.spelling(lexeme.origin));
    }
    found
}

/// The modules that declare each name. Errors wait for the reading that counts.
fn declarers<'a>(parser: &AdviceParser<'a>, locals: &[Use<'a>]) -> Vec<(Symbol, Vec<ModuleId>)> {
    let aspects = parser.job.aspects;
    let modules = &aspects.modules;
    let snippets = Snippets::default();
    let mut trial = AdviceParser::new(parser.job, &snippets);
    let mut globals = Vec::new();
    let mut found = Vec::new();
    // Another import may declare the same names, and must not be in the way.
    let in_view = |globals: &[_], own: ModuleId| {
        let is_related = |other: ModuleId| {
            modules.lineage(own).any(|id| id == other) || modules.lineage(other).any(|id| id == own)
        };
        globals
            .iter()
            .filter(|(other, _)| !modules.is_imported(*other) || is_related(*other))
            .map(|(_, snippet)| *snippet)
            .collect()
    };
    for template in &aspects.globals {
        trial.layers = in_view(&globals, template.module);
        if let Ok(snippet) = trial.global(template) {
            globals.push((template.module, snippet));
        }
    }
    for &usage in locals {
        trial.layers = in_view(&globals, usage.advice.code.module);
        if let Ok(snippet) = trial.advice(usage) {
            found.push((usage.advice.code.module, snippet));
        }
    }
    let mut names: Vec<_> = globals
        .iter()
        .chain(&found)
        .flat_map(|(module, snippet)| definitions(&snippet.code).map(|(name, _)| (name, *module)))
        .collect();
    names.sort_unstable();
    names.dedup();
    names
        .chunk_by(|left, right| left.0 == right.0)
        .map(|same| (same[0].0, same.iter().map(|(_, module)| *module).collect()))
        .collect()
}

/// Renames what an import declares, if the model or another module has that name too.
pub fn give_imports_their_own<'a>(parser: &mut AdviceParser<'a>, locals: &[Use<'a>]) {
    let modules = &parser.job.aspects.modules;
    let declarers = declarers(parser, locals);
    let in_model =
        first_mentions(&parser.job.model.code, &declarers.iter().map(|(name, _)| *name).collect());
    for (name, declarers) in declarers {
        let is_models = in_model.contains_key(&name);
        if !is_models && declarers.len() == 1 {
            continue;
        }
        // An importer can use the name if only one of its imports declares it.
        let mut imported: FxHashMap<ModuleId, Vec<Symbol>> = FxHashMap::default();
        for &module in declarers.iter().filter(|&&module| modules.is_imported(module)) {
            let fresh = parser.names.like(name);
            parser.renaming.insert((module, name), fresh);
            for importer in modules.lineage(module).skip(1) {
                if declarers.contains(&importer) {
                    break;
                }
                if !is_models || modules.is_built_in(importer) {
                    imported.entry(importer).or_default().push(fresh);
                }
            }
        }
        for (importer, names) in imported {
            if let [only] = names[..] {
                parser.renaming.insert((importer, name), only);
            }
        }
    }
}

/// Spin allows no shadowing, so a global may not share its name with a local or a label either.
pub fn clashes(model: &Model, declared: &Declared<'_>) -> Vec<Diagnostic> {
    let code = &model.code;
    let mut errors = Vec::new();
    let mut clash = |name: Symbol, new: Span, old: Span| {
        let message = format!("the name `{}` is already taken", code.store.symbols.text(name));
        errors.push(Diagnostic::error(message).at(new).label(old, "taken here"));
    };
    let is_inner = |node: &Node<'_>| matches!(node.kind(), Kind::Decl | Kind::Label);
    let inner = |process| {
        Node::subtree(process)
            .filter(is_inner)
            .filter_map(|node| Some((node.name()?, name_span(node))))
    };
    let mut global: FxHashMap<Symbol, Span> = definitions(code).collect();
    let processes = || code.root().children().filter(|unit| unit.kind().is_process());
    let mut local: FxHashMap<Symbol, Span> = processes().flat_map(inner).collect();
    // A macro would also replace the name of a field or of an inline's parameter.
    let macros =
        declared.globals.iter().flat_map(|snippet| snippet.code.preprocessed.macros.names());
    local.extend(first_mentions(code, &macros.collect()));
    for (name, new) in declared.globals.iter().flat_map(|snippet| definitions(&snippet.code)) {
        if let Some(old) = global.insert(name, new).or(local.get(&name).copied()) {
            clash(name, new, old);
        }
    }
    for process in processes() {
        let Some(snippets) = declared.locals.get(&process.id) else { continue };
        let mut own: FxHashMap<Symbol, Span> = inner(process).collect();
        for (name, new) in snippets.iter().flat_map(|snippet| definitions(&snippet.code)) {
            if let Some(old) = own.insert(name, new).or(global.get(&name).copied()) {
                clash(name, new, old);
            }
        }
    }
    for kind in [Kind::Init, Kind::Trace, Kind::Notrace] {
        let codes =
            std::iter::once(code).chain(declared.globals.iter().map(|snippet| &snippet.code));
        let mut units = codes.flat_map(|code| code.root().children()).filter(|unit| unit.is(kind));
        if let Some(first) = units.next()
            && let Some(second) = units.next()
        {
            clash(first.keyword(), second.span(), first.span());
        }
    }
    errors
}
