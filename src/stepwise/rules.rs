//! Which options of a model are rules, and how a search can see one fire or do without it.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Action;
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Model, first_statement};
use crate::source::Span;

/// A rule that fires inside a step prints this and a number.
const MARK: &str = "@weave-rule ";

#[derive(Clone)]
pub struct Rule {
    pub name: String,
    pub span: Span,
    /// If another rule has its name, this is its line.
    pub namesake_line: Option<u32>,
    /// It is a controller's whole cycle, and has other rules inside.
    pub is_cycle: bool,
    /// An option of an inline is in the tree once for each call.
    pub(super) options: Vec<NodeId>,
    /// Without it, steps may be taken that the graph of the model does not have, such as an `else`.
    pub(super) holds_others_back: bool,
}

pub struct Rules {
    pub all: Vec<Rule>,
    by_option: FxHashMap<NodeId, usize>,
}

fn outer_option(option: Node<'_>) -> Option<Node<'_>> {
    option.ancestors().find(|outer| outer.is(Kind::Option))
}

/// An option is chosen by itself, or by the loop or the process that it belongs to.
fn is_chosen(option: Node<'_>, chosen: Option<&FxHashSet<NodeId>>) -> bool {
    let Some(chosen) = chosen else { return true };
    let process = option.process().filter(|_| outer_option(option).is_none());
    [Some(option), option.parent(), process].iter().flatten().any(|own| chosen.contains(&own.id))
}

/// The only option of a loop is a controller's whole cycle, if there are rules inside it.
fn is_only_option(option: Node<'_>) -> bool {
    option.parent().is_some_and(|own| own.is(Kind::Do) && own.options().count() == 1)
}

/// These are the options of each choice inside it that names one of them. If a cycle names none, they are
/// those of its choices that depend on a condition.
fn inner_rules(outer: Node<'_>) -> Vec<Node<'_>> {
    let outer_name = outer.given_rule_name();
    let is_named = |option: Node<'_>| {
        option.given_rule_name().is_some_and(|name| Some(&name) != outer_name.as_ref())
    };
    let is_conditional = |option: Node<'_>| {
        let guard = first_statement(option);
        let is_test =
            guard.is(Kind::Expr) && guard.subject().and_then(Node::constant_value).is_none();
        (is_test || matches!(guard.kind(), Kind::Send | Kind::Receive))
            && outer_option(option) == Some(outer)
    };
    let choices = || outer.subtree_of(&[Kind::If, Kind::Do]);
    let mut chosen = Vec::from_iter(choices().filter(|choice| choice.options().any(is_named)));
    if chosen.is_empty()
        && is_only_option(outer)
        && outer_name.as_ref().is_none_or(|own| own == "cycle")
    {
        chosen.extend(choices().filter(|choice| choice.options().any(is_conditional)));
    }
    let has_effect =
        |option: Node<'_>| option.has_any(&[Kind::Assign, Kind::Send, Kind::Receive, Kind::Select]);
    chosen
        .into_iter()
        .flat_map(Node::options)
        .filter(|option| is_named(*option) || has_effect(*option))
        .collect()
}

/// The statements of which one is the first of `node` to be taken.
pub fn guards(node: Node<'_>) -> Vec<Node<'_>> {
    let first = first_statement(node);
    match first.kind() {
        Kind::If | Kind::Do => first.options().flat_map(guards).collect(),
        _ => vec![first],
    }
}

/// The options that a statement starts, from the outermost.
pub fn started_by(statement: Node<'_>) -> Vec<Node<'_>> {
    let starts = |inner: &Node<'_>, outer: &Node<'_>| {
        outer.openers().nth(1) == Some(*inner) || matches!(outer.kind(), Kind::If | Kind::Do)
    };
    let chain = std::iter::successors(Some(statement), |inner| {
        inner.parent().filter(|outer| starts(inner, outer))
    });
    Vec::from_iter(chain.filter(|node| node.is(Kind::Option))).into_iter().rev().collect()
}

/// With these, whether a step can be taken depends on which others can.
fn has_precedence(model: &Model) -> bool {
    model.code.root().subtree().any(|node| match node.kind() {
        Kind::Unless | Kind::Provided | Kind::Priority | Kind::SetPriority => true,
        Kind::Const | Kind::Function => matches!(node.keyword(), sym::TIMEOUT | sym::ENABLED),
        _ => false,
    })
}

fn holds_others_back(option: Node<'_>) -> bool {
    let is_in_step =
        option.ancestors().any(|outer| matches!(outer.kind(), Kind::Atomic | Kind::DStep));
    let choice = started_by(option).first().and_then(|outermost| outermost.parent());
    let is_other_else =
        |guard: &Node<'_>| guard.is(Kind::Else) && !option.ids().contains(&guard.id.0);
    is_in_step || choice.is_some_and(|choice| guards(choice).iter().any(is_other_else))
}

/// The statement that is taken only if `guard` starts its option, and in front of which a print does no harm.
fn place_of_mark<'a>(option: Node<'a>, guard: Node<'a>) -> Option<Node<'a>> {
    if matches!(guard.kind(), Kind::Assign | Kind::Assert | Kind::Printf | Kind::Goto | Kind::Break)
    {
        return Some(guard);
    }
    let mut around =
        std::iter::successors(Some(guard), |own| own.parent()).take_while(|own| *own != option);
    let next = around.find_map(|own| own.parent()?.steps().skip_while(|step| *step != own).nth(1));
    next.map(first_statement)
}

pub fn mark(number: usize) -> String {
    format!("printf(\"\\n{MARK}{number}\\n\"); ")
}

/// The numbers of the marks that a step has printed.
pub fn printed_marks(output: &str) -> impl Iterator<Item = usize> {
    output.lines().filter_map(|line| line.strip_prefix(MARK)?.parse().ok())
}

fn tell_namesakes_apart(model: &Model, rules: &mut [Rule]) {
    let mut counts = FxHashMap::<String, usize>::default();
    for rule in &*rules {
        *counts.entry(rule.name.clone()).or_default() += 1;
    }
    for rule in rules.iter_mut().filter(|rule| counts[&rule.name] > 1) {
        rule.namesake_line = Some(model.code.store.sources.position(rule.span).line);
    }
}

impl Rules {
    /// `chosen` is what a pointcut selects. Without one, all options are chosen.
    pub fn of(model: &Model, chosen: Option<&FxHashSet<NodeId>>) -> Self {
        let processes = model.code.root().children().filter(|unit| unit.kind().is_runnable());
        let mut options = Vec::new();
        let mut covered = 0..0;
        for option in processes.flat_map(|process| process.subtree_of(&[Kind::Option])) {
            if covered.contains(&option.id.0) || !is_chosen(option, chosen) {
                continue;
            }
            covered = option.ids();
            let inner = inner_rules(option);
            options.push((option, is_only_option(option) && !inner.is_empty()));
            options.extend(inner.into_iter().map(|own| (own, false)));
        }

        let has_precedence = has_precedence(model);
        let mut all = IndexMap::new();
        let mut by_option = FxHashMap::default();
        for (option, is_cycle) in options {
            let name = option.rule_name();
            let entry = all.entry((name.clone(), option.span()));
            by_option.insert(option.id, entry.index());
            let rule = entry.or_insert_with(|| Rule {
                name,
                span: option.site(),
                is_cycle,
                namesake_line: None,
                options: Vec::new(),
                holds_others_back: has_precedence,
            });
            rule.options.push(option.id);
            rule.holds_others_back |= holds_others_back(option);
        }
        let mut all = Vec::from_iter(all.into_values());
        tell_namesakes_apart(model, &mut all);
        Self { all, by_option }
    }

    pub fn number(&self, option: Node<'_>) -> Option<usize> {
        self.by_option.get(&option.id).copied()
    }

    /// For the rules strictly inside `node`: each statement in front of which one is to print its mark,
    /// with the number of that rule. They are in the order of the text.
    pub fn marks<'a>(&self, node: Node<'a>) -> Vec<(Node<'a>, usize)> {
        let mut marks = Vec::new();
        for option in node.subtree_of(&[Kind::Option]).filter(|option| *option != node) {
            let Some(rule) = self.number(option) else { continue };
            let places =
                guards(option).into_iter().filter_map(|guard| place_of_mark(option, guard));
            marks.extend(places.map(|place| (place, rule)));
        }
        marks.sort_by_key(|(place, _)| place.id);
        marks.dedup();
        marks
    }

    /// A step that starts with `option`, and in which these other rules fire too.
    pub(super) fn action(
        &self,
        option: Node<'_>,
        fired: impl IntoIterator<Item = usize>,
    ) -> Action {
        let rules =
            indexmap::IndexSet::<usize>::from_iter(self.number(option).into_iter().chain(fired));
        let (name, span) = match rules.first() {
            Some(&first) => (self.all[first].name.clone(), self.all[first].span),
            None => (option.rule_name(), option.site()),
        };
        Action { name, span, option: option.id, rules: rules.into_iter().collect() }
    }
}
