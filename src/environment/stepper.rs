//! Finds the assertions and the steps of one state of the machines.

use super::compose::{Code, Step};
use super::evaluate::{Evaluator, Scratch};
use super::language::description::{Op, Piece, Shape, Template, Transition, Update};
use super::lists::LONGEST_LIST;
use super::value::Value;
use super::world::{MOST_VALUES, World};
use crate::promela::tidy;
use crate::source::{Diagnostic, Span};

/// The most steps that are tried in one state.
const MOST_TRIES: usize = 1_000_000;

/// A part of a state that a step changes.
#[derive(Clone, Copy)]
struct Change {
    slot: usize,
    /// It is there if the change is to one element of a list.
    index: Option<usize>,
    value: i32,
    /// This text asks for it.
    span: Span,
}

pub struct Stepper<'a> {
    world: &'a World,
    evaluator: Evaluator<'a>,
    state: &'a [i32],
    /// For each step found, the state that it leads to.
    pub found: Vec<(Step, Vec<i32>)>,
    tries: usize,
}

impl Change {
    fn whole(slot: usize, value: usize, span: Span) -> Self {
        Self { slot, index: None, value: value as i32, span }
    }

    fn contradicts(&self, other: &Self) -> bool {
        let differs = match (self.index, other.index) {
            (Some(own), Some(other)) if own != other => false,
            (Some(_), None) | (None, Some(_)) => true,
            _ => self.value != other.value,
        };
        self.slot == other.slot && differs
    }
}

impl<'a> Stepper<'a> {
    pub fn new(
        world: &'a World,
        graph: &'a [Value],
        state: &'a [i32],
        scratch: &'a mut Scratch,
    ) -> Self {
        Self {
            world,
            evaluator: Evaluator::new(world, graph, state, scratch),
            state,
            found: Vec::new(),
            tries: 0,
        }
    }

    pub fn enter(&mut self, id: i64) {
        self.evaluator.locals().splice(.., [Value::of(id)]);
    }

    fn with<T>(&mut self, local: i64, run: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluator.locals().push(Value::of(local));
        let result = run(self);
        self.evaluator.locals().pop();
        result
    }

    /// The code, and the same on one line and without brackets around negative values.
    pub fn fill(&mut self, template: &Template) -> Result<(Code, String), Diagnostic> {
        let mut text = String::new();
        let mut plain = String::new();
        for piece in &template.pieces {
            let (part, is_negative) = match piece {
                Piece::Text(part, _) => (part.into(), false),
                // The name of an `mtype` value reads better than its number.
                Piece::Value(term)
                    if let Op::Given(index) = *term.op
                        && !self.world.description.given[index].is_numeral =>
                {
                    ((&self.world.description.given[index].name).into(), false)
                }
                Piece::Value(term) => self
                    .evaluator
                    .number(term)
                    .map(|value| (std::borrow::Cow::from(value.to_string()), value < 0))?,
            };
            plain += &part;
            text.extend(if is_negative { ["(", &part, ")"] } else { ["", &part, ""] });
        }
        let bare =
            |text: &'_ str| text.trim_matches(|c: char| c == ';' || c.is_whitespace()).to_owned();
        Ok((
            Code { text: bare(&text), is_block: template.is_block, span: template.span },
            tidy(bare(&plain).as_bytes()),
        ))
    }

    /// Finds the assertions and the steps of one object.
    pub fn visit(
        &mut self,
        class: usize,
        id: i64,
        assertions: &mut Vec<Code>,
    ) -> Result<(), Diagnostic> {
        let machine = &self.world.description.classes[class];
        let now = self.state[self.slot(class, id)] as usize;
        self.enter(id);
        for (states, template) in &machine.assertions {
            if states.is_empty() || states.contains(&now) {
                assertions.push(self.condition(template)?);
            }
        }
        machine
            .transitions
            .iter()
            .filter(|transition| transition.arrow.is_none_or(|(from, _)| from == now))
            .try_for_each(|transition| self.bind(class, id, transition, 0))
    }

    fn condition(&mut self, template: &Template) -> Result<Code, Diagnostic> {
        let code = self.fill(template)?.0;
        Ok(Code { text: tidy(code.text.as_bytes()), ..code })
    }

    fn slot(&self, class: usize, id: i64) -> usize {
        self.world.state_slots[class] + id as usize - 1
    }

    /// Tries each value of the `for`s from `bound` on.
    fn bind(
        &mut self,
        class: usize,
        id: i64,
        transition: &Transition,
        bound: usize,
    ) -> Result<(), Diagnostic> {
        self.tries += 1;
        if self.tries > MOST_TRIES {
            return Err(Diagnostic::error(format!(
                "the steps of one state pass the limit of {MOST_TRIES}"
            ))
            .at(transition.span));
        }
        if let Some(members) = transition.binders.get(bound) {
            let values = self.evaluator.list(members, MOST_VALUES)?;
            return values.into_iter().try_for_each(|value| {
                self.with(value, |this| this.bind(class, id, transition, bound + 1))
            });
        }
        if !self.evaluator.holds(transition.guard.as_ref())? {
            return Ok(());
        }
        let (call, title) =
            transition.call.as_ref().map(|call| self.fill(call)).transpose()?.unzip();
        let states = &self.world.description.classes[class].states;
        let title = title.unwrap_or_else(|| {
            let object = self.world.object_name(class, id);
            match transition.arrow {
                Some((from, to)) => {
                    format!("{object} {} -> {}", states[from].text, states[to].text)
                }
                None => object,
            }
        });
        let in_step = |error: Diagnostic| error.note(format!("in the step {title}"));
        let expectation = transition.expectation.as_ref().map(|code| self.condition(code));
        let expectation = expectation.transpose().map_err(in_step)?;
        let mut next = self.state.to_vec();
        for Change { slot, index, value, .. } in
            self.changes(class, id, transition).map_err(in_step)?
        {
            next[slot] = match index {
                None => value,
                Some(index) => {
                    let lists = self.evaluator.lists();
                    let mut elements = lists.elements(next[slot].into()).to_vec();
                    elements[index] = value.into();
                    lists.number(elements) as i32
                }
            };
        }
        self.found.push((Step { title, call, expectation, to: 0, span: transition.span }, next));
        Ok(())
    }

    /// Adds the change that one `set` makes.
    fn update(&mut self, update: &Update, changes: &mut Vec<Change>) -> Result<(), Diagnostic> {
        let Update { var, .. } = *update;
        let owner = self.evaluator.number(&update.object)?;
        let value = self.evaluator.number(&update.value)?;
        let span = update.object.span.to(update.value.span);
        let slot = self.world.var_slots[var] + owner as usize - 1;
        let mut index = None;
        if let Some(term) = &update.index {
            let length = self.evaluator.lists().elements(self.state[slot].into()).len();
            let place =
                usize::try_from(self.evaluator.number(term)?).ok().filter(|place| *place < length);
            index = Some(place.ok_or_else(|| {
                Diagnostic::error("this index is outside the list").at(term.span)
            })?);
            self.check_element(var, owner, value, span)?;
        } else {
            self.check_value(var, owner, value, span)?;
        }
        let change = Change { slot, index, value: value as i32, span };
        if let Some(other) = changes.iter().find(|other| other.contradicts(&change)) {
            let name = self.var_name(var, owner);
            let is_list = !matches!(self.world.description.vars[var].shape, Shape::One);
            let lists = self.evaluator.lists();
            let text = |own: &Change| match own.index {
                None if is_list => format!("to {}", lists.text(own.value.into())),
                _ => format!("to {}", own.value),
            };
            let error =
                Diagnostic::error(format!("this step is ambiguous: it sets `{name}` twice"));
            return Err(error.label(span, text(&change)).label(other.span, text(other)));
        }
        changes.push(change);
        Ok(())
    }

    fn changes(
        &mut self,
        class: usize,
        id: i64,
        transition: &Transition,
    ) -> Result<Vec<Change>, Diagnostic> {
        let world = self.world;
        let own = transition
            .arrow
            .map(|(_, to)| Change::whole(self.slot(class, id), to, transition.span));
        let mut changes = Vec::from_iter(own);
        for update in &transition.updates {
            self.update(update, &mut changes)?;
        }
        for sync in &transition.syncs {
            for other in self.evaluator.list(&sync.objects, MOST_VALUES)? {
                let change = Change::whole(self.slot(sync.class, other), sync.to, sync.span);
                let is_ready = (sync.class, other) != (class, id)
                    && self.state[change.slot] as usize == sync.from;
                if !is_ready
                    || !self.with(other, |this| this.evaluator.holds(sync.filter.as_ref()))?
                {
                    continue;
                }
                if let Some(earlier) = changes.iter().find(|earlier| earlier.contradicts(&change)) {
                    let to = |state: usize| {
                        format!("to {}", world.description.classes[sync.class].states[state].text)
                    };
                    let error = Diagnostic::error(format!(
                        "this step is ambiguous: it moves `{}` in two ways",
                        world.object_name(sync.class, other)
                    ));
                    return Err(error
                        .label(sync.span, to(sync.to))
                        .label(earlier.span, to(earlier.value as usize)));
                }
                changes.push(change);
            }
        }
        Ok(changes)
    }

    fn var_name(&self, var: usize, id: i64) -> String {
        let var = &self.world.description.vars[var];
        format!("{}.{}", self.world.object_name(var.class, id), var.name.text)
    }

    /// Evaluates a part of the declaration of a `var`, as the object with this id sees it.
    fn as_owner<T>(&mut self, id: i64, evaluate: impl FnOnce(&mut Evaluator<'a>) -> T) -> T {
        let outer = std::mem::replace(self.evaluator.locals(), vec![Value::of(id)]);
        let result = evaluate(&mut self.evaluator);
        *self.evaluator.locals() = outer;
        result
    }

    pub fn first_value(&mut self, var: usize, id: i64) -> Result<i32, Diagnostic> {
        let declared = &self.world.description.vars[var];
        self.enter(id);
        let mut value = self.evaluator.number(&declared.initial)?;
        if let Shape::Array(term) = &declared.shape {
            let length = self.evaluator.number(term)?;
            let error = || {
                Diagnostic::error(format!(
                    "an array has 0 to {LONGEST_LIST} elements, not {length}"
                ))
                .at(term.span)
            };
            let length = usize::try_from(length)
                .ok()
                .filter(|own| *own <= LONGEST_LIST)
                .ok_or_else(error)?;
            value = self.evaluator.lists().number(vec![value; length]);
        }
        self.check_value(var, id, value, declared.initial.span)?;
        Ok(value as i32)
    }

    /// Whether the `var` of the object with this id can hold `value`, which `span` gives it.
    fn check_value(
        &mut self,
        var: usize,
        id: i64,
        value: i64,
        span: Span,
    ) -> Result<(), Diagnostic> {
        let shape = &self.world.description.vars[var].shape;
        let (Shape::Array(term) | Shape::Sequence(term)) = shape else {
            return self.check_element(var, id, value, span);
        };
        let room = self.as_owner(id, |evaluator| evaluator.number(term))?;
        let elements = self.evaluator.lists().elements(value).to_vec();
        let length = elements.len() as i64;
        if length > room || (length < room && matches!(shape, Shape::Array(_))) {
            let error = Diagnostic::error(format!(
                "`{}` would have the length {length}",
                self.var_name(var, id)
            ));
            return Err(error.at(span).label(term.span, format!("this is {room}")));
        }
        elements.into_iter().try_for_each(|element| self.check_element(var, id, element, span))
    }

    fn check_element(
        &mut self,
        var: usize,
        id: i64,
        value: i64,
        span: Span,
    ) -> Result<(), Diagnostic> {
        let declared = &self.world.description.vars[var];
        if self.as_owner(id, |evaluator| evaluator.is_among(value, &declared.domain))? {
            return Ok(());
        }
        let verb = if matches!(declared.shape, Shape::One) { "be" } else { "hold" };
        let error = Diagnostic::error(format!(
            "`{}` would {verb} {value}, outside its domain",
            self.var_name(var, id)
        ));
        Err(error.at(span).label(declared.domain.span(), "the domain"))
    }
}
