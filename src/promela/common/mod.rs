//! Reads the common statements without tree-sitter, which takes ten times as long over them.
//!
//! It gives up at anything rare or wrong, and the grammar then reads that. So the grammar alone says what
//! Promela is, and words each syntax error. The tests here hold both to the same trees.

mod expressions;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::parse::Input;
use super::syntax::NO_NAME;
use super::{Class, Kind, Lexeme, Symbol, sym};

/// Deeper statements and longer rows of unlike operators are left to the grammar.
const MOST_LEVELS: usize = 32;

/// A node that does not know its place in the tree yet. Those inside it follow it.
#[derive(Clone)]
pub struct Loose {
    pub kind: Kind,
    pub lexemes: Range<u32>,
    pub name: u32,
    /// How many nodes are inside it.
    pub inner: u32,
}

pub struct Reader<'a> {
    input: &'a Input<'a>,
    /// These end where reading has to.
    lexemes: &'a [Lexeme],
    /// The next lexeme.
    index: usize,
    depth: usize,
    /// Where the last attempt gave up. Without this, each level around that place would read up to it again.
    gave_up_at: usize,
    pub nodes: Vec<Loose>,
}

/// The start of a node, of which the kind may not be known yet.
#[derive(Clone, Copy)]
struct Start {
    node: usize,
    lexeme: usize,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        Self { input, lexemes: &[], index: 0, depth: 0, gave_up_at: 0, nodes: Vec::new() }
    }

    /// Reads as many statements in a row as it can, and gives the lexeme after the last, if there is one.
    pub fn statements(&mut self, within: Range<usize>) -> Option<usize> {
        let mut end = None;
        self.lexemes = &self.input.lexemes[..within.end];
        self.index = within.start;
        loop {
            let known = self.nodes.len();
            self.depth = 0;
            if self.step().is_none() {
                self.gave_up_at = self.gave_up_at.max(self.index);
                self.nodes.truncate(known);
                return end;
            }
            end = Some(self.index);
            if !self.skip_separators() {
                return end;
            }
        }
    }

    /// The symbol of a lexeme further on, if that is a keyword or punctuation.
    fn mark_at(&self, distance: usize) -> Symbol {
        match self.lexemes.get(self.index + distance) {
            Some(Lexeme { class: Class::Keyword | Class::Punctuation, symbol, .. }) => *symbol,
            _ => sym::NOTHING,
        }
    }

    fn mark(&self) -> Symbol {
        self.mark_at(0)
    }

    fn class(&self) -> Option<Class> {
        self.lexemes.get(self.index).map(|lexeme| lexeme.class)
    }

    /// Goes past `mark` if that is next, and tells whether it was.
    fn skip(&mut self, mark: Symbol) -> bool {
        let is_next = self.mark() == mark;
        self.index += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, mark: Symbol) -> Option<()> {
        self.skip(mark).then_some(())
    }

    /// Goes past a lexeme of this class, and gives its index.
    fn expect_class(&mut self, class: Class) -> Option<u32> {
        (self.class() == Some(class)).then(|| {
            self.index += 1;
            self.index as u32 - 1
        })
    }

    fn skip_separators(&mut self) -> bool {
        let count = self.lexemes[self.index..].iter().take_while(|own| own.is_separator()).count();
        self.index += count;
        count > 0
    }

    /// Reads with `read`, one level deeper.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        (self.depth <= MOST_LEVELS).then_some(())?;
        read(self)?;
        self.depth -= 1;
        Some(())
    }

    fn start(&self) -> Start {
        Start { node: self.nodes.len(), lexeme: self.index }
    }

    /// Puts a node in front of all that was read since `start`. Until it is closed, it has no end.
    fn open(&mut self, kind: Kind, start: Start) {
        let first = start.lexeme as u32;
        self.nodes
            .insert(start.node, Loose { kind, lexemes: first..first, name: NO_NAME, inner: 0 });
    }

    /// Makes the node at `start` hold all that has been read since.
    fn close(&mut self, start: Start) -> &mut Loose {
        let inner = (self.nodes.len() - start.node - 1) as u32;
        let node = &mut self.nodes[start.node];
        (node.lexemes.end, node.inner) = (self.index as u32, inner);
        node
    }

    /// Makes a node of all that was read since `start`.
    fn wrap(&mut self, kind: Kind, start: Start) -> &mut Loose {
        self.open(kind, start);
        self.close(start)
    }
}
