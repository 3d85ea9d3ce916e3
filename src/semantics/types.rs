//! The types of variables, and the values that each can hold.

use std::ops::RangeInclusive;

use crate::promela::{Kind, Node, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `bit` or `bool`.
    Bit,
    /// `byte` or `pid`.
    Byte,
    Short,
    Int,
    /// `unsigned`, with its width in bits.
    Unsigned(u32),
    Mtype,
    Chan,
    Structure,
}

/// pan computes in `int`, so a wider field has no more values to show.
const WIDEST_UNSIGNED: u32 = 31;

impl Type {
    /// The type that a `Decl` is declared with. For an array, it is that of the elements.
    pub fn of(decl: Node<'_>) -> Option<Self> {
        Some(match decl.declared_type()?.keyword() {
            sym::BIT | sym::BOOL => Self::Bit,
            sym::BYTE | sym::PID => Self::Byte,
            sym::SHORT => Self::Short,
            sym::INT => Self::Int,
            sym::UNSIGNED => {
                let width =
                    decl.child(Kind::Width).and_then(|width| width.name_text().parse().ok());
                Self::Unsigned(width.unwrap_or(WIDEST_UNSIGNED).min(WIDEST_UNSIGNED))
            }
            sym::MTYPE => Self::Mtype,
            sym::CHAN => Self::Chan,
            _ => Self::Structure,
        })
    }

    /// The type in which pan keeps the variable. It keeps an array of bits as an array of bytes.
    pub fn stored(decl: Node<'_>) -> Option<Self> {
        match Self::of(decl)? {
            Self::Bit if decl.child(Kind::Size).is_some() => Some(Self::Byte),
            declared => Some(declared),
        }
    }

    /// A structure has no range.
    pub fn range(self) -> Option<RangeInclusive<i32>> {
        Some(match self {
            Self::Bit => 0..=1,
            Self::Byte | Self::Mtype | Self::Chan => 0..=u8::MAX.into(),
            Self::Short => i16::MIN.into()..=i16::MAX.into(),
            Self::Int => i32::MIN..=i32::MAX,
            Self::Unsigned(width) => 0..=i32::MAX >> (WIDEST_UNSIGNED - width),
            Self::Structure => return None,
        })
    }

    /// What a variable of this type holds after `value` is assigned to it.
    pub fn truncate(self, value: i32) -> Option<i32> {
        match self {
            Self::Int => Some(value),
            Self::Short => Some((value as i16).into()),
            _ => Some(value & self.range()?.end()),
        }
    }
}

impl Node<'_> {
    /// The `Type` node of a `Decl`. The field of a channel is its own.
    pub fn declared_type(self) -> Option<Self> {
        if self.is(Kind::Type) { Some(self) } else { self.parent()?.child(Kind::Type) }
    }
}
