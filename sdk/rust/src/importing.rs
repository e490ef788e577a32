//! For an operation that takes in another product's data.

pub use crate::host::importing::{Piece, Remark, Tally};
use crate::{Error, Result};
use serde::de::DeserializeOwned;

/// The codes that blame a piece. Any other failure ends the import.
const FAULTS_OF_THE_SOURCE: [&str; 3] = ["invalid-argument", "not-found", "conflict"];

impl Piece {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.text)
            .map_err(|error| Error::invalid_argument(format!("It is not a valid {}: {error}.", self.kind)))
    }

    pub fn unknown_kind(&self) -> Error {
        Error::invalid_argument(format!("This import takes no piece of the kind {:?}.", self.kind))
    }
}

impl Tally {
    /// Takes each piece in turn. One that is at fault is skipped, so `take` must check before it writes.
    pub fn of(pieces: &[Piece], mut take: impl FnMut(&Piece, &mut Self) -> Result<()>) -> Result<Self> {
        let mut tally = Self { added: 0, present: 0, skipped: Vec::new(), repaired: Vec::new() };
        for piece in pieces {
            let repairs = tally.repaired.len();
            match take(piece, &mut tally) {
                Err(fault) if FAULTS_OF_THE_SOURCE.contains(&fault.code.as_str()) => {
                    tally.repaired.truncate(repairs);
                    tally.skip(piece, fault.message);
                }
                other => other?,
            }
        }
        Ok(tally)
    }

    pub fn skip(&mut self, piece: &Piece, reason: impl Into<String>) {
        self.skipped.push(Remark { origin: piece.origin.clone(), reason: reason.into() });
    }

    pub fn repair(&mut self, piece: &Piece, reason: impl Into<String>) {
        self.repaired.push(Remark { origin: piece.origin.clone(), reason: reason.into() });
    }
}
