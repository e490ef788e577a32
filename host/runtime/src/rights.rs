//! What a caller may do. Rights can be narrowed and written down, and never widened.

use serde::{Deserialize, Serialize};
use witmoot_catalog::Role;

use crate::Failure;
use crate::failure::code;
use crate::host::Shared;
use crate::sandbox::Level;

/// What proved a caller's identity. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    pub id: String,
    /// In milliseconds since 1970.
    pub expires_at: Option<u64>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Rights {
    pub(crate) role: Role,
    pub(crate) level: Level,
    /// An operation must match a pattern of each list.
    pub(crate) allow: Vec<Vec<String>>,
    /// The rights last only while all of these do.
    pub(crate) credentials: Vec<Credential>,
}

impl Credential {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|end| end <= now())
    }
}

impl Rights {
    pub(crate) fn narrow_to(&mut self, other: Self) {
        (self.role, self.level) = (self.role.min(other.role), self.level.min(other.level));
        other.allow.into_iter().for_each(|patterns| push_new(&mut self.allow, patterns));
        other.credentials.into_iter().for_each(|credential| push_new(&mut self.credentials, credential));
    }
}

impl Shared {
    /// Fails once a credential has expired or been revoked.
    pub(crate) fn check_credentials(&self, credentials: &[Credential]) -> Result<(), Failure> {
        credentials.iter().try_for_each(|credential| {
            let fate = match credential.has_expired() {
                true => "expired",
                false if self.is_revoked(credential)? => "been revoked",
                false => return Ok(()),
            };
            Err(Failure::new(code::DENIED, format!("the token that this work was begun with has {fate}")))
        })
    }
}

/// In milliseconds since 1970.
pub(crate) fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond() as u64
}

pub(crate) fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// `*` stands for any text, dots included.
pub fn matches_pattern(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = name.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let after = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    after.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_whole_name() {
        for (pattern, name, expected) in [
            ("thought.*", "thought.session.list", true),
            ("thought.*", "thoughtful.list", false),
            ("thought", "thought.forward", false),
            ("*.list", "hub.problem.list", true),
            ("hub.*.get", "hub.get", false),
            ("hub.*.g*t", "hub.problem.get", true),
            ("*", "vars.get", true),
        ] {
            assert_eq!(matches_pattern(pattern, name), expected, "{pattern} {name}");
        }
    }
}
