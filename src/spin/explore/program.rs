//! A pan with all variables and statements of a model, and without its claims.

use std::time::Instant;

use super::{Automata, Layout, Request};
use crate::aspect::Property;
use crate::lint::clashing_names;
use crate::spin::patch::unfit;
use crate::spin::strategy::{Limits, Strategy};
use crate::spin::translation::Translation;
use crate::spin::verifier::{Attempt, Builds, Verifier, scratch_with};
use crate::spin::{Flags, Gauge, Search, automata, dialect};
use crate::temporary::Temporary;
use crate::trace::Listing;

/// Without these, variables that are never read vanish, dead ones are zeroed, and statements merge.
const FAITHFUL: [&str; 3] = ["-o1", "-o2", "-o3"];

pub(super) struct Program<'a> {
    request: Request<'a>,
    scratch: Temporary,
    flags: Flags,
    /// With these, Spin merges statements as it does for a check.
    merging_flags: Flags,
    search: Search,
    aliased: Vec<String>,
    gauge: Gauge,
}

impl<'a> Program<'a> {
    pub fn translate(request: Request<'a>, text: &[u8]) -> Attempt<Self> {
        let mut spin = request.flags.spin.clone();
        spin.retain(|flag| !FAITHFUL.contains(&flag.as_str()));
        let merging_flags = Flags { spin: spin.clone(), ..Flags::default() };
        spin.extend(FAITHFUL.map(String::from));
        let mut program = Self {
            request,
            scratch: scratch_with(text)?,
            flags: Flags { spin, pan: ["-A", "-n"].map(String::from).into(), ..Flags::default() },
            merging_flags,
            search: Search { ignores_end: true, ..Search::of(Property::Safety) },
            aliased: Listing::read_model(text).map(|own| clashing_names(&own)).unwrap_or_default(),
            gauge: Gauge::default(),
        };
        program.verifier().translate()?;

        // Embedded C may need the user's flags, but pan's own switches would make another pan.
        let translation = Translation { folder: program.scratch.path() };
        let mut given = request.flags.clone();
        given.take_macros(|name| translation.has_switch(name));
        let compiler = &mut program.flags.compiler;
        compiler.extend(dialect::flags(text));
        compiler.extend(given.compiler);
        compiler.extend(request.c_folder.map(|folder| format!("-I{}", folder.display())));
        Ok(program)
    }

    /// With this, pan logs its search.
    pub fn logging(mut self) -> Self {
        self.flags.compiler.push("-DCHECK".into());
        self
    }

    /// Each verifier has the whole time of the budget.
    pub fn verifier(&self) -> Verifier<'_> {
        let Request { tools, budget, cancel, .. } = self.request;
        Verifier {
            tools,
            flags: &self.flags,
            search: &self.search,
            budget,
            deadline: Instant::now() + budget.time,
            scratch: self.scratch.path(),
            cancel,
            limits: Limits::new(budget),
            gauge: &self.gauge,
            extension: None,
            aliased: &self.aliased,
            builds: Builds::default(),
        }
    }

    pub fn merging_verifier(&self) -> Verifier<'_> {
        Verifier { flags: &self.merging_flags, ..self.verifier() }
    }

    /// Has `change` edit the source of pan, and compiles that.
    pub fn build(
        &self,
        strategy: Strategy,
        change: impl FnOnce(&Verifier<'_>, &Layout) -> Attempt<()>,
    ) -> Attempt<Automata> {
        let verifier = self.verifier();
        let source = verifier.read("pan.c")?;
        let layout = Layout::read(&String::from_utf8_lossy(&source)).map_err(unfit)?;
        let lines = verifier.tables()?.lines_by_id();
        change(&verifier, &layout)?;
        verifier.build(strategy)?;
        let (automata, transitions) = automata::read(&verifier, &layout.proctypes, &lines)?;
        Ok(Automata { layout, automata, transitions })
    }
}
