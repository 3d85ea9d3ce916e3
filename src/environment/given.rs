//! Reads a description with the constants of its target: the macros and `mtype` values that it uses.

use std::path::Path;
use std::rc::Rc;

use super::language::description::{Description, Given};
use super::language::names::Names;
use super::language::{self, Context};
use super::read_target;
use crate::promela::preprocess::Options;
use crate::promela::{Kind, Store};
use crate::semantics::Model;
use crate::source::{Diagnostics, Loader, Span};

/// The value of a name in the target, if it is a constant there.
fn constant(target: &Model, name: &str) -> Option<Given> {
    let text = target.code.store.sources.add(Path::new("<constant>"), name.into()).content();
    let code = target.read_expression(text).ok()??;
    let expression = code.root().steps().next()?.subject()?;
    let mut leaves = expression.subtree().filter(|node| node.is(Kind::Const));
    let is_numeral = !expression.has_any(&[Kind::Conditional])
        && leaves.all(|leaf| leaf.text().bytes().all(|byte| byte.is_ascii_digit()));
    Some(Given { name: name.into(), value: target.constant(expression)?.into(), is_numeral })
}

/// The target is read only if the description uses a name that it does not define. `options` then gives
/// those for the preprocessor, from the names of the description's own constants.
pub fn read_description(
    store: &Rc<Store>,
    loader: &dyn Loader,
    options: &dyn Fn(&[String]) -> Options,
    text: Span,
    context: Context<'_>,
    diagnostics: &mut Diagnostics,
) -> (Description, Names) {
    let sources = &store.sources;
    let (mut first, _) = language::read(sources, text, context, &mut Diagnostics::default());
    let mut given = context.given.to_vec();
    if !first.unknown.is_empty() && first.target.is_some() {
        let options = options(&first.const_names());
        let alone = Description { target: first.target, ..Description::default() };
        let mut found = Diagnostics::default();
        let target = read_target(store, loader, &options, &alone, text, &mut found);
        // Why the target cannot be read tells why its names are unknown.
        if found.has_errors() {
            diagnostics.extend(found.list().iter().cloned());
        }
        first.unknown.sort();
        first.unknown.dedup();
        given.extend(
            first.unknown.iter().filter_map(|name| constant(&target.as_ref()?.model, name)),
        );
    }
    language::read(sources, text, Context { given: &given, ..context }, diagnostics)
}
