//! Plugins: which there are, whose may run, loading them on first use, and the operator's changes to them.

mod change;
mod grant;
pub(crate) mod hint;
mod install;
mod installed;
mod keyring;
mod loaded;
mod manage;
pub(crate) mod migration;
mod registry;
mod review;
mod source;
pub(crate) mod system;
mod tokens;
mod trust;
mod upstream;

pub(crate) use change::Change;
pub use install::Candidate;
pub use keyring::Keyring;
pub(crate) use loaded::{Plugin, Target};
pub use manage::{Listing, Plugins};
pub(crate) use registry::Registry;
pub use review::Review;
pub use tokens::{Presented, Standing, Terms, Token};
pub(crate) use tokens::{TOKENS, check_pattern};
pub use trust::{Halt, Trust, TrustedKey};
pub use upstream::{UpstreamCondition, UpstreamDefinition, UpstreamListing, Upstreams};
