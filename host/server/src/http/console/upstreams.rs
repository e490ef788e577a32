//! Other MCP servers. Anyone may see how they stand; only the operator sees how they are reached, or changes them.

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use witmoot_runtime::{UpstreamCondition, UpstreamDefinition, UpstreamListing, Upstreams};

use super::extract::{Operator, Sent, Viewer};
use super::{Console, Problem};
use crate::http::Refusal;
use crate::http::visitor::Pass;

const LEAVES_THE_SANDBOX: &str = "a program, or a stored secret, is beyond your sandbox level; run `witmoot upstream add`, \
    or use the sign-in link or a token made with `--sandbox unrestricted`, on a server that has no `--sandbox`";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Addition {
    name: String,
    definition: UpstreamDefinition,
}

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/upstreams", get(list).post(add)).route("/api/upstreams/{name}/{action}", post(act))
}

async fn list(State(console): State<Console>, viewer: Viewer) -> Result<Json<Value>, Problem> {
    let listed = console.blocking(move |host| {
        let upstreams = host.upstreams(&viewer.caller);
        let servers = upstreams.list()?.into_iter().filter(|_| viewer.caller.may_name_all());
        servers.map(|server| describe(&upstreams, server, viewer.is_operator())).collect()
    });
    listed.await.map(Json)
}

async fn add(
    State(console): State<Console>,
    Operator(operator): Operator,
    pass: Pass,
    Sent(Addition { name, definition }): Sent<Addition>,
) -> Result<Json<UpstreamListing>, Problem> {
    let names_a_secret = definition.url.iter().chain(definition.headers.values()).any(|text| text.contains("{secret:"));
    if !pass.is_unconfined && (names_a_secret || !definition.command.is_empty()) {
        return Err(Refusal::forbidden(LEAVES_THE_SANDBOX).into());
    }
    console.blocking(move |host| Ok(Json(host.upstreams(&operator.caller).add(&name, definition)?))).await
}

async fn act(
    State(console): State<Console>,
    Operator(operator): Operator,
    Path((name, action)): Path<(String, String)>,
) -> Result<Json<()>, Problem> {
    let done = console.blocking(move |host| {
        let upstreams = host.upstreams(&operator.caller);
        Ok(match action.as_str() {
            "enable" | "disable" => upstreams.set_disabled(&name, action == "disable"),
            "reconnect" => upstreams.reconnect(&name).map(drop),
            "remove" => upstreams.remove(&name),
            _ => return Err(Refusal::not_found("the action must be enable, disable, reconnect or remove").into()),
        }?)
    });
    done.await.map(Json)
}

fn describe(upstreams: &Upstreams, server: UpstreamListing, is_operator: bool) -> Result<Value, Problem> {
    let (state, failure) = match upstreams.condition(&server.name)? {
        _ if !server.enabled => ("disabled", None),
        UpstreamCondition::Idle => ("idle", None),
        UpstreamCondition::Starting => ("starting", None),
        UpstreamCondition::Connected => ("connected", None),
        UpstreamCondition::Failed(why) => ("failed", Some(why)),
    };
    Ok(json!({
        "name": server.name,
        "namespace": server.namespace,
        "state": state,
        "revision": server.revision,
        "tools": server.tools,
        "failure": failure.filter(|_| is_operator),
        "definition": is_operator.then_some(server.definition),
    }))
}
