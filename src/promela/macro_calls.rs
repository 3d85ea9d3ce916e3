//! Which lexemes each call of a macro has given, and which calls have given whole statements.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{CallId, Code, Kind, Node, NodeId, Origin, OriginId, Origins};

/// One expansion of a macro. A call in an inline, or in an argument that is used twice, has several.
#[derive(Clone)]
pub(super) struct Expansion {
    pub call: CallId,
    /// They start and end with no separator.
    pub lexemes: Range<u32>,
}

/// An expansion that is a run of statements.
pub(super) struct StatementCall {
    pub call: CallId,
    /// The labels of the first statement are the call's own if they stand before this lexeme.
    pub start: u32,
    pub first: NodeId,
    pub last: NodeId,
}

#[derive(Default)]
pub(super) struct MacroCalls {
    /// They are in the order of the text, and each stands before those inside it.
    pub whole: Vec<StatementCall>,
    /// These are in a process, and give a part of a statement.
    pub partial: Vec<Expansion>,
}

/// What a token has gone into on its way to its place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layer {
    Body(CallId),
    /// It is one use of a parameter.
    Parameter(OriginId),
}

/// The layers around a token, as an index into [`Paths::layers`].
type Path = usize;
const OUTSIDE: Path = 0;

/// A tree of all paths, so that equal ones have one index.
struct Paths<'a> {
    origins: &'a Origins,
    /// Each has its innermost layer, and the path outside that.
    layers: Vec<Option<(Layer, Path)>>,
    known: FxHashMap<(Layer, Path), Path>,
    of_calls: FxHashMap<CallId, Path>,
}

impl Paths<'_> {
    fn enter(&mut self, outer: Path, layer: Layer) -> Path {
        *self.known.entry((layer, outer)).or_insert_with(|| {
            self.layers.push(Some((layer, outer)));
            self.layers.len() - 1
        })
    }

    /// The path and each one outside it, outermost first.
    fn prefixes(&self, path: Path) -> Vec<Path> {
        let outer = |path: &Path| self.layers[*path].map(|(_, outer)| outer);
        let mut prefixes = Vec::from_iter(std::iter::successors(Some(path), outer));
        prefixes.reverse();
        prefixes
    }

    /// Goes from `outer` into the layers of `inner` that `shared` does not have.
    fn append(&mut self, mut outer: Path, inner: Path, shared: Path) -> Path {
        if inner == OUTSIDE {
            return outer;
        }
        let inner = self.prefixes(inner);
        let common = common_length(&inner, &self.prefixes(shared));
        for path in &inner[common..] {
            if let Some((layer, _)) = self.layers[*path] {
                outer = self.enter(outer, layer);
            }
        }
        outer
    }

    fn of_call(&mut self, call: CallId) -> Path {
        if let Some(path) = self.of_calls.get(&call) {
            return *path;
        }
        let first = self.origins.call(call).first;
        let outer = stacker::maybe_grow(1 << 16, 1 << 22, || self.of_token(first));
        let path = self.enter(outer, Layer::Body(call));
        self.of_calls.insert(call, path);
        path
    }

    fn of_token(&mut self, token: OriginId) -> Path {
        let (call, written, actual) = match self.origins.get(token) {
            Origin::Written(_) => return OUTSIDE,
            Origin::Body { call, inner } => (call, inner, None),
            Origin::Argument { call, formal, actual } => (call, formal, Some(actual)),
        };
        let of_call = self.of_call(call);
        // The body of an inline has had its own macros replaced.
        let in_body = self.of_token(written);
        let path = self.append(of_call, in_body, OUTSIDE);
        let Some(actual) = actual else { return path };
        let path = self.enter(path, Layer::Parameter(written));
        let in_argument = stacker::maybe_grow(1 << 16, 1 << 22, || self.of_token(actual));
        self.append(path, in_argument, of_call)
    }
}

fn common_length(left: &[Path], right: &[Path]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

/// They are in the order of the text, and each stands before those inside it.
fn expansions(code: &Code) -> Vec<Expansion> {
    let origins = &code.store.origins;
    let mut paths = Paths {
        origins,
        layers: vec![None],
        known: FxHashMap::default(),
        of_calls: FxHashMap::default(),
    };
    let mut found = Vec::<Expansion>::new();
    let mut open_paths = vec![OUTSIDE];
    // For each open path that ends in a macro, this has the index of its expansion.
    let mut open_expansions = vec![None::<usize>];
    let mut end = 0;
    let lexemes = code.stream.lexemes.iter().zip(0..).filter(|(lexeme, _)| !lexeme.is_separator());
    for (lexeme, index) in lexemes {
        let path = paths.of_token(lexeme.origin);
        if open_paths.last() != Some(&path) {
            let prefixes = paths.prefixes(path);
            let common = common_length(&open_paths, &prefixes);
            for closed in open_expansions.drain(common..).flatten() {
                found[closed].lexemes.end = end;
            }
            for prefix in &prefixes[common..] {
                match paths.layers[*prefix] {
                    Some((Layer::Body(call), _)) if !origins.call(call).is_inline => {
                        open_expansions.push(Some(found.len()));
                        found.push(Expansion { call, lexemes: index..index });
                    }
                    _ => open_expansions.push(None),
                }
            }
            open_paths = prefixes;
        }
        end = index + 1;
    }
    for closed in open_expansions.into_iter().flatten() {
        found[closed].lexemes.end = end;
    }
    found
}

/// The steps from `first` on that end where the expansion ends.
fn whole_steps<'a>(first: Node<'a>, expansion: &Expansion) -> Option<Vec<Node<'a>>> {
    let is_part_of_unless = first.parent()?.is(Kind::Unless);
    let next = |step: &Node<'a>| step.next_sibling().filter(|_| !is_part_of_unless);
    let steps = std::iter::successors(Some(first), next)
        .take_while(|step| step.range().end <= expansion.lexemes.end);
    let steps = Vec::from_iter(steps);
    let last = steps.last()?;
    (last.range().end == expansion.lexemes.end && !last.is(Kind::Empty)).then_some(steps)
}

impl StatementCall {
    /// The declarations that start a process stay in front of all advice, so they are no part of the call.
    fn of(expansion: &Expansion, mut steps: &[Node<'_>]) -> Option<Self> {
        let parent = steps.first()?.parent()?;
        if steps.iter().all(|step| step.kind().only_declares()) {
            return None;
        }
        if parent.kind().is_process() && steps[0].kind().only_declares() {
            let leading = parent.leading().filter(|step| step.id >= steps[0].id).count();
            steps = &steps[leading..];
        }
        let first = *steps.first()?;
        let start = expansion.lexemes.start.max(first.start_with_labels());
        Some(Self { call: expansion.call, start, first: first.id, last: steps.last()?.id })
    }
}

impl MacroCalls {
    pub fn of(code: &Code) -> Self {
        // An `unless` starts where its main part does, so a lexeme can start several steps.
        let mut starting = FxHashMap::<u32, Vec<Node<'_>>>::default();
        let processes =
            Vec::from_iter(code.root().children().filter(|unit| unit.kind().is_process()));
        for process in &processes {
            for step in process.subtree().filter(|node| node.kind().is_step()) {
                let is_in_sequence =
                    step.parent().is_some_and(|parent| !parent.is(Kind::Parameters));
                for start in step.labels().chain([step]).filter(|_| is_in_sequence) {
                    starting.entry(start.range().start).or_default().push(step);
                }
            }
        }
        let is_in_process = |lexemes: &Range<u32>| {
            let after = processes.partition_point(|unit| unit.range().start < lexemes.start);
            processes[..after].last().is_some_and(|unit| lexemes.end < unit.range().end)
        };

        let mut calls = Self::default();
        for expansion in expansions(code) {
            let mut firsts = starting.get(&expansion.lexemes.start).into_iter().flatten();
            match firsts.find_map(|first| whole_steps(*first, &expansion)) {
                Some(steps) => calls.whole.extend(StatementCall::of(&expansion, &steps)),
                None if is_in_process(&expansion.lexemes) => calls.partial.push(expansion),
                None => {}
            }
        }
        // Leaving declarations out may have moved the start of a call past that of a later one.
        calls.whole.sort_by_key(|call| (call.first, std::cmp::Reverse(call.last)));
        calls
    }
}
