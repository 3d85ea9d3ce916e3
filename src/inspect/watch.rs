//! The expressions of `--watch`, and their values along a run.

use super::timeline::Timeline;
use super::{Choice, Selection};
use crate::promela::{Code, Kind, Node, sym};
use crate::semantics::{Model, PREDEFINED_VARIABLES, Type};
use crate::source::Diagnostic;
use crate::spin::Outcome;
use crate::spin::explore::{Moment, Stage};

/// This is shown where an index is bad, or a process has not been started.
const NO_VALUE: &str = "?";

pub(super) struct Watch {
    text: String,
    code: Code,
    /// It can name the locals of this process.
    pid: Option<usize>,
}

impl Watch {
    pub fn read(text: &str, timeline: &Timeline<'_>, choice: &Choice) -> Result<Self, Diagnostic> {
        let model = &timeline.graph.model;
        let code = model.read_flag("<watch>", text).map_err(|mut errors| errors.remove(0))?;
        let process = choice.only().and_then(|only| model.process_named(&only.process));
        for node in code.root().subtree() {
            check(model, node, process).map_err(|error| error.at(node.span()))?;
        }
        Ok(Self { text: text.to_owned(), code, pid: choice.only().map(|only| only.pid as usize) })
    }

    fn value(&self, stage: &Stage<'_>, moment: &Moment) -> String {
        let expression = self.code.root().steps().next().and_then(Node::subject);
        let text = expression.and_then(|own| stage.scene(moment, self.pid).text(own));
        text.unwrap_or(NO_VALUE.into())
    }
}

/// Refuses a part of an expression that would never have a value.
fn check<'a>(
    model: &'a Model,
    node: Node<'_>,
    process: Option<Node<'a>>,
) -> Result<(), Diagnostic> {
    let is_unknowable = matches!(
        (node.kind(), node.keyword()),
        (Kind::Run | Kind::CExpr, _)
            | (Kind::Const, sym::TIMEOUT | sym::NP)
            | (Kind::Function, sym::GET_PRIORITY | sym::ENABLED)
            | (Kind::Var, sym::OWN_PRIORITY)
    );
    if is_unknowable {
        return Err(Diagnostic::error("the value of this cannot be watched"));
    }
    let no_proctype = |name| Diagnostic::error(format!("the model has no proctype `{name}`"));
    // `Q:x` is read as a label and a variable unless `Q` is a proctype.
    if node.is(Kind::Label) {
        return Err(no_proctype(node.name_text()));
    }
    let names = model.names();
    if node.is(Kind::Remote) {
        let name = node.subject().map(|own| own.base().name_text()).unwrap_or_default();
        let owner = model.process_named(&name).ok_or_else(|| no_proctype(name.clone()))?;
        let member = node.name().unwrap_or(sym::NOTHING);
        let (found, kind) = match node.operator() {
            sym::AT => (names.labels(owner, member).next(), "label"),
            _ => (names.member(owner, member), "variable"),
        };
        let missing =
            || Diagnostic::error(format!("`{name}` has no {kind} `{}`", node.name_text()));
        return found.map(drop).ok_or_else(missing);
    }
    if !node.is_whole_reference()
        || !node.base().is_variable()
        || PREDEFINED_VARIABLES.contains(&node.keyword())
    {
        return Ok(());
    }
    let root = model.code.root();
    let lookup = |variable: Node<'_>| {
        let name = variable.name()?;
        process.and_then(|own| names.member(own, name)).or(names.member(root, name))
    };
    let Some(decl) = names.resolve_from(node, &lookup) else {
        let globals = names.variables_near(root).map(|name| model.code.store.symbols.text(name));
        let error = Diagnostic::error(format!("`{}` is no global variable", node.text()));
        let hint = "write a local as in `P[1]:x`, or choose its one process with `--process`";
        return Err(error.suggest(&node.base().name_text(), globals).note(hint));
    };
    let is_whole_array = decl.child(Kind::Size).is_some() && !node.is(Kind::Index);
    if is_whole_array || Type::of(decl) == Some(Type::Structure) {
        return Err(Diagnostic::error("this has several values; watch one element or field"));
    }
    Ok(())
}

/// Gives each step of the selection the values that it changes. The first has the number `first`.
pub(super) fn fill_in(
    watches: &[Watch],
    timeline: &Timeline<'_>,
    first: usize,
    selection: &mut Selection,
) -> Result<(), Box<Outcome>> {
    let before = first - 1;
    let mut values = vec![None; watches.len()];
    timeline.visit(before..=before + selection.steps.len(), &mut |number, moment| {
        let changes = match number.checked_sub(first) {
            Some(index) => &mut selection.steps[index].watched,
            None => &mut selection.watched,
        };
        for (watch, known) in watches.iter().zip(&mut values) {
            let value = watch.value(timeline.stage, moment);
            if known.as_ref() != Some(&value) {
                changes.push((watch.text.clone(), value.clone()));
                *known = Some(value);
            }
        }
    })
}
