//! A part as a flowchart that stands alone: it also declares the ends that other parts hold.

use super::Part;
use crate::graph_api::NodeKind;
use crate::{node, text};
use std::collections::BTreeMap;
use witmoot_sdk::Result;

const LABEL_CHARS: usize = 80;

pub(super) fn render(part: &Part) -> Result<String> {
    let mut lines = vec!["flowchart LR".to_owned()];
    // Nodes are named by counters, so that nothing a caller wrote is ever read as syntax.
    let mut numbers = BTreeMap::new();
    let ends = part.relations.iter().flat_map(|relation| [relation.source.clone(), relation.target.clone()]);
    for reference in part.entities.iter().map(|entity| entity.reference()).chain(ends) {
        if !numbers.contains_key(&reference) {
            lines.push(format!("  n{}{}", numbers.len(), shape(&reference)?));
            numbers.insert(reference, numbers.len());
        }
    }
    lines.extend(part.relations.iter().map(|relation| {
        format!("  n{} -->|\"{}\"| n{}", numbers[&relation.source], label(&relation.r#type), numbers[&relation.target])
    }));
    lines.extend(part.next.as_ref().map(|_| "  more([\"More follows in the next part\"])".to_owned()));
    Ok(lines.join("\n") + "\n")
}

fn shape(reference: &str) -> Result<String> {
    let node = node::describe(reference, 0)?;
    let title = label(&node.title);
    Ok(match node.kind {
        NodeKind::Entity => {
            let state = if node.superseded { ", superseded" } else { "" };
            format!("[\"{title}<br>{}{state}\"]", label(&node.type_.unwrap_or_default()))
        }
        NodeKind::Problem => format!("([\"Problem {title}\"])"),
        NodeKind::Proposal => format!("([\"Proposal {title}\"])"),
        NodeKind::Thought => format!("([\"Thought {title}\"])"),
    })
}

/// One line of plain text. Even inside quotes Mermaid acts on HTML, Markdown, icons, comments and the
/// word "direction" before a space, but it reads `#NN;` as just that character.
fn label(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()).collect();
    let encode = |c: char| match c.is_ascii_punctuation() && !matches!(c, '.' | ',' | '-' | '/' | '?' | '!' | '\'') {
        true => format!("#{};", c as u32),
        false => c.to_string(),
    };
    let line: String = text::shortened(&words.join(" "), LABEL_CHARS).chars().map(encode).collect();
    line.replace("direction ", "direction#32;")
}
