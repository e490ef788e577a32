//! The free text of a problem or a proposal. Kept apart, it is not stored anew with each claim or review.

use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Result};

const WORDINGS: Collection<Wording> = Collection::new("wordings");

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wording {
    pub title: String,
    pub description: String,
    /// A problem's resolution, or the message that settled a proposal.
    pub outcome: Option<String>,
}

impl Wording {
    pub(crate) fn load(kind: &str, id: &str) -> Result<Self> {
        Ok(WORDINGS.get(&format!("{kind}/{id}"))?.unwrap_or_default())
    }

    pub(crate) fn save(&self, kind: &str, id: &str) -> Result<()> {
        WORDINGS.put(&format!("{kind}/{id}"), self)
    }
}
