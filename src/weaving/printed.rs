//! The message of a channel operation as the format and the arguments of a `printf`.

use super::conditions::operand;
use crate::promela::{Kind, Node, sym};
use crate::semantics::Model;

/// A message that is a large structure is cut short.
const MOST_FIELDS: usize = 12;

pub(super) struct PrintedMessage {
    pub format: String,
    /// There is at least one, so a comma can always stand in front of them.
    pub values: Vec<String>,
}

pub(super) fn printed_message<'a>(model: &'a Model, operation: Node<'a>) -> PrintedMessage {
    let mut fields = Vec::new();
    for field in operation.operands().skip(1) {
        let field = field.subject().filter(|_| field.is(Kind::Eval)).unwrap_or(field);
        if is_printable(operation, field) {
            fields.extend(scalars(model, field));
        } else {
            fields.push(("%c", "'_'".into()));
        }
    }
    let is_cut = fields.len() > MOST_FIELDS;
    fields.truncate(MOST_FIELDS);
    let (conversions, values): (Vec<_>, _) = fields.into_iter().unzip();
    PrintedMessage { format: conversions.join(",") + if is_cut { ",..." } else { "" }, values }
}

/// Whether a field has a value that can be had once more, after the operation too. Spin takes a test of
/// a channel only as a guard.
fn is_printable(operation: Node<'_>, field: Node<'_>) -> bool {
    let written = Vec::from_iter(operation.writes().into_iter().map(|target| target.base().name()));
    let mut in_indices = field.references().filter(|reference| *reference != field);
    field.keyword() != sym::UNDERSCORE
        && !field.has_any(&[Kind::Run, Kind::CExpr])
        && !field.subtree().any(Node::is_channel_test)
        && !in_indices.any(|reference| written.contains(&reference.base().name()))
}

/// The conversion and the argument for each scalar of a field.
fn scalars<'a>(model: &'a Model, field: Node<'a>) -> Vec<(&'static str, String)> {
    let conversion = |is_mtype| if is_mtype { "%e" } else { "%d" };
    let names = model.names();
    let Some(typedef) = names.resolve(field).and_then(|decl| names.structure(decl)) else {
        return vec![(conversion(model.mtype_of(field).is_some()), operand(field))];
    };
    let scalar = |(path, leaf): (String, Node<'a>)| {
        (conversion(model.mtypes().of_declaration(leaf).is_some()), field.text() + &path)
    };
    names.message_fields(typedef).into_iter().map(scalar).collect()
}
