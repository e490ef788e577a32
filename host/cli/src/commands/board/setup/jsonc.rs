//! Edits JSON in place, so that its comments, trailing commas, order and layout stay as they were.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value, json};

/// JSON's white space. Any other kind can only be part of a comment or a string.
const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// A path's steps are keys, or places in a list.
pub(crate) struct Jsonc {
    text: String,
    /// Strict JSON: the text with spaces for its comments and trailing commas, so that offsets agree.
    plain: String,
    value: Value,
}

struct Member {
    name: String,
    /// Where its key starts, if it has one.
    start: usize,
    value: Range<usize>,
}

impl Jsonc {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let plain = without_extras(text)?;
        let value = if plain.trim_matches(BLANKS).is_empty() { json!({}) } else { serde_json::from_str(&plain)? };
        ensure!(value.is_object(), "it does not hold a JSON object");
        Ok(Self { text: text.into(), plain, value })
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// Null if it is not there.
    pub(crate) fn get(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.value, |value, step| match step.parse::<usize>() {
            Ok(place) if value.is_array() => &value[place],
            _ => &value[step],
        })
    }

    /// Makes the objects on the way. The place after a list's last adds to the list.
    pub(crate) fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        if self.get(path) == value {
            return Ok(());
        } else if self.plain.trim().is_empty() {
            let end = self.text.len();
            self.splice(&[(end..end, if end == 0 { "{}\n" } else { "\n{}\n" })])?;
        }
        let (span, depth) = self.descend(path)?;
        let nested = |steps: &[&str]| steps.iter().rfold(value.clone(), |inner, key| json!({ *key: inner }));
        if depth == path.len() || &self.plain[span.clone()] == "null" {
            let text = laid_out(&nested(&path[depth..]), self.indent_at(span.start));
            return self.splice(&[(span, &text)]);
        }
        let key = match self.get(&path[..depth]) {
            Value::Array(items) if path[depth] == items.len().to_string() => String::new(),
            parent => {
                ensure!(parent.is_object(), "{} is not an object", path[..depth].join("."));
                format!("{}: ", json!(path[depth]))
            }
        };
        let (outer, last, close) = (self.indent_at(span.start), self.members(&span)?.pop(), span.end - 1);
        let on_own_line = last.as_ref().filter(|last| self.text[span.start..last.start].contains('\n'));
        let indent = on_own_line.map_or_else(|| format!("{outer}  "), |last| self.indent_at(last.start).into());
        // After any comment that follows the last member.
        let end = self.text[..close].trim_end_matches(BLANKS).len();
        let closing = if self.text[end..close].contains('\n') { String::new() } else { format!("\n{outer}") };
        let member = format!("\n{indent}{key}{}{closing}", laid_out(&nested(&path[depth + 1..]), &indent));
        match last.map(|last| last.value.end).filter(|after| self.comma_in(*after..close).is_none()) {
            Some(after) => self.splice(&[(end..end, &member), (after..after, ",")]),
            None => self.splice(&[(end..end, &member)]),
        }
    }

    pub(crate) fn remove(&mut self, path: &[&str]) -> Result<()> {
        let Some((name, parents)) = path.split_last().filter(|_| !self.get(path).is_null()) else { return Ok(()) };
        let (span, _) = self.descend(parents)?;
        let members = self.members(&span)?;
        let Some(place) = members.iter().rposition(|member| member.name == *name) else { return Ok(()) };
        let Member { start, value, .. } = &members[place];
        let next = members.get(place + 1).map_or(span.end - 1, |next| next.start);
        // Its line goes with it, unless that would bring what follows into a comment.
        let ends_line = self.text[value.end..].trim_start_matches([',', ' ']).starts_with(['\r', '\n']);
        let whole =
            if ends_line { self.text[..*start].trim_end_matches(BLANKS).len()..value.end } else { *start..value.end };
        let before = place.checked_sub(1).and_then(|before| self.comma_in(members[before].value.end..*start));
        match (self.comma_in(value.end..next), before) {
            (Some(comma), _) => self.splice(&[(comma..comma + 1, ""), (whole, "")]),
            (None, Some(comma)) => self.splice(&[(whole, ""), (comma..comma + 1, "")]),
            (None, None) => self.splice(&[(whole, "")]),
        }?;
        // An earlier member with the same key would now count.
        if members[..place].iter().any(|member| member.name == *name) { self.remove(path) } else { Ok(()) }
    }

    /// The span of the deepest value on the path, and how many steps lead to it.
    fn descend(&self, path: &[&str]) -> Result<(Range<usize>, usize)> {
        let mut span = self.plain.len() - self.plain.trim_start().len()..self.plain.trim_end().len();
        for (depth, step) in path.iter().enumerate() {
            // Of two members with one key, clients take the last.
            match self.members(&span)?.into_iter().rfind(|member| member.name == *step) {
                Some(member) => span = member.value,
                None => return Ok((span, depth)),
            }
        }
        Ok((span, path.len()))
    }

    fn members(&self, span: &Range<usize>) -> Result<Vec<Member>> {
        let token_after = |from: usize| {
            let rest = self.plain[from..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
            let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            let start = self.plain.len() - rest.len();
            values.next()?.ok().map(|_| start..start + values.byte_offset())
        };
        let (mut members, mut from) = (Vec::new(), span.start + 1);
        let is_object = self.plain[span.start..].starts_with('{');
        if !is_object && !self.plain[span.start..].starts_with('[') {
            return Ok(members);
        }
        while let Some(first) = token_after(from) {
            let (start, mut name, mut value) = (first.start, members.len().to_string(), first);
            if is_object {
                name = serde_json::from_str(&self.plain[value.clone()])?;
                value = token_after(value.end).context("a key has no value")?;
            }
            from = value.end;
            members.push(Member { name, start, value });
        }
        Ok(members)
    }

    /// The comma in a gap between values, be it a trailing one.
    fn comma_in(&self, gap: Range<usize>) -> Option<usize> {
        without_comments(&self.text[gap.clone()]).ok()?.iter().position(|byte| *byte == b',').map(|at| gap.start + at)
    }

    fn indent_at(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The edits must go from the end towards the start.
    fn splice(&mut self, edits: &[(Range<usize>, &str)]) -> Result<()> {
        let (mut text, newline) = (self.text.clone(), if self.text.contains("\r\n") { "\r\n" } else { "\n" });
        for (span, new) in edits {
            text.replace_range(span.clone(), &new.replace('\n', newline));
        }
        *self = Self::parse(&text)?;
        Ok(())
    }
}

/// A list of words stays on one line.
fn laid_out(value: &Value, indent: &str) -> String {
    match value {
        Value::Array(words) if words.iter().all(Value::is_string) => {
            format!("[{}]", words.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        _ => format!("{value:#}").replace('\n', &format!("\n{indent}")),
    }
}

fn without_extras(text: &str) -> Result<String> {
    let mut bytes = without_comments(text)?;
    let (mut at, mut comma, mut previous) = (0, None, b'{');
    while let Some(&byte) = bytes.get(at) {
        match (byte, comma) {
            (b'}' | b']', Some(trailing)) => bytes[trailing] = b' ',
            (b'"', _) => at = string_end(&bytes, at),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            comma = (byte == b',' && !matches!(previous, b'{' | b'[')).then_some(at);
            previous = byte;
        }
        at += 1;
    }
    Ok(String::from_utf8(bytes)?)
}

fn without_comments(text: &str) -> Result<Vec<u8>> {
    let (mut bytes, mut at) = (text.as_bytes().to_vec(), 0);
    while at < bytes.len() {
        let end = match bytes[at..] {
            [b'/', b'/', ..] => text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end),
            [b'/', b'*', ..] => at + 4 + text[at + 2..].find("*/").context("a comment is never closed")?,
            _ => {
                at = if bytes[at] == b'"' { string_end(&bytes, at) } else { at } + 1;
                continue;
            }
        };
        bytes[at..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        at = end;
    }
    Ok(bytes)
}

/// The closing quote of the string that starts here.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while bytes.get(at).is_some_and(|byte| *byte != b'"') {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_keeps_the_space_that_ends_it() {
        let mut file = Jsonc::parse("{\n  // 注\u{3000}\n}").unwrap();
        file.set(&["a"], &json!(1)).unwrap();
        assert_eq!(file.into_text(), "{\n  // 注\u{3000}\n  \"a\": 1\n}");
    }

    #[test]
    fn a_repeated_key_is_removed_whole() {
        let mut file = Jsonc::parse(r#"{"env": {"A": 1, "B": 2, "A": 3}, "list": [1, 1]}"#).unwrap();
        file.remove(&["env", "A"]).and_then(|()| file.remove(&["list", "0"])).unwrap();
        assert_eq!(file.get(&[]), &json!({"env": {"B": 2}, "list": [1]}));
    }
}
