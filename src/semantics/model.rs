//! A whole model: its tree, and the analyses of it, each made when it is first needed.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::jumps::Jumps;
use super::{Channels, Mtypes, Names};
use crate::promela::preprocess::Options;
use crate::promela::{Code, Kind, Node, NodeId, Shape, Store};
use crate::source::{Diagnostic, Loader, NoFiles, Span};

pub struct Model {
    pub code: Code,
    /// With any of these, the tree has gaps. It then serves an editor, but not weaving.
    pub syntax_errors: Vec<Diagnostic>,
    names: OnceCell<Names>,
    definitions: OnceCell<Vec<NodeId>>,
    channels: OnceCell<Channels>,
    mtypes: OnceCell<Mtypes>,
    jumps: OnceCell<Jumps>,
    replaced_channels: OnceCell<FxHashSet<NodeId>>,
}

impl From<Code> for Model {
    fn from(code: Code) -> Self {
        Self {
            code,
            syntax_errors: Vec::new(),
            names: OnceCell::new(),
            definitions: OnceCell::new(),
            channels: OnceCell::new(),
            mtypes: OnceCell::new(),
            jumps: OnceCell::new(),
            replaced_channels: OnceCell::new(),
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

    /// The proctype, `init` or claim that users know by this name.
    pub fn process_named(&self, name: &str) -> Option<Node<'_>> {
        self.code.root().children().find(|unit| unit.process_name().as_deref() == Some(name))
    }

    /// Reads the value of a flag, which must be one expression. Messages call the text `source`.
    pub fn read_flag(&self, source: &str, value: &str) -> Result<Code, Vec<Diagnostic>> {
        let text = self.add_flag(source, value);
        self.read_expression(text)?
            .ok_or_else(|| vec![Diagnostic::error("this must be one expression").at(text)])
    }

    /// Makes the value of a flag a source of one line, at which a message can point.
    pub fn add_flag(&self, source: &str, value: &str) -> Span {
        let line = value.replace(['\r', '\n'], " ");
        self.code.store.sources.add(Path::new(source), line.into()).content()
    }

    /// The text can use the macros of the model. It gives `None` unless it is one expression.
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

    pub(super) fn definitions_of_names(&self) -> &[NodeId] {
        self.definitions.get_or_init(|| super::definitions::of_names(self))
    }

    pub fn mtypes(&self) -> &Mtypes {
        self.mtypes.get_or_init(|| Mtypes::of(self))
    }

    pub fn jumps(&self) -> &Jumps {
        self.jumps.get_or_init(|| Jumps::of(&self.code))
    }

    /// Whether a statement can put another channel into a variable that is declared with one.
    pub fn is_channel_replaced(&self, decl: Node<'_>) -> bool {
        let find = || {
            let statements = self.code.root().subtree_of(&[Kind::Assign, Kind::Receive]);
            let targets = statements.flat_map(|statement| {
                let is_receive = statement.is(Kind::Receive);
                statement.operands().skip(is_receive.into()).take(if is_receive {
                    usize::MAX
                } else {
                    1
                })
            });
            let written = targets.filter_map(|target| self.definition(target));
            written.filter(|decl| decl.child(Kind::Channel).is_some()).map(|decl| decl.id).collect()
        };
        // A field also changes with its whole structure.
        decl.ancestors().any(|outer| outer.is(Kind::Typedef))
            || self.replaced_channels.get_or_init(find).contains(&decl.id)
    }

    pub fn channels(&self) -> &Channels {
        self.channels.get_or_init(|| Channels::of(self))
    }
}
