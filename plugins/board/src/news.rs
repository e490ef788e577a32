//! `board.since` and `board.watch`. Their cursor is an event's number, so it holds across processes and restarts.

use crate::api::board::{News, SinceRequest, WatchRequest};
use crate::api::types::Event;
use crate::event::{self, EVENTS, EVERYONE};
use crate::{input, limits, paging};
use std::time::Instant;
use witmoot_sdk::{Result, ledger};

/// It ends within the default time limit of a run.
const DEFAULT_TIMEOUT_MS: u32 = 25_000;

struct Interest {
    agent: Option<String>,
    limit: usize,
}

pub(crate) fn since(request: SinceRequest) -> Result<News> {
    Interest::new(request.for_agent, request.limit)?.look(request.after_seq)
}

pub(crate) fn watch(request: WatchRequest) -> Result<News> {
    let (started, timeout_ms) = (Instant::now(), request.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
    let interest = Interest::new(request.for_agent, request.limit)?;
    let mut cursor = request.after_seq.map_or_else(event::last_seq, Ok)?;
    let mut is_last_look = false;
    loop {
        // Read first, so that whatever the look misses is later than this.
        let seen = ledger::last_number()?;
        let news = interest.look(cursor)?;
        let left_ms = timeout_ms.saturating_sub(started.elapsed().as_millis().try_into().unwrap_or(u32::MAX));
        if !news.events.is_empty() || left_ms == 0 || is_last_look {
            return Ok(news);
        }
        cursor = news.cursor;
        is_last_look = cursor >= news.head_seq && ledger::wait(seen, left_ms)?.is_none();
    }
}

impl Interest {
    fn new(agent: Option<String>, limit: Option<u32>) -> Result<Self> {
        Ok(Self {
            agent: input::optional_name("forAgent", agent.as_deref())?,
            limit: paging::page_size(limit.or(Some(limits::PAGE_ITEMS)))?,
        })
    }

    fn look(&self, after: u64) -> Result<News> {
        let mut news = News { head_seq: event::last_seq()?, events: Vec::new(), cursor: after };
        if after >= news.head_seq {
            return Ok(news);
        }
        let later = EVENTS.by_key().min(event::key(after + 1)).max(event::key(news.head_seq));
        let mut bytes = 0;
        for record in later.into_iter().take(limits::SCANNED_RECORDS) {
            let event = record?.value;
            news.cursor = event.seq;
            if self.wants(&event) {
                bytes += event.summary.len() + event.payload.as_ref().map_or(0, String::len);
                news.events.push(event::present(event)?);
            }
            if news.events.len() == self.limit || bytes >= limits::PAGE_BYTES {
                break;
            }
        }
        Ok(news)
    }

    fn wants(&self, event: &Event) -> bool {
        let concerns = |agent: &String| event.audience.iter().any(|name| name == agent || name == EVERYONE);
        self.agent.as_ref().is_none_or(|agent| event.actor != *agent && concerns(agent))
    }
}
