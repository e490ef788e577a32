//! TypeScript for a stranger's JSON Schema. What cannot be said, or would be too long, is `any`.

use serde_json::Value;

use super::Foreign;
use crate::typescript::escape;

/// References can loop, and can multiply.
const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 32 << 10;

const BLOCK: &str = "{ type: string; text?: string; data?: string; mimeType?: string; [detail: string]: any }";

struct Writer<'a> {
    root: &'a Value,
    with_docs: bool,
    /// Roughly how many more bytes may be written.
    room: usize,
}

impl Foreign {
    pub(crate) fn signature(&self, arrow: &str) -> String {
        let needs_arguments = self.input_schema["required"].as_array().is_some_and(|names| !names.is_empty());
        let optional = if needs_arguments { "" } else { "?" };
        let structured = match &self.output_schema {
            Some(schema) => format!("structuredContent: {}", write(schema, false)),
            None => "structuredContent?: any".to_owned(),
        };
        let input = write(&self.input_schema, true);
        format!("(args{optional}: {input}){arrow} Promise<{{ content: Array<{BLOCK}>; {structured} }}>")
    }
}

fn write(root: &Value, with_docs: bool) -> String {
    Writer { root, with_docs, room: MAX_BYTES }.of(root, MAX_DEPTH)
}

impl Writer<'_> {
    fn of(&mut self, schema: &Value, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.spend(8)) else { return "any".into() };
        let list = |keyword: &str| schema[keyword].as_array().filter(|items| !items.is_empty());
        if let Some(reference) = schema["$ref"].as_str() {
            let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
            return target.map_or_else(|| "any".into(), |target| self.of(target, depth));
        }
        let constant = schema.get("const").map(std::slice::from_ref);
        if let Some(values) = constant.or(list("enum").map(Vec::as_slice)) {
            let literal =
                |value: &Value| if value.is_object() || value.is_array() { "any".into() } else { value.to_string() };
            let union = values.iter().map(literal).collect::<Vec<_>>().join(" | ");
            return if self.spend(union.len()) { union } else { "any".into() };
        }
        if !schema["properties"].is_object() {
            for (keyword, operator) in [("anyOf", " | "), ("oneOf", " | "), ("allOf", " & ")] {
                let Some(parts) = list(keyword) else { continue };
                return format!("({})", parts.iter().map(|it| self.of(it, depth)).collect::<Vec<_>>().join(operator));
            }
        }
        let kinds = list("type").map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
        let of_kind = |kind: &Value| match kind.as_str() {
            Some(kind @ ("string" | "number" | "boolean" | "null")) => kind.to_owned(),
            Some("integer") => "number".into(),
            Some("array") if schema["prefixItems"].is_array() => "any[]".into(),
            Some("array") => format!("Array<{}>", self.of(&schema["items"], depth)),
            Some("object") => self.object(schema, depth),
            _ if schema["properties"].is_object() => self.object(schema, depth),
            _ => "any".into(),
        };
        kinds.iter().take(MAX_DEPTH).map(of_kind).collect::<Vec<_>>().join(" | ")
    }

    fn object(&mut self, schema: &Value, depth: usize) -> String {
        let (others, mut members) = (&schema["additionalProperties"], Vec::new());
        let Some(properties) = schema["properties"].as_object().filter(|properties| !properties.is_empty()) else {
            return format!("Record<string, {}>", self.of(others, depth));
        };
        let mut is_open = others.is_object() || *others == true;
        for (name, property) in properties {
            let docs = property["description"].as_str().filter(|_| self.with_docs).unwrap_or_default();
            if !self.spend(name.len() + docs.len()) {
                is_open = true;
                break;
            }
            let docs = match escape(&docs.split_whitespace().collect::<Vec<_>>().join(" ")) {
                docs if docs.is_empty() => docs,
                docs => format!("/** {docs} */ "),
            };
            let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let key = if is_plain { name.clone() } else { Value::from(name.as_str()).to_string() };
            let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
            members.push(format!("{docs}{key}{}: {}", if is_required { "" } else { "?" }, self.of(property, depth)));
        }
        members.extend(is_open.then(|| "[other: string]: any".to_owned()));
        format!("{{ {} }}", members.join("; "))
    }

    /// Whether there was room.
    fn spend(&mut self, bytes: usize) -> bool {
        self.room = self.room.saturating_sub(bytes);
        self.room > 0
    }
}
