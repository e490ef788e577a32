//! The commands for decisions, evidence and risks.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::Board;
use super::paths::in_repository;
use super::shown::{self, Format, counted, say, text, with};
use crate::terminal;

pub(super) const LEVELS: [&str; 3] = ["low", "medium", "high"];

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Record a decision
    Decision {
        title: String,
        /// The reason for it
        #[arg(long, value_name = "TEXT")]
        why: Option<String>,
        /// A path, a URL or a log that supports it
        #[arg(long, value_name = "REF")]
        evidence: Option<String>,
        /// The commits that it concerns
        #[arg(long, num_args = 1.., value_name = "REV")]
        commit: Vec<String>,
        /// The tasks that it concerns, by key or number
        #[arg(long, num_args = 1..)]
        task: Vec<String>,
    },
    /// Attach evidence; a file is hashed, so that a later change shows
    Evidence {
        /// A path or a URL
        #[arg(value_name = "REF")]
        reference: String,
        /// What it shows
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
        /// What it supports, such as task:parser
        #[arg(long = "for", value_name = "TARGET")]
        target: Option<String>,
    },
    /// Hash the evidence files again, and fail if one has changed or is missing
    EvidenceVerify(Format),
    /// Flag a risk
    Risk {
        title: String,
        /// How serious it is
        #[arg(long, default_value = "medium", value_name = "LEVEL", value_parser = LEVELS, ignore_case = true)]
        severity: String,
        /// The task that it threatens, by key or number
        #[arg(long)]
        task: Option<String>,
    },
    /// List the risks, newest first
    Risks {
        /// Those with this status
        #[arg(long, default_value = "open", value_parser = ["open", "mitigated", "closed"], ignore_case = true)]
        status: String,
        #[command(flatten)]
        format: Format,
    },
    /// Close a risk
    CloseRisk {
        /// As `risks` shows it
        id: String,
        /// Mark it as mitigated rather than closed
        #[arg(long)]
        mitigated: bool,
    },
}

pub(super) fn run(board: &Board, command: Command) -> Result<ExitCode> {
    match command {
        Command::Decision { title, why, evidence, commit, task } => {
            let decision = json!({
                "title": title, "rationale": why, "evidence": evidence.map(located).transpose()?,
                "relatedCommits": commit, "relatedTasks": task,
            });
            let decision = board.act("decision.add", decision)?;
            say(format!("#{} decision: {}", decision["seq"], text(&decision["title"])))?;
        }
        Command::Evidence { reference, note, target } => {
            let evidence = json!({ "ref": located(reference)?, "note": note, "target": target });
            let evidence = board.act("evidence.attach", evidence)?;
            let hash = with(", with SHA-256 ", &evidence["sha256"]);
            say(format!("#{} evidence: {}{hash}", evidence["seq"], text(&evidence["ref"])))?;
        }
        Command::EvidenceVerify(format) => return verify_evidence(board, format),
        Command::Risk { title, severity, task } => {
            let risk = board.act("risk.flag", json!({ "title": title, "severity": severity, "task": task }))?;
            say(format!("#{} risk: {}", risk["seq"], describe_risk(&risk)))?;
        }
        Command::Risks { status, format } => {
            let risks = board.all("risk.list", json!({ "status": status }), "risks")?;
            format.list(risks, &format!("No risk is {status}."), describe_risk)?;
        }
        Command::CloseRisk { id, mitigated } => {
            let risk = board.act("risk.close", json!({ "id": id, "mitigated": mitigated }))?;
            say(format!("The risk is {}: {}", text(&risk["status"]), text(&risk["title"])))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Whatever is not a file here, such as a URL, stays as it was typed.
fn located(reference: String) -> Result<String> {
    if Path::new(&reference).is_file() { in_repository(&reference) } else { Ok(reference) }
}

fn verify_evidence(board: &Board, format: Format) -> Result<ExitCode> {
    let findings = board.all("evidence.verify", json!({}), "findings")?;
    let bad = findings.iter().filter(|found| found["status"] == "changed" || found["status"] == "missing").count();
    let line = |found: &Value| format!("{:8} {}", text(&found["status"]), text(&found["ref"]));
    format.list(findings, "There is no evidence.", line)?;
    if bad > 0 {
        terminal::note(&format!("FAILED: {} changed or went missing.", counted(&bad.into(), "evidence file")));
    }
    Ok(shown::status(bad == 0))
}

pub(super) fn describe_risk(risk: &Value) -> String {
    let (severity, title, id) = (text(&risk["severity"]), text(&risk["title"]), text(&risk["id"]));
    format!("{title} ({severity}{}) [{id}]", with(", task ", &risk["taskKey"]))
}
