//! The keys that each table of settings can have.

use std::path::Path;

use super::Reader;
use super::values::{Entry, Value};
use crate::aspect;
use crate::lint::Rule;
use crate::promela::preprocess::MacroFlag;
use crate::source::{Diagnostic, Diagnostics, Sources};
use crate::spin::{Flags, Simplify};
use crate::suite::{GoalItem, Layer, NOT_DEFINED, Parameter, Survivor, Sweep, amounts};

pub const SETTINGS: [&str; 22] = [
    "define",
    "undefine",
    "include",
    "params",
    "with",
    "search",
    "expect",
    "because",
    "skip",
    "survivors",
    "allow",
    "timeout",
    "memory",
    "strict",
    "simplify",
    "hunt",
    "failures",
    "each-path",
    "shortest",
    "spin-flags",
    "cc-flags",
    "pan-flags",
];

fn simplify(text: &str) -> Result<Simplify, &'static str> {
    match text {
        "auto" => Ok(Simplify::Auto),
        "always" => Ok(Simplify::Always),
        "never" => Ok(Simplify::Never),
        _ => Err("expected \"auto\", \"always\" or \"never\""),
    }
}

fn macro_name(name: &str, place: Value<'_>) -> Result<String, Diagnostic> {
    if !Sweep::is_name(name) || name.starts_with(|first: char| first.is_ascii_digit()) {
        let error = place.error(format!("`{name}` is no name of a macro"));
        return Err(error.note("write \"NAME\" or \"NAME=VALUE\", without `-D`"));
    }
    Ok(name.to_owned())
}

/// They are a list such as `["A", "N=3"]`, or a table such as `{ N = 3 }`.
fn define(value: Value<'_>, layer: &mut Layer) -> Result<(), Diagnostic> {
    let mut definitions = Vec::new();
    if value.is_table() {
        for Entry { key, value, .. } in value.table()? {
            if value.truth() == Ok(false) {
                let error = value.error("`false` would define the macro, so that `#ifdef` holds");
                return Err(error.note(format!("write 0 for that, or else \"{NOT_DEFINED}\"")));
            }
            definitions.push((format!("{key}={}", value.text()?), value));
        }
    } else {
        for item in value.list() {
            item.string()?;
            definitions.push((item.text()?, item));
        }
    }
    for (definition, place) in definitions {
        let (name, text) = definition.split_once('=').unwrap_or((&definition, "1"));
        // A macro with parameters can only be a flag.
        if let Some((name, _)) = name.split_once('(') {
            macro_name(name, place)?;
            layer.macros.push(MacroFlag::Define(definition));
        } else {
            let text = Some(text.trim().to_owned()).filter(|text| text != NOT_DEFINED);
            layer.switches.insert(macro_name(name.trim(), place)?, text);
        }
    }
    Ok(())
}

fn survivor(value: Value<'_>) -> Result<Survivor, Diagnostic> {
    let (mut name, mut because) = (None, None);
    for entry in value.table()? {
        match entry.key {
            "name" => name = Some(entry.value.string()?.to_owned()),
            "because" => because = Some(entry.value.string()?.to_owned()),
            _ => return Err(entry.unknown("a survivor", ["name", "because"])),
        }
    }
    match (name, because.filter(|because| !because.trim().is_empty())) {
        (Some(name), Some(because)) => Ok(Survivor { name, because }),
        _ => Err(value.error("a survivor needs its `name`, and a reason in `because`")),
    }
}

impl Reader<'_> {
    /// Reads the settings among `entries`. `what` names their table, whose `own_keys` are left to the caller.
    pub(super) fn layer(&mut self, entries: &[Entry<'_>], what: &str, own_keys: &[&str]) -> Layer {
        let mut layer = Layer::default();
        for &entry in entries.iter().filter(|entry| !own_keys.contains(&entry.key)) {
            let outcome = match self.setting(entry, &mut layer) {
                Ok(false) => Err(entry.unknown(what, own_keys.iter().copied().chain(SETTINGS))),
                outcome => outcome,
            };
            self.diagnostics.keep(outcome);
        }
        layer
    }

    /// Tells whether the key is that of a setting.
    fn setting(
        &self,
        Entry { key, value, .. }: Entry<'_>,
        layer: &mut Layer,
    ) -> Result<bool, Diagnostic> {
        match key {
            "define" => define(value, layer)?,
            "undefine" => {
                for item in value.list() {
                    layer.switches.insert(macro_name(item.string()?, item)?, None);
                }
            }
            "include" => {
                for item in value.list() {
                    let folder = self.folder.join(item.string()?);
                    if !Path::new(".").join(&folder).is_dir() {
                        return Err(
                            item.error(format!("there is no folder `{}`", folder.display()))
                        );
                    }
                    layer.include_folders.push(folder);
                }
            }
            "params" => {
                for Entry { key, place, value } in value.table()? {
                    let place = Some(place);
                    layer.parameters.push(Parameter {
                        name: key.into(),
                        value: value.text()?,
                        place,
                    });
                }
            }
            "with" => layer.with = value.files(self.folder)?,
            "search" => {
                let items = value.list().into_iter().map(|item| self.goal_item("search", item));
                layer.searches = Some(items.collect::<Result<_, _>>()?);
            }
            "expect" => layer.expect = Some(self.goal_item("expect", value)?),
            "because" => layer.because = Some(value.string()?.into()),
            "skip" => layer.is_skipped = Some(value.truth()?),
            "survivors" => {
                layer.survivors =
                    value.list().into_iter().map(survivor).collect::<Result<_, _>>()?;
            }
            "allow" => {
                for item in value.list() {
                    layer
                        .allowed
                        .push(Rule::named(item.string()?).map_err(|error| error.at(item.place()))?);
                }
            }
            "timeout" => layer.timeout = Some(value.parsed(amounts::seconds)?),
            "memory" => layer.memory_mb = Some(value.parsed(amounts::megabytes)?),
            "strict" => layer.is_strict = Some(value.truth()?),
            "simplify" => layer.simplify = Some(value.parsed(simplify)?),
            "hunt" => layer.hunt = Some(value.parsed(amounts::seconds)?),
            "failures" => layer.failures = Some(value.parsed(amounts::failures)?),
            "each-path" => layer.has_each_path = Some(value.truth()?),
            "shortest" => layer.is_shortest = Some(value.truth()?),
            // On the command line, each of these takes one flag and has its name in the singular.
            "spin-flags" | "spin-flag" => {
                let flags = Flags { spin: value.strings()?, ..Flags::default() };
                flags.check().map_err(|error| error.at(value.place()))?;
                layer.spin_flags.extend(flags.spin);
            }
            "cc-flags" | "cc-flag" => layer.compiler_flags.extend(value.strings()?),
            "pan-flags" | "pan-flag" => layer.pan_flags.extend(value.strings()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The value is what follows `word` in an aspect. It must make one item, and no more.
    fn goal_item(&self, word: &str, value: Value<'_>) -> Result<GoalItem, Diagnostic> {
        value.string()?;
        let written = format!("{word} {}", value.text()?);
        let sources = Sources::default();
        let text = sources.add(Path::new(""), written.into()).content();
        let mut problems = Diagnostics::default();
        let items = aspect::items(&sources, text, &mut problems);
        match (&items[..], problems.list().first()) {
            ([only], None) => {
                let text = sources.string(only.whole)[word.len()..].trim().to_owned();
                Ok(GoalItem { text, line: self.sources.position(value.place()).line })
            }
            ([], Some(problem)) => {
                Err(Diagnostic { notes: problem.notes.clone(), ..value.error(&problem.message) })
            }
            _ => {
                let item =
                    items.first().map(|first| sources.string(first.whole)).unwrap_or_default();
                Err(value.error(format!("this has more than `{}`", item[word.len()..].trim())))
            }
        }
    }
}
