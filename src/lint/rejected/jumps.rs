//! Jumps that Spin cannot make, and labels that it cannot tell apart.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::{Finding, Linter, Rule, error, warning};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Model, counts_up};

/// The outermost `d_step` that `node` is, or is in.
fn d_step(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::once(node).chain(node.ancestors()).filter(|outer| outer.is(Kind::DStep)).last()
}

fn leaves_d_step(jump: Node<'_>) -> Finding<'_> {
    error(jump, "no jump can leave a `d_step`")
        .note("use `atomic`, or set a variable and test that after the `d_step`")
}

fn lands_on_d_step<'a>(jump: Node<'a>, d_step: Node<'a>) -> Finding<'a> {
    let finding =
        error(jump, "no jump can lead straight to a `d_step`").label(d_step, "it leads here");
    finding.note("put a `skip;` in front of the `d_step`, or braces around it")
}

pub fn goto<'a>(model: &'a Model, goto: Node<'a>) -> Option<Finding<'a>> {
    let label = model.definition(goto)?;
    let target = label.parent()?;
    match (d_step(goto), d_step(target)) {
        (None, None) => None,
        (Some(from), Some(to)) if from == to && to != target => None,
        (Some(_), _) => Some(leaves_d_step(goto)),
        (None, Some(to)) if to == target => Some(lands_on_d_step(goto, target)),
        (None, Some(_)) => {
            Some(error(goto, "no jump can lead into a `d_step`").label(label, "it leads here"))
        }
    }
}

pub fn exit(exit: Node<'_>) -> Option<Finding<'_>> {
    let Some(own_loop) =
        exit.ancestors().find(|outer| matches!(outer.kind(), Kind::Do | Kind::For))
    else {
        let finding = error(exit, "this `break` is in no `do` and no `for`");
        return Some(finding.note("an `if` ends by itself, and `goto` leads anywhere else"));
    };
    match d_step(exit) {
        Some(d_step) => (d_step.id > own_loop.id).then(|| leaves_d_step(exit)),
        None => Some(lands_on_d_step(exit, d_step_after(own_loop)?)),
    }
}

/// Spin makes a `do` with a `break` of a `for`, and of a `select` that counts.
pub fn counting_loop(statement: Node<'_>) -> Option<Finding<'_>> {
    if d_step(statement).is_some() || (statement.is(Kind::Select) && !counts_up(statement)) {
        return None;
    }
    let finding = lands_on_d_step(statement.child(Kind::Range)?, d_step_after(statement)?);
    Some(finding.note("Spin leaves this loop by a jump"))
}

/// The `d_step` at which Spin lets a jump out of this loop land. It stops short at the last statement of an
/// `atomic`.
fn d_step_after(own_loop: Node<'_>) -> Option<Node<'_>> {
    let mut ended = own_loop;
    let next = loop {
        let holder = ended.parent()?;
        match (ended.next_sibling(), holder.kind()) {
            (_, Kind::Unless) | (None, Kind::Block | Kind::Call) => ended = holder,
            (Some(next), _) => break next,
            (None, Kind::Option) => ended = holder.parent().filter(|choice| choice.is(Kind::If))?,
            _ => return None,
        }
    };
    let is_atomic = next.ancestors().any(|outer| outer.is(Kind::Atomic));
    Some(next).filter(|next| next.is(Kind::DStep) && (!is_atomic || next.next_sibling().is_some()))
}

pub fn check_labels(linter: &mut Linter<'_>) {
    let model = linter.model;
    for namesakes in &model.jumps().namesakes {
        let labels = Vec::from_iter(namesakes.iter().map(|id| model.code.node(*id)));
        linter.report(defined_twice(&labels));
    }
    let gotos = Vec::from_iter(model.code.root().subtree_of(&[Kind::Goto]));
    let shared = FxHashSet::from_iter(model.jumps().namesakes.iter().flatten());
    for &goto in &gotos {
        if let Some(label) = model.definition(goto).filter(|label| shared.contains(&label.id)) {
            linter.report(stray_jump(goto, label));
        }
    }
    linter.report(circle(model, &gotos));
}

/// The innermost call of an inline that a label or a jump is written in.
fn call_around(mention: Node<'_>) -> Option<Node<'_>> {
    mention
        .ancestors()
        .find(|outer| outer.is(Kind::Call) && outer.range().start < mention.range().start)
}

fn defined_twice<'a>(namesakes: &[Node<'a>]) -> Option<Finding<'a>> {
    let mut by_inline = FxHashMap::default();
    namesakes.iter().find_map(|&label| {
        let first = by_inline.insert(call_around(label).map(Node::keyword), label)?;
        let finding = error(label, format!("the label `{}` is defined twice", label.name_text()));
        Some(if first.span() == label.span() {
            finding.note("each call defines it anew; only an inline gives it a scope, if its caller does not have that name")
        } else {
            finding.label(first, "first defined here")
        })
    })
}

fn stray_jump<'a>(goto: Node<'a>, label: Node<'a>) -> Option<Finding<'a>> {
    (call_around(goto) != call_around(label)).then(|| {
        let message = format!(
            "an inline and its caller both have a label `{}`, and Spin jumps to the last",
            goto.name_text()
        );
        warning(Rule::SharedLabel, goto, message)
            .label(label, "it leads here")
            .note("rename one of the labels")
    })
}

/// Spin follows a jump to a jump when it writes pan. It stops at a label that a search or a claim looks at.
fn circle<'a>(model: &'a Model, gotos: &[Node<'a>]) -> Option<Finding<'a>> {
    let is_watched = |label: Node<'_>| {
        let mut remotes =
            model.code.root().subtree_of(&[Kind::Remote]).filter(|node| node.operator() == sym::AT);
        remotes.any(|remote| remote.name() == label.name())
    };
    let next = |goto: Node<'a>| {
        let target = model.definition(goto)?.parent().filter(|target| target.is(Kind::Goto))?;
        target.labels().all(|label| label.label_kind().is_none()).then_some(target)
    };
    // This has the start of the walk that came to each jump first.
    let mut reached_from = FxHashMap::<NodeId, NodeId>::default();
    for &start in gotos {
        let mut current = Some(start);
        while let Some(goto) = current {
            match reached_from.get(&goto.id) {
                Some(&walk) if walk == start.id && !goto.labels().any(is_watched) => {
                    let finding =
                        error(goto, "this `goto` leads back to itself without any statement");
                    return Some(
                        finding.note(
                            "`false` stops a process, and `end: false` makes that a valid end",
                        ),
                    );
                }
                Some(_) => break,
                None => reached_from.insert(goto.id, start.id),
            };
            current = next(goto);
        }
    }
    None
}
