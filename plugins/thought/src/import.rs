//! Takes in Thoughtbox's sessions. Whatever is wrong with a thought, its text is kept.

mod arrival;
mod node;
mod payloads;
mod sessions;

use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::serde_json::value::RawValue;
use witmoot_sdk::{Error, Result, ledger, serde_json, time};

pub(crate) fn import(pieces: &[Piece]) -> Result<Tally> {
    let tally = Tally::of(pieces, |piece, tally| match piece.kind.as_str() {
        "session" => sessions::open(piece, tally),
        "thought" => arrival::add(piece, tally),
        "audit" => sessions::close(piece),
        "aliases" => sessions::tag(piece, tally),
        _ => Err(piece.unknown_kind()),
    })?;
    let session = pieces.first().and_then(|piece| sessions::id(piece).ok());
    let of_session = session.map_or(String::new(), |id| format!(", session {id}"));
    ledger::summarize(&format!("Imported from Thoughtbox{of_session}: {} added", tally.added));
    Ok(tally)
}

/// An object whose fields are read one by one, so that a bad one spoils no other.
#[derive(Default)]
struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    fn of(piece: &Piece) -> Result<Self> {
        let fields = serde_json::from_str(&piece.text);
        fields.map(Self).map_err(|error| Error::invalid_argument(format!("It is not a JSON object: {error}.")))
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    /// Removes a field if it is a `T`. Any other stays among the rest.
    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Option<T> {
        self.get(name).inspect(|_| drop(self.0.remove(name)))
    }

    fn take_time(&mut self, name: &str) -> Option<u64> {
        time::parse(&self.get::<String>(name)?).inspect(|_| drop(self.0.remove(name)))
    }

    fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| value.get() != "null")
    }
}

/// Text that can be part of an id and of a key: on one line, and of at most so many bytes.
fn fit_for_key(name: &str, most_bytes: usize) -> String {
    let name = name.replace(char::is_control, "-");
    name[..name.floor_char_boundary(most_bytes)].to_owned()
}
