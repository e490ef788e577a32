//! Reads a record that another board wrote. Blackboard checks none of its fields, so they may hold anything.

use crate::{input, limits};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use witmoot_sdk::{Error, Result, time};

/// Half of what the store takes as one record.
const MOST_BYTES: usize = 8 << 20;
/// Blackboard's name for an agent that gave none.
const NAMELESS: &str = "anon";

pub(crate) struct Row {
    fields: Map<String, Value>,
    /// What was changed in reading it.
    pub(crate) repairs: Vec<String>,
}

impl Row {
    pub(crate) fn parse(json: &str) -> Result<Self> {
        input::at_most("bytes", json.len(), MOST_BYTES)?;
        let fields = serde_json::from_str(json).map_err(|_| Error::invalid_argument("It is not a JSON object."))?;
        Ok(Self { fields, repairs: Vec::new() })
    }

    pub(crate) fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    pub(crate) fn id(&self) -> Result<String> {
        let id = self.get("id").as_str().filter(|id| input::is_id(id));
        id.map(str::to_owned).ok_or_else(|| Error::invalid_argument("It has no usable id."))
    }

    pub(crate) fn text(&self, field: &str) -> Result<String> {
        self.optional_text(field).ok_or_else(|| Error::invalid_argument(format!("It has no {field}.")))
    }

    pub(crate) fn optional_text(&self, field: &str) -> Option<String> {
        as_text(self.get(field))
    }

    pub(crate) fn number(&self, field: &str) -> Option<u64> {
        self.get(field).as_f64().map(|number| number as u64)
    }

    pub(crate) fn name(&mut self, field: &str) -> String {
        self.optional_name(field).unwrap_or_else(|| NAMELESS.into())
    }

    /// One line, short enough for an index.
    pub(crate) fn optional_name(&mut self, field: &str) -> Option<String> {
        let given = self.optional_text(field)?;
        let line = given.replace(char::is_control, " ");
        let name = input::trim(&line[..line.floor_char_boundary(limits::NAME_BYTES)]);
        if name != given {
            self.repairs.push(format!("Its {field} was made one line of at most {} bytes.", limits::NAME_BYTES));
        }
        input::given(Some(name)).map(str::to_owned)
    }

    /// A path or a task's key, short enough for an index.
    pub(crate) fn optional_key(&mut self, field: &str) -> Option<String> {
        let text = self.optional_text(field)?;
        Some(self.cut(field, text))
    }

    pub(crate) fn time(&self, field: &str) -> Result<String> {
        self.optional_time(field).ok_or_else(|| Error::invalid_argument(format!("Its {field} is not a time.")))
    }

    pub(crate) fn optional_time(&self, field: &str) -> Option<String> {
        self.get(field).as_str().and_then(time::parse).map(time::iso)
    }

    /// A bundle holds a list as an array, and SQLite as the text of one.
    pub(crate) fn list(&self, field: &str) -> Vec<String> {
        let items = |items: &[Value]| items.iter().filter_map(as_text).collect();
        match self.get(field) {
            Value::Array(array) => items(array),
            Value::String(json) => serde_json::from_str::<Vec<Value>>(json).map_or(vec![json.clone()], |it| items(&it)),
            _ => Vec::new(),
        }
    }

    /// A list whose items go into an index.
    pub(crate) fn keys(&mut self, field: &str) -> Vec<String> {
        let items = self.list(field);
        if items.len() > limits::LIST_ITEMS {
            self.repairs.push(format!("Only the first {} of its {field} were kept.", limits::LIST_ITEMS));
        }
        items.into_iter().take(limits::LIST_ITEMS).map(|item| self.cut(field, item)).collect()
    }

    /// An enum's case, in any letter case. An unknown one is taken as `otherwise`.
    pub(crate) fn case<T: DeserializeOwned>(&mut self, field: &str, otherwise: &str) -> Result<T> {
        let given = self.optional_text(field).unwrap_or_default();
        if let Ok(case) = serde_json::from_value(given.trim().to_lowercase().replace(['_', ' '], "-").into()) {
            return Ok(case);
        }
        self.reinterpreted(field, otherwise);
        Ok(serde_json::from_value(otherwise.into())?)
    }

    pub(crate) fn reinterpreted(&mut self, field: &str, taken_as: &str) {
        let given = self.optional_text(field).unwrap_or_default();
        if given != taken_as {
            self.repairs.push(format!("Its {field} \"{}\" was taken as {taken_as}.", input::excerpt(&given)));
        }
    }

    fn cut(&mut self, field: &str, mut text: String) -> String {
        if text.len() > limits::PATH_BYTES {
            text.truncate(text.floor_char_boundary(limits::PATH_BYTES));
            self.repairs.push(format!("Its {field} was cut to {} bytes.", limits::PATH_BYTES));
        }
        text
    }
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
