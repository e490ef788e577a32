//! A client of OpenAI's Chat Completions, as OpenAI, llama.cpp, Ollama, vLLM and others serve them.
//!
//! A reply is whole or it is an error. Errors may quote the provider, so the caller masks its key in them.

mod assemble;
mod client;
mod endpoint;
mod error;
mod message;
mod refusal;
mod stream;
mod wire;

pub use client::{Client, Listener, Patience, Turn};
pub use endpoint::{BaseUrl, Endpoint};
pub use error::Error;
pub use message::{Ending, Message, Piece, Reply, Request, Speaker, Tool, ToolCall, Usage};
