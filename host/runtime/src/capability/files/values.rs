//! WASI's records, to and from the host's.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, SystemTime};

use cap_primitives::fs::{FileType, FollowSymlinks, Metadata, SystemTimeSpec};
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Datetime, DescriptorStat, DescriptorType, ErrorCode, MetadataHashValue, NewTimestamp, PathFlags,
};

use crate::sandbox::Identity;

pub(super) fn kind(kind: FileType) -> DescriptorType {
    match kind {
        _ if kind.is_dir() => DescriptorType::Directory,
        _ if kind.is_file() => DescriptorType::RegularFile,
        _ if kind.is_symlink() => DescriptorType::SymbolicLink,
        _ => DescriptorType::Unknown,
    }
}

pub(super) fn stat(metadata: Metadata) -> DescriptorStat {
    let datetime = |time: std::io::Result<cap_primitives::time::SystemTime>| {
        let since = time.ok()?.into_std().duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Some(Datetime { seconds: since.as_secs(), nanoseconds: since.subsec_nanos() })
    };
    DescriptorStat {
        type_: kind(metadata.file_type()),
        link_count: Identity::of(&metadata).links,
        size: metadata.len(),
        data_access_timestamp: datetime(metadata.accessed()),
        data_modification_timestamp: datetime(metadata.modified()),
        status_change_timestamp: datetime(metadata.created()),
    }
}

/// A guest's C library passes this off as the inode number.
pub(super) fn hash(metadata: Metadata) -> MetadataHashValue {
    let mut hasher = DefaultHasher::new();
    Identity::of(&metadata).id.hash(&mut hasher);
    MetadataHashValue { lower: hasher.finish(), upper: 0 }
}

pub(super) fn follow(flags: PathFlags) -> FollowSymlinks {
    FollowSymlinks::follow(flags.contains(PathFlags::SYMLINK_FOLLOW))
}

pub(super) fn time(time: NewTimestamp) -> Result<Option<SystemTimeSpec>, ErrorCode> {
    Ok(match time {
        NewTimestamp::NoChange => None,
        NewTimestamp::Now => Some(SystemTimeSpec::SymbolicNow),
        NewTimestamp::Timestamp(Datetime { seconds, nanoseconds }) => {
            let since = Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanoseconds.into()));
            let time = since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since)).ok_or(ErrorCode::Overflow)?;
            Some(SystemTimeSpec::Absolute(cap_primitives::time::SystemTime::from_std(time)))
        }
    })
}
