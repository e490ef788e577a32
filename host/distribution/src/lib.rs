//! Fetching, publishing and finding plugin packages. `docs/distribution.md` gives the formats.
//!
//! Nothing here decides whether a package may run: what is fetched is only bytes that match their digest.

mod client;
mod digest;
mod http;
mod hub;
mod index;
mod oci;
mod source;
mod text;

pub use client::{Client, Fetched, Options, Progress};
pub use hub::Hub;
pub use index::{Found, Index, IndexFile, Listed, Location, Remembered, Versions, search};
pub use oci::{OnConflict, Published, Reference};
pub use source::Source;
