//! The built-in pointcuts: their names, and the arguments that each takes.

use crate::source::{Diagnostic, Span};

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
    /// The first and the last.
    Lines(u32, u32),
    XPath(Pattern),
    /// The statements that can change the value of a condition.
    MayAffect(Pattern),
    /// The processes and declarations that can start with a condition false.
    MayStartFalse(Pattern),
    /// Every join point, or none.
    Given(bool),
    /// The options whose own guard is selected.
    GuardedBy(Box<Pointcut>),
    /// Two neighbouring statements, of which each is selected by its pointcut.
    Pair(Box<Pointcut>, Box<Pointcut>),
    Not(Box<Pointcut>),
    Inside(Box<Pointcut>),
    WithoutScoped(Box<Pointcut>),
    Contains(Box<Pointcut>, Box<Pointcut>),
    All(Vec<Pointcut>),
    Any(Vec<Pointcut>),
}

impl Pointcut {
    /// Whether `is_wanted` holds for its own selector, or for that of an operand at any depth.
    pub fn has(&self, is_wanted: fn(&Selector) -> bool) -> bool {
        is_wanted(&self.selector)
            || match &self.selector {
                Selector::GuardedBy(inner)
                | Selector::Not(inner)
                | Selector::Inside(inner)
                | Selector::WithoutScoped(inner) => inner.has(is_wanted),
                Selector::Pair(left, right) | Selector::Contains(left, right) => {
                    left.has(is_wanted) || right.has(is_wanted)
                }
                Selector::All(operands) | Selector::Any(operands) => {
                    operands.iter().any(|operand| operand.has(is_wanted))
                }
                _ => false,
            }
    }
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
    For,
    Set,
    MaySet,
    MayChange,
    Get,
    Run,
    Call,
    Macro,
    Guard,
    Rendezvous,
    Buffered,
    /// An assignment, by what it assigns.
    Value,
    File,
}

pub const OPERATORS: [&str; 8] = ["!", "!!", "?", "??", "?<>", "??<>", "?[]", "??[]"];

#[derive(Clone, Copy)]
pub enum Builtin {
    Assign,
    Option,
    Pair,
    Lines,
    XPath,
    MayAffect,
    MayStartFalse,
    Given,
    Construct(Construct),
    Channel,
    Send,
    Receive,
    Inside,
    WithoutScoped,
}

/// Each pointcut as the manual writes it.
pub const BUILTINS: &[(&str, &[&str], Builtin)] = &[
    ("chan", &["channel", "op", "message"], Builtin::Channel),
    ("send", &["channel"], Builtin::Send),
    ("receive", &["channel"], Builtin::Receive),
    ("expr", &["text"], Builtin::Construct(Construct::Expr)),
    ("assert", &["text"], Builtin::Construct(Construct::Assert)),
    ("print", &["format"], Builtin::Construct(Construct::Print)),
    ("assign", &["target", "value"], Builtin::Assign),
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
    ("option", &["guard"], Builtin::Option),
    ("for", &[], Builtin::Construct(Construct::For)),
    ("set", &["var"], Builtin::Construct(Construct::Set)),
    ("may_set", &["var"], Builtin::Construct(Construct::MaySet)),
    ("may_change", &["var"], Builtin::Construct(Construct::MayChange)),
    ("may_affect", &["condition"], Builtin::MayAffect),
    ("may_start_false", &["condition"], Builtin::MayStartFalse),
    ("given", &["text"], Builtin::Given),
    ("get", &["var"], Builtin::Construct(Construct::Get)),
    ("run", &["proctype"], Builtin::Construct(Construct::Run)),
    ("call", &["inline"], Builtin::Construct(Construct::Call)),
    ("macro", &["name"], Builtin::Construct(Construct::Macro)),
    ("pair", &["first", "second"], Builtin::Pair),
    ("guard", &[], Builtin::Construct(Construct::Guard)),
    ("rendezvous", &[], Builtin::Construct(Construct::Rendezvous)),
    ("buffered", &[], Builtin::Construct(Construct::Buffered)),
    ("file", &["name"], Builtin::Construct(Construct::File)),
    ("line", &["first", "last"], Builtin::Lines),
    ("xpath", &["expression"], Builtin::XPath),
    ("proctype", &["name"], Builtin::Construct(Construct::Proctype)),
    ("init", &["name"], Builtin::Construct(Construct::Init)),
    ("never", &["name"], Builtin::Construct(Construct::Never)),
    ("trace", &[], Builtin::Construct(Construct::Trace)),
    ("notrace", &[], Builtin::Construct(Construct::Notrace)),
    ("label", &["name"], Builtin::Construct(Construct::Label)),
    ("allStmnt", &["pointcut"], Builtin::Inside),
    ("removeScope", &["pointcut"], Builtin::WithoutScoped),
];

pub(super) fn operators(written: Option<Pattern>) -> Result<&'static [&'static str], Diagnostic> {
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
