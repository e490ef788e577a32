//! Puts findings on the board, each once.

use super::DIGEST_BYTES;
use super::commit::{EDITS, Edit};
use crate::actor::Actor;
use crate::api::file::ChangeKind;
use crate::api::ingest::{Finding, FindingKind, Tally};
use crate::api::types::Via;
use crate::event::{self, Draft};
use crate::path::Paths;
use crate::{decision, file};
use serde::{Deserialize, Serialize};
use serde_json::json;
use witmoot_sdk::{Collection, Error, Result, time};

/// By mark. They outlive `prune` and `redact`, so that an ingest does not bring erased text back.
const INGESTED: Collection<Seen> = Collection::new("ingested");

#[derive(Deserialize, Serialize)]
struct Seen {}

pub(super) fn findings(mut findings: Vec<Finding>, agent: Option<String>, via: Option<Via>) -> Result<Tally> {
    let paths = Paths::default();
    for finding in &mut findings {
        let is_mark = |mark: &String| mark.len() == 2 * DIGEST_BYTES && mark.bytes().all(|it| it.is_ascii_hexdigit());
        if finding.marks.is_empty() || !finding.marks.iter().all(is_mark) {
            return Err(Error::invalid_argument("Pass each finding with the marks that board.ingest.scan gave it."));
        } else if finding.kind == FindingKind::File {
            finding.text = paths.normalize("path", &finding.text)?;
        }
    }
    let (mut tally, mut new) = (Tally { files: 0, decisions: 0, notes: 0, present: 0, skipped: 0 }, Vec::new());
    for finding in findings {
        if remember(&finding.marks)? { new.push(finding) } else { tally.present += 1 }
    }
    if new.is_empty() {
        Actor::peek(agent, via)?;
        return Ok(tally);
    }
    let actor = Actor::enter(agent, via)?;
    for finding in new {
        add(&actor, finding, &mut tally)?;
    }
    let Tally { files, decisions, notes, .. } = tally;
    Draft::new(&actor, "ingest", format!("ingested {files} file(s), {decisions} decision(s), {notes} note(s)"))
        .payload(json!({ "files": files, "decisions": decisions, "notes": notes }))
        .append()?;
    Ok(tally)
}

/// Tells whether any of the marks is new.
pub(super) fn remember(marks: &[String]) -> Result<bool> {
    let mut is_new = false;
    for mark in marks {
        if !INGESTED.contains(mark)? {
            INGESTED.put(mark, &Seen {})?;
            is_new = true;
        }
    }
    Ok(is_new)
}

fn add(actor: &Actor, finding: Finding, tally: &mut Tally) -> Result<()> {
    match finding.kind {
        FindingKind::File => {
            let change = file::record(actor, finding.text, finding.change.unwrap_or(ChangeKind::Modified), None)?;
            let at = finding.at.as_deref().and_then(time::parse).map(time::iso);
            EDITS.put(&change.id, &Edit { at, model: actor.model.clone(), ..Edit::default() })?;
            tally.files += 1;
        }
        FindingKind::Decision => {
            decision::add(actor, &finding.text, finding.rationale.as_deref())?;
            tally.decisions += 1;
        }
        FindingKind::Note => {
            event::note(actor, &finding.text)?;
            tally.notes += 1;
        }
    }
    Ok(())
}
