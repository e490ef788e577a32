//! The thread that embeds an index's records. It runs only while it has work, and someone wants that done.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use tokio::sync::Notify;
use witmoot_embed::{Embedder, Model, Quantised};
use witmoot_store::{Epoch, Lease, Store};

use super::index::{Index, fingerprint};
use super::meanings::{self, SPACES};
use super::rows::Filter;

/// About a second of a small model's time on two cores. A caller who starts to wait is served after that.
const BATCH_BYTES: usize = 16 << 10;
/// No more of a text than this counts towards a batch, since models read only its start.
const COUNTED_BYTES: usize = 1 << 10;
/// Work that nobody waits for goes on this long after the keeper last asked for it.
const ORDER_LASTS: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// A wait for the lease looks less and less often, since on PostgreSQL each look is a write.
const LOOK_AT_LEAST_EVERY: Duration = Duration::from_secs(1);
/// Texts that were refused come due again with no write to say so.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(60);
const MAX_REST: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Filler {
    orders: Mutex<Orders>,
    progress: Notify,
}

#[derive(Default)]
struct Orders {
    is_running: bool,
    /// The filters of the callers that are waiting. Their records go first.
    awaited: Vec<Weak<Filter>>,
    /// Until when the rest is wanted too.
    rest_until: Option<Instant>,
    /// What the keeper last started a pass for, and when.
    last_pass: Option<(String, Instant)>,
    /// When the last failure was, and how many there have been in a row.
    failed: Option<(Instant, u32)>,
    /// The space whose rivals have been dropped.
    tidied: Option<String>,
}

struct Batch {
    epoch: Epoch,
    /// Keys and texts.
    records: Vec<(Arc<str>, String)>,
}

impl Index {
    /// Has a filter's records embedded before any others, for as long as the caller keeps `filter`. Returns when there
    /// may be news: false if the model has failed since `began`.
    pub(crate) async fn await_vectors(
        self: &Arc<Self>,
        embedder: &Arc<Embedder>,
        filter: &Arc<Filter>,
        began: Instant,
    ) -> bool {
        let progress = self.filler.progress.notified();
        {
            let mut orders = self.filler.orders.lock();
            if orders.failed.is_some_and(|(at, _)| at >= began) {
                return false;
            }
            orders.awaited.retain(|known| known.strong_count() > 0 && known.as_ptr() != Arc::as_ptr(filter));
            orders.awaited.push(Arc::downgrade(filter));
            self.start(embedder, &mut orders);
        }
        // Another process's vectors send no signal.
        tokio::time::timeout(LOOK_EVERY, progress).await.ok();
        true
    }

    /// Has every record embedded. `situation` changes whenever there may be more to do.
    pub(super) fn keep_filled(self: &Arc<Self>, embedder: &Arc<Embedder>, situation: &str) {
        let mut orders = self.filler.orders.lock();
        orders.rest_until = Some(Instant::now() + ORDER_LASTS);
        let is_due = match (orders.failed, &orders.last_pass) {
            (Some((at, count)), _) => at.elapsed() >= Duration::from_secs(1 << count.min(16)).min(MAX_REST),
            (None, Some((last, at))) => last != situation || at.elapsed() >= LOOK_AGAIN_AFTER,
            (None, None) => true,
        };
        if is_due && !orders.is_running {
            orders.last_pass = Some((situation.to_owned(), Instant::now()));
            self.start(embedder, &mut orders);
        }
    }

    fn start(self: &Arc<Self>, embedder: &Arc<Embedder>, orders: &mut Orders) {
        if orders.is_running {
            return;
        }
        let (index, embedder) = (self.clone(), embedder.clone());
        let started = thread::Builder::new().name("embed-records".into()).spawn(move || {
            let fill = std::panic::AssertUnwindSafe(|| index.fill(&embedder));
            let outcome = std::panic::catch_unwind(fill).unwrap_or_else(|_| Err(anyhow::anyhow!("embedding crashed")));
            index.conclude(&mut index.filler.orders.lock(), outcome);
        });
        orders.is_running = true;
        if let Err(error) = started {
            self.conclude(orders, Err(error.into()));
        }
    }

    fn conclude(&self, orders: &mut Orders, outcome: Result<()>) {
        let before = orders.failed.take().map_or(0, |(_, count)| count);
        if let Err(why) = outcome {
            if before == 0 {
                tracing::warn!(
                    "some records of {} have no vector yet, and will be tried again: {why:#}",
                    self.collection.name()
                );
            }
            orders.failed = Some((Instant::now(), before + 1));
        }
        orders.is_running = false;
        self.filler.progress.notify_waiters();
    }

    fn fill(&self, embedder: &Embedder) -> Result<()> {
        let (store, mut written_with) = (self.store()?, None);
        let (line_name, turn_name) =
            (format!("embed-line/{}", self.collection.name()), format!("embed/{}", self.collection.name()));
        // Whoever is next holds a second lease. So processes alternate, and each can put its callers' records first.
        let (mut line, mut pause) = (None::<Lease>, LOOK_EVERY);
        loop {
            let model = embedder.model()?;
            if self.next_batch(&model, 1)?.records.is_empty() {
                drop(line);
                return written_with.map_or(Ok(()), |model: Arc<Model>| self.tidy(&store, &model));
            }
            if line.is_none() {
                line = store.try_lease(&line_name)?;
            }
            let Some(_turn) = line.as_ref().map(|_| store.try_lease(&turn_name)).transpose()?.flatten() else {
                thread::sleep(pause);
                pause = LOOK_AT_LEAST_EVERY.min(2 * pause);
                continue;
            };
            (line, pause) = (None, LOOK_EVERY);
            // Chosen again, since the last holder may have done some of it.
            self.embed(&store, &model, self.next_batch(&model, model.batch())?)?;
            written_with = Some(model);
            self.filler.progress.notify_waiters();
        }
    }

    fn next_batch(&self, model: &Model, most: usize) -> Result<Batch> {
        let (filters, wants_rest) = {
            let orders = self.filler.orders.lock();
            (Vec::from_iter(orders.awaited.iter().filter_map(Weak::upgrade)), orders.rest_until > Some(Instant::now()))
        };
        Ok(self.look_at_meanings(model, |rows, meanings, records| {
            let selections: Vec<_> = filters.iter().map(|filter| rows.select(filter)).collect();
            // The smallest first, so that a caller with few records does not wait on one with many.
            let wanted = selections.iter().filter(|selection| meanings.due().any(|number| selection.has(number)));
            let wanted = wanted.min_by_key(|selection| selection.rows.len());
            let due = meanings.due().filter(|&number| wanted.map_or(wants_rest, |selection| selection.has(number)));
            let (mut batch, mut bytes) = (Batch { epoch: records.epoch()?, records: Vec::new() }, 0);
            for key in due.take(most).map(|number| &rows[number].key) {
                let Some(row) = records.get(&self.collection, key)? else { continue };
                let text = self.meaning_of(&row.body);
                bytes += text.len().min(COUNTED_BYTES);
                batch.records.push((key.clone(), text));
                if bytes >= BATCH_BYTES {
                    break;
                }
            }
            Ok(batch)
        })?)
    }

    fn embed(&self, store: &Store, model: &Model, Batch { epoch, records }: Batch) -> Result<()> {
        let outcomes = model.documents(&Vec::from_iter(records.iter().map(|(_, text)| text.as_str())))?;
        let (mut made, mut refused) = (Vec::new(), Vec::new());
        for ((key, text), outcome) in records.iter().zip(outcomes) {
            match outcome {
                Ok(vector) => made.push((&**key, fingerprint(text), Quantised::new(&vector))),
                Err(why) => {
                    tracing::warn!("the record {key:?} of {} has no vector: {why}", self.collection.name());
                    refused.push((key, fingerprint(text)));
                }
            }
        }
        let fits = self.look_at_meanings(model, |rows, meanings, _| {
            let unchanged =
                |(key, text): (&Arc<str>, _)| rows.with_key(key).filter(|&number| rows[number].meaning == Some(text));
            refused.into_iter().filter_map(unchanged).for_each(|number| meanings.refuse(number));
            Ok(made.iter().all(|(_, _, vector)| meanings.vectors.takes(vector)))
        })?;
        ensure!(fits, length_changed(model));
        let values: Vec<_> = made.iter().map(|(key, text, vector)| (*key, meanings::encode(*text, vector))).collect();
        let values: Vec<_> = values.iter().map(|(key, value)| (*key, value.as_slice())).collect();
        store.put_asides(&self.collection, &meanings::space_of(model), epoch, &values)?;
        Ok(())
    }

    /// Drops other models' vectors once this one's are all there. Until then, going back costs nothing.
    fn tidy(&self, store: &Store, model: &Model) -> Result<()> {
        let space = meanings::space_of(model);
        let is_tidy = self.filler.orders.lock().tidied.as_ref() == Some(&space);
        if !is_tidy && self.look_at_meanings(model, |_, meanings, _| Ok(meanings.due().next().is_none()))? {
            store.drop_asides(&self.collection, SPACES, &space)?;
            self.filler.orders.lock().tidied = Some(space);
        }
        Ok(())
    }
}

pub(super) fn length_changed(model: &Model) -> String {
    format!(
        "the vectors of {} are not of the length that they were, so it is another model now; \
         set `dimensions` under [embed] to their new length, and the records are embedded again",
        model.name()
    )
}
