//! Searches the composed graph, confirms a path on the uncut steps, and keeps more variables if it is spurious.

use rustc_hash::FxHashSet;

use super::compose::{Composed, State};
use super::partial::{Fault, Row};
use super::space::{Gap, Move};
use super::system::{Process, Scalars};
use super::{Answer, Invariant, Rules, System, Table, Verdict};
use crate::cancel::Cancel;
use crate::promela::{Kind, Node};
use crate::semantics::{LabelKind, first_statement};

pub struct Keeping {
    /// Those of the invariant too.
    pub scalars: Scalars,
    pub is_fixed: bool,
    /// Whether each path of the composed graph must be real, as blame needs.
    pub is_exact: bool,
}

struct Searcher<'a> {
    system: &'a System<'a>,
    tables: &'a [Table],
    invariant: &'a Invariant,
    rules: &'a Rules,
    limit: usize,
    cancel: &'a Cancel,
}

/// An answer, and the variables that may lead to a better one.
type Round = (Answer, Scalars);

/// Past such a state, nothing is known of the invariant.
fn gap((_, fault): &State) -> Option<Gap> {
    match fault.as_ref()? {
        (_, Fault::Range(..)) => Some(Gap::Range),
        (_, Fault::Blocks) => Some(Gap::Blocking),
        (_, Fault::Assertion(_)) => None,
    }
}

impl System<'_> {
    /// What decides whether an option is enabled. For `else`, that is all the others.
    fn guard_reads(&self, process: &Process<'_>, option: Node<'_>) -> Scalars {
        match first_statement(option) {
            guard if guard.is(Kind::Else) => process
                .options
                .iter()
                .filter(|other| !first_statement(**other).is(Kind::Else))
                .flat_map(|other| self.guard_reads(process, *other))
                .collect(),
            guard => self.used_in(process, guard),
        }
    }

    fn all_guards_read(&self) -> Scalars {
        self.processes
            .iter()
            .flat_map(|process| {
                process.options.iter().flat_map(|option| self.guard_reads(process, *option))
            })
            .collect()
    }

    /// Adds all that a condition reads, and all that flows into what is kept.
    fn close(&self, kept: &mut Scalars) {
        let statements = self.processes.iter().flat_map(|process| {
            let is_simple = |node: &Node<'_>| {
                node.is(Kind::Range)
                    || node.kind().is_step()
                        && !node.kind().is_scoped()
                        && !matches!(node.kind(), Kind::Call | Kind::Printf)
            };
            process.the_loop.subtree().filter(is_simple).map(move |node| (process, node))
        });
        // An assignment matters once its target is kept, or at once if that is a variable of its option.
        let flows = Vec::from_iter(statements.map(|(process, node)| {
            let target = node.references().next().filter(|_| node.is(Kind::Assign));
            (
                target.map(|target| self.meant_by(process, target)).unwrap_or_default(),
                self.used_in(process, node),
            )
        }));
        let matters = |kept: &Scalars, (targets, used): &&(Scalars, Scalars)| {
            (targets.is_empty() || !targets.is_disjoint(kept)) && !used.is_subset(kept)
        };
        while let Some((_, used)) = flows.iter().find(|flow| matters(kept, flow)) {
            kept.extend(used);
        }
    }
}

impl Searcher<'_> {
    fn rows<'t>(&'t self, process: usize, state: &[i32]) -> &'t [Row] {
        let table = &self.tables[process];
        let scalars = &self.system.processes[process].scalars;
        table
            .number(scalars.iter().map(|scalar| state[*scalar]))
            .map_or(&[], |valuation| table.from(valuation))
    }

    /// The whole states that fit the end of a path. The error is the step at which none is left.
    fn confirm(
        &self,
        composed: &Composed,
        kept: &[usize],
        path: &[Move],
    ) -> Result<FxHashSet<Vec<i32>>, usize> {
        let mut fitting = FxHashSet::from_iter([Vec::from_iter(
            self.system.scalars.iter().map(|scalar| scalar.initial),
        )]);
        for (step, (action, to)) in path.iter().enumerate() {
            let ((process, way), (values, fault)) =
                (composed.sources[*action], &composed.states[*to]);
            let successors = fitting.iter().flat_map(|state| {
                let is_meant = move |Row(_, own, _, own_fault): &&Row| {
                    *own as usize == way
                        && own_fault.as_deref() == fault.as_ref().map(|(_, fault)| fault)
                };
                self.rows(process, state).iter().filter(is_meant).map(move |Row(_, _, after, _)| {
                    let mut state = state.clone();
                    let scalars = &self.system.processes[process].scalars;
                    scalars
                        .iter()
                        .zip(self.tables[process].values(*after))
                        .for_each(|(scalar, value)| state[*scalar] = value);
                    state
                })
            });
            // Any part of the set that gets through confirms the path.
            fitting = successors
                .filter(|state| kept.iter().map(|scalar| &state[*scalar]).eq(values))
                .take(self.limit)
                .collect();
            if fitting.is_empty() || self.cancel.is_cancelled() {
                return Err(step);
            }
        }
        Ok(fitting)
    }

    /// The dropped variables that let this action seem possible.
    fn culprits(&self, composed: &Composed, action: usize, kept: &Scalars) -> Scalars {
        let (process, way) = composed.sources[action];
        let (option, _) = self.tables[process].ways[way];
        let system = self.system;
        let process = &self.system.processes[process];
        let option = process.options[option];
        let suspects = [
            system.guard_reads(process, option),
            system.used_in(process, option),
            process.scalars.clone(),
        ];
        suspects
            .iter()
            .map(|scalars| scalars - kept)
            .find(|dropped| !dropped.is_empty())
            .unwrap_or_default()
    }

    fn fault_text(&self, (values, fault): &State, kept: &[usize]) -> String {
        match fault {
            Some((_, Fault::Assertion(text))) => text.clone(),
            Some((process, Fault::Range(place, value))) => {
                let scalar = self.system.processes[*process].scalars.iter().nth(*place);
                let scalar = &self.system.scalars[scalar.copied().unwrap_or_default()];
                let change = match scalar.queue {
                    Some(_) => "gets a message".into(),
                    None => format!("becomes {value},"),
                };
                format!("`{}` {change} outside its range; widen its `--range`", scalar.name)
            }
            Some((_, Fault::Blocks)) => "an option blocks after its guard".into(),
            None => {
                let places = self.system.places(kept);
                let symbols = &self.system.symbols;
                self.invariant.breach(&places, symbols, values).unwrap_or_default().into()
            }
        }
    }

    /// The verdict, its words, its path, and what else to keep.
    fn judge(&self, composed: &Composed, kept: &Scalars) -> (Verdict, String, Vec<Move>, Scalars) {
        let space = &composed.space;
        let order = Vec::from_iter(kept.iter().copied());
        let system = self.system;
        let bad = (0..space.is_bad.len()).filter(|state| space.is_bad[*state]);
        let is_in_gap = |state: &usize| gap(&composed.states[*state]).is_some();
        if let Some(state) = bad.min_by_key(is_in_gap) {
            let path = space.path(state);
            let text = self.fault_text(&composed.states[state], &order);
            return match self.confirm(composed, &order, &path) {
                Ok(_) if is_in_gap(&state) => (Verdict::Unknown, text, path, Scalars::new()),
                Ok(_) => (Verdict::Fails, text, path, Scalars::new()),
                Err(step) => {
                    let culprits = self.culprits(composed, path[step].0, kept);
                    let name = &space.actions[path[step].0].name;
                    let names = system.names(&culprits).join(", ");
                    (
                        Verdict::Unknown,
                        format!(
                            "the path is spurious at step {}, `{name}`; keep {names}",
                            step + 1
                        ),
                        path,
                        culprits,
                    )
                }
            };
        }
        if !space.is_whole {
            let text = format!("the composed graph passes the limit of {} states", self.limit);
            return (Verdict::Unknown, text, Vec::new(), Scalars::new());
        }
        let is_end = |process: &Process<'_>| {
            process.the_loop.labels().any(|label| label.label_kind() == Some(LabelKind::End))
        };
        let stuck = (0..space.moves.len())
            .filter(|state| composed.may_be_stuck(*state) && !system.processes.iter().all(is_end));
        let Some(state) = stuck.min_by_key(|state| !space.moves[*state].is_empty()) else {
            return (Verdict::Holds, String::new(), Vec::new(), Scalars::new());
        };
        let is_stuck = |state: &Vec<i32>| {
            (0..self.tables.len()).all(|process| self.rows(process, state).is_empty())
        };
        let path = space.path(state);
        let culprits = match self.confirm(composed, &order, &path) {
            Ok(states) if states.iter().any(is_stuck) => {
                return (Verdict::Deadlock, "no process can move".into(), path, Scalars::new());
            }
            Ok(_) => &system.all_guards_read() - kept,
            Err(step) => self.culprits(composed, path[step].0, kept),
        };
        (Verdict::Holds, String::new(), Vec::new(), culprits)
    }

    fn round(&self, kept: &Scalars, is_exact: bool) -> Round {
        let order = Vec::from_iter(kept.iter().copied());
        let composed = Composed::new(
            self.system,
            self.tables,
            &order,
            self.invariant,
            self.rules,
            self.limit,
            self.cancel,
        );
        let (verdict, message, path, mut more) = self.judge(&composed, kept);
        for &(action, to) in composed.space.moves.iter().flatten().filter(|_| is_exact) {
            more.extend(
                composed.states[to].1.iter().flat_map(|_| self.culprits(&composed, action, kept)),
            );
        }
        let values = |state: usize| {
            let scalars = order.iter().map(|scalar| &self.system.scalars[*scalar]);
            scalars
                .zip(&composed.states[state].0)
                .map(|(scalar, value)| (scalar.name.clone(), scalar.spell(*value)))
                .collect()
        };
        let values = [0].into_iter().chain(path.iter().map(|(_, to)| *to)).map(values).collect();
        let is_deadlock_free = match verdict {
            Verdict::Holds => more.is_empty().then_some(true),
            _ => (verdict == Verdict::Deadlock).then_some(false),
        };
        let kept = self.system.names(kept);
        let projected = composed.sizes();
        (
            Answer {
                path,
                values,
                is_deadlock_free,
                kept,
                projected,
                gap: composed.states.iter().filter_map(gap).max(),
                ..Answer::new(verdict, message, composed.space)
            },
            more,
        )
    }
}

pub fn search(
    system: &System<'_>,
    tables: &[Table],
    invariant: &Invariant,
    rules: &Rules,
    keeping: Keeping,
    limit: usize,
    cancel: &Cancel,
) -> Answer {
    let searcher = Searcher { system, tables, invariant, rules, limit, cancel };
    let Keeping { scalars: mut kept, is_fixed, is_exact } = keeping;
    let mut notes = Vec::new();
    let mut proved = None;
    loop {
        if is_exact {
            system.close(&mut kept);
        }
        let (answer, more) = searcher.round(&kept, is_exact);
        let names = system.names(&more).join(", ");
        if more.is_empty()
            || cancel.is_cancelled()
            || is_fixed && !is_exact
            || !answer.space.is_whole && answer.verdict != Verdict::Unknown
        {
            // The invariant stays proved even if the search for a deadlock has grown too large.
            let mut answer =
                proved.filter(|_| answer.verdict == Verdict::Unknown).unwrap_or(answer);
            notes.extend(
                (answer.verdict == Verdict::Holds && answer.is_deadlock_free.is_none()).then(
                    || "a deadlock is not ruled out, as a guard reads a dropped variable".into(),
                ),
            );
            answer.notes = notes;
            return answer;
        }
        notes.push(match answer.verdict {
            Verdict::Unknown => format!("a path was spurious, so {names} had to be kept"),
            _ => format!("to tell what is real, {names} had to be kept"),
        });
        proved = Some(answer).filter(|answer| answer.verdict == Verdict::Holds).or(proved);
        kept.extend(more);
    }
}
