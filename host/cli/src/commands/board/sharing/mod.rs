//! `export`, `import` and `sync`. They move bundles about; what a bundle means is for the plugin to say.

mod bundle;
mod file;
mod postgres;
mod trusted;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::{Subcommand, ValueEnum};
use serde_json::{Value, json};
use witmoot_runtime::Limits;

use self::bundle::Counts;
use self::postgres::Database;
use super::{Board, BoardFlags};
pub(crate) use crate::commands::import::unimported;
use crate::site::{Site, variable};
use crate::terminal::{self, say};

/// The DER that comes before an Ed25519 key in its SubjectPublicKeyInfo (RFC 8410), in hex.
const SPKI_PREFIX: &str = "302a300506032b6570032100";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write attributions and reviews as a bundle, for another board
    Export {
        /// Only what concerns these commits, such as main..HEAD [default: everything]
        #[arg(long)]
        range: Option<String>,
        /// The file to write [default: standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Sign with this key of `witmoot key new` [default: the session's key, if there is a session]
        #[arg(long, value_name = "NAME")]
        key: Option<String>,
    },
    /// Add the records of a bundle to this board
    Import {
        /// The bundle, or - for standard input
        file: PathBuf,
        /// Refuse a bundle that has no signature
        #[arg(long)]
        require_signed: bool,
        /// Refuse a bundle that none of the public keys in this file signed
        #[arg(long, value_name = "FILE")]
        trusted: Option<PathBuf>,
    },
    /// Share attributions and reviews through a file or a PostgreSQL database
    Sync {
        #[arg(ignore_case = true)]
        direction: Direction,
        /// A file, or a postgres:// URL [default: OCTOBOARD_SYNC_TARGET]
        #[arg(long)]
        target: Option<String>,
        /// Push only what concerns these commits, such as main..HEAD [default: everything]
        #[arg(long)]
        range: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Direction {
    Push,
    Pull,
}

enum Target {
    File(PathBuf),
    Database(Box<Database>),
}

pub(crate) fn run(site: &Site, flags: &BoardFlags, command: Command) -> Result<ExitCode> {
    let board = Board::open_with(site, flags, make_room)?;
    match command {
        Command::Export { range, out, key } => export(site, &board, range, out.as_deref(), key.as_deref())?,
        Command::Import { file, require_signed, trusted } => {
            let trusted = trusted.as_deref().map(trusted::keys).transpose()?;
            let request = json!({ "requireSigned": require_signed, "trusted": trusted });
            let added = import(&board, bundle::read(&file)?, request)?;
            let signature = if added["verified"] == true { "signature ✓" } else { "unsigned" };
            say(&format!("Imported {} ({signature}).", Counts::reported(&added)))?;
        }
        Command::Sync { direction, target, range } => sync(&board, direction, &Target::new(target)?, range)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The limits are set for what an agent sends, and a bundle holds the work of a whole team.
fn make_room(limits: &mut Limits) {
    let bytes = bundle::MOST_BYTES + (16 << 20);
    limits.input = limits.input.max(bytes);
    limits.output = limits.output.max(bytes);
    limits.memory = limits.memory.max(2 << 30);
    limits.calls = limits.calls.max(10_000_000);
    limits.time = limits.time.max(Duration::from_secs(1800));
}

fn export(site: &Site, board: &Board, range: Option<String>, out: Option<&Path>, key: Option<&str>) -> Result<()> {
    let key = key.map(|name| site.home.keyring().get(name)).transpose()?;
    board.ensure_exists()?;
    let mut bundle = board.act("bundle.export", json!({ "range": range }))?;
    if let Some(key) = key {
        let digest = board.call("bundle.digest", json!({ "bundle": bundle }))?;
        let der = hex::decode(key.public().to_string().replace("ed25519:", SPKI_PREFIX))?;
        bundle["signature"] = STANDARD.encode(key.sign_text(digest.as_str().unwrap_or_default())?).into();
        bundle["signedBy"] =
            format!("-----BEGIN PUBLIC KEY-----\n{}\n-----END PUBLIC KEY-----\n", STANDARD.encode(der)).into();
        bundle["signedSession"] = Value::Null;
    }
    let text = bundle::print(&bundle)?;
    let Some(out) = out else { return Ok(say(text.trim_end())?) };
    file::replace(out, &text)?;
    let Counts([attributions, reviews, ..]) = Counts::of(&bundle);
    Ok(say(&format!("Wrote {attributions} attribution(s), {reviews} review(s) to {}.", out.display()))?)
}

fn import(board: &Board, bundle: Value, mut request: Value) -> Result<Value> {
    request["bundle"] = bundle;
    let added = board.act("bundle.import", request)?;
    for warning in added["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        terminal::note(&format!("⚠ {warning}"));
    }
    Ok(added)
}

fn sync(board: &Board, direction: Direction, target: &Target, range: Option<String>) -> Result<()> {
    let line = match direction {
        Direction::Push => {
            board.ensure_exists()?;
            let bundle = board.act("bundle.export", json!({ "range": range }))?;
            let added = match target {
                Target::File(path) => file::push(path, bundle)?,
                Target::Database(database) => database.push(&bundle)?,
            };
            format!("Pushed: {added}.")
        }
        Direction::Pull => {
            let bundle = match target {
                Target::File(path) => file::pull(path)?,
                Target::Database(database) => database.pull()?,
            };
            format!("Pulled: {}.", Counts::reported(&import(board, bundle, json!({}))?))
        }
    };
    Ok(say(&line)?)
}

impl Target {
    /// No error repeats the target, which may hold a password.
    fn new(flag: Option<String>) -> Result<Self> {
        let target = flag.filter(|it| !it.is_empty()).or_else(|| variable("OCTOBOARD_SYNC_TARGET"));
        let target = target.context("name a file or a postgres:// URL with --target, or in OCTOBOARD_SYNC_TARGET")?;
        if witmoot_store::Endpoint::is_url(&target) {
            return Ok(Self::Database(Box::new(Database::new(&target)?)));
        }
        let is_address = target.contains("://") || target.contains("password=") || target.starts_with("postgres:");
        ensure!(!is_address, "the target must be a file's path, or a URL that starts with postgres://");
        Ok(Self::File(target.into()))
    }
}
