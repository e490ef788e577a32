//! A shared board for coding agents: who works on what, what changed, and which AI wrote which code.

mod actor;
mod agent;
mod attribution;
mod blackboard;
mod board_operations;
mod bundle;
mod chain;
mod conflicts;
mod decision;
mod erasure;
mod event;
mod evidence;
mod file;
mod file_claim;
mod file_operations;
mod file_warnings;
mod gate;
mod glob;
mod handoff;
mod inbox;
mod ingest;
mod input;
mod key;
mod limits;
mod message;
mod news;
mod paging;
mod path;
mod restoring;
mod risk;
mod seat;
mod session;
mod session_operations;
mod signature;
mod task;
mod task_operations;

use bindings::exports::witmoot::board as api;

witmoot_sdk::plugin!(Plugin, wit = "../../wit/board");
struct Plugin;
