//! From a pointcut to XPath.
//!
//! Every operator becomes a predicate on one pass over the tree. A predicate that walks the tree is
//! never put inside another such walk, which would be quadratic: it becomes a stage of its own,
//! which `member(n)` refers to.

use std::fmt;

use super::pattern::Matcher;
use super::subject::Subject;
use crate::aspect::{Construct, Pattern, Pointcut, Selector};
use crate::promela::Kind;
use crate::source::{Diagnostic, Diagnostics, Span};

pub struct Query {
    pub span: Span,
    /// Each may use those before it. The last gives the result.
    pub(super) stages: Vec<String>,
    /// The only kinds of element that can affect the result, if they are known.
    pub(super) kinds: Option<Vec<Kind>>,
}

impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, stage) in self.stages.iter().enumerate() {
            match index + 1 {
                number if number < self.stages.len() => writeln!(out, "member({number}): {stage}")?,
                _ => write!(out, "{stage}")?,
            }
        }
        Ok(())
    }
}

/// A pointcut as a test on one element.
#[derive(Clone, Default)]
struct Filter {
    kind: Option<Kind>,
    /// All of these hold.
    tests: Vec<String>,
    /// Whether only join points can pass. If not, `closed` says so.
    is_bounded: bool,
    /// The tests of its `label()`s, through which bare braces are reached.
    labels: Vec<String>,
    /// Holds for members that are selected by a label, which encloses its statement.
    encloses_itself: Option<String>,
    walks: bool,
}

fn any_of(tests: impl IntoIterator<Item = String>) -> Option<String> {
    let tests: Vec<String> = tests.into_iter().collect();
    match &tests[..] {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(format!("({})", tests.join(" or "))),
    }
}

impl Filter {
    fn of(kind: Kind, tests: impl IntoIterator<Item = String>) -> Self {
        Self { kind: Some(kind), ..Self::bounded(tests) }
    }

    fn bounded(tests: impl IntoIterator<Item = String>) -> Self {
        Self { tests: tests.into_iter().collect(), is_bounded: true, ..Self::default() }
    }

    fn predicate(&self) -> String {
        let own = self.kind.map(|kind| format!("self::{}", kind.name()));
        own.into_iter().chain(self.tests.iter().cloned()).collect::<Vec<_>>().join(" and ")
    }

    fn step(&self, axis: &str) -> String {
        let tests = if self.tests.is_empty() {
            String::new()
        } else {
            format!("[{}]", self.tests.join(" and "))
        };
        format!("{axis}::{}{tests}", self.kind.map_or("*", Kind::name))
    }
}

/// `text` as an XPath string, which has no escapes.
fn literal(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("concat('{}')", text.replace('\'', "', \"'\", '")),
    }
}

pub fn compile(pointcut: &Pointcut, diagnostics: &mut Diagnostics) -> Option<Query> {
    let errors = diagnostics.error_count();
    let mut compiler = Compiler { stages: Vec::new(), kinds: Some(Vec::new()), diagnostics };
    let filter = compiler.filter(pointcut);
    let path = compiler.closed(filter).step("/descendant");
    compiler.stage(path);
    let Compiler { stages, kinds, .. } = compiler;
    (diagnostics.error_count() == errors).then_some(Query { span: pointcut.span, stages, kinds })
}

struct Compiler<'a> {
    stages: Vec<String>,
    kinds: Option<Vec<Kind>>,
    diagnostics: &'a mut Diagnostics,
}

impl Compiler<'_> {
    fn stage(&mut self, path: String) -> String {
        self.stages.push(path);
        format!("member({})", self.stages.len())
    }

    /// The filter, narrowed to join points if it was not.
    fn closed(&mut self, mut filter: Filter) -> Filter {
        if !std::mem::replace(&mut filter.is_bounded, true) {
            let reached = std::iter::once("@point".to_owned()).chain(filter.labels.iter().cloned());
            filter.tests.splice(0..0, any_of(reached));
            self.kinds = None;
        }
        filter
    }

    /// Notes which elements a built-in pointcut looks at.
    fn leaf(&mut self, filter: Filter) -> Filter {
        self.kinds =
            self.kinds.take().zip(filter.kind).map(|(kinds, kind)| [kinds, vec![kind]].concat());
        filter
    }

    fn filter(&mut self, pointcut: &Pointcut) -> Filter {
        match &pointcut.selector {
            Selector::Construct(construct, pattern) => {
                let filter = self.construct(*construct, pattern.as_ref());
                self.leaf(filter)
            }
            Selector::Channel { channel, operators, message } => {
                let filter = self.channel(channel.as_ref(), operators, message.as_ref());
                self.leaf(filter)
            }
            Selector::Inside(outer) => {
                let outer = self.operand(outer);
                let test =
                    any_of(std::iter::once(outer.step("ancestor")).chain(outer.encloses_itself));
                Filter { tests: test.into_iter().collect(), walks: true, ..Filter::default() }
            }
            Selector::WithoutScoped(inner) => {
                let mut filter = self.filter(inner);
                self.kinds.take_if(|_| !filter.is_bounded);
                filter.tests.insert(0, "@point='simple'".into());
                filter.encloses_itself =
                    filter.encloses_itself.map(|test| format!("@point='simple' and {test}"));
                Filter { is_bounded: true, ..filter }
            }
            Selector::Contains(outer, inner) => {
                let (mut outer, inner) = (self.filter(outer), self.operand(inner));
                let marked = outer.encloses_itself.take();
                let itself =
                    marked.as_ref().map(|marked| format!("{marked} and {}", inner.predicate()));
                outer.tests.extend(any_of(std::iter::once(inner.step("descendant")).chain(itself)));
                let encloses_itself = marked.map(|marked| {
                    self.stage(format!("/descendant::*[{marked} and {}]", outer.predicate()))
                });
                Filter { encloses_itself, walks: true, ..outer }
            }
            Selector::All(operands) => self.intersection(operands),
            Selector::Any(operands) => {
                let filters: Vec<Filter> =
                    operands.iter().map(|operand| self.filter(operand)).collect();
                Filter {
                    kind: None,
                    tests: any_of(filters.iter().map(Filter::predicate)).into_iter().collect(),
                    is_bounded: filters.iter().all(|filter| filter.is_bounded),
                    labels: filters.iter().flat_map(|filter| filter.labels.clone()).collect(),
                    walks: filters.iter().any(|filter| filter.walks),
                    encloses_itself: any_of(
                        filters.into_iter().filter_map(|filter| filter.encloses_itself),
                    ),
                }
            }
        }
    }

    /// A filter that is cheap enough to try on every ancestor or descendant.
    fn operand(&mut self, pointcut: &Pointcut) -> Filter {
        let filter = self.filter(pointcut);
        let filter = self.closed(filter);
        if !filter.walks {
            return filter;
        }
        let test = self.stage(filter.step("/descendant"));
        let encloses_itself = filter
            .encloses_itself
            .map(|marked| self.stage(format!("/descendant::*[{test} and {marked}]")));
        Filter { kind: filter.kind, encloses_itself, ..Filter::bounded([test]) }
    }

    fn intersection(&mut self, operands: &[Pointcut]) -> Filter {
        let mut filters: Vec<Filter> =
            operands.iter().map(|operand| self.filter(operand)).collect();
        // The cheap tests go first, because `and` stops at the first that fails.
        filters.sort_by_key(|filter| filter.walks);
        let mut all =
            Filter { kind: filters.iter().find_map(|filter| filter.kind), ..Filter::default() };
        // `label("L") && if()` is the `if` itself, not the label around it.
        let names_block = filters.iter().any(|filter| filter.kind.is_some_and(Kind::is_scoped));
        let marked = any_of(filters.iter().filter_map(|filter| filter.encloses_itself.clone()))
            .filter(|_| !names_block);
        for filter in filters {
            all.tests.extend(
                filter
                    .kind
                    .filter(|&kind| Some(kind) != all.kind)
                    .map(|kind| format!("self::{}", kind.name())),
            );
            all.tests.extend(filter.tests);
            all.labels.extend(filter.labels);
            all.is_bounded |= filter.is_bounded;
            all.walks |= filter.walks;
        }
        all.encloses_itself = marked.map(|marked| format!("{marked} and {}", all.predicate()));
        all
    }

    fn matches(&mut self, subject: Subject, pattern: Option<&Pattern>) -> Option<String> {
        let Pattern { text, span } = pattern?;
        if let Err(reason) = Matcher::new(subject, text) {
            let error = Diagnostic::error(format!("invalid pattern: {reason}"))
                .at(*span)
                .note("a pattern that is not valid Promela is read as a regular expression");
            self.diagnostics.push(error);
        }
        Some(format!("matches('{}', {})", subject.name(), literal(text)))
    }

    fn construct(&mut self, construct: Construct, pattern: Option<&Pattern>) -> Filter {
        let (kind, subject) = match construct {
            Construct::Expr => (Kind::Expr, Subject::Text),
            Construct::Assert => (Kind::Assert, Subject::Text),
            Construct::Assign => (Kind::Assign, Subject::Target),
            Construct::Xr => (Kind::Xr, Subject::Channel),
            Construct::Xs => (Kind::Xs, Subject::Channel),
            Construct::Goto => (Kind::Goto, Subject::Name),
            Construct::Proctype => (Kind::Proctype, Subject::Name),
            Construct::Never => (Kind::Never, Subject::Name),
            Construct::Else => return Filter::of(Kind::Else, []),
            Construct::Break => return Filter::of(Kind::Break, []),
            Construct::If => return Filter::of(Kind::If, []),
            Construct::Do => return Filter::of(Kind::Do, []),
            Construct::Atomic => return Filter::of(Kind::Atomic, []),
            Construct::DStep => return Filter::of(Kind::DStep, []),
            Construct::Unless => return Filter::of(Kind::Unless, []),
            Construct::Option => return Filter::of(Kind::Option, []),
            Construct::Init => return Filter::of(Kind::Init, []),
            Construct::Trace => return Filter::of(Kind::Trace, []),
            Construct::Notrace => return Filter::of(Kind::Notrace, []),
            Construct::Decl => {
                return Filter::of(
                    Kind::Decl,
                    ["@point".to_owned()].into_iter().chain(self.matches(Subject::Name, pattern)),
                );
            }
            Construct::Print => {
                let kinds = "(self::printf or self::printm)".to_owned();
                return Filter::bounded(
                    [kinds].into_iter().chain(self.matches(Subject::Format, pattern)),
                );
            }
            Construct::Label => {
                let test = self
                    .matches(Subject::Name, pattern)
                    .map_or("label".into(), |test| format!("label[{test}]"));
                return Filter {
                    labels: vec![test.clone()],
                    encloses_itself: Some(test.clone()),
                    ..Filter::bounded([test])
                };
            }
        };
        Filter::of(kind, self.matches(subject, pattern))
    }

    fn channel(
        &mut self,
        channel: Option<&Pattern>,
        operators: &[&str],
        message: Option<&Pattern>,
    ) -> Filter {
        let patterns: Vec<String> = self
            .matches(Subject::Channel, channel)
            .into_iter()
            .chain(self.matches(Subject::Message, message))
            .collect();
        let kind_of = |operator: &str| match operator {
            "!" | "!!" => Kind::Send,
            "?[]" | "??[]" => Kind::Poll,
            _ => Kind::Receive,
        };
        let mut filters = Vec::new();
        for group in operators.chunk_by(|left, right| kind_of(left) == kind_of(right)) {
            let exact = matches!(group, [_]).then(|| format!("@op='{}'", group[0]));
            let filter =
                Filter::of(kind_of(group[0]), exact.into_iter().chain(patterns.iter().cloned()));
            filters.push(match filter.kind {
                Some(Kind::Poll) => Filter::bounded([format!(
                    "@point='simple' and not(self::call) and {}",
                    filter.step("descendant")
                )]),
                _ => filter,
            });
        }
        match &filters[..] {
            [only] => only.clone(),
            _ => Filter::bounded(any_of(filters.iter().map(Filter::predicate))),
        }
    }
}
