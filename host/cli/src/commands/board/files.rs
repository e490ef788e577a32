//! The commands for changed files, and for claims on files.

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::Board;
use super::paths::{glob_in_repository, in_repository};
use super::shown::{Format, items, say, text, warn, with};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Record that you changed a file; you are warned if another agent is at work on it
    File {
        path: String,
        /// What happened to it
        #[arg(long, default_value = "modified", value_parser = ["added", "modified", "deleted"], ignore_case = true)]
        change: String,
        /// The task that it was for, by key or number
        #[arg(long)]
        task: Option<String>,
    },
    /// Claim the files that match a glob, for a while; it locks nothing, but other agents are warned
    ClaimFiles {
        /// Such as 'src/auth/**'
        glob: String,
        /// How long the claim lasts [default: 3600]
        #[arg(long, value_name = "SECONDS")]
        ttl: Option<u32>,
        /// Why you want them
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        /// The task that they are for, by key or number
        #[arg(long)]
        task: Option<String>,
    },
    /// Extend your claims on files
    RenewFiles {
        /// [default: all of yours]
        glob: Option<String>,
        /// How long from now [default: as long as the last time]
        #[arg(long, value_name = "SECONDS")]
        ttl: Option<u32>,
    },
    /// Give up your claims on files
    ReleaseFiles {
        /// [default: all of yours]
        glob: Option<String>,
        /// Drop every agent's claim on this glob
        #[arg(long, requires = "glob")]
        force: bool,
    },
    /// List the claims on files that have not expired
    FileClaims {
        /// Only those that cover this file
        path: Option<String>,
        #[command(flatten)]
        format: Format,
    },
}

pub(super) fn run(board: &Board, command: Command) -> Result<()> {
    let converted = |glob: Option<String>| glob.as_deref().map(glob_in_repository).transpose();
    match command {
        Command::File { path, change, task } => {
            let change = json!({ "path": in_repository(&path)?, "change": change, "task": task });
            let recorded = board.act("file.changed", change)?;
            items(&recorded["warnings"]).iter().for_each(warn);
            say(format!("Recorded {} as {}.", text(&recorded["file"]["path"]), text(&recorded["file"]["change"])))
        }
        Command::ClaimFiles { glob, ttl, reason, task } => {
            let claim =
                json!({ "glob": glob_in_repository(&glob)?, "ttlSeconds": ttl, "reason": reason, "task": task });
            let claimed = board.act("file.claim", claim)?;
            warn(&claimed["warning"]);
            say(describe_claim(&claimed["claim"]))
        }
        Command::RenewFiles { glob, ttl } => {
            let renewed = board.act("file.renew", json!({ "glob": converted(glob)?, "ttlSeconds": ttl }))?;
            say_claims(&renewed, describe_claim)
        }
        Command::ReleaseFiles { glob, force } => {
            let released = board.act("file.release", json!({ "glob": converted(glob)?, "force": force }))?;
            say_claims(&released, |claim| format!("Released {}", text(&claim["glob"])))
        }
        Command::FileClaims { path, format } => {
            let path = path.as_deref().map(in_repository).transpose()?;
            let claims = board.all("file.claims", json!({ "path": path }), "claims")?;
            format.list(claims, "No files are claimed.", describe_claim)
        }
    }
}

fn say_claims(claims: &Value, line: impl Fn(&Value) -> String) -> Result<()> {
    Format { json: false }.list(items(claims).to_vec(), "You have no claims on files.", line)
}

pub(super) fn describe_claim(claim: &Value) -> String {
    format!(
        "{} is claimed by {} until {}{}{}",
        text(&claim["glob"]),
        text(&claim["agent"]),
        text(&claim["expiresAt"]),
        with(", for task ", &claim["taskKey"]),
        with(": ", &claim["reason"]),
    )
}
