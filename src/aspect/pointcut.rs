//! The built-in pointcuts: their names, and the arguments that each takes.

use super::syntax::{Expression, Form, Operator};
use crate::source::{Diagnostic, Diagnostics, Span, limits};

#[derive(Clone, Debug)]
pub struct Pattern {
    /// A regular expression that was marked as one stands between slashes.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Pointcut {
    pub span: Span,
    pub selector: Selector,
}

#[derive(Clone, Debug)]
pub enum Selector {
    /// A kind of statement or block, narrowed by a pattern unless that was left out or empty.
    Construct(Construct, Option<Pattern>),
    Channel {
        channel: Option<Pattern>,
        operators: &'static [&'static str],
        message: Option<Pattern>,
    },
    Inside(Box<Pointcut>),
    WithoutScoped(Box<Pointcut>),
    Contains(Box<Pointcut>, Box<Pointcut>),
    All(Vec<Pointcut>),
    Any(Vec<Pointcut>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Expr,
    Assert,
    Print,
    Assign,
    Decl,
    Else,
    Break,
    Goto,
    Xr,
    Xs,
    If,
    Do,
    Atomic,
    DStep,
    Unless,
    Option,
    Proctype,
    Init,
    Never,
    Trace,
    Notrace,
    Label,
}

const OPERATORS: [&str; 8] = ["!", "!!", "?", "??", "?<>", "??<>", "?[]", "??[]"];

#[derive(Clone, Copy)]
enum Builtin {
    Construct(Construct),
    Channel,
    Send,
    Receive,
    Inside,
    WithoutScoped,
}

/// Each pointcut as the manual writes it.
const BUILTINS: &[(&str, &[&str], Builtin)] = &[
    ("chan", &["channel", "op", "message"], Builtin::Channel),
    ("send", &["channel"], Builtin::Send),
    ("receive", &["channel"], Builtin::Receive),
    ("expr", &["text"], Builtin::Construct(Construct::Expr)),
    ("assert", &["text"], Builtin::Construct(Construct::Assert)),
    ("print", &["format"], Builtin::Construct(Construct::Print)),
    ("assign", &["target"], Builtin::Construct(Construct::Assign)),
    ("decl", &["name"], Builtin::Construct(Construct::Decl)),
    ("else", &[], Builtin::Construct(Construct::Else)),
    ("break", &[], Builtin::Construct(Construct::Break)),
    ("goto", &["label"], Builtin::Construct(Construct::Goto)),
    ("xr", &["channel"], Builtin::Construct(Construct::Xr)),
    ("xs", &["channel"], Builtin::Construct(Construct::Xs)),
    ("if", &[], Builtin::Construct(Construct::If)),
    ("do", &[], Builtin::Construct(Construct::Do)),
    ("atomic", &[], Builtin::Construct(Construct::Atomic)),
    ("d_step", &[], Builtin::Construct(Construct::DStep)),
    ("unless", &[], Builtin::Construct(Construct::Unless)),
    ("option", &[], Builtin::Construct(Construct::Option)),
    ("proctype", &["name"], Builtin::Construct(Construct::Proctype)),
    ("init", &[], Builtin::Construct(Construct::Init)),
    ("never", &["name"], Builtin::Construct(Construct::Never)),
    ("trace", &[], Builtin::Construct(Construct::Trace)),
    ("notrace", &[], Builtin::Construct(Construct::Notrace)),
    ("label", &["name"], Builtin::Construct(Construct::Label)),
    ("allStmnt", &["pointcut"], Builtin::Inside),
    ("removeScope", &["pointcut"], Builtin::WithoutScoped),
];

/// The pointcut that `expression` spells. All its mistakes are reported, not only the first.
pub fn resolve(expression: &Expression, diagnostics: &mut Diagnostics) -> Option<Pointcut> {
    let span = expression.span;
    let selector = match &expression.form {
        Form::Call { name, arguments } => call(name, arguments, span, diagnostics)?,
        Form::Chain(operator, operands) => {
            let operands: Vec<_> =
                operands.iter().map(|operand| resolve(operand, diagnostics)).collect();
            let operands: Vec<_> = operands.into_iter().collect::<Option<_>>()?;
            match operator {
                Operator::And => Selector::All(operands),
                Operator::Or => Selector::Any(operands),
                Operator::Contains if operands.len() > limits::NESTING => {
                    diagnostics.keep(Err(limits::too_deep(span)))?
                }
                Operator::Contains => {
                    return operands.into_iter().reduce(|outer, inner| Pointcut {
                        span: outer.span.to(inner.span),
                        selector: Selector::Contains(outer.into(), inner.into()),
                    });
                }
            }
        }
        Form::Text(_) | Form::Regex(_) => diagnostics
            .keep(Err(Diagnostic::error("expected a pointcut, found a pattern").at(span)))?,
    };
    Some(Pointcut { span, selector })
}

fn call(
    name: &str,
    arguments: &[Expression],
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Option<Selector> {
    let found = BUILTINS.iter().find(|(known, ..)| *known == name).ok_or_else(|| {
        Diagnostic::error(format!("unknown pointcut `{name}`"))
            .at(Span::new(span.start, span.start + name.len() as u32))
            .suggest(name, BUILTINS.iter().map(|(known, ..)| known))
    });
    let &(_, parameters, builtin) = diagnostics.keep(found)?;
    let usage = format!("`{name}({})`", parameters.join(", "));
    if let Some(extra) = arguments.get(parameters.len()) {
        diagnostics
            .push(Diagnostic::error(format!("too many arguments for {usage}")).at(extra.span));
        return None;
    }
    let mut pattern = |index: usize| {
        arguments.get(index).map_or(Some(None), |argument| diagnostics.keep(pattern(argument)))
    };
    Some(match builtin {
        Builtin::Construct(construct) => Selector::Construct(construct, pattern(0)?),
        Builtin::Send => {
            Selector::Channel { channel: pattern(0)?, operators: &OPERATORS[..2], message: None }
        }
        Builtin::Receive => {
            Selector::Channel { channel: pattern(0)?, operators: &OPERATORS[2..6], message: None }
        }
        Builtin::Channel => {
            let (channel, operator, message) = (pattern(0), pattern(1), pattern(2));
            Selector::Channel {
                operators: diagnostics.keep(operators(operator?))?,
                channel: channel?,
                message: message?,
            }
        }
        Builtin::Inside | Builtin::WithoutScoped => {
            let operand = arguments
                .first()
                .ok_or_else(|| Diagnostic::error(format!("{usage} needs its argument")).at(span));
            let operand = Box::new(resolve(diagnostics.keep(operand)?, diagnostics)?);
            if matches!(builtin, Builtin::Inside) {
                Selector::Inside(operand)
            } else {
                Selector::WithoutScoped(operand)
            }
        }
    })
}

fn pattern(argument: &Expression) -> Result<Option<Pattern>, Diagnostic> {
    let span = argument.span;
    match &argument.form {
        Form::Text(text) => Ok((!text.is_empty()).then(|| Pattern { text: text.clone(), span })),
        Form::Regex(text) => Ok(Some(Pattern { text: format!("/{text}/"), span })),
        _ => Err(Diagnostic::error("expected a pattern in quotes, found a pointcut").at(span)),
    }
}

fn operators(written: Option<Pattern>) -> Result<&'static [&'static str], Diagnostic> {
    let Some(Pattern { text, span }) = written else { return Ok(&OPERATORS) };
    match (text.as_str(), OPERATORS.iter().position(|known| *known == text)) {
        ("!*", _) => Ok(&OPERATORS[..2]),
        ("?*", _) => Ok(&OPERATORS[2..]),
        (_, Some(index)) => Ok(&OPERATORS[index..=index]),
        _ => Err(Diagnostic::error(format!("`{text}` is not a channel operation")).at(span).note(
            format!(
                "use one of {}, or !* for any send, or ?* for any receive or poll",
                OPERATORS.join(" ")
            ),
        )),
    }
}
