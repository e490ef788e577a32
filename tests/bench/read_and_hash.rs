//! The least that verifying costs: reading a store's entries and record versions, and hashing each.
//!
//! Takes a store's database. For each line of stdin, does so once and prints how many milliseconds that took.

use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::time::Instant;

use rusqlite::{Connection, OpenFlags};
use sha2::{Digest, Sha256};

/// Each query, and the groups of its columns that make one hash.
const HASHED: [(&str, &[&[usize]]); 2] = [
    ("SELECT body, salt, summary FROM entries ORDER BY seq", &[&[0], &[1, 2]]),
    ("SELECT salt, body FROM versions ORDER BY id", &[&[0, 1]]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: read-and-hash DATABASE")?;
    for line in io::stdin().lines() {
        line?;
        let start = Instant::now();
        let database =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        for (query, hashes) in HASHED {
            let mut select = database.prepare(query)?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                for columns in hashes {
                    let mut hash = Sha256::new();
                    for column in *columns {
                        hash.update(row.get_ref(*column)?.as_bytes_or_null()?.unwrap_or_default());
                    }
                    black_box(hash.finalize());
                }
            }
        }
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        writeln!(io::stdout(), "{milliseconds}")?;
    }
    Ok(())
}
