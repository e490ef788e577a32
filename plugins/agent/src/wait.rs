//! `agent.wait`, which another run's script may call too.

use crate::api::run::Report;
use crate::deadlock;
use crate::run::Run;
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Error, Result, catalog, jobs};

pub(crate) fn wait(id: &str, timeout_ms: Option<u32>) -> Result<Report> {
    if Run::calling()?.is_none() {
        return look_until_settled(id, timeout_ms, || Ok(()));
    }
    let watch = |waiting: bool| catalog::call::<()>("agent.step.watch", &json!({ "runId": id, "waiting": waiting }));
    // Asked at each look, since what the other run waits for changes.
    let report = look_until_settled(id, timeout_ms, || watch(true));
    watch(false).and(report)
}

fn look_until_settled(id: &str, timeout_ms: Option<u32>, before_waiting: impl Fn() -> Result<()>) -> Result<Report> {
    let look = || {
        let run = Run::load_visible(id)?;
        let is_settled = run.has_ended() || run.question()?.is_some();
        (!is_settled).then(&before_waiting).transpose().map(|_| (run, is_settled))
    };
    jobs::wait_until(timeout_ms, look, |(_, is_settled)| *is_settled)?.0.report()
}

pub(crate) fn watch(id: String, waiting: bool) -> Result<()> {
    let Some(mut waiter) = Run::calling()? else { return Ok(()) };
    if waiting && deadlock::any_waits_for(vec![Run::load(&id)?], &waiter, true)? {
        return Err(Error::new(
            "deadlock",
            format!(
                "The run {id} cannot end before yours does, so this wait would deadlock. Go on without its reply, \
                 or use the delegate tool."
            ),
        ));
    } else if waiter.awaited.contains(&id) == waiting {
        return Ok(());
    }
    waiter.awaited.retain(|other| *other != id);
    waiter.awaited.extend(waiting.then_some(id));
    waiter.save()
}
