//! Side effects on the ledger: the intent before, and the outcome after.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use witmoot_store::{self as store, Draft, Receipt, Step, Store, Transaction};

use crate::Failure;
use crate::failure::excerpt;
use crate::run::Run;

/// Room for the two longest paths of a rename, so that padding cannot push one off the ledger.
const MAX_SUMMARY_CHARS: usize = 8_500;

/// A side effect that has been announced. If it is dropped, its outcome is recorded as unknown.
pub(crate) struct Effect {
    run: Arc<Run>,
    steps: Vec<Step>,
    kind: &'static str,
    /// The entry that announced it, until the outcome has been recorded.
    intent: Option<u64>,
}

impl Effect {
    /// Returns once the intent is on disk. It blocks.
    pub(crate) fn announce(run: Arc<Run>, steps: Vec<Step>, kind: &'static str, what: &str) -> Result<Self, Failure> {
        run.count_call()?;
        let intent = record(&run, &steps, what, json!({"kind": kind, "phase": "intent"}))?;
        Ok(Self { run, steps, kind, intent: Some(intent) })
    }

    /// Returns once the outcome is on disk. It blocks.
    pub(crate) fn conclude(mut self, what: &str) -> Result<(), Failure> {
        let effect = json!({"kind": self.kind, "phase": "outcome", "intent": self.intent.take()});
        record(&self.run, &self.steps, what, effect).map(drop)
    }

    /// With details and records of the host's own. It reaches the disk with the run's next writes.
    pub(crate) fn conclude_with(
        mut self,
        what: &str,
        details: serde_json::Value,
        write: impl Fn(&mut Transaction) -> store::Result<()>,
    ) -> Result<(), Failure> {
        let effect = json!({"kind": self.kind, "phase": "outcome", "intent": self.intent.take(), "details": details});
        let draft = draft(&self.run, &self.steps, what, effect);
        let receipt = write_soon(self.run.store()?, |into| write(into).and_then(|()| into.finish(draft.clone())))?;
        self.run.depend_on(receipt);
        Ok(())
    }
}

impl Drop for Effect {
    fn drop(&mut self) {
        let Some(intent) = self.intent else { return };
        let (run, steps) = (self.run.clone(), std::mem::take(&mut self.steps));
        let effect = json!({"kind": self.kind, "phase": "outcome", "intent": intent});
        self.run.host.threads.spawn_blocking(move || {
            if let Err(failure) = record(&run, &steps, "Given up on; the outcome is unknown", effect) {
                tracing::warn!("cannot record the outcome of entry {intent}: {failure}");
            }
        });
    }
}

/// As [`Store::transact`], but it does not wait for the disk.
pub(crate) fn write_soon(
    store: &Store,
    write: impl Fn(&mut Transaction) -> store::Result<()>,
) -> store::Result<Receipt> {
    let deadline = || Instant::now() + Duration::from_secs(30);
    let mut transaction = store.begin(deadline())?;
    match write(&mut transaction) {
        Err(store::Error::Interrupted) => transaction.restart(deadline()).and_then(|()| write(&mut transaction)),
        other => other,
    }?;
    Ok(transaction.receipt())
}

fn draft(run: &Run, steps: &[Step], what: &str, effect: serde_json::Value) -> Draft {
    let mut draft = run.draft(steps.to_vec(), excerpt(&run.disclosed.mask(what.to_owned()), MAX_SUMMARY_CHARS));
    draft.extensions.insert("effect".into(), effect);
    draft
}

fn record(run: &Run, steps: &[Step], what: &str, effect: serde_json::Value) -> Result<u64, Failure> {
    let draft = draft(run, steps, what, effect);
    Ok(run.store()?.transact(|transaction| {
        run.account.trace.note_epoch(|| transaction.read(|mut records| records.epoch()))?;
        let seq = transaction.seq()?;
        transaction.finish(draft.clone()).map(|()| seq)
    })?)
}
