//! Forms of Promela that few models use. Each must mean the same to Spin after every way through `weave`.

use crate::support::spin::{Search, Verifier};
use crate::support::{Folder, check_all, require};

const RARE: &[&str] = &[
    "byte x, y; inline pick() { y++; select (x : 1 .. 3) } init { pick() }",
    "byte x; active proctype P() { { do :: x < 3 -> x++ od } unless { x == 2 -> x = 9 }; assert(x == 9) }",
    "byte x; active proctype P() { L: atomic { x++; x++ }\n unless { x == 1 }; x++ unless x > 5; assert(x == 2) }",
    "byte x; active proctype P() { { { x++; x++ } unless { x == 1 -> x = 5 } } unless { x == 5 -> x = 7 } }",
    "byte x; active proctype P() provided (x < 2) { do :: x++ od }\nactive proctype Q() { x == 2; x = 0 }",
    "byte x; proctype P() priority 3 { x++; set_priority(_pid, 1); x = get_priority(0) + _priority }\ninit priority 2 { run P() priority 4; x = 0 }",
    "mtype:fruit = { apple, pear }; mtype { on off }\nchan c = [1] of { mtype:fruit, mtype }\ninit { mtype:fruit f = pear; c!f(on); c?f(on); printm(f); f = apple }",
    "typedef In { byte a[2] = 1 }\ntypedef Out { In i[2]; unsigned u : 3\n chan c = [1] of { In } }\nOut o; hidden int h; show byte s; local bit l\ninit { o.c!o.i[0]; o.c?o.i[1]; o.u = 7; h++ }",
    "typedef M { byte a }; chan c = [2] of { M }; byte v[3] = { 1, 2, 3 }\ninit { byte i, n; M m; c!m; for (m in c) { n++ }; for (i in v) { n = n + v[i] }\n for (i : 1..2)\n { n-- }; select (i : 0 .. n); select (n : 1..2) }",
    "chan c = [3] of { byte, int }\ninit { byte x = 1; c!!3,-1; c!!1(2); c??<3,-1>; c?[eval(x),_] && c??[3,x]; c??3(-1); c?<x,_>; x = len(c) }",
    "chan c = [0] of { bit }; active proctype P() { xs c; c!1; c!0 } active proctype Q() { bit b; c?b; c?b; b = 0 }\ntrace { c!1; c?1; c!0; c?0 }",
    "byte x; active [2] proctype P() { byte l; L: l++; x = l }\nactive proctype Q() { P[0]@L || P[1]:l == 1; x = (x > 0 -> 1 : 2) }\nltl one { always (x < 3) implies eventually (x U !x) }\nltl { [] <> (P[0]@L <-> x == 0) }",
    "byte x; init { x++ } never watch { T: do :: np_ -> break :: pc_value(0) > 0 && enabled(0) || _last == 1 od }",
    "c_decl { typedef struct { int n; } Box; }\nc_state \"Box box\" \"Global\"\nc_code { int twice(int n) { return 2 * n; /* } */ } }\nbyte x; init { c_code [now.x == 0] { now.box.n = twice(2); }; c_expr { now.box.n == 4 }; x = 1 }",
    "inline next(v) { byte t = v; t++; return t }\ninline both(a, b) { a = next(b); b = a }\ninit { byte x, y; both(x, y); both(y, x); assert(x == 2) }",
    "byte x; D_proctype P() { x = 'a'; x = '\\n' } init { x = 5\n- 2\n x = (5\n- 2) /* a\n b */ x = ~x & 3 << 1 | 1 ^ 2 % 3; run P(); done: }",
    "#define STEP(v) v++; if :: v > 1 -> v = 0 :: else fi\n#define TWO(a, \\\n b) a; b\nbyte x; init { TWO(STEP(x),\n STEP(x)); goto end_a; end_a: end_b: x == 9 }",
];

#[test]
fn rare_forms_mean_the_same_after_weaving_and_after_xml() {
    check_all(RARE, |model| {
        let search = |text: &str| Verifier::generate(text)?.search(Search::Safety, &[]);
        let blame = |what: String| format!("{model}\n{what}");
        let expected = search(model).map_err(blame)?;
        let folder =
            Folder::with(model, "after : assign() && allStmnt(proctype() || init()) {# skip #}");
        folder.weave(&["xml", "model.pml", "-o", "tree.xml"]).ok();
        for input in ["model.pml", "tree.xml"] {
            let found = search(&folder.weave(&[input]).ok().stdout).map_err(blame)?;
            require(found == expected, || blame(format!("{input}: {found:?}, not {expected:?}")))?;
        }
        let is_same = folder.weave(&["model.pml", "--no-line-markers"]).ok().stdout == *model;
        require(is_same, || blame("it changed".into()))?;
        search(&folder.weave(&["model.pml", "goal.asp"]).ok().stdout).map(drop).map_err(blame)
    });
}

#[test]
fn an_edit_of_the_tree_takes_effect() {
    let folder = Folder::with("#define N 2\nbyte x; init { x = N * 3; assert(x == 6) }", "");
    let tree = folder.weave(&["xml", "model.pml"]).ok().stdout;
    let sum = r#"<binary op="+"><const value="1"/><const value="1"/></binary>"#;
    let two = regex::Regex::new(r#"<const value="2"[^>]*/>"#).unwrap();
    let verdict = |tree: &str| {
        let model = folder.write("tree.xml", tree).weave(&["tree.xml"]).ok().stdout;
        crate::support::spin::verify(&model, Search::Safety).verdict
    };
    assert_eq!(verdict(&two.replace(&tree, sum)), "pass", "the sum needs parentheses");
    assert_eq!(verdict(&two.replace(&tree, r#"<const value="3"/>"#)), "assertion");
}

#[test]
fn the_tree_has_its_documented_form() {
    let model = "#define N 2\nchan c = [N] of { byte };\ninline put(v) { c!v }\nactive proctype P() {\n  byte x;\nL: do\n  :: x < N -> put(x); x++\n  :: else -> break\n  od\n}\n";
    let folder = Folder::with(model, "after : send() {# assert(x < N) #}");
    insta::assert_snapshot!(folder.weave(&["xml", "model.pml", "goal.asp"]).ok().stdout);
}
