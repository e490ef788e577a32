//! Takes in a whole board of Octopus Blackboard.

mod tables;
mod timeline;

use crate::Plugin;
use crate::api::blackboard::Guest;
use crate::bundle::foreign;
use crate::bundle::intake::Intake;
use crate::bundle::row::Row;
use crate::{agent, decision, evidence, file, handoff, message, risk, session, signature, task};
use serde::{Deserialize, Serialize};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Collection, Result};

/// Events by their old hashes, and the records that `prune` removes by their tables and ids.
const ARRIVALS: Collection<Arrival> = Collection::new("arrivals");

/// For an event, its numbers here and there.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Arrival {
    seq: u64,
    old_seq: u64,
}

impl Guest for Plugin {
    fn import(pieces: Vec<Piece>) -> Result<Tally> {
        let attributions = readable(&pieces, "attributions", foreign::attribution);
        let intake = Intake::for_records(&attributions, &readable(&pieces, "reviews", foreign::review))?;
        Tally::of(&pieces, |piece, tally| {
            let mut row = Row::parse(&piece.text)?;
            if add(piece, &mut row, &intake)? {
                tally.added += 1;
                row.repairs.into_iter().for_each(|repair| tally.repair(piece, repair));
            } else {
                tally.present += 1;
            }
            Ok(())
        })
    }
}

fn readable<T>(pieces: &[Piece], kind: &str, read: fn(&mut Row) -> Result<T>) -> Vec<T> {
    let rows = pieces.iter().filter(|piece| piece.kind == kind).flat_map(|piece| Row::parse(&piece.text));
    rows.flat_map(|mut row| read(&mut row)).collect()
}

/// Returns whether it was new.
fn add(piece: &Piece, row: &mut Row, intake: &Intake) -> Result<bool> {
    match piece.kind.as_str() {
        "timeline" => timeline::add(row),
        "agents" => agent::restore(tables::agent(row)?),
        "sessions" => session::restore(foreign::session(row)?),
        "signatures" => signature::restore(timeline::signature(row)?),
        "tasks" => task::restore(tables::task(row)?),
        "decisions" => decision::restore(foreign::decision(row)?),
        "risks" => risk::restore(tables::risk(row)?),
        "handoffs" => handoff::restore(tables::handoff(row)?),
        "attributions" => intake.add_attribution(foreign::attribution(row)?),
        "reviews" => intake.add_review(foreign::review(row)?),
        "messages" => once(piece, row, |row| message::restore(tables::message(row)?)),
        "evidence" => once(piece, row, |row| evidence::restore(tables::evidence(row)?)),
        "files_changed" => once(piece, row, |row| file::restore(tables::file_change(row)?)),
        _ => Err(piece.unknown_kind()),
    }
}

/// A second import must not bring back what was pruned here after the first.
fn once(piece: &Piece, row: &mut Row, restore: fn(&mut Row) -> Result<bool>) -> Result<bool> {
    let key = format!("{}/{}", piece.kind, row.id()?);
    if ARRIVALS.contains(&key)? {
        return Ok(false);
    }
    let is_new = restore(row)?;
    ARRIVALS.put(&key, &Arrival::default()).map(|()| is_new)
}
