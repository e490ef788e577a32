//! `status`, `note`, `timeline` and `watch`.

use std::time::Duration;

use anyhow::Result;
use clap::{Subcommand, value_parser};
use serde_json::{Value, json};

use super::client::PAGE_SIZE;
use super::shown::{self, Format, items, say, section, text, with};
use super::{Board, audit, files, mail, records, tasks};
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show who is here, the open work and risks, your unread messages and the latest events
    Status(Format),
    /// Leave a note for every agent to read
    Note { text: String },
    /// List the latest events, oldest first; with --session, only that session's
    Timeline {
        /// How many
        #[arg(long, default_value_t = 30, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        limit: u32,
        #[command(flatten)]
        format: Format,
    },
    /// Print events as they happen
    Watch {
        /// Only the messages, handoffs and conflicts that others address to this agent
        #[arg(long = "for", value_name = "AGENT")]
        for_agent: Option<String>,
        /// How often to look again while nothing happens, in milliseconds
        #[arg(long, default_value_t = 1000, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
        interval: u32,
        /// Print the events so far, from the first, and end
        #[arg(long)]
        once: bool,
        /// Print each event as one line of JSON
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn run(board: &Board, session: Option<&str>, command: Command) -> Result<()> {
    match command {
        Command::Status(format) => format.print(&board.act("status", json!({}))?, describe_status),
        Command::Note { text: note } => {
            let event = board.act("note", json!({ "text": note }))?;
            say(format!("#{} note by {}", event["seq"], text(&event["actor"])))
        }
        Command::Timeline { limit, format } => {
            format.list(latest_events(board, session, limit as usize)?, "Nothing has happened yet.", shown::event)
        }
        Command::Watch { for_agent, interval, once, json } => {
            let print = |news: &Value| {
                let line = |event: &Value| if json { event.to_string() } else { shown::event(event) };
                items(&news["events"]).iter().map(line).try_for_each(say)
            };
            if once { catch_up(board, for_agent, print) } else { follow(board, for_agent, interval, print) }
        }
    }
}

/// Oldest first.
pub(super) fn latest_events(board: &Board, session: Option<&str>, most: usize) -> Result<Vec<Value>> {
    let (mut newest_first, mut after) = (Vec::new(), Value::Null);
    loop {
        let limit = PAGE_SIZE.min(most - newest_first.len());
        let mut page = board.call("timeline", json!({ "session": session, "limit": limit, "after": after }))?;
        newest_first.extend(items(&page["events"]).iter().rev().cloned());
        after = page["next"].take();
        if after.is_null() || newest_first.len() >= most {
            newest_first.reverse();
            return Ok(newest_first);
        }
    }
}

fn catch_up(board: &Board, for_agent: Option<String>, print: impl Fn(&Value) -> Result<()>) -> Result<()> {
    let mut cursor = json!(0);
    loop {
        let mut news = board.call("since", json!({ "afterSeq": cursor, "forAgent": for_agent }))?;
        print(&news)?;
        cursor = news["cursor"].take();
        if cursor.as_u64() >= news["headSeq"].as_u64() {
            return Ok(());
        }
    }
}

fn follow(board: &Board, for_agent: Option<String>, interval: u32, print: impl Fn(&Value) -> Result<()>) -> Result<()> {
    let mut cursor = json!(0);
    if board.exists()? {
        cursor = board.call("watch", json!({ "forAgent": for_agent, "timeoutMs": 0 }))?["headSeq"].take();
    }
    terminal::note(&format!("Watching for events after #{cursor}. Ctrl-C stops."));
    while !board.exists()? {
        std::thread::sleep(Duration::from_millis(interval.into()));
    }
    loop {
        let mut news =
            board.call("watch", json!({ "afterSeq": cursor, "forAgent": for_agent, "timeoutMs": interval }))?;
        print(&news)?;
        cursor = news["cursor"].take();
    }
}

fn describe_status(status: &Value) -> Vec<String> {
    let agent = |agent: &Value| {
        let (name, seen) = (text(&agent["name"]), text(&agent["lastSeen"]));
        format!("{name}{}{}, last seen {seen}", with(" in ", &agent["cli"]), with(" on ", &agent["model"]))
    };
    let mut lines = [
        section("Agents", &status["agents"], agent),
        section("Open tasks", &status["openTasks"], tasks::describe),
        section("Claimed files", &status["fileClaims"], files::describe_claim),
        section("Unread messages", &status["unreadMessages"], mail::describe_message),
        section("Open risks", &status["openRisks"], records::describe_risk),
        section("Latest events", &status["recentTimeline"], shown::event),
    ]
    .concat();
    if lines.is_empty() {
        return vec!["The board is empty. `witmoot board note TEXT` makes the first entry.".to_owned()];
    } else if !items(&status["truncated"]).is_empty() {
        lines.push("Some lists go on: see `tasks`, `file-claims`, `inbox` and `risks`.".to_owned());
    }
    let chain = &status["chain"];
    lines.extend(audit::describe_chain(chain));
    lines.push(format!(
        "It was checked from the last verified checkpoint (ledger entry {}); `witmoot board verify` checks all of it.",
        chain["checkedFrom"]
    ));
    lines
}
