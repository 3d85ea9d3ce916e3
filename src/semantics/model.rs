//! A whole model: its tree, and the analyses of it, each made when it is first needed.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Channels, Mtypes, Names};
use crate::promela::preprocess::Options;
use crate::promela::{Code, Kind, Node, Shape, Store};
use crate::source::{Diagnostic, Loader, NoFiles, Span};

pub struct Model {
    pub code: Code,
    /// With any of these, the tree has gaps. It then serves an editor, but not weaving.
    pub syntax_errors: Vec<Diagnostic>,
    names: OnceCell<Names>,
    channels: OnceCell<Channels>,
    mtypes: OnceCell<Mtypes>,
}

impl From<Code> for Model {
    fn from(code: Code) -> Self {
        Self {
            code,
            syntax_errors: Vec::new(),
            names: OnceCell::new(),
            channels: OnceCell::new(),
            mtypes: OnceCell::new(),
        }
    }
}

impl Model {
    pub fn read(
        store: &Rc<Store>,
        loader: &dyn Loader,
        options: &Options,
        text: Span,
    ) -> Result<Self, Diagnostic> {
        let (code, syntax_errors) =
            Code::read_past_errors(store, loader, options, text, &[], Shape::Units)?;
        Ok(Self { syntax_errors, ..code.into() })
    }

    /// The text of a flag, which can use the macros of the model. It is `None` unless it is one expression.
    pub fn read_expression(&self, text: Span) -> Result<Option<Code>, Vec<Diagnostic>> {
        let store = &self.code.store;
        let within = [(&self.code, u32::MAX - 1)];
        let code =
            Code::read(store, &NoFiles, &Options::default(), text, &within, Shape::Statements)?;
        Ok(Some(code).filter(|code| code.root().steps().map(Node::kind).eq([Kind::Expr])))
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(&self.code))
    }

    pub fn mtypes(&self) -> &Mtypes {
        self.mtypes.get_or_init(|| Mtypes::of(self))
    }

    pub fn channels(&self) -> &Channels {
        self.channels.get_or_init(|| Channels::of(self))
    }
}
