//! Prompts and resources that a plugin's manifest supplies.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToLowerCamelCase;
use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Description, Invalid, Kind, Manifest, Shape, fold, invalid};

#[derive(Clone, Debug, Serialize)]
pub struct Prompt {
    pub name: String,
    pub description: String,
    pub arguments: Vec<PromptArgument>,
    pub plugin: String,
    /// Text is a template, in which `{name}` stands for an argument.
    #[serde(flatten)]
    pub content: Content,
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
    /// A segment `{name}` stands for an argument of its operation.
    pub uri: String,
    pub description: String,
    pub mime_type: String,
    pub plugin: String,
    #[serde(flatten)]
    pub content: Content,
}

/// Where the text of a prompt or resource comes from.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Content {
    Text {
        text: String,
    },
    Call {
        operation: String,
        /// Arguments that the reader does not choose.
        #[serde(skip_serializing_if = "Map::is_empty")]
        with: Map<String, Value>,
        /// The string in the result to use, in place of all of it as JSON.
        #[serde(skip_serializing_if = "Option::is_none")]
        field: Option<String>,
    },
    /// [`Description::reference`].
    Reference {},
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PromptSource {
    description: String,
    #[serde(default)]
    arguments: IndexMap<String, ArgumentSource>,
    text: Option<String>,
    operation: Option<String>,
    #[serde(default)]
    with: Map<String, Value>,
    field: Option<String>,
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
    uri: String,
    description: String,
    mime_type: String,
    text: Option<String>,
    operation: Option<String>,
    #[serde(default)]
    with: Map<String, Value>,
    field: Option<String>,
}

impl Prompt {
    /// Checks the values, and puts them into a template in one pass, so that braces in a value stay text.
    pub fn filled(&self, values: &BTreeMap<String, String>) -> Result<Content, String> {
        let declares = |name: &str| self.arguments.iter().any(|argument| argument.name == name);
        if let Some(unknown) = values.keys().find(|name| !declares(name)) {
            return Err(format!("the prompt `{}` has no argument {unknown:?}", self.name));
        }
        if let Some(missing) = self.arguments.iter().find(|a| a.required && !values.contains_key(&a.name)) {
            return Err(format!("the prompt `{}` needs `{}`: {}", self.name, missing.name, missing.description));
        }
        let Content::Text { text: template } = &self.content else { return Ok(self.content.clone()) };
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').filter(|(name, _)| declares(name)) {
                Some((name, rest)) => text.extend([values.get(name).map_or("", String::as_str), rest]),
                None => text.extend(["{", piece]),
            }
        }
        Ok(Content::Text { text })
    }
}

impl Resource {
    pub fn is_template(&self) -> bool {
        self.parameters().next().is_some()
    }

    /// The values of its parameters, if the URI is this resource's.
    pub fn matches(&self, uri: &str) -> Option<BTreeMap<String, String>> {
        let (mut values, mut given) = (BTreeMap::new(), uri.split('/'));
        for segment in self.uri.split('/') {
            match (parameter(segment), given.next()?) {
                (Some(name), value) if !value.is_empty() => {
                    values.insert(name.to_owned(), percent_decode_str(value).decode_utf8_lossy().into());
                }
                (_, value) if value == segment => {}
                _ => return None,
            }
        }
        given.next().is_none().then_some(values)
    }

    fn parameters(&self) -> impl Iterator<Item = &str> {
        self.uri.split('/').filter_map(parameter)
    }
}

fn parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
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
            content: self.content(&source.text, &source.operation, &source.with, &source.field),
        })
    }

    /// Its own, then the reference of its operations, which every plugin has.
    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        let own = self.resources.iter().map(|(name, source)| Resource {
            name: format!("{}_{name}", self.name),
            uri: source.uri.clone(),
            description: source.description.clone(),
            mime_type: source.mime_type.clone(),
            plugin: self.name.clone(),
            content: self.content(&source.text, &source.operation, &source.with, &source.field),
        });
        own.chain([Resource {
            name: format!("{}_operations", self.name),
            uri: format!("witmoot://{}/operations", self.name),
            description: format!("The reference of the `{}` plugin's operations", self.name),
            mime_type: "text/markdown".into(),
            plugin: self.name.clone(),
            content: Content::Reference {},
        }])
    }

    fn content(
        &self,
        text: &Option<String>,
        operation: &Option<String>,
        with: &Map<String, Value>,
        field: &Option<String>,
    ) -> Content {
        let Some(operation) = operation else { return Content::Text { text: text.clone().unwrap_or_default() } };
        let operation = format!("{}.{operation}", self.name.to_lower_camel_case());
        Content::Call { operation, with: with.clone(), field: field.clone() }
    }

    pub(crate) fn check_documents(&self) -> Result<(), Invalid> {
        let prompts = self.prompts.iter().map(|(name, it)| (name, &it.text, &it.operation, &it.with, &it.field));
        let resources = self.resources.iter().map(|(name, it)| (name, &it.text, &it.operation, &it.with, &it.field));
        for (name, text, operation, with, field) in prompts.chain(resources) {
            if text.is_some() == operation.is_some() || text.is_some() && (field.is_some() || !with.is_empty()) {
                return Err(invalid!("`{name}` needs either `text`, or `operation` with any `with` and `field`"));
            }
        }
        let (own_uris, mut uris, mut names) = (format!("witmoot://{}/", self.name), BTreeSet::new(), BTreeSet::new());
        for resource in self.resources() {
            let uri = &resource.uri;
            if !uri.starts_with(&own_uris) {
                return Err(invalid!("the resource {uri:?} must have a URI under {own_uris}"));
            } else if !uris.insert(uri.clone()) || !names.insert(resource.name.clone()) {
                return Err(invalid!("two resources would share a name or the URI {uri:?}; `operations` is built in"));
            } else if uri.matches('{').count() != resource.parameters().count()
                || resource.is_template() && matches!(resource.content, Content::Text { .. })
            {
                return Err(invalid!("in {uri:?}, a {{parameter}} must be a whole segment, and needs an `operation`"));
            }
        }
        Ok(())
    }
}

impl Description {
    /// The plugin's operations in Markdown, each with its documented signature.
    pub fn reference(&self, is_shown: impl Fn(&crate::Operation) -> bool) -> String {
        let Manifest { name, version, description, .. } = &self.manifest;
        let mut text = format!("# {name} {version}\n\n{description}\n");
        for operation in self.operations.iter().filter(|operation| is_shown(operation)) {
            let indented = operation.typescript().replace('\n', "\n    ");
            text.extend([
                "\n## ",
                &operation.name,
                "\n\n",
                &operation.function.docs,
                "\n\n    ",
                indented.trim_end(),
                "\n",
            ]);
        }
        text
    }

    /// Reading a prompt or a resource must change nothing, so only a `read` operation may stand behind one.
    pub(crate) fn check_document_calls(&self) -> Result<(), Invalid> {
        let prompts = self.manifest.prompts().map(|prompt| {
            (prompt.arguments.into_iter().map(|argument| argument.name).collect::<Vec<_>>(), prompt.content)
        });
        let resources = self
            .manifest
            .resources()
            .map(|resource| (resource.parameters().map(Into::into).collect(), resource.content));
        for (arguments, content) in prompts.chain(resources) {
            let Content::Call { operation: name, with, field } = content else { continue };
            let found = self.operations.iter().find(|operation| operation.name == name && operation.kind == Kind::Read);
            let Some(function) = found.map(|operation| &operation.function) else {
                return Err(invalid!("a prompt or resource names `{name}`, which is not one of its `read` operations"));
            };
            let is_taken = |given: &&String| function.input.iter().any(|input| input.name.folded == fold(given));
            if let Some(unknown) = arguments.iter().chain(with.keys()).find(|given| !is_taken(given)) {
                return Err(invalid!("a prompt or resource passes `{unknown}` to `{name}`, which does not take it"));
            }
            let is_text = |wanted: &String| {
                matches!(function.output(), Some(Shape::Record(fields)) if fields.iter().any(|field| {
                    field.name.json == *wanted && matches!(*field.shape, Shape::Text | Shape::Id)
                }))
            };
            if let Some(field) = field.filter(|field| !is_text(field)) {
                return Err(invalid!(
                    "a prompt or resource reads `{field}`, which is no string in what `{name}` returns"
                ));
            }
        }
        Ok(())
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
        let Content::Text { text } = prompt.filled(&values).unwrap() else { panic!("it has text") };
        assert_eq!(text, "Call f({content}) on {mood}.");
        assert_eq!(prompt.filled(&BTreeMap::new()).unwrap_err(), "the prompt `p_plan` needs `topic`: What about");
    }

    fn with_resource(rest: &str) -> Result<Description, Invalid> {
        let head = "[operations.get]\nkind = \"read\"\n[resources.r]\ndescription = \"d\"\nmime-type = \"text/plain\"";
        let wit = "world w { record page { text: string, size: u32 } export get: func(id: string) -> page; export put: func(); }";
        crate::description::tests::describe(&format!("{head}\n{}", rest.replace('~', "witmoot://my-shop")), wit)
    }

    #[test]
    fn a_template_gives_its_operation_the_decoded_segments() {
        let described = with_resource("uri = '~/pages/{id}'\noperation = 'get'\nfield = 'text'").unwrap();
        let resource = described.manifest.resources().next().unwrap();
        assert_eq!(resource.matches("witmoot://my-shop/pages/a%2Fb").unwrap()["id"], "a/b");
        for other in ["witmoot://my-shop/pages/", "witmoot://my-shop/pages/a/b", "witmoot://my-shop/other/a"] {
            assert_eq!(resource.matches(other), None, "{other}");
        }
    }

    #[test]
    fn refuses_a_resource_that_could_not_be_read() {
        for (rest, expected) in [
            ("uri = '~/a'", "either `text`"),
            ("uri = '~/a'\ntext = ''\noperation = 'get'", "either `text`"),
            ("uri = 'witmoot://thought/a'\ntext = ''", "under witmoot://my-shop/"),
            ("uri = '~/operations'\ntext = ''", "built in"),
            ("uri = '~/{id}'\ntext = ''", "needs an `operation`"),
            ("uri = '~/{id}.md'\noperation = 'get'", "whole segment"),
            ("uri = '~/a'\noperation = 'put'", "`read` operations"),
            ("uri = '~/{key}'\noperation = 'get'", "passes `key`"),
            ("uri = '~/{id}'\noperation = 'get'\nfield = 'size'", "no string"),
        ] {
            let error = with_resource(rest).unwrap_err().0;
            assert!(error.contains(expected), "{rest}: {error}");
        }
    }
}
