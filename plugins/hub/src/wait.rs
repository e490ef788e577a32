//! `hub.wait`. Its cursor is an event's number, so it holds across processes and restarts.

use crate::agent::Agent;
use crate::api::hub::{Event, EventType, Happenings, WaitRequest};
use crate::event::{self, EVENTS};
use crate::member::Member;
use crate::problem::Problem;
use crate::workspace::{DEFAULT, Workspace};
use crate::{limits, paging};
use std::collections::BTreeMap;
use std::time::Instant;
use witmoot_sdk::{Error, Query, Result, ledger};

/// It ends within the default time limit of a run.
const DEFAULT_TIMEOUT_MS: u32 = 25_000;

enum Scope {
    Problem(String),
    Workspace(String),
    Joined,
}

struct Interest {
    scope: Scope,
    agent_id: String,
    types: Vec<EventType>,
    ignore_own: bool,
    limit: usize,
}

pub(crate) fn wait(request: WaitRequest) -> Result<Happenings> {
    let (started, timeout_ms) = (Instant::now(), request.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
    let last = event::last_number()?;
    let mut cursor = request.after.unwrap_or(last);
    if cursor > last {
        return Err(Error::invalid_argument(format!(
            "after is {cursor}, but the last event is {last}. Give the cursor of an earlier wait, or leave it out."
        )));
    }
    let interest = Interest::of(request)?;
    let mut is_last_look = false;
    loop {
        // Taken before looking, so that whatever is written meanwhile ends the wait below at once.
        let seen = ledger::last_number()?;
        let last = event::last_number()?;
        let events = interest.look(&mut cursor, last)?;
        if !events.is_empty() || cursor < last {
            return Ok(Happenings { events, cursor, timed_out: false });
        }
        let left_ms = u128::from(timeout_ms).saturating_sub(started.elapsed().as_millis()) as u32;
        if is_last_look || left_ms == 0 {
            return Ok(Happenings { events, cursor, timed_out: true });
        }
        is_last_look = ledger::wait(seen, left_ms)?.is_none();
    }
}

impl Interest {
    fn of(request: WaitRequest) -> Result<Self> {
        let scope = match (&request.problem_id, request.workspace_id.as_deref()) {
            (Some(id), workspace_id) => Scope::Problem(Problem::load_in(workspace_id, id)?.id),
            (None, Some(id)) => Scope::Workspace(Workspace::load(id)?.id),
            (None, None) => Scope::Joined,
        };
        Ok(Self {
            scope,
            agent_id: Agent::meant(request.agent_id.as_deref())?.id,
            types: request.types.unwrap_or_default(),
            ignore_own: request.ignore_own == Some(true),
            limit: paging::page_size(request.limit)?,
        })
    }

    /// The wanted events after `cursor` and up to `last`. It moves the cursor past all that it has read.
    fn look(&self, cursor: &mut u64, last: u64) -> Result<Vec<Event>> {
        let (mut events, mut joined) = (Vec::new(), BTreeMap::from([(DEFAULT.to_owned(), true)]));
        if *cursor == last {
            return Ok(events);
        }
        for (scanned, record) in self.between(*cursor + 1, last).into_iter().enumerate() {
            if events.len() == self.limit || scanned == limits::SCANNED_RECORDS {
                return Ok(events);
            }
            let event = record?.value;
            *cursor = event.number;
            if self.wants(&event, &mut joined)? {
                events.push(event);
            }
        }
        *cursor = last;
        Ok(events)
    }

    fn between(&self, first: u64, last: u64) -> Query<Event> {
        let indexed = |index, id: &String| EVENTS.by(index).equals(id).min(first as f64).max(last as f64);
        match &self.scope {
            Scope::Problem(id) => indexed("problem", id),
            Scope::Workspace(id) => indexed("workspace", id),
            Scope::Joined => EVENTS.by_key().min(event::key(first)).max(event::key(last)),
        }
    }

    /// `joined` remembers which workspaces the persona is in.
    fn wants(&self, event: &Event, joined: &mut BTreeMap<String, bool>) -> Result<bool> {
        let is_of_type = self.types.is_empty() || self.types.contains(&event.type_);
        if !is_of_type || (self.ignore_own && event.agent_id == self.agent_id) {
            return Ok(false);
        }
        if !matches!(self.scope, Scope::Joined) {
            return Ok(true);
        }
        if let Some(known) = joined.get(&event.workspace_id) {
            return Ok(*known);
        }
        let is_member = Member::find(&event.workspace_id, &self.agent_id)?.is_some();
        joined.insert(event.workspace_id.clone(), is_member);
        Ok(is_member)
    }
}
