//! A plugin for tests of upgrades and migrations.

use std::time::Duration;

use witmoot_sdk::serde_json::{Value, json};
use witmoot_sdk::{Collection, Error, Result, host, settings};

witmoot_sdk::plugin!(Keeper);
struct Keeper;

const TEXTS: Collection<Value> = Collection::new("texts");

impl bindings::Guest for Keeper {
    fn put(key: String, text: String) -> Result<()> {
        TEXTS.put(&key, &json!({ "text": text }))
    }

    fn get(key: String) -> Result<Option<String>> {
        Ok(TEXTS.get(&key)?.and_then(|record| record["text"].as_str().map(str::to_owned)))
    }

    fn hold() -> Result<String> {
        Self::put("held".into(), "yes".into())?;
        while !TEXTS.contains("go")? {
            std::thread::sleep(Duration::from_millis(10));
        }
        settings::require("edition")
    }

    fn migrate(from_version: u32) -> Result<()> {
        for record in TEXTS.by_key().page(1_000)?.records {
            match record.value["text"].as_str().unwrap_or_default() {
                "poison" => return Err(Error::conflict("a text is poisoned")),
                "call" => drop(host::catalog::call("keeper.get", r#"{"key": "any"}"#)?),
                "files" => drop(std::fs::read_dir("/workspace").map_err(|_| Error::denied("it sees no files"))?),
                "secret" => drop(host::secrets::get("TOKEN")?),
                text => Self::put(record.key, format!("{text}+{from_version}"))?,
            }
        }
        Ok(())
    }
}
