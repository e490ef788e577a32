//! Full-text indexes: our own terms, ranked by the BM25 of SQLite's FTS5.
//!
//! A posting has the places of one term in one record, four bytes to each, and the record's length in terms. Each record
//! also has one for the empty term, so that a record with text but no terms still counts.

use std::collections::HashMap;

use super::Postgres;
use super::audit::read_record;
use super::pager::Pager;
use super::pending::{Keyed, Pending};
use super::read::{VERSION_OF_R, read_row, within_bytes};
use super::request::{Param, params};
use crate::engine::{Asides, Document, Terms, Text, VersionId, VisitHit, VisitRecord};
use crate::{Hit, Matching, Result, Search};

const POSTINGS: Keyed = Keyed {
    set: "INSERT INTO witmoot.postings SELECT $1, * FROM unnest($2, $3, $4, $5, $6)
          ON CONFLICT (store, collection, term, origin) DO UPDATE SET length = excluded.length, places = excluded.places",
    remove: "DELETE FROM witmoot.postings WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM witmoot.postings
             WHERE store = $1 AND collection = old.c AND term = old.t AND origin = old.o)
             FROM unnest($2, $3, $4) old (c, t, o)))",
};
const ADD_TO_TOTALS: &str = "
    UPDATE witmoot.collections SET documents = documents + added.d, terms = terms + added.t
    FROM (SELECT c, sum(d) AS d, sum(t) AS t FROM unnest($2, $3, $4) changes (c, d, t) GROUP BY c) added
    WHERE store = $1 AND id = added.c";
/// `k1` is 1.2 and `b` is 0.75. The sum has an order, so that equal records have exactly equal scores.
const RANKED: &str = "
    WITH totals AS MATERIALIZED (
        SELECT documents::float8, terms::float8 / nullif(documents, 0) AS usual_length
        FROM witmoot.collections WHERE store = $1 AND id = $2
    ), counts AS MATERIALIZED (
        SELECT wanted, (SELECT count(*) FROM witmoot.postings WHERE store = $1 AND collection = $2 AND term = wanted) AS n
        FROM unnest($3) wanted
    ), weights AS MATERIALIZED (
        SELECT wanted, usual_length,
               CASE WHEN documents > 2 * n THEN ln((documents - n + 0.5) / (n + 0.5)::float8) ELSE 1e-6 END AS idf
        FROM counts, totals
    )
    SELECT origin, sum(idf * (f * 2.2 / (f + 1.2 * (0.25 + 0.75 * length::float8 / usual_length))) ORDER BY wanted) AS score
    FROM weights, LATERAL (
        SELECT origin, length, (length(places) / 4)::float8 AS f FROM witmoot.postings
        WHERE store = $1 AND collection = $2 AND term = wanted OFFSET 0
    ) found
    GROUP BY origin HAVING count(*) >= $4 ORDER BY score DESC, origin DESC LIMIT $5 OFFSET $6";

impl Text for Postgres {
    fn text_mark(&self) -> Result<VersionId> {
        Ok(self.standing()?.text_mark)
    }

    fn advance_text_mark(&self) -> Result<()> {
        let last = self.last_version()?;
        if last > self.text_mark()? {
            self.standing()?.text_mark = last;
            self.write("UPDATE witmoot.stores SET text_mark = $2 WHERE number = $1", params![last.0]);
        }
        Ok(())
    }

    fn has_text_backlog(&self, collection: i64) -> Result<bool> {
        let sql = "SELECT FROM witmoot.versions WHERE store = $1 AND id > $2 AND collection = $3 LIMIT 1";
        Ok(!self.ask(sql, params![self.text_mark()?.0, collection])?.is_empty())
    }

    fn each_record_created_after(&self, collection: i64, mark: VersionId, visit: VisitRecord) -> Result<()> {
        let sql = format!(
            "SELECT o.id, o.key, v.body, length(v.body) AS size FROM witmoot.versions o, LATERAL (SELECT version
             FROM witmoot.records WHERE store = $1 AND collection = $2 AND key = o.key AND origin = o.id OFFSET 0) r,
             {VERSION_OF_R} WHERE o.store = $1 AND o.collection = $2 AND o.id >= $3 ORDER BY o.id"
        );
        let created = Pager::new(&sql, params![collection], params![mark.0.saturating_add(1)]);
        created.each(self, |row| visit(read_record(row, 1, 0)?))
    }

    fn replace_text(&self, collection: i64, old: Option<Document>, new: Option<Document>) -> Result<()> {
        self.defer(|pending| {
            old.into_iter().for_each(|old| post(pending, collection, old, false));
            new.into_iter().for_each(|new| post(pending, collection, new, true));
        })
    }

    fn each_hit(&self, id: i64, terms: &Terms, search: &Search, bytes: usize, visit: VisitHit) -> Result<()> {
        let needed = match search.matching {
            Matching::All => terms.len() as i64,
            Matching::Any => 1,
        };
        let rows = format!(
            "SELECT r.key, v.*, hit.score, length(v.body) AS size FROM ({RANKED}) hit,
             LATERAL (SELECT key FROM witmoot.versions WHERE store = $1 AND id = hit.origin OFFSET 0) o,
             LATERAL (SELECT key, version FROM witmoot.records WHERE store = $1 AND collection = $2 AND key = o.key OFFSET 0) r,
             {VERSION_OF_R}"
        );
        let terms = Param::Blobs(terms.iter().map(|term| Some(term.as_bytes().to_vec())).collect());
        let hits =
            self.ask(within_bytes(&rows, "score", bytes), params![id, terms, needed, search.limit, search.offset])?;
        hits.iter().try_for_each(|hit| visit(Hit { row: read_row(hit)?, score: hit.get(4)? }))
    }

    fn postings(&self, collection: i64, term: &str) -> Result<Vec<(u64, u32)>> {
        // In two arrays, since a row for each would cost several times as much to send and read.
        let sql = "SELECT coalesce(array_agg(origin), '{}'), coalesce(array_agg(length(places) / 4), '{}')
                   FROM witmoot.postings WHERE store = $1 AND collection = $2 AND term = $3 AND places != ''";
        let rows = self.ask(sql, params![collection, term])?;
        let Some(row) = rows.first() else { return Ok(Vec::new()) };
        let pairs = row.get::<Vec<i64>>(0)?.into_iter().zip(row.get::<Vec<i32>>(1)?);
        let mut postings: Vec<_> = pairs.map(|(origin, count)| (origin as u64, count as u32)).collect();
        postings.sort_unstable();
        Ok(postings)
    }
}

/// Adds a record to the index, or takes it out.
fn post(pending: &mut Pending, collection: i64, (origin, derived): Document, is_added: bool) {
    let terms = derived.terms();
    let (mut places, mut length) = (HashMap::from([("", Vec::new())]), 0u32);
    for term in terms.split_terminator(' ') {
        places.entry(term).or_default().extend(length.to_be_bytes());
        length += 1;
    }
    for (term, places) in places {
        pending.set(&POSTINGS, params![collection, term, origin.0], is_added.then(|| params![length, &places[..]]));
    }
    let sign: i64 = if is_added { 1 } else { -1 };
    pending.add(ADD_TO_TOTALS, params![collection, sign, sign * i64::from(length)]);
}
