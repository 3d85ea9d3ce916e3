//! `weave step`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::args::Step;
use super::invocation::Invocation;
use crate::cancel::Cancel;
use crate::graph::Graph;
use crate::graph::explorer::{Explorer, Played, kept_trail};
use crate::graph::stepper::Stepper;
use crate::report::graph::StepperView;
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::spin::explore::{Order, Request};
use crate::trace::{Listing, files_of};

pub fn step(invocation: &mut Invocation<'_>, arguments: &Step, cancel: &Cancel) -> Option<()> {
    let reads_standard_input = invocation.session.inputs.model == Path::new("-");
    if reads_standard_input || arguments.exploring.inputs.output.is_some() {
        return invocation.session.refuse(Diagnostic::error(
            "`weave step` talks on standard input and output, so it takes no `-` and no `-o`",
        ));
    }
    let mut explorer =
        Explorer::new(&mut invocation.session, arguments.exploring.options(), cancel);
    let matched = explorer.session.read()?;
    let (model, woven) = explorer.woven(&matched)?;
    let tools = explorer.tools()?;
    let kept = match arguments.playing.played() {
        Played::Kept(name) => Some(explorer.session.diagnostics.keep(kept_trail(name, &woven))?),
        Played::Nearest => None,
    };
    let flags = kept.as_ref().map(|(kept, _)| kept.flags()).unwrap_or_default();
    let c_folder = matched.c_folder(&model);
    let budget = explorer.options.budget;
    let request =
        Request { tools: &tools, budget, cancel, flags: &flags, c_folder: c_folder.as_deref() };
    let listing = Listing::of(&model, &files_of(&matched.model.code));
    let has_claim = kept.as_ref().is_some_and(|(_, trail)| trail.has_claim);
    let (graph, simulator) = match Graph::simulate(model.clone(), &listing, request, has_claim) {
        Ok(built) => built,
        Err(refusal) => {
            return invocation
                .explore(&arguments.exploring, cancel, |explorer| explorer.refuse(refusal));
        }
    };

    let diagnostics = &mut invocation.session.diagnostics;
    let mut stepper = diagnostics.keep(Stepper::new(&graph, &simulator, arguments.seed))?;
    match kept {
        Some((kept, trail)) => {
            diagnostics.keep(stepper.load_trail(kept.message, &trail, kept.reason.is_cycle()))?;
        }
        None => {
            let (listing, limit) = (&listing, arguments.exploring.limit.get());
            stepper.find_counterexample_with(Box::new(move || {
                nearest_fault(model, listing, request, limit)
            }));
        }
    }
    if let Some(count) = arguments.random {
        diagnostics.keep(stepper.wander(count))?;
    }
    invocation.clear_timeout();
    invocation.show_messages();
    // A reader such as `head` may stop early.
    let ending = converse(stepper, cancel).unwrap_or(Ok(()));
    invocation.session.diagnostics.keep(ending)
}

/// Only this needs the state graph.
fn nearest_fault(
    model: Rc<Model>,
    listing: &Listing,
    request: Request<'_>,
    limit: usize,
) -> Result<(String, Vec<Order>), String> {
    let graph = Graph::explore(model, listing, request, Some(limit)).map_err(|refusal| {
        format!("{}; `weave check` can find one for `--replay`", refusal.error.message)
    })?;
    let walk = graph.nearest_fault().ok_or("no assertion can fail, and there is no deadlock")?;
    let routes = Vec::from_iter(walk.edges.iter().map(|edge| graph.route(*edge).clone()));
    Ok((walk.title, graph.orders(&routes)))
}

/// Ends with the input, the output, or Ctrl-C. The inner error is that pan could not take a step.
fn converse(mut stepper: Stepper<'_>, cancel: &Cancel) -> io::Result<Result<(), Diagnostic>> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let is_typed = io::stdin().is_terminal();
    let mut answer = Some(StepperView { stepper: &stepper }.greeting());
    while let Some(text) = answer {
        write!(io::stdout(), "{text}\n> ")?;
        io::stdout().flush()?;
        let line = loop {
            match lines.recv_timeout(Duration::from_millis(50)) {
                Ok(line) => break line,
                Err(RecvTimeoutError::Timeout) if !cancel.is_cancelled() => {}
                Err(_) => return writeln!(io::stdout()).map(Ok),
            }
        };
        if !is_typed {
            writeln!(io::stdout(), "{}", line.trim())?;
        }
        match stepper.obey(&line) {
            Ok(reply) => answer = StepperView { stepper: &stepper }.reply(&reply),
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Ok(()))
}
