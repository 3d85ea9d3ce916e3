//! Ends a replay where pan has stopped, which is not always where Spin has.

use super::{Ending, Overrun, Reader};
use crate::promela::Kind;
use crate::semantics::Type;
use crate::spin::replay::probes::line_of;
use crate::spin::replay::{Action, Replay, frames};
use crate::trace::Form;

impl Reader<'_> {
    /// It is `None` if Spin did not get to the end.
    pub fn finish(mut self) -> Option<Replay> {
        let expects_failure = matches!(self.ending, Ending::BadIndex | Ending::InClaim);
        if !(self.has_ended || self.has_given_up && expects_failure) {
            return None;
        }
        if self.ending == Ending::Assertion && self.overrun.is_none() {
            self.blame_only_assertion();
        }
        // A claim has printed this, and its steps are not shown.
        if let Some(last) = self.replay.actions.back_mut() {
            last.output += &String::from_utf8_lossy(&self.output);
        }
        let overrun = self.overrun.take();
        self.settle_values(overrun.as_ref());
        self.name_channels();
        if let Some(Overrun { failure, actions, .. }) = overrun {
            self.fail_at(actions);
            self.replay.bad_index = failure.bad_index;
            self.replay.operands = failure.operands;
        } else if let Some(failure) = self.failure.take().filter(|_| expects_failure) {
            self.replay.failed_line = failure.line;
            self.replay.bad_index = failure.bad_index;
        } else {
            self.blame_rest_of_d_step();
        }
        if let Some(prints) = &mut self.replay.prints {
            prints.extend(self.replay.actions.iter().map(|action| action.output.as_str()));
        }
        Some(self.replay)
    }

    /// Where pan fails in a `d_step`, Spin has shown that up to the statement that it cannot execute.
    fn blame_rest_of_d_step(&mut self) {
        let Ending::On { depth, line } = self.ending else { return };
        let is_d_step = self.probed.statement(line).is_some_and(|node| node.is(Kind::DStep));
        let mut shown = self.replay.actions.iter().rev().take(self.actions_at_depth);
        if is_d_step
            && self.depth == Some(depth)
            && let Some(last) = shown.find(|action| !matches!(action.form, Form::Join | Form::Exit))
            && let Some(node) = self.probed.statement(last.line)
            && let Some(next) = frames::next_in_d_step(self.probed.model, node, last.form)
        {
            let Action { pid, process, .. } = last.clone();
            self.replay.add_failed(pid, &process, line_of(next));
        }
    }

    /// Ends the replay at the action that this many others follow.
    fn fail_at(&mut self, later: usize) {
        let actions = &mut self.replay.actions;
        actions.truncate(actions.len().saturating_sub(later));
        self.replay.failed_line = actions.back().map(|failed| failed.line);
        self.replay.ends_in_failed_action = true;
    }

    /// Spin does not run embedded C, so an assertion can hold here that failed in pan. If the last step of
    /// the trail has only one, that is it.
    fn blame_only_assertion(&mut self) {
        let last_step = self.replay.actions.iter().rev().take(self.actions_at_depth);
        let is_assertion =
            |line| self.probed.statement(line).is_some_and(|node| node.is(Kind::Assert));
        let assertions = last_step.enumerate().filter(|(_, action)| is_assertion(action.line));
        if let [(actions, _)] = Vec::from_iter(assertions)[..] {
            self.overrun = Some(Overrun { actions, ..Overrun::default() });
        }
    }

    /// Gives the final values their right names, and puts them back to those at the failure.
    fn settle_values(&mut self, overrun: Option<&Overrun>) {
        let values = &mut self.replay.values;
        for (&queue, (_, places)) in &self.queues {
            let printed = values[places[0]].1.trim_matches(['[', ']']);
            let printed = printed.split("][").filter(|message| !message.is_empty());
            let mut messages =
                Vec::from_iter(printed.map(|message| self.state.message_text(queue, message)));
            let undone = overrun.iter().flat_map(|overrun| overrun.transfers.iter().rev());
            for transfer in undone.filter(|transfer| transfer.queue == queue) {
                if !transfer.is_send {
                    messages.insert(0, transfer.fields.clone());
                } else if let Some(sent) = messages.iter().rposition(|own| *own == transfer.fields)
                {
                    messages.remove(sent);
                }
            }
            for &place in places {
                values[place].1 = messages.iter().map(|message| format!("[{message}]")).collect();
            }
        }
        for (name, value) in values.iter_mut() {
            if let Some(earlier) = overrun.and_then(|overrun| overrun.globals.get(name)) {
                *value = earlier.clone().unwrap_or_default();
            }
        }
    }

    /// A channel goes by its first global name. Spin has no whole name for one in a structure at the end,
    /// so that goes by the name under which it was first used.
    fn name_channels(&mut self) {
        let is_variable = |name: &str| self.global(name).and_then(Type::of) == Some(Type::Chan);
        let unnamed = self.queues.iter().filter(|(_, (name, _))| !is_variable(name));
        let unnamed = Vec::from_iter(unnamed.map(|(queue, _)| *queue));
        for transfer in self.replay.actions.iter_mut().filter_map(|action| action.transfer.as_mut())
        {
            let Some((name, places)) = self.queues.get_mut(&transfer.queue) else { continue };
            if !name.contains('.')
                && unnamed.contains(&transfer.queue)
                && transfer.channel.contains('.')
            {
                name.clone_from(&transfer.channel);
                self.replay.values[places[0]].0.clone_from(name);
            }
            transfer.channel.clone_from(name);
        }
        self.replay.values.retain(|(_, value)| !value.is_empty());
    }
}
