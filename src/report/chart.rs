//! A counterexample as a message sequence chart in SVG: a line for each process, and time downwards.

use std::collections::{BTreeMap, VecDeque};

use super::markup;
use super::steps::changes;
use crate::inspect::Selection;
use crate::results::Kept;
use crate::source::width;
use crate::trace::{Statement, Step, Trace};

const ROW: usize = 30;
const TOP: usize = 100;
const LEFT: usize = 50;
/// A character of the monospaced font at 12 pixels is this wide.
const CHARACTER: f64 = 7.3;
const LONGEST_LABEL: usize = 44;

const STYLE: &str = "text{font:12px monospace;text-anchor:middle;dominant-baseline:middle;fill:#1f2328}\
.title{font-size:14px;font-weight:bold}.title,.remark{text-anchor:start}.number{fill:#777}\
.life{stroke:#bbb}rect{fill:#f6f8fa;stroke:#8c959f}.page{fill:#fff;stroke:none}.process{fill:#ddf4ff;stroke:#0969da}\
.advice{fill:#fff8c5;stroke:#9a6700;stroke-dasharray:3 2}.fault{fill:#ffebe9;stroke:#cf222e;stroke-width:2}\
.cycle{fill:#fbefff;stroke:none}.message{stroke:#0969da;stroke-width:1.5;marker-end:url(#head)}";
const ARROW_HEAD: &str = "<marker id=\"head\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" \
    markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\">\
    <path d=\"M0 0L8 4L0 8z\" fill=\"#0969da\"/></marker>";
const LEGEND: &str = "Dashed boxes are advice. Brackets show what a step sends, takes or changes.";
/// The names of the processes stand at this height.
const HEADS: usize = 66;
const BETWEEN_COLUMNS: usize = 60;

/// A row is a step, or after those a process that is blocked.
struct Row<'a> {
    step: &'a Step,
    /// This is its index among the steps of the trace. A process that is blocked has none.
    index: Option<usize>,
    label: String,
}

struct Chart<'a> {
    trace: &'a Trace,
    title: String,
    rows: Vec<Row<'a>>,
    /// This has the middle of the column of each process, by its pid and name.
    columns: BTreeMap<(u32, &'a str), usize>,
    width: usize,
    height: usize,
}

/// Without a selection, it has all steps that are kept, and the processes that are blocked.
pub fn chart(kept: &Kept, selection: Option<&Selection>) -> String {
    let trace = &kept.counterexample;
    let chart =
        Chart::new(trace, rows(trace, selection), format!("{}: {}", kept.title, kept.headline()));
    let parts = [chart.heading(), chart.cycle(), chart.lifelines(), chart.arrows(), chart.boxes()];
    parts.concat() + "</svg>\n"
}

fn label(step: &Step) -> String {
    let mut label = step.statement.text.clone();
    let effect = match &step.transfer {
        Some(transfer) => transfer.fields.clone(),
        None => changes(step),
    };
    let is_evident = label.replace(' ', "").ends_with(&effect.replace(' ', ""));
    if !is_evident {
        label += &format!("  [{effect}]");
    }
    width::shortened(label, LONGEST_LABEL)
}

fn process_of(step: &Step) -> (u32, &str) {
    (step.pid, &step.process)
}

fn process_name((pid, name): (u32, &str)) -> String {
    format!("{name}[{pid}]")
}

fn text_width(text: &str) -> usize {
    (width::of(text) as f64 * CHARACTER) as usize + 12
}

fn y_of(row: usize) -> usize {
    TOP + ROW * row
}

fn boxed(x: usize, y: usize, class: &str, text: &str, tip: &str) -> String {
    let width = text_width(text);
    let left = x - width / 2;
    let top = y - 10;
    let text = markup(text);
    let tip = markup(tip);
    format!(
        "<g><title>{tip}</title>\
         <rect class=\"{class}\" x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"20\" rx=\"4\"/>\
         <text x=\"{x}\" y=\"{y}\">{text}</text></g>\n"
    )
}

/// Each message that is received, as the indices of its send and its receive.
pub(super) fn deliveries<'s>(steps: impl Iterator<Item = &'s Step>) -> Vec<(usize, usize)> {
    let mut in_flight = BTreeMap::<_, VecDeque<usize>>::new();
    let mut pairs = Vec::new();
    for (index, step) in steps.enumerate() {
        let Some(transfer) = &step.transfer else { continue };
        let sends = in_flight.entry((transfer.queue, &transfer.fields)).or_default();
        if transfer.is_send {
            sends.push_back(index);
        } else if let Some(send) = sends.pop_front() {
            pairs.push((send, index));
        }
    }
    pairs
}

fn rows<'a>(trace: &'a Trace, selection: Option<&Selection>) -> Vec<Row<'a>> {
    let row = |index: usize| {
        let step = &trace.steps[index];
        Row { step, index: Some(index), label: label(step) }
    };
    if let Some(selection) = selection {
        return selection
            .steps
            .iter()
            .map(|chosen| row(chosen.number - 1 - trace.omitted))
            .collect();
    }
    let mut rows = Vec::from_iter((0..trace.steps.len()).map(row));
    for step in &trace.blocked {
        let label = format!("blocked: {}", label(step));
        rows.push(Row { step, index: None, label: label.trim_end_matches([':', ' ']).to_owned() });
    }
    rows
}

impl<'a> Chart<'a> {
    fn new(trace: &'a Trace, rows: Vec<Row<'a>>, title: String) -> Self {
        let mut widths = BTreeMap::new();
        for Row { step, label, .. } in &rows {
            let process = process_of(step);
            let width = widths.entry(process).or_insert_with(|| text_width(&process_name(process)));
            *width = text_width(label).max(*width);
        }
        let mut columns = BTreeMap::new();
        let mut right = LEFT;
        for (process, width) in widths {
            columns.insert(process, right + width / 2);
            right += width + BETWEEN_COLUMNS;
        }
        // The font of the title is a sixth larger.
        let width = right.max(text_width(&title) * 7 / 6 + 20).max(text_width(LEGEND) + 20);
        let height = y_of(rows.len()) + ROW;
        Self { trace, title, rows, columns, width, height }
    }

    fn x_of(&self, row: usize) -> usize {
        self.columns[&process_of(self.rows[row].step)]
    }

    fn heading(&self) -> String {
        let Self { width, height, .. } = self;
        let title = markup(&self.title);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\">\n\
             <style>{STYLE}</style>\n\
             {ARROW_HEAD}\n\
             <rect class=\"page\" width=\"{width}\" height=\"{height}\"/>\n\
             <text class=\"title\" x=\"10\" y=\"16\">{title}</text>\n\
             <text class=\"remark\" x=\"10\" y=\"36\">{LEGEND}</text>\n"
        )
    }

    fn cycle(&self) -> String {
        let Some(start) = self.trace.cycle_start else { return String::new() };
        let top = y_of(self.rows.partition_point(|row| row.index.is_some_and(|own| own < start)))
            - ROW / 2;
        format!(
            "<rect class=\"cycle\" y=\"{top}\" width=\"{}\" height=\"{}\"/>\n\
             <text class=\"remark\" x=\"10\" y=\"{}\">the shaded part repeats for ever</text>\n",
            self.width,
            self.height - top,
            self.height - 14
        )
    }

    fn lifelines(&self) -> String {
        let bottom = self.height - ROW;
        let mut svg = String::new();
        for (&process, &x) in &self.columns {
            let name = process_name(process);
            svg += &format!(
                "<line class=\"life\" x1=\"{x}\" x2=\"{x}\" y1=\"{HEADS}\" y2=\"{bottom}\"/>\n"
            );
            svg += &boxed(x, HEADS, "process", &name, &name);
        }
        svg
    }

    /// The side of the box in `row` that faces the box in the row `other`.
    fn side(&self, row: usize, other: usize) -> usize {
        let middle = self.x_of(row);
        let half = text_width(&self.rows[row].label) / 2;
        if middle <= self.x_of(other) { middle + half } else { middle - half }
    }

    fn arrows(&self) -> String {
        let mut svg = String::new();
        let row_of = |index: usize| {
            self.rows.binary_search_by_key(&index, |row| row.index.unwrap_or(usize::MAX)).ok()
        };
        for (send, receive) in deliveries(self.trace.steps.iter()) {
            let Some((send, receive)) = row_of(send).zip(row_of(receive)) else { continue };
            svg += &format!(
                "<line class=\"message\" x1=\"{}\" y1=\"{}\" x2=\"{}\" y2=\"{}\"/>\n",
                self.side(send, receive),
                y_of(send),
                self.side(receive, send),
                y_of(receive)
            );
        }
        svg
    }

    fn boxes(&self) -> String {
        let mut svg = String::new();
        for (row, Row { step, index, label }) in self.rows.iter().enumerate() {
            let y = y_of(row);
            if let Some(index) = index {
                let number = self.trace.omitted + index + 1;
                svg += &format!("<text class=\"number\" x=\"22\" y=\"{y}\">{number}</text>");
            }
            let class = if index.is_none_or(|index| self.trace.is_failed(index)) {
                "fault"
            } else if step.is_advice {
                "advice"
            } else {
                "step"
            };
            let Statement { file, line, text } = &step.statement;
            svg += &boxed(self.x_of(row), y, class, label, &format!("{file}:{line}: {text}"));
        }
        svg
    }
}
