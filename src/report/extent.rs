//! Says how a search was made and how far it has come, while it runs and when it is cut.

use crate::source::counted;
use crate::spin::{Activity, Figures, Growth, Method, Outcome, Progress};

/// pan sets this many bits for each state of a bit-state search, unless it is told otherwise.
const BITS_PER_STATE: f64 = 3.0;

/// A large count is rounded, as in `4.08 million`.
fn rounded(count: f64) -> String {
    match count {
        ..1e6 => format!("{count:.0}"),
        ..1e9 => format!("{:.2} million", count / 1e6),
        _ => format!("{:.2} billion", count / 1e9),
    }
}

fn figures(Figures { states, depth, memory_mb, .. }: Figures) -> String {
    format!("{} states, depth {depth}, {memory_mb:.0} MB", rounded(states as f64))
}

/// One line about a search that runs.
pub fn progress(progress: &Progress) -> String {
    let mut parts = Vec::new();
    match (progress.activity, progress.figures) {
        (Activity::Translating, _) => parts.push("translating".into()),
        (Activity::Compiling, _) => parts.push("compiling".into()),
        (Activity::Replaying, _) => parts.push("replaying a failure".into()),
        (Activity::Hunting, _) => parts.push("hunting".into()),
        (Activity::Searching, None) => parts.push("searching".into()),
        (Activity::Searching, Some(now)) => {
            parts.push(figures(now));
            parts.push(format!("{} states/s", rounded(progress.states_per_second)));
        }
    }
    if progress.hunts > 0 {
        parts.push(counted(progress.hunts, "hunt"));
    }
    parts.join(", ")
}

/// What the table adds to the name of a search.
pub(super) fn method(method: &Method) -> String {
    let mut text = String::new();
    if method.hunts.is_some_and(|hunts| hunts.failing_seed.is_some()) {
        return ", by a hunt".into();
    }
    if !method.simplified.is_empty() {
        let words = Vec::from_iter(method.simplified.iter().map(|rewrite| rewrite.word()));
        text += &format!(", simplified ({})", words.join(", "));
    }
    if let Some(compression) = method.compression {
        text += &format!(", {}", compression.word());
    }
    if let Some(factor) = method.hash_factor {
        text += &format!(" (hash factor {factor:.0})");
    }
    text
}

/// A new state is lost if all its bits are set already. That chance is greatest at the end.
fn coverage(hash_factor: f64) -> String {
    let lost = (1.0 - (-BITS_PER_STATE / hash_factor).exp()).powf(BITS_PER_STATE);
    let odds = rounded((1.0 / lost).min(1e9));
    let advice = if hash_factor < 100.0 { "; more `--memory` would cover more" } else { "" };
    format!(
        "  coverage: the hash factor is {hash_factor:.0}, so at most 1 in {odds} new states \
         was taken for an old one{advice}\n"
    )
}

fn advice(growth: &[Growth]) -> String {
    let value_count = |Growth { name, is_channel, values }: &Growth| {
        let kind = if *is_channel { "the channel " } else { "" };
        format!("{kind}`{name}` ({values})")
    };
    let named = Vec::from_iter(growth.iter().map(value_count)).join(", ");
    let mut text = format!("  most values, in a sample of the states: {named}\n");
    if growth.iter().any(|growth| !growth.is_channel) {
        text += "  a variable takes fewer if it is bounded, kept modulo a small number, or reset after use\n";
    }
    if growth.iter().any(|growth| growth.is_channel) {
        text += "  a channel takes fewer with fewer slots, or with fewer values in its messages\n";
    }
    text
}

/// The lines about a search that has no verdict.
pub(super) fn of_cut_search(outcome: &Outcome, commands: &[String]) -> String {
    let method = &outcome.method;
    let mut text = String::new();
    if let Some(reached) = outcome.figures {
        text += &format!("  it came to {}", figures(reached));
        if let Some(hunts) = method.hunts {
            text += &format!(", and {} found nothing", counted(hunts.count, "hunt"));
        }
        text += "\n";
    }
    text.extend(method.hash_factor.map(coverage));
    if !method.growth.is_empty() {
        text += &advice(&method.growth);
    }
    // The last command would show a trail.
    if let Some((_, searching)) = commands.split_last() {
        text += &format!("  with plain Spin, on the woven model: {}\n", searching.join(" && "));
    }
    text
}
