//! The contents of a buffered channel as one number, so that the parts can treat it like a variable.
//!
//! The empty channel is 0. Then come all contents of one message, all of two, and so on.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

#[derive(Clone)]
pub struct Field {
    pub range: RangeInclusive<i32>,
    /// If it is an `mtype`, this is how that is written, with the names of its values.
    pub mtype: Option<(String, BTreeMap<i32, String>)>,
}

#[derive(Clone)]
pub struct Queue {
    /// As in `[2] of { mtype, bit }`.
    pub declaration: String,
    pub capacity: usize,
    pub fields: Vec<Field>,
    /// These are the fields of all messages that it has at the start.
    pub initial: Vec<i32>,
}

impl Field {
    fn size(&self) -> u64 {
        u64::from(self.range.end().abs_diff(*self.range.start())) + 1
    }
}

impl Queue {
    fn different_messages(&self) -> u64 {
        self.fields.iter().map(Field::size).fold(1, u64::saturating_mul)
    }

    /// How many contents have fewer messages than `length`.
    fn shorter_than(&self, length: usize) -> u64 {
        let messages = self.different_messages();
        (0..length).fold(0, |count: u64, _| count.saturating_mul(messages).saturating_add(1))
    }

    /// The numbers of all contents. There may be more, which no limit allows anyway.
    pub fn range(&self) -> RangeInclusive<i32> {
        0..=(self.shorter_than(self.capacity + 1) - 1).try_into().unwrap_or(i32::MAX)
    }

    /// There is none if a field is outside its range.
    pub fn number(&self, contents: &[i32]) -> Option<i32> {
        let mut number: u64 = 0;
        for (value, field) in contents.iter().zip(self.fields.iter().cycle()) {
            let digit =
                field.range.contains(value).then(|| value.abs_diff(*field.range.start()))?;
            number = number.saturating_mul(field.size()).saturating_add(digit.into());
        }
        let number = number.saturating_add(self.shorter_than(contents.len() / self.fields.len()));
        Some(number.try_into().unwrap_or(i32::MAX))
    }

    /// As in `[go,1][stop,0]`.
    pub fn spell(&self, number: i32) -> String {
        let number = number.unsigned_abs().into();
        let length =
            (0..=self.capacity).rfind(|length| self.shorter_than(*length) <= number).unwrap_or(0);
        let mut digits = number - self.shorter_than(length);
        let mut texts = Vec::new();
        for field in self.fields.iter().rev().cycle().take(length * self.fields.len()) {
            let value = field.range.start().wrapping_add((digits % field.size()) as i32);
            digits /= field.size();
            let name = field.mtype.as_ref().and_then(|(_, names)| names.get(&value));
            texts.push(name.cloned().unwrap_or_else(|| value.to_string()));
        }
        texts.reverse();
        let messages =
            Vec::from_iter(texts.chunks(self.fields.len()).map(|message| message.join(",")));
        format!("[{}]", messages.join("]["))
    }
}

#[cfg(test)]
mod tests {
    use super::{Field, Queue};

    #[test]
    fn each_number_of_the_range_is_that_of_its_own_contents() {
        let fields = [-1..=0, 2..=4].map(|range| Field { range, mtype: None }).into();
        let queue = Queue { declaration: String::new(), capacity: 2, fields, initial: Vec::new() };
        assert_eq!(queue.range(), 0..=6 + 36);
        for number in queue.range() {
            let text = queue.spell(number);
            let contents = Vec::from_iter(text.split(['[', ']', ',']).flat_map(str::parse));
            assert_eq!(queue.number(&contents), Some(number), "{text}");
        }
        assert_eq!(queue.number(&[0, 5]), None);
    }
}
