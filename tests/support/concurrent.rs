//! Small concurrent models, each with one search, in which Spin's optimisations have a chance to be wrong.
//!
//! A model has few features and few assertions. It then often passes, and where it fails, few
//! interleavings do. Its values are 0 and 1, so that any of them is a valid index.

use fastrand::Rng;

use super::simplifiable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    GlobalIndex,
    RunArgument,
    RunToLabel,
    LocalKeyword,
    Trace,
    ChannelTest,
    ImpatientReceiver,
    CMacro,
    Rendezvous,
    RemoteLabel,
    RemoteVariable,
    Structure,
    Unless,
    Priority,
    Provided,
    Pids,
    DeadChannel,
    Arithmetic,
    Counting,
    Timeout,
    /// These two are only in the cases for simplifying.
    Twins,
    Scratch,
}

use Feature::*;

const FEATURES: [Feature; 20] = [
    GlobalIndex,
    RunArgument,
    RunToLabel,
    LocalKeyword,
    Trace,
    ChannelTest,
    ImpatientReceiver,
    CMacro,
    Rendezvous,
    RemoteLabel,
    RemoteVariable,
    Structure,
    Unless,
    Priority,
    Provided,
    Pids,
    DeadChannel,
    Arithmetic,
    Counting,
    Timeout,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Assertions,
    Safety,
    /// Of the claim `p`.
    Claim,
    AcceptLabels,
    NonProgress,
}

pub struct Case {
    pub features: Vec<Feature>,
    pub property: Property,
    pub is_fair: bool,
    pub model: String,
    /// It may be empty.
    pub advice: String,
}

struct Generator {
    random: Rng,
    features: Vec<Feature>,
    property: Property,
    /// The number of the process that is being written.
    process: usize,
    /// How many more processes it may start. It starts none in a loop.
    runs: usize,
    labels: usize,
}

pub fn case(seed: u64) -> Case {
    case_with(seed, &[])
}

/// `more` are further features. Each counts twice, as a statement is of one feature.
pub fn case_with(seed: u64, more: &[Feature]) -> Case {
    let mut random = Rng::with_seed(seed);
    let mut features = vec![FEATURES[seed as usize % FEATURES.len()]];
    for _ in 0..[0, 0, 1, 1, 2][random.usize(..5)] {
        features.push(FEATURES[random.usize(..FEATURES.len())]);
    }
    features.extend(more.repeat(2));
    let is_for_claim =
        matches!(features[0], RunToLabel | RemoteLabel | LocalKeyword) && random.bool();
    let property = match random.usize(..10) {
        _ if is_for_claim => Property::Claim,
        0..5 => Property::Assertions,
        5..7 => Property::Safety,
        7 => Property::Claim,
        8 => Property::NonProgress,
        _ => [Property::Claim, Property::AcceptLabels][random.usize(..2)],
    };
    let is_fair =
        !matches!(property, Property::Assertions | Property::Safety) && random.usize(..3) == 0;
    let mut generator = Generator { random, features, property, process: 0, runs: 0, labels: 0 };
    let (model, advice) = (generator.model(), generator.advice());
    Case { features: generator.features, property, is_fair, model, advice }
}

impl Generator {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn has_claims_on_channels(&self) -> bool {
        self.has(Trace) || self.has(ChannelTest) || self.has(ImpatientReceiver)
    }

    fn looks_for_cycles(&self) -> bool {
        !matches!(self.property, Property::Assertions | Property::Safety)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    /// One of the alternatives between `|`s, with 0 or 1 for each `#` and a local for each `$`.
    fn pick(&mut self, alternatives: &str) -> String {
        let alternatives = Vec::from_iter(alternatives.split(" | "));
        let chosen = alternatives[self.random.usize(..alternatives.len())];
        let fill = |character| match character {
            '#' => ['0', '1'][self.random.usize(..2)],
            '$' => ['i', 'j'][self.random.usize(..2)],
            other => other,
        };
        chosen.chars().map(fill).collect()
    }

    fn model(&mut self) -> String {
        let mut text =
            String::from("byte g, h;\nbyte ga[2];\ntypedef S { byte f; byte a[2] }\nS gs;\n");
        text += &format!(
            "chan c = [{}] of {{ byte }};\nchan d = [1] of {{ byte }};\n",
            self.random.usize(1..3)
        );
        for (feature, declaration) in [
            (LocalKeyword, "local byte loc;\n"),
            (Rendezvous, "chan r = [0] of { byte };\n"),
            (DeadChannel, "chan post = [1] of { chan };\n"),
            (Twins, simplifiable::TWINS_GLOBALS),
            (Scratch, simplifiable::SCRATCH_GLOBALS),
            (CMacro, "c_decl { \\#define G now.g\n}\n"),
        ] {
            if self.has(feature) {
                text += declaration;
            }
        }
        if self.has(RunArgument) || self.has(RunToLabel) || self.has(Pids) {
            text += &self.worker();
        }
        // Only a third process can see a receiver wait.
        let has_third = self.one_in(4) || self.features[0] == ImpatientReceiver;
        for process in 0..2 + usize::from(has_third) {
            self.process = process;
            text += &self.proctype();
        }
        if self.has(Twins) && self.one_in(2) {
            text += &self.pick(simplifiable::WATCHERS);
        }
        if self.has(Trace) {
            text += &self.pick(
                "trace { do :: c!_; d!_ od }\n | trace { do :: d!_; c!_ od }\n | \
                 trace { d!_; do :: c!_ :: d!_ od }\n | trace { c!_; do :: c!_ :: d!_ od }\n",
            );
        }
        if self.property == Property::Claim {
            text += &self.claim();
        }
        text
    }

    fn worker(&mut self) -> String {
        let declarations = self.pick("byte k; | byte k = g; | byte k = h; byte m = 1;");
        let body = match self.has(Pids) {
            true => self.pick("assert(_pid != 3) | assert(_pid + v != 3) | g = _pid % 2 | k == 0"),
            false => self.pick(
                "assert(v != 1) | assert(v + k != 1) | assert(v != # || k != #) | h = v | k = v",
            ),
        };
        format!("proctype W(byte v) {{\n{declarations}\nL: {body}\n}}\n")
    }

    fn proctype(&mut self) -> String {
        let number = self.process;
        let mut head = format!("proctype P{number}()");
        let can_be_twin = number == 1 && !self.has_claims_on_channels();
        let is_twin = can_be_twin && (self.has(Twins) || self.one_in(6));
        if self.has(Priority) && self.one_in(2) {
            head += " priority 2";
        }
        if self.has(Provided) && number == 0 {
            head += &self
                .pick(" provided (g == #) |  provided (h == 0) |  provided (g == 0 || h == #)");
        }
        let mut declarations = String::from("byte i, j;\nbyte a[2] = { 0, 1 };\nS s;\n");
        if self.has(DeadChannel) {
            declarations +=
                if number == 1 { "chan mine = [1] of { byte };\n" } else { "chan mine;\n" };
        }
        if self.has_claims_on_channels() {
            declarations += &match number {
                0 => self.pick("xs c;\n | xs c;\n | xs c;\nxr d;\n | xr d;\n"),
                1 if self.has(Trace) => "xs d;\n".into(),
                1 => self.pick("xr c;\n | xr c;\n | xr c;\nxs d;\n | xs d;\n"),
                _ => String::new(),
            };
        }
        if is_twin && self.has(Twins) && self.one_in(2) {
            let starter = self.pick(simplifiable::STARTERS);
            return format!("{head} {{\n{declarations}{}\n}}\n{starter}", self.body());
        }
        let active = if is_twin { "active [2]" } else { "active" };
        format!("{active} {head} {{\n{declarations}{}\n}}\n", self.body())
    }

    fn body(&mut self) -> String {
        let loops = self.one_in(if self.looks_for_cycles() { 2 } else { 8 });
        self.runs = if loops { 0 } else { 2 - self.process.min(1) };
        let mut steps = Vec::from_iter((0..self.random.usize(1..5)).map(|_| self.statement(2)));
        if self.one_in(2) && self.process < 2 {
            let place = self.random.usize(..=steps.len());
            steps.insert(place, self.pick("g = 1 | g = 1 | h = 1 | g = 1 - g"));
        }
        if !self.looks_for_cycles() && self.one_in(2) {
            steps.push(self.pick("assert(i != 1 || j != #) | assert(i == j) | assert($ == 0) | assert(i != # || j != 1)"));
        }
        let mut labels = Vec::new();
        if self.has(RemoteLabel) && self.process < 2 {
            labels.push("L");
        }
        let is_marked = self.one_in(2);
        match self.property {
            Property::NonProgress if is_marked || self.process == 0 => labels.push("progress"),
            Property::AcceptLabels if self.process == 0 => labels.push("accept"),
            Property::Safety if is_marked => labels.push("end"),
            _ => {}
        }
        // Spin refuses a label or an `unless` on the guard of an option, so a label goes before the loop.
        if loops && steps[0].starts_with('{') {
            steps.insert(0, "skip".into());
        }
        let mut of_loop = String::new();
        for label in labels {
            match self.random.usize(..steps.len()) {
                0 if loops => of_loop += &format!("{label}: "),
                place => steps[place] = format!("{label}: {}", steps[place]),
            }
        }
        let sequence = steps.join(";\n");
        match loops {
            true => format!(
                "{of_loop}do\n:: {sequence}\n{}od",
                self.pick(" |  | :: break\n | :: g == # -> break\n")
            ),
            false => sequence,
        }
    }

    fn sequence(&mut self, depth: usize) -> String {
        Vec::from_iter((0..self.random.usize(1..3)).map(|_| self.statement(depth))).join(";\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        if depth > 0 && self.one_in(4) {
            return self.compound(depth - 1);
        }
        if self.one_in(3) {
            return self.pick("$ = 1 - $ | $ = 1 | j = i | g = $ | $ = g | $ = h | h = 1 | skip | a[$] = # | printf(\"x\")");
        }
        let feature = self.features[self.random.usize(..self.features.len())];
        self.special(feature, depth)
    }

    fn guard(&mut self) -> String {
        let feature = self.features[self.random.usize(..self.features.len())];
        let alternatives = match (feature, self.process) {
            (GlobalIndex, _) => "a[g] == # | a[h] != $",
            (Trace | ChannelTest | ImpatientReceiver, 0) => "c!# | nfull(c) | empty(c) | d?$",
            (ChannelTest | ImpatientReceiver, 1) => "c?$ | c?$ | nempty(c) | c?[1] | full(c)",
            (Rendezvous, 0) => "r!#",
            (Rendezvous, _) => "r?$",
            (RemoteLabel, 1..) => "P0@L",
            (Timeout, _) => "timeout | c?$",
            _ => "g == # | $ == # | h == # | true",
        };
        self.pick(alternatives)
    }

    /// Spin refuses an `else` beside a guard that uses a channel.
    fn condition(&mut self) -> String {
        let guard = self.guard();
        let has_channel = guard.contains(['!', '?', '(']);
        if has_channel { self.pick("g == # | $ == #") } else { guard }
    }

    fn compound(&mut self, depth: usize) -> String {
        match self.random.usize(..7) {
            0 | 1 => {
                format!("atomic {{\n{}\n}}", self.sequence(depth) + ";\n" + &self.statement(depth))
            }
            2 => format!("d_step {{\n{};\n{}\n}}", self.assignment(), self.assignment()),
            3 | 4 => format!(
                "if\n:: {} ->\n{}\n:: else ->\n{}\nfi",
                self.condition(),
                self.sequence(depth),
                self.assignment()
            ),
            5 => format!(
                "if\n:: {} ->\n{}\n:: {} ->\n{}\nfi",
                self.guard(),
                self.sequence(depth),
                self.guard(),
                self.assignment()
            ),
            _ => {
                self.labels += 1;
                let label = format!("M{}", self.labels);
                format!(
                    "if\n:: {} -> goto {label}\n:: else\nfi;\n{};\n{label}: {}",
                    self.condition(),
                    self.assignment(),
                    self.assignment()
                )
            }
        }
    }

    fn assignment(&mut self) -> String {
        match self.has(GlobalIndex) {
            true => self.pick("$ = a[g] | $ = 1 | a[h] = $ | g = $"),
            false => self.pick("$ = 1 | $ = 1 - $ | g = $ | h = 1 | $ = g"),
        }
    }

    fn special(&mut self, feature: Feature, depth: usize) -> String {
        if matches!(feature, RunArgument | RunToLabel | Pids) && self.runs > 0 && !self.one_in(3) {
            self.runs -= 1;
            return self.pick(if feature == RunArgument {
                "run W(g) | run W(h) | run W(a[g]) | run W($) | run W(len(d)) | d!1"
            } else {
                "run W(#)"
            });
        }
        if feature == Unless && depth > 0 {
            let (main, guard, rest) = (self.sequence(depth - 1), self.guard(), self.assignment());
            let main = if self.one_in(5) {
                format!("do\n:: i = 1 - i\n:: break\nod;\n{main}")
            } else {
                main
            };
            return format!("{{\n{main}\n}} unless {{\n{guard} ->\n{rest}\n}}");
        }
        let own = format!("PP{}", self.process);
        let alternatives = match (feature, self.process) {
            (GlobalIndex, _) => {
                "$ = a[g] | i = a[g] | j = a[g] | a[g] = # | $ = a[#] | a[h] == # | g = 1 | $ = a[ga[$]] | ga[#] = 1 | $ = a[len(d)] | d!1"
            }
            (LocalKeyword, 0) => "loc = 1 | loc = 0 | loc = 1 - loc | $ = loc",
            (LocalKeyword, _) => "$ = loc | $ = 1",
            (Trace, 0) => "c!1",
            (Trace, 1) => "d!1",
            (ChannelTest, 0) => {
                "c!# | c!1 | c!$ | $ = (nfull(c) -> 1 : 0) | nfull(c) | $ = (empty(c) -> 1 : 0) | d?$"
            }
            (ChannelTest, 1) => {
                "c?$ | c?$ | c??1 | $ = (nempty(c) -> 1 : 0) | $ = (1 > len(c)) | c?<$> | d!# | $ = c?[1]"
            }
            (ImpatientReceiver, 0) => "c!# | c!1 | $ = g | c!!$",
            (ImpatientReceiver, 1) => {
                "c?$ | atomic {\ng = 1;\nc?$;\ng = 0\n} | atomic {\nh = 1;\nc?$;\nh = 0\n}"
            }
            (ImpatientReceiver, _) => "$ = g | $ = h | assert(g + h == 0)",
            (CMacro, _) => {
                "c_code { OWN->$ = G; } | c_code { G = 1; } | c_expr { G == # } | c_code { OWN->i = OWN->j; } | $ = g"
            }
            (Rendezvous, 0) => {
                "r!# | atomic {\ng = 1;\nr!$;\ng = 0\n} | skip;\n{ $ = 1 } unless { r!1 }"
            }
            (Rendezvous, _) => "r?$ | $ = 1;\nr?$ | $ = g",
            (RemoteLabel, 1..) => "$ = P0@L | $ = P0[0]@L | $ = a[P0@L] | P0@L | $ = 1",
            (RemoteVariable, 1..) => "$ = P0:$ | P0[0]:$ == #",
            (Structure, _) => {
                "s.a[g] = 1 | $ = s.a[#] | s.f = $ | gs.a[$] = 1 | $ = a[gs.f] | gs.f = 1 | $ = a[gs.a[#]] | s.a[$] = $"
            }
            (Priority, _) => {
                "_priority = 1 + $ | set_priority($, 2 + #) | set_priority(_pid, 1) | g == # | g = 1 | $ = (get_priority(0) > 1) | set_priority(_pid, 254 + $ + $)"
            }
            (Pids, _) => {
                "$ = (_nr_pr > 2) | $ = a[_nr_pr % 2] | _nr_pr == 1 | $ = (_last == #) | $ = enabled(1 - _pid % 2) | ga[_pid % 2] = 1"
            }
            (DeadChannel, 1) => "post!mine | post!mine | mine?$",
            (DeadChannel, _) => "post?mine;\nmine!1",
            (Arithmetic, _) => {
                "$ = 1 / (1 + $ - g) % 2 | $ = $ % (2 - g - h) | printf(\"%d\", a[$ + g]) | printf(\"%d\", 1 / (2 - $ - h)) | g = 1"
            }
            (Counting, _) => {
                "for (i : 0 .. g) {\nj = 1 - j\n};\ni = 0 | select ($ : 0 .. 1) | select ($ : g .. 1) | for (i in a) {\nj = a[i]\n};\ni = 1"
            }
            (Timeout, _) => "timeout | c!# | c?$ | g == #",
            (Twins, _) => simplifiable::TWINS_STATEMENTS,
            (Scratch, _) => simplifiable::SCRATCH_STATEMENTS,
            _ => "$ = 1 - $ | $ = 1 | g = 1 | $ = g | $ = h",
        };
        self.pick(alternatives)
            .replace("OWN", &own)
            .replace("MINE", &format!("own{}", self.process))
    }

    fn proposition(&mut self) -> String {
        let feature = self.features[self.random.usize(..self.features.len())];
        let alternatives = match feature {
            RunToLabel => "W@L | W@L && g == # | W@L || g == #",
            LocalKeyword => "loc == # | loc == # || g == # | loc == g",
            RemoteLabel => {
                "P0@L | P0@L && g == # | !P0@L || h == # | P0@L && P1@L | !P1[1]@L || g == #"
            }
            RemoteVariable => "P0:$ == #",
            ChannelTest | ImpatientReceiver => "len(c) == # || g == # | len(c) < 2",
            _ => "g == # | g == h | g == # || h == #",
        };
        format!("({})", self.pick(alternatives))
    }

    fn claim(&mut self) -> String {
        let shape = self.pick(
            "ltl p { [] A } | ltl p { [] ! A } | ltl p { <> A } | ltl p { [] <> A } | ltl p { <> [] A } | ltl p { A U B } | \
             ltl p { [] (A -> <> B) } | ltl p { [] (A -> [] B) } | never p { do :: assert(A) od } | \
             never p { true; true; A; A; B } | never p { do :: A :: ! A -> break od; accept: do :: B od }",
        );
        let parts = shape.chars().map(|character| match character {
            'A' | 'B' => self.proposition(),
            other => other.into(),
        });
        String::from_iter(parts) + "\n"
    }

    fn advice(&mut self) -> String {
        if self.looks_for_cycles() || self.one_in(2) {
            return String::new();
        }
        match self.features[0] {
            LocalKeyword => "before : proctype(\"P1\") {# assert(loc == 0) #}\n".into(),
            ChannelTest => "before : proctype(\"P0\") {# c!0 #}\nafter : proctype(\"P0\") {# assert(nfull(c)) #}\n".into(),
            _ => String::new(),
        }
    }
}
