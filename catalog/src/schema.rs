//! JSON Schema for shapes. It has no references or type arrays, which some clients reject.

use serde_json::{Map, Value, json};

use crate::{Case, Field, Function, Integer, Shape};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    In,
    Out,
}

pub(crate) fn input(function: &Function) -> Value {
    function.foreign.as_ref().map_or_else(|| object(&function.input, Direction::In), |tool| tool.input_schema.clone())
}

pub(crate) fn output(function: &Function) -> Value {
    if let Some(tool) = &function.foreign {
        return tool.result_schema();
    }
    function.output().map_or_else(|| json!({"type": "null"}), |shape| schema(shape, Direction::Out))
}

fn schema(shape: &Shape, direction: Direction) -> Value {
    let of = |shape: &Shape| schema(shape, direction);
    match shape {
        Shape::Bool => json!({"type": "boolean"}),
        Shape::Integer(integer) => {
            let bound = |bound: &i128| (*bound).clamp(-Integer::MAX_SAFE, Integer::MAX_SAFE) as i64;
            let (minimum, maximum) = (bound(integer.range().start()), bound(integer.range().end()));
            let number = json!({"type": "integer", "minimum": minimum, "maximum": maximum});
            match integer.is_wide() {
                true => json!({"anyOf": [number, {"type": "string", "pattern": "^-?[0-9]+$"}]}),
                false => number,
            }
        }
        Shape::Float32 | Shape::Float64 => json!({"type": "number"}),
        Shape::Char => json!({"type": "string", "minLength": 1, "maxLength": 1}),
        Shape::Id if direction == Direction::In => json!({"anyOf": [{"type": "string"}, {"type": "integer"}]}),
        Shape::Text | Shape::Id => json!({"type": "string"}),
        Shape::Json => json!({}),
        Shape::Bytes => json!({"type": "string", "contentEncoding": "base64"}),
        Shape::List(item) => json!({"type": "array", "items": of(item)}),
        Shape::Tuple(items) => {
            let schemas: Vec<_> = items.iter().map(|item| of(item)).collect();
            json!({"type": "array", "prefixItems": schemas, "minItems": items.len(), "maxItems": items.len()})
        }
        Shape::Record(fields) => object(fields, direction),
        Shape::Enum(names) => json!({"type": "string", "enum": names.iter().map(|n| &n.json).collect::<Vec<_>>()}),
        Shape::Flags(names) => {
            let flags: Map<_, _> = names.iter().map(|name| (name.json.clone(), of(&Shape::Bool))).collect();
            json!({"type": "object", "properties": flags, "additionalProperties": false})
        }
        Shape::Variant(cases) => cases_of(cases, direction),
        Shape::Result(cases) => cases_of(cases, direction),
        Shape::Option(inner) => json!({"anyOf": [some(inner, direction), {"type": "null"}]}),
    }
}

/// An option inside an option needs a tag, or its none would read as the outer one's.
fn some(inner: &Shape, direction: Direction) -> Value {
    let schema = schema(inner, direction);
    if inner.is_option() { tagged("some", Some(schema)) } else { schema }
}

fn object(fields: &[Field], direction: Direction) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for field in fields {
        let mut property = match &*field.shape {
            Shape::Option(inner) if direction == Direction::In => some(inner, direction),
            shape => {
                required.push(&field.name.json);
                schema(shape, direction)
            }
        };
        if !field.docs.is_empty() {
            property["description"] = field.docs.clone().into();
        }
        properties.insert(field.name.json.clone(), property);
    }
    let mut object = json!({"type": "object", "properties": properties, "required": required});
    // A later version of the plugin may return more fields.
    if direction == Direction::In {
        object["additionalProperties"] = false.into();
    }
    object
}

fn cases_of(cases: &[Case], direction: Direction) -> Value {
    let case = |case: &Case| tagged(&case.name.json, case.payload.as_deref().map(|shape| schema(shape, direction)));
    json!({"anyOf": cases.iter().map(case).collect::<Vec<_>>()})
}

fn tagged(tag: &str, payload: Option<Value>) -> Value {
    let tag = json!({"type": "string", "enum": [tag]});
    match payload {
        Some(val) => json!({"type": "object", "properties": {"tag": tag, "val": val}, "required": ["tag", "val"]}),
        None => json!({"type": "object", "properties": {"tag": tag}, "required": ["tag"]}),
    }
}
