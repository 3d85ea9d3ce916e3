//! What is woven for one search alone, so that the other searches of the goal do not pay for it.

use super::pointcut::{OPERATORS, Pattern};
use super::{
    Advice, Aspects, Construct, Modifiers, ModuleId, Pointcut, Selector, Template, Timing,
};
use crate::source::Span;

pub const REACHABLE_CLAIM: &str = "weave_reachable";
pub const PROGRESS_CLAIM: &str = "weave_progress";

/// A `reachable` item. It has a pointcut, a condition, or both.
#[derive(Clone)]
pub struct Reachable {
    pub item: Span,
    pub module: ModuleId,
    pub pointcut: Option<Pointcut>,
    pub condition: Option<Template>,
}

impl Reachable {
    fn advice(&self, timing: Timing, pointcut: Pointcut) -> Advice {
        let code = match &self.condition {
            Some(condition) => condition.between("assert(", ")"),
            None => Template::implied("assert(1)", self.item, self.module),
        };
        let is_atomic = timing == Timing::Before;
        let modifiers = Modifiers { is_atomic, is_each: false, is_optional: true };
        Advice { timing, modifiers, head: self.item, pointcut, code }
    }

    /// Nothing can share a step with a rendezvous send. But to know that one has run, a step after it will do,
    /// unless the sender can be stopped. Then the weaver refuses it.
    fn all_advice(&self, pointcut: &Pointcut) -> Vec<Advice> {
        if self.condition.is_some() {
            return vec![self.advice(Timing::Before, pointcut.clone())];
        }
        let of = |selector| Pointcut { span: pointcut.span, selector };
        let send = Selector::Channel { channel: None, operators: &OPERATORS[..2], message: None };
        let rendezvous = Selector::Construct(Construct::Rendezvous, None);
        let text = "/model[not(has-preemption())]//send".into();
        let unstoppable = Selector::XPath(Pattern { text, span: pointcut.span });
        let handshake = of(Selector::All(vec![of(send), of(rendezvous), of(unstoppable)]));
        let other = of(Selector::Not(handshake.clone().into()));
        vec![
            self.advice(Timing::Before, of(Selector::All(vec![pointcut.clone(), other]))),
            self.advice(Timing::After, of(Selector::All(vec![pointcut.clone(), handshake]))),
        ]
    }
}

impl Aspects {
    /// These aspects and the *probes* of a `reachable` item: an `assert` of its condition wherever that is
    /// to be read. The search then turns each round, so that it fails where the condition holds.
    pub fn with_probes(&self, reachable: &Reachable) -> Self {
        let mut aspects = self.clone();
        match (&reachable.pointcut, &reachable.condition) {
            (Some(pointcut), _) => aspects.advice.extend(reachable.all_advice(pointcut)),
            (None, Some(condition)) => {
                let claim = condition.between("never weave_reachable { do :: assert(", ") od }");
                aspects.globals.push(claim);
            }
            (None, None) => {}
        }
        aspects
    }

    /// These aspects and a formula which says that there is no non-progress cycle. Unlike pan's own search
    /// for those, a formula can have the assumptions as its premise.
    pub fn with_progress_claim(&self) -> Self {
        let mut aspects = self.clone();
        if let Some(Template { span, module, .. }) = self.assumptions.first() {
            let claim = Template::implied("ltl weave_progress { [] <> !np_ }", *span, *module);
            aspects.globals.push(claim);
        }
        aspects
    }
}
