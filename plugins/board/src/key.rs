//! Ed25519 public keys and signatures, spelt as Blackboard spells them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signature, VerifyingKey};

/// The DER that comes before an Ed25519 key in its SubjectPublicKeyInfo (RFC 8410).
const SPKI_PREFIX: [u8; 12] = [0x30, 0x2a, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, 0x70, 0x03, 0x21, 0x00];
const PEM_START: &str = "-----BEGIN PUBLIC KEY-----";
const PEM_END: &str = "-----END PUBLIC KEY-----";

pub(crate) fn pem(raw: &[u8]) -> String {
    format!("{PEM_START}\n{}\n{PEM_END}\n", STANDARD.encode([&SPKI_PREFIX, raw].concat()))
}

/// None unless it is an Ed25519 key.
pub(crate) fn raw(pem: &str) -> Option<[u8; 32]> {
    let body: String = pem.trim().strip_prefix(PEM_START)?.strip_suffix(PEM_END)?.split_whitespace().collect();
    STANDARD.decode(body).ok()?.strip_prefix(&SPKI_PREFIX)?.try_into().ok()
}

pub(crate) fn verifies(public_key_pem: &str, message: &[u8], signature_base64: &str) -> bool {
    let key = raw(public_key_pem).and_then(|raw| VerifyingKey::from_bytes(&raw).ok());
    let signature = STANDARD.decode(signature_base64).ok().and_then(|bytes| Signature::from_slice(&bytes).ok());
    key.zip(signature).is_some_and(|(key, signature)| key.verify_strict(message, &signature).is_ok())
}
