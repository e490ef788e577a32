//! Values that a caller keeps from one run to the next.

use bindings::exports::witmoot::vars::vars::{Deletion, Guest, Listing, Variable};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Query, Result, caller, ledger};

witmoot_sdk::plugin!(Vars, wit = "../../wit/vars");
struct Vars;

const MAX_VALUES: u32 = 1_000;
const MAX_VALUE_BYTES: usize = 1 << 20;
const MAX_NAME_BYTES: usize = 256;

/// Both are keyed by context and name.
const NAMES: Collection<Variable> = Collection::new("names");
const VALUES: Collection<Stored> = Collection::new("values");

#[derive(Deserialize, Serialize)]
struct Stored {
    json: String,
}

impl Guest for Vars {
    fn set(name: String, value: String) -> Result<Variable> {
        let key = key(&name)?;
        if value.len() > MAX_VALUE_BYTES {
            return Err(Error::invalid_argument(format!(
                "The value has {} bytes as JSON, and the limit is {MAX_VALUE_BYTES}. Keep it under several names.",
                value.len()
            )));
        } else if !NAMES.contains(&key)? && own_names().count()? >= MAX_VALUES.into() {
            return Err(Error::conflict(format!("You already keep {MAX_VALUES} values. Drop one with vars.delete.")));
        }
        ledger::summarize(&format!("Set {name}"));
        let variable = Variable { name, bytes: value.len() as u32 };
        VALUES.put(&key, &Stored { json: value })?;
        NAMES.put(&key, &variable)?;
        Ok(variable)
    }

    fn get(name: String) -> Result<String> {
        match VALUES.record(&key(&name)?)? {
            Some(record) if record.redacted => Err(Error::not_found(format!("An operator has erased {name:?}."))),
            Some(record) => Ok(record.value.json),
            None => Err(Error::not_found(format!("You keep no value {name:?}; vars.list gives those that you do."))),
        }
    }

    fn list() -> Result<Listing> {
        let vars: Vec<_> = own_names().page(MAX_VALUES)?.records.into_iter().map(|record| record.value).collect();
        Ok(Listing { count: vars.len() as u32, vars })
    }

    fn delete(name: String) -> Result<Deletion> {
        let key = key(&name)?;
        ledger::summarize(&format!("Dropped {name}"));
        NAMES.delete(&key)?;
        Ok(Deletion { deleted: VALUES.delete(&key)? })
    }
}

fn key(name: &str) -> Result<String> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(Error::invalid_argument(format!("name must be 1 to {MAX_NAME_BYTES} bytes of text, on one line.")));
    }
    Ok(format!("{}/{name}", caller::current().context))
}

fn own_names() -> Query<Variable> {
    NAMES.by_key().prefix(format!("{}/", caller::current().context))
}
