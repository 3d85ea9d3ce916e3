//! What the searches of a goal leave unchecked, whatever they find.

use super::{Warning, Woven, statement_at};
use crate::aspect::{Property, WarningKind};
use crate::promela::{Kind, Node};
use crate::semantics::{LabelKind, claims};
use crate::spin::{Purpose, Search};
use crate::trace::Role;

/// More names than these would not fit a line.
const MOST_CLAIMS_NAMED: usize = 4;

fn is_for_progress(search: &Search) -> bool {
    search.property == Property::NonProgress || search.purpose == Some(Purpose::Progress)
}

pub(super) fn missing_progress_label(woven: Woven<'_>, search: &Search) -> Option<Warning> {
    if !is_for_progress(search) || woven.has_label(LabelKind::Progress) {
        return None;
    }
    let items = woven.aspects.modules.searches();
    let (_, item) = items.iter().find(|(item, _)| item.property == Property::NonProgress)?;
    let message =
        "the model has no `progress` label, so this search only asks whether each run ends";
    Some(Warning::new(
        WarningKind::NoProgressLabel,
        message.into(),
        statement_at(woven.sources(), *item),
    ))
}

fn named(what: &str, names: &[String]) -> Option<String> {
    let mut shown =
        Vec::from_iter(names.iter().take(MOST_CLAIMS_NAMED).map(|name| format!("`{name}`")));
    if names.len() > MOST_CLAIMS_NAMED {
        shown.push(format!("{} more", names.len() - MOST_CLAIMS_NAMED));
    }
    match names.len() {
        0 => None,
        1 => Some(format!("{what} {}", shown[0])),
        _ => Some(format!("{what}s {}", shown.join(" and "))),
    }
}

/// What a pass of `search` does not cover, and no other of `all` the searches of its goal either.
/// `has_premise` tells whether the formulas have assumptions.
pub fn unchecked(
    woven: Woven<'_>,
    search: &Search,
    all: &[Search],
    has_premise: bool,
) -> Vec<String> {
    let has = |property: Property, claim: Option<&str>| {
        all.iter().any(|own| own.property == property && own.claim.as_deref() == claim)
    };
    let mut gaps = Vec::new();
    let finds_deadlocks =
        |own: &Search| own.property == Property::Safety && own.claim.is_none() && !own.ignores_end;
    if !all.iter().any(finds_deadlocks) {
        gaps.push("deadlocks".to_owned());
    }
    let has_assertion =
        woven.listing.lines.iter().any(|line| matches!(line.role, Role::Assertion { .. }));
    if has_assertion && all.iter().all(|own| own.users_claim().is_some()) {
        gaps.push("assertions on runs that the claim does not follow".into());
    }

    let claims = claims(&woven.model.code);
    let mut unsearched = Vec::new();
    let mut half_searched = Vec::new();
    for (name, claim) in claims.iter().filter(|(name, _)| !has(Property::Acceptance, Some(name))) {
        if !has(Property::Safety, Some(name)) {
            unsearched.push(name.clone());
        } else if claim.needs_cycle() {
            half_searched.push(name.clone());
        }
    }
    gaps.extend(named("the claim", &unsearched));
    gaps.extend(named("cycles against the claim", &half_searched));
    if woven.listing.has_accept_label && !has(Property::Acceptance, None) {
        gaps.push("cycles through `accept` labels".into());
    }
    if !all.iter().any(is_for_progress) && woven.has_label(LabelKind::Progress) {
        gaps.push("non-progress cycles".into());
    }

    if search.is_fair {
        gaps.push("unfair runs".into());
    }
    let is_own_formula = |(name, claim): &(String, Node<'_>)| {
        claim.is(Kind::Ltl) && search.claim.as_ref() == Some(name)
    };
    if has_premise && (search.purpose.is_some() || claims.iter().any(is_own_formula)) {
        gaps.push("runs that break the assumptions".into());
    }
    gaps
}
