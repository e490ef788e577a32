//! `plugin search`.

use anyhow::{Context, Result, ensure};
use witmoot_distribution::{Found, Index, Location, Options, Remembered, Versions, search};

use crate::site::Site;
use crate::terminal::{self, note};

/// One long description should not push every source off the screen. `--json` has all of it.
const MAX_DESCRIPTION_COLUMNS: usize = 60;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Words that must all be in a plugin's name or description [default: list everything]
    words: Vec<String>,
    /// Look in this index, and not in those that `plugin index add` remembers; may be repeated
    #[arg(long, value_name = "FILE|URL")]
    index: Vec<String>,
    /// Show every version, and not only the newest
    #[arg(long)]
    all_versions: bool,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub(super) fn run(site: &Site, args: Args) -> Result<()> {
    let named = if args.index.is_empty() { Remembered::in_home(site.home.path()).list()? } else { args.index };
    ensure!(!named.is_empty(), "there is no index to search; pass --index, or run `witmoot plugin index add FILE|URL`");
    let mut failures = Vec::new();
    // By number, since an address that cannot be parsed may hold a password.
    let locate = |(text, number): (&String, usize)| {
        Location::parse(text).with_context(|| format!("index {number} of {}", named.len()))
    };
    let locations = keep_good(named.iter().zip(1..).map(locate), &mut failures);
    let indexes = keep_good(Index::read_all(&Options::from_environment()?, &locations), &mut failures);
    let fatal = if indexes.is_empty() { failures.pop() } else { None };
    failures.iter().for_each(|failure| note(&format!("warning: {failure:#}")));
    fatal.map_or(Ok(()), Err)?;

    let versions = if args.all_versions { Versions::All } else { Versions::Newest };
    let found = search(&indexes, &args.words.join(" "), versions);
    if args.json {
        terminal::say_json(&serde_json::to_string(&found)?)?;
    } else if found.is_empty() {
        note("No plugin matches");
    } else {
        terminal::say_table(&found.iter().map(row).collect::<Vec<_>>())?;
        note("To install one, give the last column to `witmoot plugin install`");
    }
    Ok(())
}

fn keep_good<T>(results: impl IntoIterator<Item = Result<T>>, failures: &mut Vec<anyhow::Error>) -> Vec<T> {
    results.into_iter().filter_map(|result| result.map_err(|failure| failures.push(failure)).ok()).collect()
}

fn row(Found { plugin, .. }: &Found) -> Vec<String> {
    let description = match plugin.description().chars().count() > MAX_DESCRIPTION_COLUMNS {
        true => plugin.description().chars().take(MAX_DESCRIPTION_COLUMNS - 1).chain(['…']).collect(),
        false => plugin.description().to_owned(),
    };
    vec![plugin.name().to_owned(), plugin.version().to_string(), description, plugin.source().to_owned()]
}
