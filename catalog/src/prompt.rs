//! Prompts and resources that a plugin's manifest supplies.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Manifest;

#[derive(Clone, Debug, Serialize)]
pub struct Prompt {
    pub name: String,
    pub description: String,
    pub arguments: Vec<PromptArgument>,
    pub plugin: String,
    /// The template, in which `{name}` stands for an argument.
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct PromptArgument {
    pub name: String,
    pub description: String,
    pub required: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub name: String,
    pub uri: String,
    pub description: String,
    pub mime_type: String,
    pub plugin: String,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PromptSource {
    description: String,
    text: String,
    #[serde(default)]
    arguments: IndexMap<String, ArgumentSource>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ArgumentSource {
    description: String,
    #[serde(default)]
    required: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ResourceSource {
    pub(crate) uri: String,
    description: String,
    mime_type: String,
    text: String,
}

impl Prompt {
    /// Fills the template in one pass, so that braces in a value stay text.
    pub fn render(&self, values: &BTreeMap<String, String>) -> Result<String, String> {
        let declares = |name: &str| self.arguments.iter().any(|argument| argument.name == name);
        if let Some(unknown) = values.keys().find(|name| !declares(name)) {
            return Err(format!("the prompt `{}` has no argument {unknown:?}", self.name));
        }
        if let Some(missing) = self.arguments.iter().find(|a| a.required && !values.contains_key(&a.name)) {
            return Err(format!("the prompt `{}` needs `{}`: {}", self.name, missing.name, missing.description));
        }
        let mut pieces = self.text.split('{');
        let mut rendered = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').filter(|(name, _)| declares(name)) {
                Some((name, rest)) => rendered.extend([values.get(name).map_or("", String::as_str), rest]),
                None => rendered.extend(["{", piece]),
            }
        }
        Ok(rendered)
    }
}

impl Manifest {
    /// Each name starts with the plugin's, so that no plugin can stand in for another.
    pub fn prompts(&self) -> impl Iterator<Item = Prompt> {
        let argument = |(name, source): (&String, &ArgumentSource)| PromptArgument {
            name: name.clone(),
            description: source.description.clone(),
            required: source.required,
        };
        self.prompts.iter().map(move |(name, source)| Prompt {
            name: format!("{}_{name}", self.name),
            description: source.description.clone(),
            arguments: source.arguments.iter().map(argument).collect(),
            plugin: self.name.clone(),
            text: source.text.clone(),
        })
    }

    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        self.resources.iter().map(|(name, source)| Resource {
            name: format!("{}_{name}", self.name),
            uri: source.uri.clone(),
            description: source.description.clone(),
            mime_type: source.mime_type.clone(),
            plugin: self.name.clone(),
            text: source.text.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text() {
        let manifest = Manifest::parse(
            r#"name = "p"
            version = "1.0.0"
            description = "d"
            [prompts.plan]
            description = "d"
            text = "Call f({content}) on {topic}{mood}."
            arguments.topic = { description = "What about", required = true }
            arguments.mood = { description = "How" }"#,
        );
        let prompt = manifest.unwrap().prompts().next().unwrap();
        let values = BTreeMap::from([("topic".to_owned(), "{mood}".to_owned())]);
        assert_eq!(prompt.render(&values).unwrap(), "Call f({content}) on {mood}.");
        assert_eq!(prompt.render(&BTreeMap::new()).unwrap_err(), "the prompt `p_plan` needs `topic`: What about");
    }
}
