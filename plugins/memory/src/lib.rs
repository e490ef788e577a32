//! Working and long-term memory. `wit/memory` describes the operations.

mod changes;
mod context;
mod dates;
mod filing;
mod forget;
mod intake;
mod likeness;
mod limits;
mod listing;
mod memory;
mod moment;
mod operations;
mod recall;
mod reflect;
mod scope;
mod settings;
mod sweep;
mod words;
mod working;

use bindings::exports::witmoot::memory::memory as api;

witmoot_sdk::plugin!(Plugin, wit = "../../wit/memory", wit = "wit");
struct Plugin;
