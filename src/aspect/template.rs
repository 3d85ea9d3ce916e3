//! Text with `$` names in it. Parameters are put in here; variables wait for a join point.

use super::imports::{ModuleId, Modules};
use super::syntax::{Expression, Form};
use crate::source::{Diagnostic, Sources, Span, limits};

macro_rules! variables {
    ($($variable:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Variable { $($variable),* }

        pub const VARIABLES: &[(&str, Variable)] = &[$(($name, Variable::$variable)),*];
    };
}

variables! {
    Proceed "proceed" Body "body" Guard "guard" Rest "rest" First "first" Second "second"
    File "file" Line "line" Process "proc" Id "id" Text "text" Rule "rule" Name "name" Declarator "declarator"
    Channel "chan" Operator "op" Arguments "args" Argument "arg" Temporaries "temps" Temporary "temp"
    Target "lhs" Value "rhs" Condition "cond" Negated "negated" Weakened "weakened" Enabled "enabled"
    Type "type" Min "min" Max "max" Size "size" Capacity "capacity" Fields "fields"
    Format "format" Values "values"
}

/// What kind of place a variable stands in. In code, it is an operand until the code is parsed at a
/// join point, as macros and inlines may take it anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is a whole statement, or else no part of an expression.
    Alone,
    Operand,
    /// It is a whole field of a receive or a poll.
    Message,
    /// Inside a string of Promela's.
    Quoted,
    /// In text that is not code.
    Prose,
}

#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub variable: Variable,
    /// The `n` of `$arg(n)`.
    pub number: usize,
    pub span: Span,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// Text that uses the names of this module.
    Code(Span, ModuleId),
    /// A string, a comment, or other text without names.
    Verbatim(Span),
    /// Text that must be escaped, as it lands inside a string.
    Quoted(Span),
    Variable(Mention),
    /// Code that an item stands for, and that the user has not written.
    Implied(&'static str),
}

#[derive(Clone, Debug)]
pub struct Template {
    pub span: Span,
    pub module: ModuleId,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Code,
    /// A parameter's value that lands inside a string.
    Quoted,
    /// A pattern or a message.
    Prose,
}

impl Template {
    /// Code that the item at `span` stands for.
    pub(super) fn implied(text: &'static str, span: Span, module: ModuleId) -> Self {
        Self { span, module, parts: vec![Part::Implied(text)] }
    }

    /// The same code between two texts. It may end in a `//` comment, so its line is ended first.
    pub(super) fn between(&self, opening: &'static str, closing: &'static str) -> Self {
        let mut parts = vec![Part::Implied(opening)];
        parts.extend_from_slice(&self.parts);
        parts.extend([Part::Implied("\n"), Part::Implied(closing)]);
        Self { parts, ..*self }
    }

    /// Its start, if the user has not written that.
    pub fn implied_start(&self) -> Option<&'static str> {
        if let Some(Part::Implied(text)) = self.parts.first() { Some(text) } else { None }
    }

    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.parts.iter().filter_map(|part| match part {
            Part::Variable(mention) => Some(mention),
            _ => None,
        })
    }

    /// The names and numbers in its code.
    pub fn words<'a>(&'a self, sources: &'a Sources) -> impl Iterator<Item = &'a [u8]> {
        let code = self.parts.iter().filter_map(|part| {
            if let Part::Code(span, _) = part { Some(sources.text(*span)) } else { None }
        });
        code.flat_map(|text| text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_'))
            .filter(|word| !word.is_empty())
    }

    /// The text, with what `value` gives for each variable.
    pub fn fill(
        &self,
        sources: &Sources,
        mut value: impl FnMut(&Mention) -> Result<String, Diagnostic>,
    ) -> Result<String, Diagnostic> {
        let text = |part: &Part| match part {
            Part::Code(span, _) | Part::Verbatim(span) | Part::Quoted(span) => {
                Ok(sources.string(*span))
            }
            Part::Variable(mention) => value(mention),
            Part::Implied(text) => Ok((*text).to_owned()),
        };
        self.parts.iter().map(text).collect()
    }

    /// The text, for a place that has no join point.
    pub fn fixed_text(&self, sources: &Sources) -> Result<String, Diagnostic> {
        self.fill(sources, |mention| Err(mention.without_join_point(sources)))
    }

    /// `None` if a parameter lacks its value, which has been reported.
    pub(super) fn read(
        sources: &Sources,
        modules: &Modules,
        module: ModuleId,
        expression: &Expression,
        mode: Mode,
    ) -> Result<Option<Self>, Diagnostic> {
        let mut expander = TemplateExpander {
            sources,
            modules,
            parts: Vec::new(),
            open: Vec::new(),
            work: 0,
            bytes: 0,
            is_whole: true,
        };
        expander.read(module, expression, mode)?;
        Ok(expander.is_whole.then_some(Self {
            span: expression.content(),
            module,
            parts: expander.parts,
        }))
    }
}

impl Mention {
    pub fn without_join_point(&self, sources: &Sources) -> Diagnostic {
        Diagnostic::error(format!(
            "`{}` needs a join point, and there is none here",
            sources.string(self.span)
        ))
        .at(self.span)
    }
}

struct TemplateExpander<'a> {
    sources: &'a Sources,
    modules: &'a Modules,
    parts: Vec<Part>,
    /// The values that are being put in, outermost first.
    open: Vec<Span>,
    work: usize,
    bytes: usize,
    is_whole: bool,
}

fn word_length(text: &[u8]) -> usize {
    let length =
        text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    if text.first().is_some_and(u8::is_ascii_digit) { 0 } else { length }
}

/// The name in `$name` or `${name}`, and the length of the whole.
fn dollar_name(text: &[u8]) -> Option<(String, usize)> {
    let braces = usize::from(text.get(1) == Some(&b'{'));
    let rest = &text[1 + braces..];
    let length = word_length(rest);
    let is_name = length > 0 && (braces == 0 || rest.get(length) == Some(&b'}'));
    is_name
        .then(|| (String::from_utf8_lossy(&rest[..length]).into_owned(), 1 + length + 2 * braces))
}

/// The `n` of `(n)`, and the length of the whole.
fn parenthesized_number(text: &[u8]) -> Option<(usize, usize)> {
    let inside = text.strip_prefix(b"(")?;
    let end = inside.iter().take(32).position(|byte| *byte == b')')?;
    let number = std::str::from_utf8(&inside[..end]).ok()?.trim().parse().ok()?;
    (number > 0).then_some((number, end + 2))
}

/// The length of the comment or character that `text` starts with.
fn opaque_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'*', rest @ ..] => {
            Some(memchr::memmem::find(rest, b"*/").map_or(text.len(), |end| end + 4))
        }
        [b'/', b'/', ..] => Some(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        [b'\'', b'\\', _, b'\'', ..] => Some(4),
        [b'\'', _, b'\'', ..] => Some(3),
        _ => None,
    }
}

impl TemplateExpander<'_> {
    fn read(
        &mut self,
        module: ModuleId,
        expression: &Expression,
        mode: Mode,
    ) -> Result<(), Diagnostic> {
        let content = expression.content();
        let text = self.sources.text(content);
        self.bytes += text.len();
        self.open.push(content);
        let span = |start: usize, end: usize| {
            Span::new(content.start + start as u32, content.start + end as u32)
        };
        let mut start = 0;
        let mut at = 0;
        let mut in_string = false;
        let part = |start, end, is_code: bool| match mode {
            Mode::Quoted => Part::Quoted(span(start, end)),
            Mode::Code if is_code => Part::Code(span(start, end), module),
            _ => Part::Verbatim(span(start, end)),
        };
        while at < text.len() {
            let rest = &text[at..];
            let is_code = mode == Mode::Code && !in_string;
            let flush = |expander: &mut Self, end| {
                if start < end {
                    expander.parts.push(part(start, end, is_code));
                }
            };
            match rest {
                [b'\\', b'"', ..] if matches!(expression.form, Form::Text) => {
                    flush(self, at);
                    (start, at) = (at + 1, at + 1);
                }
                [b'\\', b'\\' | b'"', ..] if in_string => at += 2,
                [b'"', ..] if mode == Mode::Code => {
                    flush(self, at + 1);
                    (start, at, in_string) = (at + 1, at + 1, !in_string);
                }
                [b'$', b'$', ..] => {
                    flush(self, at + 1);
                    (start, at) = (at + 2, at + 2);
                }
                [b'$', ..] => {
                    let Some((name, length)) = dollar_name(rest) else {
                        at += 1;
                        continue;
                    };
                    flush(self, at);
                    let inner = if in_string { Mode::Quoted } else { mode };
                    at += self.name(module, &name, span(at, at + length), content, inner)?;
                    start = at;
                }
                _ if is_code => at += opaque_length(rest).unwrap_or(1),
                _ => at += 1,
            }
        }
        if start < text.len() {
            self.parts.push(part(start, text.len(), !in_string));
        }
        self.open.pop();
        Ok(())
    }

    /// Adds what a `$` name stands for, and gives the length of text that it takes.
    fn name(
        &mut self,
        module: ModuleId,
        name: &str,
        span: Span,
        within: Span,
        mode: Mode,
    ) -> Result<usize, Diagnostic> {
        self.work += 1;
        if self.work > limits::PARTS || self.bytes > limits::SOURCE_BYTES {
            return Err(limits::too_many_parts(self.open[0]));
        }
        let parameters = &self.modules.get(module).parameters;
        match parameters.get(name) {
            Some(None) => self.is_whole = false,
            Some(Some(value)) if self.open.contains(&value.expression.content()) => {
                return Err(
                    Diagnostic::error(format!("`{name}` is defined in terms of itself")).at(span)
                );
            }
            Some(Some(_)) if self.open.len() > limits::NESTING => {
                return Err(limits::too_deep(span));
            }
            Some(Some(value)) => self.read(value.module, &value.expression, mode)?,
            None => {
                let known = VARIABLES
                    .iter()
                    .map(|(name, _)| *name)
                    .chain(parameters.keys().map(String::as_str));
                let &(_, variable) =
                    VARIABLES.iter().find(|(known, _)| *known == name).ok_or_else(|| {
                        Diagnostic::error(format!("`${name}` is no parameter or variable"))
                            .at(span)
                            .suggest(&format!("${name}"), known.map(|name| format!("${name}")))
                            .note("`$$` is a dollar sign")
                    })?;
                return self.variable(variable, span, within, mode);
            }
        }
        Ok(span.range().len())
    }

    fn variable(
        &mut self,
        variable: Variable,
        mut span: Span,
        within: Span,
        mode: Mode,
    ) -> Result<usize, Diagnostic> {
        let after = |span: Span| self.sources.text(Span::new(span.end, within.end));
        let mut number = 0;
        if matches!(variable, Variable::Argument | Variable::Temporary | Variable::Weakened) {
            let length;
            (number, length) = parenthesized_number(after(span)).ok_or_else(|| {
                let name = self.sources.string(span);
                Diagnostic::error(format!("`{name}` needs a number from 1 up, as in `{name}(1)`"))
                    .at(span)
            })?;
            span.end += length as u32;
        }
        let role = match mode {
            Mode::Code => Role::Operand,
            Mode::Quoted => Role::Quoted,
            Mode::Prose => Role::Prose,
        };
        self.parts.push(Part::Variable(Mention { variable, number, span, role }));
        Ok(span.range().len())
    }
}
