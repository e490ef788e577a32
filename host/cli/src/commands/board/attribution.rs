//! The commands that record, and tell, who produced a commit.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand, value_parser};
use serde_json::{Value, json};

use super::paths::in_repository;
use super::shown::{self, Format, counted, details, items, say, section, short, text, with};
use super::{Board, sessions};

pub(super) const ACTOR_TYPES: [&str; 2] = ["ai", "human"];

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Attribute each file of a commit to you and your session
    Link {
        #[arg(default_value = "HEAD")]
        rev: String,
        #[command(flatten)]
        producer: Producer,
        /// Also say so in a git note, under refs/notes/blackboard
        #[arg(long)]
        note: bool,
    },
    /// Attribute a commit, or one file of it, to an AI or a person
    Attribute {
        rev: String,
        /// [default: the whole commit]
        #[arg(long, value_name = "PATH")]
        file: Option<String>,
        #[command(flatten)]
        producer: Producer,
    },
    /// Show who has worked on a file
    Who {
        file: String,
        /// Only who last changed this line
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        line: Option<u32>,
        #[command(flatten)]
        format: Format,
    },
    /// Trace a line to its commit, its agent, and what that session did and decided
    Blame {
        file: String,
        #[arg(value_parser = value_parser!(u32).range(1..))]
        line: u32,
        #[command(flatten)]
        format: Format,
    },
    /// Show who produced a commit, who reviewed it, and the decisions behind it
    Explain {
        #[arg(default_value = "HEAD")]
        rev: String,
        #[command(flatten)]
        format: Format,
    },
    /// List the commits of an agent, a program, a provider or a model
    Commits {
        /// Its exact name
        query: String,
        #[command(flatten)]
        format: Format,
    },
    /// List the files that two agents have both changed
    Joint {
        agent: String,
        other_agent: String,
        #[command(flatten)]
        format: Format,
    },
    /// Print a commit's attribution as trailers for a commit message
    Trailers {
        #[arg(default_value = "HEAD")]
        rev: String,
    },
}

#[derive(Args)]
pub(crate) struct Producer {
    /// What produced it
    #[arg(long, default_value = "ai", value_name = "TYPE", value_parser = ACTOR_TYPES, ignore_case = true)]
    actor: String,
    /// Who produced it [default: you]
    #[arg(long)]
    name: Option<String>,
}

pub(super) fn run(board: &Board, command: Command) -> Result<()> {
    let blame = |file: &str, line: u32| board.call("git.blame", json!({ "file": in_repository(file)?, "line": line }));
    match command {
        Command::Link { rev, producer: Producer { actor, name }, note } => {
            let operation = if note { "git.linkWithNote" } else { "git.link" };
            let linked = board.act(operation, json!({ "rev": rev, "actorType": actor, "name": name }))?;
            let files = counted(&items(&linked["files"]).len().into(), "file");
            let state = if linked["added"] == 0 { "was already" } else { "is" };
            say(format!("{} {state} linked to {}, with {files}.", short(&linked["sha"]), text(&linked["actor"])))
        }
        Command::Attribute { rev, file, producer: Producer { actor, name } } => {
            let file = file.as_deref().map(in_repository).transpose()?;
            let request = json!({ "rev": rev, "file": file, "actorType": actor, "name": name });
            say(format!("Recorded {}", describe(&board.act("git.attribute", request)?)))
        }
        Command::Who { file, line: None, format } => {
            format.print(&board.call("git.who", json!({ "file": in_repository(&file)? }))?, describe_authorship)
        }
        Command::Who { file, line: Some(line), format } => {
            let story = blame(&file, line)?;
            let origin = ["sha", "gitAuthor", "attributions"].into_iter().map(|field| (field, story[field].clone()));
            format.print(&origin.collect(), describe_line)
        }
        Command::Blame { file, line, format } => format.print(&blame(&file, line)?, describe_line),
        Command::Explain { rev, format } => {
            format.print(&board.call("git.explain", json!({ "rev": rev }))?, describe_commit)
        }
        Command::Commits { query, format } => {
            let commits = board.all("git.commits", json!({ "query": query }), "commits")?;
            format.list(commits, "No commit is attributed to that name.", describe_produced)
        }
        Command::Joint { agent, other_agent, format } => {
            let files = board.all("git.joint", json!({ "a": agent, "b": other_agent }), "files")?;
            format.list(files, "They have changed no file in common.", text)
        }
        Command::Trailers { rev } => {
            let trailers = board.call("git.trailers", json!({ "rev": rev }))?;
            ensure!(!items(&trailers).is_empty(), "{rev} is attributed to nobody; `witmoot board link` does that");
            items(&trailers).iter().map(text).try_for_each(say)
        }
    }
}

fn describe(attribution: &Value) -> String {
    format!(
        "{}{}: {} {}{}{}",
        short(&attribution["commit"]),
        with(" ", &attribution["file"]),
        text(&attribution["actorType"]),
        text(&attribution["actor"]),
        with(" on ", &attribution["model"]),
        with(" in ", &attribution["cli"]),
    )
}

pub(super) fn describe_produced(row: &Value) -> String {
    format!("{} {} {}{}", short(&row["commit"]), text(&row["at"]), text(&row["actor"]), with(" in ", &row["cli"]))
}

fn describe_authorship(who: &Value) -> Vec<String> {
    let change = |row: &Value| {
        format!("{} at {}{}", text(&row["agent"]), text(&row["at"]), with(", session ", &row["sessionId"]))
    };
    let lines = [
        section("Git authors", &who["gitAuthors"], text),
        section("Attributions", &who["attributions"], describe),
        section("Recorded changes", &who["sessions"], change),
    ]
    .concat();
    if lines.is_empty() { vec!["Neither git nor the board knows that file.".to_owned()] } else { lines }
}

fn describe_line(story: &Value) -> Vec<String> {
    let handoff = |handoff: &Value| format!("to {}: {}", text(&handoff["toAgent"]), text(&handoff["summary"]));
    let session = Some(&story["session"]).filter(|session| !session.is_null());
    [
        vec![format!("Last changed in {}, whose git author is {}.", short(&story["sha"]), text(&story["gitAuthor"]))],
        section("Produced by", &story["attributions"], describe),
        session.map(|session| format!("Session {}", sessions::describe(session))).into_iter().collect(),
        section("Its events", &story["sessionTimeline"], shown::event),
        section("Its decisions", &story["decisions"], describe_decision),
        section("Its handoffs", &story["handoffs"], handoff),
    ]
    .concat()
}

fn describe_commit(explained: &Value) -> Vec<String> {
    let review = |review: &Value| {
        let [kind, name, outcome] = ["reviewerType", "reviewer", "outcome"].map(|field| text(&review[field]));
        format!("{kind} {name}: {outcome}{}{}", with(", signed by ", &review["publicKey"]), with("; ", &review["note"]))
    };
    let or_else = |lines: Vec<String>, instead: &str| if lines.is_empty() { vec![instead.to_owned()] } else { lines };
    let commit = &explained["commit"];
    [
        vec![format!("{} {}", text(&commit["sha"]), text(&commit["subject"]))],
        details(commit, &[("author", "author"), ("e-mail", "authorEmail"), ("date", "date")]),
        details(explained, &[("git note", "note")]),
        or_else(section("Produced by", &explained["attributions"], describe), "It is attributed to nobody."),
        or_else(section("Reviews", &explained["reviews"], review), "It has no review."),
        section("Decisions", &explained["decisions"], describe_decision),
    ]
    .concat()
}

fn describe_decision(decision: &Value) -> String {
    format!("{}{}", text(&decision["title"]), with(": ", &decision["rationale"]))
}
