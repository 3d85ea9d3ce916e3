//! Where each token came from, through any number of macro and inline calls.

use std::cell::RefCell;
use std::ops::Range;

use super::Symbol;
use crate::source::Span;

/// An index, or with the top bit set the span of a short written token, which nearly all are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OriginId(u32);

const PACKED: u32 = 1 << 31;
const LENGTH_BITS: u32 = 5;

/// Calls are numbered as they are met, so an inner call has a higher number than its outer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u32);

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Written(Span),
    /// A token of a macro's or an inline's body.
    Body {
        call: CallId,
        inner: OriginId,
    },
    /// A token of an argument, put in for the parameter at `formal`.
    Argument {
        call: CallId,
        formal: OriginId,
        actual: OriginId,
    },
}

/// What an [`OriginId`] stands for, unless it is packed.
#[derive(Clone, Copy)]
struct Record {
    origin: Origin,
    /// Whether the weaver has added the token, which then has the origin of one nearby.
    is_woven: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub name: Symbol,
    pub is_inline: bool,
    pub first: OriginId,
    pub last: OriginId,
}

/// Where a run of tokens is written.
#[derive(Debug)]
pub struct WrittenAt {
    pub span: Span,
    /// The calls that brought it to where it is, innermost first.
    pub calls: Vec<(Call, Span)>,
}

/// An argument of a macro call.
pub struct MacroArgument {
    /// Each token comes with whether a blank stands in front of it.
    pub tokens: Vec<(Symbol, bool)>,
    /// The preprocessor replaces the macros in an argument only if the body needs that.
    pub is_expanded: bool,
}

/// The arguments of all macro calls. A model can have millions, so they share two lists.
#[derive(Default)]
struct ArgumentPool {
    tokens: Vec<(Symbol, bool)>,
    /// Each has the range of its tokens, and whether those are expanded.
    arguments: Vec<(Range<u32>, bool)>,
    /// For each call, this has the range of its arguments.
    of_calls: Vec<Range<u32>>,
}

#[derive(Default)]
pub struct Origins {
    pool: RefCell<ArgumentPool>,
    origins: RefCell<Vec<Record>>,
    calls: RefCell<Vec<Call>>,
}

impl Origins {
    #[inline]
    pub fn add(&self, origin: Origin) -> OriginId {
        if let Origin::Written(Span { start, end }) = origin
            && start < PACKED >> LENGTH_BITS
            && end - start < 1 << LENGTH_BITS
        {
            return OriginId(PACKED | start << LENGTH_BITS | (end - start));
        }
        self.push(Record { origin, is_woven: false })
    }

    fn push(&self, record: Record) -> OriginId {
        let mut origins = self.origins.borrow_mut();
        origins.push(record);
        OriginId(origins.len() as u32 - 1)
    }

    /// The origin of a token that the weaver adds at the place of `near`.
    pub fn add_woven(&self, near: OriginId) -> OriginId {
        self.push(Record { origin: self.get(near), is_woven: true })
    }

    pub fn is_woven(&self, id: OriginId) -> bool {
        id.0 & PACKED == 0 && self.origins.borrow()[id.0 as usize].is_woven
    }

    /// Whether the token comes from no macro and no inline.
    pub fn is_written(&self, id: OriginId) -> bool {
        matches!(self.get(id), Origin::Written(_))
    }

    /// Whether a macro has brought the token to its place in a process or in an inline.
    pub fn is_in_macro(&self, id: OriginId) -> bool {
        in_body(self.get(id))
            .is_some_and(|(call, inner)| !self.call(call).is_inline || !self.is_written(inner))
    }

    /// Whether the token was put in for a parameter of the inline that it stands in.
    pub fn is_inline_argument(&self, id: OriginId) -> bool {
        matches!(self.get(id), Origin::Argument { call, .. } if self.call(call).is_inline)
    }

    pub fn add_call(&self, call: Call) -> CallId {
        let mut calls = self.calls.borrow_mut();
        calls.push(call);
        self.pool.borrow_mut().of_calls.push(0..0);
        CallId(calls.len() as u32 - 1)
    }

    /// Whether a macro or an inline of this name has been called so far.
    pub fn has_call(&self, name: Symbol) -> bool {
        self.calls.borrow().iter().any(|call| call.name == name)
    }

    /// The arguments of one call are added in their order, with none of another call between them.
    pub fn add_argument(
        &self,
        call: CallId,
        tokens: impl Iterator<Item = (Symbol, bool)>,
        is_expanded: bool,
    ) {
        let pool = &mut *self.pool.borrow_mut();
        let start = pool.tokens.len() as u32;
        pool.tokens.extend(tokens);
        pool.arguments.push((start..pool.tokens.len() as u32, is_expanded));
        let end = pool.arguments.len() as u32;
        let own = &mut pool.of_calls[call.0 as usize];
        *own = end - 1 - own.len() as u32..end;
    }

    pub(super) fn arguments(&self, call: CallId) -> Vec<MacroArgument> {
        let pool = self.pool.borrow();
        let argument = |index: u32| {
            let (Range { start, end }, is_expanded) = pool.arguments[index as usize];
            MacroArgument { tokens: pool.tokens[start as usize..end as usize].into(), is_expanded }
        };
        pool.of_calls[call.0 as usize].clone().map(argument).collect()
    }

    pub(super) fn get(&self, id: OriginId) -> Origin {
        if id.0 & PACKED == 0 {
            return self.origins.borrow()[id.0 as usize].origin;
        }
        let start = (id.0 & !PACKED) >> LENGTH_BITS;
        Origin::Written(Span::new(start, start + id.0 % (1 << LENGTH_BITS)))
    }

    pub(super) fn call(&self, id: CallId) -> Call {
        self.calls.borrow()[id.0 as usize]
    }

    /// The origin of a token that reaches from `first` to the end of `last`, if one text has both.
    pub fn joined(&self, first: OriginId, last: OriginId) -> OriginId {
        self.add(match (self.get(first), self.get(last)) {
            (Origin::Written(_), _) => Origin::Written(self.span(first, last)),
            (Origin::Body { call, inner }, Origin::Body { call: other, inner: end })
                if call == other =>
            {
                Origin::Body { call, inner: self.joined(inner, end) }
            }
            (
                Origin::Argument { call, formal, actual },
                Origin::Argument { call: other, formal: other_formal, actual: end },
            ) if (call, formal) == (other, other_formal) => {
                Origin::Argument { call, formal, actual: self.joined(actual, end) }
            }
            _ => return first,
        })
    }

    /// Where the characters of one token stand.
    pub fn spelling(&self, mut id: OriginId) -> Span {
        loop {
            match self.get(id) {
                Origin::Written(span) => return span,
                Origin::Body { inner, .. } | Origin::Argument { actual: inner, .. } => id = inner,
            }
        }
    }

    /// The innermost text that holds all the tokens from `first` to `last`.
    pub fn span(&self, first: OriginId, last: OriginId) -> Span {
        self.trace(first, last, &mut |_| ())
    }

    pub fn place(&self, first: OriginId, last: OriginId) -> WrittenAt {
        let mut calls = Vec::new();
        let mut pending = Vec::new();
        let span = self.trace(first, last, &mut |call| pending.push(call));
        // Each call is itself written somewhere, perhaps in the body of another.
        while let Some(id) = pending.pop() {
            let call = self.call(id);
            let at = self.trace(call.first, call.last, &mut |outer| {
                if !pending.contains(&outer) {
                    pending.push(outer);
                }
            });
            calls.push((call, at));
        }
        WrittenAt { span, calls }
    }

    /// Narrows both ends to one text, and tells `enter` of each body on the way, outermost first.
    fn trace(
        &self,
        mut first: OriginId,
        mut last: OriginId,
        enter: &mut dyn FnMut(CallId),
    ) -> Span {
        loop {
            let start = self.get(first);
            let end = self.get(last);
            if let (Origin::Written(start), Origin::Written(end)) = (start, end) {
                return start.to(end);
            }
            // Text within one argument of a macro is written in the call, not in the body.
            if let (
                Origin::Argument { call, formal, actual },
                Origin::Argument { call: other, formal: other_formal, actual: other_actual },
            ) = (start, end)
                && (call, formal) == (other, other_formal)
                && !self.call(call).is_inline
            {
                (first, last) = (actual, other_actual);
                continue;
            }
            match (in_body(start), in_body(end)) {
                (Some((call, inner)), Some((other, other_inner))) if call == other => {
                    enter(call);
                    (first, last) = (inner, other_inner);
                }
                (Some((call, _)), other) if other.is_none_or(|(other, _)| other < call) => {
                    first = self.call(call).first;
                }
                (_, Some((call, _))) => last = self.call(call).last,
                (_, None) => unreachable!("two written tokens were handled above"),
            }
        }
    }
}

fn in_body(origin: Origin) -> Option<(CallId, OriginId)> {
    match origin {
        Origin::Written(_) => None,
        Origin::Body { call, inner } | Origin::Argument { call, formal: inner, .. } => {
            Some((call, inner))
        }
    }
}
