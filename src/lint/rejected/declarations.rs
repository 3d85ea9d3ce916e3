//! Types, sizes and initial values that Spin does not take.

use crate::lint::{Finding, Linter, Rule, error, warning};
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Model, Type};

const MOST_MTYPE_VALUES: i32 = 255;
const MOST_CHANNELS: i64 = 255;
const WIDEST_UNSIGNED: u32 = 31;

pub fn variable<'a>(model: &'a Model, decl: Node<'a>) -> Option<Finding<'a>> {
    width(decl)
        .or_else(|| size(model, decl))
        .or_else(|| hiding(decl))
        .or_else(|| parameter(model, decl))
        .or_else(|| list_of_values(decl))
}

fn width(decl: Node<'_>) -> Option<Finding<'_>> {
    let width = decl.child(Kind::Width);
    let bits = width.map_or(Some(0), |width| width.name_text().parse::<u32>().ok())?;
    match (Type::of(decl)?, bits) {
        (Type::Unsigned(_), 1..=WIDEST_UNSIGNED) => None,
        (Type::Unsigned(_), _) => {
            let finding =
                error(decl, "an `unsigned` needs a width of 1 to 31 bits, and can be no array");
            Some(finding.note(format!("write it as `unsigned {} : 4`", decl.name_text())))
        }
        (_, 0) => None,
        _ => Some(error(width?, "only an `unsigned` can have a width")),
    }
}

fn size<'a>(model: &'a Model, decl: Node<'a>) -> Option<Finding<'a>> {
    let size = decl.child(Kind::Size)?.subject()?;
    // Spin takes a variable's initial value for the size.
    if size.is(Kind::Var) {
        return None;
    }
    if let Some(finding) = not_constant(model, size, "the size of an array") {
        return Some(finding);
    }
    let value = model.constant(size).filter(|value| *value < 1)?;
    Some(error(size, format!("an array needs at least one element, and this size is {value}")))
}

/// `what` must be computed as Spin reads the model, which has only a few operators for that.
pub fn not_constant<'a>(model: &'a Model, expression: Node<'a>, what: &str) -> Option<Finding<'a>> {
    let is_allowed = |part: &Node<'_>| match part.kind() {
        Kind::Const => is_literal(*part),
        Kind::Parentheses => true,
        Kind::Unary => part.keyword() == sym::MINUS,
        Kind::Binary => {
            matches!(
                part.operator(),
                sym::PLUS | sym::MINUS | sym::STAR | sym::SLASH | sym::PERCENT
            )
        }
        _ => false,
    };
    if let Some(part) = expression.subtree().find(|part| !is_allowed(part)) {
        let finding = error(part, format!("{what} must be a constant"));
        return Some(finding.note("Spin takes numbers, macros, parentheses and `+ - * / %` here"));
    }
    model
        .constant(expression)
        .is_none()
        .then(|| error(expression, format!("{what} divides by zero")))
}

/// `timeout` and `np_` are constants only to the grammar.
pub fn is_literal(node: Node<'_>) -> bool {
    node.is(Kind::Const) && !matches!(node.keyword(), sym::TIMEOUT | sym::NP)
}

fn hiding(decl: Node<'_>) -> Option<Finding<'_>> {
    let declaration = decl.parent().filter(|declaration| declaration.keyword() == sym::HIDDEN)?;
    let finding = match Type::of(decl)? {
        Type::Bit => {
            error(decl, "a `bit` or a `bool` cannot be hidden").note("declare it as a `byte`")
        }
        _ if !declaration.parent()?.is(Kind::Model) => error(decl, "only a global can be hidden"),
        Type::Chan => error(decl, "a channel cannot be hidden"),
        _ => return None,
    };
    Some(finding)
}

fn parameter<'a>(model: &'a Model, decl: Node<'a>) -> Option<Finding<'a>> {
    let declaration = decl.parent()?;
    declaration.parent().filter(|list| list.is(Kind::Parameters))?;
    if decl.child(Kind::Size).is_some() {
        let finding = error(decl, "an array cannot be a parameter");
        return Some(finding.note("use a global array, and pass an index"));
    }
    if decl.children().any(|part| !part.is(Kind::Width)) {
        return Some(error(decl, "a parameter cannot have an initial value"));
    }
    let typedef = model.names().structure(decl)?;
    if let Some(array) = first_field(model, typedef, &|field| field.child(Kind::Size).is_some()) {
        let finding = error(decl, "a structure with an array in it cannot be a parameter");
        return Some(finding.label(array, "the array"));
    }
    (declaration.child(Kind::Decl) != Some(decl)).then(|| {
        let written = format!("; {} {}", typedef.name_text(), decl.name_text());
        error(decl, "each parameter that is a structure needs its type")
            .note(format!("write `{written}`"))
    })
}

/// The first field at any depth that is wanted.
pub fn first_field<'a>(
    model: &'a Model,
    typedef: Node<'a>,
    is_wanted: &dyn Fn(Node<'a>) -> bool,
) -> Option<Node<'a>> {
    let mut pending = vec![typedef];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(typedef) = pending.pop() {
        for field in typedef.subtree_of(&[Kind::Decl]) {
            if is_wanted(field) {
                return Some(field);
            }
            pending.extend(model.names().structure(field).filter(|inner| seen.insert(inner.id)));
        }
    }
    None
}

fn list_of_values(decl: Node<'_>) -> Option<Finding<'_>> {
    let values = decl.child(Kind::Values)?;
    if decl.child(Kind::Size).is_none() {
        return Some(error(values, "only an array can have a list of initial values"));
    }
    if let Some(value) = values.operands().find(|value| !is_literal(*value)) {
        let finding =
            error(value, "a list of initial values takes only plain numbers and `mtype` names");
        return Some(finding.note("assign this element in a statement"));
    }
    (decl.is_declaring_step() && values.operands().count() > 1).then(|| too_late(values))
}

fn too_late(value: Node<'_>) -> Finding<'_> {
    error(value, "Spin takes this initial value only at the start of a process")
        .note("move the declaration in front of the first statement")
}

pub fn channel<'a>(model: &'a Model, channel: Node<'a>) -> Option<Finding<'a>> {
    let decl = channel.parent()?;
    if !matches!(Type::of(decl)?, Type::Chan | Type::Structure) {
        return Some(error(decl, "only a `chan` can be given a channel"));
    }
    if decl.is_declaring_step() {
        return Some(too_late(channel));
    }
    let mut fields = channel.children().filter(|part| part.is(Kind::Type));
    not_constant(model, channel.subject()?, "the capacity of a channel").or_else(|| {
        fields.find_map(|field| match model.definition(field) {
            Some(typedef) => unfit_for_message(model, field, typedef),
            None if field.keyword() == sym::UNSIGNED => {
                Some(error(field, "a message cannot have an `unsigned` field"))
            }
            None => None,
        })
    })
}

/// Spin sends a structure as a list of scalars, and cannot make that list of an array of structures.
pub fn unfit_for_message<'a>(
    model: &'a Model,
    user: Node<'a>,
    typedef: Node<'a>,
) -> Option<Finding<'a>> {
    let is_array_of_structures = |field: Node<'_>| {
        field.child(Kind::Size).is_some() && Type::of(field) == Some(Type::Structure)
    };
    let array = first_field(model, typedef, &is_array_of_structures)?;
    let finding =
        error(user, "a structure with an array of structures in it cannot be passed or sent");
    Some(finding.label(array, "the array"))
}

/// The declarations of a typedef or of a list of parameters have one `;` between each two.
pub fn separators(list: Node<'_>) -> Option<Finding<'_>> {
    let follows_separator = |index: u32| list.code.lexeme(index - 1).is_separator();
    let declarations = Vec::from_iter(list.children());
    for (position, declaration) in declarations.iter().enumerate() {
        match (position, follows_separator(declaration.range().start)) {
            (0, true) => {
                return Some(error(*declaration, "no `;` can stand before the first declaration"));
            }
            (1.., false) => {
                return Some(error(*declaration, "expected `;` before this declaration"));
            }
            _ => {}
        }
    }
    let ends_in_separator = list.is(Kind::Parameters) && follows_separator(list.range().end - 1);
    ends_in_separator.then(|| error(list, "no `;` can stand after the last parameter"))
}

pub fn mtype<'a>(model: &'a Model, unit: Node<'a>) -> Option<Finding<'a>> {
    if unit.keyword() != sym::MTYPE {
        return Some(error(unit, "the names of an `mtype` cannot be `hidden`, `show` or `local`"));
    }
    let lexemes = unit.lexemes();
    let brace = lexemes.iter().position(|lexeme| lexeme.symbol == sym::OPEN_BRACE)?;
    if unit.name().is_some() && lexemes[brace - 1].symbol != sym::EQUALS {
        return Some(error(unit, "expected `=` after the name of this `mtype`").at_name());
    }
    if lexemes[brace + 1].symbol == sym::COMMA {
        return Some(error(unit, "the list of an `mtype` must start with a name"));
    }
    let is_past_limit = |symbol: &Node<'_>| {
        symbol.name().and_then(|name| model.mtypes().number(name)) > Some(MOST_MTYPE_VALUES)
    };
    let value = unit.children().find(is_past_limit)?;
    Some(error(value, format!("an `mtype` can have at most {MOST_MTYPE_VALUES} values")))
}

/// Spin numbers the channels of all declarations, whether or not they exist at once.
pub fn count_channels(linter: &mut Linter<'_>) {
    let model = linter.model;
    let units = model.code.root().children().filter(|unit| !unit.is(Kind::Typedef));
    let mut count = 0;
    for channel in units.flat_map(|unit| unit.subtree_of(&[Kind::Channel])) {
        let Some(decl) = channel.parent() else { continue };
        count += i64::from(model.array_size(decl).unwrap_or(1));
        if count > MOST_CHANNELS {
            let message =
                format!("with this one, the model passes Spin's limit of {MOST_CHANNELS} channels");
            return linter.report(warning(Rule::SpinLimit, decl, message));
        }
    }
}
