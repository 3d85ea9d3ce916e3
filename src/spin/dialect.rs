//! The flags that make a new C compiler take what Spin writes.
//!
//! GCC 14 and Clang 16 made errors of what had been warnings, and GCC 15 reads C23 unless it is told
//! otherwise. A model gets only the flags that it may need, so that the commands that repeat its search
//! stay short.

use memchr::memmem;

/// These are keywords only from C23 on, and are free as names in Promela.
const NEW_KEYWORDS: [&str; 7] = [
    "alignas",
    "alignof",
    "constexpr",
    "nullptr",
    "static_assert",
    "thread_local",
    "typeof_unqual",
];
const EMBEDDING: [&str; 5] = ["c_code", "c_decl", "c_expr", "c_state", "c_track"];

const BEFORE_C23: &str = "-std=gnu11";
const UNDECLARED_CALLS: &str = "-Wno-implicit-function-declaration";
const LOOSE_TYPES: [&str; 4] = [
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-mismatch",
];

/// A flag does no harm where it is not needed, so a word also counts inside a name or a string.
pub fn flags(listing: &[u8]) -> Vec<String> {
    let has = |word: &str| memmem::find(listing, word.as_bytes()).is_some();
    let has_c = EMBEDDING.into_iter().any(has);
    let mut flags = Vec::new();
    if has_c || NEW_KEYWORDS.into_iter().any(has) {
        flags.push(BEFORE_C23);
    }
    // pan calls its function `enabled` before it declares it.
    if has_c || has("enabled") {
        flags.push(UNDECLARED_CALLS);
    }
    if has_c {
        flags.extend(LOOSE_TYPES);
    }
    flags.into_iter().map(String::from).collect()
}
