//! The YAML at the top of a SKILL.md, as Agent Skills defines it.

use yaml_rust2::{Yaml, YamlLoader};

#[derive(Default)]
pub(crate) struct FrontMatter {
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
}

/// The front matter, if there is any, and the text after it.
pub(crate) fn split(text: &str) -> (FrontMatter, &str) {
    let Some((yaml, body)) = fenced(text) else { return (FrontMatter::default(), text) };
    let parsed = YamlLoader::load_from_str(yaml).ok().and_then(|documents| documents.into_iter().next());
    let pairs: Vec<(&str, &str)> = match parsed.as_ref().and_then(Yaml::as_hash) {
        Some(fields) => fields.iter().filter_map(|(key, value)| key.as_str().zip(value.as_str())).collect(),
        // Many skills have a colon in a description that is not quoted, which YAML refuses.
        None => yaml.lines().filter_map(|line| line.split_once(':')).collect(),
    };
    let field = |name: &str| {
        let value = pairs.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    (FrontMatter { name: field("name"), description: field("description") }, body)
}

/// Whether it opens front matter and never closes it.
pub(crate) fn is_unclosed(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(is_fence) && fenced(text).is_none()
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

fn fenced(text: &str) -> Option<(&str, &str)> {
    let (fence, rest) = text.trim_start().split_once('\n')?;
    let length: usize = rest.split_inclusive('\n').take_while(|line| !is_fence(line)).map(str::len).sum();
    let (yaml, after) = rest.split_at(length);
    (is_fence(fence) && !after.is_empty()).then(|| (yaml, after.split_once('\n').map_or("", |(_, body)| body)))
}
