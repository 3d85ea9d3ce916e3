//! From the user's flags to the flags, the limits and the first strategy of one search.
//!
//! A Makefile has one set of flags for its one search. Here they apply to each search of a goal, and some
//! of them only say where a strategy is to start.

use std::path::Path;

use super::flags::is_listed;
use super::strategy::{Limits, Source, Storage, Strategy};
use super::translation::Translation;
use super::{Budget, Flags, Search, Simplify, Tools, dialect};
use crate::aspect::Property;

/// pan clears its whole stack at the start. So a greater `-m` than this is only taken for a cap.
const MOST_DEPTH_AT_ONCE: u64 = 100_000;

/// These flags leave pan's depth-first search as an extended pan knows it.
const PLAIN_FOR_SPIN: &str = "-m -n -o1 -o2 -o3 -o5 -v -w";
const PLAIN_FOR_PAN: &str = "-A -a -c1 -E -f -G -h -k -l -M -m -N -n -q -RS -T -v -w -x";
const PLAIN_MACROS: &str = "FREQ MEMCNT MEMLIM MURMUR NFAIR NO_RESIZE NOBOUNDCHECK NOCLAIM NOFAIR \
    NOREDUCE NP SAFETY SPACE VECTORSZ XUSAFE";
const STORAGE_MACROS: &str = "BITSTATE COLLAPSE HC MA";
/// These set the size or the hashing of the storage.
const STORAGE_FOR_PAN: &str = "-G -h -k -M -RS -w";

pub(super) struct Setup {
    pub flags: Flags,
    pub budget: Budget,
    pub limits: Limits,
    /// These tell the user of flags that are not followed.
    pub notes: Vec<String>,
    storage: Storage,
    /// Whether the user has turned one of Spin's own optimisations off.
    wants_no_optimisation: bool,
}

/// The name and the value of `-DNAME=VALUE`, or of `-DNAME`.
fn definition(flag: &str) -> Option<(&str, &str)> {
    let text = flag.strip_prefix("-D")?;
    Some(text.split_once('=').unwrap_or((text, "1")))
}

impl Flags {
    /// The number that the last `-DNAME=NUMBER` gives this macro.
    fn number_of(&self, wanted: &str) -> Option<u64> {
        let mut definitions = self.compiler.iter().filter_map(|flag| definition(flag));
        definitions.rfind(|(name, _)| *name == wanted)?.1.parse().ok()
    }

    /// Removes the definitions of some macros. One that is not spelt as one word stays.
    pub(super) fn take_macros(&mut self, is_named: impl Fn(&str) -> bool) {
        self.compiler.retain(|flag| definition(flag).is_none_or(|(name, _)| !is_named(name)));
    }

    /// The flags of a hunt, which has its own storage.
    pub(super) fn for_hunting(&self) -> Self {
        let mut flags = self.clone();
        flags.take_macros(|name| is_listed(STORAGE_MACROS, name));
        flags.pan.retain(|flag| !is_listed(STORAGE_FOR_PAN, flag));
        flags
    }

    /// The first flag with which pan cannot be extended.
    pub(super) fn against_extension(&self, model: &Translation<'_>) -> Option<String> {
        let for_spin =
            self.spin.iter().find(|flag| !PLAIN_FOR_SPIN.split(' ').any(|own| own == *flag));
        // A word without a dash is the name of a claim.
        let mut for_pan = self.pan.iter().filter(|flag| flag.starts_with('-'));
        let for_pan = for_pan.find(|flag| !is_listed(PLAIN_FOR_PAN, flag));
        for_spin.or(for_pan).cloned().or_else(|| {
            let is_plain = |name| is_listed(PLAIN_MACROS, name) || is_listed(STORAGE_MACROS, name);
            let (_, name) =
                self.macros().find(|(_, name)| !is_plain(name) && model.has_switch(name))?;
            Some(format!("-D{name}"))
        })
    }
}

impl Setup {
    pub fn new(
        given: &Flags,
        search: &Search,
        tools: &Tools,
        budget: Budget,
        listing: &[u8],
        c_folder: Option<&Path>,
    ) -> Self {
        let mut flags = given.clone();
        flags.spin = search.corrections.with_flags(&flags.spin);
        // These two would keep some of a goal's searches from running.
        flags.take_macros(|name| match name {
            "SAFETY" => search.property != Property::Safety,
            "NOCLAIM" => search.claim.is_some(),
            _ => false,
        });
        let mut notes = Vec::new();
        if let Some(flag) = take_several_cores(&mut flags) {
            notes.push(format!(
                "`{flag}` was left out, as pan is slower and less sure on several cores; `-j` gives \
                 the cores for searches and hunts"
            ));
        }
        let storage = take_storage(&mut flags);
        let memory_mb =
            flags.number_of("MEMLIM").filter(|megabytes| (1..1 << 30).contains(megabytes));
        let budget = Budget { memory_mb: memory_mb.unwrap_or(budget.memory_mb), ..budget };
        let mut limits = Limits::new(budget);
        limits.has_quick_compiler = tools.quick.is_some() || tools.optimising.is_none();
        if let Some(cap) = take_depth_cap(&mut flags) {
            limits = limits.with_depth_up_to(cap);
        }
        limits.looks_for_cycles = search.property != Property::Safety;
        limits.is_depth_given = flags.has_pan("-m");
        // The flags of the user come later, so that they win.
        flags.compiler.splice(..0, dialect::flags(listing));
        flags.compiler.extend(c_folder.map(|folder| format!("-I{}", folder.display())));
        let wants_no_optimisation =
            given.defines("NOREDUCE") || given.spin.iter().any(|flag| flag.starts_with("-o"));
        Self { flags, budget, limits, notes, storage, wants_no_optimisation }
    }

    /// If pan cannot be extended, its storage is left to the user's flags too.
    pub fn first_strategy(&self, search: &Search, can_extend: bool) -> Strategy {
        let best_source = match self.flags.simplify {
            _ if !can_extend => Source::Spin,
            Simplify::Never => Source::Extended,
            Simplify::Auto if self.wants_no_optimisation => Source::Extended,
            Simplify::Auto | Simplify::Always => Source::Simplified,
        };
        let source =
            if self.flags.simplify == Simplify::Always { best_source } else { Source::Spin };
        let is_left =
            !can_extend && matches!(self.storage, Storage::Whole | Storage::Collapsed { .. });
        let first =
            Strategy::first(self.limits, if is_left { Storage::Given } else { self.storage });
        Strategy { may_reduce: search.may_reduce, source, best_source, ..first }
    }
}

/// Removes the flags of pan's search on several cores, and gives the one that has asked for it.
fn take_several_cores(flags: &mut Flags) -> Option<String> {
    const ASKING: [&str; 3] = ["NCORE", "DUAL_CORE", "QUAD_CORE"];
    const TUNING: [&str; 8] = [
        "VMAX",
        "PMAX",
        "QMAX",
        "SET_SEG_SIZE",
        "SET_WQ_SIZE",
        "SEP_STATE",
        "USE_DISK",
        "FULL_TRAIL",
    ];
    let name = ASKING.into_iter().find(|name| flags.defines(name))?;
    let is_one_core = flags.number_of("NCORE") == Some(1);
    flags.take_macros(|name| ASKING.contains(&name) || TUNING.contains(&name));
    (!is_one_core && !flags.defines(name)).then(|| format!("-D{name}"))
}

/// The size of an automaton is taken out of the flags, as a strategy raises it if it is too small.
fn take_storage(flags: &mut Flags) -> Storage {
    let is_other = |(_, name): (bool, &str)| name != "MA" && is_listed(STORAGE_MACROS, name);
    if let Some(size) = flags.number_of("MA") {
        flags.take_macros(|name| name == "MA");
        Storage::Automaton(size)
    } else if flags.defines("BITSTATE") {
        let is_sized = ["-w", "-M", "-G"].into_iter().any(|flag| flags.has_pan(flag));
        if is_sized { Storage::Given } else { Storage::Bits }
    } else if flags.defines("COLLAPSE") {
        Storage::Collapsed { whole_states: 0 }
    } else if flags.macros().any(is_other) || flags.defines("MA") {
        Storage::Given
    } else {
        Storage::Whole
    }
}

/// With `-DSC`, `-m` is the part of the stack that is kept in memory, and no cap.
fn take_depth_cap(flags: &mut Flags) -> Option<u64> {
    let last = flags.pan.iter().rev().find_map(|flag| flag.strip_prefix("-m"))?;
    let cap =
        last.parse().ok().filter(|depth| *depth > MOST_DEPTH_AT_ONCE && !flags.defines("SC"))?;
    flags.pan.retain(|flag| !flag.starts_with("-m"));
    Some(cap)
}
