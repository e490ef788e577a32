//! One connection, from its start to its end. A task of its own looks after it, so no caller has to.

use std::pin::pin;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures::future::maybe_done;
use rmcp::model::SubscriptionFilter;
use rmcp::{Peer, RoleClient};
use serde_json::{Map, Value};
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::session::{CLOSE_TIMEOUT, Session, epitaph, exit_of};
use crate::{Answer, Condition, Endpoint, Error, Keeper, Launch, Server, requests, tools};

const POLL: Duration = Duration::from_secs(1);
/// Each change of the list goes on the ledger, so a restless server is heard only this often.
const BETWEEN_LISTINGS: Duration = Duration::from_secs(1);
const BETWEEN_SUBSCRIPTIONS: Duration = Duration::from_secs(5);
/// Longer than it takes to end a process.
const ENDING: Duration = Duration::from_secs(3);

const STOPPED: &str = "it was stopped";

pub(crate) struct Connection {
    pub(crate) launch: Launch,
    life: Arc<Life>,
    /// Of the connections before this one, since a call was last answered.
    failures: AtomicU32,
    _stop: DropGuard,
}

struct Life {
    state: watch::Sender<State>,
    /// Since when it takes no new calls, and a first idea of why.
    over: OnceLock<(Instant, String)>,
}

#[derive(Clone)]
enum State {
    Starting,
    Ready(Peer<RoleClient>),
    Ended(String),
}

impl Connection {
    pub(crate) fn start(
        server: Server,
        previous: Option<&Self>,
        failures: u32,
        pause: Duration,
        stop: CancellationToken,
    ) -> Self {
        let life = Arc::new(Life { state: watch::Sender::new(State::Starting), over: OnceLock::new() });
        let (launch, _stop) = (server.launch.clone(), stop.clone().drop_guard());
        let connection = Self { launch, life: life.clone(), failures: failures.into(), _stop };
        let previous = previous.filter(|previous| previous.is_process()).map(|previous| previous.life.clone());
        tokio::spawn(async move {
            let open = async {
                // It may hold a port or a lock that its successor needs.
                if let Some(previous) = previous {
                    timeout(ENDING, previous.ended()).await.ok();
                }
                sleep(pause).await;
                Session::open(&server.launch, &server.keeper).await
            };
            let why = match stop.run_until_cancelled(open).await {
                Some(Ok(session)) => life.attend(session, &server, &stop).await,
                Some(Err(why)) => why,
                None => STOPPED.to_owned(),
            };
            life.retire(&why);
            life.state.send_replace(State::Ended(why));
        });
        connection
    }

    pub(crate) async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        time: Duration,
    ) -> Result<Answer, Error> {
        let State::Ready(peer) = self.life.reaches(|state| !matches!(state, State::Starting)).await else {
            return Err(Error::Unavailable(self.last_failure()));
        };
        let outcome = tokio::select! {
            biased;
            outcome = requests::call(&peer, tool, arguments) => outcome,
            () = self.ended() => return Err(Error::Interrupted(self.last_failure())),
            () = sleep(time) => return Err(Error::TimedOut(time)),
        };
        match outcome {
            Err(Error::Interrupted(why)) => {
                self.life.retire(&why);
                if self.is_process() {
                    timeout(ENDING, self.ended()).await.ok();
                }
                Err(Error::Interrupted(self.last_failure()))
            }
            answered => {
                self.failures.store(0, Relaxed);
                answered
            }
        }
    }

    pub(crate) async fn ended(&self) {
        self.life.ended().await;
    }

    pub(crate) fn condition(&self) -> Condition {
        match &*self.life.state.borrow() {
            State::Starting => Condition::Starting,
            State::Ready(_) => {
                self.life.over.get().map_or(Condition::Connected, |(_, why)| Condition::Failed(why.clone()))
            }
            State::Ended(why) => Condition::Failed(why.clone()),
        }
    }

    pub(crate) fn over_since(&self) -> Option<Instant> {
        self.life.over.get().map(|(since, _)| *since)
    }

    pub(crate) fn failures(&self) -> u32 {
        self.failures.load(Relaxed)
    }

    pub(crate) fn last_failure(&self) -> String {
        match &*self.life.state.borrow() {
            State::Ended(why) => why.clone(),
            _ => self.life.over.get().map(|(_, why)| why.clone()).unwrap_or_default(),
        }
    }

    fn is_process(&self) -> bool {
        matches!(self.launch.endpoint, Endpoint::Command { .. })
    }
}

impl Life {
    /// Returns why the session ended, once all of it has.
    async fn attend(&self, session: Session, server: &Server, stop: &CancellationToken) -> String {
        let Session { service, mut process, tools_changed } = session;
        let (peer, cancel) = (service.peer().clone(), service.cancellation_token());
        let mut closed = pin!(maybe_done(service.waiting()));
        let why = tokio::select! {
            biased;
            () = stop.cancelled() => STOPPED.to_owned(),
            () = &mut closed => "it closed the connection".to_owned(),
            () = exit_of(&mut process) => "it closed the connection".to_owned(),
            () = until_unwanted(&server.keeper) => "the operator stopped it".to_owned(),
            why = self.follow_tools(&peer, server, &tools_changed) => why,
            never = subscribe(&peer, &tools_changed) => match never {},
        };
        self.retire(&why);
        cancel.cancel();
        timeout(CLOSE_TIMEOUT, closed).await.ok();
        epitaph(why, process).await
    }

    /// Returns only if the first listing fails. After that, the list that is known stands.
    async fn follow_tools(&self, peer: &Peer<RoleClient>, server: &Server, changed: &Notify) -> String {
        if let Err(why) = refresh(peer, server).await {
            return why;
        }
        self.state.send_replace(State::Ready(peer.clone()));
        loop {
            changed.notified().await;
            if refresh(peer, server).await.is_err() {
                tracing::warn!("the upstream server `{}` has new tools, and did not list them", server.name);
            }
            sleep(BETWEEN_LISTINGS).await;
        }
    }

    fn retire(&self, why: &str) {
        self.over.get_or_init(|| (Instant::now(), why.to_owned()));
    }

    async fn ended(&self) {
        self.reaches(|state| matches!(state, State::Ended(_))).await;
    }

    async fn reaches(&self, wanted: fn(&State) -> bool) -> State {
        let mut states = self.state.subscribe();
        states.wait_for(wanted).await.map(|state| state.clone()).expect("the sender is a field of this")
    }
}

async fn refresh(peer: &Peer<RoleClient>, server: &Server) -> Result<(), String> {
    let (listing, keeper) = (tools::list(peer, server.launch.start_timeout).await?, server.keeper.clone());
    spawn_blocking(move || keeper.remember(listing)).await.map_err(|error| error.to_string())
}

async fn until_unwanted(keeper: &Arc<dyn Keeper>) {
    loop {
        sleep(POLL).await;
        let keeper = keeper.clone();
        if spawn_blocking(move || keeper.is_wanted()).await.is_ok_and(|is_wanted| !is_wanted) {
            return;
        }
    }
}

/// From revision 2026-07-28 on, a server tells of changes only when it is asked to.
async fn subscribe(peer: &Peer<RoleClient>, changed: &Notify) -> std::convert::Infallible {
    let has_to_ask = peer.peer_info().is_some_and(|server| {
        let tells = server.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true));
        tells && !server.protocol_version.has_initialize()
    });
    if !has_to_ask {
        return std::future::pending().await;
    }
    loop {
        if let Ok(mut subscription) = peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await {
            // For what changed while nobody listened.
            changed.notify_one();
            while let Ok(Some(_)) = subscription.next().await {
                changed.notify_one();
            }
        }
        sleep(BETWEEN_SUBSCRIPTIONS).await;
    }
}
