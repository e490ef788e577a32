//! One snapshot or one transaction, shared by an operation and all that it calls.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use witmoot_store::{self as store, Collection, Hit, Records, Search, Snapshot, Step, Transaction};

use crate::Failure;
use crate::failure::excerpt;
use crate::limits::Limit;
use crate::run::Run;

/// A timeline shows summaries, so a long batch's is cut.
const MAX_SUMMARY_BYTES: usize = 2_000;

pub(crate) struct Scope {
    run: Arc<Run>,
    writes: bool,
    state: Mutex<State>,
}

/// The store is first touched when a guest first asks for it, so that starting an instance and
/// checking its arguments hold up no other writer.
#[derive(Default)]
struct State {
    snapshot: Option<Snapshot>,
    transaction: Option<Transaction>,
    /// On the run's clock.
    ends_at: Option<Duration>,
    notes: Notes,
    calls: usize,
    lines_logged: usize,
    /// Lines that an attempt logged before it was undone, and that the next will log again.
    lines_to_skip: usize,
}

/// What the operations say about the entry that they are making.
#[derive(Clone, Default)]
struct Notes {
    steps: Vec<Step>,
    summary: String,
    session: Option<String>,
}

impl Scope {
    pub(crate) fn reading(run: &Arc<Run>) -> Arc<Self> {
        Arc::new(Self { run: run.clone(), writes: false, state: Mutex::default() })
    }

    /// Runs `work` as one transaction, and runs it again if the store had to undo it.
    /// `callers` are the `waits` operations that led here.
    pub(crate) async fn transact<T, Work>(
        run: &Arc<Run>,
        callers: &[Step],
        work: impl Fn(Arc<Self>) -> Work,
    ) -> Result<T, Failure>
    where
        Work: Future<Output = Result<T, Failure>>,
    {
        let scope = Arc::new(Self { run: run.clone(), writes: true, state: Mutex::default() });
        loop {
            scope.start(callers);
            let outcome = work(scope.clone()).await;
            if scope.conclude(outcome.is_ok())? {
                return outcome;
            }
        }
    }

    fn start(&self, callers: &[Step]) {
        let mut state = self.state.lock();
        state.notes = Notes { steps: callers.to_vec(), ..Notes::default() };
        state.ends_at = Some(self.run.elapsed() + self.run.limits().write_time);
    }

    /// Returns false if the work has to be done again.
    fn conclude(&self, succeeded: bool) -> Result<bool, Failure> {
        let mut state = self.state.lock();
        let Notes { steps, summary, session } = std::mem::take(&mut state.notes);
        if let Some(mut transaction) = state.transaction.take() {
            let finished = match succeeded && transaction.has_changes() {
                true => transaction.finish(self.run.draft(steps, summary)),
                false if transaction.is_interrupted() => Err(store::Error::Interrupted),
                false => Ok(()),
            };
            if let Err(store::Error::Interrupted) = finished {
                self.run.check()?;
                transaction.restart(self.run.deadline())?;
                self.run.refund_calls(std::mem::take(&mut state.calls));
                state.lines_to_skip = state.lines_to_skip.max(std::mem::take(&mut state.lines_logged));
                state.transaction = Some(transaction);
                return Ok(false);
            }
            finished?;
            self.run.depend_on(transaction.receipt());
        }
        if let Some(session) = session.filter(|_| succeeded) {
            *self.run.session.lock() = Some(session);
        }
        Ok(true)
    }

    pub(crate) fn writes(&self) -> bool {
        self.writes
    }

    /// Fails once a transaction is over its time, or has been undone.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        let state = self.state.lock();
        if state.transaction.as_ref().is_some_and(Transaction::is_interrupted) {
            return Err(store::Error::Interrupted.into());
        }
        match state.ends_at {
            Some(end) if self.run.elapsed() >= end => Err(self.run.limits().exceeded(Limit::WriteTime, "the write")),
            _ => Ok(()),
        }
    }

    /// Resolves when the transaction has to stop. Only a guest that sleeps ever waits on this.
    pub(crate) async fn stopping(&self) -> Failure {
        loop {
            if let Err(reason) = self.check() {
                return reason;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub(crate) fn read<T>(
        &self,
        collection: &Collection,
        read: impl Fn(Records) -> store::Result<T>,
    ) -> store::Result<T> {
        if self.writes {
            return self.write(collection, |transaction| transaction.read(&read));
        }
        let store = self.run.store()?;
        let slot = &mut self.state.lock().snapshot;
        let snapshot = slot.take().map_or_else(|| store.snapshot(), Ok)?;
        match read(slot.insert(snapshot).records()) {
            Err(store::Error::Redefined) => {
                self.run.excuse(|| store.redefine(collection))?;
                read(slot.insert(store.snapshot()?).records())
            }
            other => other,
        }
    }

    pub(crate) fn search(&self, collection: &Collection, search: &Search) -> store::Result<Vec<Hit>> {
        if self.writes || !self.read(collection, |mut records| records.has_text_backlog(collection))? {
            return self.read(collection, |mut records| records.search(collection, search));
        }
        self.run.store()?.index_text()?;
        Self::reading(&self.run).read(collection, |mut records| records.search(collection, search))
    }

    pub(crate) fn write<T>(
        &self,
        collection: &Collection,
        write: impl Fn(&mut Transaction) -> store::Result<T>,
    ) -> store::Result<T> {
        let mut state = self.state.lock();
        let transaction = self.transaction(&mut state)?;
        match write(transaction) {
            Err(store::Error::Redefined) => {
                self.run.excuse(|| transaction.redefine(collection))?;
                write(transaction)
            }
            other => other,
        }
    }

    /// Runs a nested call, and undoes it alone if it fails.
    pub(crate) async fn nest<T>(&self, call: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let (savepoint, notes) = {
            let mut state = self.state.lock();
            (self.transaction(&mut state)?.savepoint(), state.notes.clone())
        };
        let outcome = call.await;
        if outcome.is_err() {
            let mut state = self.state.lock();
            state.notes = notes;
            self.transaction(&mut state)?.undo_to(savepoint)?;
        }
        outcome
    }

    pub(crate) fn note_call(&self, step: &Step) {
        let mut state = self.state.lock();
        state.calls += 1;
        if self.writes && !state.notes.steps.contains(step) {
            state.notes.steps.push(step.clone());
        }
    }

    pub(crate) fn note_session(&self, session: String) {
        self.state.lock().notes.session = Some(session);
    }

    pub(crate) fn summarize(&self, line: &str) {
        let summary = &mut self.state.lock().notes.summary;
        if let Some(room) = MAX_SUMMARY_BYTES.checked_sub(summary.len()) {
            summary.extend([if summary.is_empty() { "" } else { "\n" }, &excerpt(line, room)]);
        }
    }

    /// Whether a line is new, rather than a repeat from an attempt that was undone.
    pub(crate) fn should_log(&self) -> bool {
        let mut state = self.state.lock();
        state.lines_logged += 1;
        state.lines_logged > state.lines_to_skip
    }

    fn transaction<'a>(&self, state: &'a mut State) -> store::Result<&'a mut Transaction> {
        let transaction = match state.transaction.take() {
            Some(transaction) => transaction,
            None => {
                let asked_at = self.run.elapsed();
                let transaction = self.run.store()?.begin(self.run.deadline())?;
                // Standing in line is no part of the write's own time.
                state.ends_at = state.ends_at.map(|end| end + self.run.elapsed().saturating_sub(asked_at));
                transaction
            }
        };
        Ok(state.transaction.insert(transaction))
    }
}
