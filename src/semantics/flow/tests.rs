//! The control-flow graph beside the automata that `pan -d` prints.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{Action, Flow, PointId, StepId};
use crate::disk::Disk;
use crate::promela::preprocess::Options;
use crate::promela::{Kind, Store};
use crate::semantics::{LabelKind, Model};
use crate::source::Diagnostics;
use crate::spin::explore::{Explored, Request, Transition, explore};
use crate::spin::{Budget, Tools};
use crate::trace::Listing;
use crate::weaving::{Job, Selections, weave};

/// Walks both graphs of one process in step.
struct Comparison<'a> {
    flow: &'a Flow<'a>,
    listing: &'a Listing,
    transitions: &'a [Transition],
    /// pan's state for each point that has been met.
    states: FxHashMap<PointId, u32>,
    pending: Vec<PointId>,
}

impl Comparison<'_> {
    fn run(&mut self) -> Result<(), String> {
        self.pair(0, self.transitions.first().map_or(0, |first| first.from))?;
        while let Some(point) = self.pending.pop() {
            self.compare_point(point)?;
        }
        let mut states = Vec::from_iter(self.states.values());
        states.sort();
        states.dedup();
        if states.len() == self.states.len() && self.states.len() == self.flow.points.len() {
            Ok(())
        } else {
            Err(format!("{} points, but {} states", self.flow.points.len(), states.len()))
        }
    }

    fn pair(&mut self, point: PointId, state: u32) -> Result<(), String> {
        match self.states.insert(point, state) {
            None => self.pending.push(point),
            Some(known) if known != state => {
                return Err(format!("one point is both state {known} and {state}"));
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// pan has the options in their order, and the escapes in one of its own.
    fn compare_point(&mut self, id: PointId) -> Result<(), String> {
        let point = &self.flow.points[id];
        let state = self.states[&id];
        let leaving = self.transitions.iter().filter(|transition| transition.from == state);
        let (mut escapes, own): (Vec<_>, Vec<_>) =
            leaving.partition(|transition| transition.is_escape);
        escapes.sort_by_key(|transition| (transition.line, transition.id));
        let mut own_escapes = point.escapes.clone();
        own_escapes.sort_by_key(|&step| (self.listed_line(step), self.flow.steps[step].node.id));
        let place = point.node.position();
        if (own.len(), escapes.len()) != (point.steps.len(), point.escapes.len()) {
            let counts = (point.steps.len(), point.escapes.len(), own.len(), escapes.len());
            return Err(format!(
                "line {}, state {state}: steps and escapes here and in pan: {counts:?}",
                place.line
            ));
        }
        for (&step, transition) in
            point.steps.iter().chain(&own_escapes).zip(own.into_iter().chain(escapes))
        {
            let kinds =
                [(LabelKind::Accept, 'a'), (LabelKind::End, 'e'), (LabelKind::Progress, 'p')];
            let is_end = point.node.kind().is_process();
            if kinds.iter().any(|(kind, mark)| {
                point.kinds.contains(kind) != transition.marks.contains(*mark) && !is_end
            }) {
                return Err(format!(
                    "line {}: {:?}, but [{}]",
                    place.line, point.kinds, transition.marks
                ));
            }
            self.compare_step(step, transition)?;
        }
        Ok(())
    }

    fn listed_line(&self, step: StepId) -> Option<usize> {
        let line = self.flow.steps[step].lines().pop()?;
        let file = self.flow.process.code.store.marked_name(line.file);
        self.listing
            .lines
            .iter()
            .position(|own| own.statement.file == file && own.statement.line == line.number)
    }

    fn compare_step(&mut self, id: StepId, transition: &Transition) -> Result<(), String> {
        let step = self.flow.steps[id];
        let store = &self.flow.process.code.store;
        let is_on_its_line =
            self.listing.line(transition.line).map(|line| &line.statement).is_some_and(|listed| {
                step.lines().iter().any(|line| {
                    line.number == listed.line && store.marked_name(line.file) == listed.file
                })
            });
        let is_exit =
            step.leaves_choice() || (step.action == Action::Jump && step.node.is(Kind::For));
        let agreements = [
            // A transition without a line is always taken for global where any other is.
            ("line", is_on_its_line || transition.line == 0 || is_exit),
            ("`else`", step.is_else() == (transition.text == "else")),
            (
                "`atomic`",
                step.keeps_control == transition.marks.starts_with('A')
                    || step.node.is(Kind::DStep),
            ),
        ];
        if let Some((what, _)) = agreements.iter().find(|(_, agrees)| !agrees) {
            let (line, listed) = (
                step.node.position().line,
                self.listing.line(transition.line).map(|line| &line.statement),
            );
            return Err(format!(
                "line {line}: {:?} differs from `{}` at {listed:?} in its {what}",
                step.action, transition.text
            ));
        }
        step.to.map_or(Ok(()), |to| self.pair(to, transition.to))
    }
}

/// The number of steps that were compared. It is `None` if the model has embedded C and no pan can be
/// built, as that C may need files which are not here.
fn compare(path: &Path, text: Vec<u8>) -> Result<Option<usize>, String> {
    let blame = |complaint: &str| format!("{}: {complaint}", path.display());
    let store = Rc::new(Store::default());
    let options = Options::default();
    let text = store.sources.add(path, text).content();
    let model = Model::read(&store, &Disk::default(), &options, text)
        .map_err(|error| blame(&error.message))?;
    let model = Rc::new(model);
    let job = Job {
        model: &model,
        aspects: &Default::default(),
        loader: &Disk::default(),
        options: &options,
        line_markers: true,
    };
    let woven = weave(&job, &Selections::default(), None, &mut Diagnostics::default())
        .ok_or_else(|| blame("it is refused"))?;
    let listed = Listing::read_model(&woven.text).map_err(|_| blame("it has no listing"))?;
    let listing = Listing::of(&listed, &[]);
    let request = Request {
        tools: &Tools::find(None).expect("Spin and a C compiler are needed"),
        budget: Budget { time: Duration::from_secs(300), memory_mb: 2048 },
        cancel: &Default::default(),
        most_states: None,
        c_folder: path.parent(),
    };
    let Explored { layout, automata, transitions, .. } = match explore(&request, &listing.text) {
        Ok(explored) => explored,
        Err(_) if model.code.root().subtree().any(|node| node.is(Kind::CCode)) => return Ok(None),
        Err(outcome) => return Err(blame(&outcome.message)),
    };
    let mut steps = 0;
    for flow in Flow::all(&model).iter().filter(|flow| flow.process.kind().is_runnable()) {
        let name = flow.process.process_name().unwrap();
        let proctype = layout.proctypes.iter().position(|known| *known == name).unwrap();
        let transitions = &transitions[automata[proctype].transitions.clone()];
        let mut comparison = Comparison {
            flow,
            listing: &listing,
            transitions,
            states: FxHashMap::default(),
            pending: Vec::new(),
        };
        comparison.run().map_err(|difference| blame(&format!("{name}: {difference}")))?;
        steps += flow.steps.len();
    }
    Ok(Some(steps))
}

#[test]
fn each_construct_has_the_graph_that_pan_has() {
    for body in [
        "do :: x < 2 -> x++ :: else -> break od; end: x == 0",
        "if :: do :: x > 0 -> x-- :: break od :: goto out fi; x = 1; out: skip",
        "atomic { x == 0; if :: x = 1 :: goto out fi }; x = 2; out: skip; d_step { x++; x++ }",
        "{ x++; do :: x++ :: break od } unless { x > 3; x = 0 }; x = 1",
        "{ { x++ } unless { x == 1 } } unless { if :: x == 2 :: x == 3 fi }",
        "for (x : 1 .. 3) { if :: x == 2 -> break :: else fi }; select (x : 0 .. 2); select (x : 0 .. 99)",
        "x = one(); x++",
        "x++; byte y = 1, z; twice(y); progress: twice(z); accept: do :: x > 0 -> end: x-- od",
    ] {
        let lines = body.replace("; ", ";\n").replace("::", "\n::").replace("-> ", "->\n");
        let model = format!(
            "byte x;\ninline twice(v) {{\nv++;\nv++\n}}\ninline one() {{\nx--;\nreturn 1\n}}\ninit {{\n{lines}\n}}\n"
        );
        let steps = compare(Path::new("./model.pml"), model.into());
        assert!(matches!(steps, Ok(Some(4..))), "{body}: {steps:?}");
    }
}

#[cfg(feature = "corpus")]
#[test]
fn the_corpus_has_the_graphs_that_pan_has() {
    use rayon::prelude::*;

    const WITHOUT_PAN: [&str; 2] = [
        // Spin's `pan.c` uses the type of a channel that it never declares.
        "spins/case_studies/fluke/src/test/core/cond.pr",
        // Spin rejects the next-time operator of its formulas.
        "Examples/LTL/patterns.pml",
    ];

    let corpus =
        Path::new(&std::env::var_os("WEAVE_SHARED").expect("set WEAVE_SHARED")).join("corpus");
    let manifest = std::fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let rows = Vec::from_iter(manifest.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))));
    let paths = Vec::from_iter(
        rows.iter().filter(|cells| cells[1] != "rejects").map(|cells| corpus.join(cells[0])),
    );
    let examples =
        walkdir::WalkDir::new(std::env::var_os("SPIN_EXAMPLES").expect("set SPIN_EXAMPLES"));
    let examples = examples.into_iter().map(|entry| entry.unwrap().into_path());
    let examples =
        examples.filter(|path| path.extension().is_some_and(|extension| extension == "pml"));
    let mut paths = Vec::from_iter(paths.into_iter().chain(examples));
    paths.retain(|path| !WITHOUT_PAN.iter().any(|end| path.ends_with(end)));
    let results: Vec<_> =
        paths.par_iter().map(|path| compare(path, std::fs::read(path).unwrap())).collect();
    let differences = Vec::from_iter(results.iter().filter_map(|result| result.clone().err()));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    let steps: Vec<usize> = results.into_iter().flatten().flatten().collect();
    println!(
        "control flow: {} of {} models have a pan; {} steps agree",
        steps.len(),
        paths.len(),
        steps.iter().sum::<usize>()
    );
    assert!(!steps.is_empty(), "no model was compared");
}
