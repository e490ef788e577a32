//! What was said in a meeting, and how much of it each speaker has been shown.

use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Query, Result, caller, time};

use crate::api::{Details, Turn};
use crate::meeting::{EVENTS, MAX_SPEAKERS};

/// An agent is shown the latest turns that fit in this.
const SHOWN_BYTES: usize = 96 << 10;
const TURNS: Collection<Turn> = Collection::new("turns");
const HEARD: Collection<Heard> = Collection::new("heard");

#[derive(Deserialize, Serialize)]
struct Heard {
    number: u32,
}

pub(crate) fn of(meeting: &str) -> Query<Turn> {
    TURNS.by_key().prefix(format!("{meeting}/"))
}

/// A turn of the host's, for [`append`] to number.
pub(crate) fn hosts_turn(meeting: &Details, text: Option<String>) -> Turn {
    let (round, speaker) = (meeting.rounds, caller::current().identity);
    Turn { number: 0, round, speaker, seat: None, run_id: None, text, error: None, at: time::now() }
}

pub(crate) fn append(meeting: &str, mut turn: Turn) -> Result<()> {
    turn.number = of(meeting).descending().first()?.map_or(1, |last| last.value.number + 1);
    TURNS.put(&format!("{meeting}/{:010}", turn.number), &turn)?;
    match &turn.seat {
        Some(seat) if turn.text.is_some() => HEARD.put(&format!("{meeting}/{seat}"), &Heard { number: turn.number })?,
        _ => {}
    }
    EVENTS.append(meeting, "turn", turn)
}

pub(crate) fn answers(meeting: &str, round: u32) -> Result<Vec<Turn>> {
    // The round may have been followed by the next since it was read.
    let mut turns = witmoot_sdk::paging::first(of(meeting).descending(), 2 * (MAX_SPEAKERS as usize + 1))?;
    turns.retain(|turn| turn.round == round && turn.seat.is_some());
    turns.reverse();
    Ok(turns)
}

/// What has been said since a seat last spoke, or, with no seat, from the start.
pub(crate) fn shown_to(meeting: &str, seat: Option<&str>) -> Result<String> {
    let heard = seat.map(|seat| HEARD.get(&format!("{meeting}/{seat}"))).transpose()?.flatten();
    let (mut parts, mut room) = (Vec::new(), SHOWN_BYTES);
    for turn in of(meeting).descending() {
        let Turn { number, speaker, seat, text, .. } = turn?.value;
        if heard.as_ref().is_some_and(|heard| number <= heard.number) {
            break;
        }
        let Some(text) = text else { continue };
        let kept = &text[..text.floor_char_boundary(room)];
        // Quoted, so that no answer can pass for another's turn.
        let quoted = kept.replace('\n', "\n> ");
        room = room.saturating_sub(quoted.len());
        parts.push(format!("{}:\n> {quoted}", if seat.is_some() { &speaker } else { "The host" }));
        if room == 0 || kept.len() < text.len() {
            parts.push("(Earlier turns are left out.)".into());
            break;
        }
    }
    parts.reverse();
    Ok(parts.join("\n\n"))
}

pub(crate) fn delete(meeting: &str) -> Result<()> {
    HEARD.delete_all(HEARD.by_key().prefix(format!("{meeting}/")))?;
    TURNS.delete_all(of(meeting))
}
