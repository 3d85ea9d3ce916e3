//! `weave check`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};

use super::args::Check;
use super::disk::Disk;
use super::matrix::{self, Weave};
use super::messages::Teller;
use super::output::Outputs;
use super::session::{Session, Work};
use super::{BAD_INPUT, INCOMPLETE, INTERRUPTED, UNEXPECTED};
use crate::aspect::Expectation;
use crate::campaign::{self, Case, Run, Runner, Shelf, Standing, Subject, Task, Title};
use crate::promela::{Kind, Listing, code_words};
use crate::report;
use crate::source::{Diagnostic, Severity};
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
    let bar = ProgressBar::new(0).with_style(
        ProgressStyle::with_template("{bar:30} {pos}/{len} searches, {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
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
    Ok(Runner {
        tools: Tools::find(arguments.compiler.as_deref())?,
        flags: Flags {
            spin: arguments.spin_flag.clone(),
            compiler: arguments.cc_flag.clone(),
            pan: arguments.pan_flag.clone(),
        },
        budget: Budget { time: arguments.timeout, memory_mb: arguments.memory },
        shelf: Shelf::new(arguments.keep.as_deref()),
        uses_cache: !arguments.no_cache,
        jobs: arguments
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from),
    })
}

impl Checker<'_> {
    fn run(&mut self, arguments: &Check) -> Result<Standing, Diagnostic> {
        let (weaves, runner) = (matrix::weaves(arguments)?, runner(arguments)?);
        ctrlc::set_handler(spin::interrupt)
            .map_err(|error| Diagnostic::error(error.to_string()))?;
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(std::time::Duration::from_millis(200));
        }
        let (disk, bar) = (Disk::default(), self.bar);
        let mut pending: Vec<(usize, bool)> =
            (0..weaves.len()).map(|index| (index, false)).collect();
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
        let cases: Vec<Case> = self.cases.drain(..).map(|(_, case)| case).collect();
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

    /// Hands in the searches of the unvaried model, or of all its variants.
    fn weave(
        &mut self,
        index: usize,
        weave: &Weave,
        is_varied: bool,
        disk: &Disk,
        hand_in: HandIn<'_>,
    ) {
        let mut session = Session::new(&weave.inputs);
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
            let mut case = Case {
                title,
                expectation: expectation.clone().unwrap_or(Expectation::Pass),
                diff: None,
                runs: Vec::new(),
            };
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
                None => {
                    let first = messages
                        .iter()
                        .find(|message| message.severity == Severity::Error)
                        .map(|error| error.message.clone());
                    case.runs.push(Run {
                        outcome: Outcome::new(Verdict::Error, "weave", first.unwrap_or_default()),
                        ..Run::default()
                    });
                }
            }
            self.teller.tell(&session.store.sources, messages);
            self.cases.push((index, case));
        }
        disk.adopt(&session.disk);
    }
}

/// A misspelt name would check the same model for each value.
fn sweeps_something(session: &mut Session<'_>, work: &Work, weave: &Weave) -> bool {
    let sources = &work.model.code.store.sources;
    let texts = || {
        sources.read_since(0).filter(|file| file.name != "<command line>").map(|file| &file.bytes)
    };
    let is_unused = |name: &&String| {
        !texts().any(|text| code_words(text, false).any(|word| &text[word] == name.as_bytes()))
    };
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
