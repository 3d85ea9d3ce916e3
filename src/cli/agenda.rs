//! Which cases a check has, which of them are this shard's, and in what order they run.

use std::collections::BTreeMap;

use super::args::Check;
use super::matrix::Weave;
use crate::campaign::Title;
use crate::campaign::balance;
use crate::campaign::database::{CaseId, CheckId, Database, Enrolment, Home};
use crate::promela::preprocess::MacroFlag;
use crate::source::Diagnostic;

pub struct Agenda {
    pub check: CheckId,
    /// The cases of this shard, each once, and the costliest first.
    pub items: Vec<Item>,
}

#[derive(Clone, Copy)]
pub struct Item {
    /// Among the enrolments.
    pub index: usize,
    pub case: CaseId,
    pub cost: f64,
}

/// The flags that make another case of the same model and goal.
pub fn options(check: &Check, home: &Home) -> String {
    let preprocessor = &check.common.preprocessor;
    let macros = preprocessor.macros.iter().map(|flag| match flag {
        MacroFlag::Define(text) => format!("-D{text}"),
        MacroFlag::Undefine(name) => format!("-U{name}"),
    });
    let passed = [("spin", &check.spin_flag), ("cc", &check.cc_flag), ("pan", &check.pan_flag)];
    let words = macros
        .chain(preprocessor.include_folders.iter().map(|folder| format!("-I{}", home.name(folder))))
        .chain(check.with.iter().map(|aspect| format!("--with={}", home.name(aspect))))
        .chain(check.cases.keep_isomorphic.then(|| "--keep-isomorphic".into()))
        .chain(passed.iter().flat_map(|(tool, flags)| {
            flags.iter().map(move |flag| format!("--{tool}-flag={flag}"))
        }));
    Vec::from_iter(words).join(" ")
}

pub fn enrolment(home: &Home, weave: &Weave, title: Title, options: &str) -> Enrolment {
    // A title loses the bytes of a name that are not UTF-8, and two files must not share a case.
    let paths = weave.inputs.model.iter().chain(&weave.inputs.aspects);
    let lossy = paths.filter(|path| path.to_str().is_none());
    let options = &lossy.fold(options.to_owned(), |text, path| format!("{text} {path:?}"));
    let is_swept = |(name, _): &(&String, &String)| !weave.model.consts.contains_key(*name);
    let swept = BTreeMap::from_iter(weave.title.params.iter().filter(is_swept));
    let swept = weave.title.listed.as_ref().map(|_| format!("{swept:?}"));
    Enrolment::new(home, title, options, swept.as_deref(), weave.model.size())
}

fn costs(cases: &[Enrolment], timed: &[Option<&Database>]) -> Result<Vec<f64>, Diagnostic> {
    let times: Vec<_> = timed.iter().flatten().map(|one| one.costs()).collect::<Result<_, _>>()?;
    let piece = |case: &Enrolment| {
        (case.size, times.iter().find_map(|times| times.get(&case.identity).copied()))
    };
    Ok(balance::predict(&Vec::from_iter(cases.iter().map(piece))))
}

/// Each machine must find the same shards, so the times in its own database do not count.
fn in_shard(
    check: &Check,
    cases: &[Enrolment],
    earlier: Option<&Database>,
) -> Result<Vec<bool>, Diagnostic> {
    let Some((number, count)) = check.campaign.shard else { return Ok(vec![true; cases.len()]) };
    let speeds = match &check.campaign.speeds[..] {
        [] => vec![1.0; count],
        given if given.len() == count => given.to_vec(),
        _ => {
            return Err(Diagnostic::error(format!(
                "`--speeds` needs one number for each of the {count} shards"
            )));
        }
    };
    let mut is_in = vec![false; cases.len()];
    for index in &balance::split(&costs(cases, &[earlier])?, &speeds)[number - 1] {
        is_in[*index] = true;
    }
    Ok(is_in)
}

pub fn agenda(
    check: &Check,
    database: &Database,
    cases: &[Enrolment],
    tools: &str,
) -> Result<Agenda, Diagnostic> {
    let earlier = check.campaign.costs.as_deref().map(Database::open).transpose()?;
    let is_wanted = in_shard(check, cases, earlier.as_ref())?;
    let costs = costs(cases, &[Some(database), earlier.as_ref()])?;
    let words = Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
    let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    let (id, ids) = database.enrol([&command, tools], cases, &is_wanted)?;
    let mut seen = rustc_hash::FxHashSet::default();
    let order = balance::falling(&costs).into_iter();
    let order = order.filter(|index| is_wanted[*index] && seen.insert(ids[*index]));
    Ok(Agenda {
        check: id,
        items: order.map(|index| Item { index, case: ids[index], cost: costs[index] }).collect(),
    })
}
