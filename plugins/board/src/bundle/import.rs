//! Checks all of a bundle, and only then writes it, in batches that keep no other writer waiting for long.

use super::document::{self, Document, List, refusal};
use super::foreign;
use super::intake::{self, Intake};
use super::row::Row;
use crate::actor::Actor;
use crate::api::bundle::{BatchRequest, ImportRequest, Imported};
use crate::api::decision::Decision;
use crate::api::git::{Attribution, CommitReview, Outcome};
use crate::api::session::Session;
use crate::api::types::Via;
use crate::decision::{self, DECISIONS};
use crate::event::Draft;
use crate::input;
use crate::session::{self, SESSIONS};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;
use witmoot_sdk::{Error, Result, catalog};

const BATCH_RECORDS: usize = 1000;
const BATCH_BYTES: usize = 1 << 20;
const MOST_WARNINGS: usize = 50;

enum Record {
    Attribution(Attribution),
    Review(CommitReview),
    Session(Session),
    Decision(Decision),
}

#[derive(Serialize)]
struct Batch<'a> {
    bundle: Document<'a>,
    signed: bool,
    agent: &'a Option<String>,
    via: &'a Option<Via>,
}

pub(super) fn whole(request: &ImportRequest) -> Result<Imported> {
    let document = Document::parse(&request.bundle)?;
    let signer = document.signer()?;
    check_signer(signer, request)?;

    let (mut new, mut approvals) = (Vec::new(), Vec::new());
    for (list, place, json) in records(&document) {
        match read(list, place, json)?.0 {
            record if record.is_present()? => {}
            Record::Review(review) if review.outcome == Outcome::Approved => approvals.push((list, json)),
            _ => new.push((list, json)),
        }
    }
    // An import that is cut short must not leave an approval without the rejection that came after it.
    new.append(&mut approvals);

    let mut total = Imported { signed_by: signer.map(document::spell_key), ..nothing(signer.is_some()) };
    let mut rest = new.as_slice();
    // Even with nothing new there is one write, so that a new board has the store that `check` asks for.
    loop {
        let (these, later) = rest.split_at(batch_length(rest));
        let bundle = Document::of(these.iter().copied());
        let batch = Batch { bundle, signed: signer.is_some(), agent: &request.agent, via: &request.via };
        let added: Imported = catalog::call("board.bundle.importBatch", &batch)?;
        total.attributions += added.attributions;
        total.reviews += added.reviews;
        total.sessions += added.sessions;
        total.decisions += added.decisions;
        total.warnings.extend(added.warnings);
        rest = later;
        if rest.is_empty() {
            break;
        }
    }
    let more = total.warnings.len().saturating_sub(MOST_WARNINGS);
    total.warnings.truncate(MOST_WARNINGS);
    total.warnings.extend((more > 0).then(|| format!("There are {more} more warning(s).")));
    Ok(total)
}

/// Any agent can call it, so it takes nothing on trust that `whole` has checked.
pub(super) fn batch(request: BatchRequest) -> Result<Imported> {
    let document = Document::parse(&request.bundle)?;
    document.signer()?;
    input::at_most("records", records(&document).count(), BATCH_RECORDS)?;
    let records = records(&document).map(|(list, place, json)| read(list, place, json)).collect::<Result<Vec<_>>>()?;
    let intake = Intake::for_records(
        records.iter().filter_map(|(it, _)| if let Record::Attribution(it) = it { Some(it) } else { None }),
        records.iter().filter_map(|(it, _)| if let Record::Review(it) = it { Some(it) } else { None }),
    )?;

    let actor = Actor::enter(request.agent, request.via)?;
    let mut added = nothing(request.signed);
    for (record, row) in records {
        let (kind, count, outcome) = match record {
            Record::Attribution(it) => ("attribution", &mut added.attributions, intake.add_attribution(it)),
            Record::Review(it) => ("review", &mut added.reviews, intake.add_review(it)),
            Record::Session(it) => ("session", &mut added.sessions, session::restore(it)),
            Record::Decision(it) => ("decision", &mut added.decisions, decision::restore(it)),
        };
        let id = row.id()?;
        let remarks = match outcome {
            Ok(false) => continue,
            Ok(true) => {
                *count += 1;
                row.repairs
            }
            Err(error) if error.code == "conflict" => vec![error.message],
            Err(error) => return Err(error),
        };
        added.warnings.extend(remarks.iter().map(|remark| format!("{kind} {id}: {remark}")));
    }
    announce(&actor, &added).map(|()| added)
}

impl Record {
    fn is_present(&self) -> Result<bool> {
        match self {
            Self::Attribution(attribution) => Ok(Intake::default().id_for_attribution(attribution)?.is_none()),
            Self::Review(review) => Ok(intake::id_for_review(review)?.is_none()),
            Self::Session(session) => SESSIONS.contains(&session.id),
            Self::Decision(decision) => DECISIONS.contains(&decision.id),
        }
    }
}

fn check_signer(signer: Option<[u8; 32]>, request: &ImportRequest) -> Result<()> {
    let parse = |(place, text): (usize, &String)| {
        let advice = "Give a PEM public key, or `ed25519:` and 64 hex digits.";
        document::parse_key(text).ok_or_else(|| refusal(format!("Trusted key {} cannot be read. {advice}", place + 1)))
    };
    let trusted = request.trusted.as_ref().map(|keys| keys.iter().enumerate().map(parse).collect::<Result<Vec<_>>>());
    match (signer, trusted.transpose()?) {
        (_, Some(keys)) if keys.is_empty() => Err(refusal("The list of trusted keys is empty.")),
        (None, keys) if keys.is_some() || request.require_signed == Some(true) => {
            Err(refusal("The bundle is unsigned, and a signature is required. Export it in a session, or with a key."))
        }
        (Some(signer), Some(keys)) if !keys.contains(&signer) => Err(Error::denied(format!(
            "The bundle is signed by {}, which is not a trusted key. Nothing was imported.",
            document::spell_key(signer)
        ))),
        _ => Ok(()),
    }
}

fn records<'a>(document: &Document<'a>) -> impl Iterator<Item = (List, usize, &'a RawValue)> {
    let placed = |list| document.list(list).iter().enumerate().map(move |(place, json)| (list, place, *json));
    List::ALL.into_iter().flat_map(placed)
}

fn read(list: List, place: usize, json: &RawValue) -> Result<(Record, Row)> {
    let read = Row::parse(json.get()).and_then(|mut row| {
        let record = match list {
            List::Attributions => Record::Attribution(foreign::attribution(&mut row)?),
            List::Reviews => Record::Review(foreign::review(&mut row)?),
            List::Sessions => Record::Session(foreign::session(&mut row)?),
            List::Decisions => Record::Decision(foreign::decision(&mut row)?),
        };
        Ok((record, row))
    });
    read.map_err(|error| refusal(format!("{}[{place}] is damaged. {}", list.name(), error.message)))
}

fn batch_length(records: &[(List, &RawValue)]) -> usize {
    let mut bytes = 0;
    let fitting = records.iter().take(BATCH_RECORDS).take_while(|(_, json)| {
        bytes += json.get().len();
        bytes <= BATCH_BYTES
    });
    fitting.count().max(1).min(records.len())
}

fn announce(actor: &Actor, added: &Imported) -> Result<()> {
    let &Imported { attributions, reviews, sessions, decisions, verified, .. } = added;
    if attributions + reviews + sessions + decisions == 0 {
        return Ok(());
    }
    let sort = if verified.is_some() { "a signed" } else { "an unsigned" };
    let summary = format!("imported {attributions} attribution(s), {reviews} review(s) from {sort} bundle");
    let payload = json!({
        "attributions": attributions, "reviews": reviews, "sessions": sessions, "decisions": decisions,
        "verified": verified,
    });
    Draft::new(actor, "import", summary).payload(payload).append().map(drop)
}

fn nothing(is_signed: bool) -> Imported {
    let verified = is_signed.then_some(true);
    Imported { attributions: 0, reviews: 0, sessions: 0, decisions: 0, verified, signed_by: None, warnings: Vec::new() }
}
