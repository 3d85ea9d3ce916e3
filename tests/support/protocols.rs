//! Seeded random protocols: small processes that wait for each other in every way that a fault
//! could disturb. Each uses the buffered channel `q` at both ends, and most use a rendezvous.

use fastrand::Rng;

use super::place::Place;

/// What a model is written to be checked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checked {
    Assertions,
    Deadlocks,
    Formula,
    AcceptLabels,
    ProgressLabels,
}

const FORMULAS: [&str; 8] = [
    "[] (a + b < 3)",
    "<> (a == 1)",
    "[] <> (a != b)",
    "<> [] (b < 2)",
    "[] ((a == 1) -> <> (b == 1))",
    "(a < 2) U (b == 1)",
    "[] <> (len(q) == 0)",
    "<> (P0@back && a > 0)",
];

struct Writer {
    random: Rng,
    checked: Checked,
    /// pan takes no priorities beside a rendezvous.
    has_priorities: bool,
    labels: u32,
}

/// The models of a seed, without end.
pub fn protocols(seed: u64, checked: Checked) -> impl Iterator<Item = String> {
    let mut writer =
        Writer { random: Rng::with_seed(seed), checked, has_priorities: false, labels: 0 };
    let needed = match checked {
        Checked::Assertions => "assert(",
        Checked::AcceptLabels => "accept",
        Checked::ProgressLabels => "progress",
        Checked::Deadlocks | Checked::Formula => "",
    };
    std::iter::repeat_with(move || writer.model())
        .filter(move |model| ["q!", "q?l", needed].iter().all(|text| model.contains(text)))
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    fn model(&mut self) -> String {
        self.has_priorities = self.one_in(12);
        let mut text = format!("byte a, b;\nchan q = [{}] of {{ byte }};\n", self.random.u32(1..3));
        if !self.has_priorities {
            text += "chan r = [0] of { byte };\nchan s = [0] of { byte };\n";
        }
        let has_init = self.one_in(4);
        let processes = if !has_init && self.one_in(4) { 3 } else { 2 };
        for number in 0..processes {
            let is_active = !has_init || number == 0;
            text += &self.process(number, is_active);
        }
        if has_init {
            let rest = self.sequence(Place { depth: 1, in_atomic: true, ..Place::default() });
            text += &format!("init {{\nbyte l;\natomic {{ run P1(); {rest} }};\nback: skip\n}}\n");
        }
        if self.checked == Checked::Formula {
            text += &format!("ltl {{ {} }}\n", self.pick(&FORMULAS));
        }
        text
    }

    fn process(&mut self, number: u32, is_active: bool) -> String {
        let clause = if self.has_priorities && is_active {
            self.pick(&["", " priority 2"])
        } else if self.one_in(16) {
            " provided (a + b < 3)"
        } else {
            ""
        };
        let wants_cycles = !matches!(self.checked, Checked::Assertions | Checked::Deadlocks);
        let body = if self.one_in(if wants_cycles { 4 } else { 2 }) {
            format!("back: {}", self.sequence(Place::default()))
        } else {
            let options = self.options(Place { in_loop: true, ..Place::default() });
            format!("{}back: do{options}\nod", self.pick(&["", "end: "]))
        };
        let active = if is_active { "active " } else { "" };
        format!("{active}proctype P{number}(){clause} {{\nbyte l;\n{body}\n}}\n")
    }

    fn sequence(&mut self, place: Place) -> String {
        let mut text = self.statement(place);
        for _ in 0..self.random.u32(..if place.depth == 0 { 4 } else { 3 }) {
            let next = self.statement(place.later());
            let takes_label = !place.in_atomic && !next.starts_with(['{', 'd']);
            let label = if takes_label && self.one_in(3) { self.label() } else { String::new() };
            text += &format!(";\n{label}{next}");
        }
        text
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        let stem = match self.checked {
            Checked::AcceptLabels => "accept",
            Checked::ProgressLabels => "progress",
            _ => "end",
        };
        format!("{stem}{}: ", self.labels)
    }

    fn condition(&mut self) -> String {
        let variable = self.pick(&["a", "b", "l"]);
        format!("{variable} {} {}", self.pick(&["==", "!=", "!=", "<"]), self.pick(&["1", "2"]))
    }

    fn assignment(&mut self) -> String {
        format!("{} = {}", self.pick(&["a", "b"]), self.pick(&["0", "1", "2", "l", "(a + 1) % 3"]))
    }

    fn simple(&mut self, place: Place) -> String {
        let may_use_channel = !place.avoids_channels;
        match self.random.u32(..20) {
            0..=1 => self.condition(),
            2..=6 if may_use_channel => {
                self.pick(&["q!1", "q!2", "q!a", "q!!b", "q?l", "q?l", "q?a", "q??1"]).into()
            }
            7..=11 if may_use_channel && !self.has_priorities => {
                self.pick(&["r!1", "r!a", "s!2", "r?l", "r?b", "r?1", "s?l", "r!1; s?l"]).into()
            }
            12 => self.pick(&["timeout", "timeout", "(timeout && a < 2)"]).into(),
            13 if place.in_loop && !place.is_guard => "break".into(),
            14 if place.depth > 0 && !place.is_guard => "goto back".into(),
            15..=16 if self.checked == Checked::Assertions => {
                self.pick(&["assert(a + b + l < 3)", "assert(l == 0)", "assert(false)"]).into()
            }
            _ => self.assignment(),
        }
    }

    fn options(&mut self, place: Place) -> String {
        let has_else = !place.is_guard && self.one_in(4);
        let inside = Place {
            is_guard: true,
            avoids_channels: place.avoids_channels || has_else,
            ..place.deeper()
        };
        let mut text = String::new();
        for _ in 0..self.random.u32(1..4 - place.depth.min(1)) {
            text += &format!("\n:: {}", self.sequence(inside));
        }
        if has_else {
            text += &format!("\n:: else -> {}", self.simple(inside.later()));
        }
        text
    }

    fn statement(&mut self, outer: Place) -> String {
        let inner = outer.deeper();
        match self.random.u32(..10 + 8 * outer.depth * outer.depth) {
            0 => format!("if{}\nfi", self.options(outer)),
            // pan never leaves a loop that is atomic.
            1 if !outer.in_atomic => {
                format!("do{}\nod", self.options(Place { in_loop: true, ..outer }))
            }
            2 | 3 => format!("atomic {{ {} }}", self.sequence(Place { in_atomic: true, ..inner })),
            4 => {
                let guard = if self.one_in(4) { "timeout".into() } else { self.condition() };
                format!("{{ d_step {{ {guard}; {} }} }}", self.assignment())
            }
            5 => {
                let main = self.sequence(Place { is_guard: true, ..inner });
                let escape = if self.one_in(2) {
                    self.condition()
                } else {
                    self.simple(Place { is_guard: true, ..inner })
                };
                let rest = self.simple(inner.later());
                format!("{{ {{ {main} }} unless {{ {escape}; {rest} }} }}")
            }
            // A relay passes a message on at once, so it needs a receiver that is ready by then.
            6 if !outer.avoids_channels && !self.has_priorities && self.one_in(2) => {
                let answer = self.assignment();
                let other = self.simple(Place { is_guard: true, ..inner });
                format!("atomic {{ r?l; if :: s!2; {answer} :: {other} fi }}")
            }
            // A step enables the escape, so only another process can let the main part go on.
            7 if !outer.avoids_channels && self.one_in(2) => {
                let step =
                    self.pick(&["a = 2", "atomic { skip; a = 2 }", "d_step { a = 2 }", "q!1"]);
                let escape = if step == "q!1" { "nempty(q)" } else { "a == 2" };
                let rest = self.simple(inner.later());
                format!("{{ {{ {{ {step} }}; {rest} }} unless {{ {escape} }} }}")
            }
            _ => self.simple(outer),
        }
    }
}
