//! The searches that a woven model needs: those that its goal asks for, and one for each check of the
//! goal's that none of those decides.

use crate::aspect::{ModuleId, Modules, Property, SearchItem};
use crate::promela::{Code, Kind, Node};
use crate::semantics::LabelKind;
use crate::semantics::claims;
use crate::source::{Diagnostic, Diagnostics, Span};
use crate::spin::Search;

/// What a search has in common with the others of its item.
#[derive(Clone, Copy, Default)]
struct Assumptions {
    is_fair: bool,
    ignores_end: bool,
}

impl Assumptions {
    fn search(self, property: Property, claim: Option<&str>) -> Search {
        Search {
            claim: claim.map(str::to_owned),
            is_fair: self.is_fair && property != Property::Safety,
            ignores_end: self.ignores_end,
            ..Search::of(property)
        }
    }
}

struct SearchList<'a> {
    code: &'a Code,
    modules: &'a Modules,
    items: Vec<(&'a SearchItem, Span)>,
    claims: Vec<(String, Node<'a>)>,
    searches: Vec<Search>,
}

/// `None` if a `search` item cannot be followed, which is reported.
pub fn searches(
    code: &Code,
    modules: &Modules,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Search>> {
    let mut list = SearchList {
        code,
        modules,
        items: modules.searches(),
        claims: claims(code),
        searches: Vec::new(),
    };
    let mut asked = if list.items.is_empty() { list.usual() } else { Vec::new() };
    for &(item, span) in &list.items {
        asked.extend(diagnostics.keep(list.of_item(item).map_err(|error| error.at(span)))?);
    }
    for search in asked {
        list.add(search);
    }
    list.cover_claims(diagnostics);
    list.cover_statements();
    diagnostics.extend(list.half_checked_claim());
    Some(list.searches)
}

impl<'a> SearchList<'a> {
    fn add(&mut self, search: Search) {
        if !self.searches.contains(&search) {
            self.searches.push(search);
        }
    }

    fn has(&self, property: Property, claim: Option<&str>) -> bool {
        self.searches
            .iter()
            .any(|search| search.property == property && search.claim.as_deref() == claim)
    }

    /// The nodes of all that runs in a search without a claim.
    fn unclaimed_nodes(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let runs = |unit: &Node<'_>| unit.kind().is_process() && !unit.is(Kind::Never);
        self.code.root().children().filter(runs).flat_map(Node::subtree)
    }

    fn has_accept_label(&self) -> bool {
        self.unclaimed_nodes().any(|node| node.label_kind() == Some(LabelKind::Accept))
    }

    /// The aspect that brought a node into the model.
    fn author(&self, node: Node<'_>) -> Option<ModuleId> {
        node.spans().find_map(|span| self.modules.at(&self.code.store.sources, span))
    }

    /// A claim turns the search for deadlocks off, and may hide states from the assertions.
    fn usual(&self) -> Vec<Search> {
        let mut searches = vec![Search::of(Property::Safety)];
        if self.has_accept_label() {
            searches.push(Search::of(Property::Acceptance));
        }
        let under = |(name, _): &(String, _)| {
            Assumptions::default().search(Property::Acceptance, Some(name))
        };
        searches.extend(self.claims.iter().map(under));
        searches
    }

    fn of_item(&self, item: &SearchItem) -> Result<Vec<Search>, Diagnostic> {
        let assumptions = Assumptions { is_fair: item.is_fair, ignores_end: item.ignores_end };
        let names = self.claims.iter().map(|(name, _)| name);
        let chosen =
            names.clone().filter(|name| item.claim.as_ref().is_none_or(|wanted| wanted == *name));
        let claimed =
            Vec::from_iter(chosen.map(|name| assumptions.search(item.property, Some(name))));
        let unclaimed = assumptions.search(item.property, None);
        match (item.property, item.claim.as_deref().filter(|name| *name != "none")) {
            (Property::NonProgress, Some(_)) => {
                Err(Diagnostic::error("a search for non-progress cycles takes no claim"))
            }
            (Property::NonProgress, None) => Ok(vec![unclaimed]),
            (_, Some(name)) if claimed.is_empty() => {
                Err(Diagnostic::error(format!("the model has no claim `{name}`"))
                    .suggest(name, names))
            }
            (_, Some(_)) => Ok(claimed),
            (Property::Acceptance, None) if !self.has_accept_label() => {
                if claimed.is_empty() {
                    return Err(Diagnostic::error(
                        "there is no claim and no `accept` label, so this search would check nothing",
                    ));
                }
                Ok(claimed)
            }
            (_, None) => Ok([unclaimed].into_iter().chain(claimed).collect()),
        }
    }

    /// A search that is added assumes what all the goal's own searches assume.
    fn shared_assumptions(&self) -> Assumptions {
        let items = || self.items.iter().map(|(item, _)| item);
        let mut for_cycles = items().filter(|item| item.property != Property::Safety).peekable();
        Assumptions {
            is_fair: for_cycles.peek().is_some() && for_cycles.all(|item| item.is_fair),
            ignores_end: !self.items.is_empty() && items().all(|item| item.ignores_end),
        }
    }

    /// The item that chooses among claims that another of the user's files declares. Such a file is a
    /// collection, of which each goal checks a part.
    fn chooser(&self, author: ModuleId) -> Option<Span> {
        let sources = &self.code.store.sources;
        let chooses = |(item, span): &&(&SearchItem, Span)| {
            item.claim.is_some() && self.modules.at(sources, *span) != Some(author)
        };
        let (_, span) = self.items.iter().find(chooses)?;
        (!self.modules.is_built_in(author)).then_some(*span)
    }

    fn cover_claims(&mut self, diagnostics: &mut Diagnostics) {
        for (name, claim) in self.claims.clone() {
            let Some(author) = self.author(claim) else { continue };
            let is_searched = self.has(Property::Safety, Some(&name));
            if self.has(Property::Acceptance, Some(&name)) || (is_searched && !claim.needs_cycle())
            {
                continue;
            }
            match self.chooser(author).filter(|_| !is_searched) {
                Some(item) => {
                    let warning = Diagnostic::warning(format!(
                        "no search of this goal checks the claim `{name}`"
                    ));
                    diagnostics.push(warning.at(item).label(claim.site(), "declared here"));
                }
                None => {
                    self.add(self.shared_assumptions().search(Property::Acceptance, Some(&name)))
                }
            }
        }
    }

    fn cover_statements(&mut self) {
        let states = |is_check: &dyn Fn(Node<'_>) -> bool| {
            self.unclaimed_nodes().any(|node| is_check(node) && self.author(node).is_some())
        };
        let has_progress = states(&|node| node.label_kind() == Some(LabelKind::Progress));
        let has_accept = states(&|node| node.label_kind() == Some(LabelKind::Accept));
        let has_assertion =
            states(&|node| matches!(node.kind(), Kind::Assert | Kind::Trace | Kind::Notrace));
        if has_progress && !self.has(Property::NonProgress, None) {
            self.add(self.shared_assumptions().search(Property::NonProgress, None));
        }
        if has_accept && !self.has(Property::Acceptance, None) {
            self.add(self.shared_assumptions().search(Property::Acceptance, None));
        }
        // A deadlock is the end of all progress, and pan reports none in a search for cycles.
        if self
            .searches
            .iter()
            .any(|search| search.property == Property::NonProgress && !search.ignores_end)
        {
            self.add(Search::of(Property::Safety));
        }
        // A claim follows only the runs that may violate it.
        if has_assertion && self.searches.iter().all(|search| search.claim.is_some()) {
            self.add(Search { ignores_end: true, ..Search::of(Property::Safety) });
        }
    }

    fn half_checked_claim(&self) -> Option<Diagnostic> {
        let is_half_checked = |(name, claim): &(String, Node<'_>)| {
            claim.needs_cycle()
                && self.has(Property::Safety, Some(name))
                && !self.has(Property::Acceptance, Some(name))
        };
        if !self.claims.iter().any(is_half_checked) {
            return None;
        }
        let (_, span) = self.items.iter().find(|(item, _)| item.property == Property::Safety)?;
        let warning = Diagnostic::warning(
            "a safety search misses each violation of a claim that needs a cycle",
        );
        Some(
            warning.at(*span).note(
                "`search acceptance` checks claims in full, and `claim none` leaves them out",
            ),
        )
    }
}
