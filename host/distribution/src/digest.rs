//! SHA-256 digests, which pin a source to one content.

use std::fmt;

use anyhow::{Result, ensure};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Digest(String);

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(witmoot_catalog::digest(bytes))
    }

    /// Reads `PREFIX` and 64 hexadecimal digits.
    pub(crate) fn parse(text: &str, prefix: &str) -> Result<Self> {
        let hex = text.strip_prefix(prefix).unwrap_or_default();
        ensure!(
            hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "a digest must be `{prefix}` followed by 64 hexadecimal digits"
        );
        Ok(Self(hex.to_ascii_lowercase()))
    }

    pub(crate) fn hex(&self) -> &str {
        &self.0
    }

    /// `what` names the bytes in the error.
    pub(crate) fn verify(&self, bytes: &[u8], what: &str) -> Result<()> {
        let actual = Self::of(bytes);
        ensure!(
            actual == *self,
            "{what} has the digest {actual}, not {self}, so it has been changed or damaged; ask its publisher"
        );
        Ok(())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}
