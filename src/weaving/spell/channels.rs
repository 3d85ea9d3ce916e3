//! Tests of whether a send or a receive can happen, and receives into temporaries.

use super::Speller;
use crate::promela::{Node, Symbol, sym};
use crate::weaving::occurrence::Occurrence;

/// A scalar that a receive writes, and the temporary that holds its value meanwhile.
pub struct HeldValue<'a> {
    pub field: Node<'a>,
    /// The way from the field to the scalar, such as `.b[1]`. It is empty if the field is the scalar.
    pub path: String,
    pub temporary: Symbol,
    pub is_channel: bool,
}

/// Writes `nfull(c)` for `c!m`.
pub fn room_test<'a>(out: &mut Speller<'a>, send: &Occurrence<'a>, channel: Node<'a>) {
    out.words(&[sym::NFULL, sym::OPEN_PAREN]);
    out.repeat_lexemes(send, channel.range());
    out.words(&[sym::CLOSE_PAREN]);
}

/// Writes `c?[1, v]` for `c?1, v`.
pub fn poll<'a>(out: &mut Speller<'a>, receive: &Occurrence<'a>, channel: Node<'a>) {
    channel_and_operator(out, receive, channel);
    out.words(&[sym::OPEN_BRACKET]);
    fields(out, receive, |_| Vec::new());
    out.words(&[sym::CLOSE_BRACKET]);
}

/// Writes `c?<1, _>` for `c?1, v`. `width` tells how many scalars a variable has.
pub fn peek<'a>(
    out: &mut Speller<'a>,
    receive: &Occurrence<'a>,
    channel: Node<'a>,
    width: impl Fn(Node<'a>) -> usize,
) {
    channel_and_operator(out, receive, channel);
    out.words(&[sym::LESS]);
    fields(out, receive, |variable| vec![sym::UNDERSCORE; width(variable)]);
    out.words(&[sym::GREATER]);
}

/// Writes `c?1, t` for `c?1, v`.
pub fn receive_into<'a>(
    out: &mut Speller<'a>,
    receive: &Occurrence<'a>,
    channel: Node<'a>,
    values: &[HeldValue<'a>],
) {
    channel_and_operator(out, receive, channel);
    fields(out, receive, |variable| {
        values.iter().filter(|value| value.field == variable).map(|value| value.temporary).collect()
    });
}

/// Writes `v = t; t = 0;` after [`receive_into`].
pub fn hand_on<'a>(out: &mut Speller<'a>, receive: &Occurrence<'a>, value: &HeldValue<'a>) {
    out.repeat_lexemes(receive, value.field.range());
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    for token in value.path.as_bytes().chunk_by(|left, right| is_in_word(left) && is_in_word(right))
    {
        out.words(&[out.model.store.symbols.intern(token)]);
    }
    out.words(&[sym::EQUALS, value.temporary, sym::SEMICOLON]);
    // A value left in the temporary would tell states apart that were the same. Spin clears no channel.
    if !value.is_channel {
        out.words(&[value.temporary, sym::EQUALS, sym::ZERO, sym::SEMICOLON]);
    }
}

fn channel_and_operator<'a>(out: &mut Speller<'a>, receive: &Occurrence<'a>, channel: Node<'a>) {
    out.repeat_lexemes(receive, channel.range().start..channel.range().end + 1);
}

/// Writes the fields of a receive. A variable gives way to its `stand_ins`, if it has any.
fn fields<'a>(
    out: &mut Speller<'a>,
    receive: &Occurrence<'a>,
    stand_ins: impl Fn(Node<'a>) -> Vec<Symbol>,
) {
    for (index, field) in receive.node.operands().skip(1).enumerate() {
        if index > 0 {
            out.words(&[sym::COMMA]);
        }
        let names = if field.kind().is_reference() { stand_ins(field) } else { Vec::new() };
        let Some((&first, others)) = names.split_first() else {
            out.repeat_lexemes(receive, field.range());
            continue;
        };
        out.words(&[first]);
        for &name in others {
            out.words(&[sym::COMMA, name]);
        }
    }
}
