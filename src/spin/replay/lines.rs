//! Tells what each line is that `spin -t -p -s -r` prints for a probed listing.

use super::arithmetic::FAULT;
use super::printing::{PRINT_START, PRINTS};
use super::probes::PROBE;
use crate::spin::MODEL_FILE;
use crate::trace::Form;

/// Where a process is. It is the start of `  12:\tproc  1 (P:1) woven.pml:7 (state 3)\t[x = 1]`.
#[derive(Debug, PartialEq, Eq)]
pub struct Position<'a> {
    /// This is the number of the step of the trail, which can be several statements.
    pub depth: u64,
    pub pid: u32,
    pub process: &'a str,
    pub line: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Message<'a> {
    pub is_send: bool,
    /// A poll and `c?<…>` leave the message in the channel.
    pub is_moved: bool,
    pub queue: u32,
    pub channel: &'a str,
    pub fields: &'a str,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Printed<'a> {
    /// A statement was executed. It comes after all that the statement has caused Spin to print.
    Executed(Position<'a>, &'a str),
    Message(u32, Message<'a>),
    /// `NAME[INDEX]` is outside an array of this size. Its line follows as an error.
    BadIndex {
        name: &'a str,
        index: i32,
        size: &'a str,
    },
    /// An assertion or an index has failed. A formula has no line.
    Failure(Option<u32>),
    /// Spin cannot go on after a bad index into a structure.
    FatalIndex(Option<u32>),
    /// A probe, by its number, has this value. Its line follows.
    Probe(usize, i32),
    ProbeLine(u32),
    Output(u32, Vec<i32>),
    /// The pid counts the claim, if there is one.
    Started(u32),
    Terminated(u32),
    CycleStart,
    TrailEnd,
    Waiting(Position<'a>),
    Global(&'a str, &'a str),
    Queue {
        number: u32,
        name: &'a str,
        contents: &'a str,
    },
}

/// Spin's remarks start with this. One can land in the middle of the line of a message.
pub const INTERJECTION: &str = "spin: ";

pub fn read(line: &str) -> Option<Printed<'_>> {
    if let Some(remark) = line.strip_prefix(INTERJECTION) {
        read_remark(remark)
    } else if let Some(value) = line.strip_prefix("\t\t") {
        read_value(value)
    } else if let Some(rest) = line.strip_prefix(PRINT_START) {
        let (number, values) = rest.split_once(PRINTS)?;
        let values = values.split_whitespace().map(|value| value.parse().ok());
        Some(Printed::Output(number.parse().ok()?, values.collect::<Option<_>>()?))
    } else if let Some((depth, rest)) = line.split_once(":\tproc ") {
        read_process(depth, rest)
    } else if let Some(rest) = line.strip_prefix("Starting ") {
        let pid = rest.split_once(" with pid ")?.1.split(' ').next()?;
        Some(Printed::Started(pid.parse().ok()?))
    } else if let Some(rest) = line.strip_suffix(" terminates") {
        Some(Printed::Terminated(rest.split_once(": proc ")?.1.parse().ok()?))
    } else {
        line.contains("<<<<<START OF CYCLE").then_some(Printed::CycleStart)
    }
}

fn read_remark(remark: &str) -> Option<Printed<'_>> {
    if remark.starts_with("trail ends after") {
        return Some(Printed::TrailEnd);
    }
    if let Some(rest) = remark.strip_prefix("indexing ") {
        let (name, rest) = rest.split_once('[')?;
        let (index, size) = rest.split_once("] - size is ")?;
        let index = index.parse().ok()?;
        return Some(match name.strip_prefix(PROBE) {
            Some(number) => Printed::Probe(number.parse().ok()?, index),
            None => Printed::BadIndex { name, index, size },
        });
    }
    let (place, error) = remark.split_once(", Error: ")?;
    let line = place.strip_prefix(MODEL_FILE).and_then(|rest| rest.strip_prefix(':')?.parse().ok());
    match error.strip_prefix("indexing array '") {
        Some(name) if name.starts_with(PROBE) => Some(Printed::ProbeLine(line?)),
        Some(_) => Some(Printed::Failure(line)),
        None if error.starts_with("indexing error") => Some(Printed::FatalIndex(line)),
        None => error.starts_with("assertion violated").then_some(Printed::Failure(line)),
    }
}

/// `x = 1`, or `queue 2 (c): [a,1][b,2]`.
fn read_value(text: &str) -> Option<Printed<'_>> {
    if let Some((name, value)) = text.split_once(" = ") {
        let is_own = name.starts_with(PROBE) || name.starts_with(FAULT);
        return (!is_own).then_some(Printed::Global(name, value.trim()));
    }
    let (number, rest) = text.strip_prefix("queue ")?.split_once(" (")?;
    let (name, contents) = rest.rsplit_once("):")?;
    Some(Printed::Queue { number: number.parse().ok()?, name, contents: contents.trim() })
}

fn read_process<'a>(depth: &str, rest: &'a str) -> Option<Printed<'a>> {
    let (pid, rest) = rest.trim_start().split_once(" (")?;
    let (process, rest) = rest.split_once(") ")?;
    let (line, rest) = rest.strip_prefix(MODEL_FILE)?.strip_prefix(':')?.split_once(' ')?;
    // Under `-o6`, no priority follows the name. `init` is `:init:`.
    let process = process.trim_start_matches(':').split(':').next()?;
    // Embedded C is printed without a line break, and a trail without steps ends at depth -4.
    let depth = depth.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    let position = Position { depth, pid: pid.parse().ok()?, process, line: line.parse().ok()? };
    if !rest.starts_with("(state ") {
        return Some(Printed::Message(position.line, read_message(rest)?));
    }
    match rest.split_once("\t[") {
        Some((_, text)) => {
            Some(Printed::Executed(position, text.strip_suffix(']').unwrap_or(text)))
        }
        None => (!rest.contains("<valid end state>")).then_some(Printed::Waiting(position)),
    }
}

/// `Send a,1\t-> queue 2 (c)`. A rendezvous is `Sent`.
fn read_message(text: &str) -> Option<Message<'_>> {
    let (verb, rest) = text.split_once(' ')?;
    let (fields, rest) = rest.split_once('\t')?;
    let (queue, channel) = rest.split_once("queue ")?.1.split_once(" (")?;
    Some(Message {
        is_send: matches!(verb, "Send" | "Sent"),
        is_moved: verb != "[Recv]",
        queue: queue.parse().ok()?,
        channel: channel.strip_suffix(')')?,
        fields,
    })
}

/// Whether Spin's spelling is that of a choice or of braces. It then runs their first statement unseen.
pub fn is_frame(spelling: &str) -> bool {
    let is_d_step = spelling.strip_prefix("D_STEP").is_some_and(|line| line.parse::<u32>().is_ok());
    is_d_step || ["IF", "DO", "ATOMIC", "sub-sequence", "unless"].contains(&spelling)
}

/// The form of a step, from the way that Spin and pan spell it.
pub fn form_of(spelling: &str) -> Form {
    match spelling {
        "else" => Form::Else,
        "break" => Form::Exit,
        ".(goto)" => Form::Join,
        "(1)" => Form::Skip,
        "-end-" => Form::End,
        _ if spelling.starts_with("goto ") => Form::Jump,
        _ if spelling.starts_with('(') => Form::Condition,
        _ => match spelling.split_once(" = ") {
            Some((target, value)) if value == format!("({target}+1)") => Form::Increment,
            Some(_) => Form::Assignment,
            None => channel_form(spelling),
        },
    }
}

/// The operator is the first `!` or `?` outside the indices of the channel.
fn channel_form(spelling: &str) -> Form {
    let mut depth = 0;
    for character in spelling.chars() {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth -= 1,
            '!' if depth == 0 => return Form::Send,
            '?' if depth == 0 => return Form::Receive,
            _ => {}
        }
    }
    Form::Other
}
