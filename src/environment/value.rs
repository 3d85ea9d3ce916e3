//! Values that may be known only in part, so that an invariant can reject a graph that is half chosen.

use super::language::description::{Binary, Unary};

/// A number or an object is between `low` and `high`. A set has the bits of `low`, and no others than
/// those of `high`; the bit of id 1 is the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub low: i64,
    pub high: i64,
}

pub fn bit(id: i64) -> i64 {
    1 << (id - 1)
}

/// The set of the ids up to `count`.
pub fn first_ids(count: usize) -> i64 {
    ((1u128 << count) - 1) as i64
}

pub fn ids(mut set: i64) -> impl Iterator<Item = i64> {
    std::iter::from_fn(move || {
        let id = (set != 0).then(|| i64::from(set.trailing_zeros()) + 1)?;
        set ^= bit(id);
        Some(id)
    })
}

impl Value {
    /// Wider than any number, so that nothing follows from it.
    pub const ANY: Self = Self { low: i32::MIN as i64 - 1, high: i32::MAX as i64 + 1 };
    pub const MAYBE: Self = Self { low: 0, high: 1 };

    pub fn of(exact: impl Into<i64>) -> Self {
        let exact = exact.into();
        Self { low: exact, high: exact }
    }

    pub fn exact(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_false(self) -> bool {
        self == Self::of(0)
    }

    pub fn is_true(self) -> bool {
        self.low > 0 || self.high < 0
    }

    pub fn truth(is_sure: bool, is_possible: bool) -> Self {
        Self { low: is_sure.into(), high: is_possible.into() }
    }

    pub fn not(self) -> Self {
        Self::truth(self.is_false(), !self.is_true())
    }

    pub fn and(self, other: Self) -> Self {
        Self::truth(self.is_true() && other.is_true(), !self.is_false() && !other.is_false())
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub fn equals(self, other: Self) -> Self {
        Self::truth(
            self.low == other.high && self.high == other.low,
            self.low <= other.high && other.low <= self.high,
        )
    }

    pub fn at_most(self, other: Self) -> Self {
        Self::truth(self.high <= other.low, self.low <= other.high)
    }

    pub fn either(self, other: Self, is_set: bool) -> Self {
        match is_set {
            true => Self { low: self.low & other.low, high: self.high | other.high },
            false => Self { low: self.low.min(other.low), high: self.high.max(other.high) },
        }
    }

    pub fn has(self, id: i64) -> Self {
        Self::truth(self.low & bit(id) != 0, self.high & bit(id) != 0)
    }

    pub fn same_set(self, other: Self) -> Self {
        Self::truth(
            self.low == other.high && self.high == other.low,
            self.low & !other.high | other.low & !self.high == 0,
        )
    }

    pub fn size(self) -> Self {
        Self { low: self.low.count_ones().into(), high: self.high.count_ones().into() }
    }

    /// The error says why there is no result.
    pub fn unary(self, operator: Unary) -> Result<Self, &'static str> {
        match operator {
            Unary::Not => Ok(self.not()),
            Unary::Minus => Self::of(0).binary(Binary::Minus, self),
            Unary::Complement => Self::of(-1).binary(Binary::Minus, self),
        }
    }

    pub fn binary(self, operator: Binary, other: Self) -> Result<Self, &'static str> {
        let (low, high) = match (operator, self.exact().zip(other.exact())) {
            (Binary::And, _) => return Ok(self.and(other)),
            (Binary::Or, _) => return Ok(self.or(other)),
            (Binary::Implies, _) => return Ok(self.not().or(other)),
            (Binary::Equal, _) => return Ok(self.equals(other)),
            (Binary::Unequal, _) => return Ok(self.equals(other).not()),
            (Binary::AtMost, _) => return Ok(self.at_most(other)),
            (Binary::AtLeast, _) => return Ok(other.at_most(self)),
            (Binary::Greater, _) => return Ok(self.at_most(other).not()),
            (Binary::Less, _) => return Ok(other.at_most(self).not()),
            _ if self == Self::ANY || other == Self::ANY => return Ok(Self::ANY),
            (Binary::Plus, _) => (self.low + other.low, self.high + other.high),
            (Binary::Minus, _) => (self.low - other.high, self.high - other.low),
            (Binary::Times, _) => {
                let corners = [
                    self.low * other.low,
                    self.low * other.high,
                    self.high * other.low,
                    self.high * other.high,
                ];
                (
                    corners.into_iter().fold(i64::MAX, i64::min),
                    corners.into_iter().fold(i64::MIN, i64::max),
                )
            }
            (_, None) => return Ok(Self::ANY),
            (Binary::Divide | Binary::Remainder, Some((_, 0))) => {
                return Err("this divides by zero");
            }
            (Binary::ShiftLeft | Binary::ShiftRight, Some((_, ..0 | 32..))) => {
                return Err("a shift must be by 0 to 31 bits");
            }
            (Binary::Divide, Some((left, right))) => (left / right, left / right),
            (Binary::Remainder, Some((left, right))) => (left % right, left % right),
            (Binary::ShiftLeft, Some((left, right))) => (left << right, left << right),
            (Binary::ShiftRight, Some((left, right))) => (left >> right, left >> right),
            (Binary::BitAnd, Some((left, right))) => (left & right, left & right),
            (Binary::BitOr, Some((left, right))) => (left | right, left | right),
            (Binary::BitXor, Some((left, right))) => (left ^ right, left ^ right),
        };
        match Self::ANY.low < low && high < Self::ANY.high {
            true => Ok(Self { low, high }),
            false if low == high => Err("this does not fit into 32 bits"),
            false => Ok(Self::ANY),
        }
    }
}
