//! `weave check`.

use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;

use indicatif::ProgressBar;

use super::args::Check;
use super::described::show;
use super::disk::{Disk, start_of};
use super::matrix::{self, Weave};
use super::messages::Teller;
use super::models::Reader;
use super::output::Outputs;
use super::session::{Session, Work};
use super::{BAD_INPUT, INCOMPLETE, INTERRUPTED, UNEXPECTED};
use crate::aspect::Expectation;
use crate::campaign::{self, Case, Run, Runner, Shelf, Standing, Subject, Task, Title};
use crate::promela::{Kind, Listing, code_words};
use crate::report;
use crate::source::{Diagnostic, Diagnostics, Severity};
use crate::spin::{self, Budget, Flags, Outcome, Search, Tools, Verdict};
use crate::weaving::Variant;

struct Checker<'a> {
    teller: Teller<'a>,
    bar: &'a ProgressBar,
    /// Each with the index of its weave.
    cases: Vec<(usize, Case)>,
    /// The cases whose goal has variants.
    varied: Vec<usize>,
}

type HandIn<'a> = &'a mut dyn FnMut(usize, Task);

pub fn check(arguments: &Check) -> ExitCode {
    let bar = ProgressBar::new(0);
    let mut checker = Checker {
        teller: Teller::new(&arguments.common, &bar),
        bar: &bar,
        cases: Vec::new(),
        varied: Vec::new(),
    };
    let outcome = checker.run(arguments);
    bar.finish_and_clear();
    ExitCode::from(match outcome {
        _ if spin::is_interrupted() => INTERRUPTED,
        Ok(Standing::AsExpected) => 0,
        Ok(Standing::Incomplete) => INCOMPLETE,
        Ok(Standing::Unexpected) => UNEXPECTED,
        Ok(Standing::Error) => BAD_INPUT,
        Err(error) => {
            checker.teller.tell(&Default::default(), vec![error]);
            BAD_INPUT
        }
    })
}

fn runner(arguments: &Check) -> Result<Runner, Diagnostic> {
    let flags = Flags {
        spin: arguments.spin_flag.clone(),
        compiler: arguments.cc_flag.clone(),
        pan: arguments.pan_flag.clone(),
    };
    flags.check()?;
    Ok(Runner {
        tools: Tools::find(arguments.compiler.as_deref())?,
        flags,
        budget: Budget { time: arguments.timeout, memory_mb: arguments.memory },
        shelf: Shelf::new(arguments.keep.as_deref()),
        uses_cache: !arguments.no_cache,
        jobs: arguments
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from),
    })
}

/// If this check ends without a report, CI must not find the green one of an earlier check.
fn remove_earlier_report(path: &Path) {
    let Ok(path) = std::fs::canonicalize(path) else { return };
    if start_of(&path, 1024).is_ok_and(|start| report::is_junit(&start)) {
        // What cannot be removed cannot be replaced either, which is reported.
        let _ = std::fs::remove_file(path);
    }
}

impl Checker<'_> {
    fn run(&mut self, arguments: &Check) -> Result<Standing, Diagnostic> {
        ctrlc::set_handler(spin::interrupt)
            .map_err(|error| Diagnostic::error(error.to_string()))?;
        arguments.junit.iter().for_each(|path| remove_earlier_report(path));
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(std::time::Duration::from_millis(200));
        }
        let (disk, bar) = (Disk::default(), self.bar);
        let (store, mut diagnostics) = (Rc::default(), Diagnostics::default());
        let weaves = matrix::weaves(Reader {
            check: arguments,
            store: &store,
            disk: &disk,
            bar,
            diagnostics: &mut diagnostics,
        });
        self.teller.tell(&store.sources, diagnostics.list().to_vec());
        let Some(weaves) = weaves else { return Ok(Standing::Error) };
        let runner = runner(arguments)?;
        show(bar, "{bar:30} {pos}/{len} searches, {elapsed}", 0);
        let (mut pending, mut first) = (Vec::new(), 0);
        for family in
            weaves.chunk_by(|left, right| left.family.is_some() && left.family == right.family)
        {
            if family[0].family.is_none() || self.suits_goal(first, family, &disk) {
                pending.extend((first..first + family.len()).map(|index| (index, false)));
            }
            first += family.len();
        }
        // What a variant shows is worth something only if the unvaried model passes.
        while !pending.is_empty() {
            let runs = runner.run_all(
                || bar.inc(1),
                |hand_in| {
                    for (index, is_varied) in
                        pending.into_iter().take_while(|_| !spin::is_interrupted())
                    {
                        self.weave(index, &weaves[index], is_varied, &disk, hand_in);
                    }
                },
            );
            runs.into_iter().for_each(|(case, run)| self.cases[case].1.runs.push(run));
            let (sound, unsound): (Vec<_>, Vec<_>) = self
                .varied
                .drain(..)
                .map(|case| &self.cases[case])
                .partition(|(_, case)| case.passes());
            let warning = |(_, case): &(usize, Case)| {
                Diagnostic::warning(format!(
                    "{} does not pass unvaried, so its variants are not checked",
                    case.title
                ))
            };
            self.teller.tell(&Default::default(), unsound.into_iter().map(warning).collect());
            pending = sound.into_iter().map(|(index, _)| (*index, true)).collect();
        }
        bar.finish_and_clear();
        self.cases.sort_by_key(|(index, _)| *index);
        let mut cases: Vec<Case> = self.cases.drain(..).map(|(_, case)| case).collect();
        campaign::join_families(&mut cases);
        cases.iter().for_each(|case| self.teller.tell_about(case));
        let amiss = cases.iter().filter(|case| case.standing() != Standing::AsExpected);
        if let Some(folder) =
            amiss.chain(&cases).flat_map(|case| &case.runs).find_map(|run| run.kept.as_ref())
        {
            runner.shelf.note_last(folder);
        }
        let mut outputs = Outputs::default();
        outputs.add(
            &disk,
            None,
            if arguments.json {
                report::json_lines(&cases)
            } else {
                report::summary(&cases, &runner.shelf)
            }
            .into(),
        )?;
        // An interrupted check has not seen all its runs, so CI must not get a report of it.
        let junit = arguments
            .junit
            .as_deref()
            .filter(|_| !spin::is_interrupted())
            .map(|path| outputs.add(&disk, Some(path), report::junit(&cases).into()));
        outputs.commit()?;
        junit.transpose()?;
        Ok(cases.iter().map(Case::standing).max().unwrap_or(Standing::Error))
    }

    /// Whether the goal can be read with some case, and each of its items matches in one. If not, the
    /// whole family is one run in error.
    fn suits_goal(&mut self, index: usize, family: &[Weave], disk: &Disk) -> bool {
        let mut unmatched: Option<Vec<usize>> = None;
        // The last cases tend to be the largest.
        for (weave, left) in family.iter().rev().zip((0..family.len()).rev()) {
            let mut session = session_of(weave);
            let here = session.read(true).map(|work| work.selections.unmatched);
            disk.adopt(&session.disk);
            let is_still = |(number, _): &(usize, Diagnostic)| {
                unmatched.as_ref().is_none_or(|known| known.contains(number))
            };
            let still: Vec<_> =
                here.iter().flatten().filter(|found| is_still(found)).cloned().collect();
            if here.is_some() {
                unmatched = Some(still.iter().map(|(number, _)| *number).collect());
            }
            if unmatched.as_ref().is_some_and(Vec::is_empty) || spin::is_interrupted() {
                return true;
            }
            if left == 0 {
                let in_none = |(_, error): (usize, Diagnostic)| {
                    error.note(format!("in none of the {} cases", family.len()))
                };
                session.diagnostics.extend(still.into_iter().map(in_none));
                let messages = session.take_messages();
                let source = weave
                    .title
                    .listed
                    .as_ref()
                    .map(|listed| listed.source.clone())
                    .unwrap_or_default();
                let title =
                    Title { model: source, goal: weave.title.goal.clone(), ..Title::default() };
                let mut case = Case::new(title, Expectation::Pass);
                case.runs.push(unwoven(&messages));
                self.cases.push((index, case));
                self.teller.tell(&session.store.sources, messages);
            }
        }
        false
    }

    /// Hands in the searches of the unvaried model, or of all its variants.
    fn weave(
        &mut self,
        index: usize,
        weave: &Weave,
        is_varied: bool,
        disk: &Disk,
        hand_in: HandIn<'_>,
    ) {
        let mut session = session_of(weave);
        let work = session.read(true).filter(|work| sweeps_something(&mut session, work, weave));
        let variants =
            work.as_ref().map(|work| work.selections.variants(&work.aspects)).unwrap_or_default();
        let expectation = work
            .as_ref()
            .filter(|_| is_varied || variants.is_empty())
            .map(|work| work.aspects.expectation());
        let unvaried =
            work.as_ref().filter(|_| is_varied).and_then(|work| session.weave(work, None));
        self.varied.extend((!is_varied && !variants.is_empty()).then_some(self.cases.len()));
        let chosen: Vec<Option<Variant>> =
            if is_varied { variants.into_iter().map(Some).collect() } else { vec![None] };
        for variant in chosen.into_iter().take_while(|_| !spin::is_interrupted()) {
            let title = Title {
                variant: variant.map(|variant| variant.to_string()),
                ..weave.title.clone()
            };
            let prepared = work.as_ref().and_then(|work| prepare(&mut session, work, variant));
            let messages = session.take_messages();
            let mut case = Case::new(title, expectation.clone().unwrap_or(Expectation::Pass));
            // The variants of one case are not those of another.
            case.family = weave.family.filter(|_| expectation.is_some() && !is_varied);
            match prepared {
                Some((subject, searches)) => {
                    case.diff = unvaried
                        .as_ref()
                        .map(|unvaried| diff(&unvaried.text, &subject, &case.title));
                    let subject = Arc::new(subject);
                    self.bar.inc_length(searches.len() as u64);
                    searches.into_iter().for_each(|search| {
                        hand_in(
                            self.cases.len(),
                            Task { title: case.title.clone(), subject: subject.clone(), search },
                        )
                    });
                }
                None => case.runs.push(unwoven(&messages)),
            }
            self.teller.tell(&session.store.sources, messages);
            self.cases.push((index, case));
        }
        disk.adopt(&session.disk);
    }
}

fn session_of(weave: &Weave) -> Session<'_> {
    let mut session = Session::new(&weave.inputs);
    (session.generated, session.is_one_of_many) =
        (weave.model.generated_text(), weave.family.is_some());
    session
}

/// The run of a model that could not be woven.
fn unwoven(messages: &[Diagnostic]) -> Run {
    let first = messages.iter().find(|message| message.severity == Severity::Error);
    let message = first.map(|error| error.message.clone()).unwrap_or_default();
    Run { outcome: Outcome::new(Verdict::Error, "weave", message), ..Run::default() }
}

/// A misspelt name would check the same model for each value.
fn sweeps_something(session: &mut Session<'_>, work: &Work, weave: &Weave) -> bool {
    let sources = &work.model.code.store.sources;
    let texts = || {
        sources.read_since(0).filter(|file| file.name != "<command line>").map(|file| &file.bytes)
    };
    let uses = |text: &[u8], name: &str| {
        let mut previous: &[u8] = b"";
        code_words(text, false).map(|word| &text[word]).any(|word| {
            let before = std::mem::replace(&mut previous, word);
            word == name.as_bytes()
                && !matches!(before, b"define" | b"undef" | b"ifdef" | b"ifndef" | b"defined")
        })
    };
    let is_unused = |name: &&String| !texts().any(|text| uses(text, name));
    let error = |name: &String| {
        Diagnostic::error(format!(
            "`--sweep {name}` names no parameter, and no macro that `{}` uses",
            weave.title.model
        ))
    };
    session
        .diagnostics
        .keep(weave.macros.iter().find(is_unused).map(error).map_or(Ok(()), Err))
        .is_some()
}

fn prepare(
    session: &mut Session<'_>,
    work: &Work,
    variant: Option<Variant>,
) -> Option<(Subject, Vec<Search>)> {
    let (woven, model) = (session.weave(work, variant)?, &work.model.code);
    let parsed = (!session.inputs.aspects.is_empty()).then(|| woven.parse(&work.model)).transpose();
    let parsed = parsed.map_err(|errors| session.diagnostics.extend(errors)).ok()?;
    let code = parsed.as_ref().unwrap_or(model);
    let searches = campaign::searches(code, work.aspects.search(), &mut session.diagnostics)?;
    let listing = session.diagnostics.keep(Listing::of(&woven.text))?;
    let mut model_files: Vec<String> = model
        .preprocessed
        .flat
        .marks
        .iter()
        .map(|mark| model.store.marked_name(mark.at.file))
        .collect();
    model_files.sort();
    model_files.dedup();
    let has_c = code
        .root()
        .subtree()
        .any(|node| matches!(node.kind(), Kind::CCode | Kind::CExpr | Kind::CState));
    let folder = || {
        std::path::absolute(&model.store.sources.file(model.source).path)
            .ok()
            .and_then(|path| path.parent().map(Path::to_owned))
    };
    let c_folder = has_c.then(|| folder().unwrap_or_default());
    Some((Subject { woven: woven.text, listing, model_files, c_folder }, searches))
}

fn diff(unvaried: &[u8], variant: &Subject, title: &Title) -> String {
    let unmarked = |text: &[u8]| {
        String::from_utf8_lossy(text)
            .lines()
            .filter(|line| !line.starts_with("#line "))
            .flat_map(|line| [line, "\n"])
            .collect::<String>()
    };
    let (before, after) = (unmarked(unvaried), unmarked(&variant.woven));
    similar::TextDiff::from_lines(&before, &after)
        .unified_diff()
        .context_radius(1)
        .header(&title.model, &title.to_string())
        .to_string()
}
