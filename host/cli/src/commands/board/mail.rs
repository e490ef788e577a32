//! The commands for messages and handoffs.

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::Board;
use super::paths::all_in_repository;
use super::shown::{Format, counted, details, items, say, section, text, with};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Leave a message for an agent
    Message {
        /// An agent's name, or all
        agent: String,
        body: String,
    },
    /// Show your unread messages and the handoffs that wait for you, newest first
    Inbox {
        /// Also those that you have read or accepted
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Mark messages as read, so that they leave your inbox
    MarkRead {
        /// As `inbox` shows them [default: every message in it]
        ids: Vec<String>,
    },
    /// Hand work over to another agent
    Handoff {
        agent: String,
        /// Where the work stands
        summary: String,
        /// What else the agent should know
        #[arg(long, value_name = "TEXT")]
        context: Option<String>,
        /// The files that it concerns
        #[arg(long, num_args = 1.., value_name = "PATH")]
        file: Vec<String>,
        /// What is still open
        #[arg(long, num_args = 1.., value_name = "TEXT")]
        question: Vec<String>,
        /// The task, by key or number
        #[arg(long)]
        task: Option<String>,
    },
    /// List the handoffs that were left for you, newest first
    Handoffs(Format),
    /// Accept a handoff, so that it leaves your inbox
    Accept {
        /// As `inbox` shows it
        id: String,
    },
}

pub(super) fn run(board: &Board, command: Command) -> Result<()> {
    let handoffs = |pending_only: bool| {
        board.all("handoff.list", board.as_agent(json!({ "pendingOnly": pending_only })), "handoffs")
    };
    match command {
        Command::Message { agent, body } => {
            let message = board.act("message.send", json!({ "to": agent, "body": body }))?;
            say(format!("#{} message to {}", message["seq"], recipient(&message)))
        }
        Command::Inbox { all, format } => {
            let messages = board.all("message.inbox", board.as_agent(json!({ "includeRead": all })), "messages")?;
            format.print(&json!({ "messages": messages, "handoffs": handoffs(!all)? }), describe_inbox)
        }
        Command::MarkRead { ids } => {
            let (ids, mut total) = ((!ids.is_empty()).then_some(ids), 0);
            loop {
                let marked = board.act("message.markRead", json!({ "ids": ids }))?;
                total += marked["messages"].as_u64().unwrap_or_default();
                if marked["more"] != true {
                    return say(format!("Marked {} as read.", counted(&total.into(), "message")));
                }
            }
        }
        Command::Handoff { agent, summary, context, file, question, task } => {
            let handoff = json!({
                "to": agent, "summary": summary, "context": context, "task": task,
                "relatedFiles": all_in_repository(&file)?, "openQuestions": question,
            });
            let handoff = board.act("handoff.send", handoff)?;
            say(format!("#{} handoff to {} [{}]", handoff["seq"], text(&handoff["toAgent"]), text(&handoff["id"])))
        }
        Command::Handoffs(format) => format.list(handoffs(false)?, "Nothing was handed to you.", describe_handoff),
        Command::Accept { id } => {
            let handoff = board.act("handoff.accept", json!({ "id": id }))?;
            say(format!("Accepted from {}: {}", text(&handoff["fromAgent"]), text(&handoff["summary"])))
        }
    }
}

fn describe_inbox(inbox: &Value) -> Vec<String> {
    let handoff = |handoff: &Value| describe_handoff(handoff).replace('\n', "\n  ");
    let lines =
        [section("Messages", &inbox["messages"], describe_message), section("Handoffs", &inbox["handoffs"], handoff)]
            .concat();
    if lines.is_empty() { vec!["Your inbox is empty.".to_owned()] } else { lines }
}

pub(super) fn describe_message(message: &Value) -> String {
    let (from, body, id) = (text(&message["fromAgent"]), text(&message["body"]), text(&message["id"]));
    format!("{from} to {}: {body} [{id}{}]", recipient(message), with(", read ", &message["readAt"]))
}

fn recipient(message: &Value) -> String {
    if message["toAgent"].is_null() { "all".to_owned() } else { text(&message["toAgent"]) }
}

fn describe_handoff(handoff: &Value) -> String {
    let (from, summary, id) = (text(&handoff["fromAgent"]), text(&handoff["summary"]), text(&handoff["id"]));
    let mut lines = vec![format!("{from}: {summary} [{id}{}]", with(", accepted ", &handoff["acceptedAt"]))];
    lines.extend(details(handoff, &[("task", "taskKey"), ("context", "context"), ("files", "relatedFiles")]));
    lines.extend(items(&handoff["openQuestions"]).iter().map(|question| with("  open: ", question)));
    lines.join("\n")
}
