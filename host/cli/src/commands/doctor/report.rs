//! What `doctor` found. A person sees each finding as it is made, since some checks take a while.

use std::fmt::Display;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::terminal::{self, count, say};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Something that not everyone needs does not work, or is unwise.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub(super) struct Finding {
    check: &'static str,
    status: Status,
    message: String,
    fix: Option<String>,
}

pub(super) struct Report {
    as_json: bool,
    findings: Vec<Finding>,
}

impl Finding {
    pub(super) fn ok(message: impl Display) -> Self {
        Self { check: "", status: Status::Ok, message: format!("{message:#}"), fix: None }
    }

    pub(super) fn warning(message: impl Display, fix: impl Into<String>) -> Self {
        Self { status: Status::Warning, fix: Some(fix.into()), ..Self::ok(message) }
    }

    pub(super) fn failed(message: impl Display, fix: impl Into<String>) -> Self {
        Self { status: Status::Failed, ..Self::warning(message, fix) }
    }
}

impl Report {
    pub(super) fn new(as_json: bool) -> Self {
        Self { as_json, findings: Vec::new() }
    }

    pub(super) fn add(&mut self, check: &'static str, finding: Finding) -> Result<()> {
        if !self.as_json {
            let status = ["ok", "warning", "FAILED"][finding.status as usize];
            let fix = finding.fix.as_ref().map(|fix| format!("\nFix: {fix}")).unwrap_or_default();
            let text = format!("{}{fix}", finding.message.trim_end()).replace('\n', &format!("\n{:20}", ""));
            say(&format!("{status:9}{check:11}{text}"))?;
        }
        self.findings.push(Finding { check, ..finding });
        Ok(())
    }

    /// For a check that begins by reading the system store.
    pub(super) fn add_all(&mut self, check: &'static str, findings: Result<Vec<Finding>>) -> Result<()> {
        let unchecked =
            |error| Finding::failed(format!("cannot be checked: {error:#}"), "mend what failed above first");
        let findings = findings.unwrap_or_else(|error| vec![unchecked(error)]);
        findings.into_iter().try_for_each(|finding| self.add(check, finding))
    }

    pub(super) fn finish(self) -> Result<ExitCode> {
        let [failures, warnings] = [Status::Failed, Status::Warning]
            .map(|status| self.findings.iter().filter(|finding| finding.status == status).count() as u64);
        if self.as_json {
            let report =
                json!({ "ok": failures == 0, "version": env!("CARGO_PKG_VERSION"), "findings": self.findings });
            terminal::say_json(&report.to_string())?;
        } else {
            say(&format!("\n{}, {}.", count(failures, "failure", "failures"), count(warnings, "warning", "warnings")))?;
        }
        Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
