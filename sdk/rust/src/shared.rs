//! The store that belongs to the caller's identity, and is the same in every project.

use crate::{Result, host};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Calls one of the plugin's own operations with its collections in that store.
pub fn call<T: DeserializeOwned>(operation: &str, arguments: &impl Serialize) -> Result<T> {
    let result = host::shared::call(operation, &serde_json::to_string(arguments)?)?;
    Ok(serde_json::from_str(&result)?)
}
