//! Plugins: which there are, loading them on first use, and the operator's changes to them.

mod installed;
mod loaded;
mod manage;
mod registry;

pub(crate) use loaded::{Plugin, Target};
pub use manage::{Candidate, Listing, Plugins};
pub(crate) use registry::Registry;
