//! Follows the variables and the channels through a replay, from what the probes report.

use rustc_hash::FxHashMap;

use super::operands::{self, Operand};
use super::probes::{Probed, constant, is_field, is_number};
use super::{Action, Reading};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Mtype, Type};
use crate::trace::{Form, Transfer};

/// What Spin has printed since the last statement.
#[derive(Default)]
pub struct Reports {
    /// A probe, by its line and its number, reports nothing for the value 0.
    pub probes: FxHashMap<(u32, usize), i32>,
    pub message: Option<Passed>,
    /// This is the pid of a process that was started.
    pub started: Option<u32>,
}

/// A message that was sent, received or looked at.
pub struct Passed {
    pub line: u32,
    pub transfer: Transfer,
    pub is_moved: bool,
}

/// A statement that a process has executed.
#[derive(Clone, Copy)]
pub struct Execution<'a, 'r> {
    /// So many actions come before it.
    pub index: usize,
    pub pid: u32,
    pub node: Node<'a>,
    pub line: u32,
    pub form: Form,
    /// This is the value that Spin's lexer has written into one option of a `select`.
    pub literal: Option<i32>,
    pub reports: &'r Reports,
}

/// One scalar, such as `a[2].x`, with the declaration of its variable and of its last field.
struct Target<'a> {
    name: String,
    variable: Node<'a>,
    leaf: Node<'a>,
}

pub struct Change {
    pub name: String,
    pub value: String,
    pub is_global: bool,
    /// It is `None` if the value before is not known.
    pub earlier: Option<String>,
    /// The variable was given this value, which it cannot hold.
    pub uncut: Option<i32>,
}

/// The value of a scalar, and the action that has written it.
#[derive(Clone, Copy)]
struct Written {
    value: i32,
    index: usize,
    pid: u32,
    line: u32,
    form: Form,
    process: NodeId,
}

pub struct State<'a> {
    probed: &'a Probed<'a>,
    /// These are the scalars that steps have written. The globals have no pid.
    known: FxHashMap<Option<u32>, FxHashMap<(NodeId, String), Written>>,
    /// These are the fields of global structures that steps have written, by their names.
    written_fields: FxHashMap<String, Node<'a>>,
    /// These are the types of the fields of each queue that was used.
    message_types: FxHashMap<u32, Option<Vec<Option<Mtype>>>>,
}

impl<'a> State<'a> {
    pub fn new(probed: &'a Probed<'a>) -> Self {
        Self {
            probed,
            known: FxHashMap::default(),
            written_fields: FxHashMap::default(),
            message_types: FxHashMap::default(),
        }
    }

    /// A later process can get the same pid.
    pub fn forget(&mut self, pid: u32) {
        self.known.remove(&Some(pid));
    }

    pub fn execute(&mut self, execution: Execution<'a, '_>) -> Vec<Change> {
        let mut changes = Vec::new();
        for (target, value) in self.writes(execution).unwrap_or_default() {
            changes.extend(self.write(execution, target, value));
        }
        changes
    }

    /// The first value of a plain variable is always shown, and that of an element unless it was 0 anyway.
    fn write(
        &mut self,
        execution: Execution<'a, '_>,
        target: Target<'a>,
        given: i32,
    ) -> Option<Change> {
        let model = self.probed.model;
        let Execution { index, pid, line, form, node, .. } = execution;
        let value = Type::stored(target.leaf)?.truncate(given)?;
        let written = Written { value, index, pid, line, form, process: node.process()?.id };
        let is_global = target.variable.is_global();
        if is_global && target.variable != target.leaf {
            self.written_fields.insert(target.name.clone(), target.leaf);
        }
        let scope = self.known.entry((!is_global).then_some(pid)).or_default();
        let known =
            scope.insert((target.variable.id, target.name.clone()), written).map(|own| own.value);
        let initial = self.initial_value(target.leaf);
        let is_plain = target.variable == target.leaf && target.leaf.child(Kind::Size).is_none();
        let was_zero = !is_plain && initial == Some(0);
        if known.or(was_zero.then_some(0)) == Some(value) && value == given {
            return None;
        }
        let mtype = model.mtypes().of_declaration(target.leaf);
        Some(Change {
            name: target.name,
            value: model.value_text(mtype, value),
            is_global,
            earlier: known.or(initial).map(|earlier| model.value_text(mtype, earlier)),
            uncut: Some(given).filter(|given| *given != value),
        })
    }

    fn written(&self, pid: u32, target: &Target<'a>) -> Option<Written> {
        let owner = (!target.variable.is_global()).then_some(pid);
        self.known.get(&owner)?.get(&(target.variable.id, target.name.clone())).copied()
    }

    /// The operands of an assertion that has just failed, each once.
    pub fn operands(&self, execution: Execution<'a, '_>) -> Vec<Reading> {
        if self.value(execution, execution.node) != Some(1) {
            return Vec::new();
        }
        let mut readings = Vec::<Reading>::new();
        for operand in operands::operands(self.probed.model, execution.node) {
            if let Some(reading) = self.reading(execution, operand)
                && readings.iter().all(|known| known.name != reading.name)
            {
                readings.push(reading);
            }
        }
        readings
    }

    fn reading(&self, execution: Execution<'a, '_>, operand: Operand<'a>) -> Option<Reading> {
        let model = self.probed.model;
        let reference = operand.reference();
        let has_index = operands::indices(reference).next().is_some();
        if has_index && self.value(execution, reference.base()) != Some(1) {
            return None;
        }
        let value = self.value(execution, reference)?;
        let plain =
            |name| Reading { name, value: value.to_string(), is_variable: false, write: None };
        if let Operand::Predefined(_) = operand {
            return Some(plain(reference.text()));
        }
        let target = self.target(execution, reference)?;
        if let Operand::Channel(_) = operand {
            return Some(plain(format!("len({})", target.name)));
        }
        let write = self.written(execution.pid, &target).map(|written| {
            let process = model.code.node(written.process).process_name().unwrap_or_default();
            let action = Action::at(written.pid, &process, written.line);
            (written.index, Action { form: written.form, ..action })
        });
        let value = Type::stored(target.leaf)?.truncate(value)?;
        let value = model.value_text(model.mtypes().of_declaration(target.leaf), value);
        Some(Reading { name: target.name, value, is_variable: true, write })
    }

    /// Spin prints an element of an array in a structure as it was assigned, even if that does not fit.
    pub fn stored_value(&self, name: &str, printed: &str) -> Option<i32> {
        let field = *self.written_fields.get(name)?;
        Type::stored(field)?.truncate(printed.parse().ok()?)
    }

    fn initial_value(&self, decl: Node<'_>) -> Option<i32> {
        match decl.subject() {
            Some(value) => Type::stored(decl)?.truncate(constant(self.probed.model, value)?),
            None => decl.child(Kind::Values).is_none().then_some(0),
        }
    }

    fn writes(&self, execution: Execution<'a, '_>) -> Option<Vec<(Target<'a>, i32)>> {
        let node = execution.node;
        let write = match node.kind() {
            Kind::Receive => return self.received(execution),
            Kind::For if execution.form == Form::Receive => return self.received(execution),
            Kind::For | Kind::Select => self.counted(execution)?,
            Kind::Assign => self.assigned(execution)?,
            Kind::Decl => self.declared(execution)?,
            _ => return None,
        };
        Some(vec![write])
    }

    fn assigned(&self, execution: Execution<'a, '_>) -> Option<(Target<'a>, i32)> {
        let reference = execution.node.subject()?;
        let value = match execution.node.operator() {
            sym::INCREMENT => self.value(execution, reference)?.wrapping_add(1),
            sym::DECREMENT => self.value(execution, reference)?.wrapping_sub(1),
            _ => self.value(execution, execution.node.operands().nth(1)?)?,
        };
        Some((self.scalar(execution, reference)?, value))
    }

    /// Of an array that is declared after a statement, Spin sets only the first element.
    fn declared(&self, execution: Execution<'a, '_>) -> Option<(Target<'a>, i32)> {
        let decl = execution.node;
        if !is_number(decl) || decl.child(Kind::Values).is_some() {
            return None;
        }
        let element = if decl.child(Kind::Size).is_some() { "[0]" } else { "" };
        let value = decl.subject().map_or(Some(0), |value| self.value(execution, value))?;
        Some((Target { name: decl.name_text() + element, variable: decl, leaf: decl }, value))
    }

    fn counted(&self, execution: Execution<'a, '_>) -> Option<(Target<'a>, i32)> {
        let operands = Vec::from_iter(execution.node.child(Kind::Range)?.operands());
        let counter = self.scalar(execution, *operands.first()?)?;
        let value = match (execution.form, &operands[..]) {
            (Form::Assignment, [_, low, _]) => execution.literal.or(self.value(execution, *low))?,
            (Form::Assignment, _) => 0,
            (Form::Increment, _) => self.written(execution.pid, &counter)?.value.wrapping_add(1),
            _ => return None,
        };
        Some((counter, value))
    }

    fn received(&self, execution: Execution<'a, '_>) -> Option<Vec<(Target<'a>, i32)>> {
        let names = self.probed.model.names();
        let fields = execution.reports.message.as_ref()?.transfer.fields.split(',');
        let mut values = fields.map(|field| self.number(field));
        let mut writes = Vec::new();
        for argument in message_arguments(execution.node) {
            let typedef = names.resolve(argument).and_then(|decl| names.structure(decl));
            let Some(typedef) = typedef else {
                writes.extend(self.scalar(execution, argument).zip(values.next()?));
                continue;
            };
            let whole = self.target(execution, argument)?;
            for (path, leaf) in names.message_fields(typedef) {
                let value = values.next()??;
                if is_number(leaf) {
                    let name = format!("{}{path}", whole.name);
                    writes.push((Target { name, variable: whole.variable, leaf }, value));
                }
            }
        }
        Some(writes)
    }

    /// The value of an expression that is constant or has a probe.
    fn value(&self, execution: Execution<'a, '_>, expression: Node<'_>) -> Option<i32> {
        if let Some(probe) = self.probed.probe_of(expression) {
            Some(execution.reports.probes.get(&(execution.line, probe)).copied().unwrap_or(0))
        } else if expression.without_parentheses().is(Kind::Run) {
            Some(execution.reports.started.unwrap_or(0).cast_signed())
        } else {
            constant(self.probed.model, expression)
        }
    }

    fn scalar(&self, execution: Execution<'a, '_>, reference: Node<'a>) -> Option<Target<'a>> {
        self.target(execution, reference).filter(|target| is_number(target.leaf))
    }

    fn target(&self, execution: Execution<'a, '_>, reference: Node<'a>) -> Option<Target<'a>> {
        let leaf = self.probed.model.names().resolve(reference)?;
        if reference.is(Kind::Var) {
            return Some(Target { name: reference.name_text(), variable: leaf, leaf });
        }
        let outer = self.target(execution, reference.subject()?)?;
        let name = match reference.operands().nth(1) {
            // Spin takes the index 0 after a variable that is no array.
            Some(_) if leaf.child(Kind::Size).is_none() => outer.name,
            Some(index) => format!("{}[{}]", outer.name, self.value(execution, index)?),
            None => format!("{}.{}", outer.name, reference.name_text()),
        };
        Some(Target { name, variable: outer.variable, leaf })
    }

    /// The name of the channel of a send or a receive, if that is in a structure.
    pub fn field_channel(&self, execution: Execution<'a, '_>) -> Option<String> {
        let channel = execution.node.subject().filter(|channel| is_field(*channel))?;
        Some(self.target(execution, channel)?.name)
    }

    /// Spin's name for a value may be that of another `mtype`, but it stands for the right number.
    fn number(&self, field: &str) -> Option<i32> {
        let model = self.probed.model;
        let named = || model.mtypes().number(model.code.store.symbols.find(field.as_bytes())?);
        field.parse().ok().or_else(named)
    }

    /// Notes the types of the fields of a queue, from a statement that uses it.
    pub fn learn_queue(&mut self, node: Node<'a>, transfer: &Transfer) {
        if self.message_types.get(&transfer.queue).is_none_or(Option::is_none) {
            let types = self.field_types(node, transfer.fields.split(',').count());
            self.message_types.insert(transfer.queue, types);
        }
    }

    fn field_types(&self, node: Node<'a>, length: usize) -> Option<Vec<Option<Mtype>>> {
        let model = self.probed.model;
        let channel = match node.child(Kind::Range) {
            Some(range) => range.operands().nth(1),
            None => node.subject(),
        };
        if let Some(types) = model.message_mtypes(model.names().resolve(channel?)?, length) {
            return Some(types);
        }
        // The variable can hold channels of several types, so the arguments have to tell.
        let mut types = Vec::new();
        for argument in message_arguments(node) {
            match model.names().resolve(argument).and_then(|decl| model.names().structure(decl)) {
                Some(typedef) => types.extend(model.field_mtypes(typedef)),
                None => types.push(model.mtype_of(argument)),
            }
        }
        Some(types)
    }

    /// A message as Spin has printed it, with the right name for each value.
    pub fn message_text(&self, queue: u32, fields: &str) -> String {
        let types = self.message_types.get(&queue).and_then(Option::as_ref);
        let mut texts = Vec::new();
        for (index, field) in fields.split(',').enumerate() {
            let mtype = types.and_then(|types| *types.get(index)?);
            texts.push(match self.number(field) {
                Some(number) if mtype.is_some() => self.probed.model.value_text(mtype, number),
                _ => field.to_owned(),
            });
        }
        texts.join(",")
    }
}

/// What a send, a receive or a `for` over a channel has for the fields of its message.
fn message_arguments(node: Node<'_>) -> Vec<Node<'_>> {
    match node.child(Kind::Range) {
        Some(range) => range.operands().take(1).collect(),
        None => node.operands().skip(1).collect(),
    }
}
