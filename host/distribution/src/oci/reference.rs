//! `oci://HOST/REPOSITORY[:TAG][@sha256:DIGEST]`.

use std::fmt;

use anyhow::{Context, Result, ensure};
use url::Url;

use crate::digest::Digest;

const FORM: &str = "write oci://HOST/REPOSITORY[:TAG]";
/// Docker Hub is known by the first name, and its API is at the second.
pub(super) const DOCKER_HUB: &str = "docker.io";
const DOCKER_HUB_API: &str = "registry-1.docker.io";

#[derive(Clone, Debug)]
pub struct Reference {
    /// A host and perhaps a port, as `docker login` is given them.
    pub(super) registry: String,
    pub(super) repository: String,
    pub(super) tag: Option<String>,
    /// Of the manifest. With it, the tag is only a label.
    pub(crate) digest: Option<Digest>,
}

impl Reference {
    /// `text` is what follows `oci://`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (registry, rest) = text.split_once('/').unwrap_or((text, ""));
        ensure!(!registry.contains('@'), "the reference has a user name in it; leave that out, and run `docker login`");
        let (rest, digest) = rest.split_once('@').map_or((rest, None), |(rest, digest)| (rest, Some(digest)));
        let (repository, tag) = rest.split_once(':').map_or((rest, None), |(name, tag)| (name, Some(tag)));
        ensure!(!repository.is_empty(), "the reference has no repository; {FORM}");
        ensure!(
            repository.len() <= 255 && repository.split('/').all(is_path_component),
            "a repository's name is up to 255 lower-case letters and digits, with `/`, `.`, `_` or `-` between them; {FORM}"
        );
        let registry = match registry.to_ascii_lowercase().as_str() {
            "index.docker.io" | DOCKER_HUB_API => DOCKER_HUB.to_owned(),
            other => other.to_owned(),
        };
        let digest = digest.map(|digest| Digest::parse(digest, "sha256:")).transpose();
        let digest = digest.context("what follows `@` in the reference is not a pin")?;
        let reference = Self { registry, repository: repository.to_owned(), tag: None, digest };
        reference.api("https")?;
        tag.map_or_else(|| Ok(reference.clone()), |tag| reference.tagged(tag))
    }

    pub(super) fn tagged(&self, tag: &str) -> Result<Self> {
        ensure!(
            is_tag(tag),
            "a tag is 1 to 128 letters, digits, `_`, `.` and `-`, and starts with neither `.` nor `-`"
        );
        Ok(Self { tag: Some(tag.to_owned()), ..self.clone() })
    }

    pub(super) fn pinned_to(&self, digest: Digest) -> Self {
        Self { tag: None, digest: Some(digest), ..self.clone() }
    }

    /// The root of the registry's API.
    pub(super) fn api(&self, scheme: &str) -> Result<Url> {
        let host = if self.registry == DOCKER_HUB { DOCKER_HUB_API } else { &self.registry };
        let is_host = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:[]".contains(c));
        let url = Url::parse(&format!("{scheme}://{host}/v2/")).ok().filter(|_| is_host);
        url.with_context(|| format!("the reference does not start with a host's name and an optional port; {FORM}"))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "oci://{}/{}", self.registry, self.repository)?;
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest.iter().try_for_each(|digest| write!(f, "@{digest}"))
    }
}

pub(super) fn is_tag(text: &str) -> bool {
    let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    (1..=128).contains(&text.len()) && !text.starts_with(['.', '-']) && text.chars().all(fits)
}

fn is_path_component(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |between: &str| matches!(between, "." | "_" | "__") || between.chars().all(|c| c == '-');
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.split(is_plain).all(is_separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_part() {
        let digest = format!("sha256:{}", "a".repeat(64));
        let text = format!("[::1]:5000/team/my--tools_2.x:1.0.0-rc.1@{digest}");
        let reference = Reference::parse(&text).unwrap();
        assert_eq!((&*reference.registry, &*reference.repository), ("[::1]:5000", "team/my--tools_2.x"));
        assert_eq!(reference.tag.as_deref(), Some("1.0.0-rc.1"));
        assert_eq!(reference.to_string(), format!("oci://{text}"));
    }

    #[test]
    fn docker_hub_has_one_name_and_its_api_another() {
        for host in ["docker.io", "index.docker.io", "Registry-1.docker.io"] {
            let reference = Reference::parse(&format!("{host}/team/tools")).unwrap();
            assert_eq!(reference.to_string(), "oci://docker.io/team/tools");
            assert_eq!(reference.api("https").unwrap().as_str(), "https://registry-1.docker.io/v2/");
        }
    }
}
