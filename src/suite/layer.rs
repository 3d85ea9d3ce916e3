//! The settings from one place: the top of a file, a check, a value, a case, or the command line.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;

use super::{Batch, Sweep};
use crate::inputs::Settings;
use crate::lint::Rule;
use crate::promela::preprocess::{MacroFlag, Options, Replacement};
use crate::source::Span;
use crate::spin::{Budget, Flags, Simplify, Wanted};

#[derive(Clone, Default)]
pub struct Layer {
    pub macros: Vec<MacroFlag>,
    /// A file's `define` and `undefine` also replace the model's `#define`, as those of a goal do.
    pub switches: IndexMap<String, Option<String>>,
    pub include_folders: Vec<PathBuf>,
    pub parameters: Vec<Parameter>,
    pub with: Vec<PathBuf>,
    pub spin_flags: Vec<String>,
    pub compiler_flags: Vec<String>,
    pub pan_flags: Vec<String>,
    pub survivors: Vec<Survivor>,
    pub allowed: Vec<Rule>,
    pub searches: Option<Vec<GoalItem>>,
    pub expect: Option<GoalItem>,
    pub is_skipped: Option<bool>,
    pub because: Option<String>,
    pub timeout: Option<Duration>,
    pub memory_mb: Option<u64>,
    pub is_strict: Option<bool>,
    pub simplify: Option<Simplify>,
    pub hunt: Option<Duration>,
    pub failures: Option<usize>,
    pub has_each_path: Option<bool>,
    pub is_shortest: Option<bool>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub value: String,
    /// One from the command line has no place.
    pub place: Option<Span>,
}

/// A `search` or an `expect` item that a file of settings has in place of the goal's own.
#[derive(Clone)]
pub struct GoalItem {
    /// This is what follows the first word of the item.
    pub text: String,
    pub line: u32,
}

/// A variant that may pass.
#[derive(Clone)]
pub struct Survivor {
    pub name: String,
    pub because: String,
}

impl Survivor {
    /// Blanks do not count, so that a statement can be laid out anew.
    pub fn is_named(&self, name: &str) -> bool {
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        bare(&self.name) == bare(name)
    }
}

impl Layer {
    /// Puts `upper` over these settings. Lists add up, and any other setting is replaced.
    pub fn cover_with(&mut self, upper: &Self) {
        let upper = upper.clone();
        self.switches.retain(|name, _| upper.macros.iter().all(|flag| flag.name() != name));
        self.switches.extend(upper.switches);
        self.macros.extend(upper.macros);
        // Of two folders that have an include, the first counts.
        self.include_folders.splice(0..0, upper.include_folders);
        self.parameters.retain(|own| upper.parameters.iter().all(|other| other.name != own.name));
        self.parameters.extend(upper.parameters);
        self.with.retain(|aspect| !upper.with.contains(aspect));
        self.with.extend(upper.with);
        self.spin_flags.extend(upper.spin_flags);
        self.compiler_flags.extend(upper.compiler_flags);
        self.pan_flags.extend(upper.pan_flags);
        self.survivors.extend(upper.survivors);
        self.allowed.extend(upper.allowed);
        // A reason belongs to what it was written beside.
        if upper.expect.is_some() || upper.is_skipped.is_some() || upper.because.is_some() {
            self.because = upper.because;
        }
        self.searches = upper.searches.or(self.searches.take());
        self.expect = upper.expect.or(self.expect.take());
        self.is_skipped = upper.is_skipped.or(self.is_skipped);
        self.timeout = upper.timeout.or(self.timeout);
        self.memory_mb = upper.memory_mb.or(self.memory_mb);
        self.is_strict = upper.is_strict.or(self.is_strict);
        self.simplify = upper.simplify.or(self.simplify);
        self.hunt = upper.hunt.or(self.hunt);
        self.failures = upper.failures.or(self.failures);
        self.has_each_path = upper.has_each_path.or(self.has_each_path);
        self.is_shortest = upper.is_shortest.or(self.is_shortest);
    }

    pub fn settings(&self) -> Settings {
        let mut preprocessor = Options {
            macros: self.macros.clone(),
            include_folders: self.include_folders.clone(),
            replacements: Vec::new(),
        };
        for (name, text) in self.switches.clone() {
            preprocessor.set_macro(Replacement::of_item(name, text, None));
        }
        let pair = |given: &Parameter| (given.name.clone(), given.value.clone());
        let mut allowed = self.allowed.clone();
        // Under its old rules of scope, Spin takes models that it otherwise rejects.
        allowed.extend(self.spin_flags.iter().any(|flag| flag == "-O").then_some(Rule::Rejected));
        Settings { preprocessor, parameters: self.parameters.iter().map(pair).collect(), allowed }
    }

    pub fn budget(&self) -> Budget {
        Budget {
            time: self.timeout.unwrap_or(Budget::USUAL.time),
            memory_mb: self.memory_mb.unwrap_or(Budget::USUAL.memory_mb),
        }
    }

    pub fn flags(&self) -> Flags {
        Flags {
            spin: self.spin_flags.clone(),
            compiler: self.compiler_flags.clone(),
            pan: self.pan_flags.clone(),
            simplify: self.simplify.unwrap_or_default(),
            hunt: self.hunt,
            wanted: Wanted {
                count: self.failures,
                has_each_path: self.has_each_path.unwrap_or_default(),
                // The shortest of all paths to a failure is only one of them.
                is_shortest: self.is_shortest == Some(true) && self.has_each_path != Some(true),
            },
        }
    }

    pub fn batch(&self, models: Vec<PathBuf>, goals: Vec<PathBuf>, sweeps: Vec<Sweep>) -> Batch {
        Batch {
            models,
            goals,
            with: self.with.clone(),
            settings: self.settings(),
            sweeps,
            flags: self.flags(),
            budget: self.budget(),
            is_strict: self.is_strict.unwrap_or_default(),
            origin: None,
        }
    }

    /// The `search` and `expect` items as the text of an aspect. Each stands on the line that it has in its
    /// file, so that a message about it names that.
    pub fn goal_items(&self) -> Option<String> {
        let searches = self.searches.iter().flatten().map(|item| ("search", item));
        let mut items =
            Vec::from_iter(searches.chain(self.expect.iter().map(|item| ("expect", item))));
        items.sort_by_key(|(_, item)| item.line);
        let mut text = String::new();
        let mut line = 1;
        for (word, item) in items {
            text += &"\n".repeat((item.line - line) as usize);
            line = item.line;
            text += &format!("{word} {};", item.text);
        }
        (!text.is_empty()).then_some(text)
    }
}
