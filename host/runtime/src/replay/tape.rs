//! One script's tape, which is off, recording or playing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::player::Player;
use super::recorder::Recorder;
use super::world::{Seed, Stream};
use super::{Code, Event};
use crate::logs::Level;
use crate::run::Run;
use crate::{Dialect, Program};

#[derive(Default)]
pub(crate) struct Tape {
    pub(super) deck: Mutex<Deck>,
    has_acted: AtomicBool,
}

#[derive(Default)]
pub(super) enum Deck {
    #[default]
    Off,
    Recording(Box<Recorder>),
    Playing(Box<Player>),
}

impl Tape {
    /// Starts recording, unless that is turned off or this is a replay.
    pub(crate) fn begin(&self, run: &Run, program: &Program, dialect: Dialect) {
        let mut deck = self.deck.lock();
        if matches!(*deck, Deck::Off) && run.host.replay.record && run.looks_back_to().is_none() {
            *deck = Deck::Recording(Box::new(Recorder::new(program, dialect, run.host.replay.run_size as usize)));
        }
    }

    /// The script, or something that it called, is making a ledger entry.
    pub(crate) fn note_entry(&self) {
        self.has_acted.store(true, Relaxed);
    }

    pub(crate) fn has_acted(&self) -> bool {
        self.has_acted.load(Relaxed)
    }

    /// None unless it is recording.
    pub(crate) fn record<T>(&self, note: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
        if let Deck::Recording(recorder) = &mut *self.deck.lock() { Some(note(recorder)) } else { None }
    }

    /// None unless it is playing. Ends the run once the replay can go no further.
    pub(crate) fn play<T>(&self, run: &Run, ask: impl FnOnce(&mut Player) -> T) -> Option<T> {
        let Deck::Playing(player) = &mut *self.deck.lock() else { return None };
        let answer = ask(player);
        player.halt().map(|reason| run.stop(reason));
        Some(answer)
    }

    pub(crate) fn log(&self, run: &Run, level: Level, text: &str, by_plugin: bool) {
        let level = match level {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Warn => "warn",
            Level::Error => "error",
        };
        let line = || Event::Log { level: level.into(), text: text.into(), by_plugin };
        if self.record(|recorder| recorder.add(line())).is_none() {
            self.play(run, |player| player.log(line()));
        }
    }

    /// For `Math.random`.
    pub(crate) fn engine_seed(&self) -> (u64, u64) {
        self.seed().map_or_else(rand::random, |seed| (Stream::after_engine_seed(seed).0, 0))
    }

    /// The digest of a compiled script, which has been worked out already unless the tape is off.
    pub(crate) fn component(&self) -> Option<String> {
        let deck = self.deck.lock();
        let code = match &*deck {
            Deck::Off => None,
            Deck::Recording(recorder) => recorder.code.as_ref(),
            Deck::Playing(player) => Some(&player.code),
        };
        if let Some(Code::Component(digest)) = code { Some(digest.clone()) } else { None }
    }

    pub(super) fn seed(&self) -> Option<Seed> {
        match &*self.deck.lock() {
            Deck::Off => None,
            Deck::Recording(recorder) => Some(recorder.seed),
            Deck::Playing(player) => Some(player.seed),
        }
    }
}
