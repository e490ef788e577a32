//! Reads the fields of a piece, and notes what had to be mended.

use crate::agent::{self, AGENTS, Agent};
use crate::input;
use crate::workspace::{self, WORKSPACES, Workspace};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::serde_json::{self, Value};
use witmoot_sdk::{Error, Result, ledger, time};

/// With a persona's slug, a problem's id must fit in a branch's name.
const RECORD_ID_BYTES: usize = 100;
/// The persona of a record that names none.
const UNKNOWN: &str = "unknown";

pub(super) struct Source<'a> {
    pub piece: &'a Piece,
    pub tally: &'a mut Tally,
}

pub(super) fn parse(piece: &Piece) -> Result<Value> {
    let fault = match serde_json::from_str(input::trim(&piece.text)) {
        Ok(object @ Value::Object(_)) => return Ok(object),
        Ok(_) => "it is not a JSON object".into(),
        Err(error) => error.to_string(),
    };
    Err(Error::invalid_argument(format!("It is not a valid {}: {fault}.", piece.kind)))
}

/// Text, or another value as its JSON. Blank text is none.
pub(super) fn text(object: &Value, field: &str) -> Result<Option<String>> {
    let text = match &object[field] {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    input::prose(field, text)
}

pub(super) fn number(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|number| number.try_into().ok()).or_else(|| value.as_str()?.parse().ok())
}

pub(super) fn items<'a>(object: &'a Value, field: &str) -> &'a [Value] {
    object[field].as_array().map_or(&[], Vec::as_slice)
}

/// The id of anything but a persona.
pub(super) fn record_id(id: Option<&str>) -> Result<String> {
    let id = id.ok_or_else(|| Error::invalid_argument("It has no id."))?;
    if !input::is_id(id) || id.len() > RECORD_ID_BYTES || id.contains(['/', ':']) {
        return Err(Error::invalid_argument(format!(
            "The id {:?} must be 1 to {RECORD_ID_BYTES} bytes on one line, with no slash or colon.",
            input::excerpt(id)
        )));
    }
    Ok(id.into())
}

/// Fails if a record of another workspace has this id.
pub(super) fn check_same_workspace(id: &str, stored_in: &str, workspace: &Workspace) -> Result<()> {
    if stored_in == workspace.id {
        return Ok(());
    }
    Err(Error::conflict(format!("The id {id} is already taken in workspace {stored_in}.")))
}

impl Source<'_> {
    pub(super) fn repair(&mut self, reason: impl Into<String>) {
        self.tally.repair(self.piece, reason);
    }

    /// Counts a record that was written, with the time at which it was first made.
    pub(super) fn added(&mut self, micros: u64) -> Result<()> {
        if self.tally.added == 0 {
            ledger::summarize("Imported records of a Thoughtbox hub");
        }
        self.tally.added += 1;
        ledger::set_original_time(&time::iso(micros))
    }

    /// Takes each of a piece's messages, comments or reviews. One that is at fault is skipped alone.
    pub(super) fn each(
        &mut self,
        what: &str,
        items: &[Value],
        mut take: impl FnMut(&mut Self, &Value) -> Result<()>,
    ) -> Result<()> {
        for (place, item) in (1..).zip(items) {
            match take(self, item) {
                Err(fault) if fault.code == "invalid-argument" => {
                    let name = item["id"].as_str().map_or_else(|| format!("number {place}"), input::excerpt);
                    self.tally.skip(self.piece, format!("The {what} {name}: {}", fault.message));
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// The folder's name, which is what Thoughtbox goes by.
    pub(super) fn workspace_id(&self, object: &Value, field: &str) -> Result<String> {
        let id = record_id(self.piece.id.as_deref().or(object[field].as_str()))?;
        if id == workspace::DEFAULT {
            return Err(Error::invalid_argument("The workspace id \"default\" is reserved. Rename its folder."));
        }
        Ok(id)
    }

    pub(super) fn workspace(&self, object: &Value) -> Result<Workspace> {
        let id = self.workspace_id(object, "workspaceId")?;
        WORKSPACES.get(&id)?.ok_or_else(|| {
            Error::not_found(format!("Its workspace {id} was not imported. Mend its workspace.json, and import again."))
        })
    }

    pub(super) fn title(&mut self, object: &Value, field: &str, most_chars: usize) -> Result<String> {
        let Some(title) = text(object, field)? else {
            self.repair(format!("It has no {field}, so it is called \"Untitled\"."));
            return Ok("Untitled".into());
        };
        let kept: String = input::trim(&title).chars().take(most_chars).collect();
        if kept != input::trim(&title) {
            self.repair(format!("Its {field} was cut to {most_chars} characters."));
        }
        Ok(kept)
    }

    pub(super) fn time(&mut self, object: &Value, field: &str, otherwise: u64) -> u64 {
        object[field].as_str().and_then(time::parse).unwrap_or_else(|| {
            self.repair(format!("A {field} is missing or is not a time, so it became {}.", time::iso(otherwise)));
            otherwise
        })
    }

    /// The id of another record, which may come later or never.
    pub(super) fn link(&mut self, field: &str, value: &Value) -> Option<String> {
        let id = record_id(value.as_str()).ok();
        if id.is_none() && !value.is_null() {
            self.repair(format!("Its {field} {} is not an id, and was dropped.", input::excerpt(&value.to_string())));
        }
        id
    }

    pub(super) fn branch(&mut self, object: &Value, field: &str) -> Result<Option<String>> {
        let Some(name) = text(object, field)? else { return Ok(None) };
        let checked = input::branch(field, &name);
        Ok(checked.map_err(|fault| self.repair(format!("Its {field} was dropped: {}", fault.message))).ok())
    }

    /// The id of a persona, which this makes if `agents.json` has lost it. So it comes after what can fail.
    pub(super) fn persona(&mut self, value: &Value) -> Result<String> {
        let id = value.as_str().filter(|id| agent::check_id("agentId", id).is_ok()).unwrap_or_else(|| {
            self.repair(format!(
                "{} is not an agent's id, so it became {UNKNOWN:?}.",
                input::excerpt(&value.to_string())
            ));
            UNKNOWN
        });
        if !AGENTS.contains(id)? {
            Agent::new(id.into(), id.into()).save()?;
            self.repair(format!("The agent {id} is not in agents.json, so it is named after its id."));
        }
        Ok(id.into())
    }
}
