//! `timeline`.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::Args;
use witmoot_runtime::Project;
use witmoot_store::{Recorded, Snapshot, Store};

use crate::site::Site;
use crate::terminal;

const DEFAULT_LINES: u64 = 50;
const PAGE: u64 = 1_000;
const SUMMARY_CHARS: usize = 100;

#[derive(Args)]
pub(crate) struct View {
    /// Print a JSON array of whole entries
    #[arg(long)]
    json: bool,
    /// Show only entries after this one
    #[arg(long, value_name = "SEQ", value_parser = entry_number)]
    after: Option<u64>,
    /// Show this many: the last ones, or the first ones with --after [default: 50, and all with --json]
    #[arg(long, short = 'n')]
    limit: Option<u64>,
}

pub(super) fn show(project: &Project, site: &Site, view: &View) -> Result<()> {
    let store = site.home.existing_store(project)?;
    let Some(mut snapshot) = store.as_ref().map(Store::snapshot).transpose()? else {
        let nothing = format!("The project {} has no entries yet.", project.name);
        return Ok(terminal::say(if view.json { "[]" } else { &nothing })?);
    };
    let (total, limit) = (snapshot.last_seq()?, view.limit.unwrap_or(if view.json { u64::MAX } else { DEFAULT_LINES }));
    let after = view.after.unwrap_or(total.saturating_sub(limit));

    if view.json {
        let (mut out, mut separator) = (BufWriter::new(io::stdout().lock()), "");
        write!(out, "[")?;
        each_page(&mut snapshot, after, limit, |page| {
            for entry in page {
                write!(out, "{}\n{}", std::mem::replace(&mut separator, ","), serde_json::to_string(entry)?)?;
            }
            Ok(())
        })?;
        return Ok(writeln!(out, "\n]").and_then(|()| out.flush())?);
    }
    let shown = each_page(&mut snapshot, after, limit, |page| {
        Ok(terminal::say_table(&page.iter().map(row).collect::<Vec<_>>())?)
    })?;
    if shown < total || total == 0 {
        terminal::note(&format!("{shown} of {total} entries; --limit and --after show others"));
    }
    Ok(())
}

/// Returns how many entries there were. A page at a time keeps memory flat on any ledger.
fn each_page(
    snapshot: &mut Snapshot,
    mut after: u64,
    limit: u64,
    mut show: impl FnMut(&[Recorded]) -> Result<()>,
) -> Result<u64> {
    let mut shown = 0;
    loop {
        let page = snapshot.entries_after(after, (limit - shown).min(PAGE) as u32)?;
        let Some(last) = page.last() else { return Ok(shown) };
        (after, shown) = (last.entry.seq, shown + page.len() as u64);
        show(&page)?;
    }
}

fn row(Recorded { entry, summary, .. }: &Recorded) -> Vec<String> {
    let operations: Vec<&str> = entry.operations.iter().map(|step| &*step.name).collect();
    let summary = match summary.as_deref() {
        None => "[redacted]".into(),
        Some("") => terminal::count(entry.changes.len() as u64, "record", "records"),
        Some(text) => {
            text.char_indices().nth(SUMMARY_CHARS).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
        }
    };
    let time = entry.time.split('.').next().unwrap_or_default();
    vec![entry.seq.to_string(), format!("{time}Z"), entry.caller.identity.clone(), operations.join(", "), summary]
}

pub(super) fn entry_number(text: &str) -> Result<u64, &'static str> {
    text.trim().trim_start_matches('#').parse().map_err(|_| "give an entry's number, as `witmoot timeline` shows it")
}
