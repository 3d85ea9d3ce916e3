//! Dropping isomorphic graphs never drops a failure.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::{Folder, check_all, require};
use fastrand::Rng;
use regex::Regex;

const KEPT: &str = "isomorphic graphs are kept";
const DROPPED: &str = "isomorphic graphs were dropped";
const TARGET: &str =
    "byte last, seen[3];\ninline Take(p) { assert(p == 1) }\ninline Note(i) { seen[i] = 1 }\n";

/// Two objects that differ, so that one of the two graphs can be dropped.
fn pair(members: &str, rules: &str) -> String {
    format!(
        "target \"model.pml\" const NONE = 0 const FIRST = 1\n\
         class C[2] {{ attr pr : 1..2 states A, B {members} }}\nclass Slot[2] {{ states Free }}\n\
         invariant all a in C : all b in C : a == b || a.pr != b.pr\n\
         def same(x, y) = x == y\nmachine C {{ {rules} }}"
    )
}

/// Each passes in the least graph, and fails in the other.
const FAVOURING: [(&str, &str); 17] = [
    ("var turn : 1..2 = 1", "A -> B when turn == id call Take(pr);"),
    ("var turn : 1..2 = 1", "A -> B when same(id, turn) call Take(pr);"),
    ("var me : 1..2 = id", "A -> B when me < 2 call Take(pr);"),
    ("var me : 1..2 = id", "A -> B when me % 2 call Take(pr);"),
    (
        "var a : 0..2 = 0 var b : 0..2 = 0",
        "B -> B when b == FIRST call Take(pr); B -> B set b = a; A -> B set a = id;",
    ),
    ("var turn : 1..2 = 1", "A -> B call Take(C[turn].pr);"),
    ("", "A -> B for k in 1..1 when k == id call Take(pr);"),
    ("", "A -> B for s in Slot when s.id == id && s.id == 1 call Take(pr);"),
    ("", "A -> B for o in C when self < o call Take(pr);"),
    ("", "A -> B call Take(pr == id);"),
    ("", "in A assert { $id == $pr };"),
    ("", "in A assert { ($id) - $pr == 0 };"),
    ("", "A -> B call { byte t = $id; assert(t == $pr) };"),
    ("", "A -> B when pr == 1 call Take(id); A -> B when pr == 1 call Take(pr);"),
    ("init { seen[$id] = $pr }", "in A assert { seen[1] == 1 };"),
    ("init { last = $pr }", "in A assert { last == 2 };"),
    ("", "A -> B when pr == 1 call { last = $id }; in B assert { last < 2 };"),
];

const IMPARTIAL: [(&str, &str); 9] = [
    ("var owner : 0..2 = NONE", "A -> B for o in C when !o.owner set o.owner = id;"),
    ("var owner : -1..2 = -1", "A -> B when owner > 0 || same(owner, id) set owner = id;"),
    ("var me : {1, 2} = id", "A -> B when same(pr, 1) && same(me, id) call Take(C[me].pr);"),
    ("var me : {0, id} = 0", "A -> B set me = if pr == 1 then id else 0;"),
    ("", "A -> B for s in Slot when s.id < 2 && pr == Slot[1].id call Note(id);"),
    ("init Note(id) init { seen[$id] = $pr; last = $FIRST }", "in A assert { seen[$id] < 3 };"),
    ("", "A -> B call { last = $id; printf(\"$id %d\", $id) }; in B assert { last != 0 };"),
    ("", "A -> B call { last = $id\n seen[last] = $pr + 1 }; in B assert { $id > 0 };"),
    ("", "in A assert { (last == $id || !last) && seen[$id] != -1 };"),
];

#[test]
fn a_description_that_favours_an_id_keeps_the_graph_that_fails() {
    check_all(&FAVOURING, |(members, rules)| {
        let folder = Folder::with(TARGET, "");
        let run = folder.write("c.env", pair(members, rules)).weave(&["check", "c.env"]);
        let is_right = run.stderr.contains(KEPT)
            && !run.stdout.contains(DROPPED)
            && run.stdout.contains("2 runs: 1 as expected, 1 not as expected");
        require(is_right, || format!("{members} {rules}\n{}{}", run.stderr, run.stdout))
    });
}

#[test]
fn a_description_that_treats_ids_alike_has_one_case() {
    check_all(&IMPARTIAL, |(members, rules)| {
        let run =
            Folder::new().write("c.env", pair(members, rules)).weave(&["env", "c.env", "--count"]);
        require(run.stdout == "1\n" && run.stderr.is_empty(), || {
            format!("{members} {rules}\n{}{}", run.stderr, run.stdout)
        })
    });
}

#[test]
fn a_domain_that_lacks_an_id_is_left_in_some_graph() {
    let description = pair("var me : 0..1 = 0", "A -> B when pr == 1 set me = id;");
    let run = Folder::with(TARGET, "").write("c.env", description).weave(&["check", "c.env"]);
    assert!(run.refused().contains("outside its domain"));
}

#[test]
fn the_summary_says_whether_graphs_were_dropped() {
    let folder = Folder::with(TARGET, "");
    let description = pair("", "A -> B call Note(id);");
    folder.write("c.env", &description);
    folder.write("alike.env", description.replace("a.pr != b.pr", "a.pr == b.pr"));
    assert!(folder.weave(&["env", "c.env", "-o", "out"]).ok().stderr.contains(DROPPED));
    assert_eq!(folder.weave(&["env", "alike.env", "-o", "alike"]).ok().stderr, "");
    let says = |arguments: &[&str]| folder.weave(arguments).ok().stdout.contains(DROPPED);
    assert!(says(&["check", "c.env"]));
    assert!(says(&["check", "out", "--db", "a.db"]));
    assert!(says(&["merge", "a.db", "-o", "b.db"]));
    assert!(!says(&["check", "c.env", "--keep-isomorphic"]));
    assert!(!says(&["check", "alike.env"]));
    assert_eq!(folder.check(&["out"]).1[0]["dropped_isomorphic"], true);
}

/// Writes descriptions that mostly keep ids and numbers apart.
struct Generator(Rng);

impl Generator {
    fn pick(&mut self, texts: &[&str]) -> String {
        self.0.choice(texts).unwrap().to_string()
    }

    fn slips(&mut self) -> bool {
        self.0.usize(..25) == 0
    }

    fn id(&mut self) -> String {
        if self.slips() {
            return self.pick(&["1", "pr", "count", "ONE"]);
        }
        self.pick(&["id", "o.id", "own", "o.own", "copy", "0", "either(own, id)"])
    }

    fn number(&mut self) -> String {
        if self.slips() {
            return self.pick(&["id", "own", "o.copy"]);
        }
        self.pick(&["pr", "o.pr", "count", "1", "2", "size(peer)", "either(count, pr)"])
    }

    fn condition(&mut self) -> String {
        match self.0.usize(..8) {
            0 | 1 => format!("{} {} {}", self.id(), self.pick(&["==", "!="]), self.id()),
            2 | 3 => format!("{} {} {}", self.number(), self.pick(&["==", "<"]), self.number()),
            4 => format!("({} + {}) % 2", self.number(), self.number()),
            5 => format!("{} in {{{}, {}}}", self.id(), self.id(), self.id()),
            6 => format!("C[either({}, id)].pr == 1", self.id()),
            _ => self.pick(&["o in peer", "o is B", "!own", "o != self"]),
        }
    }

    fn transition(&mut self) -> String {
        let arrow = self.pick(&["A -> B", "A -> B", "B -> A", "B -> B"]);
        let update = match self.0.usize(..4) {
            0 => format!("own = {}", self.id()),
            1 => format!("o.own = {}", self.id()),
            2 => format!("copy = {}", self.id()),
            _ => format!("count = {}", self.number()),
        };
        let claim = match self.0.bool() {
            true => format!("$({}) == $({})", self.id(), self.id()),
            false => format!("$({}) == $({})", self.number(), self.number()),
        };
        let guard = self.condition();
        format!("  {arrow} for o in C when {guard} call {{ assert({claim}) }} set {update};\n")
    }

    fn description(&mut self) -> String {
        let first = if self.slips() { "1".into() } else { self.pick(&["0", "id"]) };
        let peers = self.pick(&["0", "0..1"]);
        let transitions: String = (0..self.0.usize(1..4)).map(|_| self.transition()).collect();
        format!(
            "const ONE = 1\ndef either(x, y) = if x then x else y\n\
             class C[2] {{ attr pr : 1..2 link peer : C[{peers}] states A, B\n\
             var own : 0..2 = {first} var copy : 0..2 = 0 var count : 0..2 = 0 }}\n\
             machine C {{\n{transitions}}}"
        )
    }
}

/// The number of states and transitions of each case, and how many of its assertions fail. A case
/// has only reachable states and no guards, so it passes exactly if none does.
fn outcomes(folder: &Folder, name: &str, assertion: &Regex) -> BTreeSet<(u64, u64, usize)> {
    let outcome = |line: &str| {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = folder.read(&format!("{name}/{}", entry["file"].as_str().unwrap()));
        let failures = assertion.captures_iter(&text).filter(|found| found[1] != found[2]).count();
        (entry["states"].as_u64().unwrap(), entry["transitions"].as_u64().unwrap(), failures)
    };
    folder.read(&format!("{name}/manifest.jsonl")).lines().map(outcome).collect()
}

#[test]
fn dropping_changes_no_verdict_of_a_generated_description() {
    let assertion = Regex::new(r"\{ assert\(([0-9]) == ([0-9])\)").unwrap();
    let [dropping, failing] = [const { AtomicUsize::new(0) }; 2];
    let seeds = crate::support::seeds(200);
    check_all(&seeds, |&seed| {
        let description = Generator(Rng::with_seed(seed)).description();
        let folder = Folder::new();
        let run = folder.write("c.env", &description).weave(&["env", "c.env", "-o", "some"]).ok();
        folder.weave(&["env", "c.env", "-o", "all", "--keep-isomorphic"]).ok();
        let [some, all] = ["some", "all"].map(|name| outcomes(&folder, name, &assertion));
        dropping.fetch_add(run.stderr.contains(DROPPED).into(), Relaxed);
        failing.fetch_add(all.iter().any(|(.., failures)| *failures > 0).into(), Relaxed);
        require(some == all, || format!("seed {seed}: {some:?}, not {all:?}\n{description}"))
    });
    let [dropping, failing] = [dropping, failing].map(AtomicUsize::into_inner);
    println!("{} descriptions: {dropping} with dropped graphs, {failing} failing", seeds.len());
    assert!(dropping * 2 > seeds.len() && dropping < seeds.len(), "both kinds must occur");
    assert!(failing > 0 && failing < seeds.len(), "both verdicts must occur");
}
