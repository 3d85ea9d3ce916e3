//! The answer of `weave parts` and `weave blame`, as text, as JSON and as diagnostics.

use serde_json::{Value, json};

use super::counted;
use super::table::{table, wrapped};
use crate::source::{Diagnostic, Sources, width};
use crate::stepwise::{Answer, Blame, Finding, FindingKind, Part, Removal, Rule, Verdict};

/// Lines fit a terminal with this many columns.
const WIDTH: usize = 80;

pub struct Account<'a> {
    pub invariant: &'a str,
    pub parts: Vec<Part>,
    pub rules: Vec<Rule>,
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

/// Each line after the first is indented.
fn paragraph(text: &str) -> String {
    wrapped(text, WIDTH - 2).join("\n  ") + "\n"
}

/// The state has lines of its own in front, unless all fits into one.
fn verdict_lines(verdict: &str, state: &[(String, String)]) -> String {
    let whole = format!("{verdict}{}", in_state(state));
    if width::of(&whole) <= WIDTH || state.is_empty() {
        return whole + "\n";
    }
    format!("{}{verdict}\n", paragraph(&format!("at the end: {}", spelt(state))))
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

    fn rule_names(&self, rules: &[usize]) -> Vec<&str> {
        rules.iter().map(|rule| &*self.rules[*rule].name).collect()
    }

    /// For people, rules with the same name have their lines.
    fn rule_titles(&self, rules: &[usize]) -> Vec<String> {
        let title = |Rule { name, namesake_line, .. }: &Rule| match namesake_line {
            Some(line) => format!("{name}:{line}"),
            None => name.clone(),
        };
        rules.iter().map(|rule| title(&self.rules[*rule])).collect()
    }

    /// A cycle itself is named only if no rule in it fires.
    fn fired(&self, action: usize) -> &[usize] {
        match &self.answer.space.actions[action].rules[..] {
            [first, inner @ ..] if self.rules[*first].is_cycle && !inner.is_empty() => inner,
            all => all,
        }
    }

    /// The other actions that are enabled before a step, and whether each can escape the failure.
    fn others(&self, step: usize) -> Vec<(usize, bool)> {
        let Some(blame) = self.blame.as_ref().filter(|blame| !blame.is_lost.is_empty()) else {
            return Vec::new();
        };
        let Answer { space, path, .. } = &self.answer;
        let moves = &space.moves[step.checked_sub(1).map_or(0, |earlier| path[earlier].1)];
        let by_action = moves
            .chunk_by(|left, right| left.0 == right.0)
            .filter(|same| same[0].0 != path[step].0);
        by_action.map(|same| (same[0].0, same.iter().any(|(_, to)| !blame.is_lost[*to]))).collect()
    }

    /// The rules that fire in it. A step of the plant stands in parentheses.
    fn title(&self, action: usize) -> String {
        match self.fired(action) {
            [] => format!("({})", self.name(action)),
            rules => self.rule_titles(rules).join(", "),
        }
    }

    /// For the step with which the failure can no longer be escaped, what else could have been done.
    fn turning_point(&self, step: usize) -> Option<String> {
        let is_lost = &self.blame.as_ref()?.is_lost;
        let path = &self.answer.path;
        let before = step.checked_sub(1).map_or(0, |earlier| path[earlier].1);
        if !*is_lost.get(path[step].1)? || is_lost[before] {
            return None;
        }
        let escapes = self
            .others(step)
            .into_iter()
            .filter(|(other, escapes)| *escapes && !self.fired(*other).is_empty());
        let escapes =
            indexmap::IndexSet::<String>::from_iter(escapes.map(|(other, _)| self.title(other)));
        let others = Vec::from_iter(escapes).join(" or ");
        Some(if others.is_empty() {
            "<- lost here".into()
        } else {
            format!("<- lost here; {others} would escape")
        })
    }

    fn path_table(&self) -> String {
        const WIDEST_TITLE: usize = 30;
        let Answer { path, values, .. } = &self.answer;
        if path.is_empty() {
            return String::new();
        }
        let titles = path.iter().map(|(action, _)| wrapped(&self.title(*action), WIDEST_TITLE));
        let titles = Vec::from_iter(titles);
        let title_width =
            titles.iter().flatten().map(|line| width::of(line)).fold("rule".len(), usize::max);
        let number_width = path.len().to_string().len().max("step".len());
        let room = WIDTH.saturating_sub(number_width + title_width + 4);
        let mut rows = vec![["step", "rule", "changes"].map(String::from).into()];
        let mut add = |number: String, title: Vec<String>, changes: Vec<String>| {
            for line in 0..title.len().max(changes.len()) {
                let cell = |lines: &[String]| lines.get(line).cloned().unwrap_or_default();
                let number = if line == 0 { number.clone() } else { String::new() };
                rows.push(vec![number, cell(&title), cell(&changes)]);
            }
        };
        add("0".into(), Vec::new(), wrapped(&spelt(&values[0]), room));
        for (step, title) in titles.into_iter().enumerate() {
            let changed = values[step + 1].iter().filter(|pair| !values[step].contains(pair));
            let mut changes = wrapped(&spelt(changed), room);
            changes.extend(self.turning_point(step).iter().flat_map(|text| wrapped(text, room)));
            add((step + 1).to_string(), title, changes);
        }
        table(&rows).concat() + "\n"
    }

    fn removal(&self) -> Option<&Removal> {
        self.blame.as_ref()?.removal.as_ref()
    }

    fn removal_text(&self, removal: &Removal) -> String {
        let names = self.rule_titles(&removal.rules).join("` and `");
        let stall = if removal.stalls { ", but the model can stall" } else { "" };
        let doubt = if removal.is_smallest { "" } else { "; fewer rules may do" };
        format!("removal: the invariant holds without `{names}`{stall}{doubt}")
    }

    fn finding_text(&self, Finding { kind, rules, step }: &Finding) -> String {
        let names = self.rule_titles(rules);
        match kind {
            FindingKind::Removal => {
                self.removal().map(|own| self.removal_text(own)).unwrap_or_default()
            }
            FindingKind::OneRule => format!("one rule: `{}` is safe nowhere", names[0]),
            FindingKind::Priority => {
                format!(
                    "priority: `{}` should go before `{}` at step {}",
                    names[0],
                    names[1],
                    step + 1
                )
            }
            FindingKind::MissingRule if *step == self.answer.path.len() => {
                "missing rule: nothing can move at the end".into()
            }
            FindingKind::MissingRule => {
                format!("missing rule: no option escapes the failure at step {}", step + 1)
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
            let warning = Diagnostic::warning(self.finding_text(finding));
            if !finding.rules.is_empty() {
                let rules = indexmap::IndexSet::<usize>::from_iter(finding.rules.iter().copied());
                let rules = rules.into_iter().map(|rule| &self.rules[rule]);
                return rules.fold(warning, |warning, rule| warning.label(rule.span, &rule.name));
            }
            let steps =
                path.iter().take(finding.step + 1).map(|(action, _)| &space.actions[*action]);
            let fired = steps.flat_map(|action| &action.rules).next_back();
            match self.rules.get(fired.copied().unwrap_or(0)) {
                Some(rule) => warning.label(rule.span, "the nearest rule"),
                None => warning,
            }
        };
        self.findings().map(diagnostic).collect()
    }

    fn blame_text(&self) -> String {
        let mut texts = Vec::from_iter(self.findings().map(|finding| self.finding_text(finding)));
        if !self.findings().any(|finding| finding.kind == FindingKind::Removal) {
            texts.extend(self.removal().map(|removal| self.removal_text(removal)));
        }
        texts.extend(self.blame.as_ref().and_then(|blame| blame.remark).map(String::from));
        texts.iter().map(|text| paragraph(text)).collect()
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
            lines.push(format!("\n{}", paragraph(&format!("kept: {kept}"))));
        }
        lines.extend(notes.iter().map(|note| paragraph(note)));
        lines.push(format!(
            "{}, {}\n\n{}",
            counted(space.states(), "state"),
            counted(space.edges(), "edge"),
            self.path_table()
        ));
        lines.push(self.blame_text());
        let invariant = self.invariant;
        let end = &values[path.len()];
        lines.push(match verdict {
            Verdict::Holds => format!(
                "holds: {invariant}{}\n",
                if *is_deadlock_free == Some(true) { "; no deadlock" } else { "" }
            ),
            Verdict::Fails => verdict_lines(&format!("fails: {message}"), end),
            Verdict::Deadlock => {
                verdict_lines(&format!("deadlock: {invariant} holds, but {message}"), end)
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
            ..
        } = &self.answer;
        let place = |span| {
            let position = self.sources.position(span);
            json!({ "file": position.file, "line": position.line })
        };
        let parts = self.parts.iter().zip(projected).map(|(part, projected)| {
            json!({ "part": part.part, "process": part.process, "valuations": part.valuations, "steps": part.steps, "kept_steps": projected, "cached": part.is_cached })
        });
        let steps = path.iter().enumerate().map(|(step, &(action, _))| {
            let others = self.others(step).into_iter().map(|(other, escapes)| json!({ "name": self.name(other), "escapes": escapes }));
            json!({
                "name": self.name(action), "is_rule": space.actions[action].is_rule(),
                "rules": self.rule_names(self.fired(action)), "place": place(space.actions[action].span),
                "before": object(&values[step]), "after": object(&values[step + 1]), "others": Vec::from_iter(others),
            })
        });
        let findings = self.findings().map(|finding| {
            json!({
                "kind": finding.kind, "rules": self.rule_names(&finding.rules),
                "places": Vec::from_iter(finding.rules.iter().map(|rule| place(self.rules[*rule].span))),
                "state": object(&values[finding.step]), "message": self.finding_text(finding),
            })
        });
        let mut whole = json!({
            "verdict": verdict, "states": space.states(), "edges": space.edges(), "message": message, "notes": notes,
            "deadlock_free": is_deadlock_free, "kept": kept, "parts": Vec::from_iter(parts), "path": Vec::from_iter(steps),
        });
        if let Some(blame) = &self.blame {
            (whole["findings"], whole["remark"]) = (findings.collect(), blame.remark.into());
            let removal = |own: &Removal| json!({ "rules": self.rule_names(&own.rules), "stalls": own.stalls, "smallest": own.is_smallest });
            whole["removal"] = self.removal().map(removal).into();
        }
        format!("{whole}\n")
    }
}
