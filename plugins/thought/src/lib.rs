//! Step-by-step reasoning, kept on the ledger. `wit/thought` describes the operations.

mod audit;
mod critique;
mod details;
mod export;
mod graph;
mod import;
mod limits;
mod listing;
mod placement;
mod query;
mod reference;
mod rows;
mod session;
mod session_operations;
mod step;
mod text;
mod thought;
mod write;

use bindings::exports::witmoot::thought::{graph as graph_api, session as session_api, thought as thought_api};

witmoot_sdk::plugin!(Plugin, wit = "../../wit/thought");
struct Plugin;
