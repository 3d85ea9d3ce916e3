//! The names of a model that mean something else in `pan.c`.
//!
//! Spin writes a model's names into C as they are. Such a name may keep pan from building. It may also
//! build, and then be one of pan's own variables: a global `int errors` that nothing reads is pan's count
//! of errors.
//!
//! The three lists are sorted by their bytes. They have what the `pan.c` of Spin 6.5.2 and its headers on
//! GNU/Linux define under any of its usual flags, and a `#` stands for a number. `tests/weaving/mistakes.rs` holds
//! them to the installed Spin.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::{Linter, Rule, warning};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Model, Type};

/// Keywords and macros, which no name in C can be.
const MACROS: &str = include_str!("macros.txt");
/// Functions, types and global variables, and the locals of the functions that execute steps.
const GLOBALS: &str = include_str!("globals.txt");
const STRUCTURES: &str = include_str!("structures.txt");
/// The fields that pan has in its state, beside the model's globals, and in each process.
const STATE_FIELDS: [&str; 6] = ["sv", "_vsz", "_a_t", "_cnt", "_nr_qs", "_event"];
const PROCESS_FIELDS: [&str; 2] = ["_t", "_n"];
/// The locals of the function that gives a new process its initial values.
const STARTING_LOCALS: [&str; 4] = ["h", "j", "k", "n"];

/// Each variable, typedef and proctype whose name pan cannot have. `is_read` tells the globals that Spin keeps
/// in the state.
fn clashes<'a>(model: &'a Model, mut is_read: impl FnMut(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let root = model.code.root();
    let has_c = root.has_any(&[Kind::CCode, Kind::CExpr, Kind::CState]);
    // Unless a model has embedded C, Spin makes a global of C of each number that nothing but prints reads.
    let mut is_outside_state = |decl: Node<'a>| {
        let is_number = !matches!(Type::of(decl), Some(Type::Chan | Type::Structure));
        is_hidden(decl) || (is_number && !has_c && !is_read(decl))
    };
    let clashes = |node: &Node<'a>| {
        let Some(name) = node.name() else { return false };
        let name = model.code.store.symbols.text(name);
        if node.is(Kind::Proctype) {
            // Embedded C reaches the locals of a process through this macro.
            let own_macro = format!("P{name}");
            return lists(MACROS, &own_macro) || lists(GLOBALS, &own_macro);
        }
        let is_macro = lists(MACROS, &name) || is_macro_of_process(model, &name);
        if node.is(Kind::Typedef) {
            return is_macro || lists(STRUCTURES, &name);
        }
        match node.ancestors().nth(1).map(Node::kind) {
            Some(Kind::Model) if is_macro || STATE_FIELDS.contains(&&*name) => true,
            Some(Kind::Model) if STARTING_LOCALS.contains(&&*name) => {
                is_hidden(*node) && starts_a_local(model, *node)
            }
            Some(Kind::Model) => lists(GLOBALS, &name) && is_outside_state(*node),
            Some(Kind::Typedef) => is_macro,
            // Spin puts a number in front of the name of a local in inner braces.
            _ => (is_macro || PROCESS_FIELDS.contains(&&*name)) && node.braces() == node.process(),
        }
    };
    root.subtree_of(&[Kind::Decl, Kind::Typedef, Kind::Proctype]).filter(clashes).collect()
}

/// The names that pan must know by others, sorted. A search may leave out the formula that reads a global,
/// so none counts as read.
pub fn clashing_names(model: &Model) -> Vec<String> {
    let mut names = Vec::from_iter(clashes(model, |_| false).into_iter().map(Node::name_text));
    names.sort();
    names.dedup();
    names
}

pub(super) fn check(linter: &mut Linter<'_>) {
    let model = linter.model;
    let mut read = None;
    for node in
        clashes(model, |decl| read.get_or_insert_with(|| read_variables(model)).contains(&decl.id))
    {
        let name = node.name_text();
        let message = match node.kind() {
            Kind::Proctype => format!(
                "Spin makes the name `P{name}` of this proctype, and `pan.c` has that already"
            ),
            _ => format!(
                "`{name}` is also a name in C or in `pan.c`, so pan may not build, or may go wrong"
            ),
        };
        let finding = warning(Rule::CName, node, message).at_name();
        linter.report(finding.note("rename it for plain Spin; `weave check` takes it as it is"));
    }
}

fn is_macro_of_process(model: &Model, name: &str) -> bool {
    let Some(process) = name.strip_prefix('P') else { return false };
    let code = &model.code;
    let is_proctype = |name| model.names().unit(code, Kind::Proctype, name).is_some();
    process == "init" || code.store.symbols.find(process.as_bytes()).is_some_and(is_proctype)
}

fn is_hidden(decl: Node<'_>) -> bool {
    decl.parent().is_some_and(|declaration| declaration.keyword() == sym::HIDDEN)
}

fn starts_a_local(model: &Model, global: Node<'_>) -> bool {
    let mut nodes = model
        .code
        .root()
        .children()
        .filter(|unit| unit.kind().is_process())
        .flat_map(Node::start_nodes);
    nodes.any(|node| node.is(Kind::Var) && model.definition(node) == Some(global))
}

fn read_variables(model: &Model) -> FxHashSet<NodeId> {
    let is_read = |name: Node<'_>| {
        let user = name.ancestors().find(|outer| !outer.kind().is_expression());
        let is_unread = user.is_some_and(|user| match user.kind() {
            Kind::Printf | Kind::Printm => true,
            Kind::Assign | Kind::Range => {
                user.subject().is_some_and(|target| target.base() == name)
            }
            _ => false,
        });
        !is_unread || name.code.store.origins.is_inline_argument(name.lexemes()[0].origin)
    };
    let names = model.code.root().subtree().filter(|node| node.is(Kind::Var) && is_read(*node));
    names.filter_map(|name| model.definition(name)).map(|decl| decl.id).collect()
}

fn lists(list: &str, name: &str) -> bool {
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
    has_line(list, name) || (stem.len() < name.len() && has_line(list, &format!("{stem}#")))
}

/// A binary search in the text itself, as building a table would take longer than a small weave.
fn has_line(mut lines: &str, wanted: &str) -> bool {
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |at| at + 1);
        let (line, later) = lines[start..].split_once('\n').unwrap_or((&lines[start..], ""));
        lines = match line.trim_end().cmp(wanted) {
            Ordering::Equal => return true,
            Ordering::Less => later,
            Ordering::Greater => &lines[..start],
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::{GLOBALS, MACROS, STRUCTURES, has_line};

    #[test]
    fn each_listed_name_is_found_and_no_other() {
        for list in [MACROS, GLOBALS, STRUCTURES] {
            for name in list.lines() {
                assert!(has_line(list, name), "{name} is out of order");
                assert!(!has_line(list, &format!("{name}~")));
            }
        }
    }
}
