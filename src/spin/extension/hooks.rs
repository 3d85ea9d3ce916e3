//! The places at which pan calls `runtime.c`.

use crate::spin::patch::Patch;
use crate::spin::verifier::Attempt;

const PROTOTYPES: &str = "    static void weave_prepare(void);
    static void weave_reduce(void);
    static void weave_restore(void);
    static void weave_sample(void);
    static void weave_print_census(void);
    static void *weave_stack(void);
    static void weave_deepen(void);
    static int weave_first_turn(int highest, int lowest);
    static int weave_next_turn(int pid, int lowest);
    static int weave_first_option(int count, int state);
    #define WEAVE_REDUCED(call) ({ int weave_result; weave_reduce(); weave_result = call;         weave_sample(); weave_restore(); weave_result; })
";

const fn patch(old: &'static str, new: &'static str, what: &'static str) -> Patch {
    Patch { file: "pan.c", old, new, what }
}

const PATCHES: [Patch; 10] = [
    patch("\n\tiniglobals(258);", "\n\tweave_prepare(); iniglobals(258);", "its start"),
    // Each function that looks the present state up gets the reduced one.
    patch(
        "\nvoid\nnew_state(void)\n",
        "\n#define h_store(state, size) WEAVE_REDUCED(h_store(state, size))\n\
         #define g_store(state, size, mark) WEAVE_REDUCED(g_store(state, size, mark))\n\
         #define b_store(state, size) WEAVE_REDUCED(b_store(state, size))\n\
         #if defined(BITSTATE) && defined(FULLSTACK)\n\
         #define onstack_now() WEAVE_REDUCED(onstack_now())\n\
         #define onstack_put() WEAVE_REDUCED((onstack_put(), 0))\n\
         #define onstack_zap() WEAVE_REDUCED((onstack_zap(), 0))\n\
         #endif\n\
         void\nnew_state(void)\n",
        "its search",
    ),
    patch(
        "\nvoid\nspin_assert(int a,",
        "\n#undef h_store\n#undef g_store\n#undef b_store\n\
         #if defined(BITSTATE) && defined(FULLSTACK)\n\
         #undef onstack_now\n#undef onstack_put\n#undef onstack_zap\n\
         #endif\n\
         void\nspin_assert(int a,",
        "the end of its search",
    ),
    patch(
        "memcpy((char *)&A_Root, (char *)&now, vsize);",
        "weave_reduce(); memcpy((char *)&A_Root, (char *)&now, vsize); weave_restore();",
        "the start of a cycle",
    ),
    patch(
        "memcmp((char *)&A_Root + delta, \n\t\t\t\t(char *)&now + delta, vsize - delta)",
        "WEAVE_REDUCED(memcmp((char *)&A_Root + delta, (char *)&now + delta, vsize - delta))",
        "the end of a cycle",
    ),
    patch("emalloc((maxdepth+3)*sizeof(Trail));", "weave_stack();", "its stack"),
    patch(
        "\t\tmreached = depth;\n#ifdef VERI",
        "\t\tweave_deepen();\n#ifdef VERI",
        "its greatest depth",
    ),
    patch(
        "if (!done) printf(\"Warning: Search not completed\\n\");",
        "weave_print_census(); if (!done) printf(\"Warning: Search not completed\\n\");",
        "its report",
    ),
    patch(
        "\n\tfor ALL_P {\n",
        "\n#ifdef WEAVE_HUNT\n\
         for (II = weave_first_turn(From, To); II >= To; II = weave_next_turn(II, To)) {\n\
         #else\nfor ALL_P {\n#endif\n",
        "its order of processes",
    ),
    patch("eoi = rand()%ooi;", "eoi = weave_first_option(ooi, tt);", "its order of options"),
];

pub fn installed(mut source: Vec<u8>) -> Attempt<Vec<u8>> {
    for patch in &PATCHES {
        patch.apply(&mut source)?;
    }
    Ok([PROTOTYPES.as_bytes(), &source].concat())
}
