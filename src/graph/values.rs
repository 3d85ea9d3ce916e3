//! The variables of each state, by name and in words.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::Graph;
use crate::promela::Kind;
use crate::spin::explore::{Layout, Snapshot, Variable};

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
    /// The `mtype` of each variable that is declared with a named one.
    mtypes: FxHashMap<String, String>,
}

impl Speller<'_> {
    fn symbol(&self, mtype: &str, value: i32) -> String {
        let name = self.graph.layout.symbols.get(mtype).and_then(|names| names.get(&value));
        name.cloned().unwrap_or_else(|| value.to_string())
    }

    fn scalar(&self, variable: &Variable, value: i32) -> String {
        let own = variable.name.rsplit('.').next().and_then(|last| last.split('[').next());
        let mtype =
            own.and_then(|own| self.mtypes.get(own)).map_or(Layout::UNNAMED_MTYPE, String::as_str);
        self.symbol(if variable.kind == "mtype" { mtype } else { "" }, value)
    }

    fn channel(&self, snapshot: &Snapshot<'_>, number: i32) -> String {
        let Some((kind, contents)) = snapshot.queues.get((number as usize).wrapping_sub(1)) else {
            return "none".into();
        };
        let Some(fields) = self.graph.layout.queues.get(kind).filter(|_| !contents.is_empty())
        else {
            return "[]".into();
        };
        let message = |values: &[i32]| {
            let texts =
                fields.iter().zip(values).map(|(field, value)| self.symbol(&field.kind, *value));
            format!("[{}]", Vec::from_iter(texts).join(","))
        };
        contents.chunks(fields.len()).map(message).collect()
    }

    /// Blocks and inline calls can each have a variable of one name.
    fn name(&self, (process, place): Slot, variables: &[Variable]) -> String {
        let own = &variables[place].name;
        let Some((pid, proctype)) = process else { return own.clone() };
        let earlier = variables[..place].iter().filter(|other| other.name == *own).count();
        let number = if earlier > 0 { format!("#{}", earlier + 1) } else { String::new() };
        format!("{}:{own}{number}", self.graph.process_name(proctype, pid))
    }
}

impl Values {
    pub fn of(graph: &Graph) -> Self {
        let decls = graph.model.code.root().subtree().filter(|node| node.is(Kind::Decl));
        let mtypes = decls.filter_map(|decl| {
            Some((decl.name_text(), decl.declared_type()?.text().split_once(':')?.1.trim().into()))
        });
        let speller = Speller { graph, mtypes: mtypes.collect() };
        let (mut all, mut names, mut scalars) =
            (Self::default(), FxHashMap::default(), FxHashMap::default());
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
            let (mut pairs, mut holders) = (Vec::new(), FxHashMap::default());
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
                            speller.channel(&snapshot, value)
                        } else {
                            all.name(holder).into()
                        };
                        all.intern(name, text)
                    } else {
                        *scalars
                            .entry((name, value))
                            .or_insert_with(|| all.intern(name, speller.scalar(variable, value)))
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
