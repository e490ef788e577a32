//! Whose plugins may run. A package names no publisher: its key decides, and the operator says whose that is.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use witmoot_catalog::PublicKey;
use witmoot_store::{self as store, Collection, Records};

use super::change::Change;
use super::installed::Installed;
use super::{Plugins, system};

const MAX_PUBLISHER_CHARS: usize = 64;
const UNSIGNED: &str = "unsigned";

pub(super) static KEYS: LazyLock<Collection> =
    LazyLock::new(|| system::collection("keys", &["key", "publisher", "revoked"]));
pub(super) static RULES: LazyLock<Collection> = LazyLock::new(|| system::collection("trust", &["forbidden"]));

#[derive(Clone, Debug, Default)]
pub struct Trust {
    /// By the key's text.
    keys: BTreeMap<String, TrustedKey>,
    pub forbids_unsigned: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TrustedKey {
    pub publisher: String,
    pub key: String,
    pub revoked: bool,
}

#[derive(Deserialize, Serialize)]
struct Rule {
    forbidden: bool,
}

/// Why the operator's choices keep a plugin from running.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Disabled { name: String },
    Revoked { publisher: String },
    UnknownKey { key: String },
    Unsigned,
}

impl Trust {
    pub(super) fn read(records: &mut Records) -> store::Result<Self> {
        let keys: Vec<TrustedKey> = system::read_all(records, &KEYS)?;
        let unsigned: Option<Rule> = system::read_one(records, &RULES, UNSIGNED)?;
        Ok(Self {
            keys: keys.into_iter().map(|key| (key.key.clone(), key)).collect(),
            forbids_unsigned: unsigned.is_some_and(|rule| rule.forbidden),
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &TrustedKey> {
        self.keys.values()
    }

    pub fn key(&self, key: &str) -> Option<&TrustedKey> {
        self.keys.get(key)
    }

    /// The publisher of what this key signed, or why that may not run.
    pub(super) fn admit(&self, signer: Option<&str>) -> Result<Option<&str>, Halt> {
        let Some(signer) = signer else { return if self.forbids_unsigned { Err(Halt::Unsigned) } else { Ok(None) } };
        match self.keys.get(signer) {
            None => Err(Halt::UnknownKey { key: signer.to_owned() }),
            Some(TrustedKey { publisher, revoked: true, .. }) => Err(Halt::Revoked { publisher: publisher.clone() }),
            Some(TrustedKey { publisher, .. }) => Ok(Some(publisher)),
        }
    }

    pub(super) fn halt(&self, record: &Installed) -> Option<Halt> {
        // A built-in plugin is trusted as the binary is.
        let untrusted = record.digest.as_ref().and_then(|_| self.admit(record.signer.as_deref()).err());
        untrusted.or_else(|| record.disabled.then(|| Halt::Disabled { name: record.name.clone() }))
    }
}

impl Plugins<'_> {
    pub fn trust(&self) -> Result<Trust> {
        Ok(self.host.registry()?.trust.clone())
    }

    /// A publisher may have any number of keys, and a key has one publisher.
    pub fn trust_key(&self, publisher: &str, key: &PublicKey) -> Result<()> {
        let fits = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '@');
        ensure!(
            (1..=MAX_PUBLISHER_CHARS).contains(&publisher.chars().count()) && publisher.chars().all(fits),
            "a publisher's name takes up to {MAX_PUBLISHER_CHARS} letters, digits, `-`, `_`, `.` and `@`"
        );
        let record = TrustedKey { publisher: publisher.to_owned(), key: key.to_string(), revoked: false };
        self.change("trust.add", |registry| match registry.trust.key(&record.key).filter(|known| !known.revoked) {
            None => Ok(Change::new(format!("Trusted {key} as {publisher}")).put(&KEYS, &record.key, &record)),
            Some(known) if known.publisher == publisher => Ok(Change::default()),
            Some(TrustedKey { publisher: other, .. }) => bail!(
                "that key is trusted as {other} already; to move it, first run `witmoot trust revoke {other} --key {key}`"
            ),
        })
    }

    /// Revokes one of a publisher's keys, or all of them.
    pub fn revoke(&self, publisher: &str, only: Option<&PublicKey>) -> Result<()> {
        let only = only.map(PublicKey::to_string);
        self.change("trust.revoke", |registry| {
            let mut keys: Vec<_> = registry.trust.keys().filter(|key| key.publisher == publisher).collect();
            ensure!(!keys.is_empty(), "there is no publisher {publisher:?}; see `witmoot trust list`");
            keys.retain(|key| only.as_ref().is_none_or(|only| *only == key.key));
            ensure!(!keys.is_empty(), "that is not one of the keys of {publisher}; see `witmoot trust list`");
            let change = Change::new(format!("Revoked {} of {publisher}", only.as_deref().unwrap_or("every key")));
            Ok(keys
                .into_iter()
                .filter(|key| !key.revoked)
                .fold(change, |change, key| change.put(&KEYS, &key.key, &TrustedKey { revoked: true, ..key.clone() })))
        })
    }

    pub fn forbid_unsigned(&self, forbidden: bool) -> Result<()> {
        self.change("trust.unsigned", |registry| {
            let change = Change::new(format!("{} unsigned plugins", if forbidden { "Forbade" } else { "Allowed" }));
            let is_news = registry.trust.forbids_unsigned != forbidden;
            Ok(if is_news { change.put(&RULES, UNSIGNED, &Rule { forbidden }) } else { change })
        })
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disabled { name } => write!(f, "it is disabled; the operator can run `witmoot plugin enable {name}`"),
            Self::Revoked { publisher } => {
                write!(f, "it is signed with a revoked key of {publisher}; install a copy signed with a trusted key")
            }
            Self::UnknownKey { key } => write!(
                f,
                "it is signed with a key that is not trusted; if you know whose it is, run `witmoot trust add PUBLISHER {key}`"
            ),
            Self::Unsigned => {
                f.write_str("it is not signed, and unsigned plugins are forbidden here; install a signed copy")
            }
        }
    }
}

impl std::error::Error for Halt {}
