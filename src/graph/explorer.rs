//! From the files of a weave to their state graph, for each command that works on one.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Graph, Refusal, Walk};
use crate::cancel::Cancel;
use crate::inputs::{Matched, Session};
use crate::lint;
use crate::promela::{Kind, Node, sym};
use crate::results::{Cache, Kept};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::spin::{Budget, Flags, MODEL_FILE, Tools, Trail, explore, without_slow_ones};
use crate::trace::{Listing, files_of};
use crate::weaving::Variant;

#[derive(Clone)]
pub struct Options {
    pub variant: Option<Variant>,
    /// A graph with more states is refused.
    pub limit: usize,
    pub budget: Budget,
    /// If one is named, no other compiler is used.
    pub compiler: Option<PathBuf>,
}

/// A method that gives `None` has put an error into the session, unless it was cancelled.
pub struct Explorer<'a> {
    pub session: &'a mut Session,
    pub options: Options,
    pub cancel: &'a Cancel,
    /// The last error is that a search ran out of time or memory, and not a mistake in the input.
    pub is_incomplete: bool,
}

pub struct Explored {
    pub graph: Graph,
    pub woven: Vec<u8>,
}

/// Which counterexample is played on a graph.
#[derive(Clone, Copy)]
pub enum Played<'a> {
    /// This is a shortest path to a failed assertion or a deadlock, if there is one.
    Nearest,
    /// This is a failure that a check has kept, by its id or folder, or else the last.
    Kept(Option<&'a Path>),
}

impl<'a> Explorer<'a> {
    pub fn new(session: &'a mut Session, options: Options, cancel: &'a Cancel) -> Self {
        Self { session, options, cancel, is_incomplete: false }
    }

    /// The woven model, and its text.
    pub fn woven(&mut self, matched: &Matched) -> Option<(Rc<Model>, Vec<u8>)> {
        let variant = self.session.diagnostics.keep(matched.choose(self.options.variant))?;
        let (woven, model) =
            self.session.weave_and_judge(matched, variant, lint::Purpose::Searching)?;
        Some((model, woven.text))
    }

    pub fn tools(&mut self) -> Option<Tools> {
        self.session.diagnostics.keep(Tools::find(self.options.compiler.as_deref()))
    }

    pub fn refuse<T>(&mut self, refusal: Refusal) -> Option<T> {
        self.is_incomplete = refusal.is_incomplete;
        if self.cancel.is_cancelled() {
            return None;
        }
        self.session.refuse(refusal.error)
    }

    pub fn explore(&mut self, matched: &Matched) -> Option<Explored> {
        match self.try_to_explore(matched, Some(self.options.limit))? {
            Ok(explored) => Some(explored),
            Err(refusal) => self.refuse(refusal),
        }
    }

    /// The graphs of the processes need no search, so one that fails leaves a graph without states.
    pub fn explore_processes(&mut self, matched: &Matched) -> Option<Explored> {
        let refusal = match self.try_to_explore(matched, Some(self.options.limit))? {
            Ok(explored) => return Some(explored),
            Err(refusal) => refusal,
        };
        let Ok(explored) = self.try_to_explore(matched, None)? else { return self.refuse(refusal) };
        let warning = Diagnostic::warning("deadlocks and failed assertions are not shown");
        self.session.diagnostics.push(warning.note(refusal.error.message));
        Some(explored)
    }

    fn try_to_explore(
        &mut self,
        matched: &Matched,
        most_states: Option<usize>,
    ) -> Option<Result<Explored, Refusal>> {
        let (model, woven) = self.woven(matched)?;
        let tools = self.tools()?;
        self.warn_of_hidden_variables(&model);
        let c_folder = matched.c_folder(&model);
        let request = explore::Request {
            tools: &tools,
            budget: self.options.budget,
            cancel: self.cancel,
            flags: &Flags::default(),
            c_folder: c_folder.as_deref(),
        };
        let listing = Listing::of(&model, &files_of(&matched.model.code));
        let graph = Graph::explore(model, &listing, request, most_states);
        Some(graph.map(|graph| Explored { graph, woven }))
    }

    pub fn warn_of_hidden_variables(&mut self, model: &Model) {
        let is_hidden =
            |unit: &Node<'_>| unit.is(Kind::Declaration) && unit.keyword() == sym::HIDDEN;
        if let Some(unit) = model.code.root().children().find(is_hidden) {
            let message = "states that differ only in a `hidden` variable count as one, as in pan";
            self.session.diagnostics.push(Diagnostic::warning(message).at(unit.span()));
        }
    }

    pub fn warn_of_claims(&mut self, model: &Model) {
        let is_claim = |kind| matches!(kind, Kind::Ltl | Kind::Never | Kind::Trace | Kind::Notrace);
        if let Some(claim) = model.code.root().children().find(|unit| is_claim(unit.kind())) {
            let warning =
                Diagnostic::warning("claims are left out here; `weave check` checks them");
            self.session.diagnostics.push(warning.at(claim.span()));
        }
    }
}

/// The layout and the names of the files may differ. With a slow formula, a failure is kept with the
/// listing that was searched.
fn is_kept_text_of(kept: &[u8], woven: &[u8], claim: Option<&str>) -> bool {
    let listing = |text: &[u8]| Some(Listing::of(&Listing::read_model(text).ok()?, &[]));
    let Some(own) = listing(woven) else { return false };
    let lines = kept.split_inclusive(|byte| *byte == b'\n');
    let unmarked =
        Vec::from_iter(lines.filter(|line| !line.starts_with(b"#line ")).flatten().copied());
    let is_searched = |needed| {
        let searched = without_slow_ones(&own, needed);
        searched != own.text && unmarked.starts_with(&searched)
    };
    listing(kept).is_some_and(|kept| kept.text == own.text)
        || is_searched(claim)
        || is_searched(None)
}

/// A kept failure with its trail, if it is one of this woven text.
pub fn kept_trail(name: Option<&Path>, woven: &[u8]) -> Result<(Kept, Trail), Diagnostic> {
    let (kept, folder) = Cache::new(None).open(name)?;
    let kept_text = std::fs::read(folder.join(MODEL_FILE)).unwrap_or_default();
    if !is_kept_text_of(&kept_text, woven, kept.search.claim.as_deref()) {
        let error = Diagnostic::error(format!(
            "that failure is of another model, or of an earlier text: {}",
            kept.title
        ));
        return Err(error.note(format!(
            "give the same files and flags, or `{}` as the model",
            folder.join(MODEL_FILE).display()
        )));
    }
    let trail = std::fs::read_to_string(folder.join(format!("{MODEL_FILE}.trail")))
        .map_err(|_| Diagnostic::error("that failure has no trail"))?;
    let trail = Trail::read(&trail, &kept.search);
    Ok((kept, trail))
}

impl Explored {
    pub fn walk(&self, played: Played<'_>) -> Result<Option<Walk>, Diagnostic> {
        let Played::Kept(name) = played else { return Ok(self.graph.nearest_fault()) };
        let (kept, trail) = kept_trail(name, &self.woven)?;
        match self.graph.walk(&trail, kept.reason, kept.message) {
            Some(walk) => Ok(Some(walk)),
            None => Err(Diagnostic::error("the trail of that failure is no path of the graph")),
        }
    }
}
