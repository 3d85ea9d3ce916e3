//! Checks that advice makes sense at the place where it lands.

use super::declared::Placement;
use super::snippet::Snippet;
use crate::promela::{Kind, Meaning, Node, Symbol, sym};
use crate::semantics::{Model, Names, PREDEFINED_VARIABLES, first_statement};
use crate::source::{Diagnostic, Position};

/// A place in the model, as advice sees it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub model: &'a Model,
    pub point: Node<'a>,
    /// The lexeme in front of which names are looked up.
    pub index: u32,
    /// What `declare` adds to the model, and to this process.
    pub globals: &'a [&'a Snippet],
    pub locals: &'a [&'a Snippet],
    pub placement: &'a Placement<'a>,
}

/// What the surroundings allow.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    /// The code becomes the first statement of an option.
    pub starts_option: bool,
    /// No statement of the process comes before it.
    pub is_leading: bool,
    pub in_d_step: bool,
    pub is_indivisible: bool,
    pub in_loop: bool,
}

impl<'a> Scope<'a> {
    /// The declaration, in the advice or in the model, that a reference in `snippet` ends in.
    pub fn resolve(self, snippet: &'a Snippet, reference: Node<'a>) -> Option<Node<'a>> {
        let names = self.model.names();
        let outer = || self.resolve(snippet, reference.subject()?);
        match reference.kind() {
            Kind::Var => {
                let name = reference.name()?;
                let mut declared = self.locals.iter().chain(self.globals);
                let outer = || {
                    names.variable(name, self.point, self.index).or_else(|| {
                        declared.find_map(|layer| layer.names.member(layer.code.root(), name))
                    })
                };
                snippet.own_variable(reference).or_else(outer)
            }
            Kind::Index => outer(),
            Kind::Field => {
                let (typedef, names) = self.structure(snippet, outer()?)?;
                names.member(typedef, reference.name()?)
            }
            _ => None,
        }
    }

    /// The proctype or typedef of this name, and the names of the code that it is in.
    fn unit(self, snippet: &'a Snippet, kind: Kind, name: Symbol) -> Option<(Node<'a>, &'a Names)> {
        let others =
            std::iter::once(&snippet).chain(self.globals).map(|other| (&other.names, &other.code));
        let mut all = others.chain([(self.model.names(), &self.model.code)]);
        all.find_map(|(names, code)| Some((names.unit(code, kind, name)?, names)))
    }

    fn structure(self, snippet: &'a Snippet, decl: Node<'a>) -> Option<(Node<'a>, &'a Names)> {
        self.unit(snippet, Kind::Typedef, decl.declared_type()?.keyword())
    }

    pub fn check(
        self,
        snippet: &'a Snippet,
        around: Surroundings,
    ) -> impl Iterator<Item = Diagnostic> {
        let nodes = snippet.dependent.iter().map(|&id| snippet.code.node(id));
        nodes
            .filter_map(move |node| self.problem(snippet, node, around))
            .chain(self.declared_too_late(snippet))
    }

    fn declared_too_late(self, snippet: &'a Snippet) -> Option<Diagnostic> {
        let late = &self.placement.late;
        if late.is_empty() {
            return None;
        }
        let store = &snippet.code.store;
        let mut lexemes = snippet.code.stream.lexemes.iter();
        let used = lexemes
            .find(|lexeme| late.get(&lexeme.symbol).is_some_and(|&index| index > self.index))?;
        let error = Diagnostic::error(format!(
            "`{}` is declared only further down",
            store.symbols.text(used.symbol)
        ));
        Some(
            error
                .at(store.origins.spelling(used.origin))
                .note("its `declare` needs a name that the model defines after this process"),
        )
    }

    pub fn problem(
        self,
        snippet: &'a Snippet,
        node: Node<'a>,
        around: Surroundings,
    ) -> Option<Diagnostic> {
        let message = match node.kind() {
            Kind::Var => return self.unknown_variable(snippet, node),
            Kind::Field => return self.unknown_field(snippet, node),
            Kind::Goto => return self.bad_jump(node, around),
            Kind::Remote => return self.bad_remote(snippet, node),
            Kind::Run if around.in_d_step => {
                "this `run` would land inside a `d_step`, where Spin takes none"
            }
            Kind::Run => return self.unknown_proctype(snippet, node, node.name()?),
            Kind::Break if !around.in_loop => "this `break` lands outside every loop",
            Kind::Break if around.in_d_step && self.has_loop_outside_d_step() => {
                "this `break` would jump out of a `d_step`"
            }
            Kind::Else if !starts_option(node, around) => {
                "`else` must be the first statement of an option"
            }
            Kind::Channel | Kind::Values if self.is_late_initial_value(node, around) => {
                "Spin takes this initial value only at the start of a process"
            }
            Kind::Label if node.is_liveness_label() && around.is_indivisible => {
                "this label would land inside `atomic` or `d_step`, where it does not count"
            }
            _ => return None,
        };
        Some(Diagnostic::error(message).at(node.span()))
    }

    /// Whether a `d_step` lies between the join point and its innermost loop.
    fn has_loop_outside_d_step(self) -> bool {
        let mut outer = self.point.ancestors().map(Node::kind);
        outer.find(|kind| matches!(kind, Kind::Do | Kind::For | Kind::DStep)) == Some(Kind::DStep)
    }

    /// Whether a channel or a list of values initialises a local after the first statement.
    fn is_late_initial_value(self, value: Node<'a>, around: Surroundings) -> bool {
        let Some(declaration) = value.ancestors().nth(1) else { return false };
        let Some(owner) = declaration.parent() else { return false };
        let starts_process =
            owner.kind().is_process() || (owner.is(Kind::Model) && around.is_leading);
        let mut leading = owner.steps().take_while(|step| step.is(Kind::Declaration));
        let is_leading = starts_process && leading.any(|step| step == declaration);
        let is_local = self.point.process().is_some()
            || value.ancestors().any(|outer| outer.kind().is_runnable());
        is_local && !is_leading
    }

    fn unknown_field(self, snippet: &'a Snippet, field: Node<'a>) -> Option<Diagnostic> {
        let owner = self.resolve(snippet, field.subject()?)?;
        if self.resolve(snippet, field).is_some() {
            return None;
        }
        let name = field.name_text();
        let error = Diagnostic::error(format!("`{}` has no field `{name}`", owner.name_text()))
            .at(field.span());
        let Some((typedef, _)) = self.structure(snippet, owner) else { return Some(error) };
        let members = typedef.subtree_of(&[Kind::Decl]);
        Some(error.suggest(&name, members.map(Node::name_text)))
    }

    fn texts(self, names: impl Iterator<Item = Symbol>) -> impl Iterator<Item = String> {
        names.map(move |name| self.model.code.store.symbols.text(name).into_owned())
    }

    fn unknown_variable(self, snippet: &'a Snippet, node: Node<'a>) -> Option<Diagnostic> {
        let name = node.name()?;
        let text = node.name_text();
        if PREDEFINED_VARIABLES.contains(&name) || self.resolve(snippet, node).is_some() {
            return None;
        }
        if text.starts_with('$') {
            return Some(
                Diagnostic::error(format!("`{text}` can only stand as a statement"))
                    .at(node.span()),
            );
        }
        let place = if self.point.is(Kind::Model) { "here" } else { "at the join point" };
        let error = Diagnostic::error(format!("`{text}` is not in scope {place}")).at(node.span());
        let is_namesake = |decl: &Node<'a>| {
            decl.is(Kind::Decl)
                && decl.name() == Some(name)
                && !decl.ancestors().any(|owner| owner.is(Kind::Typedef))
        };
        let Some(elsewhere) = self.model.code.root().subtree().find(is_namesake) else {
            return Some(
                error.suggest(&text, self.texts(self.names_in_view(snippet, node).into_iter())),
            );
        };
        let Position { file, line, .. } = elsewhere.position();
        let owner = match elsewhere.process_name() {
            Some(process) => format!(" in `{process}`"),
            None => String::new(),
        };
        Some(error.note(format!("a `{text}` is declared{owner} at {file}:{line}")))
    }

    /// The variables and `mtype` constants that `node` could have meant.
    fn names_in_view(self, snippet: &'a Snippet, node: Node<'a>) -> Vec<Symbol> {
        let mut names: Vec<_> = self.model.names().variables_near(self.point).collect();
        names.extend(snippet.names.variables_near(node));
        for layer in self.locals.iter().chain(self.globals) {
            names.extend(layer.names.variables_near(layer.code.root()));
        }
        for (name, meaning) in self.model.code.stream.vocabulary.names() {
            if matches!(meaning, Meaning::Mtype) {
                names.push(name);
            }
        }
        names
    }

    fn bad_jump(self, goto: Node<'a>, around: Surroundings) -> Option<Diagnostic> {
        let names = self.model.names();
        let text = goto.name_text();
        let error = |message: String| Diagnostic::error(message).at(goto.span());
        let Some(label) = names.labels(self.point, goto.name()?).next() else {
            let process = goto.process_name().or(self.point.process_name()).unwrap_or_default();
            return Some(
                error(format!("`{process}` has no label `{text}`"))
                    .suggest(&text, self.texts(names.labels_near(self.point))),
            );
        };
        let d_step = |node: Node<'a>| node.ancestors().filter(|outer| outer.is(Kind::DStep)).last();
        // The `d_step` may be one that the weaver puts around the join point.
        let source = if around.in_d_step { d_step(self.point).or(Some(self.point)) } else { None };
        if d_step(label) == source {
            return None;
        }
        let direction = if around.in_d_step { "out of" } else { "into" };
        Some(error(format!("this `goto` would jump {direction} a `d_step`")))
    }

    fn unknown_proctype(
        self,
        snippet: &'a Snippet,
        node: Node<'a>,
        name: Symbol,
    ) -> Option<Diagnostic> {
        if self.unit(snippet, Kind::Proctype, name).is_some() {
            return None;
        }
        let text = self.model.code.store.symbols.text(name);
        let proctypes = self.model.code.root().children().filter(|unit| unit.is(Kind::Proctype));
        let error = Diagnostic::error(format!("there is no proctype `{text}`")).at(node.span());
        Some(error.suggest(&text, proctypes.map(Node::name_text)))
    }

    fn bad_remote(self, snippet: &'a Snippet, remote: Node<'a>) -> Option<Diagnostic> {
        let process = remote.subject()?.base().name()?;
        let name = remote.name()?;
        let Some((proctype, names)) = self.unit(snippet, Kind::Proctype, process) else {
            return self.unknown_proctype(snippet, remote, process);
        };
        let error = |message: String| Diagnostic::error(message).at(remote.span());
        let process = proctype.name_text();
        let text = remote.name_text();
        let is_models = std::ptr::eq(proctype.code, &self.model.code);
        if (!is_models || proctype.range().start > self.index) && self.point.process().is_some() {
            let error = error(format!(
                "Spin knows `{process}` only from its definition on, which is further down"
            ));
            let hint =
                format!("test a variable in its place, and set that by advice in `{process}`");
            return Some(error.note(hint));
        }
        match remote.operator() {
            sym::AT if names.labels(proctype, name).next().is_none() => Some(
                error(format!("`{process}` has no label `{text}`"))
                    .suggest(&text, self.texts(names.labels_near(proctype))),
            ),
            sym::COLON if names.member(proctype, name).is_none() => {
                Some(error(format!("`{process}` has no variable `{text}`")))
            }
            _ => None,
        }
    }
}

/// Whether a statement of advice is the first of an option, once it is woven.
fn starts_option(statement: Node<'_>, around: Surroundings) -> bool {
    match statement.ancestors().find(|outer| outer.is(Kind::Option)) {
        Some(option) => first_statement(option) == statement,
        None => {
            let first = statement.code.root().steps().next().map(first_statement);
            around.starts_option && first == Some(statement)
        }
    }
}
