//! `plugin sign`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use witmoot_catalog::{Package, SecretKey};
use witmoot_runtime::Plugins;

use crate::input;
use crate::output::write_component;
use crate::site::Site;
use crate::terminal::say;

const KEY_VARIABLE: &str = "WITMOOT_SIGNING_KEY";

pub(super) fn sign(site: &Site, file: &Path, key: Option<&str>, output: Option<&Path>) -> Result<()> {
    let key = key.map_or_else(key_from_environment, |name| site.home.keyring().get(name))?;
    let output = output.unwrap_or(file);
    ensure!(output.as_os_str() != "-", "name a file for the signed component, with --output");
    let bytes = input::read(file, Plugins::MAX_PACKAGE_BYTES)?;
    let (what, signed) = signed(&bytes, &key).with_context(|| format!("cannot sign {}", file.display()))?;
    write_component(output, &signed)?;
    Ok(say(&format!("Signed {what} in {} with {}", output.display(), key.public()))?)
}

fn key_from_environment() -> Result<SecretKey> {
    let text = std::env::var_os(KEY_VARIABLE).map(input::without_bom).filter(|text| !text.is_empty());
    let text = text.with_context(|| format!("name a key with --key, or put a secret key in {KEY_VARIABLE}"))?;
    text.to_string_lossy().parse().context(KEY_VARIABLE)
}

/// What the component is, in words, and its signed bytes.
fn signed(bytes: &[u8], key: &SecretKey) -> Result<(String, Vec<u8>)> {
    let plugin = Package::read_if_packed(bytes)?.map(|package| package.describe()).transpose()?;
    let what = plugin.map(|plugin| format!("{} {}", plugin.manifest.name, plugin.manifest.version));
    let (signed, limit) = (witmoot_catalog::sign(bytes, key)?, Plugins::MAX_PACKAGE_BYTES);
    ensure!(signed.len() <= limit, "with its signature it would be over the limit of {} MiB", limit >> 20);
    Ok((what.unwrap_or_else(|| "the component".into()), signed))
}
