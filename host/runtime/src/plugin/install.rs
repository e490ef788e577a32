//! Installing a package: its size, its signature, its description, the operator's approval, and only then its code.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use witmoot_catalog::{Description, Package, code_digest, digest};

use super::change::Change;
use super::installed::Installed;
use super::source::Source;
use super::{Plugin, Plugins, Review, migration};

/// A package that may be installed, and can be shown to the operator. Nothing of it has been compiled.
pub struct Candidate {
    pub review: Review,
    offer: Offer,
}

pub(super) struct Offer {
    pub(super) description: Arc<Description>,
    pub(super) digest: String,
    pub(super) code: String,
    pub(super) signer: Option<String>,
    /// The operator has asked for an older version by name, so its age is no reason to ask again.
    pub(super) is_rollback: bool,
    bytes: Arc<Vec<u8>>,
}

impl Candidate {
    pub fn description(&self) -> &Description {
        &self.offer.description
    }
}

impl Plugins<'_> {
    pub const MAX_PACKAGE_BYTES: usize = 128 << 20;

    pub fn examine(&self, bytes: Vec<u8>, allow_unsigned: bool) -> Result<Candidate> {
        self.examine_as(bytes, allow_unsigned, false)
    }

    /// The version that the installed one replaced.
    pub fn examine_previous(&self, name: &str) -> Result<Candidate> {
        let registry = self.host.registry()?;
        let digest = registry.slot(name)?.record.previous.clone();
        let digest = digest.ok_or_else(|| anyhow!("it has no earlier version here; install the one that you want"))?;
        self.host.home.fetch_package(&digest)?;
        let bytes = Source::file(&self.host.home, digest, None).read().map_err(anyhow::Error::msg)?.into_owned();
        self.examine_as(bytes, true, true).context("the earlier version cannot be installed")
    }

    fn examine_as(&self, bytes: Vec<u8>, allow_unsigned: bool, is_rollback: bool) -> Result<Candidate> {
        let limit = Self::MAX_PACKAGE_BYTES;
        ensure!(bytes.len() <= limit, "it is larger than the limit of {} MiB", limit >> 20);
        let (package, registry) = (Package::read(&bytes)?, self.host.registry()?);
        let signer = package.signer().map(ToString::to_string);
        registry.trust.admit(signer.as_deref())?;
        ensure!(signer.is_some() || allow_unsigned, "it is not signed; pass --allow-unsigned if you trust its source");

        let description = Arc::new(package.describe()?);
        let (digest, code) = (digest(&bytes), code_digest(&bytes)?);
        let offer = Offer { description, digest, code, signer, is_rollback, bytes: Arc::new(bytes) };
        let review = Review::of(&registry, &offer)?;
        let manifest = &offer.description.manifest;
        if registry.record(&manifest.name).is_some_and(|record| record.highest_data_version > manifest.data_version) {
            migration::check_none_is_ahead(self.host, manifest)?;
        }
        Ok(Candidate { review, offer })
    }

    /// Installs a plugin, or replaces its version. Its data, and the operator's choices for it, stay.
    pub fn install(&self, candidate: &Candidate) -> Result<()> {
        let Candidate { review, offer } = candidate;
        let (name, version) = (&offer.description.manifest.name, &offer.description.manifest.version);
        self.try_out(offer)?;

        let (command, verb) =
            if offer.is_rollback { ("plugin.rollback", "Rolled back to") } else { ("plugin.install", "Installed") };
        let origin = match (&review.publisher, &offer.signer) {
            (Some(publisher), Some(key)) => format!("signed by {publisher} with {key}"),
            _ => "unsigned".into(),
        };
        let installed = self.change(command, |registry| {
            let unchanged = Review::of(registry, offer)? == *review;
            ensure!(unchanged, "`{name}` was changed by someone else meanwhile; run the command again");
            let before = registry.record(name).cloned().unwrap_or_default();
            let record = succeed(before.clone(), candidate);
            let change = Change::new(format!("{verb} {name} {version} ({}), {origin}", offer.digest));
            let change = change.with_package(&offer.digest, &offer.bytes);
            Ok(if record == before { change } else { change.put_plugin(&record) })
        });
        self.sweep();
        installed
    }

    /// Compiles and links it, and rehearses its migration.
    fn try_out(&self, offer: &Offer) -> Result<()> {
        let Offer { description, digest, code, bytes, .. } = offer;
        let name = &description.manifest.name;
        let record = self.host.registry()?.record(name).cloned().unwrap_or_default();
        let source = Source::Offered { bytes: bytes.clone(), digest: digest.clone(), code: code.clone() };
        let plugin = Plugin::load(source, &record, &crate::Choices::default())
            .and_then(|plugin| plugin.link(self.host).map(drop).map(|()| plugin));
        let plugin = plugin.map_err(|why| anyhow!("`{name}` cannot run: {why}"))?;
        migration::rehearse(self.host, self.operator, &plugin)
    }
}

/// The record once this package has taken its place.
fn succeed(before: Installed, Candidate { review, offer }: &Candidate) -> Installed {
    let manifest = &offer.description.manifest;
    let is_resigned = before.signer != offer.signer
        && before.code.as_ref() == Some(&offer.code)
        && review.replaces == Some(manifest.version.to_string());
    let previous = match before.digest.as_ref() {
        // No rollback could return to a version of another publisher.
        _ if before.publisher != review.publisher => None,
        Some(digest) if *digest == offer.digest => before.previous.clone(),
        // The same release under a new key.
        Some(_) if is_resigned => before.previous.clone(),
        replaced => replaced.cloned(),
    };
    Installed {
        name: manifest.name.clone(),
        digest: Some(offer.digest.clone()),
        code: Some(offer.code.clone()),
        signer: offer.signer.clone(),
        publisher: review.publisher.clone(),
        previous,
        highest_data_version: before.highest_data_version.max(manifest.data_version),
        ..before
    }
}
