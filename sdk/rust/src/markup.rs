//! Puts people's text into Markdown or Mermaid so that it stays text: it cannot forge a heading, a link or a node.

/// Markdown that stays on its line.
pub fn line(text: &str) -> String {
    escape(&one_line(text)).replace('#', "\\#")
}

/// Markdown that keeps its lines and indentation, and starts no heading, list, table or code block.
pub fn paragraphs(text: &str) -> String {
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

/// [`paragraphs`] as a block quote.
pub fn quote(text: &str) -> String {
    let lines: Vec<_> = paragraphs(text)
        .split('\n')
        .map(|line| if line.is_empty() { ">".into() } else { format!("> {line}") })
        .collect();
    lines.join("\n")
}

/// One line for a quoted label in Mermaid. It reads quotes, HTML, Markdown, icons and directives even
/// there, so all but the plainest punctuation becomes an entity code.
pub fn mermaid_label(text: &str) -> String {
    let encode = |c: char| match c.is_ascii_punctuation() && !".,?!'-/".contains(c) {
        true => format!("#{};", u32::from(c)),
        false => c.to_string(),
    };
    // Its lexer takes any line with "direction LR" in it for that statement.
    one_line(text).chars().map(encode).collect::<String>().replace("direction ", "direction#32;")
}

fn one_line(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()).collect();
    words.join(" ")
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
