//! Where advice lands, and what it looks like there.

use std::collections::BTreeMap;

use super::{Analysis, Settings};
use crate::promela::{Node, tidy};
use crate::source::{Diagnostic, Diagnostics, Loader, Span};
use crate::weaving::{self, Variant};

/// One advice, `declare` or `import` of a file, with the matches of all the advice that it brings.
pub struct Mark<'a> {
    pub head: Span,
    pub points: Vec<Node<'a>>,
    /// Its first match, if that is one of advice.
    first: Option<Variant>,
}

impl Analysis {
    /// The marks in `file`, in order.
    pub fn marks(&self, file: Span) -> Vec<Mark<'_>> {
        let (Some(model), Some(selections)) = (&self.model, &self.selections) else {
            return Vec::new();
        };
        let all_advice = self.aspects.placed();
        let all_matches = selections.placed();
        let mut by_head = BTreeMap::new();
        for (index, (advice, matches)) in all_advice.zip(all_matches).enumerate() {
            let Some(matches) = matches else { continue };
            let imports = self.aspects.modules.imports_of(advice.code.module);
            let mut heads = std::iter::once(advice.head).chain(imports);
            let Some(head) = heads.find(|head| file.contains(*head)) else { continue };
            let mark =
                by_head.entry(head).or_insert(Mark { head, points: Vec::new(), first: None });
            mark.points.extend(matches.points.iter().map(|&id| model.code.node(id)));
            let is_declare = index >= self.aspects.advice.len();
            if mark.first.is_none() && !is_declare && !matches.points.is_empty() {
                mark.first = Some(Variant { advice: index + 1, number: 1 });
            }
        }
        let mut marks: Vec<_> = by_head.into_values().collect();
        for mark in &mut marks {
            mark.points.sort_by_key(|point| point.order());
            mark.points.dedup();
        }
        marks
    }

    /// The mark of the item that `cursor` is in.
    pub fn mark_at(&self, file: Span, cursor: Span) -> Option<Mark<'_>> {
        let item = self.aspects.modules.items().find(|item| item.whole.contains(cursor))?;
        self.marks(file).into_iter().find(|mark| mark.head == item.head)
    }

    pub fn title(&self, mark: &Mark<'_>) -> String {
        tidy(self.store.sources.text(mark.head))
    }

    /// The first match as woven, as the lines of a diff.
    pub fn preview(
        &self,
        loader: &dyn Loader,
        settings: &Settings,
        mark: &Mark<'_>,
    ) -> Option<String> {
        const MOST_LINES: usize = 40;
        let job = self.job(loader, settings)?;
        let selections = self.selections.as_ref()?;
        let text = |only| {
            let woven = weaving::preview(&job, selections, only)?;
            Some(String::from_utf8_lossy(&woven.text).into_owned())
        };
        let plain = text(None)?;
        let woven = text(Some(mark.first?))?;
        let diff = similar::TextDiff::from_lines(&plain, &woven);
        let diff = diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string();
        Some(diff.lines().skip(1).take(MOST_LINES).map(|line| format!("{line}\n")).collect())
    }

    /// The woven model. Of several variants, it is the first of `mark`, or else the first of all.
    pub fn woven(
        &self,
        loader: &dyn Loader,
        settings: &Settings,
        mark: Option<&Mark<'_>>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(self.diagnostics.iter().cloned());
        if let Some(job) = self.job(loader, settings)
            && let Some(selections) = &self.selections
        {
            let variants = selections.variants(&self.aspects);
            let variant = match mark.and_then(|mark| mark.first) {
                Some(first) if variants.contains(&first) => Some(first),
                _ => variants.first().copied(),
            };
            if let Some(woven) = weaving::weave(&job, selections, variant, &mut diagnostics) {
                return Ok(woven.text);
            }
        }
        let worst = diagnostics.list().iter().min_by_key(|one| one.severity);
        Err(worst.cloned().unwrap_or_else(|| Diagnostic::error("this is no aspect")))
    }
}
