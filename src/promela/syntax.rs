//! The syntax tree. It is also the XML tree: one node is one element.

use std::ops::Range;

use super::search::KindIndex;
use super::{Call, Code, Lexeme, Symbol, sym};
use crate::source::{Position, Span};

macro_rules! kinds {
    ($($kind:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Kind {
            /// This and `Pair` are the kinds of stretches, which are not in the tree.
            Macro,
            Pair,
            $($kind),*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// The name of the XML element.
            pub fn name(self) -> &'static str {
                match self { Kind::Macro => "macro", Kind::Pair => "pair", $(Kind::$kind => $name),* }
            }

            pub fn named(name: &str) -> Option<Kind> {
                match name { $($name => Some(Kind::$kind),)* _ => None }
            }
        }
    };
}

// The order matters: the methods below test ranges of it.
kinds! {
    Model "model" Ltl "ltl" Inline "inline" Typedef "typedef" Mtype "mtype" CState "c_state"

    Proctype "proctype" Init "init" Never "never" Trace "trace" Notrace "notrace"
    Option "option" If "if" Do "do" For "for" Atomic "atomic" DStep "d_step" Unless "unless"
    Block "block" Empty "empty"
    Call "call" Assign "assign" Send "send" Receive "receive" Expr "expr" Assert "assert"
    Printf "printf" Printm "printm" SetPriority "set_priority" Select "select" Else "else"
    Break "break" Goto "goto" CCode "c_code" Xr "xr" Xs "xs" Declaration "declaration"

    Decl "decl" Label "label" Active "active" Parameters "parameters" Priority "priority"
    Provided "provided" Symbol "symbol" Type "type" Size "size" Width "width" Channel "channel"
    Values "values" Range "range"

    Binary "binary" Unary "unary" Parentheses "parentheses" Conditional "conditional" Run "run"
    Function "function" Poll "poll" Remote "remote" Eval "eval" Const "const" CExpr "c_expr"
    Var "var" Index "index" Field "field"
}

impl Kind {
    pub fn is_process(self) -> bool {
        (Kind::Proctype..=Kind::Notrace).contains(&self)
    }

    /// Whether it stands among the statements, but declares variables or the use of channels.
    pub fn only_declares(self) -> bool {
        matches!(self, Kind::Declaration | Kind::Xr | Kind::Xs)
    }

    /// A process that is no claim.
    pub fn is_runnable(self) -> bool {
        matches!(self, Kind::Proctype | Kind::Init)
    }

    /// What can stand in a sequence.
    pub fn is_step(self) -> bool {
        (Kind::If..=Kind::Declaration).contains(&self)
    }

    /// What a scoped pointcut selects.
    pub fn is_scoped(self) -> bool {
        (Kind::Proctype..=Kind::Block).contains(&self)
    }

    /// Whether its steps are one sequence.
    pub fn holds_sequence(self) -> bool {
        self.is_process()
            || matches!(self, Kind::Macro | Kind::Pair)
            || matches!(
                self,
                Kind::Option | Kind::For | Kind::Atomic | Kind::DStep | Kind::Block | Kind::Call
            )
    }

    pub fn is_expression(self) -> bool {
        self >= Kind::Binary
    }

    pub fn is_reference(self) -> bool {
        self >= Kind::Var
    }
}

/// A node's number in preorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

pub(super) const NO_NAME: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeData {
    pub kind: Kind,
    /// Its lexemes, without its labels.
    pub start: u32,
    pub end: u32,
    /// The lexeme that names it.
    pub name: u32,
    pub parent: u32,
    /// The first node that is not inside it.
    pub next: u32,
}

#[derive(Default)]
pub struct Tree {
    pub(super) nodes: Vec<NodeData>,
    pub(super) index: KindIndex,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub code: &'a Code,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.code, other.code) && self.id == other.id
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn data(self) -> NodeData {
        match self.code.tree.nodes.get(self.id.0 as usize) {
            Some(data) => *data,
            None => self.stretch_data(),
        }
    }

    fn at(self, id: u32) -> Self {
        Self { id: NodeId(id), ..self }
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn parent(self) -> Option<Self> {
        (self.id.0 > 0).then(|| self.at(self.data().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The proctype, `init` or claim that it is or is in.
    pub fn process(self) -> Option<Self> {
        std::iter::once(self).chain(self.ancestors()).find(|node| node.kind().is_process())
    }

    /// The numbers of this node and all inside it. Those of a stretch start with its first statement.
    pub fn ids(self) -> Range<u32> {
        self.first_in_tree().id.0..self.data().next
    }

    /// The numbers of all nodes inside it.
    pub fn inner_ids(self) -> Range<u32> {
        let Range { start, end } = self.ids();
        if self.is_stretch() { start..end } else { start + 1..end }
    }

    /// The nodes with its [`Self::ids`], in preorder.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        self.ids().map(move |id| self.at(id))
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.data().next;
        (next < self.parent()?.data().next).then(|| self.at(next))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let Range { start: mut next, end } = self.inner_ids();
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.at(next))?;
            next = child.data().next;
            Some(child)
        })
    }

    pub fn child(self, kind: Kind) -> Option<Self> {
        // The parts of a heading stand before the statements, of which there can be very many.
        let is_of_heading = (Kind::Active..=Kind::Provided).contains(&kind);
        let found = self
            .children()
            .find(|child| child.is(kind) || (is_of_heading && child.kind().is_step()));
        found.filter(|child| child.is(kind))
    }

    /// Those of a macro call stand in front of it. One that the macro itself has is not among them.
    pub fn labels(self) -> impl Iterator<Item = Self> {
        let is_own =
            move |label: &Self| !self.is_stretch() || label.data().start < self.data().start;
        self.first_in_tree().children().take_while(|child| child.is(Kind::Label)).filter(is_own)
    }

    pub fn steps(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.kind().is_step())
    }

    pub fn options(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is(Kind::Option))
    }

    pub fn operands(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.kind().is_expression())
    }

    /// The first operand: an assignment's target, an operation's channel, a statement's expression.
    pub fn subject(self) -> Option<Self> {
        self.operands().next()
    }

    /// Whether pointcuts can select it. Braces and empty statements need a label for that.
    pub fn is_join_point(self) -> bool {
        match self.kind() {
            Kind::Block | Kind::Empty | Kind::Declaration => false,
            Kind::Decl => self
                .ancestors()
                .nth(1)
                .is_some_and(|owner| !matches!(owner.kind(), Kind::Typedef | Kind::Parameters)),
            Kind::CCode => self.parent().is_some_and(|parent| !parent.is(Kind::Model)),
            kind => kind.is_scoped() || kind.is_step(),
        }
    }

    /// The name of the process that it is in, as users know it.
    pub fn process_name(self) -> Option<String> {
        let process = self.process()?;
        Some(if process.name().is_some() {
            process.name_text()
        } else {
            process.kind().name().to_owned()
        })
    }

    pub fn without_parentheses(self) -> Self {
        let inner = |node: &Self| node.subject().filter(|_| node.is(Kind::Parentheses));
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The variable that a reference starts with.
    pub fn base(self) -> Self {
        let inner = |node: &Self| {
            node.subject().filter(|_| matches!(node.kind(), Kind::Index | Kind::Field))
        };
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The indices of its lexemes, without its labels.
    pub fn range(self) -> Range<u32> {
        self.data().start..self.data().end
    }

    /// The index of its first lexeme, or of its first label's.
    pub fn start_with_labels(self) -> u32 {
        self.labels().next().unwrap_or(self).data().start
    }

    pub fn lexemes(self) -> &'a [Lexeme] {
        self.code.lexemes(self.range())
    }

    /// The symbol of its first lexeme.
    pub fn keyword(self) -> Symbol {
        self.lexemes().first().map_or(sym::NOTHING, |first| first.symbol)
    }

    pub fn name_index(self) -> Option<u32> {
        Some(self.data().name).filter(|&index| index != NO_NAME)
    }

    pub fn name(self) -> Option<Symbol> {
        match self.name_index() {
            Some(index) => Some(self.code.lexeme(index).symbol),
            None => self.as_macro_call().map(|call| call.name),
        }
    }

    /// What follows its first operand.
    pub fn operator(self) -> Symbol {
        self.subject().map_or(sym::NOTHING, |first| self.code.lexeme(first.range().end).symbol)
    }

    /// Whether it is `c?<…>`, which leaves the message in the channel.
    pub fn keeps_message(self) -> bool {
        self.is(Kind::Receive)
            && self.lexemes().last().is_some_and(|last| last.symbol == sym::GREATER)
    }

    /// Whether it is `empty`, `nempty`, `full` or `nfull`.
    pub fn is_channel_test(self) -> bool {
        self.is(Kind::Function)
            && matches!(self.keyword(), sym::EMPTY | sym::NEMPTY | sym::FULL | sym::NFULL)
    }

    /// The operation as `chan()` spells it, for a send, a receive or a poll.
    pub fn channel_operator(self) -> String {
        let operator = self.code.store.symbols.text(self.operator());
        let brackets = if self.is(Kind::Poll) {
            "[]"
        } else if self.keeps_message() {
            "<>"
        } else {
            ""
        };
        format!("{operator}{brackets}")
    }

    pub fn position(self) -> Position {
        self.code.store.sources.position(self.span())
    }

    fn calls(self) -> Vec<(Call, Span)> {
        if let Some(own) = self.as_macro_call() {
            // The preprocessor has noted this call before any inline was expanded.
            let mut calls = self.code.store.origins.place(own.first, own.last).calls;
            let of_statement = self.first_in_tree().calls().into_iter();
            calls.extend(of_statement.skip_while(|(call, _)| !call.is_inline));
            return calls;
        }
        let lexemes = self.code.lexemes(self.written_range());
        let ends = lexemes.first().zip(lexemes.last());
        ends.map(|(first, last)| self.code.store.origins.place(first.origin, last.origin).calls)
            .unwrap_or_default()
    }

    /// The macro and inline calls that brought it here, innermost first.
    pub fn expanded_at(self) -> Vec<(String, Position)> {
        let store = &self.code.store;
        let named = |(call, at): (Call, Span)| {
            (store.symbols.text(call.name).into_owned(), store.sources.position(at))
        };
        self.calls().into_iter().map(named).collect()
    }

    /// The name and the place of the call that brings it into its process, if one does.
    pub fn outermost_call(self) -> Option<(String, Span)> {
        let (call, at) = self.calls().pop()?;
        Some((self.code.store.symbols.text(call.name).into_owned(), at))
    }

    /// Where the characters of its name stand.
    pub fn name_span(self) -> Option<Span> {
        Some(self.code.store.origins.spelling(self.code.lexeme(self.name_index()?).origin))
    }

    /// Where it is written, and each macro and inline call that brings it to its place.
    pub fn spans(self) -> impl Iterator<Item = Span> {
        std::iter::once(self.span()).chain(self.calls().into_iter().map(|(_, at)| at))
    }

    /// Where it is written, and each macro call that stands for it. An inline call is a node itself.
    pub fn positions(self) -> impl Iterator<Item = Position> {
        let macros =
            self.calls().into_iter().take_while(|(call, _)| !call.is_inline).map(|(_, at)| at);
        std::iter::once(self.span())
            .chain(macros)
            .map(move |span| self.code.store.sources.position(span))
    }

    /// The outermost macro call that stands for it, or else where it is written.
    pub fn site(self) -> Span {
        let macros = self.calls().into_iter().take_while(|(call, _)| !call.is_inline);
        let site = macros.last().map_or(self.span(), |(_, at)| at);
        self.code.store.sources.visible(site)
    }

    /// Where it is written. An empty statement is where its labels are.
    pub fn span(self) -> Span {
        match self.as_macro_call() {
            Some(call) => self.code.store.origins.span(call.first, call.last),
            None => self.code.span(self.written_range()),
        }
    }

    pub fn written_range(self) -> Range<u32> {
        if self.is(Kind::Empty) { self.start_with_labels()..self.range().end } else { self.range() }
    }

    /// Its text on one line, with macros and inline parameters replaced.
    pub fn text(self) -> String {
        self.code.text(self.range())
    }

    pub fn name_text(self) -> String {
        self.name().map(|name| self.code.store.symbols.text(name).into_owned()).unwrap_or_default()
    }
}
