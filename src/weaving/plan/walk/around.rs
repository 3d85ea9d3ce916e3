//! `around` advice on a statement. Its code is walked like the model, so that `$proceed` knows what
//! encloses it.

use std::rc::Rc;

use super::Walker;
use super::choices::Branch;
use crate::promela::{Kind, Node};
use crate::source::Diagnostic;
use crate::weaving::occurrence::{Instance, Occurrence};
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Enclosure, Guard, Inherited};
use crate::weaving::plan::is_labelled;
use crate::weaving::plan::join::Fusion;
use crate::weaving::plan::replacements::{Replacement, Replacements, exposed};
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::scope::Surroundings;
use crate::weaving::selection::Use;
use crate::weaving::snippet::{Hole, Snippet};
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper};

pub struct Around<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub fusion: &'p Fusion<'p, 'a>,
    pub replacements: &'p Replacements<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Around<'_, 'a> {
    /// Writes a statement, or what the `around` inside `level` others puts in its place.
    pub fn replaced(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        level: usize,
        mut inherited: Inherited<'a>,
    ) {
        let needs_atomic = self.index.around(statement, level).is_some_and(Use::is_atomic)
            && !statement.node.is(Kind::Decl)
            && !inherited.context.is_indivisible();
        if needs_atomic {
            inherited = inherited.inside(Enclosure::Atomic);
        }
        let surroundings = Surroundings {
            starts_option: inherited.on_entry.guard == Guard::OfChoice,
            is_leading: inherited.on_entry.is_leading,
            ..inherited.context.surroundings()
        };
        match self.replacements.at(statement, level, surroundings) {
            Replacement::None => self.walker.construct(out, statement, inherited),
            Replacement::Faulty => {}
            Replacement::By(instance) => {
                let wrapper = if needs_atomic {
                    Some(Wrapper::Atomic)
                } else if needs_braces(statement.node, instance.snippet) {
                    Some(Wrapper::Braces)
                } else {
                    None
                };
                self.replacement(out, statement, &instance, wrapper, inherited);
            }
        }
    }

    /// Writes what `hole` stands for at its `place` in a copy of advice.
    pub fn fill(
        &self,
        out: &mut Speller<'a>,
        hole: Hole,
        place: Node<'a>,
        instance: &Instance<'a>,
        mut inherited: Inherited<'a>,
    ) {
        let point = Occurrence::in_model(instance.usage.point);
        if hole == Hole::Options {
            return self.replacements.refuse_misplaced_options(place, instance.usage);
        }
        let statements = statements(hole, point.node);
        self.replacements.check_move(&statements, place, instance.usage, &inherited);
        if hole == Hole::Proceed {
            return self.proceed(out, &point, instance.level, inherited);
        }
        let Some(&first) = statements.first() else { return self.nothing(out, &point, inherited) };
        // Braces keep the scope of a block's declarations, and a jump away from a `d_step`.
        let declares = statements.iter().any(|statement| statement.is(Kind::Declaration));
        let needs_braces = hole == Hole::Body && (declares || first.is(Kind::DStep));
        inherited.on_entry.opens_block |= needs_braces;
        let steps = statements.into_iter().map(|statement| point.with(statement)).collect();
        out.wrap(needs_braces.then_some(Wrapper::Braces), |out| {
            self.walker.sequence(out, steps, inherited);
        });
    }

    fn replacement(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        instance: &Rc<Instance<'a>>,
        wrapper: Option<Wrapper>,
        mut inherited: Inherited<'a>,
    ) {
        let snippet = instance.snippet;
        if snippet.holes.is_empty() {
            out.omit(statement, Part::Statement);
        }
        let steps = Occurrence::root_of(instance).steps();
        let Some(first) = steps.first() else { return self.nothing(out, statement, inherited) };
        let first_label = first.node.labels().next();
        let is_part_of_unless = statement.node.parent().is_some_and(|whole| whole.is(Kind::Unless));
        let is_among_statements = !inherited.on_entry.is_leading && !is_part_of_unless;
        inherited.on_entry.opens_block |= wrapper.is_some();
        out.wrap(wrapper, |out| {
            if inherited.on_entry.opens_block
                && let Some(label) = first_label
            {
                if inherited.on_entry.is_guard() {
                    let error = Diagnostic::error("Spin takes no label on a guard");
                    self.reporter.mistake_in(instance.usage, error.at(label.span()));
                }
                out.write(Phrase::Skip);
                out.separate();
            }
            self.walker.sequence(out, steps, inherited);
        });
        if is_among_statements && snippet.code.lexeme_count() > 1 {
            out.write(Phrase::OptionalSkip);
        }
        out.may_jump_here |= snippet.has_loop;
    }

    fn proceed(
        &self,
        out: &mut Speller<'a>,
        point: &Occurrence<'a>,
        level: usize,
        inherited: Inherited<'a>,
    ) {
        if point.node.is(Kind::Option) {
            self.proceed_with_option(out, point, level, inherited);
        } else if point.node.kind().is_process() {
            self.walker.processes().body(out, point, level, inherited);
        } else {
            self.walker.steps().statement(out, point, level, inherited);
        }
    }

    /// An inner `around` may have made any number of options of this one.
    fn proceed_with_option(
        &self,
        out: &mut Speller<'a>,
        option: &Occurrence<'a>,
        level: usize,
        inherited: Inherited<'a>,
    ) {
        match &self.replacements.options_for(out, option, level, inherited.context)[..] {
            [] => out.write(Phrase::NeverExecutable),
            [only] => self.walker.blocks().steps_of(out, only, inherited),
            several => {
                let branch = |option: &Occurrence<'a>| Branch {
                    option: option.clone(),
                    before: inherited.on_entry.before.clone(),
                    after: inherited.on_exit.after.clone(),
                };
                let branches: Vec<_> = several.iter().map(branch).collect();
                out.wrap(Wrapper::If, |out| {
                    self.walker.choices().write_branches(out, &branches, &inherited);
                });
            }
        }
    }

    /// Stands in for a statement that is removed, where something has to.
    fn nothing(&self, out: &mut Speller<'a>, removed: &Occurrence<'a>, inherited: Inherited<'a>) {
        if inherited.on_entry.is_leading {
            return;
        }
        let uses = [&inherited.on_entry.heads[..], &inherited.on_exit.tails].concat();
        if !uses.is_empty() {
            self.fusion.heads_apart(out, removed, &uses, inherited.context);
        } else if inherited.on_entry.is_guard() {
            out.write(Phrase::AlwaysExecutable);
        } else {
            out.write(Phrase::Skip);
        }
    }
}

/// Whether it is the `$rest` of an option that has only its guard.
pub fn stands_for_nothing(step: &Occurrence<'_>) -> bool {
    let is_empty = |hole| statements(hole, step.model_node()).is_empty();
    step.hole().is_some_and(is_empty) && !is_labelled(step.node)
}

/// The statements that a hole stands for. `$proceed` has the join point itself.
fn statements(hole: Hole, point: Node<'_>) -> Vec<Node<'_>> {
    match hole {
        Hole::Proceed => vec![point],
        Hole::Body => point.steps().collect(),
        Hole::Guard => point.steps().take(1).collect(),
        Hole::Rest => point.steps().skip(1).collect(),
        Hole::Options => point.options().collect(),
    }
}

/// Braces end the scope of the locals of advice, and keep a jump away from a `d_step`. They are left out
/// where they would also end the scope of what the model declares in `replaced`.
fn needs_braces(replaced: Node<'_>, snippet: &Snippet) -> bool {
    let code = &snippet.code;
    let declares = snippet.definitions.iter().any(|&id| code.node(id).is(Kind::Decl));
    let starts_with_d_step = code.root().steps().next().is_some_and(|first| first.is(Kind::DStep));
    (declares || starts_with_d_step) && !exposed(replaced).any(|defined| defined.is(Kind::Decl))
}
