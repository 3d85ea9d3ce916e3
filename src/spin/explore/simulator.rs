//! A pan that takes the steps that it is told to, and so needs no state graph.
//!
//! It keeps nothing between two scripts. Each starts at the initial state, as a million steps take
//! less than a second.

use rustc_hash::FxHashMap;

use super::program::Program;
use super::script::{Listener, Order, Script, Told};
use super::{Automata, Request, hooks};
use crate::promela::{Kind, sym};
use crate::spin::patch::Patch;
use crate::spin::strategy::Strategy;
use crate::spin::verifier::Attempt;
use crate::spin::{Outcome, Reason, Trail, Verdict};
use crate::trace::Listing;

const DRIVER: &str = include_str!("driver.c");
const SCRIPT_FILE: &str = "script";
/// It stores no state, and needs only a few frames of pan's stack.
const STRATEGY: Strategy =
    Strategy { depth: 10, table_bits: 10, vector: Some(1 << 20), ..Strategy::QUICK };
const DRIVING: [Patch; 1] = [Patch {
    file: "pan.c",
    old: "new_state();\t/* start 1st DFS */",
    new: "{ void wv_drive(void); wv_drive(); }",
    what: "the start of its search",
}];

pub struct Simulator<'a> {
    program: Program<'a>,
    has_claim: bool,
    /// This has the index of each transition by its proctype, the point that it leaves, and its id.
    transitions: FxHashMap<[u32; 3], usize>,
}

impl<'a> Simulator<'a> {
    /// `text` is preprocessed. Its claims are left out, even for a trail that `has_claim`.
    pub fn build(request: Request<'a>, text: &[u8], has_claim: bool) -> Attempt<(Self, Automata)> {
        let text = adapted(text, request.c_folder.is_some(), has_claim);
        let program = Program::translate(request, &text)?;
        let automata = program.build(STRATEGY, |verifier, layout| {
            verifier.patch(&text)?;
            verifier.apply(&DRIVING)?;
            hooks::install(verifier, layout, DRIVER)
        })?;
        Ok((Self { transitions: automata.indices(), program, has_claim }, automata))
    }

    /// Gives `listen` all that the driver tells. The result tells whether it has followed each order.
    pub fn run(&self, script: &Script, listen: &mut dyn FnMut(Told<'_>)) -> Attempt<bool> {
        let verifier = self.program.verifier();
        verifier.write(SCRIPT_FILE, script.0.as_bytes())?;
        let mut listener = Listener::new(&self.transitions, self.has_claim);
        let status = verifier.run(verifier.pan(STRATEGY), &mut |line| {
            if let Some(told) = listener.read(line) {
                listen(told);
            }
        })?;
        listener.has_followed_all.ok_or_else(|| {
            let status = status.map(|status| status.to_string()).unwrap_or_default();
            let why = Some(listener.complaint).filter(|complaint| !complaint.is_empty());
            let message = format!("pan could not take these steps: {}", why.unwrap_or(status));
            Outcome::new(Verdict::Error, Reason::Crash, message).into()
        })
    }

    /// The orders that follow a trail of the same model.
    pub fn orders(&self, trail: &Trail) -> Attempt<Vec<Order>> {
        let mut ends = FxHashMap::default();
        if trail.is_merged {
            // The present pan is built, and does not need its source any more.
            let verifier = self.program.merging_verifier();
            verifier.translate()?;
            ends = verifier.tables()?.ends_by_id();
        }
        let order = |&(pid, id): &(u32, u32)| Order { pid, id, end: ends.get(&id).copied() };
        Ok(trail.steps.iter().map(order).collect())
    }
}

/// A `hidden` variable becomes part of the state, so that it can be shown and put back. That cannot be
/// done beside embedded C, which has another name for it then. And `_nr_pr` counts a claim, as in pan.
fn adapted(text: &[u8], has_c: bool, has_claim: bool) -> Vec<u8> {
    let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    let (shows_hidden, counts_claim) = (has("hidden") && !has_c, has("_nr_pr") && has_claim);
    let Some(Ok(model)) = (shows_hidden || counts_claim).then(|| Listing::read_model(text)) else {
        return text.to_vec();
    };
    let mut edits = Vec::new();
    for node in model.code.root().subtree_of(&[Kind::Declaration, Kind::Var]) {
        let word = node.lexemes()[0].own.range();
        match node.keyword() {
            sym::HIDDEN if shows_hidden => edits.push((word, String::new())),
            sym::PROCESS_COUNT if counts_claim => edits.push((word, "(_nr_pr + 1)".into())),
            _ => {}
        }
    }
    model.code.edited(&mut edits)
}
