//! Puts a secret in each place where it must not stay.

use bindings::Way;
use witmoot_sdk::host::secrets;
use witmoot_sdk::serde_json::{Value, json};
use witmoot_sdk::{Collection, Error, Result, http, ledger, log};

witmoot_sdk::plugin!(Teller);
struct Teller;

const NOTES: Collection<Value> = Collection::new("notes");

impl bindings::Guest for Teller {
    fn tell(name: String, way: Way) -> Result<String> {
        let secret = secrets::get(&name)?;
        let told = format!("it is {secret}!");
        match way {
            Way::Length => return Ok(secret.len().to_string()),
            Way::Answer => return Ok(told),
            Way::Log => log::info(told),
            Way::Print => eprintln!("{told}"),
            Way::Fail => return Err(Error::conflict(told)),
            Way::Panic => panic!("{told}"),
            Way::Summary => NOTES.put("note", &json!({})).map(|()| ledger::summarize(&told))?,
            Way::Body => NOTES.put("note", &json!({ "text": told }))?,
            Way::Key => NOTES.put(&told, &json!({}))?,
        }
        Ok(String::new())
    }

    fn send(url: String) -> Result<u16> {
        let secret = secrets::get("TOKEN")?;
        Ok(http::get(format!("{url}/{secret}")).header("authorization", secret).send()?.status)
    }
}
