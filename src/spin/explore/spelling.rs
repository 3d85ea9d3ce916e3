//! The variables of a state by their names, with their values in words.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Layout, Snapshot, Variable};
use crate::promela::{Node, NodeId};
use crate::semantics::{Model, Mtype};

/// A variable's process, by pid and proctype, and its place there.
pub type Slot = (Option<(usize, usize)>, usize);

type FieldTypes = Vec<Option<Mtype>>;

pub struct Speller<'a> {
    pub model: &'a Model,
    pub layout: &'a Layout,
    /// Each variable that was met has its declaration here. For a field, it is that of the field.
    declarations: RefCell<FxHashMap<Slot, Option<Node<'a>>>>,
    /// The fields of the messages have these types, by the variable that holds the channel and their number.
    messages: RefCell<FxHashMap<(NodeId, usize), FieldTypes>>,
}

/// The number of variables before the one at `place` that have its name.
fn namesakes(variables: &[Variable], place: usize) -> usize {
    variables[..place].iter().filter(|other| other.name == variables[place].name).count()
}

impl Snapshot<'_> {
    /// The globals, and then the locals of each process.
    pub fn slots(&self) -> impl Iterator<Item = (Slot, i32)> {
        let processes = self.processes.iter().enumerate();
        let locals = processes.map(|(pid, own)| (Some((pid, own.proctype)), own.locals));
        [(None, self.globals)].into_iter().chain(locals).flat_map(|(process, values)| {
            values.iter().enumerate().map(move |(place, value)| ((process, place), *value))
        })
    }

    pub fn value(&self, (process, place): Slot) -> Option<i32> {
        let Some((pid, proctype)) = process else { return self.globals.get(place).copied() };
        let own = self.processes.get(pid).filter(|own| own.proctype == proctype)?;
        own.locals.get(place).copied()
    }

    /// The kind of the channel with this number, and the fields of all its messages.
    pub fn queue(&self, number: i32) -> Option<(usize, &[i32])> {
        self.queues.get((number as usize).wrapping_sub(1)).copied()
    }
}

impl<'a> Speller<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout) -> Self {
        Self { model, layout, declarations: RefCell::default(), messages: RefCell::default() }
    }

    pub fn variables(&self, proctype: Option<usize>) -> &'a [Variable] {
        let Some(proctype) = proctype else { return &self.layout.globals };
        self.layout.locals.get(&proctype).map_or(&[], Vec::as_slice)
    }

    fn neighbours(&self, (process, _): Slot) -> &'a [Variable] {
        self.variables(process.map(|(_, proctype)| proctype))
    }

    pub fn is_channel(&self, slot: Slot) -> bool {
        self.neighbours(slot)[slot.1].kind == "chan"
    }

    /// The proctype or `init` with this number, or the root for the globals.
    pub fn owner(&self, proctype: Option<usize>) -> Option<Node<'a>> {
        match proctype {
            Some(number) => self.model.process_named(&self.layout.proctypes[number]),
            None => Some(self.model.code.root()),
        }
    }

    fn declaration(&self, slot: Slot) -> Option<Node<'a>> {
        *self.declarations.borrow_mut().entry(slot).or_insert_with(|| self.find_declaration(slot))
    }

    /// pan lists the variables of one name in the order of their declarations.
    fn find_declaration(&self, slot @ (process, place): Slot) -> Option<Node<'a>> {
        let variables = self.neighbours(slot);
        let symbols = &self.model.code.store.symbols;
        let names = self.model.names();
        let owner = self.owner(process.map(|(_, proctype)| proctype))?;
        let parts = variables[place].name.split('.');
        let mut path = parts.map(|part| symbols.find(part.split('[').next()?.as_bytes()));
        let earlier = if process.is_some() { namesakes(variables, place) } else { 0 };
        let mut decl = names.members(owner, path.next()??).nth(earlier)?;
        for field in path {
            decl = names.member(names.structure(decl)?, field?)?;
        }
        Some(decl)
    }

    /// Blocks and inline calls can each have a variable of one name, so the later ones get a number.
    pub fn name(&self, slot @ (process, place): Slot) -> String {
        let variables = self.neighbours(slot);
        let own = &variables[place].name;
        let Some((pid, proctype)) = process else { return own.clone() };
        let earlier = namesakes(variables, place);
        let number = if earlier > 0 { format!("#{}", earlier + 1) } else { String::new() };
        format!("{}[{pid}]:{own}{number}", self.layout.proctypes[proctype])
    }

    /// A channel is spelt as its messages.
    pub fn text(&self, snapshot: &Snapshot<'_>, slot: Slot, value: i32) -> String {
        if self.is_channel(slot) {
            return self.messages(self.declaration(slot), snapshot, value);
        }
        if self.neighbours(slot)[slot.1].kind != "mtype" {
            return value.to_string();
        }
        let mtypes = self.model.mtypes();
        let mtype = self.declaration(slot).and_then(|decl| mtypes.of_declaration(decl));
        self.model.value_text(Some(mtype.unwrap_or_default()), value)
    }

    /// pan knows the `mtype` of a plain field, but not that of a field of a structure.
    fn messages(&self, holder: Option<Node<'_>>, snapshot: &Snapshot<'_>, number: i32) -> String {
        let Self { model, layout, .. } = self;
        let Some((kind, contents)) = snapshot.queue(number) else { return "none".into() };
        let Some(fields) = layout.queues.get(&kind).filter(|_| !contents.is_empty()) else {
            return "[]".into();
        };
        let mut known = self.messages.borrow_mut();
        let declared = holder.map(|holder| {
            let find = || model.message_mtypes(holder, fields.len()).unwrap_or_default();
            &*known.entry((holder.id, fields.len())).or_insert_with(find)
        });
        let field_text = |(index, &value): (usize, &i32)| {
            if let Some(mtype) = declared.and_then(|types| types.get(index)) {
                return model.value_text(*mtype, value);
            }
            let name = layout.symbols.get(&fields[index].kind).and_then(|names| names.get(&value));
            name.cloned().unwrap_or_else(|| value.to_string())
        };
        let message = |values: &[i32]| {
            format!("[{}]", Vec::from_iter(values.iter().enumerate().map(field_text)).join(","))
        };
        contents.chunks(fields.len()).map(message).collect()
    }

    /// The variables of `after` that have another value than in `before`. A channel shows its messages
    /// under the first of its names, and the other names show that one.
    pub fn changes(&self, before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<(Slot, String)> {
        let mut holders = FxHashMap::default();
        let mut changes = Vec::new();
        for (slot, value) in after.slots() {
            let mut has_changed = before.value(slot) != Some(value);
            let mut holder = slot;
            if value != 0 && self.is_channel(slot) {
                holder = *holders.entry(value).or_insert(slot);
                has_changed |= before.value(holder) != Some(value);
                has_changed |= holder == slot && before.queue(value) != after.queue(value);
            }
            if has_changed && holder == slot {
                changes.push((slot, self.text(after, slot, value)));
            } else if has_changed {
                changes.push((slot, self.name(holder)));
            }
        }
        changes
    }

    pub fn all(&self, snapshot: &Snapshot<'_>) -> Vec<(Slot, String)> {
        self.changes(&Snapshot::default(), snapshot)
    }
}
