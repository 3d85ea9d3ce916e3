//! What a statement inherits from the constructs around it, as the walk goes down.

use crate::promela::{Node, Symbol};
use crate::weaving::scope::Surroundings;
use crate::weaving::selection::Use;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    #[default]
    No,
    /// It is the first statement of an `atomic` or `d_step`.
    OfBlock,
    /// It is the first statement of an option or an escape.
    OfChoice,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Enclosure {
    #[default]
    None,
    Atomic,
    DStep,
}

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub enclosure: Enclosure,
    /// An `unless` escape can fire between its steps.
    pub is_escapable: bool,
    /// `provided` or a priority can stop the process between two steps, even inside `atomic`.
    pub is_preemptible: bool,
    pub in_claim: bool,
    pub in_loop: bool,
}

impl Context {
    /// Whether it is inside an `atomic` or a `d_step`.
    pub fn is_indivisible(self) -> bool {
        self.enclosure != Enclosure::None
    }

    pub fn is_in_d_step(self) -> bool {
        self.enclosure == Enclosure::DStep
    }

    /// Whether plain `after` advice has to share the step of its statement.
    pub fn fuses_after(self) -> bool {
        self.is_escapable
            || self.in_claim
            || (self.is_preemptible && self.enclosure == Enclosure::Atomic)
    }

    /// Whether only a `d_step` keeps two statements together.
    pub fn is_interruptible(self) -> bool {
        (self.is_escapable || self.is_preemptible) && !self.is_in_d_step()
    }

    pub fn inside(self, enclosure: Enclosure) -> Self {
        Self {
            enclosure: self.enclosure.max(enclosure),
            is_escapable: self.is_escapable && enclosure != Enclosure::DStep,
            ..self
        }
    }

    pub fn surroundings(self) -> Surroundings {
        Surroundings {
            starts_option: false,
            is_leading: false,
            in_d_step: self.is_in_d_step(),
            is_indivisible: self.is_indivisible(),
            in_loop: self.in_loop,
        }
    }
}

/// What only the first statement of a sequence inherits.
#[derive(Clone, Default)]
pub struct OnEntry<'a> {
    pub guard: Guard,
    /// It comes right after `{` or `::`, where no label may stand.
    pub opens_block: bool,
    /// A jump that the model did not have may lead here.
    pub is_jumped_to: bool,
    /// No statement of the process comes before it, so a declaration here takes no step.
    pub is_leading: bool,
    pub heads: Vec<Use<'a>>,
    /// The statement treats this advice as its own.
    pub before: Vec<Use<'a>>,
    /// These labels of enclosing blocks mark the wait at this statement.
    pub marks: Vec<Node<'a>>,
}

impl OnEntry<'_> {
    /// What the first statement of an option or an escape gets of this.
    pub fn for_choice(self) -> Self {
        Self { guard: Guard::OfChoice, opens_block: true, heads: self.heads, ..Self::default() }
    }

    pub fn is_guard(&self) -> bool {
        self.guard != Guard::No
    }
}

/// What only the last statement of a sequence inherits.
#[derive(Clone, Default)]
pub struct OnExit<'a> {
    pub tails: Vec<Use<'a>>,
    /// The statement treats this advice as its own.
    pub after: Vec<Use<'a>>,
    /// This advice follows an enclosing option, and also runs if that ends in a jump.
    pub on_jump: Vec<Use<'a>>,
    /// The outermost `atomic` ends with this statement.
    pub ends_atomic: bool,
}

impl OnExit<'_> {
    /// What the last statement of an option or an escape gets of this.
    pub fn for_choice(&self) -> Self {
        Self { after: Vec::new(), ..self.clone() }
    }
}

#[derive(Clone, Default)]
pub struct Inherited<'a> {
    pub context: Context,
    pub on_entry: OnEntry<'a>,
    pub on_exit: OnExit<'a>,
    /// The tails of the enclosing loop, which its `break`s run.
    pub on_break: Vec<Use<'a>>,
    /// Those `break`s jump to this label instead.
    pub break_target: Option<Symbol>,
}

impl Inherited<'_> {
    pub fn only(context: Context) -> Self {
        Self { context, ..Self::default() }
    }

    /// Whether the statement cannot be copied as it is, even if it has no advice of its own.
    pub fn has_advice(&self) -> bool {
        !self.on_entry.heads.is_empty()
            || !self.on_entry.before.is_empty()
            || !self.on_exit.tails.is_empty()
            || !self.on_exit.after.is_empty()
            || !self.on_exit.on_jump.is_empty()
            || !self.on_break.is_empty()
            || self.break_target.is_some()
    }

    /// What a statement in the middle of the same sequence inherits.
    pub fn in_middle(&self) -> Self {
        Self {
            on_break: self.on_break.clone(),
            break_target: self.break_target,
            ..Self::only(self.context)
        }
    }

    /// What the sequence in an `atomic` or a `d_step` inherits, if the block inherits this.
    pub fn inside(mut self, enclosure: Enclosure) -> Self {
        self.on_entry.guard = self.on_entry.guard.max(Guard::OfBlock);
        self.on_exit.ends_atomic |= !self.context.is_indivisible();
        self.context = self.context.inside(enclosure);
        self
    }
}
