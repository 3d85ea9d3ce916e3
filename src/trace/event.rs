//! An *event* is a `printf` whose format starts with `@event`. It tells in words what some steps do.
//!
//! ```text
//! atomic { faults_left != 0 -> spend_fault(); printf("@event m.pml:3: lost `%e`\n", ping) }
//! ```
//!
//! Its step is shown as what it prints, at the place that it names, or else at the nearest statement of
//! the model. The advice in front of it in its sequence is *folded* into that step. Spin gets the format
//! without the place, so a verdict stays in the cache when lines move.

use rustc_hash::FxHashSet;

use super::{Author, Line};
use crate::promela::{Class, Code, Kind, Node};

pub const EVENT: &str = "@event ";

pub struct Event {
    /// This is the file and the line that it names, if any.
    pub place: Option<(String, u32)>,
    /// This is the format that follows, without quotes.
    pub format: String,
}

impl Event {
    pub fn of(statement: Node<'_>) -> Option<Self> {
        if !statement.is(Kind::Printf) {
            return None;
        }
        let string = statement.lexemes().iter().find(|lexeme| lexeme.class == Class::String)?;
        let text = statement.code.store.symbols.text(string.symbol);
        let rest = text.strip_prefix('"')?.strip_suffix('"')?.strip_prefix(EVENT)?;
        for (end, separator) in rest.match_indices(": ") {
            if let Some((file, line)) = rest[..end].rsplit_once(':')
                && let Ok(line) = line.parse()
            {
                let format = rest[end + separator.len()..].to_owned();
                return Some(Self { place: Some((unescaped(file), line)), format });
            }
        }
        Some(Self { place: None, format: rest.to_owned() })
    }

    /// The string that Spin gets.
    pub fn string(&self) -> String {
        format!("\"{EVENT}{}\"", self.format)
    }

    /// What it says where no values are known.
    pub fn text(&self) -> &str {
        self.format.strip_suffix("\\n").unwrap_or(&self.format)
    }
}

fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let is_escape = matches!(character, '\\' | '%');
        plain.extend(if is_escape { characters.next() } else { Some(character) });
    }
    plain
}

/// The statements in front of an event in its sequence, back to the event before it.
fn statements_before(event: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let steps = event.parent().into_iter().flat_map(Node::steps);
    let earlier = Vec::from_iter(steps.take_while(|step| *step != event));
    earlier.into_iter().rev().take_while(|step| Event::of(*step).is_none())
}

/// Gives the line of each event its place and its words, and folds the advice in front of it.
pub(super) fn mark_lines(code: &Code, lines: &mut [Line]) {
    let event_of = |(index, line): (usize, &Line)| Some((index, Event::of(code.node(line.node))?));
    let events = Vec::from_iter(lines.iter().enumerate().filter_map(event_of));
    if events.is_empty() {
        return;
    }
    let of_model = lines.iter().enumerate().filter(|(_, line)| line.author == Author::Model);
    let mut of_model = Vec::from_iter(of_model.map(|(index, line)| (line.node.0, index)));
    of_model.sort_unstable();
    of_model.dedup_by_key(|(node, _)| *node);

    let mut folded = FxHashSet::default();
    for (index, event) in events {
        let node = code.node(lines[index].node);
        let nearest = nearest_line(node, &of_model).map(|own| &lines[own].statement);
        let nearest = nearest.map(|statement| (statement.file.clone(), statement.line));
        let line = &mut lines[index];
        line.is_event = true;
        line.statement.text = event.text().to_owned();
        if let Some(place) = event.place.or(nearest.filter(|_| line.author == Author::Advice)) {
            (line.statement.file, line.statement.line) = place;
        }
        folded.extend(statements_before(node).flat_map(Node::ids));
    }
    for line in lines {
        let is_plain_advice = line.author == Author::Advice && !line.is_event;
        line.is_folded = is_plain_advice && folded.contains(&line.node.0);
    }
}

/// Of the innermost construct around `event` that has statements of the model, the first after the event, or
/// else the last. `of_model` has the node and the index of each of the model's lines, in order.
fn nearest_line(event: Node<'_>, of_model: &[(u32, usize)]) -> Option<usize> {
    let (before, after) =
        of_model.split_at(of_model.partition_point(|(node, _)| *node < event.id.0));
    let inside = |outer: Node<'_>| {
        let mut neighbours = after.first().into_iter().chain(before.last());
        neighbours.find(|(node, _)| outer.ids().contains(node)).map(|(_, index)| *index)
    };
    event.ancestors().find_map(inside)
}
