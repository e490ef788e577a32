use super::{Part, link, short_name};
use crate::text;
use crate::thought_api::Kind;
use std::collections::BTreeMap;

/// A node shows the start of its thought. The other formats have all of it.
const LABEL_CHARS: usize = 120;

pub(super) fn render(part: &Part) -> String {
    let mut lines = vec!["flowchart TD".to_owned()];
    // Node names are made of counters, never of anything that a caller wrote.
    let mut nodes = BTreeMap::new();
    let mut edges = Vec::new();
    for (index, chain) in part.chains().enumerate() {
        let branch = chain[0].branch_id.as_ref();
        lines.extend(branch.map(|id| format!("  subgraph b{index}[\"Branch {}\"]", escape(id))));
        let mut previous = chain[0].parent_thought_id.as_deref();
        for thought in chain {
            let node = format!("t{}", thought.position);
            let label = escape(&text::excerpt(&thought.content, LABEL_CHARS));
            let indent = if branch.is_some() { "    " } else { "  " };
            lines.push(format!("{indent}{node}[\"S{} {label}\"]", thought.number));
            nodes.insert(thought.id.as_str(), node);

            let link = link(thought);
            edges.extend(link.map(|(verb, target)| (thought.id.as_str(), format!("-. {verb} .->"), target)));
            // A backward thought comes before its target, so following it would be the wrong way round.
            let is_reversed = thought.kind == Kind::Backward && link.map(|(_, target)| target) == previous;
            edges.extend(previous.filter(|_| !is_reversed).map(|from| (from, "-->".to_owned(), thought.id.as_str())));
            previous = Some(&thought.id);
        }
        lines.extend(branch.map(|_| "  end".to_owned()));
    }

    for (from, arrow, to) in edges {
        let [from, to] = [from, to].map(|id| {
            let outside = format!("x{}", nodes.len());
            let declare = || {
                lines.push(format!("  {outside}([\"Thought {}, in another part\"])", escape(short_name(id))));
                outside
            };
            nodes.entry(id).or_insert_with(declare).clone()
        });
        lines.push(format!("  {from} {arrow} {to}"));
    }
    lines.extend(part.next.as_ref().map(|next| format!("  more([\"More follows. Export again after {next}\"])")));
    lines.join("\n") + "\n"
}

/// Mermaid reads quotes, HTML, Markdown, icons and directives even inside a label, so all but the
/// plainest punctuation becomes an entity code.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        // Mermaid's lexer takes any line with "direction LR" in it for that statement.
        let ends_keyword = character.is_whitespace() && escaped.ends_with("direction");
        if ends_keyword || (character.is_ascii_punctuation() && !".,?!'-/".contains(character)) {
            escaped += &format!("#{};", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
