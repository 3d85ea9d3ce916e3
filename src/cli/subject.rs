//! From the inputs of one weave to the model that is searched.

use std::path::{Path, PathBuf};

use super::matrix::Weave;
use super::session::{Session, Work};
use crate::campaign::{self, Run, Subject, Title};
use crate::promela::{Code, Kind, Listing, code_words};
use crate::semantics::Model;
use crate::source::{Diagnostic, Severity};
use crate::spin::{Outcome, Reason, Search, Verdict};
use crate::weaving::Variant;

pub fn session_of(weave: &Weave) -> Session<'_> {
    let mut session = Session::new(&weave.inputs);
    (session.generated, session.is_one_of_many) =
        (weave.model.generated_text(), weave.family.is_some());
    session
}

/// The run of a model that could not be woven.
pub fn unwoven(messages: &[Diagnostic]) -> Run {
    let first = messages.iter().find(|message| message.severity == Severity::Error);
    let message = first.map(|error| error.message.clone()).unwrap_or_default();
    Run { outcome: Outcome::new(Verdict::Error, Reason::Weave, message), ..Run::default() }
}

/// A misspelt name would check the same model for each value.
pub fn sweeps_something(session: &mut Session<'_>, work: &Work, weave: &Weave) -> bool {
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

/// If the woven model has embedded C, the folder from which that may include files.
pub fn c_folder(woven: &Code, model: &Code) -> Option<PathBuf> {
    let is_c = |kind| matches!(kind, Kind::CCode | Kind::CExpr | Kind::CState);
    let path = || std::path::absolute(&model.store.sources.file(model.source).path).ok();
    let folder = || path().and_then(|path| path.parent().map(Path::to_owned)).unwrap_or_default();
    woven.root().subtree().any(|node| is_c(node.kind())).then(folder)
}

pub fn prepare(
    session: &mut Session<'_>,
    work: &Work,
    variant: Option<Variant>,
) -> Option<(Subject, Vec<Search>)> {
    let (woven, model) = (session.weave(work, variant)?, &work.model.code);
    let parsed = (!session.inputs.aspects.is_empty()).then(|| woven.parse(&work.model)).transpose();
    let parsed = parsed.map_err(|errors| session.diagnostics.extend(errors)).ok()?;
    let parsed = parsed.map(Model::from);
    let searched = parsed.as_ref().unwrap_or(&work.model);
    let code = &searched.code;
    let mut searches = campaign::searches(code, &work.aspects.modules, &mut session.diagnostics)?;
    let listing = session.diagnostics.keep(Listing::of(&woven.text))?;
    campaign::corrections::correct(searched, &listing, &mut searches);
    let mut model_files: Vec<String> = model
        .preprocessed
        .flat
        .marks
        .iter()
        .map(|mark| model.store.marked_name(mark.at.file))
        .collect();
    model_files.sort();
    model_files.dedup();
    let c_folder = c_folder(code, model);
    let is_listed = session.is_one_of_many;
    Some((Subject { woven: woven.text, listing, model_files, c_folder, is_listed }, searches))
}

pub fn diff(unvaried: &[u8], variant: &Subject, title: &Title) -> String {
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
