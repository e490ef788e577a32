//! Calls operations by name, with the caller's rights.

use crate::{Result, host};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Calls one of the plugin's own operations or, with the `catalog` permission, another plugin's.
pub fn call<T: DeserializeOwned>(operation: &str, arguments: &impl Serialize) -> Result<T> {
    let result = host::catalog::call(operation, &serde_json::to_string(arguments)?)?;
    Ok(serde_json::from_str(&result)?)
}
