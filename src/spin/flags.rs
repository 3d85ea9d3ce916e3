//! What the user passes on to each tool, and what that does to a verdict.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::translation::Translation;
use super::{Search, Simplify, Wanted};
use crate::aspect::Property;
use crate::source::Diagnostic;

/// Spin's flags that only print, tune the verifier, or choose a meaning for the language. A number
/// may follow.
const SOUND_FOR_SPIN: &str = "-a -B -b -c -g -h -J -l -M -m -n -O -o -p -q -r -s -T -v -w -X -Y";

/// pan's switches for sizes, storage, the order of the search and what it prints. pan's report tells
/// if one of them loses states, or leaves cycles out. [`Flags::known_blind_spot`] has the models and
/// searches for which one of them is not sound.
///
/// These are left out on purpose. `P_RAND` skips processes when it returns from an atomic or reduced
/// step. `NIBIS` skips local steps that it takes for done. `TRIX` stores other states than the plain
/// search, and misjudges cycles. `BFS_PAR` leaves a check of messages out.
const SOUND_FOR_COMPILER: &str = "\
    MEMLIM MEMCNT VECTORSZ NFAIR VMAX PMAX QMAX SET_SEG_SIZE SET_WQ_SIZE \
    COLLAPSE COLLAPSE2 COLLAPSE3 COLLAPSE4 SEPQS JOINPROCS MA NOCOMP SC SPACE MURMUR NO_RESIZE \
    NO_HC NO_FAST_C NOFAIR NOREDUCE XUSAFE CTL REACH \
    BFS BFS_DISK BFS_LIMIT BFS_DSK_LIMIT BFS_MAXPROCS NCORE DUAL_CORE QUAD_CORE SEP_STATE \
    USE_DISK FULL_TRAIL REVERSE P_REVERSE T_REVERSE T_RAND RANDOMIZE PERMUTED \
    CHECK DEBUG VERBOSE FREQ PEG PRINTF PUTPID SDUMP SVDUMP VAR_RANGES";

/// pan's own flags of that kind. A number may follow.
///
/// `-p_permute`, its like and `-rhash` skip processes as `P_RAND` does, and `-i_reverse` and `-P1` give
/// the processes other pids.
const SOUND_FOR_PAN: &str = "\
    -a -b -c -E -e -f -G -h -hash -I -i -J -k -l -M -m -n -P0 -p -p_normal -Q -q -RS -T -u -v -w \
    -X -x -Y -z";

/// How pan's sound flags start that end in a name: of the stack file, the claim, and the trail.
const NAMING_FOR_PAN: [&str; 3] = ["-F", "-N", "-t"];

pub(super) fn is_listed(list: &str, flag: &str) -> bool {
    let stem = flag.trim_end_matches(|c: char| c.is_ascii_digit());
    list.split(' ').any(|listed| listed == flag || listed == stem)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flags {
    pub spin: Vec<String>,
    pub compiler: Vec<String>,
    pub pan: Vec<String>,
    #[serde(default)]
    pub simplify: Simplify,
    /// With this, each search only hunts, for this long.
    #[serde(default)]
    pub hunt: Option<Duration>,
    #[serde(default, skip_serializing_if = "Wanted::is_only_the_first")]
    pub wanted: Wanted,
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
    pub(super) fn macros(&self) -> impl Iterator<Item = (bool, &str)> {
        let mut words = self.compiler.iter().flat_map(|flag| flag.split(','));
        std::iter::from_fn(move || {
            let flag = words.find(|word| word.starts_with("-D") || word.starts_with("-U"))?;
            let text = if flag.len() == 2 { words.next()? } else { &flag[2..] };
            Some((flag.starts_with("-D"), text.split(['=', '(']).next()?))
        })
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.macros().any(|found| found == (true, name))
    }

    /// Why this search proves less than its name says, even if it finds nothing. Spin has translated
    /// the model in `folder`.
    pub(super) fn blind_spot(
        &self,
        search: &Search,
        is_reduced: bool,
        folder: &Path,
    ) -> Option<String> {
        let model = Translation { folder };
        if let Some(why) = self.known_blind_spot(search, is_reduced, &model) {
            return Some(why.to_owned());
        }
        let flag = self.doubtful(search, &model)?;
        Some(format!("`{flag}` is not known to leave the search whole"))
    }

    fn known_blind_spot(
        &self,
        search: &Search,
        is_reduced: bool,
        model: &Translation<'_>,
    ) -> Option<&'static str> {
        let defines = |name| self.defines(name);
        let is_safety = search.property == Property::Safety;
        let is_claimed = search.claim.is_some();
        // Only the reduction rests on `xr` and `xs`, so only then does pan check them.
        let trusts_channel_claims = || is_reduced && model.has_channel_claims();
        let is_multi_core = ["NCORE", "DUAL_CORE", "QUAD_CORE"].into_iter().any(defines);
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
            (
                defines("XUSAFE") && trusts_channel_claims(),
                "`-DXUSAFE` turns the check of `xr` and `xs` off",
            ),
            (defines("NOSTUTTER") && is_claimed, "`-DNOSTUTTER` hides runs that end from a claim"),
            (defines("L_BOUND") && !is_safety, "`-DL_BOUND` finds only short cycles"),
            (defines("BFS") && is_claimed, "`-DBFS` hides runs that end from a claim"),
            (
                defines("BFS") && model.has_rendezvous(),
                "`-DBFS` misses deadlocks and timeouts in a model with a rendezvous",
            ),
            (
                defines("BFS") && trusts_channel_claims(),
                "`-DBFS` turns the check of `xr` and `xs` off; add `-DNOREDUCE`",
            ),
            // It stores the states inside an atomic step too, and without a mark.
            (
                defines("BFS") && model.has_interruptible_atomic(),
                "`-DBFS` can miss what happens while a process waits inside `atomic`",
            ),
            (
                (defines("REVERSE") || defines("P_REVERSE")) && search.is_fair,
                "a search in the reverse order of processes misses fair cycles",
            ),
            (
                is_multi_core && (is_claimed || !is_safety),
                "a search on several cores is not known to find each violation of a claim, or each cycle",
            ),
        ];
        spots.into_iter().find_map(|(applies, why)| applies.then_some(why))
    }

    fn doubtful(&self, search: &Search, model: &Translation<'_>) -> Option<String> {
        let is_sound = |name: &str| match name {
            "SAFETY" | "L_BOUND" => search.property == Property::Safety,
            "NP" => search.property == Property::NonProgress,
            "NOCLAIM" | "NOSTUTTER" => search.claim.is_none(),
            _ => SOUND_FOR_COMPILER.split(' ').any(|sound| sound == name),
        };
        let for_spin = self.spin.iter().find(|flag| !is_listed(SOUND_FOR_SPIN, flag));
        // A word without a dash is the name of a claim.
        let for_pan = self.pan.iter().filter(|flag| flag.starts_with('-')).find(|flag| {
            !is_listed(SOUND_FOR_PAN, flag)
                && !NAMING_FOR_PAN.iter().any(|start| flag.starts_with(start))
        });
        let for_arithmetic = self.compiler.iter().find(|flag| {
            ["-fno-wrapv", "-fstrict-overflow", "-fno-sanitize="]
                .iter()
                .any(|start| flag.starts_with(start))
        });
        for_spin.or(for_pan).or(for_arithmetic).cloned().or_else(|| {
            let (is_defined, name) = self.macros().find(|&(is_defined, name)| {
                !(is_defined && is_sound(name)) && model.has_switch(name)
            })?;
            Some(format!("-{}{name}", if is_defined { 'D' } else { 'U' }))
        })
    }
}
