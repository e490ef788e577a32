//! Finding and reading a project's recordings. A recording holds all that its caller saw, so only operators come here.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use witmoot_store::{Author, Draft, Shelved, Store};

use super::Recording;
use crate::failure::{code, excerpt};
use crate::{Caller, Failure, Host, Project, Role};

const MAX_PAGE: u32 = 1_000;
/// A recording can reach the disk a moment after its reply, so one that is missing is looked for this long.
const PATIENCE: Duration = Duration::from_millis(750);
const LOOK_EVERY: Duration = Duration::from_millis(25);

/// A project's recordings. Its methods block, apart from `replay`.
#[derive(Clone)]
pub struct Runs {
    pub(super) host: Host,
    pub(super) operator: Caller,
    pub(super) project: Project,
}

#[derive(Debug, Serialize)]
pub struct RunPage {
    /// Newest first.
    pub runs: Vec<RunListing>,
    /// What to ask for as `before`, if there may be more.
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RunListing {
    /// The run's id. A script that a plugin started has a dot and a number after it.
    pub id: String,
    /// When it ended.
    pub time: String,
    #[serde(flatten)]
    pub label: Label,
}

/// It outlasts an erasure, so it holds no more of anyone's text than a ledger entry does.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    pub caller: Author,
    pub persona: Option<String>,
    pub duration_ms: f64,
    /// The first few that it called.
    pub operations: Vec<String>,
    pub calls: usize,
    pub has_failed: bool,
    pub state: RunState,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    Complete,
    Incomplete,
    Erased,
    /// The run used its caller's shared store, so only its label was kept.
    Private,
}

#[derive(Debug, Serialize)]
pub struct RunDetail {
    #[serde(flatten)]
    pub listing: RunListing,
    /// The ids of all the run's recordings, this one's included.
    pub scripts: Vec<String>,
    /// None if it is erased or private.
    pub recording: Option<Recording>,
}

impl Host {
    /// `project` is one that a client names, in place of the host's own.
    pub fn runs(&self, operator: &Caller, project: Option<&str>) -> Result<Runs, Failure> {
        if operator.role() < Role::Operator {
            return Err(Failure::new(code::DENIED, "only an operator can read recordings"));
        }
        let project = project.map_or(Ok(self.0.project.clone()), |name| self.0.home.project_for_client(name));
        let project = project.map_err(|why| Failure::new(code::INVALID_ARGUMENT, why))?;
        Ok(Runs { host: self.clone(), operator: operator.clone(), project })
    }
}

impl Runs {
    pub fn list(&self, before: Option<i64>, limit: u32) -> Result<RunPage, Failure> {
        let (before, limit) = (before.unwrap_or(i64::MAX), limit.clamp(1, MAX_PAGE));
        let page = self.store()?.map(|store| store.snapshot()?.recordings_before(before, limit)).transpose()?;
        let page = self.unexpired(page.unwrap_or_default());
        let next = page.last().filter(|_| page.len() == limit as usize).map(|last| last.position);
        Ok(RunPage { runs: page.iter().map(listing).collect::<Result<_, _>>()?, next })
    }

    /// The recordings that an id, or the start of one, stands for: all of a run's, its own script's first, or one alone.
    pub fn find(&self, id: &str) -> Result<Vec<RunListing>, Failure> {
        let (all, chosen) = self.of_run(id)?;
        chosen.map_or(&all[..], |place| &all[place..=place]).iter().map(listing).collect()
    }

    /// The first that [`Runs::find`] gives.
    pub fn read(&self, id: &str) -> Result<RunDetail, Failure> {
        let (all, chosen) = self.of_run(id)?;
        let shelved = &all[chosen.unwrap_or(0)];
        let body = self.store()?.map(|store| store.snapshot()?.recording_body(shelved)).transpose()?.flatten();
        let parse = |body: Vec<u8>| {
            let recording = serde_json::from_slice::<Recording>(&body).ok();
            recording.filter(|recording| recording.events.last().is_some_and(super::Event::is_ending))
        };
        Ok(RunDetail {
            listing: listing(shelved)?,
            recording: body.map(|body| parse(body).ok_or_else(|| damaged(&shelved.recording.name))).transpose()?,
            scripts: all.into_iter().map(|shelved| shelved.recording.name).collect(),
        })
    }

    /// Erases what [`Runs::find`] gives, or with no id all of the project's recordings. Returns how many.
    pub fn erase(&self, id: Option<&str>) -> Result<usize, Failure> {
        let wanted = id.map(|id| self.find(id)).transpose()?;
        let Some(store) = self.store()? else { return Ok(0) };
        let is_wanted = |name: &str| wanted.as_ref().is_none_or(|wanted| wanted.iter().any(|run| run.id == name));
        let draft = |count| {
            let of = wanted.as_ref().map_or("all runs".into(), |wanted| format!("run {}", wanted[0].id));
            Draft::command(
                self.operator.stamp(),
                "runs.erase",
                format!("Erased the recordings of {of}, {count} in all"),
            )
        };
        Ok(store.erase_recordings(is_wanted, draft)?)
    }

    /// At least one recording, and which of them was named, if one was.
    fn of_run(&self, id: &str) -> Result<(Vec<Shelved>, Option<usize>), Failure> {
        let id = id.trim().to_ascii_lowercase();
        let (prefix, number) = id.split_once('.').map_or((&*id, None), |(prefix, number)| (prefix, Some(number)));
        if !(1..=16).contains(&prefix.len()) || !prefix.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let advice = "give a reply's `runId` or an entry's `run`, or the start of one";
            return Err(Failure::new(
                code::INVALID_ARGUMENT,
                format!("{:?} is no run's id; {advice}", excerpt(&id, 40)),
            ));
        }
        let mut found = self.await_named(prefix)?;
        let mut runs: Vec<_> = found.iter().filter_map(|shelved| shelved.recording.name.split('.').next()).collect();
        runs.sort_unstable();
        runs.dedup();
        let run = match runs[..] {
            [] => return Err(self.unknown(prefix)),
            [run] => run.to_owned(),
            [first, second, ..] => {
                let message =
                    format!("more than one run starts with {prefix}, such as {first} and {second}; give more");
                return Err(Failure::new(code::INVALID_ARGUMENT, message));
            }
        };
        found.sort_by_key(|shelved| shelved.recording.name != run);
        let place = |number| {
            let name = format!("{run}.{number}");
            found.iter().position(|shelved| shelved.recording.name == name).ok_or_else(|| {
                let inner = found.iter().filter(|shelved| shelved.recording.name != run).count();
                let message = format!(
                    "there is no recording {}; the scripts recorded inside that run number {inner}",
                    excerpt(&name, 40)
                );
                Failure::new(code::NOT_FOUND, message)
            })
        };
        let chosen = number.map(place).transpose()?;
        Ok((found, chosen))
    }

    fn await_named(&self, prefix: &str) -> Result<Vec<Shelved>, Failure> {
        let (Some(store), began) = (self.store()?, Instant::now()) else { return Ok(Vec::new()) };
        loop {
            let found = store.snapshot()?.recordings_named(prefix)?;
            if !found.is_empty() || began.elapsed() >= PATIENCE {
                return Ok(self.unexpired(found));
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    fn unexpired(&self, mut found: Vec<Shelved>) -> Vec<Shelved> {
        let horizon = self.host.0.replay.retention().horizon();
        found.retain(|shelved| shelved.recording.time >= horizon);
        found
    }

    fn store(&self) -> Result<Option<Arc<Store>>, Failure> {
        Ok(self.host.0.stores.existing(&self.project)?)
    }

    fn unknown(&self, prefix: &str) -> Failure {
        let (settings, project) = (&self.host.0.replay, &self.project.name);
        let why = match settings.record {
            true => format!(
                "Scripts that write or reach outside are recorded, and kept for {} at most; single calls and commands \
                 are not, nor the scripts of a host with `record = false`. `witmoot runs` lists those there are",
                witmoot_catalog::show_duration(settings.keep)
            ),
            false => "Recording is turned off, by `record` in [replay]".into(),
        };
        Failure::new(code::NOT_FOUND, format!("the project {project} has no recording of a run {prefix}. {why}"))
    }
}

impl RunState {
    /// What is missing from such a recording, and why.
    pub fn shortfall(self) -> Option<&'static str> {
        match self {
            Self::Complete => None,
            Self::Incomplete => Some("it is incomplete, as it reached `run-size` in [replay]"),
            Self::Erased => Some("it was erased, by the operator or because it could have held text that was erased"),
            Self::Private => Some("it was not kept, as the run used its caller's shared store"),
        }
    }
}

fn listing(Shelved { recording, is_erased, .. }: &Shelved) -> Result<RunListing, Failure> {
    let damaged = || damaged(&recording.name);
    let mut label: Label = serde_json::from_str(&recording.label).map_err(|_| damaged())?;
    if *is_erased && label.state != RunState::Private {
        label.state = RunState::Erased;
    }
    let time = jiff::Timestamp::from_millisecond(recording.time).map_err(|_| damaged())?;
    Ok(RunListing { id: recording.name.clone(), time: format!("{time:.3}"), label })
}

pub(super) fn damaged(name: &str) -> Failure {
    Failure::new(code::STORE_FAILED, format!("the recording {name} is damaged, or was made by a later Witmoot"))
}
