//! Fills a template with test cases.

use std::ops::Range;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use rustc_hash::{FxHashMap, FxHashSet};

use super::language::{Language, PID};
use super::{Call, TestSuite};
use crate::source::{Diagnostic, File, Span};

pub struct Programs<'a> {
    environment: Environment<'a>,
    /// The first byte of each line of the template.
    lines: Vec<Span>,
    suite: &'a TestSuite,
    calls: Vec<Value>,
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

/// For a template, as `.c`, `.python` and `.rust`.
fn in_each_language(code: impl Fn(Language) -> String) -> Value {
    let [c, python, rust] = Language::ALL.map(code);
    context! { c, python, rust }
}

fn plain(value: &serde_json::Value) -> Value {
    value.as_i64().map_or_else(|| value.as_str().unwrap_or_default().into(), Value::from)
}

/// C can pass any variable to a macro. The other languages get its name.
fn value_code(suite: &TestSuite, value: &serde_json::Value, language: Language) -> String {
    match value.as_str() {
        None => value.to_string(),
        Some(name) if suite.value_names.contains(name) => language.mtype_value(name),
        Some(name) if language == Language::C => name.into(),
        Some(name) => language.string(name),
    }
}

fn calls(suite: &TestSuite) -> Vec<Value> {
    let codes = FxHashMap::from_iter(suite.observed.iter().map(|own| (&own.text, &own.code)));
    let value = |(Call { call, arguments, caller, expected, pid }, id): (&Call, usize)| {
        let expectation = |(name, value): (&String, &serde_json::Value)| {
            let code = in_each_language(|language| {
                codes[name][language as usize].replace(PID, &pid.to_string())
            });
            let value_code = in_each_language(|language| value_code(suite, value, language));
            context! { name => name.as_str(), value => plain(value), code, value_code }
        };
        let code = in_each_language(|language| {
            let arguments =
                Vec::from_iter(arguments.iter().map(|own| value_code(suite, own, language)));
            format!("{}({})", language.member(call), arguments.join(", "))
        });
        let arguments = Vec::from_iter(arguments.iter().map(plain));
        let expected = Vec::from_iter(expected.iter().map(expectation));
        context! { id, call => call.as_str(), caller => *caller, arguments, expected, code }
    };
    suite.calls.values().zip(1..).map(value).collect()
}

impl<'a> Programs<'a> {
    pub fn new(template: &File, text: &'a str, suite: &'a TestSuite) -> Result<Self, Diagnostic> {
        let mut environment = Environment::new();
        // Only in this mode does a message name the value that is undefined.
        environment.set_debug(true);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        let syntax = SyntaxConfig::builder()
            .keep_trailing_newline(true)
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build();
        environment.set_syntax(syntax.unwrap_or_default());
        for language in Language::ALL {
            environment.add_filter(format!("{}_string", language.key()), move |text: &str| {
                language.string(text)
            });
        }
        environment.add_filter("by_caller", by_caller);
        let lines = template
            .line_starts()
            .iter()
            .map(|start| template.span(*start as usize..*start as usize))
            .collect();
        let mut programs = Self { environment, lines, suite, calls: calls(suite) };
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

    /// One program for these cases, which have one set-up.
    pub fn render(&self, indices: Range<usize>) -> Result<String, Diagnostic> {
        let values =
            |calls: &[usize]| Vec::from_iter(calls.iter().map(|call| self.calls[*call].clone()));
        let group = self.suite.group(indices.start);
        let setup = Value::from(values(&group.setup));
        let environment = group.environment.as_ref().and_then(|own| own["case"].as_u64());
        let mut different = FxHashSet::from_iter(group.setup.iter().copied());
        let case = |index: usize| {
            let calls = self.suite.case(index);
            let ids = Vec::from_iter(calls.iter().map(|call| Value::from(call + 1)));
            different.extend(&calls);
            context! { number => index + 1, setup => setup.clone(), calls => values(&calls), ids }
        };
        let cases = Vec::from_iter(indices.map(case));
        let mut different = Vec::from_iter(different);
        different.sort_unstable();
        let case = cases.first().cloned();
        let different = values(&different);
        let values = context! { case, cases, setup, different, environment };
        let template = self.environment.get_template("template");
        template.and_then(|template| template.render(values)).map_err(|error| self.failure(&error))
    }
}
