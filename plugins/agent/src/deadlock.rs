//! Finds the waits that could never end.

use crate::api::run::Status;
use crate::queue;
use crate::run::Run;
use std::collections::BTreeSet;
use witmoot_sdk::Result;

/// Whether any of `runs` has to wait for `waiter`. If the waiter is about to let go of its agent,
/// `keeps_agent` is false.
pub(crate) fn any_waits_for(mut runs: Vec<Run>, waiter: &Run, keeps_agent: bool) -> Result<bool> {
    let mut seen = BTreeSet::new();
    while let Some(run) = runs.pop() {
        if run.id == waiter.id {
            return Ok(true);
        } else if !seen.insert(run.id.clone()) {
            continue;
        }
        match run.status {
            Status::Queued => {
                let is_in_the_way = |other: &Run| other.holds_agent() && (keeps_agent || other.id != waiter.id);
                runs.extend(queue::line_of_agent(&run.agent_id)?.into_iter().filter(is_in_the_way));
                // The one just ahead waits for those before it.
                let line = queue::line_of_conversation(&run.thread_id())?;
                runs.extend(line.into_iter().take_while(|other| other.id != run.id).last());
            }
            Status::Running | Status::Waiting => {
                for id in run.helpers.iter().map(|helper| &helper.run_id).chain(&run.awaited) {
                    runs.push(Run::load(id)?);
                }
            }
            Status::Asking | Status::Done | Status::Failed | Status::Stopped => {}
        }
    }
    Ok(false)
}
