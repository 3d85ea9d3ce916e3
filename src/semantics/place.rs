//! A place is a variable or a part of one, such as `a[1].f`.

use std::fmt;

use super::Leaves;
use crate::promela::{Kind, Node, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    Known(i32),
    /// `_pid`, which differs between any two processes.
    OwnPid,
    Unknown,
}

/// A variable or a field, with the index that follows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Segment {
    pub name: String,
    /// Without an index, an array stands for all its elements.
    pub index: Option<Index>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The variable comes first, and then each field.
    pub segments: Vec<Segment>,
}

impl Place {
    /// The place that a reference names, with the indices that are constants.
    pub fn of(reference: Node<'_>) -> Self {
        Self::evaluated(reference, &|_| None)
    }

    /// The same, where `leaves` knows the values of some variables in the indices.
    pub fn evaluated(reference: Node<'_>, leaves: Leaves<'_>) -> Self {
        let mut segments = Vec::new();
        let mut index = None;
        for part in std::iter::successors(Some(reference), |part| part.subject()) {
            if part.is(Kind::Index) {
                index = part.operands().nth(1).map(|value| Index::of(value, leaves));
            } else {
                segments.push(Segment { name: part.name_text(), index: index.take() });
            }
        }
        segments.reverse();
        Self { segments }
    }

    /// Reads a place as a user or pan spells it. An index that is no number is unknown.
    pub fn parse(text: &str) -> Self {
        let mut depth = 0;
        let is_outer_dot = |character: char| {
            depth += i32::from(character == '[') - i32::from(character == ']');
            character == '.' && depth == 0
        };
        let segment = |text: &str| match text.split_once('[') {
            Some((name, index)) => {
                let number = index.trim_end_matches(']').parse();
                Segment {
                    name: name.into(),
                    index: Some(number.map_or(Index::Unknown, Index::Known)),
                }
            }
            None => Segment { name: text.into(), index: None },
        };
        Self { segments: text.split(is_outer_dot).map(segment).collect() }
    }

    /// The variable that this place is a part of.
    pub fn whole(mut self) -> Self {
        self.segments.truncate(1);
        self.segments[0].index = None;
        self
    }

    /// Whether this place can be `scalar`, or a whole that has it.
    pub fn covers(&self, scalar: &Self) -> bool {
        let fits = |(own, other): (&Segment, &Segment)| {
            let is_any = !matches!(own.index, Some(Index::Known(_)));
            own.name == other.name && (is_any || own.index == other.index)
        };
        self.segments.len() <= scalar.segments.len()
            && self.segments.iter().zip(&scalar.segments).all(fits)
    }

    /// Whether the two can share a scalar.
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.segments.iter().zip(&other.segments).all(|(own, other)| {
            let differ = match (own.index, other.index) {
                (Some(Index::Known(own)), Some(Index::Known(other))) => own != other,
                _ => false,
            };
            own.name == other.name && !differ
        })
    }

    /// Whether they can share a scalar when two different processes name them.
    pub fn may_overlap_across_processes(&self, other: &Self) -> bool {
        let are_apart = |(own, other): (&Segment, &Segment)| {
            own.index == Some(Index::OwnPid) && other.index == Some(Index::OwnPid)
        };
        self.may_overlap(other) && !self.segments.iter().zip(&other.segments).any(are_apart)
    }
}

impl Index {
    fn of(value: Node<'_>, leaves: Leaves<'_>) -> Self {
        let value = value.without_parentheses();
        match value.evaluate(leaves) {
            Some(number) => Self::Known(number),
            None if value.is(Kind::Var) && value.keyword() == sym::OWN_PID => Self::OwnPid,
            None => Self::Unknown,
        }
    }
}

/// An index that is not known is shown as `*`.
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, Segment { name, index }) in self.segments.iter().enumerate() {
            write!(out, "{}{name}", if position == 0 { "" } else { "." })?;
            match index {
                Some(Index::Known(number)) => write!(out, "[{number}]")?,
                Some(_) => write!(out, "[*]")?,
                None => {}
            }
        }
        Ok(())
    }
}

impl Node<'_> {
    /// The whole references in an expression or a statement, those in indices too.
    pub fn references(self) -> impl Iterator<Item = Self> {
        self.subtree().filter(|inner| inner.is_whole_reference())
    }
}
