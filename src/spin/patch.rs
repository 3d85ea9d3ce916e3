//! Changes the source of pan that Spin has written, where no flag gives what a search needs.

use std::fs;

use memchr::memmem;

use super::arithmetic::{self, Checker};
use super::search::{Attempt, Verifier, no_scratch};
use super::tables::Tables;
use super::{Outcome, Verdict};

fn unfit() -> Box<Outcome> {
    let message = "the `pan.c` of this Spin does not fit: its table of transitions cannot be read";
    let mut outcome = Outcome::new(Verdict::Error, "pan", message);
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
            self.check_arithmetic(&tables)?;
        }
        Ok(())
    }

    fn check_arithmetic(&self, tables: &Tables) -> Attempt<()> {
        for (name, first, last) in arithmetic::REGIONS {
            let text = self.read(name)?;
            // A model without `provided` has no function for it.
            let Some(start) = memmem::find(&text, first.as_bytes()) else { continue };
            let end = start + memmem::find(&text[start..], last.as_bytes()).ok_or_else(unfit)?;
            let mut checked = text[..start].to_vec();
            Checker::new(tables).ok_or_else(unfit)?.write(&text[start..end], &mut checked);
            checked.extend_from_slice(&text[end..]);
            self.write(name, &checked)?;
        }
        self.write("pan.c", &[arithmetic::DEFINITIONS.as_bytes(), &self.read("pan.c")?].concat())
    }
}
