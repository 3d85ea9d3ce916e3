//! The factors that `--factor` derives from those of each case.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use crate::environment::{Factor, is_description};
use crate::promela::Store;
use crate::results::database::{CaseId, Database, from_json};
use crate::source::Diagnostics;

/// For each name, its value in each case that has one.
pub type Derived = Vec<(String, FxHashMap<CaseId, Value>)>;

struct Case {
    id: CaseId,
    source: Option<String>,
    factors: Map<String, Value>,
}

fn cases(sql: &rusqlite::Connection) -> rusqlite::Result<Vec<Case>> {
    let mut select = sql.prepare("SELECT id, source, factors, params FROM cases ORDER BY id")?;
    let cases = select.query_map([], |row| {
        let mut factors: Map<String, Value> = from_json(row, "params")?;
        factors.extend(from_json::<Map<_, _>>(row, "factors")?);
        Ok(Case { id: row.get(0)?, source: row.get(1)?, factors })
    })?;
    cases.collect()
}

/// `definitions` has names and expressions. With `description`, that file is taken for that of each case.
pub fn derive(
    database: &Database,
    definitions: &[(String, String)],
    description: Option<&Path>,
    store: &Rc<Store>,
    diagnostics: &mut Diagnostics,
) -> Option<Derived> {
    let mut derived = Derived::new();
    if definitions.is_empty() {
        return Some(derived);
    }
    let home = diagnostics.keep(database.home())?;
    let mut cases = diagnostics.keep(database.read(cases))?;
    // A plain model beside the cases of a description has no value.
    if cases.iter().any(|case| !case.factors.is_empty()) {
        cases.retain(|case| !case.factors.is_empty());
    }
    let mut files = FxHashMap::<Option<String>, Option<PathBuf>>::default();
    for (name, expression) in definitions {
        let mut factor = Factor::new(store, expression);
        let mut values = FxHashMap::default();
        for Case { id, source, factors } in &cases {
            let own = files.entry(source.clone()).or_insert_with(|| {
                let path = home.file(source.as_ref()?);
                (is_description(&path) && path.is_file()).then_some(path)
            });
            let value = factor.value(description.or(own.as_deref()), factors, diagnostics)?;
            values.insert(*id, value);
        }
        derived.push((name.clone(), values));
    }
    Some(derived)
}
