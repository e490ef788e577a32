//! All that a session's key signs: heads and bundles.
//!
//! Blackboard signs both as 64 hex digits, so either passes for the other. Here a head is a labelled text, and a
//! bundle's digest is made in this module, so no caller chooses what is signed.

use crate::actor::Actor;
use crate::api::board::{SignatureCheck, SignedHead, TrustReport};
use crate::api::session::Session;
use crate::api::types::Chain;
use crate::seat::Seat;
use crate::session::SESSIONS;
use crate::{chain, event, key, limits, paging, restoring};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use witmoot_sdk::{Collection, Error, Result, ledger, new_id, signing, time};

const SIGNATURES: Collection<Signature> = Collection::new("signatures");

const BUNDLE_START: &str = r#"{"version":"octopus-blackboard/attribution-bundle@1""#;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Signature {
    pub(crate) id: String,
    pub(crate) session_id: String,
    pub(crate) head_seq: u64,
    pub(crate) head_hash: String,
    /// Base64.
    pub(crate) signature: String,
    /// PEM.
    pub(crate) public_key: String,
    pub(crate) created_at: String,
    /// The ledger entry whose hash is `head_hash`. None if that is a hash of Blackboard's chain.
    pub(crate) entry: Option<u64>,
}

pub(crate) struct Seal {
    /// Base64.
    pub(crate) signature: String,
    /// PEM.
    pub(crate) public_key: String,
    pub(crate) session_id: String,
}

/// Signs the digest of a bundle's compact JSON. None without a session.
pub(crate) fn sign_bundle(actor: &Actor, canonical_json: &str) -> Result<Option<Seal>> {
    if !canonical_json.starts_with(BUNDLE_START) {
        return Err(Error::internal("A session's key signs no digest but a bundle's."));
    }
    let digest = hex::encode(Sha256::digest(canonical_json));
    actor.session.as_ref().map(|session| seal(session, &digest)).transpose()
}

/// Signs the ledger up to the entry before this one, since this one has no hash yet. `stop` is the event that ends the
/// session, which counts as signed if it comes straight after.
pub(crate) fn sign_head(session: &Session, stop: Option<u64>) -> Result<SignedHead> {
    let (making, length) = (ledger::entry_number()?, event::last_seq()?);
    let covered = chain::first_event_from(making, length)?.map_or(length, |first| first - 1);
    let link = if covered == 0 { None } else { ledger::entry(making - 1)? };
    let link = link.ok_or_else(|| Error::not_found("The board has no events to sign yet."))?;
    let mut signature = Signature {
        id: new_id(),
        session_id: session.id.clone(),
        head_seq: stop.filter(|seq| *seq == covered + 1).unwrap_or(covered),
        head_hash: link.hash,
        signature: String::new(),
        public_key: String::new(),
        created_at: time::now(),
        entry: Some(link.number),
    };
    Seal { signature: signature.signature, public_key: signature.public_key, .. } = seal(session, &signature.text())?;
    SIGNATURES.put(&signature.id, &signature)?;
    ledger::summarize(&format!("Board: signed through #{}", signature.head_seq));
    Ok(SignedHead { head_seq: signature.head_seq, head_hash: signature.head_hash, entry: link.number })
}

/// Stores a signature of Blackboard's chain. Returns false if one has its id.
pub(crate) fn restore(signature: Signature) -> Result<bool> {
    let signature = Signature { entry: None, ..signature };
    restoring::put_new(&SIGNATURES, &signature.id, &signature)
}

/// `chain` must come from a check of the whole ledger.
pub(crate) fn trust(chain: Chain, limit: Option<u32>, after: Option<String>) -> Result<TrustReport> {
    let latest = || SIGNATURES.by("head").descending();
    let (mut signatures, next) = paging::page(latest, limit, after, |it| it.check(&chain).map(Some))?;
    signatures.reverse();
    let mut signed_through = 0;
    for record in latest().into_iter().take(limits::SCANNED_RECORDS) {
        let signature = record?.value;
        if signature.is_current(&chain)? && signature.check(&chain)?.valid {
            signed_through = signature.head_seq;
            break;
        }
    }
    Ok(TrustReport { signed_through, signatures, next, chain })
}

impl Signature {
    /// What the key signed.
    fn text(&self) -> String {
        let Self { session_id, head_seq, head_hash, created_at, .. } = self;
        match self.entry {
            Some(entry) => {
                format!("witmoot board head 1\n{session_id}\n{head_seq}\n{entry}\n{head_hash}\n{created_at}\n")
            }
            None => head_hash.clone(),
        }
    }

    fn check(&self, chain: &Chain) -> Result<SignatureCheck> {
        let session = SESSIONS.get(&self.session_id)?;
        let own_key = session.as_ref().and_then(|session| session.public_key.as_deref());
        Ok(SignatureCheck {
            session_id: self.session_id.clone(),
            valid: own_key.is_some_and(|own| key::verifies(own, self.text().as_bytes(), &self.signature)),
            agent: session.map(|session| session.agent_name),
            head_seq: self.head_seq,
            current: self.is_current(chain)?,
            at: self.created_at.clone(),
        })
    }

    fn is_current(&self, chain: &Chain) -> Result<bool> {
        let Some(head) = event::get(self.head_seq)? else { return Ok(false) };
        let hash = match self.entry {
            Some(entry) => ledger::entry(entry)?.map(|link| link.hash),
            None => head.imported_hash,
        };
        let last_entry = head.entry.max(self.entry.unwrap_or(0));
        let is_intact = chain.ok || chain.broken_at_entry.is_some_and(|broken| broken > last_entry);
        Ok(is_intact && hash.as_ref() == Some(&self.head_hash))
    }
}

fn seal(session: &Session, text: &str) -> Result<Seal> {
    let signed = signing::sign(&Seat::own(&session.id)?.key_id, text.as_bytes()).map_err(|error| {
        if error.code != "not-found" {
            return error;
        }
        Error::not_found(format!("This host lacks the key of the session {}. Start a new session.", session.id))
    })?;
    Ok(Seal {
        signature: STANDARD.encode(signed),
        public_key: session.public_key.clone().unwrap_or_default(),
        session_id: session.id.clone(),
    })
}
