//! The advice that records calls, and reading what it prints.

use std::collections::BTreeMap;

use super::arguments::{Argument, arguments};
use super::language::PID;
use super::observed::Observed;
use super::{Call, named};
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::Model;

const BEGIN: &str = "@weave-call ";
const END: &str = "@weave-return ";

/// One `printf` of Spin takes only a short text.
const VALUES_A_PRINT: usize = 32;

/// The name of a call, and how each of its arguments is passed.
type Shape = (String, Vec<Argument>);

pub struct Probe {
    shapes: Vec<Shape>,
    pub observed: Vec<Observed>,
    pub aspect: String,
}

pub enum Event {
    Begin { pid: i64, call: Call },
    End { pid: i64, values: Vec<i64> },
}

fn file_of(node: Node<'_>) -> Option<String> {
    node.spans().last().map(|span| node.code.store.sources.position(span).file)
}

/// The calls that the test model itself makes: those from its file into another, or else all its own.
pub fn default_calls(model: &Model) -> Vec<NodeId> {
    let own = &model.code.store.sources.file(model.code.source).name;
    let is_call = |node: &Node<'_>| {
        node.is(Kind::Call) && node.process().is_some_and(|process| !process.is(Kind::Never))
    };
    let all = Vec::from_iter(model.code.root().subtree().filter(is_call));
    let here = Vec::from_iter(all.iter().copied().filter(|call| {
        call.position().file == *own
            || file_of(*call).as_ref() == Some(own)
                && !call.ancestors().any(|outer| outer.is(Kind::Call))
    }));
    let outward = here
        .iter()
        .copied()
        .filter(|call| call.steps().next().is_some_and(|first| first.position().file != *own));
    let choices = [outward.collect(), here.clone(), all];
    choices
        .into_iter()
        .find(|calls| !calls.is_empty())
        .unwrap_or_default()
        .iter()
        .map(|call| call.id)
        .collect()
}

/// Each expression has a line of its own, which is all that a message about it quotes.
fn print(mark: &str, values: &[String]) -> String {
    let mut prints = Vec::new();
    for (index, some) in values.chunks(VALUES_A_PRINT).enumerate() {
        let (start, pid) =
            if index == 0 { (format!("\\n{mark}%d"), ", _pid") } else { Default::default() };
        let end = if (index + 1) * VALUES_A_PRINT >= values.len() { "\\n" } else { "" };
        let places = " %d".repeat(some.len());
        let some = String::from_iter(some.iter().map(|value| format!(", (\n{value}\n)")));
        prints.push(format!("printf(\"{start}{places}{end}\"{pid}{some})"));
    }
    format!("{{# {} #}}", prints.join("; "))
}

impl Probe {
    /// No one of `calls` is inside another. `caller` is an expression.
    pub fn new(
        model: &Model,
        calls: &[Node<'_>],
        caller: &str,
        observed: Vec<Observed>,
        names_mtypes: bool,
    ) -> Self {
        let mut groups: BTreeMap<Shape, Vec<String>> = BTreeMap::new();
        for call in calls {
            let shape = (call.name_text(), arguments(model, *call, names_mtypes));
            groups.entry(shape).or_default().push(format!("@id={}", call.id.0));
        }
        let pointcut =
            |ids: &[String]| format!("xpath(\"/descendant::call[{}]\")", ids.join(" or "));
        let mut aspect = format!(
            "atomic after : {} {}\n",
            pointcut(&Vec::from_iter(groups.values().flatten().cloned())),
            print(END, &Vec::from_iter(observed.iter().map(|own| own.text.replace('$', "$$"))))
        );
        for (number, ((_, arguments), ids)) in groups.iter().enumerate() {
            let mut values = vec![number.to_string(), caller.replace('$', "$$")];
            for (argument, place) in arguments.iter().zip(1..) {
                match argument {
                    Argument::Value(_) => values.push(format!("$arg({place})")),
                    Argument::Name((_, indices)) => values.extend(indices.iter().cloned()),
                }
            }
            aspect += &format!("atomic before : {} {}\n", pointcut(ids), print(BEGIN, &values));
        }
        Self { shapes: groups.into_keys().collect(), observed, aspect }
    }

    /// The names of all `mtype` values that its calls can have.
    pub fn value_names(&self) -> impl Iterator<Item = &String> {
        let arguments = self.shapes.iter().flat_map(|(_, arguments)| arguments);
        let passed = arguments.flat_map(|argument| match argument {
            Argument::Value(names) => &names[..],
            Argument::Name(_) => &[],
        });
        passed.chain(self.observed.iter().flat_map(|own| &own.names))
    }

    pub fn events(&self, output: &str) -> Vec<Event> {
        let event = |line: &str| {
            let rest = line.strip_prefix(BEGIN).or_else(|| line.strip_prefix(END))?;
            let mut numbers = rest.split(' ').map_while(|number| number.parse::<i64>().ok());
            let pid = numbers.next()?;
            if line.starts_with(END) {
                return Some(Event::End { pid, values: numbers.collect() });
            }
            let ((name, arguments), caller) =
                (self.shapes.get(usize::try_from(numbers.next()?).ok()?)?, numbers.next()?);
            let arguments = arguments.iter().map(|argument| match argument {
                Argument::Value(names) => named(names, numbers.next().unwrap_or(0)),
                Argument::Name((texts, _)) => {
                    let indexed = |name: String, text: &String| {
                        format!("{name}[{}]{text}", numbers.next().unwrap_or(0))
                    };
                    texts[1..].iter().fold(texts[0].clone(), indexed).into()
                }
            });
            let call = Call {
                call: name.clone(),
                arguments: arguments.collect(),
                caller,
                expected: Default::default(),
                pid: if self.observed.iter().any(|own| own.code[0].contains(PID)) {
                    pid
                } else {
                    0
                },
            };
            Some(Event::Begin { pid, call })
        };
        output.lines().filter_map(event).collect()
    }

    pub fn returned(&self, call: &Call, values: &[i64]) -> Call {
        let values = self.observed.iter().zip(values);
        let expected = values.map(|(own, value)| (own.text.clone(), named(&own.names, *value)));
        Call { expected: expected.collect(), ..call.clone() }
    }
}
