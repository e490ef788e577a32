//! Write Witmoot plugins and scripts in Rust.
//!
//! A plugin is a `cdylib` built for `wasm32-wasip2`, with its world in `wit/`:
//!
//! ```ignore
//! use bindings::exports::acme::notes::notes::{Guest, Note};
//! use witmoot_sdk::{Collection, Error, Result};
//!
//! witmoot_sdk::plugin!(Notes);
//! struct Notes;
//!
//! const NOTES: Collection<Note> = Collection::new("notes");
//!
//! impl Guest for Notes {
//!     fn get(id: String) -> Result<Note> {
//!         NOTES.get(&id)?.ok_or_else(|| Error::not_found(format!("There is no note {id}.")))
//!     }
//! }
//! ```
//!
//! The world need not import the host's interfaces. The component imports those that its code
//! reaches, and no others.

pub mod catalog;
mod collection;
mod error;
pub mod feed;
pub mod http;
pub mod importing;
pub mod input;
pub mod jobs;
#[doc(hidden)]
pub mod json_field;
pub mod log;
pub mod markup;
pub mod paging;
mod query;
pub mod script;
pub mod settings;
pub mod shared;
pub mod text;
pub mod time;

pub use collection::{Collection, Hit, Record};
pub use error::Result;
pub use host::store::Matching;
pub use host::types::Error;
pub use host::{
    caller, chat, command, deputy, embed, git, ledger, model, rank, scripts, secrets, signing, store, usage,
};
pub use query::{Page, Query, Records};
pub use {serde, serde_json};

/// Binds the crate's WIT world as the module `bindings`, and exports a type that implements its
/// `Guest` traits.
///
/// `plugin!(Weather)` reads the folder `wit`. To read others, name each, dependencies first:
/// `plugin!(Hub, wit = "../thought", wit = "../hub")`. Add `world = "name"` if there are several.
/// `witmoot:host` is always in scope, and its `error` is [`Error`].
///
/// The records, enums and variants of the world's interfaces implement serde's traits, so they can
/// be stored as they are. Fields are in camelCase, cases follow `enum-case` in `plugin.toml`, and a
/// `json` field is the value itself. A type that holds flags, a result or a resource is left out.
pub use witmoot_sdk_macros::plugin;

#[doc(hidden)]
pub use wit_bindgen;

/// The bindings of `witmoot:host`, for whatever the rest of this crate does not wrap.
pub mod host {
    wit_bindgen::generate!({ path: "../../wit/host", world: "capabilities", generate_unused_types: true });
    pub use witmoot::host::*;
}

/// A new UUID of version 7: random, and sorting by the millisecond in which it was made.
pub fn new_id() -> String {
    let mut random = [0; 10];
    random.copy_from_slice(&wasip2::random::random::get_random_bytes(10));
    uuid::Builder::from_unix_timestamp_millis(time::now_micros() / 1000, &random).into_uuid().to_string()
}
