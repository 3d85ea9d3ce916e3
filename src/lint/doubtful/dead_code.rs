//! Proctypes that nothing starts, and statements that nothing leads to, whatever the variables hold.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::{Linter, Rule, warning};
use crate::promela::{Kind, Node, NodeId, code_words};

pub fn check(linter: &mut Linter<'_>) {
    let model = linter.model;
    let mut targets = FxHashSet::default();
    let mut started = FxHashSet::default();
    for node in model.code.root().subtree_of(&[Kind::Goto, Kind::Run]) {
        match model.definition(node) {
            Some(label) if node.is(Kind::Goto) => {
                targets.extend(label.parent().map(|statement| statement.id))
            }
            Some(proctype) if node.process() != Some(proctype) => started.extend([proctype.id]),
            _ => {}
        }
    }
    if !linter.is_fragment {
        check_starts(linter, &started);
    }
    let mut walk = Walk { linter, targets, left_loops: FxHashSet::default() };
    for process in model.code.root().children().filter(|unit| unit.kind().is_runnable()) {
        walk.sequence(process, Flow::Arrives);
    }
}

fn check_starts(linter: &mut Linter<'_>, started: &FxHashSet<NodeId>) {
    let code = &linter.model.code;
    let is_idle = |unit: &Node<'_>| {
        unit.is(Kind::Proctype) && unit.child(Kind::Active).is_none() && !started.contains(&unit.id)
    };
    let idle = Vec::from_iter(code.root().children().filter(is_idle));
    if idle.is_empty() {
        return;
    }
    // A `run` that an `#if` leaves out starts it under other settings.
    let mut mentions = FxHashMap::<&[u8], usize>::default();
    let sources = &code.store.sources;
    let units =
        code.root().children().map(|unit| sources.file(sources.visible(unit.span())).content());
    for file in FxHashSet::from_iter(units) {
        let text = sources.text(file);
        let words = Vec::from_iter(code_words(text, false).map(|word| &text[word]));
        for pair in words.windows(2).filter(|pair| pair[0] == b"run") {
            *mentions.entry(pair[1]).or_default() += 1;
        }
    }
    for proctype in idle {
        let name = proctype.name_text();
        let own_runs =
            proctype.subtree().filter(|node| node.is(Kind::Run) && node.name() == proctype.name());
        if mentions.get(name.as_bytes()).copied().unwrap_or(0) <= own_runs.count() {
            let finding =
                warning(Rule::NeverStarted, proctype, format!("nothing starts `{name}`")).at_name();
            linter
                .report(finding.note(format!("write `active proctype`, or add a `run {name}(…)`")));
        }
    }
}

/// Whether control comes to a place in a sequence.
#[derive(Clone, Copy)]
enum Flow<'a> {
    Arrives,
    /// It does not get past this statement.
    StopsAt(Node<'a>),
    /// It does not come, and that has been told.
    Told,
}

struct Walk<'l, 'a> {
    linter: &'l mut Linter<'a>,
    /// The statements that a `goto` names.
    targets: FxHashSet<NodeId>,
    /// The loops that have a `break` which control comes to.
    left_loops: FxHashSet<NodeId>,
}

/// Whether leaving it out would lose nothing, or it says itself that it is never reached.
fn is_filler(statement: Node<'_>) -> bool {
    let is_constant = || statement.subject().and_then(Node::constant_value).is_some();
    match statement.kind() {
        Kind::Expr | Kind::Assert => is_constant(),
        Kind::Goto | Kind::Break | Kind::Empty | Kind::Declaration | Kind::Xr | Kind::Xs => true,
        _ => false,
    }
}

impl<'a> Walk<'_, 'a> {
    /// Takes the flow at the start of some steps, and gives that at their end.
    fn sequence(&mut self, holder: Node<'a>, mut flow: Flow<'a>) -> Flow<'a> {
        for statement in holder.steps() {
            flow = self.statement(statement, flow);
        }
        flow
    }

    fn statement(&mut self, statement: Node<'a>, mut flow: Flow<'a>) -> Flow<'a> {
        if !matches!(flow, Flow::Arrives) && self.targets.contains(&statement.id) {
            flow = Flow::Arrives;
        }
        if let Flow::StopsAt(cause) = flow
            && !statement
                .subtree()
                .filter(|part| {
                    part.kind().is_step() && !part.kind().is_scoped() && !part.is(Kind::Call)
                })
                .all(is_filler)
        {
            self.tell(statement, cause);
            flow = Flow::Told;
        }
        let stop = if let Flow::Arrives = flow { Flow::StopsAt(statement) } else { flow };
        match statement.kind() {
            Kind::Goto => stop,
            Kind::Break => {
                let own_loop = statement
                    .ancestors()
                    .find(|outer| matches!(outer.kind(), Kind::Do | Kind::For));
                self.left_loops
                    .extend(own_loop.filter(|_| matches!(flow, Flow::Arrives)).map(|own| own.id));
                stop
            }
            Kind::Block | Kind::Call | Kind::Atomic | Kind::DStep => self.sequence(statement, flow),
            Kind::If | Kind::Unless => {
                let has_end = self.branches(statement, flow);
                if has_end { Flow::Arrives } else { stop }
            }
            Kind::Do | Kind::For => {
                // A jump into a loop leads to its top too.
                let is_entered = matches!(flow, Flow::Arrives)
                    || statement.inner_ids().any(|id| self.targets.contains(&NodeId(id)));
                let inside = if is_entered { Flow::Arrives } else { Flow::Told };
                if statement.is(Kind::For) {
                    self.sequence(statement, inside);
                    return inside;
                }
                self.branches(statement, inside);
                if self.left_loops.contains(&statement.id) { Flow::Arrives } else { stop }
            }
            _ => flow,
        }
    }

    /// Walks the options of a choice, or both parts of an `unless`, and tells whether control ends any.
    fn branches(&mut self, statement: Node<'a>, mut flow: Flow<'a>) -> bool {
        let mut has_end = false;
        for branch in statement.children() {
            let end = match branch.kind() {
                Kind::Label => continue,
                Kind::Option => self.sequence(branch, flow),
                _ => {
                    let end = self.statement(branch, flow);
                    // An escape can follow a jump into the main part.
                    if branch.ids().any(|id| self.targets.contains(&NodeId(id))) {
                        flow = Flow::Arrives;
                    }
                    end
                }
            };
            has_end |= matches!(end, Flow::Arrives);
        }
        has_end
    }

    fn tell(&mut self, statement: Node<'a>, cause: Node<'a>) {
        // Other calls of a macro may need all of it.
        let origins = &statement.code.store.origins;
        let is_in_macro = |node: Node<'_>| {
            node.lexemes().first().is_some_and(|first| origins.is_in_macro(first.origin))
        };
        if is_in_macro(statement) && is_in_macro(cause) {
            return;
        }
        let why = match cause.kind() {
            Kind::Do => "this loop has no `break`",
            Kind::Goto | Kind::Break => "control leaves here",
            _ => "each way through this ends in a jump",
        };
        self.linter.report(
            warning(Rule::DeadCode, statement, "this code can never run").label(cause, why),
        );
    }
}
