//! TypeScript for shapes. Each declaration stands alone, on one line.

use crate::{Case, Field, Operation, Shape};

/// Records deeper than this are `object` in a brief signature.
const BRIEF_DEPTH: usize = 1;

#[derive(Clone, Copy)]
struct Style {
    input: bool,
    /// How many more levels of records to spell out.
    depth: usize,
    docs: bool,
}

impl Operation {
    /// The whole declaration, with the documentation of each argument.
    pub fn typescript(&self) -> String {
        let style = Style { input: true, depth: usize::MAX, docs: true };
        let output = self.function.output().map(|shape| of(shape, Style { input: false, docs: false, ..style }));
        let optional = if self.function.input.iter().all(|field| field.shape.is_option()) { "?" } else { "" };
        let (input, output) = (object(&self.function.input, style), output.unwrap_or_else(|| "null".into()));
        format!("tb.{}(args{optional}: {input}): Promise<{output}>", self.name)
    }

    /// The arguments alone, short enough for an error message.
    pub fn signature(&self) -> String {
        let style = Style { input: true, depth: BRIEF_DEPTH, docs: false };
        format!("{}({})", self.name, object(&self.function.input, style))
    }
}

impl Shape {
    /// What a caller may pass for this shape, short enough for an error message.
    pub fn expectation(&self) -> String {
        of(self, Style { input: true, depth: BRIEF_DEPTH, docs: false })
    }
}

fn of(shape: &Shape, style: Style) -> String {
    match shape {
        Shape::Bool => "boolean".into(),
        Shape::Integer(integer) if integer.is_wide() => "number | string".into(),
        Shape::Integer(_) | Shape::Float32 | Shape::Float64 => "number".into(),
        Shape::Id if style.input => "string | number".into(),
        Shape::Char | Shape::Text | Shape::Id => "string".into(),
        Shape::Json => "any".into(),
        Shape::Bytes => "string /* base64 */".into(),
        Shape::List(item) => match of(item, style) {
            item if item.contains(" | ") => format!("Array<{item}>"),
            item => format!("{item}[]"),
        },
        Shape::Tuple(items) => format!("[{}]", join(items.iter().map(|item| of(item, style)), ", ")),
        Shape::Record(fields) => object(fields, style),
        Shape::Enum(names) => join(names.iter().map(|name| format!("\"{}\"", name.json)), " | "),
        Shape::Flags(names) => {
            let optional = if style.input { "?" } else { "" };
            format!("{{ {} }}", join(names.iter().map(|name| format!("{}{optional}: boolean", name.json)), "; "))
        }
        Shape::Variant(cases) => cases_of(cases, style),
        Shape::Result(cases) => cases_of(cases, style),
        Shape::Option(inner) => format!("{} | null", some(inner, style)),
    }
}

fn some(inner: &Shape, style: Style) -> String {
    let text = of(inner, style);
    if inner.is_option() { format!("{{ tag: \"some\"; val: {text} }}") } else { text }
}

fn object(fields: &[Field], style: Style) -> String {
    if fields.is_empty() {
        return "{}".into();
    }
    let Some(depth) = style.depth.checked_sub(1) else { return "object".into() };
    let style = Style { depth, ..style };
    let member = |field: &Field| {
        let docs = match style.docs && !field.docs.is_empty() {
            true => format!("/** {} */ ", field.docs.replace("*/", "*\\/").replace("\n\n", " ")),
            false => String::new(),
        };
        match &*field.shape {
            Shape::Option(inner) if style.input => format!("{docs}{}?: {}", field.name.json, some(inner, style)),
            shape => format!("{docs}{}: {}", field.name.json, of(shape, style)),
        }
    };
    format!("{{ {} }}", join(fields.iter().map(member), "; "))
}

fn cases_of(cases: &[Case], style: Style) -> String {
    let case = |case: &Case| match &case.payload {
        Some(payload) => format!("{{ tag: \"{}\"; val: {} }}", case.name.json, of(payload, style)),
        None => format!("{{ tag: \"{}\" }}", case.name.json),
    };
    join(cases.iter().map(case), " | ")
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
