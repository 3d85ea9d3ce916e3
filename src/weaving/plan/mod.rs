//! Walks the model and decides where each advice goes. `docs/weaving.md` states the rules.
//!
//! Advice is placed in one of three ways. *Plain* advice is a step of its own beside the statement.
//! A *head* runs in one step with a guard, once that is taken; a *tail* in one step with a last
//! statement. Heads and tails of a block are handed down, in a [`Spot`], to the simple statements that
//! start and end it.

mod advice;
mod around;
mod blocks;
mod fuse;
mod labels;
mod process;
mod sequence;
mod warnings;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Job;
use super::pieces::{Piece, Pieces, Renames, Run};
use super::snippet::{Snippet, Snippets};
use crate::aspect::{Advice, Timing};
use crate::pointcut::Selection;
use crate::promela::{Model, Node, NodeId, Origin, OriginId, Symbol, sym};
use crate::source::{Diagnostic, Diagnostics};

/// One advice at one join point.
#[derive(Clone, Copy)]
struct Use<'a> {
    advice: &'a Advice,
    point: Node<'a>,
    /// The lexeme of the model at which its names and macros are looked up.
    scope: u32,
}

/// One copy of `around` advice.
struct Instance<'a> {
    usage: Use<'a>,
    snippet: &'a Snippet,
    /// How many `around`s of the join point enclose what `$proceed` stands for.
    level: usize,
    renames: Option<Renames>,
}

/// A node of the model, or of a copy of advice.
#[derive(Clone)]
struct At<'a> {
    node: Node<'a>,
    instance: Option<Rc<Instance<'a>>>,
}

impl<'a> At<'a> {
    fn model(node: Node<'a>) -> Self {
        Self { node, instance: None }
    }

    fn to(&self, node: Node<'a>) -> Self {
        Self { node, instance: self.instance.clone() }
    }

    fn steps(&self) -> Vec<Self> {
        self.node.steps().map(|step| self.to(step)).collect()
    }

    fn run(&self, range: Range<u32>) -> Run<'a> {
        Run {
            code: self.node.code,
            range,
            renames: self.instance.as_ref().and_then(|instance| instance.renames.clone()),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Guard {
    #[default]
    No,
    /// The first statement of an `atomic` or `d_step`.
    OfBlock,
    /// The first statement of an option or an escape.
    OfChoice,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Enclosure {
    #[default]
    None,
    Atomic,
    DStep,
}

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
struct Context {
    enclosure: Enclosure,
    /// An `unless` escape can fire between its steps.
    is_escapable: bool,
    in_claim: bool,
    in_loop: bool,
}

/// What a statement owes to being the first of its sequence.
#[derive(Clone, Default)]
struct Entry<'a> {
    guard: Guard,
    /// No label may stand here.
    opens_block: bool,
    /// Declarations here take no step.
    is_leading: bool,
    heads: Vec<Use<'a>>,
    /// Advice to treat as the statement's own.
    before: Vec<Use<'a>>,
    /// Labels of enclosing blocks, which mark the wait at this statement.
    marks: Vec<Node<'a>>,
}

/// What a statement owes to being the last of its sequence.
#[derive(Clone, Default)]
struct Exit<'a> {
    tails: Vec<Use<'a>>,
    /// Advice to treat as the statement's own.
    after: Vec<Use<'a>>,
}

#[derive(Clone, Default)]
struct Spot<'a> {
    context: Context,
    entry: Entry<'a>,
    exit: Exit<'a>,
    /// The tails of the enclosing loop, for its `break`s.
    on_break: Vec<Use<'a>>,
}

impl Spot<'_> {
    fn has_advice(&self) -> bool {
        let Self { entry, exit, on_break, .. } = self;
        [&entry.heads, &entry.before, &exit.tails, &exit.after, on_break]
            .iter()
            .any(|uses| !uses.is_empty())
    }

    /// A spot in the middle of the same sequence.
    fn further(&self) -> Self {
        Self { context: self.context, on_break: self.on_break.clone(), ..Self::default() }
    }
}

struct Planner<'a, 'd> {
    model: &'a Model,
    snippets: &'a Snippets<'a>,
    diagnostics: &'d mut Diagnostics,
    uses: FxHashMap<NodeId, Vec<Use<'a>>>,
    /// For each node of the model, whether advice lands on it or in it.
    is_advised: Vec<bool>,
    pieces: Pieces<'a>,
    /// What generated words are blamed on.
    origin: Option<OriginId>,
    fresh_names: FxHashMap<Symbol, usize>,
    /// Whether the last statement written may be left by a jump that the model did not have.
    may_jump_here: bool,
    /// The declarations of the fresh locals that the current process needs.
    temporaries: Vec<Symbol>,
    labels: labels::Labels,
    detours: Vec<fuse::Detour<'a>>,
    removed: Vec<around::Removal<'a>>,
    noticed: warnings::Noticed<'a>,
}

pub fn plan<'a>(
    job: &'a Job<'a>,
    snippets: &'a Snippets<'a>,
    selections: &[Selection],
    diagnostics: &mut Diagnostics,
) -> Vec<Piece<'a>> {
    let code = &job.model.code;
    let mut planner = Planner {
        model: job.model,
        snippets,
        diagnostics,
        uses: FxHashMap::default(),
        is_advised: vec![false; code.root().ids().len()],
        pieces: Pieces::default(),
        origin: None,
        fresh_names: FxHashMap::default(),
        may_jump_here: false,
        temporaries: Vec::new(),
        labels: labels::Labels::default(),
        detours: Vec::new(),
        removed: Vec::new(),
        noticed: warnings::Noticed::default(),
    };
    for (advice, selection) in job.aspects.advice.iter().zip(selections) {
        planner.register(advice, selection);
    }
    planner.units(code.root());
    planner.check_removals();
    planner.finish()
}

impl<'a> Planner<'a, '_> {
    fn register(&mut self, advice: &'a Advice, selection: &Selection) {
        for (index, point) in selection.iter().map(|&id| self.model.code.node(id)).enumerate() {
            let usage = Use { advice, point, scope: advice::scope(advice.timing, point) };
            self.uses.entry(point.id).or_default().push(usage);
            for node in std::iter::once(point).chain(point.ancestors()) {
                if std::mem::replace(&mut self.is_advised[node.id.0 as usize], true) {
                    break;
                }
            }
            // Reading each advice now keeps generated names and label copies clear of all of them.
            if index == 0 {
                self.snippet(usage);
            }
        }
    }

    fn uses_at(&self, at: &At<'a>, timing: Timing) -> Vec<Use<'a>> {
        let all = self.uses.get(&at.node.id).filter(|_| at.instance.is_none());
        all.into_iter().flatten().filter(|usage| usage.advice.timing == timing).copied().collect()
    }

    fn is_touched(&self, at: &At<'a>, spot: &Spot<'a>) -> bool {
        spot.has_advice()
            || match &at.instance {
                Some(instance) => instance.snippet.has_hole_in(at.node),
                None => self.is_advised[at.node.id.0 as usize],
            }
    }

    fn copy(&mut self, at: &At<'a>, range: Range<u32>) {
        self.pieces.copy(at.run(range));
    }

    fn repeat(&mut self, at: &At<'a>, range: Range<u32>) {
        self.pieces.push(Piece::Repeat(at.run(range)));
    }

    /// Lets what is written next take the place of lexeme `index`, behind its comments.
    fn gap(&mut self, at: &At<'a>, index: u32) {
        if at.instance.is_none() {
            self.pieces.push(Piece::Gap(index));
        }
        self.origin = at
            .node
            .code
            .stream
            .lexemes
            .get(index as usize)
            .map(|lexeme| lexeme.origin)
            .or(self.origin);
    }

    fn words(&mut self, symbols: &[Symbol]) {
        let code = &self.model.code;
        let origin = *self
            .origin
            .get_or_insert_with(|| code.store.origins.add(Origin::Written(code.source)));
        for &symbol in symbols {
            let is_separator = symbol == sym::SEMICOLON;
            self.pieces.push(if is_separator {
                Piece::Separator
            } else {
                Piece::Word(symbol, origin)
            });
        }
    }

    fn separator(&mut self) {
        self.pieces.push(Piece::Separator);
    }

    /// A name that starts like `stem`, and that no text of this weave has.
    fn fresh_name(&mut self, stem: Symbol) -> Symbol {
        let symbols = &self.model.code.store.symbols;
        let count = self.fresh_names.entry(stem).or_default();
        loop {
            *count += 1;
            let name = format!("{}_w{count}", symbols.text(stem));
            if symbols.find(name.as_bytes()).is_none() {
                return symbols.intern(name.as_bytes());
            }
        }
    }

    fn fresh(&mut self, stem: &str) -> Symbol {
        self.fresh_name(self.model.code.store.symbols.intern(stem.as_bytes()))
    }

    /// Reports a mistake in advice, with a second label at its join point.
    fn report(&mut self, usage: Use<'a>, error: Diagnostic) {
        let word = usage.advice.timing.word();
        self.diagnostics.push(error.label(usage.point.span(), format!("woven {word} this")));
    }

    /// Refuses a placement that would change what the model means.
    fn refuse(&mut self, usage: Use<'a>, statement: Node<'a>, reason: &str, way_forward: &str) {
        let message = format!(
            "cannot weave `{}` at `{}`: {reason}",
            usage.advice.timing.word(),
            statement.summary()
        );
        let error = Diagnostic::error(message)
            .at(usage.advice.head)
            .label(statement.span(), "the statement")
            .note(way_forward);
        self.diagnostics.push(error);
    }
}
