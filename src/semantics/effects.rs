//! What one statement reads, writes and decides, apart from the statements inside it.

use rustc_hash::FxHashSet;

use crate::promela::{Code, Kind, Node, Symbol, sym};

impl<'a> Node<'a> {
    /// The expressions that executing it evaluates or assigns to.
    fn expressions(self) -> impl Iterator<Item = Self> {
        let holder =
            self.children().find(|child| matches!(child.kind(), Kind::Range | Kind::Values));
        let is_executed = !matches!(self.kind(), Kind::Call | Kind::Xr | Kind::Xs);
        holder.unwrap_or(self).operands().filter(move |_| is_executed)
    }

    /// The parts of its expressions that are of one kind.
    pub fn parts(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.expressions().flat_map(Node::subtree).filter(move |part| part.is(kind))
    }

    /// The comparisons of two values in its expressions, from the left.
    pub fn comparisons(self) -> impl Iterator<Item = Self> {
        self.parts(Kind::Binary).filter(|part| part.is_comparison())
    }

    /// Whether it compares two values.
    pub fn is_comparison(self) -> bool {
        const OPERATORS: [Symbol; 6] =
            [sym::LESS, sym::AT_MOST, sym::SAME, sym::DIFFERENT, sym::AT_LEAST, sym::GREATER];
        self.is(Kind::Binary)
            && OPERATORS.contains(&self.operator())
            && self.operands().count() == 2
    }

    /// The variables that it assigns to.
    pub fn writes(self) -> Vec<Self> {
        match self.kind() {
            Kind::Assign | Kind::For | Kind::Select => self.expressions().take(1).collect(),
            Kind::Receive => {
                self.operands().skip(1).filter(|field| field.kind().is_reference()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The variables whose value it uses.
    pub fn reads(self) -> Vec<Self> {
        let is_overwritten = |index: usize| match self.kind() {
            Kind::Assign => index == 0 && self.operator() == sym::EQUALS,
            Kind::For | Kind::Select => index == 0,
            Kind::Receive => index > 0,
            _ => false,
        };
        let mut found = Vec::new();
        for (index, expression) in self.expressions().enumerate() {
            expression.collect_reads(!is_overwritten(index), &mut found);
        }
        found
    }

    fn collect_reads(self, is_read: bool, found: &mut Vec<Self>) {
        let is_reference = self.kind().is_reference();
        found.extend((is_reference && is_read && self.base().is_variable()).then_some(self));
        for (index, operand) in self.operands().enumerate() {
            // The array of `a[i]` is part of the same reference, and a variable in a poll matches anything.
            let is_passed_over =
                if is_reference { index == 0 } else { self.is(Kind::Poll) && index > 0 };
            operand.collect_reads(!is_passed_over, found);
        }
    }

    /// The start of a process that takes no step: its first declarations, `xr` and `xs`.
    pub fn leading(self) -> impl Iterator<Item = Self> {
        self.steps().take_while(|step| step.kind().only_declares())
    }

    /// The index of the lexeme that opens the body of a process.
    pub fn opening_brace(self) -> u32 {
        self.steps().next().map_or(self.range().end - 1, Node::start_with_labels) - 1
    }

    /// It, its first statement, the first of that, and so on, as far as they start together.
    pub fn openers(self) -> impl Iterator<Item = Self> {
        let is_entered = |outer: &Self| {
            outer.is(Kind::Unless) || (outer.kind().holds_sequence() && !outer.is(Kind::For))
        };
        std::iter::successors(Some(self), move |outer| match outer.kind() {
            Kind::Declaration => outer.child(Kind::Decl),
            _ => outer.steps().next().filter(|_| is_entered(outer)),
        })
    }

    /// Whether it is the first statement of an option, an escape, an `atomic` or a `d_step`, looking
    /// through braces and inline calls.
    pub fn is_guard(self) -> bool {
        if self.is_stretch() {
            return self.first_in_tree().openers().any(Self::is_guard);
        }
        let mut inner = self;
        for outer in self.ancestors() {
            let is_first = outer.openers().nth(1) == Some(inner);
            match outer.kind() {
                Kind::Unless if !is_first => break,
                Kind::Option | Kind::Atomic | Kind::DStep if is_first => break,
                Kind::Block | Kind::Call | Kind::Unless | Kind::Declaration if is_first => {
                    inner = outer
                }
                _ => return false,
            }
        }
        self.is_join_point() && !self.is(Kind::Call)
    }

    /// Whether it is a `break` that leaves `outer`, or a loop around that.
    pub fn breaks_out_of(self, outer: Self) -> bool {
        let own_loop =
            || self.ancestors().find(|around| matches!(around.kind(), Kind::Do | Kind::For));
        self.is(Kind::Break) && own_loop().is_none_or(|own| own.id.0 < outer.inner_ids().start)
    }
}

impl Code {
    /// Where the model depends on a number that one more process changes.
    pub fn pid_reader(&self) -> Option<Node<'_>> {
        self.pid_readers().next()
    }

    pub fn pid_readers(&self) -> impl Iterator<Item = Node<'_>> {
        let started: FxHashSet<_> =
            self.root().subtree_of(&[Kind::Run]).filter_map(Node::name).collect();
        let has_runs = !started.is_empty();
        let is_started = move |process: Option<Node<'_>>| {
            process.and_then(Node::name).is_some_and(|name| started.contains(&name))
        };
        let kinds = [Kind::Remote, Kind::Run, Kind::Function, Kind::SetPriority];
        self.root().subtree_of_or_predefined(&kinds).filter(move |&node| {
            match (node.kind(), node.keyword()) {
                (Kind::Var, sym::PROCESS_COUNT) => true,
                _ if !has_runs => false,
                (Kind::Var, sym::OWN_PID) => {
                    is_started(node.process())
                        && !node.ancestors().any(|user| user.is(Kind::Printf))
                }
                (Kind::Remote, _) => node.subject().is_some_and(|process| {
                    process.is(Kind::Index) && is_started(Some(process.base()))
                }),
                (Kind::Run, _) => node
                    .ancestors()
                    .find(|outer| !outer.is(Kind::Parentheses))
                    .is_some_and(|outer| !outer.is(Kind::Expr)),
                (Kind::Var, sym::LAST_PID)
                | (Kind::Function, sym::ENABLED | sym::PC_VALUE | sym::GET_PRIORITY)
                | (Kind::SetPriority, _) => true,
                _ => false,
            }
        })
    }
}
