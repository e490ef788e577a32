//! rmcp's HTTP client, but for two failures that it does not pin on their request.
//!
//! It drops an error that has no id, and the call would wait until its time was up. Servers built on the official
//! examples send one, with status 400 and not the 404 that MCP asks for, when they have restarted and lost the
//! session. And it reports an event that is too large as a lost connection.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::BoxStream;
use http::{HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Response,
    StreamableHttpResponseLimits,
};
use serde_json::json;
use sse_stream::Sse;

/// Our own, and outside the range that JSON-RPC reserves.
pub(crate) const TOO_LARGE: ErrorCode = ErrorCode(-41_300);

pub(crate) type HttpError = StreamableHttpError<reqwest::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;

#[derive(Clone)]
pub(crate) struct HttpClient(pub(crate) reqwest::Client);

impl StreamableHttpClient for HttpClient {
    type Error = reqwest::Error;

    async fn post_message_with_response_limits(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        auth: Option<String>,
        headers: Headers,
        limits: StreamableHttpResponseLimits,
    ) -> Result<Response, HttpError> {
        let asked = if let JsonRpcMessage::Request(request) = &message { Some(request.id.clone()) } else { None };
        let has_session = session.is_some();
        let response = self.0.post_message_with_response_limits(uri, message, session, auth, headers, limits).await?;
        Ok(match (response, asked) {
            (Response::Json(JsonRpcMessage::Error(mut refusal), session), Some(id))
                if refusal.id.as_ref() != Some(&id) =>
            {
                // The server did not get as far as reading the request, so it is safe to send it again.
                if has_session && refusal.error.message.to_lowercase().contains("session") {
                    return Err(HttpError::SessionExpired);
                }
                refusal.id = Some(id);
                Response::Json(JsonRpcMessage::Error(refusal), session)
            }
            (Response::Sse(events, session), Some(id)) => {
                Response::Sse(events.map(move |event| event.or_else(|error| too_large(error, &id))).boxed(), session)
            }
            (response, _) => response,
        })
    }

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        auth: Option<String>,
        headers: Headers,
    ) -> Result<Response, HttpError> {
        self.0.post_message(uri, message, session, auth, headers).await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        auth: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        self.0.delete_session(uri, session, auth, headers).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        auth: Option<String>,
        headers: Headers,
    ) -> Result<Events, HttpError> {
        self.0.get_stream(uri, session, last_event, auth, headers).await
    }

    async fn get_stream_with_max_sse_event_size(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        auth: Option<String>,
        headers: Headers,
        max_bytes: usize,
    ) -> Result<Events, HttpError> {
        self.0.get_stream_with_max_sse_event_size(uri, session, last_event, auth, headers, max_bytes).await
    }
}

/// rmcp keeps the type of this error to itself, so it is known by its text.
fn too_large(error: SseError, request: &RequestId) -> Result<Sse, SseError> {
    if !error.to_string().contains("exceeded the maximum size") {
        return Err(error);
    }
    let answer = json!({"jsonrpc": "2.0", "id": request, "error": {"code": TOO_LARGE.0, "message": "too large"}});
    Ok(Sse::default().data(answer.to_string()))
}
