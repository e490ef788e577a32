//! Where a plugin may send HTTP requests.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Host;

use crate::{Invalid, invalid};

/// One item of a manifest's `network` list.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub enum NetworkRule {
    Origins(Origins),
    /// `{name}`: the origin of that setting's value, which only the operator can change.
    Setting(String),
}

/// A set of origins, as a manifest or the operator writes it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub enum Origins {
    /// `*`.
    Any,
    /// `https://*.example.com`: the names below this origin's, at any depth, and not that name itself.
    Below(Origin),
    One(Origin),
}

/// A scheme, a host and a port, in their canonical spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub tls: bool,
    pub host: Host,
    pub port: u16,
}

impl Origin {
    pub fn of_url(text: &str) -> Result<Self, Invalid> {
        let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        match url.map(|url| url.origin()) {
            Some(url::Origin::Tuple(scheme, host, port)) => Ok(Self { tls: scheme == "https", host, port }),
            _ => Err(invalid!("{text:?} is not an address such as \"https://api.example.com\"")),
        }
    }

    /// As a `Host` header has it.
    pub fn authority(&self) -> String {
        let is_usual_port = self.port == if self.tls { 443 } else { 80 };
        if is_usual_port { self.host.to_string() } else { format!("{}:{}", self.host, self.port) }
    }

    /// Without the dot that may end it, which changes nothing about where it leads.
    pub fn name(&self) -> Option<&str> {
        if let Host::Domain(name) = &self.host { Some(name.trim_end_matches('.')) } else { None }
    }
}

impl Origins {
    pub fn contains(&self, origin: &Origin) -> bool {
        let (Self::Below(base) | Self::One(base)) = self else { return true };
        let host_fits = match (self, origin.name().zip(base.name())) {
            (Self::Below(_), names) => {
                names.and_then(|(name, base)| name.strip_suffix(base)).is_some_and(|start| start.ends_with('.'))
            }
            (_, Some((name, base))) => name == base,
            (_, None) => origin.host == base.host,
        };
        host_fits && (origin.tls, origin.port) == (base.tls, base.port)
    }

    /// Whether the two sets have an origin in common.
    pub fn meets(&self, other: &Self) -> bool {
        let holds_base = |outer: &Self, inner: &Self| match inner {
            Self::Any => true,
            Self::One(origin) => outer.contains(origin),
            Self::Below(base) => matches!(outer, Self::Below(_)) && (outer == inner || outer.contains(base)),
        };
        holds_base(self, other) || holds_base(other, self)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.tls { "https" } else { "http" }, self.authority())
    }
}

impl fmt::Display for Origins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("*"),
            Self::Below(base) => f.write_str(&base.to_string().replacen("://", "://*.", 1)),
            Self::One(origin) => origin.fmt(f),
        }
    }
}

impl FromStr for Origins {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text == "*" {
            return Ok(Self::Any);
        }
        let base = text.replacen("://*.", "://", 1);
        let origin = Origin::of_url(&base)?;
        // A path would look like a limit, and be none.
        if url::Url::parse(&base).is_ok_and(|url| url.as_str() != format!("{origin}/")) {
            return Err(invalid!("{text:?} is more than an origin; give only a scheme, a host and a port"));
        }
        // One that is spelt `%2A` would be stored as `*`, and then be read as a wildcard.
        let has_star = base.contains('*') || origin.name().is_some_and(|name| name.contains('*'));
        match base == text {
            true if !has_star => Ok(Self::One(origin)),
            false if !has_star && origin.name().is_some_and(|name| name.contains('.')) => Ok(Self::Below(origin)),
            _ => Err(invalid!("{text:?} has a misplaced `*`; write it as in \"https://*.example.com\"")),
        }
    }
}

impl TryFrom<String> for Origins {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<Origins> for String {
    fn from(origins: Origins) -> Self {
        origins.to_string()
    }
}

impl TryFrom<String> for NetworkRule {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(name) => Ok(Self::Setting(name.to_owned())),
            None => text.parse().map(Self::Origins),
        }
    }
}

impl From<NetworkRule> for String {
    fn from(rule: NetworkRule) -> Self {
        match rule {
            NetworkRule::Origins(origins) => origins.into(),
            NetworkRule::Setting(name) => format!("{{{name}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_matches_scheme_host_and_port() {
        for (rule, url, expected) in [
            ("https://api.example.com", "https://API.example.com:443/v1?x", true),
            ("https://api.example.com", "https://api.example.com.", true),
            ("https://api.example.com", "http://api.example.com", false),
            ("https://api.example.com", "https://api.example.com:8443", false),
            ("https://api.example.com", "https://api.example.com@evil.test", false),
            ("https://api.example.com", "https://a.api.example.com", false),
            ("https://*.example.com", "https://a.b.example.com", true),
            ("https://*.example.com", "https://example.com", false),
            ("https://*.example.com", "https://notexample.com", false),
            ("https://*.example.com", "https://a.example.com.evil.test", false),
            ("https://*.example.com:8443", "https://a.example.com", false),
            ("http://127.0.0.1:8080", "http://0x7f.1:8080", true),
            ("http://127.0.0.1:8080", "http://localhost:8080", false),
        ] {
            let origins: Origins = rule.parse().unwrap();
            assert_eq!(origins.contains(&Origin::of_url(url).unwrap()), expected, "{rule} {url}");
            assert_eq!(origins.to_string(), rule);
        }
    }

    #[test]
    fn a_rule_cannot_carry_a_path_a_user_or_a_loose_wildcard() {
        for text in [
            "https://example.com/only/here",
            "https://me@example.com",
            "ftp://example.com",
            "https://*.com",
            "https://*",
            "https://%2A.example.com",
            "https://＊.example.com",
            "https://a.*.example.com",
            "https://*.*.example.com",
            "http://*.127.0.0.1",
        ] {
            assert!(text.parse::<Origins>().is_err(), "{text}");
        }
    }
}
