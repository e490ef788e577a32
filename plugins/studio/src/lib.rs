//! Standing teams of resident agents. `wit/studio` describes the operations.

mod room;
mod seat;
mod studio;
mod talk;

use bindings::exports::witmoot::studio as api;

witmoot_sdk::plugin!(
    Plugin,
    wit = "../../wit/thought",
    wit = "../../wit/agent",
    wit = "../../wit/meeting",
    wit = "../../wit/studio"
);
struct Plugin;
