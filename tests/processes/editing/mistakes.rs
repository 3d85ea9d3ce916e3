//! Mistakes as they are typed.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::lsp::Editor;

#[test]
fn a_mistake_shows_in_the_model_until_it_is_mended() {
    let folder = Folder::new();
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("m.pml", "byte a[2];\nbit heard;\ninit { a = 1 }\n");
    assert_eq!(editor.problems("m.pml"), ["a: `a` is an array, and needs an index"]);
    editor.replace("m.pml", "a = 1", "heard = 2 // loud");
    editor.replace("m.pml", " }", "\n}");
    assert_eq!(editor.diagnostics("m.pml")[0]["code"], "constant-range");

    let actions = editor.ask("codeAction", "m.pml", "heard = |2");
    let uri = editor.uri("m.pml");
    editor.apply("m.pml", &actions[0]["edit"]["changes"][uri]);
    assert!(editor.texts["m.pml"].contains("2 /* weave: allow constant-range */ // loud"));
    assert!(editor.problems("m.pml").is_empty());
}

#[test]
fn a_mistake_in_advice_shows_in_the_aspect_however_large_the_model() {
    for statements in [1, 3000] {
        let folder = Folder::new();
        folder.write(
            "m.pml",
            format!("byte n, seen[2];\ninit {{ n = 1; {} }}", "skip; ".repeat(statements)),
        );
        let mut editor = Editor::start(folder.path(), Value::Null);
        editor.open("g.asp", "model \"m.pml\"\nafter : assign(\"n\") {# seen = 1 #}");
        while editor.problems("g.asp").is_empty() {
            editor.receive();
        }
        assert_eq!(editor.problems("g.asp"), ["seen: `seen` is an array, and needs an index"]);
    }
}

#[test]
fn the_editor_and_a_suite_can_allow_a_warning() {
    let folder = Folder::new();
    let model = "bit heard;\nproctype Idle() { skip }\ninit { heard = 2 }";
    folder
        .write("m.pml", model)
        .write("weave.toml", "allow = [\"never-started\"]\n[[check]]\nmodels = [\"m.pml\"]");
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("m.pml", model);
    assert_eq!(editor.problems("m.pml").len(), 1);
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "weave": { "allow": ["constant-range"] } } }),
    );
    assert!(editor.problems("m.pml").is_empty());
}
