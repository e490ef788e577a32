//! The least that a recall must do: embed its query, and run one FTS5 query.
//!
//! Usage: `bare-recall HOME DATABASE TEXTS`. It indexes the lines of the file `TEXTS`. Then it takes each
//! line of standard input as a query, and prints the milliseconds that it took, and how many hits it had.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use rusqlite::Connection;
use witmoot_embed::{Embedder, Settings};

fn main() -> Result<()> {
    let [_, home, database, texts] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: bare-recall HOME DATABASE TEXTS");
    };
    let model = Embedder::new(Settings::default(), Path::new(home), |name| Err(format!("no {name}")))?.model()?;
    let mut database = Connection::open(database)?;
    let filling = database.transaction()?;
    filling.execute("CREATE VIRTUAL TABLE texts USING fts5(text, content = '', tokenize = 'porter')", [])?;
    for text in std::fs::read_to_string(texts)?.lines() {
        filling.prepare_cached("INSERT INTO texts (text) VALUES (?)")?.execute([text])?;
    }
    filling.commit()?;
    let mut search = database.prepare("SELECT rowid FROM texts(?) ORDER BY bm25(texts) LIMIT 10")?;
    for query in std::io::stdin().lines() {
        let (query, began) = (query?, Instant::now());
        model.query(&query)?;
        let any_word = Vec::from_iter(query.split(' ').map(|word| format!("\"{word}\""))).join(" OR ");
        let hits = search.query_map([any_word], |row| row.get::<_, i64>(0))?.collect::<Result<Vec<_>, _>>()?;
        writeln!(std::io::stdout(), "{} {}", began.elapsed().as_secs_f64() * 1e3, hits.len())?;
    }
    Ok(())
}
