//! Code with its parameters, its variables and its new names put in, as a text of its own.

use rustc_hash::FxHashMap;

use super::variables::escaped;
use crate::aspect::{ModuleId, Part, Role, Template};
use crate::promela::{Store, Symbol, needs_blank, words};
use crate::source::{Derivation, Diagnostic, Span, limits};

/// What each module's words are to be called, where that is not what they are called.
pub type Renaming = FxHashMap<(ModuleId, Symbol), Symbol>;

/// Whose names a part of the text uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Model,
    Module(ModuleId),
}

pub struct Expansion {
    pub text: Span,
    own: Author,
    /// The parts that have another author, in order.
    others: Vec<(Span, Author)>,
}

impl Expansion {
    pub fn author(&self, token: Span) -> Author {
        let after = self.others.partition_point(|(span, _)| span.start <= token.start);
        self.others[..after]
            .last()
            .filter(|(span, _)| span.contains(token))
            .map_or(self.own, |(_, author)| *author)
    }

    /// `values` has one text for each variable.
    pub fn of(
        store: &Store,
        template: &Template,
        values: &[String],
        renaming: &Renaming,
    ) -> Result<Self, Diagnostic> {
        let sources = &store.sources;
        let own = Author::Module(template.module);
        if renaming.is_empty() && is_as_written(template) {
            return Ok(Self { text: template.span, own, others: Vec::new() });
        }
        let mut out = Output::default();
        // Whatever comes first, the text starts on the line of the code.
        out.add(b" ", Span::new(template.span.start, template.span.start), false);
        let mut values = values.iter();
        let mut others = Vec::new();
        for part in &template.parts {
            let start = out.bytes.len();
            let author = match *part {
                Part::Code(span, module) => {
                    out.add_code(store, span, |word| renaming.get(&(module, word)).copied());
                    Author::Module(module)
                }
                Part::Verbatim(span) => {
                    out.add(sources.text(span), span, true);
                    own
                }
                Part::Quoted(span) => {
                    out.add(&escaped(sources.text(span)), span, false);
                    own
                }
                Part::Implied(text) => {
                    out.add(text.as_bytes(), template.span, false);
                    own
                }
                Part::Variable(mention) => {
                    let value = values.next().map_or(&[][..], |value| value.as_bytes());
                    // `c!` and `!x` must not make `c!!x`.
                    let would_fuse =
                        out.bytes.last().zip(value.first()).is_some_and(|(&last, &first)| {
                            first.is_ascii_punctuation()
                                && first != b'_'
                                && needs_blank(last, first)
                        });
                    let blank =
                        if would_fuse && mention.role != Role::Quoted { &b" "[..] } else { b"" };
                    out.add(&[blank, value].concat(), mention.span, false);
                    Author::Model
                }
            };
            if author != own {
                others.push((start..out.bytes.len(), author));
            }
        }
        if sources.size() + out.bytes.len() > limits::ALL_BYTES {
            return Err(limits::too_large(limits::ALL_BYTES, template.span));
        }
        let file =
            sources.add_derived(&sources.file(template.span).path, out.bytes, out.derivations);
        let others = others.into_iter().map(|(range, author)| (file.span(range), author)).collect();
        Ok(Self { text: file.content(), own, others })
    }
}

/// Whether the parts of `template` are its own text, with nothing put in and nothing left out.
fn is_as_written(template: &Template) -> bool {
    let mut length = 0;
    for part in &template.parts {
        match *part {
            Part::Code(span, _) | Part::Verbatim(span) if template.span.contains(span) => {
                length += span.range().len()
            }
            _ => return false,
        }
    }
    length == template.span.range().len()
}

#[derive(Default)]
struct Output {
    bytes: Vec<u8>,
    derivations: Vec<Derivation>,
}

impl Output {
    fn add(&mut self, text: &[u8], cause: Span, is_copy: bool) {
        self.derivations.push(Derivation {
            offset: self.bytes.len() as u32,
            cause,
            position: None,
            is_copy,
        });
        self.bytes.extend_from_slice(text);
    }

    fn add_code(&mut self, store: &Store, code: Span, new_name: impl Fn(Symbol) -> Option<Symbol>) {
        let text = store.sources.text(code);
        let span = |start: usize, end: usize| {
            Span::new(code.start + start as u32, code.start + end as u32)
        };
        let mut copied = 0;
        // A field and a remote label are not among the names that a module declares.
        for word in words(text).filter(|word| {
            !matches!(text[..word.start].last(), Some(b'.' | b'@'))
                || text[..word.start].ends_with(b"..")
        }) {
            if let Some(name) = store.symbols.find(&text[word.clone()]).and_then(&new_name) {
                self.add(&text[copied..word.start], span(copied, word.start), true);
                self.add(store.symbols.bytes(name), span(word.start, word.end), false);
                copied = word.end;
            }
        }
        self.add(&text[copied..], span(copied, text.len()), true);
    }
}
