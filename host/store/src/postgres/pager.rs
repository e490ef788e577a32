//! Reads any number of rows in bounded pieces, between which other statements may run.

use super::Postgres;
use super::request::{Cells, Param};
use crate::Result;

const PIECE_ROWS: usize = 2_000;
const PIECE_BYTES: i64 = 8 << 20;

pub(super) struct Pager {
    sql: String,
    params: Vec<Param>,
    /// Where the next piece starts. None after the last.
    start: Option<Vec<Param>>,
}

/// Adds to each row of a query the sum of its `size` column so far, as `total`. A large value is not read to be sized.
pub(super) fn with_total(rows: &str) -> String {
    format!("(SELECT *, (sum(size) OVER (ROWS UNBOUNDED PRECEDING))::bigint AS total FROM ({rows}) found) sized")
}

impl Pager {
    /// `sql` is ordered by its first columns, which it compares by `>=` with its last parameters. Those are `start`.
    /// It has a column called `size`.
    pub(super) fn new(sql: &str, params: Vec<Param>, start: Vec<Param>) -> Self {
        let rows = with_total(&format!("{sql} LIMIT {PIECE_ROWS}"));
        Self { sql: format!("SELECT * FROM {rows} WHERE total - size < {PIECE_BYTES}"), params, start: Some(start) }
    }

    /// Empty at the end.
    pub(super) fn next(&mut self, db: &Postgres) -> Result<Vec<Cells>> {
        let Some(start) = self.start.take() else { return Ok(Vec::new()) };
        let rows = db.ask(self.sql.clone(), [&self.params[..], &start].concat())?;
        let Some(last) = rows.last() else { return Ok(rows) };
        if rows.len() == PIECE_ROWS || last.int(last.0.len() - 1)? >= PIECE_BYTES {
            self.start = start_after(last, &start)?;
        }
        Ok(rows)
    }

    pub(super) fn each(mut self, db: &Postgres, mut visit: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        while self.start.is_some() {
            self.next(db)?.iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}

fn start_after(row: &Cells, shape: &[Param]) -> Result<Option<Vec<Param>>> {
    let read = |(column, like): (usize, &Param)| match like {
        Param::Int(_) => row.int(column).map(Param::from),
        _ => row.bytes(column).map(Param::from),
    };
    let mut start = shape.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    match start.last_mut() {
        Some(Param::Int(number)) if *number < i64::MAX => *number += 1,
        Some(Param::Bytes(Some(bytes))) => bytes.push(0),
        _ => return Ok(None),
    }
    Ok(Some(start))
}
