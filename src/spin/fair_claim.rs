//! Adds premises of the form `[] <> a` to a never claim of Spin's. Spin itself takes minutes over four of those.
//!
//! The new claim has a copy of the old one for each *level*. It goes from level 0 to level 1 at an accepting state,
//! and from each further level to the next when the condition of that level holds. After the last, it is at
//! level 0 again. So it accepts a run if the old claim does, and each condition holds again and again.

/// A state of the old claim.
#[derive(Default)]
struct State<'t> {
    labels: Vec<&'t str>,
    /// Each has its guard and the label that it leads to.
    moves: Vec<(&'t str, &'t str)>,
}

/// The old claim gets here when it has seen enough, and then accepts whatever follows.
const ACCEPTS_ALL: &str = "accept_all";

impl State<'_> {
    fn accepts(&self) -> bool {
        self.labels.iter().any(|label| label.starts_with("accept"))
    }
}

/// Reads `:: (GUARD) -> goto LABEL` or `:: atomic { (GUARD) -> assert(…) }`.
fn read_move(option: &str) -> Option<(&str, &str)> {
    match option.strip_prefix("atomic { ") {
        Some(asserting) => Some((asserting.split_once(" -> assert(")?.0, ACCEPTS_ALL)),
        None => option.rsplit_once(" -> goto "),
    }
}

/// It is `None` if the claim is not as Spin 6 writes it.
fn read(body: &str) -> Option<Vec<State<'_>>> {
    let mut states = Vec::new();
    let mut state = State::default();
    // The first line has only a comment.
    for line in body.lines().skip(1).map(str::trim) {
        match line {
            "do" | "}" | ":: false" => {}
            "od;" => states.push(std::mem::take(&mut state)),
            "skip" if state.labels.contains(&ACCEPTS_ALL) => {
                state.moves.push(("1", ACCEPTS_ALL));
                states.push(std::mem::take(&mut state));
            }
            _ => match line.strip_prefix(":: ") {
                Some(option) => state.moves.push(read_move(option)?),
                None => state.labels.push(line.strip_suffix(':')?),
            },
        }
    }
    (state.labels.is_empty() && !states.is_empty()).then_some(states)
}

/// Both bodies are all of a claim after its opening brace.
pub(super) fn with_premises(body: &str, recurring: &[String]) -> Option<String> {
    let states = read(body)?;
    let name = |number: usize, level: usize| {
        let kind = if level == 0 && states[number].accepts() { "accept" } else { "level" };
        format!("{kind}_{level}_{number}")
    };
    let mut text = "\n".to_owned();
    for level in 0..=recurring.len() {
        for (number, state) in states.iter().enumerate() {
            // Each has a further guard, and the level that it leads to.
            let ways = match level.checked_sub(1).map(|index| &recurring[index]) {
                None => vec![(String::new(), usize::from(state.accepts()))],
                Some(condition) => vec![
                    (format!(" && ({condition})"), (level + 1) % (recurring.len() + 1)),
                    (format!(" && !({condition})"), level),
                ],
            };
            text += &format!("{}:\n\tif\n\t:: false\n", name(number, level));
            for (guard, label) in &state.moves {
                let target = states.iter().position(|other| other.labels.contains(label))?;
                for (further, next) in &ways {
                    text += &format!("\t:: ({guard}){further} -> goto {}\n", name(target, *next));
                }
            }
            text += "\tfi;\n";
        }
    }
    Some(text + "}\n")
}
