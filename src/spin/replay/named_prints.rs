//! Lets pan print the names of `mtype` values. It takes `%e` for a float, and its `printm` takes the
//! name from the wrong `mtype` as the simulator does. So those statements report numbers here too.

use rustc_hash::FxHashMap;

use super::lines::{self, Printed};
use super::printing::{self, PRINT_START};
use super::probes::line_of;
use crate::promela::{Kind, NodeId};
use crate::semantics::Model;
use crate::trace::Listing;

pub struct NamedPrints {
    model: Model,
    /// This is the listing with those statements replaced.
    pub text: Vec<u8>,
    by_line: FxHashMap<u32, NodeId>,
}

impl NamedPrints {
    /// It is `None` if the listing cannot print a name.
    pub fn of(listing: &[u8]) -> Option<Self> {
        let has = |word: &str| memchr::memmem::find(listing, word.as_bytes()).is_some();
        if !has("printm") && !has("%e") {
            return None;
        }
        let model = Listing::read_model(listing).ok()?;
        let mut prints = Vec::from_iter(model.code.root().subtree());
        prints.retain(|node| matches!(node.kind(), Kind::Printf | Kind::Printm));
        prints.retain(|print| printing::prints_a_name(*print));
        prints.sort_by_key(|print| print.bytes().start);
        let source = &model.code.preprocessed.flat.bytes;
        let mut text = Vec::new();
        let mut by_line = FxHashMap::default();
        let mut copied = 0;
        for print in prints {
            text.extend_from_slice(&source[copied..print.bytes().start]);
            text.extend_from_slice(printing::reporting(print).as_bytes());
            copied = print.bytes().end;
            by_line.insert(line_of(print), print.id);
        }
        text.extend_from_slice(&source[copied..]);
        Some(Self { model, text, by_line })
    }

    /// What the model prints, where pan has printed `output` for the changed listing.
    pub fn restore(&self, output: &str) -> String {
        let mut restored = String::new();
        let mut rest = output;
        while let Some((before, report)) = rest.split_once(&format!("\n{PRINT_START}"))
            && let Some((report, after)) = report.split_once('\n')
        {
            restored += before;
            let report = format!("{PRINT_START}{report}");
            if let Some(Printed::Output(line, values)) = lines::read(&report)
                && let Some(print) = self.by_line.get(&line)
            {
                let printed = printing::output(&self.model, self.model.code.node(*print), &values);
                restored += &String::from_utf8_lossy(&printed);
            }
            rest = after;
        }
        restored + rest
    }
}
