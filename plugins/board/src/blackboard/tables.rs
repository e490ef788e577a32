//! The rows of Blackboard's tables that no bundle carries. What this board derives is left for `restore` to fill.

use crate::api::evidence::Evidence;
use crate::api::file::FileChange;
use crate::api::handoff::Handoff;
use crate::api::message::Message;
use crate::api::risk::Risk;
use crate::api::task::{Assignment, Task};
use crate::api::types::Agent;
use crate::bundle::row::Row;
use witmoot_sdk::Result;

pub(super) fn agent(row: &mut Row) -> Result<Agent> {
    let created_at = row.time("createdAt")?;
    Ok(Agent {
        id: row.id()?,
        name: row.name("name"),
        kind: row.optional_name("kind"),
        provider: row.optional_name("provider"),
        model: row.optional_name("model"),
        cli: row.optional_name("cli"),
        version: row.optional_name("version"),
        last_seen: row.optional_time("lastSeen").unwrap_or_else(|| created_at.clone()),
        created_at,
    })
}

/// Its rows of `task_assignees` come with it, as `assignees`.
pub(super) fn task(row: &mut Row) -> Result<Task> {
    let (created_at, mut assignments) = (row.time("createdAt")?, Vec::new());
    for assignee in row.list("assignees") {
        let mut assignee = Row::parse(&assignee)?;
        assignments.push(Assignment {
            agent: assignee.name("agent"),
            assigned_by: assignee.optional_name("assignedBy"),
            assigned_at: assignee.optional_time("assignedAt").unwrap_or_else(|| created_at.clone()),
        });
    }
    Ok(Task {
        id: row.id()?,
        key: row.optional_key("key").unwrap_or_default(),
        number: row.number("number").and_then(|number| number.try_into().ok()).unwrap_or_default(),
        title: row.optional_text("title"),
        description: row.optional_text("description"),
        status: row.case("status", "open")?,
        project: row.optional_text("project"),
        impact: row.optional_text("impact"),
        risk_level: if row.get("riskLevel").is_null() { None } else { Some(row.case("riskLevel", "high")?) },
        progress: row.number("progress").unwrap_or_default().min(100) as u8,
        created_by: row.optional_name("createdBy"),
        claimed_by: row.optional_name("claimedBy"),
        claimed_at: row.optional_time("claimedAt"),
        released_at: row.optional_time("releasedAt"),
        updated_at: row.optional_time("updatedAt").unwrap_or_else(|| created_at.clone()),
        created_at,
        claims: Vec::new(),
        assignments,
        open: false,
    })
}

pub(super) fn message(row: &mut Row) -> Result<Message> {
    Ok(Message {
        id: row.id()?,
        from_agent: row.name("fromAgent"),
        to_agent: (!row.get("toAgent").is_null()).then(|| row.name("toAgent")),
        body: row.text("body")?,
        created_at: row.time("createdAt")?,
        read_at: row.optional_time("readAt"),
        task_key: None,
        broadcast: false,
        read: false,
        seq: 0,
    })
}

pub(super) fn evidence(row: &mut Row) -> Result<Evidence> {
    Ok(Evidence {
        id: row.id()?,
        agent_id: row.name("agentId"),
        ref_: row.text("ref")?,
        note: row.optional_text("note"),
        target: row.optional_text("target"),
        sha256: row.optional_text("sha256"),
        created_at: row.time("createdAt")?,
        seq: 0,
    })
}

pub(super) fn file_change(row: &mut Row) -> Result<FileChange> {
    let path = row.optional_key("path").unwrap_or_default();
    Ok(FileChange {
        id: row.id()?,
        agent_id: row.name("agentId"),
        session_id: row.optional_name("sessionId"),
        path: path.trim_start_matches("./").into(),
        change: row.case("change", "modified")?,
        task_key: row.optional_name("taskKey"),
        created_at: row.time("createdAt")?,
        seq: 0,
    })
}

pub(super) fn risk(row: &mut Row) -> Result<Risk> {
    Ok(Risk {
        id: row.id()?,
        agent_id: row.name("agentId"),
        title: row.text("title")?,
        severity: row.case("severity", "high")?,
        status: row.case("status", "open")?,
        task_key: row.optional_key("taskKey"),
        created_at: row.time("createdAt")?,
        closed_by: None,
        closed_at: None,
        seq: 0,
    })
}

pub(super) fn handoff(row: &mut Row) -> Result<Handoff> {
    Ok(Handoff {
        id: row.id()?,
        from_agent: row.name("fromAgent"),
        to_agent: row.name("toAgent"),
        from_session: row.optional_name("fromSession"),
        to_session: row.optional_name("toSession"),
        summary: row.text("summary")?,
        context: row.optional_text("context"),
        related_files: row.list("relatedFiles"),
        open_questions: row.list("openQuestions"),
        task_key: row.optional_key("taskKey"),
        created_at: row.time("createdAt")?,
        accepted_at: row.optional_time("acceptedAt"),
        accepted: false,
        seq: 0,
    })
}
