use super::{Part, link, short_name};
use crate::text;
use crate::thought_api::{Entry, Kind};
use std::collections::BTreeMap;
use witmoot_sdk::markup::mermaid_label;

/// A node shows the start of its thought. The other formats have all of it.
const LABEL_CHARS: usize = 120;

pub(super) fn render(part: &Part) -> String {
    let mut lines = vec!["flowchart TD".to_owned()];
    // Node names are made of counters, never of anything that a caller wrote.
    let mut nodes = BTreeMap::new();
    let mut edges = Vec::new();
    for (index, chain) in part.chains().enumerate() {
        let branch = chain[0].branch_id.as_ref();
        lines.extend(branch.map(|id| format!("  subgraph b{index}[\"Branch {}\"]", mermaid_label(id))));
        let mut previous = None;
        for thought in chain {
            let node = format!("t{}", thought.position);
            let label = mermaid_label(&text::excerpt(&thought.content, LABEL_CHARS));
            let indent = if branch.is_some() { "    " } else { "  " };
            lines.push(format!("{indent}{node}[\"S{} {label}\"]", thought.number));
            nodes.insert(thought.id.as_str(), node);

            let id = thought.id.as_str();
            edges.extend(link(thought).map(|(verb, target)| (id, format!("-. {verb} .->"), target)));
            let from = match previous.replace(thought) {
                None => thought.parent_thought_id.as_deref(),
                // "Leads to" already joins the two, and in the right direction.
                Some(previous) if leads_to(previous, thought) || leads_to(thought, previous) => None,
                Some(previous) => Some(previous.id.as_str()),
            };
            edges.extend(from.map(|from| (from, "-->".to_owned(), id)));
        }
        lines.extend(branch.map(|_| "  end".to_owned()));
    }

    for (from, arrow, to) in edges {
        let [from, to] = [from, to].map(|id| {
            let outside = format!("x{}", nodes.len());
            let declare = || {
                lines.push(format!("  {outside}([\"Thought {}, in another part\"])", mermaid_label(short_name(id))));
                outside
            };
            nodes.entry(id).or_insert_with(declare).clone()
        });
        lines.push(format!("  {from} {arrow} {to}"));
    }
    lines.extend(part.next.as_ref().map(|next| format!("  more([\"More follows. Export again after {next}\"])")));
    lines.join("\n") + "\n"
}

fn leads_to(step: &Entry, goal: &Entry) -> bool {
    step.kind == Kind::Backward && step.target_thought_id.as_ref() == Some(&goal.id)
}
