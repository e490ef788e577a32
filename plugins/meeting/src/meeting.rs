//! A meeting's record: who is in it, and what state it is in.

use witmoot_sdk::deputy::Bounds;
use witmoot_sdk::feed::Feed;
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Collection, Error, Result, caller, input, ledger, new_id, time};

use crate::api::{Change, Details, NewMeeting, Participant, Status};
use crate::bindings::witmoot::agent::agent;

pub(crate) const MEETINGS: Collection<Details> = Collection::new("meetings");
pub(crate) const EVENTS: Feed = Feed::new("events");
pub(crate) const MAX_SPEAKERS: u32 = 32;

pub(crate) fn find(id: &str) -> Result<Details> {
    MEETINGS.get(id)?.ok_or_else(|| input::missing("meeting with the id", id, "meeting.list"))
}

pub(crate) fn create(NewMeeting { title, participants, chair }: NewMeeting) -> Result<Details> {
    let meeting = Details {
        id: new_id(),
        title: input::name("title", &title)?,
        participants: seat(participants.unwrap_or_default())?,
        chair: chair.as_deref().map(find_chair).transpose()?.flatten(),
        status: Status::Idle,
        rounds: 0,
        minutes: None,
        error: None,
        created_by: caller::current().identity,
        created_at: time::now(),
    };
    ledger::summarize(&format!("Set up the meeting {}", meeting.title));
    meeting.save().map(|()| meeting)
}

pub(crate) fn update(Change { meeting, title, participants, chair }: Change) -> Result<Details> {
    let mut meeting = find(&meeting)?;
    meeting.title = title.map_or(Ok(meeting.title), |title| input::name("title", &title))?;
    meeting.participants = participants.map_or(Ok(meeting.participants), seat)?;
    meeting.chair = chair.map_or(Ok(meeting.chair), |chair| find_chair(&chair))?;
    meeting.save().map(|()| meeting)
}

impl Details {
    pub(crate) fn save(&self) -> Result<()> {
        MEETINGS.put(&self.id, self)
    }

    pub(crate) fn enter(&mut self, status: Status) -> Result<()> {
        self.status = status;
        EVENTS.append(&self.id, "status", json!({ "status": status }))?;
        self.save()
    }

    pub(crate) fn check_idle(&self) -> Result<()> {
        match self.status {
            Status::Idle => Ok(()),
            _ => Err(Error::conflict("A round or the minutes are under way. Wait for them, or stop them, first.")),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { workspace: Some(format!("meeting/{}", self.id)), ..Bounds::default() }
    }
}

fn find_chair(name: &str) -> Result<Option<String>> {
    (!name.is_empty()).then(|| Ok(agent::get(name)?.id)).transpose()
}

fn seat(names: Vec<String>) -> Result<Vec<Participant>> {
    input::within("The number of participants", names.len() as u32, 0..=MAX_SPEAKERS)?;
    let mut seated: Vec<Participant> = Vec::new();
    for name in names {
        let agent::Profile { id, name, .. } = agent::get(&name)?;
        if seated.iter().any(|earlier| earlier.agent_id == id) {
            return Err(Error::invalid_argument(format!(
                "{name} is listed twice. To give one agent two parts, give it two seats in a studio."
            )));
        }
        seated.push(Participant { agent_id: id, name });
    }
    Ok(seated)
}
