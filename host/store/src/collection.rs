//! A collection's definition, and what follows from it for each record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::words::{Purpose, push_terms};
use crate::{Error, Result, Value, sort_key};

/// With its key, a row must fit in a PostgreSQL index too.
const MAX_INDEXED_BYTES: usize = 2_000;
const MAX_ROWS_PER_INDEX: usize = 1_000;

/// Fields are named by dotted paths, which look through lists.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    /// Fields that redaction keeps.
    pub structural: Vec<String>,
    /// Fields for full-text search.
    pub text: Vec<String>,
    pub indexes: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Collection(Arc<Named>);

#[derive(Debug)]
struct Named {
    name: String,
    definition: Definition,
    /// The definition as it is stored, which is how a change to it is noticed.
    encoded: String,
}

/// What one record puts into the indexes.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    /// Each row's index, by its place in the definition, and its position there.
    pub(crate) rows: BTreeSet<(u32, Vec<u8>)>,
    pub(crate) text: String,
}

impl Collection {
    pub fn new(name: String, definition: Definition) -> Self {
        let encoded = serde_json::to_string(&definition).expect("a definition holds only text");
        Self(Arc::new(Named { name, definition, encoded }))
    }

    pub(crate) fn decode(name: String, encoded: String) -> Result<Self> {
        match serde_json::from_str(&encoded) {
            Ok(definition) => Ok(Self(Arc::new(Named { name, definition, encoded }))),
            Err(error) => Err(Error::Fault(format!("the definition of `{name}` is damaged: {error}"))),
        }
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn encoded(&self) -> &str {
        &self.0.encoded
    }

    pub(crate) fn structural(&self) -> &[String] {
        &self.0.definition.structural
    }

    pub(crate) fn has_text(&self) -> bool {
        !self.0.definition.text.is_empty()
    }

    /// An index's place in the definition, and how many fields it has.
    pub(crate) fn index(&self, name: &str) -> Result<(u32, usize)> {
        let found = (0..).zip(&self.0.definition.indexes).find(|(_, (known, _))| *known == name);
        found.map(|(slot, (_, fields))| (slot, fields.len())).ok_or_else(|| {
            Error::Invalid(format!("`{}` has no index {name:?}; declare it in the manifest", self.0.name))
        })
    }

    pub(crate) fn parse(&self, body: &str) -> Result<Map<String, Json>> {
        serde_json::from_str(body)
            .map_err(|error| Error::Invalid(format!("a record of `{}` must be a JSON object: {error}", self.0.name)))
    }

    pub(crate) fn derive(&self, key: &str, body: &str) -> Result<Derived> {
        let record = self.parse(body)?;
        let mut derived = Derived::default();
        for (slot, (index, fields)) in (0..).zip(&self.0.definition.indexes) {
            let too_much = |what| Error::Invalid(format!("the index `{index}` of `{}` takes {what}", self.0.name));
            let mut positions = vec![Vec::new()];
            for field in fields {
                let values: Vec<Value> = leaves_at(&record, field).into_iter().filter_map(indexable).collect();
                if positions.len() * values.len() > MAX_ROWS_PER_INDEX {
                    return Err(too_much(format!("at most {MAX_ROWS_PER_INDEX} values from one record")));
                }
                let extend = |position: &Vec<u8>, value| {
                    let mut position = position.clone();
                    sort_key::push(&mut position, value);
                    position
                };
                positions = positions.iter().flat_map(|lead| values.iter().map(|value| extend(lead, value))).collect();
                if positions.iter().any(|position| position.len() > MAX_INDEXED_BYTES) {
                    return Err(too_much(format!("at most {MAX_INDEXED_BYTES} bytes; shorten `{field}`")));
                }
            }
            for mut position in positions {
                sort_key::push_text(&mut position, key);
                derived.rows.insert((slot, position));
            }
        }
        let texts = self.0.definition.text.iter().flat_map(|field| leaves_at(&record, field)).filter_map(Json::as_str);
        texts.for_each(|text| derived.text.extend([text, " "]));
        Ok(derived)
    }
}

impl Derived {
    pub(crate) fn terms(&self) -> String {
        let mut terms = String::new();
        push_terms(&mut terms, &self.text, Purpose::Index);
        terms
    }
}

fn leaves_at<'a>(record: &'a Map<String, Json>, path: &str) -> Vec<&'a Json> {
    fn walk<'a>(value: Option<&'a Json>, path: Option<&str>, found: &mut Vec<&'a Json>) {
        match (value, path) {
            (Some(Json::Array(items)), _) => items.iter().for_each(|item| walk(Some(item), path, found)),
            (Some(Json::Object(fields)), Some(path)) => {
                let (name, rest) = first_step(path);
                walk(fields.get(name), rest, found);
            }
            (Some(leaf), None) => found.push(leaf),
            _ => {}
        }
    }
    let (mut found, (name, rest)) = (Vec::new(), first_step(path));
    walk(record.get(name), rest, &mut found);
    found
}

pub(crate) fn first_step(path: &str) -> (&str, Option<&str>) {
    path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)))
}

fn indexable(value: &Json) -> Option<Value> {
    match value {
        Json::Bool(flag) => Some(Value::Flag(*flag)),
        Json::Number(number) => number.as_f64().map(Value::Number),
        Json::String(text) => Some(Value::Text(text.clone())),
        _ => None,
    }
}
