//! Macros that are set from outside the text, and the directives that undo that.
//!
//! `-D` and `-U` only say how a macro starts. `--sweep` and `define` also replace the text's own
//! definition, which is its first one:
//!
//! ```text
//! #ifndef SLOTS
//! #define SLOTS 2      the first, even if the conditional skips it
//! #endif
//! #ifdef SMALL
//! #undef SLOTS
//! #define SLOTS 1      keeps its effect, and gets a warning
//! #endif
//! ```
//!
//! An `#undef` that only makes room for the first definition undoes nothing.

use super::{Macro, MacroFlag, MacroSource, Preprocessor, Replacement, Token};
use crate::promela::{Store, Symbol};
use crate::source::{Diagnostic, Span};

/// One macro that is set from outside.
pub(super) struct Setting<'a> {
    /// How the user asked for it, as in `-DN`.
    source: String,
    /// The `#define` line that it stands for. `None` for `-U`, and for a `define` until it has
    /// replaced one.
    definition: Option<Vec<u8>>,
    replacement: Option<&'a Replacement>,
    /// The warning that is due once the replacement is made, as it overrides another setting.
    conflict: Option<Diagnostic>,
    /// What the replaced `#define` said.
    original: Option<Vec<u8>>,
    /// Whether the text has defined the macro, has a default for it, or has used its value.
    is_past_first: bool,
    /// The `#undef` that has removed the value. It is not reported yet, as a `#define` may restore it.
    removal: Option<Span>,
    /// Whether the text has given the macro another meaning, which has been reported.
    is_undone: bool,
}

impl<'a> Setting<'a> {
    fn new(source: String, definition: Option<Vec<u8>>) -> Self {
        Self {
            source,
            definition,
            replacement: None,
            conflict: None,
            original: None,
            is_past_first: false,
            removal: None,
            is_undone: false,
        }
    }

    /// The setting by `-D` of this `meaning`, or else by `-U`.
    pub(super) fn of_flag(store: &Store, name: Symbol, meaning: Option<&Macro>) -> Self {
        let flag = if meaning.is_some() { "-D" } else { "-U" };
        let source = format!("{flag}{}", store.symbols.text(name));
        Self::new(source, meaning.map(|meaning| meaning.definition(store)))
    }

    fn overridden_by(&self, name: &str, definition: Span) -> Diagnostic {
        let warning = Diagnostic::warning(format!("this `#define` overrides `{}`", self.source))
            .at(definition);
        match self.removal {
            Some(removal) => warning.label(removal, "after this"),
            None if self.replacement.is_some() => {
                warning.note(format!("only the first `#define {name}` is replaced"))
            }
            None if self.definition.is_none() => warning,
            None => warning
                .note(format!("put it inside `#ifndef {name}` to let the command line decide"))
                .note(format!("or replace it, with `weave check --sweep {name}=VALUE` or `define` in an aspect")),
        }
    }
}

impl Replacement {
    fn source(&self) -> String {
        format!("{} {}", self.word, self.name)
    }

    /// What a `define` or an `undefine` asks for.
    pub fn of_item(name: String, text: Option<String>, cause: Option<Span>) -> Self {
        let word = if text.is_some() { "define" } else { "undefine" };
        Self { name, text, cause, word }
    }

    /// The flags that give the macro this meaning from the start of the text.
    pub fn as_flags(&self) -> Vec<MacroFlag> {
        let defined =
            self.text.iter().map(|text| MacroFlag::Define(format!("{}={text}", self.name)));
        [MacroFlag::Undefine(self.name.clone())].into_iter().chain(defined).collect()
    }
}

impl<'a> Preprocessor<'a> {
    /// Adds `--sweep` and `define` to the settings by `-D` and `-U`. The last one for a name counts.
    pub(super) fn add_replacements(&mut self) {
        let options = self.options;
        for replacement in &options.replacements {
            let name = self.store.symbols.intern(replacement.name.as_bytes());
            let mut setting = Setting::new(replacement.source(), None);
            setting.replacement = Some(replacement);
            if let Some(earlier) = self.settings.remove(&name) {
                setting.definition = earlier.definition;
                setting.conflict = match (earlier.replacement, replacement.cause) {
                    (None, Some(value)) => self.flag_under(replacement).map(|flag| {
                        Diagnostic::warning(format!("this value overrides `{flag}`")).at(value)
                    }),
                    (Some(&Replacement { cause: Some(value), .. }), None) => {
                        let message = format!("`{}` overrides this value", setting.source);
                        Some(Diagnostic::warning(message).at(value))
                    }
                    // A sweep is also a `-D`.
                    _ => None,
                };
            }
            self.settings.insert(name, setting);
        }
    }

    /// The user's last `-D` or `-U` of the name. A `define` that is also a flag has put its own after that.
    fn flag_under(&self, define: &Replacement) -> Option<String> {
        let named = self.options.macros.iter().filter(|flag| flag.name() == define.name);
        let mut flags = Vec::from_iter(named.cloned());
        let own = define.as_flags();
        if flags.ends_with(&own) {
            flags.truncate(flags.len() - own.len());
        }
        let letter = if matches!(flags.last()?, MacroFlag::Define(_)) { "-D" } else { "-U" };
        Some(format!("{letter}{}", define.name))
    }

    pub(super) fn note_heeded(&mut self, name: Symbol) {
        if let Some(setting) = self.settings.get_mut(&name)
            && !self.out.heeded.contains(&name)
        {
            self.out.warnings.extend(setting.conflict.take());
            self.out.heeded.push(name);
        }
    }

    /// Advice replaces nothing, but it can undo what the command line has set.
    pub(super) fn inherit_setting(&mut self, name: Symbol) {
        if !self.inherited.is_empty()
            && !self.settings.contains_key(&name)
            && let Some(given) = self.lookup(name)
            && given.source == MacroSource::CommandLine
        {
            let setting = Setting::of_flag(self.store, name, Some(given));
            self.settings.insert(name, setting);
        }
    }

    /// Notes that the text depends on the value of `name` so far.
    pub(super) fn note_use(&mut self, name: Symbol) {
        if let Some(setting) = self.settings.get_mut(&name) {
            setting.is_past_first = true;
        }
    }

    /// A `#define` that is skipped because its macro is set is the text's default for that.
    pub(super) fn note_skipped_definition(&mut self, words: &[Token]) {
        if let Some(name) = words.first()
            && self.settings.contains_key(&name.symbol)
            && self.frame.conditionals.last().is_some_and(|open| open.tests(name.symbol))
            && self.lookup(name.symbol).is_some()
        {
            self.note_use(name.symbol);
        }
    }

    pub(super) fn note_removal(&mut self, name: Token) {
        if self.lookup(name.symbol).is_none() || !self.settings.contains_key(&name.symbol) {
            return;
        }
        let is_unconditional = self.is_unconditional(name.symbol);
        let Some(setting) = self.settings.get_mut(&name.symbol) else { return };
        setting.is_past_first |= !is_unconditional;
        if setting.definition.is_some() && !setting.is_undone {
            setting.removal = Some(name.site);
        }
    }

    /// What is to stand in the place of this `#define`, if it is the first.
    pub(super) fn replacement_of(&mut self, written: &Macro) -> Option<&'a Replacement> {
        let replacement = self.settings.get(&written.name)?.replacement?;
        let is_unconditional = self.is_unconditional(written.name);
        let setting = self.settings.get_mut(&written.name)?;
        let definition = Some(written.definition(self.store));
        // As in a file that is included twice.
        let repeats_first = definition == setting.original
            && is_unconditional
            && setting.removal.is_none()
            && !setting.is_undone;
        if setting.is_past_first && !repeats_first {
            return None;
        }
        setting.original = definition;
        Some(replacement)
    }

    pub(super) fn note_replaced(&mut self, name: Symbol, meaning: Option<&Macro>) {
        self.out.replaced.push(name);
        if let Some(setting) = self.settings.get_mut(&name) {
            self.out.warnings.extend(setting.conflict.take());
            setting.definition = meaning.map(|meaning| meaning.definition(self.store));
            setting.is_past_first = true;
            setting.removal = None;
        }
    }

    /// Warns if a `#define` that keeps its effect differs from the setting.
    pub(super) fn note_definition(&mut self, meaning: &Macro) {
        let Some(setting) = self.settings.get_mut(&meaning.name) else { return };
        setting.is_undone = setting.definition != Some(meaning.definition(self.store));
        if setting.is_undone {
            let name = self.store.symbols.text(meaning.name);
            self.out.warnings.push(setting.overridden_by(&name, meaning.span));
        }
        setting.is_past_first = true;
        setting.removal = None;
    }

    /// Warns of each `#undef` that no `#define` has followed.
    pub(super) fn report_removals(&mut self) {
        let removals = self.settings.values();
        let mut removals: Vec<_> =
            removals.filter_map(|setting| Some((setting.removal?, &setting.source))).collect();
        removals.sort();
        for (removal, source) in removals {
            let warning = Diagnostic::warning(format!("this `#undef` overrides `{source}`"));
            self.out.warnings.push(warning.at(removal));
        }
    }

    /// Whether no conditional is open but include guards and `#ifdef name`.
    fn is_unconditional(&self, name: Symbol) -> bool {
        let frames = self.outer_frames.iter().chain([&self.frame]);
        frames.flat_map(|frame| &frame.conditionals).all(|open| match open.sole_test() {
            Some((tested, true)) => tested == name,
            Some((guard, false)) => self.lookup(guard).is_some(),
            None => false,
        })
    }
}
