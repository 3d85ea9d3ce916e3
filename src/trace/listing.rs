//! A model as Spin gets it: preprocessed, with one statement a line, and a body for each call.
//!
//! Spin then needs no preprocessor of its own, and each line number that it prints leads to one node of
//! the tree. Its transitions keep their numbers, so a trail also fits the model as it is written.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::layout::{Lines, Segment};
use super::{Formula, Statement, event, wording};
use crate::lint::clashing_names;
use crate::promela::preprocess::Options;
use crate::promela::{Code, Kind, Lexeme, Node, NodeId, Shape, Store, Symbol, sym};
use crate::semantics::{LabelKind, Model, claims};
use crate::source::{Diagnostic, NoFiles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Model,
    Advice,
    /// The weaver wrote it to hold the other two together, and it changes none of their variables.
    Weaver,
}

/// The kind of a step, which tells apart the several that Spin makes of a `for` or a `select`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Assignment,
    /// It adds 1 to a variable.
    Increment,
    Condition,
    Else,
    Send,
    Receive,
    /// A `goto` or a `break`.
    Jump,
    /// It leaves a loop, where that ends an `atomic` or is in a `d_step`.
    Exit,
    /// It leaves an `if` or an `unless` there, or goes back to the top of a loop.
    Join,
    /// It does nothing. Spin also makes one for the label of a jump.
    Skip,
    /// It ends the process.
    End,
    #[default]
    Other,
}

/// What a line is to a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Assertion { condition: String },
    Formula { name: String, formula: String },
    NeverClaim { name: String },
    Other,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// This is its node in the tree that was listed.
    pub node: NodeId,
    pub author: Author,
    pub role: Role,
    pub statement: Statement,
    /// Embedded C can go on over many lines. This is the one that it has here, in the statement's file.
    pub line_of_c: Option<u32>,
    pub is_event: bool,
    /// Whether it is advice that a later event stands for.
    pub is_folded: bool,
    /// The steps of these forms have another text than the statement.
    parts: Vec<(Form, String)>,
}

#[derive(Clone, Default)]
pub struct Listing {
    pub text: Vec<u8>,
    pub lines: Vec<Line>,
    /// Whether a process has one, and not only a claim.
    pub has_accept_label: bool,
    /// A formula that cannot be taken apart is not among these.
    pub formulas: Vec<Formula>,
    /// These names mean something else in C.
    pub clashing_names: Vec<String>,
}

/// The files that an unwoven model is read from, in order. A statement from any other is advice.
pub fn files_of(model: &Code) -> Vec<String> {
    let marks = model.preprocessed.flat.marks.iter();
    let mut files = Vec::from_iter(marks.map(|mark| model.store.marked_name(mark.at.file)));
    files.sort();
    files.dedup();
    files
}

/// A file that the woven model is made of.
struct File {
    name: String,
    is_model: bool,
}

/// This has each file by the name that line markers give it.
type Files = FxHashMap<Symbol, File>;

fn files(woven: &Code, model_files: &[String]) -> Files {
    let mut files = Files::default();
    for mark in &woven.preprocessed.flat.marks {
        files.entry(mark.at.file).or_insert_with(|| {
            let name = woven.store.marked_name(mark.at.file);
            File { is_model: model_files.binary_search(&name).is_ok(), name }
        });
    }
    files
}

impl Listing {
    /// `model_files` are the [`files_of`] the model before it was woven.
    pub fn of(woven: &Model, model_files: &[String]) -> Self {
        let claims = claims(&woven.code);
        let Lines { text, segments, .. } = Lines::of(woven);
        let files = files(&woven.code, model_files);
        let line = |segment: &Segment<'_>| Line {
            node: segment.node.id,
            author: author(segment, &files),
            role: role(segment, &claims),
            statement: statement(segment, &files),
            line_of_c: None,
            is_event: false,
            is_folded: false,
            parts: wording::parts(woven, segment.node),
        };
        let mut lines = Vec::from_iter(segments.iter().map(line));
        let mut first = 0;
        for of_one in segments.chunk_by(|left, right| left.start == right.start) {
            for (line, number) in
                lines[first..][..of_one.len()].iter_mut().zip(of_one[0].lines_of_c())
            {
                line.line_of_c = Some(number);
            }
            first += of_one.len();
        }
        event::mark_lines(&woven.code, &mut lines);
        let ltls = claims.iter().filter(|(_, claim)| claim.is(Kind::Ltl));
        let formulas = ltls.filter_map(|(name, ltl)| Formula::of(name, *ltl)).collect();
        let has_accept_label = has_accept_label(&woven.code);
        Self { text, lines, has_accept_label, formulas, clashing_names: clashing_names(woven) }
    }

    /// Reads a text that stands alone: a woven model, or a listing.
    pub fn read_model(text: &[u8]) -> Result<Model, Diagnostic> {
        let store = Rc::<Store>::default();
        let source = store.sources.add(Path::new(""), text.to_vec()).content();
        let code = Code::read(&store, &NoFiles, &Options::default(), source, &[], Shape::Units);
        // The places of the errors are in a store that ends here.
        let first_message = |errors: Vec<Diagnostic>| {
            Diagnostic::error(String::from_iter(errors.into_iter().take(1).map(|e| e.message)))
        };
        code.map(Model::from).map_err(first_message)
    }

    /// Lines count from 1. Spin blames a fault at the end on a line past it.
    pub fn line(&self, number: u32) -> Option<&Line> {
        self.lines.get((number as usize).checked_sub(1)?).or(self.lines.last())
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, &Line)> {
        (1..).zip(&self.lines)
    }

    /// The lines whose author is the weaver.
    pub fn glue_lines(&self) -> Vec<u32> {
        let glue = self.numbered().filter(|(_, line)| line.author == Author::Weaver);
        glue.map(|(number, _)| number).collect()
    }

    /// Restores those authors in a listing that was made from the woven text alone.
    pub fn mark_glue(&mut self, glue_lines: &[u32]) {
        for &number in glue_lines {
            if let Some(line) = self.lines.get_mut((number as usize).wrapping_sub(1)) {
                line.author = Author::Weaver;
            }
        }
    }

    /// `text`, whose lines stand for those of the listing, with the markers by which Spin names the
    /// user's own lines.
    pub fn with_line_markers(&self, text: &[u8]) -> Vec<u8> {
        let store = Store::default();
        let mut marked = Vec::new();
        let mut previous = None;
        for (index, words) in text.split_inclusive(|byte| *byte == b'\n').enumerate() {
            let line = self.lines.get(index);
            // A statement of several lines must stay in one piece.
            if let Some(Line { statement, .. }) = line.filter(|line| Some(line.node) != previous) {
                let file = store.symbols.text(store.marker_name(&statement.file));
                marked
                    .extend_from_slice(format!("#line {} \"{file}\"\n", statement.line).as_bytes());
            }
            previous = line.map(|line| line.node);
            marked.extend_from_slice(words);
        }
        marked
    }

    /// The first line of the claim that Spin knows by this name.
    pub fn claim(&self, wanted: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.claim_name() == Some(wanted))
    }
}

impl Line {
    /// The weaver's glue is none of the user's steps, and an event stands for what is folded into it.
    pub fn is_shown(&self) -> bool {
        self.author != Author::Weaver && !self.is_folded
    }

    pub fn claim_name(&self) -> Option<&str> {
        match &self.role {
            Role::Formula { name, .. } | Role::NeverClaim { name } => Some(name),
            _ => None,
        }
    }

    /// The text of a step on this line.
    pub fn text(&self, form: Form) -> &str {
        match self.parts.iter().find(|(own, _)| *own == form) {
            Some((_, text)) => text,
            None if form == Form::Exit => wording::LEAVES_LOOP,
            None => &self.statement.text,
        }
    }
}

fn has_accept_label(code: &Code) -> bool {
    let processes = code.root().children().filter(|unit| unit.kind().is_runnable());
    let mut labels = processes.flat_map(Node::subtree).filter(|node| node.is(Kind::Label));
    labels.any(|label| label.label_kind() == Some(LabelKind::Accept))
}

/// The lexeme whose place is that of the line.
fn first_lexeme<'a>(segment: &Segment<'a>) -> &'a Lexeme {
    let node = segment.node;
    // All steps of a `for` are shown at its heading, and a call is where it is made.
    let is_at_end = segment.is_closing && !matches!(node.kind(), Kind::For | Kind::Call);
    node.code.lexeme(if is_at_end { segment.start } else { node.written_range().start })
}

fn statement(segment: &Segment<'_>, files: &Files) -> Statement {
    let code = segment.node.code;
    let place = code.preprocessed.flat.line(first_lexeme(segment).own.start);
    let text = match segment.node.kind() {
        Kind::If if segment.is_closing => "(leaves the choice)".into(),
        Kind::Do if segment.is_closing => wording::LEAVES_LOOP.into(),
        kind if segment.is_closing && kind.is_process() => "(ends)".into(),
        _ => wording::text(segment.node),
    };
    Statement { file: files[&place.file].name.clone(), line: place.number, text }
}

fn author(segment: &Segment<'_>, files: &Files) -> Author {
    let code = segment.node.code;
    let first = first_lexeme(segment);
    let is_in_model = |offset: u32| files[&code.preprocessed.flat.line(offset).file].is_model;
    if is_glue(segment.node, first) {
        Author::Weaver
    } else if is_in_model(first.own.start) && is_in_model(first.site.start) {
        Author::Model
    } else {
        // That includes the body of an inline of the model, where advice calls it.
        Author::Advice
    }
}

/// The weaver also respells statements of the user's, and those are no glue.
fn is_glue(node: Node<'_>, first: &Lexeme) -> bool {
    let store = &node.code.store;
    let is_woven = |lexeme: &Lexeme| lexeme.is_separator() || store.origins.is_woven(lexeme.origin);
    let is_invented = |target: &Node<'_>| store.symbols.is_invented(target.keyword());
    if node.kind().is_scoped() {
        return is_woven(first);
    }
    if tests_channel(node) {
        // The weaver makes such a test of the words of a send or a receive, but the last one is its own.
        return node.lexemes().last().is_some_and(is_woven);
    }
    is_woven(first) && node.lexemes().iter().all(is_woven) && node.writes().iter().all(is_invented)
}

/// Whether a statement is `nfull(c)`, `c?[m]` or `c?<m>`, which wait for a channel and leave it as it is.
fn tests_channel(statement: Node<'_>) -> bool {
    let is_test = |test: Node<'_>| {
        test.is(Kind::Poll) || (test.is(Kind::Function) && test.keyword() == sym::NFULL)
    };
    match statement.kind() {
        Kind::Expr => statement.subject().is_some_and(is_test),
        Kind::Receive => statement.keeps_message(),
        _ => false,
    }
}

fn role(segment: &Segment<'_>, claims: &[(String, Node<'_>)]) -> Role {
    let node = segment.node;
    let name = || {
        let own = claims.iter().find(|(_, claim)| *claim == node);
        own.map(|(name, _)| name.clone()).unwrap_or_default()
    };
    match node.kind() {
        Kind::Assert => Role::Assertion { condition: wording::condition(node) },
        Kind::Ltl => Role::Formula { name: name(), formula: wording::formula(node) },
        Kind::Never if !segment.is_closing => Role::NeverClaim { name: name() },
        _ => Role::Other,
    }
}
