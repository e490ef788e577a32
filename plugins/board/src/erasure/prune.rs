//! Destroys old messages, evidence and file changes.

use super::event_id;
use crate::actor::Actor;
use crate::api::board::{PruneRequest, Pruned};
use crate::api::erasure::Swept;
use crate::event::{self, Draft};
use crate::{input, message};
use serde::{Deserialize, Serialize};
use serde_json::json;
use witmoot_sdk::store;
use witmoot_sdk::{Collection, Error, Query, Result, catalog, time};

/// In the order of [`Pruned`]'s counts.
const COLLECTIONS: [&str; 3] = ["messages", "evidence", "files-changed"];

/// Of each collection, in one call. Erasing rewrites the store, so it takes on many at once.
const ERASED_RECORDS: usize = 20_000;
/// In one write, during which other writers wait.
const SWEPT_RECORDS: usize = 2000;

/// What the three kinds of record have in common.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Aged {
    id: String,
    seq: u64,
    #[serde(alias = "body", alias = "ref", alias = "path")]
    text: String,
    to_agent: Option<String>,
}

pub(crate) fn prune(request: PruneRequest) -> Result<Pruned> {
    let before = parse_time(&request.before)?;
    Actor::peek(request.agent.clone(), request.via.clone())?;
    let mut doomed = Vec::new();
    for name in COLLECTIONS {
        for record in older(name, before).into_iter().take(ERASED_RECORDS) {
            let aged = record?.value;
            doomed.push(Collection::<Aged>::new(name).record_id(&aged.id));
            doomed.extend(is_quoted(name, &aged)?.then(|| event_id(aged.seq)));
        }
    }
    if !doomed.is_empty() {
        store::erase(&doomed, &format!("The board was pruned before {}", time::iso(before)))?;
    }
    let mut earlier = Pruned { messages: 0, evidence: 0, files_changed: 0, more: false };
    loop {
        let swept: Swept = catalog::call("board.erasure.sweep", &json!({ "request": request, "earlier": earlier }))?;
        if swept.finished {
            return Ok(swept.pruned);
        }
        earlier = swept.pruned;
    }
}

pub(super) fn sweep(request: PruneRequest, earlier: Pruned) -> Result<Swept> {
    let (before, actor) = (parse_time(&request.before)?, Actor::enter(request.agent, request.via)?);
    let (mut counts, mut more, mut swept) = ([earlier.messages, earlier.evidence, earlier.files_changed], false, 0);
    for (name, count) in COLLECTIONS.into_iter().zip(&mut counts) {
        for record in older(name, before).into_iter().take(SWEPT_RECORDS - swept) {
            let aged = record?.value;
            // Deleting it now would leave its text where no later prune finds it.
            if aged.text != input::REDACTED {
                more = true;
                break;
            }
            Collection::<Aged>::new(name).delete(&aged.id)?;
            (*count, swept) = (count.saturating_add(1), swept + 1);
        }
    }
    let ([messages, evidence, files_changed], finished) = (counts, swept < SWEPT_RECORDS);
    if finished {
        let tally = format!("{messages} message(s), {evidence} evidence, {files_changed} file-change(s)");
        Draft::new(&actor, "prune", format!("pruned rows before {}: {tally}", time::iso(before)))
            .payload(json!({ "messages": messages, "evidence": evidence, "filesChanged": files_changed }))
            .append()?;
    }
    Ok(Swept { pruned: Pruned { messages, evidence, files_changed, more }, finished })
}

/// Oldest first.
fn older(collection: &'static str, before_micros: u64) -> Query<Aged> {
    Collection::new(collection).by("age").max(before_micros.checked_sub(1).map(time::iso).unwrap_or_default())
}

/// Whether the record's event has its text. Only Blackboard's early versions put a message's there.
fn is_quoted(collection: &str, aged: &Aged) -> Result<bool> {
    if collection != "messages" {
        return Ok(aged.seq > 0);
    }
    let own = event::get(aged.seq)?.filter(|event| event.ref_id.as_ref() == Some(&aged.id));
    Ok(own.is_some_and(|event| event.summary != message::summary(aged.to_agent.as_deref())))
}

fn parse_time(text: &str) -> Result<u64> {
    time::parse(text).ok_or_else(|| {
        let text = input::excerpt(text);
        Error::invalid_argument(format!("before is \"{text}\", but must be a time such as 2030-01-31T09:15:00Z."))
    })
}
