use super::{Plan, Purpose, Rewrite, rewritten};
use crate::semantics::{LabelKind, Model, Watch};
use crate::trace::Listing;

const SAFETY: Watch = Watch::Search { claim: None, is_fair: false, cycles: None };

fn model(text: &str) -> Model {
    Listing::read_model(text.as_bytes()).unwrap()
}

/// The cells that are live at the label `here` of the first process.
fn live_here(text: &str) -> String {
    let model = model(text);
    let plan = Plan::of(&model, SAFETY).unwrap();
    let here = plan.flows[0].points.iter().position(|point| !point.labels.is_empty()).unwrap();
    let live = plan.liveness.live[0][here].ones();
    Vec::from_iter(live.map(|cell| plan.cells.list[cell].text())).join(" ")
}

fn rewrites(text: &str, watch: Watch) -> Vec<Rewrite> {
    Plan::of(&model(text), watch).unwrap().rewrites()
}

#[test]
fn a_cell_is_live_only_if_its_value_can_decide_something() {
    for (body, live) in [
        ("x = 1; x == y", "y"),
        ("x = y; z = x; z > 0", "y"),
        ("x = y; x++; printf(\"%d\", x + z)", ""),
        ("a[0] = 1; a[x] > 0", "x a[1]"),
        ("a[x] = y", "x"),
        ("z = (x > 0 && a[y] > 0)", "x y a[0] a[1]"),
        ("z = x / 2 + 1 / y", "y"),
        ("d_step { x = 1; if :: z > 0 -> y = x :: else fi }; y > 0", "y z"),
        ("d_step { do :: x > 0 -> x = y; y = z :: else -> break od }", "x y z"),
        ("{ x = 1; x = 2 } unless { x == y }", "x y"),
    ] {
        let text = format!("init {{ byte x, y, z, a[2]; here: skip; {body} }}");
        assert_eq!(live_here(&text), live, "{body}");
    }
}

#[test]
fn a_global_that_another_process_reads_makes_its_input_live() {
    let writer = "byte g; active proctype P() { byte x; here: skip; g = x; g = 0 }";
    assert_eq!(live_here(writer), "");
    assert_eq!(live_here(&format!("{writer} active proctype Q() {{ g > 0 }}")), "x");
}

#[test]
fn each_rewrite_is_left_out_where_it_is_not_sound() {
    use Rewrite::{Drop, Join, Reset, Symmetry};
    let text =
        "byte g; active [2] proctype P() { byte x, n; do :: g < 9 -> x = g; n++; g = x + 1 od }";
    let cycles = |is_fair| Watch::Search { claim: None, is_fair, cycles: Some(LabelKind::Accept) };
    assert_eq!(rewrites(text, SAFETY), [Reset, Drop, Join, Symmetry]);
    assert_eq!(rewrites(text, cycles(false)), [Reset, Drop, Join]);
    assert_eq!(rewrites(text, cycles(true)), [Reset, Drop]);
    assert_eq!(rewrites(&text.replace("g < 9", "g < _last"), SAFETY), [Reset, Drop]);
}

#[test]
fn the_text_joins_steps_only_for_unfair_searches() {
    let text = "byte g;\nactive [2] proctype P() { byte t, n; t = g; t++; g = t; n++; g > 0 }";
    let body = |purpose| {
        let (text, _) = rewritten(&Listing::of(&model(text), &[]).text, purpose).unwrap();
        let text = String::from_utf8(text).unwrap().replace(" ;;\n", "; ");
        text.split_once("n; ").unwrap().1.to_owned()
    };
    let joined = "atomic { t = g; t++ }; atomic { g = t; _ = 0; t = 0 }; g > 0; }\n";
    assert_eq!(body(Purpose::UnfairSearches), joined);
    let reset = "t = g; t++; { d_step { g = t; t = 0 } }; _ = 0; g > 0; }\n";
    assert_eq!(body(Purpose::EverySearch), reset);
}
