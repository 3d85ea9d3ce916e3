//! The values of each `mtype`, and which `mtype` a variable or the field of a message has.

use rustc_hash::FxHashMap;

use super::Model;
use crate::promela::{Code, Kind, Node, NodeId, Symbol, sym};

/// The `NAME` of `mtype:NAME`. The plain `mtype` has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mtype(Option<Symbol>);

#[derive(Default)]
pub struct Mtypes {
    /// The first name of each list has the value 1.
    names: FxHashMap<Mtype, Vec<Symbol>>,
    constants: FxHashMap<Symbol, (Mtype, i32)>,
    /// Spin gives a variable of the plain `mtype` the type of the first name that is assigned to it.
    adopted: FxHashMap<NodeId, Mtype>,
}

/// The `mtype` that a `Type` node spells, if it is one.
fn spelt_by(type_node: Node<'_>) -> Option<Mtype> {
    let name = type_node.lexemes().get(2).map(|name| name.symbol);
    (type_node.keyword() == sym::MTYPE).then_some(Mtype(name))
}

impl Mtypes {
    pub(super) fn of(model: &Model) -> Self {
        let mut mtypes = Self::default();
        mtypes.number_constants(&model.code);
        if mtypes.names.keys().any(|mtype| *mtype != Mtype::default()) {
            mtypes.follow_assignments(model);
        }
        mtypes
    }

    /// Spin numbers the names of each declaration from its last to its first, and goes on counting
    /// in the next declaration of the same `mtype`.
    fn number_constants(&mut self, code: &Code) {
        for unit in code.root().children().filter(|unit| unit.is(Kind::Mtype)) {
            let mtype = Mtype(unit.name());
            let names = self.names.entry(mtype).or_default();
            for name in Vec::from_iter(unit.children().filter_map(Node::name)).into_iter().rev() {
                names.push(name);
                self.constants.entry(name).or_insert((mtype, names.len() as i32));
            }
        }
    }

    fn follow_assignments(&mut self, model: &Model) {
        if self.constants.is_empty() {
            return;
        }
        for node in model.code.root().subtree_of(&[Kind::Decl, Kind::Assign]) {
            let (decl, value) = match node.kind() {
                Kind::Decl => (Some(node), node.subject()),
                Kind::Assign => {
                    let target = node.subject().and_then(|target| model.names().resolve(target));
                    (target, node.operands().nth(1))
                }
                _ => continue,
            };
            if let Some(decl) = decl
                && let Some(value) = value.filter(|value| value.is(Kind::Const))
                && let Some((mtype, _)) = self.constants.get(&value.keyword())
            {
                self.adopted.entry(decl.id).or_insert(*mtype);
            }
        }
    }

    pub fn number(&self, name: Symbol) -> Option<i32> {
        self.constants.get(&name).map(|(_, number)| *number)
    }

    /// The `mtype:NAME` that a `Decl` or a `Type` spells, unless it is the plain one or no `mtype` at all.
    pub fn named_in_declaration(&self, decl: Node<'_>) -> Option<Mtype> {
        spelt_by(decl.declared_type()?).filter(|mtype| *mtype != Mtype::default())
    }

    /// The `mtype` of a variable or of the field of a structure.
    pub fn of_declaration(&self, decl: Node<'_>) -> Option<Mtype> {
        match spelt_by(decl.declared_type()?)? {
            plain @ Mtype(None) => Some(self.adopted.get(&decl.id).copied().unwrap_or(plain)),
            named => Some(named),
        }
    }
}

impl Model {
    /// A value by its name in `mtype`, or else as a number.
    pub fn value_text(&self, mtype: Option<Mtype>, value: i32) -> String {
        let names = mtype.and_then(|mtype| self.mtypes().names.get(&mtype));
        match names.and_then(|names| names.get((value as usize).wrapping_sub(1))) {
            Some(name) => self.code.store.symbols.text(*name).into_owned(),
            None => value.to_string(),
        }
    }

    /// As it is written in a declaration.
    pub fn mtype_text(&self, Mtype(name): Mtype) -> String {
        name.map_or("mtype".into(), |name| format!("mtype:{}", self.code.store.symbols.text(name)))
    }

    /// The `mtype` of an expression that is one of its names. Spin passes a name to an inline as a number.
    pub fn mtype_of_name(&self, expression: Node<'_>) -> Option<Mtype> {
        let name = Some(expression.without_parentheses()).filter(|bare| bare.is(Kind::Const))?;
        let (mtype, _) = self.mtypes().constants.get(&name.keyword())?;
        (!self.code.store.origins.is_inline_argument(name.lexemes()[0].origin)).then_some(*mtype)
    }

    pub fn mtype_of(&self, expression: Node<'_>) -> Option<Mtype> {
        let bare = expression.without_parentheses();
        match bare.kind() {
            Kind::Const => self.mtypes().constants.get(&bare.keyword()).map(|(mtype, _)| *mtype),
            Kind::Conditional => bare.operands().skip(1).find_map(|branch| self.mtype_of(branch)),
            Kind::Eval => self.mtype_of(bare.subject()?),
            _ => self.mtypes().of_declaration(self.definition(bare)?),
        }
    }

    /// The `mtype` of each scalar that a structure is sent as.
    pub fn field_mtypes(&self, typedef: Node<'_>) -> Vec<Option<Mtype>> {
        let fields = self.names().message_fields(typedef);
        fields.iter().map(|(_, leaf)| self.mtypes().of_declaration(*leaf)).collect()
    }

    /// The `mtype` of each field of the messages in the `chan` variable `decl`, which have `length`
    /// fields. It is `None` unless all such channels that the variable can hold agree.
    pub fn message_mtypes(&self, decl: Node<'_>, length: usize) -> Option<Vec<Option<Mtype>>> {
        let mut candidates = Vec::new();
        for channel in self.channels().declarations(decl) {
            let mut fields = Vec::new();
            let children = channel.child(Kind::Channel).into_iter().flat_map(Node::children);
            for type_node in children.filter(|child| child.is(Kind::Type)) {
                match self.definition(type_node) {
                    Some(typedef) => fields.extend(self.field_mtypes(typedef)),
                    None => fields.push(spelt_by(type_node)),
                }
            }
            if fields.len() == length {
                candidates.push(fields);
            }
        }
        candidates.dedup();
        candidates.pop().filter(|_| candidates.is_empty())
    }
}
