//! Advice code, parsed as it would be read at a place in the model.

use std::cell::RefCell;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::Job;
use super::behaviour::{can_block, offers_choice};
use crate::promela::preprocess::Settled;
use crate::promela::{Code, Kind, Names, Node, NodeId, Shape};
use crate::source::{Diagnostic, Span};

/// What a `$` variable that stands for statements is replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    Proceed,
}

pub struct Snippet {
    pub code: Code,
    pub names: Names,
    /// The nodes whose meaning depends on where the code lands.
    pub dependent: Vec<NodeId>,
    /// The variables and labels that it brings into the model. Those of inlines have their own scope.
    pub definitions: Vec<NodeId>,
    pub holes: Vec<(NodeId, Hole)>,
    /// An `if`, `do` or `select` in which more than one option may be open at once.
    pub choice: Option<NodeId>,
    /// Whether it can stand in a `d_step` unchanged: it cannot choose, block or jump out.
    pub is_straight: bool,
    pub has_loop: bool,
}

type Parsed = Result<Snippet, Vec<Diagnostic>>;

/// Code is parsed once for each state of the macros and names around it.
pub struct Snippets<'a> {
    job: &'a Job<'a>,
    parsed: FrozenVec<Box<Parsed>>,
    known: RefCell<FxHashMap<(Span, Shape, usize, usize), usize>>,
}

impl<'a> Snippets<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, parsed: FrozenVec::new(), known: RefCell::default() }
    }

    /// `text` as it is read at a flat offset of the model.
    pub fn at(&self, text: Span, shape: Shape, offset: u32) -> &Parsed {
        let Job { model, loader, options, .. } = self.job;
        let model = &model.code;
        let key = (
            text,
            shape,
            model.preprocessed.macros.epoch(offset),
            model.stream.vocabulary.epoch(offset),
        );
        let index = *self.known.borrow_mut().entry(key).or_insert_with(|| {
            let code =
                Code::read(&model.store, *loader, options, text, Some((model, offset)), shape);
            self.parsed.push(Box::new(code.map(Snippet::new)));
            self.parsed.len() - 1
        });
        &self.parsed[index]
    }

    pub fn all(&self) -> impl Iterator<Item = &Snippet> {
        self.parsed.iter().flatten()
    }

    /// The macros that settled a conditional, in the model or in advice.
    pub fn settled(&self) -> Vec<Settled> {
        let model = &self.job.model.code;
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

impl Snippet {
    fn new(code: Code) -> Self {
        let names = Names::of(&code);
        let nodes = || code.root().subtree();
        let holes: Vec<_> = nodes().filter_map(|node| Some((node.id, hole(node)?))).collect();
        let is_dependent = |node: &Node<'_>| match node.kind() {
            Kind::Var => {
                node.is_variable()
                    && names.resolve(*node).is_none()
                    && node.parent().and_then(hole).is_none()
            }
            Kind::Goto => {
                node.name().is_some_and(|label| names.labels(*node, label).next().is_none())
            }
            Kind::Break => {
                !node.ancestors().any(|outer| matches!(outer.kind(), Kind::Do | Kind::For))
            }
            Kind::Field
            | Kind::Run
            | Kind::Remote
            | Kind::Else
            | Kind::Channel
            | Kind::Values
            | Kind::Label => true,
            _ => false,
        };
        let dependent: Vec<_> = nodes().filter(is_dependent).map(|node| node.id).collect();
        let choice = nodes().find(|node| offers_choice(*node)).map(|node| node.id);
        let leaves =
            dependent.iter().any(|&id| matches!(code.node(id).kind(), Kind::Goto | Kind::Break));
        let is_straight = choice.is_none() && !leaves && !nodes().any(can_block);
        let has_loop =
            nodes().any(|node| matches!(node.kind(), Kind::Do | Kind::For | Kind::Select));
        let is_own =
            |node: &Node<'_>| matches!(node.kind(), Kind::Decl | Kind::Label) && !is_inlined(*node);
        let definitions = nodes().filter(is_own).map(|node| node.id).collect();
        Self { code, names, dependent, definitions, holes, choice, is_straight, has_loop }
    }

    pub fn is_empty(&self) -> bool {
        self.code.lexeme_count() == 0
    }

    pub fn hole(&self, node: Node<'_>) -> Option<Hole> {
        self.holes.iter().find(|(id, _)| *id == node.id).map(|(_, hole)| *hole)
    }

    pub fn has_hole_in(&self, node: Node<'_>) -> bool {
        self.holes.iter().any(|(id, _)| node.ids().contains(&id.0))
    }
}

/// Whether `node` comes from the body of an inline.
pub fn is_inlined(node: Node<'_>) -> bool {
    node.ancestors().any(|outer| outer.is(Kind::Call) && outer.range().start < node.range().start)
}

fn hole(node: Node<'_>) -> Option<Hole> {
    let name = node.subject().filter(|only| node.is(Kind::Expr) && only.is(Kind::Var))?.name()?;
    (node.code.store.symbols.bytes(name) == b"$proceed").then_some(Hole::Proceed)
}
