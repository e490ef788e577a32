//! `POST /mcp`: rmcp's stateless service, plus what older clients expect of a session.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, Request, State};
use axum::response::{IntoResponse, Response};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use witmoot_runtime::{Caller, Host};

use super::body::read_body;
use super::cancellation::{RequestKey, RequestsUnderWay};
use super::session::Session;
use super::visitor::Pass;
use crate::Options;
use crate::client::Client;
use crate::handler::{Handler, Transport};
use crate::request_limit::RequestLimit;

const SESSION_HEADER: &str = "mcp-session-id";

pub(super) struct Endpoint {
    service: StreamableHttpService<Arc<Handler>, NeverSessionManager>,
    limit: RequestLimit,
    idle_timeout: Duration,
    under_way: RequestsUnderWay,
}

impl Endpoint {
    pub(super) fn new(host: Host, options: Options, idle_timeout: Duration, closing: CancellationToken) -> Self {
        let limit = RequestLimit::new(host.limits());
        let handler = Arc::new(Handler::new(host, options, Transport::Http, closing));
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(limit.bytes)
            // `guard` has checked Host and Origin already, as it does for every route.
            .disable_allowed_hosts();
        let service = StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
        Self { service, limit, idle_timeout, under_way: RequestsUnderWay::default() }
    }
}

/// The little of a message that matters here. Judging it is left to rmcp.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Option<RequestId>,
    method: String,
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    client_info: ClientInfo,
    request_id: Option<RequestId>,
}

#[derive(Default, Deserialize)]
struct ClientInfo {
    name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    /// The door has dealt with it.
    #[serde(rename = "project")]
    _project: Option<String>,
}

/// A disconnection drops this future, and with it the run.
pub(super) async fn post(State(endpoint): State<Arc<Endpoint>>, pass: Pass, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    let body = match read_body(body, endpoint.limit, endpoint.idle_timeout).await {
        Ok(body) => body,
        Err((status, reason)) => return refusal(status, reason, None),
    };
    let message: Message = serde_json::from_slice(&body).unwrap_or_default();
    let session = head.headers.get(SESSION_HEADER).and_then(|id| id.to_str().ok());
    let client = match client(&head, &pass, session) {
        Ok(client) => client,
        Err(reason) => return refusal(StatusCode::BAD_REQUEST, reason, message.id),
    };
    // Knowing another's session id must not be enough to cancel their requests. No identity has a line break.
    let owner = client.proved.as_ref().map_or("", Caller::identity);
    let session = session.map(|session| format!("{owner}\n{session}"));
    head.extensions.insert(client);
    // Nothing further in needs the secret, so nothing there can log it.
    head.headers.remove(AUTHORIZATION);

    let answer = async { endpoint.service.handle(Request::from_parts(head, Body::from(body))).await.into_response() };
    match (message.method.as_str(), session, message.id, message.params.request_id) {
        ("initialize", ..) => {
            let mut response = answer.await;
            if response.status().is_success()
                && let Ok(id) = HeaderValue::try_from(Session::mint(&message.params.client_info.name))
            {
                response.headers_mut().insert(SESSION_HEADER, id);
            }
            response
        }
        ("notifications/cancelled", Some(session), None, Some(id)) => {
            let response = answer.await;
            if response.status().is_success() {
                endpoint.under_way.cancel(&RequestKey { session, id });
            }
            response
        }
        ("tools/call", Some(session), Some(id), _) => {
            let response = endpoint.under_way.run(RequestKey { session, id }, answer).await;
            // A cancelled request gets no JSON-RPC response, which only an empty stream can express.
            response.unwrap_or_else(|| [(CONTENT_TYPE, "text/event-stream")].into_response())
        }
        _ => answer.await,
    }
}

fn client(head: &Parts, pass: &Pass, session: Option<&str>) -> Result<Client, String> {
    // A misspelt parameter would otherwise send the client's work to the wrong project.
    Query::<Parameters>::try_from_uri(&head.uri)
        .map_err(|error| format!("the URL takes only `?project=NAME`: {}", error.body_text()))?;
    let (name, label) = session.and_then(Session::read).map(|session| (session.client_name, session.label)).unzip();
    Ok(Client { name: name.flatten(), label, ..pass.named_client(head)? })
}

fn refusal(status: StatusCode, reason: String, id: Option<RequestId>) -> Response {
    (status, Json(ServerJsonRpcMessage::error(ErrorData::invalid_request(reason, None), id))).into_response()
}
