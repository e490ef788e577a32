//! Where a package is: in a file, at a URL or in a registry.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use url::Url;

use crate::digest::Digest;
use crate::text::one_line;
use crate::{Reference, http};

#[derive(Clone, Debug)]
pub enum Source {
    File(PathBuf),
    Web(WebAddress),
    Oci(Reference),
}

/// A URL that may be fetched, and the digest that its fragment pins it to.
#[derive(Clone, Debug)]
pub struct WebAddress {
    pub(crate) url: Url,
    pub(crate) pin: Option<Digest>,
}

impl Source {
    /// No error repeats the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let is_scheme =
            |scheme: &str| scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
        let Some((scheme, rest)) = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) else {
            return Ok(Self::File(text.into()));
        };
        match scheme.to_ascii_lowercase().as_str() {
            "oci" => Reference::parse(rest).map(Self::Oci),
            "https" | "http" => WebAddress::parse(text).map(Self::Web),
            "file" => {
                let path = Url::parse(text).ok().and_then(|url| url.to_file_path().ok());
                path.map(Self::File).context("the file:// URL names no file on this machine; give the file's path")
            }
            _ => bail!("{}:// is not supported; use oci://, https:// or a file's path", one_line(scheme)),
        }
    }

    /// The whole source, if its content cannot change. Unlike `Display`, this includes a URL's query.
    pub(crate) fn pinned(&self) -> Option<String> {
        match self {
            Self::File(_) => None,
            Self::Web(address) => address.pin.as_ref().map(|pin| format!("{}#sha256={}", address.url, pin.hex())),
            Self::Oci(reference) => reference.digest.as_ref().map(|_| reference.to_string()),
        }
    }
}

impl WebAddress {
    fn parse(text: &str) -> Result<Self> {
        let mut url = Url::parse(text).map_err(|why| anyhow!("the URL is wrong ({why}); write https://HOST/PATH"))?;
        http::check_address(&url)?;
        // A fragment that is ignored would look like a pin, and be none.
        let pin = url.fragment().map(|fragment| Digest::parse(fragment, "sha256=")).transpose();
        let pin = pin.context("what follows `#` in the URL is not a pin")?;
        url.set_fragment(None);
        Ok(Self { url, pin })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            // A query often holds a token.
            Self::Web(address) => f.write_str(&address.url[..url::Position::AfterPath]),
            Self::Oci(reference) => reference.fmt(f),
        }
    }
}
