//! Checks that are started from a lens.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::lsp::{Editor, covered};

const MODEL: &str =
    "byte n;\ninit {\n  n = 1;\n  n++;\n  if\n  :: n > 5 -> n = 0\n  :: else\n  fi\n}\n";
const GOAL: &str = "model \"m.pml\"\nafter : assign(\"n\") && !line(6) {# assert(n < 2) #}\n";
const ENDLESS: &str =
    "int a, b;\ninit { do :: a++ :: b++ :: a + b == 7 od }\nltl { [] (a != b || a == b) }\n";

impl Editor {
    /// The commands of the lenses that start or cancel a check.
    fn check_lenses(&mut self, name: &str) -> Vec<Value> {
        let lenses = self.ask_at("codeLens", name, 0);
        let commands = lenses.as_array().unwrap().iter().map(|lens| lens["command"].clone());
        commands.filter(|command| command["command"] != "weave.showMatches").collect()
    }

    fn titles(&mut self, name: &str) -> Vec<String> {
        self.check_lenses(name)
            .iter()
            .map(|command| command["title"].as_str().unwrap().into())
            .collect()
    }

    /// Runs the lens with this number to its end, and gives each run as `SEARCH VERDICT`.
    fn check(&mut self, name: &str, number: usize) -> Vec<String> {
        let command = self.check_lenses(name).remove(number);
        let runs = self.request("workspace/executeCommand", command);
        let brief = |run: &Value| {
            format!(
                "{} {}",
                run["claim"].as_str().or(run["search"].as_str()).unwrap_or("none"),
                run["verdict"].as_str().unwrap()
            )
        };
        runs.as_array().unwrap().iter().map(brief).collect()
    }

    /// Starts the first lens, and waits until its search reports progress.
    fn start_endless_check(&mut self) -> Value {
        self.open("m.pml", ENDLESS);
        let command = self.check_lenses("m.pml").remove(0);
        self.send(&json!({ "jsonrpc": "2.0", "id": "long", "method": "workspace/executeCommand", "params": command }).to_string());
        let mut messages = std::iter::repeat_with(|| self.receive());
        messages.find(|message| message["params"]["value"]["kind"] == "report").unwrap()["params"]["token"].clone()
    }
}

#[test]
fn a_goal_fails_at_its_statement_and_passes_once_the_model_is_mended() {
    let folder = Folder::new();
    folder.write("m.pml", MODEL);
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("g.asp", GOAL);
    assert_eq!(editor.titles("g.asp"), ["Check"]);
    assert_eq!(editor.check("g.asp", 0), ["safety fail"]);
    assert_eq!(editor.problems("g.asp"), ["assert(n < 2): assertion violated (n < 2)"]);
    let failure = editor.diagnostics("g.asp").remove(0);
    let steps = failure["relatedInformation"].as_array().unwrap();
    let texts = Vec::from_iter(steps.iter().map(|step| step["message"].as_str().unwrap()));
    assert_eq!(texts[2..], ["step 3, init[0]: n++  (n = 2)", "step 4, init[0]: assert(n < 2)"]);
    assert_eq!(steps[2]["location"]["uri"], editor.uri("m.pml"));
    assert_eq!(covered(MODEL, &steps[2]["location"]["range"]), "n++");

    // To open a file is no edit, and an edit that is undone is none either.
    editor.open("m.pml", MODEL);
    assert_eq!(editor.titles("g.asp"), ["Check again (fail)"]);
    editor.replace("m.pml", "n++", "n--");
    assert_eq!(editor.titles("g.asp"), ["Check again (stale)"]);
    assert!(editor.problems("g.asp").is_empty());
    editor.replace("m.pml", "n--", "n++");
    assert_eq!(editor.problems("g.asp").len(), 1);

    // The mended text is not saved.
    editor.replace("m.pml", "n++", "n--");
    assert_eq!(editor.check("g.asp", 0), ["safety pass"]);
    assert_eq!(editor.titles("g.asp"), ["Check again (pass)"]);
    assert_eq!(
        editor.problems("m.pml"),
        ["n > 5: no run of the check executes this", "n = 0: no run of the check executes this"]
    );
    assert_eq!(editor.diagnostics("m.pml")[0]["tags"], json!([1]));
    assert_eq!(folder.read("m.pml"), MODEL);
}

#[test]
fn a_result_goes_stale_when_a_file_changes_on_disk() {
    let folder = Folder::new();
    folder.write("m.pml", MODEL);
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("g.asp", GOAL);
    editor.check("g.asp", 0);
    folder.write("m.pml", MODEL.replace("n++", "skip"));
    assert_eq!(editor.titles("g.asp"), ["Check again (stale)"]);
}

#[test]
fn the_lens_of_a_formula_checks_that_alone() {
    let folder = Folder::new();
    let model = format!("{MODEL}ltl small {{ [] (n < 2) }}\nltl {{ <> (n == 2) }}\n");
    folder.write("m.pml", &model);
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("m.pml", &model);
    assert_eq!(editor.check("m.pml", 1), ["ltl_0 pass"]);
    assert_eq!(editor.check("m.pml", 0), ["small fail"]);
    assert!(editor.problems("m.pml")[0].ends_with("formula `small` is violated: [] (n < 2)"));

    editor.open(
        "g.asp",
        "model \"m.pml\"\ndeclare {#\n  ltl late { [] (n == 9 -> <> (n == 0)) }\n#}\n",
    );
    assert_eq!(editor.titles("g.asp"), ["Check", "Check this claim"]);
    assert_eq!(editor.check("g.asp", 1), ["late pass"]);
    assert_eq!(editor.titles("g.asp")[1], "Check again (pass, 1 warning)");
    assert!(editor.problems("g.asp")[0].contains("n == 9"), "{:?}", editor.problems("g.asp"));
}

#[test]
fn an_entry_of_a_suite_runs_its_cells_as_they_are_typed() {
    let folder = Folder::new();
    let suite = "[[check]]\nname = \"plain\"\nmodels = [\"m.pml\"]\n\n[[check]]\nname = \"sizes\"\nmodels = [\"m.pml\"]\ngoals = [\"g.asp\"]\nmatrix.N = [1]\n";
    folder
        .write("m.pml", "#define N 1\nbyte n;\ninit { n = N }\n")
        .write("g.asp", GOAL)
        .write("weave.toml", suite);
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("weave.toml", suite);
    editor.replace("weave.toml", "[1]", "[1, 2]");
    assert_eq!(editor.check("weave.toml", 1), ["safety pass", "safety fail"]);
    assert_eq!(editor.titles("weave.toml"), ["Check", "Check again (fail)"]);

    // A goal is checked as its cells say.
    editor.open("g.asp", GOAL);
    assert!(editor.diagnostics("g.asp")[0]["message"].as_str().unwrap().contains("N=2"));
    assert_eq!(editor.check("g.asp", 0).len(), 2);
    editor.replace("weave.toml", "goals", "gaols");
    assert_eq!(editor.problems("weave.toml").len(), 1);
}

#[test]
fn a_deadlock_and_an_error_have_places_too() {
    let folder = Folder::new();
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("m.pml", "byte n;\ninit {\n  n == 1\n}\n");
    let command = json!({ "command": "weave.check", "arguments": [editor.uri("m.pml")] });
    editor.request("workspace/executeCommand", command.clone());
    assert_eq!(editor.problems("m.pml"), ["n == 1: invalid end state: deadlock of init"]);
    editor.replace("m.pml", "n == 1", "c_code { nowhere++; }");
    editor.request("workspace/executeCommand", command);
    assert!(
        editor.problems("m.pml")[0]
            .starts_with("c_code { nowhere++; }: the embedded C does not compile")
    );
}

#[test]
fn nothing_runs_unasked() {
    let folder = Folder::new();
    let model = format!(
        "init {{ c_code {{ creat(\"{}\", 0600); }} }}\nltl {{ [] true }}",
        folder.join("ran").display()
    );
    folder.write("m.pml", &model);
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("m.pml", &model);
    editor
        .notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri("m.pml") } }));
    assert_eq!(editor.titles("m.pml"), ["Check this claim"]);
    assert!(!folder.join("ran").exists());
    editor.check("m.pml", 0);
    assert!(folder.join("ran").exists());
}

#[test]
fn a_running_check_can_be_cancelled_in_each_way() {
    const REQUEST_CANCELLED: i32 = -32800;
    let folder = Folder::new();
    let mut editor = Editor::start(folder.path(), Value::Null);
    let token = editor.start_endless_check();
    editor.notify("window/workDoneProgress/cancel", json!({ "token": token }));
    assert_eq!(editor.next_reply(), json!({ "jsonrpc": "2.0", "id": "long", "result": null }));
    assert!(editor.asked.iter().any(|message| message["params"]["value"]["kind"] == "end"));

    editor.start_endless_check();
    editor.notify("$/cancelRequest", json!({ "id": "long" }));
    assert_eq!(editor.next_reply()["error"]["code"], REQUEST_CANCELLED);

    // Edits get their diagnostics meanwhile.
    editor.start_endless_check();
    editor.replace("m.pml", "a++", "c++");
    assert_eq!(editor.problems("m.pml"), ["c: `c` is not declared"]);
    let cancel = editor.check_lenses("m.pml").remove(0);
    editor.request("workspace/executeCommand", cancel);
    assert_eq!(editor.next_reply()["id"], "long");
    assert_eq!(editor.titles("m.pml"), ["Check this claim"]);

    // The server ends only once its searches have.
    editor.start_endless_check();
    editor.notify("exit", Value::Null);
    assert_eq!(editor.next_reply()["id"], "long");
    assert!(editor.server.wait().is_ok());
}

#[test]
fn each_of_two_claims_on_a_line_is_checked_alone_until_a_suite_appears() {
    let folder = Folder::new();
    let mut editor = Editor::start(folder.path(), Value::Null);
    editor.open("m.pml", &format!("{MODEL}ltl a {{ [] (n < 5) }} ltl b {{ [] (n < 2) }}"));
    assert_eq!(editor.check("m.pml", 0), ["a pass"]);
    assert_eq!(editor.check("m.pml", 1), ["b fail"]);
    folder.write("weave.toml", "[[check]]\nmodels = [\"m.pml\"]\n");
    assert_eq!(editor.titles("m.pml"), ["Check again (stale)"; 2]);
}
