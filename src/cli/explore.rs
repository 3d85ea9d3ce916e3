//! What the commands that work on the state graph share.

use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use super::args::{Exploring, Playing};
use super::session::{Session, Work};
use super::subject::c_folder;
use super::weave::choose;
use super::{BAD_INPUT, INCOMPLETE, INTERRUPTED};
use crate::campaign::Shelf;
use crate::graph::{Graph, Origins, Refusal, Walk};
use crate::promela::{Kind, Listing, NodeId, sym};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::spin::{MODEL_FILE, Tools, Trail, explore};
use crate::{aspect, pointcut};

pub struct Explorer<'a, 's> {
    pub session: &'a mut Session<'s>,
    pub arguments: &'s Exploring,
    /// The exit status, if it is neither 0 nor that of bad input.
    pub status: Option<u8>,
}

pub struct Explored {
    pub graph: Graph,
    pub woven: Vec<u8>,
}

pub fn run<'s>(
    arguments: &'s Exploring,
    command: impl FnOnce(&mut Explorer<'_, 's>) -> Option<()>,
) -> ExitCode {
    let mut status = None;
    let is_well = Session::run(&arguments.inputs, |session| {
        session.diagnostics.keep(super::interrupt::listen(&super::interrupt::CANCEL))?;
        let mut explorer = Explorer { session, arguments, status: None };
        let outcome = command(&mut explorer).filter(|()| !super::interrupt::CANCEL.is_cancelled());
        status = explorer.status;
        outcome
    });
    let status = super::interrupt::CANCEL
        .is_cancelled()
        .then_some(INTERRUPTED)
        .or(status.filter(|status| is_well || *status == INCOMPLETE));
    ExitCode::from(status.unwrap_or(if is_well { 0 } else { BAD_INPUT }))
}

impl Explorer<'_, '_> {
    pub fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.session.diagnostics.keep(Err(error))
    }

    /// Also gives its text.
    pub fn woven(&mut self, work: &Work) -> Option<(Rc<Model>, Vec<u8>)> {
        let session = &mut *self.session;
        let variants = work.selections.variants(&work.aspects);
        let variant = session.diagnostics.keep(choose(&variants, self.arguments.choice.variant))?;
        let woven = session.weave(work, variant)?;
        let code =
            woven.parse(&work.model).map_err(|errors| session.diagnostics.extend(errors)).ok()?;
        Some((Rc::new(code.into()), woven.text))
    }

    pub fn tools(&mut self) -> Option<Tools> {
        self.session.diagnostics.keep(Tools::find(self.arguments.means.compiler.as_deref()))
    }

    pub fn note_refusal(&mut self, Refusal { error, is_incomplete }: Refusal) {
        self.status = is_incomplete.then_some(INCOMPLETE);
        self.session
            .diagnostics
            .extend((!super::interrupt::CANCEL.is_cancelled()).then_some(error));
    }

    pub fn explore(&mut self, work: &Work) -> Option<Explored> {
        self.explore_or(work, false)
    }

    /// If `needs_only_processes`, a search that fails leaves a graph without states.
    pub fn explore_or(&mut self, work: &Work, needs_only_processes: bool) -> Option<Explored> {
        let (model, woven) = self.woven(work)?;
        let (tools, c_folder) = (self.tools()?, c_folder(&model.code, &work.model.code));
        let hidden = model
            .code
            .root()
            .children()
            .find(|unit| unit.is(Kind::Declaration) && unit.keyword() == sym::HIDDEN);
        let warning = Diagnostic::warning(
            "states that differ only in a `hidden` variable count as one, as in pan",
        );
        self.session.diagnostics.extend(hidden.map(|unit| warning.at(unit.span())));
        let request = explore::Request {
            tools: &tools,
            budget: self.arguments.means.budget(),
            cancel: &super::interrupt::CANCEL,
            most_states: Some(self.arguments.limit.get()),
            c_folder: c_folder.as_deref(),
        };
        let origins = Origins::of(&work.model.code);
        let graph = Graph::explore(model.clone(), &origins, &request).or_else(|refusal| {
            let unsearched = explore::Request { most_states: None, ..request };
            let graph = needs_only_processes.then(|| Graph::explore(model, &origins, &unsearched));
            let Some(Ok(graph)) = graph else { return Err(refusal) };
            let warning = Diagnostic::warning("deadlocks and failed assertions are not shown");
            self.session.diagnostics.push(warning.note(refusal.error.message));
            Ok(graph)
        });
        Some(Explored { graph: graph.map_err(|refusal| self.note_refusal(refusal)).ok()?, woven })
    }

    pub fn warn_of_claims(&mut self, model: &Model) {
        let is_claim = |kind| matches!(kind, Kind::Ltl | Kind::Never | Kind::Trace | Kind::Notrace);
        let claim = model.code.root().children().find(|unit| is_claim(unit.kind()));
        self.session.diagnostics.extend(claim.map(|claim| {
            Diagnostic::warning("claims are left out here; `weave check` checks them")
                .at(claim.span())
        }));
    }

    /// What the pointcut of a flag selects, which must be something.
    pub fn select(&mut self, model: &Rc<Model>, flag: &str, text: &str) -> Option<Vec<NodeId>> {
        let Session { store, diagnostics, .. } = &mut *self.session;
        let text = store.sources.add(Path::new(&format!("<{flag}>")), text.into()).content();
        let pointcut = aspect::read_pointcut(&store.sources, text, diagnostics)?;
        let query = pointcut::compile(&pointcut, diagnostics)?;
        let points =
            pointcut::select(model, &Default::default(), &[&query], diagnostics).pop()??;
        if points.is_empty() {
            let error = Diagnostic::error("this pointcut matches nothing").at(query.span);
            diagnostics.push(pointcut::explain_empty(model, &pointcut, error));
            return None;
        }
        Some(points.to_vec())
    }

    /// The counterexample to play, if there is one.
    pub fn walk(
        &mut self,
        Explored { graph, woven }: &Explored,
        playing: &Playing,
    ) -> Option<Option<Walk>> {
        let Some(name) = &playing.replay else { return Some(graph.nearest_fault()) };
        let (kept, folder) =
            self.session.diagnostics.keep(Shelf::new(None).open(name.as_deref()))?;
        let read = |name: &str| std::fs::read(folder.join(name)).unwrap_or_default();
        // The layout and the names of the files may differ.
        let words = |text: &[u8]| Listing::of(text).ok().map(|listing| listing.text);
        if words(&read(MODEL_FILE)) != words(woven) {
            let error = Diagnostic::error(format!(
                "that failure is of another model, or of an earlier text: {}",
                kept.title
            ));
            let files = format!(
                "give the same files and flags, or `{}` as the model",
                folder.join(MODEL_FILE).display()
            );
            return self.refuse(error.note(files));
        }
        let trail = Trail::read(
            &String::from_utf8_lossy(&read(&format!("{MODEL_FILE}.trail"))),
            &kept.search,
        );
        let walk = graph.walk(&trail, kept.reason, kept.message);
        walk.map(Some).or_else(|| {
            self.refuse(Diagnostic::error("the trail of that failure is no path of the graph"))
        })
    }
}
