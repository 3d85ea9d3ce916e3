//! How many columns text takes in a terminal or a monospaced font. `信` takes two, and an accent that
//! combines with the letter before it takes none.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub fn of(text: &str) -> usize {
    text.width()
}

/// Adds blanks until the text takes at least `columns`.
pub fn padded(text: &str, columns: usize) -> String {
    let blanks = " ".repeat(columns.saturating_sub(of(text)));
    format!("{text}{blanks}")
}

/// Cuts text that takes more than `columns`, and ends it with `…`.
pub fn shortened(mut text: String, columns: usize) -> String {
    if of(&text) <= columns {
        return text;
    }
    let mut used = of("…");
    for (offset, character) in text.char_indices() {
        used += character.width().unwrap_or(1);
        if used > columns {
            text.truncate(offset);
            break;
        }
    }
    text + "…"
}

#[cfg(test)]
mod tests {
    use super::{padded, shortened};

    #[test]
    fn padding_counts_columns() {
        assert_eq!(padded("ab", 5), "ab   ");
        assert_eq!(padded("信号", 5), "信号 ");
        assert_eq!(padded("e\u{301}", 3), "e\u{301}  ");
        assert_eq!(padded("longer", 3), "longer");
    }

    #[test]
    fn shortening_counts_columns_and_keeps_an_accent_with_its_letter() {
        let short = |text: &str| shortened(text.to_owned(), 4);
        assert_eq!(short("abcd"), "abcd");
        assert_eq!(short("abcde"), "abc…");
        assert_eq!(short("信号"), "信号");
        assert_eq!(short("信号机"), "信…");
        assert_eq!(short("abe\u{301}de"), "abe\u{301}…");
    }
}
