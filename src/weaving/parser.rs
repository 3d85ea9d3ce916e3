//! Parses the code of advice as it reads at each place where it lands.

use std::rc::Rc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::Job;
use super::expansion::{Expansion, Renaming};
use super::fresh_names::FreshNames;
use super::redeclared::Redeclared;
use super::roles::{self, Positions};
use super::selection::Use;
use super::snippet::Snippet;
use super::variables::{JoinPoint, escaped};
use crate::aspect::{Mention, Role, Template, Timing, Variable};
use crate::promela::preprocess::Settled;
use crate::promela::{Code, Kind, Node, NodeId, Shape, words};
use crate::source::{Diagnostic, Diagnostics, Span};

/// Owns all parsed code, so that a plan can refer to it.
#[derive(Default)]
pub struct Snippets(FrozenVec<Box<Snippet>>);

impl Snippets {
    pub fn all(&self) -> impl Iterator<Item = &Snippet> {
        self.0.iter()
    }

    /// The macros that settled a conditional, in the model or in advice.
    pub fn settled(&self, model: &Code) -> Vec<Settled> {
        let mut settled = model.preprocessed.settled_macros(&model.store);
        for snippet in self.all() {
            for more in snippet.code.preprocessed.settled_macros(&model.store) {
                if settled.iter().all(|known| known.name != more.name) {
                    settled.push(more);
                }
            }
        }
        settled
    }
}

pub type Parsed<'a> = Result<&'a Snippet, Vec<Diagnostic>>;

/// All that the parse of some code depends on, so that it is done once.
#[derive(PartialEq, Eq, Hash)]
struct ParseKey {
    template: Span,
    /// One item can stand for several texts.
    implied: Option<&'static str>,
    /// The value of each variable.
    values: Vec<String>,
    shape: Shape,
    macro_epoch: usize,
    vocabulary_epoch: usize,
}

pub struct AdviceParser<'a> {
    pub job: &'a Job<'a>,
    pub snippets: &'a Snippets,
    pub names: Rc<FreshNames<'a>>,
    /// The `declare` items whose macros, inlines and types code can use.
    pub layers: Vec<&'a Snippet>,
    pub renaming: Renaming,
    pub redeclared: Redeclared<'a>,
    parsed: FxHashMap<ParseKey, Parsed<'a>>,
    /// For each trial so far, the positions of each mention. See `roles`.
    trials: FxHashMap<ParseKey, Rc<[Positions]>>,
    /// The names of `$temps`, by process, code and field types.
    field_locals: FxHashMap<(NodeId, Span, Vec<String>), Vec<String>>,
}

impl<'a> AdviceParser<'a> {
    pub fn new(job: &'a Job<'a>, snippets: &'a Snippets) -> Self {
        Self {
            job,
            snippets,
            names: Rc::new(FreshNames::new(&job.model.code.store)),
            layers: Vec::new(),
            renaming: Renaming::default(),
            redeclared: Redeclared::default(),
            parsed: FxHashMap::default(),
            trials: FxHashMap::default(),
            field_locals: FxHashMap::default(),
        }
    }

    /// Keeps generated names clear of the words of `template`, even before it is parsed.
    pub fn reserve_words(&self, template: &Template) {
        let store = &self.job.model.code.store;
        for word in template.words(&store.sources) {
            store.symbols.intern(word);
        }
    }

    /// The code of a `declare` without a pointcut, which can use whatever the model has.
    pub fn global(&mut self, template: &Template) -> Parsed<'a> {
        if let Some(mention) = template.mentions().next() {
            return Err(vec![mention.without_join_point(&self.job.model.code.store.sources)]);
        }
        self.parse(template, Vec::new(), Shape::Units, u32::MAX)
    }

    /// The code of advice at its join point. Each error has a second label there.
    pub fn advice(&mut self, usage: Use<'a>) -> Parsed<'a> {
        let model = &self.job.model.code;
        let offset = match usage.advice.timing {
            Timing::After => model.lexeme(usage.scope - 1).site.end,
            _ => model.lexeme(usage.scope).site.start,
        };
        let shape = if usage.point.process().is_some() { Shape::Statements } else { Shape::Units };
        let mut errors = Vec::new();
        let mut values = Vec::new();
        for mention in self.mentions_with_roles(usage, shape, offset, &mut errors) {
            match self.value(usage, &mention, offset) {
                Ok(value) => values.push(value),
                Err(error) => errors.push(error),
            }
        }
        let parsed = if errors.is_empty() {
            self.parse(&usage.advice.code, values, shape, offset)
        } else {
            Err(errors)
        };
        parsed.map_err(|errors| errors.into_iter().map(|error| usage.blame(error)).collect())
    }

    /// Notes each declaration that `around` advice writes anew, so that other advice sees the new
    /// capacity or type.
    pub fn note_redeclarations(&mut self, uses: &[Use<'a>], diagnostics: &mut Diagnostics) {
        for &usage in uses.iter().filter(|usage| usage.advice.timing == Timing::Around) {
            for old in usage.point.subtree_of(&[Kind::Decl]) {
                let Some(snippet) = diagnostics.keep_all(self.advice(usage)) else { break };
                if !snippet.holes.is_empty() {
                    break;
                }
                if let Some(new) = snippet.redefinition(old) {
                    self.redeclared.note(old, new);
                }
            }
        }
    }

    /// The variables of the advice, each with its role at this join point.
    fn mentions_with_roles(
        &mut self,
        usage: Use<'a>,
        shape: Shape,
        offset: u32,
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<Mention> {
        let template = &usage.advice.code;
        let mut mentions: Vec<Mention> = template.mentions().copied().collect();
        let placeholders = roles::placeholders(&self.join_point(usage), &mentions);
        if placeholders.iter().all(Option::is_none) {
            return mentions;
        }
        let mut values = Vec::new();
        for (mention, placeholder) in mentions.iter().zip(&placeholders) {
            values.push(match placeholder {
                Some(placeholder) => placeholder.clone(),
                // A variable without a value is reported when the real values are put in.
                None => self.value(usage, mention, offset).unwrap_or_default(),
            });
        }
        let positions = self.trial(template, values, shape, offset);
        let join_point = self.join_point(usage);
        for (number, mention) in mentions.iter_mut().enumerate() {
            if placeholders[number].is_none() {
                continue;
            }
            mention.role = positions[number].role(mention, usage.point);
            if positions[number].is_field
                && mention.role != Role::Message
                && join_point.holds_eval(mention)
            {
                let reason = "it is an `eval`, which cannot be both a field and an operand";
                errors.push(join_point.no_value(mention, reason));
            }
        }
        mentions
    }

    fn join_point(&self, usage: Use<'a>) -> JoinPoint<'_, 'a> {
        JoinPoint {
            model: self.job.model,
            query: usage.query,
            point: usage.point,
            number: usage.number,
            is_replaced: usage.advice.timing == Timing::Around,
            redeclared: &self.redeclared,
        }
    }

    fn value(
        &mut self,
        usage: Use<'a>,
        mention: &Mention,
        offset: u32,
    ) -> Result<String, Diagnostic> {
        if matches!(mention.variable, Variable::Temporaries | Variable::Temporary) {
            return self
                .temporaries(usage, mention.number)
                .map_err(|reason| self.join_point(usage).no_value(mention, reason));
        }
        let join_point = self.join_point(usage);
        let value = join_point.value(mention)?;
        // The conversions of `$format` are meant for `printf`.
        if mention.role == Role::Quoted && mention.variable != Variable::Format {
            return Ok(String::from_utf8_lossy(&escaped(value.as_bytes())).into_owned());
        }
        // The value has had its macros replaced, and is about to be preprocessed again.
        let is_as_written = matches!(mention.variable, Variable::Argument | Variable::Arguments)
            && join_point.has_unexpanded_argument();
        if mention.variable != Variable::File
            && !is_as_written
            && !value.contains('"')
            && calls_macro(&value, &self.job.model.code, offset)
        {
            let reason = "it holds the name of a macro, which would be replaced a second time";
            return Err(join_point.no_value(mention, reason));
        }
        Ok(value)
    }

    /// The value of `$temp(number)`, or of `$temps` if `number` is 0. The error says why it has none.
    fn temporaries(&mut self, usage: Use<'a>, number: usize) -> Result<String, &'static str> {
        let process = usage.point.process().ok_or("it is in no process")?;
        let fields = self.join_point(usage).fields()?;
        if number > fields.len() {
            return Err("its channel has fewer fields");
        }
        let types = fields.iter().map(|field| field.text()).collect();
        let declare = |&field: &Node<'a>| {
            let name = self.names.temporary(process, "field", Some(field));
            process.code.store.symbols.text(name).into_owned()
        };
        let locals = self
            .field_locals
            .entry((process.id, usage.advice.code.span, types))
            .or_insert_with(|| fields.iter().map(declare).collect());
        Ok(if number == 0 { locals.join(",") } else { locals[number - 1].clone() })
    }

    fn parse(
        &mut self,
        template: &Template,
        values: Vec<String>,
        shape: Shape,
        offset: u32,
    ) -> Parsed<'a> {
        let key = self.key(template, values, shape, offset);
        if let Some(parsed) = self.parsed.get(&key) {
            return parsed.clone();
        }
        let parsed = self.read(template, &key, offset).map(|(code, expansion)| {
            self.snippets.0.push_get(Box::new(Snippet::new(code, expansion)))
        });
        self.parsed.insert(key, parsed.clone());
        parsed
    }

    /// Code that cannot be parsed leaves all mentions without a position.
    fn trial(
        &mut self,
        template: &Template,
        values: Vec<String>,
        shape: Shape,
        offset: u32,
    ) -> Rc<[Positions]> {
        let key = self.key(template, values, shape, offset);
        if let Some(positions) = self.trials.get(&key) {
            return positions.clone();
        }
        let mut positions = vec![Positions::default(); key.values.len()];
        if let Ok((code, _)) = self.read(template, &key, offset) {
            roles::find_positions(&code, &mut positions);
        }
        self.trials.entry(key).or_insert(positions.into()).clone()
    }

    fn key(&self, template: &Template, values: Vec<String>, shape: Shape, offset: u32) -> ParseKey {
        let model = &self.job.model.code;
        ParseKey {
            template: template.span,
            implied: template.implied_start(),
            values,
            shape,
            macro_epoch: model.preprocessed.macros.epoch(offset),
            vocabulary_epoch: model.stream.vocabulary.epoch(offset),
        }
    }

    /// Puts the values in, and parses the text with what the model has defined at `offset`.
    fn read(
        &self,
        template: &Template,
        key: &ParseKey,
        offset: u32,
    ) -> Result<(Code, Expansion), Vec<Diagnostic>> {
        let Job { model, loader, options, .. } = *self.job;
        let store = &model.code.store;
        let expansion = Expansion::of(store, template, &key.values, &self.renaming)
            .map_err(|error| vec![error])?;
        let layers = self.layers.iter().rev().map(|layer| (&layer.code, u32::MAX));
        let within: Vec<_> = layers.chain([(&model.code, offset)]).collect();
        let code = Code::read(store, loader, options, expansion.text, &within, key.shape)?;
        Ok((code, expansion))
    }
}

/// Whether the preprocessor would replace a word of `text`, at `offset` of the model.
fn calls_macro(text: &str, model: &Code, offset: u32) -> bool {
    words(text.as_bytes()).any(|word| {
        let has_arguments = text[word.end..].starts_with('(');
        let name = model.store.symbols.find(text[word].as_bytes());
        let defined = name.and_then(|name| model.preprocessed.macros.get(name, offset));
        defined.is_some_and(|defined| defined.parameters.is_none() || has_arguments)
    })
}
