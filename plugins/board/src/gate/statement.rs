//! What a reviewer signs, and who did.

use crate::api::git::CommitReview;
use crate::attribution::history::short;
use crate::input;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ed25519_dalek::{Signature, VerifyingKey};
use serde_json::json;
use witmoot_sdk::{Error, Result};

/// So that nothing else which a key signs can pass for a review.
const DOMAIN: &str = "witmoot:review:1\n";

/// It leaves out the note, which may be redacted.
pub(super) fn text(review: &CommitReview) -> String {
    let CommitReview { commit, change, reviewer_type, reviewer, outcome, created_at, .. } = review;
    format!("{DOMAIN}{}", json!([commit, change, reviewer_type, reviewer, outcome, created_at]))
}

/// None if it is not signed. A signature that does not verify is an error.
pub(crate) fn signer(review: &CommitReview) -> Result<Option<VerifyingKey>> {
    if review.public_key.is_none() && review.signature.is_none() {
        return Ok(None);
    }
    let key = public_key(review.public_key.as_deref().unwrap_or_default())?;
    let bytes = review.signature.as_ref().and_then(|signature| BASE64_STANDARD.decode(signature).ok());
    match bytes.and_then(|bytes| Signature::from_slice(&bytes).ok()) {
        Some(signature) if key.verify_strict(text(review).as_bytes(), &signature).is_ok() => Ok(Some(key)),
        _ => Err(Error::invalid_argument(format!(
            "The signature on the review of {} by {} does not match it. Have the review signed again.",
            short(&review.commit),
            input::excerpt(&review.reviewer)
        ))),
    }
}

/// The error does not quote the text, in case it is a secret key.
pub(super) fn public_key(text: &str) -> Result<VerifyingKey> {
    let bytes = input::trim(text).strip_prefix("ed25519:").and_then(|digits| hex::decode(digits).ok());
    bytes.and_then(|bytes| VerifyingKey::try_from(&bytes[..]).ok()).ok_or_else(|| {
        Error::invalid_argument("A reviewer's key is `ed25519:` and 64 hex digits, as `witmoot key list` shows it.")
    })
}
