//! The formulas and never claims of a model.

use super::LabelKind;
use crate::promela::{Code, Kind, Node};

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
    /// Whether a violation of this claim may need a cycle.
    pub fn needs_cycle(self) -> bool {
        self.is(Kind::Ltl) || self.first_label(LabelKind::Accept).is_some()
    }
}
