//! Records, their indexes, and the hash-chained ledger that every change lands on.
//!
//! `docs/ledger.md` gives the format. Nothing here knows of WebAssembly or of any plugin's meaning.

mod aside;
mod backup;
mod buffer;
mod checkpoint;
mod collection;
mod companions;
mod copy;
mod engine;
mod entry;
mod erase;
mod erasure;
mod error;
mod export;
mod fields;
mod keys;
mod lease;
mod location;
mod past;
mod postgres;
mod private_files;
mod query;
mod recording;
mod records;
mod redact;
mod scratch;
mod signed;
mod sort_key;
mod sqlite;
mod store;
mod transaction;
mod turn;
mod verify;
mod words;
mod writer;

#[cfg(test)]
mod tests;

pub use aside::{Current, Epoch, search_terms, texts_at};
pub use backup::Restored;
pub use checkpoint::Witness;
pub use collection::{Collection, Definition};
pub use entry::{Author, Change, Draft, Entry, Head, Link, Recorded, Step};
pub use error::{Error, Result};
pub use export::Exported;
pub use keys::{Key, Keys};
pub use lease::Lease;
pub use location::Location;
pub use past::Past;
pub use postgres::{Database, Endpoint, PoolUse, Require};
pub use private_files::{create_private_dir, write_atomically};
pub use query::{Hit, Matching, Page, Paging, Range, Row, Search, Value};
pub use recording::{Recording, Retention, Shelved};
pub use records::Records;
pub use redact::Redacted;
pub use scratch::Scratch;
pub use signed::SignedCheckpoint;
pub use store::{Snapshot, Store};
pub use transaction::{Savepoint, Transaction};
pub use verify::Report;
pub use writer::Receipt;
