//! JSON-RPC messages, one to a line.
//!
//! rmcp's own transport says nothing about a request that it cannot parse, or one that is too long and has its id
//! at the end, so the client waits for ever. This one answers every request.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, JsonRpcRequest,
    RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use witmoot_telemetry::wire::{self, Direction};

use super::outline::{Envelope, Outline};
use super::streams::{Input, Output, Streams};
use crate::request_limit::RequestLimit;

/// Also the most that stays allocated between messages.
const BUFFER_BYTES: usize = 64 * 1024;

pub(super) struct LineTransport {
    input: BufReader<Input>,
    output: Arc<Mutex<Output>>,
    limit: RequestLimit,
    /// The line so far. It lives here because `receive` may be dropped at any await.
    line: Vec<u8>,
    /// Takes the place of `line` once that has passed the limit.
    overflow: Option<Outline>,
    refusals: JoinSet<io::Result<()>>,
    /// Kept only when the input is a file, whose requests are all answered before the end.
    unanswered: Option<HashSet<RequestId>>,
    has_sent_request: bool,
    /// Cancelled when the client has gone.
    closing: CancellationToken,
}

impl LineTransport {
    pub(super) fn new(streams: Streams, limit: RequestLimit, closing: CancellationToken) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, streams.input),
            output: Arc::new(Mutex::new(streams.output)),
            limit,
            line: Vec::new(),
            overflow: None,
            refusals: JoinSet::new(),
            unanswered: streams.input_is_file.then(HashSet::new),
            has_sent_request: false,
            closing,
        }
    }

    /// False at the end of the input.
    async fn read_line(&mut self) -> io::Result<bool> {
        loop {
            let available = self.input.fill_buf().await?;
            if available.is_empty() {
                return Ok(!self.line.is_empty() || self.overflow.is_some());
            }
            let newline = available.iter().position(|&byte| byte == b'\n');
            let piece = &available[..newline.map_or(available.len(), |position| position + 1)];
            if self.overflow.is_none() && self.line.len() + piece.len() > self.limit.bytes {
                self.overflow = Some(Outline::of(&std::mem::take(&mut self.line)));
            }
            match &mut self.overflow {
                Some(outline) => outline.extend(piece),
                None => self.line.extend_from_slice(piece),
            }
            let consumed = piece.len();
            self.input.consume(consumed);
            if newline.is_some() {
                return Ok(true);
            }
        }
    }

    fn take_message(&mut self) -> Option<ClientJsonRpcMessage> {
        if let Some(outline) = self.overflow.take() {
            return self.refuse(outline.envelope(), ErrorData::invalid_request(self.limit.refusal(), None));
        }
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii();
        wire::log(Direction::In, "stdio", line, line.len());
        let message = match (!line.is_empty()).then(|| parse(line)) {
            None => None,
            Some(Ok(message)) => Some(message),
            Some(Err(error)) => self.refuse(Outline::of(line).envelope(), error),
        };
        self.line.clear();
        self.line.shrink_to(BUFFER_BYTES);
        message
    }

    /// Tells whoever is waiting on an unusable message why nothing will come of it.
    fn refuse(&mut self, envelope: Envelope, error: ErrorData) -> Option<ClientJsonRpcMessage> {
        match envelope {
            // The client's answer to a question of ours, so we are the ones waiting.
            Envelope { id: Some(id), method: None } if self.has_sent_request => {
                return Some(JsonRpcMessage::error(error, Some(id)));
            }
            Envelope { id: None, method: Some(_) } => tracing::warn!("ignored a notification: {}", error.message),
            Envelope { id, .. } => {
                while self.refusals.try_join_next().is_some() {}
                let refusal = self.write(JsonRpcMessage::error(error, id));
                self.refusals.spawn(refusal);
            }
        }
        None
    }

    fn write(&self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + use<> {
        let (output, closing) = (self.output.clone(), self.closing.clone());
        async move {
            let mut line = serde_json::to_vec(&message)?;
            wire::log(Direction::Out, "stdio", &line, line.len());
            line.push(b'\n');
            output.lock().await.write_all(&line).await.inspect_err(|_| closing.cancel())
        }
    }

    fn note_received(&mut self, message: &ClientJsonRpcMessage) {
        let Some(unanswered) = &mut self.unanswered else { return };
        if let JsonRpcMessage::Request(request) = message {
            unanswered.insert(request.id.clone());
        } else if let JsonRpcMessage::Notification(message) = message
            && let ClientNotification::CancelledNotification(cancelled) = &message.notification
            && let Some(id) = &cancelled.params.request_id
        {
            unanswered.remove(id);
        }
    }
}

impl Transport<RoleServer> for LineTransport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_sent_request |= matches!(message, JsonRpcMessage::Request(_));
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let (Some(unanswered), Some(id)) = (&mut self.unanswered, answered) {
            unanswered.remove(id);
        }
        self.write(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.closing.is_cancelled() {
            match self.read_line().await {
                Ok(true) => {}
                // Sending an answer needs `self`, so this wait is dropped, and the question asked again, after each.
                Ok(false) if self.unanswered.as_ref().is_some_and(|ids| !ids.is_empty()) => {
                    self.closing.cancelled().await;
                    break;
                }
                Ok(false) => break,
                Err(error) => {
                    tracing::debug!("cannot read stdin: {error}");
                    break;
                }
            }
            match self.take_message() {
                // It answers nothing, and before the handshake rmcp would end the service over it.
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.has_sent_request => {}
                Some(message) => {
                    self.note_received(&message);
                    return Some(message);
                }
                None => {}
            }
        }
        self.closing.cancel();
        // These are short writes, which rmcp does not know to wait for.
        let refusals = async { while self.refusals.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(std::time::Duration::from_secs(1), refusals).await;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    // Nearly every message is a tool call, which the general parser reaches only after trying the other methods.
    if let Ok(call) = serde_json::from_slice::<JsonRpcRequest<CallToolRequest>>(line) {
        return Ok(JsonRpcMessage::request(ClientRequest::CallToolRequest(call.request), call.id));
    }
    serde_json::from_slice(line).map_err(|error| {
        if error.is_data() {
            ErrorData::invalid_request("the line is not one JSON-RPC 2.0 request, notification or response", None)
        } else {
            ErrorData::parse_error(format!("the line is not valid JSON: {error}"), None)
        }
    })
}
