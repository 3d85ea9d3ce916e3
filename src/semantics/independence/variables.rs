//! Who reads and writes each variable.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependence, Watch};
use crate::promela::{Class, Kind, Node, NodeId, words};
use crate::semantics::access::Access;
use crate::semantics::flow::{Flow, Step};
use crate::semantics::population::Population;
use crate::semantics::{Model, Place};

/// Who else than the process itself can notice or disturb its step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum User {
    /// A claim or a `provided` clause, which looks at every state.
    Observer,
    Single(NodeId),
    /// A proctype with several instances.
    Several,
}

pub struct VariableUses<'a> {
    model: &'a Model,
    several: FxHashSet<NodeId>,
    /// The uses of each global, with whether they write.
    globals: FxHashMap<NodeId, FxHashSet<(User, Place, bool)>>,
    /// All variables that some statement assigns to, locals too.
    assigned: FxHashSet<NodeId>,
    /// Those whose embedded C may touch any global.
    opaque: FxHashSet<User>,
    /// These references do not count.
    unused: Rc<FxHashSet<NodeId>>,
}

/// Whether it is embedded C with any other name than the locals of its own process, as in `PP->i`.
/// Such a name may be a macro, a pointer or a function.
fn is_opaque(node: Node<'_>) -> bool {
    if !matches!(node.kind(), Kind::CCode | Kind::CExpr) {
        return false;
    }
    let own = format!("P{}", node.process_name().unwrap_or_default());
    let is_c = |class| matches!(class, Class::CBlock | Class::CGuard);
    node.lexemes().iter().filter(|lexeme| is_c(lexeme.class)).any(|lexeme| {
        let text = node.code.store.symbols.bytes(lexeme.symbol);
        let is_own = |word: std::ops::Range<usize>| {
            let before = text[..word.start].trim_ascii_end().strip_suffix(b"->");
            let is_field =
                before.is_some_and(|before| before.trim_ascii_end().ends_with(own.as_bytes()));
            is_field || text[word.start].is_ascii_digit() || text[word] == *own.as_bytes()
        };
        let mut unary_stars = text.split(|&byte| byte == b'*').rev().skip(1).filter(|before| {
            !before
                .trim_ascii_end()
                .last()
                .is_some_and(|&byte| byte.is_ascii_alphanumeric() || b")]_".contains(&byte))
        });
        !words(text).all(is_own) || unary_stars.next().is_some()
    })
}

impl<'a> VariableUses<'a> {
    pub fn of(
        model: &'a Model,
        flows: &[Flow<'a>],
        population: &Population,
        watch: Watch,
        unused: Rc<FxHashSet<NodeId>>,
    ) -> Self {
        let several = flows
            .iter()
            .map(|flow| flow.process)
            .filter(|process| population.has_several(*process));
        let mut uses = Self {
            model,
            several: several.map(|process| process.id).collect(),
            globals: FxHashMap::default(),
            assigned: FxHashSet::default(),
            opaque: FxHashSet::default(),
            unused,
        };
        for unit in model.code.root().children().filter(|unit| watch.includes(*unit)) {
            let is_claim = !unit.kind().is_runnable();
            let Some(observer) = Some(unit).filter(|_| is_claim).or(unit.child(Kind::Provided))
            else {
                continue;
            };
            let writes = Vec::from_iter(observer.subtree().flat_map(Node::writes));
            uses.add(User::Observer, model.accesses(observer.subtree(), &writes), false);
            if observer.subtree().any(is_opaque) {
                uses.opaque.insert(User::Observer);
            }
        }
        for flow in flows.iter().filter(|flow| flow.process.kind().is_runnable()) {
            let user = uses.user(flow.process);
            for (id, &step) in flow.steps.iter().enumerate() {
                let is_alone = population.is_alone(flow.process, id);
                uses.add(user, uses.accesses(step), is_alone);
                if !is_alone && step.nodes().any(is_opaque) {
                    uses.opaque.insert(user);
                }
            }
        }
        uses
    }

    fn user(&self, process: Node<'_>) -> User {
        if self.several.contains(&process.id) { User::Several } else { User::Single(process.id) }
    }

    fn add(&mut self, user: User, accesses: Vec<Access<'a>>, is_alone: bool) {
        for Access { decl, place, is_write } in accesses {
            if is_write {
                self.assigned.insert(decl.id);
            }
            if decl.is_global() && !is_alone {
                self.globals.entry(decl.id).or_default().insert((user, place, is_write));
            }
        }
    }

    /// A `run` also evaluates the first declarations of the new process, where `_pid` is that one's.
    fn accesses(&self, step: Step<'a>) -> Vec<Access<'a>> {
        let used = step.nodes().filter(|node| !self.unused.contains(&node.id));
        let mut accesses = self.model.accesses(used, &step.writes());
        let runs = step.nodes().filter(|node| node.is(Kind::Run));
        for child in runs.filter_map(|run| self.model.proctype_of(run)) {
            let of_child = self.model.accesses(child.start_nodes(), &[]).into_iter();
            accesses
                .extend(of_child.map(|access| Access { place: access.place.whole(), ..access }));
        }
        accesses
    }

    pub fn is_unshared(&self, decl: Node<'a>) -> bool {
        let uses = || self.globals.get(&decl.id).into_iter().flatten();
        let first_user = uses().next().map(|(user, ..)| *user);
        let is_constant = uses().all(|(user, _, is_write)| !is_write && *user != User::Observer);
        let is_private =
            uses().all(|(user, ..)| matches!(user, User::Single(_)) && Some(*user) == first_user);
        self.opaque.is_empty() && (is_constant || is_private)
    }

    /// Whether a reference always names the same place and finds the same value there.
    pub fn is_fixed(&self, reference: Node<'a>) -> bool {
        let mut variables =
            reference.references().filter_map(|inner| self.model.variable_of(inner));
        variables.all(|decl| !self.assigned.contains(&decl.id))
    }

    pub fn conflict(
        &self,
        process: Node<'a>,
        step: Step<'a>,
        is_alone: bool,
    ) -> Option<Dependence> {
        if step.nodes().any(is_opaque) {
            return Some(Dependence::EmbeddedC);
        }
        let own = self.user(process);
        let is_other = |user: User| {
            user == User::Observer || (!is_alone && (user != own || own == User::Several))
        };
        let clashes = |access: &Access<'a>| {
            let mut uses = self.globals.get(&access.decl.id).into_iter().flatten();
            let is_used = uses.any(|(user, place, is_write)| {
                is_other(*user)
                    && (access.is_write || *is_write)
                    && access.place.may_overlap_across_processes(place)
            });
            // Embedded C hardly assigns to a channel, whose value is a number of pan's own.
            let is_channel = access.decl.child(Kind::Channel).is_some();
            is_used || (!is_channel && self.opaque.iter().any(|user| is_other(*user)))
        };
        let shared = self
            .accesses(step)
            .into_iter()
            .filter(|access| access.decl.is_global())
            .find(clashes)?;
        Some(Dependence::Variable(shared.decl.name_text()))
    }
}
