//! Shows thoughts on standard error as they are recorded.

use std::io::Write;
use std::sync::LazyLock;
use std::sync::mpsc::{SyncSender, sync_channel};

use witmoot_runtime::Written;

/// Lines beyond these are dropped, so that a client which never reads standard error holds up no reply.
const MAX_WAITING_LINES: usize = 1_000;

static LINES: LazyLock<SyncSender<String>> = LazyLock::new(|| {
    let (sender, lines) = sync_channel::<String>(MAX_WAITING_LINES);
    let print = move || lines.into_iter().try_for_each(|line| writeln!(std::io::stderr(), "{line}"));
    if let Err(error) = std::thread::Builder::new().name("echo".into()).spawn(print) {
        tracing::warn!("cannot echo thoughts: {error}");
    }
    sender
});

pub(crate) fn thoughts(written: &[Written]) {
    let of_thoughts = written.iter().filter(|entry| entry.operations.iter().all(|name| name.starts_with("thought.")));
    for line in of_thoughts.flat_map(|entry| entry.summary.lines()) {
        LINES.try_send(format!("thought: {}", line.replace(char::is_control, " "))).ok();
    }
}
