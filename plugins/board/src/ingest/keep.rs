//! Puts findings on the board, each once.

use super::commit::{EDITS, Edit};
use super::{DIGEST_BYTES, digest};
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
    let is_another = is_another_transcript(&findings)?;
    for finding in findings {
        let only_looks_alike = is_another && finding.kind == FindingKind::File && finding.by_position == Some(true);
        if remember(&finding.marks)? || only_looks_alike { new.push(finding) } else { tally.present += 1 }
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

/// One that has grown passes through the end of what was ingested. One that parts from it before that is another's.
fn is_another_transcript(findings: &[Finding]) -> Result<bool> {
    let (mut has_news, mut has_an_end, end) = (false, false, |mark: &String| digest(&["end", mark]));
    let positional = findings.iter().filter(|finding| finding.by_position == Some(true));
    let marks: Vec<_> = positional.flat_map(|finding| &finding.marks).collect();
    for mark in &marks {
        let is_known = INGESTED.contains(mark)?;
        has_news |= !is_known;
        has_an_end |= is_known && INGESTED.contains(&end(mark))?;
    }
    remember(marks.last().filter(|_| has_news).map(|mark| end(mark)).as_slice())?;
    Ok(has_news && !has_an_end)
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
