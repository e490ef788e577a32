//! The operator's view of a project's jobs.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use witmoot_store::{Draft, Range};

use super::record::{self, JOBS, Record, now};
use crate::{Caller, Host, Project};

#[derive(Serialize)]
pub struct JobListing {
    /// `PLUGIN/KEY`.
    pub key: String,
    pub operation: String,
    pub state: JobState,
    pub at: Option<String>,
    pub signal: Option<String>,
    pub attempts: u32,
    pub caller: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    /// For its time, or a signal.
    Waiting,
    /// No process has it yet, or any more.
    Due,
    Running,
}

impl Host {
    /// By key. It blocks.
    pub fn list_jobs(&self, project: &Project) -> Result<Vec<JobListing>> {
        let (Some(store), mut jobs) = (self.0.stores.existing(project)?, Vec::new()) else { return Ok(Vec::new()) };
        record::each(&mut store.snapshot()?.records(), &Range::default(), |row| {
            jobs.extend(Record::decode(&row).map(|record| (row.key, record)));
            true
        })?;
        let listing = |(key, record): (String, Record)| {
            let state = match record.at {
                _ if record.attempts > 0 && store.try_lease(&record::lease_name(&key))?.is_none() => JobState::Running,
                Some(at) if at <= now() => JobState::Due,
                _ => JobState::Waiting,
            };
            let caller = self.0.revive(&record.mandate).identity().to_owned();
            let time = |at| i64::try_from(at).ok().and_then(|at| Timestamp::from_millisecond(at).ok());
            let at = record.at.map(|at| format!("{:.0}", time(at).unwrap_or(Timestamp::MAX)));
            let Record { operation, signal, attempts, .. } = record;
            Ok(JobListing { key, operation, state, at, signal, attempts, caller })
        };
        jobs.into_iter().map(listing).collect()
    }

    /// Whichever process has it under way stops it. It blocks.
    pub fn cancel_job(&self, operator: &Caller, project: &Project, key: &str) -> Result<()> {
        let cancel = |transaction: &mut witmoot_store::Transaction| {
            let existed = transaction.delete(&JOBS, key)?;
            if existed {
                transaction.finish(Draft::command(operator.stamp(), "job.cancel", format!("Cancelled {key}")))?;
            }
            Ok(existed)
        };
        let existed = self.0.stores.existing(project)?.map(|store| store.transact(cancel)).transpose()?;
        ensure!(existed == Some(true), "the project {} has no job {key:?}; see `witmoot job list`", project.name);
        Ok(())
    }
}
