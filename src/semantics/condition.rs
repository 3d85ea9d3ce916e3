//! A condition on the state of a model, and the statements that can change its value.
//!
//! Spin allows no shadowing, so a name in the condition means whatever has that name where the
//! condition is tested. In doubt, a statement can change it.

use std::path::Path;

use super::{Model, Names, Place};
use crate::promela::{Code, Kind, Node, NodeId, Symbol, sym, words};
use crate::source::Span;

pub struct Condition {
    /// It is `None` if the text is no expression to the model alone. It may still be one to advice,
    /// which also knows the macros that aspects declare.
    code: Option<Code>,
    /// The variables of the model that it names.
    variables: Vec<Symbol>,
    places: Vec<Place>,
    /// The declarations of the channels whose contents it can read.
    channels: Vec<NodeId>,
    counts_processes: bool,
    /// Whether it may depend on more than the fields above tell.
    pub is_opaque: bool,
}

impl<'a> Node<'a> {
    /// The channel whose contents it changes. A `for` over a channel rotates the messages.
    pub fn changed_channel(self, names: &Names) -> Option<Self> {
        match self.kind() {
            Kind::Send | Kind::Receive if !self.keeps_message() => self.subject(),
            Kind::For => {
                let mut operands = self.child(Kind::Range)?.operands();
                names.structure(names.resolve(operands.next()?)?)?;
                operands.next()
            }
            _ => None,
        }
    }
}

impl Condition {
    pub fn read(model: &Model, text: &str) -> Self {
        // Between parentheses, a line break separates nothing.
        let text = format!("({text}\n)");
        let source = model.code.store.sources.add(Path::new(""), text.into()).content();
        let code = model.read_expression(source).ok().flatten();
        let mut condition = Self {
            code: None,
            variables: Vec::new(),
            places: Vec::new(),
            channels: Vec::new(),
            counts_processes: false,
            is_opaque: code.is_none() || has_changing_macro(model, source),
        };
        for part in code.iter().flat_map(|code| code.root().subtree()) {
            condition.is_opaque |= matches!(
                (part.kind(), part.keyword()),
                (Kind::Remote | Kind::CExpr, _) | (Kind::Function, sym::GET_PRIORITY)
            );
        }
        for reference in code.iter().flat_map(|code| code.root().references()) {
            condition.add_reference(model, reference);
        }
        Self { code, ..condition }
    }

    fn add_reference(&mut self, model: &Model, reference: Node<'_>) {
        let Some(name) = reference.base().name() else { return };
        if name == sym::UNDERSCORE || !reference.base().is_variable() {
            return;
        }
        if name == sym::PROCESS_COUNT {
            self.counts_processes = true;
            return;
        }
        let names = model.names();
        let root = model.code.root();
        let owners = root.children().filter(|unit| unit.kind().is_process()).chain([root]);
        let variables: Vec<_> = owners.flat_map(|owner| names.members(owner, name)).collect();
        if variables.is_empty() {
            // It is one of Spin's own, or one that an aspect declares.
            self.is_opaque = true;
            return;
        }
        self.variables.push(name);
        self.places.push(Place::of(reference));
        for variable in variables {
            if let Some(decl) = names.resolve_from(reference, &|_| Some(variable)) {
                let held = model.channels().declarations(decl);
                self.channels.extend(held.into_iter().map(|channel| channel.id));
            }
        }
    }

    fn expression(&self) -> Option<Node<'_>> {
        self.code.as_ref()?.root().steps().next()?.subject()
    }

    /// Whether it reads `_nr_pr`, which also changes when a process ends.
    pub fn counts_processes(&self) -> bool {
        self.counts_processes
    }

    /// A part that tells where the processes are, which any step can change.
    pub fn control_state(&self) -> Option<Node<'_>> {
        self.expression()?.subtree().find(|part| match (part.kind(), part.keyword()) {
            (Kind::Remote, _) => part.operator() == sym::AT,
            (Kind::Function, sym::ENABLED | sym::PC_VALUE)
            | (Kind::Var, sym::LAST_PID)
            | (Kind::Const, sym::TIMEOUT | sym::NP) => true,
            _ => false,
        })
    }

    /// Whether it has a variable of this name, be that the model's or not.
    pub fn mentions(&self, name: Symbol) -> bool {
        let mut parts = self.expression().into_iter().flat_map(Node::subtree);
        parts.any(|part| part.is(Kind::Var) && part.name() == Some(name))
    }

    /// Whether all its variables of the model are in scope at lexeme `index`, in the process of `near`.
    fn is_known_at(&self, model: &Model, near: Node<'_>, index: u32) -> bool {
        self.variables.iter().all(|&name| model.names().variable(name, near, index).is_some())
    }

    /// Whether executing `statement` can change its value.
    pub fn may_be_changed_by(&self, model: &Model, statement: Node<'_>) -> bool {
        let is_read = |written: Node<'_>| {
            let written = Place::of(written);
            self.places.iter().any(|place| place.may_overlap(&written))
        };
        let channel = statement.changed_channel(model.names());
        let starts_process = statement.parts(Kind::Run).next().is_some();
        if statement.writes().into_iter().any(is_read)
            || channel.is_some_and(|channel| self.can_read_channel(model, channel))
            || (starts_process && self.counts_processes)
        {
            return true;
        }
        // Where the condition cannot even be written down, these are taken to leave it alone.
        let is_suspect = match statement.kind() {
            Kind::Decl => return self.may_start_with(model, statement),
            Kind::CCode => true,
            Kind::SetPriority => self.is_opaque,
            _ => {
                let has_effect =
                    !statement.writes().is_empty() || channel.is_some() || starts_process;
                self.is_opaque && has_effect
            }
        };
        is_suspect && self.is_known_at(model, statement, statement.range().end)
    }

    fn can_read_channel(&self, model: &Model, reference: Node<'_>) -> bool {
        let Some(decl) = model.names().resolve(reference) else { return false };
        self.channels.iter().any(|channel| model.channels().can_hold(decl, *channel))
    }

    /// Whether `decl` is a step that gives one of its variables a value, with all the others known.
    pub fn may_start_with(&self, model: &Model, decl: Node<'_>) -> bool {
        let is_read = decl.name().is_some_and(|name| self.variables.contains(&name));
        (is_read || self.is_opaque)
            && decl.is_declaring_step()
            && self.is_known_at(model, decl, decl.range().end)
    }

    /// The processes at whose start it must be tested, as its value there is not known to be true.
    /// `is_replaced` tells the declarations that the model's text no longer speaks for.
    pub fn doubtful_starts<'a>(
        &self,
        model: &'a Model,
        is_replaced: &dyn Fn(Node<'_>) -> bool,
    ) -> Vec<Node<'a>> {
        let names = model.names();
        let root = model.code.root();
        let is_process = |unit: &Node<'_>| unit.kind().is_runnable();
        let processes: Vec<_> = root.children().filter(is_process).collect();
        let is_global = |name: &Symbol| names.member(root, *name).is_some();
        let is_shared = !self.is_opaque && self.variables.iter().all(is_global);
        let holds_at = |owner: Node<'a>| {
            let value = self.expression().and_then(|whole| {
                // A process can start late, when the globals have other values.
                let lookup = |name| names.member(owner, name).filter(|decl| !is_replaced(*decl));
                model.initial_value(whole, &lookup)
            });
            !self.is_opaque && value.is_some_and(|value| value != 0)
        };
        if is_shared && holds_at(root) {
            return Vec::new();
        }
        let can_test = |process: &Node<'a>| {
            let moves_first = process.is_active() && !model.is_held_at_start(*process, is_replaced);
            (!is_shared || moves_first)
                && self.is_known_at(model, *process, process.first_step_index())
        };
        let testers: Vec<_> = processes.iter().copied().filter(can_test).collect();
        let has_names = |process: &Node<'a>| {
            let is_local = |name: &Symbol| names.member(*process, *name).is_some();
            self.variables.iter().all(|name| is_global(name) || is_local(name))
        };
        if testers.is_empty() && (is_shared || !processes.iter().any(has_names)) {
            // Testing it nowhere would pass. Advice there is told if it lacks a name.
            return processes;
        }
        testers.into_iter().filter(|process| !holds_at(*process)).collect()
    }
}

/// Whether the text has a macro that does not mean the same in each process.
fn has_changing_macro(model: &Model, source: Span) -> bool {
    let store = &model.code.store;
    let macros = &model.code.preprocessed.macros;
    let text = store.sources.text(source);
    let names: Vec<_> = words(text).filter_map(|word| store.symbols.find(&text[word])).collect();
    let mut processes = model.code.root().children().filter(|unit| unit.kind().is_process());
    processes.any(|process| {
        let offset = process.lexemes()[0].site.start;
        names.iter().any(|&name| {
            let definition = |offset| macros.get(name, offset).map(|defined| defined.span);
            definition(offset).is_some() && definition(offset) != definition(u32::MAX)
        })
    })
}
