//! A tool's parameters: their schema, and the check of what a client gives for them.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    name: &'static str,
    kind: Kind,
    description: &'static str,
    is_required: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    /// Text, for which a number will do.
    Reference,
    /// JSON as text, for which the object itself will do. Some clients refuse a schema with an open object in it.
    Document,
    Texts,
    OneOf(&'static [&'static str]),
    Whole,
    Number,
    Flag,
}

pub(super) const AGENT: Parameter = optional("agent", Kind::Text, "Whom you act as. By default, this server's agent.");
pub(super) const AFTER: Parameter = optional("after", Kind::Text, "To go on with a list that said it has more.");

pub(super) const fn required(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, description, is_required: true }
}

pub(super) const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, description, is_required: false }
}

pub(super) fn schema(parameters: &[Parameter]) -> JsonObject {
    let property = |parameter: &Parameter| {
        let mut property = match parameter.kind {
            Kind::Text | Kind::Reference | Kind::Document => json!({ "type": "string" }),
            Kind::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            Kind::OneOf(cases) => json!({ "type": "string", "enum": cases }),
            Kind::Whole => json!({ "type": "integer" }),
            Kind::Number => json!({ "type": "number" }),
            Kind::Flag => json!({ "type": "boolean" }),
        };
        property["description"] = parameter.description.into();
        (parameter.name.to_owned(), property)
    };
    let required: Vec<&str> = parameters.iter().filter(|it| it.is_required).map(|it| it.name).collect();
    let mut schema = JsonObject::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), parameters.iter().map(property).collect());
    schema.extend((!required.is_empty()).then(|| ("required".to_owned(), required.into())));
    schema
}

/// Models fill in parameters that they do not need with null or "": those are left out.
pub(super) fn read(tool: &str, parameters: &[Parameter], given: JsonObject) -> Result<JsonObject, String> {
    let mut arguments = JsonObject::new();
    for (name, value) in given {
        let Some(parameter) = parameters.iter().find(|known| known.name == name) else {
            let known: Vec<String> = parameters.iter().map(|known| format!("`{}`", known.name)).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("{tool} has no parameter `{name:.100}`; it takes {known}"));
        };
        if !value.is_null() && value != "" {
            let value = parameter.kind.read(value).map_err(|expected| format!("`{name}` must be {expected}"))?;
            arguments.insert(name, value);
        }
    }
    match parameters.iter().find(|it| it.is_required && !arguments.contains_key(it.name)) {
        Some(missing) => Err(format!("`{}` is missing or empty. {}", missing.name, missing.description)),
        None => Ok(arguments),
    }
}

impl Kind {
    /// The error is what was expected.
    fn read(self, value: Value) -> Result<Value, String> {
        let is_case = |text: &str, cases: &[&str]| cases.iter().any(|case| case.eq_ignore_ascii_case(text));
        match (self, value) {
            (Self::Text | Self::Reference, value @ Value::String(_))
            | (Self::Document, value @ Value::Object(_))
            | (Self::Number, value @ Value::Number(_))
            | (Self::Flag, value @ Value::Bool(_)) => Ok(value),
            (Self::Reference, Value::Number(number)) => Ok(number.to_string().into()),
            (Self::Document, Value::String(text)) => {
                serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| format!("JSON: {error}"))
            }
            (Self::Texts, Value::Array(list)) if list.iter().all(Value::is_string) => Ok(list.into()),
            (Self::OneOf(cases), Value::String(text)) if is_case(&text, cases) => Ok(text.to_lowercase().into()),
            (Self::Whole, value) if value.as_f64().is_some_and(|it| it >= 0.0 && it.fract() == 0.0) => Ok(value),
            (Self::Text | Self::Reference, _) => Err("a string".to_owned()),
            (Self::Document, _) => Err("an object, or its JSON text".to_owned()),
            (Self::Texts, _) => Err("a list of strings".to_owned()),
            (Self::OneOf(cases), _) => Err(format!("one of {}", cases.join(", "))),
            (Self::Whole, _) => Err("a whole number, not below 0".to_owned()),
            (Self::Number, _) => Err("a number".to_owned()),
            (Self::Flag, _) => Err("true or false".to_owned()),
        }
    }
}
