//! A bundle as text. Its signature covers what JavaScript would print, so records are kept as they were written.

use crate::{input, key};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use witmoot_sdk::{Error, Result};

const VERSION: &str = "octopus-blackboard/attribution-bundle@1";
const KEY_PREFIX: &str = "ed25519:";

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", expecting = "a JSON object")]
pub(super) struct Document<'a> {
    version: String,
    pub(super) exported_at: Option<String>,
    #[serde(borrow)]
    pub(super) attributions: Vec<&'a RawValue>,
    #[serde(borrow)]
    pub(super) reviews: Vec<&'a RawValue>,
    #[serde(borrow)]
    pub(super) sessions: Vec<&'a RawValue>,
    #[serde(borrow)]
    pub(super) decisions: Vec<&'a RawValue>,
    pub(super) signature: Option<String>,
    pub(super) signed_by: Option<String>,
    pub(super) signed_session: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum List {
    Attributions,
    Reviews,
    Sessions,
    Decisions,
}

#[derive(Deserialize)]
struct Identified {
    id: String,
}

impl List {
    /// In the order of the digest.
    pub(super) const ALL: [Self; 4] = [Self::Attributions, Self::Reviews, Self::Sessions, Self::Decisions];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Attributions => "attributions",
            Self::Reviews => "reviews",
            Self::Sessions => "sessions",
            Self::Decisions => "decisions",
        }
    }
}

impl<'a> Document<'a> {
    pub(super) fn of(records: impl IntoIterator<Item = (List, &'a RawValue)>) -> Self {
        let mut document = Self { version: VERSION.into(), ..Self::default() };
        for (list, record) in records {
            match list {
                List::Attributions => document.attributions.push(record),
                List::Reviews => document.reviews.push(record),
                List::Sessions => document.sessions.push(record),
                List::Decisions => document.decisions.push(record),
            }
        }
        document
    }

    pub(super) fn parse(json: &'a str) -> Result<Self> {
        let document: Self = serde_json::from_str(json)
            .map_err(|error| refusal(format!("This is not a bundle: {}.", input::excerpt(&error.to_string()))))?;
        if document.version != VERSION {
            let found = input::excerpt(&document.version);
            return Err(refusal(format!("The bundle's version is \"{found}\", and only \"{VERSION}\" can be read.")));
        }
        Ok(document)
    }

    pub(super) fn list(&self, list: List) -> &[&'a RawValue] {
        match list {
            List::Attributions => &self.attributions,
            List::Reviews => &self.reviews,
            List::Sessions => &self.sessions,
            List::Decisions => &self.decisions,
        }
    }

    /// The text that is digested: the version and the four lists, each in the order of its ids.
    pub(super) fn canonical(&self) -> Result<String> {
        let mut text = format!("{{\"version\":\"{VERSION}\"");
        for list in List::ALL {
            let identify = |(place, record): (usize, &&'a RawValue)| match serde_json::from_str(record.get()) {
                // JavaScript compares strings by their UTF-16.
                Ok(Identified { id }) => Ok((id.encode_utf16().collect::<Vec<_>>(), *record)),
                Err(_) => Err(refusal(format!("{}[{place}] has no id.", list.name()))),
            };
            let mut records = self.list(list).iter().enumerate().map(identify).collect::<Result<Vec<_>>>()?;
            records.sort_by(|a, b| a.0.cmp(&b.0));
            text += &format!(",\"{}\":[", list.name());
            for (place, (_, record)) in records.iter().enumerate() {
                text += if place == 0 { "" } else { "," };
                stringify(record.get(), &mut text)?;
            }
            text += "]";
        }
        Ok(text + "}")
    }

    pub(super) fn digest(&self) -> Result<String> {
        Ok(hex::encode(Sha256::digest(self.canonical()?)))
    }

    /// The key that signed it, if it is signed. Half of a signature is a bad one.
    pub(super) fn signer(&self) -> Result<Option<[u8; 32]>> {
        match (input::given(self.signature.as_deref()), input::given(self.signed_by.as_deref())) {
            (None, None) => Ok(None),
            (Some(signature), Some(pem)) if key::verifies(pem, self.digest()?.as_bytes(), signature) => {
                Ok(key::raw(pem))
            }
            _ => {
                Err(refusal("The bundle's signature is invalid: it was changed after it was signed. Export it again."))
            }
        }
    }
}

pub(super) fn refusal(reason: impl AsRef<str>) -> Error {
    Error::invalid_argument(format!("{} Nothing was imported.", reason.as_ref()))
}

pub(super) fn parse_key(text: &str) -> Option<[u8; 32]> {
    match input::trim(text).strip_prefix(KEY_PREFIX) {
        Some(digits) => hex::decode(digits).ok()?.try_into().ok(),
        None => key::raw(input::trim(text)),
    }
}

pub(super) fn spell_key(key: [u8; 32]) -> String {
    format!("{KEY_PREFIX}{}", hex::encode(key))
}

/// Appends valid JSON as `JSON.stringify` prints it: without spaces, and with no more escapes than it needs.
fn stringify(mut json: &str, text: &mut String) -> Result<()> {
    loop {
        let (between, rest) = json.split_at(json.find('"').unwrap_or(json.len()));
        text.extend(between.split_ascii_whitespace());
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let Some(string) = strings.next() else { return Ok(()) };
        let string = string.map_err(|_| refusal("The bundle has text that is not Unicode."))?;
        *text += &serde_json::to_string(&string)?;
        json = &rest[strings.byte_offset()..];
    }
}
