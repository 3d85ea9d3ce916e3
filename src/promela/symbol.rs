//! Interned token texts. Those that the code asks for by name are constants.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use elsa::FrozenVec;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

macro_rules! known_symbols {
    (bytes { $($byte_name:ident $byte:literal)* } words { $($name:ident $text:literal)* }) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        const KNOWN: &[&str] = &[$($text),*];

        #[allow(dead_code, reason = "a keyword is listed whether or not the code names it")]
        pub mod sym {
            use super::{Known, SINGLE_BYTES, Symbol};
            $(pub const $byte_name: Symbol = Symbol::of_byte($byte);)*
            $(pub const $name: Symbol = Symbol(SINGLE_BYTES + Known::$name as u32);)*
        }
    };
}

/// A text of one byte is its own number.
const SINGLE_BYTES: u32 = 256;
static EACH_BYTE: [u8; SINGLE_BYTES as usize] = {
    let mut bytes = [0; _];
    let mut byte = 0;
    while byte < bytes.len() {
        bytes[byte] = byte as u8;
        byte += 1;
    }
    bytes
};
/// Room for the known symbols and those of a small model.
const FIRST_ROOM: usize = 400;

known_symbols! {
    bytes {
        OPEN_PAREN b'(' CLOSE_PAREN b')' OPEN_BRACKET b'[' CLOSE_BRACKET b']' OPEN_BRACE b'{'
        CLOSE_BRACE b'}' COMMA b',' SEMICOLON b';' COLON b':' DOT b'.' EQUALS b'=' HASH b'#'
        BANG b'!' QUESTION b'?' LESS b'<' GREATER b'>' AT b'@' MINUS b'-' PLUS b'+'
        TILDE b'~' STAR b'*' SLASH b'/' PERCENT b'%' UNDERSCORE b'_' ZERO b'0' ONE b'1'
        BAR b'|' CARET b'^' AMPERSAND b'&'
    }
    words {
        // Promela's keywords, from ACTIVE to XS.
        ACTIVE "active" ASSERT "assert" ATOMIC "atomic" BIT "bit" BOOL "bool" BREAK "break"
        BYTE "byte" C_CODE "c_code" C_DECL "c_decl" C_EXPR "c_expr" C_STATE "c_state"
        C_TRACK "c_track" CHAN "chan" D_PROCTYPE "D_proctype" D_STEP "d_step" DO "do" ELSE "else"
        EMPTY "empty" ENABLED "enabled" EVAL "eval" FALSE "false" FI "fi" FOR "for" FULL "full"
        GET_PRIORITY "get_priority" GOTO "goto" HIDDEN "hidden" IF "if" INIT "init"
        INLINE "inline" INT "int" LEN "len" LOCAL "local" LTL "ltl" MTYPE "mtype" NEMPTY "nempty"
        NEVER "never" NFULL "nfull" NOTRACE "notrace" NP "np_" OD "od" OF "of" PC_VALUE "pc_value"
        PID "pid" PRINTF "printf" PRINTM "printm" PRIORITY "priority" PROCTYPE "proctype"
        PROVIDED "provided" RETURN "return" RUN "run" SELECT "select" SET_PRIORITY "set_priority"
        SHORT "short" SHOW "show" SKIP "skip" TIMEOUT "timeout" TRACE "trace" TRUE "true"
        TYPEDEF "typedef" UNLESS "unless" UNSIGNED "unsigned" XR "xr" XS "xs"

        IN "in" OWN_PID "_pid" LAST_PID "_last" PROCESS_COUNT "_nr_pr" OWN_PRIORITY "_priority"

        OPTION "::" ARROW "->" DOTS ".." INCREMENT "++" DECREMENT "--" SORTED_SEND "!!"
        RANDOM_RECEIVE "??" AND "&&" OR "||" SAME "==" DIFFERENT "!=" AT_MOST "<=" AT_LEAST ">="
        SHIFT_LEFT "<<" SHIFT_RIGHT ">>" ALWAYS "[]" EVENTUALLY "<>" EQUIVALENT "<->"

        NOTHING "" PASTE "##" DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__"
    }
}

pub fn keywords() -> impl Iterator<Item = &'static str> {
    KNOWN[..=Known::XS as usize].iter().copied()
}

impl Symbol {
    pub const fn of_byte(byte: u8) -> Self {
        Self(byte as u32)
    }

    pub fn is_keyword(self) -> bool {
        (sym::ACTIVE..=sym::XS).contains(&self)
    }
}

pub struct Symbols {
    /// The texts of the symbols that are longer or shorter than one byte.
    texts: FrozenVec<Rc<[u8]>>,
    numbers: RefCell<FxHashMap<Rc<[u8]>, Symbol>>,
    invented: RefCell<FxHashSet<Symbol>>,
}

impl Default for Symbols {
    fn default() -> Self {
        let symbols = Self {
            texts: FrozenVec::new(),
            numbers: FxHashMap::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher).into(),
            invented: RefCell::default(),
        };
        for text in KNOWN {
            symbols.intern(text.as_bytes());
        }
        symbols
    }
}

impl Symbols {
    #[inline]
    pub fn intern(&self, text: &[u8]) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(SINGLE_BYTES + self.texts.len() as u32);
            let text: Rc<[u8]> = text.into();
            self.texts.push(text.clone());
            self.numbers.borrow_mut().insert(text, symbol);
            symbol
        })
    }

    /// The symbol for a generated name, unless the user has that name too.
    pub fn invent(&self, text: &[u8]) -> Option<Symbol> {
        if let Some(known) = self.find(text) {
            return self.is_invented(known).then_some(known);
        }
        let symbol = self.intern(text);
        self.invented.borrow_mut().insert(symbol);
        Some(symbol)
    }

    pub fn is_invented(&self, symbol: Symbol) -> bool {
        self.invented.borrow().contains(&symbol)
    }

    /// The symbol for `text`, if any token so far was spelt that way.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        match text {
            [byte] => Some(Symbol::of_byte(*byte)),
            _ => self.numbers.borrow().get(text).copied(),
        }
    }

    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        match symbol.0.checked_sub(SINGLE_BYTES) {
            Some(index) => &self.texts[index as usize],
            None => std::slice::from_ref(&EACH_BYTE[symbol.0 as usize]),
        }
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }
}
