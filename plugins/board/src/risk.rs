//! What the next agent should know before it acts.

use crate::actor::Actor;
use crate::api::risk::{CloseRequest, Guest, ListRequest, NewRisk, Risk, RiskPage, RiskStatus};
use crate::api::types::Level;
use crate::event::Draft;
use crate::{Plugin, input, paging, restoring, task};
use serde_json::json;
use witmoot_sdk::{Collection, Query, Result, new_id};

const RISKS: Collection<Risk> = Collection::new("risks");

impl Guest for Plugin {
    fn flag(request: NewRisk) -> Result<Risk> {
        let (title, severity) = (input::title("title", &request.title)?, request.severity.unwrap_or(Level::Medium));
        let actor = Actor::enter(request.agent, request.via)?;
        let (id, task_key) = (new_id(), task::key_of(request.task.as_deref())?);
        let on_task = task_key.as_ref().map(|key| format!(" (task {key})")).unwrap_or_default();
        let summary = format!("risk [{}]: {title}{on_task}", input::spelling(severity));
        let event = Draft::new(&actor, "risk", summary).about("risks", &id).append()?;
        let risk = Risk {
            id,
            agent_id: event.actor,
            title,
            severity,
            status: RiskStatus::Open,
            task_key,
            created_at: event.at,
            closed_by: None,
            closed_at: None,
            seq: event.seq,
        };
        RISKS.put(&risk.id, &risk)?;
        Ok(risk)
    }

    fn close(request: CloseRequest) -> Result<Risk> {
        let actor = Actor::enter(request.agent, request.via)?;
        let risk = input::find(&RISKS, "risk", "risk.list", &request.id)?;
        let status = if request.mitigated == Some(true) { RiskStatus::Mitigated } else { RiskStatus::Closed };
        if risk.status == status {
            return Ok(risk);
        }
        let event = Draft::new(&actor, "risk-close", format!("{} the risk of #{}", input::spelling(status), risk.seq))
            .about("risks", &risk.id)
            .payload(json!({ "status": status }))
            .append()?;
        let risk = Risk { status, closed_by: Some(event.actor), closed_at: Some(event.at), ..risk };
        RISKS.put(&risk.id, &risk)?;
        Ok(risk)
    }

    fn list(request: ListRequest) -> Result<RiskPage> {
        let query = || with_status(request.status.unwrap_or(RiskStatus::Open)).descending();
        let (risks, next) = paging::plain(query, request.limit, request.after)?;
        Ok(RiskPage { risks, next })
    }
}

/// Oldest first.
pub(crate) fn open() -> Query<Risk> {
    with_status(RiskStatus::Open)
}

/// Oldest first.
pub(crate) fn open_on(task_key: &str) -> Query<Risk> {
    RISKS.by("task").equals(task_key).equals(input::spelling(RiskStatus::Open))
}

pub(crate) fn open_count() -> Result<u64> {
    open().count()
}

/// Stores a risk of another board. It sets `seq`. Returns false if one has its id.
pub(crate) fn restore(risk: Risk) -> Result<bool> {
    let risk = Risk { seq: restoring::seq(&risk.id, "risk")?, ..risk };
    restoring::put_new(&RISKS, &risk.id, &risk)
}

fn with_status(status: RiskStatus) -> Query<Risk> {
    RISKS.by("status").equals(input::spelling(status))
}
