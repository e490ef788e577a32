//! Who a handler serves.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use http::request::Parts;
use witmoot_runtime::Caller;

use super::door::Door;
use super::refusal::Refusal;
use crate::client::Client;

/// What the door gives a request that it lets in.
#[derive(Clone)]
pub(super) struct Pass {
    pub client: Client,
    pub spans_projects: bool,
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

impl<S: Sync> FromRequestParts<S> for Pass {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, _: &S) -> Result<Self, Refusal> {
        head.extensions.get().cloned().ok_or_else(|| Refusal::forbidden("this route is public, and has no caller"))
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let Pass { client, spans_projects, door } = Pass::from_request_parts(head, state).await?;
        let caller = client.caller(&door.options, None).map_err(Refusal::bad_request)?;
        Ok(Self { caller, project: client.project, spans_projects })
    }
}
