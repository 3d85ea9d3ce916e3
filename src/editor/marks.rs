//! Where advice lands, and what it looks like there.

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
        let mut marks: Vec<Mark<'_>> = Vec::new();
        let Some((model, selections)) = self.model.as_ref().zip(self.selections.as_ref()) else {
            return marks;
        };
        let all = self.aspects.advice.iter().chain(&self.aspects.locals);
        for ((index, advice), matches) in
            all.enumerate().zip(selections.advice.iter().chain(&selections.locals))
        {
            let mut heads = std::iter::once(advice.head)
                .chain(self.aspects.modules.imports_of(advice.code.module));
            let Some((head, matches)) =
                heads.find(|head| file.contains(*head)).zip(matches.as_ref())
            else {
                continue;
            };
            let is_shown = index < self.aspects.advice.len() && !matches.points.is_empty();
            let points = matches.points.iter().map(|&id| model.code.node(id)).collect();
            marks.push(Mark {
                head,
                points,
                first: is_shown.then_some(Variant { advice: index + 1, number: 1 }),
            });
        }
        marks.sort_by_key(|mark| mark.head);
        marks.dedup_by(|later, earlier| {
            if later.head == earlier.head {
                earlier.points.append(&mut later.points);
                earlier.first = earlier.first.or(later.first);
            }
            later.head == earlier.head
        });
        for mark in &mut marks {
            mark.points.sort_by_key(|point| point.id);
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
        let (job, selections) = (self.job(loader, settings)?, self.selections.as_ref()?);
        let text = |only| {
            Some(
                String::from_utf8_lossy(&weaving::preview(&job, selections, only)?.text)
                    .into_owned(),
            )
        };
        let (plain, woven) = (text(None)?, text(Some(mark.first?))?);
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
        let woven = self.job(loader, settings).zip(self.selections.as_ref()).and_then(
            |(job, selections)| {
                let variants = selections.variants(&self.aspects);
                let variant = mark
                    .and_then(|mark| mark.first)
                    .filter(|first| variants.contains(first))
                    .or(variants.first().copied());
                weaving::weave(&job, selections, variant, &mut diagnostics)
            },
        );
        let worst = || diagnostics.list().iter().min_by_key(|one| one.severity).cloned();
        woven
            .map(|woven| woven.text)
            .ok_or_else(|| worst().unwrap_or_else(|| Diagnostic::error("this is no aspect")))
    }
}
