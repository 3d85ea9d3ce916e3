//! Finds out from the parsed advice what kind of place each `$` variable stands in.
//!
//! At `c?eval(x)`, `$arg(1)` is `eval(x)` as a field of a poll, and `x` as an operand. At `c!a + b` it
//! needs parentheses. The text around a variable does not tell which it is, as a macro or an inline may
//! take it anywhere. So the advice gets a *trial*: it is parsed with a placeholder for each such value,
//! and the tree shows where the placeholders have landed. Most values are the same in any place, and
//! advice that has no others needs no trial.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expansion::Expansion;
use super::reader::{Key, Reader};
use super::selection::Use;
use super::variables::Site;
use crate::aspect::{Mention, Role, Template, Timing, Variable};
use crate::promela::{Code, Kind, Node, Shape, Symbol};
use crate::source::Diagnostic;

/// A placeholder is this and the number of its mention.
const PLACEHOLDER: &str = "$mention";

/// Where the copies of one placeholder have landed.
#[derive(Clone, Default)]
struct Places {
    is_statement: bool,
    is_field: bool,
    is_operand: bool,
    /// The inlines that it is a whole argument of.
    passed_to: Vec<Symbol>,
}

/// The places of each mention in the trials so far.
#[derive(Default)]
pub struct Trials(FxHashMap<Key, Rc<[Places]>>);

impl<'a> Reader<'a> {
    /// The variables of the advice, each with its role at this join point.
    pub fn mentions_with_roles(
        &mut self,
        usage: Use<'a>,
        shape: Shape,
        offset: u32,
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<Mention> {
        let template = &usage.advice.code;
        let mut mentions: Vec<Mention> = template.mentions().copied().collect();
        let site = self.site(usage);
        let placeholders: Vec<Option<String>> = mentions
            .iter()
            .enumerate()
            .map(|(number, mention)| {
                site.with_placeholder(mention, &format!("{PLACEHOLDER}{number}"))
            })
            .collect();
        if placeholders.iter().all(Option::is_none) {
            return mentions;
        }
        // A variable without a value is reported when the real values are put in.
        let values = mentions.iter().zip(&placeholders).map(|(mention, placeholder)| {
            placeholder.clone().or_else(|| self.value(usage, mention, offset).ok())
        });
        let values = values.map(Option::unwrap_or_default).collect();
        let places = self.trial(template, values, shape, offset);
        let site = self.site(usage);
        for (number, mention) in mentions.iter_mut().enumerate() {
            if placeholders[number].is_none() {
                continue;
            }
            let places = &places[number];
            mention.role = places.role(mention, usage.point);
            if places.is_field && mention.role != Role::Message && site.holds_eval(mention) {
                let reason = "it is an `eval`, which cannot be both a field and an operand";
                errors.push(site.lack(mention, reason));
            }
        }
        mentions
    }

    fn site(&self, usage: Use<'a>) -> Site<'_, 'a> {
        Site {
            model: self.job.model,
            query: usage.query,
            point: usage.point,
            number: usage.number,
            is_replaced: usage.advice.timing == Timing::Around,
            current: &self.redeclared,
        }
    }

    /// Code that cannot be parsed leaves all mentions without a place.
    fn trial(
        &mut self,
        template: &Template,
        values: Vec<String>,
        shape: Shape,
        offset: u32,
    ) -> Rc<[Places]> {
        let job = self.job;
        let model = &job.model.code;
        let macros = model.preprocessed.macros.epoch(offset);
        let key = (template.span, values, shape, macros, model.stream.vocabulary.epoch(offset));
        let places = self.trials.0.entry(key).or_insert_with_key(|(_, values, ..)| {
            let mut places = vec![Places::default(); values.len()];
            let layers = self.layers.iter().rev().map(|layer| (&layer.code, u32::MAX));
            let within: Vec<_> = layers.chain([(model, offset)]).collect();
            if let Ok(Expansion { text, .. }) =
                Expansion::of(&model.store, template, values, &self.renaming)
                && let Ok(code) =
                    Code::read(&model.store, job.loader, job.options, text, &within, shape)
            {
                find_places(&code, &mut places);
            }
            places.into()
        });
        places.clone()
    }
}

fn find_places(code: &Code, places: &mut [Places]) {
    let number = |name: Symbol| -> Option<usize> {
        code.store.symbols.text(name).strip_prefix(PLACEHOLDER)?.parse().ok()
    };
    for node in code.root().subtree().filter(|node| node.is(Kind::Var)) {
        let found = node.name().and_then(number).and_then(|number| places.get_mut(number));
        let Some((found, parent)) = found.zip(node.parent()) else { continue };
        match parent.kind() {
            Kind::Expr => found.is_statement = true,
            Kind::Receive | Kind::Poll if parent.subject() != Some(node) => found.is_field = true,
            _ => found.is_operand = true,
        }
    }
    for (&call, arguments) in &code.stream.arguments {
        for argument in arguments {
            if let [only] = argument[..]
                && let Some(found) = number(only.symbol).and_then(|number| places.get_mut(number))
            {
                found.passed_to.push(code.lexeme(call).symbol);
            }
        }
    }
}

impl Places {
    /// In doubt it is an operand, as parentheses never change a value.
    fn role(&self, mention: &Mention, point: Node<'_>) -> Role {
        // Spin puts the arguments of an inline in as text, so `f($args)` repeats a call of `f` only
        // if they stay as they are written.
        let repeats_call = mention.variable == Variable::Arguments
            && point.is(Kind::Call)
            && self.passed_to.iter().any(|&inline| point.name() == Some(inline));
        match (self.is_statement, self.is_field, self.is_operand) {
            _ if repeats_call => Role::Alone,
            (true, false, false) => Role::Alone,
            (false, true, false) => Role::Message,
            // Not every guard is an expression, and that would hide the real mistake in the code.
            (false, false, false) if mention.variable == Variable::Guard => Role::Alone,
            _ => Role::Operand,
        }
    }
}
