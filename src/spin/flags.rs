//! What the user passes on to each tool, and what that does to a verdict.

use serde::{Deserialize, Serialize};

use super::Search;
use crate::aspect::Property;
use crate::source::Diagnostic;

/// How Spin's flags start that only print, tune the verifier, or choose a meaning for the language.
const SOUND_FOR_SPIN: &str = "-a -B -b -c -g -h -J -l -M -m -n -O -o -p -q -r -s -T -v -w -X -Y";

/// pan's switches for sizes, storage, the order of the search and what it prints. pan's report tells
/// if one of them loses states, or leaves cycles out.
const SOUND_FOR_PAN: &str = "\
    MEMLIM MEMCNT VECTORSZ NFAIR VMAX PMAX QMAX SET_SEG_SIZE SET_WQ_SIZE \
    COLLAPSE COLLAPSE2 COLLAPSE3 COLLAPSE4 SEPQS JOINPROCS MA TRIX NOCOMP SC SPACE MURMUR NO_RESIZE \
    NO_HC NO_FAST_C NOFAIR NOREDUCE CTL NIBIS REACH \
    BFS BFS_DISK BFS_LIMIT BFS_DSK_LIMIT BFS_PAR BFS_MAXPROCS NCORE DUAL_CORE QUAD_CORE SEP_STATE \
    USE_DISK FULL_TRAIL REVERSE P_REVERSE T_REVERSE P_RAND T_RAND RANDOMIZE PERMUTED \
    CHECK DEBUG VERBOSE FREQ PEG PRINTF PUTPID SDUMP SVDUMP VAR_RANGES";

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

    /// The macros that the compiler is told to define (`true`) or undefine.
    fn macros(&self) -> impl Iterator<Item = (bool, &str)> {
        let mut words = self.compiler.iter().flat_map(|flag| flag.split(','));
        std::iter::from_fn(move || {
            let flag = words.find(|word| word.starts_with("-D") || word.starts_with("-U"))?;
            let text = if flag.len() == 2 { words.next()? } else { &flag[2..] };
            Some((flag.starts_with("-D"), text.split(['=', '(']).next()?))
        })
    }

    /// Why this search proves less than its name says, even if it finds nothing. `is_switch` tells
    /// pan's own macros from those of embedded C.
    pub(super) fn blind_spot(
        &self,
        search: &Search,
        is_switch: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let known = self.known_blind_spot(search).map(str::to_owned);
        known.or_else(|| {
            let flag = self.doubtful(search, is_switch)?;
            Some(format!("`{flag}` is not known to leave the search whole"))
        })
    }

    fn known_blind_spot(&self, search: &Search) -> Option<&'static str> {
        let defines = |name| self.macros().any(|found| found == (true, name));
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

    fn doubtful(&self, search: &Search, is_switch: impl Fn(&str) -> bool) -> Option<String> {
        let is_sound = |name: &str| match name {
            "SAFETY" | "L_BOUND" => search.property == Property::Safety,
            "NP" => search.property == Property::NonProgress,
            "NOCLAIM" | "NOSTUTTER" => search.claim.is_none(),
            _ => SOUND_FOR_PAN.split(' ').any(|sound| sound == name),
        };
        let for_spin = self
            .spin
            .iter()
            .find(|flag| !SOUND_FOR_SPIN.split(' ').any(|start| flag.starts_with(start)));
        let for_arithmetic = self.compiler.iter().find(|flag| {
            ["-fno-wrapv", "-fstrict-overflow", "-fno-sanitize="]
                .iter()
                .any(|start| flag.starts_with(start))
        });
        for_spin.or(for_arithmetic).cloned().or_else(|| {
            let (is_defined, name) = self
                .macros()
                .find(|&(is_defined, name)| !(is_defined && is_sound(name)) && is_switch(name))?;
            Some(format!("-{}{name}", if is_defined { 'D' } else { 'U' }))
        })
    }
}
