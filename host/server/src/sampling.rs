//! The MCP client's model, offered to plugins.
#![expect(deprecated, reason = "only clients of the revisions that have sampling are asked")]

use std::pin::Pin;

use rmcp::model::{
    CancelledNotificationParam, ClientResult, CreateMessageRequest, CreateMessageRequestParams, SamplingMessage,
    ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleServer, ServiceError};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use witmoot_runtime::{Answer, Model, Question};

pub(crate) struct ClientModel {
    peer: Peer<RoleServer>,
    /// Questions come from the threads that run guests, and are carried out on the server's.
    server: Handle,
}

impl ClientModel {
    /// `None` unless the client offered sampling in its handshake. Revision 2026-07-28 has no handshake, and its
    /// way of asking repeats the tool call, which would run the script twice.
    pub(crate) fn offered_by(peer: &Peer<RoleServer>) -> Option<Self> {
        peer.peer_info()?.capabilities.sampling.as_ref()?;
        Some(Self { peer: peer.clone(), server: Handle::current() })
    }
}

impl Model for ClientModel {
    fn ask(&self, question: Question) -> Pin<Box<dyn Future<Output = Result<Answer, String>> + Send>> {
        let (mut asker, answer) = oneshot::channel();
        let peer = self.peer.clone();
        self.server.spawn(async move {
            let outcome = sample(&peer, question, asker.closed()).await;
            // Fails only if the run has ended, and then nobody wants the answer.
            let _ = asker.send(outcome);
        });
        Box::pin(async { answer.await.unwrap_or_else(|_| Err("the server is stopping".to_owned())) })
    }
}

async fn sample(
    peer: &Peer<RoleServer>,
    question: Question,
    run_ended: impl Future<Output = ()>,
) -> Result<Answer, String> {
    let messages = vec![SamplingMessage::user_text(question.prompt)];
    let mut params = CreateMessageRequestParams::new(messages, question.max_tokens);
    params.system_prompt = question.system;
    let request = ServerRequest::CreateMessageRequest(CreateMessageRequest::new(params));
    let pending = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.map_err(describe)?;
    let id = pending.id.clone();

    let response = tokio::select! {
        response = pending.await_response() => response.map_err(describe)?,
        () = run_ended => {
            // Otherwise the client keeps asking its user, or spending tokens, for nothing.
            let reason = "the run that asked has ended".to_owned();
            let withdrawal = CancelledNotificationParam::new(Some(id), Some(reason.clone()));
            peer.notify_cancelled(withdrawal).await.map_err(describe)?;
            return Err(reason);
        }
    };
    let ClientResult::CreateMessageResult(result) = response else {
        return Err("the MCP client's answer is not a sampling result".to_owned());
    };
    let blocks = result.message.content.into_vec();
    let texts: Vec<&str> = blocks.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
    if texts.is_empty() {
        return Err("the MCP client's model answered with no text".to_owned());
    }
    Ok(Answer { text: texts.join("\n"), model: result.model })
}

fn describe(error: ServiceError) -> String {
    match error {
        ServiceError::McpError(error) => format!("the MCP client did not ask its model: {}", error.message),
        error => format!("the MCP client's model could not be reached: {error}"),
    }
}
