//! Flattens the elements of a process as pan does, so that each point lists all steps that leave it.

use super::elements::{Element, ElementId, Elements, Shape, is_literal};
use super::{Action, Flow, Point, PointId, Step, StepId};
use crate::promela::Node;
use crate::semantics::LabelKind;

/// Spin refuses a longer chain of jumps, and a circle of them.
const MOST_JUMPS: usize = 500;

struct Flattener<'a, 'e> {
    elements: &'e [Element<'a>],
    flow: Flow<'a>,
    /// The element of each point.
    origins: Vec<ElementId>,
    /// These two are by element.
    point_of: Vec<Option<PointId>>,
    step_of: Vec<Option<StepId>>,
}

pub fn flatten<'a>(process: Node<'a>, Elements { list, first }: &Elements<'a>) -> Flow<'a> {
    let mut flattener = Flattener {
        elements: list,
        flow: Flow { process, points: Vec::new(), steps: Vec::new() },
        origins: Vec::new(),
        point_of: vec![None; list.len()],
        step_of: vec![None; list.len()],
    };
    flattener.point(flattener.landing(*first, false));
    let mut done = 0;
    while done < flattener.origins.len() {
        flattener.fill(done);
        done += 1;
    }
    flattener.flow
}

fn kinds(element: &Element<'_>) -> impl Iterator<Item = LabelKind> {
    element.labels.iter().filter_map(|label| label.label_kind())
}

impl Flattener<'_, '_> {
    /// Where a process comes to rest that goes to `element`. While it keeps control, it stops at the last
    /// jump before the `atomic` ends.
    fn landing(&self, mut element: ElementId, keeps_control: bool) -> ElementId {
        for _ in 0..MOST_JUMPS {
            let Element { shape: Shape::Join | Shape::Jump, next: Some(next), .. } =
                self.elements[element]
            else {
                break;
            };
            if keeps_control && !self.elements[next].keeps_control {
                break;
            }
            element = next;
        }
        element
    }

    fn point(&mut self, id: ElementId) -> PointId {
        if let Some(known) = self.point_of[id] {
            return known;
        }
        let element = &self.elements[id];
        self.flow.points.push(Point {
            node: element.node,
            labels: element.labels.clone(),
            kinds: kinds(element).collect(),
            steps: Vec::new(),
            escapes: Vec::new(),
            is_simple: !matches!(element.shape, Shape::Choice(_) | Shape::Braces(_)),
        });
        self.origins.push(id);
        *self.point_of[id].insert(self.origins.len() - 1)
    }

    fn step(&mut self, id: ElementId) -> StepId {
        if let Some(known) = self.step_of[id] {
            return known;
        }
        let element = &self.elements[id];
        let to = element.next.map(|next| self.point(self.landing(next, element.keeps_control)));
        self.flow.steps.push(Step {
            node: element.node,
            action: if let Shape::Step(action) = element.shape { action } else { Action::Jump },
            to,
            keeps_control: element.keeps_control,
            is_atomic: element.is_atomic,
            has_label: !element.labels.is_empty(),
            has_escape: !element.escapes.is_empty(),
        });
        *self.step_of[id].insert(self.flow.steps.len() - 1)
    }

    /// Adds each element that can execute first when a process is at `id`. Each comes with the kinds
    /// of the labels on the way to it.
    fn openers(
        &self,
        id: ElementId,
        passed: &[LabelKind],
        found: &mut Vec<(ElementId, Vec<LabelKind>)>,
    ) {
        let inner = match &self.elements[id].shape {
            Shape::Choice(options) => &options[..],
            Shape::Braces(first) => std::slice::from_ref(first),
            _ => return found.push((id, passed.to_vec())),
        };
        let is_choice = matches!(self.elements[id].shape, Shape::Choice(_));
        for &first in inner {
            let element = &self.elements[first];
            let is_dead = is_choice && is_literal(element.node, 0) && element.escapes.is_empty();
            if !is_dead {
                let passed = Vec::from_iter(passed.iter().copied().chain(kinds(element)));
                self.openers(first, &passed, found);
            }
        }
    }

    fn fill(&mut self, point: PointId) {
        let mut own = Vec::new();
        self.openers(self.origins[point], &[], &mut own);
        let mut escapes = Vec::new();
        for (id, passed) in own {
            let step = self.step(id);
            self.flow.points[point].steps.push(step);
            if let Some(to) = self.flow.steps[step].to {
                let kinds = &mut self.flow.points[to].kinds;
                kinds.extend(passed);
                kinds.sort();
                kinds.dedup();
            }
            let element = &self.elements[id];
            let landed = |&escape| self.landing(escape, element.keeps_control);
            escapes.extend(element.escapes.iter().map(landed));
        }
        escapes.sort_unstable();
        escapes.dedup();
        let mut firsts = Vec::new();
        for escape in escapes {
            self.openers(escape, &[], &mut firsts);
        }
        for (id, _) in firsts {
            let step = self.step(id);
            let point = &mut self.flow.points[point];
            if !point.all_steps().any(|known| known == step) {
                point.escapes.push(step);
            }
        }
    }
}
