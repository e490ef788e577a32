//! Reaching a server, and agreeing with it on a revision of MCP.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService,
};
use rmcp::{ClientHandler, RoleClient};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until};

use crate::process::Process;
use crate::requests::MAX_MESSAGE_CHARS;
use crate::{Endpoint, Keeper, Launch, Listing, excerpt, remote, tools};

/// For telling a server that its session is over.
pub(crate) const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
/// For reading what a process wrote just before it exited.
const LAST_WORDS: Duration = Duration::from_millis(200);

const NEWEST: ProtocolVersion = ProtocolVersion::V_2026_07_28;
/// The last revision to start with `initialize`. A server may answer with an older one.
const LAST_STATEFUL: ProtocolVersion = ProtocolVersion::V_2025_11_25;

pub(crate) struct Session {
    pub(crate) service: RunningService<RoleClient, Client>,
    pub(crate) process: Option<Process>,
    pub(crate) tools_changed: Arc<Notify>,
}

/// Offers a server nothing: no model, no folders and no user to ask.
pub(crate) struct Client(Arc<Notify>);

/// Connects, lists the tools, and leaves. Fails with a clause about the server.
pub async fn probe(launch: &Launch, keeper: Arc<dyn Keeper>) -> Result<Listing, String> {
    let Session { mut service, process, .. } = Session::open(launch, &keeper).await?;
    let listed = tools::list(service.peer(), launch.start_timeout).await;
    service.close_with_timeout(CLOSE_TIMEOUT).await.ok();
    let ending = epitaph(listed.as_ref().err().cloned().unwrap_or_default(), process).await;
    listed.map_err(|_| ending)
}

impl Session {
    /// Some older servers die of being asked for their revision, so there is a second attempt, on a new process.
    pub(crate) async fn open(launch: &Launch, keeper: &Arc<dyn Keeper>) -> Result<Self, String> {
        let either = ClientLifecycleMode::Auto { preferred_versions: vec![NEWEST], legacy_version: None };
        let attempts = match keeper.revision() {
            None => [either, ClientLifecycleMode::Initialize],
            Some(known) if *known < *NEWEST.as_str() => [ClientLifecycleMode::Initialize, either],
            Some(_) => [ClientLifecycleMode::Discover { preferred_versions: vec![NEWEST] }, either],
        };
        let (deadline, mut failure) = (Instant::now() + launch.start_timeout, String::new());
        for mode in attempts {
            let tools_changed = Arc::new(Notify::new());
            let client = Client(tools_changed.clone());
            let (handshake, mut process) = match &launch.endpoint {
                Endpoint::Command { program, arguments, environment, folder } => {
                    let (process, pipes) = Process::start(&**keeper, program, arguments, environment, folder).await?;
                    let transport = pipes.with_max_line_length(launch.max_message_bytes);
                    (client.serve_with_lifecycle(transport, mode).boxed(), Some(process))
                }
                Endpoint::Url { url, headers } => {
                    let transport = remote::transport(url, headers, launch.max_message_bytes)?;
                    (client.serve_with_lifecycle(transport, mode).boxed(), None)
                }
            };
            let outcome = tokio::select! {
                biased;
                outcome = handshake => outcome.map_err(|error| explain(&error)),
                () = exit_of(&mut process) => Err("it did not start".to_owned()),
                () = sleep_until(deadline) => Err(format!(
                    "it did not answer as an MCP server within {:?}, its `--start-timeout`",
                    launch.start_timeout
                )),
            };
            match outcome {
                Ok(service) => return Ok(Self { service, process, tools_changed }),
                Err(why) => failure = epitaph(why, process).await,
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        Err(failure)
    }
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let name = Implementation::new("witmoot", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), name).with_protocol_version(LAST_STATEFUL)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.notify_one();
    }
}

/// Its output may stay open after it, in a child of its own.
pub(crate) async fn exit_of(process: &mut Option<Process>) {
    let Some(process) = process else { return std::future::pending().await };
    process.exit().await;
    sleep(LAST_WORDS).await;
}

/// Ends the process, and adds what it has to say to `why`.
pub(crate) async fn epitaph(why: String, process: Option<Process>) -> String {
    match process {
        Some(process) => why + &process.end().await,
        None => why,
    }
}

fn explain(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => explain(fallback),
        ClientInitializeError::TransportError { error, .. } => {
            remote::explain(error).unwrap_or_else(|| "it did not start".to_owned())
        }
        ClientInitializeError::ConnectionClosed(_) => "it did not start".to_owned(),
        other => format!("the MCP handshake failed: {}", excerpt(&other.to_string(), MAX_MESSAGE_CHARS)),
    }
}
