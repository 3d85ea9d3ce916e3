//! Runs queries with sxd-xpath.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sxd_document::{Package, dom};
use sxd_xpath::context::Evaluation;
use sxd_xpath::function::{Args, Error, Function};
use sxd_xpath::{Context, Factory, Value};

use super::Query;
use super::pattern::Matcher;
use super::subject::{Fit, Subject};
use crate::promela::{Kind, Model, Node, NodeId};
use crate::source::{Diagnostic, Diagnostics};
use crate::tree;

/// Join points, in the order of the model.
pub type Selection = Vec<NodeId>;

/// What each query selects, or `None` with an error.
pub fn select(
    model: &Rc<Model>,
    queries: &[&Query],
    diagnostics: &mut Diagnostics,
) -> Vec<Option<Selection>> {
    if queries.is_empty() {
        return Vec::new();
    }
    let package = Package::new();
    let document = package.as_document();
    let kinds: Option<Vec<Vec<Kind>>> = queries.iter().map(|query| query.kinds.clone()).collect();
    document.root().append_child(outline(
        document,
        model.code.root(),
        kinds.map(|kinds| kinds.concat()),
    ));
    let state = Rc::new(State {
        model: model.clone(),
        matchers: RefCell::default(),
        stages: RefCell::default(),
        doubts: RefCell::default(),
    });
    let mut context = Context::new();
    context.set_function("matches", Matches(state.clone()));
    context.set_function("member", Member(state.clone()));
    let mut run = |query: &Query| {
        state.stages.borrow_mut().clear();
        for stage in &query.stages {
            let selection = evaluate(stage, &context, document)
                .map_err(|reason| Diagnostic::error(reason).at(query.span));
            let selection = diagnostics.keep(selection)?;
            state.stages.borrow_mut().push(selection);
        }
        diagnostics.extend(state.warnings(query));
        state.stages.borrow_mut().pop()
    };
    queries.iter().map(|query| run(query)).collect()
}

fn evaluate<'d>(
    path: &str,
    context: &Context<'d>,
    document: dom::Document<'d>,
) -> Result<Selection, String> {
    let path = Factory::new()
        .build(path)
        .map_err(|error| format!("invalid XPath: {error}"))?
        .ok_or("the XPath is empty")?;
    let Value::Nodeset(nodes) = path
        .evaluate(context, document.root())
        .map_err(|error| format!("the XPath failed: {error}"))?
    else {
        return Err("the XPath does not give elements".into());
    };
    // Asking sxd-xpath for document order would walk the whole tree again.
    let mut selection: Selection = nodes.iter().filter_map(node_id).collect();
    selection.sort_unstable();
    Ok(selection)
}

fn node_id(node: sxd_xpath::nodeset::Node<'_>) -> Option<NodeId> {
    node.element()?.attribute_value("id")?.parse().ok().map(NodeId)
}

/// The tree with only the elements and attributes that the queries look at, which makes it many times
/// smaller.
fn outline<'d>(
    document: dom::Document<'d>,
    root: Node<'_>,
    kinds: Option<Vec<Kind>>,
) -> dom::Element<'d> {
    let top = document.create_element(root.kind().name());
    let mut open: Vec<(u32, dom::Element<'d>)> = Vec::new();
    for node in root
        .subtree()
        .skip(1)
        .filter(|node| kinds.as_ref().is_none_or(|kinds| kinds.contains(&node.kind())))
    {
        let point = tree::point(node);
        if point.is_none()
            && !matches!(node.kind(), Kind::Block | Kind::Empty | Kind::Label | Kind::Poll)
        {
            continue;
        }
        let element = document.create_element(node.kind().name());
        element.set_attribute_value("id", &node.id.0.to_string());
        if let Some(point) = point {
            element.set_attribute_value("point", point);
        }
        if matches!(node.kind(), Kind::Send | Kind::Receive | Kind::Poll) {
            element.set_attribute_value("op", &node.channel_operator());
        }
        while open.pop_if(|(end, _)| *end <= node.id.0).is_some() {}
        open.last().map_or(top, |(_, parent)| *parent).append_child(element);
        open.push((node.ids().end, element));
    }
    top
}

struct State {
    model: Rc<Model>,
    matchers: RefCell<FxHashMap<(Subject, String), Matcher>>,
    stages: RefCell<Vec<Selection>>,
    /// The operations whose channel may or may not be the one that a pattern asks for.
    doubts: RefCell<Vec<(NodeId, Fit, String)>>,
}

impl State {
    fn warnings(&self, query: &Query) -> Vec<Diagnostic> {
        let mut doubts = self.doubts.take();
        doubts.sort();
        let stages = self.stages.borrow();
        let is_selected = |node: Node<'_>| {
            let mut around = std::iter::once(node).chain(node.ancestors());
            around.any(|node| {
                stages.last().is_some_and(|selection| selection.binary_search(&node.id).is_ok())
            })
        };
        let warning = |(id, fit, pattern): (NodeId, Fit, String)| {
            let operation = self.model.code.node(id);
            let channel = operation.subject()?.text();
            let (message, label) = match (fit, is_selected(operation)) {
                (Fit::Sometimes, true) => (
                    format!("`{channel}` can hold `{pattern}`, and other channels too"),
                    "selected whichever it holds",
                ),
                (Fit::UnknownIndex, false) => (
                    format!("`{channel}` may be `{pattern}`, but is not selected"),
                    "the index is not a constant",
                ),
                _ => return None,
            };
            Some(Diagnostic::warning(message).at(query.span).label(operation.span(), label))
        };
        doubts.into_iter().filter_map(warning).collect()
    }
}

/// `matches(subject, pattern)`: whether that part of the context element fits the pattern.
struct Matches(Rc<State>);

impl Function for Matches {
    fn evaluate<'d>(
        &self,
        context: &Evaluation<'_, 'd>,
        arguments: Vec<Value<'d>>,
    ) -> Result<Value<'d>, Error> {
        let mut arguments = Args(arguments);
        arguments.exactly(2)?;
        let (pattern, subject) = (arguments.pop_string()?, arguments.pop_string()?);
        let known = Subject::ALL.into_iter().find(|known| known.name() == subject);
        let key =
            (known.ok_or_else(|| Error::Other(format!("unknown subject `{subject}`")))?, pattern);
        let Some(id) = node_id(context.node) else { return Ok(Value::Boolean(false)) };
        let mut matchers = self.0.matchers.borrow_mut();
        if !matchers.contains_key(&key) {
            matchers.insert(key.clone(), Matcher::new(key.0, &key.1).map_err(Error::Other)?);
        }
        let fit = key.0.fit(&self.0.model, self.0.model.code.node(id), &matchers[&key]);
        if matches!(fit, Fit::Sometimes | Fit::UnknownIndex) {
            self.0.doubts.borrow_mut().push((id, fit, key.1));
        }
        Ok(Value::Boolean(fit >= Fit::Sometimes))
    }
}

/// `member(n)`: whether stage `n` selected the context element.
struct Member(Rc<State>);

impl Function for Member {
    fn evaluate<'d>(
        &self,
        context: &Evaluation<'_, 'd>,
        arguments: Vec<Value<'d>>,
    ) -> Result<Value<'d>, Error> {
        let mut arguments = Args(arguments);
        arguments.exactly(1)?;
        let number = arguments.pop_number()? as usize;
        let stages = self.0.stages.borrow();
        let stage = stages
            .get(number.wrapping_sub(1))
            .ok_or_else(|| Error::Other(format!("there is no stage {number}")))?;
        Ok(Value::Boolean(node_id(context.node).is_some_and(|id| stage.binary_search(&id).is_ok())))
    }
}
