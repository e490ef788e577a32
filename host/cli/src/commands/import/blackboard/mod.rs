//! `import blackboard`. What needs all of the old board in view is done here, and the plugin takes it row by row.

mod audit;
mod chain;
mod database;
mod place;
mod redactions;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::Value;

use self::audit::Audit;
use self::database::{Database, text};
pub(crate) use self::place::unimported;
use self::redactions::Redactions;
use super::report::{Part, Remark, Report};
use super::sender::{Piece, Sender};
use crate::commands::board::ignore;
use crate::site::Site;

/// The tables whose rows go as they are, but for redactions.
const PLAIN_TABLES: [&str; 9] =
    ["agents", "sessions", "signatures", "messages", "handoffs", "decisions", "evidence", "files_changed", "risks"];
const OTHER_TABLES: [&str; 8] =
    ["timeline", "tasks", "task_assignees", "attributions", "reviews", "redactions", "meta", "current_sessions"];

pub(super) fn run(site: &Site, dir: Option<PathBuf>, board: Option<&Path>, as_json: bool) -> Result<ExitCode> {
    let site = &site.for_board(board);
    let dir = place::find(dir.or_else(|| site.board_dir.clone()))?;
    let database = Database::copy_of(&dir)?;
    let is_anchored = chain::verify(&database)?;
    let redactions = Redactions::read(&database)?;
    let audit = Audit::of(&database)?;

    let project = site.project()?;
    let report = Report::new(&dir, &project, left_out(&dir, &database)?);
    site.board_store().map(ignore::keep_out_of_git).transpose()?;
    super::deliver(site, report, as_json, |sender| {
        sender.part(Part::Board, |sender| {
            if !is_anchored {
                sender.repair("meta", "It records no head, so only an anchor can show that no events were cut off.");
            }
            send(sender, &database, &redactions, audit)
        })?;
        sender.check_refusals()?;
        place::note_imported(site, &project, &dir, &database.stamp)
    })
}

fn send(sender: &mut Sender, database: &Database, redactions: &Redactions, audit: Audit) -> Result<()> {
    let push = |sender: &mut Sender, table: &str, mut row: Value| {
        redactions.apply(table, &mut row);
        sender.push(&Piece { origin: &origin(table, &row), kind: table, id: None, text: &row.to_string() })
    };
    for table in PLAIN_TABLES.into_iter().chain(["timeline", "tasks"]) {
        sender.expect(database.count(table)?);
    }
    sender.expect(audit.attributions.len() + audit.reviews.len());

    database.each("timeline", |event| {
        ensure!(push(sender, "timeline", event)?, "an event is too large, and those after it cannot go without it");
        Ok(())
    })?;
    // The gate's records come as early as they can, with approvals last: a part of them must not open it.
    audit.skipped.into_iter().for_each(|remark| sender.skip(&remark.origin, remark.reason));
    audit.repaired.into_iter().for_each(|remark| sender.repair(&remark.origin, remark.reason));
    for (table, rows) in [("attributions", audit.attributions), ("reviews", audit.reviews)] {
        rows.into_iter().try_for_each(|row| push(sender, table, row).map(drop))?;
    }
    for table in PLAIN_TABLES {
        database.each(table, |row| push(sender, table, row).map(drop))?;
    }

    let mut assignees = HashMap::<String, Vec<Value>>::new();
    for row in database.all("task_assignees")? {
        assignees.entry(text(&row, "taskKey").into()).or_default().push(row);
    }
    // A task from before there were numbers must not take that of a later one.
    let mut tasks = database.all("tasks")?;
    tasks.sort_by_key(|task| task["number"].is_null());
    for mut task in tasks {
        task["assignees"] = assignees.remove(text(&task, "key")).unwrap_or_default().into();
        push(sender, "tasks", task)?;
    }
    assignees.keys().for_each(|key| sender.skip(&format!("task_assignees {key}"), "There is no such task."));
    Ok(())
}

fn origin(table: &str, row: &Value) -> String {
    if table == "timeline" { format!("timeline #{}", row["seq"]) } else { format!("{table} {}", text(row, "id")) }
}

fn left_out(dir: &Path, database: &Database) -> Result<Vec<Remark>> {
    let mut left = Vec::new();
    let mut leave = |origin: &str, reason: &str| left.push(Remark { origin: origin.into(), reason: reason.into() });
    if dir.join("keys").exists() {
        leave("keys/", "Private keys are never copied. Delete them once you have stopped using Blackboard.");
    }
    if database.count("current_sessions")? > 0 {
        leave("current_sessions", "Nobody can write in an imported session. Start a new one.");
    }
    for table in &database.tables {
        if !PLAIN_TABLES.iter().chain(&OTHER_TABLES).any(|known| known == table) {
            leave(table, "Witmoot does not know this table.");
        }
    }
    Ok(left)
}
