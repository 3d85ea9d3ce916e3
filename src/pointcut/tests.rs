//! What each pointcut compiles to and selects, without the command line.

use std::path::Path;
use std::rc::Rc;

use super::{Changes, Query, compile, select};
use crate::aspect::read_pointcut;
use crate::promela::Store;
use crate::promela::preprocess::Options;
use crate::semantics::Model;
use crate::source::{Diagnostics, NoFiles, Span};

/// What each case can use. Its own statements are the body of `P`, from line 2 on.
const DECLARATIONS: &str = "mtype = { ping, pong }; typedef Pair { byte left, right }; \
    byte x, y, xy, a[2]; Pair pair; \
    chan c = [1] of { mtype, byte }; chan q[2] = [1] of { byte }; chan r = [0] of { byte }; \
    inline bump(v) { v++ } proctype Q(byte n) { n }";

fn add(store: &Store, name: &str, text: &str) -> Span {
    store.sources.add(Path::new(name), text.into()).content()
}

/// The error is the first message.
fn compile_in(store: &Store, pointcut: &str) -> Result<Query, String> {
    let mut diagnostics = Diagnostics::default();
    let text = add(store, "goal.asp", pointcut);
    let read = read_pointcut(&store.sources, text, &mut diagnostics).expect("the pointcut parses");
    compile(&read, &mut diagnostics).ok_or_else(|| diagnostics.list()[0].message.clone())
}

fn query(pointcut: &str) -> Query {
    compile_in(&Store::default(), pointcut).unwrap()
}

/// The text of each join point that the pointcut selects inside `P`.
fn selected(pointcut: &str, body: &str) -> Vec<String> {
    let store = Rc::new(Store::default());
    let text = format!("{DECLARATIONS} active proctype P() {{\n{body}\n}}");
    let text = add(&store, "model.pml", &text);
    let model = Rc::new(Model::read(&store, &NoFiles, &Options::default(), text).unwrap());
    assert!(model.syntax_errors.is_empty(), "`{body}` does not parse");

    let query = compile_in(&store, pointcut).unwrap();
    let mut selections =
        select(&model, &Changes::default(), &[&query], &mut Diagnostics::default());
    let selection = selections.remove(0).expect("the XPath can be evaluated");
    let process = model.code.root().children().last().unwrap();
    let inside = process.subtree().skip(1).filter(|node| selection.contains(&node.id));
    inside.map(|node| node.text()).collect()
}

#[track_caller]
fn matches(pointcut: &str, body: &str) {
    assert!(!selected(pointcut, body).is_empty(), "`{pointcut}` should match in `{body}`");
}

#[track_caller]
fn no_match(pointcut: &str, body: &str) {
    let found = selected(pointcut, body);
    assert!(found.is_empty(), "`{pointcut}` should not match {found:?}");
}

#[track_caller]
fn selects(pointcut: &str, body: &str, expected: &[&str]) {
    assert_eq!(selected(pointcut, body), expected, "`{pointcut}` in `{body}`");
}

#[track_caller]
fn compiles_to(pointcut: &str, xpath: &str) {
    assert_eq!(query(pointcut).to_string(), xpath);
}

#[track_caller]
fn is_refused(pointcut: &str, start: &str) {
    let message = compile_in(&Store::default(), pointcut).err().expect("it should be refused");
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn statements_are_told_by_their_kind() {
    matches("assign()", "x = 1");
    matches("assign()", "x--");
    no_match("assign()", "x == 1");
    no_match("assign()", "q[0]?x");
    matches("expr()", "skip");
    no_match("expr()", "assert(x)");
    matches("assert()", "assert(x)");
    no_match("assert()", "x");
    matches("print()", "printm(ping)");
    no_match("print()", "skip");
    matches("else()", "if :: x :: else fi");
    no_match("else()", "if :: x fi");
    matches("break()", "do :: break od");
    no_match("break()", "L: do :: x -> goto L od");
}

#[test]
fn statements_are_told_by_the_name_that_they_use() {
    matches(r#"goto("L")"#, "L: x; goto L");
    no_match(r#"goto("M")"#, "L: x; M: goto L");
    matches(r#"decl("z")"#, "byte w, z; skip");
    no_match(r#"decl("z")"#, "byte w; skip");
    matches(r#"run("Q")"#, "x = run Q(1)");
    no_match(r#"run("P")"#, "run Q(1)");
    matches(r#"call("bump")"#, "bump(x)");
    no_match("call()", "x++");
    matches(r#"xr("c")"#, "xr c; skip");
    no_match(r#"xr("c")"#, "xs c; skip");
    matches(r#"xs("c")"#, "xs c; skip");
    no_match(r#"xs("q")"#, "xs c; skip");
    matches(r#"label("L")"#, "L: skip");
    no_match(r#"label("L")"#, "M: skip");
}

#[test]
fn blocks_are_told_by_their_kind() {
    matches("if()", "if :: x fi");
    no_match("if()", "do :: x od");
    matches("do()", "do :: x od");
    no_match("do()", "for (x : 0 .. 1) { skip }");
    matches("for()", "for (x : 0 .. 1) { skip }");
    no_match("for()", "select (x : 0 .. 1)");
    matches("atomic()", "atomic { x++ }");
    no_match("atomic()", "d_step { x++ }");
    matches("d_step()", "d_step { x++ }");
    no_match("d_step()", "{ x++ }");
    matches("unless()", "{ x } unless { y }");
    no_match("unless()", "{ x }; { y }");
    matches(r#"allStmnt(proctype("P"))"#, "skip");
    no_match(r#"allStmnt(proctype("Q") || init() || never())"#, "skip");
}

#[test]
fn a_channel_operation_is_told_by_channel_operator_and_message() {
    matches(r#"send("c")"#, "c!!ping,1");
    no_match(r#"send("c")"#, "c?ping,x");
    matches(r#"receive("c")"#, "c??<ping,x>");
    no_match(r#"receive("c")"#, "c?[ping,x]");
    matches(r#"chan("c", "?*")"#, "x && c?[ping,_]");
    no_match(r#"chan("c", "?*")"#, "nempty(c)");
    matches(r#"chan("c", "??")"#, "c??ping,x");
    no_match(r#"chan("c", "?")"#, "c??ping,x");
    matches(r#"chan("", "!", "ping")"#, "c!ping,1");
    no_match(r#"chan("", "!", "1")"#, "c!ping,1");
    matches(r#"chan("", "!", "ping,1")"#, "c!ping, 1");
    matches(r#"send("c")"#, "chan alias; alias = c; alias!ping,1");
    no_match(r#"send("q[1]")"#, "q[0]!1");
    matches("rendezvous()", "r!1");
    no_match("rendezvous()", "q[0]!1");
    matches("buffered()", "q[0]?x");
    no_match("buffered()", "r?x");
}

#[test]
fn reads_and_writes_are_told_apart() {
    matches(r#"set("x")"#, "q[0]?x");
    matches(r#"set("x")"#, "select (x : 0 .. 1)");
    no_match(r#"set("x")"#, "q[0]?eval(x)");
    no_match(r#"set("x")"#, "a[x] = 1");
    matches(r#"get("x")"#, "a[x] = 1");
    no_match(r#"get("x")"#, "x = 1");
    no_match(r#"set("a[1]")"#, "a[x] = 1");
    matches(r#"may_set("a[1]")"#, "a[x] = 1");
    no_match(r#"may_set("a[1]")"#, "a[0] = 1");
    matches(r#"may_change("c")"#, "c!ping,1");
    no_match(r#"may_change("c")"#, "nempty(c)");
    matches(r#"may_affect("a[x] > 0")"#, "x++");
    no_match(r#"may_affect("a[x] > 0")"#, "y++");
}

#[test]
fn a_pattern_is_promela_or_else_a_regular_expression() {
    matches(r#"expr("(x+y)")"#, "x + y");
    no_match(r#"expr("x+y")"#, "xy");
    matches("expr(/x+y/)", "xy");
    no_match(r#"assign("x")"#, "xy = 1");
    matches(r#"assign("x.*")"#, "xy = 1");
    matches(r#"assign("a")"#, "a[x] = 1");
    matches(r#"assign("pair.left")"#, "pair.left = 1");
    no_match(r#"assign("pair.left")"#, "pair.right = 1");
    matches(r#"assign("y|a[1]")"#, "a[1] = 1");
    no_match("assign(/y|a[1]/)", "a[1] = 1");
    matches(r#"assign("", "2")"#, "x = 2");
    no_match(r#"assign("", "2")"#, "x = 22");
}

#[test]
fn a_pattern_is_tried_as_written_and_as_expanded() {
    matches(r#"expr("x < N")"#, "#define N 2\nx < N");
    matches(r#"expr("x < 2")"#, "#define N 2\nx < N");
    matches(r#"assign("v")"#, "bump(y)");
    matches(r#"assign("y")"#, "bump(y)");
    no_match(r#"assign("x")"#, "bump(y)");
}

#[test]
fn statements_are_told_by_their_place() {
    selects("line(3)", "x++\ny++\nxy++", &["y++"]);
    selects("line(3, 4)", "x++\ny++\nxy++", &["y++", "xy++"]);
    matches(r#"file("model.pml")"#, "skip");
    no_match(r#"file("other.pml")"#, "skip");
    selects("guard() && assign()", "if :: x++; y++ fi", &["x++"]);
    matches("option(else())", "if :: x :: else fi");
    no_match("option(assign())", "if :: x -> y++ fi");
    selects(r#"xpath("//assign[@op='--']")"#, "x++; y--", &["y--"]);
    matches(r#"given("x")"#, "skip");
    no_match(r#"given("")"#, "skip");
}

#[test]
fn operators_join_selections() {
    selects("assign() || assert()", "x++; y; assert(x)", &["x++", "assert(x)"]);
    selects(r#"set("x") && get("y")"#, "x = 1; x = y; xy = y", &["x = y"]);
    selects("!assign()", "x++; y", &["y"]);
    no_match("assign() && assert()", "x++; assert(x)");
    selects("allStmnt(atomic())", "x++; atomic { y++ }", &["y++"]);
    selects("removeScope(allStmnt(atomic()))", "atomic { if :: y fi }", &["y"]);
    matches("if() contains break()", "do :: if :: x -> break fi od");
    no_match("if() contains break()", "do :: if :: x fi; break od");
    no_match("if() contains if()", "if :: x fi");
    selects("expr() || assign() && guard()", "if :: x++; y; y++ fi", &["x++", "y"]);
}

#[test]
fn a_label_encloses_its_statement() {
    selects(r#"allStmnt(label("L"))"#, "x++; L: y++; xy++", &["y++"]);
    selects(r#"allStmnt(label("L"))"#, "L: { x++; y++ }; xy++", &["x++", "y++"]);
    matches(r#"label("L") contains assign()"#, "L: x++");
    no_match(r#"label("L") && if() contains if()"#, "L: if :: x fi");
    matches(r#"label("L")"#, "L: { x++ }");
    no_match("!assign()", "L: { x++ }");
}

#[test]
fn operators_become_predicates_of_one_pass() {
    compiles_to("assign()", "/descendant::assign");
    compiles_to("if() || do()", "/descendant::*[(self::if or self::do)]");
    compiles_to("assign() && allStmnt(if())", "/descendant::assign[ancestor::if]");
    compiles_to("if() contains break()", "/descendant::if[descendant::break]");
}

#[test]
fn a_walk_inside_a_walk_becomes_an_earlier_stage() {
    let stages = |pointcut| query(pointcut).stages.len();
    assert_eq!(stages("allStmnt(if()) && allStmnt(do())"), 1);
    assert_eq!(stages("allStmnt(if() contains break())"), 2);
    assert_eq!(stages("do() contains allStmnt(if() contains break())"), 3);
}

#[test]
fn quotes_in_a_pattern_stay_text() {
    matches(r#"print("it's")"#, r#"printf("it's")"#);
    matches(r#"print(/it's \\"x\\"/)"#, r#"printf("it's \"x\"")"#);
    no_match(r#"print("x'\) or true\(\) or \('")"#, r#"printf("x")"#);
}

#[test]
fn a_query_tells_what_it_depends_on() {
    assert!(query("send() && !rendezvous()").depends_on_capacity());
    assert!(!query("send()").depends_on_capacity());
    assert!(query(r#"may_affect("x > 0")"#).has_condition());
    assert!(!query(r#"may_change("x")"#).has_condition());
    assert!(query(r#"may_change("x")"#).follows_changes());
    assert!(!query(r#"!may_change("x")"#).follows_changes());
}

#[test]
fn what_cannot_be_evaluated_is_refused() {
    is_refused("assign(/(/)", "invalid pattern");
    is_refused(r#"xpath("//weave:assign")"#, "invalid XPath");
    matches(r#"xpath("//assign[not(@op='a:b')]")"#, "x++");
}

/// With many queries, each is tried only where its clues are. Alone, it is tried everywhere.
#[test]
fn clues_lose_no_match() {
    let body = "#define TARGET x\n#define BOTH y = 1; a[0] = x\n\
        chan held = q[0]; TARGET = 1;\nL: { BOTH; bump(xy) };\nheld!1; q[1]?pair.left;\n\
        if :: c?[ping, x] -> goto L\n:: run Q(y); for (y : 0 .. 1) { r!y } fi; M:";
    let names = [
        "x", "y", "xy", "a", "v", "TARGET", "pair", "held", "q", "c", "r", "L", "M", "bump", "Q",
        "P", "n",
    ];
    let kinds = [
        "assign", "set", "get", "decl", "label", "goto", "call", "run", "proctype", "chan", "send",
    ];
    let mut leaves = Vec::from_iter((1..10).map(|line| format!("line({line})")));
    leaves.extend(kinds.iter().flat_map(|kind| names.map(|name| format!("{kind}(\"{name}\")"))));
    let mut random = fastrand::Rng::with_seed(1);
    let mut pointcuts = leaves.clone();
    for _ in 0..400 {
        let [left, right] = [(); 2].map(|()| &leaves[random.usize(..leaves.len())]);
        pointcuts.push(match random.u8(..4) {
            0 => format!("{left} || {right}"),
            1 => format!("{left} && !{right}"),
            2 => format!("allStmnt({left}) && assign()"),
            _ => format!("({left} || {right}) contains assign()"),
        });
    }

    let store = Rc::new(Store::default());
    let text =
        add(&store, "model.pml", &format!("{DECLARATIONS} active proctype P() {{\n{body}\n}}"));
    let model = Rc::new(Model::read(&store, &NoFiles, &Options::default(), text).unwrap());
    assert!(model.syntax_errors.is_empty());
    let queries = Vec::from_iter(pointcuts.iter().map(|text| compile_in(&store, text).unwrap()));
    let run = |queries: &[&Query]| {
        select(&model, &Changes::default(), queries, &mut Diagnostics::default())
    };
    let together = run(&Vec::from_iter(&queries));
    for ((query, text), found) in queries.iter().zip(&pointcuts).zip(&together) {
        assert!(query.shortcut.is_some(), "{text}");
        assert_eq!(*found, run(&[query])[0], "{text}");
    }
    assert!(together.iter().flatten().filter(|found| !found.is_empty()).count() > 100);
}
