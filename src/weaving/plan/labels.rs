//! Copies of labels.
//!
//! A label stays in front of the advice on its statement, so that a jump runs the advice. A label that
//! also marks the wait at the statement gets a copy there, and each `P@L` then asks for either:
//!
//! ```text
//! end: c?x
//! end: advice; end_w1: c?x
//! ```

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inherited::Context;
use super::is_indivisible;
use super::reporter::Reporter;
use crate::promela::{Code, Node, Symbol};
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::parser::Snippets;
use crate::weaving::selection::Use;
use crate::weaving::spell::labels::{RemoteLabel, SecondCopy, remote_references};
use crate::weaving::spell::{self, Phrase, Speller};

pub struct LabelCopies<'p, 'a> {
    model: &'a Code,
    snippets: &'a Snippets,
    names: &'p FreshNames<'a>,
    reporter: &'p Reporter<'p, 'a>,
    /// The labels that a remote reference of the model or of any advice names.
    remote: OnceCell<FxHashSet<RemoteLabel>>,
    copies: RefCell<FxHashMap<RemoteLabel, Vec<Symbol>>>,
}

impl<'p, 'a> LabelCopies<'p, 'a> {
    pub fn new(
        model: &'a Code,
        snippets: &'a Snippets,
        names: &'p FreshNames<'a>,
        reporter: &'p Reporter<'p, 'a>,
    ) -> Self {
        let remote = OnceCell::new();
        Self { model, snippets, names, reporter, remote, copies: RefCell::default() }
    }

    /// Whether a label says something about a process that waits there.
    pub fn marks_wait(&self, label: Node<'a>) -> bool {
        let remote_label = label.process().and_then(Node::name).zip(label.name());
        label.label_kind().is_some() || remote_label.is_some_and(|label| self.is_remote(label))
    }

    /// Writes a copy of each of `labels` that marks a wait. `usage` is the advice that makes it
    /// necessary.
    pub fn copy_marks(
        &self,
        out: &mut Speller<'a>,
        labels: &[Node<'a>],
        usage: Use<'a>,
        context: Context,
    ) {
        for &label in labels.iter().filter(|&&label| self.marks_wait(label)) {
            let Some(name) = label.name() else { continue };
            let was_inside = label.ancestors().skip(1).any(is_indivisible);
            if context.is_indivisible() && !was_inside && label.is_liveness_label() {
                let reason = format!(
                    "the label `{}` would have to move inside `atomic`, where it does not count",
                    label.name_text()
                );
                let way_forward = "advise the whole `atomic` block";
                self.reporter.refuse(usage, usage.point, &reason, way_forward);
            }
            let copy = self.names.like(name);
            self.note_copy(label, name, copy);
            out.write(Phrase::Label(copy));
        }
    }

    /// Lets `write` write `original` a second time, and gives the labels in that text new names.
    pub fn with_new_labels(
        &self,
        out: &mut Speller<'a>,
        original: Node<'a>,
        write: impl FnOnce(&mut Speller<'a>),
    ) {
        let second_copy = SecondCopy::begin(out, original);
        write(out);
        let mut new_names = FxHashMap::default();
        for (label, name) in second_copy.labels(out) {
            let copy = self.names.like(name);
            if let Entry::Vacant(entry) = new_names.entry(name) {
                entry.insert(copy);
                self.note_copy(label, name, copy);
            }
        }
        second_copy.rename(out, &new_names);
    }

    /// Makes each `P@L` that has been written ask for the copies of `L` too.
    pub fn widen_remote_references(&self, out: &mut Speller<'a>) {
        spell::labels::widen_remote_references(out, &self.copies.borrow());
    }

    fn note_copy(&self, label: Node<'a>, name: Symbol, copy: Symbol) {
        if let Some(process) = label.process().and_then(Node::name) {
            self.copies.borrow_mut().entry((process, name)).or_default().push(copy);
        }
    }

    fn is_remote(&self, label: RemoteLabel) -> bool {
        let remote = self.remote.get_or_init(|| {
            let advice = self.snippets.all().map(|snippet| &snippet.code);
            let codes = std::iter::once(self.model).chain(advice);
            codes.flat_map(remote_references).map(|(_, label)| label).collect()
        });
        remote.contains(&label)
    }
}
