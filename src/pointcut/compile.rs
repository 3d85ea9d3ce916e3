//! From a pointcut to XPath.
//!
//! Every operator becomes a predicate on one pass over the tree. A predicate that walks the tree is
//! never put inside another such walk, which would be quadratic: it becomes a stage of its own,
//! which `member(n)` refers to.

use super::alternatives::Choice;
use super::clues;
use super::filter::{Filter, any_of};
use super::pattern::Matcher;
use super::query::{Query, Stage};
use super::subject::Subject;
use crate::aspect::{Construct, Pattern, Pointcut, Selector};
use crate::promela::Kind;
use crate::source::{Diagnostic, Diagnostics, Span, limits};

/// `text` as an XPath string, which has no escapes.
fn literal(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("concat('{}')", text.replace('\'', "', \"'\", '")),
    }
}

/// The one kind of element that a construct is, if there is one, and what its pattern is tried on.
pub(super) fn shape(construct: Construct) -> (Option<Kind>, Subject) {
    let kind = match construct {
        Construct::Expr => Kind::Expr,
        Construct::Assert => Kind::Assert,
        Construct::Assign => Kind::Assign,
        Construct::Decl => Kind::Decl,
        Construct::Else => Kind::Else,
        Construct::Break => Kind::Break,
        Construct::Goto => Kind::Goto,
        Construct::Xr => Kind::Xr,
        Construct::Xs => Kind::Xs,
        Construct::Call => Kind::Call,
        Construct::Macro => Kind::Macro,
        Construct::If => Kind::If,
        Construct::Do => Kind::Do,
        Construct::For => Kind::For,
        Construct::Atomic => Kind::Atomic,
        Construct::DStep => Kind::DStep,
        Construct::Unless => Kind::Unless,
        Construct::Option => Kind::Option,
        Construct::Proctype => Kind::Proctype,
        Construct::Init => Kind::Init,
        Construct::Never => Kind::Never,
        Construct::Trace => Kind::Trace,
        Construct::Notrace => Kind::Notrace,
        Construct::Value => return (Some(Kind::Assign), Subject::Value),
        Construct::Print => return (None, Subject::Format),
        Construct::Set => return (None, Subject::Written),
        Construct::MaySet => return (None, Subject::MaybeWritten),
        Construct::MayChange => return (None, Subject::Changed),
        Construct::Get => return (None, Subject::Read),
        Construct::Run => return (None, Subject::Started),
        Construct::File => return (None, Subject::File),
        Construct::Label | Construct::Guard | Construct::Rendezvous | Construct::Buffered => {
            return (None, Subject::Name);
        }
    };
    let subject = match kind {
        Kind::Expr | Kind::Assert => Subject::Text,
        Kind::Assign => Subject::Written,
        Kind::Xr | Kind::Xs => Subject::Channel,
        _ => Subject::Name,
    };
    (Some(kind), subject)
}

/// What sxd-xpath would not survive: a namespace prefix, of which the tree has none, or deep nesting.
fn unsupported(path: &str, span: Span) -> Option<Diagnostic> {
    let mut quote = None;
    let mut bare = path.to_owned();
    bare.retain(|c| {
        let was_outside = quote.is_none();
        quote = if was_outside {
            Some(c).filter(|c| matches!(c, '"' | '\''))
        } else {
            quote.filter(|&open| open != c)
        };
        was_outside
    });
    if bare.matches(['(', '[', '-', '|']).count() > 10 * limits::NESTING {
        return Some(limits::too_deep(span));
    }
    bare.replace("::", " ")
        .contains(':')
        .then(|| Diagnostic::error("invalid XPath: the tree has no namespaces").at(span))
}

pub fn compile(pointcut: &Pointcut, diagnostics: &mut Diagnostics) -> Option<Query> {
    let errors = diagnostics.error_count();
    let mut stretches = Vec::new();
    if pointcut.has(|selector| matches!(selector, Selector::Construct(Construct::Macro, _))) {
        stretches.push(Kind::Macro);
    }
    if pointcut.has(|selector| matches!(selector, Selector::Pair(..))) {
        stretches.push(Kind::Pair);
    }
    let query = Query {
        span: pointcut.span,
        stages: Vec::new(),
        focus: Vec::new(),
        kinds: Some(Vec::new()),
        choices: Vec::new(),
        stretches,
        macro_names: Vec::new(),
        shortcut: None,
    };
    let mut compiler = Compiler { query, diagnostics };
    let filter = compiler.filter(pointcut);
    let filter = compiler.closed(filter);
    compiler.stage(filter.step("/descendant"));
    let mut query = compiler.query;
    if query.stretches.is_empty() {
        query.shortcut = clues::of(pointcut).map(|clues| (clues, filter.step("self")));
    }
    (diagnostics.error_count() == errors).then_some(query)
}

struct Compiler<'a> {
    query: Query,
    diagnostics: &'a mut Diagnostics,
}

impl Compiler<'_> {
    fn stage(&mut self, path: String) -> String {
        self.query.stages.push(Stage::Compiled(path));
        format!("member({})", self.query.stages.len())
    }

    /// The filter, narrowed to join points if it was not.
    fn closed(&mut self, mut filter: Filter) -> Filter {
        if !std::mem::replace(&mut filter.is_bounded, true) {
            let reached = std::iter::once("@point".to_owned()).chain(filter.labels.iter().cloned());
            filter.tests.splice(0..0, any_of(reached));
            self.query.kinds = None;
        }
        filter
    }

    /// Notes which elements a built-in pointcut looks at.
    fn leaf(&mut self, filter: Filter) -> Filter {
        if filter.is_bounded {
            match (&mut self.query.kinds, filter.kind) {
                (Some(kinds), Some(kind)) if !kinds.contains(&kind) => kinds.push(kind),
                (_, Some(_)) => {}
                (_, None) => self.query.kinds = None,
            }
        }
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
            Selector::Lines(first, last) => {
                Filter::open([format!("is-statement() and on-lines({first}, {last})")])
            }
            Selector::XPath(Pattern { text, span }) => {
                self.diagnostics.extend(unsupported(text, *span));
                self.query.stages.push(Stage::Written(text.clone(), *span));
                let member = format!("member({})", self.query.stages.len());
                Filter { labels: vec![format!("{member} and label")], ..Filter::open([member]) }
            }
            Selector::MayAffect(Pattern { text, .. }) => {
                self.focused(Subject::Changed, None);
                Filter::open([format!("is-statement() and may-affect({})", literal(text))])
            }
            Selector::MayStartFalse(Pattern { text, .. }) => {
                Filter::open([format!("may-start-false({})", literal(text))])
            }
            Selector::Given(is_given) => Filter::open([format!("{is_given}()")]),
            Selector::GuardedBy(guard) => {
                let guard = self.operand(guard);
                self.stage(guard.step("/descendant"));
                self.leaf(Filter::of(
                    Kind::Option,
                    [format!("guarded-by({})", self.query.stages.len())],
                ))
            }
            Selector::Pair(first, second) => {
                let [first, second] = [first, second].map(|statement| {
                    let statement = self.operand(statement);
                    self.stage(statement.step("/descendant"));
                    self.query.stages.len()
                });
                self.leaf(Filter::of_stretch(Kind::Pair, [format!("pair-of({first}, {second})")]))
            }
            Selector::Not(inner) => {
                let known = self.query.focus.len();
                let inner = self.filter(inner);
                self.query.focus.truncate(known);
                let stretches =
                    self.query.stretches.iter().map(|kind| format!("self::{}", kind.name()));
                let all = any_of(["@point".to_owned()].into_iter().chain(stretches));
                let test = format!("{} and not({})", all.unwrap_or_default(), inner.predicate());
                Filter { walks: inner.walks, ..Filter::open([test]) }
            }
            Selector::Inside(outer) => {
                let outer = self.operand(outer);
                let test =
                    any_of(std::iter::once(outer.step("ancestor")).chain(outer.encloses_itself));
                Filter { tests: test.into_iter().collect(), walks: true, ..Filter::default() }
            }
            Selector::WithoutScoped(inner) => {
                let mut filter = self.filter(inner);
                self.query.kinds.take_if(|_| !filter.is_bounded);
                filter.tests.insert(0, "@point='simple'".into());
                filter.encloses_itself =
                    filter.encloses_itself.map(|test| format!("@point='simple' and {test}"));
                Filter { is_bounded: true, ..filter }
            }
            Selector::Contains(outer, inner) => {
                let mut outer = self.filter(outer);
                let inner = self.operand(inner);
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
        let known = self.query.focus.len();
        let filter = self.filter(pointcut);
        self.query.focus.truncate(known);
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
        let marked = if names_block {
            None
        } else {
            any_of(filters.iter().filter_map(|filter| filter.encloses_itself.clone()))
        };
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

    /// A test for a part of the element, which also tells the `$` variables which part is meant.
    fn focused(&mut self, subject: Subject, pattern: Option<&Pattern>) -> String {
        let text = pattern.map_or("", |pattern| &pattern.text);
        self.query.focus.extend(Matcher::new(subject, text).ok().map(|matcher| (subject, matcher)));
        self.matches(subject, pattern)
            .unwrap_or_else(|| format!("matches('{}', '')", subject.name()))
    }

    fn construct(&mut self, construct: Construct, pattern: Option<&Pattern>) -> Filter {
        let (kind, subject) = shape(construct);
        let is_statement = || "is-statement()".to_owned();
        let kinds = match construct {
            Construct::Print => vec![Kind::Printf, Kind::Printm],
            Construct::Label => vec![Kind::Label],
            _ => Vec::from_iter(kind),
        };
        if let Some(choice) = pattern.and_then(|pattern| Choice::of(subject, pattern, &kinds)) {
            self.query.choices.push(choice);
        }
        match construct {
            Construct::MayChange => Filter::open([self.focused(subject, pattern)]),
            Construct::Set | Construct::MaySet | Construct::Get | Construct::Run => {
                Filter::open([is_statement(), self.focused(subject, pattern)])
            }
            Construct::File => {
                Filter::open([is_statement()].into_iter().chain(self.matches(subject, pattern)))
            }
            Construct::Macro => {
                self.query.macro_names.extend(pattern.cloned());
                Filter::of_stretch(Kind::Macro, self.matches(subject, pattern))
            }
            Construct::Guard => Filter::open(["is-guard()".to_owned()]),
            Construct::Rendezvous | Construct::Buffered => {
                let test =
                    if construct == Construct::Buffered { "is-buffered" } else { "is-rendezvous" };
                Filter::bounded([format!("(self::send or self::receive) and {test}()")])
            }
            Construct::Decl => Filter::of(
                Kind::Decl,
                ["@point".to_owned()].into_iter().chain(self.matches(subject, pattern)),
            ),
            Construct::Print => {
                let kinds = "(self::printf or self::printm)".to_owned();
                Filter::bounded([kinds].into_iter().chain(self.matches(subject, pattern)))
            }
            Construct::Label => {
                let test = self.focused(subject, pattern);
                let test =
                    if pattern.is_some() { format!("label[{test}]") } else { "label".into() };
                Filter {
                    labels: vec![test.clone()],
                    encloses_itself: Some(test.clone()),
                    ..Filter::bounded([test])
                }
            }
            _ => Filter { kind, ..Filter::bounded(self.matches(subject, pattern)) },
        }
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
        let kinds: Vec<Kind> = operators.iter().map(|operator| kind_of(operator)).collect();
        for (subject, pattern) in [(Subject::Channel, channel), (Subject::Message, message)] {
            if let Some(choice) = pattern.and_then(|pattern| Choice::of(subject, pattern, &kinds)) {
                self.query.choices.push(choice);
            }
        }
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
