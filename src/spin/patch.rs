//! Changes the source of pan that Spin has written, where no flag gives what a search needs.

use std::fs;

use memchr::memmem;

use super::arithmetic::{self, Checker};
use super::tables::Tables;
use super::verifier::{Attempt, Verifier, no_scratch};
use super::{Outcome, Reason, Verdict};

/// A file, a text that it has once, and what is put in front of that.
const RESTORING_FROM: [(&str, &str, &str); 3] = [
    ("pan.h", "short o_To;", "short o_From; "),
    ("pan.c", "trpt->o_To = To; trpt->o_m", "trpt->o_From = From; "),
    ("pan.c", "To = trpt->o_To; _m", "From = trpt->o_From; "),
];

fn unfit() -> Box<Outcome> {
    let message = "the `pan.c` of this Spin does not fit, so it cannot be corrected";
    let mut outcome = Outcome::new(Verdict::Error, Reason::Pan, message);
    outcome.notes.push("this model is known to be checked rightly with Spin 6.5.2".into());
    outcome.into()
}

impl Verifier<'_> {
    fn read(&self, name: &str) -> Attempt<Vec<u8>> {
        fs::read(self.scratch.join(name)).map_err(no_scratch)
    }

    fn write(&self, name: &str, text: &[u8]) -> Attempt<()> {
        fs::write(self.scratch.join(name), text).map_err(no_scratch)
    }

    pub(super) fn tables(&self) -> Attempt<Tables> {
        Tables::read(&self.read("pan.c")?, &self.read("pan.t")?).ok_or_else(unfit)
    }

    pub(super) fn patch(&self, listing: &[u8]) -> Attempt<()> {
        if self.search.is_fair {
            self.mend_fairness()?;
        }
        let shared_lines = &self.search.corrections.shared_lines;
        let may_fail = arithmetic::may_fail(listing);
        if shared_lines.is_empty() && !may_fail {
            return Ok(());
        }
        let tables = self.tables()?;
        if !shared_lines.is_empty() {
            let corrected = tables.with_shared_lines(&self.read("pan.t")?, shared_lines);
            self.write("pan.t", &corrected.ok_or_else(unfit)?)?;
        }
        if may_fail {
            self.check_arithmetic(&tables, listing)?;
        }
        Ok(())
    }

    /// When the process whose turn it is cannot move, pan tries the others again, starting at `From`. But it
    /// does not restore `From` when it backs up. After a deeper state with fewer processes, or inside an
    /// `atomic`, it leaves some out and so misses fair cycles.
    fn mend_fairness(&self) -> Attempt<()> {
        for (name, statement, addition) in RESTORING_FROM {
            let text = self.read(name)?;
            let found = Vec::from_iter(memmem::find_iter(&text, statement.as_bytes()));
            let [start] = found[..] else { return Err(unfit()) };
            self.write(name, &[&text[..start], addition.as_bytes(), &text[start..]].concat())?;
        }
        Ok(())
    }

    fn check_arithmetic(&self, tables: &Tables, listing: &[u8]) -> Attempt<()> {
        for (name, first, last) in arithmetic::REGIONS {
            let text = self.read(name)?;
            // A model without `provided` has no function for it.
            let Some(start) = memmem::find(&text, first.as_bytes()) else { continue };
            let end = start + memmem::find(&text[start..], last.as_bytes()).ok_or_else(unfit)?;
            let mut checked = text[..start].to_vec();
            Checker::new(tables, listing).ok_or_else(unfit)?.write(&text[start..end], &mut checked);
            checked.extend_from_slice(&text[end..]);
            self.write(name, &checked)?;
        }
        self.write("pan.c", &[arithmetic::DEFINITIONS.as_bytes(), &self.read("pan.c")?].concat())
    }
}
