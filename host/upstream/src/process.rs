//! A server that is a child process.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleClient;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::{Keeper, Tether};

/// What a process gets to end by itself: after its input has closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_millis(500);
/// Enough for a stack trace.
const KEPT_BYTES: usize = 2_000;

pub(crate) struct Process {
    child: Child,
    tether: Tether,
    /// The end of its standard error.
    tail: Arc<Mutex<Vec<u8>>>,
    reading: JoinHandle<()>,
}

type Pipes = AsyncRwTransport<RoleClient, ChildStdout, ChildStdin>;

impl Process {
    pub(crate) async fn start(
        keeper: &dyn Keeper,
        program: &str,
        arguments: &[String],
        environment: &BTreeMap<String, String>,
        folder: &Path,
    ) -> Result<(Self, Pipes), String> {
        if !folder.is_dir() {
            return Err(format!("its working folder, {}, is not there", folder.display()));
        }
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(environment).current_dir(folder).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, tether) = keeper.spawn(command).await.map_err(|error| match error.kind() {
            ErrorKind::NotFound if !program.contains('/') => {
                format!("there is no program `{program}` on its PATH; install it, or give its whole path")
            }
            _ => format!("`{program}` cannot be started: {error}"),
        })?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err("its pipes could not be opened".to_owned());
        };
        let tail = Arc::default();
        let reading = tokio::spawn(keep_tail(errors, Arc::clone(&tail)));
        Ok((Self { child, tether, tail, reading }, AsyncRwTransport::new_client(output, input)))
    }

    pub(crate) async fn exit(&mut self) {
        self.child.wait().await.ok();
    }

    /// Its input must have been closed. Returns what there is to add to the reason: how it ended, and its last words.
    pub(crate) async fn end(mut self) -> String {
        let mut account = String::new();
        match timeout(GRACE, self.child.wait()).await {
            Ok(Ok(status)) if !status.success() => account = format!(" ({status})"),
            Ok(_) => {}
            Err(_) => {
                self.ask_to_end();
                timeout(GRACE, self.child.wait()).await.ok();
            }
        }
        drop(self.tether);
        timeout(GRACE, &mut self.reading).await.ok();
        self.reading.abort();
        let tail = self.tail.lock();
        let text = String::from_utf8_lossy(&tail);
        // A line that was cut may start with the end of a secret, which could no longer be recognised and masked.
        let whole = if tail.len() < KEPT_BYTES { &text } else { text.split_once('\n').unwrap_or_default().1 };
        if !whole.trim().is_empty() {
            account += &format!(". Its standard error ends:\n{}", whole.trim());
        }
        account
    }

    fn ask_to_end(&self) {
        #[cfg(unix)]
        if let Some(group) = self.child.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            rustix::process::kill_process_group(group, rustix::process::Signal::TERM).ok();
        }
    }
}

/// Reads all of it, since a process stalls when the pipe is full.
async fn keep_tail(mut errors: ChildStderr, tail: Arc<Mutex<Vec<u8>>>) {
    let mut chunk = vec![0; 8 << 10];
    while let Ok(length @ 1..) = errors.read(&mut chunk).await {
        let mut tail = tail.lock();
        tail.extend_from_slice(&chunk[..length]);
        let excess = tail.len().saturating_sub(KEPT_BYTES);
        tail.drain(..excess);
    }
}
