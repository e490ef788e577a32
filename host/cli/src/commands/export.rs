//! `witmoot export`.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use witmoot_runtime::Project;
use witmoot_store::{Exported, Store};

use crate::terminal::{count, note, say};

pub(crate) fn write(project: &Project, store: &Store, file: &Path) -> Result<()> {
    let failed = || format!("{} was not exported", project.name);
    if file == Path::new("-") {
        // Agents' text goes out byte for byte, and could steer a terminal.
        ensure!(!io::stdout().is_terminal(), "an export is not for a terminal; name a file, or pipe it to a program");
        let exported = store.export(&project.name, io::stdout().lock()).with_context(failed)?;
        note(&describe(project, &exported, "standard output"));
        return Ok(());
    }
    let exported = store.export_to_file(&project.name, file).with_context(failed)?;
    Ok(say(&describe(project, &exported, &file.to_string_lossy()))?)
}

fn describe(project: &Project, Exported { head, versions, key }: &Exported, place: &str) -> String {
    let (entries, versions) =
        (count(head.seq, "entry", "entries"), count(*versions, "record version", "record versions"));
    let (name, seq, hash) = (&project.name, head.seq, &head.hash);
    format!("Exported {entries} and {versions} of {name} to {place}\nKey:    {key}\nAnchor: {seq}:{hash}")
}
