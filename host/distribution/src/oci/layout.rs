//! The CNCF Wasm OCI artifact: a manifest, a config, and one layer that is the component.

use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::json;
use wasmparser::{Parser, Payload};
use witmoot_catalog::Manifest;

use crate::digest::Digest;
use crate::text::one_line;

pub(super) const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";

/// What goes into a registry beside the package.
pub(super) struct Artifact {
    pub(super) manifest: Bytes,
    pub(super) config: Bytes,
    pub(super) package_digest: Digest,
}

pub(super) struct Layer {
    pub(super) digest: Digest,
    pub(super) size: u64,
}

#[derive(Deserialize)]
struct ImageManifest {
    #[serde(default)]
    layers: Vec<Descriptor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
    size: u64,
}

impl Artifact {
    pub(super) fn new(plugin: &Manifest, package: &[u8]) -> Result<Self> {
        let (imports, exports) = world(package).context("the component is damaged, so build it again")?;
        let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let package_digest = Digest::of(package);
        let config = serde_json::to_vec(&json!({
            "created": created,
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [package_digest.to_string()],
            "component": { "exports": exports, "imports": imports },
        }))?;
        let manifest = serde_json::to_vec(&json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": { "mediaType": CONFIG_TYPE, "digest": Digest::of(&config).to_string(), "size": config.len() },
            "layers": [{
                "mediaType": LAYER_TYPE,
                "digest": package_digest.to_string(),
                "size": package.len(),
                "annotations": { "org.opencontainers.image.title": format!("{}.wasm", plugin.name) },
            }],
            "annotations": {
                "org.opencontainers.image.created": created,
                "org.opencontainers.image.title": plugin.name,
                "org.opencontainers.image.version": plugin.version,
                "org.opencontainers.image.description": one_line(&plugin.description),
            },
        }))?;
        Ok(Self { manifest: manifest.into(), config: config.into(), package_digest })
    }
}

/// The config is not looked at, so a package that another tool has pushed is as good.
pub(super) fn wasm_layer(manifest: &[u8]) -> Result<Layer> {
    const FIX: &str = "check the reference, or publish the plugin with `witmoot plugin publish`";
    let Ok(ImageManifest { layers }) = serde_json::from_slice(manifest) else {
        bail!("the registry's answer is not an OCI manifest; {FIX}");
    };
    let [layer] = layers.as_slice() else {
        bail!("it has {} layers, where a plugin has exactly one; {FIX}", layers.len());
    };
    if layer.media_type != LAYER_TYPE {
        bail!("its layer is {}, where a plugin's is {LAYER_TYPE}; {FIX}", one_line(&layer.media_type));
    }
    let Ok(digest) = Digest::parse(&layer.digest, "sha256:") else {
        bail!("its layer is not named by a SHA-256 digest; {FIX}");
    };
    Ok(Layer { digest, size: layer.size })
}

/// The names that the outermost component imports and exports.
fn world(component: &[u8]) -> wasmparser::Result<(Vec<&str>, Vec<&str>)> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                section.into_iter().try_for_each(|import| import.map(|import| imports.push(import.name.name)))?
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                section.into_iter().try_for_each(|export| export.map(|export| exports.push(export.name.name)))?
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}
