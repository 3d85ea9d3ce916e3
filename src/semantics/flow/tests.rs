//! The control-flow graph beside the automata that `pan -d` prints.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::{Flow, Step};
use crate::disk::Disk;
use crate::promela::preprocess::Options;
use crate::promela::{Kind, Store};
use crate::semantics::Model;
use crate::source::Diagnostics;
use crate::spin::explore::{Automata, Request, explore};
use crate::spin::pairing::states_of;
use crate::spin::{Budget, Tools};
use crate::trace::Listing;
use crate::weaving::{Job, Selections, weave};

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
        is_checked: false,
    };
    let woven = weave(&job, &Selections::default(), None, &mut Diagnostics::default())
        .ok_or_else(|| blame("it is refused"))?;
    let listed = Listing::read_model(&woven.text).map_err(|_| blame("it has no listing"))?;
    let listing = Listing::of(&listed, &[]);
    let request = Request {
        tools: &Tools::find(None).expect("Spin and a C compiler are needed"),
        budget: Budget { time: Duration::from_secs(300), memory_mb: 2048 },
        cancel: &Default::default(),
        flags: &Default::default(),
        c_folder: path.parent(),
    };
    let Automata { layout, automata, transitions } = match explore(request, &listing.text, None) {
        Ok(explored) => explored.automata,
        Err(_) if model.code.root().subtree().any(|node| node.is(Kind::CCode)) => return Ok(None),
        Err(outcome) => return Err(blame(&outcome.message)),
    };
    let is_on_line = |step: Step<'_>, number: u32| {
        let Some(listed) = listing.line(number).map(|line| &line.statement) else { return false };
        let mut lines = step.lines().into_iter();
        lines.any(|line| line.number == listed.line && store.marked_name(line.file) == listed.file)
    };
    let mut steps = 0;
    for flow in Flow::all(&model).iter().filter(|flow| flow.process.kind().is_runnable()) {
        let name = flow.process.process_name().unwrap();
        let proctype = layout.proctypes.iter().position(|known| *known == name).unwrap();
        let transitions = &transitions[automata[proctype].transitions.clone()];
        states_of(flow, transitions, &is_on_line)
            .map_err(|difference| blame(&format!("{name}: {difference}")))?;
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
        "{ x++; atomic { x = 2; do :: x > 0 -> x-- :: break od } } unless { x == 7 }; x = 3",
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
