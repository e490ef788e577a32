//! One connection to each server, made on first use and made again after a failure.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::connection::Connection;
use crate::{Answer, Error, Keeper, Launch};

/// The first restart is at once. The pause before each further one doubles, until a call is answered.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A call waits out a pause this short, and is refused during a longer one.
const PAUSE_WORTH_WAITING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Pool {
    connections: Mutex<HashMap<String, Arc<Connection>>>,
    /// The epoch in which each server last failed a probe, and why.
    failed_probes: Mutex<HashMap<String, (String, String)>>,
    closing: CancellationToken,
}

/// How a server stands with this process.
pub enum Condition {
    /// It will be connected to when one of its tools is called.
    Idle,
    Starting,
    Connected,
    Failed(String),
}

pub struct Server {
    pub name: String,
    pub launch: Launch,
    pub keeper: Arc<dyn Keeper>,
}

impl Pool {
    /// `timeout` runs from when the server is ready. Dropping the future cancels the call, and lets a server
    /// that is starting go on, so that the next call finds it ready.
    pub async fn call(
        &self,
        server: Server,
        tool: &str,
        arguments: Map<String, Value>,
        timeout: Duration,
    ) -> Result<Answer, Error> {
        self.connection(server)?.call(tool, arguments, timeout).await
    }

    pub fn condition(&self, name: &str, epoch: &str) -> Condition {
        let connection = self.connections.lock().get(name).filter(|known| known.launch.epoch == epoch).cloned();
        let failed_probe = self.failed_probes.lock().get(name).filter(|(then, _)| then == epoch).cloned();
        let unconnected = || failed_probe.map_or(Condition::Idle, |(_, why)| Condition::Failed(why));
        connection.map_or_else(unconnected, |connection| connection.condition())
    }

    pub fn note_failed_probe(&self, name: String, epoch: String, why: String) {
        self.failed_probes.lock().insert(name, (epoch, why));
    }

    /// Returns when the servers have ended.
    pub async fn close(&self) {
        self.closing.cancel();
        let connections = std::mem::take(&mut *self.connections.lock());
        futures::future::join_all(connections.values().map(|connection| connection.ended())).await;
    }

    fn connection(&self, server: Server) -> Result<Arc<Connection>, Error> {
        let mut connections = self.connections.lock();
        let previous = connections.get(&server.name);
        let (mut failures, mut pause) = (0, Duration::ZERO);
        if let Some(previous) = previous.filter(|previous| previous.launch == server.launch) {
            let Some(since) = previous.over_since() else { return Ok(previous.clone()) };
            failures = previous.failures().saturating_add(1);
            pause = pause_after(failures).saturating_sub(since.elapsed());
            if pause > PAUSE_WORTH_WAITING {
                let (seconds, why) = (pause.as_secs_f32().ceil(), previous.last_failure());
                return Err(Error::Unavailable(format!(
                    "it has failed {failures} times in a row, and is not tried again for {seconds}s; last time, {why}"
                )));
            }
        }
        let name = server.name.clone();
        let stop = self.closing.child_token();
        let connection = Arc::new(Connection::start(server, previous.map(Arc::as_ref), failures, pause, stop));
        connections.insert(name, connection.clone());
        Ok(connection)
    }
}

fn pause_after(failures: u32) -> Duration {
    let doubled = |times| FIRST_PAUSE.saturating_mul(2u32.saturating_pow(times)).min(LONGEST_PAUSE);
    failures.checked_sub(2).map_or(Duration::ZERO, doubled)
}
