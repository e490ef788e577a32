//! `session`.

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::shown::{self, Format, details, items, say, section, text, with};
use super::{Board, overview};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Start a session, which your later writes and commits are attributed to
    Start {
        /// What it is for
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Stop a session, which signs the timeline
    Stop {
        /// [default: your current session]
        id: Option<String>,
        /// Stop a session that someone else started, without a signature
        #[arg(long, requires = "id")]
        force: bool,
    },
    /// Tell the board that your session is still live
    Heartbeat,
    /// List the latest sessions, newest first
    List {
        /// How many, up to 1000
        #[arg(long, default_value_t = 30, value_name = "N")]
        limit: u32,
        #[command(flatten)]
        format: Format,
    },
    /// Show a session and its events
    Show {
        id: String,
        #[command(flatten)]
        format: Format,
    },
}

pub(super) fn run(board: &Board, command: Command) -> Result<()> {
    match command {
        Command::Start { label, format } => {
            let mut request = place();
            request["label"] = label.into();
            // The id ends the first line, for a script to take.
            format.print(&board.act("session.start", request)?, |session| {
                let mut lines = vec![format!("Session started: {}", text(&session["id"]))];
                lines.extend(details(session, &[("agent", "agentName"), ("branch", "gitBranch")]));
                lines
            })
        }
        Command::Stop { id, force } => {
            let session = board.act("session.stop", json!({ "id": id, "force": force }))?;
            say(format!("Session stopped: {}", text(&session["id"])))
        }
        Command::Heartbeat => say(format!("Session live: {}", text(&board.act("session.heartbeat", json!({}))?["id"]))),
        Command::List { limit, format } => {
            let page = board.call("session.list", json!({ "limit": limit }))?;
            format.list(items(&page["sessions"]).to_vec(), "There are no sessions.", describe)
        }
        Command::Show { id, format } => {
            let session = board.call("session.get", json!({ "id": id }))?;
            let timeline = overview::latest_events(board, session["id"].as_str(), usize::MAX)?;
            format.print(&json!({ "session": session, "timeline": timeline }), describe_whole)
        }
    }
}

/// Where this process runs, as `session.start` takes it.
pub(super) fn place() -> Value {
    let uname = std::process::Command::new("uname").arg("-n").output().ok().filter(|ran| ran.status.success());
    json!({
        "machine": uname.map(|ran| String::from_utf8_lossy(&ran.stdout).trim().to_owned()),
        "workingDirectory": std::env::current_dir().ok().map(|here| here.to_string_lossy().into_owned()),
    })
}

pub(super) fn describe(session: &Value) -> String {
    format!(
        "{} {}{}, started {}{}{}",
        text(&session["id"]),
        text(&session["agentName"]),
        with(" on ", &session["gitBranch"]),
        text(&session["startedAt"]),
        if session["finishedAt"].is_null() { ", open".to_owned() } else { with(", stopped ", &session["finishedAt"]) },
        with(": ", &session["label"]),
    )
}

fn describe_whole(shown: &Value) -> Vec<String> {
    let fields = [
        ("program", "cli"),
        ("provider", "provider"),
        ("model", "model"),
        ("machine", "machine"),
        ("folder", "workingDirectory"),
        ("repository", "repository"),
        ("last heartbeat", "lastHeartbeat"),
    ];
    let session = &shown["session"];
    [vec![describe(session)], details(session, &fields), section("Events", &shown["timeline"], shown::event)].concat()
}
