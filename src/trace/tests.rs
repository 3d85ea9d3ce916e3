use std::fs;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use regex::Regex;

use super::{Author, Failed, Form, Listing, Trace};
use crate::promela::preprocess::Options;
use crate::promela::{Kind, Store};
use crate::semantics::Model;
use crate::source::Loader;

fn listing(text: &str) -> Listing {
    Listing::of(&Listing::read_model(text.as_bytes()).unwrap(), &["m.pml".into()])
}

/// The simple statements of a model, in the order of the tree.
fn texts(text: &str) -> Vec<String> {
    let model = Listing::read_model(text.as_bytes()).unwrap();
    let mut lines = Listing::of(&model, &[]).lines;
    lines.sort_by_key(|line| line.node);
    lines.retain(|line| {
        let node = model.code.node(line.node);
        node.process().is_some_and(|process| process != node) && !node.is(Kind::Call)
    });
    lines.into_iter().map(|line| line.statement.text).collect()
}

#[test]
fn a_statement_is_whole_and_as_it_is_written() {
    assert_eq!(texts("byte a;\ninit { a = a + /* one */\n 1 }"), ["a = a + 1"]);
    assert_eq!(texts("#define N 2\nbyte a; init { a = N-1 }"), ["a = N-1"]);
    assert_eq!(texts("#define UP(v) v++\nbyte a; init { UP(a) }"), ["UP(a)"]);
    assert_eq!(texts("#define BOTH a++; a--\nbyte a; init { BOTH }"), ["a++", "a--"]);
    assert_eq!(texts("init { skip; byte a = 1, b }"), ["skip", "byte a = 1", "byte b"]);
    let long = format!("a = a{}", " + 1".repeat(300));
    assert_eq!(texts(&format!("byte a; init {{ {long} }}")), [long]);
}

#[test]
fn an_inline_has_its_arguments_and_keeps_its_macros() {
    let model = "#define N 2\nbyte a[2];\ninline f(v) { assert(v < N) }\ninit { f(a[0]); f(a[1]) }";
    assert_eq!(texts(model), ["assert(a[0] < N)", "assert(a[1] < N)"]);
}

#[test]
fn each_step_of_a_for_has_its_own_words() {
    let listing = listing("byte i; init {\nfor (i : 1 .. i | 2) {\nskip\n} }");
    let [heading, closing] = [3, 5].map(|number| listing.line(number).unwrap());
    assert_eq!(heading.text(Form::Assignment), "i = 1");
    assert_eq!(heading.text(Form::Condition), "i <= (i | 2)");
    assert_eq!((closing.text(Form::Else), closing.statement.line), ("i > (i | 2)", 2));
}

#[test]
fn advice_is_known_by_its_file_also_where_it_calls_the_model() {
    let text = "#line 1 \"m.pml\"\nbyte a; inline up() { a++ }\ninit { up();\n\
                #line 1 \"g.asp\"\nup() }";
    let lines = listing(text).lines;
    // Each call has three lines, after those of the declaration and of `init`.
    assert_eq!([&lines[3].statement.text, &lines[6].statement.text], ["a++", "a++"]);
    assert_eq!([lines[3].author, lines[6].author], [Author::Model, Author::Advice]);
}

#[test]
fn many_plain_calls_need_one_inline_for_each_new_argument() {
    let calls = "set(a, 1); set(b, 2); ".repeat(100);
    let listing = listing(&format!("byte a, b; inline set(v, n) {{ v = n }} init {{ {calls} }}"));
    assert_eq!(String::from_utf8(listing.text).unwrap().matches("inline ").count(), 2);
}

#[test]
fn the_calls_in_an_inline_do_not_make_it_too_long_for_spin() {
    let file = tempfile::NamedTempFile::with_suffix(".pml").unwrap();
    let print = format!("printf(\"{}\")", "x".repeat(100));
    let calls = "say();\n".repeat(700);
    let text = format!(
        "inline say() {{ {print} }}\ninline all() {{ skip; again: {calls} }}\ninit {{ all() }}\n"
    );
    fs::write(&file, text).unwrap();
    assert_eq!(translates_as_its_listing(file.path()), Some(Ok(())));
}

#[test]
fn only_a_record_without_the_field_has_its_failed_step_guessed() {
    let read = |field: &str| {
        let json = format!(
            r#"{{"omitted":0,"steps":[7,8],"cycle_start":null,"blocked":[],"values":[]{field}}}"#
        );
        let mut trace: Trace<i64> = serde_json::from_str(&json).unwrap();
        trace.complete_record(|_| true);
        trace.failed
    };
    assert_eq!(read(""), Failed::Step(1));
    assert_eq!(read(r#","failed":null"#), Failed::NoStep);
    assert_eq!(read(r#","failed":0"#), Failed::Step(0));
}

struct Files;

impl Loader for Files {
    fn read(&self, path: &Path, _: usize) -> std::io::Result<Vec<u8>> {
        fs::read(path)
    }
}

/// The transitions and their code that Spin makes of a model, without the places that they name.
fn translation(model: &Path, flags: &[&str]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut spin = Command::new("spin");
    // Spin runs in another folder, from which a relative path would lead nowhere.
    spin.args(flags).arg("-a").arg(fs::canonicalize(model).unwrap()).current_dir(folder.path());
    spin.output().expect("Spin is needed");
    let mut text = String::new();
    for name in ["pan.t", "pan.m", "pan.b"] {
        text += &String::from_utf8_lossy(&fs::read(folder.path().join(name)).ok()?);
    }
    let places = Regex::new(r"(?s:/\*.*?\*/)|//.*|D_STEP\d+|line \d+|tr_2_src.*|\s").unwrap();
    // Spin passes a number that is too large for an `int` to an inline as its negative value.
    let large = Regex::new(r"\(* *-\(*(\d{9,})\)*").unwrap();
    Some(large.replace_all(&places.replace_all(&text, ""), "-$1").into_owned())
}

/// It is `None` if Spin or `weave` refuses the model.
fn translates_as_its_listing(path: &Path) -> Option<Result<(), String>> {
    let store = Rc::new(Store::default());
    let text = store.sources.add(path, fs::read(path).unwrap()).content();
    let model = Model::read(&store, &Files, &Options::default(), text).ok()?;
    let expected = translation(path, &[]).filter(|_| model.syntax_errors.is_empty())?;
    let listed = tempfile::NamedTempFile::new().unwrap();
    fs::write(&listed, Listing::of(&model, &[]).text).unwrap();
    let found = translation(listed.path(), &["-Pcat"]).unwrap_or_default();
    if found == expected {
        return Some(Ok(()));
    }
    let same =
        found.chars().zip(expected.chars()).take_while(|(left, right)| left == right).count();
    let near = |text: &str| String::from_iter(text.chars().skip(same.saturating_sub(60)).take(140));
    Some(Err(format!("{}:\n  {}\n  {}", path.display(), near(&expected), near(&found))))
}

#[test]
fn spin_makes_the_same_of_a_construct_and_of_its_listing() {
    const HEAD: &str = "byte x, unread, a[2]; chan c = [1] of { byte }\n\
        inline pick(v, low) { select (v : low .. 3) }\n\
        inline count(v) { byte own = v; again: if :: own > 0 -> atomic { own--; goto again } :: else fi }\n\
        inline one() { x--\n return 1 }\n\
        mtype = { red }; mtype:fruit = { apple }\n\
        inline set(v, value) { v = value }\n\
        inline wait() { timeout -> end: }\n";
    for body in [
        "pick(x, 1); pick(x, x); select (x : 1 .. 3); select (x : 1 .. (3\n))",
        "set(unread, apple); set(unread, red)",
        "set(x, 1); if :: set(x, 2) :: atomic { x > 0 -> set(x, 3) } fi; set(x, 4) unless set(x, 5)",
        "if :: select (x : 0 .. 99) :: select (x : 0 .. 99); fi; { select (x : 0 .. 99) }",
        "count(x); count(2); again: x = one(); wait(); goto again",
        "do :: byte y; :: byte z, w = 1 :: else; break; od",
        "for (x : 0 .. 1)\n{ a[x] = 1; last: }; for (x in a) { { c!x } unless { c?x } }",
        "xr c; accept: goto done; d_step { x++; do :: x > 0 -> x-- :: else -> break od; skip }; done:",
    ] {
        let file = tempfile::NamedTempFile::with_suffix(".pml").unwrap();
        fs::write(&file, format!("{HEAD}init {{\n{body}\n}}\n")).unwrap();
        assert_eq!(translates_as_its_listing(file.path()), Some(Ok(())), "{body}");
    }
}

#[cfg(feature = "corpus")]
#[test]
fn spin_makes_the_same_of_the_corpus_and_of_its_listings() {
    let folders = ["WEAVE_SHARED", "SPIN_EXAMPLES"].map(|name| std::env::var_os(name).expect(name));
    let shared = Path::new(&folders[0]);
    let mut paths = Vec::new();
    for (folder, table) in [("corpus", "MANIFEST.tsv"), ("reports", "EXPECT.tsv")] {
        let table = fs::read_to_string(shared.join(folder).join(table)).unwrap();
        let accepted = table.lines().filter_map(|row| row.split_once("\taccepts"));
        paths.extend(accepted.map(|(name, _)| shared.join(folder).join(name)));
    }
    let examples = walkdir::WalkDir::new(&folders[1]).into_iter();
    let examples = examples.map(|entry| entry.unwrap().into_path());
    paths.extend(examples.filter(|path| path.extension().is_some_and(|own| own == "pml")));
    let results = Vec::from_iter(paths.iter().filter_map(|path| translates_as_its_listing(path)));
    let differences = Vec::from_iter(results.iter().filter_map(|result| result.clone().err()));
    println!("listings: {} of {} models were compared", results.len(), paths.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(results.len() * 10 > paths.len() * 9, "too few models were compared");
}
