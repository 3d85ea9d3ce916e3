//! Listings that ask another question of the same model. Each line keeps its number and its steps.

use super::{Formula, Listing};
use crate::promela::{Kind, Node};
use crate::semantics::claims;
use crate::weaving::negated;

fn line_of(node: Node<'_>) -> u32 {
    node.code.preprocessed.flat.line(node.lexemes()[0].own.start).number
}

impl Listing {
    /// The assertions on the lines `probes` fail where they held, and no other assertion can fail.
    pub fn with_only_probes(&self, probes: &[u32]) -> Option<Self> {
        let model = Self::read_model(&self.text).ok()?;
        let mut edits = Vec::new();
        for assertion in model.code.root().subtree_of(&[Kind::Assert]) {
            let condition = assertion.subject()?;
            // A condition that is not evaluated stays, so that Spin keeps the same variables.
            let text = if probes.contains(&line_of(assertion)) {
                format!("assert({})", negated(condition))
            } else {
                format!("assert(1 || ({}))", condition.text())
            };
            edits.push((assertion.bytes(), text));
        }
        Some(Self { text: model.code.edited(&mut edits), ..self.clone() })
    }

    /// The `ltl` of this name has another formula.
    pub fn with_formula(&self, name: &str, formula: &str) -> Option<Self> {
        let is_named = |(own, _): &(String, Node<'_>)| own == name;
        let model = Self::read_model(&self.text).ok()?;
        let (_, old) = claims(&model.code).into_iter().find(is_named)?;
        let text = model.code.edited(&mut [(old.subject()?.bytes(), formula.to_owned())]);

        let model = Self::read_model(&text).ok()?;
        let (_, new) = claims(&model.code).into_iter().find(is_named)?;
        let mut formulas = self.formulas.clone();
        formulas.retain(|formula| formula.name != name);
        formulas.extend(Formula::of(name, new));
        Some(Self { text, formulas, ..self.clone() })
    }
}
