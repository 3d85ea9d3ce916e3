//! Directives that stop Spin when it is given another macro value than the text was settled with.

use super::{MacroSource, PREDEFINED, Preprocessed};
use crate::promela::Store;

/// A macro whose meaning is built into a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settled {
    pub name: String,
    /// Its parameter list, if any, and its replacement. `None` if it was not defined.
    pub meaning: Option<(String, String)>,
}

pub fn predefined_names() -> impl Iterator<Item = &'static str> {
    PREDEFINED.lines().filter_map(|line| line.split(' ').next())
}

impl Preprocessed {
    pub fn settled_macros(&self, store: &Store) -> Vec<Settled> {
        let settled = self.settled.iter().map(|&name| {
            let given =
                self.macros.get(name, 0).filter(|given| given.source == MacroSource::CommandLine);
            let replacement = |given: &super::Macro| {
                String::from_utf8_lossy(&given.replacement(store)).into_owned()
            };
            let meaning = given.map(|given| (given.signature(store), replacement(given)));
            Settled { name: store.symbols.text(name).into_owned(), meaning }
        });
        settled.collect()
    }
}

impl Settled {
    /// Lines that refuse any other meaning, and then give the macro this one.
    pub fn guard(&self) -> String {
        let name = &self.name;
        let is_predefined = predefined_names().any(|known| known == name);
        let Some((signature, value)) = &self.meaning else {
            return match is_predefined {
                true => format!("#undef {name}\n"),
                false => format!(
                    "#ifdef {name}\n#error \"woven without {name}; to set it, weave again: weave -D{name}\"\n#endif\n"
                ),
            };
        };
        let define = format!("#undef {name}\n#define {name}{signature} {value}\n");
        let shown = value.replace('\\', r"\\").replace('"', "\\\"");
        let error = format!(
            "#error \"woven with {name}={shown}; for another value, weave again: weave -D{name}=VALUE\"\n"
        );
        let is_word = !value.is_empty()
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_arithmetic = value.contains(|c: char| c.is_ascii_digit())
            && value.chars().all(|c| c.is_ascii_digit() || "+-*() ".contains(c));
        let comparison = if is_predefined {
            return define;
        } else if !signature.is_empty() {
            error
        } else if is_word {
            // `#if` compares only numbers, so the value is made part of a macro's name.
            format!(
                "#define WEAVE_JOIN(value) WEAVE_IS_##value\n#define WEAVE_TEST(value) WEAVE_JOIN(value)\n\
                 #define WEAVE_IS_{value} 1\n#if !(WEAVE_TEST({name}))\n{error}#endif\n\
                 #undef WEAVE_IS_{value}\n#undef WEAVE_TEST\n#undef WEAVE_JOIN\n"
            )
        } else if is_arithmetic {
            format!("#if ({name}) != ({value})\n{error}#endif\n")
        } else {
            error
        };
        format!("#ifdef {name}\n{comparison}#endif\n{define}")
    }
}
