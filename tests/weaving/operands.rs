//! A `$` variable keeps its value wherever the advice puts it, judged by Spin.

use crate::support::spin::{Search, verify};
use crate::support::{Folder, check_all, require, woven};
use fastrand::Rng;

/// The result is `None` where Promela leaves it undefined.
type Operator = (&'static str, fn(i32, i32) -> Option<i32>);

const OPERATORS: [Operator; 16] = [
    ("+", i32::checked_add),
    ("-", i32::checked_sub),
    ("*", i32::checked_mul),
    ("/", i32::checked_div),
    ("%", i32::checked_rem),
    ("<<", |a, b| (a >= 0 && (0..8).contains(&b)).then(|| a << b)),
    (">>", |a, b| (a >= 0 && (0..8).contains(&b)).then(|| a >> b)),
    ("&", |a, b| Some(a & b)),
    ("|", |a, b| Some(a | b)),
    ("^", |a, b| Some(a ^ b)),
    ("<", |a, b| Some((a < b).into())),
    (">=", |a, b| Some((a >= b).into())),
    ("==", |a, b| Some((a == b).into())),
    ("!=", |a, b| Some((a != b).into())),
    ("&&", |a, b| Some((a != 0 && b != 0).into())),
    ("||", |a, b| Some((a != 0 || b != 0).into())),
];

/// A statement with `E` for an expression, its pointcut, and a variable that stands for `E`.
const SOURCES: [(&str, &str, &str); 10] = [
    ("c!E", "send()", "$arg(1)"),
    ("c!E", "send()", "$args"),
    ("c!E; c?eval(E)", "receive()", "$arg(1)"),
    ("take(E)", "call(\"take\")", "$arg(1)"),
    ("take(E)", "call(\"take\")", "$args"),
    ("run P(E)", "run()", "$arg(1)"),
    ("x = E", "assign(\"x\")", "$rhs"),
    ("assert(E)", "assert()", "$cond"),
    ("if :: E fi", "option(expr())", "$guard"),
    ("E", "expr(/a.*/)", "$text"),
];

const COMMENTS: [&str; 4] = ["", " ", "/* why? */", "/* $op; -> */"];
/// What may stand in front of the statement, to no effect.
const PRELUDES: [&str; 5] =
    ["", "// is it?\n", "printf(\"?\"); ", "y = c?[0] + ('?' - 1); ", "y = 0 -> "];

/// An aspect that prints the value of `OTHER OPERATOR VARIABLE`, or of the reverse.
fn aspect(random: &mut Rng, pointcut: &str, variable: &str, context: &str) -> String {
    let prelude = random.choice(PRELUDES).unwrap();
    let with = |operand: &str| context.replace('V', operand);
    let (items, code) = match random.usize(..5) {
        0 => (
            format!("declare {{#\n#define OF(v) {}\n#}}", with("v")),
            format!("y = OF({variable})"),
        ),
        1 => (
            format!("declare {{# inline of_(v) {{ y = {} }} #}}", with("v")),
            format!("of_({variable})"),
        ),
        2 => (format!("param v = \"{variable}\""), format!("y = {}", with("$v"))),
        _ => (String::new(), format!("y = {}", with(variable))),
    };
    let timing = if variable == "$guard" { "after" } else { "before" };
    format!("{items}\n{timing} : {pointcut} {{# {prelude}{code}; printf(\"<%d>\", y) #}}")
}

/// A model, an aspect, and the value that they must print.
fn example(random: &mut Rng) -> Option<(String, String, i32)> {
    let (statement, pointcut, variable) = random.choice(SOURCES)?;
    let (a, b, other) = (random.i32(1..9), random.i32(1..5), random.i32(1..13));
    let ((inner, apply_inner), (outer, apply_outer)) =
        (random.choice(OPERATORS)?, random.choice(OPERATORS)?);
    // As a guard, it must not block.
    let value = apply_inner(a, b).filter(|value| *value != 0)?;
    let comment = random.choice(COMMENTS)?;
    let (context, expected) = match random.usize(..7) {
        0..3 => (format!("V {comment}{outer} {other}"), apply_outer(value, other)?),
        3..6 => (format!("{other} {outer} {comment} V"), apply_outer(other, value)?),
        _ => (format!("~\\\n{comment}V"), !value),
    };
    let model = format!(
        "chan c = [1] of {{ int }}; int a = {a}, b = {b}, x, y;\ninline take(v) {{ x = 0 }}\n\
         proctype P(int v) {{ x = 0 }}\ninit {{ {} }}",
        statement.replace('E', &format!("a {inner} b"))
    );
    let pointcut = format!("{pointcut} && allStmnt(init())");
    Some((model, aspect(random, &pointcut, variable, &context), expected))
}

#[test]
fn a_variable_has_the_value_of_its_expression_beside_any_operator() {
    check_all(&crate::support::seeds(400), |&seed| {
        let mut random = Rng::with_seed(seed);
        let (model, aspect, expected) =
            std::iter::repeat_with(|| example(&mut random)).flatten().next().unwrap();
        let folder = Folder::with(&model, &aspect);
        let weave = folder.weave(&["model.pml", "goal.asp", "-o", "out.pml"]);
        let printed = folder.run("spin", &["-T", "out.pml"]).stdout;
        require(printed.contains(&format!("<{expected}>")), || {
            format!("seed {seed}: not {expected}\n{model}\n{aspect}\n{}{printed}", weave.stderr)
        })
    });
}

const RECEIVER: &str = "chan c = [2] of { byte }; byte x = 2, t[3];\ninit { c!1; c!2; c?1; c?eval(x); assert(x == 2) }";

#[test]
fn an_eval_stays_only_as_a_whole_field() {
    let advice = [
        "assert(c?[$arg(1)])",
        "assert(c?[eval($arg(1))])",
        "assert(c?[$args] && $arg(1) / 2 == 1)",
        "c!7; c??t[$arg(1)]; assert(t[2] == 2); c?7; c!$arg(1)",
        "c ? /* ; */ <\n$arg(1)>",
        "x = 1; assert(!HEAD($arg(1))); x = 2",
    ];
    check_all(&advice, |code| {
        let aspect = format!(
            "declare {{#\n#define HEAD(m) c?[m]\n#}}\nbefore : receive() && get(\"x\") {{# {code} #}}"
        );
        let verdict = verify(&woven(RECEIVER, &aspect), Search::Safety).verdict;
        require(verdict == "pass", || format!("{code}: {verdict}"))
    });
}

#[test]
fn a_repeated_call_gets_its_arguments_as_they_are_written() {
    let model =
        "byte x, a = 2;\ninline double(v) { x = v * 2 }\ninit { double(a + 1); assert(x == 4) }";
    let aspect = "around : call() {# double($args) #}";
    assert_eq!(verify(&woven(model, aspect), Search::Safety).verdict, "pass");
}

#[test]
fn a_guard_keeps_its_advice_where_it_is_a_statement() {
    let model = "chan c = [1] of { bit }; bit seen;\ninit { if :: c!1 fi; assert(seen) }";
    let aspect = "declare {#\n#define FIRST(s) s\n#}\n\
        around : option() {# :: /* why? */ FIRST($guard) #}\nafter : send() {# seen = 1 #}";
    assert_eq!(verify(&woven(model, aspect), Search::Safety).verdict, "pass");
}
