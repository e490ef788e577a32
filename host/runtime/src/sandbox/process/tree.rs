//! Ends a command's process group when its call is over, or when Witmoot dies. Under bubblewrap the
//! group has the first process of a PID namespace in it, and the kernel ends all the others with that.

use std::io;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group, setsid};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

/// Its input ends only if Witmoot does. It is told the group on the first line.
const WATCHDOG: &str = r#"read group || exit; read end; kill -s KILL -- "-$group""#;

pub(crate) struct Tree {
    group: Pid,
    _watchdog: Child,
}

pub(crate) async fn spawn(mut command: Command) -> io::Result<(Child, Tree)> {
    let mut watchdog = Command::new("/bin/sh");
    watchdog.args(["-c", WATCHDOG]).env_clear().current_dir("/").process_group(0).kill_on_drop(true);
    let mut watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;

    // A session of its own also takes away Witmoot's terminal, which it could otherwise type into.
    #[expect(unsafe_code, reason = "the standard library has no stable way to start a session")]
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| Ok(setsid().map(drop)?))
    };
    let child = command.spawn()?;
    let group = child.id().and_then(|id| Pid::from_raw(id as i32)).ok_or(io::ErrorKind::NotFound)?;
    let lifeline = watchdog.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
    let told = lifeline.write_all(format!("{}\n", group.as_raw_nonzero()).as_bytes()).await;
    let tree = Tree { group, _watchdog: watchdog };
    told.map(|()| (child, tree))
}

impl Drop for Tree {
    fn drop(&mut self) {
        // It fails only if they have all gone already.
        kill_process_group(self.group, Signal::KILL).ok();
    }
}
