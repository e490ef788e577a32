use super::{Part, link, short_name};
use crate::text;
use crate::thought_api::{Entry, ThoughtType};

pub(super) fn render(part: &Part) -> String {
    let session = &part.session;
    let title = if session.title.is_empty() { "Untitled" } else { &session.title };
    let mut blocks = vec![format!("# {}", line(title))];
    blocks.extend(session.description.as_deref().map(paragraphs));
    let mut facts = format!(
        "- Session: {}\n- Status: {}\n- Started: {}\n- Thoughts: {}\n- Branches: {}",
        session.id,
        text::name(session.status),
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
        heading += &format!(", {}", text::name(thought.thought_type).replace('_', " "));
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

/// Text that stays on its line.
fn line(text: &str) -> String {
    escape(&text::excerpt(text, usize::MAX)).replace('#', "\\#")
}

/// Text that keeps its lines and indentation, and starts no heading, list, table or code block.
fn paragraphs(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let lines: Vec<_> = text.trim_end().split(['\n', '\r']).map(str::trim_end).collect();
    let mut markdown = String::new();
    for (index, line) in lines.iter().enumerate() {
        let words = line.trim_start_matches([' ', '\t']);
        markdown += &"&nbsp;".repeat(line.len() - words.len());
        let (digits, rest) = words.split_at(words.len() - words.trim_start_matches(|c: char| c.is_ascii_digit()).len());
        let opens_block = match digits {
            "" => rest.starts_with(['#', '-', '+', '=']),
            _ => rest.strip_prefix(['.', ')']).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])),
        };
        markdown.extend([digits, if opens_block { "\\" } else { "" }, &escape(rest)]);
        match lines.get(index + 1) {
            Some(next) if !line.is_empty() && !next.is_empty() => markdown += "  \n",
            Some(_) => markdown += "\n",
            None => {}
        }
    }
    markdown
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        match character {
            // After a letter or digit an underscore cannot open emphasis, so names stay readable.
            '_' if previous.is_alphanumeric() => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            _ if character.is_control() && character != '\t' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
        previous = character;
    }
    escaped
}
