//! Turns tree-sitter's tree into the [`Tree`], and checks what the grammar leaves open.

use std::ops::Range;
use std::sync::LazyLock;

use tree_sitter::TreeCursor;

use super::common::Loose;
use super::parse::{Input, LANGUAGE};
use super::rows::Rows;
use super::search::KindIndex;
use super::syntax::{NO_NAME, NodeData};
use super::{Class, Kind, Meaning, Shape, Tree};
use crate::source::{Diagnostic, limits};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Node(Kind),
    /// It names its parent.
    Name,
    Return,
    Ignored,
}

/// The role of each of the grammar's node kinds, by number.
static ROLES: LazyLock<Vec<Role>> = LazyLock::new(|| {
    let role =
        |id: u16| match LANGUAGE.node_kind_for_id(id).filter(|_| LANGUAGE.node_kind_is_named(id)) {
            Some("name" | "value") => Role::Name,
            Some("return") => Role::Return,
            Some("identifier") => Role::Node(Kind::Var),
            Some("constant") => Role::Node(Kind::Const),
            Some("condition") => Role::Node(Kind::Expr),
            Some("declarator") => Role::Node(Kind::Decl),
            name => name.and_then(Kind::named).map_or(Role::Ignored, Role::Node),
        };
    (0..LANGUAGE.node_kind_count() as u16).map(role).collect()
});

pub struct Lowering<'a> {
    input: &'a Input<'a>,
    nodes: Vec<NodeData>,
    rows: Rows,
    depth: usize,
    /// The first lexemes of labels that wait for their statement.
    labels: Vec<u32>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Lowering<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let nodes = Vec::with_capacity(input.lexemes.len());
        let mut lowering = Self {
            input,
            nodes,
            rows: Rows::default(),
            depth: 0,
            labels: Vec::new(),
            errors: Vec::new(),
        };
        lowering.open(Kind::Model, 0..input.lexemes.len() as u32, 0);
        lowering
    }

    pub fn finish(mut self) -> (Tree, Vec<Diagnostic>) {
        self.close(0);
        (Tree { index: KindIndex::of(&self.nodes), nodes: self.nodes }, self.errors)
    }

    /// Adds one parsed unit. Statements and options become children of the root.
    pub fn add(&mut self, tree: &tree_sitter::Tree, rows: Rows, shape: Shape) {
        (self.rows, self.depth) = (rows, 0);
        self.labels.clear();
        let known = self.nodes.len();
        if let Err(error) = self.unit(tree, shape) {
            self.errors.push(error);
            self.nodes.truncate(known);
        }
    }

    fn unit(&mut self, tree: &tree_sitter::Tree, shape: Shape) -> Result<(), Diagnostic> {
        let mut cursor = tree.walk();
        let wrappers = match shape {
            Shape::Units => return self.children(&mut cursor, 0),
            Shape::Statements => &[Kind::Init][..],
            Shape::Options => &[Kind::Init, Kind::If],
        };
        for &wrapper in wrappers {
            cursor.goto_first_child();
            while role(cursor.node()) != Role::Node(wrapper) && cursor.goto_next_sibling() {}
        }
        // A stray `}` or `fi` in the text can close the wrapper early and still parse.
        let row = cursor.node().end_position().row;
        if row + 2 < self.rows.starts.len() {
            return Err(self.error(self.rows.starts[row], "syntax error: this closes nothing"));
        }
        self.children(&mut cursor, 0)?;
        if shape == Shape::Statements { self.check_sequence(0) } else { Ok(()) }
    }

    fn error(&self, index: u32, message: impl Into<String>) -> Diagnostic {
        self.input.error_at(index as usize, message)
    }

    fn range(&self, node: tree_sitter::Node<'_>) -> Range<u32> {
        self.rows.starts[node.start_position().row]..self.rows.starts[node.end_position().row + 1]
    }

    fn open(&mut self, kind: Kind, lexemes: Range<u32>, parent: u32) -> u32 {
        let id = self.nodes.len() as u32;
        let Range { start, end } = lexemes;
        let name =
            if matches!(kind, Kind::Var | Kind::Symbol | Kind::Label) { start } else { NO_NAME };
        self.nodes.push(NodeData { kind, start, end, name, parent, next: id + 1 });
        id
    }

    fn close(&mut self, id: u32) {
        self.nodes[id as usize].next = self.nodes.len() as u32;
    }

    /// Opens a node, with the waiting labels as its first children.
    fn open_labelled(&mut self, kind: Kind, lexemes: Range<u32>, parent: u32) -> u32 {
        let id = self.open(kind, lexemes, parent);
        for start in std::mem::take(&mut self.labels) {
            self.open(Kind::Label, start..start + 2, id);
        }
        id
    }

    fn children(&mut self, cursor: &mut TreeCursor<'_>, parent: u32) -> Result<(), Diagnostic> {
        if cursor.goto_first_child() {
            self.visit(cursor, parent)?;
            while cursor.goto_next_sibling() {
                self.visit(cursor, parent)?;
            }
            cursor.goto_parent();
        }
        self.end_labels(parent);
        Ok(())
    }

    /// A label that no statement follows marks an empty one.
    fn end_labels(&mut self, parent: u32) {
        if let Some(&last) = self.labels.last() {
            let id = self.open_labelled(Kind::Empty, last + 2..last + 2, parent);
            self.close(id);
        }
    }

    fn visit(&mut self, cursor: &mut TreeCursor<'_>, parent: u32) -> Result<(), Diagnostic> {
        let node = cursor.node();
        let kind = match role(node) {
            Role::Node(kind) => kind,
            Role::Ignored => {
                self.end_labels(parent);
                return Ok(());
            }
            Role::Name => {
                self.nodes[parent as usize].name = self.range(node).start;
                return Ok(());
            }
            Role::Return => {
                return Err(self.error(
                    self.range(node).start,
                    "`return` needs an inline that is called as `x = f()`",
                ));
            }
        };
        let range = self.range(node);
        if kind == Kind::Else
            && let Some(own) = self.rows.placeholders.get(&range.start).cloned()
        {
            return self.place(own, parent);
        }
        if kind == Kind::Label {
            self.labels.push(range.start);
            return Ok(());
        }
        if !self.labels.is_empty() && kind.only_declares() {
            return Err(self
                .error(self.labels[0], "a label cannot stand before a declaration, `xr` or `xs`"));
        }
        let depth = self.descend(kind, range.start, parent)?;
        let id = self.open_labelled(kind, range, parent);
        match kind {
            Kind::Var | Kind::Const | Kind::Else | Kind::Break | Kind::CCode | Kind::CExpr => {}
            Kind::Inline => self.nodes[id as usize].name = self.nodes[id as usize].start,
            Kind::Binary => self.chain(cursor, id)?,
            _ => self.children(cursor, id)?,
        }
        self.close(id);
        self.depth = depth;
        self.errors.extend(self.check(id).err());
        Ok(())
    }

    /// Counts the level of a node that starts at `lexeme`, and gives the depth outside it.
    fn descend(&mut self, kind: Kind, lexeme: u32, parent: u32) -> Result<usize, Diagnostic> {
        let outside = self.depth;
        self.depth += usize::from(nests(kind, self.nodes[parent as usize].kind));
        if self.depth > limits::NESTING {
            let first = self.input.lexemes[lexeme as usize].origin;
            return Err(limits::too_deep(self.input.store.origins.spelling(first)));
        }
        Ok(outside)
    }

    /// Puts these of the nodes that were read without tree-sitter into `parent`.
    fn place(&mut self, mut nodes: Range<usize>, parent: u32) -> Result<(), Diagnostic> {
        while !nodes.is_empty() {
            let Loose { kind, lexemes, name, inner } = self.rows.common[nodes.start].clone();
            let inside = nodes.start + 1..nodes.start + 1 + inner as usize;
            nodes.start = inside.end;
            let depth = self.descend(kind, lexemes.start, parent)?;
            let id = self.open(kind, lexemes, parent);
            self.nodes[id as usize].name = name;
            self.place(inside, id)?;
            self.close(id);
            self.depth = depth;
        }
        Ok(())
    }

    /// `a + b + c` is one node with three operands, so that a long chain is not a deep tree.
    fn chain(&mut self, cursor: &mut TreeCursor<'_>, id: u32) -> Result<(), Diagnostic> {
        let symbol_after = |node| self.input.lexemes[self.range(node).end as usize].symbol;
        cursor.goto_first_child();
        let operator = symbol_after(cursor.node());
        let mut links = 1;
        while role(cursor.node()) == Role::Node(Kind::Binary) {
            cursor.goto_first_child();
            if symbol_after(cursor.node()) != operator {
                cursor.goto_parent();
                break;
            }
            links += 1;
        }
        self.visit(cursor, id)?;
        for _ in 0..links {
            cursor.goto_next_sibling();
            cursor.goto_next_sibling();
            self.visit(cursor, id)?;
            cursor.goto_parent();
        }
        Ok(())
    }

    fn check(&self, id: u32) -> Result<(), Diagnostic> {
        let node = self.nodes[id as usize];
        let first = &self.input.lexemes[node.start as usize];
        let name = || self.input.store.symbols.text(first.symbol);
        let is_typedef = || matches!((self.input.meaning)(first.symbol), Some(Meaning::Typedef));
        match node.kind {
            Kind::Call if first.class != Class::Call && name() == "while" => {
                let error = self.error(node.start, "Promela has no `while`");
                Err(error.note("write `do :: condition -> … :: else -> break od`"))
            }
            Kind::Call if first.class != Class::Call => {
                Err(self
                    .error(node.start, format!("no inline or macro `{}` is defined above", name())))
            }
            Kind::Type if first.class == Class::Name && !is_typedef() => {
                Err(self.error(node.start, format!("no type `{}` is defined above", name())))
            }
            kind if kind.holds_sequence() => self.check_sequence(id),
            _ => Ok(()),
        }
    }

    fn check_sequence(&self, id: u32) -> Result<(), Diagnostic> {
        let lexemes = self.input.lexemes;
        let mut has_step = false;
        let mut child = id as usize + 1;
        while let Some(step) = self.nodes.get(child) {
            if step.kind.is_step() {
                let label = self
                    .nodes
                    .get(child + 1)
                    .filter(|next| next.kind == Kind::Label && next.start < step.start);
                let start = label.unwrap_or(step).start;
                let is_separated = start > 0 && lexemes[start as usize - 1].is_separator();
                if is_separated != has_step {
                    return Err(match has_step {
                        true => self.error(start, "syntax error: expected `;` or `->` before this"),
                        false => self.error(
                            start - 1,
                            "syntax error: no statement stands before this separator",
                        ),
                    });
                }
                has_step = true;
            }
            child = step.next as usize;
        }
        let last = self.nodes[id as usize].end - 1;
        let found = self.input.store.symbols.text(lexemes[last as usize].symbol);
        if has_step {
            Ok(())
        } else {
            Err(self.error(last, format!("syntax error: expected a statement, found `{found}`")))
        }
    }
}

fn role(node: tree_sitter::Node<'_>) -> Role {
    ROLES.get(usize::from(node.kind_id())).copied().unwrap_or(Role::Ignored)
}

/// Whether a `kind` within a `parent` is a level of nesting, as a reader would count them.
fn nests(kind: Kind, parent: Kind) -> bool {
    match kind {
        Kind::Binary | Kind::Unary => kind == parent,
        Kind::If | Kind::Do | Kind::For | Kind::Atomic | Kind::DStep | Kind::Block | Kind::Call => {
            true
        }
        _ => kind.is_expression() && !matches!(kind, Kind::Var | Kind::Const),
    }
}
