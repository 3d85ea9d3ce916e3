//! A name with the values that it takes in turn.

use crate::promela::preprocess::{MacroFlag, Options, Replacement};

/// No suite has more woven models than this, without counting variants.
pub const MOST_COMBINATIONS: usize = 1_000_000;

/// The name is that of a parameter, a macro, or a constant of a description.
#[derive(Clone)]
pub struct Sweep {
    pub name: String,
    pub values: Vec<String>,
}

impl Sweep {
    /// Reads `NAME=2..5`, `NAME=a,b`, or a mixture of both.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const WRONG: &str = "expected NAME=2..5 or NAME=2,4";
        let (name, list) = text.split_once('=').ok_or(WRONG)?;
        let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        if name.is_empty() || !name.bytes().all(is_name_byte) {
            return Err(WRONG);
        }
        let mut values = Vec::new();
        for part in list.split(',') {
            values.extend(values_of(part.trim()).ok_or(WRONG)?);
        }
        Ok(Self { name: name.into(), values })
    }

    /// Gives the macro `name` a value, whether or not the model has a `#define` of its own.
    pub fn set_macro(options: &mut Options, name: &str, value: &str) {
        options.macros.push(MacroFlag::Undefine(name.into()));
        options.macros.push(MacroFlag::Define(format!("{name}={value}")));
        let replacement = Replacement { name: name.into(), text: value.into(), cause: None };
        options.replacements.push(replacement);
    }
}

fn values_of(part: &str) -> Option<Vec<String>> {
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
