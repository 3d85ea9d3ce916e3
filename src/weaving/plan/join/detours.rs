//! Takes advice out of the main part of an `unless`, so that the escape can neither cut it off nor gain
//! a state to fire in. A jump takes no step, and neither does a label on a `break`:
//!
//! ```text
//! { statement; goto detour; do :: false; back: break od; rest } unless { escape };
//! goto past;
//! detour: advice; goto back;
//! do :: false; past: break od
//! ```

use std::cell::RefCell;

use crate::promela::{Kind, Symbol};
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::inherited::{Context, Enclosure};
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::selection::Use;
use crate::weaving::snippet::Snippet;
use crate::weaving::spell::{Phrase, SetAside, Speller, Wrapper};

/// Code that waits for the end of the outermost `unless` around its place.
struct Detour<'a> {
    code: SetAside<'a>,
    back: Symbol,
    enclosure: Enclosure,
    /// Whether it ends an `atomic`. Spin makes a step of a jump out of one, and the escape could fire
    /// there before any other process moves. So the way back starts outside.
    ends_atomic: bool,
}

pub struct Detours<'p, 'a> {
    names: &'p FreshNames<'a>,
    advice: &'p AdviceCode<'p, 'a>,
    reporter: &'p Reporter<'p, 'a>,
    pending: RefCell<Vec<Detour<'a>>>,
}

impl<'p, 'a> Detours<'p, 'a> {
    pub fn new(
        names: &'p FreshNames<'a>,
        advice: &'p AdviceCode<'p, 'a>,
        reporter: &'p Reporter<'p, 'a>,
    ) -> Self {
        Self { names, advice, reporter, pending: RefCell::default() }
    }

    /// Lets `unless` write such a statement, and writes the detours that leave it after it.
    pub fn collect(
        &self,
        out: &mut Speller<'a>,
        outside: Context,
        unless: impl FnOnce(&mut Speller<'a>),
    ) {
        let earlier = self.pending.borrow().len();
        unless(out);
        // Inside another `unless`, they have to leave that too.
        if outside.is_escapable {
            return;
        }
        let detours = self.pending.borrow_mut().split_off(earlier);
        if detours.is_empty() {
            return;
        }
        let past = self.names.starting_with("past");
        out.separate();
        jump(out, past);
        for detour in detours {
            detour.write(out, outside);
        }
        out.write(Phrase::Landing(past));
    }

    /// Writes the advice of a jump under `unless`, where the escape has no state to fire in.
    pub fn before_jump(
        &self,
        out: &mut Speller<'a>,
        plain: &[Use<'a>],
        heads: &[Use<'a>],
        context: Context,
    ) {
        let uses = [plain, heads].concat();
        if !self.advice.has_code(&uses) {
            return;
        }
        self.reporter.warn_of_added_steps(&uses, context);
        self.out_of_reach(out, context, |out| {
            self.advice(out, plain, context);
            if !heads.is_empty() {
                out.wrap(Wrapper::Atomic, |out| {
                    out.write(Phrase::AlwaysExecutable);
                    self.advice(out, heads, context.inside(Enclosure::Atomic));
                });
                out.separate();
            }
        });
        out.separate();
    }

    /// Writes tails after their statement.
    pub(super) fn tails(
        &self,
        out: &mut Speller<'a>,
        tails: &[Use<'a>],
        context: Context,
        ends_atomic: bool,
    ) {
        if tails.is_empty() {
            return;
        }
        self.out_of_reach(out, context, |out| self.advice(out, tails, context));
        if context.is_escapable
            && let Some(detour) = self.pending.borrow_mut().last_mut()
        {
            detour.ends_atomic = ends_atomic;
        }
    }

    /// Under an `unless`, what `write` writes takes a detour. Elsewhere it stays in place.
    pub(super) fn out_of_reach(
        &self,
        out: &mut Speller<'a>,
        context: Context,
        write: impl FnOnce(&mut Speller<'a>),
    ) {
        if !context.is_escapable {
            return write(out);
        }
        let start = self.names.starting_with("detour");
        let back = self.names.starting_with("back");
        out.separate_unless_labelled();
        jump(out, start);
        let code = out.set_aside(|out| {
            out.write(Phrase::Label(start));
            write(out);
        });
        out.write(Phrase::Landing(back));
        let detour = Detour { code, back, enclosure: context.enclosure, ends_atomic: false };
        self.pending.borrow_mut().push(detour);
    }

    /// Writes advice for [`Self::out_of_reach`]. On a detour, it is outside the scopes and loops of the
    /// `unless`.
    pub(super) fn advice(&self, out: &mut Speller<'a>, uses: &[Use<'a>], context: Context) {
        if !context.is_escapable {
            return self.advice.write(out, uses, context);
        }
        let outside = Context { is_escapable: false, ..context };
        for &usage in uses {
            if self.advice.snippet(usage).is_some_and(breaks_out) {
                let reason = "under `unless`, this advice must run outside the loop that it breaks";
                self.reporter.refuse(usage, usage.point, reason, "use `goto`");
            }
            let outermost = usage.point.ancestors().filter(|outer| outer.is(Kind::Unless)).last();
            let scope = outermost.map_or(usage.scope, |unless| unless.range().end);
            self.advice.write(out, &[Use { scope, ..usage }], outside);
        }
    }
}

impl<'a> Detour<'a> {
    fn write(self, out: &mut Speller<'a>, outside: Context) {
        if self.enclosure <= outside.enclosure {
            out.insert(self.code);
            return jump(out, self.back);
        }
        out.wrap(Wrapper::Atomic, |out| {
            // Spin takes no label first in a block.
            out.write(Phrase::NeverExecutable);
            out.separate();
            out.insert(self.code);
            if !self.ends_atomic {
                jump(out, self.back);
            }
        });
        out.separate();
        if self.ends_atomic {
            jump(out, self.back);
        }
    }
}

fn jump(out: &mut Speller<'_>, label: Symbol) {
    out.write(Phrase::Goto(label));
    out.separate();
}

/// Whether the code has a `break` for a loop of the model.
fn breaks_out(snippet: &Snippet) -> bool {
    snippet.dependent.iter().any(|&id| snippet.code.node(id).is(Kind::Break))
}
