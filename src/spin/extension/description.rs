//! Writes the C that tells `runtime.c` about one model: its cells, its points and its variables.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::fields::{Field, Fields};
use crate::promela::{Kind, NodeId};
use crate::semantics::Model;
use crate::simplify::{Cell, CellId, Cells, Element, Plan};

/// Some cells of one process, or of the globals.
#[derive(PartialEq, Eq, Hash)]
struct CellSet {
    /// The C for the size of the structure that has them.
    size: String,
    /// The first cell of that structure has this case in `weave_clear`.
    first_case: usize,
    /// This has a `1` for each of its cells that is in the set, and a `0` for each other.
    members: String,
}

/// The cells of one structure that may be cleared.
struct Clearable {
    size: String,
    first_case: usize,
    cells: Vec<CellId>,
}

pub struct Description<'f> {
    fields: &'f Fields,
    names: FxHashMap<NodeId, &'f str>,
    /// Each is the statement that sets one cell to 0.
    clearings: Vec<String>,
    sets: IndexSet<CellSet>,
    points: String,
    /// These are the statements of `weave_describe`.
    facts: String,
    /// These are the name and the kind of each thing whose values are counted.
    counters: Vec<(String, bool)>,
    /// These are the statements that count the globals, and the cases that count the locals.
    global_counts: String,
    local_counts: String,
}

/// A statement about a cell of the structure `holder`, inside a loop for each of its arrays.
fn for_each_element(
    fields: &Fields,
    holder: &str,
    name: &str,
    cell: &Cell<'_>,
    statement: impl Fn(&str) -> String,
) -> String {
    let mut loops = String::new();
    let mut reference = holder.to_owned();
    for (depth, (decl, element)) in cell.path.iter().enumerate() {
        reference +=
            &if depth == 0 { format!("->{name}") } else { format!(".{}", fields.member(*decl)) };
        match element {
            Element::Whole => {}
            Element::One(index) => reference += &format!("[{index}]"),
            Element::Each(size) => {
                let index = format!("weave_{depth}");
                loops += &format!("for (int {index} = 0; {index} < {size}; {index}++) ");
                reference += &format!("[{index}]");
            }
        }
    }
    loops + &statement(&reference)
}

fn holder(proctype: Option<usize>) -> String {
    proctype.map_or("((State *) at)".into(), |number| format!("((P{number} *) at)"))
}

impl<'f> Description<'f> {
    pub fn new(model: &Model, fields: &'f Fields) -> Self {
        Self {
            fields,
            names: fields.names(model.code.root()),
            clearings: Vec::new(),
            sets: IndexSet::new(),
            points: String::new(),
            facts: String::new(),
            counters: Vec::new(),
            global_counts: String::new(),
            local_counts: String::new(),
        }
    }

    /// `states` has pan's number for each point of each process.
    pub fn add_plan(&mut self, plan: &Plan<'_>, states: &[Vec<u32>]) {
        let live = &plan.liveness.live;
        // Clearing a global only to put it back in each state would be wasted time.
        let is_always_live = |cell: CellId| {
            plan.flows
                .iter()
                .zip(live)
                .any(|(flow, sets)| flow.process.is_active() && sets.iter().all(|set| set[cell]))
        };
        let mut owned = FxHashMap::<Option<NodeId>, Vec<CellId>>::default();
        for (id, cell) in plan.cells.list.iter().enumerate() {
            let variable = cell.variable();
            if self.names.contains_key(&variable.id)
                && !plan.liveness.observed[id]
                && !is_always_live(id)
            {
                owned.entry(variable.process().map(|process| process.id)).or_default().push(id);
            }
        }
        let globals = self.clearable(plan, None, owned.remove(&None).unwrap_or_default());
        let all = self.set(&globals, |_| true);
        let _ = writeln!(self.facts, "weave_clearable_globals = &weave_masks[{all}];");

        for (position, flow) in plan.flows.iter().enumerate() {
            let Some(number) = self.fields.number_of(flow.process) else { continue };
            let own = owned.remove(&Some(flow.process.id)).unwrap_or_default();
            let locals = self.clearable(plan, Some(number), own);
            let are_twins = u8::from(plan.are_twins[position]);
            let _ = writeln!(
                self.facts,
                "weave_add_proctype({number}, sizeof(P{number}), _nstates{number}, {are_twins});"
            );
            let joins = plan.joins.as_ref().map(|joins| &joins[position]);
            for (point, state) in states[position].iter().enumerate() {
                let live = &live[position][point];
                let dead_locals = self.set(&locals, |cell| !live[cell]);
                let live_globals = self.set(&globals, |cell| live[cell]);
                let is_joined = u8::from(joins.is_some_and(|joins| joins.is_joined[point]));
                let is_local = u8::from(joins.is_some_and(|joins| joins.is_independent[point]));
                let _ = writeln!(
                    self.points,
                    "{{{number}, {state}, {dead_locals}, {live_globals}, {is_joined}, {is_local}}},"
                );
            }
        }
    }

    fn clearable(
        &mut self,
        plan: &Plan<'_>,
        proctype: Option<usize>,
        cells: Vec<CellId>,
    ) -> Clearable {
        let first_case = self.clearings.len();
        for cell in cells.iter().map(|id| &plan.cells.list[*id]) {
            let name = self.names[&cell.variable().id];
            let clear = |reference: &str| format!("{reference} = 0;");
            self.clearings.push(for_each_element(
                self.fields,
                &holder(proctype),
                name,
                cell,
                clear,
            ));
        }
        let size =
            proctype.map_or("Offsetof(State, sv)".into(), |number| format!("sizeof(P{number})"));
        Clearable { size, first_case, cells }
    }

    /// The number of a set of cells. Many points have the same sets.
    fn set(&mut self, clearable: &Clearable, is_member: impl Fn(CellId) -> bool) -> usize {
        let members = clearable.cells.iter().map(|cell| if is_member(*cell) { '1' } else { '0' });
        let set = CellSet {
            size: clearable.size.clone(),
            first_case: clearable.first_case,
            members: members.collect(),
        };
        self.sets.insert_full(set).0
    }

    /// Has pan count the values of each variable, and the contents of each channel.
    pub fn add_census(&mut self, model: &Model, cells: &Cells<'_>) {
        let fields = self.fields;
        let mut channels = FxHashMap::<Option<usize>, String>::default();
        for cell in cells.list.iter().filter(|cell| cell.scalar().child(Kind::Channel).is_some()) {
            let Some(name) = self.names.get(&cell.variable().id).copied() else { continue };
            let process = cell.variable().process();
            let proctype = process.and_then(|process| fields.number_of(process));
            let counter = self.counter(
                proctype.map(|number| &*fields.proctypes[number].name),
                &cell.text(),
                true,
            );
            let count = |reference: &str| format!("weave_count_channel({counter}, {reference});\n");
            *channels.entry(proctype).or_default() +=
                &for_each_element(fields, &holder(proctype), name, cell, count);
        }
        self.global_counts =
            self.counts(None, &fields.globals) + &channels.remove(&None).unwrap_or_default();
        let processes = model.code.root().children().filter(|unit| unit.kind().is_runnable());
        for number in processes.filter_map(|process| fields.number_of(process)) {
            let proctype = &fields.proctypes[number];
            let counts = self.counts(Some((number, &proctype.name)), &proctype.locals);
            let channels = channels.remove(&Some(number)).unwrap_or_default();
            let _ = writeln!(self.local_counts, "case {number}: {counts}{channels} break;");
        }
    }

    fn counter(&mut self, proctype: Option<&str>, name: &str, is_channel: bool) -> usize {
        let name = proctype.map_or(name.to_owned(), |proctype| format!("{proctype}:{name}"));
        self.counters.push((name, is_channel));
        self.counters.len() - 1
    }

    fn counts(&mut self, proctype: Option<(usize, &str)>, fields: &[Field]) -> String {
        let mut counts = String::new();
        for field in fields {
            let counter = self.counter(proctype.map(|(_, name)| name), field.parts().1, false);
            let reference =
                format!("{}->{}", holder(proctype.map(|(number, _)| number)), field.name);
            let _ = if field.is_packed {
                writeln!(counts, "weave_count_number({counter}, {reference});")
            } else {
                writeln!(counts, "weave_count({counter}, &{reference}, sizeof {reference});")
            };
        }
        counts
    }

    pub fn finish(self) -> String {
        let mut text =
            String::from("WEAVE_COLD weave_clear(int cell, void *at) { switch (cell) {\n");
        for (case, clearing) in self.clearings.iter().enumerate() {
            let _ = writeln!(text, "case {case}: {clearing} break;");
        }
        text += "} }\nstatic const WeaveCells weave_sets[] = {\n";
        for CellSet { size, first_case, members } in &self.sets {
            let _ = writeln!(text, "{{{size}, {first_case}, \"{members}\"}},");
        }
        text += "{0} };\nstatic WeaveCounter weave_all_counters[] = {\n";
        for (name, is_channel) in &self.counters {
            let kind = if *is_channel { "channel" } else { "variable" };
            let _ = writeln!(text, "{{\"{kind} {name}\"}},");
        }
        text += "{0} };\nstatic int weave_queue_size(int type) { switch (type) {\n";
        for number in 1..=self.fields.last_queue_type {
            let _ = writeln!(text, "case {number}: return sizeof(Q{number});");
        }
        let Self { points, facts, global_counts, local_counts, .. } = &self;
        let _ = write!(
            text,
            "}} return 0; }}\n\
             static const WeavePointFacts weave_points[] = {{\n{points}{{-1}} }};\n\
             WEAVE_COLD weave_count_globals(void *at) {{\n{global_counts}}}\n\
             WEAVE_COLD weave_count_locals(int type, void *at) {{ switch (type) {{\n{local_counts}}} }}\n\
             WEAVE_COLD weave_describe(void) {{\n\
             weave_counters = weave_all_counters;\nweave_add_sets(weave_sets, {});\n\
             {facts}weave_add_points(weave_points);\n}}\n",
            self.sets.len()
        );
        text
    }
}
