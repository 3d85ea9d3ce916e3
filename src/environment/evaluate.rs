//! Evaluates terms on a graph that may be half chosen.
//!
//! What cannot be computed, such as a division by zero, is taken as unknown. So it is an error only
//! where it decides the result, and the order of objects and of choices does not matter.

use super::language::description::{Binary, ListOp, Members, Op, Term};
use super::lists::Lists;
use super::value::{Value, first_ids, ids};
use super::world::World;
use crate::source::{Diagnostic, Span};

const MOST_STEPS: u64 = 10_000_000;

pub struct Evaluator<'a> {
    world: &'a World,
    graph: &'a [Value],
    state: &'a [i32],
    scratch: &'a mut Scratch,
    /// Where the locals of the innermost `def` start.
    frame: usize,
    fault: Option<(Span, Fault)>,
    last_step: u64,
}

/// What an evaluator keeps between uses.
#[derive(Clone, Default)]
pub struct Scratch {
    pub locals: Vec<Value>,
    /// The slots of the graph that leave the last result open.
    pub unsettled: Vec<usize>,
    pub steps: u64,
    pub lists: Lists,
}

#[derive(Clone, Copy)]
enum Fault {
    Plain(&'static str),
    NoObject { class: usize, id: i64 },
}

impl<'a> Evaluator<'a> {
    pub fn new(
        world: &'a World,
        graph: &'a [Value],
        state: &'a [i32],
        scratch: &'a mut Scratch,
    ) -> Self {
        Self { world, graph, state, scratch, frame: 0, fault: None, last_step: 0 }
    }

    pub fn locals(&mut self) -> &mut Vec<Value> {
        &mut self.scratch.locals
    }

    pub fn lists(&mut self) -> &mut Lists {
        &mut self.scratch.lists
    }

    fn start(&mut self) {
        (self.fault, self.last_step) = (None, self.scratch.steps + MOST_STEPS);
        self.scratch.unsettled.clear();
    }

    pub fn is_spent(&self) -> bool {
        self.scratch.steps > self.last_step
    }

    pub fn lacks_object(&self) -> bool {
        matches!(self.fault, Some((_, Fault::NoObject { .. })))
    }

    /// Why the last result is not exact, if the graph is whole.
    pub fn failure(&self, whole: Span) -> Diagnostic {
        match self.fault.filter(|_| !self.is_spent()) {
            Some((span, Fault::Plain(message))) => Diagnostic::error(message).at(span),
            Some((span, Fault::NoObject { class, id })) => {
                Diagnostic::error(format!("there is no `{}`", self.world.object_name(class, id)))
                    .at(span)
            }
            None => {
                Diagnostic::error(format!("computing this passes the limit of {MOST_STEPS} steps"))
                    .at(whole)
            }
        }
    }

    pub fn partial(&mut self, term: &Term) -> Value {
        self.start();
        let value = self.value(term);
        if self.is_spent() { Value::ANY } else { value }
    }

    pub fn number(&mut self, term: &Term) -> Result<i64, Diagnostic> {
        self.partial(term).exact().ok_or_else(|| self.failure(term.span))
    }

    /// An absent condition holds.
    pub fn holds(&mut self, condition: Option<&Term>) -> Result<bool, Diagnostic> {
        condition.map_or(Ok(true), |condition| Ok(self.number(condition)? != 0))
    }

    pub fn is_among(&mut self, number: i64, members: &Members) -> Result<bool, Diagnostic> {
        self.start();
        let found = self.contains(members, Value::of(number));
        found
            .exact()
            .filter(|_| !self.is_spent())
            .map(|_| found.is_true())
            .ok_or_else(|| self.failure(members.span()))
    }

    /// In rising order, and each once.
    pub fn list(&mut self, members: &Members, most: usize) -> Result<Vec<i64>, Diagnostic> {
        let mut found: Vec<i64> = match members {
            Members::Set(set) => ids(self.number(set)?).collect(),
            Members::Elements(list) => {
                self.number(list).map(|list| self.lists().elements(list).into())?
            }
            Members::Range(first, last) => {
                (self.number(first)?..=self.number(last)?).take(most + 1).collect()
            }
            Members::List(terms) => {
                terms.iter().map(|term| self.number(term)).collect::<Result<_, _>>()?
            }
        };
        found.sort_unstable();
        found.dedup();
        let too_many = || {
            Diagnostic::error(format!("this passes the limit of {most} values")).at(members.span())
        };
        if found.len() > most { Err(too_many()) } else { Ok(found) }
    }

    fn fail(&mut self, span: Span, fault: Fault) -> Value {
        self.fault.get_or_insert((span, fault));
        Value::ANY
    }

    fn value(&mut self, term: &Term) -> Value {
        self.scratch.steps += 1;
        match *term.op {
            Op::Number(number) => return Value::of(number),
            Op::Local(index) => return self.scratch.locals[self.frame + index],
            _ => {}
        }
        let had_fault = self.fault.is_some();
        let unsettled = self.scratch.unsettled.len();
        let value = self.compound(term);
        if value.low == value.high {
            self.scratch.unsettled.truncate(unsettled);
            self.fault.take_if(|_| !had_fault);
        }
        value
    }

    /// The slot of a member, if the object is known.
    fn slot(&mut self, first: usize, object: &Term) -> Option<usize> {
        self.value(object).exact().map(|id| first + id as usize - 1)
    }

    fn read(&mut self, slot: usize) -> Value {
        let value = self.graph[slot];
        if value.low != value.high {
            self.scratch.unsettled.push(slot);
        }
        value
    }

    fn compound(&mut self, term: &Term) -> Value {
        let world = self.world;
        let span = term.span;
        let computed = match &*term.op {
            Op::Number(_) | Op::Local(_) => Ok(self.value(term)),
            Op::Const(index) => world
                .consts
                .get(*index)
                .map(|value| Value::of(*value))
                .ok_or("a `const` can only use earlier ones"),
            Op::Given(index) => Ok(Value::of(world.description.given[*index].value)),
            Op::List(operation, operands) => self.list_operation(*operation, operands),
            Op::Class(class) => Ok(Value::of(first_ids(world.counts[*class]))),
            Op::Object(class, id) => Ok(match self.value(id).exact() {
                Some(id) if id < 1 || id > world.counts[*class] as i64 => {
                    self.fail(span, Fault::NoObject { class: *class, id })
                }
                id => id.map_or(Value::ANY, Value::of),
            }),
            Op::Attr(attr, object) => Ok(self
                .slot(world.attr_slots[*attr], object)
                .map_or(Value::ANY, |slot| self.read(slot))),
            Op::Link(link, object) => {
                let any = Value {
                    low: 0,
                    high: first_ids(world.counts[world.description.links[*link].partner]),
                };
                Ok(self.slot(world.link_slots[*link], object).map_or(any, |slot| self.read(slot)))
            }
            Op::Var(var, object) => Ok(self
                .slot(world.var_slots[*var], object)
                .map_or(Value::ANY, |slot| Value::of(self.state[slot]))),
            Op::Is { class, state, object } => Ok(self
                .slot(world.state_slots[*class], object)
                .map_or(Value::MAYBE, |slot| Value::of(self.state[slot] as usize == *state))),
            Op::Apply(body, arguments) => {
                Ok(self.apply(&world.description.bodies[*body], arguments))
            }
            Op::Unary(operator, operand) => self.value(operand).unary(*operator),
            Op::Binary(operator, left, right) => match (operator, self.value(left)) {
                (Binary::And, left) if left.is_false() => Ok(left),
                (Binary::Or, left) if left.is_true() => Ok(Value::of(1)),
                (Binary::Implies, left) if left.is_false() => Ok(Value::of(1)),
                (_, left) => left.binary(*operator, self.value(right)),
            },
            Op::SameSet(left, right) => Ok(self.value(left).same_set(self.value(right))),
            Op::If { condition, then, otherwise, is_set } => Ok(match self.value(condition) {
                condition if condition.is_true() => self.value(then),
                condition if condition.is_false() => self.value(otherwise),
                _ => self.value(then).either(self.value(otherwise), *is_set),
            }),
            Op::Quantified { is_all: true, members, body } => {
                Ok(self.exists(members, |this, member| this.with(member, body).not()).not())
            }
            Op::Quantified { members, body, .. } => {
                Ok(self.exists(members, |this, member| this.with(member, body)))
            }
            Op::In(item, members) => {
                let item = self.value(item);
                Ok(self.contains(members, item))
            }
            Op::Size(set) => Ok(self.value(set).size()),
        };
        computed.unwrap_or_else(|message| self.fail(span, Fault::Plain(message)))
    }

    fn list_operation(
        &mut self,
        operation: ListOp,
        operands: &[Term],
    ) -> Result<Value, &'static str> {
        let operands = Vec::from_iter(operands.iter().map(|operand| self.value(operand).exact()));
        let Some(operands) = operands.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(Value::ANY);
        };
        // Copying a list takes time and memory, which count towards the limit.
        self.scratch.steps +=
            operands.first().map_or(0, |list| self.scratch.lists.elements(*list).len() as u64);
        self.lists().apply(operation, &operands).map(Value::of)
    }

    fn with(&mut self, member: Value, body: &Term) -> Value {
        self.scratch.locals.push(member);
        let value = self.value(body);
        self.scratch.locals.pop();
        value
    }

    fn apply(&mut self, body: &Term, arguments: &[Term]) -> Value {
        if self.is_spent() {
            // It fits each type, and is thrown away in the end.
            return Value::MAYBE;
        }
        // An argument may bind names of its own, right after those of the caller.
        let values: Vec<Value> = arguments.iter().map(|argument| self.value(argument)).collect();
        let outer = std::mem::replace(&mut self.frame, self.scratch.locals.len());
        self.scratch.locals.extend(values);
        let value = self.value(body);
        self.scratch.locals.truncate(std::mem::replace(&mut self.frame, outer));
        value
    }

    fn contains(&mut self, members: &Members, item: Value) -> Value {
        match (members, item.exact()) {
            (Members::Range(first, last), _) => {
                self.value(first).at_most(item).and(item.at_most(self.value(last)))
            }
            (Members::Set(set), Some(id)) => self.value(set).has(id),
            _ => self.exists(members, |_, member| member.equals(item)),
        }
    }

    fn exists(
        &mut self,
        members: &Members,
        mut test: impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let mut found = Value::of(0);
        let mut try_one = |this: &mut Self, member, is_in: Value| {
            found = found.or(is_in.and(test(this, member)));
            found.is_true() || this.is_spent()
        };
        match members {
            Members::Set(set) => {
                let set = self.value(set);
                ids(set.high).any(|id| try_one(self, Value::of(id), set.has(id)))
            }
            Members::Range(first, last) => {
                match self.value(first).exact().zip(self.value(last).exact()) {
                    Some((first, last)) => {
                        (first..=last).any(|number| try_one(self, Value::of(number), Value::of(1)))
                    }
                    None => return Value::MAYBE,
                }
            }
            Members::Elements(list) => {
                let Some(list) = self.value(list).exact() else { return Value::MAYBE };
                let elements = self.lists().elements(list).to_vec();
                elements.into_iter().any(|element| try_one(self, Value::of(element), Value::of(1)))
            }
            Members::List(terms) => terms.iter().any(|term| {
                let member = self.value(term);
                try_one(self, member, Value::of(1))
            }),
        };
        found
    }
}
