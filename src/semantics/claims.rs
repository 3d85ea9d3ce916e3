//! The formulas and never claims of a model.

use super::LabelKind;
use crate::promela::{Code, Kind, Node, sym};

/// Each claim under the name that Spin gives it. Those without a name are numbered from 0: the
/// formulas among themselves, and the never claims among all never claims.
pub fn claims(code: &Code) -> Vec<(String, Node<'_>)> {
    let mut named = Vec::new();
    let mut nevers = 0;
    let mut unnamed_formulas = 0;
    for unit in code.root().children() {
        let name = match unit.kind() {
            Kind::Never | Kind::Ltl if unit.name().is_some() => unit.name_text(),
            Kind::Never => format!("never_{nevers}"),
            Kind::Ltl => format!("ltl_{unnamed_formulas}"),
            _ => continue,
        };
        nevers += usize::from(unit.is(Kind::Never));
        unnamed_formulas += usize::from(unit.is(Kind::Ltl) && unit.name().is_none());
        named.push((name, unit));
    }
    named
}

impl Node<'_> {
    /// The `c` of `never NAME { do :: assert(c) od }`, if `ltl NAME { [] (c) }` says the same. A formula takes no
    /// test of a channel, and reads `->` in its own way.
    pub fn asserted_invariant(self) -> Option<Self> {
        let only = |mut parts: Vec<Self>, kind| {
            parts.pop().filter(|part| parts.is_empty() && part.is(kind))
        };
        let watch = only(self.steps().collect(), Kind::Do)?;
        let option = only(watch.options().collect(), Kind::Option)?;
        let assertion = only(option.steps().collect(), Kind::Assert)?;
        let is_foreign = |node: Self| match node.kind() {
            Kind::Function => {
                matches!(node.keyword(), sym::FULL | sym::NFULL | sym::EMPTY | sym::NEMPTY)
            }
            kind => matches!(kind, Kind::Label | Kind::CExpr | Kind::Conditional),
        };
        let fits = self.is(Kind::Never) && self.name().is_some() && !self.subtree().any(is_foreign);
        assertion.subject().filter(|_| fits)
    }

    /// Whether a violation of this claim may need a cycle.
    pub fn needs_cycle(self) -> bool {
        self.is(Kind::Ltl) || self.first_label(LabelKind::Accept).is_some()
    }
}
