use std::time::{Duration, Instant};

use witmoot_store::{Link, Report, Store};

use super::Answered;
use super::policy::Use;
use super::wit::ledger;
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::{code, excerpt};

const MAX_PERSONA_CHARS: usize = 256;
/// Another process's commit sends no signal, so a wait looks. One look reads one row.
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// The pause grows from this, so that a short wait is not mostly pause.
const FIRST_LOOK: Duration = Duration::from_millis(1);
const ENTRIES_PER_LOOK: u32 = 64;
/// This process's commits cut a pause short, until so many have been of no interest. Many waits on a busy store then
/// cost no more than their looks.
const MAX_FALSE_ALARMS: u32 = 16;

// Outside a transaction there is no entry to describe, so the first three do nothing there.
impl ledger::Host for Call {
    fn summarize(&mut self, text: String) -> wasmtime::Result<()> {
        if let Some(scope) = &self.place.scope {
            scope.summarize(&self.run.disclosed.mask(text));
        }
        Ok(())
    }

    fn set_persona(&mut self, persona: String) -> wasmtime::Result<()> {
        if let Some(scope) = &self.place.scope {
            scope.note_persona(excerpt(&self.run.disclosed.mask(persona), MAX_PERSONA_CHARS));
        }
        Ok(())
    }

    fn set_original_time(&mut self, time: String) -> Answered<()> {
        let parsed = time.parse().map_err(|_| {
            let message = format!("{:?} is not a time such as 2026-01-31T09:30:00Z", excerpt(&time, 64));
            Failure::new(code::INVALID_ARGUMENT, message)
        });
        self.answer(parsed.map(|time| self.place.scope.iter().for_each(|scope| scope.note_original_time(time))))
    }

    fn entry_number(&mut self) -> Answered<u64> {
        self.answer(match self.place.scope.as_ref().filter(|scope| scope.writes()) {
            Some(scope) => scope.last_seq().map(|last| last + 1).map_err(Into::into),
            None => Err(Failure::new(code::DENIED, "only a `write` operation is making a ledger entry")),
        })
    }

    fn last_number(&mut self) -> Answered<u64> {
        self.answer(self.reading().and_then(|scope| Ok(scope.last_seq()?)))
    }

    fn entry(&mut self, number: u64) -> Answered<Option<ledger::Link>> {
        let convert = |Link { seq, hash, prev, time }| ledger::Link { number: seq, hash, prev, time };
        self.answer(link(self, number).map(|link| link.map(convert)))
    }

    fn verify(&mut self, whole: bool) -> Answered<ledger::Verdict> {
        self.answer(verify(self, whole).map(|Report { entries, passed_over, broken_at, problems, .. }| {
            ledger::Verdict { ok: problems.is_empty(), entries, checked_from: passed_over + 1, broken_at, problems }
        }))
    }

    async fn wait(&mut self, after: u64, timeout_ms: u32) -> Answered<Option<u64>> {
        self.answer(wait(self, after, Duration::from_millis(timeout_ms.into())).await)
    }
}

fn link(call: &Call, number: u64) -> Result<Option<Link>, Failure> {
    let known = call.run.last_link.lock().clone().filter(|known| known.seq == number);
    if known.is_some() {
        return Ok(known);
    }
    let found = call.reading()?.link(number)?;
    call.run.last_link.lock().clone_from(&found);
    Ok(found)
}

fn verify(call: &Call, whole: bool) -> Result<Report, Failure> {
    call.may(Use::Verify)?;
    let run = &call.run;
    run.sync()?;
    let Some(store) = run.host.stores.existing(&run.project)? else {
        let home = &run.host.home;
        return Ok(Store::verify_absent(&home.location(&run.project), &home.witness_of(&run.project))?);
    };
    let recent = || if whole { Ok(None) } else { store.verify_recent() };
    // Asked again in turn, since whoever went before may have verified all of it.
    let report =
        run.upkeep(|| recent()?.map_or_else(|| run.in_turn(|| recent()?.map_or_else(|| store.verify(), Ok)), Ok));
    Ok(run.as_of_then(report?)?)
}

async fn wait(call: &Call, mut after: u64, timeout: Duration) -> Result<Option<u64>, Failure> {
    call.may(Use::Wait)?;
    call.run.sync()?;
    let own = format!("{}/", call.target.plugin.name());
    let began = Instant::now();
    let give_up_at = began + timeout.min(call.run.time_to_spare());
    let mut alarms = 0;
    loop {
        call.run.check()?;
        let commit = call.run.existing_store()?.filter(|_| alarms < MAX_FALSE_ALARMS).map(|store| store.next_commit());
        let (entries, last) = {
            let mut snapshot = call.run.snapshot()?;
            (snapshot.entries_after(after, ENTRIES_PER_LOOK)?, snapshot.last_seq()?)
        };
        let mut changes = entries.iter().flat_map(|recorded| &recorded.entry.changes);
        if changes.any(|change| change.collection.starts_with(&own)) {
            return Ok(Some(last));
        }
        after = entries.last().map_or(after, |recorded| recorded.entry.seq);
        if after >= last {
            let Some(left) = give_up_at.checked_duration_since(Instant::now()) else { return Ok(None) };
            let pause = (began.elapsed() / 8).clamp(FIRST_LOOK, LOOK_EVERY).min(left);
            match commit {
                Some(commit) => alarms += u32::from(tokio::time::timeout(pause, commit).await.is_ok()),
                None => tokio::time::sleep(pause).await,
            }
        }
    }
}
