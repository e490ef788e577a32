//! Keeps a schedule going. It has a job for its next time or one for the end of its run, so it cannot overlap itself.

use witmoot_sdk::jobs::{self, Job};
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Collection, Error, Query, Result, time};

use crate::api::{Details, Fault, Missed, Run, RunStatus, Status};
use crate::{SCHEDULES, calendar, task};

pub(crate) const RUNS: Collection<Run> = Collection::new("runs");
const MAX_FAILURES: u32 = 3;

impl Details {
    /// Stores it, with the job that it now needs. That job runs as whoever is calling.
    pub(crate) fn save(self) -> Result<Self> {
        let key = format!("{}/tick", self.id);
        match self.next_at.as_deref().map(calendar::parse) {
            Some(at) if !self.running => jobs::schedule(&Job { at: Some(at), ..self.job(key, "schedule.step.tick")? })?,
            _ if jobs::current().is_some_and(|current| current.key == key) => {}
            _ => drop(jobs::cancel(&key)?),
        }
        SCHEDULES.put(&self.id, &self).map(|()| self)
    }

    pub(crate) fn delete(self) -> Result<Self> {
        ["tick", "check"].iter().try_for_each(|job| jobs::cancel(&format!("{}/{job}", self.id)).map(drop))?;
        self.stop_run()?;
        RUNS.delete_all(self.archive())?;
        SCHEDULES.delete(&self.id).map(|_| self)
    }

    pub(crate) fn paused(self, why: Option<String>) -> Self {
        Self { status: Status::Paused, paused_because: why, next_at: None, ..self }
    }

    /// Counts its next time from now.
    pub(crate) fn timed(self) -> Result<Self> {
        Self { next_at: None, ..self }.moved_on()
    }

    pub(crate) fn tick(mut self) -> Result<Self> {
        let (now, due) = (calendar::now(), self.next_at.as_deref().map(calendar::parse));
        match due.filter(|due| *due <= now && !self.running) {
            None => Ok(self),
            Some(due) if self.missed == Missed::Skip && now - due > calendar::grace()? => {
                self.add_run(RunStatus::Missed, None, None)?;
                self.moved_on()
            }
            Some(_) => self.begin(),
        }
    }

    pub(crate) fn begin(mut self) -> Result<Self> {
        let prompt = self.next_prompt.clone().filter(|_| self.self_loop).or(self.prompt.clone());
        let started = task::start(&self, prompt.as_deref());
        self.add_run(RunStatus::Running, started.as_ref().ok().cloned(), prompt)?;
        (self.running, self.remaining) = (true, self.remaining.map(|left| left.saturating_sub(1)));
        match started {
            Ok(_) => self.check(),
            Err(error) => self.end(Err(error)),
        }
    }

    pub(crate) fn check(self) -> Result<Self> {
        if !self.running {
            return Ok(self);
        }
        let run = self.latest()?;
        let (run_id, deadline) =
            (run.run_id.unwrap_or_default(), calendar::parse(&run.started_at) + u64::from(self.timeout_ms));
        match task::outcome(&self, &run_id).transpose() {
            Some(outcome) => self.end(outcome),
            None if calendar::now() >= deadline => {
                task::stop(&self, &run_id);
                let why = format!(
                    "The run took over {} ms, and was stopped. Raise the schedule's timeoutMs.",
                    self.timeout_ms
                );
                self.end(Err(Error::new("limit", why)))
            }
            None => {
                let job = self.job(format!("{}/check", self.id), "schedule.step.check")?;
                jobs::schedule(&Job { at: Some(deadline), signal: Some(task::signal(&self, &run_id)), ..job })
                    .map(|()| self)
            }
        }
    }

    /// For when its own job could not run, as after its caller's token was revoked.
    pub(crate) fn break_down(self, error: Error) -> Result<Self> {
        let why = format!("It could not run: {}", error.message);
        self.stop_run()?;
        Ok(if self.running { self.end(Err(error))? } else { self }.paused(Some(why)))
    }

    pub(crate) fn latest(&self) -> Result<Run> {
        RUNS.get(&self.run_key(self.runs))?.ok_or_else(|| Error::internal("The schedule's latest run is missing."))
    }

    pub(crate) fn archive(&self) -> Query<Run> {
        RUNS.by_key().prefix(format!("{}/", self.id))
    }

    pub(crate) fn run_key(&self, number: u32) -> String {
        format!("{}/{number:010}", self.id)
    }

    fn job(&self, key: String, operation: &str) -> Result<Job> {
        Ok(Job {
            on_failure: Some("schedule.step.fail".into()),
            ..Job::new(key, operation, &json!({ "schedule": self.id }))?
        })
    }

    fn stop_run(&self) -> Result<()> {
        if let Some(run_id) = self.running.then(|| self.latest()).transpose()?.and_then(|run| run.run_id) {
            task::stop(self, &run_id);
        }
        Ok(())
    }

    fn add_run(&mut self, status: RunStatus, run_id: Option<String>, prompt: Option<String>) -> Result<()> {
        self.runs += 1;
        let (started_at, ended_at) = (time::now(), (status != RunStatus::Running).then(time::now));
        let run = Run { number: self.runs, status, run_id, prompt, reply: None, error: None, started_at, ended_at };
        RUNS.put(&self.run_key(self.runs), &run)?;
        RUNS.delete_all(RUNS.by_key().min(self.run_key(0)).max(self.run_key(self.runs.saturating_sub(self.keep))))
    }

    fn end(mut self, outcome: Result<String>) -> Result<Self> {
        let mut run = Run { ended_at: Some(time::now()), ..self.latest()? };
        match outcome {
            Ok(reply) => {
                let split = task::split_next(&reply).filter(|_| self.self_loop);
                self.next_prompt = split.map(|(_, next)| next.to_owned()).or(self.next_prompt);
                (run.status, run.reply) = (RunStatus::Done, Some(split.map_or(&*reply, |(said, _)| said).to_owned()));
                self.failures = 0;
            }
            Err(Error { code, message }) => {
                (run.status, run.error) = (RunStatus::Failed, Some(Fault { code, message }));
                self.failures += 1;
            }
        }
        RUNS.put(&self.run_key(run.number), &run)?;
        self.running = false;
        match run
            .error
            .filter(|_| self.failures >= MAX_FAILURES && self.status == Status::Active && self.remaining != Some(0))
        {
            Some(last) => {
                Ok(self.paused(Some(format!("{MAX_FAILURES} runs failed in a row, the last with: {}", last.message))))
            }
            None => self.moved_on(),
        }
    }

    /// Sets its next time, unless that is still ahead.
    fn moved_on(self) -> Result<Self> {
        let last = self.next_at.as_deref().map(calendar::parse);
        let next = match self.status {
            _ if self.remaining == Some(0) => None,
            Status::Paused | Status::Finished => return Ok(self),
            Status::Active if last.is_some_and(|last| last > calendar::now()) => last,
            Status::Active => calendar::next(&self, last)?,
        };
        let status = if next.is_some() { Status::Active } else { Status::Finished };
        Ok(Self { status, next_at: next.map(|next| time::iso(next * 1000)), ..self })
    }
}
