//! Adds notes to `pan.m`, which has the C code of each statement.
//!
//! ```text
//! case 12: // STATE 22 - …          A transition starts. Several can share its code.
//!     reached[0][22] = 1;
//!     now.u = (now.a+9);            An assignment, as the next line shows.
//! #ifdef VAR_RANGES
//!     /* merge: s = 5(31, 23, 31) */
//!     reached[0][23] = 1;           A merged statement, whose id is as far from the first as its state is.
//! S_007_0: /* 2 */                  The statement with the id 7, in a `d_step`.
//! ```

use rustc_hash::FxHashSet;

use crate::spin::tables::number;

/// The statement whose code is being read.
#[derive(Clone, Copy)]
enum Statement {
    /// It is so many ids away from the transition's own.
    OfTransition(i64),
    InDStep(u32),
}

impl Statement {
    /// Its id, in C.
    fn id(self) -> String {
        match self {
            Self::OfTransition(distance) => format!("t->t_id + ({distance})"),
            Self::InDStep(id) => id.to_string(),
        }
    }

    fn note(self) -> Vec<u8> {
        format!("weave_has_run[{}] = 1;", self.id()).into()
    }
}

fn split_once<'t>(text: &'t [u8], mark: &str) -> Option<(&'t [u8], &'t [u8])> {
    let start = memchr::memmem::find(text, mark.as_bytes())?;
    Some((&text[..start], &text[start + mark.len()..]))
}

/// The state in `reached[0][22] = 1;`.
fn marked_state(line: &[u8]) -> Option<i64> {
    let indices = line.strip_prefix(b"reached[")?.strip_suffix(b"] = 1;")?;
    number(split_once(indices, "][")?.1)
}

/// The id in a label such as `S_007_0: /* 2 */`, and whether the code of that statement follows.
fn label(line: &[u8]) -> Option<(u32, bool)> {
    let (id, rest) = split_once(line.strip_prefix(b"S_")?, "_")?;
    split_once(rest, ": /* ")?;
    Some((number(id)?, rest == b"0: /* 2 */"))
}

/// The target and the value of the assignment on the first of these lines.
fn assignment<'t>(lines: &[&'t [u8]]) -> Option<(&'t [u8], &'t [u8])> {
    let [line, b"#ifdef VAR_RANGES", ..] = lines else { return None };
    let (target, value) = split_once(line.trim_ascii().strip_suffix(b";")?, " = ")?;
    // Embedded C can spread a value over several lines, and `run` can move the state.
    let count = |bracket: u8| value.iter().filter(|byte| **byte == bracket).count();
    let is_plain = line.starts_with(b"\t\t")
        && count(b'(') == count(b')')
        && !target.contains(&b';')
        && split_once(value, "addproc(").is_none();
    is_plain.then_some((target, value))
}

/// The name of the variable in `target`, if pan keeps that outside the state.
fn hidden_name(target: &[u8]) -> Option<&[u8]> {
    let name = &target[crate::promela::words(target).next()?];
    (target.starts_with(name) && name != b"now").then_some(name)
}

/// pan does not take back what a `d_step` does to a hidden variable, so those hold values of no real run.
fn unreliable_names<'t>(lines: &[&'t [u8]]) -> FxHashSet<&'t [u8]> {
    let mut names = FxHashSet::default();
    let mut is_in_d_step = false;
    for (index, line) in lines.iter().enumerate() {
        is_in_d_step = label(line.trim_ascii()).is_some() || (is_in_d_step && !starts_case(line));
        if is_in_d_step && let Some((target, _)) = assignment(&lines[index..]) {
            names.extend(hidden_name(target));
        }
    }
    names
}

fn starts_case(line: &[u8]) -> bool {
    line.starts_with(b"\tcase ")
}

/// The text of `pan.m` with notes, and the ids of the statements in `d_step`s.
pub(super) fn with_notes(moves: &[u8]) -> (Vec<u8>, Vec<u32>) {
    let lines = Vec::from_iter(moves.split(|byte| *byte == b'\n'));
    let unreliable = unreliable_names(&lines);
    let may_lose_bits = |value: &[u8]| {
        let mut words = crate::promela::words(value).map(|word| &value[word]);
        !matches!(value, b"0" | b"1") && !words.any(|word| unreliable.contains(word))
    };
    let mut out = Vec::with_capacity(moves.len() * 3 / 2);
    let mut ids_in_d_steps = Vec::new();
    let mut first_state = None;
    let mut current = None;
    for (index, &line) in lines.iter().enumerate() {
        let bare = line.trim_ascii();
        let in_d_step = current.filter(|own| matches!(own, Statement::InDStep(_)));
        if starts_case(line) {
            first_state = None;
            current = None;
        } else if let Some(state) = marked_state(bare) {
            let statement = Statement::OfTransition(state - *first_state.get_or_insert(state));
            // A merged statement cannot block. The first one can, so pan notes it when it is done.
            if current.replace(statement).is_some() {
                out.extend(statement.note());
            }
        } else if let Some((id, starts_statement)) = label(bare) {
            // A statement of a `d_step` that is not executable jumps away before its end.
            out.extend(in_d_step.into_iter().flat_map(Statement::note));
            current = starts_statement.then_some(Statement::InDStep(id));
            if starts_statement {
                ids_in_d_steps.push(id);
            }
        } else if let Some(statement) = in_d_step
            && line.starts_with(b"\t\tgoto S_")
            && let Some((jump, _)) = split_once(bare, ";")
        {
            out.extend([b"{ ", &statement.note()[..], jump, b"; }\n"].concat());
            continue;
        } else if let Some(statement) = current
            && let Some((target, value)) = assignment(&lines[index..])
            && may_lose_bits(value)
        {
            // The value of an assignment in C is what its target then holds.
            let note = format!(
                ") != weave_new) weave_note_lost_bits({}, weave_new); }}\n",
                statement.id()
            );
            out.extend(
                [b"{ int weave_new = ", value, b"; if ((", target, b" = weave_new"].concat(),
            );
            out.extend(note.bytes());
            continue;
        }
        out.extend_from_slice(line);
        out.push(b'\n');
    }
    (out, ids_in_d_steps)
}
