//! One client's place in a ledger. It goes at the client's pace, and holds at most a page of entries.

use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::Event;
use serde_json::json;
use tokio::sync::{mpsc, watch};
use witmoot_runtime::{Caller, Ledger, Position, Recorded, Sequel};

use super::lookout::{Lookouts, News};

/// A client that takes nothing for this long loses its stream, and can resume it.
const STALL_TIME: Duration = Duration::from_secs(30);
const RECONNECT_AFTER: Duration = Duration::from_secs(1);

pub(super) struct Reader {
    pub(super) ledger: Ledger,
    pub(super) lookouts: Arc<Lookouts>,
    pub(super) news: watch::Receiver<News>,
    pub(super) position: Position,
    pub(super) caller: Caller,
    pub(super) sender: mpsc::Sender<Event>,
}

impl Reader {
    /// Returns when the client has gone or stalled.
    pub(super) async fn follow(self, is_resumed: bool) {
        let sender = self.sender.clone();
        tokio::select! {
            () = sender.closed() => {}
            _ = self.keep_up(is_resumed) => {}
        }
    }

    async fn keep_up(mut self, is_resumed: bool) -> Option<()> {
        // With an id from the start, a client that is cut off before its first entry misses none either.
        let opening = Event::default().retry(RECONNECT_AFTER);
        self.send(if is_resumed { opening } else { opening.id(self.position.seq.to_string()) }).await?;
        self.catch_up().await?;
        loop {
            self.news.changed().await.ok()?;
            let news = self.news.borrow_and_update().clone();
            match news.iter().position(|entry| self.position.precedes(entry)) {
                Some(next) => self.send_entries(&news[next..]).await?,
                None => self.catch_up().await?,
            }
        }
    }

    async fn catch_up(&mut self) -> Option<()> {
        loop {
            match self.lookouts.after(&self.ledger, &self.position).await {
                Some(Sequel::Entries(entries)) if entries.is_empty() => return Some(()),
                Some(Sequel::Entries(entries)) => self.send_entries(&entries).await?,
                Some(Sequel::Diverged(end)) => {
                    let data = json!({ "seq": end.seq }).to_string();
                    self.send(Event::default().event("reset").id(end.seq.to_string()).data(data)).await?;
                    self.position = end;
                }
                None => {}
            }
        }
    }

    async fn send_entries(&mut self, entries: &[Recorded]) -> Option<()> {
        for entry in entries {
            if let Some(data) = shown_to(&self.caller, entry) {
                self.send(Event::default().id(entry.entry.seq.to_string()).data(data)).await?;
            }
            self.position = Position::at(entry);
        }
        Some(())
    }

    async fn send(&self, event: Event) -> Option<()> {
        self.sender.send_timeout(event, STALL_TIME).await.ok()
    }
}

/// An entry does not say which of its operations wrote what. So a caller who is allowed only some of them learns
/// that those ran, and nothing of the summary or the records.
pub(in crate::http) fn shown_to(caller: &Caller, recorded: &Recorded) -> Option<String> {
    let entry = &recorded.entry;
    let allowed: Vec<_> = entry.operations.iter().filter(|step| caller.may_name(&step.name)).collect();
    // An entry of no operation is hidden by any allow-list that leaves anything out.
    if allowed.len() == entry.operations.len() && (!allowed.is_empty() || caller.may_name_all()) {
        return serde_json::to_string(recorded).ok();
    }
    let (seq, time, caller) = (entry.seq, &entry.time, &entry.caller);
    let part = json!({ "seq": seq, "time": time, "caller": caller, "operations": allowed, "partial": true });
    (!allowed.is_empty()).then(|| part.to_string())
}
