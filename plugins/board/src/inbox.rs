//! One agent's messages, and which of them it has read.
//!
//! A direct message says so itself. A broadcast is shared, so each agent has receipts: for single ones, and for all up
//! to a number, which keeps an inbox from reading its past again.

use crate::api::message::{Marked, Message};
use crate::message::MESSAGES;
use crate::{event, input, limits, paging};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Query, Result, time};

const RECEIPTS: Collection<Receipt> = Collection::new("receipts");

/// The messages that one look or one marking takes on.
const BATCH: usize = 1000;

#[derive(Deserialize, Serialize)]
struct Receipt {
    agent: String,
    at: String,
    /// The one broadcast that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    seq: Option<u64>,
    /// Every broadcast up to this one was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<u64>,
}

pub(crate) struct Inbox {
    agent: String,
    read_through: u64,
}

impl Inbox {
    pub(crate) fn of(agent: String) -> Result<Self> {
        let latest = paging::one(RECEIPTS.by("through").equals(&agent).descending())?;
        Ok(Self { agent, read_through: latest.and_then(|receipt| receipt.through).unwrap_or(0) })
    }

    /// Newest first, and the `next` of the page.
    pub(crate) fn page(
        &self,
        include_read: bool,
        limit: usize,
        after: Option<String>,
    ) -> Result<(Vec<Message>, Option<String>)> {
        let bad_cursor = |_| Error::invalid_argument("after must be the next of an earlier page of the inbox.");
        let greatest = after.map_or(Ok(u64::MAX), |after| after.parse()).map_err(bad_cursor)?;
        let queries = match include_read {
            true => [MESSAGES.by("recipient").equals(&self.agent), broadcasts_after(0)],
            false => [self.unread_direct(), broadcasts_after(self.read_through)],
        };
        let mut streams = queries.map(|query| query.max(greatest as f64).descending().into_iter().peekable());
        let (mut messages, mut bytes, mut scanned) = (Vec::new(), 0, 0);
        loop {
            // A failed read counts as the newest, so that it is reported.
            let [direct, broadcast] = streams
                .each_mut()
                .map(|stream| stream.peek().map(|next| next.as_ref().map_or(u64::MAX, |record| record.value.seq)));
            let Some(record) = streams[usize::from(broadcast > direct)].next() else { return Ok((messages, None)) };
            let message = record?.value;
            if messages.len() == limit || bytes >= limits::PAGE_BYTES || scanned == BATCH {
                return Ok((messages, Some(message.seq.to_string())));
            }
            scanned += 1;
            let message = self.as_seen(message)?;
            if include_read || !message.read {
                bytes += message.body.len();
                messages.push(message);
            }
        }
    }

    /// Returns how many were unread.
    pub(crate) fn mark(&self, ids: &[String]) -> Result<u32> {
        let mut marked = 0;
        for id in ids {
            let message = self.as_seen(input::find(&MESSAGES, "message", "message.inbox", id)?)?;
            match &message.to_agent {
                Some(to) if *to != self.agent => {
                    return Err(Error::denied(format!(
                        "The message {} is for {to}, who alone can mark it.",
                        message.id
                    )));
                }
                _ if message.read => continue,
                Some(_) => mark_direct(message)?,
                None => RECEIPTS.put(&self.key(&message.id), &Receipt { seq: Some(message.seq), ..self.receipt() })?,
            }
            marked += 1;
        }
        let mut through = self.read_through;
        for record in broadcasts_after(self.read_through).into_iter().take(BATCH) {
            let message = self.as_seen(record?.value)?;
            if !message.read {
                break;
            }
            through = message.seq;
        }
        self.mark_through(through)?;
        Ok(marked)
    }

    pub(crate) fn mark_all(&self) -> Result<Marked> {
        let direct = self.unread_direct().page(BATCH as u32)?;
        let mut marked = direct.records.len() as u64;
        direct.records.into_iter().try_for_each(|record| mark_direct(record.value))?;
        if let Some(last) = paging::one(broadcasts_after(self.read_through).descending())? {
            // Receipts outlive the broadcasts that are pruned, which are the oldest.
            let first = paging::one(broadcasts_after(self.read_through))?.map_or(last.seq, |first| first.seq);
            let singly = RECEIPTS.by("single").equals(&self.agent).min(first as f64).count()?;
            marked += broadcasts_after(self.read_through).count()?.saturating_sub(singly);
            self.mark_through(last.seq)?;
        }
        Ok(Marked { messages: marked.try_into().unwrap_or(u32::MAX), more: direct.next.is_some() })
    }

    /// A broadcast gets this agent's `read` and `readAt`.
    fn as_seen(&self, message: Message) -> Result<Message> {
        if !message.broadcast || message.read {
            return Ok(message);
        }
        let receipt = match RECEIPTS.get(&self.key(&message.id))? {
            None if message.seq <= self.read_through => {
                paging::one(RECEIPTS.by("through").equals(&self.agent).min(message.seq as f64))?
            }
            receipt => receipt,
        };
        Ok(Message { read: receipt.is_some(), read_at: receipt.map(|receipt| receipt.at), ..message })
    }

    fn mark_through(&self, seq: u64) -> Result<()> {
        if seq == self.read_through {
            return Ok(());
        }
        RECEIPTS.put(&self.key(&event::key(seq)), &Receipt { through: Some(seq), ..self.receipt() })
    }

    fn unread_direct(&self) -> Query<Message> {
        MESSAGES.by("unread").equals(&self.agent).equals(false)
    }

    fn receipt(&self) -> Receipt {
        Receipt { agent: self.agent.clone(), at: time::now(), seq: None, through: None }
    }

    /// Neither a name nor an id has a line break.
    fn key(&self, read: &str) -> String {
        format!("{read}\n{}", self.agent)
    }
}

fn broadcasts_after(seq: u64) -> Query<Message> {
    MESSAGES.by("broadcast").equals(true).min((seq + 1) as f64)
}

fn mark_direct(message: Message) -> Result<()> {
    let message = Message { read: true, read_at: Some(time::now()), ..message };
    MESSAGES.put(&message.id, &message)
}
