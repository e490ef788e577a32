//! Where a plugin may send HTTP requests.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Invalid, invalid};

/// One item of a manifest's `network` list.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub enum NetworkRule {
    Origin(Origin),
    /// `{name}`: the origin of that setting's value, which only the operator can change.
    Setting(String),
}

/// A scheme, a host and a port, in their canonical spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(url::Origin);

impl Origin {
    pub fn of_url(text: &str) -> Result<Self, Invalid> {
        parse_url(text).map(|url| Self(url.origin()))
    }
}

fn parse_url(text: &str) -> Result<url::Url, Invalid> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| invalid!("{text:?} is not an address such as \"https://api.example.com\""))
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.ascii_serialization())
    }
}

impl TryFrom<String> for NetworkRule {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        if let Some(name) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            return Ok(Self::Setting(name.to_owned()));
        }
        let url = parse_url(&text)?;
        let origin = Origin(url.origin());
        // A path would look like a limit, and be none.
        if url.as_str() != format!("{origin}/") || text.contains('*') {
            return Err(invalid!("{text:?} is more than an origin; give only a scheme, a host and a port"));
        }
        Ok(Self::Origin(origin))
    }
}

impl From<NetworkRule> for String {
    fn from(rule: NetworkRule) -> Self {
        match rule {
            NetworkRule::Origin(origin) => origin.to_string(),
            NetworkRule::Setting(name) => format!("{{{name}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_scheme_host_and_port() {
        let origin = |text| Origin::of_url(text).unwrap();
        assert_eq!(origin("https://API.example.com:443/v1?x"), origin("https://api.example.com"));
        for other in ["http://api.example.com", "https://api.example.com:8443", "https://api.example.com@evil.test"] {
            assert_ne!(origin(other), origin("https://api.example.com"), "{other}");
        }
    }

    #[test]
    fn a_rule_cannot_carry_a_path_or_a_user() {
        for text in ["https://example.com/only/here", "https://me@example.com", "ftp://example.com"] {
            assert!(NetworkRule::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
