//! Makes Spin's simulator tell what each step writes and prints.
//!
//! With `-g` and `-l`, Spin prints a whole array after each step that changes one element. And the text of
//! a `printf` cannot be told from Spin's own. So the trail is replayed on a copy of the listing in which
//! the statements report their own values:
//!
//! ```text
//! a[i] = x + 1          a[(i) + PROBE_0[i]] = (x + 1) + PROBE_1[x + 1]
//! printf("x=%d", x)     printf("\nweave: line 7 prints %d\n", x)
//! ```
//!
//! A probe is an array of one element, which is 0. For any other index, the simulator prints that index,
//! takes 0 as well, and goes on. The probes are declared `local`, so Spin merges the same statements as
//! before. As no statement and no line is added, the trail still fits.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::operands::{self, Operand};
use super::printing;
use crate::promela::{Code, Kind, Node, NodeId, sym};
use crate::semantics::{Model, Type, plain_select_width};

/// The name of a probe is this and its number.
pub const PROBE: &str = "weave_probe_";

pub struct Probed<'a> {
    pub model: &'a Model,
    pub text: Vec<u8>,
    /// The statement or the name of a declaration that starts on each line.
    statements: FxHashMap<u32, NodeId>,
    /// The number of the probe of an expression. The probes of each line count from 0.
    probes: FxHashMap<NodeId, usize>,
}

struct Editor<'a> {
    model: &'a Model,
    /// This is pan's message for the assertion that has failed, if one has.
    failed_assertion: Option<&'a str>,
    /// Each puts a text in place of a range of the listing.
    edits: Vec<(Range<usize>, String)>,
    probes: FxHashMap<NodeId, usize>,
    probes_in_statement: usize,
}

fn line_at(code: &Code, lexeme: u32) -> u32 {
    code.preprocessed.flat.line(code.lexeme(lexeme).own.start).number
}

pub fn line_of(node: Node<'_>) -> u32 {
    line_at(node.code, node.written_range().start)
}

/// Whether evaluating it a second time changes nothing.
fn is_repeatable(expression: Node<'_>) -> bool {
    !expression.has_any(&[Kind::Run, Kind::CExpr])
}

/// Spin takes these tests only under `&&` and `||`.
fn tests_a_channel(expression: Node<'_>) -> bool {
    let tests = [sym::FULL, sym::NFULL, sym::EMPTY, sym::NEMPTY];
    expression.subtree().any(|part| part.is(Kind::Function) && tests.contains(&part.keyword()))
}

pub fn constant(model: &Model, expression: Node<'_>) -> Option<i32> {
    expression.evaluate(&|leaf| match leaf.kind() {
        Kind::Const => model.mtypes().number(leaf.keyword()),
        _ => None,
    })
}

/// Whether a step can show a value of the variable or field `decl`.
pub fn is_number(decl: Node<'_>) -> bool {
    !matches!(Type::of(decl), Some(Type::Chan | Type::Structure) | None)
}

/// Whether a reference leads into a structure. Spin misplaces the indices in its name for such a channel.
pub fn is_field(reference: Node<'_>) -> bool {
    let is_field = |node: Node<'_>| node.is(Kind::Field);
    is_field(reference) || (reference.is(Kind::Index) && reference.subject().is_some_and(is_field))
}

/// The nodes of each process that can have a line of their own, in the order of the text.
fn nodes_with_lines(model: &Model) -> impl Iterator<Item = Node<'_>> {
    let processes = model.code.root().children().filter(|unit| unit.kind().is_process());
    processes.flat_map(|process| {
        let first_step = process.first_step_index();
        let body = process.subtree().filter(move |node| node.range().start >= first_step);
        body.filter(|node| node.kind().is_step() || node.is(Kind::Decl))
    })
}

/// The statement or the name of a declaration that starts on each line. `model` is read from a listing.
pub fn statements_by_line(model: &Model) -> FxHashMap<u32, NodeId> {
    let mut statements = FxHashMap::default();
    for node in nodes_with_lines(model) {
        // An inner node comes later, and so takes the line of an `unless` or a declaration.
        statements.insert(line_of(node), node.id);
        // Spin names the last line of a `for`, and for a call the first line of its inline.
        if node.is(Kind::For) {
            statements.insert(line_at(&model.code, node.range().end - 1), node.id);
        } else if node.is(Kind::Call) {
            statements.insert(line_at(&model.code, node.range().start + 1), node.id);
        }
    }
    statements
}

impl<'a> Probed<'a> {
    /// `model` is read from a listing. With pan's message for a `failed_assertion`, that reports its operands.
    pub fn new(model: &'a Model, failed_assertion: Option<&'a str>) -> Self {
        let mut editor = Editor {
            model,
            failed_assertion,
            edits: Vec::new(),
            probes: FxHashMap::default(),
            probes_in_statement: 0,
        };
        for declaration in model.code.root().subtree_of(&[Kind::Declaration]) {
            editor.widen_bit_arrays(declaration);
        }
        for unit in model.code.root().children().filter(|unit| unit.is(Kind::Declaration)) {
            editor.settle_globals(unit);
        }
        for node in nodes_with_lines(model) {
            editor.probe_statement(node);
        }
        let text = editor.edited_text();
        Self { model, text, statements: statements_by_line(model), probes: editor.probes }
    }

    pub fn statement(&self, line: u32) -> Option<Node<'a>> {
        self.statements.get(&line).map(|id| self.model.code.node(*id))
    }

    pub fn probe_of(&self, expression: Node<'_>) -> Option<usize> {
        self.probes.get(&expression.id).copied()
    }
}

impl Editor<'_> {
    /// The simulator computes an initial value when the variable is first used, which can be too late.
    fn settle_globals(&mut self, declaration: Node<'_>) {
        let model = self.model;
        let lookup = |name| model.names().member(model.code.root(), name);
        for decl in declaration.children().filter(|child| child.is(Kind::Decl)) {
            if let Some(expression) = decl.subject()
                && constant(model, expression).is_none()
                && let Some(value) = model.initial_value(expression, &lookup)
            {
                self.edits.push((expression.bytes(), value.to_string()));
            }
        }
    }

    /// pan keeps an array of bits as one of bytes, but the simulator would cut each value to one bit.
    fn widen_bit_arrays(&mut self, declaration: Node<'_>) {
        let Some(own_type) = declaration.child(Kind::Type) else { return };
        let code = declaration.code;
        let mut was_widened = false;
        for decl in declaration.children().filter(|child| child.is(Kind::Decl)) {
            let is_widened = Type::stored(decl) != Type::of(decl);
            if is_widened == was_widened {
                continue;
            }
            was_widened = is_widened;
            let keyword = if is_widened { "byte" } else { "bit" };
            // The type or a comma stands in front of each name. A comma gives way to a new declaration.
            let before = code.lexeme(decl.range().start - 1);
            let is_first = decl.range().start == own_type.range().end;
            let text = if is_first { keyword.to_owned() } else { format!("; {keyword} ") };
            self.edits.push((before.own.range(), text));
        }
    }

    fn probe_statement(&mut self, node: Node<'_>) {
        self.probes_in_statement = 0;
        match node.kind() {
            Kind::Assign => self.probe_assignment(node),
            Kind::Decl if is_number(node) => {
                if let Some(value) = node.subject() {
                    self.probe_value(value);
                }
            }
            Kind::Send | Kind::Receive => {
                if let Some(channel) = node.subject().filter(|channel| is_field(*channel)) {
                    self.probe_indices(channel);
                }
                for target in node.writes() {
                    self.probe_indices(target);
                }
            }
            // Any change would keep Spin's lexer from writing a plain `select` out.
            Kind::Select if plain_select_width(node).is_some() => {}
            Kind::For | Kind::Select => self.probe_loop(node),
            Kind::Printf | Kind::Printm => {
                self.edits.push((node.bytes(), printing::reporting(node)))
            }
            Kind::Assert => self.probe_operands(node),
            // Spin does not say which option a choice inside a `d_step` takes.
            Kind::Expr if node.ancestors().any(|outer| outer.is(Kind::DStep)) => {
                if let Some(condition) = node.subject() {
                    self.probe_truth(condition);
                }
            }
            _ => {}
        }
    }

    fn probe_assignment(&mut self, assignment: Node<'_>) {
        let Some(target) = assignment.subject() else { return };
        if !self.model.names().resolve(target).is_some_and(is_number) {
            return;
        }
        self.probe_indices(target);
        if let Some(value) = assignment.operands().nth(1) {
            self.probe_value(value);
        } else if is_repeatable(target) {
            let sign = if assignment.operator() == sym::INCREMENT { '+' } else { '-' };
            let name = target.text();
            let text = format!(" = {name} {sign} 1 + {}[{name}]", self.new_probe(target));
            self.edits.push((target.bytes().end..assignment.bytes().end, text));
        }
    }

    /// The assertion itself gets a probe too, which tells that it has the others.
    fn probe_operands(&mut self, assertion: Node<'_>) {
        let model = self.model;
        let assertion = model.code.node(assertion.id);
        if !self.failed_assertion.is_some_and(|own| operands::may_have_failed(assertion, own)) {
            return;
        }
        let mut sum = format!("{}[1]", self.new_probe(assertion));
        for operand in operands::operands(model, assertion) {
            let reference = operand.reference();
            let mut probes = match operand {
                Operand::Channel(_) => {
                    format!("{}[len({})]", self.new_probe(reference), reference.text())
                }
                _ => format!("{}[{}]", self.new_probe(reference), reference.text()),
            };
            for index in operands::indices(reference) {
                probes += &format!(" + {}[{}]", self.new_probe(index), index.text());
            }
            let tests = operands::index_tests(model, reference).unwrap_or_default().join(" && ");
            if tests.is_empty() {
                sum += &format!(" + {probes}");
            } else {
                // The probe of the array tells that the tests have passed.
                let passed = self.new_probe(reference.base());
                sum += &format!(" + ({tests} -> {passed}[1] + {probes} : 0)");
            }
        }
        let Some(condition) = assertion.subject() else { return };
        self.edits.push((assertion.bytes(), format!("assert(({}) || ({sum}))", condition.text())));
    }

    fn probe_loop(&mut self, node: Node<'_>) {
        let Some(range) = node.child(Kind::Range) else { return };
        let operands = Vec::from_iter(range.operands());
        if let Some(counter) = operands.first() {
            self.probe_indices(*counter);
        }
        if let [_, low, _] = operands[..] {
            self.probe_value(low);
        }
    }

    fn probe_indices(&mut self, reference: Node<'_>) {
        if let Some(outer) = reference.subject() {
            self.probe_indices(outer);
        }
        if let Some(index) = reference.operands().nth(1) {
            self.probe_value(index);
        }
    }

    fn needs_probe(&self, expression: Node<'_>) -> bool {
        is_repeatable(expression) && constant(self.model, expression).is_none()
    }

    fn probe_value(&mut self, expression: Node<'_>) {
        let variable = self.model.names().resolve(expression.without_parentheses());
        if tests_a_channel(expression) {
            self.probe_truth(expression);
        } else if self.needs_probe(expression) && variable.is_none_or(is_number) {
            let text = expression.text();
            let probed = format!("({text}) + {}[{text}]", self.new_probe(expression));
            self.edits.push((expression.bytes(), probed));
        }
    }

    /// The probe reports 1 if the condition holds.
    fn probe_truth(&mut self, condition: Node<'_>) {
        if self.needs_probe(condition) {
            let probed = format!("({}) && !{}[1]", condition.text(), self.new_probe(condition));
            self.edits.push((condition.bytes(), probed));
        }
    }

    fn new_probe(&mut self, expression: Node<'_>) -> String {
        let number = *self.probes.entry(expression.id).or_insert(self.probes_in_statement);
        self.probes_in_statement = self.probes_in_statement.max(number + 1);
        format!("{PROBE}{number}")
    }

    fn edited_text(&mut self) -> Vec<u8> {
        let mut text = Vec::new();
        for number in 0..self.probes.values().max().map_or(0, |most| most + 1) {
            text.extend_from_slice(format!("local byte {PROBE}{number}[1]; ").as_bytes());
        }
        text.extend(self.model.code.edited(&mut self.edits));
        text
    }
}
