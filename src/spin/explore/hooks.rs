//! Makes pan log its search in lines that are quick to write and to read. [`super::log`] reads them.

use super::Layout;

/// Each text stands once in `pan.c`, and gives way to the other. The last says what it is.
const PATCHES: [(&str, &str, &str); 7] = [
    (
        "cpu_printf(\"%d: Down - %s %saccepting [pids",
        "printf(\"@d %ld\\n\", depth); wv_quiet(\"",
        "its way down",
    ),
    ("cpu_printf(\"%d: Up - %s\\n\"", "wv_quiet(\"\"", "its way up"),
    (
        "cpu_printf(\"%3ld: proc %d exec %d, %d to %d, %s %s %s %saccepting",
        "printf(\"@s %ld %d %d %d %d\\n\", depth, II, ot, tt, t->t_id); wv_quiet(\"",
        "a step",
    ),
    (
        "printf(\"\tNew state %d\\n\", (int) nstates);",
        "wv_dump(); printf(\"\tNew state %d\\n\", (int) nstates);",
        "a new state",
    ),
    (
        "\tif (!a && !noasserts)\n",
        "if (!a) printf(\"@f %ld %d %.500s\\n\", depth, t ? t->t_id : -1, s);\nif (!a && !noasserts)\n",
        "an assertion",
    ),
    // As Spin's simulation does, so that no memory of pan's is overwritten.
    (
        "\t\ta1, a2, a3);\n\treturn x;",
        "a1, a2, a3);\nreturn x >= 0 && x < y ? x : 0;",
        "the check of an index",
    ),
    (
        "\nPrintf(const char *fmt, ...)\n{",
        "\nPrintf(const char *fmt, ...)\n{ va_list wv_list; char wv_text[4096], *wv_at = wv_text;\n\
         va_start(wv_list, fmt); vsnprintf(wv_text, sizeof wv_text, fmt, wv_list); va_end(wv_list);\n\
         while ((wv_at = strpbrk(wv_at, \"\\r\\n\"))) *wv_at = 31;\n\
         printf(\"@p %s\\n\", wv_text);\n",
        "`printf`",
    ),
];

const START: &str = "#define wv_quiet(...)\nvoid wv_dump(void);\n";

/// In the order in which [`Layout::snapshot`] takes them. No line may be very long.
fn dump(layout: &Layout) -> String {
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
        "\nstatic int wv_count;\n\
         static void wv_put(int value) {{ printf(++wv_count % 1000 ? \" %d\" : \"\\n@v %d\", value); }}\n\
         void wv_dump(void) {{ int pid, slot; uchar *z; wv_count = 0; printf(\"@v\");\n{globals}\
         wv_put(now._nr_pr);\n\
         for (pid = 0; pid < now._nr_pr; pid++) {{ P0 *p = (P0 *) pptr(pid);\n\
         wv_put(p->_t); wv_put(p->_p); wv_put(stopstate[p->_t][p->_p]); switch (p->_t) {{ {locals} }} }}\n\
         wv_put(now._nr_qs);\n\
         for (pid = 0; pid < now._nr_qs; pid++) {{ z = qptr(pid);\n\
         wv_put(((Q0 *)z)->_t); wv_put(((Q0 *)z)->Qlen); switch (((Q0 *)z)->_t) {{ {queues} }} }}\n\
         #ifdef HAS_LAST\nwv_put(now._last);\n#endif\n\
         #ifdef HAS_PRIORITY\nfor (pid = 0; pid < now._nr_pr; pid++) wv_put(((P0 *) pptr(pid))->_priority);\n#endif\n\
         printf(\"\\n\"); }}\n"
    )
}

/// The error is what was not found.
pub fn patch(mut source: Vec<u8>, layout: &Layout) -> Result<Vec<u8>, &'static str> {
    for (old, new, what) in PATCHES {
        let [at] = Vec::from_iter(memchr::memmem::find_iter(&source, old))[..] else {
            return Err(what);
        };
        source.splice(at..at + old.len(), new.bytes());
    }
    Ok([START.as_bytes(), &source, dump(layout).as_bytes()].concat())
}

/// A trace claim would join the state, and end the search where it is violated. Its own steps still need these names.
pub fn without_trace(header: &[u8]) -> Vec<u8> {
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
