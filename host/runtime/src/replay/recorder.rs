//! Notes a script's events as they happen, and hands them to the store if the script made a ledger entry.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::shelf::{Label, RunState};
use super::tape::Deck;
use super::world::Seed;
use super::{Clock, Code, Event, Outcome, Recording};
use crate::run::Run;
use crate::{Dialect, Failure, Program};

const MAX_OPERATIONS_LISTED: usize = 8;

pub(crate) struct Recorder {
    pub(super) code: Option<Code>,
    pub(super) seed: Seed,
    dialect: Dialect,
    began: Instant,
    events: Vec<Event>,
    /// Each started call's place among the events, by its ticket.
    started: BTreeMap<u32, usize>,
    /// None once something has not fitted. Nothing after that is noted either.
    room: Option<usize>,
}

impl Recorder {
    pub(super) fn new(program: &Program, dialect: Dialect, limit: usize) -> Self {
        let room = limit.checked_sub(program.source_bytes());
        let (events, started) = Default::default();
        let code = room.map(|_| Code::of(program));
        Self { code, seed: rand::random(), dialect, began: Instant::now(), events, started, room }
    }

    /// Returns its place among the events, if it fitted.
    pub(crate) fn add(&mut self, event: Event) -> Option<usize> {
        self.take_room(event.size())?;
        self.events.push(event);
        Some(self.events.len() - 1)
    }

    /// Whether it is still worth making an event.
    pub(crate) fn has_room(&self) -> bool {
        self.room.is_some()
    }

    pub(crate) fn answer(&mut self, place: usize, answer: Outcome) -> Option<()> {
        self.take_room(answer.size())?;
        let (Event::Call { outcome, .. } | Event::Batch { outcome, .. }) = &mut self.events[place] else { return None };
        *outcome = Some(answer);
        Some(())
    }

    pub(crate) fn start(&mut self, ticket: u32, place: usize) {
        self.started.insert(ticket, place);
    }

    pub(crate) fn finish(&mut self, ticket: u32, answer: Outcome) -> Option<usize> {
        let place = self.started.remove(&ticket)?;
        self.answer(place, answer)?;
        self.add(Event::Finished { step: place + 1 })
    }

    pub(super) fn add_reading(&mut self, clock: Clock, micros: u64) {
        match self.events.last_mut() {
            Some(Event::Clock { clock: last, micros: then, times }) if (*last, *then) == (clock, micros) => *times += 1,
            _ => drop(self.add(Event::Clock { clock, micros, times: 1 })),
        }
    }

    fn take_room(&mut self, bytes: usize) -> Option<()> {
        self.room = self.room?.checked_sub(bytes);
        self.room.map(drop)
    }
}

/// Ends the recording. It is called before the run waits for the disk, so that one commit serves both.
pub(crate) fn keep(run: &Run, outcome: &Result<String, Failure>) {
    if !run.tape.has_acted() {
        return;
    }
    let Deck::Recording(recorder) = std::mem::take(&mut *run.tape.deck.lock()) else { return };
    if let Err(error) = shelve(run, *recorder, outcome) {
        tracing::warn!("cannot keep the recording of run {}: {error}", hex::encode(run.account.id));
    }
}

fn shelve(run: &Run, mut recorder: Recorder, outcome: &Result<String, Failure>) -> anyhow::Result<()> {
    let Some(store) = run.existing_store()? else { return Ok(()) };
    let trace = &run.account.trace;
    let state = match recorder.add(Event::ending(outcome)) {
        _ if trace.has_left_project.load(Relaxed) => RunState::Private,
        Some(_) => RunState::Complete,
        None => RunState::Incomplete,
    };
    let Recorder { mut code, seed, dialect, began, mut events, .. } = recorder;
    events.extend((state == RunState::Incomplete).then_some(Event::Cut));
    let mut is_masked = false;
    for secrets in [&run.disclosed, &run.host.known_secrets.now(&run.host.home.secrets())] {
        is_masked |= code.as_mut().is_some_and(|code| code.mask(secrets));
        events.iter_mut().for_each(|event| is_masked |= event.mask(secrets));
    }

    let (mut operations, mut calls) = (Vec::<String>::new(), 0);
    for name in events.iter().flat_map(Event::operations) {
        calls += 1;
        // A name that no operation has is the script's own text.
        let is_new = operations.len() < MAX_OPERATIONS_LISTED && !operations.iter().any(|known| known == name);
        operations.extend((is_new && trace.has_run(name)).then(|| name.to_owned()));
    }
    let label = Label {
        caller: run.caller.stamp(),
        persona: run.caller.deputy.persona.clone(),
        duration_ms: began.elapsed().as_micros() as f64 / 1e3,
        operations,
        calls,
        has_failed: outcome.is_err(),
        state,
    };
    let recording = Recording {
        code,
        engine: run.host.script_engine.digest.into(),
        thoughtbox_catalog: dialect == Dialect::Thoughtbox,
        seed: hex::encode(seed),
        plugins: trace.plugins(),
        is_masked,
        events,
    };
    let id = hex::encode(run.account.id);
    let stored = witmoot_store::Recording {
        name: if run.is_inner() { format!("{id}.{}", trace.inner_scripts.fetch_add(1, Relaxed) + 1) } else { id },
        time: jiff::Timestamp::now().as_millisecond(),
        plugins: recording.plugins.iter().map(|plugin| &*plugin.name).collect::<Vec<_>>().join(" "),
        label: serde_json::to_string(&label)?,
        body: (state != RunState::Private).then(|| serde_json::to_vec(&recording)).transpose()?,
    };
    Ok(store.keep_recording(stored, trace.epoch.get().copied(), run.host.replay.retention())?)
}
