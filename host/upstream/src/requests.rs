//! Requests to a server that is ready.

use std::time::Duration;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ClientRequest, ErrorCode, RequestId,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleClient, ServiceError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::http_client::{HttpError, TOO_LARGE};
use crate::{Error, excerpt, remote};

pub(crate) const MAX_MESSAGE_CHARS: usize = 1_000;
/// Before repeating a call, for a server that asks for that. The time-out ends it.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(100);

/// What a tool returned.
pub struct Answer {
    /// A JSON array of blocks.
    pub content: String,
    /// As JSON.
    pub structured: Option<String>,
    pub is_error: bool,
}

/// Read more loosely than rmcp would, so that a kind of block which is newer than rmcp gets through.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    result_type: Option<String>,
    content: Option<Vec<Box<RawValue>>>,
    structured_content: Option<Box<RawValue>>,
    is_error: Option<bool>,
    input_requests: Option<Map<String, Value>>,
    request_state: Option<String>,
}

/// Tells the server that nobody waits for the answer any more.
struct Awaited<'a>(&'a Peer<RoleClient>, Option<RequestId>);

pub(crate) async fn call(peer: &Peer<RoleClient>, tool: &str, arguments: Map<String, Value>) -> Result<Answer, Error> {
    let mut parameters = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
    loop {
        let reply: Reply = ask(peer, ClientRequest::CallToolRequest(CallToolRequest::new(parameters.clone()))).await?;
        match reply.result_type.as_deref() {
            None | Some("complete") => {
                let blocks: Vec<_> = reply.content.iter().flatten().map(|block| block.get()).collect();
                return Ok(Answer {
                    content: format!("[{}]", blocks.join(",")),
                    structured: reply.structured_content.map(|value| value.get().to_owned()),
                    is_error: reply.is_error == Some(true),
                });
            }
            Some("input_required") if reply.input_requests.is_none_or(|requests| requests.is_empty()) => {
                parameters.request_state = reply.request_state;
                tokio::time::sleep(BETWEEN_ROUNDS).await;
            }
            Some(_) => {
                let why = "it wants input from a user or a model, or to run as a task, and Witmoot offers neither";
                return Err(Error::Failed(why.to_owned()));
            }
        }
    }
}

pub(crate) async fn ask<T: DeserializeOwned>(peer: &Peer<RoleClient>, request: ClientRequest) -> Result<T, Error> {
    let sent = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.map_err(explain)?;
    let mut awaited = Awaited(peer, Some(sent.id.clone()));
    let result = sent.await_response().await;
    awaited.1 = None;
    let read = serde_json::to_string(&result.map_err(explain)?).and_then(|json| serde_json::from_str(&json));
    read.map_err(|error| Error::Failed(format!("its answer is not MCP: {}", excerpt(&error.to_string(), 200))))
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.1.take(), tokio::runtime::Handle::try_current()) {
            let (peer, notice) = (self.0.clone(), CancelledNotificationParam::new(Some(id), None));
            runtime.spawn(async move { peer.notify_cancelled(notice).await.ok() });
        }
    }
}

fn explain(error: ServiceError) -> Error {
    let closed = || "it closed the connection".to_owned();
    match error {
        ServiceError::McpError(error) => {
            let message = excerpt(&error.message, MAX_MESSAGE_CHARS);
            match error.code {
                ErrorCode::INVALID_PARAMS => Error::BadArguments(message),
                TOO_LARGE => Error::TooLarge,
                ErrorCode(code) => Error::Failed(format!("it answered with error {code}: {message}")),
            }
        }
        ServiceError::ResponseTooLarge { .. } => Error::TooLarge,
        ServiceError::TransportSend(error) => {
            let why = remote::explain(&error).unwrap_or_else(closed);
            match error.error.downcast_ref() {
                Some(HttpError::ResponseBodyTooLarge { .. }) => Error::TooLarge,
                // The server is busy or at fault, and the session is still good.
                Some(HttpError::HttpStatus(_)) => Error::Failed(why),
                _ => Error::Interrupted(why),
            }
        }
        ServiceError::TransportClosed => Error::Interrupted(closed()),
        other => Error::Failed(excerpt(&other.to_string(), MAX_MESSAGE_CHARS)),
    }
}
