//! Changes the source of pan that Spin has written, where no flag gives what a search needs.

use std::fs;

use memchr::memmem;

use super::arithmetic::{self, Checker};
use super::tables::Tables;
use super::verifier::{Attempt, Verifier, no_scratch};
use super::{Outcome, Reason, Verdict};

/// A change of a text that must stand exactly once in its file.
pub(super) struct Patch {
    pub file: &'static str,
    pub old: &'static str,
    pub new: &'static str,
    /// What the old text is, for the message if it is not found.
    pub what: &'static str,
}

/// When the process whose turn it is cannot move, pan tries the others again, starting at `From`. But it
/// does not restore `From` when it backs up. After a deeper state with fewer processes, or inside an
/// `atomic`, it leaves some out and so misses fair cycles.
const RESTORING_FROM: [Patch; 3] = [
    Patch {
        file: "pan.h",
        old: "short o_To;",
        new: "short o_From; short o_To;",
        what: "the fields of its stack",
    },
    Patch {
        file: "pan.c",
        old: "trpt->o_To = To; trpt->o_m",
        new: "trpt->o_From = From; trpt->o_To = To; trpt->o_m",
        what: "the saving of a state",
    },
    Patch {
        file: "pan.c",
        old: "To = trpt->o_To; _m",
        new: "From = trpt->o_From; To = trpt->o_To; _m",
        what: "the restoring of a state",
    },
];

/// When all processes block under fairness, pan takes an empty step. Its frame keeps the marks of whatever state
/// was there before, so that pan can take a state for accepting, or for one of progress, that is not.
const CLEARING_MARKS: [Patch; 1] = [Patch {
    file: "pan.c",
    old: "trpt->o_pm |= 128 |",
    new: "trpt->o_pm &= ~(2|4); trpt->o_pm |= 128 |",
    what: "the empty step of fairness",
}];

/// At an error of a `trace` or `notrace`, pan writes one frame of its stack too many into the trail. If the
/// search has been deeper before, that holds a step of another run. A frame without a transition is left out.
const ENDING_AT_THE_EVENT: [Patch; 2] = [
    Patch {
        file: "pan.c",
        old: "uerror(\"event_trace error (all",
        new: "\n#ifndef BFS\n(trpt+1)->o_t = 0;\n#endif\nuerror(\"event_trace error (all",
        what: "the error of a `notrace`",
    },
    Patch {
        file: "pan.c",
        old: "uerror(\"event_trace error (no",
        new: "\n#ifndef BFS\n(trpt+1)->o_t = 0;\n#endif\nuerror(\"event_trace error (no",
        what: "the error of a `trace`",
    },
];

/// The outcome for a Spin that writes another pan than the one that is known.
pub(super) fn unfit(what: &str) -> Box<Outcome> {
    let message =
        format!("the `pan.c` of this Spin does not fit: it is not known where it has {what}");
    let mut outcome = Outcome::new(Verdict::Error, Reason::Pan, message);
    outcome.notes.push("this is known to work with Spin 6.5.2".into());
    outcome.into()
}

impl Patch {
    /// A search that goes on after a bad index takes 0 for it, as Spin's simulation does. So it overwrites
    /// no memory of pan's.
    pub const HARMLESS_BAD_INDEX: Self = Self {
        file: "pan.c",
        old: "\t\ta1, a2, a3);\n\treturn x;",
        new: "a1, a2, a3);\nreturn x >= 0 && x < y ? x : 0;",
        what: "the check of an index",
    };

    pub fn apply(&self, text: &mut Vec<u8>) -> Attempt<()> {
        let found = Vec::from_iter(memmem::find_iter(text, self.old));
        let [start] = found[..] else { return Err(unfit(self.what)) };
        text.splice(start..start + self.old.len(), self.new.bytes());
        Ok(())
    }
}

impl Verifier<'_> {
    pub(super) fn read(&self, name: &str) -> Attempt<Vec<u8>> {
        fs::read(self.scratch.join(name)).map_err(no_scratch)
    }

    pub(super) fn write(&self, name: &str, text: &[u8]) -> Attempt<()> {
        fs::write(self.scratch.join(name), text).map_err(no_scratch)
    }

    pub(super) fn apply(&self, patches: &[Patch]) -> Attempt<()> {
        for of_one_file in patches.chunk_by(|left, right| left.file == right.file) {
            let name = of_one_file[0].file;
            let mut text = self.read(name)?;
            for patch in of_one_file {
                patch.apply(&mut text)?;
            }
            self.write(name, &text)?;
        }
        Ok(())
    }

    pub(super) fn tables(&self) -> Attempt<Tables> {
        Tables::read(&self.read("pan.c")?, &self.read("pan.t")?).ok_or_else(|| unfit("its lines"))
    }

    pub(super) fn patch(&self, listing: &[u8]) -> Attempt<()> {
        if self.search.is_fair {
            self.apply(&RESTORING_FROM)?;
            self.apply(&CLEARING_MARKS)?;
        }
        if memmem::find(listing, b"trace").is_some() {
            self.apply(&ENDING_AT_THE_EVENT)?;
        }
        let shared_lines = &self.search.corrections.shared_lines;
        let may_fail = arithmetic::may_fail(listing);
        if shared_lines.is_empty() && !may_fail {
            return Ok(());
        }
        let tables = self.tables()?;
        if !shared_lines.is_empty() {
            let corrected = tables.with_shared_lines(&self.read("pan.t")?, shared_lines);
            self.write("pan.t", &corrected.ok_or_else(|| unfit("its transitions"))?)?;
        }
        if may_fail {
            self.check_arithmetic(&tables, listing)?;
        }
        Ok(())
    }

    fn check_arithmetic(&self, tables: &Tables, listing: &[u8]) -> Attempt<()> {
        let no_arithmetic = || unfit("the arithmetic of the model");
        for (name, first, last) in arithmetic::REGIONS {
            let text = self.read(name)?;
            // A model without `provided` has no function for it.
            let Some(start) = memmem::find(&text, first.as_bytes()) else { continue };
            let end =
                start + memmem::find(&text[start..], last.as_bytes()).ok_or_else(no_arithmetic)?;
            let mut checked = text[..start].to_vec();
            Checker::new(tables, listing)
                .ok_or_else(no_arithmetic)?
                .write(&text[start..end], &mut checked);
            checked.extend_from_slice(&text[end..]);
            self.write(name, &checked)?;
        }
        self.write("pan.c", &[arithmetic::DEFINITIONS.as_bytes(), &self.read("pan.c")?].concat())
    }
}
