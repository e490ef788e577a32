//! `plugin list` and `plugin inspect`.

use std::fmt::Display;

use anyhow::Result;
use serde_json::{Value, json};
use witmoot_catalog::{Description, Package, digest, signer};
use witmoot_runtime::{Listing, Plugins, Trust, TrustedKey};

use crate::terminal::{self, say};

const MAX_ABOUT_CHARS: usize = 300;

pub(super) fn list(plugins: &Plugins, as_json: bool) -> Result<()> {
    let listings = plugins.list()?;
    if as_json {
        return Ok(terminal::say_json(&listings.iter().map(listing_json).collect::<Value>().to_string())?);
    }
    let row = |listing: &Listing| {
        let plugin = listing.description.as_ref().ok();
        let origin = listing.publisher.as_deref().unwrap_or(if listing.built_in { "built in" } else { "unsigned" });
        vec![
            listing.name.clone(),
            plugin.map(|plugin| plugin.manifest.version.to_string()).unwrap_or_default(),
            origin.into(),
            problem(listing).map(|why| format!("cannot run: {why}")).or(plugin.map(|p| about(p))).unwrap_or_default(),
        ]
    };
    Ok(terminal::say_table(&listings.iter().map(row).collect::<Vec<_>>())?)
}

pub(super) fn installed(plugins: &Plugins, name: &str, as_json: bool) -> Result<()> {
    let listing = plugins.get(name)?;
    let plugin = listing.description.as_deref().ok();
    if as_json {
        let more = json!({"operations": plugin.map(operation_names), "previous": listing.previous});
        return Ok(terminal::say_json(&merged(listing_json(&listing), more).to_string())?);
    }
    say(&plugin.map_or_else(|| listing.name.clone(), heading))?;
    say(&if listing.built_in { "Built in.".into() } else { signature(&plugins.trust()?, listing.signer.as_deref()) })?;
    say(&format!("Digest: {}", listing.digest))?;
    listing.previous.as_ref().map(|digest| say(&format!("A rollback returns to: {digest}"))).transpose()?;
    problem(&listing).map(|why| say(&format!("It cannot run: {why}"))).transpose()?;
    plugin.map_or(Ok(()), |plugin| contents(plugin, |setting| listing.settings.get(setting).cloned()))
}

/// Of any component, installed or not. Nothing of it is compiled.
pub(super) fn file(plugins: &Plugins, bytes: &[u8], as_json: bool) -> Result<()> {
    let signer = signer(bytes)?.map(|key| key.to_string());
    let plugin = Package::read_if_packed(bytes)?.map(|package| package.describe()).transpose()?;
    let trust = plugins.trust()?;
    if as_json {
        let known = signer.as_deref().and_then(|key| trust.key(key));
        let more = json!({
            "digest": digest(bytes),
            "signer": signer,
            "publisher": known.map(|key| &key.publisher),
            "trusted": known.is_some_and(|key| !key.revoked),
            "operations": plugin.as_ref().map(operation_names),
        });
        return Ok(terminal::say_json(&merged(manifest_json(plugin.as_ref()), more).to_string())?);
    }
    say(&plugin.as_ref().map_or_else(|| "A component with no manifest, such as a compiled script.".into(), heading))?;
    say(&signature(&trust, signer.as_deref()))?;
    say(&format!("Digest: {}", digest(bytes)))?;
    let Some(plugin) = plugin else { return Ok(()) };
    contents(&plugin, |setting| plugin.manifest.settings.get(setting)?.default.clone())
}

/// The author's description on one short line, so that it cannot pass for lines of ours.
pub(super) fn about(plugin: &Description) -> String {
    one_line(&plugin.manifest.description)
}

pub(super) fn permissions(plugin: &Description) -> String {
    let permissions = plugin.permissions();
    if permissions.is_empty() { bullets(["only compute"]) } else { bullets(permissions) }
}

pub(super) fn bullets(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!("  - {item}")).collect::<Vec<_>>().join("\n")
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(MAX_ABOUT_CHARS).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

fn heading(plugin: &Description) -> String {
    format!("{} {}: {}", plugin.manifest.name, plugin.manifest.version, about(plugin))
}

fn signature(trust: &Trust, signer: Option<&str>) -> String {
    let Some(key) = signer else { return "Not signed.".into() };
    match trust.key(key) {
        Some(TrustedKey { publisher, revoked: false, .. }) => format!("Signed by {publisher}, with {key}"),
        Some(TrustedKey { publisher, .. }) => format!("Signed with a revoked key of {publisher}: {key}"),
        None => format!("Signed with a key that is not trusted here: {key}"),
    }
}

fn contents(plugin: &Description, value: impl Fn(&str) -> Option<String>) -> Result<()> {
    let manifest = &plugin.manifest;
    if manifest.data_version > 0 {
        say(&format!("Data version: {}", manifest.data_version))?;
    }
    say(&format!("It asks to:\n{}", permissions(plugin)))?;
    if !manifest.settings.is_empty() {
        let lines = manifest.settings.iter().map(|(name, setting)| {
            let value = value(name).map_or("is not set".into(), |value| format!("= {value:?}"));
            format!("{name} {value}: {}", one_line(&setting.description))
        });
        say(&format!("Settings:\n{}", bullets(lines)))?;
    }
    Ok(say(&format!("Operations:\n{}", bullets(operation_names(plugin))))?)
}

fn operation_names(plugin: &Description) -> Vec<&str> {
    plugin.operations.iter().map(|operation| &*operation.name).collect()
}

fn problem(listing: &Listing) -> Option<String> {
    listing.halt.as_ref().map(ToString::to_string).or_else(|| listing.description.as_ref().err().cloned())
}

fn manifest_json(plugin: Option<&Description>) -> Value {
    let manifest = plugin.map(|plugin| &plugin.manifest);
    json!({
        "name": manifest.map(|manifest| &manifest.name),
        "version": manifest.map(|manifest| &manifest.version),
        "description": manifest.map(|manifest| &manifest.description),
        "dataVersion": manifest.map(|manifest| manifest.data_version),
        "permissions": manifest.map(|manifest| &manifest.permissions),
        "imports": plugin.map(|plugin| plugin.imports.iter().map(|import| &import.interface).collect::<Vec<_>>()),
    })
}

fn listing_json(listing: &Listing) -> Value {
    let more = json!({
        "name": listing.name,
        "builtIn": listing.built_in,
        "digest": listing.digest,
        "signer": listing.signer,
        "publisher": listing.publisher,
        "disabled": listing.disabled,
        "settings": listing.settings,
        "error": problem(listing),
    });
    merged(manifest_json(listing.description.as_deref().ok()), more)
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}
