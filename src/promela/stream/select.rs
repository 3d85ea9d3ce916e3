//! The odd forms of `select` that Spin's lexer takes outside inlines.
//!
//! It reads `select (name : 1 .. 3)` by looking for each sign in turn, and hands each bound to C's `atoi`. So
//! a missing bound is 0, a second number is passed over, and so is any word before the `(` or between the
//! dots.

use crate::promela::{Class, Lexeme, Store, sym};

/// If `lexemes` start with such a form, this gives the plain one for it, and the length of the odd one.
pub fn plain_form(store: &Store, lexemes: &[Lexeme]) -> Option<([Lexeme; 8], usize)> {
    const LONGEST: usize = 20;
    // The search for the `(` can leave the line.
    let open = lexemes.iter().take(LONGEST).position(|lexeme| lexeme.symbol == sym::OPEN_PAREN)?;
    let on_line =
        lexemes[open + 1..].iter().take(LONGEST).take_while(|lexeme| !lexeme.starts_line).count();
    let line = &lexemes[..=open + on_line];
    let find = |from: usize, sign| {
        Some(from + line.get(from..)?.iter().position(|lexeme| lexeme.symbol == sign)?)
    };
    let numbers = |from: usize| {
        let is_number =
            |lexeme: &&Lexeme| store.symbols.bytes(lexeme.symbol).iter().all(u8::is_ascii_digit);
        from + line[from..].iter().take_while(is_number).count()
    };

    let [name, colon, ..] = line[open + 1..] else { return None };
    if name.class != Class::Name
        || store.symbols.bytes(name.symbol).contains(&b'_')
        || colon.symbol != sym::COLON
    {
        return None;
    }
    let low = open + 3;
    let dots = numbers(low);
    let high = match line.get(dots)?.symbol {
        sym::DOTS => dots + 1,
        sym::DOT => find(dots + 1, sym::DOT)? + 1,
        _ => return None,
    };
    let close = numbers(high);
    let is_plain = (open, dots, high, close) == (1, 5, 6, 7);
    if is_plain || line.get(close)?.symbol != sym::CLOSE_PAREN {
        return None;
    }

    // The lexemes share one site, as those of a macro call do, so that the text is copied whole or not.
    let site = line[0].site.to(line[close].site);
    let bound = |first: usize, end: usize| {
        let symbol = if first < end { line[first].symbol } else { sym::ZERO };
        Lexeme { class: Class::Constant, symbol, ..line[first] }
    };
    let dots_sign = Lexeme { symbol: sym::DOTS, ..line[dots] };
    let plain = [
        line[0],
        line[open],
        name,
        colon,
        bound(low, dots),
        dots_sign,
        bound(high, close),
        line[close],
    ];
    Some((plain.map(|lexeme| Lexeme { site, own: site, ..lexeme }), close + 1))
}
