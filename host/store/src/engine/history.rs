//! Reading old versions.

use super::{VersionId, VisitVersion};
use crate::Result;

/// A version's number and key, and whether it is a deletion.
pub(crate) type VisitStep<'a> = &'a mut dyn FnMut(VersionId, &str, bool) -> Result<()>;

pub(crate) trait History {
    /// A collection's versions before `end`, oldest first, without their bodies.
    fn each_step_before(&self, collection: i64, end: VersionId, visit: VisitStep) -> Result<()>;
    fn each_version_among(&self, ids: &[VersionId], visit: VisitVersion) -> Result<()>;
}
