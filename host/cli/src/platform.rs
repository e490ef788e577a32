//! What the commands do differently on Unix and on Windows.

#[cfg(unix)]
pub(crate) use self::unix::*;
#[cfg(windows)]
pub(crate) use self::windows::*;

#[cfg(unix)]
mod unix {
    use std::ffi::OsString;
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    use std::os::unix::ffi::OsStringExt;
    pub(crate) use std::os::unix::fs::symlink;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::path::PathBuf;
    use std::process::Command;

    pub(crate) use tokio::signal::unix::Signal as Interrupts;
    use tokio::signal::unix::{SignalKind, signal};

    pub(crate) fn interrupts() -> io::Result<Interrupts> {
        signal(SignalKind::interrupt())
    }

    pub(crate) fn mode(file: &Metadata) -> u32 {
        file.mode()
    }

    pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(mode))
    }

    pub(crate) fn have_one_owner(one: &Metadata, other: &Metadata) -> bool {
        one.uid() == other.uid()
    }

    /// A path as a program printed it.
    pub(crate) fn printed_path(bytes: Vec<u8>) -> PathBuf {
        OsString::from_vec(bytes).into()
    }

    /// Keeps the terminal's Ctrl-C from reaching it.
    pub(crate) fn detach(command: &mut Command) {
        command.process_group(0);
    }
}

/// Access lists are neither read nor set: a file takes those of its folder.
#[cfg(windows)]
mod windows {
    use std::fs::{File, Metadata};
    use std::io;
    pub(crate) use std::os::windows::fs::symlink_file as symlink;
    use std::os::windows::process::CommandExt;
    use std::path::PathBuf;
    use std::process::Command;

    pub(crate) use tokio::signal::windows::{CtrlC as Interrupts, ctrl_c as interrupts};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// The owner's bits only. Git runs a hook here whatever its attributes.
    pub(crate) fn mode(file: &Metadata) -> u32 {
        if file.permissions().readonly() { 0o500 } else { 0o700 }
    }

    pub(crate) fn set_mode(_: &File, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn have_one_owner(_: &Metadata, _: &Metadata) -> bool {
        true
    }

    pub(crate) fn printed_path(bytes: Vec<u8>) -> PathBuf {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    pub(crate) fn detach(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }
}
