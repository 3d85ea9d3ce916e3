//! Which cases of a description are wanted.

use indexmap::IndexSet;

use super::Sweep;
use crate::environment::Request;
use crate::source::Diagnostic;

#[derive(Clone, Default)]
pub struct Cases {
    /// Each of these must name a constant of a description.
    pub consts: Vec<Sweep>,
    pub keeps_isomorphic: bool,
    /// More cases than this are refused.
    pub limit: Option<u64>,
}

impl Cases {
    /// So many cases are written or checked at most, unless there is another limit.
    pub const USUAL_LIMIT: u64 = 1_000_000;

    /// A misspelt name would leave its constant as it is.
    pub fn check_names(&self, known: &[String]) -> Result<(), Diagnostic> {
        for Sweep { name, .. } in &self.consts {
            if !known.contains(name) {
                let message = format!("`--const {name}` names no constant of a description");
                return Err(Diagnostic::error(message).suggest(name, known));
            }
        }
        Ok(())
    }

    /// The request for a description with the constants `known`. Those of `sweeps` that name one of
    /// them count too.
    pub fn request(&self, known: &[String], sweeps: &[Sweep]) -> Result<Request, Diagnostic> {
        let mut consts: Vec<(String, Vec<i64>)> = Vec::new();
        for sweep in self.consts.iter().chain(sweeps) {
            let name = &sweep.name;
            if !known.contains(name) {
                continue;
            }
            if consts.iter().any(|(earlier, _)| earlier == name) {
                return Err(Diagnostic::error(format!("`{name}` is swept twice")));
            }
            consts.push((name.clone(), numbers(sweep)?));
        }
        // The numbers of the cases do not depend on the order of the flags.
        consts.sort_by_key(|(name, _)| known.iter().position(|known| known == name));
        Ok(Request {
            consts,
            drops_isomorphic: !self.keeps_isomorphic,
            most_cases: self.limit.unwrap_or(Self::USUAL_LIMIT),
        })
    }
}

/// The values of a constant, each once.
fn numbers(Sweep { name, values, .. }: &Sweep) -> Result<Vec<i64>, Diagnostic> {
    let mut numbers = IndexSet::new();
    for value in values {
        let Ok(number) = value.parse::<i32>() else {
            let message = format!("the constant `{name}` takes numbers, not `{value}`");
            return Err(Diagnostic::error(message));
        };
        numbers.insert(i64::from(number));
    }
    Ok(numbers.into_iter().collect())
}
