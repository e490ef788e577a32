//! What a caller's plugins see of the file system.

use serde::{Deserialize, Serialize};

/// From least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Strict,
    Relaxed,
    Unrestricted,
}
