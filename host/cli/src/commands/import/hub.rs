//! Sends the hub's agents, then each workspace with its records.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::value::{RawValue, to_raw_value};

use super::layout::{HUB_FOLDERS, Workspace};
use super::sender::{Piece, Sender};
use super::source::Source;
use super::text::{self, LONG_FILE_BYTES};

/// A piece cannot be halved when it reaches a limit, so a slice of a channel is well below a chunk.
const SLICE_MESSAGES: usize = 100;
const SLICE_BYTES: usize = 128 << 10;

pub(super) fn send(
    sender: &mut Sender,
    source: &Source,
    agents: Option<&Path>,
    workspaces: &[Workspace],
) -> Result<()> {
    sender.expect(workspaces.iter().map(|it| 1 + it.records.iter().map(Vec::len).sum::<usize>()).sum());
    if let Some(path) = agents {
        send_agents(sender, path, &source.origin(path))?;
    }
    for workspace in workspaces {
        // Redacting an entry then erases text from one workspace only.
        sender.flush()?;
        let (origin, id) = (&source.origin(&workspace.dir.join("workspace.json")), Some(workspace.id.as_str()));
        // One that is there but cannot be read may yet be mended, so nothing takes its place.
        if let Some(text) = &workspace.file.as_ref().map_or(Some("{}".into()), |path| sender.read_json(path, origin)) {
            sender.push(&Piece { origin, kind: "workspace", id, text })?;
        }
        for ((_, kind), paths) in HUB_FOLDERS.into_iter().zip(&workspace.records) {
            for path in paths {
                let origin = &source.origin(path);
                if kind == "channel" {
                    if let Some(text) = &sender.take_text(text::read_json(path, LONG_FILE_BYTES), origin) {
                        send_channel(sender, &Piece { origin, kind, id, text })?;
                    }
                } else if let Some(text) = &sender.read_json(path, origin) {
                    sender.push(&Piece { origin, kind, id, text })?;
                }
            }
        }
    }
    Ok(())
}

fn send_agents(sender: &mut Sender, path: &Path, origin: &str) -> Result<()> {
    let Some(text) = sender.take_text(text::read_json(path, LONG_FILE_BYTES), origin) else { return Ok(()) };
    let agents: Vec<&RawValue> = serde_json::from_str(&text).unwrap_or_else(|error| {
        sender.skip(origin, format!("It is not a JSON array: {error}."));
        Vec::new()
    });
    sender.expect(agents.len());
    for (index, agent) in agents.iter().enumerate() {
        let origin = &format!("{origin}, agent {}", index + 1);
        sender.push(&Piece { origin, kind: "agent", id: None, text: agent.get() })?;
    }
    Ok(())
}

/// One that cannot be cut up goes whole, for the plugin to say what is wrong with it.
fn send_channel(sender: &mut Sender, whole: &Piece) -> Result<()> {
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_str(whole.text).unwrap_or_default();
    let list = fields.remove("messages");
    let messages: Vec<&RawValue> = list.as_ref().and_then(|it| serde_json::from_str(it.get()).ok()).unwrap_or_default();
    let slices = slices(&messages);
    if slices.len() <= 1 {
        return sender.push_records(whole, messages.len().max(1)).map(drop);
    }
    sender.expect(slices.len() - 1);
    let mut sent = 0;
    for slice in slices {
        let origin = &match slice.len() {
            1 => format!("{}, message {}", whole.origin, sent + 1),
            more => format!("{}, messages {} to {}", whole.origin, sent + 1, sent + more),
        };
        fields.insert("messages".into(), to_raw_value(slice)?);
        sender.push_records(&Piece { origin, text: &serde_json::to_string(&fields)?, ..*whole }, slice.len())?;
        sent += slice.len();
    }
    Ok(())
}

/// A very long message is a slice of its own, so that no other is skipped with it.
fn slices<'a>(mut rest: &'a [&'a RawValue]) -> Vec<&'a [&'a RawValue]> {
    let mut slices = Vec::new();
    while !rest.is_empty() {
        let mut bytes = 0;
        let fitting = rest.iter().take(SLICE_MESSAGES).take_while(|message| {
            bytes += message.get().len();
            bytes <= SLICE_BYTES
        });
        let (slice, later) = rest.split_at(fitting.count().max(1));
        slices.push(slice);
        rest = later;
    }
    slices
}
