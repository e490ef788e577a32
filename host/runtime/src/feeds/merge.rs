//! One viewer's stream. A reply's pieces go after the events from before it began, and before all later ones.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use witmoot_catalog::Kind;
use witmoot_chat::Piece;
use witmoot_store::Head;

use super::live::Viewer;
use crate::failure::code;
use crate::host::Shared;
use crate::{Caller, Failure, Host, Project};

/// A commit sends no signal, so a viewer looks. One look reads one row.
const LOOK_EVERY: Duration = Duration::from_millis(40);

pub struct FeedRequest {
    /// A project by name, in place of the host's own.
    pub project: Option<String>,
    pub caller: Caller,
    pub plugin: String,
    pub id: String,
    /// The number of the last event that the viewer has.
    pub after: u32,
}

pub enum FeedItem {
    Recorded(FeedEvent),
    Live(Piece),
}

#[derive(Deserialize, Serialize)]
pub struct FeedEvent {
    pub number: u32,
    pub kind: String,
    pub at: String,
    #[serde(default)]
    pub data: Value,
}

/// Dropping it changes nothing for the work that it follows.
pub struct Feed {
    items: BoxStream<'static, Result<FeedItem, Failure>>,
    is_spent: bool,
}

#[derive(Deserialize)]
struct Page {
    events: Vec<FeedEvent>,
    done: bool,
}

struct Merge {
    host: Host,
    request: FeedRequest,
    project: Project,
    viewer: Viewer,
    ready: VecDeque<FeedItem>,
    /// The ledger as it was before the events were last read to their end.
    seen: Option<Option<Head>>,
    look_at: Instant,
    is_done: bool,
}

impl Host {
    /// Fails if the viewer may not call `PLUGIN.events`, or that does not know the id.
    pub async fn follow(&self, request: FeedRequest) -> Result<Feed, Failure> {
        let project = request.project.as_ref().map(|name| self.0.home.project_for_client(name)).transpose();
        let project = project.map_err(|why| Failure::new(code::INVALID_ARGUMENT, why))?;
        let project = project.unwrap_or_else(|| self.0.project.clone());
        let name = format!("{}.events", request.plugin);
        blocking(self, move |host| match host.registry()?.resolve(&name)?.operation().kind {
            Kind::Read => Ok(()),
            _ => Err(Failure::new(code::DENIED, "only a `read` operation can be followed").of(&name)),
        })
        .await?;
        let viewer = self.0.feeds.view(&project, &request.plugin, &request.id);
        let (host, ready, look_at) = (self.clone(), VecDeque::new(), Instant::now());
        let mut merge = Merge { host, request, project, viewer, ready, seen: None, look_at, is_done: false };
        merge.look().await?;
        let is_spent = merge.is_done && merge.ready.is_empty();
        let items = stream::try_unfold(merge, |mut merge| async { Ok(merge.next().await?.map(|item| (item, merge))) });
        Ok(Feed { items: items.fuse().boxed(), is_spent })
    }
}

impl Feed {
    /// None once the plugin says that it is done. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Option<Result<FeedItem, Failure>> {
        self.items.next().await
    }

    /// It was done already, and the viewer had missed nothing.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }
}

impl Merge {
    async fn next(&mut self) -> Result<Option<FeedItem>, Failure> {
        while self.ready.is_empty() && !self.is_done {
            if self.seen.is_some() {
                tokio::time::timeout_at(self.look_at.into(), self.viewer.woken()).await.ok();
            }
            match self.look().await {
                Err(failure) if failure.code == code::BUSY => tokio::time::sleep(LOOK_EVERY).await,
                other => other?,
            }
        }
        Ok(self.ready.pop_front())
    }

    async fn look(&mut self) -> Result<(), Failure> {
        // What came before a reply was on disk when it began, so a read that starts now finds all of it.
        let mut placed = self.viewer.unplaced().map_or(0, |began| began + 1);
        if placed > 0 || self.seen.is_none() || self.look_at <= Instant::now() {
            let project = self.project.clone();
            let read_head = move |host: &Shared| Ok(host.stores.existing(&project)?.map(|it| it.head()).transpose()?);
            let head = Some(blocking(&self.host, read_head).await?);
            if head != self.seen {
                self.seen = if self.read_page().await? { head } else { None };
            }
            placed = if self.seen.is_some() { placed } else { 0 };
            self.look_at = Instant::now() + LOOK_EVERY;
        }
        self.ready.extend(self.viewer.pieces(placed).into_iter().filter(|_| !self.is_done).map(FeedItem::Live));
        Ok(())
    }

    /// Returns whether there is no more to read.
    async fn read_page(&mut self) -> Result<bool, Failure> {
        let FeedRequest { project, caller, plugin, id, after } = &mut self.request;
        let (operation, arguments) = (format!("{plugin}.events"), json!({ "id": id, "after": after }).to_string());
        let page = self.host.call_for(project.clone(), caller.clone(), operation.clone(), arguments).await.outcome?;
        let Page { events, done } = serde_json::from_str(&page).map_err(|why| {
            Failure::new(code::CRASHED, format!("it must return `witmoot:host/feeds.event-page`: {why}")).of(&operation)
        })?;
        let known = *after;
        for event in events.into_iter().filter(|event| event.number > known) {
            let time = event.at.parse::<jiff::Timestamp>().map_or(0, |at| at.as_millisecond().max(0) as u64);
            self.ready.extend(self.viewer.pieces(time).into_iter().map(FeedItem::Live));
            *after = event.number.max(*after);
            self.ready.push_back(FeedItem::Recorded(event));
        }
        self.is_done = done;
        Ok(done || *after == known)
    }
}

/// A store may be across a network, so it is not read on a thread that serves requests.
async fn blocking<T: Send + 'static>(
    host: &Host,
    work: impl FnOnce(&Shared) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let shared = host.0.clone();
    let done = host.0.threads.spawn_blocking(move || work(&shared)).await;
    done.unwrap_or_else(|_| Err(Failure::new(code::CANCELLED, "the host is stopping")))
}
