//! Reads one of Thoughtbox's node files. Nothing here looks at the store.

use super::{Fields, fit_for_key};
use crate::limits;
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Error, Result};

/// With a session's id, it has to fit in a key.
const BRANCH_BYTES: usize = 400;

pub(super) struct Node {
    pub content: String,
    /// As Thoughtbox has it, which may be 0 or 2.5.
    pub number: f64,
    pub branch_id: Option<String>,
    pub micros: Option<u64>,
    pub total_thoughts: u32,
    pub next_thought_needed: bool,
    pub is_revision: bool,
    /// The fields of its `data` that have not been given a place yet.
    pub rest: Fields,
}

impl Node {
    pub(super) fn read(piece: &Piece, tally: &mut Tally) -> Result<Self> {
        let file = Fields::of(piece)?;
        let outer_branch_id = file.get::<String>("branchId");
        let mut data = file.get("data").map_or(file, Fields);
        data.0.retain(|name, value| value.get() != "null" && name != "includeGuide");

        let text = data.0.remove("thought").ok_or_else(|| Error::invalid_argument("It holds no thought."))?;
        let content = witmoot_sdk::serde_json::from_str(text.get()).unwrap_or_else(|_| {
            tally.repair(piece, "Its thought is not a string, so the content is its JSON.");
            text.get().to_owned()
        });
        let number = take_number(&mut data, "thoughtNumber").or_else(|| number_in_name(&piece.origin));
        let number = number.ok_or_else(|| Error::invalid_argument("It has no number, inside or in its name."))?;

        let given = data.get("branchId").or_else(|| Some(data.get::<f64>("branchId")?.to_string()));
        let given = given.or(outer_branch_id).filter(|id| !id.is_empty());
        let branch_id = given.as_deref().map(usable_branch_id);
        match &branch_id {
            Some(id) if branch_id != given => tally.repair(piece, format!("Its branch had to be renamed {id:?}.")),
            _ => drop(data.0.remove("branchId")),
        }
        Ok(Self {
            content,
            number,
            branch_id,
            micros: data.take_time("timestamp"),
            total_thoughts: take_number(&mut data, "totalThoughts").map_or(0, |total| limits::NUMBER.min(total as u32)),
            next_thought_needed: data.take("nextThoughtNeeded").unwrap_or(true),
            is_revision: data.take("isRevision").unwrap_or_else(|| data.has("revisesThought")),
            rest: data,
        })
    }

    /// The number that one of the remaining fields holds. Thoughtbox lets it be given as text.
    pub(super) fn link(&self, field: &str) -> Option<f64> {
        number(&self.rest, field)
    }

    /// Its own number, if a thought here can have that.
    pub(super) fn valid_number(&self) -> Option<u32> {
        Some(self.number as u32).filter(|it| f64::from(*it) == self.number && (1..=limits::NUMBER).contains(it))
    }
}

fn number(data: &Fields, field: &str) -> Option<f64> {
    data.get(field).or_else(|| data.get::<String>(field)?.trim().parse().ok()).filter(|it: &f64| it.is_finite())
}

fn take_number(data: &mut Fields, field: &str) -> Option<f64> {
    number(data, field).inspect(|_| drop(data.0.remove(field)))
}

fn number_in_name(origin: &str) -> Option<f64> {
    origin.rsplit(['/', '\\']).next()?.strip_suffix(".json")?.parse::<u32>().ok().map(f64::from)
}

fn usable_branch_id(given: &str) -> String {
    let id: String = fit_for_key(given, BRANCH_BYTES).chars().take(limits::NAME_CHARS).collect();
    if id.trim().is_empty() { "-".repeat(id.chars().count()) } else { id }
}
