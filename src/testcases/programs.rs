//! Fills a template with test cases.

use std::ops::Range;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use rustc_hash::FxHashSet;

use super::{Call, TestSuite};
use crate::source::{Diagnostic, File, Span};

pub const C_TEMPLATE: &str = include_str!("../../templates/test.c.j2");

pub struct Programs<'a> {
    environment: Environment<'a>,
    /// The first byte of each line of the template.
    lines: Vec<Span>,
    suite: &'a TestSuite,
    calls: Vec<Value>,
    setup: Value,
}

/// As a string literal of C, in which `??` may start a trigraph.
fn c_string(text: &str) -> String {
    let byte = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(byte)))
}

/// The calls in turns: each has a `caller`, its `calls`, and the number of its `first`, from 1.
fn by_caller(calls: Vec<Value>) -> Vec<Value> {
    let caller = |call: &Value| call.get_attr("caller").unwrap_or_default();
    let mut first = 1;
    let turn = |turn: &[Value]| {
        first += turn.len();
        context! { caller => caller(&turn[0]), first => first - turn.len(), calls => turn.to_vec() }
    };
    calls.chunk_by(|left, right| caller(left) == caller(right)).map(turn).collect()
}

fn value((Call { call, arguments, caller, expected }, id): (&Call, usize)) -> Value {
    let argument = |argument: &serde_json::Value| {
        argument.as_i64().map_or_else(|| argument.as_str().unwrap_or_default().into(), Value::from)
    };
    let expected =
        expected.iter().map(|(name, value)| context! { name => name.as_str(), value => *value });
    let arguments = Vec::from_iter(arguments.iter().map(argument));
    let expected = Vec::from_iter(expected);
    context! { id, call => call.as_str(), caller => *caller, arguments, expected }
}

impl<'a> Programs<'a> {
    pub fn new(template: &File, text: &'a str, suite: &'a TestSuite) -> Result<Self, Diagnostic> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        let syntax = SyntaxConfig::builder()
            .keep_trailing_newline(true)
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build();
        environment.set_syntax(syntax.unwrap_or_default());
        environment.add_filter("c_string", c_string);
        environment.add_filter("by_caller", by_caller);
        let lines = template
            .line_starts()
            .iter()
            .map(|start| template.span(*start as usize..*start as usize))
            .collect();
        let calls = Vec::from_iter(suite.calls.values().zip(1..).map(value));
        let setup = Vec::from_iter(suite.setup.iter().map(|call| calls[*call].clone())).into();
        let mut programs = Self { environment, lines, suite, calls, setup };
        let added = programs.environment.add_template("template", text);
        added.map_err(|error| programs.failure(&error)).map(|()| programs)
    }

    fn failure(&self, error: &minijinja::Error) -> Diagnostic {
        let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        let line = error.line().and_then(|line| self.lines.get(line.checked_sub(1)?));
        line.into_iter().fold(
            Diagnostic::error(format!("in the template, {}{detail}", error.kind())),
            |error, line| error.at(*line),
        )
    }

    /// One program for these cases.
    pub fn render(&self, indices: Range<usize>) -> Result<String, Diagnostic> {
        let values =
            |calls: &[usize]| Vec::from_iter(calls.iter().map(|call| self.calls[*call].clone()));
        let mut different = FxHashSet::from_iter(self.suite.setup.iter().copied());
        let case = |index: usize| {
            let calls = self.suite.case(index);
            let ids = Vec::from_iter(calls.iter().map(|call| Value::from(call + 1)));
            different.extend(&calls);
            context! { number => index + 1, setup => self.setup.clone(), calls => values(&calls), ids }
        };
        let cases = Vec::from_iter(indices.map(case));
        let mut different = Vec::from_iter(different);
        different.sort_unstable();
        let case = cases.first().cloned();
        let setup = self.setup.clone();
        let different = values(&different);
        let values = context! { case, cases, setup, different };
        let template = self.environment.get_template("template");
        template.and_then(|template| template.render(values)).map_err(|error| self.failure(&error))
    }
}
