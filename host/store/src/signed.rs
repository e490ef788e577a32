//! What this host has signed about a store, for people to look at.

use ed25519_dalek::Signer;
use serde::Serialize;

use crate::checkpoint::Claim;
use crate::{Error, Result, Store};

/// A checkpoint whose signature holds, and which the chain passes through.
#[derive(Debug, Serialize)]
pub struct SignedCheckpoint {
    pub store: String,
    pub seq: u64,
    pub hash: String,
    pub signature: String,
    /// The public half of the host's key, in hex.
    pub key: String,
}

impl Store {
    /// It reads two entries. [`Error::Invalid`] says why there is no checkpoint to trust.
    pub fn signed_checkpoint(&self) -> Result<SignedCheckpoint> {
        let (_, point) = self.witnessed_snapshot()?;
        let key = self.witness.key()?.ok_or_else(|| Error::Invalid("the host key is missing".into()))?;
        // Ed25519 is deterministic, so this is the very signature that was just checked.
        let signature = key.sign(Claim::Reached.statement(&self.id, &point).as_bytes());
        Ok(SignedCheckpoint {
            store: self.id.clone(),
            seq: point.seq,
            hash: point.hash,
            signature: hex::encode(signature.to_bytes()),
            key: hex::encode(key.verifying_key()),
        })
    }
}
