//! The value of a Promela expression in one state, and the variables that it rests on.

use std::cell::{OnceCell, RefCell};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Automaton, Layout, Moment, Readiness, Slot, Snapshot, Speller, Transition};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::flow::Flow;
use crate::semantics::{Model, Place};
use crate::spin::pairing;

type PlacesByName<'a> = FxHashMap<&'a str, Vec<usize>>;

/// What all states of one model share.
pub struct Stage<'a> {
    pub speller: Speller<'a>,
    automata: &'a [Automaton],
    transitions: &'a [Transition],
    /// This has the places of the variables of each name, by their proctype.
    places: RefCell<FxHashMap<Option<usize>, PlacesByName<'a>>>,
    /// This has the points at which `P@L` is true, by the label.
    labelled: OnceCell<FxHashMap<NodeId, Vec<u32>>>,
}

/// One state as one process sees it, or as a claim does.
pub struct Scene<'s, 'a> {
    stage: &'s Stage<'a>,
    moment: &'s Moment,
    pub snapshot: Snapshot<'s>,
    pid: Option<usize>,
}

impl<'a> Stage<'a> {
    pub fn new(
        model: &'a Model,
        layout: &'a Layout,
        automata: &'a [Automaton],
        transitions: &'a [Transition],
    ) -> Self {
        let speller = Speller::new(model, layout);
        Self {
            speller,
            automata,
            transitions,
            places: RefCell::default(),
            labelled: OnceCell::new(),
        }
    }

    pub fn scene<'s>(&'s self, moment: &'s Moment, pid: Option<usize>) -> Scene<'s, 'a> {
        let snapshot = self.speller.layout.snapshot(&moment.values).unwrap_or_default();
        Scene { stage: self, moment, snapshot, pid }
    }

    /// The place of a scalar such as `a[1].f` among the globals or the locals of a proctype. `earlier`
    /// variables of the same name come before it.
    fn place(&self, proctype: Option<usize>, name: &str, earlier: usize) -> Option<usize> {
        let mut places = self.places.borrow_mut();
        let by_name = places.entry(proctype).or_insert_with(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (place, variable) in self.speller.variables(proctype).iter().enumerate() {
                by_name.entry(variable.name.as_str()).or_default().push(place);
            }
            by_name
        });
        by_name.get(name)?.get(earlier).copied()
    }

    fn proctype_named(&self, name: &str) -> Option<usize> {
        self.speller.layout.proctypes.iter().position(|own| own == name)
    }

    /// A process whose graph is not pan's has no labels here.
    fn labelled_points(&self) -> FxHashMap<NodeId, Vec<u32>> {
        let Self { automata, transitions, .. } = self;
        let mut labelled = FxHashMap::<_, Vec<_>>::default();
        for flow in Flow::all(self.speller.model) {
            let name = flow.process.process_name().unwrap_or_default();
            let Some(proctype) = self.proctype_named(&name) else { continue };
            let own = &transitions[automata[proctype].transitions.clone()];
            let Ok(states) = pairing::states_of(&flow, own, &|_, _| true) else { continue };
            for (point, state) in flow.points.iter().zip(states) {
                for label in &point.labels {
                    labelled.entry(label.id).or_default().push(state);
                }
            }
        }
        labelled
    }
}

impl Scene<'_, '_> {
    fn model(&self) -> &Model {
        self.stage.speller.model
    }

    /// There is none after a bad index, and none for `timeout`, `np_`, `run` or embedded C.
    pub fn value(&self, expression: Node<'_>) -> Option<i32> {
        expression.evaluate(&|leaf| self.leaf(leaf))
    }

    /// The same in words: a channel as its messages, and an `mtype` by its name.
    pub fn text(&self, expression: Node<'_>) -> Option<String> {
        let value = self.value(expression)?;
        Some(match self.slot(expression.without_parentheses()) {
            Some(slot) => self.stage.speller.text(&self.snapshot, slot, value),
            None => value.to_string(),
        })
    }

    fn leaf(&self, leaf: Node<'_>) -> Option<i32> {
        match (leaf.kind(), leaf.keyword()) {
            (Kind::Const, name) => self.model().mtypes().number(name),
            (Kind::Var, sym::OWN_PID) => self.pid.map(|pid| pid as i32),
            (Kind::Var, sym::PROCESS_COUNT) => {
                Some(self.snapshot.processes.len() as i32 + i32::from(self.moment.has_claim))
            }
            (Kind::Var, sym::LAST_PID) => Some(self.moment.mover.unwrap_or(0).cast_signed()),
            (Kind::Eval, _) => self.value(leaf.subject()?),
            (Kind::Function, _) => self.function(leaf),
            (Kind::Poll, _) => self.poll(leaf).map(i32::from),
            (Kind::Remote, _) if leaf.operator() == sym::AT => self.is_at(leaf).map(i32::from),
            _ => self.snapshot.value(self.slot(leaf)?),
        }
    }

    fn place(&self, reference: Node<'_>) -> String {
        Place::evaluated(reference, &|leaf| self.leaf(leaf)).to_string()
    }

    fn slot(&self, reference: Node<'_>) -> Option<Slot> {
        if reference.is(Kind::Remote) {
            let (pid, proctype) = self.remote_process(reference)?;
            let mut name = reference.name_text();
            if let Some(index) = reference.operands().nth(1) {
                name += &format!("[{}]", self.value(index)?);
            }
            return Some((Some((pid, proctype)), self.stage.place(Some(proctype), &name, 0)?));
        }
        if !reference.kind().is_reference() {
            return None;
        }
        let name = self.place(reference);
        let local = || {
            let pid = self.pid?;
            let proctype = self.snapshot.processes.get(pid)?.proctype;
            let place =
                self.stage.place(Some(proctype), &name, self.earlier_namesakes(reference)?)?;
            Some((Some((pid, proctype)), place))
        };
        local().or_else(|| Some((None, self.stage.place(None, &name, 0)?)))
    }

    /// It is `None` for a global. A name that is not in the model's own text means the first such local.
    fn earlier_namesakes(&self, reference: Node<'_>) -> Option<usize> {
        let model = self.model();
        if !std::ptr::eq(reference.code, &model.code) {
            return Some(0);
        }
        let decl = model.variable_of(model.code.node(reference.id))?;
        model.names().members(decl.process()?, decl.name()?).position(|other| other == decl)
    }

    /// The scalar that a step of this process at `statement` knows by this name.
    pub fn slot_named(&self, name: &str, statement: Node<'_>) -> Option<Slot> {
        let model = self.model();
        let statement = model.code.node(statement.id);
        let word = model.code.store.symbols.find(name.split(['[', '.']).next()?.as_bytes())?;
        let decl = model.names().variable(word, statement, statement.range().end)?;
        let Some(process) = decl.process() else {
            return Some((None, self.stage.place(None, name, 0)?));
        };
        let earlier = model.names().members(process, word).position(|other| other == decl)?;
        let proctype = self.snapshot.processes.get(self.pid?)?.proctype;
        Some((Some((self.pid?, proctype)), self.stage.place(Some(proctype), name, earlier)?))
    }

    /// The pid and the proctype that `P[1]@L` names. Without a pid, it is the first of its kind.
    fn remote_process(&self, remote: Node<'_>) -> Option<(usize, usize)> {
        let process = remote.subject()?;
        let proctype = self.stage.proctype_named(&process.base().name_text())?;
        let pid = match process.operands().nth(1) {
            Some(index) => usize::try_from(self.value(index)?).ok()?,
            None => {
                self.snapshot.processes.iter().take_while(|own| own.proctype != proctype).count()
            }
        };
        Some((pid, proctype))
    }

    fn is_at(&self, remote: Node<'_>) -> Option<bool> {
        let (pid, proctype) = self.remote_process(remote)?;
        let owner = self.stage.speller.owner(Some(proctype))?;
        let label = self.model().names().labels(owner, remote.name()?).next()?;
        let points =
            self.stage.labelled.get_or_init(|| self.stage.labelled_points()).get(&label.id)?;
        let process = self.snapshot.processes.get(pid);
        Some(process.is_some_and(|own| own.proctype == proctype && points.contains(&own.point)))
    }

    /// The messages in a channel, and how many it has room for.
    fn channel(&self, reference: Node<'_>) -> Option<(Vec<&[i32]>, usize)> {
        let layout = self.stage.speller.layout;
        let (kind, contents) = self.snapshot.queue(self.value(reference)?)?;
        let messages = contents.chunks(layout.queues.get(&kind)?.len()).collect();
        Some((messages, *layout.capacities.get(&kind)?))
    }

    fn function(&self, call: Node<'_>) -> Option<i32> {
        let argument = call.subject()?;
        let pid = || usize::try_from(self.value(argument)?).ok();
        match call.keyword() {
            sym::ENABLED if self.moment.readiness.is_empty() => return None,
            sym::ENABLED => {
                let readiness = self.moment.readiness.get(pid()?);
                return Some(
                    matches!(readiness, Some(Readiness::CanMove | Readiness::Outranked)).into(),
                );
            }
            sym::PC_VALUE => return Some(self.snapshot.processes.get(pid()?)?.point.cast_signed()),
            sym::GET_PRIORITY => return None,
            _ => {}
        }
        let (messages, capacity) = self.channel(argument)?;
        let is_full = messages.len() == capacity.max(1);
        Some(match call.keyword() {
            sym::EMPTY => messages.is_empty().into(),
            sym::NEMPTY => (!messages.is_empty()).into(),
            sym::FULL => is_full.into(),
            sym::NFULL => (!is_full).into(),
            _ => messages.len() as i32,
        })
    }

    fn poll(&self, poll: Node<'_>) -> Option<bool> {
        let (mut messages, _) = self.channel(poll.subject()?)?;
        let mut wanted = Vec::new();
        for field in poll.operands().skip(1) {
            wanted.push(if field.kind().is_reference() { None } else { Some(self.value(field)?) });
        }
        // A structure stands for several fields, so the others would be out of step.
        if messages.first().is_some_and(|first| first.len() != wanted.len()) {
            return None;
        }
        if poll.operator() != sym::RANDOM_RECEIVE {
            messages.truncate(1);
        }
        let fits = |(wanted, own): (&Option<i32>, &i32)| wanted.is_none_or(|wanted| wanted == *own);
        Some(messages.iter().any(|message| wanted.iter().zip(*message).all(fits)))
    }

    /// Each variable and channel that decides a guard or an expression, with its value in words.
    pub fn readings(&self, node: Node<'_>) -> Vec<(String, String)> {
        let mut readings = IndexMap::new();
        self.collect_readings(node, &mut readings);
        readings.into_iter().collect()
    }

    fn collect_readings(&self, node: Node<'_>, readings: &mut IndexMap<String, String>) {
        if (node.is_whole_reference() || node.is(Kind::Remote))
            && let Some(slot) = self.slot(node)
            && let Some(value) = self.snapshot.value(slot)
        {
            let speller = &self.stage.speller;
            let name = if node.is(Kind::Remote) { speller.name(slot) } else { self.place(node) };
            let remark = if speller.is_channel(slot) { self.channel_remark(node) } else { "" };
            readings.insert(name, speller.text(&self.snapshot, slot, value) + remark);
        }
        for (index, operand) in node.operands().enumerate() {
            let is_read = match node.kind() {
                Kind::Send => index == 0,
                Kind::Receive | Kind::Poll => index == 0 || operand.is(Kind::Eval),
                _ => true,
            };
            if is_read {
                self.collect_readings(operand, readings);
            }
        }
    }

    fn channel_remark(&self, reference: Node<'_>) -> &'static str {
        match self.channel(reference) {
            Some((_, 0)) => " (rendezvous)",
            Some((messages, capacity)) if messages.len() == capacity => " (full)",
            _ => "",
        }
    }
}
