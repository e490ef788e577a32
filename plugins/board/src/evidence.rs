//! Evidence, and the hashes of the files among it.

use crate::actor::Actor;
use crate::api::evidence::{
    Evidence, EvidencePage, EvidenceStatus, Finding, FindingPage, Guest, ListRequest, NewEvidence,
};
use crate::event::Draft;
use crate::path::{PROJECT, Paths};
use crate::{Plugin, input, paging, restoring};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::Read;
use witmoot_sdk::{Collection, Error, Result, catalog, new_id};

const EVIDENCE: Collection<Evidence> = Collection::new("evidence");

const CHUNK_BYTES: usize = 256 << 10;
/// How much of a hash the timeline shows.
const SHOWN_HASH_CHARS: usize = 12;

impl Guest for Plugin {
    /// It is not a write itself, since a large file takes longer to hash than a write may last.
    fn attach(request: NewEvidence) -> Result<Evidence> {
        let (ref_, sha256) = hash(&Paths::default(), input::trim(&request.ref_))?.unzip();
        let evidence = NewEvidence { ref_: ref_.unwrap_or(request.ref_), ..request };
        catalog::call("board.evidence.add", &json!({ "evidence": evidence, "sha256": sha256 }))
    }

    fn add(request: NewEvidence, sha256: Option<String>) -> Result<Evidence> {
        let ref_ = input::title("ref", &request.ref_)?;
        let note = input::optional_prose("note", request.note.as_deref())?;
        let target = input::optional_title("target", request.target.as_deref())?;
        let sha256 = sha256.as_deref().map(checked_hash).transpose()?;
        let (actor, id) = (Actor::enter(request.agent, request.via)?, new_id());
        let shown = sha256.as_ref().map(|hash| format!(" (sha256 {})", &hash[..SHOWN_HASH_CHARS])).unwrap_or_default();
        let event = Draft::new(&actor, "evidence", format!("evidence: {ref_}{shown}"))
            .about("evidence", &id)
            .payload(json!({ "target": target, "sha256": sha256 }))
            .append()?;
        let (agent_id, created_at, seq) = (event.actor, event.at, event.seq);
        let evidence = Evidence { id, agent_id, ref_, note, target, sha256, created_at, seq };
        EVIDENCE.put(&evidence.id, &evidence)?;
        Ok(evidence)
    }

    fn list(request: ListRequest) -> Result<EvidencePage> {
        let (evidence, next) = paging::plain(|| EVIDENCE.by("age"), request.limit, request.after)?;
        Ok(EvidencePage { evidence, next })
    }

    fn verify(request: ListRequest) -> Result<FindingPage> {
        let paths = Paths::default();
        let examine = |evidence: Evidence| {
            let status = match evidence.sha256.filter(|_| evidence.ref_ != input::REDACTED) {
                None => EvidenceStatus::Unhashed,
                Some(stored) => match hash(&paths, &evidence.ref_)? {
                    None => EvidenceStatus::Missing,
                    Some((_, found)) if found == stored => EvidenceStatus::Ok,
                    Some(_) => EvidenceStatus::Changed,
                },
            };
            Ok(Some(Finding { id: evidence.id, ref_: evidence.ref_, status }))
        };
        let (findings, next) = paging::page(|| EVIDENCE.by("age"), request.limit, request.after, examine)?;
        Ok(FindingPage { findings, next })
    }
}

/// Stores evidence of another board. It sets `seq`. Returns false if some has its id.
pub(crate) fn restore(evidence: Evidence) -> Result<bool> {
    let evidence = Evidence { seq: restoring::seq(&evidence.id, "evidence")?, ..evidence };
    restoring::put_new(&EVIDENCE, &evidence.id, &evidence)
}

fn checked_hash(text: &str) -> Result<String> {
    let mut bytes = [0; 32];
    hex::decode_to_slice(input::trim(text), &mut bytes)
        .map_err(|_| Error::invalid_argument("sha256 must be 64 hex digits."))?;
    Ok(hex::encode(bytes))
}

/// Its path and SHA-256, if the reference names a file that the caller's sandbox shows.
fn hash(paths: &Paths, reference: &str) -> Result<Option<(String, String)>> {
    let Ok(path) = paths.normalize("ref", reference) else { return Ok(None) };
    let Some(mut file) = open(&path) else { return Ok(None) };
    let (mut digest, mut chunk) = (Sha256::new(), vec![0; CHUNK_BYTES]);
    loop {
        match file.read(&mut chunk) {
            Ok(0) => return Ok(Some((path, hex::encode(digest.finalize())))),
            Ok(length) => digest.update(&chunk[..length]),
            Err(error) => return Err(Error::unavailable(format!("{path} could not be read to its end: {error}."))),
        }
    }
}

fn open(path: &str) -> Option<File> {
    let places = match path {
        _ if path.starts_with("/workspace/") || path.starts_with("/host/") => vec![path.to_owned()],
        _ if path.starts_with('/') => vec![format!("/host{path}")],
        _ => vec![format!("{PROJECT}/{path}"), format!("/workspace/{path}")],
    };
    let is_file = |file: &File| file.metadata().is_ok_and(|metadata| metadata.is_file());
    places.iter().find_map(|place| File::open(place).ok().filter(is_file))
}
