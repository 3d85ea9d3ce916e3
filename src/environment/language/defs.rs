//! The types of calls: of a `def`, which is checked once for each list of argument types, and of the built-in functions.

use super::description::{ListOp, Name, Op};
use super::lists::FUNCTIONS;
use super::names::Meaning;
use super::syntax::Expr;
use super::types::{Reads, Type, Typed, Typer};
use crate::source::{Diagnostic, limits};

/// A `def` for one list of argument types.
#[derive(Clone, Copy)]
pub struct Instance {
    body: usize,
    result: Type,
    reads: Reads,
}

impl Typer<'_> {
    pub fn apply(&mut self, name: &Name, arguments: &[Expr]) -> Typed {
        let (mut terms, kinds): (Vec<_>, Vec<_>) =
            arguments.iter().map(|argument| self.typed(argument)).unzip();
        let function = FUNCTIONS.iter().find(|(own, ..)| *own == name.text);
        let (def, wanted) = match self.names.global(name) {
            Some(Meaning::Def(def)) => (Some(def), self.file.defs[def].parameters.len()),
            _ if let Some((_, _, arguments)) = function => (None, *arguments),
            _ => {
                let defs = self
                    .file
                    .defs
                    .iter()
                    .map(|def| def.name.text.as_str())
                    .chain(FUNCTIONS.map(|(name, ..)| name));
                let error =
                    Diagnostic::error(format!("there is no `def {}`", name.text)).at(name.span);
                return self.fail(error.suggest(&name.text, defs));
            }
        };
        if terms.len() != wanted {
            let error = format!(
                "the number of arguments of `{}` is {wanted}, not {}",
                name.text,
                terms.len()
            );
            return self.fail(Diagnostic::error(error).at(name.span));
        }
        let Some(def) = def else {
            let operation = function.map_or(ListOp::Length, |(_, operation, _)| *operation);
            if operation == ListOp::Length && kinds[0] != Type::List {
                if !matches!(kinds[0], Type::Set(_)) {
                    self.mismatch("a set", kinds[0], terms[0].span);
                }
                return (Op::Size(terms.remove(0)), Type::Number);
            }
            return self.list_operation(operation, terms.into_iter().zip(kinds).collect());
        };
        if self.open_defs.contains(&def) {
            return self.fail(
                Diagnostic::error(format!(
                    "`{}` uses itself, but a `def` cannot be recursive",
                    name.text
                ))
                .at(name.span),
            );
        }
        let Instance { body, result, reads } = self.instance(def, kinds);
        self.reads = Reads {
            objects: self.reads.objects.or(reads.objects),
            state: self.reads.state.or(reads.state),
            ids: self.reads.ids.or(reads.ids),
            deepest: self.reads.deepest.max(self.depth + reads.deepest),
        };
        if self.depth + reads.deepest > limits::NESTING {
            return self.too_deep(name.span);
        }
        (Op::Apply(body, terms), result)
    }

    /// Checks a `def` as far as its own text tells, even if nothing uses it.
    pub fn check_def(&mut self, def: usize) {
        self.instance(def, vec![Type::Unknown; self.file.defs[def].parameters.len()]);
    }

    fn instance(&mut self, def: usize, kinds: Vec<Type>) -> Instance {
        let key = (def, kinds);
        if let Some(known) = self.instances.get(&key) {
            return *known;
        }
        let written = &self.file.defs[def];
        let parameters = written.parameters.iter().cloned().zip(key.1.iter().copied()).collect();
        let outer = (
            std::mem::replace(&mut self.locals, parameters),
            self.class.take(),
            std::mem::take(&mut self.reads),
        );
        self.open_defs.push(def);
        let (body, result) = self.typed(&written.body);
        self.open_defs.pop();
        let reads = Reads { deepest: self.reads.deepest - self.depth, ..self.reads };
        let instance = Instance { body: self.bodies.len(), result, reads };
        (self.locals, self.class, self.reads) = outer;
        self.bodies.push(body);
        self.instances.insert(key, instance);
        instance
    }
}
