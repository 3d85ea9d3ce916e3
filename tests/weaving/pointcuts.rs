//! What each pointcut selects, and what it leaves.

use crate::support::{Folder, check_all, require};

const MODEL: &str = r#"#define N 2
#define RESET turn[0] = 0
mtype = { ping, pong };
chan ch = [1] of { mtype, byte };
chan ch2 = [0] of { byte };
chan q[N] = [1] of { byte };
byte turn[N], total;
inline put(c, v) { c!v }
proctype P(chan out) {
  byte x, y = 1;
  xs out;
L1: if
  :: ch?ping,x -> put(q[1], x)
  :: ch??<pong,y> -> goto L1
  fi;
  out!!total;
  atomic { turn[x] = 1; total++ };
  do
  :: turn[N-1] || y -> RESET
  :: ch?[pong,_] && x -> if :: x > 1 :: else -> break fi
  od
}
init {
  xr ch;
  d_step { printf("go %d\n", total); printm(ping) };
  run P(q[0]);
  { ch2!1 } unless { timeout };
L2: { assert(total < N) }
}
never watch { skip }
"#;

/// Each pointcut with the line and the first word of each of its matches.
const SELECTIONS: &[(&str, &str)] = &[
    (r#"chan("ch")"#, "13:ch 14:ch 20:ch"),
    (r#"chan("ch", "?*", "pong")"#, "14:ch 20:ch"),
    (r#"chan("", "??<>")"#, "14:ch"),
    (r#"chan("", "?", "ping,x")"#, "13:ch"),
    (r#"chan("", "!!")"#, "16:out"),
    (r#"chan("ch|ch2", "!*")"#, "27:ch2"),
    (r#"chan("c")"#, "8:c"),
    (r#"send("q[1]")"#, "8:c"),
    (r#"send("q[0]")"#, "16:out"),
    (r#"send("q")"#, "8:c 16:out"),
    (r#"receive()"#, "13:ch 14:ch"),
    (r#"receive("ch2")"#, ""),
    (r#"expr("(turn[N - 1]||y)")"#, "19:turn"),
    (r#"expr("turn[2-1] || y")"#, "19:turn"),
    (r#"expr("x")"#, ""),
    (r#"expr(/x.*/)"#, "20:x"),
    (r#"expr("timeout|skip|run .*")"#, "26:run 27:timeout 30:skip"),
    (r#"assert("total < N")"#, "28:assert"),
    (r#"assert("total")"#, ""),
    (r#"print()"#, "25:printf 25:printm"),
    (r#"print("go.*")"#, "25:printf"),
    (r#"assign("turn")"#, "17:turn 2:turn"),
    (r#"assign("turn[0]")"#, "2:turn"),
    (r#"assign("tot")"#, ""),
    (r#"get("turn[1]")"#, "19:turn"),
    (r#"may_set("turn[1]")"#, "17:turn"),
    (r#"may_set("turn[N-1]")"#, "17:turn 2:turn"),
    (r#"assign("total|turn[0]")"#, "17:total 2:turn"),
    (r#"assign("( turn[0] | tot.* )")"#, "17:total 2:turn"),
    (r#"assign("/t.t.l|x/|turn[0]")"#, "17:total 2:turn"),
    (r#"assign("turn[0]||none")"#, "2:turn"),
    (r#"assign("(?i)none|TOTAL")"#, "17:total"),
    (r#"assign(/none|turn[0]/)"#, ""),
    (r#"assign(/a\/|total/)"#, "17:total"),
    (r#"may_set("y|turn[1]")"#, "14:ch 17:turn"),
    (r#"send("ch2|q[1]")"#, "8:c 27:ch2"),
    (r#"expr("turn[N-1] || y|run .*")"#, "19:turn 26:run"),
    (r#"expr("timeout|skip")"#, ""),
    (r#"may_change("ch|y")"#, "9:proctype 13:ch 14:ch"),
    (r#"may_change("q[0]|out")"#, "9:proctype 16:out"),
    (r#"may_affect("turn[1] < len(ch)")"#, "13:ch 17:turn"),
    (r#"may_affect("turn[total] == 0")"#, "17:turn 17:total 2:turn"),
    (r#"may_start_false("total < N && ping > pong && nfull(ch) && y == 1")"#, "9:proctype"),
    (r#"may_start_false("total < N && ping > pong && nfull(ch)") || may_start_false("y")"#, ""),
    (r#"may_start_false("total > 0")"#, "23:init"),
    (r#"given("") && assign() || given("x") && xs()"#, "11:xs"),
    (r#"init("init") || init("P") && init()"#, "23:init"),
    (r#"decl("total|y")"#, "7:total 10:y"),
    (r#"decl("out")"#, ""),
    (r#"else() || break() || goto("L1")"#, "14:goto 20:else 20:break"),
    (r#"goto("L2")"#, ""),
    (r#"xr("ch") || xs("q")"#, "11:xs 24:xr"),
    (r#"xr("q")"#, ""),
    (r#"if() || do()"#, "12:if 18:do 20:if"),
    (r#"atomic() || d_step() || unless()"#, "17:atomic 25:d_step 27:"),
    (r#"proctype("P") || init() || never("watch")"#, "9:proctype 23:init 30:never"),
    (r#"proctype("Q") || never("other") || trace() || notrace()"#, ""),
    (r#"label("L1") && if()"#, "12:if"),
    (r#"label("L2")"#, "28:"),
    (r#"allStmnt(label("L2"))"#, "28:assert"),
    (r#"allStmnt(atomic())"#, "17:turn 17:total"),
    (r#"option() contains else()"#, "20: 20:"),
    (r#"removeScope(allStmnt(unless()))"#, "27:ch2 27:timeout"),
    (r#"set("x|total")"#, "13:ch 17:total"),
    (r#"get("total")"#, "16:out 17:total 25:printf 28:assert"),
    (r#"get("y") || set("N")"#, "19:turn"),
    (r#"run("P") || call("put")"#, "13:put 26:run"),
    (r#"run("Q") || call("get") || for()"#, ""),
    (r#"guard() && allStmnt(init())"#, "25:printf 27:timeout"),
    (r#"guard() && allStmnt(option()) && line(19, 20)"#, "19:turn 20:ch 20:x 20:else"),
    (r#"option(else())"#, "20:"),
    (r#"option(receive() || break())"#, "13: 14:"),
    (r#"rendezvous()"#, "27:ch2"),
    (r#"line(16) || line(2)"#, "16:out 2:turn"),
    (r#"file("model.pml") && print()"#, "25:printf 25:printm"),
    (r#"file("other.pml")"#, ""),
    (r#"xpath("//assign[@op='++'] | //send[@op='!!']")"#, "16:out 17:total"),
    (r#"assign() && !allStmnt(atomic())"#, "2:turn"),
    (r#"assign() || send() && allStmnt(init())"#, "17:turn 17:total 2:turn 27:ch2"),
];

#[test]
fn each_pointcut_selects_its_join_points() {
    let folder = Folder::with(MODEL, "");
    check_all(SELECTIONS, |(pointcut, expected)| {
        let run = folder.weave(&["list", "model.pml", "-e", pointcut, "--json"]);
        let brief = |found: &serde_json::Value| {
            let mut words =
                found["text"].as_str().unwrap().split(|c: char| !c.is_alphanumeric() && c != '_');
            format!("{}:{}", found["line"], words.next().unwrap())
        };
        let found = run.json_lines().iter().map(brief).collect::<Vec<_>>().join(" ");
        require(run.status == Some(0) && found == *expected, || {
            format!("{pointcut}: {found} {}", run.stderr)
        })
    });
}

#[test]
fn the_list_shows_places_calls_and_queries() {
    let folder = Folder::with(
        MODEL,
        "after : send(\"q\") && allStmnt(if() contains goto()) {# skip #}\nafter : assign(\"turn\") {# skip #}",
    );
    let list = |flag| folder.weave(&["list", "model.pml", "goal.asp", flag]).ok().stdout;
    insta::assert_snapshot!(list("--xpath") + &list("--json"));
}

#[test]
fn columns_count_characters() {
    let folder = Folder::with("byte x; init {\t/* größe */ x++ }", "");
    let found = folder.weave(&["list", "model.pml", "-e", "assign()", "--json"]).ok().json_lines();
    assert_eq!(found[0]["column"], 28);
}

#[test]
fn quotes_in_a_pattern_stay_text() {
    let folder = Folder::with(r#"init { printf("it's \"x\""); printf("other") }"#, "");
    let count =
        |pointcut| folder.weave(&["list", "model.pml", "-e", pointcut]).ok().stdout.lines().count();
    assert_eq!(count(r#"print(/it's \\"x\\"/)"#), 1);
    assert_eq!(count(r#"print("x'\) or true\(\) or \('")"#), 0);
}
