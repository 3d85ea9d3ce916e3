//! The searches that a woven model needs.

use crate::aspect::{Property, SearchItem};
use crate::promela::{Code, Kind, Node, sym};
use crate::semantics::LabelKind;
use crate::source::{Diagnostic, Diagnostics, Span};
use crate::spin::Search;

/// Each claim under the name that Spin gives it.
fn claims(code: &Code) -> Vec<(String, Node<'_>)> {
    let (mut nevers, mut formulas) = (0.., 0..);
    let named = |unit| {
        let number = match Node::kind(unit) {
            Kind::Never => nevers.next(),
            Kind::Ltl if unit.name().is_none() => formulas.next(),
            Kind::Ltl => Some(0),
            _ => None,
        }?;
        Some((
            if unit.name().is_some() {
                unit.name_text()
            } else {
                format!("{}_{number}", unit.kind().name())
            },
            unit,
        ))
    };
    code.root().children().filter_map(named).collect()
}

/// Whether the order of independent steps cannot matter to the model. Spin itself sees to `enabled`,
/// `pc_value`, `_last` and priorities.
fn suits_reduction(code: &Code) -> bool {
    let objects = |node: Node<'_>| {
        node.is(Kind::Provided) || (node.is(Kind::Remote) && node.operator() == sym::COLON)
    };
    code.pid_reader().is_none() && !code.root().subtree().any(objects)
}

/// Only a formula without the next-time operator is known to take no notice of stuttering.
fn claim_suits_reduction(claim: Node<'_>) -> bool {
    let is_next = |node: Node<'_>| {
        node.is(Kind::Unary)
            && matches!(node.code.store.symbols.bytes(node.keyword()), b"X" | b"next")
    };
    claim.is(Kind::Ltl) && !claim.subtree().any(is_next)
}

/// `None` if the `search` item cannot be followed, which is reported.
pub fn searches(
    code: &Code,
    item: Option<(&SearchItem, Span)>,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Search>> {
    let (all_claims, may_reduce) = (claims(code), suits_reduction(code));
    let mut processes =
        code.root().children().filter(|unit| unit.kind().is_process() && !unit.is(Kind::Never));
    let accepts = processes.any(|process| process.first_label(LabelKind::Accept).is_some());
    let (is_fair, ignores_end) =
        item.map_or((false, false), |(item, _)| (item.is_fair, item.ignores_end));
    let plain = |property| Search {
        property,
        claim: None,
        is_fair: is_fair && property != Property::Safety,
        ignores_end,
        may_reduce,
    };
    let under = |property, (name, claim): &(String, Node<'_>)| Search {
        claim: Some(name.clone()),
        may_reduce: may_reduce && claim_suits_reduction(*claim),
        ..plain(property)
    };
    let Some((SearchItem { property, claim, .. }, span)) = item else {
        // A claim turns the search for deadlocks off, and may hide states from the assertions.
        let unclaimed = std::iter::once(plain(Property::Safety))
            .chain(accepts.then(|| plain(Property::Acceptance)));
        return Some(
            unclaimed
                .chain(all_claims.iter().map(|claim| under(Property::Acceptance, claim)))
                .collect(),
        );
    };
    let refuse = |message: &str| Err(Diagnostic::error(message).at(span));
    let named = claim.as_deref().filter(|name| *name != "none");
    let claims: Vec<_> = all_claims
        .iter()
        .filter(|(name, _)| claim.as_ref().is_none_or(|wanted| wanted == name))
        .map(|claim| under(*property, claim))
        .collect();
    if *property == Property::Safety && !claims.is_empty() {
        let warning = Diagnostic::warning(
            "a safety search misses each violation of a claim that needs a cycle",
        );
        diagnostics.push(
            warning.at(span).note(
                "`search acceptance` checks claims in full, and `claim none` leaves them out",
            ),
        );
    }
    diagnostics.keep(match (property, named) {
        (Property::NonProgress, Some(_)) => {
            refuse("a search for non-progress cycles takes no claim")
        }
        (Property::NonProgress, None) => Ok(vec![plain(*property)]),
        (_, Some(name)) if claims.is_empty() => refuse(&format!("the model has no claim `{name}`"))
            .map_err(|error| error.suggest(name, all_claims.iter().map(|(name, _)| name))),
        (_, Some(_)) => Ok(claims),
        (Property::Acceptance, None) if !accepts && claims.is_empty() => {
            refuse("there is no claim and no `accept` label, so this search would check nothing")
        }
        (_, None) => Ok((accepts || *property == Property::Safety)
            .then(|| plain(*property))
            .into_iter()
            .chain(claims)
            .collect()),
    })
}
