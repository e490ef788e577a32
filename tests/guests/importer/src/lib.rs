//! Imports the probe's `notes` as they were before their records gained fields.

use bindings::test::probe::notes::{self, Note};
use witmoot_sdk::Collection;

witmoot_sdk::plugin!(Importer);
struct Importer;

const COPIES: Collection<Note> = Collection::new("copies");

impl bindings::Guest for Importer {
    fn relay(key: String, text: String, then_fail: Option<bool>) -> Result<String, String> {
        let note = Note { key, text };
        COPIES.put(&note.key, &note)?;
        let report = match notes::save(&note) {
            Ok(saved) => format!("{} saved by {}", saved.key, saved.by),
            Err(error) => format!("{}: {}", error.code, error.message),
        };
        if then_fail == Some(true) { Err(report) } else { Ok(report) }
    }
}
