//! Compiles the committed tree-sitter parsers.

fn main() {
    for grammar in ["promela", "aspect"] {
        let folder = format!("grammars/{grammar}/src");
        println!("cargo::rerun-if-changed={folder}/parser.c");
        cc::Build::new()
            .include(&folder)
            .file(format!("{folder}/parser.c"))
            .std("c11")
            .warnings(false)
            .compile(&format!("tree-sitter-{grammar}"));
    }
}
