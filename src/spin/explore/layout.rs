//! What a state holds. It is read from the functions with which `pan.c` prints one, as their own output
//! loses the paths into structures and the `mtype` fields of messages.

use std::collections::BTreeMap;

use regex::Regex;

use super::Slot;
use crate::spin::aliases::without_aliases;

/// A process has its proctype, its point and whether that is a valid end in front of its locals.
const PROCESS_HEADING: usize = 3;
/// A channel has its kind and the number of its messages in front of those.
const QUEUE_HEADING: usize = 2;

pub struct Variable {
    /// With its indices and fields.
    pub name: String,
    /// Its type, and for a field of a message the name of its `mtype`, if any.
    pub kind: String,
    pub(super) expression: String,
}

#[derive(Default)]
pub struct Layout {
    pub proctypes: Vec<String>,
    pub globals: Vec<Variable>,
    pub locals: BTreeMap<usize, Vec<Variable>>,
    /// The fields of each kind of channel.
    pub queues: BTreeMap<usize, Vec<Variable>>,
    /// The messages that each kind has room for. That of a rendezvous has 0.
    pub capacities: BTreeMap<usize, usize>,
    /// The names of the values of each `mtype`.
    pub symbols: BTreeMap<String, BTreeMap<i32, String>>,
}

#[derive(Clone, Copy)]
pub struct Process<'a> {
    pub proctype: usize,
    pub point: u32,
    pub is_at_valid_end: bool,
    pub locals: &'a [i32],
}

/// The values of one state.
#[derive(Clone, Default)]
pub struct Snapshot<'a> {
    pub globals: &'a [i32],
    /// By pid.
    pub processes: Vec<Process<'a>>,
    /// By number, less one: its kind, and the fields of all its messages.
    pub queues: Vec<(usize, &'a [i32])>,
}

fn body<'a>(source: &'a str, start: &str) -> Option<std::str::Lines<'a>> {
    Some(source.split_once(start)?.1.split_once("\n}")?.0.lines())
}

fn between<'a>(line: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(line.split_once(start)?.1.split_once(end)?.0)
}

fn case(line: &str) -> Option<usize> {
    line.trim().strip_prefix("case ")?.strip_suffix(':')?.parse().ok()
}

/// The variables under each `case`, or under 0 if there is none.
fn variables(lines: std::str::Lines<'_>) -> Option<BTreeMap<usize, Vec<Variable>>> {
    let printed =
        Regex::new(r#"printf\("\t(\w+) .*", (?:l_in, )?(?:now\.|\(\(P\d+ \*\)pptr\(pid\)\)->)"#)
            .ok()?;
    let scope = Regex::new(r"^_(\d+_)+").ok()?;
    let mut all = BTreeMap::<_, Vec<Variable>>::new();
    let mut owner = 0;
    let mut size = 1;
    for line in lines {
        owner = case(line).unwrap_or(owner);
        size = between(line, "l_in < ", ";").map_or(Some(size), |size| size.parse().ok())?;
        let Some(found) = printed.captures(line) else { continue };
        let path =
            line[found.get(0)?.end()..].trim_end_matches(");").split(", ").next()?.replace(' ', "");
        let holder = if line.contains("pptr(pid)") {
            format!("((P{owner} *)pptr(pid))->")
        } else {
            "now.".into()
        };
        for index in 0..if path.contains("[l_in]") { size } else { 1 } {
            let path = path.replace("[l_in]", &format!("[{index}]"));
            let name = without_aliases(&scope.replace(&path, ""));
            let kind = found[1].into();
            all.entry(owner).or_default().push(Variable {
                name,
                kind,
                expression: format!("{holder}{path}"),
            });
        }
    }
    Some(all)
}

/// A model without channels has neither function.
fn capacities(source: &str) -> BTreeMap<usize, usize> {
    let mut capacities = BTreeMap::new();
    for line in body(source, "\naddqueue(int ").into_iter().flatten() {
        let Some((kind, capacity)) =
            between(line, "q_max[", ";").and_then(|own| own.split_once("] = "))
        else {
            continue;
        };
        capacities.extend(kind.parse::<usize>().ok().zip(capacity.parse::<usize>().ok()));
    }
    for line in body(source, "\nq_zero(int ").into_iter().flatten() {
        let rendezvous = between(line, "case ", ": return 1;").and_then(|kind| kind.parse().ok());
        capacities.extend(rendezvous.map(|kind: usize| (kind, 0)));
    }
    capacities
}

impl Snapshot<'_> {
    /// Where a process starts among the values, or past the last where the channels do.
    fn offset_of_process(&self, pid: usize) -> usize {
        let earlier = self.processes.iter().take(pid).map(|own| PROCESS_HEADING + own.locals.len());
        self.globals.len() + 1 + earlier.sum::<usize>()
    }

    /// Where a variable is among the values that this was read from.
    pub fn offset(&self, (process, place): Slot) -> usize {
        place + process.map_or(0, |(pid, _)| self.offset_of_process(pid) + PROCESS_HEADING)
    }

    /// Where the messages of the channel with this number start. Their count stands just before.
    pub fn offset_of_queue(&self, number: i32) -> usize {
        let earlier = self.queues.iter().take(number as usize - 1);
        let earlier: usize = earlier.map(|(_, contents)| QUEUE_HEADING + contents.len()).sum();
        self.offset_of_process(self.processes.len()) + 1 + earlier + QUEUE_HEADING
    }
}

impl Layout {
    pub const UNNAMED_MTYPE: &str = "_unnamed_";

    /// The error is what was not found.
    pub(super) fn read(source: &str) -> Result<Self, &'static str> {
        let names = body(source, "\nchar *procname[] = {").ok_or("the names of processes")?;
        let [globals, locals] = ["\nc_globals(void)", "\nc_locals(int pid, int tp)"]
            .map(|start| variables(body(source, start)?));
        let (mut globals, locals) = globals.zip(locals).ok_or("the variables")?;
        let mut layout = Self {
            proctypes: names
                .filter_map(|line| between(line, "\"", "\""))
                .map(|name| name.trim_matches(':').into())
                .collect(),
            globals: globals.remove(&0).unwrap_or_default(),
            locals,
            ..Self::default()
        };
        let mut kind = 0;
        for line in body(source, "\nc_chandump(int ").ok_or("the channels")? {
            kind = case(line).unwrap_or(kind);
            let Some((_, field)) = line.split_once("->contents[slot].") else { continue };
            let name = field.split([',', ')']).next().unwrap_or_default().to_owned();
            let mtype = line
                .contains("printm(")
                .then(|| between(field, "\"", "\"").unwrap_or(Self::UNNAMED_MTYPE));
            let expression = format!("((Q{kind} *)z)->contents[slot].{name}");
            layout.queues.entry(kind).or_default().push(Variable {
                name,
                kind: mtype.unwrap_or_default().into(),
                expression,
            });
        }
        layout.capacities = capacities(source);
        let mut mtype = "";
        for line in body(source, "\nprintm(int ").ok_or("the names of mtype values")? {
            mtype = between(line, "strcmp(s, \"", "\"").unwrap_or(mtype);
            let number = between(line, "case ", ":").and_then(|number| number.parse().ok());
            let name = between(line, "Printf(\"", "\"").map(String::from);
            layout.symbols.entry(mtype.into()).or_default().extend(number.zip(name));
        }
        layout.symbols.retain(|_, names| !names.is_empty());
        Ok(layout)
    }

    /// `None` if the values are too few.
    pub fn snapshot<'a>(&self, mut values: &'a [i32]) -> Option<Snapshot<'a>> {
        let mut take = |count: usize| values.split_off(..count);
        let length = |of: &BTreeMap<usize, Vec<Variable>>, kind: i32| {
            of.get(&(kind as usize)).map_or(0, Vec::len)
        };
        let mut snapshot = Snapshot {
            globals: take(self.globals.len())?,
            processes: Vec::new(),
            queues: Vec::new(),
        };
        for _ in 0..take(1)?[0] {
            let &[proctype, point, is_at_end] = take(PROCESS_HEADING)? else { return None };
            let locals = take(length(&self.locals, proctype))?;
            snapshot.processes.push(Process {
                proctype: proctype as usize,
                point: point as u32,
                is_at_valid_end: is_at_end != 0,
                locals,
            });
        }
        for _ in 0..take(1)?[0] {
            let &[kind, messages] = take(QUEUE_HEADING)? else { return None };
            snapshot
                .queues
                .push((kind as usize, take(length(&self.queues, kind) * messages as usize)?));
        }
        Some(snapshot)
    }
}
