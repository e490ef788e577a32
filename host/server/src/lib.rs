//! Serves a [`witmoot_runtime::Host`] to MCP clients, on stdio and on Streamable HTTP.
//!
//! A transport (`stdio`, `http`) works out who is asking and when they have gone; `handler` answers MCP's
//! methods; `surface` decides which tools there are and turns a call into a run or an operation.

mod client;
mod documents;
mod echo;
mod handler;
mod http;
mod names;
mod request_limit;
mod sampling;
mod stdio;
mod surface;
mod trace;

use std::sync::Arc;

use witmoot_runtime::Role;
use witmoot_runtime::sandbox::Sandbox;

pub use crate::http::{ConsoleFiles, HttpSetup, Listener, ServerSettings, listen, serve_board_api, serve_http};
pub use crate::stdio::serve_stdio;
pub use crate::surface::{BoardOptions, Surface};

/// What the operator says about this server's callers.
#[derive(Clone)]
pub struct Options {
    /// Who they are, in place of the MCP client's name.
    pub identity: Option<String>,
    pub role: Role,
    pub sandbox: Arc<Sandbox>,
    pub surface: Surface,
    /// Whether each thought is echoed to standard error.
    pub echo_thoughts: bool,
    pub board: BoardOptions,
}
