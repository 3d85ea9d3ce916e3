//! Warnings, coverage, `reachable`, `assume`, `response` and fair faults beside brute force, on generated models.

mod logic;
mod model;

use std::collections::BTreeSet;

use crate::support::tally::Tally;
use crate::support::{Folder, check_all, require, seeds};
use fastrand::Rng;
use logic::{Formula, binary, leaves_a_request_open, unary};
use model::{Graph, Line, Model, Test};
use regex::Regex;
use serde_json::Value;

const MOST_STATES: usize = 3000;

type Checked = Result<(), String>;

/// A model, with the runs of a check of it.
struct Trial<'a> {
    model: &'a Model,
    graph: &'a Graph,
    folder: Folder,
    runs: Vec<Value>,
    tally: &'a Tally,
}

/// Checks the goal that `make` gives for each model, with simplifying on and off, and has `judge` look at that.
fn try_goals<G>(
    usual: u64,
    is_lossy: bool,
    tally: &Tally,
    make: impl Fn(&mut Rng, &Model, &Graph) -> (String, G) + Sync,
    judge: impl Fn(&Trial<'_>, &G) -> Checked + Sync,
) {
    check_all(&seeds(usual), |&seed| {
        let mut random = Rng::with_seed(seed);
        let model =
            if is_lossy { Model::pipeline(&mut random) } else { Model::random(&mut random) };
        let Some(graph) = model.graph(is_lossy, MOST_STATES) else {
            tally.note("left out as too large");
            return Ok(());
        };
        let (text, goal) = make(&mut random, &model, &graph);
        tally.note("models");
        for simplify in ["--simplify=always", "--simplify=never"] {
            let folder = Folder::with(&model.text, &text);
            let mut arguments = vec!["check", "--json", "-j1", simplify, "model.pml", "goal.asp"];
            // Without these, a further search is a brief one.
            if seed % 2 == 0 {
                arguments.extend(["--strict", "--lcov=lines.info"]);
            }
            let run = folder.weave(&arguments);
            let trial =
                Trial { model: &model, graph: &graph, folder, runs: run.json_lines(), tally };
            let has_run = require(run.status != Some(2), || "the check has an error".into());
            has_run.and_then(|()| judge(&trial, &goal)).map_err(|complaint| {
                format!(
                    "seed {seed}, {simplify}: {complaint}\n{}{text}\n{}",
                    model.text, run.stderr
                )
            })?;
        }
        Ok(())
    });
}

fn agree<T: PartialEq + std::fmt::Debug>(what: &str, found: T, right: T) -> Checked {
    require(found == right, || format!("{what}: `weave` has {found:?}, and brute force {right:?}"))
}

fn pick(random: &mut Rng, lines: &[Line]) -> Line {
    lines[random.usize(..lines.len())]
}

fn at(line: Line) -> String {
    format!("line({line})")
}

impl Trial<'_> {
    fn warnings(&self, kind: &str) -> Vec<&Value> {
        let all = self.runs.iter().flat_map(|run| run["warnings"].as_array().unwrap());
        all.filter(|warning| warning["kind"] == kind).collect()
    }

    fn lines_of(&self, kind: &str) -> BTreeSet<Line> {
        self.tally.add(kind, self.warnings(kind).len());
        self.warnings(kind)
            .iter()
            .map(|warning| warning["line"].as_u64().unwrap() as Line)
            .collect()
    }

    /// Whether each search with this word passes.
    fn passes(&self, search: &str) -> Vec<bool> {
        let own = self.runs.iter().filter(|run| run["search"] == search);
        let verdicts = Vec::from_iter(own.map(|run| run["verdict"].as_str().unwrap()));
        assert!(
            verdicts.iter().all(|verdict| ["pass", "fail"].contains(verdict)),
            "{:?}",
            self.runs
        );
        for verdict in &verdicts {
            self.tally.note(&format!("{search} {verdict}"));
        }
        verdicts.into_iter().map(|verdict| verdict == "pass").collect()
    }

    /// A simplified search leaves out the orders of steps that only an unused value can tell apart. Here only a
    /// local can be unused.
    fn check_lost_bits(&self) -> Checked {
        let found = self.lines_of("lost-bits");
        let mut right = self.graph.lines_where(|event| event.loses_bits);
        let is_simplified = self.runs[0]["simplified"] != Value::Array(Vec::new());
        let sets_local =
            |line: &Line| self.model.text.lines().nth(line - 1).unwrap().starts_with("l =");
        let count = right.len();
        right.retain(|line| found.contains(line) || !(is_simplified && sets_local(line)));
        self.tally.add("losses in a local that simplifying hides", count - right.len());
        agree("lost bits", found, right)
    }

    fn check_coverage(&self) -> Checked {
        if !self.folder.join("lines.info").exists() {
            return Ok(());
        }
        let report = self.folder.read("lines.info");
        let idle = report.lines().filter_map(|line| line.strip_prefix("DA:")?.strip_suffix(",0"));
        let mut found = BTreeSet::from_iter(idle.map(|line| line.parse::<Line>().unwrap()));
        // The last line is that of the observer, which never moves.
        found.pop_last();
        let executed = self.graph.lines_where(|_| true);
        let right = self.model.statements.iter().copied().filter(|line| !executed.contains(line));
        self.tally.add("unreached statements", found.len());
        agree("unreached statements", found, right.collect())
    }
}

#[test]
fn what_is_said_of_statements_is_what_the_graph_has() {
    let tally = Tally::default();
    let make = |random: &mut Rng, model: &Model, _: &Graph| {
        let advised = [(); 6].map(|()| pick(random, &model.plain_statements));
        let mut text = String::new();
        for (index, line) in advised.into_iter().enumerate() {
            let code = if index < 4 { "printf(\"\")" } else { "assert(a < 9)" };
            text += &format!("atomic after : {} {{# {code} #}}\n", at(line));
        }
        (text + "search safety ignore-end\n", advised)
    };
    try_goals(40, false, &tally, make, |trial, advised| {
        agree("the verdict", trial.passes("safety"), vec![true])?;
        let executed = trial.graph.lines_where(|_| true);
        let idle =
            BTreeSet::from_iter((1..=6).filter(|line| !executed.contains(&advised[line - 1])));
        agree("idle advice", trial.lines_of("unused-advice"), idle.range(..=4).copied().collect())?;
        agree(
            "idle checks",
            trial.lines_of("unreached-assertion"),
            idle.range(5..).copied().collect(),
        )?;
        trial.check_lost_bits()?;
        trial.check_coverage()
    });
    tally.expect(&["unused-advice", "unreached-assertion", "lost-bits", "unreached statements"]);
}

#[test]
fn an_item_is_reachable_if_the_graph_has_it() {
    let tally = Tally::default();
    let make = |random: &mut Rng, model: &Model, graph: &Graph| {
        let [first, second, third] = [(); 3].map(|()| Test::random(random));
        let any = pick(random, &model.statements);
        let plain = pick(random, &model.plain_statements);
        let text = format!(
            "reachable {{# {} && {} #}}\nreachable : {}\nreachable : {} {{# {} #}}\nsearch safety ignore-end\n",
            first.text(),
            second.text(),
            at(any),
            at(plain),
            third.text()
        );
        let right = vec![
            graph
                .states
                .iter()
                .any(|state| first.holds(state.values) && second.holds(state.values)),
            graph.events().any(|event| event.line == any),
            graph.events().any(|event| event.line == plain && third.holds(event.before)),
        ];
        (text, right)
    };
    try_goals(25, false, &tally, make, |trial, right| {
        let lacks_run = |run: &&Value| {
            run["search"] == "reachable" && run["verdict"] == "pass" && run["kept"].is_null()
        };
        agree("passes without a run", trial.runs.iter().filter(lacks_run).count(), 0)?;
        agree("the items", &trial.passes("reachable"), right)
    });
    tally.expect(&["reachable pass", "reachable fail"]);
}

struct Claim {
    formula: Formula,
    assumption: Option<Formula>,
    advised: Line,
}

impl Claim {
    fn holds(&self, formula: &Formula, graph: &Graph) -> bool {
        let assumption = self.assumption.clone().unwrap_or(Formula::Constant(true));
        binary("->", assumption, formula.clone()).holds_on(graph, false)
    }

    /// Most random formulas fail, and those have no warnings. So it takes the first of several that holds.
    fn random(random: &mut Rng, model: &Model, graph: &Graph) -> Self {
        let advised = pick(random, &model.plain_statements);
        let mut claim = Self { formula: Formula::Constant(true), assumption: None, advised };
        if random.u8(..4) == 0 {
            claim.assumption = Some(unary("[]", unary("<>", Formula::random(random, 0))));
        }
        for _ in 0..8 {
            let inner = Formula::random(random, 2);
            claim.formula = if random.u8(..4) == 0 { inner } else { unary("[]", inner) };
            if claim.holds(&claim.formula, graph) {
                break;
            }
        }
        claim
    }

    fn check_warnings(&self, trial: &Trial<'_>) -> Checked {
        let graph = trial.graph;
        let is_unmet = self.holds(&Formula::Constant(false), graph);
        let premises = trial.warnings("unmet-premise");
        let says_unmet =
            premises.iter().any(|warning| warning["message"].to_string().contains("no run meets"));
        agree("an unmet assumption", says_unmet, is_unmet)?;
        if is_unmet {
            trial.tally.note("unmet assumption");
            return Ok(());
        }
        if !trial.lines_of("initial-state").is_empty() {
            return agree(
                "decided at the start",
                true,
                self.formula.holds_on(&graph.with_any_future(), false),
            );
        }

        let part = Regex::new("`([^`]*)` never matters").unwrap();
        let warnings = premises.into_iter().chain(trial.warnings("unused-part"));
        let named = warnings.map(|warning| {
            part.captures(warning["message"].as_str().unwrap()).unwrap()[1].to_owned()
        });
        let named = BTreeSet::from_iter(named);
        trial.tally.add("parts that never matter", named.len());
        trial.tally.add("formulas without a warning", usize::from(named.is_empty()));
        let mut idle = self.formula.occurrences(true);
        idle.retain(|occurrence| self.holds(&occurrence.stronger, graph));
        for text in &named {
            require(idle.iter().any(|own| own.part.text() == *text), || {
                format!("`{text}` matters")
            })?;
        }
        for occurrence in idle {
            let is_named = occurrence.around.iter().any(|outer| named.contains(&outer.text()));
            require(is_named, || {
                format!("nothing says that `{}` never matters", occurrence.part.text())
            })?;
        }
        Ok(())
    }
}

#[test]
fn a_part_of_a_formula_gets_a_warning_if_it_never_matters() {
    let tally = Tally::default();
    let make = |random: &mut Rng, model: &Model, graph: &Graph| {
        let claim = Claim::random(random, model, graph);
        let mut text = format!("atomic after : {} {{# printf(\"\") #}}\n", at(claim.advised));
        text +=
            &format!("declare {{# ltl p {{ {} }} #}}\nsearch acceptance\n", claim.formula.text());
        text.extend(claim.assumption.iter().map(|own| format!("assume {{# {} #}}\n", own.text())));
        (text, claim)
    };
    try_goals(60, false, &tally, make, |trial, claim| {
        let holds = claim.holds(&claim.formula, trial.graph);
        agree("the verdict", trial.passes("acceptance"), vec![holds])?;
        trial.check_coverage()?;
        if !holds {
            return Ok(());
        }
        // A busy machine can make Spin too slow for the further searches.
        if trial.runs[0]["unchecked"].to_string().contains("whether") {
            trial.tally.note("further searches left out");
            return Ok(());
        }
        let is_idle = trial.graph.events().all(|event| event.line != claim.advised);
        agree("idle advice", !trial.lines_of("unused-advice").is_empty(), is_idle)?;
        claim.check_warnings(trial)
    });
    tally.expect(&["parts that never matter", "unmet assumption", "formulas without a warning"]);
    tally.expect_if_thorough(&["initial-state"]);
}

#[test]
fn response_fails_if_a_run_leaves_a_request_open() {
    let tally = Tally::default();
    let make = |random: &mut Rng, model: &Model, graph: &Graph| {
        let request = pick(random, &model.plain_statements);
        // An answer that follows closely is more often given.
        let near = Vec::from_iter(
            model.plain_statements.iter().copied().filter(|line| line.abs_diff(request) < 4),
        );
        let answer = pick(random, &near);
        let is_by_pid = random.bool();
        let key = if is_by_pid { ", key = \"_pid\"" } else { "" };
        let text = format!(
            "import response(request = {}, answer = {}{key})\nsearch acceptance",
            at(request),
            at(answer)
        );
        let is_asked = graph.events().any(|event| event.line == request);
        (text, (is_asked, leaves_a_request_open(graph, request, answer, is_by_pid)))
    };
    try_goals(30, false, &tally, make, |trial, &(is_asked, is_left_open)| {
        agree("the verdict", trial.passes("acceptance"), vec![!is_left_open])?;
        trial.tally.add("answered requests", usize::from(is_asked && !is_left_open));
        agree("a request that never occurs", !trial.lines_of("unused-advice").is_empty(), !is_asked)
    });
    tally.expect(&["acceptance fail", "acceptance pass", "unused-advice"]);
    tally.expect_if_thorough(&["answered requests"]);
}

#[test]
fn a_fair_fault_rules_out_just_the_unfair_runs() {
    let tally = Tally::default();
    let make = |random: &mut Rng, _: &Model, graph: &Graph| {
        let mut candidate = || {
            let formula = unary("[]", unary("<>", Formula::random(random, 0)));
            let holds = formula.holds_on(graph, true);
            (holds && !formula.holds_on(graph, false), holds, formula)
        };
        // A formula that needs the fairness tells most, and next one that fails in spite of it.
        let candidates = [(); 6].map(|()| candidate());
        let (needs_fairness, holds, formula) =
            candidates.into_iter().max_by_key(|(needs, holds, _)| (*needs, !holds)).unwrap();
        let fault = "import lossy(at = send() && buffered(), budget = -1, fair = 1)";
        let text =
            format!("{fault}\ndeclare {{# ltl p {{ {} }} #}}\nsearch acceptance", formula.text());
        (text, (needs_fairness, holds))
    };
    try_goals(20, true, &tally, make, |trial, &(needs_fairness, holds)| {
        trial.tally.add("passes that need the fairness", usize::from(needs_fairness));
        agree("the verdict", trial.passes("acceptance"), vec![holds])
    });
    tally.expect(&["passes that need the fairness"]);
    tally.expect_if_thorough(&["acceptance fail"]);
}

/// Spin is too slow for so many premises, so `weave` adds them to its claim.
#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn many_assumptions_of_fairness_rule_out_just_the_unfair_runs() {
    let tally = Tally::default();
    let make = |random: &mut Rng, _: &Model, graph: &Graph| {
        let recurs = |condition| unary("[]", unary("<>", condition));
        let mut premises = Vec::new();
        // The first may be met by no run, but each other is met by some.
        for tried in 0..200 {
            let premise = recurs(Formula::random(random, 0));
            let is_met = || !unary("!", premise.clone()).holds_on(graph, false);
            if premises.len() < 5 && !premises.contains(&premise) && (tried == 0 || is_met()) {
                premises.push(premise);
            }
        }
        let all = premises.into_iter().reduce(|left, right| binary("&&", left, right)).unwrap();
        let formula = Formula::random(random, 1);
        let formula = if random.bool() { recurs(formula) } else { unary("[]", formula) };
        let text = format!(
            "assume {{# {} #}}\ndeclare {{# ltl p {{ {} }} #}}\n",
            all.text(),
            formula.text()
        );
        let accepted = "accept initial-state, unmet-premise, unused-part\nsearch acceptance";
        (text + accepted, binary("->", all, formula).holds_on(graph, false))
    };
    try_goals(12, true, &tally, make, |trial, holds| {
        agree("the verdict", trial.passes("acceptance"), vec![*holds])
    });
    tally.expect(&["acceptance fail", "acceptance pass"]);
}
