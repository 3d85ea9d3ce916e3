//! Seeded random models, each written twice: plain, and with a check put in by hand.
//!
//! The generator knows what each statement does because it chose it, so the second text owes
//! nothing to the weaver's analyses.

use std::slice;

use fastrand::Rng;

/// A simple statement, and what it does.
#[derive(Clone, Default)]
pub struct Step {
    pub text: String,
    /// The variable, element or field that it writes.
    pub target: &'static str,
    /// What it assigns, if the model has it as an assignment.
    pub value: Option<String>,
    pub sends_on: &'static str,
    pub receives_from: &'static str,
    pub is_else: bool,
    /// Whether it is inside `atomic` or `d_step`.
    pub is_hidden: bool,
}

/// Gives the statements that take the place of a step in the second text, as one indivisible step.
pub type Hook<'a> = &'a dyn Fn(&Step) -> Option<String>;

/// What a model has, beyond what all have.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// A process can be stopped by `provided`.
    pub provided: bool,
    /// A channel variable can hold a rendezvous channel or a buffered one.
    pub mixed_channel: bool,
    /// The processes set `inside[_pid]` while they are in a section.
    pub sections: bool,
    /// Most processes never end.
    pub cycles: bool,
    /// A statement for the start of each process, in the second text.
    pub at_start: Option<&'static str>,
}

#[derive(Clone, Default)]
pub struct Twins {
    pub plain: String,
    pub checked: String,
}

impl Twins {
    fn same(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { plain: text.clone(), checked: text }
    }

    /// Puts the parts in the places of the `@`s of `form`.
    fn within(form: &str, parts: &[Self]) -> Self {
        let mut pieces = form.split('@');
        let mut whole = Self::same(pieces.next().unwrap());
        for (part, piece) in parts.iter().zip(pieces) {
            whole.plain += &format!("{}{piece}", part.plain);
            whole.checked += &format!("{}{piece}", part.checked);
        }
        whole
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    in_atomic: bool,
    in_d_step: bool,
    in_unless: bool,
    /// Whether the parameter `out` is known.
    in_worker: bool,
    /// The counter of the loop around it, which it must not write, or the loop may never end.
    counter: Option<&'static str>,
}

const TARGETS: &[&str] =
    &["x", "x", "y", "y", "l", "a[0]", "a[1]", "a[y % 2]", "s.f", "t[1].f", "t[x % 2].g"];
const VALUES: &[&str] =
    &["0", "0", "1", "1", "2", "3", "(x + 1) % 4", "y % 4", "l % 4", "a[1] % 4"];
const GUARDS: &[&str] =
    &["x < 2", "x != y", "y == 0", "a[1] < 2", "l != 1", "len(q) == 0", "x > 0"];
/// Assignments whose value need not fit.
const WIDE: &[(&str, &str)] = &[
    ("z", "x - 1"),
    ("z", "254 + y"),
    ("b", "y"),
    ("b", "x > y"),
    ("u", "x + y + 1"),
    ("h", "x * 16384"),
    ("h", "-16384 * y"),
    ("m", "green"),
    ("m", "blue"),
];

pub struct Generator<'a> {
    random: Rng,
    features: Features,
    hook: Hook<'a>,
}

impl<'a> Generator<'a> {
    pub fn new(random: Rng, features: Features, hook: Hook<'a>) -> Self {
        Self { random, features, hook }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    pub fn model(&mut self) -> Twins {
        let mut parts = vec![Twins::same(self.globals()), self.process("P"), self.process("Q")];
        if self.one_in(3) {
            parts.push(self.worker());
        }
        Twins::within(&"@\n".repeat(parts.len()), &parts)
    }

    fn globals(&mut self) -> String {
        let mut first = || self.pick(&["", "", "", "", "", "", " = 1", " = 1", " = 2", " = 3"]);
        let [x, y, a, f] = [first(), first(), first(), first()];
        let colour = self.pick(&["", " = red", " = red", " = green", " = blue"]);
        let copy = self.pick(&["", "", " = x", " = 2 - 2"]);
        format!(
            "mtype = {{ red, green }}; mtype = {{ blue }};\n\
             typedef Pair {{ byte f{f}; byte g }};\ntypedef Box {{ byte f }};\n\
             byte x{x}, y{y}, a[2]{a};\nbyte z{copy};\nPair s, t[2];\nBox box;\n\
             bit b, lock, inside[5];\nunsigned u : 2;\nshort h;\nmtype m{colour};\n\
             chan q = [2] of {{ byte }};\nchan p[2] = [1] of {{ byte }};\n\
             chan r = [0] of {{ byte }};\nchan boxes = [2] of {{ Box }};\n\
             inline put(c, v) {{ c!v }}\ninline store(v, e) {{ v = e }}"
        )
    }

    fn process(&mut self, name: &str) -> Twins {
        let clause = self.pick(&[" provided (x != 2)", " provided (y < 3)", ""]);
        let provided = if self.features.provided { clause } else { "" };
        let value = self.pick(&["", "", " = 1", " = 2", " = y"]);
        let lead = self.pick(&["", "", "", "skip; "]);
        let form = format!("active proctype {name}(){provided} {{\n{lead}byte l{value};\n@@\n}}");
        Twins::within(&form, &[self.start(), self.body(Place::default())])
    }

    fn worker(&mut self) -> Twins {
        let argument = self.pick(&["0", "1", "2", "x % 4"]);
        let start = match self.features.mixed_channel {
            true => format!("if :: run W({argument}, q) :: run W(0, r) fi"),
            false => format!("run W({argument}, q)"),
        };
        let form = format!("proctype W(byte l; chan out) {{\n@@\n}}\ninit {{ {start} }}");
        let body = self.body(Place { in_worker: true, ..Place::default() });
        Twins::within(&form, &[self.start(), body])
    }

    fn start(&self) -> Twins {
        let checked = self.features.at_start.map(|code| format!("{code};\n"));
        Twins { plain: String::new(), checked: checked.unwrap_or_default() }
    }

    fn body(&mut self, place: Place) -> Twins {
        let first = self.sequence(place);
        let second =
            if self.features.sections { self.section(place) } else { self.sequence(place) };
        let form = match self.random.u32(..6) {
            0..5 if self.features.cycles => "do\n:: @;\nhere: @\nod",
            0 => "do\n:: @;\nhere: @\n:: break\nod",
            _ => "@;\nhere: @",
        };
        // Spin takes no jump to a `d_step`, and so no label on one.
        Twins::within(form, &[first, Twins::within("skip; @", &[second])])
    }

    fn section(&mut self, place: Place) -> Twins {
        let enter = self.pick(&[
            "atomic { !lock; lock = 1; inside[_pid] = 1 }",
            "d_step { !lock; inside[_pid] = 1; lock = 1 }",
            "atomic { !lock; lock = 1 }; inside[_pid] = 1",
            "!lock; lock = 1; inside[_pid] = 1",
            "x == _pid; inside[_pid] = 1",
            "inside[_pid] = 1",
        ]);
        let leave = self.pick(&[
            "inside[_pid] = 0; lock = 0",
            "atomic { lock = 0; inside[_pid] = 0 }",
            "lock = 0; inside[_pid] = 0",
        ]);
        Twins::within(&format!("{enter};\n@;\n{leave}"), &[self.sequence(place)])
    }

    fn sequence(&mut self, place: Place) -> Twins {
        let count = self.random.usize(1..=2);
        let steps: Vec<Twins> = (0..count).map(|_| self.statement(place)).collect();
        Twins::within(&vec!["@"; count].join(";\n"), &steps)
    }

    fn statement(&mut self, place: Place) -> Twins {
        let inner = Place { depth: place.depth + 1, ..place };
        if place.depth >= 2 {
            return self.simple(place);
        }
        match self.random.u32(..16) {
            0 | 1 => self.choice(inner),
            2 if !place.in_d_step => {
                let inner = Place { in_atomic: true, ..inner };
                Twins::within("atomic { @; @ }", &[self.statement(inner), self.sequence(inner)])
            }
            3 if !place.in_atomic => {
                let inner = Place { in_atomic: true, in_d_step: true, ..inner };
                Twins::within(
                    "{ d_step { @; @; skip } }",
                    &[self.simple(inner), self.sequence(inner)],
                )
            }
            4 if !place.in_atomic => {
                let main = self.sequence(Place { in_unless: true, ..inner });
                let guard = self.pick(&["x == 2", "y == 1", "x == 3", "len(q) == 2", "a[1] == 2"]);
                let form = format!("{{ {{ @ }} unless {{ {guard}; @ }} }}");
                Twins::within(&form, &[main, self.simple(inner)])
            }
            5 | 6 if place.counter.is_none() => self.for_loop(inner),
            7 if place.counter.is_none() && !place.in_d_step => self.select(inner),
            _ => self.simple(place),
        }
    }

    fn choice(&mut self, place: Place) -> Twins {
        let guard = self.pick(GUARDS);
        let step = Step { text: format!("!({guard})"), is_else: true, ..Step::default() };
        let other = match self.one_in(2) && !place.in_d_step {
            true => Twins::same("skip"),
            false => {
                let checked = self.hooked(step, place).unwrap_or("else".into());
                Twins { plain: "else".into(), checked }
            }
        };
        let form = format!("if\n:: {guard} -> @\n:: @ -> @\nfi");
        Twins::within(&form, &[self.sequence(place), other, self.simple(place)])
    }

    /// The text that the hook has for a step.
    fn hooked(&self, step: Step, place: Place) -> Option<String> {
        let is_handshake = step.receives_from == "r";
        let code = (self.hook)(&Step { is_hidden: place.in_atomic, ..step })?;
        Some(match (place.in_d_step, is_handshake) {
            (true, _) => code,
            (false, true) => format!("atomic {{ {code} }}"),
            (false, false) => format!("{{ d_step {{ {code} }} }}"),
        })
    }

    fn twins_of(&self, step: Step, place: Place) -> Twins {
        let plain = step.text.clone();
        Twins { checked: self.hooked(step, place).unwrap_or(plain.clone()), plain }
    }

    /// A write that Spin makes of the header of a loop, if the hook has a text for it.
    fn counter_write(&self, target: &'static str, value: &str, place: Place) -> Option<String> {
        self.hooked(Step { text: format!("{target} = {value}"), target, ..Step::default() }, place)
    }

    fn for_loop(&mut self, place: Place) -> Twins {
        if self.one_in(6) && !place.in_atomic {
            return self.rotation(place);
        }
        let counter = self.pick(&["x", "x", "y", "l"]);
        let (low, high) =
            self.pick(&[("0", "1"), ("1", "2"), ("2", "1 + b"), ("1", "a[0] & 1 | 2")]);
        let header = match (low, high) {
            ("0", "1") => format!("{counter} in a"),
            _ => format!("{counter} : {low} .. {high}"),
        };
        let mut body = self.statement(Place { counter: Some(counter), ..place });
        if self.one_in(4) {
            body = Twins::within(
                &format!("@; if :: {counter} == 2 -> break :: {counter} != 2 fi"),
                &[body],
            );
        }
        let mut twins = Twins::within(&format!("for ({header}) {{ @ }}"), slice::from_ref(&body));
        let first = self.counter_write(counter, low, place);
        let next = self.counter_write(counter, &format!("{counter} + 1"), place);
        if let Some((first, next)) = first.zip(next) {
            let body = body.checked;
            twins.checked = format!(
                "{first}; do :: {counter} <= ({high}) -> {body}; {next} :: else -> break od"
            );
        }
        Twins::within("@; skip", &[twins])
    }

    /// A loop over the messages of a channel.
    fn rotation(&mut self, place: Place) -> Twins {
        let value = self.pick(&["1", "2"]);
        let send = |text: &str| Step { text: text.into(), sends_on: "boxes", ..Step::default() };
        let fill = self.twins_of(send(&format!("boxes!{value}")), place);
        let receive = Step {
            text: "boxes?box".into(),
            target: "box",
            receives_from: "boxes",
            ..Step::default()
        };
        let (take, put) = (self.twins_of(receive, place), self.twins_of(send("boxes!box"), place));
        let clear = self.twins_of(assignment("box.f", "0"), place);
        let mut twins = Twins::within("for (box in boxes) { @ }", slice::from_ref(&clear));
        if take.checked != take.plain || put.checked != put.plain {
            twins.checked = format!(
                "{{ byte round; do :: round < len(boxes) -> {}; {}; {}; round++ :: else -> break od }}",
                take.checked, put.checked, clear.checked
            );
        }
        Twins::within("@; @; skip", &[fill, twins])
    }

    fn select(&mut self, place: Place) -> Twins {
        let target = self.pick(&["x", "y", "l"]);
        let write = |this: &Self, value: &str| this.counter_write(target, value, place);
        let (plain, checked) = if self.one_in(2) {
            let options = write(self, "1").zip(write(self, "2"));
            let checked = options.map(|(one, two)| format!("if :: {one} :: {two} fi"));
            (format!("select ({target} : 1 .. 2)"), checked)
        } else {
            // With a bound that is no constant, Spin counts up to the value.
            let writes = write(self, "0").zip(write(self, &format!("{target} + 1")));
            let checked = writes.map(|(first, next)| {
                format!("{first}; do :: {target} < 2 + b -> {next} :: break od")
            });
            (format!("select ({target} : 0 .. 2 + b)"), checked)
        };
        Twins::within("@; skip", &[Twins { checked: checked.unwrap_or(plain.clone()), plain }])
    }

    fn simple(&mut self, place: Place) -> Twins {
        loop {
            let step = match self.random.u32(..10) {
                0..3 if !place.in_d_step => self.channel_operation(place),
                3 if !place.in_d_step && self.one_in(2) => {
                    Step { text: self.pick(GUARDS).into(), ..Step::default() }
                }
                _ => self.assignment(),
            };
            if place.counter != Some(step.target) {
                return self.twins_of(step, place);
            }
        }
    }

    fn assignment(&mut self) -> Step {
        let (target, value) = (self.pick(TARGETS), self.pick(VALUES));
        match self.random.u32(..12) {
            0 | 1 => {
                let (target, value) = self.pick(WIDE);
                assignment(target, value)
            }
            2 => {
                let (text, value) =
                    self.pick(&[("u++", "u + 1"), ("u++", "u + 1"), ("u--", "u - 1")]);
                Step { text: text.into(), ..assignment("u", value) }
            }
            3 => Step { text: format!("store({target}, {value})"), ..assignment(target, value) },
            _ => assignment(target, value),
        }
    }

    fn channel_operation(&mut self, place: Place) -> Step {
        let (target, value) = (self.pick(TARGETS), self.pick(VALUES));
        let send = |text, sends_on| Step { text, sends_on, ..Step::default() };
        let receive = |text, receives_from| Step { text, target, receives_from, ..Step::default() };
        // No `d_step` can hold a handshake, so a check of one cannot be kept from an interruption.
        let can_shake = !place.in_unless && !self.features.provided;
        let can_use_out = place.in_worker && !(self.features.mixed_channel && place.in_atomic);
        match self.random.u32(..12) {
            0..6 if can_use_out => send(format!("out!{value}"), "q"),
            0 => send(format!("put(q, {value})"), "q"),
            1 => send(format!("q!!{value}"), "q"),
            2 => send(format!("p[x % 2]!{value}"), "p"),
            3 => send(format!("p[1]!{value}"), "p"),
            4 => receive(format!("p[1]?{target}"), "p"),
            5 | 6 => receive(format!("q?{target}"), "q"),
            7 | 8 if can_shake => receive(format!("r?{target}"), "r"),
            9 | 10 if can_shake => send(format!("r!{value}"), "r"),
            _ => send(format!("q!{value}"), "q"),
        }
    }
}

fn assignment(target: &'static str, value: &str) -> Step {
    Step {
        text: format!("{target} = {value}"),
        target,
        value: Some(value.into()),
        ..Step::default()
    }
}
