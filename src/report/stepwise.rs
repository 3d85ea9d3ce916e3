//! The answer of `weave parts` and `weave blame`, as text, as JSON and as diagnostics.

use serde_json::{Value, json};

use super::counted;
use super::table::table;
use crate::source::{Diagnostic, Sources};
use crate::stepwise::{Answer, Blame, Finding, FindingKind, Part, Verdict};

pub struct Account<'a> {
    pub invariant: &'a str,
    pub parts: Vec<Part>,
    pub answer: Answer,
    pub blame: Option<Blame>,
    pub sources: &'a Sources,
}

fn spelt<'a>(values: impl IntoIterator<Item = &'a (String, String)>) -> String {
    Vec::from_iter(values.into_iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
}

/// To go after a sentence about a state. One with no kept variable needs no words.
fn in_state(values: &[(String, String)]) -> String {
    if values.is_empty() { String::new() } else { format!(" where {}", spelt(values)) }
}

fn object(values: &[(String, String)]) -> Value {
    values
        .iter()
        .map(|(name, value)| {
            (name.clone(), value.parse::<i32>().map_or(value.as_str().into(), Value::from))
        })
        .collect()
}

impl Account<'_> {
    fn name(&self, action: usize) -> &str {
        &self.answer.space.actions[action].name
    }

    /// The other actions that are enabled before a step, and whether each can escape the failure.
    fn others(&self, step: usize) -> Vec<(&str, bool)> {
        let Some(blame) = self.blame.as_ref().filter(|blame| !blame.is_doomed.is_empty()) else {
            return Vec::new();
        };
        let Answer { space, path, .. } = &self.answer;
        let moves = &space.moves[step.checked_sub(1).map_or(0, |earlier| path[earlier].1)];
        let by_action = moves
            .chunk_by(|left, right| left.0 == right.0)
            .filter(|same| same[0].0 != path[step].0);
        by_action
            .map(|same| (self.name(same[0].0), same.iter().any(|(_, to)| !blame.is_doomed[*to])))
            .collect()
    }

    fn path_table(&self) -> String {
        let Answer { space, path, values, verdict, .. } = &self.answer;
        let rows = path.iter().enumerate().map(|(step, (action, _))| {
            let others =
                self.others(step).into_iter().map(|(name, escapes)| match (verdict, escapes) {
                    (Verdict::Fails, true) => format!("{name} (escapes)"),
                    (Verdict::Fails, false) => format!("{name} (doomed)"),
                    _ => name.to_owned(),
                });
            let action = &space.actions[*action];
            let name =
                if action.is_rule { action.name.clone() } else { format!("({})", action.name) };
            let changes = values[step + 1].iter().filter(|pair| !values[step].contains(pair));
            vec![
                (step + 1).to_string(),
                name,
                spelt(&values[step]),
                spelt(changes),
                Vec::from_iter(others).join(", "),
            ]
        });
        let headings = [
            "step",
            "rule",
            "before",
            "after",
            if self.blame.is_some() { "also enabled" } else { "" },
        ];
        match path[..] {
            [] => String::new(),
            _ => {
                table(&Vec::from_iter([headings.map(String::from).into()].into_iter().chain(rows)))
                    .concat()
                    + "\n"
            }
        }
    }

    fn finding_text(&self, Finding { kind, rules, step }: &Finding) -> String {
        let names = Vec::from_iter(rules.iter().map(|rule| self.name(*rule)));
        let state = in_state(&self.answer.values[*step]);
        match kind {
            FindingKind::OneRule => format!("one rule: `{}` is safe nowhere", names[0]),
            FindingKind::Priority => {
                format!("priority: `{}` should go before `{}`{state}", names[0], names[1])
            }
            FindingKind::MissingRule if *step == self.answer.path.len() => {
                format!("missing rule: nothing can move{state}")
            }
            FindingKind::MissingRule => {
                format!("missing rule: no option escapes the failure{state}")
            }
            FindingKind::Combination => format!(
                "combination: `{}` is safe nowhere, though each shorter run of it is",
                names.join("`, then `")
            ),
        }
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.blame.iter().flat_map(|blame| &blame.findings)
    }

    /// A missing rule is shown at the one that fires in its place, or else at the last that did.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let Answer { space, path, .. } = &self.answer;
        let diagnostic = |finding: &Finding| {
            let fired = path
                .iter()
                .take(finding.step + 1)
                .map(|(action, _)| *action)
                .rfind(|action| space.actions[*action].is_rule);
            let nearest = fired.or_else(|| space.actions.iter().position(|action| action.is_rule));
            let mut places = indexmap::IndexSet::<usize>::from_iter(finding.rules.iter().copied());
            places.extend(nearest.filter(|_| places.is_empty()));
            let label = |warning: Diagnostic, action: usize| {
                warning.label(
                    space.actions[action].span,
                    if finding.rules.is_empty() { "the nearest rule" } else { self.name(action) },
                )
            };
            places.into_iter().fold(Diagnostic::warning(self.finding_text(finding)), label)
        };
        self.findings().map(diagnostic).collect()
    }

    pub fn text(&self) -> String {
        let Answer {
            verdict,
            message,
            notes,
            space,
            kept,
            projected,
            is_deadlock_free,
            values,
            path,
            ..
        } = &self.answer;
        let parts = self.parts.iter().zip(projected).map(|(part, projected)| {
            let counts =
                [part.valuations as usize, part.steps, *projected].map(|count| count.to_string());
            let cached = if part.is_cached { "cached" } else { "" };
            [part.part.to_string(), part.process.clone()]
                .into_iter()
                .chain(counts)
                .chain([cached.into()])
                .collect()
        });
        let headings = ["part", "process", "valuations", "steps", "on kept variables"]
            .map(String::from)
            .into();
        let mut lines: Vec<String> = Vec::new();
        if !self.parts.is_empty() {
            lines.extend(table(&Vec::from_iter([headings].into_iter().chain(parts))));
            let kept = if kept.is_empty() { "nothing".into() } else { kept.join(", ") };
            lines.push(format!("\nkept: {kept}\n"));
        }
        lines.extend(notes.iter().map(|note| format!("{note}\n")));
        lines.push(format!(
            "{}, {}\n\n{}",
            counted(space.states(), "state"),
            counted(space.edges(), "edge"),
            self.path_table()
        ));
        lines.extend(self.findings().map(|finding| self.finding_text(finding) + "\n"));
        lines.extend(self.blame.iter().filter_map(|blame| Some(format!("{}\n", blame.remark?))));
        let invariant = self.invariant;
        let end = in_state(&values[path.len()]);
        lines.push(match verdict {
            Verdict::Holds => format!(
                "holds: {invariant}{}\n",
                if *is_deadlock_free == Some(true) { "; no deadlock" } else { "" }
            ),
            Verdict::Fails => format!("fails: {message}{end}\n"),
            Verdict::Deadlock => {
                format!("deadlock: {invariant} holds, but {message}{end}\n")
            }
            Verdict::Unknown => format!("unknown: {message}\n"),
        });
        lines.concat()
    }

    pub fn json(&self) -> String {
        let Answer {
            verdict,
            message,
            notes,
            space,
            kept,
            projected,
            is_deadlock_free,
            path,
            values,
        } = &self.answer;
        let place = |action: usize| {
            let position = self.sources.position(space.actions[action].span);
            json!({ "file": position.file, "line": position.line })
        };
        let parts = self.parts.iter().zip(projected).map(|(part, projected)| {
            json!({ "part": part.part, "process": part.process, "valuations": part.valuations, "steps": part.steps, "kept_steps": projected, "cached": part.is_cached })
        });
        let steps = path.iter().enumerate().map(|(step, &(action, _))| {
            let others = self.others(step).into_iter().map(|(name, escapes)| json!({ "name": name, "escapes": escapes }));
            json!({
                "name": self.name(action), "is_rule": space.actions[action].is_rule, "place": place(action),
                "before": object(&values[step]), "after": object(&values[step + 1]), "others": Vec::from_iter(others),
            })
        });
        let findings = self.findings().map(|finding| {
            json!({
                "kind": finding.kind, "rules": Vec::from_iter(finding.rules.iter().map(|rule| self.name(*rule))),
                "places": Vec::from_iter(finding.rules.iter().map(|rule| place(*rule))),
                "state": object(&values[finding.step]), "message": self.finding_text(finding),
            })
        });
        let mut whole = json!({
            "verdict": verdict, "states": space.states(), "edges": space.edges(), "message": message, "notes": notes,
            "deadlock_free": is_deadlock_free, "kept": kept, "parts": Vec::from_iter(parts), "path": Vec::from_iter(steps),
        });
        if let Some(blame) = &self.blame {
            (whole["findings"], whole["remark"]) = (findings.collect(), blame.remark.into());
        }
        format!("{whole}\n")
    }
}
