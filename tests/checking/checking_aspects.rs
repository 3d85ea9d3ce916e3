//! Each checking aspect of the library has the verdict of a reference that is written without the
//! weaver: a claim over the plain model, or a check that the generator puts in by hand. Spin judges
//! both, with no optimisation and no reduction. `WEAVE_SEEDS=0..2000` tries more models.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::twins::{Features, Generator, Hook, Step, Twins};
use crate::support::{Folder, check_all, require, seeds_up_to};
use fastrand::Rng;

/// The flags of the compiler, and those of pan.
type Search = (&'static [&'static str], &'static [&'static str]);

const ASSERTIONS: Search = (&["-DSAFETY"], &["-E"]);
const ACCEPTANCE: Search = (&[], &["-a"]);
/// A run that ends is no cycle.
const ENDLESS_ACCEPTANCE: Search = (&["-DNOSTUTTER"], &["-a"]);
const NON_PROGRESS: Search = (&["-DNP"], &["-l"]);

struct Trial {
    model: Twins,
    aspect: String,
    woven_search: Search,
    reference_search: Search,
}

impl Trial {
    fn new(random: &mut Rng, features: Features, hook: Hook<'_>, aspect: String) -> Self {
        let model = Generator::new(random.fork(), features, hook).model();
        Self { model, aspect, woven_search: ASSERTIONS, reference_search: ASSERTIONS }
    }

    /// Adds to the reference a claim that sees each state outside `atomic` and `d_step`.
    fn with_claim(mut self, condition: &str) -> Self {
        self.model.checked += &format!("never {{ do :: assert({condition}) od }}\n");
        self
    }
}

/// Whether the model fails. It is `None` if the model is too large for a quick search.
fn fails(folder: &Folder, file: &str, (defines, flags): Search) -> Result<Option<bool>, String> {
    let spin = folder.run("spin", &["-Pcat", "-o1", "-o2", "-o3", "-a", file]);
    require(spin.status == Some(0) && !spin.stdout.contains("rror"), || spin.stdout.clone())?;
    let build = ["-w", "-DNOREDUCE", "-DNOFAIR", "-DMEMLIM=12", "-DCHUNK=100000"];
    let run = ["-run", "pan.c", "-n", "-w14", "-m4000"];
    let pan = folder.run("tcc", &[&build, defines, &run, flags].concat());
    let violations = ["assertion violated", "acceptance cycle", "non-progress cycle"];
    let is_cut = ["too small", "-DMEMLIM bound"].iter().any(|sign| pan.stdout.contains(sign));
    match pan.stdout.lines().find_map(|line| line.strip_prefix("pan:1: ")) {
        Some(found) if violations.iter().any(|kind| found.starts_with(kind)) => Ok(Some(true)),
        _ if is_cut => Ok(None),
        None if pan.stdout.contains("errors: 0") => Ok(Some(false)),
        _ => Err(format!("{}{}{}", pan.stdout, pan.stderr, folder.read(file))),
    }
}

/// The verdict that both have. It is `None` if there is nothing to compare.
fn common_verdict(trial: &Trial) -> Result<Option<bool>, String> {
    let folder = Folder::with(&trial.model.plain, &trial.aspect);
    let run = folder.weave(&["model.pml", "goal.asp", "--no-line-markers"]);
    // An aspect is refused if the model has nothing for it to check, or no process that can move.
    let is_idle = |line: &str| {
        line.ends_with("matches nothing") || line.contains("`provided` stops each process")
    };
    if run.status != Some(0) {
        let mut errors = run.stderr.lines().filter(|line| line.starts_with("error"));
        return require(run.status == Some(2) && errors.all(is_idle), || run.stderr.clone())
            .map(|()| None);
    }
    folder.write("reference.pml", &trial.model.checked).write("woven.pml", &run.stdout);
    let Some(expected) = fails(&folder, "reference.pml", trial.reference_search)? else {
        return Ok(None);
    };
    let found = fails(&folder, "woven.pml", trial.woven_search)?;
    require(found != Some(!expected), || {
        format!("the reference fails: {expected}\n{}{}", run.stderr, run.stdout)
    })?;
    Ok(found)
}

fn compare(name: &str, draw: fn(&mut Rng) -> Trial) {
    let [passed, failed, left_out] = [0, 0, 0].map(AtomicUsize::new);
    check_all(&seeds_up_to(16), |&seed| {
        let mut random = Rng::with_seed(seed);
        // Each seed draws until it has a model that the aspect applies to.
        loop {
            let trial = draw(&mut random);
            let verdict = common_verdict(&trial).map_err(|complaint| {
                format!("seed {seed}: {}\n{complaint}\n{}", trial.aspect, trial.model.checked)
            })?;
            let count = verdict.map_or(&left_out, |fails| if fails { &failed } else { &passed });
            let earlier = count.fetch_add(1, Ordering::Relaxed);
            if verdict.is_some() {
                return Ok(());
            }
            require(earlier < 10 * seeds_up_to(16).len(), || {
                "too few models can be compared".into()
            })?;
        }
    });
    let [passed, failed, left_out] = [passed, failed, left_out].map(AtomicUsize::into_inner);
    println!("{name}: {passed} pass, {failed} fail, {left_out} left out");
    assert!(passed > 0 && failed > 0, "the models of `{name}` all have one verdict");
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn some_features(random: &mut Rng) -> Features {
    Features { provided: random.u32(..5) == 0, ..Features::default() }
}

/// A formula takes these too.
const CONDITIONS: &[&str] = &[
    "x != 2",
    "x < 3",
    "y != 3",
    "x + y < 4",
    "x == 0 || y != 1",
    "a[1] != 2",
    "a[x % 2] < 2",
    "s.f < 2",
    "t[1].f + t[1].g < 3",
    "m != green",
    "m < 3 && z != 1",
    "box.f != 2",
    "len(q) < 2",
    "len(q) + x != 2",
    "len(p[1]) == 0 || y > 0",
    "len(boxes) > 0 || box.f == 0",
    "len(r) == 0 && u < 2",
];
const CHANNEL_TESTS: &[&str] = &["nfull(q)", "empty(p[y % 2])", "!(q?[1])", "empty(q) || x < 2"];

fn followed_by(step: &Step, code: &str) -> String {
    format!("{}; {code}", step.text)
}

/// A claim, and an assertion behind each step that the claim does not see.
fn state_invariant(random: &mut Rng, condition: &str, aspect: String) -> Trial {
    let features = Features { mixed_channel: random.bool(), ..some_features(random) };
    let hook = |step: &Step| {
        let has_effect = step.sends_on != "r" && !step.is_else;
        (step.is_hidden && has_effect).then(|| followed_by(step, &format!("assert({condition})")))
    };
    Trial::new(random, features, &hook, aspect).with_claim(condition)
}

#[test]
fn invariant_sees_every_state() {
    compare("invariant", |random| {
        if random.u32(..8) == 0 {
            return local_invariant(random, "");
        }
        let condition = pick(random, &[CONDITIONS, CHANNEL_TESTS].concat());
        state_invariant(random, condition, format!("import invariant(holds = \"{condition}\")"))
    });
}

/// With a local, the first value is a write too, if the model gives one.
fn local_invariant(random: &mut Rng, more_arguments: &str) -> Trial {
    let features = Features { at_start: Some("assert(l < 2)"), ..Features::default() };
    let hook = |step: &Step| (step.target == "l").then(|| followed_by(step, "assert(l < 2)"));
    let aspect = format!("import invariant(holds = \"l < 2\"{more_arguments})");
    Trial::new(random, features, &hook, aspect)
}

#[test]
fn invariant_with_var_sees_each_write_of_those_variables() {
    compare("invariant with var", |random| {
        if random.u32(..8) == 0 {
            return local_invariant(random, ", var = \"l\"");
        }
        let (condition, watched): (&str, &[&str]) = pick(
            random,
            &[
                ("x != 2", &["x"][..]),
                ("x + y < 4", &["y"]),
                ("x + y < 4", &["x", "y"]),
                ("a[1] + x < 3", &["x", "a[1]"]),
                ("s.f + t[1].f < 3", &["t[1].f", "s.f"]),
                ("len(q) + y < 3", &["q", "y"]),
                ("len(p[1]) <= x", &["p"]),
                ("box.f != 2", &["box"]),
            ],
        );
        let is_watched = |step: &Step, name: &str| {
            let can_be = |target: &str| name == "a[1]" && target == "a[y % 2]";
            let whole = step.target.split('.').next().unwrap();
            [step.target, whole, step.sends_on, step.receives_from].contains(&name)
                || can_be(step.target)
        };
        let hook = |step: &Step| {
            let is_write = watched.iter().any(|name| is_watched(step, name));
            is_write.then(|| followed_by(step, &format!("assert({condition})")))
        };
        let aspect =
            format!("import invariant(holds = \"{condition}\", var = \"{}\")", watched.join("|"));
        let features = some_features(random);
        Trial::new(random, features, &hook, aspect)
    });
}

#[test]
fn always_agrees_with_a_formula() {
    compare("always", |random| {
        let remote = ["!(P@here && Q@here)", "!P@here || x == 0", "!Q@here || len(q) == 0"];
        let conditions = [pick(random, CONDITIONS), pick(random, &remote)];
        let condition = pick(random, &conditions);
        let aspect = format!("import always(holds = \"{condition}\")");
        let features = Features { mixed_channel: true, ..some_features(random) };
        let mut trial = Trial::new(random, features, &|_| None, aspect);
        trial.model.checked += &format!("ltl reference {{ [] ({condition}) }}\n");
        Trial { reference_search: ACCEPTANCE, ..trial }
    });
}

#[test]
fn never_full_agrees_with_a_claim_on_the_length() {
    compare("never_full", |random| {
        let (channel, condition) = pick(
            random,
            &[
                ("q", "len(q) < 2"),
                ("q", "len(q) < 2"),
                ("p|q", "len(q) < 2 && len(p[0]) + len(p[1]) == 0"),
            ],
        );
        state_invariant(random, condition, format!("import never_full(channel = \"{channel}\")"))
    });
}

#[test]
fn overflow_agrees_with_reading_the_value_back() {
    compare("overflow", |random| {
        let watched: &[&str] = pick(random, &[&[][..], &[], &["u"], &["z", "b", "h"]]);
        let hook = |step: &Step| {
            let value = step.value.as_ref()?;
            let Step { text, target, .. } = step;
            (watched.is_empty() || watched.contains(target))
                .then(|| format!("wide = {value}; {text}; assert({target} == wide)"))
        };
        let aspect = format!("import overflow(var = \"{}\")", watched.join("|"));
        let features = some_features(random);
        let mut trial = Trial::new(random, features, &hook, aspect);
        trial.model.checked.insert_str(0, "hidden int wide;\n");
        trial
    });
}

#[test]
fn mutual_exclusion_agrees_with_a_claim_on_the_flags() {
    compare("mutual_exclusion", |random| {
        let (limit, value) = pick(random, &[("1", 1), ("1", 1), ("2", 2), ("3 & 1", 1)]);
        let aspect = format!(
            "import mutual_exclusion(enter = assign(\"inside\", \"1\"), \
             leave = assign(\"inside\", \"0\"), limit = \"{limit}\")"
        );
        let features = Features { sections: true, ..some_features(random) };
        Trial::new(random, features, &|_| None, aspect)
            .with_claim(&format!("inside[0] + inside[1] + inside[2] + inside[3] <= {value}"))
    });
}

/// A pointcut, and the steps that it stands for.
type Event = (&'static str, fn(&Step) -> bool);

const EVENTS: &[Event] = &[
    ("assign(\"x\")", |step| step.value.is_some() && step.target == "x"),
    ("assign(\"y|a[1]|l\")", |step| {
        step.value.is_some() && ["y", "a[1]", "l"].contains(&step.target)
    }),
    ("assign()", |step| step.value.is_some()),
    ("send(\"q\")", |step| step.sends_on == "q"),
    ("receive(\"q|r\")", |step| ["q", "r"].contains(&step.receives_from)),
];

#[test]
fn order_agrees_with_a_record_of_the_events() {
    compare("order", |random| {
        let ((first, is_first), (then, is_then)) = (pick(random, EVENTS), pick(random, EVENTS));
        let again = random.u32(..2);
        let hook = |step: &Step| {
            let (gives, needs) = (u32::from(is_first(step)), u32::from(is_then(step)));
            let record = format!(
                "assert(credit >= {needs}); credit = ({gives} || credit > {needs} * {again})"
            );
            (gives + needs > 0).then(|| followed_by(step, &record))
        };
        let aspect = format!("import order(first = {first}, then = {then}, again = {again})");
        let features = some_features(random);
        let mut trial = Trial::new(random, features, &hook, aspect);
        trial.model.checked.insert_str(0, "byte credit;\n");
        trial
    });
}

#[test]
fn progress_agrees_with_a_claim_that_the_events_stop() {
    compare("progress", |random| {
        let (at, is_event) = pick(random, EVENTS);
        let hook = |step: &Step| {
            (is_event(step) && !step.is_hidden).then(|| followed_by(step, "tick = !tick"))
        };
        let aspect = format!("import progress(at = {at} && !allStmnt(atomic() || d_step()))");
        let features = Features { cycles: true, ..Features::default() };
        let mut trial = Trial::new(random, features, &hook, aspect);
        trial.model.checked.insert_str(0, "bit tick;\n");
        trial.model.checked += "never {
            do :: true :: tick -> goto accept_set :: !tick -> goto accept_clear od;
            accept_set: do :: tick od;
            accept_clear: do :: !tick od
        }\n";
        Trial { woven_search: NON_PROGRESS, reference_search: ENDLESS_ACCEPTANCE, ..trial }
    });
}

#[test]
fn forgotten_else_agrees_with_the_negated_guard() {
    compare("forgotten_else", |random| {
        let hook = |step: &Step| step.is_else.then(|| followed_by(step, "assert(false)"));
        let aspect = "import forgotten_else".to_owned();
        let features = some_features(random);
        Trial::new(random, features, &hook, aspect)
    });
}
