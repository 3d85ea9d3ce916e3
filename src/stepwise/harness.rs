//! The models that Spin explores for a check by parts.

use std::ops::{Range, RangeInclusive};

use super::form::Form;
use super::queue::Queue;
use super::rules::mark;
use super::system::{Handle, Process, Scalar, System};
use crate::promela::{Code, Kind, Node, sym, write_lexemes};
use crate::semantics::Model;

/// Values are picked a digit at a time, so that no choice is long.
const BASE: i64 = 32;

fn put(out: &mut Vec<u8>, code: &Code, range: Range<u32>, after: &str) {
    write_lexemes(&code.store, code.lexemes(range), false, out);
    out.extend(after.bytes());
}

/// The model with its declarations and its set-up, and with loops that do nothing.
pub fn at_rest(model: &Model, Form { loops, starter, .. }: &Form<'_>) -> Vec<u8> {
    let code = &model.code;
    let mut text = Vec::new();
    for unit in code.root().children() {
        if matches!(unit.kind(), Kind::Typedef | Kind::Mtype | Kind::Declaration) {
            put(&mut text, code, unit.range(), ";\n");
        } else if Some(unit) == *starter {
            put(&mut text, code, unit.range(), "\n");
        } else if loops.iter().any(|own| own.process() == Some(unit)) {
            let body = unit
                .steps()
                .nth(unit.leading().count())
                .map_or(unit.range().end, Node::start_with_labels);
            put(&mut text, code, unit.range().start..body, " false }\n");
        }
    }
    text
}

fn pick(path: &str, range: &RangeInclusive<i32>) -> String {
    let low = i64::from(*range.start());
    let high = i64::from(*range.end());
    let places = std::iter::successors(Some(1), |place| {
        Some(place * BASE).filter(|next| *next <= high - low)
    });
    let places = Vec::from_iter(places);
    let digit = |(index, place): (usize, &i64)| {
        let steps = (0..BASE).map(|digit| digit * place).take_while(|step| *step <= high - low);
        let option = |step| match index {
            0 => format!(":: {path} = {} ", low + step),
            _ => format!(":: d_step {{ {path} <= {} -> {path} = {path} + {step} }} ", high - step),
        };
        format!("if {}fi; ", String::from_iter(steps.map(option)))
    };
    places.iter().rev().enumerate().map(digit).collect()
}

/// Sends any messages, as many as fit. The variables for their fields end as 0, so they add no states.
fn fill(channel: &str, queue: &Queue) -> String {
    let names = Vec::from_iter((0..queue.fields.len()).map(|field| format!("{channel}_{field}")));
    let picks = names.iter().zip(&queue.fields).map(|(name, field)| pick(name, &field.range));
    let resets = String::from_iter(names.iter().map(|name| format!("; {name} = 0")));
    let send = format!("{}{channel}!{}", String::from_iter(picks), names.join(","));
    format!("do :: nfull({channel}) -> {send}{resets} :: break od; ")
}

fn declare_channel(channel: &str, queue: &Queue) -> String {
    let mut text = format!("chan {channel} = {}; ", queue.declaration);
    for (number, field) in queue.fields.iter().enumerate() {
        let kind = field.mtype.as_ref().map_or("int", |(written, _)| written);
        text += &format!("{kind} {channel}_{number}; ");
    }
    text
}

pub struct Harness {
    pub text: Vec<u8>,
    /// Each option has a line, from this one on. The next after them is where the step has ended.
    pub first_line: u32,
}

struct Writer<'a> {
    code: &'a Code,
    process: &'a Process<'a>,
    scalars: Vec<&'a Scalar>,
    /// These are the names that the process has for its channels, each with its name in the harness.
    handles: Vec<(&'a Handle, &'a str)>,
    text: Vec<u8>,
}

impl Writer<'_> {
    /// Writes those of the declarations that the process uses, without their first values.
    fn declare<'n>(&mut self, declarations: impl Iterator<Item = Node<'n>>, owner: Option<usize>) {
        let scalars = self.scalars.iter().map(|own| (own.owner, &own.path));
        let used = scalars.chain(self.handles.iter().map(|(own, _)| (own.owner, &own.path)));
        let used = used
            .filter(|(own, _)| *own == owner)
            .filter_map(|(_, path)| path.split(['[', '.']).next());
        let used = Vec::from_iter(used);
        for decl in declarations.flat_map(|own| own.subtree_of(&[Kind::Decl])) {
            let Some(kind) = decl.declared_type().filter(|_| used.contains(&&*decl.name_text()))
            else {
                continue;
            };
            let words = decl.lexemes().iter().take_while(|lexeme| lexeme.symbol != sym::EQUALS);
            let start = decl.range().start;
            put(&mut self.text, self.code, kind.range(), " ");
            put(&mut self.text, self.code, start..start + words.count() as u32, "; ");
        }
    }

    fn declare_all(&mut self) {
        let units = |kinds: &'static [Kind]| {
            self.code.root().children().filter(|unit| kinds.contains(&unit.kind()))
        };
        let globals = units(&[Kind::Declaration]);
        for unit in units(&[Kind::Typedef, Kind::Mtype]) {
            put(&mut self.text, self.code, unit.range(), "; ");
        }
        self.declare(globals, None);
        for Scalar { path, queue, .. } in &self.scalars {
            self.text
                .extend(queue.iter().flat_map(|queue| declare_channel(path, queue).into_bytes()));
        }
        self.text.extend(b"\ninit { ");
        let own = self.process.the_loop.process().into_iter();
        let locals =
            own.flat_map(|own| own.child(Kind::Parameters).into_iter().chain(own.leading()));
        self.declare(locals, Some(self.process.pid));
    }

    fn pick_valuation(&mut self) {
        let mut text = String::from("atomic { skip; ");
        for (handle, channel) in &self.handles {
            text += &format!("{} = {channel}; ", handle.path);
        }
        for Scalar { path, range, queue, .. } in &self.scalars {
            text += &queue.as_ref().map_or_else(|| pick(path, range), |queue| fill(path, queue));
        }
        self.text.extend((text + "skip }; if ::\n").bytes());
    }

    fn words(&mut self, range: Range<u32>) {
        let store = &self.code.store;
        let mut lexemes = self.code.lexemes(range).to_vec();
        for lexeme in lexemes.iter_mut().filter(|lexeme| lexeme.symbol == sym::OWN_PID) {
            lexeme.symbol = store.symbols.intern(self.process.pid.to_string().as_bytes());
        }
        write_lexemes(store, &lexemes, false, &mut self.text);
        self.text.push(b' ');
    }
}

/// It picks any valuation of the variables of a process, and takes one of its options. It has nothing else
/// of the model, so that it is the same as long as the process is. `marks` has those of each option, which
/// print their places among them.
pub fn one_step(
    system: &System<'_>,
    process: &Process<'_>,
    marks: &[Vec<(Node<'_>, usize)>],
) -> Harness {
    let is_used = |own: &&Handle| {
        process.scalars.contains(&own.contents) && own.owner.is_none_or(|pid| pid == process.pid)
    };
    let handles = system.handles.iter().filter(is_used);
    let mut out = Writer {
        code: &system.model.code,
        process,
        scalars: process.scalars.iter().map(|scalar| &system.scalars[*scalar]).collect(),
        handles: handles.map(|own| (own, &*system.scalars[own.contents].path)).collect(),
        text: Vec::new(),
    };
    out.declare_all();
    out.pick_valuation();
    let first_line = memchr::memchr_iter(b'\n', &out.text).count() as u32 + 1;
    for (index, (option, marks)) in process.options.iter().zip(marks).enumerate() {
        let mut written = option.range().start + 1;
        for (number, (place, _)) in marks.iter().enumerate() {
            out.words(written..place.start_with_labels());
            out.text.extend(mark(number).bytes());
            written = place.start_with_labels();
        }
        out.words(written..option.range().end);
        out.text.extend(if index + 1 < process.options.len() { "::\n" } else { "fi;\n" }.bytes());
    }
    out.text.extend(b"{ false }\n}\n");
    Harness { text: out.text, first_line }
}
