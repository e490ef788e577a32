//! A studio's rooms. Each is a meeting, to which the studio brings its seats for every round.

use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Error, Result, deputy, input, paging};

use crate::Plugin;
use crate::api::room::{Change, Guest, NewRoom};
use crate::api::studio::{Details, Mode, RoomDetails};
use crate::bindings::witmoot::meeting::meeting;
use crate::studio::{self, STUDIOS};

const MAX_ROOMS: u32 = 200;

impl Guest for Plugin {
    fn create(NewRoom { studio, topic, seats, mode }: NewRoom) -> Result<RoomDetails> {
        let (mut studio, topic) = (studio::find(&studio)?, input::name("topic", &topic)?);
        input::within("The number of rooms", studio.rooms.len() as u32 + 1, 1..=MAX_ROOMS)?;
        let seats = seats.unwrap_or_else(|| studio.seats.iter().map(|seat| seat.id.clone()).collect());
        let held = meeting::NewMeeting { title: topic.clone(), participants: None, chair: studio.chair.clone() };
        let (id, mode) = (meeting::create(&held)?.id, mode.unwrap_or(Mode::Build));
        let room = RoomDetails { id, topic, seats: seat_ids(&studio, &seats)?, mode };
        studio.rooms.push(room.clone());
        studio.save().map(|()| room)
    }

    fn update(Change { room, topic, seats, mode }: Change) -> Result<RoomDetails> {
        let (mut studio, place) = find(&room)?;
        let mut room = studio.rooms[place].clone();
        room.topic = topic.map_or(Ok(room.topic), |topic| input::name("topic", &topic))?;
        room.seats = seats.map_or(Ok(room.seats), |seats| seat_ids(&studio, &seats))?;
        room.mode = mode.unwrap_or(room.mode);
        tell_meeting(&room, None)?;
        studio.rooms[place] = room.clone();
        studio.save().map(|()| room)
    }

    fn delete(room: String) -> Result<RoomDetails> {
        let (mut studio, place) = find(&room)?;
        let room = studio.rooms.remove(place);
        delete_meeting(&room)?;
        studio.save().map(|()| room)
    }

    fn say(room: String, message: String) -> Result<RoomDetails> {
        let (mut studio, place) = find(&room)?;
        if studio.rooms[place].seats.is_empty() {
            return Err(Error::conflict("The room has no seats. Give it some with studio.room.update."));
        }
        deputy::call_own(
            &studio.bounds(),
            "studio.step.say",
            &json!({ "room": room, "message": message }).to_string(),
        )?;
        Ok(studio.rooms.swap_remove(place))
    }
}

/// A room's studio, and its place there.
pub(crate) fn find(room: &str) -> Result<(Details, usize)> {
    let studio = paging::one(STUDIOS.by("room").equals(input::name("room", room)?))?;
    let found = studio.and_then(|studio| studio.rooms.iter().position(|it| it.id == room).map(|place| (studio, place)));
    found.ok_or_else(|| input::missing("room with the id", room, "studio.get"))
}

pub(crate) fn tell_meeting(room: &RoomDetails, chair: Option<&str>) -> Result<()> {
    let (title, chair) = (Some(room.topic.clone()), chair.map(str::to_owned));
    meeting::update(&meeting::Change { meeting: room.id.clone(), title, participants: None, chair }).map(drop)
}

pub(crate) fn delete_meeting(room: &RoomDetails) -> Result<()> {
    meeting::delete(&room.id).map(drop).or_else(|error| if error.code == "not-found" { Ok(()) } else { Err(error) })
}

fn seat_ids(studio: &Details, seats: &[String]) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for seat in seats {
        let seat = &studio.seats[studio.place_of(seat)?];
        if ids.contains(&seat.id) {
            return Err(Error::invalid_argument(format!(
                "{} is listed twice. A seat speaks once in a round.",
                seat.title
            )));
        }
        ids.push(seat.id.clone());
    }
    Ok(ids)
}
