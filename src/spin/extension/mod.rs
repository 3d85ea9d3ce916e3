//! Extends pan for a long search.
//!
//! An extended pan takes memory for its stack only as it needs it, counts the values that each variable
//! takes, and can hunt. With a plan of `simplify`, it also reduces each state before it looks that up,
//! and keeps control where steps are joined. It still executes each statement of the model on the real
//! state. So its trail is one of the model as the user wrote it.
//!
//! `runtime.c` does all that. `hooks` has pan call it, and `description` tells it about one model.

mod description;
mod fields;
mod hooks;

use std::sync::OnceLock;

use super::strategy::{Source, Strategy};
use super::verifier::{Attempt, MODEL_FILE, Verifier, scratch_with};
use super::{Flags, Gauge, automata, formulas, pairing};
use crate::semantics::flow::Step;
use crate::simplify::{Cells, Plan, Rewrite};
use crate::trace::Listing;
use description::Description;
use fields::Fields;

const RUNTIME: &str = include_str!("runtime.c");
/// A compiler takes too long over a larger description.
const MOST_DESCRIPTION_BYTES: usize = 32 << 20;

pub(super) struct ExtendedPan {
    pub text: Vec<u8>,
    pub rewrites: Vec<Rewrite>,
}

/// The sources of one search, each made when the search or one of its hunts first needs it. The error
/// says why there is no such source.
pub(super) struct Extension<'a> {
    listing: &'a Listing,
    extended: OnceLock<Result<ExtendedPan, String>>,
    simplified: OnceLock<Result<ExtendedPan, String>>,
}

impl<'a> Extension<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        Self { listing, extended: OnceLock::new(), simplified: OnceLock::new() }
    }

    /// Spin must have translated the model in the folder of `verifier`.
    pub fn pan(&self, verifier: &Verifier<'_>, source: Source) -> &Result<ExtendedPan, String> {
        let is_simplified = source == Source::Simplified;
        let slot = if is_simplified { &self.simplified } else { &self.extended };
        slot.get_or_init(|| self.make(verifier, is_simplified))
    }

    pub fn rewrites(&self) -> Vec<Rewrite> {
        let made = self.simplified.get().and_then(|made| made.as_ref().ok());
        made.map(|pan| pan.rewrites.clone()).unwrap_or_default()
    }

    fn make(&self, verifier: &Verifier<'_>, is_simplified: bool) -> Result<ExtendedPan, String> {
        let model = Listing::read_model(&self.listing.text).map_err(|error| error.message)?;
        let read = |name| verifier.read(name).map_err(|outcome| outcome.message);
        let fields = Fields::read(&String::from_utf8_lossy(&read("pan.h")?));
        let mut description = Description::new(&model, &fields);
        let mut rewrites = Vec::new();
        if is_simplified {
            let plan = Plan::of(&model, verifier.search.watch(&model))?;
            let states = self.states(verifier, &plan, &fields)?;
            description.add_plan(&plan, &states);
            description.add_census(&model, &plan.cells);
            rewrites = plan.rewrites();
        } else {
            description.add_census(&model, &Cells::of(&model));
        }
        let description = description.finish();
        if description.len() > MOST_DESCRIPTION_BYTES {
            return Err("it has too many statements and variables".into());
        }
        let mut text = hooks::installed(read("pan.c")?).map_err(|outcome| outcome.message)?;
        text.extend_from_slice(RUNTIME.as_bytes());
        text.extend_from_slice(description.as_bytes());
        Ok(ExtendedPan { text, rewrites })
    }

    /// pan's number for each point of each process.
    fn states(
        &self,
        verifier: &Verifier<'_>,
        plan: &Plan<'_>,
        fields: &Fields,
    ) -> Result<Vec<Vec<u32>>, String> {
        let names = Vec::from_iter(fields.proctypes.iter().map(|proctype| proctype.name.clone()));
        let (automata, transitions) =
            self.unmerged_automata(verifier, &names).map_err(|outcome| outcome.message)?;
        let is_on_line =
            |step: Step<'_>, number| step.lines().iter().any(|line| line.number == number);
        let mut states = Vec::new();
        for flow in &plan.flows {
            let name = flow.process.process_name().unwrap_or_default();
            let number =
                fields.number_of(flow.process).ok_or_else(|| format!("pan lacks `{name}`"))?;
            let own = &transitions[automata[number].transitions.clone()];
            let differs = |how| format!("`weave` reads `{name}` otherwise than Spin does: {how}");
            states.push(pairing::states_of(flow, own, &is_on_line).map_err(differs)?);
        }
        Ok(states)
    }

    /// Merging changes no number of a state, but it hides the states between the merged steps.
    fn unmerged_automata(
        &self,
        verifier: &Verifier<'_>,
        proctypes: &[String],
    ) -> Attempt<(Vec<automata::Automaton>, Vec<automata::Transition>)> {
        let scratch = scratch_with(&formulas::without_slow_ones(self.listing, None))?;
        let flags = Flags { spin: vec!["-o3".into()], pan: Vec::new(), ..verifier.flags.clone() };
        let gauge = Gauge::default();
        let unmerged = Verifier {
            flags: &flags,
            gauge: &gauge,
            ..verifier.beside(scratch.path(), verifier.cancel)
        };
        unmerged.translate()?;
        unmerged.build(Strategy::QUICK)?;
        automata::read(&unmerged, proctypes, &unmerged.tables()?.lines_by_id())
    }
}

/// These are all the files that Spin's translation leaves for the compiler, and the model.
pub(super) const TRANSLATED_FILES: [&str; 7] =
    [MODEL_FILE, "pan.b", "pan.c", "pan.h", "pan.m", "pan.p", "pan.t"];
