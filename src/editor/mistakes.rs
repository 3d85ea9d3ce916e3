//! The mistakes in a model, and in what an aspect makes of it. They are found apart from the analysis, as a
//! model that only serves an aspect needs none, and as those of an aspect cost a whole weave.

use std::rc::Rc;

use super::{Analysis, Settings};
use crate::inputs;
use crate::lint::{self, Purpose};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Loader, Severity};
use crate::weaving::{self, Variant};

impl Analysis {
    /// Its own, and the mistakes if they have been looked for.
    pub fn all_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().chain(self.mistakes.get().into_iter().flatten())
    }

    pub fn has_sought_mistakes(&self) -> bool {
        self.mistakes.get().is_some()
    }

    pub fn seek_mistakes(&self, loader: &dyn Loader, settings: &Settings) {
        self.mistakes.get_or_init(|| match &self.model {
            Some(model) if !self.has_errors() && self.is_of_model() => {
                lint::check(model, Purpose::Weaving, &settings.allowed)
            }
            Some(model) if !self.has_errors() && !self.is_described => {
                self.mistakes_when_woven(model, loader, settings)
            }
            _ => Vec::new(),
        });
    }

    fn is_of_model(&self) -> bool {
        !self.is_described && self.aspects.modules.items().next().is_none()
    }

    fn mistakes_when_woven(
        &self,
        plain: &Model,
        loader: &dyn Loader,
        settings: &Settings,
    ) -> Vec<Diagnostic> {
        let mut found = Diagnostics::default();
        for (variant, woven) in self.woven_models(loader, settings) {
            let mut own =
                inputs::mistakes(&woven, plain, &self.aspects, Purpose::Weaving, &settings.allowed);
            own.retain(|mistake| variant.is_none() || mistake.severity == Severity::Error);
            found.extend(own);
        }
        found.amend(|diagnostic| self.aspects.modules.show_import(&self.store.sources, diagnostic));
        found.list().to_vec()
    }

    /// The unvaried model, and the first variant of each `each` advice.
    pub(super) fn woven_models(
        &self,
        loader: &dyn Loader,
        settings: &Settings,
    ) -> Vec<(Option<Variant>, Rc<Model>)> {
        let (Some(job), Some(selections)) = (self.job(loader, settings), &self.selections) else {
            return Vec::new();
        };
        if self.aspects.modules.items().next().is_none() {
            return Vec::new();
        }
        let firsts =
            selections.variants(&self.aspects).into_iter().filter(|variant| variant.number == 1);
        let weave = |variant| {
            let ignored = &mut Diagnostics::default();
            Some((variant, weaving::weave_and_parse(&job, selections, variant, ignored)?.1))
        };
        [None].into_iter().chain(firsts.map(Some)).filter_map(weave).collect()
    }
}
