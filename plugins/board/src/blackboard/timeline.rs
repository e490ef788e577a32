//! Blackboard's events, and the signatures over them. They keep their numbers unless this board has used those.

use super::{ARRIVALS, Arrival};
use crate::api::types::Event;
use crate::bundle::row::Row;
use crate::event::{self, Redaction};
use crate::session::SESSIONS;
use crate::signature::Signature;
use crate::{input, key};
use serde_json::json;
use witmoot_sdk::{Error, Result, ledger, new_id};

/// Beside its columns, a row has `redaction` if it was redacted, and `targetHash` if it tells of a redaction.
pub(super) fn add(row: &mut Row) -> Result<bool> {
    let (hash, old_seq) = (row.text("hash")?, row.number("seq").unwrap_or_default());
    let is_redacted = row.get("redaction").is_object();
    if let Some(Arrival { seq, .. }) = arrival(&hash)? {
        if is_redacted && event::get(seq)?.is_some_and(|event| event.summary != input::REDACTED) {
            return Err(Error::conflict(format!(
                "It was redacted after it had been imported. To erase it here too, run `witmoot board redact {seq}`."
            )));
        }
        return Ok(false);
    } else if !is_hash(&hash) {
        return Err(Error::invalid_argument("Its hash is not a SHA-256."));
    }
    let shift = match arrival(&row.text("prevHash")?)? {
        Some(before) => before.seq.wrapping_sub(before.old_seq),
        None if old_seq == 1 => 0,
        None => return Err(Error::conflict("The event before it has not been imported.")),
    };
    let seq = event::last_seq()? + 1;
    if seq.wrapping_sub(old_seq) != shift {
        row.repairs
            .push(format!("This board has events of its own, so it is now #{seq}, and those after it follow on."));
    }

    let mut event = read(row, seq, &hash)?;
    if let Some(target) = arrival(&row.optional_text("targetHash").unwrap_or_default())? {
        event.summary = event.summary.replacen(&format!("#{}", target.old_seq), &format!("#{}", target.seq), 1);
        event.ref_id = Some(target.seq.to_string());
        event.payload = event.payload.map(|_| json!({ "seq": target.seq }).to_string());
    }
    if is_redacted {
        let mut redaction = Row::parse(&row.get("redaction").to_string())?;
        let created_at = redaction.optional_time("createdAt").unwrap_or_else(|| event.at.clone());
        let (reason, actor) = (redaction.optional_text("reason"), redaction.optional_name("actor"));
        event::restore_redaction(&Redaction { seq, reason, actor, created_at })?;
        (event.summary, event.payload) = (input::REDACTED.into(), None);
    }
    ledger::set_original_time(&event.at)?;
    event::restore(event)?;
    ARRIVALS.put(&hash, &Arrival { seq, old_seq }).map(|()| true)
}

pub(super) fn signature(row: &mut Row) -> Result<Signature> {
    let head_hash = row.text("headHash")?;
    let Some(head) = arrival(&head_hash)? else {
        return Err(Error::not_found("It signs an event that the timeline lacks, so history may have been cut."));
    };
    let (session_id, signature) = (row.name("sessionId"), row.text("signature")?);
    let public_key = SESSIONS.get(&session_id)?.and_then(|session| session.public_key).unwrap_or_default();
    if !key::verifies(&public_key, head_hash.as_bytes(), &signature) {
        return Err(Error::invalid_argument("It does not verify under its session's key."));
    }
    Ok(Signature {
        id: row.id()?,
        session_id,
        head_seq: head.seq,
        head_hash,
        signature,
        public_key,
        created_at: row.time("createdAt")?,
        entry: None,
    })
}

fn read(row: &mut Row, seq: u64, hash: &str) -> Result<Event> {
    let payload = row.optional_text("payload").filter(|json| json != "null");
    let is_json = |json: &String| serde_json::from_str::<serde_json::Value>(json).is_ok();
    if !payload.as_ref().is_none_or(is_json) {
        row.repairs.push("Its payload cannot be read, and was left out.".into());
    }
    Ok(Event {
        // The old chain does not cover the id.
        id: row.id().unwrap_or_else(|_| new_id()),
        seq,
        at: row.time("at")?,
        actor: row.name("actor"),
        session_id: row.optional_name("sessionId"),
        kind: row.name("kind"),
        ref_table: row.optional_name("refTable"),
        ref_id: row.optional_name("refId"),
        summary: row.optional_text("summary").unwrap_or_default(),
        payload: payload.filter(is_json),
        audience: Vec::new(),
        entry: 0,
        prev_hash: None,
        hash: None,
        imported_hash: Some(hash.into()),
    })
}

fn arrival(hash: &str) -> Result<Option<Arrival>> {
    if is_hash(hash) { ARRIVALS.get(hash) } else { Ok(None) }
}

fn is_hash(text: &str) -> bool {
    hex::decode(text).is_ok_and(|bytes| bytes.len() == 32)
}
