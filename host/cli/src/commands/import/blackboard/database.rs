//! Reads a private copy of Blackboard's database. Even to read the original, SQLite would write files beside it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::Value;
use tempfile::TempDir;

pub(super) const FILE: &str = "board.db";
/// It holds the latest writes, for as long as Blackboard runs or after it was killed.
const LOG: &str = "board.db-wal";
const COPY_ATTEMPTS: usize = 10;

pub(super) struct Database {
    connection: Connection,
    pub(super) tables: Vec<String>,
    /// The [`stamp`] of what was copied.
    pub(super) stamp: String,
    _copy: TempDir,
}

impl Database {
    pub(super) fn copy_of(dir: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let copy = builder.prefix("witmoot-import").tempdir().context("cannot make a temporary folder")?;
        let stamp =
            copy_at_rest(dir, copy.path()).with_context(|| format!("cannot copy {}", dir.join(FILE).display()))?;
        let open = || -> Result<_> {
            let connection = Connection::open(copy.path().join(FILE))?;
            let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            ensure!(verdict == "ok", "{verdict}");
            let list = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
            let tables: Vec<String> =
                connection.prepare(list)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            ensure!(tables.iter().any(|table| table == "timeline"), "it has no timeline");
            Ok((connection, tables))
        };
        let (connection, tables) = open().with_context(|| {
            format!("nothing was imported, since {} is damaged or is not Blackboard's", dir.join(FILE).display())
        })?;
        Ok(Self { connection, tables, stamp, _copy: copy })
    }

    /// Each row as Blackboard's JSON record, oldest first. An older board lacks some tables and columns.
    pub(super) fn each(&self, table: &str, mut take: impl FnMut(Value) -> Result<()>) -> Result<()> {
        if !self.has(table) {
            return Ok(());
        }
        let order = if table == "timeline" { "seq" } else { "rowid" };
        let mut statement = self.connection.prepare(&format!("SELECT * FROM {table} ORDER BY {order}"))?;
        let fields: Vec<_> = statement.column_names().map(field_name).collect();
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let field = |(index, name): (usize, &String)| Ok((name.clone(), json(row.get_ref(index)?)));
            take(Value::Object(fields.iter().enumerate().map(field).collect::<Result<_>>()?))?;
        }
        Ok(())
    }

    pub(super) fn all(&self, table: &str) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        self.each(table, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    pub(super) fn count(&self, table: &str) -> Result<usize> {
        if !self.has(table) {
            return Ok(0);
        }
        let count: i64 = self.connection.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))?;
        Ok(count as usize)
    }

    fn has(&self, table: &str) -> bool {
        self.tables.iter().any(|name| name == table)
    }
}

/// Text that changes whenever the board is written to.
pub(super) fn stamp(dir: &Path) -> String {
    let describe = |name: &str| {
        let facts = dir.join(name).metadata().ok().filter(|facts| facts.len() > 0)?;
        Some(format!("{}@{}", facts.len(), facts.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()))
    };
    [FILE, LOG].into_iter().filter_map(describe).collect::<Vec<_>>().join("+")
}

/// Empty unless it is text.
pub(super) fn text<'a>(row: &'a Value, field: &str) -> &'a str {
    row[field].as_str().unwrap_or_default()
}

/// The two files belong together only if neither changed meanwhile.
fn copy_at_rest(dir: &Path, into: &Path) -> Result<String> {
    for _ in 0..COPY_ATTEMPTS {
        let before = stamp(dir);
        for name in [FILE, LOG] {
            let (from, to) = (dir.join(name), into.join(name));
            // `fs::copy` would make the copy of a read-only file read-only.
            match from.is_file().then(|| File::open(&from)) {
                Some(Ok(mut original)) => io::copy(&mut original, &mut File::create(to)?).map(drop)?,
                Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ if to.exists() => fs::remove_file(to)?,
                _ => {}
            }
        }
        if stamp(dir) == before {
            return Ok(before);
        }
    }
    anyhow::bail!("it keeps changing; stop the agents that use Blackboard, and try again")
}

fn field_name(column: &str) -> String {
    if column == "commit_sha" {
        return "commit".into();
    }
    let mut words = column.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    }
    name
}

fn json(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
