//! Sets seats to work, in private or in a room, with each other as contacts.

use witmoot_sdk::Result;

use crate::api::seat::Started;
use crate::api::step::Guest;
use crate::api::studio::{Details, Mode, SeatDetails};
use crate::bindings::witmoot::agent::run;
use crate::bindings::witmoot::meeting::meeting;
use crate::{Plugin, room, studio};

const PLANNING: &str = "This room is for planning: you can read, and every change will be refused.";

impl Guest for Plugin {
    fn chat(studio: String, seat: String, message: String) -> Result<Started> {
        let studio = studio::find(&studio)?;
        let seat = &studio.seats[studio.place_of(&seat)?];
        let started = run::start(&run::StartRequest {
            agent: seat.agent_id.clone(),
            message,
            conversation: Some(seat.conversation.clone()),
            instructions: Some(instructions(&studio, seat)),
            tools: None,
            workspace: studio.bounds().workspace,
            read_only: None,
            contacts: Some(contacts(&studio).collect()),
            unattended: None,
            history: None,
            shared: Some(true),
        })?;
        Ok(Started { run_id: started.run_id, conversation: started.conversation })
    }

    fn say(room: String, message: String) -> Result<()> {
        let (studio, place) = room::find(&room)?;
        let is_planning = studio.rooms[place].mode == Mode::Plan;
        let speaker = |id: &String| {
            let seat = &studio.seats[studio.place_of(id)?];
            let instructions = instructions(&studio, seat) + if is_planning { PLANNING } else { "" };
            let (name, agent) = (seat.title.clone(), seat.agent_id.clone());
            Ok(meeting::Speaker { seat: id.clone(), name, agent, instructions: Some(instructions) })
        };
        let contacts =
            contacts(&studio).map(|run::Contact { name, description, agent, conversation, instructions }| {
                meeting::Contact { name, description, agent, conversation, instructions }
            });
        let address = meeting::Address {
            meeting: room,
            message,
            read_only: Some(is_planning),
            speakers: Some(studio.rooms[place].seats.iter().map(speaker).collect::<Result<_>>()?),
            contacts: Some(contacts.collect()),
            workspace: studio.bounds().workspace,
        };
        meeting::say(&address).map(drop)
    }
}

fn contacts(studio: &Details) -> impl Iterator<Item = run::Contact> {
    studio.seats.iter().map(|seat| run::Contact {
        name: seat.title.clone(),
        description: seat.duty.clone(),
        agent: seat.agent_id.clone(),
        conversation: seat.conversation.clone(),
        instructions: Some(instructions(studio, seat)),
    })
}

fn instructions(studio: &Details, SeatDetails { title, role, duty, .. }: &SeatDetails) -> String {
    let mut text =
        format!("You hold the seat \"{title}\" in the studio \"{}\", whose seats share /workspace.\n", studio.name);
    for (heading, part) in [("Your duty", duty), ("Your role", role)].into_iter().filter(|(_, part)| !part.is_empty()) {
        text += &format!("{heading}: {part}\n");
    }
    text
}
