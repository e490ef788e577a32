//! Confinement by Linux namespaces, which bubblewrap sets up.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::process::Command;

use super::layout::Layout;
use super::{Process, environment};
use crate::Failure;
use crate::capability::wit::command::Request;
use crate::failure::{code, excerpt};
use crate::run::get_or_try_init;
use crate::sandbox::{GuestPath, Level, View};

const VARIABLE: &str = "WITMOOT_BWRAP";
/// `PATH` is not searched: it often names a folder in the project, where a command could put a `bwrap` of its own.
const PLACES: [&str; 3] = ["/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"];
const CONFINED: [&str; 6] = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "sandbox"];

/// A bubblewrap that has been seen to work here. The error says what is lacking.
pub(super) fn find() -> Result<&'static PathBuf, String> {
    static WORKING: OnceLock<PathBuf> = OnceLock::new();
    get_or_try_init(&WORKING, || {
        let named = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let program = named.or_else(|| PLACES.iter().map(PathBuf::from).find(|path| path.is_file()));
        let program = program.ok_or_else(|| format!("install bubblewrap, or set {VARIABLE} to its `bwrap`"))?;
        let tried = try_out(&program);
        tried.map_err(|why| format!("{} does not work here ({})", program.display(), excerpt(why.trim(), 300)))?;
        Ok(program)
    })
}

/// Uses what an old bubblewrap or a strict kernel would refuse.
fn try_out(program: &Path) -> Result<(), String> {
    let root = std::fs::File::open("/").map_err(|error| error.to_string())?;
    let mut trial = std::process::Command::new(program);
    trial.args(CONFINED).args(["--ro-bind-fd", "0", "/", "--proc", "/proc", "--size", "4096", "--tmpfs", "/dev"]);
    let tried = trial.args(["/bin/sh", "-c", ":"]).env_clear().stdin(root).stdout(Stdio::null()).output();
    let tried = tried.map_err(|error| error.to_string())?;
    if tried.status.success() {
        Ok(())
    } else {
        Err(format!("{}: {}", tried.status, String::from_utf8_lossy(&tried.stderr)))
    }
}

pub(super) fn prepare(
    program: &Path,
    view: &View,
    request: &Request,
    directory: Option<&GuestPath>,
) -> Result<Process, Failure> {
    let failed = |error: io::Error| Failure::new(code::FAILED, format!("the command cannot be set up: {error}"));
    let Layout { arguments, mut sources } = Layout::of(view)?;
    let (status, status_writer) = io::pipe().map_err(failed)?;
    let directory = directory.map_or_else(|| "/tmp".into(), GuestPath::to_string);

    let mut command = Command::new(program);
    command.env_clear().current_dir("/").args(["--unshare-pid", "--die-with-parent"]);
    if !view.has_the_whole_host() {
        command.args(CONFINED).args((view.level == Level::Unrestricted).then_some("--share-net"));
    }
    command.args(arguments).args(["--chdir", &directory, "--json-status-fd", &status_writer.as_raw_fd().to_string()]);
    // In bubblewrap's own environment, LD_PRELOAD would run a guest's code outside the sandbox.
    for (name, value) in environment(view, request) {
        command.arg("--setenv").args([name, value]);
    }
    command.arg("--").arg(&request.program).args(&request.arguments);

    sources.push(status_writer.into());
    let file_bytes = (!view.has_the_whole_host()).then_some(view.run.limits().file_writes as u64);
    #[expect(unsafe_code, reason = "the standard library has no other way to choose a child's descriptors")]
    // SAFETY: the closure makes system calls, and neither allocates nor locks.
    unsafe {
        command.pre_exec(move || pass_only(&sources).and_then(|()| file_bytes.map_or(Ok(()), limit_files)))
    };
    Ok(Process { directory, command, has_started: Box::new(|| has_started(status)) })
}

/// Whatever Witmoot inherited from its own parent must not reach the command.
fn pass_only(descriptors: &[OwnedFd]) -> io::Result<()> {
    #[expect(unsafe_code, reason = "rustix has no close_range")]
    // SAFETY: with this flag nothing is closed until the exec, and no memory is involved.
    let marked = unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    if marked != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(descriptors.iter().try_for_each(|descriptor| fcntl_setfd(descriptor, FdFlags::empty()))?)
}

fn limit_files(bytes: u64) -> io::Result<()> {
    let bytes = Some(bytes.min(getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)));
    setrlimit(Resource::Fsize, Rlimit { current: bytes, maximum: bytes })?;
    Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
}

/// Bubblewrap reports an exit code only for a command that it got as far as running.
fn has_started(mut status: PipeReader) -> bool {
    let mut report = Vec::new();
    if fcntl_setfl(&status, OFlags::NONBLOCK).is_ok() {
        status.read_to_end(&mut report).ok();
    }
    String::from_utf8_lossy(&report).contains("exit-code")
}
