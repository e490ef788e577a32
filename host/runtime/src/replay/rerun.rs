//! Runs a script against a recording.

use serde::Serialize;

use super::player::Player;
use super::shelf::damaged;
use super::tape::Deck;
use super::{Code, Difference, Event, RunDetail, Runs};
use crate::dispatch::Place;
use crate::failure::code;
use crate::run::Run;
use crate::script::{self, Programs, Script};
use crate::{Dialect, Failure, Mode, Program};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replayed {
    pub id: String,
    pub verdict: Verdict,
    pub difference: Option<Difference>,
    /// How many calls, and how many log lines, were as recorded.
    pub calls: usize,
    pub lines: usize,
    /// What the script logged this time.
    pub logs: Vec<String>,
    pub ending: Event,
    /// These two can explain a difference.
    pub is_masked: bool,
    pub has_other_engine: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Identical,
    Different,
    /// There is no difference as far as the recording goes.
    Incomplete,
}

impl Runs {
    /// Runs the recorded script, or `code` in its place. No operation is called. Dropping the future stops it.
    pub async fn replay(&self, detail: RunDetail, code: Option<Program>) -> Result<Replayed, Failure> {
        let work = move |run: &_| (replay(run, detail, code), || ());
        self.host.on_own_thread(self.operator.clone(), Some(self.project.clone()), None, work).await?
    }
}

fn replay(run: &std::sync::Arc<Run>, detail: RunDetail, given: Option<Program>) -> Result<Replayed, Failure> {
    let RunDetail { listing, recording, .. } = detail;
    let (id, host) = (listing.id, &run.host);
    let cannot = |why: &str| Failure::new(code::NOT_FOUND, format!("the recording {id} cannot be replayed: {why}"));
    let shortfall = || cannot(listing.label.state.shortfall().unwrap_or("it is gone"));
    let recording = recording.ok_or_else(shortfall)?;
    let recorded = recording.code.ok_or_else(shortfall)?;
    let program = match (given, recorded.clone()) {
        // The new code of a notebook's cell imports what the old one could.
        (Some(Program::Source(source)), Code::Modules(mut modules)) if !modules.is_empty() => {
            modules[0].1 = source;
            Some(Program::Modules(modules))
        }
        (Some(given), _) => Some(given),
        (None, Code::Source(source)) => Some(Program::Source(source)),
        (None, Code::Modules(modules)) => Some(Program::Modules(modules)),
        (None, Code::Component(digest)) if Programs::restore(host, &digest) => None,
        (None, Code::Component(digest)) => {
            return Err(cannot(&format!(
                "its compiled script, {digest}, is not in the cache; name the file with --code"
            )));
        }
    };
    let code = program.as_ref().map_or_else(|| recorded.clone(), Code::of);
    let has_other_engine = recording.engine != host.script_engine.digest && !matches!(code, Code::Component(_));
    let seed = hex::decode(&recording.seed).ok().and_then(|seed| seed.try_into().ok()).ok_or_else(|| damaged(&id))?;
    let ended = listing.time.parse().map_or(0, |time: jiff::Timestamp| time.as_microsecond() as u64);
    let began = ended.saturating_sub((listing.label.duration_ms * 1e3) as u64);
    let (is_changed, secrets) = (code != recorded, host.known_secrets.now(&host.home.secrets()));
    let player = Player::new((code, is_changed), seed, recording.events, began, secrets.clone());
    *run.tape.deck.lock() = Deck::Playing(Box::new(player));

    // The tape answers every call. Should one get past it, a search may call nothing.
    let dialect = if recording.thoughtbox_catalog { Dialect::Thoughtbox } else { Dialect::Native };
    let script = Script::new(run, Place::default(), Mode::Search).speaking(dialect);
    // With no bytes, the tape's digest says which component is meant.
    let program = program.unwrap_or(Program::Component(Vec::new()));
    let outcome = host.threads.block_on(script::evaluate(script, program, &mut None));
    let concluded = run.tape.play(run, |player| (player.conclude(&outcome), player.calls, player.lines));
    let ((difference, ending), calls, lines) = concluded.expect("only a run that makes an entry ends its tape");
    let verdict = match (&difference, &ending) {
        (Some(_), _) => Verdict::Different,
        (None, Event::Cut) => Verdict::Incomplete,
        (None, _) => Verdict::Identical,
    };
    let logs = run.take_logs().shown().0.into_iter().map(|line| secrets.mask(line)).collect();
    Ok(Replayed {
        id,
        verdict,
        difference,
        calls,
        lines,
        logs,
        ending,
        is_masked: recording.is_masked,
        has_other_engine,
    })
}
