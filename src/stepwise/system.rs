//! The scalars and the processes of a model in the needed form, and which uses which.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::form::{Form, Obstacle};
use super::queue::{Field, Queue};
use super::start::Start;
use crate::graph::Refusal;
use crate::promela::{Kind, Node, sym, write_lexemes};
use crate::semantics::{Model, Place, Type};
use crate::source::Diagnostic;
use crate::spin::explore::{Layout, Variable};

/// Why a model cannot be checked by parts.
pub enum Unfit {
    Obstacles(Vec<Obstacle>),
    Refusal(Refusal),
}

impl From<Refusal> for Unfit {
    fn from(refusal: Refusal) -> Self {
        Self::Refusal(refusal)
    }
}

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
    pub symbols: BTreeMap<i32, String>,
    /// It is a local that its loop never writes, as a parameter mostly is.
    is_constant: bool,
    /// If it stands for the contents of a channel, this has their form.
    pub queue: Option<Queue>,
}

/// A `chan` variable. It holds the same channel all the time.
pub struct Handle {
    pub path: String,
    place: Place,
    pub owner: Option<usize>,
    /// This scalar has the contents of its channel.
    pub contents: usize,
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
    /// The globals come first, and the contents of the channels last.
    pub scalars: Vec<Scalar>,
    pub handles: Vec<Handle>,
    /// In the order of their parts.
    pub processes: Vec<Process<'a>>,
    pub symbols: FxHashMap<String, i32>,
}

pub fn symbol_values(layout: &Layout) -> FxHashMap<String, i32> {
    layout.symbols.values().flatten().map(|(value, name)| (name.clone(), *value)).collect()
}

/// A variable in the state at the start.
struct Declared<'a> {
    /// As users name it.
    name: String,
    variable: &'a Variable,
    decl: Node<'a>,
    owner: Option<usize>,
    value: i32,
}

/// `owner` is a process, or the whole model. For a field, this gives the declaration of the field.
fn declaration<'a>(model: &Model, owner: Node<'a>, variable: &Variable) -> Option<Node<'a>> {
    let place = Place::parse(&variable.name);
    let mut names = place.segments.iter().map(|segment| &*segment.name);
    let symbol = |name: &str| model.code.store.symbols.intern(name.as_bytes());
    let first = model.names().member(owner, symbol(names.next()?))?;
    names.try_fold(first, |outer, name| {
        model.names().member(model.names().structure(outer)?, symbol(name))
    })
}

/// The values that a `Decl`, or the `Type` of a field of a message, allows.
fn values_of(layout: &Layout, decl: Node<'_>) -> Option<Field> {
    // Spin keeps an array of bits as bytes, so a write can leave the range of its type.
    if Type::of(decl)? != Type::Mtype {
        return Some(Field { range: Type::of(decl)?.range()?, mtype: None });
    }
    let written = decl.declared_type()?.text();
    let name = written.split_once(':').map_or(Layout::UNNAMED_MTYPE, |(_, name)| name.trim());
    let symbols = layout.symbols.get(name).cloned().unwrap_or_default();
    Some(Field { range: 0..=symbols.len() as i32, mtype: Some((written, symbols)) })
}

impl Scalar {
    fn new(declared: &Declared<'_>, range: RangeInclusive<i32>) -> Self {
        Self {
            name: declared.name.clone(),
            path: declared.variable.name.clone(),
            place: Place::parse(&declared.variable.name),
            owner: declared.owner,
            range,
            initial: declared.value,
            symbols: BTreeMap::new(),
            is_constant: false,
            queue: None,
        }
    }

    fn set_queue(&mut self, queue: Queue) {
        self.range = queue.range();
        self.initial = queue.number(&queue.initial).unwrap_or(-1);
        self.queue = Some(queue);
    }

    pub fn spell(&self, value: i32) -> String {
        if let Some(queue) = &self.queue {
            return queue.spell(value);
        }
        self.symbols.get(&value).cloned().unwrap_or_else(|| value.to_string())
    }

    pub fn size(&self) -> u64 {
        u64::from(self.range.end().abs_diff(*self.range.start())) + 1
    }
}

/// The form of the channel that a variable is declared with, unless that is a rendezvous.
fn queue_of(model: &Model, start: &Start, holder: &Declared<'_>) -> Option<Queue> {
    let channel = holder.decl.child(Kind::Channel)?;
    let snapshot = start.snapshot();
    let (kind, contents) = snapshot.queue(holder.value)?;
    let capacity = start.layout.capacities.get(&kind).copied().filter(|room| *room > 0)?;
    let fields = model.message_fields(channel).into_iter();
    let fields = fields.map(|field| values_of(&start.layout, field.declared(model)?));
    let mut text = Vec::new();
    write_lexemes(&model.code.store, channel.lexemes(), false, &mut text);
    Some(Queue {
        declaration: String::from_utf8_lossy(&text).into_owned(),
        capacity,
        fields: fields.collect::<Option<_>>()?,
        initial: contents.into(),
    })
}

impl<'a> System<'a> {
    /// Each process is a part of its own.
    pub fn new(model: &'a Model, form: &Form<'a>, start: &Start) -> Result<Self, Unfit> {
        let layout = &start.layout;
        let symbols = symbol_values(layout);
        let (scalars, handles, processes) = Default::default();
        let mut system = Self { model, scalars, handles, processes, symbols };
        let declared = system.find_processes(form, start);
        let (channels, others): (Vec<_>, Vec<_>) =
            declared.iter().partition(|own| Type::of(own.decl) == Some(Type::Chan));
        for own in others {
            system.add_scalar(layout, own);
        }
        if form.has_channels {
            system.add_channels(start, &channels)?;
        }
        let used = system.processes.iter().map(|process| system.used_in(process, process.the_loop));
        let used = Vec::from_iter(used);
        for (process, scalars) in system.processes.iter_mut().zip(used) {
            process.scalars = scalars;
        }
        Ok(system)
    }

    /// Also gives the globals, and then the locals of each process.
    fn find_processes<'s>(&mut self, form: &Form<'a>, start: &'s Start) -> Vec<Declared<'s>>
    where
        'a: 's,
    {
        let model = self.model;
        let layout = &start.layout;
        let snapshot = start.snapshot();
        let mut declared = Vec::new();
        let mut add = |unit, owner, prefix: &str, variables: &'s [Variable], values: &[i32]| {
            for (variable, &value) in variables.iter().zip(values) {
                let Some(decl) = declaration(model, unit, variable) else { continue };
                let name = format!("{prefix}{}", variable.name);
                declared.push(Declared { name, variable, decl, owner, value });
            }
        };
        add(model.code.root(), None, "", &layout.globals, snapshot.globals);
        for (pid, running) in snapshot.processes.iter().enumerate() {
            let proctype = layout.proctypes[running.proctype].clone();
            let is_own = |unit: &Node<'_>| {
                unit.kind().is_runnable() && unit.process_name().as_ref() == Some(&proctype)
            };
            let Some(unit) = model.code.root().children().find(is_own) else { continue };
            let namesakes =
                snapshot.processes.iter().filter(|other| other.proctype == running.proctype);
            let name = if namesakes.count() == 1 {
                proctype.clone()
            } else {
                format!("{proctype}[{pid}]")
            };
            let locals = layout.locals.get(&running.proctype).map_or(&[][..], Vec::as_slice);
            add(unit, Some(pid), &format!("{name}:"), locals, running.locals);
            if let Some(&the_loop) = form.loops.iter().find(|own| own.process() == Some(unit)) {
                let options = the_loop.options().collect();
                let scalars = Scalars::new();
                self.processes.push(Process {
                    name,
                    pid,
                    proctype,
                    the_loop,
                    options,
                    scalars,
                    part: pid,
                });
            }
        }
        declared
    }

    fn add_scalar(&mut self, layout: &Layout, declared: &Declared<'_>) {
        let Some(Field { range, mtype }) = values_of(layout, declared.decl) else { return };
        let mut scalar = Scalar::new(declared, range);
        scalar.symbols = mtype.map(|(_, names)| names).unwrap_or_default();
        if let Some(process) = self.processes.iter().find(|own| Some(own.pid) == declared.owner) {
            let mut written = process.the_loop.subtree().flat_map(Node::writes);
            let name = &scalar.place.segments[0].name;
            if !written.any(|target| target.base().name_text() == *name) {
                scalar.is_constant = true;
                scalar.range = scalar.initial..=scalar.initial;
            }
        }
        self.scalars.push(scalar);
    }

    fn add_channels(&mut self, start: &Start, channels: &[&Declared<'_>]) -> Result<(), Unfit> {
        let model = self.model;
        let mut contents_by_number = FxHashMap::default();
        let mut obstacles = Vec::new();
        for holder in channels.iter().filter(|own| own.decl.child(Kind::Channel).is_some()) {
            let Some(queue) = queue_of(model, start, holder) else {
                obstacles.push(Obstacle::of_shape("a rendezvous channel", holder.decl));
                continue;
            };
            // After such an assignment, the declaration no longer tells the form of the channel.
            let mut written = model.code.root().subtree().flat_map(Node::writes);
            if let Some(target) =
                written.find(|own| model.names().resolve(*own) == Some(holder.decl))
            {
                obstacles.push(Obstacle::of_shape("a channel as a value", target));
            }
            let mut scalar = Scalar::new(holder, 0..=0);
            scalar.path = format!("weave_channel_{}", holder.value);
            scalar.set_queue(queue);
            contents_by_number.insert(holder.value, self.scalars.len());
            self.scalars.push(scalar);
        }
        for Declared { variable, owner, value, .. } in channels {
            let Some(&contents) = contents_by_number.get(value) else { continue };
            let place = Place::parse(&variable.name);
            self.handles.push(Handle {
                path: variable.name.clone(),
                place,
                owner: *owner,
                contents,
            });
        }
        obstacles.dedup();
        if obstacles.is_empty() { Ok(()) } else { Err(Unfit::Obstacles(obstacles)) }
    }

    /// The value of a leaf of an index, if it is the same all the time.
    fn known_value(&self, process: &Process<'_>, leaf: Node<'_>) -> Option<i32> {
        if leaf.keyword() == sym::OWN_PID {
            return Some(process.pid as i32);
        }
        let text = leaf.text();
        let is_meant =
            |own: &&Scalar| own.is_constant && own.owner == Some(process.pid) && own.path == text;
        self.symbols
            .get(&text)
            .copied()
            .or_else(|| Some(self.scalars.iter().find(is_meant)?.initial))
    }

    /// An index that is known picks one element. One that is out of bounds counts as any. The name of a
    /// channel stands for its contents.
    pub fn meant_by(&self, process: &Process<'_>, reference: Node<'_>) -> Scalars {
        let Some(decl) = self.model.names().resolve(reference.base()) else {
            return Scalars::new();
        };
        let owner = decl.process().map(|_| process.pid);
        let variables = self.scalars.iter().zip(0..).filter(|(own, _)| own.queue.is_none());
        let variables = variables.map(|(own, number)| (own.owner, &own.place, number));
        let all =
            variables.chain(self.handles.iter().map(|own| (own.owner, &own.place, own.contents)));
        let covered = |place: &Place| {
            let own = all
                .clone()
                .filter(|(its_owner, part, _)| *its_owner == owner && place.covers(part));
            Scalars::from_iter(own.map(|(.., number)| number))
        };
        let mut place = Place::evaluated(reference, &|leaf| self.known_value(process, leaf));
        let exact = covered(&place);
        if !exact.is_empty() {
            return exact;
        }
        place.segments.iter_mut().for_each(|segment| segment.index = None);
        covered(&place)
    }

    pub fn used_in(&self, process: &Process<'_>, node: Node<'_>) -> Scalars {
        node.references().flat_map(|reference| self.meant_by(process, reference)).collect()
    }

    pub fn globals(&self) -> Vec<&str> {
        self.scalars
            .iter()
            .take_while(|scalar| scalar.owner.is_none() && scalar.queue.is_none())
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
        let names = self.scalars.iter().map(|scalar| &scalar.place.segments[0].name);
        if found.is_empty() {
            Err(Diagnostic::error(format!("the model has no variable `{name}`"))
                .suggest(name, names))
        } else {
            Ok(found)
        }
    }

    /// For a channel, it narrows each field of its messages that is no `mtype`.
    pub fn narrow(&mut self, name: &str, range: &RangeInclusive<i32>) -> Result<(), Diagnostic> {
        let within = |own: &RangeInclusive<i32>| {
            *range.start().max(own.start())..=*range.end().min(own.end())
        };
        for place in self.named(name)? {
            let scalar = &mut self.scalars[place];
            if let Some(mut queue) = scalar.queue.take() {
                for field in queue.fields.iter_mut().filter(|field| field.mtype.is_none()) {
                    field.range = Some(within(&field.range))
                        .filter(|own| !own.is_empty())
                        .unwrap_or(field.range.clone());
                }
                scalar.set_queue(queue);
                continue;
            }
            let is_wider =
                scalar.range == (0..=1) && scalar.path.ends_with(']') || !scalar.symbols.is_empty();
            scalar.range = within(&if is_wider && !scalar.is_constant {
                0..=255
            } else {
                scalar.range.clone()
            });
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
            let first = match scalar.queue {
                Some(_) => "with a message".into(),
                None => format!("at {}", scalar.initial),
            };
            Err(Diagnostic::error(format!("`{}` starts {first}, outside its range", scalar.name)))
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
