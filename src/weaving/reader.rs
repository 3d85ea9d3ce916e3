//! Parses the code of advice as it reads at each place where it lands.

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::Job;
use super::expansion::{Expansion, Renaming};
use super::roles::Trials;
use super::selection::Use;
use super::snippet::Snippet;
use super::variables::{Redeclared, Site, escaped};
use crate::aspect::{Mention, Role, Template, Timing, Variable};
use crate::pointcut::ChangedChannels;
use crate::promela::preprocess::Settled;
use crate::promela::{Code, Kind, Node, NodeId, Shape, Symbol, sym, words};
use crate::semantics::Rendezvous;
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
        for more in
            self.all().flat_map(|snippet| snippet.code.preprocessed.settled_macros(&model.store))
        {
            if settled.iter().all(|known| known.name != more.name) {
                settled.push(more);
            }
        }
        settled
    }
}

/// Code is parsed once for each value of its variables, and state of the macros and names around it.
pub type Key = (Span, Vec<String>, Shape, usize, usize);

pub struct Reader<'a> {
    pub job: &'a Job<'a>,
    pub snippets: &'a Snippets,
    known: FxHashMap<Key, Result<&'a Snippet, Vec<Diagnostic>>>,
    /// The `declare` items whose macros, inlines and types code can use.
    pub layers: Vec<&'a Snippet>,
    pub renaming: Renaming,
    pub redeclared: Redeclared<'a>,
    /// The declarations of the fresh locals that each process needs.
    pub temporaries: FxHashMap<NodeId, Vec<Symbol>>,
    /// The names of `$temps`, by process, code and field types.
    field_locals: FxHashMap<(NodeId, Span, Vec<String>), Vec<String>>,
    name_counts: FxHashMap<Symbol, usize>,
    pub trials: Trials,
}

impl<'a> Reader<'a> {
    pub fn new(job: &'a Job<'a>, snippets: &'a Snippets) -> Self {
        let (known, layers, renaming, redeclared, temporaries, field_locals, name_counts) =
            Default::default();
        Self {
            job,
            snippets,
            known,
            layers,
            renaming,
            redeclared,
            temporaries,
            field_locals,
            name_counts,
            trials: Trials::default(),
        }
    }

    /// Keeps generated names clear of the words of `template`, even before it is parsed.
    pub fn reserve_words(&self, template: &Template) {
        let store = &self.job.model.code.store;
        for word in template.words(&store.sources) {
            store.symbols.intern(word);
        }
    }

    /// A name that starts like `stem`, and that no text of this weave has. Its ending also keeps it
    /// clear of the names in `pan.c`.
    pub fn fresh_name(&mut self, stem: Symbol) -> Symbol {
        let symbols = &self.job.model.code.store.symbols;
        let count = self.name_counts.entry(stem).or_default();
        loop {
            *count += 1;
            if let Some(name) =
                symbols.invent(format!("{}_w{count}", symbols.text(stem)).as_bytes())
            {
                return name;
            }
        }
    }

    /// A fresh local of `process`, whose type is spelt as `kind` is.
    pub fn temporary(&mut self, process: Node<'_>, stem: &str, kind: Option<Node<'_>>) -> Symbol {
        let name = self.fresh_name(self.job.model.code.store.symbols.intern(stem.as_bytes()));
        let spelling = kind.map_or(&[][..], Node::lexemes).iter().map(|lexeme| lexeme.symbol);
        let spelling = spelling.map(|word| if word == sym::UNSIGNED { sym::INT } else { word });
        self.temporaries
            .entry(process.id)
            .or_default()
            .extend(spelling.chain([name, sym::SEMICOLON]));
        name
    }

    /// The code of a `declare` without a pointcut, which can use whatever the model has.
    pub fn global(
        &mut self,
        template: &Template,
        diagnostics: &mut Diagnostics,
    ) -> Option<&'a Snippet> {
        if let Some(mention) = template.mentions().next() {
            return diagnostics
                .keep(Err(mention.without_join_point(&self.job.model.code.store.sources)));
        }
        self.parse(template, Vec::new(), Shape::Units, u32::MAX)
            .map_err(|errors| diagnostics.extend(errors))
            .ok()
    }

    /// The code of advice at its join point, or `None` with its errors reported.
    pub fn advice(&mut self, usage: Use<'a>, diagnostics: &mut Diagnostics) -> Option<&'a Snippet> {
        let (code, template) = (&self.job.model.code, &usage.advice.code);
        let offset = match usage.advice.timing {
            Timing::After => code.lexeme(usage.scope - 1).site.end,
            _ => code.lexeme(usage.scope).site.start,
        };
        let shape = if usage.point.process().is_some() { Shape::Statements } else { Shape::Units };
        let mut errors = Vec::new();
        let mentions = self.mentions_with_roles(usage, shape, offset, &mut errors);
        let values = mentions.iter().filter_map(|mention| {
            self.value(usage, mention, offset).map_err(|error| errors.push(error)).ok()
        });
        let values = values.collect();
        let parsed = if errors.is_empty() {
            self.parse(template, values, shape, offset)
        } else {
            Err(errors)
        };
        parsed
            .map_err(|errors| {
                diagnostics.extend(errors.into_iter().map(|error| usage.blame(error)))
            })
            .ok()
    }

    pub fn value(
        &mut self,
        usage: Use<'a>,
        mention: &Mention,
        offset: u32,
    ) -> Result<String, Diagnostic> {
        let Use { advice, query, point, number, .. } = usage;
        let (model, is_replaced) = (&**self.job.model, advice.timing == Timing::Around);
        let site = Site { model, query, point, number, is_replaced, current: &self.redeclared };
        if matches!(mention.variable, Variable::Temporaries | Variable::Temporary) {
            let process =
                point.process().ok_or_else(|| site.lack(mention, "it is in no process"))?;
            let fields = site.fields().map_err(|reason| site.lack(mention, reason))?;
            if mention.number > fields.len() {
                return Err(site.lack(mention, "its channel has fewer fields"));
            }
            let names = self.field_locals(process, advice.code.span, &fields);
            return Ok(mention
                .number
                .checked_sub(1)
                .map_or_else(|| names.join(","), |index| names[index].clone()));
        }
        let value = site.value(mention)?;
        if mention.role == Role::Quoted {
            return Ok(String::from_utf8_lossy(&escaped(value.as_bytes())).into_owned());
        }
        // The value has had its macros replaced, and is about to be preprocessed again.
        let is_macro = |word: std::ops::Range<usize>| {
            let found = model.code.store.symbols.find(value[word.clone()].as_bytes());
            let found = found.and_then(|name| model.code.preprocessed.macros.get(name, offset));
            found.is_some_and(|found| {
                found.parameters.is_none() || value[word.end..].starts_with('(')
            })
        };
        match mention.variable != Variable::File
            && !value.contains('"')
            && words(value.as_bytes()).any(is_macro)
        {
            true => Err(site.lack(
                mention,
                "it holds the name of a macro, which would be replaced a second time",
            )),
            false => Ok(value),
        }
    }

    fn field_locals(&mut self, process: Node<'a>, code: Span, fields: &[Node<'a>]) -> Vec<String> {
        let key = (process.id, code, fields.iter().map(|kind| kind.text()).collect());
        if !self.field_locals.contains_key(&key) {
            let symbols = &process.code.store.symbols;
            let names = fields
                .iter()
                .map(|&kind| symbols.text(self.temporary(process, "field", Some(kind))).into());
            let names = names.collect();
            self.field_locals.insert(key.clone(), names);
        }
        self.field_locals[&key].clone()
    }

    fn parse(
        &mut self,
        template: &Template,
        values: Vec<String>,
        shape: Shape,
        offset: u32,
    ) -> Result<&'a Snippet, Vec<Diagnostic>> {
        let Job { model, loader, options, .. } = *self.job;
        let model = &model.code;
        let key = (
            template.span,
            values,
            shape,
            model.preprocessed.macros.epoch(offset),
            model.stream.vocabulary.epoch(offset),
        );
        let parsed = self.known.entry(key).or_insert_with_key(|(_, values, ..)| {
            let expansion = Expansion::of(&model.store, template, values, &self.renaming)
                .map_err(|error| vec![error])?;
            let layers = self.layers.iter().rev().map(|layer| (&layer.code, u32::MAX));
            let within: Vec<_> = layers.chain([(model, offset)]).collect();
            let code = Code::read(&model.store, loader, options, expansion.text, &within, shape)?;
            Ok(self.snippets.0.push_get(Box::new(Snippet::new(code, expansion))))
        });
        parsed.clone()
    }

    /// The channels that their new declaration makes a rendezvous channel, or no longer one.
    pub fn changed_channels(&self) -> ChangedChannels {
        let kinds =
            self.redeclared.iter().map(|(&old, &new)| (old, Rendezvous::of_declaration(new)));
        kinds
            .filter(|&(old, new)| Rendezvous::of_declaration(self.job.model.code.node(old)) != new)
            .collect()
    }

    /// Notes each declaration that `around` advice writes anew, so that other advice sees the new
    /// capacity or type.
    pub fn note_redeclarations(&mut self, uses: &[Use<'a>], diagnostics: &mut Diagnostics) {
        for &usage in uses.iter().filter(|usage| usage.advice.timing == Timing::Around) {
            let declares = |node: &Node<'_>| node.is(Kind::Decl);
            for old in usage.point.subtree().filter(declares) {
                let Some(snippet) =
                    self.advice(usage, diagnostics).filter(|snippet| snippet.holes.is_empty())
                else {
                    break;
                };
                if let Some(new) = snippet.redefinition(old) {
                    self.redeclared.entry(old.id).or_insert(new);
                }
            }
        }
    }
}

impl Use<'_> {
    /// A mistake in the advice, with a second label at the join point.
    pub fn blame(self, error: Diagnostic) -> Diagnostic {
        let label = format!("woven {} this", self.advice.timing.word());
        error.made_visible(&self.point.code.store.sources).label(self.point.span(), label)
    }
}
