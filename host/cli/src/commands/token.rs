//! `token`.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use jiff::Timestamp;
use serde_json::json;
use witmoot_runtime::sandbox::Level;
use witmoot_runtime::{Host, Plugins, Role, Standing, Storage, Terms, Token, matches_pattern};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, note, say};

/// What an allow-list calls `/metrics`.
const METRICS: &str = "witmoot.metrics";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a token and print it, once. From then on, every HTTP client needs one
    Create(CreateArgs),
    /// List the tokens, without their secrets
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Stop a token from working, on running servers too
    Revoke { name: String },
}

#[derive(Args)]
#[command(
    after_help = "With --project or WITMOOT_PROJECT the token works in that project alone, and otherwise in all."
)]
pub(crate) struct CreateArgs {
    /// The identity that the ledger records for its bearer
    name: String,
    /// What its bearer may do: reader, agent, reviewer or operator
    #[arg(long, default_value = "agent")]
    role: Role,
    /// What its plugins see: strict (/workspace), relaxed (and /project) or unrestricted (and /host)
    #[arg(long, default_value = "strict", value_name = "LEVEL")]
    sandbox: Level,
    /// Only operations that match, such as 'thought.*'; may be repeated [default: all that the role allows]
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    allow: Vec<String>,
    /// How long it works, such as 30d [default: until it is revoked]
    #[arg(long, value_name = "TIME", value_parser = witmoot_catalog::parse_duration)]
    expires: Option<Duration>,
    /// Revoke the token that has this name now
    #[arg(long)]
    replace: bool,
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, operator) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    let system = host.0.plugins(&operator);
    match command {
        Command::Create(args) => create(&host.0, &system, site, args),
        Command::List { json } => list(&system.tokens()?, json),
        Command::Revoke { name } => Ok(say(&match system.revoke_token(&name)? {
            true => format!("Revoked the token {name}"),
            false => format!("The token {name} was revoked already"),
        })?),
    }
}

fn create(host: &Host, system: &Plugins, site: &Site, args: CreateArgs) -> Result<()> {
    let CreateArgs { name, role, sandbox, allow, expires, replace } = args;
    let allow: Vec<String> = allow.iter().map(|pattern| pattern.trim().to_owned()).collect();
    let (is_first, project) = (system.tokens()?.is_empty(), site.named_project.clone());
    let terms = Terms { name, role, project, sandbox, allow: Some(allow).filter(|allow| !allow.is_empty()) };
    let (secret, token) = system.create_token(terms, expires, replace)?;

    let Terms { name, project, allow, .. } = &token.terms;
    let place = project.as_ref().map_or("every project".into(), |project| format!("the project {project}"));
    let end = token.expires_at.map(|end| format!(", until {}", time(end))).unwrap_or_default();
    note(&format!("Created the token {name}: {role} in {place}, sandbox {sandbox}{end}."));
    // A repository's project is not called quite as its folder is.
    if let Some(project) = project.as_ref().and_then(|name| site.home.project(name).ok())
        && matches!(site.home.has_store(&project), Ok(false))
    {
        note(&format!("The project {} is new; `witmoot project list` names those that there are.", project.name));
    }
    for pattern in allow.iter().flatten().filter(|pattern| !matches_pattern(pattern, METRICS)) {
        host.pattern_warning(pattern)?.inspect(|warning| note(&format!("warning: {warning}")));
    }
    if sandbox == Level::Unrestricted {
        note("warning: at `unrestricted`, its bearer can reach Witmoot's own files, and so every project and token");
    }
    if matches!(site.home.storage(), Storage::Memory(_)) {
        note("Tokens are kept in the home, and outlast `--store memory`.");
    }
    if is_first {
        note("From now on, every HTTP client needs a token, in the header `Authorization: Bearer TOKEN`.");
    }
    note("It is shown only this once:");
    Ok(say(&secret)?)
}

fn list(tokens: &[Token], as_json: bool) -> Result<()> {
    let standing = |token: &Token| match token.standing() {
        Standing::Live => "live",
        Standing::Expired => "expired",
        Standing::Revoked => "revoked",
    };
    if as_json {
        let describe = |token: &Token| {
            let Terms { name, role, project, sandbox, allow } = &token.terms;
            json!({
                "name": name, "state": standing(token), "role": role, "project": project, "sandbox": sandbox,
                "allow": allow, "createdAt": time(token.created_at), "expiresAt": token.expires_at.map(time),
                "revokedAt": token.revoked_at.map(time),
            })
        };
        return Ok(terminal::say_json(&json!(tokens.iter().map(describe).collect::<Vec<_>>()).to_string())?);
    } else if tokens.is_empty() {
        return Ok(say("There are no tokens; `witmoot token create NAME` makes one.")?);
    }
    let row = |token: &Token| {
        let Terms { name, role, project, sandbox, allow } = &token.terms;
        vec![
            name.clone(),
            standing(token).into(),
            role.to_string(),
            project.as_deref().unwrap_or("*").into(),
            sandbox.to_string(),
            token.expires_at.map_or("never".into(), time),
            allow.as_ref().map_or("*".into(), |patterns| patterns.join(" ")),
        ]
    };
    let heading = ["NAME", "STATE", "ROLE", "PROJECT", "SANDBOX", "EXPIRES", "ALLOW"].map(String::from).to_vec();
    Ok(terminal::say_table(&[heading].into_iter().chain(tokens.iter().map(row)).collect::<Vec<_>>())?)
}

fn time(milliseconds: u64) -> String {
    Timestamp::from_second((milliseconds / 1_000) as i64).unwrap_or(Timestamp::MAX).to_string()
}
