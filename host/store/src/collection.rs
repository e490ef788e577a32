//! A collection's definition, and what follows from it for each record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::fields::{Fields, first_step};
use crate::words::{Purpose, push_terms};
use crate::{Error, Result, Value, sort_key};

/// With its key, a row must fit in a PostgreSQL index too.
const MAX_INDEXED_BYTES: usize = 2_000;
const MAX_ROWS_PER_INDEX: usize = 1_000;
/// Room for a time, a number and two ids.
const USUAL_POSITION_BYTES: usize = 128;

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
    /// The top-level fields that some index reads.
    indexed_fields: Vec<String>,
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
        Self::named(name, definition, encoded)
    }

    pub(crate) fn decode(name: String, encoded: String) -> Result<Self> {
        match serde_json::from_str(&encoded) {
            Ok(definition) => Ok(Self::named(name, definition, encoded)),
            Err(error) => Err(Error::Fault(format!("the definition of `{name}` is damaged: {error}"))),
        }
    }

    fn named(name: String, definition: Definition, encoded: String) -> Self {
        let paths = definition.indexes.values().flatten().chain(&definition.text);
        let indexed_fields = Vec::from_iter(paths.map(|path| first_step(path).0.to_owned()).collect::<BTreeSet<_>>());
        Self(Arc::new(Named { name, definition, encoded, indexed_fields }))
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

    /// As [`Collection::derive`], for a record that was accepted once.
    pub(crate) fn derive_stored(&self, key: &str, body: &str) -> Result<Derived> {
        self.derive(key, body).map_err(|why| Error::Fault(format!("a stored record is damaged: {why}")))
    }

    pub(crate) fn derive(&self, key: &str, body: &str) -> Result<Derived> {
        let record = Fields::read(body, |name| self.0.indexed_fields.iter().any(|field| field == name))
            .map_err(|error| Error::Invalid(format!("a record of `{}` must be a JSON object: {error}", self.0.name)))?;
        let (mut derived, mut values) = (Derived::default(), Vec::new());
        for (slot, (index, fields)) in (0..).zip(&self.0.definition.indexes) {
            let too_much = |what| Error::Invalid(format!("the index `{index}` of `{}` takes {what}", self.0.name));
            if fields.iter().any(|field| !record.has(first_step(field).0)) {
                continue;
            }
            let mut positions = vec![Vec::with_capacity(USUAL_POSITION_BYTES)];
            for field in fields {
                values.clear();
                record.each_leaf_at(field, &mut |leaf| values.extend(is_indexable(leaf).then_some(leaf)));
                if positions.len() * values.len() > MAX_ROWS_PER_INDEX {
                    return Err(too_much(format!("at most {MAX_ROWS_PER_INDEX} values from one record")));
                }
                // One value is the usual case, and needs no copy.
                if let [value] = values[..] {
                    positions.iter_mut().for_each(|position| push(position, value));
                } else {
                    let extend = |lead: &Vec<u8>, value| {
                        let mut position = lead.clone();
                        push(&mut position, value);
                        position
                    };
                    positions =
                        positions.iter().flat_map(|lead| values.iter().map(|value| extend(lead, value))).collect();
                }
                if positions.iter().any(|position| position.len() > MAX_INDEXED_BYTES) {
                    return Err(too_much(format!("at most {MAX_INDEXED_BYTES} bytes; shorten `{field}`")));
                }
            }
            for mut position in positions {
                sort_key::push_text(&mut position, key);
                derived.rows.insert((slot, position));
            }
        }
        for field in &self.0.definition.text {
            record.each_leaf_at(field, &mut |leaf| {
                derived.text.extend(leaf.as_str().into_iter().flat_map(|text| [text, " "]))
            });
        }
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

fn is_indexable(value: &Json) -> bool {
    value.is_boolean() || value.is_number() || value.is_string()
}

fn push(position: &mut Vec<u8>, value: &Json) {
    match value {
        Json::Bool(flag) => sort_key::push(position, &Value::Flag(*flag)),
        Json::String(text) => sort_key::push_text(position, text),
        other => other.as_f64().into_iter().for_each(|number| sort_key::push(position, &Value::Number(number))),
    }
}
