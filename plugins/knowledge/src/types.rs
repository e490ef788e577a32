//! A caller's choice of entity or relation types.

use crate::limits::{FILTER_TYPES, TYPE_BYTES, check_text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::{Collection, Error, Query, Result};

/// An empty list filters nothing out.
pub(crate) struct Types(Vec<String>);

impl Types {
    pub(crate) fn new(field: &str, types: Option<Vec<String>>) -> Result<Self> {
        let mut types = types.unwrap_or_default();
        types.sort();
        types.dedup();
        if types.len() > FILTER_TYPES {
            return Err(Error::invalid_argument(format!(
                "{field} has {} types. Give at most {FILTER_TYPES}.",
                types.len()
            )));
        }
        types.iter().try_for_each(|name| check_text(&format!("One of {field}"), name, TYPE_BYTES))?;
        Ok(Self(types))
    }

    pub(crate) fn allow(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|allowed| allowed == name)
    }

    /// What an audience has of these types, in a collection with the indexes `all` and `type`.
    pub(crate) fn queries<T: Serialize + DeserializeOwned>(
        &self,
        records: &Collection<T>,
        audience: &str,
    ) -> Vec<Query<T>> {
        let of_type = self.0.iter().map(|name| records.by("type").equals(name));
        of_type.chain(self.0.is_empty().then(|| records.by("all"))).map(|query| query.equals(audience)).collect()
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.0
    }
}
