//! `weave tests`.

use std::path::Path;

use rayon::prelude::*;

use super::args::Tests;
use super::invocation::Invocation;
use crate::cancel::Cancel;
use crate::source::{counted, limits};
use crate::testcases::{C_TEMPLATE, Order, Request, write_programs};

pub fn tests(invocation: &mut Invocation<'_>, arguments: &Tests, cancel: &Cancel) -> Option<()> {
    let session = &mut invocation.session;
    let store = session.store.clone();
    let sources = &store.sources;
    let template = match arguments.template.as_deref() {
        Some(name) if name == Path::new("c") && !name.is_file() => {
            Some(sources.add(Path::new("test.c"), C_TEMPLATE.into()))
        }
        Some(path) => Some(session.diagnostics.keep(session.disk.load(
            sources,
            path,
            limits::SOURCE_BYTES,
        ))?),
        None => None,
    };
    let request = Request {
        observed: &arguments.observe,
        calls: arguments.calls.as_deref(),
        caller: &arguments.caller,
        order: if arguments.shortest { Order::BreadthFirst } else { Order::DepthFirst },
    };
    let suite =
        invocation.explore(&arguments.exploring, cancel, |explorer| request.generate(explorer))?;
    let (Some(template), Some(folder)) = (template, &arguments.exploring.inputs.output) else {
        let line = |case| cancel.check().map(|()| suite.json_line(case));
        let lines: Result<String, _> = (0..suite.count()).into_par_iter().map(line).collect();
        return invocation.write_result(lines.ok()?);
    };
    let written =
        write_programs(&suite, sources, template, folder, arguments.per_file.get(), cancel);
    let programs = invocation.session.diagnostics.keep(written)?;
    let cases = counted(suite.count(), "test case");
    invocation.write(None, format!("{cases} in {}\n", counted(programs, "program")))
}
