//! The names that the weaver makes up: labels, the locals of advice, and temporaries.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::promela::{Node, NodeId, Store, Symbol, sym};

/// A local that the weaver adds to a process.
pub struct Temporary {
    pub type_words: Vec<Symbol>,
    pub name: Symbol,
}

pub struct FreshNames<'a> {
    store: &'a Store,
    /// The last number that was given to each stem.
    counts: RefCell<FxHashMap<Symbol, usize>>,
    /// The temporaries that each process has yet to declare.
    temporaries: RefCell<FxHashMap<NodeId, Vec<Temporary>>>,
}

impl<'a> FreshNames<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, counts: RefCell::default(), temporaries: RefCell::default() }
    }

    /// A name that starts like `stem`, and that no text of this weave has. Its ending also keeps it
    /// clear of the names in `pan.c`.
    pub fn like(&self, stem: Symbol) -> Symbol {
        let symbols = &self.store.symbols;
        let mut counts = self.counts.borrow_mut();
        let count = counts.entry(stem).or_default();
        loop {
            *count += 1;
            let text = format!("{}_w{count}", symbols.text(stem));
            if let Some(name) = symbols.invent(text.as_bytes()) {
                return name;
            }
        }
    }

    pub fn starting_with(&self, stem: &str) -> Symbol {
        self.like(self.store.symbols.intern(stem.as_bytes()))
    }

    /// A new local of `process`, which can hold a value of `declared_type`.
    pub fn temporary(
        &self,
        process: Node<'_>,
        stem: &str,
        declared_type: Option<Node<'_>>,
    ) -> Symbol {
        let lexemes = declared_type.map_or(&[][..], Node::lexemes);
        // An `unsigned` would need its width, and an `int` holds any.
        let type_words = lexemes
            .iter()
            .map(|lexeme| if lexeme.symbol == sym::UNSIGNED { sym::INT } else { lexeme.symbol });
        self.add_temporary(process, stem, type_words.collect())
    }

    /// A new local of `process`, which counts the rounds of a loop over a channel.
    pub fn round_counter(&self, process: Node<'_>) -> Symbol {
        self.add_temporary(process, "round", vec![sym::SHORT])
    }

    fn add_temporary(&self, process: Node<'_>, stem: &str, type_words: Vec<Symbol>) -> Symbol {
        let name = self.starting_with(stem);
        let mut temporaries = self.temporaries.borrow_mut();
        temporaries.entry(process.id).or_default().push(Temporary { type_words, name });
        name
    }

    pub fn take_temporaries(&self, process: Node<'_>) -> Vec<Temporary> {
        self.temporaries.borrow_mut().remove(&process.id).unwrap_or_default()
    }
}
