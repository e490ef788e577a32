//! MCP's prompts and resources, which plugins supply.

use std::collections::BTreeMap;

use rmcp::ErrorData;
use rmcp::model::{
    GetPromptResult, JsonObject, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, Prompt,
    PromptArgument, PromptMessage, ReadResourceResult, Resource, ResourceContents, ResourceTemplate, Role,
};
use serde_json::{Value, json};
use witmoot_runtime::{Caller, Failure, Host};

use crate::handler::unknown;

/// Who reads, and the project that they name.
pub(crate) type Reader = (Caller, Option<String>);

pub(crate) async fn list_prompts(host: &Host, caller: &Caller) -> Result<ListPromptsResult, ErrorData> {
    let prompts = read_catalog(host, caller, Host::prompts).await?.into_iter().map(|prompt| {
        let arguments = prompt.arguments.iter().map(|argument| {
            PromptArgument::new(&argument.name).with_description(&argument.description).with_required(argument.required)
        });
        Prompt::new(&prompt.name, Some(&prompt.description), Some(arguments.collect()))
    });
    Ok(ListPromptsResult::with_all_items(prompts.collect()))
}

pub(crate) async fn prompt(
    host: &Host,
    reader: Reader,
    name: &str,
    arguments: Option<JsonObject>,
) -> Result<GetPromptResult, ErrorData> {
    let prompts = read_catalog(host, &reader.0, Host::prompts).await?;
    let Some(prompt) = prompts.iter().find(|prompt| prompt.name == name) else {
        return Err(ErrorData::invalid_params(unknown("prompt", name, prompts.iter().map(|it| &*it.name)), None));
    };
    let values: BTreeMap<String, String> = (arguments.into_iter().flatten())
        .filter_map(|(name, value)| match value {
            Value::Null => None,
            Value::String(text) => Some((name, text)),
            other => Some((name, other.to_string())),
        })
        .collect();
    let content = prompt.filled(&values).map_err(|error| ErrorData::invalid_params(error, None))?;
    let text = host.read(reader, &prompt.plugin, &content, values).await.map_err(refusal)?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(&prompt.description))
}

pub(crate) async fn list_resources(host: &Host, caller: &Caller) -> Result<ListResourcesResult, ErrorData> {
    let resources = read_catalog(host, caller, Host::resources).await?.into_iter().filter(|it| !it.is_template());
    let listed = resources
        .map(|it| Resource::new(it.uri, it.name).with_description(it.description).with_mime_type(it.mime_type));
    Ok(ListResourcesResult::with_all_items(listed.collect()))
}

pub(crate) async fn list_templates(host: &Host, caller: &Caller) -> Result<ListResourceTemplatesResult, ErrorData> {
    let templates = read_catalog(host, caller, Host::resources).await?.into_iter().filter(|it| it.is_template());
    let listed = templates
        .map(|it| ResourceTemplate::new(it.uri, it.name).with_description(it.description).with_mime_type(it.mime_type));
    Ok(ListResourceTemplatesResult::with_all_items(listed.collect()))
}

/// `asked_uri` is what the client calls it.
pub(crate) async fn resource(
    host: &Host,
    reader: Reader,
    uri: &str,
    asked_uri: &str,
) -> Result<ReadResourceResult, ErrorData> {
    let not_found = |message| ErrorData::resource_not_found(message, Some(json!({ "uri": asked_uri })));
    let resources = read_catalog(host, &reader.0, Host::resources).await?;
    let matching = resources.iter().filter_map(|resource| Some((resource, resource.matches(uri)?)));
    let Some((resource, values)) = matching.min_by_key(|(_, values)| values.len()) else {
        return Err(not_found(unknown("resource", asked_uri, resources.iter().map(|resource| &*resource.uri))));
    };
    let text = host.read(reader, &resource.plugin, &resource.content, values).await;
    let text = text
        .map_err(|failure| if failure.code == "not-found" { not_found(failure.message) } else { refusal(failure) })?;
    Ok(ReadResourceResult::new(vec![ResourceContents::text(text, asked_uri).with_mime_type(&resource.mime_type)]))
}

fn refusal(failure: Failure) -> ErrorData {
    match &*failure.code {
        "invalid-argument" | "not-found" | "denied" => ErrorData::invalid_params(failure.to_string(), None),
        _ => ErrorData::internal_error(failure.to_string(), None),
    }
}

/// Reading the catalog may read plugins' files, which a thread that serves requests must not wait for.
pub(crate) async fn read_catalog<T: Send + 'static>(
    host: &Host,
    caller: &Caller,
    read: fn(&Host, &Caller) -> Result<T, Failure>,
) -> Result<T, ErrorData> {
    let (host, caller) = (host.clone(), caller.clone());
    let outcome = tokio::task::spawn_blocking(move || read(&host, &caller)).await;
    let outcome = outcome.map_err(|error| ErrorData::internal_error(format!("cannot read the catalog: {error}"), None));
    outcome?.map_err(refusal)
}
