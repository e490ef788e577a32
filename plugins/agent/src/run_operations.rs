//! The operations of the `run` interface.

use crate::agent::Agent;
use crate::api::run::{Guest, Report, RunFilter, RunPage, StartRequest, Started};
use crate::run::{RUNS, Run};
use crate::{Plugin, conversation, start};
use witmoot_sdk::{Result, paging};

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
        let present = |run: Run| {
            let is_wanted = agent_id.as_ref().is_none_or(|id| *id == run.agent_id)
                && filter.open.is_none_or(|open| open != run.has_ended());
            (is_wanted && run.is_visible()).then(|| run.report()).transpose()
        };
        let (runs, next) = paging::page(query, filter.limit.or(Some(20)), filter.after.clone(), present)?;
        Ok(RunPage { runs, next })
    }
}
