//! The names that the variables of a model have in pan's state, as `pan.h` declares them.

use rustc_hash::FxHashMap;

use crate::promela::{Kind, Node, NodeId, words};
use crate::spin::aliases::original;

pub struct Field {
    /// Spin puts the numbers of its braces in front of an inner local, as in `_5_1_t`.
    pub name: String,
    /// Whether it is a bit-field, which has no address.
    pub is_packed: bool,
}

impl Field {
    /// Reads a line such as `uchar a[3];` or `unsigned flag : 1;`.
    fn read(line: &str) -> Option<Self> {
        let (declaration, _) = line.split_once(';')?;
        let name = declaration.split([':', '[']).next()?.split_whitespace().last()?;
        Some(Self { name: name.to_owned(), is_packed: declaration.contains(':') })
    }

    /// The numbers of its braces, and its name in the model.
    pub fn parts(&self) -> (Vec<u32>, &str) {
        let mut numbers = Vec::new();
        let mut name = self.name.as_str();
        let mut rest = name.strip_prefix('_').unwrap_or_default();
        while let Some((number, later)) = rest.split_once('_')
            && let Ok(number) = number.parse()
        {
            numbers.push(number);
            rest = later;
            name = later;
        }
        (numbers, original(name))
    }
}

pub struct Proctype {
    pub name: String,
    pub locals: Vec<Field>,
}

#[derive(Default)]
pub struct Fields {
    /// A global that nothing reads is not among these.
    pub globals: Vec<Field>,
    /// Each is at its number in pan. The claims are among them.
    pub proctypes: Vec<Proctype>,
    /// pan's types of channel are numbered from 1 to this.
    pub last_queue_type: usize,
    /// The alias of each name that has one.
    aliases: FxHashMap<String, String>,
}

/// The fields that hold variables of the model. pan's own are under conditions, or are named here.
fn variables(body: &str) -> Vec<Field> {
    const OWN: [&str; 6] = ["_pid", "_t", "_p", "_nr_pr", "_nr_qs", "_a_t"];
    let mut fields = Vec::new();
    let mut conditions = 0;
    for line in body.lines().skip(1).map(str::trim) {
        if line.starts_with("#if") {
            conditions += 1;
        } else if line.starts_with("#endif") {
            conditions -= 1;
        } else if conditions == 0 {
            fields.extend(Field::read(line).filter(|field| !OWN.contains(&&*field.name)));
        }
    }
    fields
}

impl Fields {
    pub fn read(header: &str) -> Self {
        let mut fields = Self::default();
        let mut proctypes = Vec::new();
        for word in words(header.as_bytes())
            .map(|word| &header[word])
            .filter(|word| original(word) != *word)
        {
            fields.aliases.insert(original(word).into(), word.into());
        }
        for definition in header.split("\ntypedef struct ").skip(1) {
            let body = definition.split("\n}").next().unwrap_or_default();
            let Some((tag, rest)) = body.split_once(" {") else { continue };
            let number = |letter| tag.strip_prefix(letter)?.parse::<usize>().ok();
            if tag == "State" {
                fields.globals = variables(body);
            } else if let Some(number) = number('Q') {
                fields.last_queue_type = fields.last_queue_type.max(number);
            } else if let Some(number) = number('P') {
                let name = rest.split_whitespace().nth(1).unwrap_or_default().trim_matches(':');
                proctypes.push((number, Proctype { name: name.into(), locals: variables(body) }));
            }
        }
        proctypes.sort_by_key(|(number, _)| *number);
        let in_place =
            proctypes.into_iter().enumerate().take_while(|(place, (number, _))| place == number);
        fields.proctypes = in_place.map(|(_, (_, proctype))| proctype).collect();
        fields
    }

    /// The name in C of the field of a structure.
    pub fn member(&self, decl: Node<'_>) -> String {
        let name = decl.name_text();
        self.aliases.get(&name).cloned().unwrap_or(name)
    }

    pub fn number_of(&self, process: Node<'_>) -> Option<usize> {
        let name = process.process_name()?;
        self.proctypes.iter().position(|proctype| proctype.name == name)
    }

    /// The name in C of each variable under `root` whose field is certain.
    pub fn names(&self, root: Node<'_>) -> FxHashMap<NodeId, &str> {
        let mut names = FxHashMap::default();
        let globals = FxHashMap::from_iter(
            self.globals.iter().map(|field| (original(&field.name), &*field.name)),
        );
        for unit in root.children() {
            let decls = unit.subtree_of(&[Kind::Decl]);
            if unit.is(Kind::Declaration) {
                names.extend(
                    decls.filter_map(|decl| Some((decl.id, *globals.get(&*decl.name_text())?))),
                );
            } else if let Some(number) = self.number_of(unit).filter(|_| unit.kind().is_runnable())
            {
                names.extend(paired(decls, &self.proctypes[number].locals));
            }
        }
        names
    }
}

/// Several locals can have one name, each in its own braces. Spin numbers those in the order of the text.
fn paired<'a, 'f>(
    decls: impl Iterator<Item = Node<'a>>,
    fields: &'f [Field],
) -> Vec<(NodeId, &'f str)> {
    let mut by_name = FxHashMap::<String, (Vec<Node<'a>>, Vec<&Field>)>::default();
    for decl in decls {
        by_name.entry(decl.name_text()).or_default().0.push(decl);
    }
    for field in fields {
        by_name.entry(field.parts().1.to_owned()).or_default().1.push(field);
    }
    let mut pairs = Vec::new();
    for (mut decls, mut fields) in by_name.into_values() {
        if decls.len() == fields.len() {
            decls.sort_by_key(|decl| decl.braces().map(|braces| braces.id));
            fields.sort_by_key(|field| field.parts().0);
            pairs.extend(decls.iter().zip(fields).map(|(decl, field)| (decl.id, &*field.name)));
        }
    }
    pairs
}
