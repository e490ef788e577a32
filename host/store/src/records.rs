//! Reading current records: by key, by range and by text.

use crate::buffer::Buffer;
use crate::engine::{Db, Scan, Terms};
use crate::query::check_limit;
use crate::sort_key::Span;
use crate::words::{Purpose, push_terms};
use crate::{Collection, Error, Hit, Page, Paging, Range, Result, Row, Search};

/// A page stops here whatever its limit, so that the host's memory stays bounded.
const MAX_PAGE_BYTES: usize = 16 << 20;
const MAX_HITS_BYTES: usize = 2 * MAX_PAGE_BYTES;
/// Each term is one more list to merge, and the merge cannot be interrupted.
const MAX_SEARCH_TERMS: usize = 256;

/// The records as one snapshot or transaction sees them.
pub struct Records<'a> {
    pub(crate) db: &'a mut Db,
    /// A transaction's writes that the database may not have yet.
    pub(crate) buffer: Option<&'a mut Buffer>,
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
        let (slot, span) = locate(collection, range)?;
        let span = span.resume(paging)?;
        let Some(collection) = self.settled_id_of(collection)? else { return Ok(Page::default()) };
        let (mut rows, mut last) = (Vec::new(), Vec::new());
        let has_more =
            self.db.page(&Scan { collection, slot, span }, paging, MAX_PAGE_BYTES, &mut |row, position| {
                rows.push(row);
                position.clone_into(&mut last);
            })?;
        Ok(Page { rows, next: has_more.then(|| hex::encode(last)) })
    }

    pub fn count(&mut self, collection: &Collection, range: &Range) -> Result<u64> {
        let (slot, span) = locate(collection, range)?;
        self.settled_id_of(collection)?.map_or(Ok(0), |collection| self.db.count(&Scan { collection, slot, span }))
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
        let mut terms = String::new();
        push_terms(&mut terms, search.text, Purpose::Query);
        let terms: Terms = terms.split_terminator(' ').collect();
        if terms.len() > MAX_SEARCH_TERMS {
            return Err(Error::Invalid(format!(
                "a search takes at most {MAX_SEARCH_TERMS} different words; shorten it"
            )));
        }
        let Some(id) = self.settled_id_of(collection)?.filter(|_| !terms.is_empty()) else { return Ok(Vec::new()) };
        if self.buffer.is_some() && self.db.has_text_backlog(id)? {
            self.db.index_text_backlog()?;
        }
        let (mut hits, mut bytes) = (Vec::new(), 0);
        self.db.each_hit(id, &terms, search, MAX_HITS_BYTES, &mut |hit| {
            bytes += hit.row.body.len();
            if bytes > MAX_HITS_BYTES {
                return Err(Error::Invalid(format!("these hits are too large for one page; ask for {}", hits.len())));
            }
            hits.push(hit);
            Ok(())
        })?;
        Ok(hits)
    }

    /// The collection's id, once the database has all that was written.
    fn settled_id_of(&mut self, collection: &Collection) -> Result<Option<i64>> {
        self.buffer.as_mut().map(|buffer| buffer.apply(self.db)).transpose()?;
        self.db.id_of(collection)
    }
}

/// The slot of a range's index, if it has one, and its span there.
fn locate(collection: &Collection, range: &Range) -> Result<(Option<u32>, Span)> {
    let index = range.index.as_deref().map(|name| collection.index(name)).transpose()?;
    let fields = index.map_or(1, |(_, fields)| fields);
    let bounded = range.min.is_some() || range.max.is_some() || range.prefix.is_some();
    if range.equals.len() + usize::from(bounded) > fields {
        return Err(Error::Invalid(format!("the range names more fields than the {fields} that its index has")));
    }
    Ok(match index {
        Some((slot, _)) => (Some(slot), Span::in_index(range)),
        None => (None, Span::in_keys(range)?),
    })
}
