//! `approvals`.

use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use witmoot_catalog::{parse_duration, show_duration};
use witmoot_runtime::{Approval, ApprovalRule, Approvals, ListedRule, Marking, Role, Verdict};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, note, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the calls that wait for a person, in every project unless one is named
    List {
        /// Also the latest of those that were decided or have expired
        #[arg(long)]
        all: bool,
        /// How many of those
        #[arg(long, default_value_t = 50, value_name = "N", requires = "all")]
        limit: usize,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Show one request, with the whole of its arguments
    Show {
        id: String,
        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Let each of these calls pass, once
    Approve(Decision),
    /// Refuse these calls, or take back an approval that has not been used
    Deny(Decision),
    /// Make operations need a person's approval, in every project and on running servers too
    Require {
        #[command(flatten)]
        rule: Rule,
        /// How long a request waits, and then how long its decision stands
        #[arg(long, default_value = "24h", value_name = "TIME", value_parser = parse_duration)]
        expires: Duration,
        /// Hold only calls by name, and not those that another plugin makes through its imports
        #[arg(long)]
        except_imports: bool,
    },
    /// Take away rules that `require` made
    Lift(Rule),
    /// List the rules
    Rules {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub(crate) struct Decision {
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Why, for the ledger. A caller who is denied is told it
    #[arg(long)]
    reason: Option<String>,
}

#[derive(Args)]
pub(crate) struct Rule {
    /// An operation, or a pattern such as 'mcp.github.*'
    #[arg(required = true, value_name = "PATTERN", value_delimiter = ',')]
    patterns: Vec<String>,
    /// Only for the token with this name, or the OpenID identity oidc:SUBJECT [default: for every caller]
    #[arg(long, value_name = "NAME")]
    token: Option<String>,
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, operator) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    let approvals = host.0.approvals(&operator, site.named_project.is_some().then(|| site.project()).transpose()?)?;
    match command {
        Command::List { all, limit, json } => {
            let history = if all { approvals.history(limit)? } else { Vec::new() };
            let listed: Vec<_> = history.into_iter().rev().chain(approvals.pending()?).collect();
            match listed.is_empty() {
                _ if json => terminal::say_json(&serde_json::to_string(&listed)?)?,
                true => say("No call is waiting for approval.")?,
                false => say(&listed.iter().map(describe).collect::<Vec<_>>().join("\n\n"))?,
            }
        }
        Command::Show { id, json: true } => terminal::say_json(&serde_json::to_string(&approvals.get(&id)?)?)?,
        Command::Show { id, json: false } => say(&describe(&approvals.get(&id)?))?,
        Command::Approve(decision) => decide(&approvals, Verdict::Approve, decision)?,
        Command::Deny(decision) => decide(&approvals, Verdict::Deny, decision)?,
        Command::Require { rule, expires, except_imports } => {
            let marking = Marking { token: rule.token.as_deref(), lifetime: expires, except_imports };
            let rules = approvals.require(&rule.patterns, marking)?;
            for ListedRule { rule, warning } in &rules {
                let verb = if warning.is_some() { "would need" } else { "now needs" };
                say(&format!("{} {verb} approval, for {} in every project", rule.pattern, whom(rule)))?;
            }
            warn(&rules);
        }
        Command::Lift(Rule { patterns, token }) => {
            approvals.lift(&patterns, token.as_deref())?;
            say(&format!("Lifted {}", terminal::count(patterns.len() as u64, "rule", "rules")))?;
        }
        Command::Rules { json: true } => terminal::say_json(&serde_json::to_string(&approvals.rules()?)?)?,
        Command::Rules { json: false } => list_rules(&approvals.rules()?)?,
    }
    Ok(())
}

/// Each is decided by itself, so one that has expired holds up no other.
fn decide(approvals: &Approvals, verdict: Verdict, Decision { ids, reason }: Decision) -> Result<()> {
    let mut failures = Vec::new();
    for id in &ids {
        match approvals.decide(id, verdict, reason.as_deref()) {
            Ok(Approval { id, operation, caller, expires_at, .. }) => say(&match verdict {
                Verdict::Approve => {
                    format!("Approved {id}: {caller} may make that call to {operation} once, by {expires_at}")
                }
                Verdict::Deny => {
                    format!("Denied {id}: {caller} is refused that call to {operation} until {expires_at}")
                }
            })?,
            Err(failure) => failures.push(failure.message),
        }
    }
    if failures.is_empty() { Ok(()) } else { bail!(failures.join("\n")) }
}

fn describe(approval: &Approval) -> String {
    let Approval { id, state, operation, caller, project, asked_at, .. } = approval;
    let proof = if approval.authenticated { "" } else { " (claimed)" };
    let persona = approval.persona.as_ref().map(|persona| format!(" as {persona:?}")).unwrap_or_default();
    let rest =
        if approval.truncated { format!(" (`witmoot approvals show {id}` has the rest)") } else { String::new() };
    let decision = approval.decided_by.as_ref().zip(approval.decided_at.as_ref());
    let lines = [
        ("arguments", Some(format!("{}{rest}", approval.arguments.as_deref().unwrap_or("[redacted]")))),
        ("asked", Some(format!("by {caller}{proof}{persona} in {project}, at {asked_at}"))),
        ("through", Some(approval.via.join(" > ")).filter(|via| !via.is_empty())),
        ("decided", decision.map(|(by, at)| format!("by {by}, at {at}"))),
        ("reason", approval.reason.clone()),
        ("used", approval.used_at.clone()),
        ("expires", approval.used_at.is_none().then(|| approval.expires_at.clone())),
    ];
    // No text of a caller's can pass for a line of ours.
    let line = |(label, text): (&str, Option<String>)| Some(format!("\n  {label:9}  {}", text?.replace('\n', " ⏎ ")));
    format!("{id}  {state}  {operation}{}", lines.into_iter().filter_map(line).collect::<String>())
}

fn list_rules(rules: &[ListedRule]) -> Result<()> {
    if rules.is_empty() {
        return Ok(say("No operation needs approval; `witmoot approvals require PATTERN` marks some.")?);
    }
    let row = |ListedRule { rule, .. }: &ListedRule| {
        vec![
            rule.pattern.clone(),
            whom(rule),
            show_duration(Duration::from_millis(rule.lifetime_ms)),
            if rule.except_imports { "pass" } else { "held" }.into(),
        ]
    };
    let heading = ["OPERATIONS", "FOR", "EXPIRES", "IMPORTS"].map(String::from).to_vec();
    terminal::say_table(&[heading].into_iter().chain(rules.iter().map(row)).collect::<Vec<_>>())?;
    warn(rules);
    Ok(())
}

fn warn(rules: &[ListedRule]) {
    rules.iter().flat_map(|rule| &rule.warning).for_each(|warning| note(&format!("warning: {warning}")));
}

fn whom(rule: &ApprovalRule) -> String {
    rule.token.as_ref().map_or("every caller".into(), |token| format!("the token {token}"))
}
