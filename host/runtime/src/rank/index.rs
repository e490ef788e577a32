//! One collection's index, and how it follows the store.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use witmoot_embed::{Model, Quantised};
use witmoot_store::{Collection, Current, Epoch, Error, Records, Result, Store, texts_at};

use super::filler::Filler;
use super::meanings::{self, Meanings};
use super::rows::{Filter, Fingerprint, Row, Rows};
use super::words::{self, Postings};
use crate::Failure;
use crate::capability::wit::rank::{MeaningRanking, Word, WordRanking};
use crate::failure::code;

pub(crate) struct Index {
    pub(super) store: Weak<Store>,
    pub(super) collection: Collection,
    pub(super) declared: witmoot_catalog::Collection,
    pub(super) filler: Filler,
    is_built: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    epoch: Option<Epoch>,
    cursor: u64,
    rows: Rows,
    postings: Postings,
    /// None until someone asks about meaning.
    meanings: Option<Meanings>,
}

impl Index {
    pub(super) fn new(store: &Arc<Store>, collection: Collection, declared: witmoot_catalog::Collection) -> Self {
        let (filler, is_built, state) = Default::default();
        Self { store: Arc::downgrade(store), collection, declared, filler, is_built, state }
    }

    /// Until it is, catching up means reading every record.
    pub(crate) fn is_built(&self) -> bool {
        self.is_built.load(Relaxed)
    }

    pub(crate) fn count(&self, filter: &Filter) -> Result<u32> {
        self.look(|state, _| Ok(state.rows.select(filter).rows.len() as u32))
    }

    pub(crate) fn by_words(&self, words: &[Word], filter: &Filter, limit: usize) -> Result<WordRanking> {
        let terms: Vec<_> = words.iter().map(words::terms_of).collect();
        let rank = |state: &mut State, records: &mut Records, despite_backlog: bool| {
            let unknown: Vec<_> = terms.iter().flatten().filter(|term| !state.postings.has(term)).collect();
            let is_behind = !unknown.is_empty() && records.has_text_backlog(&self.collection)?;
            if is_behind && !despite_backlog {
                return Ok(None);
            }
            let mut list_of = |term: &String| state.postings.get(term, records, &self.collection, &state.rows);
            let lists: Result<Vec<_>> = terms.iter().map(|terms| terms.iter().map(&mut list_of).collect()).collect();
            if is_behind {
                terms.iter().flatten().for_each(|term| state.postings.forget(term));
            }
            let selection = state.rows.select(filter);
            Ok(Some(words::rank(words, &lists?, &state.rows, &selection, limit)))
        };
        // What is still in the backlog the second time was written after this call began.
        let mut despite_backlog = false;
        loop {
            if let Some(ranking) = self.look(|state, records| rank(state, records, despite_backlog))? {
                return Ok(ranking);
            }
            self.store()?.index_text()?;
            despite_backlog = true;
        }
    }

    /// None, if the caller `can_wait` and some of the filter's records have a vector coming.
    pub(crate) fn by_meaning(
        &self,
        model: &Model,
        query: &Quantised,
        filter: &Filter,
        limit: usize,
        can_wait: bool,
    ) -> Result<Option<MeaningRanking>, Failure> {
        self.look_at_meanings(model, |rows, meanings, _| {
            if !meanings.vectors.takes(query) {
                return Ok(Err(Failure::new(code::MODEL_FAILED, super::filler::length_changed(model))));
            }
            let selection = rows.select(filter);
            let is_early = can_wait && meanings.due().any(|number| selection.has(number));
            Ok(Ok((!is_early).then(|| meanings.rank(model, query, rows, &selection, limit))))
        })?
    }

    pub(super) fn look_at_meanings<T>(
        &self,
        model: &Model,
        work: impl FnOnce(&mut Rows, &mut Meanings, &mut Records) -> Result<T>,
    ) -> Result<T> {
        self.look(|State { rows, meanings, .. }, records| {
            let space = meanings::space_of(model);
            meanings.take_if(|meanings| meanings.space != space);
            let meanings = meanings.get_or_insert_with(|| Meanings::new(space, rows));
            meanings.follow(records, &self.collection, rows)?;
            work(rows, meanings, records)
        })
    }

    pub(super) fn store(&self) -> Result<Arc<Store>> {
        self.store.upgrade().ok_or_else(|| Error::Fault("the store has been closed".into()))
    }

    /// What is embedded of a record.
    pub(super) fn meaning_of(&self, body: &str) -> String {
        let [texts] = texts_at(body, [&self.declared.embed]);
        joined(&texts)
    }

    /// Catches up with a new snapshot, and lets `work` see both. The snapshot is taken under the lock, so none is
    /// older than the one before.
    fn look<T>(&self, work: impl FnOnce(&mut State, &mut Records) -> Result<T>) -> Result<T> {
        let (store, mut state) = (self.store()?, self.state.lock());
        let mut snapshot = store.snapshot()?;
        let mut records = snapshot.records();
        let epoch = Some(records.epoch()?);
        if state.epoch != epoch || state.rows.is_mostly_gaps() {
            *state = State { epoch, ..State::default() };
        }
        let cursor = state.cursor;
        let followed =
            records.follow(&self.collection, cursor, |key, current| state.take_in(key, current, &self.declared));
        // A pass over every record that stopped part of the way would not be told what was deleted since.
        state.cursor = followed.inspect_err(|_| state.epoch = state.epoch.filter(|_| cursor > 0))?;
        self.is_built.store(true, Relaxed);
        work(&mut state, &mut records)
    }
}

impl State {
    fn take_in(&mut self, key: &str, current: Option<Current>, declared: &witmoot_catalog::Collection) {
        let mut place = self.rows.with_key(key);
        let origin = current.as_ref().map(|current| current.origin);
        if let Some(gone) = place.take_if(|number| origin != Some(self.rows[*number].origin)) {
            self.rows.remove(gone);
            self.meanings.iter_mut().for_each(|meanings| meanings.reset(gone, false));
        }
        let Some(Current { origin, body }) = current else { return };
        let [text, embed, labels] = texts_at(body, [&declared.text, &declared.embed, &declared.labels]);
        let (text, embed) = (joined(&text), joined(&embed));
        let (words, meaning) = (fingerprint(&text), (!embed.is_empty()).then(|| fingerprint(&embed)));
        let before = place.map(|number| (self.rows[number].words, self.rows[number].meaning));
        let row = Row { key: key.into(), origin, length: words::length(&text), words, meaning, ..Row::default() };
        let number = self.rows.put(place, row, labels);
        match before {
            None => self.postings.add_row(number, &text),
            Some((old, _)) if old != words => self.postings = Postings::default(),
            Some(_) => {}
        }
        if before.is_none_or(|(_, old)| old != meaning) {
            self.meanings.iter_mut().for_each(|meanings| meanings.reset(number, meaning.is_some()));
        }
    }
}

fn joined(texts: &[String]) -> String {
    texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

pub(super) fn fingerprint(text: &str) -> Fingerprint {
    let digest = Sha256::digest(text);
    std::array::from_fn(|at| digest[at])
}
