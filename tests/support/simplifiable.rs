//! The parts of generated models in which a simplification has a chance to be wrong. `concurrent` picks one
//! of the alternatives of each, and explains their notation. `MINE` is a global of one process.

use super::concurrent::{Case, Feature, case_with};

pub const TWINS_GLOBALS: &str = "byte n;\n";

pub const TWINS_STATEMENTS: &str = "n = (n + 1) % 4 | $ = n % 2 | n = $ + n % 2 | assert(n != 3) | \
    assert(n != 2 || i == j) | atomic {\ng == 0;\ng = 1\n} | g = 0 | ga[$] = 1 - ga[$] | $ = ga[#] | \
    printf(\"%d\", _pid) | d!$ | d?$ | assert(n + $ != 3)";

/// Each starts instances of `P1`.
pub const STARTERS: &str = "init { run P1(); run P1() }\n | \
    init { atomic { run P1(); run P1() }; _nr_pr == 1; assert(n != 2) }\n | \
    init { run P1(); n = 1; run P1(); assert(_nr_pr != 3 || n != 2) }\n | \
    proctype Other() { chan mine = [1] of { bit }; mine!1; n = 0 }\ninit { run P1(); run Other(); run P1() }\n | \
    init { byte child; run P1(); n == 1; child = run P1(); assert(child != 3) }\n";

/// Each fails if one state of the globals can be reached.
pub const WATCHERS: &str = "active proctype Watcher() { assert(n != 2 + # || g != #) }\n | \
    active proctype Watcher() { assert(n != 2 || ga[0] != # || ga[1] != #) }\n | \
    active proctype Watcher() { end: timeout; assert(n != 1 + # || h != #) }\n";

/// `shared` is mostly written before it is read, nothing but a print reads `unused`, and `wide` has
/// too many elements to be told apart.
pub const SCRATCH_GLOBALS: &str = "byte own0, own1, own2, shared, unused, wide[130];\nS table[2];\n\
    inline swap(x, y) { byte t; t = x; x = y; y = t }\n\
    inline copy(x, y) { byte t = y; x = t }\n";

pub const SCRATCH_STATEMENTS: &str = "MINE = $ | $ = MINE | MINE = 1 - MINE | assert(MINE != 1 || $ != #) | \
    shared = $;\n$ = shared | atomic {\nshared = $;\nh = shared\n} | $ = shared | \
    unused = (unused + 1) % 3 | unused = a[$ + g] | printf(\"%d\", unused) | \
    swap(i, j) | swap($, g) | copy($, h) | copy(g, $) | \
    wide[$] = 1 | wide[#] = $ | $ = wide[#] | table[$].f = # | table[#].a[$] = g | $ = table[#].f | \
    $ = table[$].a[#] | s.f = $;\n$ = s.a[#] | a[#] = $ | $ = a[$] | $ = (i == 1 && a[j + g] == 1) | \
    d_step {\nshared = $;\nif\n:: g == # -> j = shared\n:: else -> i = j\nfi;\nh = $\n} | \
    d_step {\nshared = 0;\ndo\n:: shared < 2 -> h = i; i = j; shared++\n:: else -> break\nod;\nshared = 0\n} | \
    if\n:: $ = 0\n:: $ = 1\nfi | do\n:: i == 0 -> i = 1\n:: j == 0 -> j = 1\n:: break\nod | assert(g + h + $ != 3)";

/// A case of `concurrent` that may also have identical processes, and variables that hardly matter.
pub fn case(seed: u64) -> Case {
    let more: &[Feature] = match seed / 20 % 5 {
        0 => &[],
        1 => &[Feature::Twins],
        2 => &[Feature::Twins, Feature::Scratch],
        _ => &[Feature::Scratch],
    };
    case_with(seed, more)
}
