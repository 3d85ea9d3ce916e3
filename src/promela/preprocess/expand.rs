//! Macro expansion, after the C standard and, where that is silent, after GCC.

use std::rc::Rc;

use super::scanner::{classify, merge_in_c, would_merge};
use super::{Macro, MacroSource, Preprocessor, Token, TokenKind, join};
use crate::promela::{Call, CallId, Origin, Symbol, sym};
use crate::source::{Diagnostic, limits};

/// Tokens that wait to be scanned again.
pub(super) struct Pending {
    /// In reverse order.
    tokens: Vec<Token>,
    /// The macro that they came from, which may not expand while they last. Without one, they are
    /// an argument or a directive, and reading stops at their end.
    expanding: Option<Symbol>,
}

/// What is owed to the next token by a macro call that ended, or that wrote nothing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Carry {
    spaced: bool,
    at_seam: bool,
}

impl Carry {
    fn apply(&mut self, token: &mut Token) {
        let Carry { spaced, at_seam } = std::mem::take(self);
        token.spaced |= spaced;
        token.at_seam |= at_seam;
    }
}

struct Arguments {
    written: Vec<Vec<Token>>,
    expanded: Vec<Option<Vec<Token>>>,
}

impl Preprocessor<'_> {
    /// The next token that is left when macros are replaced, up to the end of what is pending.
    pub(super) fn next_expanded(&mut self) -> Result<Option<Token>, Diagnostic> {
        while let Some(token) = self.next_pending() {
            if let Some(token) = self.replace(token)? {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// Starts the expansion of `token`, or gives it back if it calls no macro.
    pub(super) fn replace(&mut self, mut token: Token) -> Result<Option<Token>, Diagnostic> {
        self.carry.apply(&mut token);
        if token.kind != TokenKind::Word || token.is_final {
            return Ok(Some(token));
        }
        if self.in_condition && token.symbol == sym::DEFINED {
            return self.defined(token).map(Some);
        }
        if self.in_condition {
            self.consult(token.symbol);
        }
        let Some(definition) = self.lookup(token.symbol).cloned() else {
            return Ok(Some(self.builtin(token)));
        };
        let mut arguments = Vec::new();
        let mut last = token;
        if definition.parameters.is_some() {
            if !self.at_open_parenthesis()? {
                return Ok(Some(token));
            }
            (arguments, last) = self.arguments(&definition, token)?;
        }
        if definition.source == MacroSource::CommandLine {
            self.note_use(token.symbol);
            self.note_heeded(token.symbol);
        }
        let call =
            Call { name: token.symbol, is_inline: false, first: token.origin, last: last.origin };
        let call = self.store.origins.add_call(call);
        let mut arguments = Arguments { expanded: vec![None; arguments.len()], written: arguments };
        let mut tokens = Vec::with_capacity(definition.body.len());
        self.substitute(&definition, &definition.body, call, &mut arguments, &mut tokens)?;
        self.note_arguments(call, &arguments);
        tokens.retain(|token| token.symbol != sym::NOTHING);
        tokens.reverse();
        if let Some(first) = tokens.last_mut() {
            first.spaced = false;
        }
        self.carry = Carry { spaced: token.spaced, at_seam: true };
        self.expanding.insert(token.symbol);
        self.pending.push(Pending { tokens, expanding: Some(token.symbol) });
        Ok(None)
    }

    /// Advice on a macro call can ask for its arguments.
    fn note_arguments(&self, call: CallId, arguments: &Arguments) {
        for (written, expanded) in arguments.written.iter().zip(&arguments.expanded) {
            let tokens = expanded.as_ref().unwrap_or(written);
            let with_blank = |(index, token): (usize, &Token)| {
                let merges = || token.at_seam && would_merge(self.store, &tokens[index - 1], token);
                (token.symbol, index > 0 && (token.spaced || merges()))
            };
            let spelt = tokens.iter().enumerate().map(with_blank);
            self.store.origins.add_argument(call, spelt, expanded.is_some());
        }
    }

    /// Expands `tokens` with no view of what follows them.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        self.isolation += 1;
        if self.isolation > limits::NESTING {
            return Err(self.past_limit(format!("{} levels of nesting", limits::NESTING)));
        }
        self.spend(tokens.len(), 0)?;
        let outer = std::mem::take(&mut self.carry);
        self.pending
            .push(Pending { tokens: tokens.iter().rev().copied().collect(), expanding: None });
        let expanded = std::iter::from_fn(|| self.next_expanded().transpose()).collect();
        self.pending.pop();
        self.carry = outer;
        self.isolation -= 1;
        expanded
    }

    fn drop_exhausted(&mut self) {
        while let Some(Pending { tokens, expanding: Some(name) }) = self.pending.last()
            && tokens.is_empty()
        {
            self.expanding.remove(name);
            self.pending.pop();
            self.carry.at_seam = true;
        }
    }

    fn next_pending(&mut self) -> Option<Token> {
        self.drop_exhausted();
        let mut token = self.pending.last_mut()?.tokens.pop()?;
        token.is_final |= token.kind == TokenKind::Word && self.expanding.contains(&token.symbol);
        Some(token)
    }

    fn at_open_parenthesis(&mut self) -> Result<bool, Diagnostic> {
        self.drop_exhausted();
        match self.pending.last() {
            Some(pending) => {
                Ok(pending.tokens.last().is_some_and(|next| next.symbol == sym::OPEN_PAREN))
            }
            None => Ok(self.frame.scanner.peek_token()? == Some(b'(')),
        }
    }

    /// Reads the parenthesized arguments, and gives them with the closing parenthesis.
    fn arguments(
        &mut self,
        definition: &Rc<Macro>,
        name: Token,
    ) -> Result<(Vec<Vec<Token>>, Token), Diagnostic> {
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let store = self.store;
        let wrong = |what: String| {
            Diagnostic::error(format!("macro `{}` {what}", store.symbols.text(name.symbol)))
                .at(store.origins.spelling(name.origin))
                .label(definition.span, "defined here")
        };
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0_usize;
        let close = loop {
            let next = match self.next_pending() {
                None if self.pending.is_empty() => self.next_argument_token()?,
                next => next,
            };
            let mut token = next.ok_or_else(|| wrong("has no `)` to end its arguments".into()))?;
            self.carry.apply(&mut token);
            token.starts_line = false;
            depth += usize::from(token.symbol == sym::OPEN_PAREN);
            let takes_the_rest = definition.is_variadic && arguments.len() + 1 == wanted;
            match token.symbol {
                sym::OPEN_PAREN if depth == 1 => {}
                sym::CLOSE_PAREN if depth == 1 => break token,
                sym::COMMA if depth == 1 && !takes_the_rest => {
                    arguments.push(std::mem::take(&mut current))
                }
                _ => current.push(token),
            }
            depth -= usize::from(token.symbol == sym::CLOSE_PAREN);
        };
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if definition.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            return Err(wrong(format!("takes {wanted} argument(s), not {}", arguments.len())));
        }
        Ok((arguments, close))
    }

    /// Writes `body` with the arguments put in. An empty operand of `##` stays as `NOTHING`.
    fn substitute(
        &mut self,
        definition: &Macro,
        body: &[Token],
        call: CallId,
        arguments: &mut Arguments,
        out: &mut Vec<Token>,
    ) -> Result<(), Diagnostic> {
        let origins = &self.store.origins;
        let mut carry = Carry::default();
        let mut at = 0;
        while at < body.len() {
            let is_pasted = body[at].symbol == sym::PASTE;
            at += usize::from(is_pasted);
            let Some(&token) = body.get(at) else { break };
            let own =
                Token { origin: origins.add(Origin::Body { call, inner: token.origin }), ..token };
            let start = out.len();
            let parameter = definition.parameter(&token);
            at += 1;
            if let Some(index) = parameter {
                let is_raw =
                    is_pasted || body.get(at).is_some_and(|next| next.symbol == sym::PASTE);
                if !is_raw && arguments.expanded[index].is_none() {
                    arguments.expanded[index] = Some(self.expand_all(&arguments.written[index])?);
                }
                let expanded = arguments.expanded[index].as_ref().filter(|_| !is_raw);
                let actuals = expanded.unwrap_or(&arguments.written[index]);
                out.extend(actuals.iter().map(|actual| {
                    let origin =
                        Origin::Argument { call, formal: token.origin, actual: actual.origin };
                    Token { origin: origins.add(origin), ..*actual }
                }));
            } else if token.symbol == sym::HASH && definition.parameters.is_some() {
                let index = body.get(at).and_then(|next| definition.parameter(next));
                let quoted = self.quote(index.map_or(&[], |index| &arguments.written[index]));
                out.push(Token { kind: TokenKind::String, symbol: quoted, ..own });
                at += 1;
            } else if let Some(inside) = optional_part(definition, &body[at - 1..]) {
                if arguments.written.last().is_some_and(|rest| !rest.is_empty()) {
                    self.substitute(definition, inside, call, arguments, out)?;
                }
                at += inside.len() + 2;
            } else {
                out.push(own);
            }
            if out.len() == start {
                out.push(Token { symbol: sym::NOTHING, ..own });
            }
            out[start].spaced = token.spaced && !is_pasted;
            out[start].at_seam = parameter.is_some();
            carry.apply(&mut out[start]);
            let is_empty = out[start].symbol == sym::NOTHING;
            carry = Carry { spaced: is_empty && out[start].spaced, at_seam: parameter.is_some() };
            let bytes =
                out[start..].iter().map(|token| self.store.symbols.bytes(token.symbol).len());
            self.spend(out.len() - start, bytes.sum())?;
            if is_pasted && start > 0 {
                let is_rest =
                    definition.is_variadic && parameter == Some(arguments.written.len() - 1);
                self.paste(out, start, is_rest)?;
            }
        }
        Ok(())
    }

    /// Joins `tokens[at]` to the token before it.
    fn paste(
        &mut self,
        tokens: &mut Vec<Token>,
        at: usize,
        is_rest: bool,
    ) -> Result<(), Diagnostic> {
        let left = tokens[at - 1];
        let right = tokens[at];
        // GCC's `, ## __VA_ARGS__` drops the comma when there are no further arguments.
        if is_rest && left.symbol == sym::COMMA {
            tokens.truncate(if right.symbol == sym::NOTHING { at - 1 } else { tokens.len() });
            return Ok(());
        }
        let symbols = &self.store.symbols;
        let text = [symbols.bytes(left.symbol), symbols.bytes(right.symbol)].concat();
        let span = self.store.origins.span(left.origin, right.origin);
        self.spend(0, text.len())?;
        if let Some(kind) = classify(self.store, &text, span) {
            let symbol = symbols.intern(&text);
            tokens[at - 1] = Token { kind, symbol, is_final: false, ..left };
        } else if matches!(text[..], [first, second] if merge_in_c(first, second)) {
            tokens[at].at_seam = false;
            return Ok(());
        } else if !text.is_empty() {
            let left = symbols.text(left.symbol);
            let right = symbols.text(right.symbol);
            let message = format!("pasting `{left}` and `{right}` does not give one token");
            return Err(Diagnostic::error(message).at(span));
        }
        tokens.remove(at);
        Ok(())
    }

    fn quote(&self, tokens: &[Token]) -> Symbol {
        let mut text = vec![b'"'];
        for byte in join(self.store, tokens) {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.push(b'"');
        self.store.symbols.intern(&text)
    }

    fn defined(&mut self, operator: Token) -> Result<Token, Diagnostic> {
        let mut name = self.next_pending();
        if name.is_some_and(|token| token.symbol == sym::OPEN_PAREN) {
            let inside = self.next_pending();
            let close = self.next_pending();
            name = inside.filter(|_| close.is_some_and(|close| close.symbol == sym::CLOSE_PAREN));
        }
        let name = name.filter(|name| name.kind == TokenKind::Word).ok_or_else(|| {
            Diagnostic::error("`defined` needs the name of a macro")
                .at(self.store.origins.spelling(operator.origin))
        })?;
        let symbol = if self.is_defined(name.symbol) { sym::ONE } else { sym::ZERO };
        Ok(Token { kind: TokenKind::Number, symbol, ..operator })
    }

    /// The value of `__LINE__` and its kin; any other token as it is.
    fn builtin(&mut self, token: Token) -> Token {
        let here = self.frame.presumed(self.site_line);
        let (kind, text) = match self.store.symbols.bytes(token.symbol) {
            b"__LINE__" => (TokenKind::Number, here.number.to_string()),
            b"__FILE__" => {
                (TokenKind::String, format!("\"{}\"", self.store.symbols.text(here.file)))
            }
            b"__COUNTER__" => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            _ => return token,
        };
        self.carry.at_seam = true;
        Token { kind, symbol: self.store.symbols.intern(text.as_bytes()), at_seam: true, ..token }
    }

    fn spend(&mut self, tokens: usize, bytes: usize) -> Result<(), Diagnostic> {
        self.budget.spend(tokens, bytes).map_err(|limit| self.past_limit(limit))
    }

    fn past_limit(&self, limit: String) -> Diagnostic {
        Diagnostic::error(format!("macro expansion passes the limit of {limit}")).at(self.site)
    }
}

/// The inside of `__VA_OPT__(…)`, if `tokens` start with that.
fn optional_part<'a>(definition: &Macro, tokens: &'a [Token]) -> Option<&'a [Token]> {
    let [name, open, rest @ ..] = tokens else { return None };
    if !definition.is_variadic || (name.symbol, open.symbol) != (sym::VA_OPT, sym::OPEN_PAREN) {
        return None;
    }
    let mut depth = 1;
    let close = rest.iter().position(|token| {
        depth += i32::from(token.symbol == sym::OPEN_PAREN)
            - i32::from(token.symbol == sym::CLOSE_PAREN);
        depth == 0
    })?;
    Some(&rest[..close]).filter(|inside| inside.iter().all(|token| token.symbol != sym::VA_OPT))
}
