//! Where each token came from, through any number of macro and inline calls.

use std::cell::RefCell;

use super::Symbol;
use crate::source::Span;

/// An index, or with the top bit set the span of a short written token, which nearly all are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OriginId(u32);

const PACKED: u32 = 1 << 31;
const LENGTH_BITS: u32 = 5;

/// Calls are numbered as they are met, so an inner call has a higher number than its outer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Default)]
pub struct Origins {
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

    /// Whether the token was put in for a parameter of the inline that it stands in.
    pub fn is_inline_argument(&self, id: OriginId) -> bool {
        matches!(self.get(id), Origin::Argument { call, .. } if self.call(call).is_inline)
    }

    pub fn add_call(&self, call: Call) -> CallId {
        let mut calls = self.calls.borrow_mut();
        calls.push(call);
        CallId(calls.len() as u32 - 1)
    }

    fn get(&self, id: OriginId) -> Origin {
        if id.0 & PACKED == 0 {
            return self.origins.borrow()[id.0 as usize].origin;
        }
        let start = (id.0 & !PACKED) >> LENGTH_BITS;
        Origin::Written(Span::new(start, start + id.0 % (1 << LENGTH_BITS)))
    }

    fn call(&self, id: CallId) -> Call {
        self.calls.borrow()[id.0 as usize]
    }

    /// Makes a token that is written out reach to the end of `last`.
    pub fn stretch(&self, first: &mut OriginId, last: OriginId) {
        if let Origin::Written(_) = self.get(*first) {
            *first = self.add(Origin::Written(self.span(*first, last)));
        }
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
