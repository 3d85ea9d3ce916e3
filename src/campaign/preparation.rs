//! From a model and its aspects to the texts that Spin gets, and the searches of each.
//!
//! Most searches of a goal share one woven model. That of a `reachable` item has its own, with probes. So
//! does a search for non-progress cycles under assumptions, with a formula in place of pan's own claim.

use std::path::Path;
use std::rc::Rc;

use super::{Subject, corrections, reachable, searches, subject};
use crate::aspect::{PROGRESS_CLAIM, Property, REACHABLE_CLAIM, Reachable};
use crate::disk::Disk;
use crate::inputs::{Matched, Session};
use crate::lint;
use crate::promela::Kind;
use crate::semantics::{Model, claims};
use crate::source::{Diagnostic, Loader};
use crate::spin::{Purpose, Search};
use crate::suite::ClaimPlace;
use crate::trace::{Line, Listing, files_of};
use crate::vacuity::{self, Review, Scrutiny};
use crate::weaving::Variant;

/// A woven model and its searches.
pub(super) struct Prepared {
    pub subject: Subject,
    pub searches: Vec<(Search, Review)>,
    /// This is its tree, if advice has landed inside a macro call. A diff of its text may be hard to read then.
    pub with_opened_macro: Option<Rc<Model>>,
}

impl Prepared {
    /// Keeps the searches of the claim that starts at this place.
    pub fn keep_only_claim(&mut self, disk: &Disk, place: &ClaimPlace) {
        let is_there = |line: &&Line| {
            line.statement.line == place.line
                && disk.identity(Path::new(&line.statement.file)) == disk.identity(&place.file)
        };
        let mut names = Vec::from_iter(
            self.subject.listing.lines.iter().filter(is_there).filter_map(Line::claim_name),
        );
        names.dedup();
        let wanted = names.get(place.earlier).copied();
        self.searches.retain(|(search, _)| wanted.is_some() && search.users_claim() == wanted);
    }
}

/// A woven model that still has its tree.
struct Parsed {
    subject: Subject,
    model: Rc<Model>,
    searches: Vec<Search>,
    opens_macro: bool,
}

/// The first is the model that `weave` itself would write.
pub(super) fn prepare(
    session: &mut Session,
    matched: &Matched,
    variant: Option<Variant>,
    scrutiny: Scrutiny,
) -> Option<Vec<Prepared>> {
    let mut plain = weave(session, matched, variant)?;
    plain.searches =
        searches(&plain.model.code, &matched.aspects.modules, &mut session.diagnostics)?;
    let has_premise = !matched.aspects.assumptions.is_empty();
    let mut for_progress = None;
    if has_premise {
        // pan would take the model's `accept` labels for those of the formula.
        let has_accept_label = plain.subject.listing.has_accept_label;
        let moves =
            |search: &mut Search| search.property == Property::NonProgress && !has_accept_label;
        let moved = Vec::from_iter(plain.searches.extract_if(.., moves));
        session.diagnostics.extend(without_premise(&plain, matched, !moved.is_empty()));
        if !moved.is_empty() {
            for_progress = Some(with_progress_claim(session, matched, variant, moved)?);
        }
    }

    let mut checking = Vec::from_iter([plain].into_iter().chain(for_progress));
    for Parsed { subject, model, searches, .. } in &mut checking {
        corrections::correct(model, &subject.listing, searches);
    }
    // A variant is meant to change what runs, and what matters.
    let scrutiny = variant.is_none().then_some(scrutiny);
    let mut prepared = with_reviews(checking, matched, session.is_one_of_many, scrutiny);
    for (index, item) in matched.aspects.reachables.iter().enumerate() {
        prepared.push(with_probes(session, matched, variant, index + 1, item)?);
    }
    Some(prepared)
}

fn weave(session: &mut Session, matched: &Matched, variant: Option<Variant>) -> Option<Parsed> {
    let (woven, model) = session.weave_and_judge(matched, variant, lint::Purpose::Searching)?;
    let model_files = files_of(&matched.model.code);
    let listing = Listing::of(&model, &model_files);
    let c_folder = matched.c_folder(&model);
    let digests = subject::digests(&model, &listing, &session.disk);
    let subject = Subject { woven: woven.text, listing, model_files, c_folder, digests };
    Some(Parsed { subject, model, searches: Vec::new(), opens_macro: woven.opens_macro })
}

/// Warns of each search that cannot have the assumptions as its premise, and of assumptions that no search has.
fn without_premise(plain: &Parsed, matched: &Matched, has_progress_claim: bool) -> Vec<Diagnostic> {
    let aspects = &matched.aspects;
    let own =
        aspects.assumptions.iter().find(|template| !aspects.modules.is_built_in(template.module));
    let Some(assumption) = own.or(aspects.assumptions.first()) else { return Vec::new() };
    let claims = claims(&plain.model.code);
    let mut has_formula = has_progress_claim;
    let mut warnings = Vec::new();
    for search in &plain.searches {
        let claim = claims.iter().find(|(name, _)| search.claim.as_ref() == Some(name));
        // The fairness of the library's faults rules out cycles only.
        let is_affected = match claim {
            Some((_, claim)) if claim.is(Kind::Ltl) => {
                has_formula = true;
                false
            }
            Some((_, claim)) => own.is_some() || claim.needs_cycle(),
            None => search.property != Property::Safety,
        };
        if is_affected {
            let warning =
                Diagnostic::warning(format!("this is no premise of the search `{search}`"));
            let note =
                "only an `ltl` can have one, so a failure may be of a run that is ruled out here";
            warnings.push(warning.at(assumption.span).note(note));
        }
    }
    if own.is_some() && !has_formula && warnings.is_empty() {
        let warning =
            Diagnostic::warning("this assumption has no effect, as the goal checks no `ltl`");
        warnings.push(warning.at(assumption.span));
    }
    warnings
}

fn with_progress_claim(
    session: &mut Session,
    matched: &Matched,
    variant: Option<Variant>,
    searches: Vec<Search>,
) -> Option<Parsed> {
    // The warnings of this weave would be the known ones, or about a formula that the user has not written.
    let known = std::mem::take(&mut session.diagnostics);
    let matched = session.rematch(matched, matched.aspects.with_progress_claim());
    let parsed = weave(session, &matched, variant);
    let own = std::mem::replace(&mut session.diagnostics, known);
    if parsed.is_none() {
        session.diagnostics.extend(own.list().iter().cloned());
    }
    let under_claim = |search| Search {
        property: Property::Acceptance,
        claim: Some(PROGRESS_CLAIM.into()),
        purpose: Some(Purpose::Progress),
        ..search
    };
    let searches = searches.into_iter().map(under_claim).collect();
    Some(Parsed { searches, ..parsed? })
}

/// Without `scrutiny`, a review has only what its search leaves unchecked.
fn with_reviews(
    checking: Vec<Parsed>,
    matched: &Matched,
    is_listed: bool,
    scrutiny: Option<Scrutiny>,
) -> Vec<Prepared> {
    let aspects = &*matched.aspects;
    let has_premise = !aspects.assumptions.is_empty();
    let all = Vec::from_iter(checking.iter().flat_map(|parsed| parsed.searches.clone()));
    // One search looks at the statements. One without a claim has all runs.
    let recording = all.iter().find(|search| search.claim.is_none()).or(all.first());
    let mut prepared = Vec::new();
    for Parsed { subject, model, searches, opens_macro } in checking {
        let woven = vacuity::Woven { model: &model, listing: &subject.listing, aspects, is_listed };
        let mut reviewed = Vec::new();
        for search in searches {
            let mut review = Review::default();
            if let Some(scrutiny) = scrutiny {
                review = Review::of_search(woven, &search, has_premise, scrutiny);
                if recording == Some(&search) {
                    review.add_statements(woven, scrutiny);
                }
            }
            review.unchecked = vacuity::unchecked(woven, &search, &all, has_premise);
            reviewed.push((search, review));
        }
        prepared.push(Prepared {
            subject,
            searches: reviewed,
            with_opened_macro: opens_macro.then_some(model),
        });
    }
    prepared
}

fn with_probes(
    session: &mut Session,
    matched: &Matched,
    variant: Option<Variant>,
    number: usize,
    item: &Reachable,
) -> Option<Prepared> {
    let probed = session.rematch(matched, matched.aspects.with_probes(item));
    let Parsed { mut subject, model, .. } = weave(session, &probed, variant)?;
    let purpose = Purpose::Reachable {
        number,
        item: vacuity::statement_at(&session.store.sources, item.item),
        probes: reachable::probes(&model, &subject.listing, item),
    };
    let mut search = Search {
        claim: item.pointcut.is_none().then(|| REACHABLE_CLAIM.into()),
        ignores_end: true,
        purpose: Some(purpose),
        ..Search::of(Property::Safety)
    };
    corrections::correct(&model, &subject.listing, std::slice::from_mut(&mut search));
    let turned = reachable::turn_probes(&mut subject.listing, &search);
    session.diagnostics.keep(turned.map_err(|error| error.at(item.item)))?;
    Some(Prepared { subject, searches: vec![(search, Review::default())], with_opened_macro: None })
}
