//! Finds the projects of a server in which a job will soon be due. Only those are kept open.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::record::{self, due_by, now};
use crate::Project;
use crate::host::Shared;

/// A job that is further off than this is left to a later sweep.
pub(super) const HORIZON_MS: u64 = 60_000;
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// With many projects, sweeping still takes only a fiftieth of the time.
const PAUSE_FACTOR: u32 = 50;

pub(super) fn keep_sweeping(host: &Arc<Shared>) {
    while !host.jobs.is_closing() {
        let began = Instant::now();
        let projects = host.home.projects().inspect_err(|error| tracing::debug!("cannot list the projects: {error}"));
        for project in projects.into_iter().flatten() {
            let is_watched = host.jobs.dispatchers.lock().contains_key(&project.dir);
            if is_watched || host.jobs.is_closing() || host.home.project_for_client(&project.name).is_err() {
                continue;
            }
            match has_work(host, &project) {
                Ok(true) | Err(witmoot_store::Error::Redefined) => host.await_jobs(&project),
                Ok(false) => {}
                Err(error) => tracing::debug!("cannot look for jobs in {}: {error}", project.name),
            }
        }
        std::thread::sleep(
            (began.elapsed() * PAUSE_FACTOR).clamp(SHORTEST_PAUSE, Duration::from_millis(HORIZON_MS / 2)),
        );
    }
}

fn has_work(host: &Shared, project: &Project) -> witmoot_store::Result<bool> {
    let (Some(store), mut found) = (host.home.existing_store(project)?, false) else { return Ok(false) };
    record::each(&mut store.snapshot()?.records(), &due_by(now() + HORIZON_MS), |_| {
        found = true;
        false
    })?;
    Ok(found)
}
