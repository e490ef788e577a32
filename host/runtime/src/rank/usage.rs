//! When records were last of use. Touches gather in memory, so that a read never waits for the disk.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use witmoot_store::{Collection, Records, Result, Store};

const SPACE: &str = "touched";
const SAVE_AFTER: Duration = Duration::from_secs(2);
/// A time that is saved is brought up to date only when it is this much out.
const PRECISION_MS: u64 = 60_000;
/// Beyond this many in a collection, touches are dropped until those before them are saved.
const MAX_UNSAVED: usize = 50_000;

#[derive(Default)]
pub(crate) struct Usage {
    unsaved: Mutex<Vec<Touches>>,
    is_save_due: AtomicBool,
    saving: Mutex<()>,
}

#[derive(Clone)]
struct Touches {
    store: Arc<Store>,
    collection: Collection,
    times: HashMap<String, u64>,
}

impl Usage {
    pub(crate) fn touch(
        self: &Arc<Self>,
        threads: &Handle,
        store: &Arc<Store>,
        collection: &Collection,
        keys: Vec<String>,
    ) {
        let mut unsaved = self.unsaved.lock();
        if !self.is_save_due.swap(true, Relaxed) {
            let usage = self.clone();
            threads.spawn(async move {
                tokio::time::sleep(SAVE_AFTER).await;
                tokio::task::spawn_blocking(move || usage.save());
            });
        }
        let place = unsaved.iter().position(|touches| touches.are_of(store, collection)).unwrap_or_else(|| {
            unsaved.push(Touches { store: store.clone(), collection: collection.clone(), times: HashMap::new() });
            unsaved.len() - 1
        });
        let (times, now) = (&mut unsaved[place].times, jiff::Timestamp::now().as_millisecond().cast_unsigned());
        if times.len() < MAX_UNSAVED {
            times.extend(keys.into_iter().map(|key| (key, now)));
        }
    }

    pub(crate) fn last_touched(
        &self,
        store: &Arc<Store>,
        records: &mut Records,
        collection: &Collection,
        keys: &[String],
    ) -> Result<Vec<Option<u64>>> {
        let recent: Vec<_> = {
            let unsaved = self.unsaved.lock();
            let of_collection = || unsaved.iter().filter(|touches| touches.are_of(store, collection));
            keys.iter().map(|key| of_collection().filter_map(|touches| touches.times.get(key).copied()).max()).collect()
        };
        keys.iter().zip(recent).map(|(key, recent)| Ok(recent.max(saved(records, collection, key)?))).collect()
    }

    /// Touches stay in memory until they are in the store, so that they can be read all the while.
    pub(crate) fn save(&self) {
        let _alone = self.saving.lock();
        self.is_save_due.store(false, Relaxed);
        let all = self.unsaved.lock().clone();
        for touches in all {
            if let Err(error) = touches.save() {
                tracing::warn!("cannot note which records of {} were used: {error}", touches.collection.name());
            }
            self.unsaved.lock().retain_mut(|unsaved| {
                if unsaved.are_of(&touches.store, &touches.collection) {
                    unsaved.times.retain(|key, time| touches.times.get(key) != Some(time));
                }
                !unsaved.times.is_empty()
            });
        }
    }
}

impl Touches {
    fn are_of(&self, store: &Arc<Store>, collection: &Collection) -> bool {
        Arc::ptr_eq(&self.store, store) && self.collection.name() == collection.name()
    }

    fn save(&self) -> Result<()> {
        let (mut snapshot, mut news) = (self.store.snapshot()?, Vec::new());
        let epoch = snapshot.records().epoch()?;
        for (key, time) in &self.times {
            if saved(&mut snapshot.records(), &self.collection, key)?
                .is_none_or(|old| old.saturating_add(PRECISION_MS) <= *time)
            {
                news.push((key.as_str(), time.to_be_bytes()));
            }
        }
        drop(snapshot);
        if !news.is_empty() {
            let values: Vec<_> = news.iter().map(|(key, time)| (*key, time.as_slice())).collect();
            self.store.put_asides(&self.collection, SPACE, epoch, &values)?;
        }
        Ok(())
    }
}

fn saved(records: &mut Records, collection: &Collection, key: &str) -> Result<Option<u64>> {
    Ok(records.aside(collection, SPACE, key)?.and_then(|bytes| Some(u64::from_be_bytes(bytes.try_into().ok()?))))
}
