//! Anchors: an event's number and hash, kept where whoever can write the store cannot reach.

use super::check::verified_ledger;
use crate::api::gate::{AnchorPoint, AnchorResult, AnchorStatus, Verification};
use crate::api::types::{Chain, Event};
use crate::event::{self, EVENTS};
use crate::{input, limits, signature};
use serde_json::json;
use sha2::{Digest, Sha256};
use witmoot_sdk::git::{self, Selection};
use witmoot_sdk::{Error, Result, ledger};

const IN_NOTE: &str = "blackboard-anchor ";
/// How far back from HEAD a note with an anchor is looked for.
const NOTED_COMMITS: u32 = 10_000;

pub(super) fn latest() -> Result<AnchorPoint> {
    let last =
        event::last()?.ok_or_else(|| Error::not_found("The board has no events, so there is nothing to anchor."))?;
    let entry = ledger::entry(last.entry)?;
    let entry = entry.ok_or_else(|| Error::conflict("The last event is not on the ledger. Run `witmoot verify`."))?;
    Ok(AnchorPoint { seq: last.seq, hash: entry.hash })
}

pub(super) fn in_note() -> Result<AnchorPoint> {
    let (head, anchor) = (git::resolve("HEAD")?, latest()?);
    git::add_note(&head.id, &format!("{IN_NOTE}{}:{}", anchor.seq, anchor.hash)).map(|()| anchor)
}

pub(super) fn verify(against: Option<&str>) -> Result<Verification> {
    let anchors = match against.map(input::trim) {
        None => Vec::new(),
        Some("git-note") => noted()?,
        Some(text) => vec![parse(text)?],
    };
    let (chain, mut anchor) = (verified_ledger()?, None::<AnchorResult>);
    let holds = |anchor: &Option<AnchorResult>| anchor.as_ref().is_none_or(|it| it.status == AnchorStatus::Ok);
    for point in anchors {
        if holds(&anchor) {
            anchor = Some(AnchorResult { status: status(&point, &chain)?, seq: point.seq, hash: point.hash });
        }
    }
    let page = |after| signature::trust(chain.clone(), Some(limits::PAGE_ITEMS), after);
    let trust = page(None)?;
    let (mut signatures, mut after) = (trust.signatures.clone(), trust.next.clone());
    while after.is_some() {
        let earlier = page(after)?;
        signatures.extend(earlier.signatures);
        after = earlier.next;
    }
    let ok = chain.ok && holds(&anchor) && signatures.iter().all(|it| it.valid && it.current);
    Ok(Verification { ok, chain, trust, anchor })
}

/// All of one note's, so that adding an anchor cannot hide an earlier one.
fn noted() -> Result<Vec<AnchorPoint>> {
    let ids: Vec<_> = git::log(&Selection::Range("HEAD".into()), NOTED_COMMITS)?.into_iter().map(|it| it.id).collect();
    for note in git::notes(&ids)? {
        let anchors: Vec<_> = note.text.lines().filter_map(|line| line.strip_prefix(IN_NOTE)).collect();
        if !anchors.is_empty() {
            return anchors.into_iter().map(parse).collect();
        }
    }
    Err(Error::not_found(
        "No git note in HEAD's history has an anchor. Write one with `witmoot board anchor --git-note`, or fetch refs/notes/blackboard.",
    ))
}

fn parse(text: &str) -> Result<AnchorPoint> {
    let text = input::trim(text);
    let plain =
        || text.split_once(':').and_then(|(seq, hash)| Some(AnchorPoint { seq: seq.parse().ok()?, hash: hash.into() }));
    match serde_json::from_str::<AnchorPoint>(text).ok().or_else(plain) {
        Some(AnchorPoint { seq, hash }) if seq > 0 && hash.len() == 64 && hex::decode(&hash).is_ok() => {
            Ok(AnchorPoint { seq, hash: hash.to_ascii_lowercase() })
        }
        _ => Err(Error::invalid_argument(format!(
            "\"{}\" is not an anchor. Give SEQ:HASH, a file that `anchor --out` wrote, or git-note.",
            input::excerpt(text)
        ))),
    }
}

fn status(anchor: &AnchorPoint, chain: &Chain) -> Result<AnchorStatus> {
    let Some(event) = event::get(anchor.seq)? else { return Ok(AnchorStatus::Truncated) };
    let Some(entry) = ledger::entry(event.entry)? else { return Ok(AnchorStatus::Truncated) };
    let anchored = if entry.hash == anchor.hash { Some(event) } else { imported(anchor)? };
    let is_intact = |event: Event| chain.ok || chain.broken_at_entry.is_some_and(|broken| broken > event.entry);
    Ok(if anchored.is_some_and(is_intact) { AnchorStatus::Ok } else { AnchorStatus::Altered })
}

/// The event that one of Blackboard's anchors names, whichever number it has here. An imported hash is only data,
/// which a forged store could set to any anchor's, so it is worked out again.
fn imported(anchor: &AnchorPoint) -> Result<Option<Event>> {
    let mut previous = "0".repeat(64);
    for record in EVENTS.by_key() {
        let event = record?.value;
        match &event.imported_hash {
            Some(hash) if *hash == anchor.hash => {
                let holds = blackboard_hash(&event, anchor.seq, &previous) == *hash;
                if !holds && (event.summary == input::REDACTED || event.kind == "redaction") {
                    return Err(Error::conflict(format!(
                        "The anchor cannot be checked: a redaction has changed the imported event #{}, whose text it \
                         covers. Make a new one with `witmoot board anchor`.",
                        event.seq
                    )));
                }
                return Ok(holds.then_some(event));
            }
            Some(hash) => previous.clone_from(hash),
            None => {}
        }
    }
    Ok(None)
}

fn blackboard_hash(event: &Event, seq: u64, previous: &str) -> String {
    let Event { at, actor, session_id, kind, ref_table, ref_id, summary, payload, .. } = event;
    let mut fields = json!([seq, at, actor, session_id, kind, ref_table, ref_id, summary]).to_string();
    fields.pop();
    hex::encode(Sha256::digest(format!("{fields},{},\"{previous}\"]", payload.as_deref().unwrap_or("null"))))
}
