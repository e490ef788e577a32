//! Ranking a collection's records by their words and their meaning, from indexes that are kept in memory.
//!
//! An index holds nothing that the store does not, and catches up with the store each time that it is asked.

mod filler;
mod index;
mod keeper;
mod meanings;
mod rows;
mod usage;
mod words;

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use witmoot_embed::{Embedder, Settings};
use witmoot_store::{Collection, Store};

pub(crate) use self::index::Index;
pub(crate) use self::meanings::SPACES as VECTOR_SPACES;
pub(crate) use self::rows::Filter;
use self::usage::Usage;
use crate::Home;

pub(crate) struct Ranking {
    pub(crate) embedder: Arc<Embedder>,
    pub(crate) usage: Arc<Usage>,
    indexes: Mutex<Vec<Arc<Index>>>,
}

impl Ranking {
    pub(crate) fn new(home: &Home, settings: Settings) -> anyhow::Result<Self> {
        Ok(Self { embedder: Arc::new(home.embedder(settings)?), usage: Arc::default(), indexes: Mutex::default() })
    }

    /// An index lasts while its store is open, and the manifest declares the collection as it did.
    pub(crate) fn index(
        &self,
        store: &Arc<Store>,
        collection: &Collection,
        declared: &witmoot_catalog::Collection,
    ) -> Arc<Index> {
        let is_its = |index: &Index| {
            Weak::as_ptr(&index.store) == Arc::as_ptr(store) && index.collection.name() == collection.name()
        };
        let mut indexes = self.indexes.lock();
        if let Some(index) = indexes.iter().find(|index| is_its(index) && index.declared == *declared) {
            return index.clone();
        }
        indexes.retain(|index| index.store.strong_count() > 0 && !is_its(index));
        let index = Arc::new(Index::new(store, collection.clone(), declared.clone()));
        indexes.push(index.clone());
        index
    }
}

impl Home {
    pub fn embedder(&self, settings: Settings) -> anyhow::Result<Embedder> {
        let secrets = self.secrets();
        Embedder::new(settings, self.path(), move |name| secrets.get(name))
    }
}

/// The `limit` best of some rows' scores, best first, and the newest first among equals.
fn best(mut scores: Vec<(u32, f32)>, rows: &rows::Rows, limit: usize) -> Vec<(u32, f32)> {
    let order =
        |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then_with(|| rows[b.0].origin.cmp(&rows[a.0].origin));
    if scores.len() > limit {
        scores.select_nth_unstable_by(limit, order);
        scores.truncate(limit);
    }
    scores.sort_unstable_by(order);
    scores
}
