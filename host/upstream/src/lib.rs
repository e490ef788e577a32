//! Connections to other MCP servers: starting them, listing their tools, calling those, and ending them.
//! Nothing of MCP shows in what this crate exports, and it knows nothing of stores or callers.

mod connection;
mod http_client;
mod pool;
mod process;
mod remote;
mod requests;
mod session;
mod tools;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::process::{Child, Command};

pub use crate::pool::{Condition, Pool, Server};
pub use crate::requests::Answer;
pub use crate::session::probe;
pub use crate::tools::{Listing, Tool};

/// How to reach a server. It holds secrets, so it cannot be printed.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub endpoint: Endpoint,
    /// For starting, and for listing the tools.
    pub start_timeout: Duration,
    pub max_message_bytes: usize,
    /// A connection that was made under another is not used again.
    pub epoch: String,
}

#[derive(Clone, PartialEq)]
pub enum Endpoint {
    /// `environment` is all that the process gets.
    Command {
        program: String,
        arguments: Vec<String>,
        environment: BTreeMap<String, String>,
        folder: PathBuf,
    },
    Url {
        url: String,
        headers: BTreeMap<String, String>,
    },
}

/// What a connection needs of the host.
pub trait Keeper: Send + Sync + 'static {
    /// Starts a process as the leader of a group of its own.
    fn spawn(&self, command: Command) -> BoxFuture<'static, io::Result<(Child, Tether)>>;

    /// The MCP revision that the server spoke last time.
    fn revision(&self) -> Option<String>;

    /// Told on connecting, and whenever the server says that its tools have changed. It may block.
    fn remember(&self, listing: Listing);

    /// Asked every second. It may block.
    fn is_wanted(&self) -> bool;
}

/// Ends a process and all that it started when it is dropped, or when the host dies.
pub type Tether = Box<dyn Send + Sync>;

/// Why there is no answer. Each text is a clause about the server, such as "it exited with status 1".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The call was not sent.
    #[error("{0}")]
    Unavailable(String),
    /// The call may have been carried out.
    #[error("{0}")]
    Interrupted(String),
    #[error("it gave no answer within {0:?}")]
    TimedOut(Duration),
    #[error("its answer is too large")]
    TooLarge,
    #[error("it refused the arguments: {0}")]
    BadArguments(String),
    #[error("{0}")]
    Failed(String),
}

/// The start of a server's text.
fn excerpt(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
