//! Agents and workflows that run at set times. `wit/schedule` describes the operations.

mod calendar;
mod clockwork;
mod settings;
mod task;

use bindings::exports::witmoot::schedule::schedule::{self as api, Details, Run, RunStatus, Status};
use bindings::exports::witmoot::schedule::step;
use witmoot_sdk::{Collection, Error, Result, input, jobs, paging};

use crate::clockwork::RUNS;

witmoot_sdk::plugin!(
    Plugin,
    wit = "../../wit/thought",
    wit = "../../wit/agent",
    wit = "../../wit/meeting",
    wit = "../../wit/workflow",
    wit = "../../wit/schedule"
);
struct Plugin;

const SCHEDULES: Collection<Details> = Collection::new("schedules");

impl api::Guest for Plugin {
    fn create(request: api::NewSchedule) -> Result<Details> {
        settings::create(request)?.save()
    }

    fn get(schedule: String) -> Result<Details> {
        find(&schedule)
    }

    fn update(request: api::Change) -> Result<Details> {
        // The check takes over the job of a run under way, so that the next run has this caller's rights too.
        settings::apply(find_for_person(&request.schedule)?, request)?.check()?.save()
    }

    fn list(request: api::PageRequest) -> Result<api::SchedulePage> {
        let (schedules, next) = paging::plain(|| SCHEDULES.by("created").descending(), request.limit, request.after)?;
        Ok(api::SchedulePage { schedules, next })
    }

    fn delete(schedule: String) -> Result<Details> {
        find_for_person(&schedule)?.delete()
    }

    fn pause(schedule: String) -> Result<Details> {
        let schedule = find(&schedule)?;
        if schedule.status == Status::Active { schedule.paused(None).save() } else { Ok(schedule) }
    }

    fn resume(schedule: String) -> Result<Details> {
        match find_for_person(&schedule)? {
            Details { status: Status::Finished, .. } => {
                Err(Error::conflict("The schedule has finished. Give it a new `repeat` or time with schedule.update."))
            }
            paused => {
                Details { status: Status::Active, paused_because: None, failures: 0, ..paused }.timed()?.check()?.save()
            }
        }
    }

    fn run_now(schedule: String) -> Result<Run> {
        let schedule = find_for_person(&schedule)?;
        if schedule.running {
            return Err(Error::conflict("A run is under way, and a schedule never overlaps itself. Wait for it."));
        }
        schedule.begin()?.save()?.latest()
    }

    fn wait(schedule: String, number: Option<u32>, timeout_ms: Option<u32>) -> Result<Option<Run>> {
        let first = find(&schedule)?;
        let number = number.unwrap_or(first.runs + u32::from(!first.running));
        let is_over =
            |it: &Details| it.runs - u32::from(it.running) >= number || !it.running && it.status != Status::Active;
        jobs::wait_until(timeout_ms, || find(&first.id), is_over)?;
        Ok(RUNS.get(&first.run_key(number))?.filter(|run| run.status != RunStatus::Running))
    }

    fn runs(schedule: String, limit: Option<u32>, after: Option<String>) -> Result<api::RunPage> {
        let schedule = find(&schedule)?;
        let (runs, next) = paging::plain(|| schedule.archive().descending(), limit, after)?;
        Ok(api::RunPage { runs, next })
    }
}

impl step::Guest for Plugin {
    fn tick(schedule: String) -> Result<()> {
        carry_on(&schedule, Details::tick)
    }

    fn check(schedule: String) -> Result<()> {
        carry_on(&schedule, Details::check)
    }

    fn fail(key: String, _: String, code: String, message: String) -> Result<()> {
        carry_on(key.split('/').next().unwrap_or_default(), |schedule| schedule.break_down(Error { code, message }))
    }
}

fn carry_on(id: &str, step: impl FnOnce(Details) -> Result<Details>) -> Result<()> {
    SCHEDULES.get(id)?.map_or(Ok(()), |schedule| step(schedule)?.save().map(drop))
}

fn find(given: &str) -> Result<Details> {
    input::find_named(&SCHEDULES, "schedule", given)
}

/// Otherwise an agent could set itself going for ever.
fn find_for_person(given: &str) -> Result<Details> {
    match jobs::current() {
        Some(_) => {
            Err(Error::denied("A resident agent can create a paused schedule, and pause one. Ask a person for more."))
        }
        None => find(given),
    }
}
