//! The scalars and the processes of a model in the needed form, and which uses which.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{PartExplorer, form, harness};
use crate::graph::Refusal;
use crate::promela::{Node, sym};
use crate::semantics::{Model, Place, Type};
use crate::source::Diagnostic;
use crate::spin::explore::{Layout, Variable};

pub type Scalars = BTreeSet<usize>;

pub struct Scalar {
    /// As users name it: `P[0]:x` for a local.
    pub name: String,
    /// As its process does.
    pub path: String,
    place: Place,
    pub owner: Option<usize>,
    pub range: RangeInclusive<i32>,
    pub initial: i32,
    /// The names of its values, if it is an `mtype`.
    pub symbols: std::collections::BTreeMap<i32, String>,
}

pub struct Process<'a> {
    pub name: String,
    pub pid: usize,
    pub proctype: String,
    pub the_loop: Node<'a>,
    pub options: Vec<Node<'a>>,
    pub scalars: Scalars,
    pub part: usize,
}

pub struct System<'a> {
    pub model: &'a Model,
    /// The globals come first.
    pub scalars: Vec<Scalar>,
    /// In the order of their parts.
    pub processes: Vec<Process<'a>>,
    pub symbols: FxHashMap<String, i32>,
}

pub fn symbol_values(layout: &Layout) -> FxHashMap<String, i32> {
    layout.symbols.values().flatten().map(|(value, name)| (name.clone(), *value)).collect()
}

/// `owner` is a process, or the whole model.
fn scalar(
    model: &Model,
    layout: &Layout,
    owner: Node<'_>,
    variable: &Variable,
    initial: i32,
) -> Option<Scalar> {
    let place = Place::parse(&variable.name);
    let mut names = place.segments.iter().map(|segment| &*segment.name);
    let symbol = |name: &str| model.code.store.symbols.intern(name.as_bytes());
    let first = model.names().member(owner, symbol(names.next()?))?;
    let decl = names.try_fold(first, |outer, name| {
        model.names().member(model.names().structure(outer)?, symbol(name))
    })?;
    let kind = decl.declared_type()?;
    let mtype = kind
        .text()
        .split_once(':')
        .map_or(Layout::UNNAMED_MTYPE.into(), |(_, name)| name.trim().to_owned());
    let symbols = layout
        .symbols
        .get(&mtype)
        .filter(|_| variable.kind == "mtype")
        .cloned()
        .unwrap_or_default();
    // Spin keeps an array of bits as bytes, so a write can leave the range of its type.
    let range = match Type::of(decl)? {
        Type::Mtype => 0..=symbols.len() as i32,
        other => other.range()?,
    };
    Some(Scalar {
        name: variable.name.clone(),
        path: variable.name.clone(),
        place,
        owner: None,
        range,
        initial,
        symbols,
    })
}

impl Scalar {
    pub fn spell(&self, value: i32) -> String {
        self.symbols.get(&value).cloned().unwrap_or_else(|| value.to_string())
    }

    pub fn size(&self) -> u64 {
        u64::from(self.range.end().abs_diff(*self.range.start())) + 1
    }
}

impl<'a> System<'a> {
    /// Each process is a part of its own. Spin tells the initial values.
    pub fn new(model: &'a Model, explorer: &PartExplorer<'_>) -> Result<Self, Refusal> {
        let loops = form::loops(model)?;
        if loops.is_empty() {
            return Err(Diagnostic::error("no process of the model runs from the start").into());
        }
        let explored = explorer.explore(&harness::at_rest(model, &loops), 1)?;
        let layout = &explored.automata.layout;
        let root = model.code.root();
        let snapshot = explored
            .log
            .states
            .first()
            .and_then(|state| layout.snapshot(state))
            .unwrap_or_default();
        let globals = layout.globals.iter().zip(snapshot.globals);
        let scalars = globals
            .filter_map(|(variable, value)| scalar(model, layout, root, variable, *value))
            .collect();
        let mut system =
            Self { model, scalars, processes: Vec::new(), symbols: symbol_values(layout) };
        for (pid, running) in snapshot.processes.iter().enumerate() {
            let proctype = layout.proctypes[running.proctype].clone();
            let Some(&the_loop) =
                loops.iter().find(|own| own.process_name().as_ref() == Some(&proctype))
            else {
                continue;
            };
            let is_alone = snapshot
                .processes
                .iter()
                .filter(|other| other.proctype == running.proctype)
                .count()
                == 1;
            let name = if is_alone { proctype.clone() } else { format!("{proctype}[{pid}]") };
            let locals =
                layout.locals.get(&running.proctype).into_iter().flatten().zip(running.locals);
            let locals = locals.filter_map(|(variable, value)| {
                scalar(model, layout, the_loop.process()?, variable, *value)
            });
            system.scalars.extend(locals.map(|local| Scalar {
                name: format!("{name}:{}", local.path),
                owner: Some(pid),
                ..local
            }));
            let options = the_loop.options().collect();
            let mut process = Process {
                name,
                pid,
                proctype,
                the_loop,
                options,
                scalars: Scalars::new(),
                part: pid,
            };
            process.scalars = system.used_in(&process, the_loop);
            system.processes.push(process);
        }
        Ok(system)
    }

    /// An index that is known picks one element. One that is out of bounds counts as any.
    pub fn meant_by(&self, process: &Process<'_>, reference: Node<'_>) -> Scalars {
        let Some(decl) = self.model.names().resolve(reference.base()) else {
            return Scalars::new();
        };
        let owner = decl.process().map(|_| process.pid);
        let known = |leaf: Node<'_>| match leaf.keyword() {
            sym::OWN_PID => Some(process.pid as i32),
            _ => self.symbols.get(&leaf.text()).copied(),
        };
        let covered = |place: Place| {
            let all = self.scalars.iter().enumerate();
            Scalars::from_iter(
                all.filter(|(_, scalar)| scalar.owner == owner && place.covers(&scalar.place))
                    .map(|(number, _)| number),
            )
        };
        let mut place = Place::evaluated(reference, &known);
        let exact = covered(place.clone());
        if !exact.is_empty() {
            return exact;
        }
        place.segments.iter_mut().for_each(|segment| segment.index = None);
        covered(place)
    }

    pub fn used_in(&self, process: &Process<'_>, node: Node<'_>) -> Scalars {
        node.references().flat_map(|reference| self.meant_by(process, reference)).collect()
    }

    pub fn globals(&self) -> Vec<&str> {
        self.scalars
            .iter()
            .take_while(|scalar| scalar.owner.is_none())
            .map(|scalar| &*scalar.name)
            .collect()
    }

    /// A name stands for all elements and fields, and a local's for that of each process.
    pub fn named(&self, name: &str) -> Result<Scalars, Diagnostic> {
        let is_meant = |scalar: &Scalar| match (name.split_once(':'), scalar.name.split_once(':')) {
            (Some((process, path)), Some((owner, _))) => {
                Place::parse(process).covers(&Place::parse(owner))
                    && Place::parse(path).covers(&scalar.place)
            }
            _ => Place::parse(name).covers(&scalar.place),
        };
        let found = Scalars::from_iter(
            (0..self.scalars.len()).filter(|place| is_meant(&self.scalars[*place])),
        );
        let names = self.scalars.iter().filter_map(|scalar| scalar.path.split(['[', '.']).next());
        if found.is_empty() {
            Err(Diagnostic::error(format!("the model has no variable `{name}`"))
                .suggest(name, names))
        } else {
            Ok(found)
        }
    }

    pub fn narrow(&mut self, name: &str, range: &RangeInclusive<i32>) -> Result<(), Diagnostic> {
        for place in self.named(name)? {
            let scalar = &mut self.scalars[place];
            let is_wider =
                scalar.range == (0..=1) && scalar.path.ends_with(']') || !scalar.symbols.is_empty();
            let own = if is_wider { 0..=255 } else { scalar.range.clone() };
            scalar.range = *range.start().max(own.start())..=*range.end().min(own.end());
        }
        Ok(())
    }

    pub fn check_ranges(&self) -> Result<(), Diagnostic> {
        let mut used = self
            .processes
            .iter()
            .flat_map(|process| &process.scalars)
            .map(|place| &self.scalars[*place]);
        used.find(|scalar| !scalar.range.contains(&scalar.initial)).map_or(Ok(()), |scalar| {
            Err(Diagnostic::error(format!(
                "`{}` starts at {}, outside its range",
                scalar.name, scalar.initial
            )))
        })
    }

    /// Each list of proctypes becomes one part. They go first, in that order.
    pub fn group(&mut self, parts: &[Vec<String>]) -> Result<(), Diagnostic> {
        self.processes.iter_mut().for_each(|process| process.part += parts.len());
        for (part, name) in
            parts.iter().enumerate().flat_map(|(part, names)| std::iter::repeat(part).zip(names))
        {
            let is_meant =
                |process: &Process<'_>| process.proctype == *name || process.name == *name;
            if !self.processes.iter().any(is_meant) {
                let names = self.processes.iter().map(|process| &process.proctype);
                return Err(
                    Diagnostic::error(format!("no process `{name}` runs")).suggest(name, names)
                );
            }
            for process in self.processes.iter_mut().filter(|process| is_meant(process)) {
                if std::mem::replace(&mut process.part, part) < part {
                    return Err(Diagnostic::error(format!("`{name}` is named for two parts")));
                }
            }
        }
        self.processes.sort_by_key(|process| process.part);
        Ok(())
    }

    /// The scalars that two parts use.
    pub fn shared(&self) -> Scalars {
        let mut users = FxHashMap::default();
        let uses = self
            .processes
            .iter()
            .flat_map(|process| process.scalars.iter().map(|scalar| (*scalar, process.part)));
        uses.filter(|(scalar, part)| *users.entry(*scalar).or_insert(*part) != *part)
            .map(|(scalar, _)| scalar)
            .collect()
    }

    /// Where each of these scalars is among them, by its name.
    pub fn places(&self, scalars: &[usize]) -> FxHashMap<&str, usize> {
        scalars.iter().map(|scalar| &*self.scalars[*scalar].name).zip(0..).collect()
    }

    pub fn names(&self, scalars: &Scalars) -> Vec<String> {
        scalars.iter().map(|scalar| self.scalars[*scalar].name.clone()).collect()
    }
}
