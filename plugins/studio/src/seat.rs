//! A studio's seats.

use witmoot_sdk::serde_json::{self, json};
use witmoot_sdk::{Error, Result, deputy, input, new_id};

use crate::api::seat::{Change, Guest, NewSeat, Started};
use crate::api::studio::{Details, SeatDetails};
use crate::bindings::witmoot::agent::agent;
use crate::{Plugin, studio};

const MAX_SEATS: u32 = 32;
const ROLE_BYTES: usize = 16 << 10;
const DUTY_BYTES: usize = 500;

impl Guest for Plugin {
    fn add(NewSeat { studio, title, agent, role, duty }: NewSeat) -> Result<SeatDetails> {
        let (mut studio, id) = (studio::find(&studio)?, new_id());
        let (conversation, [blank, agent_id, no_role, no_duty]) = (format!("studio.{id}"), Default::default());
        studio.seats.push(SeatDetails { id, title: blank, agent_id, role: no_role, duty: no_duty, conversation });
        let seats = input::within("The number of seats", studio.seats.len() as u32, 1..=MAX_SEATS)?;
        change(studio, seats as usize - 1, [Some(title), Some(agent), role, duty])
    }

    fn update(Change { studio, seat, title, agent, role, duty }: Change) -> Result<SeatDetails> {
        let studio = studio::find(&studio)?;
        let place = studio.place_of(&seat)?;
        change(studio, place, [title, agent, role, duty])
    }

    fn remove(studio: String, seat: String) -> Result<SeatDetails> {
        let mut studio = studio::find(&studio)?;
        let seat = studio.seats.remove(studio.place_of(&seat)?);
        studio.rooms.iter_mut().for_each(|room| room.seats.retain(|id| *id != seat.id));
        studio.save().map(|()| seat)
    }

    fn chat(studio: String, seat: String, message: String) -> Result<Started> {
        let arguments = json!({ "studio": studio, "seat": seat, "message": message }).to_string();
        Ok(serde_json::from_str(&deputy::call_own(&studio::find(&studio)?.bounds(), "studio.step.chat", &arguments)?)?)
    }
}

impl Details {
    pub(crate) fn place_of(&self, seat: &str) -> Result<usize> {
        let title = seat.trim().to_lowercase();
        let place = self.seats.iter().position(|it| it.id == seat || it.title.to_lowercase() == title);
        place.ok_or_else(|| input::missing("seat", seat, "studio.get"))
    }
}

fn change(mut studio: Details, place: usize, [title, agent, role, duty]: [Option<String>; 4]) -> Result<SeatDetails> {
    let mut seat = studio.seats[place].clone();
    if let Some(title) = title {
        seat.title = input::name("title", &title)?;
        if studio.place_of(&seat.title).is_ok_and(|holder| holder != place) {
            return Err(Error::conflict(format!("The studio has a seat {:?}. Choose another title.", seat.title)));
        }
    }
    seat.agent_id = agent.map_or(Ok(seat.agent_id), |name| agent::get(&name).map(|agent| agent.id))?;
    (seat.role, seat.duty) = (role.unwrap_or(seat.role), duty.unwrap_or(seat.duty));
    input::at_most_bytes("role", &seat.role, ROLE_BYTES)?;
    input::at_most_bytes("duty", &seat.duty, DUTY_BYTES)?;
    studio.seats[place] = seat.clone();
    studio.save().map(|()| seat)
}
