//! MCP on standard input and output.

mod lines;
mod outline;
mod streams;

use anyhow::Context;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;
use witmoot_runtime::Host;

use self::lines::LineTransport;
use self::streams::Streams;
use crate::Options;
use crate::client::Client;
use crate::handler::{Handler, Transport};
use crate::names::random_label;
use crate::request_limit::RequestLimit;

/// Serves one client until it closes stdin, which also stops its runs.
pub async fn serve_stdio(host: Host, options: Options) -> anyhow::Result<()> {
    // A bad `--as` is reported now, to the operator, and not on every call.
    Client::default().caller(&options, None).map_err(anyhow::Error::msg)?;

    let closing = CancellationToken::new();
    let streams = Streams::open().context("cannot use stdin and stdout")?;
    let transport = LineTransport::new(streams, RequestLimit::new(host.limits()), closing.clone());
    let handler = Handler::new(host, options, Transport::Stdio { label: random_label() }, closing);
    match handler.serve(transport).await {
        Ok(service) => service.waiting().await.map(drop).context("the MCP service failed"),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("the MCP handshake failed"),
    }
}
