//! Goes down the advised parts of the model, and of `around` advice. Each kind of construct has a type
//! of its own, which holds only what its rules need, and which calls the [`Walker`] for what is inside.
//!
//! The way down is `units`, `processes`, `sequences`, `steps`, `around`, and then
//! [`Walker::construct`], which picks the rules for the kind of statement.

mod around;
mod blocks;
mod choices;
mod counters;
mod loops;
mod processes;
mod sequences;
mod steps;
mod units;
mod unless;

use super::advice::AdviceCode;
use super::facts::Facts;
use super::index::AdviceIndex;
use super::inherited::{Enclosure, Inherited};
use super::join::{Detours, Fusion, SecondCopies};
use super::labels::LabelCopies;
use super::replacements::Replacements;
use super::reporter::Reporter;
use crate::promela::{Kind, Node};
use crate::weaving::declared::Declared;
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::spell::Speller;

/// Connects the rules of the constructs. It has no rule and no state of its own.
pub struct Walker<'p, 'a> {
    pub declared: &'a Declared<'a>,
    pub index: &'p AdviceIndex<'a>,
    pub facts: &'p Facts<'a>,
    pub names: &'p FreshNames<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub labels: &'p LabelCopies<'p, 'a>,
    pub detours: &'p Detours<'p, 'a>,
    pub fusion: &'p Fusion<'p, 'a>,
    pub second_copies: &'p SecondCopies,
    pub replacements: &'p Replacements<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Walker<'_, 'a> {
    pub fn model(&self, out: &mut Speller<'a>, root: Node<'a>) {
        let Self { declared, index, fusion, replacements, reporter, .. } = *self;
        units::Units { walker: self, declared, index, fusion, replacements, reporter }
            .model(out, root);
    }

    fn sequence(
        &self,
        out: &mut Speller<'a>,
        steps: Vec<Occurrence<'a>>,
        inherited: Inherited<'a>,
    ) {
        let Self { index, facts, replacements, .. } = *self;
        sequences::Sequences { walker: self, index, facts, replacements }
            .sequence(out, steps, inherited);
    }

    /// Writes a statement itself, without its labels and its own advice.
    fn construct(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        inherited: Inherited<'a>,
    ) {
        match statement.node.kind() {
            Kind::Block | Kind::Call => self.blocks().braces(out, statement, inherited),
            Kind::Macro | Kind::Pair => self.sequence(out, statement.steps(), inherited),
            Kind::Atomic => {
                self.blocks().braces(out, statement, inherited.inside(Enclosure::Atomic));
            }
            Kind::DStep => self.blocks().d_step(out, statement, inherited),
            Kind::If => self.choices().choice(out, statement, &inherited),
            Kind::Do => self.loops().repetition(out, statement, inherited),
            Kind::For => self.counters().for_loop(out, statement, inherited),
            Kind::Select => self.counters().select(out, statement, inherited),
            Kind::Unless => self.unless().unless(out, statement, inherited),
            _ => self.fusion.simple_statement(out, statement, inherited),
        }
    }

    fn processes(&self) -> processes::Processes<'_, 'a> {
        let Self { declared, index, facts, names, advice, replacements, reporter, .. } = *self;
        let walker = self;
        processes::Processes {
            walker,
            declared,
            index,
            facts,
            names,
            advice,
            replacements,
            reporter,
        }
    }

    fn steps(&self) -> steps::Steps<'_, 'a> {
        let Self { index, names, advice, labels, detours, reporter, .. } = *self;
        steps::Steps { walker: self, index, names, advice, labels, detours, reporter }
    }

    fn around(&self) -> around::Around<'_, 'a> {
        let Self { index, fusion, replacements, reporter, .. } = *self;
        around::Around { walker: self, index, fusion, replacements, reporter }
    }

    fn blocks(&self) -> blocks::Blocks<'_, 'a> {
        let Self { index, advice, fusion, .. } = *self;
        blocks::Blocks { walker: self, index, advice, fusion }
    }

    fn choices(&self) -> choices::Choices<'_, 'a> {
        let Self { index, replacements, reporter, .. } = *self;
        choices::Choices { walker: self, index, replacements, reporter }
    }

    fn loops(&self) -> loops::Loops<'_, 'a> {
        let Self { index, names, labels, second_copies, reporter, .. } = *self;
        loops::Loops { walker: self, index, names, labels, second_copies, reporter }
    }

    fn counters(&self) -> counters::Counters<'_, 'a> {
        let Self { index, facts, names, fusion, reporter, .. } = *self;
        counters::Counters { walker: self, index, facts, names, fusion, reporter }
    }

    fn unless(&self) -> unless::Unless<'_, 'a> {
        let Self { index, advice, labels, detours, fusion, reporter, .. } = *self;
        unless::Unless { walker: self, index, advice, labels, detours, fusion, reporter }
    }
}
