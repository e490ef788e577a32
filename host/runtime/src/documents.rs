//! The prompts and resources that plugins supply.

use std::collections::BTreeMap;

use serde_json::Value;
use witmoot_catalog::Content;

use crate::failure::code;
use crate::{Caller, Failure, Host};

impl Host {
    /// The text of a prompt or resource that `plugin` supplies. An operation behind it passes the gate as any call does.
    pub async fn read(
        &self,
        (caller, project): (Caller, Option<String>),
        plugin: &str,
        content: &Content,
        values: BTreeMap<String, String>,
    ) -> Result<String, Failure> {
        match content {
            Content::Text { text } => Ok(text.clone()),
            Content::Reference {} => {
                let (host, name) = (self.0.clone(), plugin.to_owned());
                let gone = || Failure::new(code::UNKNOWN_OPERATION, "its plugin has been removed");
                let reference = move || {
                    let plugin = host.registry()?.plugin(&name).ok_or_else(gone)??;
                    Ok(plugin.description.reference(|operation| caller.may_see(operation)))
                };
                self.0.threads.spawn_blocking(reference).await.unwrap_or_else(|_| Err(gone()))
            }
            Content::Call { operation, with, field } => {
                let values = values.into_iter().map(|(name, value)| (name, Value::from(value)));
                let arguments = Value::from_iter(values.chain(with.clone())).to_string();
                let json = self.call_for(project, caller, operation.clone(), arguments).await.outcome?;
                let Some(field) = field else { return Ok(json) };
                let result: Value = serde_json::from_str(&json).unwrap_or_default();
                Ok(result[field].as_str().unwrap_or_default().to_owned())
            }
        }
    }
}
