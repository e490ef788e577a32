//! Ledger entries and their hashes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::engine::StoredEntry;
use crate::{Error, Result};

pub(crate) type Salt = [u8; 16];

/// What is hashed: the entry as JSON, byte for byte as it was first written.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    pub seq: u64,
    pub time: String,
    pub caller: Author,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub persona: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    pub operations: Vec<Step>,
    #[serde(rename = "summaryHash")]
    pub summary_hash: String,
    pub changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extensions: Map<String, Value>,
    pub prev: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Author {
    pub identity: String,
    /// False when the identity was only claimed.
    pub authenticated: bool,
}

/// An operation that ran.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Step {
    pub name: String,
    /// The digest of its plugin. The operator's commands have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
}

/// A record version that an entry wrote.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Change {
    pub collection: String,
    pub key: String,
    pub hash: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
}

/// What the writer of an entry says about it. Only the summary can be redacted later.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub caller: Author,
    pub persona: Option<String>,
    pub run: Option<String>,
    pub operations: Vec<Step>,
    pub summary: String,
    pub extensions: Map<String, Value>,
}

/// An entry with what is stored beside it.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    #[serde(flatten)]
    pub entry: Entry,
    pub hash: String,
    /// None once it has been redacted.
    pub summary: Option<String>,
}

/// An entry's place in the chain.
#[derive(Clone, Debug, Deserialize)]
pub struct Link {
    pub seq: u64,
    #[serde(skip)]
    pub hash: String,
    pub prev: String,
    pub time: String,
}

/// The end of a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub seq: u64,
    pub hash: String,
}

/// An entry as it is stored.
pub(crate) struct Sealed {
    pub(crate) head: Head,
    pub(crate) body: String,
    pub(crate) summary: String,
    pub(crate) salt: Salt,
}

impl Draft {
    pub(crate) fn seal(self, after: &Head, changes: Vec<Change>) -> Sealed {
        let Self { caller, persona, run, operations, summary, extensions } = self;
        let (seq, prev, salt): (_, _, Salt) = (after.seq + 1, after.hash.clone(), rand::random());
        let (time, summary_hash) = (format!("{:.3}", jiff::Timestamp::now()), salted_hash(&salt, &summary));
        let entry = Entry { seq, time, caller, persona, run, operations, summary_hash, changes, extensions, prev };
        let body = serde_json::to_string(&entry).expect("an entry holds only JSON values");
        Sealed { head: Head { seq, hash: hash(&body) }, body, summary, salt }
    }

    /// The entry for one of the operator's commands, such as `witmoot.redact`.
    pub fn command(caller: Author, name: &str, summary: String) -> Self {
        let operations = vec![Step { name: format!("witmoot.{name}"), component: None }];
        Self { caller, operations, summary, ..Self::default() }
    }
}

impl Sealed {
    pub(crate) fn stored(&self) -> StoredEntry<'_> {
        let Self { head, body, summary, salt } = self;
        StoredEntry { seq: head.seq, body, hash: &head.hash, summary: Some(summary), salt: Some(salt) }
    }
}

impl Link {
    pub(crate) fn read(seq: u64, body: &str, hash: &str) -> Result<Self> {
        let link = serde_json::from_str(body).map_err(|_| damaged(seq))?;
        Ok(Self { seq, hash: hash.to_owned(), ..link })
    }
}

impl Head {
    pub(crate) fn before_the_first() -> Self {
        Self { seq: 0, hash: "0".repeat(64) }
    }
}

pub(crate) fn hash(text: &str) -> String {
    salted_hash(&[], text)
}

/// The salt keeps erased text from being guessed from its hash.
pub(crate) fn salted_hash(salt: &[u8], text: &str) -> String {
    String::from_utf8(digits(salt, text.as_bytes()).into()).expect("hex is ASCII")
}

pub(crate) fn has_hash(salt: &[u8], text: &[u8], hash: &str) -> bool {
    digits(salt, text) == hash.as_bytes()
}

fn digits(salt: &[u8], text: &[u8]) -> [u8; 64] {
    let digest: [u8; 32] = Sha256::new().chain_update(salt).chain_update(text).finalize().into();
    // Arithmetic, unlike the `hex` crate's table, is done for many bytes at once.
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let mut digits = [0; 64];
    for (pair, byte) in digits.chunks_exact_mut(2).zip(digest) {
        pair.copy_from_slice(&[digit(byte >> 4), digit(byte & 15)]);
    }
    digits
}

pub(crate) fn damaged(seq: u64) -> Error {
    Error::Fault(format!("entry {seq} is damaged; `witmoot verify` tells more"))
}
