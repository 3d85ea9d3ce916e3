//! Generated controllers of devices with delayed actuators, each with one planted bad rule.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use serde_json::json;

use super::{answer, verdict_of_spin};
use crate::support::{Folder, check_all, require, seeds};

#[derive(Clone)]
struct Rule {
    conditions: Vec<String>,
    action: String,
    is_planted: bool,
}

/// Neighbouring devices must not run together.
struct Controller {
    devices: usize,
    plant: String,
    rules: Vec<Rule>,
}

fn rule(conditions: Vec<String>, action: String) -> Rule {
    Rule { conditions, action, is_planted: false }
}

/// A command takes one or two steps of the plant to have its effect.
fn plant_of(device: usize, random: &mut Rng) -> String {
    let start = if random.bool() {
        ":: d_step { start[#] -> on[#] = 1; start[#] = 0 }\n"
    } else {
        ":: d_step { start[#] && !warm[#] -> warm[#] = 1; start[#] = 0 }\n:: d_step { warm[#] -> on[#] = 1; warm[#] = 0 }\n"
    };
    let demand = if random.bool() {
        ":: need[#] = !need[#]\n"
    } else {
        ":: need[#] = 1\n:: d_step { on[#] -> need[#] = 0 }\n"
    };
    let stop = ":: d_step { stop[#] -> on[#] = 0; stop[#] = 0 }\n";
    format!("{start}{demand}{stop}").replace('#', &device.to_string())
}

impl Controller {
    /// It either looks at the neighbours of a device itself, or keeps a lock for each.
    fn sound(random: &mut Rng) -> Self {
        let devices = random.usize(2..4);
        let has_locks = random.bool();
        let idle =
            |device| ["start", "warm", "on", "stop"].map(|name| format!("!{name}[{device}]"));
        let mut rules = Vec::new();
        for own in 0..devices {
            let mut conditions = vec![format!("need[{own}]")];
            let mut action = format!("start[{own}] = 1");
            for near in (0..devices).filter(|other| other.abs_diff(own) <= 1) {
                conditions.extend(if has_locks {
                    vec![format!("!lock[{near}]")]
                } else {
                    idle(near).into()
                });
            }
            if has_locks {
                action += &format!("; lock[{own}] = 1");
                rules.push(rule(
                    [&[format!("lock[{own}]")][..], &idle(own)].concat(),
                    format!("lock[{own}] = 0"),
                ));
            }
            rules.push(rule(conditions, action));
            let conditions =
                vec![format!("on[{own}]"), format!("!need[{own}]"), format!("!stop[{own}]")];
            rules.push(rule(conditions, format!("stop[{own}] = 1")));
        }
        Self {
            devices,
            plant: (0..devices).map(|device| plant_of(device, random)).collect(),
            rules,
        }
    }

    /// The bad rule lacks a condition or has a wrong action. It replaces its original, or stands beside it.
    fn plant_bad_rule(&mut self, random: &mut Rng) {
        let original = random.usize(..self.rules.len());
        let mut bad = Rule { is_planted: true, ..self.rules[original].clone() };
        if random.u8(..4) == 0 {
            let device = random.usize(..self.devices);
            bad.action += &random
                .choice(["; start[#] = 1", "; lock[#] = 0"])
                .unwrap()
                .replace('#', &device.to_string());
        } else {
            bad.conditions.remove(random.usize(..bad.conditions.len()));
        }
        if random.bool() {
            self.rules.remove(original);
        }
        self.rules.push(bad);
        random.shuffle(&mut self.rules);
    }

    fn invariant(&self) -> String {
        Vec::from_iter(
            (1..self.devices).map(|device| format!("!(on[{}] && on[{device}])", device - 1)),
        )
        .join(" && ")
    }

    /// The rules are called `r0`, `r1` and so on.
    fn text_without(&self, removed: &[String]) -> String {
        let mut rules = String::new();
        for (number, Rule { conditions, action, .. }) in self.rules.iter().enumerate() {
            if !removed.contains(&format!("r{number}")) {
                rules += &format!(
                    ":: atomic {{ {} -> {action} }} /* r{number} */\n",
                    conditions.join(" && ")
                );
            }
        }
        let arrays = ["need", "start", "warm", "on", "stop", "lock"]
            .map(|name| format!("{name}[{}]", self.devices));
        format!(
            "bit {};\nactive proctype Plant() {{ do\n{}od }}\nactive proctype Ctl() {{ do\n{rules}od }}\n",
            arrays.join(", "),
            self.plant
        )
    }
}

/// Many changes do no harm, so it tries until Spin finds the invariant broken.
fn faulty_controller(seed: u64) -> Controller {
    let mut random = Rng::with_seed(seed);
    loop {
        let mut controller = Controller::sound(&mut random);
        controller.plant_bad_rule(&mut random);
        if verdict_of_spin(&controller.text_without(&[]), &controller.invariant()) == "fails" {
            return controller;
        }
    }
}

#[test]
fn the_planted_rule_is_named_first_and_spin_agrees_with_each_removal() {
    let named_first = AtomicUsize::new(0);
    let seeds = seeds(40);
    check_all(&seeds, |&seed| {
        let controller = faulty_controller(seed);
        let (model, invariant) = (controller.text_without(&[]), controller.invariant());
        let flags = ["--invariant", &invariant, "--rules", "proctype(\"Ctl\")"];
        let found = answer(&Folder::with(&model, ""), "blame", &flags);
        let planted =
            format!("r{}", controller.rules.iter().position(|rule| rule.is_planted).unwrap());
        if found["findings"][0]["rules"] == json!([planted]) {
            named_first.fetch_add(1, Relaxed);
        } else {
            println!("seed {seed}: not {planted}, but {}", found["findings"][0]["message"]);
        }
        // Without the planted rule, the controller has only sound ones. So one rule is enough.
        let removed: Vec<String> =
            serde_json::from_value(found["removal"]["rules"].clone()).unwrap_or_default();
        let is_repair = removed.len() == 1
            && verdict_of_spin(&controller.text_without(&removed), &invariant) != "fails";
        require(is_repair && found["remark"].is_null(), || format!("seed {seed}: {found}\n{model}"))
    });
    let named_first = named_first.into_inner();
    println!("the planted rule is named first in {named_first} of {}", seeds.len());
    assert!(named_first * 10 >= seeds.len() * 9);
}
