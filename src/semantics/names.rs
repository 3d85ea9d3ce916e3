//! Which declaration a name means, by Spin's rules: a variable is known from its declaration to the
//! end of the enclosing braces, and a label throughout its process.

use rustc_hash::FxHashMap;

use crate::promela::{Code, Kind, Node, NodeId, Symbol, sym};

pub const PREDEFINED_VARIABLES: [Symbol; 5] =
    [sym::UNDERSCORE, sym::OWN_PID, sym::LAST_PID, sym::PROCESS_COUNT, sym::OWN_PRIORITY];

const ROOT: NodeId = NodeId(0);

/// Each map's key holds the process or typedef that owns the name, or the root.
#[derive(Default)]
pub struct Names {
    variables: FxHashMap<(NodeId, Symbol), Vec<NodeId>>,
    labels: FxHashMap<(NodeId, Symbol), Vec<NodeId>>,
    units: FxHashMap<(Kind, Symbol), NodeId>,
}

/// The process or typedef that `node` is or is in, or the root.
fn owner(node: Node<'_>) -> NodeId {
    let mut around = std::iter::once(node).chain(node.ancestors());
    around
        .find(|node| node.kind().is_process() || node.is(Kind::Typedef))
        .map_or(ROOT, |owner| owner.id)
}

/// The index of the first lexeme at which `decl` is no longer known.
pub fn scope_end(decl: Node<'_>) -> u32 {
    decl.braces().map_or(u32::MAX, |braces| braces.range().end)
}

impl Names {
    pub fn of(code: &Code) -> Self {
        let mut names = Self::default();
        for node in
            code.root().subtree_of(&[Kind::Decl, Kind::Label, Kind::Proctype, Kind::Typedef])
        {
            let table = match node.kind() {
                Kind::Decl => &mut names.variables,
                Kind::Label => &mut names.labels,
                kind @ (Kind::Proctype | Kind::Typedef) => {
                    names.units.extend(node.name().map(|name| ((kind, name), node.id)));
                    continue;
                }
                _ => continue,
            };
            if let Some(name) = node.name() {
                table.entry((owner(node), name)).or_default().push(node.id);
            }
        }
        names
    }

    /// The declaration of `name` that is known at lexeme `index`, in the process that `near` is in.
    pub fn variable<'a>(&self, name: Symbol, near: Node<'a>, index: u32) -> Option<Node<'a>> {
        let code = near.code;
        [owner(near), ROOT].into_iter().find_map(|owner| {
            let all = self.variables.get(&(owner, name))?;
            let earlier = &all[..all.partition_point(|&id| code.node(id).range().start < index)];
            // Spin allows no shadowing, so only the last one can still be in scope.
            earlier.last().map(|&id| code.node(id)).filter(|&decl| index < scope_end(decl))
        })
    }

    /// The first declaration of `name` in a process or typedef, wherever it stands.
    pub fn member<'a>(&self, owner: Node<'a>, name: Symbol) -> Option<Node<'a>> {
        self.variables.get(&(owner.id, name))?.first().map(|&id| owner.code.node(id))
    }

    /// All declarations of `name` there. Each pair of braces can have its own.
    pub fn members<'a>(&self, owner: Node<'a>, name: Symbol) -> impl Iterator<Item = Node<'a>> {
        let ids = self.variables.get(&(owner.id, name)).into_iter().flatten();
        ids.map(move |&id| owner.code.node(id))
    }

    /// The names of the globals, and of the locals of the process that `near` is in.
    pub fn variables_near(&self, near: Node<'_>) -> impl Iterator<Item = Symbol> {
        let process = owner(near);
        self.variables
            .keys()
            .filter(move |(owner, _)| [process, ROOT].contains(owner))
            .map(|(_, name)| *name)
    }

    /// The labels called `name` in the process that `near` is in. Inline calls can make several.
    pub fn labels<'a>(&self, near: Node<'a>, name: Symbol) -> impl Iterator<Item = Node<'a>> {
        self.labels
            .get(&(owner(near), name))
            .into_iter()
            .flatten()
            .map(move |&id| near.code.node(id))
    }

    pub fn labels_near(&self, near: Node<'_>) -> impl Iterator<Item = Symbol> {
        let process = owner(near);
        self.labels.keys().filter(move |(owner, _)| *owner == process).map(|(_, name)| *name)
    }

    /// The proctype or typedef called `name`.
    pub fn unit<'a>(&self, code: &'a Code, kind: Kind, name: Symbol) -> Option<Node<'a>> {
        self.units.get(&(kind, name)).map(|&id| code.node(id))
    }

    /// The typedef that `decl` is declared with.
    pub fn structure<'a>(&self, decl: Node<'a>) -> Option<Node<'a>> {
        self.unit(decl.code, Kind::Typedef, decl.declared_type()?.keyword())
    }

    /// The scalars that a structure is sent as, each with its path, such as `.a[1].b`.
    pub fn message_fields<'a>(&self, typedef: Node<'a>) -> Vec<(String, Node<'a>)> {
        // Spin refuses messages far smaller than this, so nothing real is cut off.
        const MOST: usize = 4096;
        let mut fields = Vec::new();
        for decl in typedef.subtree_of(&[Kind::Decl]) {
            let inner = self.structure(decl).filter(|inner| inner.id < typedef.id);
            let parts = inner
                .map_or_else(|| vec![(String::new(), decl)], |inner| self.message_fields(inner));
            let size = decl.child(Kind::Size).and_then(|size| size.subject()?.constant_value());
            for index in 0..size.unwrap_or(1) {
                if fields.len() >= MOST {
                    return fields;
                }
                let element = size.map(|_| format!("[{index}]")).unwrap_or_default();
                let name = decl.name_text();
                fields.extend(
                    parts.iter().map(|(path, leaf)| (format!(".{name}{element}{path}"), *leaf)),
                );
            }
        }
        fields
    }

    /// The declaration of the variable or field that a reference ends in.
    pub fn resolve<'a>(&self, reference: Node<'a>) -> Option<Node<'a>> {
        self.resolve_from(reference, &|var| self.variable(var.name()?, var, var.range().start))
    }

    /// The same for a reference in other code, whose first name `lookup` finds.
    pub fn resolve_from<'a, 'r>(
        &self,
        reference: Node<'r>,
        lookup: &dyn Fn(Node<'r>) -> Option<Node<'a>>,
    ) -> Option<Node<'a>> {
        let outer = || self.resolve_from(reference.subject()?, lookup);
        match reference.kind() {
            Kind::Var => lookup(reference),
            Kind::Index => outer(),
            Kind::Field => self.member(self.structure(outer()?)?, reference.name()?),
            _ => None,
        }
    }
}

impl Node<'_> {
    /// The innermost braces around it. Those of a process count, and an option has none.
    pub fn braces(self) -> Option<Self> {
        self.ancestors().find(|node| node.kind().holds_sequence() && !node.is(Kind::Option))
    }

    /// Whether it is a variable's name, and not the proctype of a remote reference.
    pub fn is_variable(self) -> bool {
        if !self.code.has_kind(Kind::Remote) {
            return self.is(Kind::Var);
        }
        let mut whole = self;
        while let Some(parent) =
            whole.parent().filter(|parent| parent.range().start == self.range().start)
        {
            match parent.kind() {
                Kind::Remote => return false,
                Kind::Index => whole = parent,
                _ => break,
            }
        }
        self.is(Kind::Var)
    }
}
