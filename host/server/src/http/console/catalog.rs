//! The catalog whole, which a script's reply has no room for, and what stands behind each plugin.

use axum::extract::{Path, State};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use witmoot_runtime::{Denial, Grants, Host, Listing, Offer, Trust};

use super::extract::Viewer;
use super::{Console, Problem};
use crate::http::Refusal;

const DENIALS_SHOWN: usize = 50;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/catalog", get(operations))
        .route("/api/catalog/{name}", get(operation))
        .route("/api/plugins", get(plugins))
}

async fn operations(State(console): State<Console>, viewer: Viewer) -> Result<Json<Value>, Problem> {
    let brief = |offer: Offer| {
        let it = offer.operation();
        json!({ "name": it.name, "plugin": offer.plugin(), "kind": it.kind, "description": it.function.docs })
    };
    console.blocking(move |host| Ok(Json(shown(host, &viewer)?.into_iter().map(brief).collect()))).await
}

async fn operation(
    State(console): State<Console>,
    viewer: Viewer,
    Path(name): Path<String>,
) -> Result<Json<Value>, Problem> {
    let found = console.blocking(move |host| Ok(shown(host, &viewer)?.into_iter().find(|offer| offer.name() == name)));
    Ok(Json(found.await?.ok_or_else(|| Refusal::not_found("the catalog has no such operation"))?.entry()))
}

async fn plugins(State(console): State<Console>, viewer: Viewer) -> Result<Json<Value>, Problem> {
    let listed = console.blocking(move |host| {
        let (plugins, offers) = (host.plugins(&viewer.caller), shown(host, &viewer)?);
        let (trust, project) = (plugins.trust()?, viewer.project.as_deref().unwrap_or(host.project_name()));
        let described = plugins.list()?.into_iter().filter_map(|listing| {
            let operations = offers.iter().filter(|offer| offer.plugin() == listing.name).count();
            // A token with an allow-list learns only of the plugins that it can use.
            if operations == 0 && !viewer.caller.may_name_all() {
                return None;
            }
            let mut denials = host.denials(&listing.name);
            denials.retain(|denial| denial.project == project && may_see(&viewer, denial));
            denials.truncate(DENIALS_SHOWN);
            let mut plugin = describe(&listing, &trust);
            plugin["grants"] = plugins.grants(&listing.name).map(|grants| granted(&grants)).unwrap_or_default();
            (plugin["operations"], plugin["denials"]) = (json!(operations), json!(denials));
            Some(plugin)
        });
        Ok(described.collect())
    });
    listed.await.map(Json)
}

/// A denial can quote a path or an address, so one token learns nothing of another's.
fn may_see(viewer: &Viewer, denial: &Denial) -> bool {
    viewer.is_operator() || viewer.caller.credential().is_none() || denial.identity == viewer.caller.identity()
}

fn shown(host: &Host, viewer: &Viewer) -> Result<Vec<Offer>, Problem> {
    Ok(host.offers()?.into_iter().filter(|offer| offer.is_shown_to(&viewer.caller)).collect())
}

fn describe(listing: &Listing, trust: &Trust) -> Value {
    let signature = match listing.signer.as_deref().map(|key| trust.key(key)) {
        _ if listing.built_in => "builtIn",
        None => "unsigned",
        Some(None) => "untrusted",
        Some(Some(key)) if key.revoked => "revoked",
        Some(Some(_)) => "trusted",
    };
    let plugin = listing.description.as_ref().ok();
    let manifest = plugin.map(|plugin| &plugin.manifest);
    json!({
        "name": listing.name,
        "version": manifest.map(|manifest| &manifest.version),
        "description": manifest.map(|manifest| &manifest.description),
        "digest": listing.digest,
        "publisher": listing.publisher,
        "signer": listing.signer,
        "signature": signature,
        "problem": listing.halt.as_ref().map(ToString::to_string).or(listing.description.as_ref().err().cloned()),
        "asks": manifest.map(|manifest| &manifest.permissions),
        "collections": manifest.map(|manifest| Vec::from_iter(manifest.collections.keys())),
        "imports": plugin.map(|plugin| Vec::from_iter(plugin.imports.iter().map(|import| &import.interface))),
    })
}

fn granted(grants: &Grants) -> Value {
    json!({
        "files": grants.files,
        "paths": grants.paths,
        "sandbox": grants.sandbox,
        "command": grants.command,
        "model": grants.model,
        "catalog": grants.catalog,
        "secrets": grants.secrets,
        "network": grants.network_rules(),
        "ceiling": grants.ceiling.network,
        "privateNetwork": grants.private_network,
    })
}
