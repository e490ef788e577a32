//! Meetings of resident agents. `wit/meeting` describes the operations.

mod chair;
mod floor;
mod meeting;
mod transcript;

use bindings::exports::witmoot::meeting::meeting::{self as api, Details, Status};
use bindings::exports::witmoot::meeting::step;
use witmoot_sdk::feed::{EventPage, EventsRequest};
use witmoot_sdk::{Error, Result, deputy, jobs, paging};

use crate::meeting::{EVENTS, MEETINGS};

witmoot_sdk::plugin!(Plugin, wit = "../../wit/thought", wit = "../../wit/agent", wit = "../../wit/meeting");
struct Plugin;

const MESSAGE_BYTES: usize = 64 << 10;

impl api::Guest for Plugin {
    fn create(request: api::NewMeeting) -> Result<Details> {
        meeting::create(request)
    }

    fn get(meeting: String) -> Result<Details> {
        meeting::find(&meeting)
    }

    fn update(request: api::Change) -> Result<Details> {
        meeting::update(request)
    }

    fn list(request: api::PageRequest) -> Result<api::MeetingPage> {
        let (meetings, next) = paging::plain(|| MEETINGS.by("created").descending(), request.limit, request.after)?;
        Ok(api::MeetingPage { meetings, next })
    }

    fn delete(meeting: String) -> Result<Details> {
        let meeting = Self::stop(meeting)?;
        transcript::delete(&meeting.id)?;
        EVENTS.delete(&meeting.id)?;
        MEETINGS.delete(&meeting.id).map(|_| meeting)
    }

    fn say(request: api::Address) -> Result<Details> {
        floor::open_round(request)
    }

    fn wait(meeting: String, timeout_ms: Option<u32>) -> Result<api::Progress> {
        let found = jobs::wait_until(timeout_ms, || meeting::find(&meeting), |it| it.status == Status::Idle)?;
        let Details { id, status, rounds, minutes, error, .. } = found;
        Ok(api::Progress { status, round: rounds, turns: transcript::answers(&id, rounds)?, minutes, error })
    }

    fn stop(meeting: String) -> Result<Details> {
        floor::cut_short(meeting::find(&meeting)?, Error::new("stopped", "The host stopped it."))
    }

    fn transcript(meeting: String, limit: Option<u32>, after: Option<String>) -> Result<api::TurnPage> {
        let id = meeting::find(&meeting)?.id;
        let (turns, next) = paging::plain(|| transcript::of(&id), limit, after)?;
        Ok(api::TurnPage { turns, next })
    }

    fn consult(meeting: String, message: String) -> Result<api::Consultation> {
        chair::consult(&meeting::find(&meeting)?, &message)
    }

    fn consultations(meeting: String) -> Result<String> {
        meeting::find(&meeting).map(|meeting| chair::conversation(&meeting))
    }

    fn write_minutes(meeting: String) -> Result<Details> {
        floor::open_for_minutes(meeting::find(&meeting)?)
    }

    fn in_workspace(meeting: String, operation: String, arguments: Option<String>) -> Result<String> {
        deputy::call(&meeting::find(&meeting)?.bounds(), &operation, arguments.as_deref().unwrap_or("{}"))
    }

    fn events(request: EventsRequest) -> Result<EventPage> {
        EVENTS.page(&request, meeting::find(&request.id)?.status == Status::Idle)
    }
}

impl step::Guest for Plugin {
    fn begin(meeting: String) -> Result<()> {
        floor::pass(meeting::find(&meeting)?)
    }

    fn hear(meeting: String) -> Result<()> {
        MEETINGS.get(&meeting)?.map_or(Ok(()), floor::hear)
    }

    fn fail(key: String, _: String, code: String, message: String) -> Result<()> {
        MEETINGS.get(&key)?.map(|meeting| floor::cut_short(meeting, Error { code, message })).transpose().map(drop)
    }
}
