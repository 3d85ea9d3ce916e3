//! Renames over a model, its includes and its aspects.
//!
//! In the texts here, a `§` stands before each word that must change, and before no other.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::lsp::{Editor, position};

/// Asks for a rename at the mark with this number in the first file, the only one that is open.
fn ask(files: &[(&str, &str)], mark: usize, new_name: &str) -> (Editor, Value, Folder) {
    let folder = Folder::new();
    for (name, text) in files {
        folder.write(name, text.replace('§', ""));
    }
    let (name, marked) = files[0];
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open(name, &marked.replace('§', ""));
    let offset = marked.match_indices('§').nth(mark).unwrap().0 - mark * '§'.len_utf8();
    let at = position(&editor.texts[name], offset);
    let reply = editor.exchange(
        "textDocument/rename",
        json!({ "textDocument": { "uri": editor.uri(name) }, "position": at, "newName": new_name }),
    );
    (editor, reply, folder)
}

/// The result is the same from each marked word of the first file.
#[track_caller]
fn renames(files: &[(&str, &str)]) {
    let marked_word = regex::Regex::new(r"§\w+").unwrap();
    for mark in 0..files[0].1.matches('§').count() {
        let (mut editor, reply, _folder) = ask(files, mark, "fresh");
        assert!(reply["error"].is_null(), "from mark {mark}: {reply}");
        for (name, text) in files {
            editor.texts.insert((*name).into(), text.replace('§', ""));
            let uri = editor.uri(name);
            editor.apply(name, &reply["result"]["changes"][uri]);
            assert_eq!(
                editor.texts[*name],
                marked_word.replace_all(text, "fresh"),
                "from mark {mark}"
            );
        }
    }
}

#[track_caller]
fn refusal(files: &[(&str, &str)], new_name: &str) -> String {
    let (_, reply, _) = ask(files, 0, new_name);
    reply["error"]["message"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
}

#[test]
fn a_global_is_renamed_in_includes_and_in_aspects_that_are_not_open() {
    renames(&[
        (
            "m.pml",
            "#include \"count.h\"\n/* count */ init {\n  §count++; BUMP; printf(\"count\");\n#if 0\n  §count--\n#endif\n}\nltl { [] §count }",
        ),
        (
            "count.h",
            "byte §count;\n#define BUMP §count++\n#define TWICE(count) count + count\ninline f(count) { count++ }",
        ),
        ("other.pml", "#include \"count.h\"\ninit { c_code { now.§count++; } }"),
        (
            "goals/g.asp",
            "model \"../m.pml\"\nimport \"part.asp\"\n// count\nafter : assign(\"§count\") {# assert(§count < 3) #}\nexpect fail \"§count < 3\"",
        ),
        ("goals/part.asp", "declare {# ltl small { [] (§count < 9) } #}"),
        ("loose.asp", "before : assign(\"§count\") {# skip #}"),
        ("unrelated.pml", "byte count; init { count++ }"),
        ("unrelated.asp", "model \"unrelated.pml\"\nbefore : assign(\"count\") {# skip #}"),
    ]);
}

#[test]
fn a_local_is_renamed_only_where_it_is_meant() {
    renames(&[
        (
            "m.pml",
            "typedef T { byte i }\nactive proctype P() { byte §i; T t; §i = t.i }\nactive proctype Q() { byte i; i++ }\nnever { P:§i > 0 }",
        ),
        (
            "g.asp",
            "model \"m.pml\"\nafter : assign(\"§i\") && allStmnt(proctype(\"P\")) {# assert(§i < 2) #}\n\
             after : assign(\"i\") && allStmnt(proctype(\"Q\")) {# assert(i < 2) #}",
        ),
    ]);
    // One text means the locals of two processes, so both go along.
    renames(&[(
        "m.pml",
        "inline f() { §i++ }\nactive proctype P() { byte §i; f() }\ninit { byte §i; f() }",
    )]);
}

#[test]
fn each_kind_of_name_can_be_renamed() {
    renames(&[("m.pml", "typedef T { byte §a }\nT t; byte a;\ninit { t.§a = a }")]);
    renames(&[("m.pml", "typedef §T { byte a }\n§T t; chan c = [1] of { §T };\ninit { skip }")]);
    renames(&[("m.pml", "inline f(§x) { §x++ }\nbyte x;\ninit { f(x) }")]);
    renames(&[
        ("m.pml", "init { §again: skip; goto §again }"),
        ("g.asp", "model \"m.pml\"\nbefore : label(\"§again\") {# skip #}"),
    ]);
    renames(&[
        ("m.pml", "proctype §send() { skip }\nchan c = [1] of { bit };\ninit { run §send(); c!1 }"),
        (
            "g.asp",
            "model \"m.pml\"\nbefore : proctype(\"§send\") {# skip #}\nbefore : send() {# skip #}",
        ),
    ]);
    renames(&[
        ("m.pml", "#define §N 2\nbyte a[§N];\ninit { skip }"),
        ("g.asp", "model \"m.pml\"\ndefine §N = 3"),
        ("weave.toml", "[[check]] # N\nname = \"N\"\nmodels = [\"m.pml\"]\nmatrix.§N = [1, 2]"),
    ]);
    renames(&[
        ("g.asp", "model \"m.pml\"\ndeclare {# byte §seen #}\nafter : assign() {# §seen++ #}"),
        ("m.pml", "byte n; init { n++ }"),
    ]);
    renames(&[
        (
            "g.asp",
            "model \"m.pml\"\npointcut §counting = assign(\"counting\")\nafter : §counting() {# counting++ #}",
        ),
        ("m.pml", "byte counting; init { counting++ }"),
    ]);
    renames(&[
        ("g.asp", "model \"m.pml\"\nafter : assign(\"§n\") {# assert(§n < 3) #}"),
        ("m.pml", "/* é */ byte §n;\r\ninit { §n++ }"),
    ]);
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    let model = ("m.pml", "byte §a, b;\nactive proctype P() { byte i; end: a++; b++ }");
    assert!(refusal(&[model], "b").contains("declared twice"));
    assert!(refusal(&[model], "i").contains("declared twice"));
    assert!(refusal(&[model], "len").contains("keyword"));
    assert!(refusal(&[model], "2 x").contains("no name"));
    let pattern = ("g.asp", "model \"m.pml\"\nafter : assign(/^[ab]$/) {# skip #}");
    assert!(refusal(&[model, pattern], "c").contains("`g.asp` would mean something else"));
    assert!(refusal(&[("m.pml", "init { §end: false }")], "rest").contains("that start must stay"));
    assert!(refusal(&[("m.pml", "§init { skip }")], "main").contains("no name here"));
}

#[test]
fn the_parameter_of_an_inline_keeps_its_name_beside_an_argument_of_that_name() {
    renames(&[("m.pml", "inline f(c) { c!1 }\nchan §c = [1] of { byte };\ninit { f(§c) }")]);
    renames(&[(
        "m.pml",
        "inline f(i) { i++ }\nactive proctype A() { byte §i, j; f(§i); f(j) }\ninit { byte i; f(i) }",
    )]);
}

#[test]
fn a_rename_reaches_into_c_and_into_includes_that_are_left_out() {
    renames(&[
        ("m.pml", "byte §n;\n#ifdef D\n#include \"d.h\"\n#endif\ninit { §n++ }"),
        ("d.h", "ltl { [] §n }"),
    ]);
    renames(&[("m.pml", "byte §x;\nc_track \"&now.§x\" \"1\"\ninit { §x++ }")]);
    renames(&[(
        "m.pml",
        "typedef A { byte §v }\ntypedef B { byte v }\nA a[2]; B b;\ninit { c_code { now.a[1].§v = now.b.v; } }",
    )]);
    let (mut editor, reply, _folder) =
        ask(&[("m.pml", "active proctype §W() { byte i; c_code { PW->i++; } }")], 0, "Z");
    editor.apply("m.pml", &reply["result"]["changes"][editor.uri("m.pml")].clone());
    assert_eq!(editor.texts["m.pml"], "active proctype Z() { byte i; c_code { PZ->i++; } }");
}

#[test]
fn a_suite_changes_only_where_it_names_the_thing() {
    let model = ("m.pml", "#ifndef §BUG\n#define §BUG 0\n#endif\ninit { assert(!§BUG) }");
    let other = ("o.pml", "init {\n#ifdef BUG\nassert(false);\n#endif\nskip }");
    let suite = "[[check]]\nname = \"BUG\"\nmodels = [\"m.pml\"]\ndefine = [\"§BUG=1\"]\n\
        [[check]]\nname = \"o\"\nmodels = [\"o.pml\"]\ndefine = [\"BUG\"]\n";
    renames(&[model, other, ("weave.toml", suite)]);
    let shared = "[[check]]\nmodels = [\"m.pml\", \"o.pml\"]\ndefine = [\"BUG\"]\n";
    assert!(
        refusal(&[model, other, ("weave.toml", shared)], "FAULT")
            .contains("`o.pml` has a `BUG` too")
    );
    renames(&[
        ("m.pml", "mtype = { §fail };\ninit { assert(§fail == 0) }"),
        ("weave.toml", "[[check]]\nmodels = [\"m.pml\"]\nexpect = 'fail \"§fail\"'\n"),
    ]);
    renames(&[
        ("m.pml", "active proctype §check() { skip }"),
        ("weave.toml", "[[check]]\nmodels = [\"m.pml\"]\n"),
    ]);
}

#[test]
fn a_goal_of_several_models_is_renamed_with_all_of_them() {
    let goal = ("g.asp", "after : assign(\"§n\") {# assert(§n < 3) #}");
    let suite = ("weave.toml", "[[check]]\nmodels = [\"m.pml\", \"o.pml\"]\ngoals = [\"g.asp\"]\n");
    let text = "byte §n; init { §n++ }";
    renames(&[("m.pml", text), ("o.pml", text), goal, suite]);
    renames(&[("o.pml", text), ("m.pml", text), goal, suite]);
}
