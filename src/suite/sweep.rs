//! A name with the values that it takes in turn.

use crate::promela::preprocess::{Options, Replacement};

/// No suite has more woven models than this, without counting variants.
pub const MOST_COMBINATIONS: usize = 1_000_000;

/// A macro that is swept over this value is not defined.
pub const NOT_DEFINED: &str = "not-defined";

/// The name is that of a parameter, a macro, or a constant of a description.
#[derive(Clone)]
pub struct Sweep {
    pub name: String,
    pub values: Vec<String>,
    /// Whether it has a point for a macro that a model only tests with `#ifdef`.
    pub is_switch: bool,
}

impl Sweep {
    pub fn new(name: &str, values: Vec<String>) -> Self {
        // 0 alone would look like "off", and define the macro.
        let is_only_on = matches!(&values[..], [only] if only != "0");
        let is_switch = is_only_on || values.iter().any(|value| value == NOT_DEFINED);
        Self { name: name.into(), values, is_switch }
    }

    /// Reads `NAME=2..5`, `NAME=a,b`, or a mixture of both.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const WRONG: &str = "expected NAME=2..5 or NAME=2,4";
        let (name, list) =
            text.split_once('=').filter(|(name, _)| Self::is_name(name)).ok_or(WRONG)?;
        let mut values = Vec::new();
        for part in list.split(',') {
            values.extend(Self::values_of(part.trim()).ok_or(WRONG)?);
        }
        Ok(Self::new(name, values))
    }

    pub(super) fn is_name(name: &str) -> bool {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// The values of one part of a list, which may be a range.
    pub(super) fn values_of(part: &str) -> Option<Vec<String>> {
        let Some((low, high)) = part.split_once("..") else {
            let is_value = !part.is_empty() && !part.contains(['\n', '\r']);
            return is_value.then(|| vec![part.to_owned()]);
        };
        let low: i32 = low.parse().ok()?;
        let high: i32 = high.parse().ok()?;
        if low > high || low.abs_diff(high) as usize >= MOST_COMBINATIONS {
            return None;
        }
        Some((low..=high).map(|value| value.to_string()).collect())
    }

    /// The part of it that one cell has.
    pub(super) fn only(&self, index: usize) -> Self {
        let values = vec![self.values[index].clone()];
        Self { name: self.name.clone(), values, is_switch: self.is_switch }
    }

    /// Gives the macro `name` a value, whether or not the model has a `#define` of its own.
    pub fn set_macro(options: &mut Options, name: &str, value: &str) {
        let text = (value != NOT_DEFINED).then(|| value.into());
        options.set_macro(Replacement { name: name.into(), text, cause: None, word: "--sweep" });
    }
}

#[cfg(test)]
mod tests {
    use super::Sweep;

    #[test]
    fn ranges_and_single_values_mix() {
        let sweep = Sweep::parse("N=-1..1, red,7").unwrap();
        assert_eq!(sweep.name, "N");
        assert_eq!(sweep.values, ["-1", "0", "1", "red", "7"]);
    }

    #[test]
    fn a_sweep_without_a_name_or_with_a_bad_range_is_refused() {
        for text in ["N", "=1", "a b=1", "N=", "N=1,", "N=3..2", "N=1..x", "N=0..1000000"] {
            assert!(Sweep::parse(text).is_err(), "{text}");
        }
    }
}
