//! A counterexample as a message sequence chart in SVG: a line for each process, and time downwards.

use std::collections::{BTreeMap, VecDeque};

use super::markup;
use super::text::assignments;
use crate::results::Kept;
use crate::source::width;
use crate::trace::Step;

const ROW: usize = 30;
const TOP: usize = 100;
const LEFT: usize = 50;
/// Of the monospaced font at 12 pixels.
const CHARACTER: f64 = 7.3;
const LONGEST_LABEL: usize = 44;

const STYLE: &str = "text{font:12px monospace;text-anchor:middle;dominant-baseline:middle;fill:#1f2328}\
.title{font-size:14px;font-weight:bold}.title,.remark{text-anchor:start}.number{fill:#777}\
.life{stroke:#bbb}rect{fill:#f6f8fa;stroke:#8c959f}.page{fill:#fff;stroke:none}.process{fill:#ddf4ff;stroke:#0969da}\
.advice{fill:#fff8c5;stroke:#9a6700;stroke-dasharray:3 2}.fault{fill:#ffebe9;stroke:#cf222e;stroke-width:2}\
.cycle{fill:#fbefff;stroke:none}.message{stroke:#0969da;stroke-width:1.5;marker-end:url(#head)}";

fn label(step: &Step) -> String {
    let text = &step.statement.text;
    let effect = match &step.transfer {
        Some(transfer) => Some(transfer.fields.clone()),
        None => Some(assignments(&step.changes)),
    };
    let effect = effect.filter(|effect| {
        !effect.is_empty() && !text.replace(' ', "").ends_with(&effect.replace(' ', ""))
    });
    let whole = effect.map_or(text.clone(), |effect| format!("{text}  [{effect}]"));
    width::shortened(whole, LONGEST_LABEL)
}

fn text_width(text: &str) -> usize {
    (width::of(text) as f64 * CHARACTER) as usize + 12
}

fn boxed(x: usize, y: usize, class: &str, text: &str, tip: &str) -> String {
    let (width, text, tip) = (text_width(text), markup(text), markup(tip));
    format!(
        "<g><title>{tip}</title><rect class=\"{class}\" x=\"{}\" y=\"{}\" width=\"{width}\" height=\"20\" rx=\"4\"/><text x=\"{x}\" y=\"{y}\">{text}</text></g>\n",
        x - width / 2,
        y - 10
    )
}

/// Each message that is received, as the indices of its send and its receive.
fn deliveries(steps: &[Step]) -> Vec<(usize, usize)> {
    let (mut in_flight, mut pairs) = (BTreeMap::<_, VecDeque<usize>>::new(), Vec::new());
    for (index, transfer) in
        steps.iter().enumerate().filter_map(|(index, step)| Some((index, step.transfer.as_ref()?)))
    {
        let sends = in_flight.entry((transfer.queue, &transfer.fields)).or_default();
        match transfer.is_send {
            true => sends.push_back(index),
            false => pairs.extend(sends.pop_front().map(|send| (send, index))),
        }
    }
    pairs
}

pub fn chart(kept: &Kept) -> String {
    let found = &kept.counterexample;
    let steps: Vec<&Step> = found.steps.iter().chain(&found.blocked).collect();
    let mut labels: Vec<String> = steps.iter().map(|step| label(step)).collect();
    labels[found.steps.len()..].iter_mut().for_each(|label| {
        *label = format!("blocked: {label}").trim_end_matches([':', ' ']).to_owned()
    });
    let name = |step: &Step| format!("{}[{}]", step.process, step.pid);
    // The width of each process's column, and then its middle.
    let mut columns: BTreeMap<(u32, String), usize> = BTreeMap::new();
    for (step, label) in steps.iter().zip(&labels) {
        let width = columns.entry((step.pid, name(step))).or_insert(text_width(&name(step)));
        *width = text_width(label).max(*width);
    }
    let mut right = LEFT;
    for place in columns.values_mut() {
        (*place, right) = (right + *place / 2, right + *place + 60);
    }
    let (x, y) = (
        |index: usize| columns[&(steps[index].pid, name(steps[index]))],
        |index: usize| TOP + ROW * index,
    );
    let (title, remark) = (
        format!("{}: {}", kept.title, kept.headline()),
        "Dashed boxes are advice. Brackets show what a step sends, takes or changes.",
    );
    let (width, height) = (
        right.max(text_width(&title) * 7 / 6 + 20).max(text_width(remark) + 20),
        y(steps.len()) + ROW,
    );
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n<style>{STYLE}</style>\n\
         <marker id=\"head\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\"><path d=\"M0 0L8 4L0 8z\" fill=\"#0969da\"/></marker>\n\
         <rect class=\"page\" width=\"{width}\" height=\"{height}\"/>\n<text class=\"title\" x=\"10\" y=\"16\">{}</text>\n<text class=\"remark\" x=\"10\" y=\"36\">{remark}</text>\n",
        markup(&title)
    );
    if let Some(top) = found.cycle_start.map(|start| y(start) - ROW / 2) {
        svg += &format!(
            "<rect class=\"cycle\" y=\"{top}\" width=\"{width}\" height=\"{}\"/>\n<text class=\"remark\" x=\"10\" y=\"{}\">the shaded part repeats for ever</text>\n",
            height - top,
            height - 14
        );
    }
    for ((_, name), &x) in &columns {
        svg += &format!(
            "<line class=\"life\" x1=\"{x}\" x2=\"{x}\" y1=\"66\" y2=\"{}\"/>\n{}",
            height - ROW,
            boxed(x, 66, "process", name, name)
        );
    }
    for (send, receive) in deliveries(&found.steps) {
        let edge = |index: usize, is_right: bool| {
            if is_right {
                x(index) + text_width(&labels[index]) / 2
            } else {
                x(index) - text_width(&labels[index]) / 2
            }
        };
        let (from, to) = (edge(send, x(send) <= x(receive)), edge(receive, x(receive) <= x(send)));
        svg += &format!(
            "<line class=\"message\" x1=\"{from}\" y1=\"{}\" x2=\"{to}\" y2=\"{}\"/>\n",
            y(send),
            y(receive)
        );
    }
    for (index, (step, label)) in steps.iter().zip(&labels).enumerate() {
        let is_step = index < found.steps.len();
        let class = if !is_step || found.is_failed(index) {
            "fault"
        } else if step.is_advice {
            "advice"
        } else {
            "step"
        };
        svg.extend(is_step.then(|| {
            format!(
                "<text class=\"number\" x=\"22\" y=\"{}\">{}</text>",
                y(index),
                found.omitted + index + 1
            )
        }));
        svg += &boxed(
            x(index),
            y(index),
            class,
            label,
            &format!("{}:{}: {}", step.statement.file, step.statement.line, step.statement.text),
        );
    }
    svg + "</svg>\n"
}
