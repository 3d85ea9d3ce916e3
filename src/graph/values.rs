//! The variables of each state, by name and in words.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::Graph;
use crate::promela::{Node, NodeId};
use crate::semantics::Mtype;
use crate::spin::explore::{Snapshot, Variable};

/// Each pair of a name and a value is stored once.
#[derive(Default)]
pub struct Values {
    /// Each with the number of its values.
    names: IndexMap<String, usize>,
    pairs: IndexSet<(usize, String)>,
    /// The pairs of each state.
    pub states: Vec<Vec<u32>>,
}

/// A variable's process, by pid and proctype, and its place there.
type Slot = (Option<(usize, usize)>, usize);

struct Speller<'a> {
    graph: &'a Graph,
    /// Each variable that was met has its declaration here. For a field, it is that of the field.
    declarations: FxHashMap<Slot, Option<Node<'a>>>,
    /// The fields of the messages have these types, by the variable that holds the channel and their number.
    messages: FxHashMap<(NodeId, usize), Vec<Option<Mtype>>>,
}

/// The number of variables before the one at `place` that have its name.
fn namesakes(variables: &[Variable], place: usize) -> usize {
    variables[..place].iter().filter(|other| other.name == variables[place].name).count()
}

impl<'a> Speller<'a> {
    fn declaration(&mut self, slot: Slot, variables: &[Variable]) -> Option<Node<'a>> {
        let graph = self.graph;
        *self.declarations.entry(slot).or_insert_with(|| find_declaration(graph, slot, variables))
    }

    fn scalar(&mut self, slot: Slot, variables: &[Variable], value: i32) -> String {
        let model = &self.graph.model;
        if variables[slot.1].kind != "mtype" {
            return value.to_string();
        }
        let decl = self.declaration(slot, variables);
        let mtype = decl.and_then(|decl| model.mtypes().of_declaration(decl));
        model.value_text(Some(mtype.unwrap_or_default()), value)
    }

    /// pan knows the `mtype` of a plain field, but not that of a field of a structure.
    fn channel(
        &mut self,
        holder: Option<Node<'_>>,
        snapshot: &Snapshot<'_>,
        number: i32,
    ) -> String {
        let Graph { model, layout, .. } = self.graph;
        let Some((kind, contents)) = snapshot.queues.get((number as usize).wrapping_sub(1)) else {
            return "none".into();
        };
        let Some(fields) = layout.queues.get(kind).filter(|_| !contents.is_empty()) else {
            return "[]".into();
        };
        let declared = holder.map(|holder| {
            let find = || model.message_mtypes(holder, fields.len()).unwrap_or_default();
            &*self.messages.entry((holder.id, fields.len())).or_insert_with(find)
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

    /// Blocks and inline calls can each have a variable of one name.
    fn name(&self, (process, place): Slot, variables: &[Variable]) -> String {
        let own = &variables[place].name;
        let Some((pid, proctype)) = process else { return own.clone() };
        let earlier = namesakes(variables, place);
        let number = if earlier > 0 { format!("#{}", earlier + 1) } else { String::new() };
        format!("{}:{own}{number}", self.graph.process_name(proctype, pid))
    }
}

/// pan lists the variables of one name in the order of their declarations.
fn find_declaration<'a>(graph: &'a Graph, slot: Slot, variables: &[Variable]) -> Option<Node<'a>> {
    let (process, place) = slot;
    let code = &graph.model.code;
    let names = graph.model.names();
    let owner = match process {
        None => code.root(),
        Some((_, proctype)) => {
            let name = Some(&graph.layout.proctypes[proctype]);
            code.root().children().find(|unit| unit.process_name().as_ref() == name)?
        }
    };
    let parts = variables[place].name.split('.');
    let mut path = parts.map(|part| code.store.symbols.find(part.split('[').next()?.as_bytes()));
    let earlier = if process.is_some() { namesakes(variables, place) } else { 0 };
    let mut decl = names.members(owner, path.next()??).nth(earlier)?;
    for field in path {
        decl = names.member(names.structure(decl)?, field?)?;
    }
    Some(decl)
}

impl Values {
    pub fn of(graph: &Graph) -> Self {
        let mut speller =
            Speller { graph, declarations: FxHashMap::default(), messages: FxHashMap::default() };
        let mut all = Self::default();
        let mut names = FxHashMap::default();
        let mut scalars = FxHashMap::default();
        for state in 0..graph.states.len() {
            let snapshot = graph.snapshot(state);
            let locals = snapshot.processes.iter().enumerate().filter_map(|(pid, process)| {
                Some((
                    Some((pid, process.proctype)),
                    graph.layout.locals.get(&process.proctype)?,
                    process.locals,
                ))
            });
            // A channel shows its messages under the first of its names.
            let mut pairs = Vec::new();
            let mut holders = FxHashMap::default();
            for (process, variables, values) in
                [(None, &graph.layout.globals, snapshot.globals)].into_iter().chain(locals)
            {
                for (place, (variable, &value)) in variables.iter().zip(values).enumerate() {
                    let name = *names.entry((process, place)).or_insert_with(|| {
                        all.names.insert_full(speller.name((process, place), variables), 0).0
                    });
                    pairs.push(if variable.kind == "chan" {
                        let holder = *holders.entry(value).or_insert(name);
                        let text = if holder == name || value == 0 {
                            let decl = speller.declaration((process, place), variables);
                            speller.channel(decl, &snapshot, value)
                        } else {
                            all.name(holder).into()
                        };
                        all.intern(name, text)
                    } else {
                        *scalars.entry((name, value)).or_insert_with(|| {
                            all.intern(name, speller.scalar((process, place), variables, value))
                        })
                    });
                }
            }
            all.states.push(pairs);
        }
        all
    }

    fn name(&self, index: usize) -> &str {
        self.names.get_index(index).map_or("", |(name, _)| name)
    }

    fn intern(&mut self, name: usize, text: String) -> u32 {
        let (pair, is_new) = self.pairs.insert_full((name, text));
        self.names[name] += usize::from(is_new);
        pair as u32
    }

    pub fn pair(&self, pair: u32) -> (&str, &str) {
        let (name, value) = &self.pairs[pair as usize];
        (self.name(*name), value)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        (0..self.pairs.len() as u32).map(|pair| self.pair(pair))
    }

    pub fn all(&self, state: usize) -> impl Iterator<Item = (&str, &str)> {
        self.states[state].iter().map(|pair| self.pair(*pair))
    }

    /// Those that have another value in some state.
    pub fn varying(&self, state: usize) -> impl Iterator<Item = (&str, &str)> {
        let varies = |pair: &&u32| self.names[self.pairs[**pair as usize].0] > 1;
        self.states[state].iter().filter(varies).map(|pair| self.pair(*pair))
    }
}
