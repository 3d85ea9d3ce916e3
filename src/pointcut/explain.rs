//! Why a pointcut matches nothing.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::compile::shape;
use super::subject::Subject;
use super::{Selection, compile, select};
use crate::aspect::{Construct, Pattern, Pointcut, Selector};
use crate::promela::{Kind, Node};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Span, nearest};

/// Each costs a pass over the tree.
const MOST_TRIALS: usize = 32;
const MOST_NAMES: usize = 8;

/// Adds to `diagnostic` which operand of `pointcut` is empty, and what the model has instead.
pub fn explain_empty(model: &Rc<Model>, pointcut: &Pointcut, diagnostic: Diagnostic) -> Diagnostic {
    let mut explainer = Explainer { model, diagnostic, trials: 0 };
    explainer.explain(pointcut);
    explainer.diagnostic
}

struct Explainer<'a> {
    model: &'a Rc<Model>,
    diagnostic: Diagnostic,
    trials: usize,
}

fn listed(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(|name| format!("`{name:.60}`")).collect();
    let more =
        names.len().checked_sub(MOST_NAMES + 1).map(|more| format!(" and {} more", more + 1));
    shown.join(", ") + &more.unwrap_or_default()
}

impl Explainer<'_> {
    /// `None` once there have been too many trials.
    fn try_out(&mut self, selector: Selector) -> Option<Selection> {
        self.trials += 1;
        (self.trials <= MOST_TRIALS).then_some(())?;
        let ignored = &mut Diagnostics::default();
        let query = compile(&Pointcut { span: Span::default(), selector }, ignored)?;
        select(self.model, &Default::default(), &[&query], ignored).pop()?
    }

    fn label(&mut self, span: Span, text: String) {
        match self
            .diagnostic
            .labels
            .iter_mut()
            .find(|(known, label)| *known == span && label.is_empty())
        {
            Some((_, label)) => *label = text,
            None => self.diagnostic.labels.push((span, text)),
        }
    }

    fn explain(&mut self, Pointcut { span, selector }: &Pointcut) -> Option<()> {
        match selector {
            Selector::Construct(construct, Some(pattern)) => {
                let all = self.try_out(Selector::Construct(*construct, None))?;
                self.name_others(*span, pattern, &all, |node| match construct {
                    Construct::Label => node.labels().map(Node::name_text).collect(),
                    _ => shape(*construct).1.names(node),
                });
                self.point_to_other_call(*construct, Some(pattern));
            }
            Selector::Channel { channel, operators, message }
                if channel.is_some() || message.is_some() =>
            {
                let with = |channel| Selector::Channel { channel, operators, message: None };
                let on_channel = self.try_out(with(channel.clone()))?;
                let (pattern, subject, all) = match message {
                    Some(message) if channel.is_none() || !on_channel.is_empty() => {
                        (message, Subject::Message, on_channel)
                    }
                    _ => (channel.as_ref()?, Subject::Channel, self.try_out(with(None))?),
                };
                let model = self.model;
                self.name_others(*span, pattern, &all, |node| {
                    let operations = std::iter::once(node)
                        .filter(|node| matches!(node.kind(), Kind::Send | Kind::Receive));
                    let names = |operation: Node<'_>| {
                        let mut names = subject.names(operation);
                        if subject == Subject::Channel
                            && let Some(channel) = operation.subject()
                            && let Some(decl) = model.names().resolve(channel)
                        {
                            names.extend(
                                model
                                    .channels()
                                    .declarations(decl)
                                    .into_iter()
                                    .map(Node::name_text),
                            );
                        }
                        names
                    };
                    operations.chain(node.parts(Kind::Poll)).flat_map(names).collect()
                });
            }
            Selector::All(operands) => {
                self.operands(operands, "no join point is in all of them")?
            }
            Selector::Any(operands) => {
                operands.iter().try_for_each(|operand| self.explain(operand))?
            }
            Selector::Contains(outer, inner) => {
                self.operands([&**outer, inner], "none of the first holds one of the second")?
            }
            Selector::Inside(outer) => {
                self.operands([&**outer], "no join point is inside one of them")?
            }
            Selector::WithoutScoped(inner) => {
                self.operands([&**inner], "all of them are scoped")?
            }
            Selector::GuardedBy(guard) => {
                self.operands([&**guard], "none of them is the guard of an option")?
            }
            Selector::Lines(..) => self.label(*span, "no statement starts there".into()),
            Selector::Construct(construct, None) => {
                self.label(*span, "the model has none".into());
                self.point_to_other_call(*construct, None);
            }
            Selector::Channel { .. } => self.label(*span, "the model has none".into()),
            Selector::Pair(first, second) => {
                self.operands([&**first, second], "none of the second follows one of the first")?
            }
            Selector::Not(_)
            | Selector::XPath(_)
            | Selector::MayAffect(_)
            | Selector::MayStartFalse(_)
            | Selector::Given(_) => self.label(*span, "this gives no join point".into()),
        }
        Some(())
    }

    /// The calls of inlines and of macros look alike.
    fn point_to_other_call(&mut self, asked: Construct, pattern: Option<&Pattern>) {
        let (other, name, what) = match asked {
            Construct::Call => (Construct::Macro, "macro", "a macro"),
            Construct::Macro => (Construct::Call, "call", "an inline"),
            _ => return,
        };
        let found = self.try_out(Selector::Construct(other, pattern.cloned()));
        if found.is_some_and(|found| !found.is_empty()) {
            let argument =
                pattern.map(|pattern| format!("\"{}\"", pattern.text)).unwrap_or_default();
            self.diagnostic.notes.push(format!("`{name}({argument})` selects the calls of {what}"));
        }
    }

    fn operands<'p>(
        &mut self,
        operands: impl IntoIterator<Item = &'p Pointcut>,
        otherwise: &str,
    ) -> Option<()> {
        let count =
            |operand: &'p Pointcut| Some((operand, self.try_out(operand.selector.clone())?.len()));
        let counted: Vec<_> = operands.into_iter().map(count).collect::<Option<_>>()?;
        if counted.iter().all(|(_, count)| *count > 0) {
            for (operand, count) in &counted {
                self.label(
                    operand.span,
                    format!("this has {count} match{}", if *count == 1 { "" } else { "es" }),
                );
            }
            self.diagnostic.notes.push(otherwise.to_owned());
        }
        counted
            .iter()
            .filter(|(_, count)| *count == 0)
            .try_for_each(|(operand, _)| self.explain(operand))
    }

    /// `all` is what the pointcut at `span` would match without its pattern.
    fn name_others(
        &mut self,
        span: Span,
        pattern: &Pattern,
        all: &Selection,
        names: impl Fn(Node<'_>) -> Vec<String>,
    ) {
        if all.is_empty() {
            return self.label(span, "the model has none, whatever the pattern".into());
        }
        let mut known: BTreeSet<String> =
            all.iter().flat_map(|&id| names(self.model.code.node(id))).collect();
        // A field is not selected by its own name.
        known.remove(&pattern.text);
        let mut close = nearest(&pattern.text, &known);
        if close.is_empty() {
            close.extend(known.iter().filter(|name| name.contains(&pattern.text)).cloned());
        }
        if !close.is_empty() {
            self.diagnostic
                .respelling
                .get_or_insert_with(|| (pattern.text.clone(), close.clone()).into());
        }
        let hint = if known.is_empty() {
            "there is nothing of that kind".into()
        } else if close.is_empty() {
            format!("the model has {}", listed(&Vec::from_iter(known)))
        } else {
            format!("did you mean {}?", listed(&close))
        };
        self.label(pattern.span, format!("no `{:.60}` here; {hint}", pattern.text));
    }
}
