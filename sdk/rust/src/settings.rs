//! The operator's values for the settings that the manifest declares.

use crate::{Error, Result};

pub use crate::host::settings::get;

/// As [`get`], for a setting that the plugin cannot do without.
pub fn require(name: &str) -> Result<String> {
    get(name).ok_or_else(|| {
        Error::unavailable(format!(
            "{name} is not set. An operator sets it with `witmoot plugin set PLUGIN {name} VALUE`."
        ))
    })
}
