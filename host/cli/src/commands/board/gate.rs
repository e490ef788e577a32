//! `review`, `check`, `unreviewed` and `report`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use witmoot_catalog::PublicKey;

use super::Board;
use super::attribution::{ACTOR_TYPES, describe_produced};
use super::shown::{self, Format, counted, items, say, section, short, text, warn, with};
use crate::site::Site;
use crate::{input, terminal};

const OUTCOMES: [&str; 4] = ["approved", "changes-requested", "rejected", "commented"];

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Review a commit; only a person's approval opens the gate
    Review(Review),
    /// Fail unless the commits meet the policy; by default, that a person has approved every AI's work
    Check(Check),
    /// List the AI-produced commits that no person has approved
    Unreviewed(Format),
    /// Show review coverage, and what each agent produced
    Report(Format),
}

#[derive(Args)]
pub(crate) struct Review {
    rev: String,
    /// What reviewed it; human needs --name
    #[arg(long, default_value = "ai", value_name = "TYPE", value_parser = ACTOR_TYPES, ignore_case = true)]
    by: String,
    /// Who reviewed it [default for an AI: you]
    #[arg(long)]
    name: Option<String>,
    /// The verdict
    #[arg(long, default_value = "approved", value_parser = OUTCOMES, ignore_case = true)]
    outcome: String,
    /// The reviewer's remarks
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Sign a human review with this key, which `witmoot key new` made
    #[arg(long, value_name = "NAME")]
    key: Option<String>,
}

#[derive(Args)]
pub(crate) struct Check {
    /// Such as origin/main..HEAD [default: the attributed commits on local branches]
    #[arg(long)]
    range: Option<String>,
    /// An AI's work needs a person's approval
    #[arg(long)]
    require_human_review: bool,
    /// Every commit in the range needs an attribution
    #[arg(long)]
    require_attribution: bool,
    /// Every commit in the range needs a person's approval, whoever wrote it
    #[arg(long)]
    require_review_of_all: bool,
    /// The ledger has to verify; it always does, so by itself this checks nothing else
    #[arg(long)]
    verify_chain: bool,
    /// Count only approvals signed by the public keys in this file, one to a line
    #[arg(long, value_name = "FILE")]
    reviewers: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(site: &Site, board: &Board, command: Command) -> Result<ExitCode> {
    match command {
        Command::Review(args) => review(site, board, args)?,
        Command::Check(args) => return check(board, args),
        Command::Unreviewed(format) => {
            let commits = board.all("gate.unreviewed", json!({}), "commits")?;
            format.list(commits, "No AI-produced commit lacks a person's approval.", describe_produced)?;
        }
        Command::Report(format) => format.print(&board.call("gate.report", json!({}))?, describe_report)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn review(site: &Site, board: &Board, Review { rev, by, name, outcome, note, key }: Review) -> Result<()> {
    let is_human = by.eq_ignore_ascii_case("human");
    ensure!(!is_human || name.is_some(), "a human review needs the reviewer's name; add --name NAME");
    ensure!(is_human || key.is_none(), "--key signs a person's review; add --by human --name NAME");
    let mut request = json!({ "rev": rev, "reviewerType": by, "name": name, "outcome": outcome, "note": note });
    if let Some(key) = key {
        let key = site.home.keyring().get(&key)?;
        let statement = board.call("gate.statement", json!({ "rev": rev, "name": name, "outcome": outcome }))?;
        let signature = STANDARD.encode(key.sign_text(statement["text"].as_str().unwrap_or_default())?);
        request["rev"] = statement["commit"].clone();
        request["signed"] =
            json!({ "publicKey": key.public().to_string(), "signature": signature, "at": statement["at"] });
    }
    let review = board.act("gate.review", request)?;
    if !is_human {
        terminal::note("An AI's review does not open the gate. A person gives one with --by human --name NAME.");
    }
    let [kind, reviewer, outcome] = ["reviewerType", "reviewer", "outcome"].map(|field| text(&review[field]));
    let signed = with(", signed by ", &review["publicKey"]);
    say(format!("Review of {} by {kind} {reviewer}: {outcome}{signed}", short(&review["commit"])))
}

fn check(board: &Board, args: Check) -> Result<ExitCode> {
    ensure!(board.unimported().is_none(), "the check cannot see Blackboard's records until they are imported");
    board.ensure_exists()?;
    let named = |flag: bool| flag.then_some(true);
    let policy = json!({
        "range": args.range,
        "requireHumanReview": named(args.require_human_review),
        "requireAttribution": named(args.require_attribution),
        "requireReviewOfAll": named(args.require_review_of_all),
        "verifyChain": named(args.verify_chain),
        "reviewers": args.reviewers.as_deref().map(reviewers).transpose()?,
    });
    let result = board.call("gate.check", policy)?;
    items(&result["warnings"]).iter().for_each(warn);
    args.format.print(&result, describe_check)?;
    Ok(shown::status(result["ok"] == true))
}

/// A line may have other words beside its key, as `witmoot key list` prints them, and a comment after `#`.
fn reviewers(file: &Path) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for (index, line) in input::read_text(file)?.lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if !line.is_empty() {
            let key = line.split_whitespace().find(|word| word.starts_with("ed25519:")).unwrap_or(line);
            let key: PublicKey = key.parse().with_context(|| format!("{}, line {}", file.display(), index + 1))?;
            keys.push(key.to_string());
        }
    }
    ensure!(!keys.is_empty(), "{} lists no key; add the lines that `witmoot key list` prints", file.display());
    Ok(keys)
}

fn describe_check(result: &Value) -> Vec<String> {
    let checked = counted(&result["checked"], "commit");
    if result["ok"] == true {
        return vec![format!("OK: the policy is met, with {checked} checked.")];
    }
    let violation = |it: &Value| {
        format!("{}{}: {}", text(&it["kind"]), with(" ", &short(&it["commit"]).into()), text(&it["detail"]))
    };
    let violations = counted(&items(&result["violations"]).len().into(), "violation");
    section(&format!("FAILED: {violations}, with {checked} checked"), &result["violations"], violation)
}

fn describe_report(report: &Value) -> Vec<String> {
    let (commits, attributions, sessions) = (&report["commits"], &report["attributions"], &report["sessions"]);
    let coverage = report["reviewCoverage"].as_f64().map_or("no AI-produced commits".to_owned(), |share| {
        // Rounded down, so that 100% means all.
        let percent = (share * 100.0 + 1e-9).floor();
        format!("{percent}% ({} of {} AI-produced commits)", commits["humanReviewed"], commits["aiProduced"])
    });
    let agent = |row: &Value| {
        let [commits, files, attributions] =
            ["commit", "file", "attribution"].map(|it| counted(&row[format!("{it}s")], it));
        format!("{} ({}): {commits}, {files}, {attributions}", text(&row["agent"]), text(&row["actorType"]))
    };
    let mut lines = vec![
        format!("Review coverage: {coverage}"),
        format!("Unreviewed: {}", counted(&commits["unreviewed"], "commit")),
        format!("Attributions: {} ({} AI, {} human)", attributions["total"], attributions["ai"], attributions["human"]),
        format!("Sessions: {} ({} open)", sessions["total"], sessions["open"]),
        format!("Open risks: {}", report["risks"]["open"]),
    ];
    lines.extend(section("By agent", &report["perAgent"], agent));
    lines
}
