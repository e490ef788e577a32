//! Tells someone who comes from Thoughtbox, and whose configuration still names its data, how to bring that along.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use witmoot_runtime::Project;

use super::layout;
use crate::site::{Site, path_variable, variable};
use crate::terminal;

const DATA_DIR_VARIABLE: &str = "THOUGHTBOX_DATA_DIR";
/// Beside a store: the folders that were imported into it, one to a line.
const IMPORTED_NOTE: &str = "imported.txt";
/// A server is starting, so only so many names in a folder are looked at.
const GLANCED_ENTRIES: usize = 50;

/// Writes to standard error, if there is anything to say. It imports nothing, and never fails.
pub(crate) fn offer(site: &Site) {
    let Some(dir) = named_dir().and_then(|dir| dir.canonicalize().ok()) else { return };
    let Ok(project) = site.project() else { return };
    if was_imported(&project, &dir) || !has_data(&dir) {
        return;
    }
    // The client's settings are not those of the shell that the command will be pasted into.
    let setting = |name, path| variable(name).map(|_| format!("{name}={} ", quote(path)));
    let home = setting("WITMOOT_HOME", site.home.path()).unwrap_or_default();
    let store = setting("WITMOOT_DIR", &project.dir);
    let flag = if store.is_some() { String::new() } else { format!(" --project={}", project.name) };
    terminal::note(&format!(
        "{DATA_DIR_VARIABLE} names Thoughtbox data that is not in the project {}. To import it, run:\n  \
         {home}{}witmoot import thoughtbox {}{flag}",
        project.name,
        store.unwrap_or_default(),
        quote(&dir),
    ));
}

/// The folder that the variable names. No shell reads a client's configuration, so `~` is expanded here.
pub(super) fn named_dir() -> Option<PathBuf> {
    path_variable(DATA_DIR_VARIABLE)
}

pub(super) fn note_imported(site: &Site, project: &Project, dir: &Path) -> Result<()> {
    if was_imported(project, dir) {
        return Ok(());
    } else if !project.dir.is_dir() {
        site.home.open_store(project)?;
        // A store in a database has no folder, and the note is only this host's.
        witmoot_store::create_private_dir(&project.dir)?;
    }
    let note = project.dir.join(IMPORTED_NOTE);
    let opened = OpenOptions::new().append(true).create(true).open(&note);
    if let Err(error) = opened.and_then(|mut file| file.write_all(format!("{}\n", line(dir)).as_bytes())) {
        tracing::warn!("cannot write {}: {error}", note.display());
    }
    Ok(())
}

pub(super) fn was_imported(project: &Project, dir: &Path) -> bool {
    fs::read_to_string(project.dir.join(IMPORTED_NOTE)).is_ok_and(|note| note.lines().any(|it| it == line(dir)))
}

fn line(dir: &Path) -> String {
    dir.to_string_lossy().replace(char::is_control, " ")
}

fn has_data(dir: &Path) -> bool {
    let names = |dir: &Path| {
        let entries = fs::read_dir(dir).into_iter().flatten().take(GLANCED_ENTRIES).flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect::<Vec<_>>()
    };
    let is_project = |dir: &Path| !names(&dir.join("sessions")).is_empty() || dir.join("memory/graph.jsonl").is_file();
    dir.join("hub/agents.json").is_file()
        || is_project(dir)
        || names(&dir.join("projects")).iter().any(|name| is_project(&dir.join("projects").join(name)))
        || names(&dir.join("notebooks")).iter().any(|name| name.ends_with(".src.md"))
        || names(dir).iter().any(|name| layout::is_partition(name))
}

pub(super) fn quote(path: &Path) -> String {
    witmoot_runtime::sandbox::quote(&path.to_string_lossy())
}
