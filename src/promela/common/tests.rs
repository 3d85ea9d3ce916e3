//! The grammar alone must give the same trees and the same errors.

use std::path::Path;

use crate::promela::parse::{Input, parse_with};
use crate::promela::preprocess::Options;
use crate::promela::{Shape, Store, read_stream};
use crate::source::{NoFiles, Span};

const SAMPLES: [&str; 5] = [
    "a = b + 1 - c - 2 * ( d | e & ~ f ) ; t . x [ a ] . y ++ ; a < b == ! c || d && e ^ 1 << 2",
    "L : M : if :: a -> goto L ; ; :: else -> skip fi ; do :: { break } :: timeout ; od",
    "c ! 1 , a ; c !! a ( b , 2 ) ; c ? a , _ , eval ( b ) ( 1 ) ; c ?? [ 1 ( a ) ] && len ( c ) > 0",
    "atomic { f ( a ) ; d_step { a = ( b -> c : - 1 ) } } ; assert ( a ) ; printf ( \"\" , a )",
    "for ( a : 1 .. 2 ) ; { a -- } ; { a } unless { P : x } ; a = ( b -> P [ 0 ] : x : 2 ) ; byte n",
];

/// Tells whether the text is free of errors.
fn compare(store: &Store, text: Span) -> bool {
    let read = read_stream(store, &NoFiles, &Options::default(), text, &[], Shape::Units);
    let Ok((_, stream)) = read else { return false };
    let meaning = |name| stream.vocabulary.get(name, u32::MAX).cloned();
    let input = Input { store, lexemes: &stream.lexemes, meaning: &meaning };
    let [(quick, errors), (plain, expected)] =
        [true, false].map(|reads_common| parse_with(&input, Shape::Units, reads_common));
    let shown = store.sources.string(text);
    assert_eq!(format!("{errors:?}"), format!("{expected:?}"), "{shown}");
    assert_eq!(format!("{:?}", quick.nodes), format!("{:?}", plain.nodes), "{shown}");
    errors.is_empty()
}

#[test]
fn statements_with_random_changes_are_read_as_the_grammar_reads_them() {
    let all_words = Vec::from_iter(SAMPLES.iter().flat_map(|sample| sample.split(' ')));
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for round in 0..4000 {
        let mut words = Vec::from_iter(SAMPLES[round % SAMPLES.len()].split(' '));
        for _ in 0..random.usize(0..3) {
            let at = random.usize(..words.len());
            let new = random.choice(&all_words).copied().filter(|_| random.u8(..4) > 0);
            words.splice(at..at + random.usize(0..2), new);
        }
        let body = words.join(" ");
        let text = format!("inline f(v) {{ v++ }} proctype P() {{ skip }} init {{ skip; {body} }}");
        let store = Store::default();
        let file = store.sources.add(Path::new("m.pml"), text.into());
        valid += usize::from(compare(&store, file.content()));
    }
    assert!(valid > 1500, "only {valid} were valid");
}

#[cfg(feature = "corpus")]
#[test]
fn the_corpus_is_read_as_the_grammar_reads_it() {
    let corpus =
        Path::new(&std::env::var_os("WEAVE_SHARED").expect("set WEAVE_SHARED")).join("corpus");
    let manifest = std::fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let accepted = Vec::from_iter(manifest.lines().filter_map(|row| row.split_once("\taccepts\t")));
    assert!(!accepted.is_empty());
    for (name, _) in accepted {
        let mut preprocessor = std::process::Command::new("gcc");
        let text = preprocessor.args(["-std=gnu99", "-E", "-P", "-xc"]).arg(corpus.join(name));
        let store = Store::default();
        let file = store.sources.add(Path::new(name), text.output().unwrap().stdout);
        assert!(compare(&store, file.content()), "{name}");
    }
}
