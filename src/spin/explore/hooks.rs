//! Makes pan log its search in lines that are quick to write and to read. [`super::log`] reads them.
//! The simulator has the same hooks for prints, assertions and values.

use super::Layout;
use crate::spin::patch::Patch;
use crate::spin::verifier::{Attempt, Verifier};

const PATCHES: [Patch; 8] = [
    Patch {
        file: "pan.c",
        old: "cpu_printf(\"%d: Down - %s %saccepting [pids",
        new: "printf(\"@d %ld\\n\", depth); wv_quiet(\"",
        what: "its way down",
    },
    Patch {
        file: "pan.c",
        old: "cpu_printf(\"%d: Up - %s\\n\"",
        new: "wv_quiet(\"\"",
        what: "its way up",
    },
    // pan may have tried a rendezvous in vain, and has then been deeper than the state that it stores next.
    Patch {
        file: "pan.c",
        old: "goto AllOver;",
        new: "printf(\"@b %ld\\n\", depth); goto AllOver;",
        what: "the end of an `atomic` that blocks",
    },
    Patch {
        file: "pan.c",
        old: "cpu_printf(\"%3ld: proc %d exec %d, %d to %d, %s %s %s %saccepting",
        new: "printf(\"@s %ld %d %d %d %d\\n\", depth, II, ot, tt, t->t_id); wv_quiet(\"",
        what: "a step",
    },
    Patch {
        file: "pan.c",
        old: "printf(\"\tNew state %d\\n\", (int) nstates);",
        new: "wv_dump(); printf(\"\tNew state %d\\n\", (int) nstates);",
        what: "a new state",
    },
    Patch {
        file: "pan.c",
        old: "\tif (!a && !noasserts)\n",
        new: "if (!a && !wv_is_quiet) { wv_failures++; \
              printf(\"\\n@f %ld %d %.500s\\n\", depth, t ? t->t_id : -1, s); }\nif (!a && !noasserts)\n",
        what: "an assertion",
    },
    Patch::HARMLESS_BAD_INDEX,
    Patch {
        file: "pan.c",
        old: "\nPrintf(const char *fmt, ...)\n{",
        new: "\nPrintf(const char *fmt, ...)\n{ va_list wv_list; char wv_text[4096], *wv_at = wv_text;\n\
         va_start(wv_list, fmt); vsnprintf(wv_text, sizeof wv_text, fmt, wv_list); va_end(wv_list);\n\
         while ((wv_at = strpbrk(wv_at, \"\\r\\n\"))) *wv_at = 31;\n\
         if (!wv_is_quiet) printf(\"\\n@p %s\\n\", wv_text);\n",
        what: "`printf`",
    },
];

const START: &str =
    "#define wv_quiet(...)\nvoid wv_dump(void);\nstatic int wv_is_quiet, wv_failures;\n";

/// `wv_collect` gathers the values of a state with `wv_put`. No line that is printed may be very long.
const VALUES: &str = r#"
static int *wv_values, wv_count, wv_room;
static void wv_collect(void);
static void wv_put(int value) {
	if (wv_count == wv_room && !(wv_values = realloc(wv_values, (wv_room += 4096) * sizeof(int))))
		exit(1);
	wv_values[wv_count++] = value;
}
void wv_dump(void) {
	int index;
	wv_collect();
	for (index = 0; index < wv_count; index++)
		printf(index % 1000 ? " %d" : "\n@v %d", wv_values[index]);
	printf("\n");
}
"#;

/// In the order in which [`Layout::snapshot`] takes them.
fn collection(layout: &Layout) -> String {
    let puts = |expressions: &mut dyn Iterator<Item = &String>| {
        String::from_iter(expressions.map(|expression| format!("wv_put({expression});\n")))
    };
    let globals = puts(&mut layout.globals.iter().map(|variable| &variable.expression));
    let locals = String::from_iter(layout.locals.iter().map(|(proctype, variables)| {
        format!(
            "case {proctype}: {} break;\n",
            puts(&mut variables.iter().map(|variable| &variable.expression))
        )
    }));
    let queues = String::from_iter(layout.queues.iter().map(|(kind, fields)| {
        let fields = puts(&mut fields.iter().map(|field| &field.expression));
        format!(
            "case {kind}: for (slot = 0; slot < ((Q0 *)z)->Qlen; slot++) {{ {fields} }} break;\n"
        )
    }));
    format!(
        "static void wv_collect(void) {{ int pid, slot; uchar *z; wv_count = 0;\n{globals}\
         wv_put(now._nr_pr);\n\
         for (pid = 0; pid < now._nr_pr; pid++) {{ P0 *p = (P0 *) pptr(pid);\n\
         wv_put(p->_t); wv_put(p->_p); wv_put(stopstate[p->_t][p->_p]); switch (p->_t) {{ {locals} }} }}\n\
         wv_put(now._nr_qs);\n\
         for (pid = 0; pid < now._nr_qs; pid++) {{ z = qptr(pid);\n\
         wv_put(((Q0 *)z)->_t); wv_put(((Q0 *)z)->Qlen); switch (((Q0 *)z)->_t) {{ {queues} }} }}\n\
         #ifdef HAS_LAST\nwv_put(now._last);\n#endif\n\
         #ifdef HAS_PRIORITY\nfor (pid = 0; pid < now._nr_pr; pid++) wv_put(((P0 *) pptr(pid))->_priority);\n#endif\n\
         }}\n"
    )
}

/// `more` is C that follows all else.
pub fn install(verifier: &Verifier<'_>, layout: &Layout, more: &str) -> Attempt<()> {
    verifier.apply(&PATCHES)?;
    let source = verifier.read("pan.c")?;
    let end = [VALUES, &collection(layout), more].concat();
    verifier.write("pan.c", &[START.as_bytes(), &source, end.as_bytes()].concat())?;
    verifier.write("pan.h", &without_trace(&verifier.read("pan.h")?))
}

/// A trace claim would join the state, and end the search where it is violated. Its own steps still need these names.
fn without_trace(header: &[u8]) -> Vec<u8> {
    let lines = header.split_inclusive(|byte| *byte == b'\n');
    let lines = lines.map(|line| {
        if line.starts_with(b"#define EVENT_TRACE") {
            b"enum { EVENT_TRACE = 1, _tp, _qid };\n"
        } else {
            line
        }
    });
    lines.flatten().copied().collect()
}
