//! The system store's record of each plugin.

use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use witmoot_store::Collection;

use super::system;
use crate::Choices;

const STRUCTURAL: &[&str] =
    &["name", "digest", "code", "signer", "publisher", "previous", "highestDataVersion", "disabled", "choices"];

pub(super) static PLUGINS: LazyLock<Collection> = LazyLock::new(|| system::collection("plugins", STRUCTURAL));

/// Keyed by the folded name, so that two plugins cannot differ only in their hyphens. It outlives
/// the plugin, as the plugin's records do.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Installed {
    pub(super) name: String,
    /// Names its file. A built-in plugin has none, and nor has one that was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) digest: Option<String>,
    /// The digest of the file's code alone, which names it in the compile cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) code: Option<String>,
    /// The public key that signed the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) signer: Option<String>,
    /// Whose the name is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) publisher: Option<String>,
    /// The digest of the file that a rollback returns to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) previous: Option<String>,
    /// Of all the versions that have had this name, so no project's records are beyond it.
    pub(super) highest_data_version: u32,
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) disabled: bool,
    pub(super) settings: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Choices::is_empty")]
    pub(super) choices: Choices,
    /// What a newer host on the same store has added.
    #[serde(flatten)]
    pub(super) unknown: serde_json::Map<String, serde_json::Value>,
}

impl Installed {
    /// What stays when the plugin goes. The operator's choices for it do not pass to the next.
    pub(super) fn vacated(&self) -> Self {
        let Self { name, publisher, highest_data_version, .. } = self.clone();
        Self { name, publisher, highest_data_version, ..Self::default() }
    }
}
