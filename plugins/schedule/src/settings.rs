//! Checks what a caller asks of a schedule.

use witmoot_sdk::{Error, Result, caller, input, jobs, ledger, new_id, time};

use crate::api::{Change, Details, Missed, NewSchedule, Status};
use crate::bindings::witmoot::agent::agent;
use crate::bindings::witmoot::workflow::workflow;
use crate::{SCHEDULES, calendar};

pub(crate) const PROMPT_BYTES: usize = 64 << 10;

pub(crate) fn create(request: NewSchedule) -> Result<Details> {
    let NewSchedule { name, agent, workflow, prompt, every, cron, time_zone, repeat, self_loop, .. } = request;
    let NewSchedule { window, keep, missed, timeout_ms, paused, .. } = request;
    let by_agent = jobs::current().map(|_| "A resident agent made it. A person can resume it.".to_owned());
    let blank = Details {
        id: new_id(),
        name: String::new(),
        agent: None,
        workflow: None,
        prompt: None,
        next_prompt: None,
        every: None,
        cron: None,
        time_zone: "UTC".into(),
        remaining: None,
        self_loop: false,
        window: 2,
        keep: 100,
        missed: Missed::RunOnce,
        timeout_ms: 600_000,
        status: if paused == Some(true) || by_agent.is_some() { Status::Paused } else { Status::Active },
        paused_because: by_agent,
        next_at: None,
        running: false,
        runs: 0,
        failures: 0,
        created_by: caller::current().identity,
        created_at: time::now(),
    };
    let (schedule, name) = (String::new(), Some(name));
    apply(
        blank,
        Change {
            schedule,
            name,
            agent,
            workflow,
            prompt,
            every,
            cron,
            time_zone,
            repeat,
            self_loop,
            window,
            keep,
            missed,
            timeout_ms,
        },
    )
}

pub(crate) fn apply(mut it: Details, change: Change) -> Result<Details> {
    let invalid = |message: &str| Err(Error::invalid_argument(message));
    if let Some(name) = &change.name {
        it.name = input::free_name(&SCHEDULES, "schedule", &it.id, name)?;
    }
    (it.agent, it.workflow) = match (change.agent, change.workflow) {
        (Some(_), Some(_)) => return invalid("Give either `agent` or `workflow`, not both."),
        (None, None) if it.agent.is_none() && it.workflow.is_none() => {
            return invalid("Give the `agent` or `workflow` to run.");
        }
        (None, None) => (it.agent, it.workflow),
        _ if it.running => return Err(Error::conflict("A run is under way. Change what it runs when that has ended.")),
        (Some(name), None) => (Some(agent::get(&name)?.id), None),
        (None, Some(name)) => (None, Some(workflow::get(&name)?.id)),
    };
    let is_retimed = change.every.is_some() || change.cron.is_some() || change.time_zone.is_some();
    (it.every, it.cron) = match (change.every, change.cron) {
        (Some(_), Some(_)) => return invalid("Give either `every` or `cron`, not both."),
        (None, None) if it.every.is_none() && it.cron.is_none() => {
            return invalid("Say when it runs, with `every` or `cron`.");
        }
        (None, None) => (it.every, it.cron),
        (every, cron) => (
            every.map(|it| input::name("every", &it)).transpose()?,
            cron.map(|it| input::name("cron", &it)).transpose()?,
        ),
    };
    if change.prompt.is_some() {
        (it.prompt, it.next_prompt) = (input::optional_text("prompt", change.prompt, PROMPT_BYTES)?, None);
    }
    it.time_zone = change.time_zone.map_or(Ok(it.time_zone), |zone| input::name("timeZone", &zone))?;
    it.remaining = change.repeat.map_or(it.remaining, |repeat| Some(repeat).filter(|repeat| *repeat > 0));
    it.self_loop = change.self_loop.unwrap_or(it.self_loop);
    it.window = input::within("window", change.window.unwrap_or(it.window), 0..=100)?;
    it.keep = input::within("keep", change.keep.unwrap_or(it.keep), 1..=10_000)?;
    it.missed = change.missed.unwrap_or(it.missed);
    it.timeout_ms = input::within("timeoutMs", change.timeout_ms.unwrap_or(it.timeout_ms), 1..=u32::MAX)?;

    if it.agent.is_some() && it.prompt.is_none() {
        return invalid("An agent's schedule needs a `prompt`.");
    } else if it.self_loop && it.agent.is_none() {
        return invalid("Only an agent can loop. Leave out `selfLoop`.");
    } else if (is_retimed || it.status != Status::Finished) && calendar::next(&it, None)?.is_none() {
        return invalid("The cron pattern names no time that is still to come. Check its day and month.");
    }
    ledger::summarize(&format!("Set the schedule {}", it.name));
    let is_revived = it.status == Status::Finished && it.remaining != Some(0);
    it.status = if is_revived { Status::Active } else { it.status };
    if is_retimed || is_revived { it.timed() } else { Ok(it) }
}
