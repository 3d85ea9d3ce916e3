//! Walks the model and decides where each advice goes. `docs/weaving.md` states the rules.
//!
//! Advice is placed in one of three ways. *Plain* advice is a step of its own beside the statement.
//! A *head* runs in one step with a guard, once that is taken; a *tail* in one step with a last
//! statement. Heads and tails of a block are handed down, in a [`Spot`], to the simple statements that
//! start and end it.

mod advice;
mod around;
mod blocks;
mod counter;
mod fuse;
mod handshake;
mod labels;
mod loop_entry;
mod process;
mod removal;
mod sequence;
mod unless;
mod warnings;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::declared::Declared;
use super::pieces::{Piece, Pieces, Renames, Run};
use super::reader::Reader;
use super::selection::Use;
use super::snippet::Snippet;
use crate::aspect::Timing;
use crate::promela::{Kind, Node, NodeId, Origin, OriginId, Symbol, sym};
use crate::semantics::{Model, Rendezvous};
use crate::source::{Diagnostic, Diagnostics};

/// A statement that is always executable. Where a bare `true` starts a step that leads back to its
/// own state, pan stops with "unconditional self-loop".
const ALWAYS: [Symbol; 3] = [sym::TRUE, sym::SAME, sym::TRUE];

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

    /// Whether it is an option or a body that `atomic around` advice gives.
    fn is_atomic_copy(&self) -> bool {
        let is_outermost = self.node.parent().is_none_or(|parent| parent.parent().is_none());
        let is_whole = is_outermost && (self.node.parent().is_none() || self.node.is(Kind::Option));
        is_whole && self.instance.as_ref().is_some_and(|instance| instance.usage.is_atomic())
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
    /// `provided` or a priority can stop the process between two steps, even inside `atomic`.
    is_preemptible: bool,
    in_claim: bool,
    in_loop: bool,
}

impl Context {
    /// Whether plain `after` advice has to share the step of its statement.
    fn fuses_after(self) -> bool {
        self.is_escapable
            || self.in_claim
            || (self.is_preemptible && self.enclosure == Enclosure::Atomic)
    }

    /// Whether only a `d_step` keeps two statements together.
    fn is_interruptible(self) -> bool {
        (self.is_escapable || self.is_preemptible) && self.enclosure != Enclosure::DStep
    }
}

/// What a statement owes to being the first of its sequence.
#[derive(Clone, Default)]
struct Entry<'a> {
    guard: Guard,
    /// No label may stand here.
    opens_block: bool,
    /// A jump that the model did not have may lead here.
    is_jumped_to: bool,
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
    /// Advice after an enclosing option, which also runs if that ends in a jump.
    on_jump: Vec<Use<'a>>,
    /// The outermost `atomic` ends with this statement.
    ends_atomic: bool,
}

#[derive(Clone, Default)]
struct Spot<'a> {
    context: Context,
    entry: Entry<'a>,
    exit: Exit<'a>,
    /// The tails of the enclosing loop, for its `break`s.
    on_break: Vec<Use<'a>>,
    /// The label that those `break`s jump to instead.
    break_target: Option<Symbol>,
}

impl Spot<'_> {
    fn has_advice(&self) -> bool {
        let Self { entry, exit, on_break, break_target, .. } = self;
        [&entry.heads, &entry.before, &exit.tails, &exit.after, &exit.on_jump, on_break]
            .iter()
            .any(|uses| !uses.is_empty())
            || break_target.is_some()
    }

    /// A spot in the middle of the same sequence.
    fn further(&self) -> Self {
        Self {
            context: self.context,
            on_break: self.on_break.clone(),
            break_target: self.break_target,
            ..Self::default()
        }
    }
}

struct Planner<'a, 'd> {
    model: &'a Model,
    reader: Reader<'a>,
    declared: &'a Declared<'a>,
    diagnostics: &'d mut Diagnostics,
    uses: FxHashMap<NodeId, Vec<Use<'a>>>,
    /// For each node of the model, whether advice lands on it or in it.
    is_advised: Vec<bool>,
    pieces: Pieces<'a>,
    /// What generated words are blamed on.
    origin: Option<OriginId>,
    /// Whether the last statement written may be left by a jump that the model did not have.
    may_jump_here: bool,
    /// The declarations that are written twice, and whether the first has been.
    doubled: FxHashMap<NodeId, bool>,
    labels: labels::Labels,
    detours: Vec<unless::Detour<'a>>,
    removed: Vec<removal::Removal<'a>>,
    noticed: warnings::Noticed<'a>,
}

pub fn plan<'a>(
    reader: Reader<'a>,
    declared: &'a Declared<'a>,
    uses: Vec<Use<'a>>,
    diagnostics: &mut Diagnostics,
) -> Vec<Piece<'a>> {
    let model = &**reader.job.model;
    let code = &model.code;
    let mut planner = Planner {
        model,
        reader,
        declared,
        diagnostics,
        uses: FxHashMap::default(),
        is_advised: vec![false; code.root().ids().len()],
        pieces: Pieces::default(),
        origin: None,
        may_jump_here: false,
        doubled: FxHashMap::default(),
        labels: labels::Labels::default(),
        detours: Vec::new(),
        removed: Vec::new(),
        noticed: warnings::Noticed::default(),
    };
    uses.into_iter().for_each(|usage| planner.register(usage));
    declared.locals.keys().for_each(|process| planner.is_advised[process.0 as usize] = true);
    planner.units(code.root());
    planner.check_removals();
    planner.finish()
}

impl<'a> Planner<'a, '_> {
    fn register(&mut self, mut usage: Use<'a>) {
        // A rendezvous send changes nothing, and cannot share its step.
        if usage.follows_changes() && usage.point.is(Kind::Send) {
            match self.rendezvous(&At::model(usage.point)) {
                Rendezvous::Always => return,
                Rendezvous::Sometimes => usage.stands_apart = true,
                Rendezvous::Never => {}
            }
        }
        self.uses.entry(usage.point.id).or_default().push(usage);
        self.touch(usage.point);
        // Labels are copied for the remote references of all advice, so those must be known first.
        let is_new = usage.number == 1
            || usage.advice.modifiers.is_each
            || usage.advice.code.mentions().next().is_some();
        if is_new && usage.point.process().is_some() {
            self.snippet(usage);
        }
    }

    /// Makes the walk go down to `point`, and not copy what is around it whole.
    fn touch(&mut self, point: Node<'a>) {
        for node in std::iter::once(point).chain(point.ancestors()) {
            if std::mem::replace(&mut self.is_advised[node.id.0 as usize], true) {
                break;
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

    fn fresh(&mut self, stem: &str) -> Symbol {
        self.reader.fresh_name(self.model.code.store.symbols.intern(stem.as_bytes()))
    }

    /// Reports a mistake in advice, with a second label at its join point.
    fn report(&mut self, usage: Use<'a>, error: Diagnostic) {
        self.diagnostics.push(usage.blame(error));
    }

    /// Refuses a placement that would change what the model means.
    fn refuse(&mut self, usage: Use<'a>, statement: Node<'a>, reason: &str, way_forward: &str) {
        let message = format!(
            "cannot weave `{}{}` at `{}`: {reason}",
            if usage.is_atomic() { "atomic " } else { "" },
            usage.advice.timing.word(),
            statement.summary()
        );
        let mut error = Diagnostic::error(message)
            .at(usage.advice.head)
            .label(statement.span(), "the statement")
            .note(way_forward);
        error.labels.extend(
            (usage.point != statement).then(|| (usage.point.span(), "the join point".to_owned())),
        );
        self.diagnostics.push_about(Some(usage.point.span()), error);
    }
}
