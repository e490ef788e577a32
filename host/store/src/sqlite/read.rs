//! Reading current records: by key, by range and by text.

use rusqlite::{OptionalExtension, named_params};

use super::{Db, VersionId, text};
use crate::buffer::Buffer;
use crate::query::check_limit;
use crate::sort_key::Span;
use crate::words::{Purpose, push_terms};
use crate::{Collection, Error, Hit, Matching, Page, Paging, Range, Result, Row, Search};

/// A page stops here whatever its limit, so that the host's memory stays bounded.
const MAX_PAGE_BYTES: usize = 16 << 20;
/// Each term is one more list to merge, and the merge cannot be interrupted.
const MAX_SEARCH_TERMS: usize = 256;
const ROW: &str = "v.key, v.body, v.id, v.redacted";

/// The records as one snapshot or transaction sees them.
pub struct Records<'a> {
    pub(crate) db: &'a mut Db,
    /// A transaction's writes that the database may not have yet.
    pub(crate) buffer: Option<&'a mut Buffer>,
}

/// The rows of a range, as SQL: they are called `r`, and sorted by `order`.
struct Scan {
    from: &'static str,
    filter: &'static str,
    order: &'static str,
    slot: Option<u32>,
    span: Span,
}

impl Records<'_> {
    pub fn get(&mut self, collection: &Collection, key: &str) -> Result<Option<Row>> {
        let Some(id) = self.db.id_of(collection)? else { return Ok(None) };
        match &mut self.buffer {
            Some(buffer) => buffer.get(self.db, id, key),
            None => Ok(self.db.current(id, key)?.map(|(row, _)| row)),
        }
    }

    pub fn query(&mut self, collection: &Collection, range: &Range, paging: &Paging) -> Result<Page> {
        check_limit(paging.limit)?;
        let Scan { from, filter, order, slot, span } = Scan::new(collection, range)?;
        let span = span.resume(paging)?;
        let Some(id) = self.settled_id_of(collection)? else { return Ok(Page::default()) };
        let direction = if paging.descending { "DESC" } else { "ASC" };
        let version = match slot {
            Some(_) => "(SELECT version FROM records WHERE collection = :collection AND key = r.key)",
            None => "r.version",
        };
        let mut select = self.db.connection.prepare_cached(&format!(
            "SELECT {ROW}, {order} FROM {from} CROSS JOIN versions v ON v.id = {version} WHERE {filter}
             ORDER BY {order} {direction} LIMIT -1 OFFSET :offset"
        ))?;
        let mut found = select.query(named_params! {
            ":collection": id, ":slot": slot, ":start": span.start, ":end": span.end, ":offset": paging.offset,
        })?;
        let (mut page, mut bytes, mut last) = (Page::default(), 0, Vec::new());
        while let Some(found) = found.next()? {
            if page.rows.len() == paging.limit as usize || bytes > MAX_PAGE_BYTES {
                page.next = Some(hex::encode(&last));
                break;
            }
            let row = read_row(found)?;
            bytes += row.body.len();
            page.rows.push(row);
            found.get_ref(4)?.as_bytes().unwrap_or_default().clone_into(&mut last);
        }
        Ok(page)
    }

    pub fn count(&mut self, collection: &Collection, range: &Range) -> Result<u64> {
        let Scan { from, filter, slot, span, .. } = Scan::new(collection, range)?;
        let Some(id) = self.settled_id_of(collection)? else { return Ok(0) };
        let mut count = self.db.connection.prepare_cached(&format!("SELECT count(*) FROM {from} WHERE {filter}"))?;
        let params = named_params! {":collection": id, ":slot": slot, ":start": span.start, ":end": span.end};
        Ok(count.query_row(params, |row| row.get::<_, i64>(0))? as u64)
    }

    /// Whether a search of this snapshot would miss new records. [`Store::index_text`] takes them in.
    ///
    /// [`Store::index_text`]: crate::Store::index_text
    pub fn has_text_backlog(&mut self, collection: &Collection) -> Result<bool> {
        self.db.id_of(collection)?.map_or(Ok(false), |id| self.db.has_text_backlog(id))
    }

    /// Best first, and newest first among equals. A transaction's search misses nothing.
    pub fn search(&mut self, collection: &Collection, search: &Search) -> Result<Vec<Hit>> {
        check_limit(search.limit)?;
        if !collection.has_text() {
            return Err(Error::Invalid(format!("`{}` declares no `text` fields to search", collection.name())));
        }
        let (Some(expression), Some(id)) = (match_expression(search)?, self.settled_id_of(collection)?) else {
            return Ok(Vec::new());
        };
        if self.buffer.is_some() && self.db.has_text_backlog(id)? {
            self.db.index_text_backlog()?;
        }
        let table = text::table(id);
        let mut select = self.db.connection.prepare_cached(&format!(
            "SELECT rowid, -bm25({table}) AS score FROM {table}(?) ORDER BY score DESC, rowid DESC LIMIT ? OFFSET ?"
        ))?;
        let mut fetch = self.db.connection.prepare_cached(&format!(
            "SELECT {ROW} FROM versions origin CROSS JOIN records r USING (collection, key)
             CROSS JOIN versions v ON v.id = r.version WHERE origin.id = ?"
        ))?;
        let (mut hits, mut bytes) = (Vec::new(), 0);
        for found in select.query_map((expression, search.limit, search.offset), |row| row.try_into())? {
            let (origin, score): (i64, f64) = found?;
            let row = fetch.query_row([origin], read_row)?;
            bytes += row.body.len();
            if bytes > 2 * MAX_PAGE_BYTES {
                return Err(Error::Invalid(format!("these hits are too large for one page; ask for {}", hits.len())));
            }
            hits.push(Hit { row, score });
        }
        Ok(hits)
    }

    /// The collection's id, once the database has all that was written.
    fn settled_id_of(&mut self, collection: &Collection) -> Result<Option<i64>> {
        self.buffer.as_mut().map(|buffer| buffer.apply(self.db)).transpose()?;
        self.db.id_of(collection)
    }
}

impl Db {
    /// None if nothing has been written to the collection yet.
    pub(crate) fn id_of(&mut self, collection: &Collection) -> Result<Option<i64>> {
        if let Some((_, id)) = self.collections.iter().find(|(known, _)| known.is(collection)) {
            return Ok(Some(*id));
        }
        let mut select = self.connection.prepare_cached("SELECT id, definition = ? FROM collections WHERE name = ?")?;
        match select.query_row((collection.encoded(), collection.name()), |row| row.try_into()).optional()? {
            None => Ok(None),
            Some((_, false)) => Err(Error::Redefined),
            Some((id, true)) => {
                self.collections.retain(|(_, known)| *known != id);
                self.collections.push((collection.clone(), id));
                Ok(Some(id))
            }
        }
    }

    /// A record, and the version that created it.
    pub(crate) fn current(&self, collection: i64, key: &str) -> Result<Option<(Row, VersionId)>> {
        let mut select = self.connection.prepare_cached(
            "SELECT v.key, v.body, v.id, v.redacted, r.origin FROM records r CROSS JOIN versions v ON v.id = r.version
             WHERE r.collection = ? AND r.key = ?",
        )?;
        Ok(select.query_row((collection, key), |row| Ok((read_row(row)?, VersionId(row.get(4)?)))).optional()?)
    }
}

impl Scan {
    fn new(collection: &Collection, range: &Range) -> Result<Self> {
        let index = range.index.as_deref().map(|name| collection.index(name)).transpose()?;
        let fields = index.map_or(1, |(_, fields)| fields);
        let bounded = range.min.is_some() || range.max.is_some() || range.prefix.is_some();
        if range.equals.len() + usize::from(bounded) > fields {
            return Err(Error::Invalid(format!("the range names more fields than the {fields} that its index has")));
        }
        Ok(match index {
            Some((slot, _)) => Self {
                from: "index_rows r",
                filter: "r.collection = :collection AND r.slot = :slot AND r.position >= :start AND r.position < :end",
                order: "r.position",
                slot: Some(slot),
                span: Span::in_index(range),
            },
            None => Self {
                from: "records r",
                filter: "r.collection = :collection AND :slot IS NULL
                         AND r.key >= CAST(:start AS TEXT) AND r.key < CAST(:end AS TEXT)",
                order: "r.key",
                slot: None,
                span: Span::in_keys(range)?,
            },
        })
    }
}

fn read_row(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row { key: row.get(0)?, body: row.get(1)?, seq: VersionId(row.get(2)?).seq(), redacted: row.get(3)? })
}

/// None if the text has no words. Terms hold no quotes, so quoting them leaves no syntax.
fn match_expression(search: &Search) -> Result<Option<String>> {
    let mut terms = String::new();
    push_terms(&mut terms, search.text, Purpose::Query);
    let terms: std::collections::BTreeSet<&str> = terms.split_terminator(' ').collect();
    if terms.len() > MAX_SEARCH_TERMS {
        return Err(Error::Invalid(format!("a search takes at most {MAX_SEARCH_TERMS} different words; shorten it")));
    }
    let operator = match search.matching {
        Matching::All => " AND ",
        Matching::Any => " OR ",
    };
    let quoted: Vec<String> = terms.iter().map(|term| format!("\"{term}\"")).collect();
    Ok((!quoted.is_empty()).then(|| quoted.join(operator)))
}
