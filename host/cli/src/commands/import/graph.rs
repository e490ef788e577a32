//! Sends a graph's lines: the entities first, since the others name them.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::sender::{Piece, Sender};
use super::source::Source;
use super::text::{self, LONG_FILE_BYTES, Text};

/// The file of @modelcontextprotocol/server-memory.
pub(super) struct MemoryFile {
    origin: String,
    content: Text,
}

#[derive(Deserialize)]
struct Typed {
    r#type: String,
    /// Only Thoughtbox writes it.
    valid_from: Option<serde::de::IgnoredAny>,
}

impl MemoryFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let advice = "give the memory server's file, which is memory.jsonl unless MEMORY_FILE_PATH named another";
        let content =
            text::read(path, LONG_FILE_BYTES).map_err(|why| anyhow!("cannot import {shown}. {why} Please {advice}"))?;
        let is_ours = |(_, line)| matches!(type_of(line).as_deref(), Some("entity" | "relation"));
        ensure!(
            lines(&content.text).next().is_none() || lines(&content.text).any(is_ours),
            "no line of {shown} is a JSON object with the type \"entity\" or \"relation\"; {advice}"
        );
        let is_thoughtboxs = |(_, line)| serde_json::from_str::<Typed>(line).is_ok_and(|it| it.valid_from.is_some());
        ensure!(
            !lines(&content.text).take(1).any(is_thoughtboxs),
            "{shown} is Thoughtbox's graph; give its data folder to `witmoot import thoughtbox`"
        );
        Ok(Self { origin: path.file_name().unwrap_or_default().to_string_lossy().into(), content })
    }

    pub(super) fn send(self, sender: &mut Sender) -> Result<()> {
        send(sender, "memory-line", &self.origin, Ok(self.content))
    }
}

pub(super) fn send_thoughtbox(sender: &mut Sender, source: &Source, graphs: &[PathBuf]) -> Result<()> {
    graphs
        .iter()
        .try_for_each(|path| send(sender, "thoughtbox-line", &source.origin(path), text::read(path, LONG_FILE_BYTES)))
}

fn send(sender: &mut Sender, kind: &str, origin: &str, read: Result<Text, String>) -> Result<()> {
    let Some(text) = sender.take_text(read, origin) else { return Ok(()) };
    if text.trim_start().starts_with('[') && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
        let reason = "It is one JSON array. Save it with one object on each line, as it was written.";
        sender.take_text(Err(reason.into()), origin);
        return Ok(());
    }
    let (entities, others): (Vec<_>, Vec<_>) =
        lines(&text).partition(|(_, line)| type_of(line).is_some_and(|it| it == "entity"));
    sender.expect(entities.len() + others.len());
    for (number, text) in entities.into_iter().chain(others) {
        sender.push(&Piece { origin: &format!("{origin}:{number}"), kind, id: None, text })?;
    }
    Ok(())
}

/// The lines that are not blank, with their numbers. The memory server ends its file without a line break, so
/// joining two of them leaves two objects on one line, and may leave a byte-order mark between.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
    text.lines().zip(1..).flat_map(move |(mut rest, number)| {
        std::iter::from_fn(move || {
            rest = rest.trim_matches(is_padding);
            let first = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()?;
            let object = first.ok().map(RawValue::get).filter(|value| value.starts_with('{'));
            let (piece, later) = rest.split_at(object.unwrap_or(rest).len());
            rest = later;
            Some((number, piece))
        })
    })
}

fn type_of(line: &str) -> Option<String> {
    serde_json::from_str::<Typed>(line).ok().map(|typed| typed.r#type)
}
