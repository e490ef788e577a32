//! Runs scripts and plugins in WebAssembly. Every call to an operation passes one gate, in
//! `dispatch`. Nothing here knows of MCP, of serving HTTP, or of any plugin's meaning.

mod account;
mod caller;
mod capability;
mod compile_cache;
mod convert;
mod dispatch;
mod documents;
mod effect;
mod engine;
mod failure;
mod grants;
mod guest;
mod home;
mod host;
mod key_changes;
mod limits;
mod logs;
mod network;
mod offer;
mod plugin;
mod projects;
mod rank;
mod request;
mod rights;
mod run;
pub mod sandbox;
mod scope;
mod script;
mod secrets;
mod shown;
mod upkeep;
mod workers;

pub use caller::{Caller, Persona};
pub use failure::Failure;
pub use grants::{Choices, Grants};
pub use home::{Home, Project};
pub use host::{Component, Host, Setup};
pub use limits::Limits;
pub use offer::Offer;
pub use plugin::*;
pub use request::{Answer, Called, Dialect, Mode, Model, Program, Question, Reply, RunRequest, Written};
pub use rights::{Credential, matches_pattern};
pub use secrets::Secrets;
pub use witmoot_catalog::{Content, Operation, Prompt, PromptArgument, Resource, Role};
