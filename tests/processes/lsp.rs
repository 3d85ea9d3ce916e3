//! The language server, over the protocol and under real Neovim.

use std::fs;

use crate::support::lsp::{Editor, covered, position};
use crate::support::{Folder, WEAVE, is_thorough};
use serde_json::{Value, json};

const MODEL: &str = "#define LIMIT 2
mtype = { ping };
typedef Pair { byte left };
chan link = [LIMIT] of { mtype };
byte count; Pair pair;
inline add(amount) { count = count + amount }
proctype Worker() {
  byte own;
again: link?ping; add(own);
  if :: count < LIMIT -> goto again :: else fi
}
init { byte own; run Worker(); link!ping; pair.left = own; add(1) }
";
const ASPECT: &str = "model \"model.pml\"
param most = 3
pointcut counted = assign(\"count\")
after : counted() {# assert(count <= $most) #}
import lossy(channel = \"link\")
";

fn editing() -> (Folder, Editor) {
    let folder = Folder::with(MODEL, ASPECT);
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("model.pml", MODEL);
    editor.open("goal.asp", ASPECT);
    (folder, editor)
}

/// Each as `FILE:LINE:TEXT`.
fn places(editor: &Editor, locations: &Value) -> Vec<String> {
    let brief = |location: &Value| {
        let name = location["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!(
            "{name}:{}:{}",
            location["range"]["start"]["line"].as_u64().unwrap() + 1,
            covered(&editor.texts[name], &location["range"])
        )
    };
    locations.as_array().into_iter().flatten().map(brief).collect()
}

fn column(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.pointer(pointer).unwrap().as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn errors_of_an_unsaved_model_come_and_go() {
    let (_folder, mut editor) = editing();
    assert_eq!([editor.problems("model.pml"), editor.problems("goal.asp")], [[""; 0]; 2]);
    editor.replace("model.pml", "link?ping;", "link?;");
    editor.replace("model.pml", "count < LIMIT", "count <");
    let version = editor.replace("model.pml", "goto again", "goto agian");
    editor.replace("model.pml", "run Worker", "run Wroker");
    insta::assert_snapshot!(
        [editor.problems("model.pml"), editor.problems("goal.asp")].concat().join("\n")
    );
    assert!(editor.published[&editor.uri("model.pml")]["version"].as_u64().unwrap() > version);
    editor.edit("model.pml", 0..editor.texts["model.pml"].len(), MODEL);
    assert_eq!([editor.problems("model.pml"), editor.problems("goal.asp")], [[""; 0]; 2]);
}

#[test]
fn an_aspect_gets_the_diagnostics_of_the_command_line() {
    let aspect = "model \"model.pml\"\nafter : assign(\"cuont\") {# skip #}\nafter : send() {# x++ #}\nbefore : decl(\"count\") {# #}\n\
                  warning : else() \"no `else`\"\nerror : goto() \"no jumps\"\nimport never_full(channel = \"lnik\")\n";
    let (folder, mut editor) = editing();
    editor.edit("goal.asp", 0..ASPECT.len(), aspect);
    let brief = |name: &str, one: &Value| {
        let (start, message) = (&one["range"]["start"], one["message"].as_str().unwrap());
        let (line, column) =
            (start["line"].as_u64().unwrap() + 1, start["character"].as_u64().unwrap() + 1);
        format!(
            "{name}:{line}:{column}: {}: {}",
            if one["severity"] == 1 { "error" } else { "warning" },
            message.lines().next().unwrap()
        )
    };
    let mut shown: Vec<_> = ["goal.asp", "model.pml"]
        .iter()
        .flat_map(|name| editor.diagnostics(name).into_iter().map(|one| brief(name, &one)))
        .collect();
    let printed = folder
        .write("goal.asp", aspect)
        .weave(&["model.pml", "goal.asp", "--message-format", "short"])
        .refused();
    let mut printed: Vec<_> = printed.lines().filter(|line| !line.contains(": note: ")).collect();
    shown.sort();
    printed.sort_unstable();
    assert_eq!(shown, printed);
    assert_eq!(shown.len(), 6);
    editor.close("goal.asp");
    assert_eq!(
        [editor.diagnostics("model.pml").len(), editor.diagnostics("goal.asp").len()],
        [0, 0]
    );
}

#[test]
fn an_edit_of_an_include_reaches_its_model_and_the_aspect() {
    let (folder, part) = (Folder::new(), "inline step() { count++ }\n");
    folder
        .write("model.pml", "byte count;\n#include \"lib/outer.h\"\ninit { step() }\n")
        .write("lib/outer.h", "#include \"part.h\"")
        .write("lib/part.h", part);
    let mut editor = Editor::start(folder.path(), json!({ "model": "model.pml" }));
    editor.open("lib/part.h", part);
    editor.replace("lib/part.h", "count++", "count++; other++");
    assert_eq!(editor.problems("lib/part.h"), ["other: `other` is not declared"]);
    editor.open("goal.asp", "after : assign(\"count\") {# skip #}");
    editor.replace("lib/part.h", "count++; other++", "skip");
    assert_eq!(editor.problems("lib/part.h"), [""; 0]);
    assert_eq!(editor.problems("goal.asp"), ["assign(\"count\"): this advice matches nothing"]);
    editor.close("lib/part.h");
    assert_eq!(editor.problems("goal.asp"), [""; 0]);
}

#[test]
fn settings_give_macros_folders_and_parameters() {
    let folder = Folder::with("#include <size.h>\n#ifdef COUNTS\ninit { n++ }\n#endif\n", "");
    folder.write("lib/size.h", "byte n;");
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("goal.asp", "param v\nafter : assign($v) {# skip #}");
    assert_eq!(
        editor.problems("goal.asp"),
        [": this aspect names no model, so its advice is not checked"]
    );
    let settings = json!({ "model": "model.pml", "defines": ["COUNTS"], "includes": ["lib"], "parameters": { "v": "n", "other": 1 } });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "weave": settings } }));
    assert_eq!(editor.problems("goal.asp"), [""; 0]);
}

#[test]
fn a_suite_gives_macros_folders_parameters_and_the_model() {
    let model = "#include <size.h>\n#ifdef COUNTS\ninit { n++ }\n#else\ninit { n > 0 }\n#endif\n";
    let folder = Folder::with(model, "");
    let check = |goal: &str, settings: &str| {
        format!("[[check]]\nmodels = ['model.pml']\ngoals = ['{goal}']\n{settings}\n")
    };
    let checks = check("waits.asp", "") + &check("goal.asp", "define = ['COUNTS']\nparams.v = 'n'");
    folder.write("lib/size.h", "byte n;").write("waits.asp", "after : expr() {# skip #}");
    folder.write("goal.asp", "param v\nafter : assign($v) {# skip #}");
    folder.write("weave.toml", format!("include = ['lib']\n{checks}"));
    let mut editor = Editor::start(folder.path(), Value::Null);
    for name in ["model.pml", "waits.asp", "goal.asp"] {
        editor.open(name, &folder.read(name));
        assert_eq!(editor.problems(name), [""; 0], "{name}");
    }
    folder.write("weave.toml", checks);
    assert!(editor.problems("model.pml")[0].contains("cannot find the include"));
}

#[test]
fn a_model_that_is_deleted_and_restored_is_noticed_unasked() {
    let (folder, mut editor) = editing();
    editor.close("model.pml");
    assert_eq!(editor.problems("goal.asp"), [""; 0]);
    fs::remove_file(folder.join("model.pml")).unwrap();
    assert!(
        editor.receive()["params"]["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .starts_with("cannot read")
    );
    assert!(editor.problems("goal.asp")[0].starts_with("model.pml: cannot read"));
    assert_eq!(editor.ask("codeLens", "goal.asp", "|"), json!([]));
    folder.write("model.pml", MODEL);
    assert_eq!(editor.problems("goal.asp"), [""; 0]);
}

#[test]
fn advice_shows_its_matches_and_the_model_its_advice() {
    let (_folder, mut editor) = editing();
    let mut lenses = |name| {
        let lenses = editor.ask("codeLens", name, "|");
        let line = |lens: &Value| {
            format!(
                "{}: {}",
                lens["range"]["start"]["line"].as_u64().unwrap() + 1,
                lens["command"]["title"].as_str().unwrap()
            )
        };
        (
            lenses.as_array().unwrap().iter().map(line).collect::<Vec<_>>().join("\n"),
            lenses[0]["command"].clone(),
        )
    };
    let ((on_aspect, command), (on_model, _)) = (lenses("goal.asp"), lenses("model.pml"));
    let hover = editor.ask("hover", "goal.asp", "aft|er")["contents"]["value"].take();
    insta::assert_snapshot!([&on_aspect, &on_model, hover.as_str().unwrap()].join("\n\n"));
    let matches = editor.request("workspace/executeCommand", command);
    assert_eq!(places(&editor, &matches), ["model.pml:6:count = count + amount"]);
    assert_eq!(editor.asked[0]["params"]["selection"], matches[0]["range"]);
    assert_eq!(editor.ask("definition", "goal.asp", "aft|er"), matches);
    let advice = editor.ask("implementation", "model.pml", "link|!ping");
    assert_eq!(
        places(&editor, &advice),
        ["goal.asp:4:after : counted()", "goal.asp:5:import lossy(channel = \"link\")"]
    );
    assert_eq!(column(&editor.ask("inlayHint", "goal.asp", "|import"), "/label"), ["1 match"]);
}

#[test]
fn a_command_opens_the_woven_model() {
    let (folder, mut editor) = editing();
    let command = editor.ask("codeAction", "goal.asp", "|after")[0]["command"].take();
    let uri = editor.request("workspace/executeCommand", command.clone())["uri"].take();
    assert_eq!(editor.asked[0]["params"]["uri"], uri);
    let path = uri.as_str().unwrap().strip_prefix("file://").unwrap();
    // A fault names the file of its model, which the editor knows by its whole path.
    let model = folder.join("model.pml");
    assert_eq!(
        fs::read(path).unwrap(),
        folder.weave(&[model.to_str().unwrap(), "goal.asp", "--no-line-markers"]).ok().bytes
    );
    editor.replace("goal.asp", "count <=", "none <=");
    assert!(
        editor.exchange("workspace/executeCommand", command)["error"]["message"]
            .as_str()
            .unwrap()
            .contains("`none`")
    );
    drop(editor);
    assert!(!fs::exists(path).unwrap());
}

#[test]
fn completion_fits_its_place() {
    let (_folder, mut editor) = editing();
    for (name, typed, offered, not_offered) in [
        ("goal.asp", "aft", "after", "send"),
        ("goal.asp", "after : se", "send", "after"),
        ("goal.asp", "after : send() && !", "counted", "link"),
        ("goal.asp", "after : send(\"", "link", "count"),
        ("goal.asp", "after : chan(\"link\", \"?\", \"", "ping", "link"),
        ("goal.asp", "after : chan(\"link\", \"", "?*", "link"),
        ("goal.asp", "after : label(\"a", "again", "Worker"),
        ("goal.asp", "after : allStmnt(proctype(\"W", "Worker", "again"),
        ("goal.asp", "after : send() {# $", "$chan", "chan"),
        ("goal.asp", "after : send($m", "$most", "$chan"),
        ("goal.asp", "after : send() {# assert(c", "count", "send"),
        ("goal.asp", "import ", "overflow", "send"),
        ("goal.asp", "import crash(", "process", "channel"),
        ("goal.asp", "import crash(process = \"", "Worker", "link"),
        ("model.pml", "proctype Other() { byte mine; m", "mine", "send"),
        ("model.pml", "proctype Other() { run ", "Worker", "count"),
        ("model.pml", "ltl { Worker@", "again", "count"),
    ] {
        let end = editor.texts[name].len();
        editor.edit(name, end..end, typed);
        let labels = column(&editor.ask_at("completion", name, end + typed.len()), "/label");
        assert!(
            labels.contains(&offered.into()) && !labels.contains(&not_offered.into()),
            "{typed}: {labels:?}"
        );
        editor.edit(name, end..end + typed.len(), "");
    }
    let item = editor.ask("completion", "goal.asp", "$mo|st")[0].take();
    assert_eq!(covered(ASPECT, &item["textEdit"]["range"]), "$mo");
}

#[test]
fn names_lead_to_their_definitions_and_back() {
    let (_folder, mut editor) = editing();
    for (method, name, around, expected) in [
        ("definition", "model.pml", "= ow|n", "model.pml:12:own"),
        ("definition", "model.pml", "add(|own", "model.pml:8:own"),
        ("definition", "model.pml", "goto ag|ain", "model.pml:9:again"),
        ("definition", "model.pml", "run W|orker", "model.pml:7:Worker"),
        ("definition", "model.pml", "a|dd(1)", "model.pml:6:add"),
        ("definition", "model.pml", "+ am|ount", "model.pml:6:amount"),
        ("definition", "model.pml", "< LI|MIT", "model.pml:1:LIMIT"),
        ("definition", "model.pml", "!pi|ng", "model.pml:2:ping"),
        ("definition", "model.pml", "pair.le|ft", "model.pml:3:left"),
        ("definition", "model.pml", "Pa|ir pair", "model.pml:3:Pair"),
        ("definition", "goal.asp", ": coun|ted", "goal.asp:3:counted"),
        ("definition", "goal.asp", "$mo|st", "goal.asp:2:most"),
        ("definition", "goal.asp", "\"cou|nt\"", "model.pml:5:count"),
        ("definition", "goal.asp", "(cou|nt <=", "model.pml:5:count"),
        ("definition", "goal.asp", "mod|el.pml", "model.pml:1:"),
        ("references", "model.pml", "byte o|wn", "model.pml:8:own model.pml:9:own"),
        (
            "references",
            "model.pml",
            "chan li|nk",
            "model.pml:4:link model.pml:9:link model.pml:12:link goal.asp:5:link",
        ),
        (
            "references",
            "model.pml",
            "LI|MIT 2",
            "model.pml:1:LIMIT model.pml:4:LIMIT model.pml:10:LIMIT",
        ),
        ("references", "goal.asp", "param m|ost", "goal.asp:2:most goal.asp:4:most"),
    ] {
        let found = editor.ask(method, name, around);
        assert_eq!(places(&editor, &found).join(" "), expected, "{method} {around}");
    }
}

#[test]
fn symbols_outline_both_languages_even_past_an_error() {
    let (_folder, mut editor) = editing();
    editor.replace("model.pml", "link?ping", "link?");
    let symbols = editor.ask("documentSymbol", "model.pml", "|");
    assert_eq!(
        column(&symbols, "/name"),
        ["LIMIT", "ping", "Pair", "link", "count", "pair", "add", "Worker", "init"]
    );
    assert_eq!(column(&symbols[7]["children"], "/name"), ["own"]);
    assert_eq!(
        column(&editor.ask("documentSymbol", "goal.asp", "|"), "/name")[1..4],
        ["most", "counted", "after : counted()"]
    );
}

#[test]
fn a_quick_fix_mends_a_misspelt_name() {
    let (_folder, mut editor) = editing();
    for (name, right, wrong) in [
        ("model.pml", "count <", "c|uont <"),
        ("model.pml", "goto again", "goto ag|ian"),
        ("goal.asp", "\"count\"", "\"c|uont\""),
        ("goal.asp", "(count", "(c|uont"),
        ("goal.asp", "assign", "as|sing"),
        ("goal.asp", "$most", "$m|sot"),
        ("goal.asp", "after", "a|ftr"),
        ("goal.asp", "lossy", "lo|sy"),
        ("goal.asp", "\"link\"", "\"l|nik\""),
    ] {
        let original = editor.texts[name].clone();
        editor.replace(name, right, &wrong.replace('|', ""));
        let edit =
            editor.ask("codeAction", name, wrong)[0]["edit"]["changes"][editor.uri(name)][0].take();
        assert!(edit.is_object(), "no fix for {wrong}");
        let old = covered(&editor.texts[name], &edit["range"]).to_owned();
        editor.replace(name, &old, edit["newText"].as_str().unwrap());
        assert_eq!(editor.texts[name], original);
    }
}

fn tokens(editor: &mut Editor, name: &str) -> Vec<String> {
    let data = editor.ask("semanticTokens/full", name, "|")["data"].take();
    let data: Vec<u64> =
        data.as_array().unwrap().iter().map(|number| number.as_u64().unwrap()).collect();
    let (mut line, mut column) = (0, 0);
    let token = |token: &[u64]| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let range = json!({ "start": { "line": line, "character": column }, "end": { "line": line, "character": column + token[2] } });
        let kind = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
            [token[3] as usize];
        format!("{} {}", kind.as_str().unwrap(), covered(&editor.texts[name], &range))
    };
    data.chunks(5).map(token).collect()
}

#[test]
fn both_languages_are_highlighted_and_promela_inside_advice() {
    let (_folder, mut editor) = editing();
    editor.open(
        "a.pml",
        "#define N 2\r\n/* 😀\r\n ö */ active proctype P() { byte x; L: x = N; goto L }",
    );
    editor.open(
        "a.asp",
        "each around : option(expr(/x.*/)) {# :: $guard -> printf(\"#}\") #} // end",
    );
    insta::assert_snapshot!(
        [tokens(&mut editor, "a.pml"), tokens(&mut editor, "a.asp")].concat().join("\n")
    );
}

#[test]
fn positions_hold_after_other_scripts_in_crlf_files_with_awkward_paths() {
    let (folder, model) = (
        Folder::new(),
        "\u{feff}/* größe 😀 */ byte x;\r\ninit { /* 😀😀 */ x++; /* é */ y++ }\r\n",
    );
    folder.write("my 😀 models/a #1.pml", model);
    let mut editor = Editor::start(folder.path(), Value::Null);
    let (name, aspect) = ("my 😀 models/a #1.pml", "my 😀 models/the goal.asp");
    editor.open(aspect, "model \"a #1.pml\"\r\n/* 😀 */ after : assign(\"x\") {# z++ #}\r\n");
    assert_eq!(editor.problems(aspect), ["z: `z` is not in scope at the join point"]);
    let defined = editor.ask("definition", aspect, "\"|x\"")[0].take();
    assert_eq!(
        (&defined["uri"], covered(&model[3..], &defined["range"])),
        (&json!(editor.uri(name)), "x")
    );
    editor.open(name, model);
    assert_eq!(editor.problems(name), ["y: `y` is not declared"]);
    assert_eq!(
        editor.ask("definition", name, "|x++")[0]["range"]["start"],
        position(model, model.find("x;").unwrap())
    );
    editor.replace(name, "y++", "x--");
    assert_eq!(editor.problems(name), [""; 0]);
}

#[test]
fn nothing_malformed_stops_the_server() {
    let (_folder, mut editor) = editing();
    for (body, code) in [
        ("{", -32700),
        ("[]", -32600),
        (r#"{"id":1}"#, -32600),
        (r#"{"id":1.5,"method":"shutdown"}"#, -32600),
    ] {
        editor.send(body);
        assert_eq!(editor.next_reply()["error"]["code"], code, "{body}");
    }
    editor.write(b"Content-Length: many\r\n\r\n\xFF{}");
    assert_eq!(editor.exchange("no/such", Value::Null)["error"]["code"], -32601);
    assert_eq!(editor.exchange("textDocument/hover", json!([1]))["error"]["code"], -32602);
    let (document, far) =
        (json!({ "uri": editor.uri("goal.asp") }), json!({ "line": 3, "character": u64::MAX }));
    for position in
        [json!({ "line": 99, "character": 99 }), far, json!({ "line": -1 }), json!("here")]
    {
        editor.request(
            "textDocument/completion",
            json!({ "textDocument": document, "position": position }),
        );
    }
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "range": 7 }] }),
    );
    editor.notify("textDocument/didOpen", json!({ "textDocument": null }));
    editor.open("self.asp", "model \"self.asp\"\nimport \"self.asp\"");
    editor.open("folder.asp", "model \".\"\nimport crash");
    editor.open("page.asp", "<% Response.Write(1) %>");
    assert_eq!([editor.problems("goal.asp"), editor.problems("page.asp")], [[""; 0]; 2]);
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn an_edit_up_to_a_column_past_the_protocols_range_ends_with_its_line() {
    let (_folder, mut editor) = editing();
    editor.open("a.pml", "byte x;\ninit { y++ }\n");
    assert_eq!(editor.diagnostics("a.pml").len(), 1);
    let start = json!({ "line": 0, "character": 5 });
    let end = json!({ "line": 0, "character": 1_u64 << 53 });
    let change = json!({ "range": { "start": start, "end": end }, "text": "y;" });
    let document = json!({ "uri": editor.uri("a.pml") });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [change] }),
    );
    assert_eq!(editor.diagnostics("a.pml"), [] as [Value; 0]);
    assert_eq!(column(&editor.ask("documentSymbol", "a.pml", "|"), "/name"), ["y", "init"]);
}

#[test]
fn the_library_and_an_example_can_be_typed_in() {
    let (folder, model) = (Folder::new(), include_str!("../../models/transfer/transfer.pml"));
    let mut editor = Editor::start(folder.path(), json!({ "model": "model.pml" }));
    editor.open("goal.asp", "import lossy");
    let stride = if is_thorough() { 1 } else { 151 };
    editor.type_in("model.pml", model, stride);
    assert_eq!(editor.problems("model.pml"), [""; 0]);
    for path in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/aspects")).unwrap() {
        let text = fs::read_to_string(path.unwrap().path()).unwrap();
        editor.type_in("goal.asp", &text, stride);
        assert!(!tokens(&mut editor, "goal.asp").is_empty());
    }
}

#[test]
fn neovim_shows_a_diagnostic_and_clears_it() {
    let folder = Folder::with(MODEL, ASPECT);
    folder.write("page.asp", "<% Response.Write(1) %>\n");
    let root = env!("CARGO_MANIFEST_DIR");
    let mut command = std::process::Command::new("timeout");
    command.args([
        "60",
        "nvim",
        "--clean",
        "--headless",
        "-n",
        "--cmd",
        "lua vim.opt.runtimepath:prepend(vim.env.PLUGIN); vim.g.weave_command = vim.env.WEAVE",
        "-c",
        "lua dofile(vim.env.SCRIPT)",
    ]);
    command
        .env("PLUGIN", format!("{root}/editors/neovim"))
        .env("SCRIPT", format!("{root}/tests/neovim.lua"))
        .env("WEAVE", WEAVE);
    command
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())))
        .current_dir(folder.path());
    assert_eq!(
        crate::support::Run::from(command.output().unwrap()).ok().stdout,
        "all steps passed\n"
    );
}

const DESCRIPTION: &str = include_str!("../../models/environments/rtos/rtos.env");

fn describing() -> (Folder, Editor) {
    let folder = Folder::new();
    folder
        .write("rtos.env", DESCRIPTION)
        .write("rtos.pml", include_str!("../../models/environments/rtos/rtos.pml"));
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("rtos.env", DESCRIPTION);
    (folder, editor)
}

#[test]
fn errors_of_a_description_come_and_go() {
    let (_folder, mut editor) = describing();
    editor.open("bug.asp", include_str!("../../models/environments/rtos/no-dispatch.asp"));
    editor.open("settings.env", "PORT=80\n");
    assert_eq!(
        ["rtos.env", "bug.asp", "settings.env"].map(|name| editor.problems(name)),
        [[""; 0]; 3]
    );
    let mut shown = Vec::new();
    for (good, bad) in [
        ("r.users", "r.usres"),
        ("owner[$id] ==", "onwer[$id] =="),
        ("a.pr != b.pr", "a.pr < b.pr"),
        ("set held = r.id", "set held = r.id + 1"),
    ] {
        editor.replace("rtos.env", good, bad);
        shown.extend(editor.problems("rtos.env"));
        editor.replace("rtos.env", bad, good);
        assert_eq!(editor.problems("rtos.env"), [""; 0]);
    }
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn the_names_of_a_description_can_be_followed_and_completed() {
    let (folder, mut editor) = describing();
    editor.open("rtos.pml", &folder.read("rtos.pml"));
    let mut found = |method, around| {
        let answer = editor.ask(method, "rtos.env", around);
        places(&editor, &answer)
    };
    assert_eq!(found("definition", "r.us|ers"), ["rtos.env:13:users"]);
    assert_eq!(found("definition", "call Term|inateTask"), ["rtos.pml:20:TerminateTask"]);
    assert_eq!(
        found("references", "def t|op"),
        ["rtos.env:20:top", "rtos.env:26:top", "rtos.env:30:top"]
    );
    assert_eq!(
        column(&editor.ask("completion", "rtos.env", "t is |Rdy"), "/label"),
        ["Fre", "Occ", "Rdy", "Run", "Sus"]
    );
    assert!(
        column(&editor.ask("completion", "rtos.env", "call |GetResource"), "/label")
            .contains(&"ReleaseResource".into())
    );
    assert_eq!(
        column(&editor.ask_at("documentSymbol", "rtos.env", 0)[3]["children"], "/name"),
        ["pr", "users", "Fre", "Occ"]
    );
}

#[test]
fn a_description_can_be_typed_in() {
    let (_folder, mut editor) = describing();
    editor.edit("rtos.env", 0..DESCRIPTION.len(), "");
    for at in 0..DESCRIPTION.len() {
        editor.edit("rtos.env", at..at, &DESCRIPTION[at..=at]);
        editor.ask_at(
            ["completion", "semanticTokens/full", "documentSymbol", "references", "hover"][at % 5],
            "rtos.env",
            at + 1,
        );
    }
    assert_eq!(editor.problems("rtos.env"), [""; 0]);
    assert!(
        editor.ask_at("semanticTokens/full", "rtos.env", 0)["data"].as_array().unwrap().len()
            > 1000
    );
}
