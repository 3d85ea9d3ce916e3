//! The headings of processes, what a claim can have, and the model as a whole.

use rustc_hash::FxHashMap;

use super::declarations::{is_literal, not_constant};
use super::runs::{MOST_PRIORITY, bad_priority};
use crate::lint::{Finding, Linter, Purpose, Rule, error, warning};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Model, Type, claims};

const MOST_PROCESSES: i32 = 255;

pub fn heading<'a>(model: &'a Model, process: Node<'a>) -> Option<Finding<'a>> {
    let count = process.child(Kind::Active).and_then(Node::subject);
    let priority = process.child(Kind::Priority).filter(|priority| {
        let is_valid = |value: u32| (1..=MOST_PRIORITY).contains(&value);
        process.is_active() && priority.name_text().parse().is_ok_and(|value| !is_valid(value))
    });
    count
        .and_then(|count| instances(model, count))
        .or_else(|| priority.map(bad_priority))
        .or_else(|| clause(model, process.child(Kind::Provided)?.subject()?))
}

fn instances<'a>(model: &'a Model, count: Node<'a>) -> Option<Finding<'a>> {
    // Spin takes a variable's initial value for the number.
    let has_plain_value =
        |decl: Node<'_>| decl.subject().is_none_or(|value| is_literal(value.without_parentheses()));
    if count.is(Kind::Var) && model.definition(count).is_none_or(has_plain_value) {
        return None;
    }
    not_constant(model, count, "the number of processes").or_else(|| {
        (model.constant(count)? > MOST_PROCESSES)
            .then(|| error(count, format!("Spin runs at most {MOST_PROCESSES} processes")))
    })
}

/// Spin does not look into an index here.
fn clause<'a>(model: &'a Model, part: Node<'a>) -> Option<Finding<'a>> {
    let message = "`provided` can depend only on globals, `_pid` and `_priority`";
    match part.kind() {
        Kind::Run | Kind::Remote => Some(error(part, message)),
        Kind::Poll => clause(model, part.subject()?),
        kind if kind.is_reference() => {
            model.variable_of(part).filter(|decl| !decl.is_global()).map(|_| error(part, message))
        }
        _ => part.operands().find_map(|operand| clause(model, operand)),
    }
}

pub fn never(claim: Node<'_>) -> Option<Finding<'_>> {
    claim.subtree().find_map(|node| match node.kind() {
        Kind::Decl => Some(error(node, "a never claim cannot have variables of its own")),
        Kind::Send | Kind::Receive => Some(
            error(node, "a never claim cannot send or receive")
                .note("`c?[message]` and `len(c)` only look at a channel"),
        ),
        _ => None,
    })
}

pub fn trace(claim: Node<'_>) -> Option<Finding<'_>> {
    let is_trace = |unit: &Node<'_>| matches!(unit.kind(), Kind::Trace | Kind::Notrace);
    if let Some(first) = claim.parent()?.children().find(is_trace).filter(|first| *first != claim) {
        return Some(
            error(claim, "a model can have only one `trace` or `notrace`")
                .label(first, "the first"),
        );
    }
    let is_allowed = |step: &Node<'_>| match step.kind() {
        Kind::Send | Kind::Receive => {
            matches!(step.operator(), sym::BANG | sym::QUESTION) && !step.keeps_message()
        }
        Kind::If
        | Kind::Do
        | Kind::For
        | Kind::Select
        | Kind::Unless
        | Kind::Empty
        | Kind::Goto
        | Kind::Break => true,
        kind => kind.only_declares() || !kind.is_step(),
    };
    let step = claim.subtree().find(|step| !is_allowed(step))?;
    Some(error(
        step,
        "a `trace` or `notrace` takes only plain sends and receives, choices and jumps",
    ))
}

/// The `xr` and `xs` so far.
#[derive(Default)]
pub struct ChannelClaims<'a> {
    first: Option<Node<'a>>,
    by_channel: FxHashMap<(Kind, NodeId), Node<'a>>,
}

impl<'a> ChannelClaims<'a> {
    pub fn first(&self) -> Option<Node<'a>> {
        self.first
    }

    pub fn add(&mut self, model: &'a Model, claim: Node<'a>) -> Option<Finding<'a>> {
        self.first.get_or_insert(claim);
        let word = claim.kind().name();
        claim.operands().find_map(|channel| {
            let decl = model.variable_of(channel)?;
            if !matches!(Type::of(decl)?, Type::Chan | Type::Structure) {
                return Some(
                    error(channel, format!("`{}` is no channel", channel.text()))
                        .label(decl, "declared here"),
                );
            }
            if decl.child(Kind::Size).is_some() {
                let fix = format!("write `chan own = {}; {word} own`", channel.text());
                return Some(
                    error(channel, format!("`{word}` cannot name an element of an array"))
                        .note(fix),
                );
            }
            let earlier = self.by_channel.insert((claim.kind(), decl.id), channel)?;
            (earlier.process() != channel.process()).then(|| {
                error(channel, format!("two proctypes cannot both have `{word}` for one channel"))
                    .label(earlier, "the other")
            })
        })
    }
}

pub fn check_model(linter: &mut Linter<'_>) {
    check_claim_names(linter);
    if linter.is_fragment {
        linter.report(nothing_runs(linter.model, linter.purpose));
    } else {
        check_longest_message(linter);
    }
}

/// Spin compares each name only with the one before it, and reads the formulas last. Of two claims that get
/// past that, a search would check only one.
fn check_claim_names(linter: &mut Linter<'_>) {
    let mut claims = claims(&linter.model.code);
    claims.sort_by_key(|(_, claim)| claim.is(Kind::Ltl));
    let mut positions = FxHashMap::default();
    for (position, (name, claim)) in claims.iter().enumerate() {
        let Some(earlier) = positions.insert(name, position) else { continue };
        let message = format!("two claims are called `{name}`");
        let finding = if earlier + 1 == position {
            error(*claim, message)
        } else {
            warning(Rule::ClaimName, *claim, message)
        };
        linter.report(finding.at_name().label(claims[earlier].1, "the other"));
    }
}

fn nothing_runs(model: &Model, purpose: Purpose) -> Option<Finding<'_>> {
    let root = model.code.root();
    let proctype = root.children().find(|unit| unit.is(Kind::Proctype));
    let message = "no process runs in this model";
    let finding = match purpose {
        Purpose::Searching => error(proctype.unwrap_or(root), message),
        Purpose::Weaving => warning(Rule::NeverStarted, proctype?, message),
    };
    Some(finding.at_name().note("write `active proctype`, or add an `init` with a `run`"))
}

/// pan has room only for the longest message of any channel.
fn check_longest_message(linter: &mut Linter<'_>) {
    let model = linter.model;
    let root = model.code.root();
    let channels = root.subtree_of(&[Kind::Channel]);
    let longest = channels.map(|channel| model.message_fields(channel).len()).max().unwrap_or(0);
    for send in root.subtree_of(&[Kind::Send]) {
        let count = model.scalar_count(send.operands().skip(1));
        let decl = send.subject().and_then(|channel| model.definition(channel));
        let is_channel = decl.and_then(Type::of) == Some(Type::Chan);
        if count <= longest
            || !is_channel
            || !send.process().is_some_and(|process| process.kind().is_runnable())
        {
            continue;
        }
        let finding = match decl.and_then(|decl| model.channels().declarations(decl).pop()) {
            Some(channel) => crate::lint::doubtful::wrong_field_count(model, send, channel, error),
            None => error(send, "no channel of the model has room for this message")
                .note("a channel is made by its declaration, as in `chan c = [1] of { byte }`"),
        };
        linter.report(finding);
    }
}
