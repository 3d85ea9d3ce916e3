//! The preprocessor beside `gcc -E`, in tokens and in line breaks.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{Options, Token, preprocess};
use crate::disk::Disk;
use crate::promela::{Store, lexeme};

/// Spin's tokens of a text, a line at a time.
fn lines(path: &Path, text: Vec<u8>) -> Option<Vec<Vec<String>>> {
    let store = Store::default();
    let mut tokens = Vec::new();
    let text = store.sources.add(path, text).content();
    let mut sink = |more: &[Token]| {
        tokens.extend_from_slice(more);
        Ok(())
    };
    preprocess(&store, &Disk::default(), &Options::default(), &[], text, &mut sink).ok()?;
    let lexemes = lexeme::lex(&store, &tokens).ok()?;
    let words = |line: &[lexeme::Lexeme]| {
        line.iter().map(|lexeme| store.symbols.text(lexeme.symbol).into()).collect()
    };
    Some(lexemes.chunk_by(|_, next| !next.starts_line).map(words).collect())
}

/// Tells whether GCC took the file at all.
fn agrees_with_gcc(path: &Path) -> bool {
    let gcc = Command::new("gcc")
        .args(["-std=gnu99", "-E", "-x", "c"])
        .arg(path)
        .output()
        .expect("gcc is needed");
    let own = lines(path, fs::read(path).unwrap());
    let context = || {
        format!("{}\n{:.2000}", path.display(), String::from_utf8_lossy(&fs::read(path).unwrap()))
    };
    if !gcc.status.success() {
        assert!(own.is_none(), "only GCC refuses {}", context());
        return false;
    }
    let own = own.unwrap_or_else(|| panic!("only GCC takes {}", context()));
    // This comparison uses none of the code under test on GCC's side.
    let squeeze = |text: &str| text.replace([' ', '\t'], "");
    let printed = String::from_utf8_lossy(&gcc.stdout).into_owned();
    let expected: Vec<String> = printed
        .lines()
        .filter(|line| !line.starts_with("# "))
        .map(squeeze)
        .filter(|line| !line.is_empty())
        .collect();
    let found = own.iter().map(|line| squeeze(&line.concat())).collect::<Vec<_>>().join("\n");
    assert_eq!(found.lines().collect::<Vec<_>>(), expected, "{}", context());
    // This one also sees the blanks that part tokens.
    assert_eq!(Some(own), lines(path, gcc.stdout), "{}", context());
    true
}

fn text_agrees(text: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.pml");
    fs::write(&path, text).unwrap();
    fs::write(folder.path().join("part.h"), "#pragma once\nincluded __LINE__").unwrap();
    agrees_with_gcc(&path)
}

#[test]
fn awkward_texts_agree_with_gcc() {
    for text in [
        "a /* one\ntwo */ b\nc \\\n d\ne\\\nf +\\\n+ g // h \\\n i\nj",
        "a\r\nb\rc \\ \r\n d",
        "#define F(x, y) x y\nbefore F(1,\n2) after F\n(3, 4)\nF\nend",
        "#define N 3\nfor (i : 1..N) for (i : N..N) 1e+N",
        "#define M -\n#define E\n#define NOT !\n-M M- -E- c!NOT x :E: 1 E.E.",
        "#define A A B\n#define B A B\nA B\n#define F(x) F(x) x\nF(F(A))",
        "#define G F\n#define F(x) [x]\nG(1) G\n(2) G + F(G)(3)",
        "#define CAT(a, b) a##b\n#define X 1\nCAT(a, X) CAT(, X) CAT(X, ) CAT(,) CAT(-, >) CAT(1, 2)",
        "#define S(x) #x\n#define T(x) S(x)\n#define N 4\nS( a  \"b\\n\" 'c' ) S(N) T(N) S()",
        "#define P(f, ...) printf(f, ##__VA_ARGS__)\n#define Q(rest...) (rest)\nP(\"a\") P(\"b\", 1, 2) Q(1, 2) Q()",
        "#define O(a, ...) a __VA_OPT__(, __VA_ARGS__ ;)\nO(1) O(1, 2)",
        "#if 1 ? 0 : 1/0\na\n#elif -1 < 0u\nb\n#elif 'a' == 97 && 0x10 >> 2 == 04\nc\n#else\nd\n#endif",
        "#define D defined(X)\n#define X\n#if D && !defined Y\nyes\n#endif\n#undef X\nX",
        "#if 0\ndon't\n#bogus\n#if 1\n#else\n#endif\n/*\n#endif\n*/\n#else\nkept\n#endif",
        "#define F(a) a\nF(1\n#ifdef X\n2\n#else\n3\n#endif\n) 4",
        "#define NAME \"part.h\"\n#include NAME\n#include \"part.h\"\n__LINE__ linux unix\n#line 40 \"x\"\n__LINE__ __FILE__ __COUNTER__ __COUNTER__",
        "\u{feff} # define X 1 /* a\nb */ 2\nX\n#\nc_code {\n\\#include <x.h>\n int   y; }",
    ] {
        assert!(text_agrees(text), "GCC refuses {text}");
    }
}

#[test]
fn random_macros_agree_with_gcc() {
    const WORDS: [&str; 22] = [
        "A", "B", "F", "G", "F(", "G(", "x", "y", "(", ")", ")", ",", "-", "+", "!", ":", "1", " ",
        " ", "x##y", "/* */", "\\\n",
    ];
    let mut accepted = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut soup = |most: usize| {
            (0..random.usize(..most))
                .map(|_| WORDS[random.usize(..WORDS.len())])
                .collect::<String>()
        };
        let macros = ["A ", "B ", "F(x) ", "G(x, y) "]
            .map(|head| format!("#define {head}{}\n", soup(6)))
            .concat();
        let a = soup(5);
        let b = soup(4);
        let c = soup(4);
        accepted += usize::from(text_agrees(&format!("{macros}{a} A\nF({b}\n) G(B,{c})-\nB end")));
    }
    assert!(accepted > 50, "only {accepted} texts were valid");
}

#[cfg(feature = "corpus")]
#[test]
fn the_corpus_agrees_with_gcc() {
    let corpus =
        Path::new(&std::env::var_os("WEAVE_SHARED").expect("set WEAVE_SHARED")).join("corpus");
    let manifest = fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    for row in manifest.lines().skip(1) {
        let cells: Vec<&str> = row.split('\t').collect();
        assert!(agrees_with_gcc(&corpus.join(cells[0])) || cells[1] == "rejects", "{row}");
    }
}
