//! Decides where each advice goes, and has `spell` write that down. `docs/weaving.md` states the rules.
//!
//! Advice is placed in one of three ways. *Plain* advice is a step of its own beside the statement.
//! A *head* runs in one step with a guard, once that is taken; a *tail* in one step with a last
//! statement. For example, advice `A` before an `if` that starts an option heads each of its guards:
//!
//! ```text
//! do :: if :: g1; s1                :: g2; s2                fi od
//! do :: if :: atomic { g1; A }; s1  :: atomic { g2; A }; s2  fi od
//! ```
//!
//! `walk` goes down the advised parts of the model and hands heads and tails down, in an
//! [`inherited::Inherited`], to the simple statements that start and end each block. `join` then makes
//! one step of such a statement and its advice. The other modules here each answer one kind of question
//! for those two.

mod advice;
mod facts;
mod index;
mod inherited;
mod join;
mod labels;
mod removals;
mod replacements;
mod reporter;
mod walk;

use super::declared::Declared;
use super::occurrence::Occurrence;
use super::parser::AdviceParser;
use super::pieces::Piece;
use super::selection::Use;
use super::spell::Speller;
use super::spell::labels::tell_namesakes_apart;
use crate::promela::{Code, Kind, Node};
use crate::semantics::Rendezvous;
use crate::source::Diagnostics;
use advice::AdviceCode;
use facts::Facts;
use index::AdviceIndex;
use join::{Detours, Fusion, Handshakes, SecondCopies};
use labels::LabelCopies;
use removals::Removals;
use replacements::Replacements;
use reporter::Reporter;
use walk::Walker;

pub fn plan<'a>(
    parser: AdviceParser<'a>,
    declared: &'a Declared<'a>,
    uses: Vec<Use<'a>>,
    diagnostics: &mut Diagnostics,
) -> Vec<Piece<'a>> {
    let model = &**parser.job.model;
    let snippets = parser.snippets;
    let names = &*parser.names.clone();
    let facts = &Facts::new(model, declared, parser.redeclared.clone());
    let reporter = &Reporter::new(facts, std::mem::take(diagnostics));
    let advice = &AdviceCode::new(parser, facts, names, reporter);
    let index = &index_of(&model.code, uses, facts, advice);
    if let Some((earlier, later)) = index.overlap() {
        let reason = format!("it overlaps `{}`, which has advice too", earlier.point.summary());
        reporter.refuse(later, later.point, &reason, "select fewer, or make variants with `each`");
        *diagnostics = reporter.take_diagnostics();
        return Vec::new();
    }
    for &process in declared.locals.keys().chain(declared.clauses.keys()) {
        index.touch(model.code.node(process));
    }
    let labels = &LabelCopies::new(&model.code, snippets, names, reporter);
    let removals = &Removals::new(index, reporter);
    let detours = &Detours::new(names, advice, reporter);
    let handshakes = Handshakes { facts, names, advice, labels, detours, reporter };
    let second_copies = &SecondCopies::default();
    let fusion = &Fusion { facts, advice, labels, detours, handshakes, second_copies, reporter };
    let walker = Walker {
        declared,
        index,
        facts,
        names,
        advice,
        labels,
        detours,
        fusion,
        second_copies,
        replacements: &Replacements::new(index, advice, removals, reporter),
        reporter,
    };

    let mut out = Speller::new(&model.code);
    walker.model(&mut out, model.code.root());
    removals.check(model);
    labels.widen_remote_references(&mut out);
    tell_namesakes_apart(&mut out, model, names, |process| {
        index.is_touched(&Occurrence::in_model(process))
    });
    *diagnostics = reporter.take_diagnostics();
    out.into_pieces()
}

fn index_of<'a>(
    model: &Code,
    uses: Vec<Use<'a>>,
    facts: &Facts<'a>,
    advice: &AdviceCode<'_, 'a>,
) -> AdviceIndex<'a> {
    let mut index = AdviceIndex::new(model);
    for mut usage in uses {
        // A rendezvous send changes nothing, and cannot share its step.
        if usage.follows_changes() && usage.point.is(Kind::Send) {
            match facts.rendezvous(&Occurrence::in_model(usage.point)) {
                Rendezvous::Always => continue,
                Rendezvous::Sometimes => usage.stands_apart = true,
                Rendezvous::Never => {}
            }
        }
        index.add(usage);
        // Labels are copied for the remote references of all advice, so all of it must be parsed first.
        let may_be_new_text = usage.number == 1
            || usage.advice.modifiers.is_each
            || usage.advice.code.mentions().next().is_some();
        if may_be_new_text && usage.point.process().is_some() {
            advice.snippet(usage);
        }
    }
    index
}

fn is_jump(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Goto | Kind::Break)
}

fn is_labelled(node: Node<'_>) -> bool {
    node.labels().next().is_some()
}

/// Whether it is `xr` or `xs`, which stands among the statements and takes no step.
fn is_channel_claim(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Xr | Kind::Xs)
}

fn is_indivisible(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Atomic | Kind::DStep)
}
