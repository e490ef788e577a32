//! Verifies Blackboard's hash chain.

use anyhow::{Result, anyhow};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::database::{Database, text};

/// Returns whether the board records its head, without which a cut at the end leaves no trace.
pub(super) fn verify(database: &Database) -> Result<bool> {
    let broken = |seq: u64, why: &str| {
        anyhow!(
            "Blackboard's chain is broken at event {seq}: {why}. Nothing was imported; restore the board from a backup"
        )
    };
    let (mut length, mut head) = (0, "0".repeat(64));
    database.each("timeline", |event| {
        length += 1;
        if event["seq"] != length {
            return Err(broken(length, "it is missing"));
        } else if event["prevHash"] != head {
            return Err(broken(length, "it does not follow the event before it"));
        }
        head = hash(&event);
        if event["hash"] == head { Ok(()) } else { Err(broken(length, "it was changed after it was written")) }
    })?;

    let meta = database.all("meta")?;
    let recorded = |key: &str| meta.iter().find(|row| row["key"] == key).map(|row| text(row, "value"));
    let (seq, hash) = (recorded("head_seq"), recorded("head_hash"));
    if seq.is_some_and(|seq| seq != length.to_string()) || hash.is_some_and(|hash| hash != head) {
        return Err(broken(length + 1, &format!("the timeline ends at {length}, which is not the recorded head")));
    }
    Ok(length == 0 || hash.is_some())
}

/// serde_json escapes text just as JavaScript does. The payload is stored as it was hashed.
fn hash(event: &Value) -> String {
    let fields = ["seq", "at", "actor", "sessionId", "kind", "refTable", "refId", "summary"];
    let (fields, payload) = (fields.map(|field| event[field].to_string()).join(","), event["payload"].as_str());
    hex::encode(Sha256::digest(format!("[{fields},{},{}]", payload.unwrap_or("null"), event["prevHash"])))
}
