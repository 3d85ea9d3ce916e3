//! The join points of a pointcut, as `weave list` shows them.

use serde_json::{Value, json};

use crate::aspect::Advice;
use crate::promela::{Node, tidy};
use crate::semantics::Model;
use crate::source::Position;
use crate::weaving::{Matches, Variant};

pub struct MatchList<'a> {
    pub model: &'a Model,
    pub is_json: bool,
    pub shows_xpath: bool,
}

impl MatchList<'_> {
    /// The lines for one pointcut, which may be that of an advice with this number.
    pub fn lines(&self, advice: Option<(usize, &Advice)>, matches: &Matches) -> String {
        let code = &self.model.code;
        let sources = &code.store.sources;
        let head = advice.map(|(_, advice)| advice.head);
        let position = head.map(|head| sources.position(head));
        let xpath = self.shows_xpath.then(|| matches.query.to_string());
        let mut text = String::new();
        if !self.is_json {
            if let (Some(head), Some(position)) = (head, &position) {
                text += &format!("{}: {}\n", place(position), tidy(sources.text(head)));
            }
            if let Some(xpath) = &xpath {
                text += &format!("{xpath}\n");
            }
        }
        for (id, number) in matches.points.iter().zip(1..) {
            let node = code.node(*id);
            let variant = match advice {
                Some((own, advice)) if advice.modifiers.is_each => {
                    Some(Variant { advice: own, number })
                }
                _ => None,
            };
            text += &if self.is_json {
                json_line(node, position.as_ref(), variant, xpath.as_deref())
            } else if let Some(variant) = variant {
                plain_line(node, &format!("  {variant}  "))
            } else {
                plain_line(node, if advice.is_some() { "  " } else { "" })
            };
        }
        text
    }
}

fn place(Position { file, line, column }: &Position) -> String {
    format!("{file}:{line}:{column}")
}

fn plain_line(node: Node<'_>, indent: &str) -> String {
    let process = node.process_name().map(|name| format!(" in {name}")).unwrap_or_default();
    let calls: Vec<String> =
        node.expanded_at().iter().map(|(name, at)| format!("{name} at {}", place(at))).collect();
    let calls =
        if calls.is_empty() { String::new() } else { format!("  (from {})", calls.join(", ")) };
    format!(
        "{indent}{}: {}{process}: {}{calls}\n",
        place(&node.position()),
        node.kind().name(),
        node.summary()
    )
}

fn json_line(
    node: Node<'_>,
    advice: Option<&Position>,
    variant: Option<Variant>,
    xpath: Option<&str>,
) -> String {
    let located = |Position { file, line, column }: &Position| json!({ "file": file, "line": line, "column": column });
    let named = |(name, at): &(String, Position)| {
        let mut call = located(at);
        call["name"] = json!(name);
        call
    };
    let mut object = located(&node.position());
    object["kind"] = json!(node.kind().name());
    object["process"] = json!(node.process_name());
    object["text"] = json!(node.summary());
    object["id"] = json!(node.first_in_tree().id.0);
    object["expanded_at"] = node.expanded_at().iter().map(named).collect::<Value>();
    if let Some(advice) = advice {
        object["advice"] = located(advice);
    }
    if let Some(variant) = variant {
        object["variant"] = json!(variant.to_string());
    }
    if let Some(xpath) = xpath {
        object["xpath"] = json!(xpath);
    }
    format!("{object}\n")
}
