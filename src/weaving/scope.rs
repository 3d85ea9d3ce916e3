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
        let error = |message: String| Diagnostic::error(message).at(node.span());
        let refuse = |is_wrong: bool, message: &str| is_wrong.then(|| error(message.to_owned()));
        let within = |kinds: &[Kind]| node.ancestors().any(|outer| kinds.contains(&outer.kind()));
        match node.kind() {
            Kind::Var => self.unknown_variable(snippet, node),
            Kind::Field => {
                let owner = self.resolve(snippet, node.subject()?)?;
                let members = self
                    .structure(snippet, owner)
                    .into_iter()
                    .flat_map(|(typedef, _)| typedef.subtree());
                let known = members.filter(|member| member.is(Kind::Decl)).map(Node::name_text);
                self.resolve(snippet, node).is_none().then(|| {
                    error(format!("`{}` has no field `{}`", owner.name_text(), node.name_text()))
                        .suggest(&node.name_text(), known)
                })
            }
            Kind::Goto => self.bad_jump(node, around),
            Kind::Break if !around.in_loop => refuse(true, "this `break` lands outside every loop"),
            Kind::Break => {
                let mut outer = self
                    .point
                    .ancestors()
                    .map(Node::kind)
                    .filter(|kind| matches!(kind, Kind::Do | Kind::For | Kind::DStep));
                refuse(
                    around.in_d_step && outer.next() == Some(Kind::DStep),
                    "this `break` would jump out of a `d_step`",
                )
            }
            Kind::Run if around.in_d_step => {
                refuse(true, "this `run` would land inside a `d_step`, where Spin takes none")
            }
            Kind::Run => self.unknown_proctype(snippet, node, node.name()?),
            Kind::Remote => self.bad_remote(snippet, node),
            Kind::Else => {
                let mut options = node
                    .ancestors()
                    .filter(|outer| outer.is(Kind::Option) || outer.is(Kind::Model));
                let starts_option = match options.next() {
                    Some(root) if root.is(Kind::Model) => {
                        around.starts_option
                            && root.steps().next().map(first_statement) == Some(node)
                    }
                    Some(option) => first_statement(option) == node,
                    None => false,
                };
                refuse(!starts_option, "`else` must be the first statement of an option")
            }
            Kind::Channel | Kind::Values => {
                let declaration = node.ancestors().nth(1)?;
                let owner = declaration.parent()?;
                let is_leading = owner
                    .steps()
                    .take_while(|step| step.is(Kind::Declaration))
                    .any(|step| step == declaration)
                    && (owner.kind().is_process() || (owner.is(Kind::Model) && around.is_leading));
                let is_global =
                    !within(&[Kind::Proctype, Kind::Init]) && self.point.process().is_none();
                refuse(
                    !is_leading && !is_global,
                    "Spin takes this initial value only at the start of a process",
                )
            }
            Kind::Label => refuse(
                node.is_liveness_label() && around.is_indivisible,
                "this label would land inside `atomic` or `d_step`, where it does not count",
            ),
            _ => None,
        }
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
        let mut declared = self
            .model
            .code
            .root()
            .subtree()
            .filter(|decl| decl.is(Kind::Decl) && decl.name() == Some(name));
        let elsewhere =
            declared.find(|decl| !decl.ancestors().any(|owner| owner.is(Kind::Typedef)));
        Some(match elsewhere {
            Some(decl) => {
                let Position { file, line, .. } = decl.position();
                let owner = decl
                    .process_name()
                    .map(|process| format!(" in `{process}`"))
                    .unwrap_or_default();
                error.note(format!("a `{text}` is declared{owner} at {file}:{line}"))
            }
            None => {
                let constants = self
                    .model
                    .code
                    .stream
                    .vocabulary
                    .names()
                    .filter(|(_, meaning)| matches!(meaning, Meaning::Mtype));
                let variables = self
                    .model
                    .names()
                    .variables_near(self.point)
                    .chain(snippet.names.variables_near(node))
                    .chain(
                        self.locals
                            .iter()
                            .chain(self.globals)
                            .flat_map(|layer| layer.names.variables_near(layer.code.root())),
                    );
                error.suggest(&text, self.texts(variables.chain(constants.map(|(name, _)| name))))
            }
        })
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
        self.unit(snippet, Kind::Proctype, name).is_none().then(|| {
            let text = self.model.code.store.symbols.text(name);
            let known = self
                .model
                .code
                .root()
                .children()
                .filter(|unit| unit.is(Kind::Proctype))
                .map(Node::name_text);
            Diagnostic::error(format!("there is no proctype `{text}`"))
                .at(node.span())
                .suggest(&text, known)
        })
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
            return Some(error(format!(
                "Spin knows `{process}` only from its definition on, which is further down"
            )));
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
