//! The least that a durable write costs: one small insert, committed and synced by the SQLite that Witmoot uses.
//!
//! Takes a database's path. For each line of stdin, commits once and prints how many milliseconds that took.

use std::error::Error;
use std::io::{self, Write};
use std::time::Instant;

use rusqlite::Connection;

fn main() -> Result<(), Box<dyn Error>> {
    let database = Connection::open(std::env::args_os().nth(1).ok_or("usage: synced-commit DATABASE")?)?;
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE lines (text TEXT)")?;
    let mut insert = database.prepare("INSERT INTO lines VALUES (?)")?;
    for line in io::stdin().lines() {
        let line = line?;
        let start = Instant::now();
        insert.execute([line])?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        writeln!(io::stdout(), "{milliseconds}")?;
    }
    Ok(())
}
