//! Who a handler serves.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use http::request::Parts;
use witmoot_runtime::Caller;

use super::door::Door;
use super::refusal::Refusal;
use crate::client::Client;

const AGENT_HEADER: &str = "x-witmoot-agent";

/// What the door gives a request that it lets in.
#[derive(Clone)]
pub(super) struct Pass {
    pub client: Client,
    pub spans_projects: bool,
    /// Whether it could reach all that the server can, its secrets included.
    pub is_unconfined: bool,
    pub door: Arc<Door>,
}

/// As a handler's argument, the request's caller.
pub(super) struct Visitor {
    pub caller: Caller,
    /// One that the caller may use. None is the server's own.
    pub project: Option<String>,
    /// False if its token is held to some projects.
    pub spans_projects: bool,
}

impl Pass {
    /// With the name that the request claims, if it has no token.
    pub(super) fn named_client(&self, head: &Parts) -> Result<Client, &'static str> {
        let agent = claimed_name(head).filter(|_| self.client.proved.is_none()).map(str::from_utf8).transpose();
        let agent = agent.map_err(|_| "the X-Witmoot-Agent header must be UTF-8 text")?;
        Ok(Client { agent: agent.map(str::to_owned), ..self.client.clone() })
    }
}

impl<S: Sync> FromRequestParts<S> for Pass {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, _: &S) -> Result<Self, Refusal> {
        head.extensions.get().cloned().ok_or_else(|| Refusal::forbidden("this route is public, and has no caller"))
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let pass = Pass::from_request_parts(head, state).await?;
        let client = pass.named_client(head).map_err(Refusal::bad_request)?;
        let caller = client.caller(&pass.door.options, None).map_err(Refusal::bad_request)?;
        let caller = pass.door.only.into_iter().fold(caller, |caller, only| caller.allowing(vec![only.into()]));
        Ok(Self { caller, project: client.project, spans_projects: pass.spans_projects })
    }
}

/// A client's configuration leaves the header empty when the variable behind it is not set.
pub(super) fn claimed_name(head: &Parts) -> Option<&[u8]> {
    head.headers.get(AGENT_HEADER).map(|agent| agent.as_bytes()).filter(|agent| !agent.is_empty())
}
