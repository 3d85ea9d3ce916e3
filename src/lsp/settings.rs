//! The settings that the editor sends. `docs/editors.md` lists them.

use std::path::Path;

use serde_json::Value;

use crate::editor::Settings;
use crate::lint::Rule;
use crate::promela::preprocess::{MacroFlag, Options};

const KEYS: [&str; 5] = ["model", "defines", "includes", "parameters", "allow"];

/// Whether a change of the editor's settings is about this server. Some editors send empty settings, or
/// those of each server to all, and that must not undo the options of `initialize`.
pub fn are_own(value: &Value) -> bool {
    value["weave"].is_object() || KEYS.iter().any(|key| value.get(key).is_some())
}

/// Paths are relative to `root`.
pub fn read(value: &Value, root: &Path) -> Settings {
    let value = value.get("weave").filter(|own| own.is_object()).unwrap_or(value);
    let texts = |name: &str| value[name].as_array().into_iter().flatten().filter_map(Value::as_str);
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Settings {
        model: value["model"]
            .as_str()
            .filter(|model| !model.is_empty())
            .map(|model| root.join(model)),
        options: Options {
            macros: texts("defines").map(|flag| MacroFlag::Define(flag.into())).collect(),
            include_folders: texts("includes").map(|folder| root.join(folder)).collect(),
            replacements: Vec::new(),
        },
        parameters: value["parameters"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.clone(), text(value)))
            .collect(),
        allowed: texts("allow").filter_map(|name| Rule::named(name).ok()).collect(),
    }
}
