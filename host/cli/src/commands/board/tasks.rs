//! The commands for tasks.

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::{Value, json};

use super::shown::{Format, details, items, say, section, text, warn, with};
use super::{Board, records};

const STATUSES: [&str; 5] = ["open", "claimed", "in-progress", "blocked", "done"];

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Claim a task, adding it if it is new; you are warned if another agent holds it
    Claim {
        key: String,
        /// What the task is
        #[arg(long)]
        title: Option<String>,
    },
    /// Give up your claim on a task
    Release {
        /// The task's key or number
        task: String,
        /// Drop every agent's claim
        #[arg(long)]
        force: bool,
    },
    /// Mark a task as done
    Done {
        /// The task's key or number
        task: String,
    },
    /// Add, show or move a task
    #[command(subcommand)]
    Task(TaskCommand),
    /// List the tasks
    Tasks {
        /// Only those with this status
        #[arg(long, value_parser = STATUSES, ignore_case = true)]
        status: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Assign a task to an agent, and leave a message in its inbox
    Assign {
        /// The task's key or number
        task: String,
        agent: String,
    },
    /// Say how far a task has come; at 100 it is done
    Progress {
        /// The task's key or number
        task: String,
        #[arg(allow_negative_numbers = true)]
        percent: f64,
    },
}

#[derive(Subcommand)]
pub(crate) enum TaskCommand {
    /// Add a task, or change the given fields of the one with this key
    Add {
        key: String,
        /// What the task is
        #[arg(long)]
        title: Option<String>,
        /// A longer description
        #[arg(long, value_name = "TEXT")]
        desc: Option<String>,
        /// The part of the work that it belongs to; to choose a store, put --project before `task`
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        /// What it will touch
        #[arg(long, value_name = "TEXT")]
        impact: Option<String>,
        /// How risky it is
        #[arg(long, value_name = "LEVEL", value_parser = records::LEVELS, ignore_case = true)]
        risk: Option<String>,
    },
    /// Show a task with its agents, files and risks
    Show {
        /// The task's key or number
        task: String,
        #[command(flatten)]
        format: Format,
    },
    /// Move a task to another column
    Status {
        /// The task's key or number
        task: String,
        #[arg(value_parser = STATUSES, ignore_case = true)]
        status: String,
    },
}

pub(super) fn run(board: &Board, command: Command) -> Result<()> {
    let task = match command {
        Command::Claim { key, title } => {
            let mut claimed = board.act("task.claim", json!({ "key": key, "title": title }))?;
            warn(&claimed["warning"]);
            claimed["task"].take()
        }
        Command::Release { task, force } => board.act("task.release", json!({ "ref": task, "force": force }))?,
        Command::Done { task } => board.act("task.complete", json!({ "ref": task }))?,
        Command::Assign { task, agent } => board.act("task.assign", json!({ "ref": task, "to": agent }))?,
        Command::Progress { task, percent } => {
            ensure!(percent.is_finite(), "give the progress as a number from 0 to 100");
            board.act("task.progress", json!({ "ref": task, "percent": percent }))?
        }
        Command::Task(TaskCommand::Add { key, title, desc, project, impact, risk }) => {
            let fields = json!({
                "key": key, "title": title, "description": desc,
                "project": project, "impact": impact, "riskLevel": risk,
            });
            board.act("task.define", fields)?
        }
        Command::Task(TaskCommand::Status { task, status }) => {
            board.act("task.setStatus", json!({ "ref": task, "status": status }))?
        }
        Command::Task(TaskCommand::Show { task, format }) => {
            return format.print(&board.call("task.get", json!({ "ref": task }))?, describe_card);
        }
        Command::Tasks { status, format } => {
            let cards = board.all("task.list", json!({ "status": status }), "cards")?;
            return format.list(cards, "There are no tasks.", |card| describe(&card["task"]));
        }
    };
    say(describe(&task))
}

pub(super) fn describe(task: &Value) -> String {
    let agents = |list: &Value| items(list).iter().map(|item| item["agent"].clone()).collect::<Value>();
    format!(
        "#{} {} [{}, {}%]{}{}{}",
        task["number"],
        text(&task["key"]),
        text(&task["status"]),
        task["progress"],
        with(" ", &task["title"]),
        with("; claimed by ", &agents(&task["claims"])),
        with("; assigned to ", &agents(&task["assignments"])),
    )
}

fn describe_card(card: &Value) -> Vec<String> {
    let fields = [("description", "description"), ("project", "project"), ("impact", "impact"), ("risk", "riskLevel")];
    [
        vec![describe(&card["task"])],
        details(&card["task"], &fields),
        details(card, &[("at work now", "activeAgents")]),
        section("Changed files", &card["impactFiles"], text),
        section("Open risks", &card["risks"], records::describe_risk),
    ]
    .concat()
}
