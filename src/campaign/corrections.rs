//! Tells each search which of Spin's optimisations it can have, and warns those who run Spin themselves.

use rustc_hash::FxHashSet;

use crate::semantics::{Hazard, Model, Remedy, Watch, claims, hazards};
use crate::source::Diagnostic;
use crate::spin::Search;
use crate::trace::Listing;

/// More places than these would bury the verdict.
const MOST_NAMED: usize = 3;

pub fn correct(model: &Model, listing: &Listing, searches: &mut [Search]) {
    let claims = claims(&model.code);
    let claim_of = |search: &Search| {
        claims.iter().find(|(name, _)| search.claim.as_ref() == Some(name)).map(|(_, claim)| *claim)
    };
    let watches = Vec::from_iter(searches.iter().map(|search| search.watch(model)));
    let suits_reduction = model.suits_reduction();
    for (search, mut hazards) in searches.iter_mut().zip(hazards(model, &watches)) {
        let counts_steps = claim_of(search).is_some_and(|claim| !claim.ignores_stuttering());
        let forbids_reduction = hazards.iter().any(|hazard| hazard.remedy == Remedy::NoReduction);
        search.may_reduce = suits_reduction && !counts_steps && !forbids_reduction;
        hazards.retain(|hazard| search.may_reduce || !matches!(hazard.remedy, Remedy::Share(_)));
        let flags = hazards
            .iter()
            .map(|hazard| &hazard.remedy)
            .chain(counts_steps.then_some(&Remedy::NoMerging));
        let corrections = &mut search.corrections;
        corrections.spin_flags = spin_flags(flags);
        corrections.shared_lines = shared_lines(model, listing, &hazards);
        corrections.notes = notes(&hazards);
    }
}

/// Finds the shared lines of a stored search anew. The release that stored it may have had another
/// listing, and to share the wrong lines would hide failures.
pub fn renumber(model: &Model, listing: &Listing, search: &mut Search) {
    if !search.corrections.shared_lines.is_empty() {
        // The stored notes name the user's files, which the woven text alone does not.
        let notes = std::mem::take(&mut search.corrections.notes);
        correct(model, listing, std::slice::from_mut(search));
        search.corrections.notes = notes;
    }
}

fn spin_flags<'r>(remedies: impl Iterator<Item = &'r Remedy>) -> Vec<String> {
    let mut flags = Vec::from_iter(remedies.filter_map(Remedy::spin_flag).map(str::to_owned));
    flags.sort();
    flags.dedup();
    flags
}

/// All statements of a line of the source are shared if one is, in each call of an inline.
fn shared_lines(model: &Model, listing: &Listing, hazards: &[Hazard<'_>]) -> Vec<u32> {
    let mut places = FxHashSet::default();
    for hazard in hazards {
        let Remedy::Share(lines) = &hazard.remedy else { continue };
        places.extend(
            lines.iter().map(|line| (model.code.store.marked_name(line.file), line.number)),
        );
    }
    if places.is_empty() {
        return Vec::new();
    }
    let shared = listing
        .numbered()
        .filter(|(_, line)| places.contains(&(line.statement.file.clone(), line.statement.line)));
    shared.map(|(number, _)| number).collect()
}

fn notes(hazards: &[Hazard<'_>]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut told = FxHashSet::default();
    let mut shared = 0;
    for hazard in hazards {
        let done = match &hazard.remedy {
            Remedy::Share(_) => "it was searched as global".to_owned(),
            Remedy::NoReduction => "the reduction was turned off".to_owned(),
            remedy => format!("`spin {}` was used", remedy.spin_flag().unwrap_or_default()),
        };
        let place = hazard.node.code.store.sources.position(hazard.span());
        let note = format!("{}:{}: {}; {done}", place.file, place.line, hazard.cause);
        let is_share = matches!(hazard.remedy, Remedy::Share(_));
        // One place is reason enough for a flag.
        if !told.insert(if is_share { note.clone() } else { done }) {
            continue;
        }
        shared += usize::from(is_share);
        if !is_share || shared <= MOST_NAMED {
            notes.push(note);
        }
    }
    if shared > MOST_NAMED {
        let more = shared - MOST_NAMED;
        notes.push(format!("more steps that Spin takes for local were searched as global: {more}"));
    }
    notes
}

/// The one warning of plain weaving, with all the flags that the model needs.
pub fn warning(model: &Model) -> Option<Diagnostic> {
    let hazards = hazards(model, &[Watch::Everything]).pop()?;
    if hazards.is_empty() {
        return None;
    }
    let mut warning = Diagnostic::warning("Spin's optimisations can hide a failure of this model");
    let mut places = FxHashSet::default();
    let distinct = hazards.iter().filter(|hazard| places.insert(hazard.span().start));
    for hazard in distinct.take(MOST_NAMED) {
        warning = warning.label(hazard.span(), &hazard.cause);
    }
    let mut steps = Vec::new();
    let flags = spin_flags(hazards.iter().map(|hazard| &hazard.remedy));
    if !flags.is_empty() {
        steps.push(format!("run `spin {} -a`", flags.join(" ")));
    }
    if hazards.iter().any(|hazard| hazard.remedy.spin_flag().is_none()) {
        steps.push("compile `pan.c` with `-DNOREDUCE`".into());
    }
    Some(warning.note(format!("{}; `weave check` needs no flags", steps.join(" and "))))
}

#[cfg(test)]
mod tests {
    use super::{Listing, Search, renumber};
    use crate::aspect::Property;

    #[test]
    fn the_shared_lines_of_another_listing_are_found_anew() {
        let text = "byte turn;\nactive proctype Scheduler() { turn = 1 }\n\
            active proctype Worker() { bool ready[2];\nassert(ready[turn])\n}";
        let model = Listing::read_model(text.as_bytes()).unwrap();
        let listing = Listing::of(&model, &[]);
        let mut search = Search::of(Property::Safety);
        search.corrections.shared_lines = vec![1];
        renumber(&model, &listing, &mut search);
        let shared = search.corrections.shared_lines.iter();
        let texts = Vec::from_iter(shared.map(|line| &listing.line(*line).unwrap().statement.text));
        assert_eq!(texts, ["assert(ready[turn])"]);
    }
}
