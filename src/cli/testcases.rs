//! `weave tests`.

use rayon::prelude::*;

use super::args::Tests;
use super::invocation::Invocation;
use crate::cancel::Cancel;
use crate::source::counted;
use crate::suite::Cases;
use crate::testcases::{Order, Request, Template, write_programs};

pub fn tests(invocation: &mut Invocation<'_>, arguments: &Tests, cancel: &Cancel) -> Option<()> {
    let session = &mut invocation.session;
    let store = session.store.clone();
    let sources = &store.sources;
    let template =
        arguments.template.as_ref().map(|name| Template::load(sources, &session.disk, name));
    let template = session.diagnostics.keep(template.transpose())?;
    let cases = Cases {
        consts: arguments.consts.clone(),
        keeps_isomorphic: arguments.keep_isomorphic,
        limit: None,
    };
    let request = Request {
        observed: &arguments.observe,
        calls: arguments.calls.as_deref(),
        caller: arguments.caller.as_deref(),
        order: if arguments.shortest { Order::BreadthFirst } else { Order::DepthFirst },
        is_distinct: arguments.distinct,
        names_mtypes: arguments.mtype_names,
        cases: &cases,
    };
    let suite =
        invocation.explore(&arguments.exploring, cancel, |explorer| request.generate(explorer))?;
    let (Some(template), Some(folder)) = (template, &arguments.exploring.inputs.output) else {
        let line = |case| cancel.check().map(|()| suite.json_line(case));
        let lines: Result<String, _> = (0..suite.count()).into_par_iter().map(line).collect();
        return invocation.write_result(lines.ok()?);
    };
    let written =
        write_programs(&suite, sources, &template, folder, arguments.per_file.get(), cancel);
    let programs = invocation.session.diagnostics.keep(written)?;
    let cases = counted(suite.count(), "test case");
    invocation.write(None, format!("{cases} in {}\n", counted(programs, "program")))
}
