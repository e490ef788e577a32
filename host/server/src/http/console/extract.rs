//! What the console's handlers take as arguments.

use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::response::{IntoResponse, Response};
use http::Uri;
use http::request::Parts;
use serde::de::DeserializeOwned;
use witmoot_runtime::{Caller, Role};

use super::Console;
use crate::http::body::read_body;
use crate::http::{Refusal, Visitor};
use crate::request_limit::RequestLimit;

/// Whoever the door let in. Without a token, that is a reader.
pub(super) struct Viewer {
    pub caller: Caller,
    /// None is the server's own.
    pub project: Option<String>,
    pub spans_projects: bool,
}

/// A viewer whose token may do anything, in every project.
pub(super) struct Operator(pub Viewer);

/// A request's body, as JSON.
pub(super) struct Sent<T>(pub T);

impl Viewer {
    pub(super) fn is_operator(&self) -> bool {
        self.caller.role() == Role::Operator && self.spans_projects && self.caller.may_name_all()
    }
}

impl FromRequestParts<Console> for Viewer {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, console: &Console) -> Result<Self, Refusal> {
        let Visitor { caller, project, spans_projects } = Visitor::from_request_parts(head, console).await?;
        let caller = if caller.credential().is_some() { caller } else { caller.at_most(Role::Reader).in_console() };
        Ok(Self { caller, project, spans_projects })
    }
}

impl FromRequestParts<Console> for Operator {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, console: &Console) -> Result<Self, Refusal> {
        let viewer = Viewer::from_request_parts(head, console).await?;
        viewer.is_operator().then_some(Self(viewer)).ok_or_else(|| {
            Refusal::forbidden(
                "only the operator may do this: open the sign-in link that `witmoot serve` printed, or use a token \
                 of the role `operator` that is held to no project and no operations",
            )
        })
    }
}

impl<T: DeserializeOwned> FromRequest<Console> for Sent<T> {
    type Rejection = Response;

    async fn from_request(request: Request, console: &Console) -> Result<Self, Response> {
        let limit = RequestLimit::new(console.host.limits());
        let body = read_body(request.into_body(), limit, console.idle_timeout).await;
        let body = body.map_err(|(status, reason)| (status, Refusal::bad_request(reason)).into_response())?;
        let sent = serde_json::from_slice(if body.is_empty() { b"{}" } else { &body });
        sent.map(Self).map_err(|error| {
            Refusal::bad_request(format!("the body is not the JSON that this route takes: {error}")).into_response()
        })
    }
}

/// A request's query. One that does not fit is refused in JSON, like all else.
pub(super) fn parameters<T: DeserializeOwned>(uri: &Uri) -> Result<T, Refusal> {
    Query::try_from_uri(uri).map(|Query(it)| it).map_err(|error| Refusal::bad_request(error.body_text()))
}
