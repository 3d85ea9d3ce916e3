//! Round trips and the laws of the set operators, on seeded random models and pointcuts.

use std::collections::BTreeSet;

use crate::support::generate::{Generator, accepted_model};
use crate::support::spin::{Search, Verifier};
use crate::support::tally::Tally;
use crate::support::{Folder, check_all, require, seeds};

/// A tree without what tells an inline call from its body.
fn shape(xml: &str) -> String {
    let attributes =
        regex::Regex::new(r#" (id|point|line|column)="[^"]*"|(<call) name="[^"]*""#).unwrap();
    attributes.replace_all(xml, "$2").replace("call", "block")
}

#[test]
fn a_model_comes_out_byte_for_byte_and_survives_xml() {
    check_all(&seeds(150), |&seed| {
        let model = Generator::new(seed, None).model();
        let folder = Folder::with(&model, "");
        // Spin rejects some of these models.
        let woven = folder.weave(&["model.pml", "--no-line-markers", "--allow", "rejected"]).ok();
        require(woven.stdout == model, || format!("seed {seed} changed"))?;
        let tree = folder.weave(&["xml", "model.pml"]).ok().stdout;
        let again = folder.write("tree.xml", &tree).weave(&["xml", "tree.xml"]).ok().stdout;
        require(shape(&tree) == shape(&again), || format!("seed {seed}:\n{tree}\n{again}"))
    });
}

#[test]
fn spin_finds_the_same_states_after_xml() {
    let tally = Tally::default();
    check_all(&seeds(40), |&seed| {
        let (model, original) = accepted_model(seed, &tally);
        let folder = Folder::with(&model, "");
        folder.weave(&["xml", "model.pml", "-o", "tree.xml"]).ok();
        let printed = Verifier::generate(folder.weave(&["tree.xml"]).ok().stdout)?;
        let before = original.search(Search::Safety, &[])?;
        let after = printed.search(Search::Safety, &[])?;
        tally.note(&before.verdict);
        require(before == after, || format!("seed {seed}: {before:?}, then {after:?}"))
    });
    tally.expect(&["pass", "invalid-end"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let aspect = "// é\nafter : assign() {#\n  skip\n  skip // c\n#}\n";
    check_all(&seeds(40), |&seed| {
        let model = Generator::new(seed, None).model();
        let weave = |save: fn(&str) -> String| {
            let folder = Folder::with(save(&model), save(aspect));
            folder.weave(&["xml", "model.pml", "goal.asp"]).ok().stdout
        };
        let clean = weave(str::to_owned);
        let saved = [
            weave(|text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))),
            weave(|text| text.replace('\n', "\r")),
        ];
        require(saved.iter().all(|other| *other == clean), || format!("seed {seed}"))
    });
}

type Set = BTreeSet<u32>;

/// The join points of a tree, each with the join points that it is inside.
struct Reference {
    points: Vec<(u32, Set)>,
    simple: Set,
}

impl Reference {
    fn of(xml: &str) -> Self {
        let document = roxmltree::Document::parse(xml).unwrap();
        let id = |node: roxmltree::Node<'_, '_>| node.attribute("id")?.parse::<u32>().ok();
        let points = || document.descendants().filter(|node| node.has_attribute("point"));
        Self {
            points: points()
                .map(|node| (id(node).unwrap(), node.ancestors().skip(1).filter_map(id).collect()))
                .collect(),
            simple: points()
                .filter(|node| node.attribute("point") == Some("simple"))
                .filter_map(id)
                .collect(),
        }
    }

    fn inside(&self, outer: &Set) -> Set {
        self.points
            .iter()
            .filter(|(_, around)| !around.is_disjoint(outer))
            .map(|(id, _)| *id)
            .collect()
    }

    fn around(&self, inner: &Set) -> Set {
        self.points
            .iter()
            .filter(|(id, _)| inner.contains(id))
            .flat_map(|(_, around)| around.clone())
            .collect()
    }
}

#[test]
fn the_set_operators_keep_their_laws() {
    let tally = Tally::default();
    check_all(&seeds(80), |&seed| {
        let mut generator = Generator::new(seed, None);
        let folder = Folder::with(generator.model(), "");
        let select = |pointcut: String| -> Set {
            let found =
                folder.weave(&["list", "model.pml", "-e", &pointcut, "--json"]).ok().json_lines();
            found.iter().map(|found| found["id"].as_u64().unwrap() as u32).collect()
        };
        let reference = Reference::of(&folder.weave(&["xml", "model.pml"]).ok().stdout);
        let [a, b, c] = [2, 2, 1].map(|depth| generator.pointcut(depth));
        let first = select(a.clone());
        let second = select(b.clone());
        let mut laws = vec![
            (format!("{a} || {b}"), select(format!("{b} || {a}"))),
            (format!("{a} && {b}"), select(format!("{b} && {a}"))),
            (format!("{a} && {a}"), first.clone()),
            (format!("{a} && ({b} || {c})"), select(format!("{a} && {b} || {a} && {c}"))),
            (format!("removeScope({a})"), &first & &reference.simple),
            (format!("allStmnt({a} || {b})"), select(format!("allStmnt({a}) || allStmnt({b})"))),
            (
                format!("{a} contains ({b} || {c})"),
                select(format!("{a} contains {b} || {a} contains {c}")),
            ),
        ];
        // A label reaches bare braces and encloses its own statement, which plain sets cannot say.
        if a.contains("label") || b.contains("label") {
            tally.note("pairs with a label");
        } else {
            tally.note("pairs compared with plain sets");
            laws.extend([
                (format!("{a} || {b}"), &first | &second),
                (format!("{a} && {b}"), &first & &second),
                (format!("{a} && !{b}"), &first - &second),
                (format!("!({a} || {b})"), select(format!("!{a} && !{b}"))),
                (format!("allStmnt({a})"), reference.inside(&first)),
                (format!("{a} contains {b}"), &first & &reference.around(&second)),
            ]);
        }
        for (pointcut, expected) in laws {
            tally.note(if expected.is_empty() { "empty selections" } else { "other selections" });
            require(select(pointcut.clone()) == expected, || format!("seed {seed}: {pointcut}"))?;
        }
        Ok(())
    });
    tally.expect(&["pairs compared with plain sets", "empty selections", "other selections"]);
}
