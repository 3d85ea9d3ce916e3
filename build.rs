//! Compiles the committed tree-sitter parser.

fn main() {
    let folder = "grammars/promela/src";
    println!("cargo::rerun-if-changed={folder}/parser.c");
    cc::Build::new()
        .include(folder)
        .file(format!("{folder}/parser.c"))
        .std("c11")
        .warnings(false)
        .compile("tree-sitter-promela");
}
