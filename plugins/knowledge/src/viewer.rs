//! Who may see what. Each entity and relation is filed under one audience, and a caller reads only
//! the audiences that they belong to, so that hidden records take no part in a page or a count.

use crate::entity_api::Visibility;
use serde::{Deserialize, Serialize};
use witmoot_sdk::caller;

const PROJECT: &str = "project";
/// For a relation between the private entities of two identities.
const NOBODY: &str = "nobody";
const CLAIMED: &str = "claimed:";
const AUTHENTICATED: &str = "authenticated:";

#[derive(Clone, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Audience(String);

pub(crate) struct Viewer {
    pub identity: String,
    /// The audience of what this caller makes private.
    pub own: Audience,
    audiences: Vec<Audience>,
}

impl Viewer {
    /// Whoever proves a name sees what was written under a claim to it, but not the reverse.
    pub(crate) fn current() -> Self {
        let caller::Profile { identity, authenticated, .. } = caller::current();
        let claimed = Audience(format!("{CLAIMED}{identity}"));
        let proven = authenticated.then(|| Audience(format!("{AUTHENTICATED}{identity}")));
        let own = proven.clone().unwrap_or_else(|| claimed.clone());
        Self { identity, own, audiences: [Audience::project(), claimed].into_iter().chain(proven).collect() }
    }

    pub(crate) fn sees(&self, audience: &Audience) -> bool {
        self.audiences.contains(audience)
    }

    pub(crate) fn audiences(&self) -> impl Iterator<Item = &str> {
        self.audiences.iter().map(Audience::as_str)
    }
}

impl Audience {
    pub(crate) fn project() -> Self {
        Self(PROJECT.into())
    }

    pub(crate) fn of(visibility: Visibility, owner: &Self) -> Self {
        if visibility.is_private() { owner.clone() } else { Self::project() }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_project(&self) -> bool {
        self.0 == PROJECT
    }

    pub(crate) fn identity(&self) -> Option<&str> {
        self.0.split_once(':').map(|(_, identity)| identity)
    }

    /// Those who belong to both.
    pub(crate) fn and(&self, other: &Self) -> Self {
        match (self.identity(), other.identity()) {
            _ if self == other || other.is_project() => self.clone(),
            _ if self.is_project() => other.clone(),
            (Some(one), Some(another)) if one == another => Self(format!("{AUTHENTICATED}{one}")),
            _ => Self(NOBODY.into()),
        }
    }
}

impl Visibility {
    pub(crate) fn is_private(self) -> bool {
        !matches!(self, Self::Public | Self::TeamPrivate)
    }
}
