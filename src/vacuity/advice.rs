//! The doubts about what the aspects have woven: advice that never runs, and assertions that no run reaches.

use indexmap::IndexMap;

use super::{Warning, Woven, statement_at};
use crate::aspect::{MeantToRun, ModuleId, WarningKind};
use crate::promela::{Kind, Node};
use crate::source::{Span, counted};
use crate::trace::{Author, Line, Statement};

pub(super) const UNREACHED: &str = "this assertion is never reached";

/// The warning is due if none of the lines runs.
type Doubt = (Vec<u32>, Warning);

/// An `assert(false)` that is never reached has done its job.
fn is_trap(node: Node<'_>) -> bool {
    node.is(Kind::Assert) && node.subject().and_then(Node::constant_value) == Some(0)
}

/// What the statements of one item are like, over all its copies.
#[derive(Default)]
struct Code {
    lines: Vec<u32>,
    has_assertion: bool,
    /// It fails whenever it runs.
    is_trap: bool,
}

struct Items<'a> {
    woven: Woven<'a>,
    /// They are in the order of their code.
    sorted: Vec<&'a MeantToRun>,
}

impl<'a> Items<'a> {
    fn new(woven: Woven<'a>) -> Self {
        let mut sorted = Vec::from_iter(&woven.aspects.meant_to_run);
        sorted.sort_by_key(|item| item.code);
        Self { woven, sorted }
    }

    fn at(&self, span: Span) -> Option<&'a MeantToRun> {
        let span = self.woven.sources().visible(span);
        let after = self.sorted.partition_point(|item| item.code.start <= span.start);
        self.sorted[..after].last().copied().filter(|item| span.start < item.code.end)
    }

    /// A statement of an inline belongs to the item that declares it, and to the one that calls it.
    fn of(&self, node: Node<'_>) -> Vec<&'a MeantToRun> {
        node.spans().filter_map(|span| self.at(span)).collect()
    }

    /// Whether `item` has put `node` into an option of its own.
    fn has_choice_around(&self, item: &MeantToRun, node: Node<'_>) -> bool {
        let mut options = node.ancestors().filter(|outer| outer.is(Kind::Option));
        options.any(|option| self.of(option).iter().any(|own| own.code == item.code))
    }

    /// The user cannot open the library, so a warning about that stands at the user's `import`.
    fn users_import(&self, module: ModuleId) -> Option<Statement> {
        let modules = &self.woven.aspects.modules;
        let import = modules.users_import(module).filter(|_| modules.is_built_in(module))?;
        Some(statement_at(self.woven.sources(), import))
    }

    fn warning(&self, item: &MeantToRun) -> Warning {
        let own = || statement_at(self.woven.sources(), item.head);
        let place = self.users_import(item.module).unwrap_or_else(own);
        let message = item.otherwise.as_deref().unwrap_or("this advice never runs");
        Warning::new(WarningKind::UnusedAdvice, message.into(), place)
    }

    fn assertion_warning(&self, line: &Line, node: Node<'_>, near: Option<&Line>) -> Warning {
        let module = self.woven.aspects.modules.at(self.woven.sources(), node.span());
        let (message, place) = match module.and_then(|module| self.users_import(module)) {
            Some(import) => ("an assertion of this import is never reached", import),
            None => (UNREACHED, line.statement.clone()),
        };
        let near = near.map(|line| line.statement.clone());
        Warning { near, ..Warning::new(WarningKind::UnreachedAssertion, message.into(), place) }
    }
}

/// The warning of the `otherwise` of the item that has woven `node`.
pub(super) fn otherwise_of(woven: Woven<'_>, node: Node<'_>) -> Option<Warning> {
    let items = Items::new(woven);
    let item = items.of(node).into_iter().find(|item| item.otherwise.is_some())?;
    Some(items.warning(item))
}

pub(super) fn doubts(woven: Woven<'_>) -> Vec<Doubt> {
    if woven.listing.lines.iter().all(|line| line.author != Author::Advice) {
        return Vec::new();
    }
    let items = Items::new(woven);
    // The items of one file that have the same `otherwise` count as one.
    let mut by_item = IndexMap::<_, (&MeantToRun, Code)>::new();
    let mut assertions = Vec::new();
    let mut last_of_model = None;
    let mut statements = Vec::from_iter(woven.statements());
    statements.sort_by_key(|(_, _, node)| node.id);
    for (number, line, node) in statements {
        if line.author == Author::Model {
            last_of_model = Some(line);
        }
        if line.author != Author::Advice {
            continue;
        }
        let owners = items.of(node);
        let is_check = node.is(Kind::Assert) && !is_trap(node);
        if is_check && owners.iter().all(|item| item.otherwise.is_none()) {
            assertions.push((vec![number], items.assertion_warning(line, node, last_of_model)));
        }
        for item in owners {
            let apart = item.otherwise.is_none().then_some(item.code);
            let key = (item.module, &item.otherwise, apart);
            let (_, code) = by_item.entry(key).or_insert_with(|| (item, Code::default()));
            code.lines.push(number);
            code.has_assertion |= is_check;
            code.is_trap |= is_trap(node) && !items.has_choice_around(item, node);
        }
    }

    let mut doubts = Vec::new();
    for (item, code) in by_item.into_values() {
        // An assertion gets a warning of its own.
        if item.otherwise.is_some() || !(code.has_assertion || code.is_trap) {
            doubts.push((code.lines, items.warning(item)));
        }
    }
    doubts.extend(if woven.is_listed { for_all_copies(assertions) } else { assertions });
    doubts
}

/// A generated case seldom reaches each copy of an assertion, so there it is enough if it reaches one.
fn for_all_copies(assertions: Vec<Doubt>) -> Vec<Doubt> {
    let mut by_place = IndexMap::<Statement, Doubt>::new();
    for (lines, warning) in assertions {
        let place = Statement { text: String::new(), ..warning.place.clone() };
        by_place
            .entry(place)
            .or_insert((Vec::new(), Warning { near: None, ..warning }))
            .0
            .extend(lines);
    }
    by_place.into_values().collect()
}

/// The copies of one assertion share a warning, which counts them.
pub(super) fn joined<'w>(due: impl Iterator<Item = &'w Warning>) -> Vec<Warning> {
    let mut by_place = IndexMap::<_, Vec<&Warning>>::new();
    for warning in due {
        let Statement { file, line, .. } = &warning.place;
        by_place.entry((file, line, &warning.message)).or_default().push(warning);
    }
    by_place.sort_keys();
    let mut warnings = Vec::new();
    for copies in by_place.into_values() {
        let mut warning = copies[0].clone();
        if warning.kind == WarningKind::UnreachedAssertion {
            warning.message += &match (&warning.near, copies.len()) {
                (None, _) => ", so it checks nothing".into(),
                (_, 1) => " in one place, so it checks nothing there".into(),
                (_, count) => {
                    format!(" in {}, so it checks nothing there", counted(count, "place"))
                }
            };
        }
        warnings.push(warning);
    }
    warnings
}

/// The lines of the statements that the library or the weaver has written, in order.
pub(super) fn library_lines(woven: Woven<'_>) -> Vec<u32> {
    let is_users = |line: &Line| match line.author {
        Author::Model => true,
        Author::Advice => !woven.is_of_library(woven.model.code.node(line.node)),
        Author::Weaver => false,
    };
    woven.listing.numbered().filter(|(_, line)| !is_users(line)).map(|(number, _)| number).collect()
}
