//! The four kinds of record that travel. Whatever is odd in one is read in the way that keeps the gate shut.

use super::row::Row;
use crate::api::decision::Decision;
use crate::api::git::{ActorType, Attribution, CommitReview, Outcome};
use crate::api::session::Session;
use crate::gate::statement;
use crate::{input, limits};
use witmoot_sdk::{Error, Result};

pub(crate) fn attribution(row: &mut Row) -> Result<Attribution> {
    let actor_type = if row.get("actorType") == "human" { ActorType::Human } else { ActorType::Ai };
    row.reinterpreted("actorType", &input::spelling(actor_type));
    // No index could find such a file, so an AI answers for the whole commit.
    let is_too_long = row.optional_text("file").is_some_and(|file| file.len() > limits::PATH_BYTES);
    Ok(Attribution {
        id: row.id()?,
        commit: commit(row)?,
        file: row.optional_key("file").filter(|_| !is_too_long || actor_type == ActorType::Human),
        hunk: row.optional_text("hunk"),
        actor_type,
        actor: row.name("actor"),
        provider: row.optional_name("provider"),
        model: row.optional_name("model"),
        cli: row.optional_name("cli"),
        session_id: row.optional_name("sessionId"),
        created_at: row.time("createdAt")?,
    })
}

/// It fails if the review has a signature that does not verify.
pub(crate) fn review(row: &mut Row) -> Result<CommitReview> {
    let commit = commit(row)?;
    let word = |field| row.optional_text(field).unwrap_or_default().trim().to_lowercase();
    let outcome = match word("outcome").as_str() {
        _ if row.get("outcome") == "approved" && is_whole_hash(&commit) => Outcome::Approved,
        word if word.starts_with("approve") || word.starts_with("comment") => Outcome::Commented,
        word if word.starts_with("reject") => Outcome::Rejected,
        _ => Outcome::ChangesRequested,
    };
    let is_human =
        row.get("reviewerType") == "human" || word("reviewerType") == "human" && outcome != Outcome::Approved;
    let reviewer_type = if is_human { ActorType::Human } else { ActorType::Ai };
    row.reinterpreted("reviewerType", &input::spelling(reviewer_type));
    if row.get("outcome") == "approved" && outcome != Outcome::Approved {
        row.repairs.push("It approves no commit by its whole hash, so it was taken as a comment.".into());
    } else {
        row.reinterpreted("outcome", &input::spelling(outcome));
    }
    let review = CommitReview {
        id: row.id()?,
        commit,
        reviewer_type,
        reviewer: row.name("reviewer"),
        session_id: row.optional_name("sessionId"),
        outcome,
        note: row.optional_text("note"),
        created_at: row.time("createdAt")?,
        change: row.optional_text("change"),
        public_key: row.optional_text("publicKey"),
        signature: row.optional_text("signature"),
    };
    statement::signer(&review)?;
    Ok(review)
}

pub(crate) fn session(row: &mut Row) -> Result<Session> {
    let given = row.optional_text("repository");
    let repository = given.as_deref().map(without_credentials);
    if repository != given {
        row.repairs.push("The credentials in its repository's URL were left out.".into());
    }
    Ok(Session {
        id: row.id()?,
        agent_name: row.name("agentName"),
        label: row.optional_text("label"),
        machine: row.optional_text("machine"),
        working_directory: row.optional_text("workingDirectory"),
        git_branch: row.optional_text("gitBranch"),
        repository,
        public_key: row.optional_text("publicKey"),
        last_heartbeat: row.optional_time("lastHeartbeat"),
        started_at: row.time("startedAt")?,
        finished_at: row.optional_time("finishedAt"),
        provider: None,
        model: None,
        cli: None,
        identity: None,
        open: false,
    })
}

pub(crate) fn decision(row: &mut Row) -> Result<Decision> {
    Ok(Decision {
        id: row.id()?,
        agent_id: row.name("agentId"),
        session_id: row.optional_name("sessionId"),
        title: row.text("title")?,
        rationale: row.optional_text("rationale"),
        evidence: row.optional_text("evidence"),
        related_commits: row.keys("relatedCommits"),
        related_tasks: row.keys("relatedTasks"),
        created_at: row.time("createdAt")?,
        seq: 0,
    })
}

/// SHA-1 or SHA-256.
pub(super) fn is_whole_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hex(text)
}

pub(super) fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn commit(row: &mut Row) -> Result<String> {
    let commit = row.optional_name("commit").ok_or_else(|| Error::invalid_argument("It names no commit."))?;
    Ok(if is_hex(&commit) { commit.to_lowercase() } else { commit })
}

/// A token may stand as the user, as the password or in the query. A password may hold any character.
fn without_credentials(url: &str) -> String {
    match url.split_once("://") {
        Some((scheme, rest)) => {
            let place = rest.rsplit('@').next().unwrap_or_default();
            format!("{scheme}://{}", place.split(['?', '#']).next().unwrap_or_default())
        }
        // Of `git@host:path` the user is no secret.
        None => url.rsplit_once('@').filter(|(user, _)| user.contains(':')).map_or(url, |(_, place)| place).into(),
    }
}
