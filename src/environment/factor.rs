//! A factor that is derived from those of a case, by an expression in the language of descriptions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use super::evaluate::{Evaluator, Scratch};
use super::language::description::{Description, Given};
use super::language::{Context, DESCRIPTION_BYTES};
use super::read_description;
use super::value::{Value, bit};
use super::world::{Graph, World};
use crate::disk::Disk;
use crate::promela::Store;
use crate::promela::preprocess::Options;
use crate::source::{Diagnostic, Diagnostics, Span};

/// The partners of a link are of this class, where no description tells their own.
const PARTNER: &str = "Partner_";

/// The file of a description or else a text that stands in for it, and the factors that are numbers.
type Setting = (Result<PathBuf, String>, BTreeMap<String, i64>);

pub struct Factor<'a> {
    store: &'a Rc<Store>,
    expression: Span,
    worlds: BTreeMap<Setting, World>,
}

/// Declares the classes, attributes and links that the factors of a case show.
fn stand_in(factors: &Map<String, Json>) -> String {
    let mut classes = IndexMap::<_, String>::new();
    let mut partners = 0;
    for (name, value) in factors {
        let Some(((class, member), values)) = name.split_once('.').zip(value.as_array()) else {
            continue;
        };
        let members = classes.entry((class, values.len())).or_default();
        let ids = values.iter().filter_map(Json::as_array).flatten().filter_map(Json::as_i64);
        partners = ids.fold(partners, i64::max);
        if values.iter().any(Json::is_array) {
            *members += &format!(" link {member} : {PARTNER}[*]");
        } else {
            *members += &format!(" attr {member} : 0..0");
        }
    }
    let classes = classes
        .iter()
        .map(|((name, count), members)| format!("class {name}[{count}] {{{members} }}\n"));
    format!("class {PARTNER}[{partners}] {{}}\n{}", String::from_iter(classes))
}

/// There is none if the factors are not those of a case of this world.
fn graph(world: &World, factors: &Map<String, Json>) -> Option<Graph> {
    let description = &world.description;
    let column = |class: usize, member: &str| {
        let values =
            factors.get(&format!("{}.{member}", description.classes[class].name.text))?.as_array();
        values.filter(|values| values.len() == world.counts[class])
    };
    let mut graph = world.open.clone();
    for (attr, slot) in description.attrs.iter().zip(&world.attr_slots) {
        for (own, value) in graph[*slot..].iter_mut().zip(column(attr.class, &attr.name.text)?) {
            *own = Value::of(i32::try_from(value.as_i64()?).ok()?);
        }
    }
    for (link, slot) in description.links.iter().zip(&world.link_slots) {
        for (own, ids) in graph[*slot..].iter_mut().zip(column(link.class, &link.name.text)?) {
            let member =
                |id: &Json| id.as_i64().filter(|id| world.ids(link.partner).contains(id)).map(bit);
            *own =
                Value::of(ids.as_array()?.iter().try_fold(0, |set, id| Some(set | member(id)?))?);
        }
    }
    Some(graph)
}

impl<'a> Factor<'a> {
    pub fn new(store: &'a Rc<Store>, expression: &str) -> Self {
        let expression = store.sources.add(Path::new("<factor>"), expression.into()).content();
        Self { store, expression, worlds: BTreeMap::new() }
    }

    fn world(&self, (source, numbers): &Setting, diagnostics: &mut Diagnostics) -> Option<World> {
        let sources = &self.store.sources;
        let disk = Disk::default();
        let file = match source {
            Ok(path) => diagnostics.keep(disk.load(sources, path, DESCRIPTION_BYTES))?,
            Err(text) => sources.add(Path::new("<factors>"), text.clone().into()),
        };
        let given =
            |(name, &value): (&String, &i64)| Given { name: name.clone(), value, is_numeral: true };
        let given = Vec::from_iter(numbers.iter().map(given));
        let context = Context { given: &given, query: Some(self.expression) };
        let options = |_: &[String]| Options::default();
        let (description, _) =
            read_description(self.store, &disk, &options, file.content(), context, diagnostics);
        if diagnostics.has_errors() {
            return None;
        }
        diagnostics.keep(World::new(
            Arc::<Description>::new(description),
            &numbers.clone().into_iter().collect(),
        ))
    }

    /// Its value for a case with these factors, which is null if it names an object that the case lacks.
    /// Without the file of its `description`, the expression can
    /// use no `def`, and no member of a partner.
    pub fn value(
        &mut self,
        description: Option<&Path>,
        factors: &Map<String, Json>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Json> {
        let number = |(name, value): (&String, &Json)| {
            let number = value.as_i64().or_else(|| value.as_str()?.parse().ok());
            Some((name.clone(), i32::try_from(number?).ok()?.into()))
        };
        let source = description.map(PathBuf::from).ok_or_else(|| stand_in(factors));
        let setting = (source, factors.iter().filter_map(number).collect());
        if !self.worlds.contains_key(&setting) {
            let world = self.world(&setting, diagnostics)?;
            self.worlds.insert(setting.clone(), world);
        }
        let world = &self.worlds[&setting];
        let Some(graph) = graph(world, factors) else {
            let error = Diagnostic::error(
                "the description has other classes or members than the cases that were checked",
            );
            diagnostics.push(
                error.note("check it again, or name the one that was checked with `--description`"),
            );
            return None;
        };
        let scratch = &mut Scratch::default();
        let mut evaluator = Evaluator::new(world, &graph, &[], scratch);
        match evaluator.number(world.description.query.as_ref()?) {
            Err(_) if evaluator.lacks_object() => Some(Json::Null),
            value => diagnostics
                .keep(value.map(Json::from).map_err(|error| world.blame_graph(&graph, error))),
        }
    }
}
