//! Promela's expressions and calls in the languages of the built-in templates.

use crate::promela::{Kind, Node, sym};

/// This stands for `_pid` in code, until the call is known.
pub const PID: char = '\0';

#[rustfmt::skip]
const C_WORDS: &[&str] = &[
    "alignas", "alignof", "asm", "auto", "case", "char", "const", "constexpr", "continue",
    "default", "double", "enum", "extern", "float", "long", "nullptr", "register", "restrict",
    "signed", "sizeof", "static", "struct", "switch", "typeof", "union", "void", "volatile",
    "while",
];
#[rustfmt::skip]
const PYTHON_WORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "async", "await", "class", "continue", "def", "del",
    "elif", "except", "finally", "from", "global", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "try", "while", "with", "yield",
];
#[rustfmt::skip]
const RUST_WORDS: &[&str] = &[
    "Self", "abstract", "as", "async", "await", "become", "box", "const", "continue", "crate",
    "dyn", "enum", "extern", "final", "fn", "gen", "impl", "in", "let", "loop", "macro", "match",
    "mod", "move", "mut", "override", "priv", "pub", "ref", "self", "static", "struct", "super",
    "trait", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while",
    "yield",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Python,
    Rust,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::C, Self::Python, Self::Rust];

    pub fn key(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }

    /// A word that the language reserves gets a `_` after it.
    fn identifier(self, name: &str) -> String {
        let reserved = match self {
            Self::C => C_WORDS,
            Self::Python => PYTHON_WORDS,
            Self::Rust => RUST_WORDS,
        };
        if reserved.contains(&name) { format!("{name}_") } else { name.into() }
    }

    /// A variable or a function of the port.
    pub fn member(self, name: &str) -> String {
        let prefix = if self == Self::C { "" } else { "port." };
        format!("{prefix}{}", self.identifier(name))
    }

    pub fn mtype_value(self, name: &str) -> String {
        if self == Self::Python { self.member(name) } else { self.identifier(name) }
    }

    pub fn string(self, text: &str) -> String {
        // In C, `??` may start a trigraph.
        let c_byte = |byte: u8| match byte {
            b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
            b' '..=b'~' => (byte as char).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        match self {
            Self::C => format!("\"{}\"", String::from_iter(text.bytes().map(c_byte))),
            Self::Python => serde_json::Value::from(text).to_string(),
            Self::Rust => format!("{text:?}"),
        }
    }

    /// Rust computes only with numbers of one type.
    fn widened(self, code: String) -> String {
        if self == Self::Rust { format!("({code} as i64)") } else { code }
    }

    /// The number, 0 or 1, for a condition of the language.
    fn truth(self, condition: &str) -> String {
        match self {
            Self::C => format!("({condition})"),
            Self::Python => format!("int({condition})"),
            Self::Rust => format!("i64::from({condition})"),
        }
    }

    fn place(self, reference: Node<'_>) -> String {
        let outer = || reference.subject().map(|outer| self.place(outer)).unwrap_or_default();
        match (reference.kind(), reference.operands().nth(1)) {
            (Kind::Field, _) => format!("{}.{}", outer(), self.identifier(&reference.name_text())),
            (Kind::Index, Some(index)) => {
                let cast = if self == Self::Rust && index.constant_value().is_none() {
                    " as usize"
                } else {
                    ""
                };
                let index = index
                    .constant_value()
                    .map_or_else(|| self.expression(index), |own| own.to_string());
                format!("{}[{index}{cast}]", outer())
            }
            _ => self.member(&reference.name_text()),
        }
    }

    fn binary(self, operator: &str, left: &str, right: &str) -> String {
        match (operator, self) {
            ("&&", Self::Python) => self.truth(&format!("{left} != 0 and {right} != 0")),
            ("||", Self::Python) => self.truth(&format!("{left} != 0 or {right} != 0")),
            ("&&" | "||", _) => self.truth(&format!("{left} != 0 {operator} {right} != 0")),
            ("==" | "!=" | "<" | "<=" | ">" | ">=", _) => {
                self.truth(&format!("{left} {operator} {right}"))
            }
            // These are the operators with which a model is likely to pass 32 bits.
            ("<<" | "*", Self::Python) => {
                format!("((({left} {operator} {right}) + 2**31) % 2**32 - 2**31)")
            }
            ("<<" | "*", Self::Rust) => {
                format!("((({left} as i64) {operator} {right}) as i32 as i64)")
            }
            // Python's own operators round down, and Promela's towards zero.
            ("/", Self::Python) => format!("int({left} / {right})"),
            ("%", Self::Python) => format!("({left} - int({left} / {right}) * {right})"),
            _ => format!("({left} {operator} {right})"),
        }
    }

    /// What has no counterpart in a program, such as a poll, is asked of the port by its text.
    fn asked(self, expression: Node<'_>) -> String {
        let text = self.string(&expression.code.text(expression.range()));
        self.widened(format!("{}({text})", self.member("observe")))
    }

    fn channel_test(self, test: Node<'_>, channel: Node<'_>) -> String {
        let channel = self.place(channel);
        let length = match self {
            Self::C => {
                return format!("{}({channel})", test.code.store.symbols.text(test.keyword()));
            }
            Self::Python => format!("len({channel})"),
            Self::Rust => self.widened(format!("{channel}.len()")),
        };
        match test.keyword() {
            sym::LEN => length,
            sym::EMPTY => self.binary("==", &length, "0"),
            sym::NEMPTY => self.binary("!=", &length, "0"),
            _ => self.asked(test),
        }
    }

    /// The result can be an operand of any operator.
    pub fn expression(self, node: Node<'_>) -> String {
        if let Some(value) = node.constant_value() {
            return if value < 0 { format!("({value})") } else { value.to_string() };
        }
        let symbols = &node.code.store.symbols;
        let operands = || Vec::from_iter(node.operands().map(|operand| self.expression(operand)));
        match (node.kind(), node.keyword()) {
            (Kind::Var, sym::OWN_PID) => PID.into(),
            (Kind::Var, sym::LAST_PID | sym::PROCESS_COUNT | sym::OWN_PRIORITY) => self.asked(node),
            (Kind::Var | Kind::Index | Kind::Field, _) => self.widened(self.place(node)),
            (Kind::Const, name) if !name.is_keyword() && !node.text().starts_with('\'') => {
                self.widened(self.mtype_value(&symbols.text(name)))
            }
            (Kind::Parentheses | Kind::Eval, _) => operands().concat(),
            (Kind::Unary, sym::BANG) => self.binary("==", &operands().concat(), "0"),
            (Kind::Unary, sym::TILDE) if self == Self::Rust => {
                format!("(!{})", operands().concat())
            }
            (Kind::Unary, operator) => {
                format!("({}{})", symbols.text(operator), operands().concat())
            }
            (Kind::Binary, _) => {
                let operator = symbols.text(node.operator());
                operands()
                    .into_iter()
                    .reduce(|left, right| self.binary(&operator, &left, &right))
                    .unwrap_or_default()
            }
            (Kind::Conditional, _) if let [condition, then, otherwise] = &operands()[..] => {
                match self {
                    Self::C => format!("({condition} ? {then} : {otherwise})"),
                    Self::Python => format!("({then} if {condition} != 0 else {otherwise})"),
                    Self::Rust => {
                        format!("(if {condition} != 0 {{ {then} }} else {{ {otherwise} }})")
                    }
                }
            }
            (Kind::Function, sym::LEN | sym::EMPTY | sym::NEMPTY | sym::FULL | sym::NFULL)
                if let Some(channel) = node.subject() =>
            {
                self.channel_test(node, channel)
            }
            _ => self.asked(node),
        }
    }
}
