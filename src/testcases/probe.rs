//! The advice that records calls, and reading what it prints.

use std::collections::BTreeMap;

use super::Call;
use crate::promela::{Kind, Lexeme, Node, NodeId, sym, write_lexemes};
use crate::semantics::Model;

const BEGIN: &str = "@weave-call ";
const END: &str = "@weave-return ";

/// An argument that is passed by its name: the text around its indices, and their expressions.
type Name = (Vec<String>, Vec<String>);
/// The name of a call, and for each argument its name, unless it is passed by value.
type Shape = (String, Vec<Option<Name>>);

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

/// An array, a structure and a channel have no one value, and what the call assigns to is its result.
fn by_name(model: &Model, call: Node<'_>, argument: &[Lexeme]) -> Option<Name> {
    let names = model.names();
    let store = &model.code.store;
    let mut decl = names.variable(argument.first()?.symbol, call, call.range().start)?;
    let mut texts = vec![decl.name_text()];
    let mut indices = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    let mut is_indexed = false;
    for (place, pair) in (1..).zip(argument.windows(2)) {
        match (depth, pair[0].symbol, pair[1].symbol) {
            (0, _, sym::OPEN_BRACKET) => (depth, start, is_indexed) = (1, place + 1, true),
            (1, _, sym::CLOSE_BRACKET) => {
                let mut index = Vec::new();
                write_lexemes(store, &argument[start..place], false, &mut index);
                indices.push(String::from_utf8_lossy(&index).into_owned());
                texts.push(String::new());
                depth = 0;
            }
            (_, _, sym::OPEN_BRACKET) => depth += 1,
            (_, _, sym::CLOSE_BRACKET) => depth -= 1,
            (0, sym::DOT, field) => {
                (decl, is_indexed) = (names.member(names.structure(decl)?, field)?, false);
                *texts.last_mut()? += &format!(".{}", decl.name_text());
            }
            (0, _, other) if other != sym::DOT => return None,
            _ => {}
        }
    }
    let is_it = |target: Node<'_>| {
        store.origins.spelling(target.lexemes()[0].origin)
            == store.origins.spelling(argument[0].origin)
    };
    let is_whole =
        decl.child(Kind::Size).is_some() && !is_indexed || names.structure(decl).is_some();
    let is_result = call.subtree().flat_map(Node::writes).any(is_it);
    (is_whole || is_result || decl.declared_type()?.keyword() == sym::CHAN)
        .then_some((texts, indices))
}

fn shape(model: &Model, call: Node<'_>) -> Shape {
    let arguments = model.code.stream.arguments.get(&call.range().start).into_iter().flatten();
    (call.name_text(), arguments.map(|argument| by_name(model, call, argument)).collect())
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
        // Each expression has a line of its own, which is all that a message about it quotes.
        let print = |mark: &str, values: Vec<String>| {
            let places = " %d".repeat(values.len());
            let values = String::from_iter(values.iter().map(|value| format!(", (\n{value}\n)")));
            format!("{{# printf(\"\\n{mark}%d{places}\\n\", _pid{values}) #}}")
        };
        let pointcut =
            |ids: &[String]| format!("xpath(\"/descendant::call[{}]\")", ids.join(" or "));
        let mut aspect = format!(
            "atomic after : {} {}\n",
            pointcut(&Vec::from_iter(groups.values().flatten().cloned())),
            print(END, observed.iter().map(|text| text.replace('$', "$$")).collect())
        );
        for (number, ((_, arguments), ids)) in groups.iter().enumerate() {
            let printed = arguments.iter().zip(1..).flat_map(|(name, place): (_, u32)| {
                name.as_ref().map_or(vec![format!("$arg({place})")], |(_, indices)| indices.clone())
            });
            let values = [number.to_string(), caller.replace('$', "$$")].into_iter().chain(printed);
            aspect +=
                &format!("atomic before : {} {}\n", pointcut(ids), print(BEGIN, values.collect()));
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
            let arguments = arguments.iter().map(|name| match name {
                None => numbers.next().into(),
                Some((texts, _)) => {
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
