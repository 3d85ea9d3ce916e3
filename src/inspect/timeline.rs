//! The state after each step of a trace.
//!
//! The simulator has the state after each transition. A `d_step` is one transition but several steps, so the
//! states inside it are made from what its steps change.

use std::ops::RangeInclusive;

use super::{Place, Retraced};
use crate::graph::Graph;
use crate::promela::{Kind, Node, sym};
use crate::spin::explore::{Detail, Moment, Script, Simulator, Stage, Told};
use crate::spin::{Outcome, Reason, Verdict};
use crate::trace::{Step, Trace, Transfer};

pub(super) struct Timeline<'a> {
    pub graph: &'a Graph,
    pub stage: &'a Stage<'a>,
    pub simulator: &'a Simulator<'a>,
    pub retraced: &'a Retraced,
    /// None of its steps is omitted.
    pub trace: &'a Trace,
}

/// Goes through the steps of the trace as the simulator goes through the trail.
struct Cursor<'a, 'v> {
    timeline: &'v Timeline<'a>,
    wanted: RangeInclusive<usize>,
    visit: &'v mut dyn FnMut(usize, &Moment),
    /// So many steps lead to `state`.
    done: usize,
    state: Moment,
    /// These are the transitions of the present step of the trail, each by its line with the state after it.
    taken: Vec<(u32, Moment)>,
}

impl Timeline<'_> {
    /// Gives `visit` the state after each of these steps. That after step 0 is the initial one.
    pub fn visit(
        &self,
        wanted: RangeInclusive<usize>,
        visit: &mut dyn FnMut(usize, &Moment),
    ) -> Result<(), Box<Outcome>> {
        let Retraced { trail, places, .. } = self.retraced;
        let orders = self.simulator.orders(trail)?;
        let depth_of = |number: usize| match number.checked_sub(1) {
            Some(index) => places.get(index).or(places.last()).map_or(0, |place| place.depth),
            None => 0,
        };
        let first_depth = depth_of(*wanted.start());
        let start = trail.depths.partition_point(|depth| *depth < first_depth);
        let end = trail.depths.partition_point(|depth| *depth <= depth_of(*wanted.end()));
        let mut script = Script::default();
        script.follow(&orders[..start]).tell_state(Detail::VALUES);
        script.tell_steps(Detail::VALUES).follow(&orders[start..end]);

        let done = places.partition_point(|place| place.depth < first_depth);
        let mut cursor = Cursor {
            timeline: self,
            wanted,
            visit,
            done,
            state: Moment::default(),
            taken: Vec::new(),
        };
        let mut followed = start;
        let has_followed_all = self.simulator.run(&script, &mut |told| match told {
            Told::State(moment) => cursor.start(moment),
            Told::Step(taken, moment) => {
                let is_whole = !self.graph.node(taken.transition).is(Kind::DStep);
                let line = self.graph.transitions[taken.transition].line;
                cursor.taken.extend(is_whole.then(|| (line, moment.clone())));
            }
            Told::Followed(moment) => {
                cursor.finish_depth(trail.depths[followed], moment);
                followed += 1;
            }
            Told::Move => {}
        })?;
        // A trail can end with the step that was tried in vain.
        if !has_followed_all && followed + 1 < orders.len() {
            let message = "the trail of that failure is no run of this model";
            return Err(Outcome::new(Verdict::Error, Reason::Pan, message).into());
        }
        while cursor.done < *cursor.wanted.end() {
            cursor.step(None);
        }
        Ok(())
    }
}

impl Cursor<'_, '_> {
    fn start(&mut self, moment: &Moment) {
        self.state = moment.clone();
        if self.done == 0 && self.wanted.contains(&0) {
            (self.visit)(0, moment);
        }
    }

    fn finish_depth(&mut self, depth: u64, end: &Moment) {
        let taken = std::mem::take(&mut self.taken);
        let mut taken = &taken[..];
        while let Some(&Place { line, ends_depth, .. }) =
            self.timeline.retraced.places.get(self.done).filter(|place| place.depth <= depth)
        {
            let mut known = ends_depth.then_some(end);
            if let Some(position) = taken.iter().position(|(own, _)| *own == line) {
                known = Some(&taken[position].1);
                taken = &taken[position + 1..];
            }
            self.step(known);
        }
        if self.done < self.timeline.trace.steps.len() {
            self.state.clone_from(end);
        }
    }

    /// pan stops before the statement that fails has any effect.
    fn step(&mut self, known: Option<&Moment>) {
        let Timeline { trace, retraced, graph, .. } = *self.timeline;
        let place = retraced.places.get(self.done);
        let line = place.and_then(|place| retraced.listing.line(place.line));
        match (known, line) {
            _ if trace.is_failed(self.done) => {}
            (Some(state), _) => self.state.clone_from(state),
            (None, Some(line)) => {
                self.apply(&trace.steps[self.done], graph.model.code.node(line.node))
            }
            (None, None) => {}
        }
        self.done += 1;
        if self.wanted.contains(&self.done) {
            (self.visit)(self.done, &self.state);
        }
    }

    fn number(&self, text: &str) -> Option<i32> {
        let model = &self.timeline.graph.model;
        let named = || model.mtypes().number(model.code.store.symbols.find(text.as_bytes())?);
        text.parse().ok().or_else(named)
    }

    fn apply(&mut self, step: &Step, statement: Node<'_>) {
        let scene = self.timeline.stage.scene(&self.state, Some(step.pid as usize));
        let mut values = self.state.values.clone();
        for (name, text) in &step.changes {
            let slot = scene.slot_named(name, statement);
            if let Some((slot, value)) = slot.zip(self.number(text)) {
                values[scene.snapshot.offset(slot)] = value;
            }
        }
        let channel = statement.subject().and_then(|channel| scene.value(channel));
        if let Some((transfer, number)) = step.transfer.as_ref().zip(channel)
            && let Some((_, contents)) = scene.snapshot.queue(number)
            && let Some((count, after)) = self.contents_after(transfer, statement, contents)
        {
            let start = scene.snapshot.offset_of_queue(number);
            values[start - 1] = count;
            values.splice(start..start + contents.len(), after);
        }
        self.state.values = values;
        self.state.mover = Some(step.pid);
    }

    /// The number of the messages in a channel after a send or a receive, and all their fields.
    fn contents_after(
        &self,
        transfer: &Transfer,
        statement: Node<'_>,
        contents: &[i32],
    ) -> Option<(i32, Vec<i32>)> {
        let fields = transfer.fields.split(',').map(|field| self.number(field));
        let message = fields.collect::<Option<Vec<_>>>()?;
        let mut messages = Vec::from_iter(contents.chunks(message.len()));
        if !transfer.is_send {
            messages.remove(messages.iter().position(|own| *own == message)?);
        } else if statement.operator() == sym::SORTED_SEND {
            let place = messages.iter().take_while(|own| **own <= &message[..]).count();
            messages.insert(place, &message);
        } else {
            messages.push(&message);
        }
        Some((messages.len() as i32, messages.concat()))
    }
}
