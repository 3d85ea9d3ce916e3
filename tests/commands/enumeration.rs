//! On random small class models, the enumerator finds what brute force does.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::{Folder, check_all, require};
use fastrand::Rng;
use serde_json::Value;

const MOST_LABELLED: f64 = 5_000.0;

struct Attr {
    class: usize,
    values: Vec<i64>,
}

struct Link {
    class: usize,
    partner: usize,
    least: u32,
    most: u32,
    inverse: Option<usize>,
}

struct Model {
    counts: Vec<usize>,
    attrs: Vec<Attr>,
    links: Vec<Link>,
    invariants: Vec<Expr>,
}

/// For each attribute and each link, its value for each object. Partners are bits.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Graph {
    attrs: Vec<Vec<i64>>,
    links: Vec<Vec<u32>>,
}

/// Its text, and its value on a graph with objects for its bound names.
struct Expr(String, Box<Meaning>);
type Meaning = dyn Fn(&Graph, &[usize]) -> i64;

type Operator = (&'static str, fn(i64, i64) -> i64);
const ARITHMETIC: [Operator; 5] = [
    ("+", |a, b| a + b),
    ("-", |a, b| a - b),
    ("*", |a, b| a * b),
    ("&", |a, b| a & b),
    ("^", |a, b| a ^ b),
];
const COMPARISONS: [Operator; 4] = [
    ("<", |a, b| (a < b).into()),
    (">=", |a, b| (a >= b).into()),
    ("==", |a, b| (a == b).into()),
    ("!=", |a, b| (a != b).into()),
];
const CONNECTIVES: [Operator; 3] = [
    ("&&", |a, b| (a != 0 && b != 0).into()),
    ("||", |a, b| (a != 0 || b != 0).into()),
    ("=>", |a, b| (a == 0 || b != 0).into()),
];

fn expr(text: String, meaning: impl Fn(&Graph, &[usize]) -> i64 + 'static) -> Expr {
    Expr(text, Box::new(meaning))
}

fn binary(
    (mark, apply): Operator,
    Expr(left_text, left): Expr,
    Expr(right_text, right): Expr,
) -> Expr {
    expr(format!("({left_text} {mark} {right_text})"), move |graph, bound| {
        apply(left(graph, bound), right(graph, bound))
    })
}

/// Each way to take one from each list.
fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |starts, list| {
        starts
            .iter()
            .flat_map(|start| {
                list.iter().map(|item| [&start[..], std::slice::from_ref(item)].concat())
            })
            .collect()
    })
}

impl Model {
    fn random(random: &mut Rng) -> Self {
        let counts = Vec::from_iter(
            (0..random.usize(1..=3)).map(|_| random.choice([0, 1, 2, 2, 3, 3, 4]).unwrap()),
        );
        let attr = |_| Attr {
            class: random.usize(..counts.len()),
            values: random.choice([&[0, 1][..], &[-1, 2], &[1, 2, 3]]).unwrap().to_vec(),
        };
        let (attrs, mut links) = (Vec::from_iter((0..3).map(attr)), Vec::new());
        for _ in 0..random.usize(0..=3) {
            let (class, partner, index, kind) = (
                random.usize(..counts.len()),
                random.usize(..counts.len()),
                links.len(),
                random.usize(..3),
            );
            let mut link = |class, partner, inverse| {
                let least = random.choice([0, 0, 0, 1]).unwrap();
                links.push(Link {
                    class,
                    partner,
                    least,
                    most: least + random.choice([0, 1, 1, 2, 9, 9]).unwrap(),
                    inverse,
                });
            };
            match kind {
                0 => link(class, partner, None),
                1 => link(class, class, Some(index)),
                _ => [(class, partner, index + 1), (partner, class, index)]
                    .into_iter()
                    .for_each(|(from, to, back)| link(from, to, Some(back))),
            }
        }
        let mut model = Self { counts, attrs, links, invariants: Vec::new() };
        model.attrs.truncate(random.usize(0..=3));
        model.invariants =
            (0..random.usize(0..=2)).map(|_| model.quantified(random, &[], 3)).collect();
        model
    }

    /// A link of a bound name. `scope` has the class of each.
    fn some_link(&self, random: &mut Rng, scope: &[usize]) -> Option<(usize, usize)> {
        let all =
            (0..scope.len()).flat_map(|name| (0..self.links.len()).map(move |link| (name, link)));
        random.choice(Vec::from_iter(
            all.filter(|(name, link)| self.links[*link].class == scope[*name]),
        ))
    }

    fn quantified(&self, random: &mut Rng, scope: &[usize], depth: u32) -> Expr {
        let (is_all, over) =
            (random.usize(..3) > 0, self.some_link(random, scope).filter(|_| random.bool()));
        let class =
            over.map_or(random.usize(..self.counts.len()), |(_, link)| self.links[link].partner);
        let set = over.map_or(format!("C{class}"), |(name, link)| format!("x{name}.l{link}"));
        let (Expr(text, body), count) =
            (self.condition(random, &[scope, &[class]].concat(), depth - 1), self.counts[class]);
        expr(
            format!("({} x{} in {set} : {text})", if is_all { "all" } else { "some" }, scope.len()),
            move |graph, bound| {
                let members = (0..count).filter(|object| {
                    over.is_none_or(|(name, link)| {
                        graph.links[link][bound[name]] >> object & 1 == 1
                    })
                });
                let mut truths =
                    members.map(|object| body(graph, &[bound, &[object]].concat()) != 0);
                (if is_all { truths.all(|holds| holds) } else { truths.any(|holds| holds) }).into()
            },
        )
    }

    fn condition(&self, random: &mut Rng, scope: &[usize], depth: u32) -> Expr {
        let (first, last, link) =
            (random.usize(..scope.len()), scope.len() - 1, self.some_link(random, scope));
        match (random.usize(if depth == 0 { 4 } else { 0 }..9), link) {
            (0 | 1, _) => self.quantified(random, scope, depth),
            (2 | 3, _) => binary(
                random.choice(CONNECTIVES).unwrap(),
                self.condition(random, scope, depth - 1),
                self.condition(random, scope, depth - 1),
            ),
            (4, _) if scope[first] == scope[last] => {
                expr(format!("(x{first} == x{last})"), move |_, bound| {
                    (bound[first] == bound[last]).into()
                })
            }
            (5 | 6, Some((name, link))) if self.links[link].partner == scope[last] => {
                expr(format!("!(x{last} in x{name}.l{link})"), move |graph, bound| {
                    (graph.links[link][bound[name]] >> bound[last] & 1 == 0).into()
                })
            }
            _ => binary(
                random.choice(COMPARISONS).unwrap(),
                self.number(random, scope, 1),
                self.number(random, scope, 1),
            ),
        }
    }

    fn number(&self, random: &mut Rng, scope: &[usize], depth: u32) -> Expr {
        let (name, constant) = (random.usize(..scope.len()), random.i64(0..3));
        let attr = random.choice(Vec::from_iter(
            (0..self.attrs.len()).filter(|attr| self.attrs[*attr].class == scope[name]),
        ));
        match (random.usize(if depth == 0 { 2 } else { 0 }..8), attr, self.some_link(random, scope))
        {
            (0, ..) => binary(
                random.choice(ARITHMETIC).unwrap(),
                self.number(random, scope, 0),
                self.number(random, scope, 0),
            ),
            (1, ..) => {
                let [Expr(first, test), Expr(second, then), Expr(third, otherwise)] =
                    [(); 3].map(|()| self.number(random, scope, 0));
                expr(format!("(if {first} then {second} else {third})"), move |graph, bound| {
                    if test(graph, bound) != 0 {
                        then(graph, bound)
                    } else {
                        otherwise(graph, bound)
                    }
                })
            }
            (2..5, Some(attr), _) => {
                expr(format!("x{name}.a{attr}"), move |graph, bound| graph.attrs[attr][bound[name]])
            }
            (..7, _, Some((name, link))) => {
                expr(format!("size(x{name}.l{link})"), move |graph, bound| {
                    graph.links[link][bound[name]].count_ones().into()
                })
            }
            _ => expr(constant.to_string(), move |_, _| constant),
        }
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for (class, count) in self.counts.iter().enumerate() {
            text += &format!("class C{class}[{count}] {{\n");
            for (index, Attr { values, .. }) in
                self.attrs.iter().enumerate().filter(|(_, attr)| attr.class == class)
            {
                text += &format!(
                    "  attr a{index} : {}\n",
                    format!("{values:?}").replace('[', "{").replace(']', "}")
                );
            }
            for (index, Link { partner, least, most, inverse, .. }) in
                self.links.iter().enumerate().filter(|(_, link)| link.class == class)
            {
                text += &format!(
                    "  link l{index} : C{partner}[{least}..{most}]{}\n",
                    inverse.map(|back| format!(" inverse l{back}")).unwrap_or_default()
                );
            }
            text += "}\n";
        }
        text + &String::from_iter(
            self.invariants.iter().map(|Expr(text, _)| format!("invariant {text}\n")),
        )
    }

    /// Whether a link is only its inverse turned around.
    fn is_mirror(&self, link: usize) -> bool {
        self.links[link].inverse.is_some_and(|back| back < link)
    }

    fn size(&self) -> f64 {
        let attrs = self
            .attrs
            .iter()
            .map(|attr| (attr.values.len() as f64).powi(self.counts[attr.class] as i32));
        let links = self.links.iter().enumerate().filter(|(index, _)| !self.is_mirror(*index));
        attrs
            .chain(links.map(|(_, link)| {
                2f64.powi((self.counts[link.class] * self.counts[link.partner]) as i32)
            }))
            .product()
    }

    fn turned(&self, link: usize, sets: &[u32]) -> Vec<u32> {
        (0..self.counts[self.links[link].partner])
            .map(|to| (0..).zip(sets).map(|(from, set)| (set >> to & 1) << from).sum())
            .collect()
    }

    fn brute_force(&self) -> BTreeSet<Graph> {
        let columns = |count, values: Vec<_>| product(std::iter::repeat_n(values, count));
        let attrs = product(
            self.attrs.iter().map(|attr| columns(self.counts[attr.class], attr.values.clone())),
        );
        let choices = |(index, link): (usize, &Link)| {
            product(std::iter::repeat_n(
                Vec::from_iter(0..1u32 << self.counts[link.partner]),
                if self.is_mirror(index) { 0 } else { self.counts[link.class] },
            ))
        };
        let mut links = product(self.links.iter().enumerate().map(choices));
        links.retain_mut(|sets| {
            (0..sets.len())
                .filter(|index| self.is_mirror(*index))
                .for_each(|index| sets[index] = self.turned(index - 1, &sets[index - 1]));
            self.links.iter().enumerate().all(|(index, link)| {
                sets[index].iter().all(|set| (link.least..=link.most).contains(&set.count_ones()))
                    && link
                        .inverse
                        .is_none_or(|back| sets[back] == self.turned(index, &sets[index]))
            })
        });
        let graphs = attrs.iter().flat_map(|attrs| {
            links.iter().map(|links| Graph { attrs: attrs.clone(), links: links.clone() })
        });
        graphs
            .filter(|graph| self.invariants.iter().all(|Expr(_, value)| value(graph, &[]) != 0))
            .collect()
    }

    /// Each has, for each class, the old number of each object.
    fn renumberings(&self) -> Vec<Vec<Vec<usize>>> {
        let orders = |&count: &usize| {
            let all = product(std::iter::repeat_n(Vec::from_iter(0..count), count));
            Vec::from_iter(
                all.into_iter().filter(|order| BTreeSet::from_iter(order).len() == count),
            )
        };
        product(self.counts.iter().map(orders))
    }

    fn renumbered(&self, graph: &Graph, orders: &[Vec<usize>]) -> Graph {
        let set = |link: &Link, old: u32| {
            (0..).zip(&orders[link.partner]).map(|(new, was)| (old >> was & 1) << new).sum()
        };
        Graph {
            attrs: self
                .attrs
                .iter()
                .zip(&graph.attrs)
                .map(|(attr, values)| orders[attr.class].iter().map(|was| values[*was]).collect())
                .collect(),
            links: self
                .links
                .iter()
                .zip(&graph.links)
                .map(|(link, sets)| {
                    orders[link.class].iter().map(|was| set(link, sets[*was])).collect()
                })
                .collect(),
        }
    }

    fn read(&self, line: &str) -> Graph {
        let case: Value = serde_json::from_str(line).unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();
        let values = |(index, attr): (usize, &Attr)| {
            list(&case["attrs"][format!("C{}.a{index}", attr.class)])
                .iter()
                .map(|value| value.as_i64().unwrap())
                .collect()
        };
        let set =
            |ids: &Value| list(ids).iter().map(|id| 1 << (id.as_u64().unwrap() - 1)).sum::<u32>();
        let sets = |(index, link): (usize, &Link)| {
            list(&case["links"][format!("C{}.l{index}", link.class)]).iter().map(set).collect()
        };
        Graph {
            attrs: self.attrs.iter().enumerate().map(values).collect(),
            links: self.links.iter().enumerate().map(sets).collect(),
        }
    }
}

#[test]
fn the_enumerator_agrees_with_brute_force() {
    let [empty, symmetric] = [const { AtomicUsize::new(0) }; 2];
    let seeds = crate::support::seeds(300);
    check_all(&seeds, |&seed| {
        let (mut random, folder) = (Rng::with_seed(seed), Folder::new());
        let is_handy = |model: &Model| {
            (8.0..MOST_LABELLED).contains(&model.size()) && model.counts.iter().sum::<usize>() <= 8
        };
        let model = std::iter::repeat_with(|| Model::random(&mut random)).find(is_handy).unwrap();
        let (expected, renumberings) = (model.brute_force(), model.renumberings());
        let blame = |complaint: &str| format!("seed {seed}: {complaint}\n{}", model.text());
        let run = folder.write("m.env", model.text()).weave(&[
            "env",
            "m.env",
            "--count",
            "--keep-isomorphic",
        ]);
        require(
            run.stdout == format!("{}\n", expected.len())
                && (run.status == Some(0)) != expected.is_empty(),
            || blame(&format!("not {}: {}{}", expected.len(), run.stdout, run.stderr)),
        )?;
        if expected.is_empty() {
            empty.fetch_add(1, Relaxed);
            return Ok(());
        }
        folder.weave(&["env", "m.env", "-o", "out"]).ok();
        let kept =
            Vec::from_iter(folder.read("out/manifest.jsonl").lines().map(|line| model.read(line)));
        symmetric.fetch_add(usize::from(kept.len() < expected.len()), Relaxed);
        let orbit = |graph| {
            BTreeSet::from_iter(renumberings.iter().map(|orders| model.renumbered(graph, orders)))
        };
        let mut covered = Vec::from_iter(kept.iter().flat_map(orbit));
        covered.sort();
        require(covered.iter().eq(&expected), || {
            blame("the kept graphs do not stand for each graph once")
        })
    });
    let [empty, symmetric] = [empty, symmetric].map(AtomicUsize::into_inner);
    println!("{} models: {empty} without a graph, {symmetric} with isomorphic ones", seeds.len());
    assert!(empty > 0 && symmetric * 3 > seeds.len(), "the models must be of both kinds");
}
