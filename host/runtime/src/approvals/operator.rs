//! Listing and deciding requests. None of this is in the catalog, so no agent can reach it.

use std::cmp::Reverse;

use serde::Serialize;
use witmoot_catalog::Role;
use witmoot_store::{self as store, Draft, Range, Records};

use super::record::{self, ApprovalState, REQUESTS, Request, unexpired};
use crate::failure::{code, excerpt};
use crate::plugin::system;
use crate::rights::now;
use crate::{Caller, Failure, Host, Project};

const MAX_REASON_CHARS: usize = 1_000;
/// Of each request's arguments, so that a listing stays small.
const MAX_LISTED_CHARS: usize = 8_000;
const CONFLICT: &str = "conflict";

pub struct Approvals<'a> {
    pub(super) host: &'a Host,
    pub(super) operator: &'a Caller,
    /// None is every project.
    project: Option<Project>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Deny,
}

/// A request, for a person. Times are in RFC 3339.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub project: String,
    pub state: ApprovalState,
    pub operation: String,
    /// JSON, kept as text so that no reader rounds a number. None once it has been redacted.
    pub arguments: Option<String>,
    /// Whether `arguments` is only their start.
    pub truncated: bool,
    pub caller: String,
    pub authenticated: bool,
    pub persona: Option<String>,
    pub via: Vec<String>,
    pub run: String,
    pub asked_at: String,
    pub expires_at: String,
    pub decided_by: Option<String>,
    pub decided_at: Option<String>,
    pub reason: Option<String>,
    pub used_at: Option<String>,
}

impl Host {
    /// The requests of one project, or of all. Its methods block.
    pub fn approvals<'a>(&'a self, operator: &'a Caller, project: Option<Project>) -> Result<Approvals<'a>, Failure> {
        match operator.role() {
            Role::Operator if self.0.registry()?.approval_rules.single_out(operator) => Err(Failure::new(
                code::DENIED,
                "a token that has approval rules of its own cannot decide requests or change rules; use another",
            )),
            Role::Operator => Ok(Approvals { host: self, operator, project }),
            _ => Err(Failure::new(code::DENIED, "only an operator can see and decide requests for approval")),
        }
    }
}

impl Approvals<'_> {
    /// Oldest first.
    pub fn pending(&self) -> Result<Vec<Approval>, Failure> {
        let is_pending = |request: &Request| request.state_at(now()) == ApprovalState::Pending;
        let mut pending = self.gather(&unexpired("state", &["pending"], now()), usize::MAX, is_pending)?;
        pending.sort_by(|a, b| a.asked_at.cmp(&b.asked_at));
        Ok(pending)
    }

    /// The latest of those that are no longer pending, newest first.
    pub fn history(&self, limit: usize) -> Result<Vec<Approval>, Failure> {
        let is_over = |request: &Request| request.state_at(now()) != ApprovalState::Pending;
        let mut history = self.gather(&Range { index: Some("asked".into()), ..Range::default() }, limit, is_over)?;
        history.sort_by_key(|approval| Reverse(approval.asked_at.clone()));
        history.truncate(limit);
        Ok(history)
    }

    /// With the whole of its arguments.
    pub fn get(&self, id: &str) -> Result<Approval, Failure> {
        self.find(id).map(|(project, request)| Approval::of(&project, request, usize::MAX))
    }

    /// A decision can be changed until its call has passed or its time is up. Repeating one changes nothing.
    pub fn decide(&self, id: &str, verdict: Verdict, reason: Option<&str>) -> Result<Approval, Failure> {
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        if reason.is_some_and(|reason| reason.chars().count() > MAX_REASON_CHARS) {
            let why = format!("a reason takes at most {MAX_REASON_CHARS} characters; shorten it");
            return Err(Failure::new(code::INVALID_ARGUMENT, why));
        }
        let (state, command, done) = match verdict {
            Verdict::Approve => (ApprovalState::Approved, "approvals.approve", "Approved"),
            Verdict::Deny => (ApprovalState::Denied, "approvals.deny", "Denied"),
        };
        let (project, Request { id, .. }) = self.find(id)?;
        let conflict = |why: &str| Ok(Err(Failure::new(CONFLICT, format!("the request {id} {why}"))));
        let decided = self.host.0.stores.get(&project)?.transact(|transaction| {
            let now = now();
            let stored = transaction.read(|mut records| system::read_one::<Request>(&mut records, &REQUESTS, &id))?;
            let mut request = match stored {
                Some(request) if request.state == ApprovalState::Used => return conflict("has been used already"),
                Some(request) if request.expires_at <= now => return conflict("has expired; its caller can ask again"),
                Some(request) if request.call.is_some() => request,
                _ => return conflict("has been redacted; its caller can ask again"),
            };
            if request.state != state || reason.is_some() && request.reason.as_deref() != reason {
                (request.state, request.reason) = (state, reason.map(str::to_owned));
                (request.decided_by, request.decided_at) = (Some(self.operator.identity().to_owned()), Some(now));
                request.expires_at = now + request.lifetime_ms;
                request.write(transaction)?;
                let because = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
                let summary = format!("{done} {} for {} ({id}){because}", request.operation, request.caller);
                transaction.finish(Draft::command(self.operator.stamp(), command, summary))?;
            }
            Ok(Ok(request))
        })??;
        Ok(Approval::of(&project, decided, MAX_LISTED_CHARS))
    }

    fn find(&self, id: &str) -> Result<(Project, Request), Failure> {
        let id = excerpt(id.trim(), 64).to_lowercase();
        let mut unreadable = None;
        for project in self.projects()? {
            match self.read(&project, |records| system::read_one(records, &REQUESTS, &id)) {
                Ok(Some(request)) => return Ok((project, request)),
                Ok(None) => {}
                Err(failure) => unreadable = Some(failure),
            }
        }
        unreadable.map_or(Ok(()), Err)?;
        let place = self.project.as_ref().map(|it| format!(" in the project {}", it.name)).unwrap_or_default();
        Err(Failure::new(
            code::NOT_FOUND,
            format!("there is no request {id:?}{place}; give a whole id from `witmoot approvals list`"),
        ))
    }

    /// The last `limit` of a range in each project.
    fn gather(
        &self,
        range: &Range,
        limit: usize,
        is_wanted: impl Fn(&Request) -> bool,
    ) -> Result<Vec<Approval>, Failure> {
        let mut all = Vec::new();
        for (place, project) in self.projects()?.into_iter().enumerate() {
            let read = self.read(&project, |records| {
                let mut found = Vec::new();
                record::each(records, range, true, |request| {
                    found.extend(is_wanted(&request).then(|| Approval::of(&project, request, MAX_LISTED_CHARS)));
                    found.len() < limit
                })?;
                Ok(found)
            });
            match read {
                Ok(found) => all.extend(found),
                // Another project's damage must not hold up every decision.
                Err(failure) if place > 0 => tracing::warn!("{failure}"),
                Err(failure) => return Err(failure),
            }
        }
        Ok(all)
    }

    /// The host's own comes first. Its store may be outside the home.
    fn projects(&self) -> store::Result<Vec<Project>> {
        if let Some(project) = &self.project {
            return Ok(vec![project.clone()]);
        }
        let own = &self.host.0.project;
        let others = self.host.0.home.projects()?.into_iter().filter(|project| project.dir != own.dir);
        Ok([own.clone()].into_iter().chain(others).collect())
    }

    fn read<T: Default>(
        &self,
        project: &Project,
        read: impl Fn(&mut Records) -> store::Result<T>,
    ) -> Result<T, Failure> {
        let outcome = self.host.0.stores.existing(project).and_then(|store| match store {
            None => Ok(T::default()),
            Some(store) => store.redefining(&REQUESTS, || read(&mut store.snapshot()?.records())),
        });
        outcome.map_err(Failure::from).map_err(|failure| Failure {
            message: format!("cannot read the requests of the project {}: {}", project.name, failure.message),
            ..failure
        })
    }
}

impl Approval {
    fn of(project: &Project, request: Request, most_chars: usize) -> Self {
        let state = request.state_at(now());
        let Request { id, operation, caller, authenticated, persona, via, run, decided_by, reason, .. } = request;
        let arguments = request.call.or(request.ran).map(|call| call.arguments);
        Self {
            project: project.name.clone(),
            truncated: arguments.as_ref().is_some_and(|text| text.chars().count() > most_chars),
            arguments: arguments.map(|text| excerpt(&text, most_chars)),
            asked_at: time(request.asked_at),
            expires_at: time(request.expires_at),
            decided_at: request.decided_at.map(time),
            used_at: request.used_at.map(time),
            id,
            state,
            operation,
            caller,
            authenticated,
            persona,
            via,
            run,
            decided_by,
            reason,
        }
    }
}

fn time(milliseconds: u64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds as i64).unwrap_or(jiff::Timestamp::MAX))
}
