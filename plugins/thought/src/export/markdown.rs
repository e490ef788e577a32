use super::{Part, link, short_name};
use crate::text;
use crate::thought_api::{Entry, ThoughtType};
use witmoot_sdk::markup::{line, paragraphs};

pub(super) fn render(part: &Part) -> String {
    let session = &part.session;
    let title = if session.title.is_empty() { "Untitled" } else { &session.title };
    let mut blocks = vec![format!("# {}", line(title))];
    blocks.extend(session.description.as_deref().map(paragraphs));
    let mut facts = format!(
        "- Session: {}\n- Status: {}\n- Started: {}\n- Thoughts: {}\n- Branches: {}",
        session.id,
        text::spelling(session.status),
        session.created_at,
        session.thought_count,
        session.branch_count
    );
    if !session.tags.is_empty() {
        facts += &format!("\n- Tags: {}", line(&session.tags.join(", ")));
    }
    blocks.push(facts);

    for chain in part.chains() {
        blocks.push(match (&chain[0].branch_id, &chain[0].parent_thought_id) {
            (Some(id), Some(parent)) => format!("## Branch {}, from thought {}", line(id), line(short_name(parent))),
            (Some(id), None) => format!("## Branch {}", line(id)),
            (None, _) => "## Main chain".into(),
        });
        for thought in chain {
            blocks.extend([heading(thought), content(&thought.content)]);
            // JSON has no line that could close the fence.
            blocks.extend(thought.details.as_ref().map(|json| format!("```json\n{json}\n```")));
        }
    }
    blocks.extend(part.next.as_ref().map(|next| format!("*More follows. Export again with `after: \"{next}\"`.*")));
    blocks.join("\n\n") + "\n"
}

fn heading(thought: &Entry) -> String {
    let mut heading = format!("### Thought {}", line(short_name(&thought.id)));
    if thought.thought_type != ThoughtType::Reasoning {
        heading += &format!(", {}", text::spelling(thought.thought_type).replace('_', " "));
    }
    if let Some((verb, target)) = link(thought) {
        heading += &format!(" ({verb} {})", line(short_name(target)));
    }
    heading
}

/// A fenced block stays code, inside a fence of ours that nothing in it can close. The rest is text.
fn content(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\n', '\r']).collect();
    let (mut blocks, mut rest) = (Vec::new(), &lines[..]);
    while let Some(open) = rest.iter().position(|line| line.starts_with("```"))
        && let Some(length) = rest[open + 1..].iter().position(|line| line.trim_end() == "```")
    {
        let code =
            rest[open + 1..][..length].join("\n").replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{FFFD}");
        let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        let language: String = rest[open][3..].chars().filter(|c| c.is_alphanumeric() || "+-# ".contains(*c)).collect();
        blocks.extend([paragraphs(&rest[..open].join("\n")), format!("{fence}{language}\n{code}\n{fence}")]);
        rest = &rest[open + length + 2..];
    }
    blocks.push(paragraphs(&rest.join("\n")));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}
