//! From what is written to what it means: named pointcuts and parameters are put in.

use std::path::Path;

use super::imports::{ModuleId, Modules, Value};
use super::parse;
use super::pointcut::{
    BUILTINS, Builtin, Construct, OPERATORS, Pattern, Pointcut, Selector, operators,
};
use super::syntax::{Expression, Form, Operator};
use super::template::{Mode, Part, Template};
use crate::source::{Derivation, Diagnostic, Diagnostics, Sources, Span, limits};

/// A method that gives `None` has reported why. It goes on past one mistake, to report the next.
pub(super) struct Resolver<'a> {
    pub sources: &'a Sources,
    pub modules: &'a Modules,
    pub diagnostics: &'a mut Diagnostics,
    /// The definitions that are being written out.
    open: Vec<Span>,
    depth: usize,
    parts: usize,
    /// The outermost pointcut, whose parts are counted.
    whole: Span,
}

impl<'a> Resolver<'a> {
    pub fn new(
        sources: &'a Sources,
        modules: &'a Modules,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            sources,
            modules,
            diagnostics,
            open: Vec::new(),
            depth: 0,
            parts: 0,
            whole: Span::default(),
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.keep(Err(error))
    }

    pub fn template(
        &mut self,
        module: ModuleId,
        expression: &Expression,
        mode: Mode,
    ) -> Option<Template> {
        self.diagnostics.keep(Template::read(
            self.sources,
            self.modules,
            module,
            expression,
            mode,
        ))?
    }

    /// Text that is known without a join point, placed at the parameter's value if it is just that.
    pub fn text(&mut self, module: ModuleId, expression: &Expression) -> Option<Pattern> {
        let template = self.template(module, expression, Mode::Prose)?;
        let span = match template.parts[..] {
            [Part::Verbatim(value)] if !expression.span.contains(value) => value,
            _ => expression.span,
        };
        Some(Pattern { text: self.diagnostics.keep(template.fixed_text(self.sources))?, span })
    }

    pub fn pointcut(&mut self, module: ModuleId, expression: &Expression) -> Option<Pointcut> {
        if self.depth == 0 {
            (self.parts, self.whole) = (0, expression.span);
        }
        self.parts += 1;
        if self.parts > limits::PARTS {
            return self.fail(limits::too_many_parts(self.whole));
        }
        if self.depth > limits::NESTING {
            return self.fail(limits::too_deep(expression.span));
        }
        self.depth += 1;
        let pointcut = self.written_out(module, expression);
        self.depth -= 1;
        pointcut
    }

    fn written_out(&mut self, module: ModuleId, expression: &Expression) -> Option<Pointcut> {
        let span = expression.span;
        let selector = match &expression.form {
            Form::Call { name, arguments } => match self.definition(module, name, span)? {
                Some(_) if !arguments.is_empty() => self.fail(
                    Diagnostic::error(format!("too many arguments for `{name}()`"))
                        .at(arguments[0].span),
                )?,
                Some(value) => return self.named(name, &value, span),
                None => self.built_in(module, name, arguments, span)?,
            },
            Form::Parameter(name) => {
                let parameters = &self.modules.get(module).parameters;
                let error = || {
                    Diagnostic::error(format!("there is no parameter `{name}`"))
                        .at(span)
                        .suggest(name, parameters.keys())
                };
                let value = self.diagnostics.keep(parameters.get(name).ok_or_else(error))?;
                return self.named(name, value.as_ref()?, span);
            }
            Form::Not(inner) => Selector::Not(self.pointcut(module, inner)?.into()),
            Form::Chain(operator, operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|operand| self.pointcut(module, operand)).collect();
                let operands: Vec<_> = operands.into_iter().collect::<Option<_>>()?;
                match operator {
                    Operator::And => Selector::All(operands),
                    Operator::Or => Selector::Any(operands),
                    Operator::Contains if operands.len() + self.depth > limits::NESTING => {
                        self.fail(limits::too_deep(span))?
                    }
                    Operator::Contains => {
                        return operands.into_iter().reduce(|outer, inner| Pointcut {
                            span,
                            selector: Selector::Contains(outer.into(), inner.into()),
                        });
                    }
                }
            }
            Form::Bare => {
                let word = self.sources.string(span);
                let error =
                    Diagnostic::error(format!("expected a pointcut, found `{word}`")).at(span);
                self.fail(error.note("a pointcut always has parentheses, as in `send()`"))?
            }
            Form::Text | Form::Regex | Form::Code => {
                self.fail(Diagnostic::error("expected a pointcut, found a pattern").at(span))?
            }
        };
        Some(Pointcut { span, selector })
    }

    /// What the user defined `name` as, in the module or in one that it imports.
    fn definition(&mut self, module: ModuleId, name: &str, span: Span) -> Option<Option<Value>> {
        let own = self.modules.get(module);
        // `pointcut send = send("c")` narrows the built-in one.
        let shadows = |value: &&Value| {
            !value.expression.span.contains(span)
                || BUILTINS.iter().all(|(known, ..)| *known != name)
        };
        if let Some(value) = own.pointcuts.get(name) {
            return Some(Some(value).filter(shadows).cloned());
        }
        if let Some(value) = own.parameters.get(name) {
            let value = value.as_ref()?;
            // `param send = "x"` is text, and leaves `send()` as it is.
            let is_text =
                matches!(value.expression.form, Form::Text | Form::Regex | Form::Code | Form::Bare);
            let is_built_in = BUILTINS.iter().any(|(known, ..)| *known == name);
            if is_text && is_built_in {
                return Some(None);
            }
            return Some(Some(value).filter(shadows).cloned());
        }
        let mut pending: Vec<ModuleId> = own.imports.iter().map(|(_, id)| *id).collect();
        let mut found: Option<&Value> = None;
        while let Some(imported) = pending.pop().map(|id| self.modules.get(id)) {
            match (imported.pointcuts.get(name), found) {
                (None, _) => pending.extend(imported.imports.iter().map(|(_, id)| *id)),
                (Some(value), None) => found = Some(value),
                (Some(value), Some(other)) => {
                    let is_same_text = self.sources.text(value.expression.span)
                        == self.sources.text(other.expression.span);
                    if !is_same_text || !imported.parameters.is_empty() {
                        return self.fail(
                            Diagnostic::error(format!("more than one import defines `{name}`"))
                                .at(span),
                        );
                    }
                }
            }
        }
        Some(found.cloned())
    }

    fn named(
        &mut self,
        name: &str,
        Value { expression, module }: &Value,
        span: Span,
    ) -> Option<Pointcut> {
        if self.open.contains(&expression.span) {
            return self.fail(
                Diagnostic::error(format!("`{name}` is defined in terms of itself")).at(span),
            );
        }
        // A value from `-P`, or in quotes, is read as a pointcut only when it is used as one.
        let text = match expression.form {
            Form::Bare => Some(expression.span),
            Form::Text => {
                let text = self.text(*module, expression)?.text;
                // That lets a pointcut be optional.
                if text.is_empty() {
                    return Some(Pointcut { span, selector: Selector::Given(false) });
                }
                let whole = Derivation {
                    offset: 0,
                    cause: expression.span,
                    position: None,
                    is_copy: false,
                };
                Some(self.sources.add_derived(Path::new(""), text.into(), vec![whole]).content())
            }
            _ => None,
        };
        let parsed = self
            .diagnostics
            .keep(text.map(|text| parse::lone_pointcut(self.sources, text)).transpose())?;
        self.open.push(expression.span);
        let pointcut = self.pointcut(*module, parsed.as_ref().unwrap_or(expression));
        self.open.pop();
        pointcut
    }

    fn pattern(
        &mut self,
        module: ModuleId,
        argument: Option<&Expression>,
    ) -> Option<Option<Pattern>> {
        let Some(argument) = argument else { return Some(None) };
        if !matches!(argument.form, Form::Text | Form::Regex | Form::Parameter(_)) {
            return self.fail(Diagnostic::error("expected a pattern in quotes").at(argument.span));
        }
        Some(Some(self.text(module, argument)?).filter(|pattern| !pattern.text.is_empty()))
    }

    /// Promela text, in which a variable such as `$lhs` stays as it is written.
    fn condition(&mut self, module: ModuleId, argument: &Expression) -> Option<Pattern> {
        let template = self.template(module, argument, Mode::Code)?;
        let text = template.fill(self.sources, |mention| Ok(self.sources.string(mention.span)));
        Some(Pattern { text: self.diagnostics.keep(text)?, span: argument.span })
    }

    fn line(&mut self, module: ModuleId, argument: &Expression) -> Option<u32> {
        let Pattern { text, span } = self.text(module, argument)?;
        let number = text.parse().ok().filter(|&number| number > 0);
        self.diagnostics
            .keep(number.ok_or_else(|| Diagnostic::error("expected the number of a line").at(span)))
    }

    fn built_in(
        &mut self,
        module: ModuleId,
        name: &str,
        arguments: &[Expression],
        span: Span,
    ) -> Option<Selector> {
        let own = self.modules.get(module);
        let found = BUILTINS.iter().find(|(known, ..)| *known == name).ok_or_else(|| {
            let known = BUILTINS
                .iter()
                .map(|(known, ..)| *known)
                .chain(own.pointcuts.keys().map(String::as_str));
            Diagnostic::error(format!("unknown pointcut `{name}`"))
                .at(Span::new(span.start, span.start + name.len() as u32))
                .suggest(name, known)
        });
        let &(_, parameters, builtin) = self.diagnostics.keep(found)?;
        let usage = format!("`{name}({})`", parameters.join(", "));
        if let Some(extra) = arguments.get(parameters.len()) {
            return self
                .fail(Diagnostic::error(format!("too many arguments for {usage}")).at(extra.span));
        }
        Some(match (builtin, arguments.first()) {
            (Builtin::Construct(construct), first) => {
                Selector::Construct(construct, self.pattern(module, first)?)
            }
            (Builtin::Assign, first) => {
                let target = Selector::Construct(Construct::Assign, self.pattern(module, first)?);
                match self.pattern(module, arguments.get(1))? {
                    None => target,
                    value => Selector::All(
                        [target, Selector::Construct(Construct::Value, value)]
                            .map(|selector| Pointcut { span, selector })
                            .into(),
                    ),
                }
            }
            (Builtin::Send, first) => Selector::Channel {
                channel: self.pattern(module, first)?,
                operators: &OPERATORS[..2],
                message: None,
            },
            (Builtin::Receive, first) => Selector::Channel {
                channel: self.pattern(module, first)?,
                operators: &OPERATORS[2..6],
                message: None,
            },
            (Builtin::Channel, _) => {
                let [channel, operator, message] =
                    [0, 1, 2].map(|index| self.pattern(module, arguments.get(index)));
                Selector::Channel {
                    operators: self.diagnostics.keep(operators(operator?))?,
                    channel: channel?,
                    message: message?,
                }
            }
            (Builtin::Option, None) => Selector::Construct(Construct::Option, None),
            (_, None) => {
                self.fail(Diagnostic::error(format!("{usage} needs its argument")).at(span))?
            }
            (Builtin::Option, Some(guard)) => {
                Selector::GuardedBy(self.pointcut(module, guard)?.into())
            }
            (Builtin::Pair, Some(first)) => {
                let first = self.pointcut(module, first);
                let second = self.pointcut(module, arguments.last()?);
                Selector::Pair(first?.into(), second?.into())
            }
            (Builtin::Inside, Some(outer)) => {
                Selector::Inside(self.pointcut(module, outer)?.into())
            }
            (Builtin::WithoutScoped, Some(inner)) => {
                Selector::WithoutScoped(self.pointcut(module, inner)?.into())
            }
            (Builtin::XPath, Some(path)) => Selector::XPath(self.text(module, path)?),
            (Builtin::MayAffect, Some(condition)) => {
                Selector::MayAffect(self.condition(module, condition)?)
            }
            (Builtin::MayStartFalse, Some(condition)) => {
                Selector::MayStartFalse(self.condition(module, condition)?)
            }
            (Builtin::Given, Some(text)) => {
                Selector::Given(!self.condition(module, text)?.text.is_empty())
            }
            (Builtin::Lines, Some(first)) => {
                Selector::Lines(self.line(module, first)?, self.line(module, arguments.last()?)?)
            }
        })
    }
}
