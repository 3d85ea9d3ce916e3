//! Models of the corpus with one wrong token each: `weave` and `spin -a` take the same ones.

use std::fs;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::models::{Model, in_manifest};
use crate::support::tally::Tally;
use crate::support::{Folder, check_all, require, run_in, seeds};

/// Spin takes seconds for a model that is larger with its macros replaced.
const MOST_BYTES: usize = 40_000;
const VOCABULARY: &str = "; -> :: , . : ( ) [ ] { } = == != < <= ! !! ? ?? && || + - * / ++ @ .. 0 1 255 _ _pid \
    if fi do od else break goto skip atomic d_step unless run init active proctype inline typedef never ltl \
    bit byte int unsigned mtype chan hidden of for select in len empty nfull eval timeout assert printf xr";

/// Comments are matched too, so that no token is taken from inside one.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s-u)/\*.*?\*/|//[^\n]*|"[^"\n]*"|\w+|->|::|\+\+|--|&&|\|\||[=!<>]=|\S"#)
        .unwrap()
});

struct Original {
    model: Model,
    text: Vec<u8>,
    tokens: Vec<Range<usize>>,
}

fn originals() -> Vec<Original> {
    let mut originals = Vec::new();
    for model in in_manifest().into_iter().filter(|model| model.is_accepted) {
        let preprocessed =
            run_in(model.folder(), "gcc", ["-std=gnu99", "-E", "-P", "-xc", model.name()]);
        let text = fs::read(&model.path).unwrap();
        let is_code =
            |found: &regex::bytes::Match<'_>| !matches!(found.as_bytes(), [b'/', b'*' | b'/', ..]);
        let tokens = TOKEN.find_iter(&text).filter(is_code).map(|found| found.range()).collect();
        if preprocessed.bytes.len() <= MOST_BYTES {
            originals.push(Original { model, text, tokens });
        }
    }
    originals
}

/// The text with one token left out, doubled, or replaced by one of the model or of the language. It comes
/// with its changed line.
fn mutant(
    Original { text, tokens, .. }: &Original,
    random: &mut fastrand::Rng,
) -> (Vec<u8>, String) {
    let token = random.choice(tokens).unwrap().clone();
    let new = match random.u8(..5) {
        0 => Vec::new(),
        1 => [&text[token.clone()], b" ", &text[token.clone()]].concat(),
        2 => random.choice(Vec::from_iter(VOCABULARY.split_whitespace())).unwrap().into(),
        3 => text[random.choice(tokens).unwrap().clone()].to_vec(),
        // A name for a name seldom breaks the syntax, and so tests the rules beyond it.
        _ => {
            let is_alike = |other: &&Range<usize>| {
                text[other.start].is_ascii_alphabetic() == text[token.start].is_ascii_alphabetic()
            };
            text[random.choice(Vec::from_iter(tokens.iter().filter(is_alike))).unwrap().clone()]
                .to_vec()
        }
    };
    let changed = [&text[..token.start], b" ", &new, b" ", &text[token.end..]].concat();
    let number = text[..token.start].split(|byte| *byte == b'\n').count();
    let line = changed.split(|byte| *byte == b'\n').nth(number - 1).unwrap_or_default();
    let shown = format!("line {number}: {}", String::from_utf8_lossy(line).trim());
    (changed, shown)
}

#[test]
fn weave_and_spin_take_the_same_mutants() {
    let originals = originals();
    let tally = Tally::default();
    check_all(&seeds(1000), |&seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = random.choice(&originals).unwrap();
        let (text, line) = mutant(original, &mut random);
        let folder = Folder::new();
        folder.write("mutant.pml", text);
        let includes = format!("-I{}", original.model.folder().display());
        let spin =
            folder.run("timeout", &["10", "spin", &format!("-E{includes}"), "-a", "mutant.pml"]);
        let weave =
            folder.weave(&["mutant.pml", &includes, "-o", "out.pml", "--message-format", "short"]);
        let story = || {
            let said = spin
                .stdout
                .lines()
                .chain(spin.stderr.lines())
                .filter(|line| !line.starts_with("ltl "));
            let said = Vec::from_iter(said.take(2)).join(" ");
            let own = weave.stderr.lines().next().unwrap_or_default();
            format!(
                "seed {seed}, {}, {line:.120}\n  Spin: {said:.160}\n  weave: {own}",
                original.model.name()
            )
        };
        require(matches!(weave.status, Some(0 | 2)), story)?;
        let builds = || folder.run("gcc", &["-w", "-o", "pan", "pan.c"]).status == Some(0);
        tally.note(match (spin.status, weave.status) {
            (Some(124), _) => "too slow for Spin",
            (Some(0), Some(0)) => "both take",
            (Some(0), _) if builds() => return Err(story()),
            (Some(0), _) => "only Spin takes, and pan does not build",
            (_, Some(2)) => "both reject",
            _ if spin.stdout.contains("no runable process") => "only weave takes, as a fragment",
            _ => {
                println!("{}", story());
                "only weave takes"
            }
        });
        Ok(())
    });
    tally.expect(&["both take", "both reject"]);
    let agreed = tally.count("both take") + tally.count("both reject");
    assert!(tally.count("only weave takes") * 100 <= agreed, "{tally}");
}
