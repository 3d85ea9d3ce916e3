//! What the user passes on to each tool, and what that does to a verdict.

use serde::{Deserialize, Serialize};

use super::Search;
use crate::aspect::Property;
use crate::source::Diagnostic;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flags {
    pub spin: Vec<String>,
    pub compiler: Vec<String>,
    pub pan: Vec<String>,
}

impl Flags {
    /// Spin gets a preprocessed text, and the searches are chosen by the claims in it.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.spin.iter().try_for_each(|flag| {
            let instead = match flag.get(..2) {
                Some("-D" | "-U" | "-E" | "-P") => {
                    "`weave` preprocesses the model, and takes `-D`, `-U` and `-I` itself"
                }
                Some("-f" | "-F" | "-N") => "put the claim into a goal: `declare {# ltl { … } #}`",
                _ => return Ok(()),
            };
            Err(Diagnostic::error(format!("`{flag}` cannot be passed on to Spin")).note(instead))
        })
    }

    /// pan reads only the first letter of these flags.
    pub(super) fn has_pan(&self, start: &str) -> bool {
        self.pan.iter().any(|flag| flag.starts_with(start))
    }

    /// Why this search proves less than its name says, even if it finds nothing.
    pub(super) fn blind_spot(&self, search: &Search) -> Option<&'static str> {
        let defines = |name| self.compiler.iter().any(|flag| flag.contains(name));
        let (is_safety, is_claimed) = (search.property == Property::Safety, search.claim.is_some());
        let spots = [
            (self.has_pan("-A"), "`-A` turns the assertions off, also those of claims"),
            (
                self.has_pan("-E") && !search.ignores_end && !is_claimed,
                "`-E` turns the deadlock check off; a goal asks for that by `search safety ignore-end`",
            ),
            (
                self.has_pan("-f") && !search.is_fair,
                "`-f` leaves unfair cycles out; a goal asks for that by `search acceptance fair`",
            ),
            (defines("NOBOUNDCHECK"), "`-DNOBOUNDCHECK` turns the check of indices off"),
            (defines("XUSAFE"), "`-DXUSAFE` turns the check of `xr` and `xs` off"),
            (defines("NOSTUTTER") && is_claimed, "`-DNOSTUTTER` hides runs that end from a claim"),
            (defines("L_BOUND") && !is_safety, "`-DL_BOUND` finds only short cycles"),
        ];
        spots.into_iter().find_map(|(applies, why)| applies.then_some(why))
    }
}
