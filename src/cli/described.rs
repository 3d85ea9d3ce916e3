//! Reads a description and goes through its cases, for `weave env` and `weave check`.

use std::num::NonZeroUsize;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::STACK_BYTES;
use super::disk::Disk;
use super::matrix::Sweep;
use crate::environment::language::description::Description;
use crate::environment::{self, Case, Cell, Composed, Coverage, Request, Target, language};
use crate::promela::Store;
use crate::promela::preprocess::Options;
use crate::source::{Diagnostic, Diagnostics, Span};

/// What is written or checked, unless `--limit` says otherwise.
pub const MOST_CASES: u64 = 1_000_000;

pub struct Described {
    pub store: Rc<Store>,
    pub text: Span,
    pub description: Arc<Description>,
}

/// Starts a progress bar anew.
pub fn show(bar: &ProgressBar, template: &str, length: u64) {
    bar.set_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    bar.set_length(length);
    bar.set_position(0);
}

pub fn start_workers(jobs: Option<NonZeroUsize>) {
    // If they run already, they serve as well.
    let _ = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.map_or(0, usize::from))
        .stack_size(STACK_BYTES)
        .build_global();
}

impl Described {
    pub fn read(
        store: &Rc<Store>,
        disk: &Disk,
        path: &Path,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let text = diagnostics
            .keep(disk.load(&store.sources, path, language::DESCRIPTION_BYTES))?
            .content();
        let errors = diagnostics.error_count();
        let description = Arc::new(language::read(&store.sources, text, diagnostics).0);
        (diagnostics.error_count() == errors).then(|| Self {
            store: store.clone(),
            text,
            description,
        })
    }

    pub fn consts(&self) -> impl Iterator<Item = &String> {
        self.description.consts.iter().map(|(name, _)| &name.text)
    }

    pub fn target(
        &self,
        disk: &Disk,
        options: &Options,
        diagnostics: &mut Diagnostics,
    ) -> Option<Target> {
        let errors = diagnostics.error_count();
        let target = environment::read_target(
            &self.store,
            disk,
            options,
            &self.description,
            self.text,
            diagnostics,
        );
        target.filter(|_| diagnostics.error_count() == errors)
    }

    /// Of `sweeps`, those count that name its constants.
    pub fn request<'a>(
        &self,
        sweeps: impl Iterator<Item = &'a Sweep>,
        keeps_isomorphic: bool,
        most_cases: u64,
    ) -> Result<Request, Diagnostic> {
        let mut consts: Vec<(String, Vec<i64>)> = Vec::new();
        for Sweep { name, values } in
            sweeps.filter(|sweep| self.consts().any(|known| *known == sweep.name))
        {
            if consts.iter().any(|(earlier, _)| earlier == name) {
                return Err(Diagnostic::error(format!("`{name}` is swept twice")));
            }
            let number = |value: &String| {
                value.parse::<i32>().map(i64::from).map_err(|_| {
                    Diagnostic::error(format!("the constant `{name}` takes numbers, not `{value}`"))
                })
            };
            let values: indexmap::IndexSet<i64> =
                values.iter().map(number).collect::<Result<_, _>>()?;
            consts.push((name.clone(), values.into_iter().collect()));
        }
        // The numbers of the cases do not depend on the order of the flags.
        consts.sort_by_key(|(name, _)| self.consts().position(|known| known == name));
        Ok(Request { consts, drops_isomorphic: !keeps_isomorphic, most_cases })
    }

    pub fn cells(
        &self,
        request: &Request,
        bar: &ProgressBar,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<Cell>> {
        show(bar, "{spinner} {human_pos} graphs found, {elapsed}", 0);
        let progress = |count| {
            bar.set_position(count);
            !super::interrupt::CANCEL.is_cancelled()
        };
        environment::cells(&self.description, request, progress, diagnostics)
    }
}

/// Composes all cases and gives each to `make`, in parallel, and then what that made to `take`, in order.
pub fn each_case<T: Send>(
    cells: &[Cell],
    diagnostics: &mut Diagnostics,
    make: impl Fn(&Case, &Composed) -> Result<T, Diagnostic> + Sync,
    mut take: impl FnMut(Case, T) -> Result<(), Diagnostic>,
) -> Option<Coverage> {
    let work = |case: &Case| {
        let composed = case.compose()?;
        let doubt = composed.doubt(&case.world, &case.graph);
        Ok((make(case, &composed)?, doubt, Coverage::of(&composed)))
    };
    let mut coverage = Coverage::default();
    let mut take_batch = |cases: Vec<Case>| {
        let results: Vec<Result<_, Diagnostic>> = cases.par_iter().map(work).collect();
        for (case, result) in cases.into_iter().zip(results) {
            let (made, doubt, covered) = diagnostics.keep(result)?;
            coverage.add(covered);
            diagnostics.extend(doubt);
            diagnostics.keep(take(case, made))?;
        }
        (!super::interrupt::CANCEL.is_cancelled()).then_some(())
    };
    let is_whole = environment::each_batch(cells, |cases| take_batch(cases).is_some());
    diagnostics.keep(is_whole)?.then_some(coverage)
}

/// A misspelt name would leave its constant as it is.
pub fn check_consts(given: &[Sweep], known: &[&String]) -> Result<(), Diagnostic> {
    let error = |Sweep { name, .. }: &Sweep| {
        Diagnostic::error(format!("`--const {name}` names no constant of a description"))
            .suggest(name, known)
    };
    given.iter().find(|sweep| !known.contains(&&sweep.name)).map(error).map_or(Ok(()), Err)
}
