//! The woven text for those who run Spin themselves.

use super::corrections;
use crate::aspect::Modules;
use crate::inputs::{Matched, Session};
use crate::lint;
use crate::simplify::{self, Purpose, Rewrite};
use crate::source::Diagnostic;
use crate::trace::{Listing, files_of};
use crate::weaving::Variant;

/// The woven text, with a warning if Spin's usual flags are not enough for it.
pub fn woven(
    session: &mut Session,
    matched: &Matched,
    variant: Option<Variant>,
) -> Option<Vec<u8>> {
    let (woven, model) = session.weave_and_judge(matched, variant, lint::Purpose::Weaving)?;
    session.diagnostics.extend(corrections::warning(&model));
    Some(woven.text)
}

/// The same, with the rewrites that are sound for the searches of the goal.
pub fn simplified(
    session: &mut Session,
    matched: &Matched,
    variant: Option<Variant>,
) -> Option<Vec<u8>> {
    let (woven, model) = session.weave_and_judge(matched, variant, lint::Purpose::Weaving)?;
    session.diagnostics.extend(corrections::warning(&model));
    let listing = Listing::of(&model, &files_of(&matched.model.code));
    let purpose = purpose(&matched.aspects.modules);
    let (text, rewrites) = match simplify::rewritten(&listing.text, purpose) {
        Ok(rewritten) => rewritten,
        Err(why) => {
            session
                .diagnostics
                .push(Diagnostic::warning(format!("the model was not simplified: {why}")));
            return Some(woven.text);
        }
    };
    let text = if session.line_markers { listing.with_line_markers(&text) } else { text };
    let mut start = heading(&rewrites);
    // A `-D` that is given to Spin must not be passed over in silence. But a listing needs no macro.
    for settled in &woven.settled {
        start += &format!("{}#undef {}\n", settled.guard(), settled.name);
    }
    Some([start.into_bytes(), text].concat())
}

fn purpose(modules: &Modules) -> Purpose {
    let items = modules.searches();
    if items.is_empty() || items.iter().any(|(item, _)| item.is_fair) {
        Purpose::EverySearch
    } else {
        Purpose::UnfairSearches
    }
}

fn heading(rewrites: &[Rewrite]) -> String {
    let words = Vec::from_iter(rewrites.iter().map(|rewrite| rewrite.word()));
    let words = if words.is_empty() { "none".into() } else { words.join(", ") };
    let is_for_all = !rewrites.contains(&Rewrite::Join) && !rewrites.contains(&Rewrite::Private);
    let fairness =
        if is_for_all { "with or without fairness" } else { "without fairness (`pan -f`)" };
    format!(
        "/* Simplified by weave. Rewrites: {words}.\n \
         * It keeps the verdicts of these searches: safety, acceptance and non-progress,\n \
         * {fairness}, and under no other claims than those below.\n \
         * A print or a trail can show 0 for a variable whose value does not matter. */\n"
    )
}
