//! The value of each `$` variable at a join point, as Promela text.

use super::conditions::{enabled, negated, operand, weakened};
use super::printed::printed_message;
use super::redeclared::Redeclared;
use crate::aspect::{Mention, Role, Variable};
use crate::pointcut::Query;
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Model, Rendezvous, Type};
use crate::source::Diagnostic;

/// The error says why the join point lacks the variable.
pub(super) type Value<T = String> = Result<T, &'static str>;

pub struct JoinPoint<'s, 'a> {
    pub model: &'a Model,
    pub query: &'a Query,
    pub point: Node<'a>,
    pub number: u32,
    /// Whether the text takes the place of the join point, and so can hold its statements.
    pub is_replaced: bool,
    pub redeclared: &'s Redeclared<'a>,
}

/// `text` as it must stand in the format of a `printf`.
pub fn escaped(text: &[u8]) -> Vec<u8> {
    let escape = |&byte: &u8| match byte {
        b'\\' | b'"' => vec![b'\\', byte],
        b'%' => b"%%".to_vec(),
        b'\n' | b'\r' => vec![b' '],
        _ => vec![byte],
    };
    text.iter().flat_map(escape).collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", String::from_utf8_lossy(&escaped(text.as_bytes())))
}

fn joined<'a>(steps: impl Iterator<Item = Node<'a>>) -> String {
    steps.map(Node::summary).collect::<Vec<_>>().join("; ")
}

/// A constant as a number, which `#if` can test too.
fn number(expression: Node<'_>) -> String {
    expression.constant_value().map_or_else(|| operand(expression), |value| value.to_string())
}

impl<'a> JoinPoint<'_, 'a> {
    pub fn no_value(&self, mention: &Mention, reason: &str) -> Diagnostic {
        let name = self.model.code.store.sources.string(mention.span);
        Diagnostic::error(format!("`{name}` has no value at this join point"))
            .label(mention.span, reason)
    }

    pub fn value(&self, mention: &Mention) -> Result<String, Diagnostic> {
        self.text(mention).map_err(|reason| self.no_value(mention, reason))
    }

    /// If the value of `mention` depends on its role, that value with `placeholder` for each part
    /// that does.
    pub fn with_placeholder(&self, mention: &Mention, placeholder: &str) -> Option<String> {
        let parts = |role| match mention.variable {
            Variable::Arguments => self.arguments(role),
            _ => self.text(&Mention { role, ..*mention }).map(|text| vec![text]),
        };
        let (operands, fields) = match mention.variable {
            Variable::Guard => return Some(placeholder.into()),
            Variable::Argument | Variable::Arguments | Variable::Text => {
                (parts(Role::Operand).ok()?, parts(Role::Message).ok()?)
            }
            _ => return None,
        };
        let trial = operands
            .iter()
            .zip(&fields)
            .map(|(operand, field)| if operand == field { operand } else { placeholder });
        (operands != fields).then(|| Vec::from_iter(trial).join(","))
    }

    /// Whether `mention` holds an `eval`. As an operand it loses that, and a receive would then
    /// overwrite the variable that it should compare.
    pub fn holds_eval(&self, mention: &Mention) -> bool {
        let is_meant = |number: usize| match mention.variable {
            Variable::Arguments => true,
            Variable::Argument => number == mention.number,
            _ => false,
        };
        let Ok(operation) = self.operation() else { return false };
        !self.point.is(Kind::Call)
            && operation
                .operands()
                .enumerate()
                .any(|(number, field)| field.is(Kind::Eval) && is_meant(number))
    }

    fn text(&self, &Mention { variable, number: index, role, .. }: &Mention) -> Value {
        let point = self.point;
        let is_code = !matches!(role, Role::Quoted | Role::Prose);
        let expression = |node: Node<'_>| if is_code { operand(node) } else { node.text() };
        Ok(match variable {
            Variable::Proceed
            | Variable::Body
            | Variable::Guard
            | Variable::Rest
            | Variable::First
            | Variable::Second => self.statements(variable, role)?,
            Variable::File if is_code => quoted(&point.position().file),
            Variable::File => point.position().file,
            Variable::Line => point.position().line.to_string(),
            Variable::Process => point.process_name().ok_or("it is in no process")?,
            Variable::Id => self.number.to_string(),
            Variable::Text if role == Role::Operand && point.is(Kind::Expr) => {
                operand(self.condition()?)
            }
            Variable::Text if is_code => point.text(),
            Variable::Text => point.summary().chars().take(500).collect(),
            Variable::Rule => {
                let option =
                    [point].into_iter().chain(point.ancestors()).find(|node| node.is(Kind::Option));
                let name = option.ok_or("it is in no option at all")?.rule_name();
                if is_code { quoted(&name) } else { name }
            }
            Variable::Name => self.name()?,
            Variable::Channel => self.operation()?.subject().map(Node::text).unwrap_or_default(),
            Variable::Operator if is_code => {
                point.code.store.symbols.text(self.operation()?.operator()).into()
            }
            Variable::Operator => self.operation()?.channel_operator(),
            Variable::Arguments => self.arguments(role)?.join(","),
            Variable::Argument => {
                self.arguments(role)?.into_iter().nth(index - 1).ok_or("it has fewer arguments")?
            }
            Variable::Target => self.target()?.text(),
            Variable::Value => match (point.kind(), point.operator(), point.operands().nth(1)) {
                (Kind::Assign, sym::INCREMENT, _) => format!("({} + 1)", self.target()?.text()),
                (Kind::Assign, sym::DECREMENT, _) => format!("({} - 1)", self.target()?.text()),
                (Kind::Assign, _, Some(value)) => expression(value),
                _ => return Err("it is not an assignment"),
            },
            Variable::Condition => expression(self.condition()?.without_parentheses()),
            Variable::Negated if point.parts(Kind::Run).next().is_some() => {
                return Err("a `run` has no opposite");
            }
            Variable::Negated => negated(self.condition()?),
            Variable::Weakened => {
                let comparison =
                    point.comparisons().nth(index - 1).ok_or("it has fewer comparisons")?;
                weakened(self.condition()?, comparison)
            }
            Variable::Enabled => enabled(point, &|operation| self.is_handshake(operation))?,
            Variable::Type => match self.declaration()?.declared_type().ok_or("it has no type")? {
                // The width of an `unsigned` stands after the name, where this cannot put it.
                kind if is_code && kind.keyword() == sym::UNSIGNED => "int".into(),
                kind => kind.text(),
            },
            Variable::Min => self.range()?.0,
            Variable::Max => self.range()?.1,
            Variable::Size => number(
                self.declaration()?
                    .child(Kind::Size)
                    .and_then(Node::subject)
                    .ok_or("the variable is not an array")?,
            ),
            Variable::Declarator => {
                let decl = self.declaration()?;
                let suffix = decl.child(Kind::Size).or(decl.child(Kind::Width));
                decl.name_text() + &suffix.map(Node::text).unwrap_or_default()
            }
            Variable::Capacity => {
                self.of_channel(|channel| channel.subject().map(number).unwrap_or_default())?
            }
            Variable::Fields => {
                self.fields()?.into_iter().map(Node::text).collect::<Vec<_>>().join(", ")
            }
            Variable::Format => printed_message(self.model, self.operation()?).format,
            Variable::Values => printed_message(self.model, self.operation()?).values.join(", "),
            Variable::Temporaries | Variable::Temporary => {
                return Err("only the code of advice has locals");
            }
        })
    }

    /// In code, they become a hole for the planner to fill, so that the statements bring their own advice.
    fn statements(&self, variable: Variable, role: Role) -> Value {
        let point = self.point;
        let (name, steps): (_, Vec<_>) = match (variable, point.kind()) {
            (Variable::Proceed, _) => ("$proceed", vec![point]),
            (Variable::Body, Kind::Decl) => {
                let value =
                    point.children().find(|part| !matches!(part.kind(), Kind::Size | Kind::Width));
                return Ok(value.map_or("0".into(), operand));
            }
            (Variable::Body, kind) if kind.is_process() => ("$proceed", point.steps().collect()),
            (Variable::Body, Kind::Option | Kind::Macro | Kind::Pair) => {
                ("$proceed", point.steps().collect())
            }
            (Variable::Body, Kind::If | Kind::Do) => (":: $options", point.options().collect()),
            (Variable::Body, kind) if kind.holds_sequence() => ("$body", point.steps().collect()),
            (Variable::Body, _) => {
                return Err("it has no body and no options, and is not a declaration");
            }
            (Variable::Guard, Kind::Option) if role == Role::Operand => {
                return self.condition().map(operand);
            }
            (Variable::Guard, Kind::Option) => ("$guard", point.steps().take(1).collect()),
            (Variable::Rest, Kind::Option) => ("$rest", point.steps().skip(1).collect()),
            (Variable::First, Kind::Pair) => ("$guard", point.steps().take(1).collect()),
            (Variable::Second, Kind::Pair) => ("$rest", point.steps().skip(1).collect()),
            (Variable::First | Variable::Second, _) => return Err("it is not a pair"),
            _ => return Err("it is not an option"),
        };
        match role {
            Role::Quoted | Role::Prose => Ok(joined(steps.into_iter())),
            _ if !self.is_replaced => {
                Err("only `around` advice can hold the statements of its join point")
            }
            // Outside a process, only a declaration parses.
            _ if point.process().is_none() => Ok(format!("bit {name}")),
            _ => Ok(name.into()),
        }
    }

    fn name(&self) -> Value {
        let point = self.point;
        let meant = self.query.focus(point, |kind| !kind.is_reference() || !point.is(Kind::Decl));
        let own = Some(point).filter(|point| point.name().is_some());
        let named = meant
            .filter(|_| !point.is(Kind::Macro))
            .or(own)
            .or_else(|| point.labels().next())
            .or_else(|| point.parts(Kind::Run).next());
        let name = if point.kind().is_process() {
            point.process_name()
        } else {
            named.map(|named| named.base().name_text())
        };
        name.ok_or("it has no name and no label")
    }

    pub(super) fn operation(&self) -> Value<Node<'a>> {
        let own =
            Some(self.point).filter(|point| matches!(point.kind(), Kind::Send | Kind::Receive));
        own.or_else(|| self.point.parts(Kind::Poll).next()).ok_or("it is not a channel operation")
    }

    fn is_handshake(&self, operation: Node<'a>) -> bool {
        let decl = operation.subject().and_then(|channel| self.model.names().resolve(channel));
        decl.is_some_and(|decl| self.redeclared.rendezvous(self.model, decl) != Rendezvous::Never)
    }

    fn target(&self) -> Value<Node<'a>> {
        let written = self.point.writes();
        let meant = self
            .query
            .focus(self.point, Kind::is_reference)
            .filter(|meant| written.contains(meant));
        match (meant, &written[..]) {
            (Some(target), _) | (None, &[target]) => Ok(target),
            _ => Err("it does not write exactly one variable"),
        }
    }

    fn condition(&self) -> Value<Node<'a>> {
        let statement = match self.point.steps().next() {
            Some(guard) if self.point.is(Kind::Option) => guard,
            _ => self.point,
        };
        match (statement.kind(), statement.subject()) {
            (Kind::Expr | Kind::Assert, Some(condition)) => Ok(condition),
            _ => Err("it is not an expression or an assertion"),
        }
    }

    fn current(&self, decl: Node<'a>) -> Node<'a> {
        if decl == self.point { decl } else { self.redeclared.current(decl) }
    }

    /// The declaration of the variable that the pointcut names, or else of the one that the join point is about.
    fn declaration(&self) -> Value<Node<'a>> {
        let point = self.point;
        let meant = self.query.focus(point, Kind::is_reference);
        let used = || match point.kind() {
            Kind::Xr | Kind::Xs => point.subject(),
            _ => self.operation().ok().and_then(Node::subject).or(self.target().ok()),
        };
        let decl = match meant.or_else(used) {
            Some(reference) => {
                self.model.names().resolve(reference).ok_or("its variable is one of Spin's own")?
            }
            None if point.is(Kind::Decl) => point,
            None => return Err("it is not about one variable"),
        };
        Ok(self.current(decl))
    }

    fn range(&self) -> Value<(String, String)> {
        let range = Type::of(self.declaration()?).and_then(Type::range);
        let (min, max) = range.ok_or("the variable is a structure")?.into_inner();
        let min = match min {
            0 => "0".into(),
            // Spin's numbers have no sign, and 2147483648 is too large for one.
            i32::MIN => "(-2147483647 - 1)".into(),
            _ => format!("({min})"),
        };
        Ok((min, max.to_string()))
    }

    /// The `[n] of {…}` of each channel that the join point can be about.
    fn channels(&self) -> Value<Vec<Node<'a>>> {
        let reference = self
            .operation()
            .ok()
            .and_then(Node::subject)
            .or(self.query.focus(self.point, Kind::is_reference));
        let reference =
            reference.or(self.point.subject().filter(|subject| subject.kind().is_reference()));
        let decl = reference.and_then(|reference| self.model.names().resolve(reference));
        let decl = Some(self.point)
            .filter(|point| point.is(Kind::Decl))
            .or(decl)
            .ok_or("it is not about a channel")?;
        // Advice on a declaration sees that as the model has it.
        let declarations = if decl == self.point {
            self.model
                .channels()
                .declarations(decl)
                .into_iter()
                .map(|own| self.current(own))
                .collect()
        } else {
            self.redeclared.channels(self.model, decl)
        };
        Ok(declarations.iter().filter_map(|decl| decl.child(Kind::Channel)).collect())
    }

    fn of_channel(&self, property: impl Fn(Node<'a>) -> String) -> Value {
        let mut values: Vec<_> = self.channels()?.into_iter().map(property).collect();
        values.dedup();
        match (values.pop(), values.is_empty()) {
            (Some(value), true) => Ok(value),
            (Some(_), false) => Err("its variable can hold channels that differ in this"),
            (None, _) => Err("its variable holds no channel"),
        }
    }

    /// The types of the channel's fields.
    pub fn fields(&self) -> Value<Vec<Node<'a>>> {
        let types = |channel: Node<'a>| channel.children().filter(|part| part.is(Kind::Type));
        self.of_channel(|channel| types(channel).map(|kind| kind.text() + ",").collect())?;
        Ok(self.channels()?.into_iter().take(1).flat_map(types).collect())
    }
}
