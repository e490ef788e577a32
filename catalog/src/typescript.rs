//! TypeScript for shapes: on one line for a reader, or spread out for a compiler.

use std::collections::BTreeMap;

use heck::ToLowerCamelCase;

use crate::{Case, Description, Field, Function, Operation, Shape};

/// Records deeper than this are `object` in a brief signature.
const BRIEF_DEPTH: usize = 1;

#[derive(Clone, Copy)]
struct Style {
    input: bool,
    /// How many more levels of records to spell out.
    depth: usize,
    docs: bool,
    /// In a declaration file, how many levels the current line is indented. A compiler refuses what
    /// the types leave out, so there an input also lists the other forms that a script may pass.
    indent: Option<usize>,
}

const BRIEF: Style = Style { input: true, depth: BRIEF_DEPTH, docs: false, indent: None };

/// What stands at one dotted name of `tb`: an operation, a namespace of them, or both.
#[derive(Default)]
struct Member<'a> {
    function: Option<&'a Function>,
    below: BTreeMap<&'a str, Member<'a>>,
}

impl Description {
    /// Adds the plugin to the type of `tb`, in a file that also declares a script's globals.
    pub fn declarations(&self) -> String {
        let mut plugin = Member::default();
        for operation in self.operations.iter().filter(|operation| !operation.is_internal) {
            let path = operation.name.split('.').skip(1);
            path.fold(&mut plugin, |member, name| member.below.entry(name).or_default()).function =
                Some(&operation.function);
        }
        let member = plugin.declare(&self.manifest.name.to_lower_camel_case(), &self.manifest.description, 2);
        format!("declare namespace Witmoot {{\n  interface Plugins {}\n}}\n", block([member].into_iter(), 1))
    }
}

impl Member<'_> {
    fn declare(&self, name: &str, docs: &str, indent: usize) -> String {
        let declared = match self.function {
            Some(function) if self.below.is_empty() => callable(function, " =>", indent),
            function => {
                let call = function.map(|function| comment(docs, indent + 1) + &callable(function, ":", indent + 1));
                let below = self.below.iter().map(|(name, member)| {
                    member.declare(name, member.function.map_or("", |function| &function.docs), indent + 1)
                });
                block(call.into_iter().chain(below), indent)
            }
        };
        format!("{}readonly {name}: {declared}", comment(docs, indent))
    }
}

fn callable(function: &Function, arrow: &str, indent: usize) -> String {
    let style = Style { input: true, depth: usize::MAX, docs: true, indent: Some(indent) };
    signature(function, arrow, style, Style { input: false, ..style })
}

fn signature(function: &Function, arrow: &str, input: Style, output: Style) -> String {
    if let Some(tool) = &function.foreign {
        return tool.signature(arrow);
    }
    let optional = if function.input.iter().all(|field| field.shape.is_option()) { "?" } else { "" };
    let output = function.output().map_or_else(|| "null".into(), |shape| of(shape, output));
    format!("(args{optional}: {}){arrow} Promise<{output}>", object(&function.input, input))
}

impl Operation {
    /// The whole declaration, with the documentation of each argument.
    pub fn typescript(&self) -> String {
        let style = Style { depth: usize::MAX, docs: true, ..BRIEF };
        let output = Style { input: false, docs: false, ..style };
        format!("tb.{}{}", self.name, signature(&self.function, ":", style, output))
    }

    /// The arguments alone, short enough for an error message.
    pub fn signature(&self) -> String {
        let input = if self.function.foreign.is_some() { "object".into() } else { object(&self.function.input, BRIEF) };
        format!("{}({input})", self.name)
    }
}

impl Shape {
    /// What a caller may pass for this shape, short enough for an error message.
    pub fn expectation(&self) -> String {
        of(self, BRIEF)
    }
}

fn of(shape: &Shape, style: Style) -> String {
    let checked_input = style.input && style.indent.is_some();
    match shape {
        Shape::Integer(integer) if checked_input && integer.is_wide() => "number | string | bigint".into(),
        Shape::Bytes if checked_input => "string /* base64 */ | Uint8Array | ArrayBuffer".into(),
        Shape::List(item) if checked_input => format!("ReadonlyArray<{}>", of(item, style)),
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
        Shape::Tuple(items) => {
            let modifier = if checked_input { "readonly " } else { "" };
            format!("{modifier}[{}]", join(items.iter().map(|item| of(item, style)), ", "))
        }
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
        // To a compiler, `{}` is any value at all.
        return if style.indent.is_some() { "Record<string, never>" } else { "{}" }.into();
    }
    let Some(depth) = style.depth.checked_sub(1) else { return "object".into() };
    let inside = Style { depth, indent: style.indent.map(|indent| indent + 1), ..style };
    let member = |field: &Field| {
        let docs = match inside.indent {
            _ if !style.docs || field.docs.is_empty() => String::new(),
            Some(indent) => comment(&field.docs, indent),
            None => format!("/** {} */ ", escape(&field.docs).replace("\n\n", " ")),
        };
        match &*field.shape {
            Shape::Option(inner) if style.input && style.indent.is_none() => {
                format!("{docs}{}?: {}", field.name.json, some(inner, inside))
            }
            shape if style.input && shape.is_option() => format!("{docs}{}?: {}", field.name.json, of(shape, inside)),
            shape => format!("{docs}{}: {}", field.name.json, of(shape, inside)),
        }
    };
    match style.indent {
        Some(indent) => block(fields.iter().map(member), indent),
        None => format!("{{ {} }}", join(fields.iter().map(member), "; ")),
    }
}

/// Braces around members, each on a line of its own.
fn block(members: impl Iterator<Item = String>, indent: usize) -> String {
    let margin = "  ".repeat(indent);
    format!("{{\n{}{margin}}}", join(members.map(|member| format!("{margin}  {member};\n")), ""))
}

/// A doc comment, up to where the thing that it describes begins.
fn comment(docs: &str, indent: usize) -> String {
    let (docs, margin) = (escape(docs), "  ".repeat(indent));
    match docs.lines().count() {
        0 => String::new(),
        1 => format!("/** {} */\n{margin}", docs.trim()),
        _ => {
            let lines = docs.lines().map(|line| format!("{margin} * {line}").trim_end().to_owned());
            format!("/**\n{}\n{margin} */\n{margin}", join(lines, "\n"))
        }
    }
}

/// Keeps a plugin's text inside its comment.
pub(crate) fn escape(docs: &str) -> String {
    docs.replace("*/", "*\\/")
}

fn cases_of(cases: &[Case], style: Style) -> String {
    let case = |case: &Case| match &case.payload {
        Some(payload) => format!("{{ tag: \"{}\"; val: {} }}", case.name.json, of(payload, style)),
        None if style.input && style.indent.is_some() => format!("{{ tag: \"{0}\" }} | \"{0}\"", case.name.json),
        None => format!("{{ tag: \"{}\" }}", case.name.json),
    };
    join(cases.iter().map(case), " | ")
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use crate::description::tests::describe;

    #[test]
    fn declares_operations_and_namespaces_with_their_docs() {
        let wit = "interface stock {
            record item {
                /// Ends a comment: */
                name: string,
            }
            /// Adds an item.
            ///
            /// Or none.
            new: func(item: option<item>) -> list<item>;
        }
        world w {
            export stock;
            /// Counts.
            export stock: func() -> u8;
        }";
        let expected = r"declare namespace Witmoot {
  interface Plugins {
    /** d */
    readonly myShop: {
      /** Counts. */
      readonly stock: {
        /** Counts. */
        (args?: Record<string, never>): Promise<number>;
        /**
         * Adds an item.
         *
         * Or none.
         */
        readonly new: (args?: {
          item?: {
            /** Ends a comment: *\/ */
            name: string;
          } | null;
        }) => Promise<{
          /** Ends a comment: *\/ */
          name: string;
        }[]>;
      };
    };
  }
}
";
        assert_eq!(describe("", wit).unwrap().declarations(), expected);
    }
}
