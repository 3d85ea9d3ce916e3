//! The items, modifiers and `$` variables of the aspect language, judged by Spin.

use std::fs;

use crate::support::spin::{Search, verify};
use crate::support::{Folder, check_all, require, woven};

const MODEL: &str = r#"#define LIMIT 2
mtype = { ping, pong };
chan link = [LIMIT] of { mtype, byte };
byte count, slots[3];
short level = 7;
inline add(target, amount) { target = target + amount }
proctype Worker(byte start) {
  byte got;
wait: link?ping,got;
  if
  :: got > 3 && level > 0 -> add(count, got)
  :: else -> skip
  fi;
  atomic { slots[start]++; level = -level }
}
init { run Worker(1); link!ping(4) }
"#;

/// Each aspect, with the verdict on the woven `MODEL`.
const VERDICTS: &[(&str, &str)] = &[
    ("pointcut p = assign(\"count\")\nafter : p() {# assert(count == 4) #}", "pass"),
    ("pointcut send = receive()\nafter : send() {# assert(got != 4) #}", "assertion"),
    ("optional after : goto() {# assert(false) #}", "pass"),
    (
        "declare {# byte seen #}\nafter : receive() {# seen = got #}\nafter : proctype() {# assert(seen == 4) #}",
        "pass",
    ),
    (
        "declare {# inline check(v) { assert(v < LIMIT) } #}\nafter : assign(\"count\") {# check(count) #}",
        "assertion",
    ),
    (
        "declare {# #define TOP (LIMIT + 2)\n#}\nafter : assign(\"count\") {# assert(count == TOP) #}",
        "pass",
    ),
    ("declare {# active proctype Watch() { level < 0; assert(count == 0) } #}", "assertion"),
    (
        "declare {# active proctype Extra() { skip } #}\nbefore : init() {# assert(_pid == 0) #}",
        "pass",
    ),
    (
        "declare {# proctype Helper() { assert(false) } #}\nafter : init() {# run Helper() #}",
        "assertion",
    ),
    (
        "declare {# mtype = { extra } #}\nafter : init() {# assert(ping == 2 && pong == 1 && extra == 3) #}",
        "pass",
    ),
    (
        "declare {# typedef Pair { byte a, b }; Pair pair #}\nafter : receive() {# pair.b = got; assert(pair.b == 4) #}",
        "pass",
    ),
    (
        "declare : proctype() {# byte old = start #}\nafter : proctype() {# assert(old == 1) #}",
        "pass",
    ),
    ("define LIMIT = 1\nbefore : receive() {# len(link) == 1; assert(full(link)) #}", "pass"),
    ("param n = 1\ndefine LIMIT = $n + 2\nbefore : init() {# assert(LIMIT == 3) #}", "pass"),
    (
        "param v = \"count\"\nparam most = 3\nafter : assign($v) {# assert($v <= $most) #}",
        "assertion",
    ),
    (
        "model \"model.pml\"\nsearch acceptance fair ignore-end claim none\nexpect fail assertion \"text\"\nafter : init() {# skip #}",
        "pass",
    ),
    ("around : option(else()) {# :: else -> assert(false) #}", "pass"),
    ("around : option(expr()) {# :: $guard -> $rest; assert(count == 4) #}", "pass"),
    (
        "around : option(expr()) {# :: $guard -> $rest #}\nafter : assign(\"count\") {# assert(false) #}",
        "assertion",
    ),
    (
        "around : atomic() {# $body #}\nafter : assign(\"level\") {# assert(level > 0) #}",
        "assertion",
    ),
    (
        "around : send() {# count = 1; $proceed #}\naround : send() {# assert(count == 1); $proceed #}",
        "pass",
    ),
    ("around : send() {# if :: $proceed :: $enabled fi #}", "invalid-end"),
    ("around : send() {# #}", "invalid-end"),
    (
        "around : receive() {# $chan?$temps; got = $temp(2) + 1 #}\nafter : proctype() {# assert(count == 5) #}",
        "pass",
    ),
    (
        "around : decl(\"level\") {# $type $name = $body + 1 #}\nbefore : init() {# assert(level == 8) #}",
        "pass",
    ),
    (
        "around : guard() && expr() {# $negated #}\nafter : proctype() {# assert(count == 0) #}",
        "pass",
    ),
    ("atomic before : assign(\"level\") {# byte level; level = 1; assert($rhs == -7) #}", "pass"),
];

#[test]
fn each_aspect_gets_its_verdict() {
    check_all(VERDICTS, |(aspect, expected)| {
        let run = Folder::with(MODEL, aspect).weave(&["model.pml", "goal.asp"]);
        require(run.status == Some(0), || format!("{aspect}\n{}", run.stderr))?;
        let found = verify(&run.stdout, Search::Safety).verdict;
        require(found == *expected, || format!("{aspect}\n{found}"))
    });
}

/// A pointcut with one match in `MODEL`, some variables, and their values there.
const VALUES: &[(&str, &str, &str)] = &[
    ("receive()", "$file $line $proc $id $text", "model.pml 9 Worker 1 link?ping,got"),
    ("receive()", "$chan $op $args $arg(2) $name", "link ? ping,got got wait"),
    ("receive()", "$enabled $capacity $fields $type", "(link?[ping,got]) 2 mtype, byte chan"),
    ("send()", "$op $args $arg(1) $enabled", "! ping,4 ping nfull(link)"),
    ("run()", "$name $args $arg(1)", "Worker 1 1"),
    ("call()", "$name $args $arg(2)", "add count,got got"),
    ("assign(\"count\")", "$lhs $rhs $type $min $max $line", "count count + got byte 0 255 6"),
    ("assign(\"slots\")", "$lhs $rhs $size", "slots[start] (slots[start] + 1) 3"),
    ("set(\"level\")", "$min $max", "(-32768) 32767"),
    ("set(\"got\")", "$lhs $type", "got byte"),
    ("expr(/got.*/)", "$cond $negated", "got > 3 && level > 0 (!(got > 3 && level > 0))"),
    ("decl(\"level\")", "$name $body $type", "level 7 short"),
    ("decl(\"slots\")", "$declarator $body", "slots[3] 0"),
    ("option(else())", "$guard / $rest", "else / skip"),
    ("proctype()", "${name}s $$1", "Workers $1"),
];

#[test]
fn each_variable_has_its_value() {
    check_all(VALUES, |(pointcut, variables, expected)| {
        let folder = Folder::with(MODEL, format!("warning : {pointcut} \"{variables}\""));
        let run = folder.weave(&["model.pml", "goal.asp", "--message-format", "short"]);
        let found =
            run.stderr.lines().next().and_then(|line| Some(line.split_once("warning: ")?.1));
        require(run.status == Some(0) && found == Some(expected), || {
            format!("{variables}: {}", run.stderr)
        })
    });
}

#[test]
fn text_in_a_string_stays_text() {
    let folder = Folder::with(
        "byte x; init { printf(\"a\\\"%d\\n\", x % 2) }",
        "before : print() {# printf(\"<$text>\\n\") #}",
    );
    folder.weave(&["model.pml", "goal.asp", "-o", "out.pml"]).ok();
    let printed = folder.run("spin", &["-T", "out.pml"]).ok().stdout;
    assert!(printed.starts_with("<printf(\"a\\\"%d\\n\", x % 2)>\n"), "{printed}");
}

#[test]
fn a_declared_claim_is_checked() {
    for (formula, expected) in [("<> (level < 0)", "pass"), ("<> (count == 9)", "acceptance-cycle")]
    {
        let text = woven(MODEL, &format!("declare {{# ltl goal {{ {formula} }} #}}"));
        assert_eq!(verify(&text, Search::Acceptance).verdict, expected);
    }
}

#[test]
fn a_parameter_comes_from_the_import_then_the_command_line_then_its_default() {
    let folder = Folder::with(MODEL, "import \"lib/most.asp\"");
    folder.write(
        "lib/most.asp",
        "param most = 4\nparam at = assign(\"count\")\nafter : $at {# assert($lhs <= $most) #}",
    );
    folder.write(
        "fixed.asp",
        "param least = 0\nimport \"lib/most.asp\"(most = $least, at = assign(\"slots\"))",
    );
    let verdict = |arguments: &[&str]| {
        verify(&folder.weave(&[&["model.pml"], arguments].concat()).ok().stdout, Search::Safety)
            .verdict
    };
    assert_eq!(verdict(&["goal.asp"]), "pass");
    assert_eq!(verdict(&["goal.asp", "-P", "most=3"]), "assertion");
    assert_eq!(verdict(&["goal.asp", "-Pmost=3", "-Pat=assign(\"slots\")"]), "pass");
    assert_eq!(verdict(&["fixed.asp"]), "assertion");
    assert_eq!(verdict(&["fixed.asp", "-P", "least=1"]), "pass");
}

#[test]
fn each_import_has_its_own_names() {
    let folder = Folder::with(
        MODEL,
        "import \"once.asp\"(at = send())\nimport \"once.asp\"(at = receive())",
    );
    folder.write("once.asp", "param at\ndeclare {# byte count; inline add() { count++ } #}\ndeclare : $at {# bit got #}\nafter : $at {# add(); got = 1; assert(count == got) #}");
    folder.write("own.asp", "after : proctype() {# assert(count == 4 && got == 4) #}");
    let text = folder.weave(&["model.pml", "goal.asp", "own.asp"]).ok().stdout;
    assert_eq!(verify(&text, Search::Safety).verdict, "pass");
}

#[test]
fn the_variants_of_several_each_add_up() {
    let folder = Folder::with(
        MODEL,
        "each around : assign(\"count|slots\") {# #}\nafter : proctype() {# assert(count == 4) #}\neach around : send() {# #}",
    );
    let listing = folder.weave(&["model.pml", "goal.asp", "--out-dir", "all"]).ok().stdout;
    assert_eq!(listing, "all/model.1.1.pml\nall/model.1.2.pml\nall/model.3.1.pml\n");
    let verdicts: Vec<_> =
        listing.lines().map(|path| verify(&folder.read(path), Search::Safety).verdict).collect();
    assert_eq!(verdicts, ["assertion", "pass", "invalid-end"]);
    assert_eq!(
        folder.weave(&["model.pml", "goal.asp", "--variant", "1.2"]).ok().stdout,
        folder.read("all/model.1.2.pml")
    );
}

#[test]
fn one_refused_variant_leaves_no_files() {
    let folder = Folder::with(MODEL, "each after : assign() || send() {# got++ #}");
    folder.weave(&["model.pml", "goal.asp", "--out-dir", "all"]).refused();
    assert_eq!(fs::read_dir(folder.join("all")).map_or(0, Iterator::count), 0);
}

#[test]
fn the_depfile_names_imported_files() {
    let folder = Folder::with(MODEL, "import \"more.asp\"");
    folder.write("more.asp", "import overflow(var = \"count\")");
    folder.weave(&["model.pml", "goal.asp", "-o", "out.pml", "--depfile", "out.d"]).ok();
    assert!(folder.read("out.d").starts_with("out.pml: model.pml goal.asp more.asp\n"));
}
