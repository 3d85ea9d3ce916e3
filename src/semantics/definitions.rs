//! What each name of a model means.

use rustc_hash::FxHashMap;

use super::{Model, scope_end};
use crate::promela::{Kind, Node, NodeId, sym};

/// With each of these, a name may start to mean something else.
const CHANGES: [Kind; 8] = [
    Kind::Decl,
    Kind::Typedef,
    Kind::Ltl,
    Kind::Proctype,
    Kind::Init,
    Kind::Never,
    Kind::Trace,
    Kind::Notrace,
];

/// For each node that is a `Var`, its definition, and else the root. Each analysis asks for all of them.
pub(super) fn of_names(model: &Model) -> Vec<NodeId> {
    let root = model.code.root();
    let mut definitions = vec![root.id; root.ids().len()];
    let mut last_change = root.id;
    // For a name: the change after which it was looked up, its declaration, and the end of its scope.
    let mut known = FxHashMap::default();
    for node in root.subtree_of(&[&CHANGES[..], &[Kind::Var]].concat()) {
        if !node.is(Kind::Var) {
            last_change = node.id;
            continue;
        }
        definitions[node.id.0 as usize] = match known.get(&node.name()) {
            Some(&(change, decl, end))
                if change == last_change && node.range().start < end && node.is_variable() =>
            {
                decl
            }
            _ => {
                let Some(found) = model.look_up(node) else { continue };
                if node.is_variable() {
                    known.insert(node.name(), (last_change, found.id, scope_end(found)));
                }
                found.id
            }
        };
    }
    definitions
}

impl Model {
    /// What a variable, a field, a jump, a `run`, a type or a remote reference names.
    pub fn definition<'a>(&'a self, node: Node<'a>) -> Option<Node<'a>> {
        let names = self.names();
        let code = &self.code;
        let proctype = |name| names.unit(code, Kind::Proctype, name);
        match node.kind() {
            Kind::Var if !std::ptr::eq(node.code, code) => self.look_up(node),
            Kind::Var => {
                let id = self.definitions_of_names()[node.id.0 as usize];
                Some(code.node(id)).filter(|found| *found != code.root())
            }
            Kind::Field => {
                names.member(names.structure(self.definition(node.subject()?)?)?, node.name()?)
            }
            Kind::Index => self.definition(node.subject()?),
            Kind::Goto => self.jumps().target(node),
            Kind::Run => proctype(node.name()?),
            Kind::Type => names.unit(code, Kind::Typedef, node.keyword()),
            Kind::Remote if node.operator() == sym::AT => {
                names.labels(self.definition(node.subject()?)?, node.name()?).next()
            }
            Kind::Remote => names.member(self.definition(node.subject()?)?, node.name()?),
            _ => None,
        }
    }

    fn look_up<'a>(&'a self, name: Node<'a>) -> Option<Node<'a>> {
        let names = self.names();
        if !name.is_variable() {
            return names.unit(&self.code, Kind::Proctype, name.name()?);
        }
        // Spin reads a formula last, wherever it stands.
        names.resolve(name).or_else(|| {
            names
                .member(self.code.root(), name.name()?)
                .filter(|_| name.ancestors().any(|outer| outer.is(Kind::Ltl)))
        })
    }
}
