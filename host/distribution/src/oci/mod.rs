//! Packages in OCI registries.

mod credentials;
mod layout;
mod login;
mod reference;
mod registry;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use witmoot_catalog::{Manifest, Package};

use self::login::Access;
pub use self::reference::Reference;
use self::registry::Repository;
use crate::digest::Digest;
use crate::http::{Http, too_large};
use crate::{Fetched, Options, Source};

/// Enough to find the version that was meant.
const MAX_TAGS_SHOWN: usize = 10;

/// What to do when a name is already taken by other content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnConflict {
    Refuse,
    Replace,
}

pub struct Published {
    pub manifest: Manifest,
    pub is_signed: bool,
    pub tagged: Reference,
    pub pinned: Reference,
    /// The tag held this package already, so nothing was sent.
    pub was_there: bool,
    /// What the tag held before, if that was something else.
    pub replaced: Option<Reference>,
}

pub(crate) fn pull(http: &Http, options: &Options, reference: &Reference, limit: usize) -> Result<Fetched> {
    let mut repository = Repository::open(http, options, reference, Access::Pull)?;
    let tag = reference.tag.as_deref().unwrap_or("latest");
    let name = reference.digest.as_ref().map_or_else(|| tag.to_owned(), Digest::to_string);
    let Some(manifest) = repository.manifest(&name)? else {
        ensure!(reference.digest.is_none(), "the registry has nothing with that digest; check the reference");
        let mut tags = repository.tags().unwrap_or_default();
        ensure!(!tags.is_empty(), "the registry has no such repository, or no tag `{tag}` in it; check the reference");
        tags.sort_by_cached_key(|tag| std::cmp::Reverse((semver::Version::parse(tag).ok(), tag.clone())));
        tags.truncate(MAX_TAGS_SHOWN);
        bail!("the repository has no tag `{tag}`; end the reference with one that it has: :{}", tags.join(", :"));
    };
    if let Some(pin) = &reference.digest {
        pin.verify(&manifest, "the manifest")?;
    }
    let layer = layout::wasm_layer(&manifest)?;
    ensure!(layer.size <= limit as u64, too_large(limit));
    let bytes = repository.blob(&layer.digest, limit, options.progress.as_ref())?;
    layer.digest.verify(&bytes, "the package")?;
    ensure!(bytes.len() as u64 == layer.size, "the manifest gives the wrong size for the package; publish it again");
    Ok(Fetched { bytes, source: Source::Oci(reference.pinned_to(Digest::of(&manifest))) })
}

pub(crate) fn push(
    http: &Http,
    options: &Options,
    package: Bytes,
    target: &Reference,
    on_conflict: OnConflict,
) -> Result<Published> {
    ensure!(target.digest.is_none(), "a digest comes from publishing and cannot be chosen; leave out `@sha256:...`");
    let parts = Package::read(&package)?;
    let (manifest, is_signed) = (parts.describe()?.manifest, parts.signer().is_some());
    // A tag cannot hold the `+` of a version's build metadata.
    let tag = target.tag.clone().unwrap_or_else(|| manifest.version.to_string().replace('+', "_"));
    let tagged = target.tagged(&tag).context("the plugin's version cannot be the tag, so give one")?;
    let artifact = layout::Artifact::new(&manifest, &package)?;

    let mut repository = Repository::open(http, options, target, Access::Push)?;
    let is_ours = |held: &[u8]| layout::wasm_layer(held).is_ok_and(|layer| layer.digest == artifact.package_digest);
    let look = |repository: &mut Repository| {
        let held = repository.manifest(&tag)?;
        ensure!(
            on_conflict == OnConflict::Replace || held.as_deref().is_none_or(is_ours),
            "the tag `{tag}` already holds other content; raise the plugin's version, or pass --replace"
        );
        Ok(held)
    };
    let mut held = look(&mut repository)?;
    if !held.as_deref().is_some_and(is_ours) {
        repository.upload(&artifact.package_digest, package, options.progress.as_ref())?;
        repository.upload(&Digest::of(&artifact.config), artifact.config.clone(), None)?;
        // Registries cannot set a tag on a condition, and someone may have published during a long upload.
        held = look(&mut repository)?;
    }
    let pin = |manifest: &[u8]| target.pinned_to(Digest::of(manifest));
    if let Some(held) = held.as_deref().filter(|held| is_ours(held)) {
        return Ok(Published { manifest, is_signed, tagged, pinned: pin(held), was_there: true, replaced: None });
    }
    repository.put_manifest(&tag, artifact.manifest.clone())?;
    let replaced = held.as_deref().map(pin);
    Ok(Published { manifest, is_signed, tagged, pinned: pin(&artifact.manifest), was_there: false, replaced })
}
