//! The one middleware before every route but the public ones: it lets a request in, or says why not.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Query, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use http::StatusCode;
use http::header::WWW_AUTHENTICATE;
use http::request::Parts;
use serde::Deserialize;
use url::Url;
use witmoot_runtime::sandbox::{Level, Sandbox};
use witmoot_runtime::{Caller, Credential, Role};

use super::authority::Authority;
use super::connections::Connection;
use super::discovery;
use super::refusal::Refusal;
use super::rights::Rights;
use super::throttle::{Throttle, Turn, Who};
use super::visitor::{Pass, claimed_name};
use crate::Options;
use crate::client::Client;

const CHUNKS_PER_CHECK: usize = 256;

pub(super) struct Door {
    pub authority: Authority,
    pub throttle: Arc<Throttle>,
    /// For callers without tokens.
    pub options: Options,
    pub own_project: String,
    pub highest_role: Role,
    pub highest_level: Level,
    /// The only operations that this server offers, whoever asks.
    pub only: Option<&'static str>,
    pub public_url: Option<Url>,
    pub scheme: &'static str,
}

#[derive(Deserialize)]
struct Parameters {
    project: Option<String>,
}

pub(super) async fn admit(State(door): State<Arc<Door>>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let (pass, turn) = match door.examine(&head).await {
        Ok(admitted) => admitted,
        Err(refusal) => {
            discard(body).await;
            let challenge = (refusal.status == StatusCode::UNAUTHORIZED)
                .then(|| [(WWW_AUTHENTICATE, discovery::challenge(&door, &head.headers, &refusal))]);
            return (challenge, refusal).into_response();
        }
    };
    if let Some(connection) = head.extensions.get::<Connection>() {
        connection.strike_off_strangers();
    }
    let credential = pass.client.proved.as_ref().and_then(Caller::credential).cloned();
    head.extensions.insert(pass);
    let response = tokio::select! {
        biased;
        response = next.run(Request::from_parts(head, body)) => response,
        refusal = door.authority.revocation(credential.as_ref()) => {
            return ([(WWW_AUTHENTICATE, discovery::REVOKED)], refusal).into_response();
        }
    };
    let is_stream = response.body().size_hint().exact().is_none();
    if is_stream { response.map(|body| while_it_holds(door, credential, turn, body)) } else { response }
}

impl Door {
    async fn examine(self: &Arc<Self>, head: &Parts) -> Result<(Pass, Option<Turn>), Refusal> {
        let rights = self.authority.identify(&head.headers).await?;
        let turn = self.throttle.enter(match &rights {
            Some(rights) => Who::Proved(rights.identity.clone()),
            None => Who::Claimed(claimed_name(head).unwrap_or_default().to_vec()),
        })?;
        let Query(Parameters { project }) = Query::try_from_uri(&head.uri)
            .map_err(|error| Refusal::bad_request(format!("give `?project=NAME` once: {}", error.body_text())))?;
        let spans_projects = rights.as_ref().is_none_or(|rights| rights.projects.is_none());
        let is_unconfined = self.highest_level == Level::Unrestricted
            && rights.as_ref().is_some_and(|rights| rights.is_owner || rights.sandbox == Level::Unrestricted);
        let client = match rights {
            Some(rights) => {
                let project = rights.project(project, &self.own_project)?;
                Client { proved: Some(self.caller(rights, project.is_none())?), project, ..Client::default() }
            }
            None => Client { project, ..Client::default() },
        };
        Ok((Pass { client, spans_projects, is_unconfined, door: self.clone() }, turn))
    }

    fn caller(&self, rights: Rights, is_in_own_project: bool) -> Result<Caller, Refusal> {
        let Rights { identity, credential, role, sandbox: level, allow, .. } = rights;
        let mut sandbox = Sandbox { level: level.min(self.highest_level), ..(*self.options.sandbox).clone() };
        // The folders that the server was started with, and so its git repository, belong to its own project.
        if !is_in_own_project {
            (sandbox.workspace, sandbox.project_root) = (None, None);
        }
        let caller = Caller::authenticated(&identity, None, role.min(self.highest_role), credential);
        let caller = caller.map_err(Refusal::forbidden)?.within(Arc::new(sandbox));
        Ok(allow.into_iter().fold(caller, Caller::allowing))
    }
}

/// Nothing that is made after a token has lapsed gets out, and a stream with nothing to say ends soon after.
fn while_it_holds(door: Arc<Door>, credential: Option<Credential>, turn: Option<Turn>, body: Body) -> Body {
    let batches = body.into_data_stream().ready_chunks(CHUNKS_PER_CHECK);
    let checked = stream::unfold((batches, door, credential, turn), async |(mut batches, door, credential, turn)| {
        let batch: Vec<Result<Bytes, axum::Error>> = tokio::select! {
            batch = batches.next() => batch?,
            () = door.authority.lapse(credential.as_ref()) => return None,
        };
        let holds = door.authority.holds(credential.as_ref()).await;
        holds.then(|| (stream::iter(batch), (batches, door, credential, turn)))
    });
    Body::from_stream(checked.flatten())
}

/// A client that is still sending when the connection closes reports a reset, and not our reason.
async fn discard(mut body: Body) {
    const PATIENCE: Duration = Duration::from_secs(1);
    let to_its_end = async { while let Some(Ok(_)) = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await {} };
    tokio::time::timeout(PATIENCE, to_its_end).await.ok();
}
