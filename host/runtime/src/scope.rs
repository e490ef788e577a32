//! One snapshot or one transaction, shared by an operation and all that it calls.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use witmoot_store::{self as store, Collection, Hit, Link, Records, Savepoint, Search, Snapshot, Step, Transaction};

use crate::approvals::{self, Request};
use crate::failure::excerpt;
use crate::key_changes::KeyChange;
use crate::limits::Limit;
use crate::observe::{self, StoreUse};
use crate::plugin::{Plugin, migration};
use crate::run::Run;
use crate::{Failure, Written};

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
    /// Plugins whose records are of their own data version, in this snapshot or transaction.
    checked: Vec<Arc<Plugin>>,
    /// A plugin whose records are not. The transaction gives way to its migration, and starts again.
    unmigrated: Option<Arc<Plugin>>,
    notes: Notes,
    /// For approval. They are written even if the rest is undone, and under the same lock, so a call gets only one.
    requests: Vec<Request>,
    calls: usize,
    lines_logged: usize,
    /// Lines that an attempt logged before it was undone, and that the next will log again.
    lines_to_skip: usize,
}

impl State {
    /// The plugin that owns a collection, unless its records are known to be fit for it.
    fn unchecked(&self, run: &Run, collection: &Collection) -> Option<Arc<Plugin>> {
        let owns = |plugin: &Arc<Plugin>| {
            collection.name().strip_prefix(plugin.name()).is_some_and(|rest| rest.starts_with('/'))
        };
        if self.checked.iter().any(owns) { None } else { run.owner_of(collection) }
    }

    /// Before the work is done again.
    fn forget_attempt(&mut self, run: &Run) {
        run.refund_calls(std::mem::take(&mut self.calls));
        self.lines_to_skip = self.lines_to_skip.max(std::mem::take(&mut self.lines_logged));
        self.checked.clear();
    }
}

/// What the operations say about the entry that they are making.
#[derive(Clone, Default)]
struct Notes {
    steps: Vec<Step>,
    summary: String,
    session: Option<String>,
    persona: Option<String>,
    original_time: Option<Timestamp>,
    key_changes: Vec<Arc<KeyChange>>,
}

impl Notes {
    fn summarize(&mut self, line: &str) {
        let summary = &mut self.summary;
        if let Some(room) = MAX_SUMMARY_BYTES.checked_sub(summary.len()) {
            summary.extend([if summary.is_empty() { "" } else { "\n" }, &excerpt(line, room)]);
        }
    }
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
        let scope = Arc::new(Self { run: run.clone(), writes: run.looks_back_to().is_none(), state: Mutex::default() });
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
        // A migration cannot be split, so it has all of its run's time.
        state.ends_at = (!self.run.is_migration()).then(|| self.run.elapsed() + self.run.limits().write_time);
    }

    /// Returns false if the work has to be done again.
    fn conclude(&self, succeeded: bool) -> Result<bool, Failure> {
        let mut state = self.state.lock();
        let mut notes = std::mem::take(&mut state.notes);
        let (session, key_changes) = (notes.session.take(), std::mem::take(&mut notes.key_changes));
        let requests = std::mem::take(&mut state.requests);
        if let Some(plugin) = state.unmigrated.take() {
            state.transaction = None;
            state.forget_attempt(&self.run);
            drop(state);
            self.run.check()?;
            self.run.migrate(&plugin);
            return Ok(false);
        }
        let ending = state.transaction.is_some().then(|| observe::store(&self.run, StoreUse::End));
        if let Some(mut transaction) = state.transaction.take() {
            self.run.check_saved()?;
            let finished = match succeeded && transaction.has_changes() {
                keeps if !requests.is_empty() => {
                    self.finish_asking(&mut transaction, keeps.then_some(notes), &requests)
                }
                true => self.finish(&mut transaction, notes),
                false if transaction.is_interrupted() => Err(store::Error::Interrupted),
                false => Ok(()),
            };
            if let Err(store::Error::Interrupted) = finished {
                self.run.check()?;
                transaction.restart(self.run.deadline())?;
                state.forget_attempt(&self.run);
                state.transaction = Some(transaction);
                return Ok(false);
            }
            finished?;
            self.run.depend_on(transaction.receipt());
        }
        drop(ending);
        if succeeded && !key_changes.is_empty() {
            self.run.sync()?;
            key_changes.iter().for_each(|change| change.confirm());
        }
        if let Some(session) = session.filter(|_| succeeded) {
            *self.run.session.lock() = Some(session);
        }
        Ok(true)
    }

    fn finish(&self, transaction: &mut Transaction, notes: Notes) -> store::Result<()> {
        let mut draft = self.run.draft(notes.steps, notes.summary);
        draft.persona = draft.persona.or(notes.persona);
        draft.extensions.extend(notes.original_time.map(|time| ("originalTime".into(), format!("{time:.3}").into())));
        let mut written = self.run.account.written.lock();
        let entry = written.is_some().then(|| Written::of(&draft));
        transaction.finish(draft)?;
        written.iter_mut().zip(entry).for_each(|(written, entry)| written.push(entry));
        Ok(())
    }

    /// With no `notes`, the requests are all that is left of the transaction.
    fn finish_asking(
        &self,
        transaction: &mut Transaction,
        notes: Option<Notes>,
        asked: &[Request],
    ) -> store::Result<()> {
        let mut notes =
            notes.map_or_else(|| transaction.undo_to(Savepoint::default()).map(|()| Notes::default()), Ok)?;
        let (step, summary) = approvals::file(transaction, asked)?;
        notes.steps.push(step);
        notes.summarize(&summary);
        self.finish(transaction, notes)
    }

    pub(crate) fn with_requests<T>(&self, work: impl FnOnce(&mut Vec<Request>) -> T) -> T {
        work(&mut self.state.lock().requests)
    }

    pub(crate) fn writes(&self) -> bool {
        self.writes
    }

    /// Fails once a transaction is over its time, or has been undone.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        let state = self.state.lock();
        if state.unmigrated.is_some() || state.transaction.as_ref().is_some_and(Transaction::is_interrupted) {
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
        let _timer = observe::store(&self.run, StoreUse::Read);
        let mut state = self.state.lock();
        match read(self.snapshot(&mut state, collection)?.records()) {
            Err(store::Error::Redefined) => {
                self.run.excuse(|| self.run.store()?.redefine(collection))?;
                (state.snapshot, state.checked) = (None, Vec::new());
                read(self.snapshot(&mut state, collection)?.records())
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
        if let Some(plugin) = state.unchecked(&self.run, collection) {
            if self.transaction(&mut state)?.read(|mut records| migration::is_due(&mut records, &plugin))? {
                self.run.check_migration(&plugin)?;
                state.unmigrated = Some(plugin);
                return Err(store::Error::Interrupted);
            }
            state.checked.push(plugin);
        }
        let transaction = self.transaction(&mut state)?;
        let _timer = observe::store(&self.run, StoreUse::Transact);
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

    pub(crate) fn undo_to(&self, savepoint: Savepoint) -> store::Result<()> {
        self.transaction(&mut self.state.lock())?.undo_to(savepoint)
    }

    pub(crate) fn note_call(&self, step: &Step) {
        let mut state = self.state.lock();
        state.calls += 1;
        if self.writes && !state.notes.steps.contains(step) {
            state.notes.steps.push(step.clone());
        }
    }

    /// A step of the host's own.
    pub(crate) fn note_step(&self, step: Step) {
        crate::rights::push_new(&mut self.state.lock().notes.steps, step);
    }

    pub(crate) fn note_session(&self, session: String) {
        self.state.lock().notes.session = Some(session);
    }

    pub(crate) fn note_persona(&self, persona: String) {
        self.state.lock().notes.persona.get_or_insert(persona);
    }

    pub(crate) fn note_original_time(&self, time: Timestamp) {
        let earliest = &mut self.state.lock().notes.original_time;
        *earliest = Some(earliest.map_or(time, |earlier| earlier.min(time)));
    }

    pub(crate) fn note_key_change(&self, change: Arc<KeyChange>) {
        self.state.lock().notes.key_changes.push(change);
    }

    pub(crate) fn destroys_key(&self, id: &str) -> bool {
        self.state.lock().notes.key_changes.iter().any(|change| change.destroys(id))
    }

    pub(crate) fn link(&self, seq: u64) -> store::Result<Option<Link>> {
        if let Some(past) = self.run.past()?.filter(|_| !self.writes) {
            return past.link(seq);
        }
        let mut state = self.state.lock();
        match self.writes {
            true => self.transaction(&mut state)?.link(seq),
            false => self.any_snapshot(&mut state)?.link(seq),
        }
    }

    /// The number of the last entry that this snapshot or transaction sees.
    pub(crate) fn last_seq(&self) -> store::Result<u64> {
        if let Some(past) = self.run.past()?.filter(|_| !self.writes) {
            return Ok(past.seq());
        }
        let mut state = self.state.lock();
        match self.writes {
            true => Ok(self.transaction(&mut state)?.seq()? - 1),
            false => self.any_snapshot(&mut state)?.last_seq(),
        }
    }

    pub(crate) fn summarize(&self, line: &str) {
        self.state.lock().notes.summarize(line);
    }

    /// Whether a line is new, rather than a repeat from an attempt that was undone.
    pub(crate) fn should_log(&self) -> bool {
        let mut state = self.state.lock();
        state.lines_logged += 1;
        state.lines_logged > state.lines_to_skip
    }

    /// A snapshot in which the collection's records are of their plugin's data version.
    fn snapshot<'a>(&self, state: &'a mut State, collection: &Collection) -> store::Result<&'a mut Snapshot> {
        if self.run.recall(collection)? {
            state.snapshot = None;
        }
        while let Some(plugin) = state.unchecked(&self.run, collection) {
            if migration::is_due(&mut self.any_snapshot(state)?.records(), &plugin)? {
                self.run.check_migration(&plugin)?;
                (state.snapshot, state.checked) = (None, Vec::new());
                self.run.migrate(&plugin);
            } else {
                state.checked.push(plugin);
            }
        }
        self.any_snapshot(state)
    }

    fn any_snapshot<'a>(&self, state: &'a mut State) -> store::Result<&'a mut Snapshot> {
        let snapshot = state.snapshot.take().map_or_else(|| self.run.snapshot(), Ok)?;
        Ok(state.snapshot.insert(snapshot))
    }

    fn transaction<'a>(&self, state: &'a mut State) -> store::Result<&'a mut Transaction> {
        let transaction = match state.transaction.take() {
            Some(transaction) => transaction,
            None => {
                let _timer = observe::store(&self.run, StoreUse::Begin);
                let asked_at = self.run.elapsed();
                let transaction = self.run.store()?.begin(self.run.deadline())?;
                // Standing in line is no part of the write's own time.
                state.ends_at = state.ends_at.map(|end| end + self.run.elapsed().saturating_sub(asked_at));
                transaction
            }
        };
        let transaction = state.transaction.insert(transaction);
        self.run.account.trace.note_epoch(|| transaction.read(|mut records| records.epoch()))?;
        Ok(transaction)
    }
}
