//! The operations of the `run` interface.

use crate::agent::Agent;
use crate::api::run::{Guest, Report, RunFilter, RunPage, StartRequest, Started, Status};
use crate::run::{RUNS, Run};
use crate::{Plugin, conversation, start};
use std::cmp::Reverse;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Result, paging};

impl Guest for Plugin {
    fn start(request: StartRequest) -> Result<Started> {
        start::requested(request)
    }

    fn get(run_id: String) -> Result<Report> {
        Run::load_visible(&run_id)?.report()
    }

    fn list(filter: RunFilter) -> Result<RunPage> {
        let agent_id = filter.agent.as_deref().map(Agent::load).transpose()?.map(|agent| agent.profile.id);
        filter.conversation.as_deref().map(conversation::check_id).transpose()?;
        let query = || match (&filter.conversation, &agent_id) {
            (Some(conversation), _) => RUNS.by("conversation").equals(conversation).descending(),
            (None, Some(id)) => RUNS.by("agent").equals(id).descending(),
            (None, None) => RUNS.by("recent").descending(),
        };
        let is_wanted = |run: &Run| {
            agent_id.as_ref().is_none_or(|id| *id == run.agent_id)
                && filter.open.is_none_or(|open| open != run.has_ended())
                && run.is_visible()
        };
        let limit = filter.limit.or(Some(20));
        if filter.open == Some(true) && filter.conversation.is_none() {
            return list_open(paging::page_size(limit)?, filter.after.as_deref(), is_wanted);
        }
        let present = |run: Run| is_wanted(&run).then(|| run.report()).transpose();
        let (runs, next) = paging::page(query, limit, filter.after.clone(), present)?;
        Ok(RunPage { runs, next })
    }
}

/// Newest first. It reads no run that has ended, as nearly all have. The cursor is the last run's id.
fn list_open(limit: usize, after: Option<&str>, is_wanted: impl Fn(&Run) -> bool) -> Result<RunPage> {
    let lost = |_| Error::invalid_argument("after must be the `next` of the page before, with the same filter.");
    let place = |run: &Run| (run.created_micros, run.id.clone());
    let last = after.map(Run::load_visible).transpose().map_err(lost)?.as_ref().map(place);
    let mut runs = Vec::new();
    for status in [Status::Queued, Status::Running, Status::Waiting, Status::Asking] {
        let latest = last.as_ref().map_or(f64::MAX, |(micros, _)| *micros as f64);
        let records = RUNS.by("status").equals(spelling(status)).max(latest).descending().into_iter();
        let is_next = |run: &Run| last.as_ref().is_none_or(|last| place(run) < *last) && is_wanted(run);
        for record in records.filter(|it| it.as_ref().map_or(true, |it| is_next(&it.value))).take(limit + 1) {
            runs.push(record?.value);
        }
    }
    runs.sort_by_cached_key(|run| Reverse(place(run)));
    let next = (runs.len() > limit).then(|| runs[limit - 1].id.clone());
    Ok(RunPage { runs: runs.into_iter().take(limit).map(|run| run.report()).collect::<Result<_>>()?, next })
}
