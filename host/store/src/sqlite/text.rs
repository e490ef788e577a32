//! Full-text indexes, by FTS5.

use rusqlite::OptionalExtension;

use super::Sqlite;
use super::audit::read_record;
use super::read::{ROW, read_row};
use crate::engine::{Document, Terms, Text, VersionId, VisitHit, VisitRecord};
use crate::{Hit, Matching, Result, Search};

/// Each collection has its own, so that its ranking owes nothing to other plugins' text.
pub(super) fn table(collection: i64) -> String {
    format!("text_{collection}")
}

impl Sqlite {
    /// A table with a row for each time that a term is in a record.
    pub(super) fn terms_table(&self, collection: i64) -> Result<String> {
        let (table, terms) = (table(collection), format!("temp.terms_{collection}"));
        let create = format!("CREATE VIRTUAL TABLE IF NOT EXISTS {terms} USING fts5vocab(main, {table}, instance)");
        self.connection.execute(&create, [])?;
        Ok(terms)
    }
}

impl Text for Sqlite {
    fn text_mark(&self) -> Result<VersionId> {
        self.number("SELECT text_mark FROM store").map(VersionId)
    }

    fn advance_text_mark(&self) -> Result<()> {
        self.run("UPDATE store SET text_mark = max(text_mark, coalesce((SELECT max(id) FROM versions), 0))", [])
    }

    fn has_text_backlog(&self, collection: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM versions WHERE id > (SELECT text_mark FROM store) AND collection = ? LIMIT 1";
        Ok(self.connection.prepare_cached(sql)?.query_row([collection], |_| Ok(())).optional()?.is_some())
    }

    fn each_record_created_after(&self, collection: i64, mark: VersionId, visit: VisitRecord) -> Result<()> {
        let sql = "SELECT origin.key, origin.id, v.body FROM versions origin
             CROSS JOIN records r ON r.collection = origin.collection AND r.key = origin.key AND r.origin = origin.id
             CROSS JOIN versions v ON v.id = r.version WHERE origin.id > ? AND origin.collection = ? ORDER BY origin.id";
        self.each(sql, (mark.0, collection), |row| visit(read_record(row)?))
    }

    fn replace_text(&self, id: i64, old: Option<Document>, new: Option<Document>) -> Result<()> {
        if let Some((origin, _)) = old {
            self.run(&format!("DELETE FROM {} WHERE rowid = ?", table(id)), [origin.0])?;
        }
        new.map_or(Ok(()), |(origin, derived)| {
            self.run(&format!("INSERT INTO {} (rowid, terms) VALUES (?, ?)", table(id)), (origin.0, derived.terms()))
        })
    }

    fn each_hit(&self, id: i64, terms: &Terms, search: &Search, _: usize, visit: VisitHit) -> Result<()> {
        let operator = match search.matching {
            Matching::All => " AND ",
            Matching::Any => " OR ",
        };
        // Terms hold no quotes, so quoting them leaves no syntax.
        let expression = terms.iter().map(|term| format!("\"{term}\"")).collect::<Vec<_>>().join(operator);
        let table = table(id);
        let select = format!(
            "SELECT rowid, -bm25({table}) AS score FROM {table}(?) ORDER BY score DESC, rowid DESC LIMIT ? OFFSET ?"
        );
        let mut fetch = self.connection.prepare_cached(&format!(
            "SELECT {ROW} FROM versions origin CROSS JOIN records r USING (collection, key)
             CROSS JOIN versions v ON v.id = r.version WHERE origin.id = ?"
        ))?;
        self.each(&select, (expression, search.limit, search.offset), |found| {
            let (origin, score): (i64, f64) = found.try_into()?;
            visit(Hit { row: fetch.query_row([origin], read_row)?, score })
        })
    }

    fn postings(&self, id: i64, term: &str) -> Result<Vec<(u64, u32)>> {
        let mut postings: Vec<(u64, u32)> = Vec::new();
        self.each(&format!("SELECT doc FROM {} WHERE term = ?", self.terms_table(id)?), [term], |row| {
            let origin = row.get::<_, i64>(0)? as u64;
            match postings.last_mut() {
                Some((last, count)) if *last == origin => *count += 1,
                _ => postings.push((origin, 1)),
            }
            Ok(())
        })?;
        Ok(postings)
    }
}
