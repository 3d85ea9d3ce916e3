//! Reads aspect files with all that they import, and gives each parameter its value.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::goal::SearchItem;
use super::pointcut::Pattern;
use super::resolve::Resolver;
use super::syntax::{Expression, Form, Item, ItemKind};
use super::{library, parse};
use crate::source::{Diagnostic, Diagnostics, Loader, Sources, Span, limits};

/// One reading of an aspect file. A file that is imported twice is two modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(usize);

/// An expression, and the module whose names it uses.
#[derive(Clone)]
pub(super) struct Value {
    pub expression: Rc<Expression>,
    pub module: ModuleId,
}

#[derive(Default)]
pub(super) struct Module {
    text: Span,
    is_built_in: bool,
    /// The module that imports it, and that item.
    importer: Option<(ModuleId, Span)>,
    pub items: Vec<Item>,
    /// By the start of the item.
    pub imports: Vec<(u32, ModuleId)>,
    /// `None` if it lacks a value, which has been reported.
    pub parameters: FxHashMap<String, Option<Value>>,
    pub pointcuts: FxHashMap<String, Value>,
}

impl Module {
    fn searches(&self) -> impl Iterator<Item = (&SearchItem, Span)> {
        self.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Search(search) => Some((search, item.whole)),
            _ => None,
        })
    }
}

#[derive(Default)]
pub struct Modules {
    list: Vec<Module>,
}

impl Modules {
    /// One module that defines nothing.
    pub(super) fn with_empty(text: Span) -> (Self, ModuleId) {
        (Self { list: vec![Module { text, ..Module::default() }] }, ModuleId(0))
    }

    pub(super) fn get(&self, id: ModuleId) -> &Module {
        &self.list[id.0]
    }

    /// The module, the one that imports it, and so on up to a file of the command line.
    pub fn lineage(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(id), |&id| Some(self.get(id).importer?.0))
    }

    /// The `import` items that lead to the module, innermost first.
    pub fn imports_of(&self, id: ModuleId) -> impl Iterator<Item = Span> {
        self.lineage(id).filter_map(|id| Some(self.get(id).importer?.1))
    }

    /// The text that the `import` item with this head brings in.
    pub fn imported_by(&self, head: Span) -> Option<Span> {
        self.list
            .iter()
            .find(|module| module.importer.is_some_and(|(_, item)| item == head))
            .map(|module| module.text)
    }

    /// The items of later files first, and those of a file before those of its imports.
    pub(super) fn by_precedence(&self) -> impl Iterator<Item = &Item> {
        let mut ids: Vec<_> = (0..self.list.len()).rev().map(ModuleId).collect();
        ids.sort_by_key(|&id| {
            (std::cmp::Reverse(self.lineage(id).last()), self.lineage(id).count())
        });
        ids.into_iter().flat_map(|id| self.get(id).items.iter().rev())
    }

    /// The `search` items of a module, or if it has none, those of all its imports.
    fn searches_of(&self, id: ModuleId) -> Vec<(&SearchItem, Span)> {
        let own = Vec::from_iter(self.get(id).searches());
        if !own.is_empty() {
            return own;
        }
        self.get(id).imports.iter().flat_map(|&(_, import)| self.searches_of(import)).collect()
    }

    /// The `search` items in force, and where each stands. Those that a file of the command line has
    /// itself also replace those of the files before it.
    pub fn searches(&self) -> Vec<(&SearchItem, Span)> {
        let files =
            Vec::from_iter((0..self.list.len()).map(ModuleId).filter(|&id| !self.is_imported(id)));
        let last_with_own = files.iter().rposition(|&id| self.get(id).searches().next().is_some());
        files[last_with_own.unwrap_or(0)..].iter().flat_map(|&id| self.searches_of(id)).collect()
    }

    /// The module in whose text a span lies.
    pub fn at(&self, sources: &Sources, span: Span) -> Option<ModuleId> {
        let span = sources.visible(span);
        let after = self.list.partition_point(|module| module.text.start <= span.start);
        after.checked_sub(1).map(ModuleId).filter(|&id| self.get(id).text.contains(span))
    }

    /// Each item of each module.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.list.iter().flat_map(|module| &module.items)
    }

    pub fn is_imported(&self, id: ModuleId) -> bool {
        self.get(id).importer.is_some()
    }

    pub fn is_built_in(&self, id: ModuleId) -> bool {
        self.get(id).is_built_in
    }

    /// The user's own `import` that has brought in a module of the library.
    pub fn users_import(&self, id: ModuleId) -> Option<Span> {
        let mut importers = self.lineage(id).filter_map(|id| self.get(id).importer);
        importers.find(|(importer, _)| !self.is_built_in(*importer)).map(|(_, item)| item)
    }

    /// Adds the import that led to a message. Users cannot open the library, so for a message about
    /// that, their own import comes first.
    pub fn show_import(&self, sources: &Sources, diagnostic: &mut Diagnostic) {
        let module_at = |span: Span| self.at(sources, span);
        let mut imported = diagnostic.labels.iter().enumerate().filter_map(|(index, (span, _))| {
            Some((index, module_at(*span).filter(|&id| self.is_imported(id))?))
        });
        let Some((index, id)) = imported.next() else { return };
        let Some(item) = self.users_import(id) else { return };
        if index == 0 && self.get(id).is_built_in {
            let label = &mut diagnostic.labels[0].1;
            if label.is_empty() {
                "in the library".clone_into(label);
            }
            diagnostic.labels.insert(0, (item, String::new()));
        } else {
            diagnostic.labels.push((item, "imported here".into()));
        }
    }
}

/// One `-P NAME=VALUE`.
struct Flag {
    name: String,
    value: Rc<Expression>,
    is_taken: bool,
}

pub(super) struct Importer<'a> {
    sources: &'a Sources,
    loader: &'a dyn Loader,
    diagnostics: &'a mut Diagnostics,
    flags: Vec<Flag>,
    needs_values: bool,
    modules: Modules,
    bytes: usize,
    is_past_limit: bool,
}

impl<'a> Importer<'a> {
    pub fn new(
        sources: &'a Sources,
        loader: &'a dyn Loader,
        flags: Option<&[(String, String)]>,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let flag = |(name, value): &(String, String)| {
            let whole = sources
                .add(Path::new("<command line>"), format!("-P {name}={value}").into())
                .content();
            let span = Span::new(whole.end - value.len() as u32, whole.end);
            Flag {
                name: name.clone(),
                value: Rc::new(Expression { span, form: Form::Bare }),
                is_taken: false,
            }
        };
        let needs_values = flags.is_some();
        let flags = flags.unwrap_or_default().iter().map(flag).collect();
        Self {
            sources,
            loader,
            diagnostics,
            flags,
            needs_values,
            modules: Modules::default(),
            bytes: 0,
            is_past_limit: false,
        }
    }

    /// Reads a file of the command line.
    pub fn add(&mut self, text: Span) -> ModuleId {
        // A copy keeps the modules in the order of their offsets.
        let copy =
            self.sources.add(&self.sources.file(text).path, self.sources.text(text).to_vec());
        self.read(copy.content(), false, None, &[])
    }

    /// A misspelt `-P` would silently check something else, so one that sets nothing is an error.
    pub fn finish(self) -> Modules {
        let names = || self.modules.list.iter().flat_map(|module| module.parameters.keys());
        for Flag { name, .. } in self.flags.iter().filter(|flag| !flag.is_taken) {
            let error = Diagnostic::error(format!("`-P {name}` sets no parameter"));
            let error = if names().any(|known| known == name) {
                error.note(format!(
                    "the import sets it; declare `param {name}` and pass `${name}` on"
                ))
            } else {
                error.suggest(name, names())
            };
            self.diagnostics.push(error);
        }
        self.modules
    }

    fn read(
        &mut self,
        text: Span,
        is_built_in: bool,
        importer: Option<(ModuleId, Span)>,
        arguments: &[(Span, Expression)],
    ) -> ModuleId {
        let id = ModuleId(self.modules.list.len());
        let items = self.parse(text);
        self.modules.list.push(Module { text, is_built_in, importer, ..Module::default() });
        self.name_items(id, &items, arguments);
        for Item { head, kind, .. } in &items {
            if let ItemKind::Import { source, arguments, condition } = kind
                && !self.is_past_limit
                && condition.as_ref().is_none_or(|condition| self.holds(id, condition))
            {
                let found = self.load(id, source).map_err(|error| error.at(source.span));
                if let Some(text) = self.diagnostics.keep(found) {
                    let imported = self.read(
                        text,
                        matches!(source.form, Form::Bare),
                        Some((id, *head)),
                        arguments,
                    );
                    self.modules.list[id.0].imports.push((head.start, imported));
                }
            }
        }
        self.modules.list[id.0].items = items;
        id
    }

    /// Any other value than 0 and 1 is an error, so that a misspelt one switches nothing in silence.
    fn holds(&mut self, module: ModuleId, condition: &Expression) -> bool {
        let mut resolver = Resolver::new(self.sources, &self.modules, self.diagnostics);
        let Some(Pattern { text, span }) = resolver.text(module, condition) else { return false };
        if !matches!(text.trim(), "0" | "1") {
            self.diagnostics
                .push(Diagnostic::error(format!("expected 0 or 1, found `{text}`")).at(span));
        }
        text.trim() == "1"
    }

    fn parse(&mut self, text: Span) -> Vec<Item> {
        let start = Span::new(text.start, text.start);
        let errors = self.diagnostics.error_count();
        self.bytes += text.range().len();
        if self.bytes > limits::SOURCE_BYTES {
            self.is_past_limit = true;
            self.diagnostics.push(limits::too_large(limits::SOURCE_BYTES, start));
            return Vec::new();
        }
        let is_text = self.diagnostics.keep(self.sources.check_is_text(text)).is_some();
        let items =
            if is_text { parse::items(self.sources, text, self.diagnostics) } else { Vec::new() };
        if items.is_empty() && self.diagnostics.error_count() == errors {
            self.diagnostics.push(
                Diagnostic::error("this aspect is empty, so it would check nothing").at(start),
            );
        }
        items
    }

    fn load(&mut self, importer: ModuleId, source: &Expression) -> Result<Span, Diagnostic> {
        let depth = self.modules.lineage(importer).count();
        self.is_past_limit =
            self.modules.list.len() > limits::IMPORTS || depth > limits::INCLUDE_DEPTH;
        if self.is_past_limit {
            let count = limits::IMPORTS;
            let depth = limits::INCLUDE_DEPTH;
            return Err(Diagnostic::error(format!(
                "imports pass the limit of {count} files or {depth} levels"
            )));
        }
        let name = self.sources.string(source.content());
        if matches!(source.form, Form::Bare) {
            let entry = library::find(&name)?;
            return Ok(self
                .sources
                .add(Path::new(&format!("<{}>", entry.name)), entry.text.into())
                .content());
        }
        let path_of = |id| self.sources.file(self.modules.get(id).text).path.as_path();
        let folder = path_of(importer).parent().unwrap_or(Path::new(""));
        let path = self.loader.shorten(&folder.join(name));
        let identity = self.loader.identity(&path);
        if self.modules.lineage(importer).any(|id| self.loader.identity(path_of(id)) == identity) {
            return Err(Diagnostic::error(format!("`{}` imports itself", path.display())));
        }
        let bytes = self.loader.read(&path, limits::SOURCE_BYTES);
        let bytes = bytes.map_err(|error| {
            Diagnostic::error(format!("cannot read `{}`: {error}", path.display()))
        })?;
        Ok(self.sources.add(&path, bytes).content())
    }

    /// Fills the module's tables of parameters and pointcuts.
    fn name_items(&mut self, id: ModuleId, items: &[Item], arguments: &[(Span, Expression)]) {
        let sources = self.sources;
        let importer = self.modules.get(id).importer;
        let value = |expression: &Expression, module| Value {
            expression: Rc::new(expression.clone()),
            module,
        };
        let mut given = FxHashMap::default();
        for (name, expression) in arguments {
            if given.insert(sources.string(*name), expression).is_some() {
                self.diagnostics.push(Diagnostic::error("this parameter is set twice").at(*name));
            }
        }
        let mut places = FxHashMap::default();
        for Item { kind, .. } in items {
            let (ItemKind::Parameter { name: span, .. } | ItemKind::Pointcut { name: span, .. }) =
                kind
            else {
                continue;
            };
            let name = sources.string(*span);
            if let Some(first) = places.insert(name.clone(), *span) {
                let error = Diagnostic::error(format!("`{name}` is defined twice"));
                self.diagnostics.push(error.at(*span).label(first, "first defined here"));
            }
            match kind {
                ItemKind::Pointcut { value: pointcut, .. } => {
                    self.modules.list[id.0].pointcuts.insert(name, value(pointcut, id));
                }
                ItemKind::Parameter { default, .. } => {
                    let argument =
                        given.get(&name).zip(importer).map(|(given, (from, _))| value(given, from));
                    let found = argument
                        .or_else(|| Some(Value { expression: self.take_flag(&name)?, module: id }))
                        .or_else(|| Some(value(default.as_ref()?, id)));
                    if found.is_none() && (self.needs_values || importer.is_some()) {
                        let error =
                            Diagnostic::error(format!("the parameter `{name}` has no value"))
                                .at(*span);
                        self.diagnostics.push(error.note(format!(
                            "set it with `-P {name}=VALUE`, or with `({name} = VALUE)` in an import"
                        )));
                    }
                    self.modules.list[id.0].parameters.insert(name, found);
                }
                _ => {}
            }
        }
        let known = &self.modules.get(id).parameters;
        for (span, _) in
            arguments.iter().filter(|(name, _)| !known.contains_key(&sources.string(*name)))
        {
            let name = sources.string(*span);
            let error = Diagnostic::error(format!("the imported aspect has no parameter `{name}`"));
            self.diagnostics.push(error.at(*span).suggest(&name, known.keys()));
        }
    }

    /// The value of the last `-P` of this name.
    fn take_flag(&mut self, name: &str) -> Option<Rc<Expression>> {
        let mut value = None;
        for flag in self.flags.iter_mut().filter(|flag| flag.name == name) {
            (flag.is_taken, value) = (true, Some(flag.value.clone()));
        }
        value
    }
}
