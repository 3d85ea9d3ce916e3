//! The commands that lenses and code actions run. Each takes a URI and a position.

use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, ShowDocumentParams, Uri};
use serde::Serialize;
use serde_json::Value;

use super::advice;
use super::open_document::OpenDocument;
use super::transport::to_json;
use crate::temporary::Temporary;

pub struct Outcome {
    /// What the editor is to open, if it can.
    pub shown: Option<ShowDocumentParams>,
    /// The same as a result, for editors that cannot.
    pub result: Value,
}

#[derive(Serialize)]
struct WovenModel<'a> {
    uri: &'a Uri,
    text: &'a str,
}

#[derive(Default)]
pub struct Commands {
    /// This folder holds the woven models that were shown.
    scratch: Option<Temporary>,
    /// The next jump goes on from here.
    last_jump: Option<Location>,
}

impl Commands {
    /// Jumps to the next match of the advice at `position`, or to the next advice on that line.
    pub fn show_matches(
        &mut self,
        document: &OpenDocument<'_>,
        position: Option<Position>,
    ) -> Outcome {
        let locations = position.map_or(Vec::new(), |at| advice::counterparts(document, at));
        let last = locations.iter().position(|location| Some(location) == self.last_jump.as_ref());
        let next = last.map_or(0, |last| (last + 1) % locations.len());
        self.last_jump = locations.get(next).cloned();
        let shown = self.last_jump.clone().map(|Location { uri, range }| ShowDocumentParams {
            selection: Some(range),
            ..opening(uri)
        });
        Outcome { shown, result: to_json(locations) }
    }

    /// The error says why there is no woven model to show.
    pub fn show_woven(
        &mut self,
        document: &OpenDocument<'_>,
        position: Option<Position>,
    ) -> Result<Outcome, String> {
        let text = advice::woven(document, position)?;
        let name = document.path.with_extension("woven.pml");
        let name = Path::new(name.file_name().unwrap_or_default());
        let path = self.save(name, &text).map_err(|error| error.to_string())?;
        let uri = document.workspace.documents.uri_of(&path);
        let result = to_json(WovenModel { uri: &uri, text: &String::from_utf8_lossy(&text) });
        Ok(Outcome { shown: Some(opening(uri)), result })
    }

    fn save(&mut self, name: &Path, text: &[u8]) -> io::Result<PathBuf> {
        let scratch = match &self.scratch {
            Some(scratch) => scratch,
            None => self.scratch.insert(Temporary::scratch()?),
        };
        let path = scratch.path().join(name);
        std::fs::write(&path, text)?;
        Ok(path)
    }
}

fn opening(uri: Uri) -> ShowDocumentParams {
    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None }
}
