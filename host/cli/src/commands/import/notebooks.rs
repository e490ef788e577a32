//! Sends each notebook together with what its meta file says.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::layout::Notebook;
use super::sender::{Piece, Sender};
use super::source::Source;
use super::text;

pub(super) fn send(sender: &mut Sender, source: &Source, notebooks: &[Notebook]) -> Result<()> {
    sender.expect(notebooks.len());
    for notebook in notebooks {
        let origin = &source.origin(&notebook.source);
        let read = text::read(&notebook.source, sender.most_file_bytes());
        let Some(text) = sender.take_text(read, origin) else { continue };
        let meta = notebook.meta.as_ref().and_then(|path| {
            let origin = &source.origin(path);
            let meta = serde_json::from_str::<Map<String, Value>>(&sender.read_json(path, origin)?);
            meta.map_err(|error| sender.skip(origin, format!("It is not a JSON object: {error}."))).ok()
        });
        let text = &json!({"source": text, "meta": meta}).to_string();
        sender.push(&Piece { origin, kind: "notebook", id: Some(&notebook.id), text })?;
        // Redacting an entry then erases text from one notebook only.
        sender.flush()?;
    }
    Ok(())
}
