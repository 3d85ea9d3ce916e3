//! The models that Spin explores for a check by parts.

use std::ops::Range;

use super::system::{Process, Scalar, System};
use crate::promela::{Code, Kind, Node, sym, write_lexemes};
use crate::semantics::Model;

/// Values are picked a digit at a time, so that no choice is long.
const BASE: i64 = 32;

fn put(out: &mut Vec<u8>, code: &Code, range: Range<u32>, after: &str) {
    write_lexemes(&code.store, code.lexemes(range), false, out);
    out.extend(after.bytes());
}

/// The model with its declarations, and processes that do nothing. Its one state is the initial one.
pub fn at_rest(model: &Model, loops: &[Node<'_>]) -> Vec<u8> {
    let code = &model.code;
    let mut text = Vec::new();
    for unit in code.root().children() {
        if matches!(unit.kind(), Kind::Typedef | Kind::Mtype | Kind::Declaration) {
            put(&mut text, code, unit.range(), ";\n");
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

fn pick(Scalar { path, range, .. }: &Scalar) -> String {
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

pub struct Harness {
    pub text: Vec<u8>,
    /// Each option has a line, from this one on. The next after them is where the step has ended.
    pub first_line: u32,
}

/// It picks any valuation of the variables of a process, and takes one of its options. It has nothing else
/// of the model, so that it is the same as long as the process is.
pub fn one_step(system: &System<'_>, process: &Process<'_>) -> Harness {
    let code = &system.model.code;
    let mut text = Vec::new();
    let scalars = || process.scalars.iter().map(|scalar| &system.scalars[*scalar]);
    let declare = |text: &mut Vec<u8>, declarations: &mut dyn Iterator<Item = Node<'_>>, owner| {
        let is_used = |decl: &Node<'_>| {
            scalars().any(|scalar| {
                scalar.owner == owner
                    && scalar.path.split(['[', '.']).next() == Some(&decl.name_text())
            })
        };
        for decl in
            declarations.flat_map(Node::subtree).filter(|node| node.is(Kind::Decl)).filter(is_used)
        {
            let length =
                decl.lexemes().iter().take_while(|lexeme| lexeme.symbol != sym::EQUALS).count()
                    as u32;
            decl.declared_type().into_iter().for_each(|kind| put(text, code, kind.range(), " "));
            put(text, code, decl.range().start..decl.range().start + length, "; ");
        }
    };
    let units =
        |kinds: &'static [Kind]| code.root().children().filter(|unit| kinds.contains(&unit.kind()));
    units(&[Kind::Typedef, Kind::Mtype]).for_each(|unit| put(&mut text, code, unit.range(), "; "));
    declare(&mut text, &mut units(&[Kind::Declaration]), None);
    text.extend(b"\ninit { ");
    let own = process.the_loop.process().into_iter();
    declare(
        &mut text,
        &mut own.flat_map(|own| own.child(Kind::Parameters).into_iter().chain(own.leading())),
        Some(process.pid),
    );
    text.extend(
        format!("atomic {{ skip; {}skip }}; if ::\n", String::from_iter(scalars().map(pick)))
            .bytes(),
    );
    let first_line = memchr::memchr_iter(b'\n', &text).count() as u32 + 1;
    let pid = code.store.symbols.intern(process.pid.to_string().as_bytes());
    for (index, option) in process.options.iter().enumerate() {
        let mut lexemes = option.lexemes()[1..].to_vec();
        lexemes
            .iter_mut()
            .filter(|lexeme| lexeme.symbol == sym::OWN_PID)
            .for_each(|lexeme| lexeme.symbol = pid);
        write_lexemes(&code.store, &lexemes, false, &mut text);
        text.extend(if index + 1 < process.options.len() { " ::\n" } else { " fi;\n" }.bytes());
    }
    text.extend(b"{ false }\n}\n");
    Harness { text, first_line }
}
