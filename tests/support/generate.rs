//! Seeded random models and pointcuts. The models are small, concurrent and finite.

use fastrand::Rng;

use super::place::Place;
use super::spin::{Search, Verifier};
use super::tally::Tally;

const PRELUDE: &str = "#define BUMP(v) v = (v + 1) % 3\n#define BOTH a = b; f = !f\nbyte a, b;\nbit f;\n\
    chan q = [1] of { byte };\nchan r = [0] of { byte };\nchan own = [1] of { byte };\n\
    inline take(v) { q?v; f = 0 }\ninline turn(v) {\n  if\n  :: v == 0 -> v = 2\n  :: else -> v--\n  fi\n}\n";

/// The first model of a seed that both Spin and pan accept. Those before it are counted.
pub fn accepted_model(seed: u64, tally: &Tally) -> (String, Verifier) {
    const MOST_TRIES: usize = 20;
    let mut generator = Generator::new(seed, None);
    for _ in 0..MOST_TRIES {
        let model = generator.model();
        let Ok(verifier) = Verifier::generate(&model) else {
            tally.note("drawn again, as Spin rejects it");
            continue;
        };
        if verifier.search(Search::Safety, &[]).unwrap().verdict != "refused" {
            return (model, verifier);
        }
        tally.note("drawn again, as pan refuses it");
    }
    panic!("seed {seed}: Spin rejects {MOST_TRIES} generated models in a row");
}

pub struct Generator {
    random: Rng,
    labels: u32,
    /// Which kind of liveness label to use, if any.
    liveness: Option<&'static str>,
    /// If runs of statements are to become macros, this has the bodies of those so far.
    macros: Option<Vec<String>>,
}

impl Generator {
    pub fn new(seed: u64, liveness: Option<&'static str>) -> Self {
        Self { random: Rng::with_seed(seed), labels: 0, liveness, macros: None }
    }

    /// Its models have macros `M0`, `M1` and so on, which expand to runs of statements. Some of those are
    /// named `COUNTED0` and so on, and flip `starts` first and `ends` last.
    pub fn with_macros(self) -> Self {
        Self { macros: Some(Vec::new()), ..self }
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    pub fn model(&mut self) -> String {
        let is_claimed = self.one_in(4);
        let provided = if self.one_in(8) { " provided (a + b < 4)" } else { "" };
        let process = |this: &mut Self, name: &str| {
            let first = this.sequence(Place::default());
            let second = this.statement(Place::default());
            let body = if this.one_in(2) {
                format!("{first};\nback: {{ {second} }}")
            } else {
                format!("back: {{ {first} }};\n{second}")
            };
            let (claim, own) =
                if name == "P" { ("xs own;\n", "own!l") } else { ("xr own;\n", "own?l") };
            let claim = if is_claimed { claim } else { "" };
            format!("active proctype {name}(){provided} {{\nbyte l, i, n;\n{claim}{body}\n}}\n")
                .replace("OWN", own)
        };
        let processes = process(self, "P") + &process(self, "Q");
        let Some(macros) = self.macros.as_mut().map(std::mem::take) else {
            return PRELUDE.to_owned() + &processes;
        };
        let definitions = macros.concat().replace("OWN", "skip");
        PRELUDE.to_owned()
            + &definitions
            + &processes.replace("byte l,", "bit starts, ends; byte l,")
    }

    /// The call of a new macro for these statements. They may come through its argument.
    fn call(&mut self, statements: &str, place: Place) -> String {
        let statements = statements.replace('\n', " ");
        let number = self.macros.as_ref().map_or(0, Vec::len);
        let is_counted = !place.is_guard && self.one_in(3);
        let (call, definition) = if is_counted {
            let name = format!("COUNTED{number}");
            (name.clone(), format!("{name} starts = !starts; {statements}; ends = !ends"))
        } else if self.one_in(3) {
            (format!("M{number}({statements})"), format!("M{number}(steps) steps"))
        } else {
            (format!("M{number}()"), format!("M{number}() {statements}"))
        };
        self.macros.get_or_insert_default().push(format!("#define {definition}\n"));
        call
    }

    fn sequence_with_macros(&mut self, place: Place) -> String {
        let mut steps = vec![(String::new(), self.statement(place))];
        for _ in 0..self.random.u32(..if place.depth == 0 { 4 } else { 3 }) {
            steps.push(self.later_statement(place));
        }
        let joined = |steps: &[(String, String)]| {
            Vec::from_iter(steps.iter().map(|(label, text)| format!("{label}{text}"))).join("; ")
        };
        while self.one_in(2) {
            let start = self.random.usize(..steps.len());
            let end = self.random.usize(start..steps.len()) + 1;
            // The label of the first statement stands either in the macro or in front of its call.
            let label =
                if self.one_in(2) { std::mem::take(&mut steps[start].0) } else { String::new() };
            let own_place = if start == 0 { place } else { place.later() };
            let call = self.call(&joined(&steps[start..end]), own_place);
            steps.splice(start..end, [(label, call)]);
        }
        joined(&steps)
    }

    /// A statement that is not the first of its sequence, and its label.
    fn later_statement(&mut self, place: Place) -> (String, String) {
        let mut next = self.statement(place.later());
        if next.starts_with("d_step") {
            next = format!("{{ {next} }}");
        }
        if place.in_atomic || place.in_d_step || next.contains(" unless ") || !self.one_in(4) {
            return (String::new(), next);
        }
        self.labels += 1;
        let liveness = self.liveness;
        let stem = match liveness {
            Some(stem) if self.one_in(2) => stem,
            _ => self.pick(&["end", "end", "mark"]),
        };
        (format!("{stem}{}: ", self.labels), next)
    }

    fn sequence(&mut self, place: Place) -> String {
        if self.macros.is_some() {
            return self.sequence_with_macros(place);
        }
        let mut text = self.statement(place);
        for _ in 0..self.random.u32(..if place.depth == 0 { 4 } else { 3 }) {
            text += if text.ends_with("timeout") || text.ends_with('>') {
                ";"
            } else {
                self.pick(&["; ", ";\n", " -> ", "\n", " /* c */\n", "; // c\n"])
            };
            let (label, next) = self.later_statement(place);
            text += &label;
            text += &next;
        }
        text
    }

    fn condition(&mut self) -> String {
        format!(
            "{} {} {}",
            self.pick(&["a", "b", "l", "f"]),
            self.pick(&["==", "!=", "!=", "<=", "<"]),
            self.pick(&["1", "2", "a"])
        )
    }

    fn simple(&mut self, place: Place) -> String {
        let may_wait = !place.in_d_step;
        let may_use_channel = may_wait && !place.avoids_channels;
        let variable = self.pick(&["a", "b", "l"]);
        match self.random.u32(..22) {
            20 if may_use_channel => "OWN".into(),
            19 | 21 => "n = 1 - n".into(),
            0..=2 if may_wait => self.condition(),
            3 if may_use_channel => format!("q!{variable}"),
            4 if may_use_channel => self
                .pick(&["q?l", "q?a", "q??1", "q?<b>", "take(l)", "nempty(q)", "q?[eval(a)]"])
                .into(),
            5 if may_use_channel && self.one_in(2) => {
                self.pick(&["r!a", "r!1", "r?l", "r?b"]).into()
            }
            6 if self.one_in(2) => "assert(a + b + l < 5)".into(),
            7 => self.pick(&["skip", "printf(\"%d\\n\", a)", "BOTH"]).into(),
            8 if may_wait && place.in_loop => "break".into(),
            9 if may_wait && place.depth > 0 && self.one_in(2) => "goto back".into(),
            10 if may_wait && self.one_in(2) => {
                self.pick(&["timeout", "select (l : 0 .. 2)", "select (l : 1 .. 1 + f)"]).into()
            }
            11 => format!("turn({variable})"),
            12..=14 => format!("BUMP({variable})"),
            _ => format!("{variable} = {}", self.pick(&["0", "1", "2", "a", "b"])),
        }
    }

    fn options(&mut self, place: Place) -> String {
        let has_else = !place.is_guard && self.one_in(2);
        let inside =
            Place { is_guard: true, avoids_channels: place.avoids_channels || has_else, ..place };
        let mut options: Vec<String> =
            (0..self.random.u32(1..3)).map(|_| self.sequence(inside)).collect();
        if has_else {
            let rest = self.simple(Place { is_guard: false, ..place });
            options.insert(self.random.usize(..=options.len()), format!("else -> {rest}"));
        }
        options.iter().map(|option| format!("\n:: {option}")).collect()
    }

    fn statement(&mut self, outer: Place) -> String {
        let place = outer.deeper();
        match self.random.u32(..8 + 7 * outer.depth * outer.depth) {
            _ if outer.in_d_step => self.simple(outer),
            0 => format!("if{}\nfi", self.options(place)),
            1 if !place.in_atomic => format!(
                "do{}\n:: a == 1 -> break\nod",
                self.options(Place { in_loop: true, ..place })
            ),
            2 => format!(
                "atomic {{ {} }}",
                self.sequence(Place { in_atomic: true, is_guard: true, ..place })
            ),
            3 => format!(
                "d_step {{ {}; {} }}",
                self.condition(),
                self.sequence(Place { in_d_step: true, ..place })
            ),
            4 => {
                let main = self.sequence(Place { is_guard: true, ..place });
                let test = self.pick(&["a == 2", "b == 1", "f", "l == 1"]);
                let whole = format!("{{ {main} }} unless {{ {test} -> {} }}", self.simple(place));
                // On a guard, Spin takes it only in braces.
                if place.is_guard { format!("{{ {whole} }}") } else { whole }
            }
            5 if self.one_in(2) => format!("{{ {} }}", self.sequence(place)),
            6 if self.one_in(3) => format!(
                "for (i : 0 .. 1) {{ {} }}",
                self.sequence(Place { in_loop: true, ..place.deeper().later() })
            ),
            _ => self.simple(outer),
        }
    }

    pub fn pointcut(&mut self, depth: u32) -> String {
        const SIMPLE: [&str; 20] = [
            "assign()",
            "assign(\"a|b\")",
            "assign(\"l\")",
            "expr()",
            "expr(\"a.*\")",
            "send()",
            "receive(\"q\")",
            "chan(\"\", \"?*\")",
            "else()",
            "break()",
            "decl()",
            "if()",
            "do()",
            "option()",
            "atomic()",
            "unless()",
            "proctype(\"P\")",
            "proctype()",
            "label()",
            "label(\"back\")",
        ];
        let operand = |this: &mut Self| this.pointcut(depth - 1);
        match self.random.u32(..6) {
            _ if depth == 0 => self.pick(&SIMPLE).into(),
            0 => format!("allStmnt({})", operand(self)),
            1 => format!("removeScope({})", operand(self)),
            2..=4 => format!(
                "({} {} {})",
                operand(self),
                self.pick(&["&&", "||", "||", "contains"]),
                operand(self)
            ),
            _ => self.pick(&SIMPLE).into(),
        }
    }
}
