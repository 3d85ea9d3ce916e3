//! Settings, URIs and capabilities as editors really send them.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::lsp::Editor;

#[test]
fn the_settings_of_another_server_leave_ours_alone() {
    let folder = Folder::new();
    let mut editor = Editor::start(folder.path(), json!({ "defines": ["N=1"] }));
    editor.open("m.pml", "init { assert(N) }");
    for settings in [json!({ "python": { "model": "x" } }), json!({ "weave": null }), Value::Null] {
        editor.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        assert!(editor.problems("m.pml").is_empty());
    }
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "weave": { "defines": [] } } }),
    );
    assert_eq!(editor.problems("m.pml"), ["N: `N` is not declared"]);
}

#[test]
fn a_file_and_a_link_to_it_have_a_buffer_each() {
    for names in [["real.pml", "link.pml"], ["link.pml", "real.pml"], ["real.pml", "z.pml"]] {
        let folder = Folder::new();
        folder.write("real.pml", "init { skip }").run("ln", &["-s", "real.pml", "link.pml"]).ok();
        folder.run("ln", &["-s", "real.pml", "z.pml"]).ok();
        let mut editor = Editor::start(folder.path(), Value::Null);
        let [first, second] = names;
        editor.open(first, "init { one++ }");
        editor.diagnostics(first);
        editor.open(second, "init { skip }");
        assert_eq!(editor.problems(first), ["one: `one` is not declared"]);
        assert!(editor.problems(second).is_empty());
        editor.replace(second, "skip", "two++");
        editor.close(first);
        assert_eq!(editor.problems(second), ["two: `two` is not declared"]);
        assert!(editor.diagnostics(first).is_empty());
        editor.replace(second, "two++", "skip");
        assert!(editor.problems(second).is_empty());
    }
}

#[test]
fn a_file_of_another_host_keeps_its_host() {
    let folder = Folder::new();
    let mut editor = Editor::start(folder.path(), Value::Null);
    for (name, text) in
        [("part.h", "byte shared;"), ("m.pml", "#include \"part.h\"\ninit { shared++ }")]
    {
        let document =
            json!({ "uri": format!("file://server/share/{name}"), "version": 0, "text": text });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }
    let place = json!({ "textDocument": { "uri": "file://server/share/m.pml" }, "position": { "line": 1, "character": 8 } });
    assert_eq!(
        editor.request("textDocument/definition", place)[0]["uri"],
        "file://server/share/part.h"
    );
    assert_eq!(editor.published["file://server/share/m.pml"]["diagnostics"], json!([]));
}

#[test]
fn a_plain_client_gets_a_list_of_symbols_and_commands_for_actions() {
    let folder = Folder::new();
    let mut editor = Editor::with_capabilities(folder.path(), Value::Null, json!({}));
    editor.open("m.pml", "init { byte count; cuont++ }");
    let symbols = editor.ask_at("documentSymbol", "m.pml", 0);
    assert_eq!(symbols[1]["containerName"], "init");
    assert_eq!(symbols[1]["location"]["uri"], editor.uri("m.pml"));

    let action = editor.ask("codeAction", "m.pml", "cu|ont")[0].take();
    editor.request("workspace/executeCommand", action);
    let asked = editor.asked.pop().unwrap();
    assert_eq!(asked["method"], "workspace/applyEdit");
    let uri = editor.uri("m.pml");
    editor.apply("m.pml", &asked["params"]["edit"]["changes"][uri]);
    assert_eq!(editor.texts["m.pml"], "init { byte count; count++ }");
}
