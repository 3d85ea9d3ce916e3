//! The advice that records calls, and reading what it prints.

use std::collections::BTreeMap;

use super::Call;
use crate::promela::{Kind, Model, Node, NodeId, sym, write_lexemes};

const BEGIN: &str = "@weave-call ";
const END: &str = "@weave-return ";

/// A call's name, and the text of each argument that has no value to print.
type Shape = (String, Vec<Option<String>>);

pub struct Probe {
    shapes: Vec<Shape>,
    observed: Vec<String>,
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

fn shape(model: &Model, call: Node<'_>) -> Shape {
    let arguments = model.code.stream.arguments.get(&call.range().start).into_iter().flatten();
    let unprintable = arguments.map(|lexemes| {
        let mut decl = model.names().variable(lexemes.first()?.symbol, call, call.range().start)?;
        // The path of fields and indices that the argument is, if it is nothing else.
        let (mut depth, mut is_indexed) = (0, false);
        for pair in lexemes.windows(2) {
            match (depth, pair[0].symbol, pair[1].symbol) {
                (_, _, sym::OPEN_BRACKET) => (depth, is_indexed) = (depth + 1, true),
                (_, _, sym::CLOSE_BRACKET) => depth -= 1,
                (0, sym::DOT, field) => {
                    (decl, is_indexed) =
                        (model.names().member(model.names().structure(decl)?, field)?, false)
                }
                (0, _, other) if other != sym::DOT => return None,
                _ => {}
            }
        }
        let is_channel = decl.declared_type()?.keyword() == sym::CHAN;
        let is_whole = decl.child(Kind::Size).is_some() && !is_indexed
            || model.names().structure(decl).is_some();
        let mut text = Vec::new();
        write_lexemes(&model.code.store, lexemes, false, &mut text);
        (is_whole || is_channel).then(|| String::from_utf8_lossy(&text).into_owned())
    });
    (call.name_text(), unprintable.collect())
}

impl Probe {
    /// A call inside another of `calls` is part of that. `caller` and `observed` are expressions.
    pub fn new(model: &Model, calls: &[NodeId], caller: &str, observed: &[String]) -> Self {
        let mut groups: BTreeMap<Shape, Vec<String>> = BTreeMap::new();
        for call in calls.iter().map(|id| model.code.node(*id)) {
            if !call.ancestors().any(|outer| calls.binary_search(&outer.id).is_ok()) {
                groups.entry(shape(model, call)).or_default().push(format!("@id={}", call.id.0));
            }
        }
        let print = |mark: &str, values: Vec<String>| {
            let (places, values) = (
                " %d".repeat(values.len()),
                String::from_iter(values.iter().map(|value| format!(",\n  ({value})"))),
            );
            format!("{{# printf(\"\\n{mark}%d{places}\\n\", _pid{values}) #}}")
        };
        let mut aspect = String::new();
        for (number, ((_, arguments), ids)) in groups.iter().enumerate() {
            let printable = arguments.iter().zip(1..).filter(|(text, _)| text.is_none());
            let values = [number.to_string(), caller.replace('$', "$$")]
                .into_iter()
                .chain(printable.map(|(_, place): (_, u32)| format!("$arg({place})")));
            let pointcut = format!("xpath(\"/descendant::call[{}]\")", ids.join(" or "));
            aspect += &format!("atomic before : {pointcut} {}\n", print(BEGIN, values.collect()));
            aspect += &format!(
                "atomic after : {pointcut} {}\n",
                print(END, observed.iter().map(|text| text.replace('$', "$$")).collect())
            );
        }
        Self { shapes: groups.into_keys().collect(), observed: observed.to_vec(), aspect }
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
            let arguments = arguments
                .iter()
                .map(|text| text.clone().map_or_else(|| numbers.next().into(), Into::into));
            let call = Call {
                call: name.clone(),
                arguments: arguments.collect(),
                caller,
                expected: Default::default(),
            };
            Some(Event::Begin { pid, call })
        };
        output.lines().filter_map(event).collect()
    }

    pub fn returned(&self, call: &Call, values: &[i64]) -> Call {
        Call {
            expected: self.observed.iter().cloned().zip(values.iter().copied()).collect(),
            ..call.clone()
        }
    }
}
