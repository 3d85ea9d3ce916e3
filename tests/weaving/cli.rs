//! The command line: files, flags, formats and exit statuses.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::support::spin::{Search, verify};
use crate::support::{Folder, WEAVE};

const MODEL: &str = "byte x;\ninit {\n  x++; /* count */\n  x++\n}\n";
const ASPECT: &str = "after : assign() {# assert(x < 2) #}\n";

#[test]
fn the_diff_shows_only_the_advice() {
    insta::assert_snapshot!(
        Folder::with(MODEL, ASPECT).weave(&["model.pml", "goal.asp", "--diff"]).ok().stdout
    );
}

#[test]
fn a_model_or_a_tree_can_come_from_standard_input() {
    let folder = Folder::with(MODEL, ASPECT);
    let tree = folder.weave(&["xml", "model.pml"]).ok().bytes;
    for input in [MODEL.as_bytes(), &tree] {
        let woven = folder.weave_with_input(&["-", "goal.asp"], input).ok().stdout;
        assert_eq!(verify(&woven, Search::Safety).verdict, "assertion");
    }
}

#[test]
fn macros_and_include_folders_come_from_the_command_line() {
    let folder = Folder::with(
        "#include <size.h>\ninit { assert(SIZE == 3)\n#ifdef BUG\nassert(false)\n#endif\n}\n",
        "",
    );
    folder.write("my lib/size.h", "#ifndef SIZE\n#define SIZE 2\n#endif");
    let verdict = |flags: &[&str]| {
        verify(
            &folder.weave(&[&["model.pml", "-I", "my lib"], flags].concat()).ok().stdout,
            Search::Safety,
        )
        .verdict
    };
    assert_eq!(verdict(&[]), "assertion");
    assert_eq!(verdict(&["-DSIZE=3"]), "pass");
    assert_eq!(verdict(&["-DSIZE=3", "-D", "BUG"]), "assertion");
    assert_eq!(verdict(&["-DSIZE=3", "-DBUG", "-UBUG"]), "pass");
}

#[test]
fn spin_refuses_another_value_for_a_settled_macro() {
    let folder = Folder::with("#if N > 2 || defined BUG\n#endif\ninit { skip }\n", "");
    folder.weave(&["model.pml", "-DN=3", "-o", "out.pml"]).ok();
    folder.write("tree.xml", folder.weave(&["xml", "model.pml", "-DN=1"]).ok().stdout);
    folder.weave(&["tree.xml", "-o", "printed.pml"]).ok();
    assert_eq!(folder.run("spin", &["-DN=3", "-a", "out.pml"]).stderr, "");
    assert!(folder.run("spin", &["-DN=4", "-a", "out.pml"]).stderr.contains("weave -DN="));
    assert!(folder.run("spin", &["-DBUG", "-a", "printed.pml"]).stderr.contains("weave -DBUG"));
}

#[test]
fn a_failed_weave_leaves_the_outputs_as_they_were() {
    let folder = Folder::with(MODEL, "after : assign() {# missing++ #}");
    folder.write("out.pml", "old").write("out.d", "old");
    folder.weave(&["model.pml", "goal.asp", "-o", "out.pml", "--depfile", "out.d"]).refused();
    folder.weave(&["model.pml", "-o", "none/out.pml", "--depfile", "out.d"]).refused();
    assert_eq!([folder.read("out.pml"), folder.read("out.d")], ["old", "old"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    let folder = Folder::with("#include \"part.h\"\n", ASPECT);
    folder.write("part.h", MODEL);
    fs::hard_link(folder.join("model.pml"), folder.join("link.pml")).unwrap();
    for output in ["./model.pml", "link.pml", "goal.asp", "part.h"] {
        let before = folder.read(output);
        assert!(
            folder
                .weave(&["model.pml", "goal.asp", "-o", output])
                .refused()
                .contains("is also the input")
        );
        assert_eq!(folder.read(output), before);
    }
}

#[test]
fn files_as_people_save_them_weave_alike() {
    let folder = Folder::new();
    let saved = |text: &str| {
        [
            b"\xEF\xBB\xBF/* Gr\xF6\xDFe */ ",
            text.trim_end().replace('\n', "\r\n").replace("  ", "\t").as_bytes(),
        ]
        .concat()
    };
    folder.write("my \"models\"/a b.pml", saved(MODEL)).write("my goals/c d.asp", saved(ASPECT));
    let woven = folder.weave(&["my \"models\"/a b.pml", "my goals/c d.asp"]).ok();
    assert!(woven.bytes.windows(5).any(|word| word == b"Gr\xF6\xDFe"));
    assert_eq!(
        verify(&woven.stdout, Search::Safety),
        verify(&crate::support::woven(MODEL, ASPECT), Search::Safety)
    );
}

#[test]
fn messages_come_in_three_formats() {
    let folder = Folder::with(MODEL, "after : assign() {# y++ #}\nbefore : sned() {# skip #}");
    let messages =
        |format| folder.weave(&["model.pml", "goal.asp", "--message-format", format]).refused();
    insta::assert_snapshot!(["human", "short", "json"].map(messages).concat());
    assert!(
        folder.weave(&["model.pml", "goal.asp", "--color", "always"]).refused().contains("\x1b[")
    );
}

#[test]
fn a_first_word_without_a_dot_is_a_command() {
    let folder = Folder::new();
    folder.write("lsit", MODEL);
    assert!(folder.weave(&["lsit"]).refused().contains("did you mean `list`?"));
    folder.weave(&["./lsit"]).ok();
}

/// Dates every file back, so that the next edit is the newest whatever the clock's grain.
fn age(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            age(&path);
        } else {
            fs::File::open(path)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30))
                .unwrap();
        }
    }
}

#[test]
fn make_reads_the_dependencies_on_files_with_awkward_names() {
    let (folder, name) = (Folder::with("#include \"a b#$c:d.h\"\n", ""), "a b#$c:d.h");
    folder.write(name, MODEL).write("Makefile", "out.pml:\n\ttouch $@\ninclude out.d\n");
    folder.weave(&["model.pml", "-o", "out.pml", "--depfile", "out.d"]).ok();
    age(folder.path());
    assert_eq!(folder.run("make", &["-q"]).status, Some(0));
    folder.write(name, MODEL);
    assert_eq!(folder.run("make", &["-q"]).status, Some(1));
    fs::remove_file(folder.join(name)).unwrap();
    folder.run("make", &[]).ok();
}

#[test]
fn ninja_reads_the_dependencies_on_files_with_awkward_names() {
    for (name, flag) in [("a b#$c:d.h", ""), ("n=3 [1] 50% #$c:d.h", "--depfile-format ninja")] {
        let folder = Folder::with(format!("#include \"{name}\"\n"), "");
        let command = format!("'{WEAVE}' $in -o $out --depfile out.d {flag}");
        let rules = format!("rule weave\n  command = {command}\n  depfile = out.d\n");
        folder.write(name, MODEL).write("build.ninja", rules + "build out.pml: weave model.pml\n");
        age(folder.path());
        let has_work = || !folder.run("ninja", &["-n"]).ok().stdout.contains("no work to do");
        folder.run("ninja", &[]).ok();
        assert!(!has_work(), "{name}");
        let later = SystemTime::now() + Duration::from_secs(60);
        fs::File::open(folder.join(name)).unwrap().set_modified(later).unwrap();
        assert!(has_work(), "{name}");
    }
}

#[test]
fn the_example_suite_is_as_expected() {
    let folder = Folder::new();
    folder.run("cp", &["-R", concat!(env!("CARGO_MANIFEST_DIR"), "/models/."), "."]).ok();
    assert!(folder.weave(&["check"]).ok().stdout.ends_with("42 runs: 42 as expected\n"));
}

#[test]
fn the_example_makefile_checks_all_goals_and_rebuilds_after_an_include() {
    let folder = Folder::new();
    folder.run("cp", &["-R", concat!(env!("CARGO_MANIFEST_DIR"), "/models/."), "."]).ok();
    folder.run("make", &["clean"]).ok();
    let verdicts = || {
        let run = folder.run("make", &["-j4", &format!("WEAVE={WEAVE}"), "CC=tcc"]).ok();
        let mut lines: Vec<_> = run
            .stdout
            .lines()
            .filter(|line| line.ends_with(')') && line.contains(" (expected "))
            .map(str::to_owned)
            .collect();
        lines.sort();
        lines
    };
    insta::assert_snapshot!(verdicts().join("\n"));
    age(folder.path());
    assert_eq!(verdicts().len(), 0);
    folder.write("lock/config.h", "#define WORKERS 2\n");
    let rebuilt = verdicts();
    assert!(
        !rebuilt.is_empty() && rebuilt.iter().all(|line| line.starts_with("lock/")),
        "{rebuilt:?}"
    );
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn input_past_a_limit_is_refused_by_name() {
    let doubling = |first: &str, next: fn(usize) -> String| {
        first.to_owned() + &(1..60).map(next).collect::<String>()
    };
    let nested = |open: &str, close: &str| {
        format!("byte x; init {{ {} x {} }}", open.repeat(100_000), close.repeat(100_000))
    };
    for (model, limit) in [
        (" ".repeat(65 << 20), "64 MiB"),
        (nested("{", "}"), "500 levels"),
        (nested("(", ")"), "500 levels"),
        (nested("if :: ", " fi"), "500 levels"),
        (nested("! ", ""), "500 levels"),
        (nested("x[", "]"), "500 levels"),
        (format!("#define F(a) a\n{}", nested("F(", ")")), "limit"),
        ("#include \"model.pml\"\n".into(), "200 levels"),
        (
            doubling("#define M0 x\n", |n| format!("#define M{n} M{0} M{0}\n", n - 1)) + "M59",
            "million tokens",
        ),
        (
            doubling("inline f0() { skip }\n", |n| {
                format!("inline f{n}() {{ f{0}(); f{0}() }}\n", n - 1)
            }) + "init { f59() }",
            "million tokens",
        ),
    ] {
        let messages = Folder::with(&model, "").weave(&["model.pml"]).refused();
        assert!(
            messages.contains(limit) && messages.contains("model.pml:"),
            "{model:.80}: {messages:.500}"
        );
    }
}

#[test]
fn nesting_up_to_the_limit_weaves() {
    let model =
        format!("byte x; init {{ {} x++ {} }}", "if :: x -> ".repeat(499), " fi".repeat(499));
    assert_eq!(
        crate::support::woven(&model, "before : expr() || assign() {# printf(\"in\") #}")
            .matches("printf")
            .count(),
        500
    );
}

#[test]
fn a_shell_completes_commands_and_the_manual_page_has_each() {
    let folder = Folder::new();
    folder.write("weave.bash", folder.weave(&["completions", "bash"]).ok().bytes);
    let script = ". ./weave.bash; COMP_WORDS=(weave lib); COMP_CWORD=1; _weave weave lib weave; echo $COMPREPLY";
    assert_eq!(folder.run("bash", &["-c", script]).ok().stdout, "library\n");
    let page = folder.weave(&["man"]).ok().stdout;
    assert!(
        [".TH weave 1", "WEAVE LIST", r"\-\-depfile", r"\-\-xpath"]
            .iter()
            .all(|part| page.contains(part)),
        "{page}"
    );
}

#[test]
fn the_help_of_each_command_starts_with_its_summary() {
    let folder = Folder::with("", "");
    let help = folder.weave(&["--help"]).ok().stdout;
    let groups = help.lines().take_while(|line| *line != "Arguments:");
    let rows =
        groups.filter_map(|line| line.strip_prefix("  ")).filter(|row| !row.starts_with(' '));
    let commands: Vec<_> = rows.filter_map(|row| row.split_once(' ')).collect();
    assert!(commands.len() > 10, "{help}");
    for (name, summary) in commands {
        let own = folder.weave(&[name, "--help"]).ok().stdout;
        assert_eq!(own.lines().next(), Some(summary.trim()), "{name}");
    }
}
