//! `plugin.toml`: what a plugin is, what it asks for, and what it keeps.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::names::{fold, is_kebab};
use crate::prompt::{PromptSource, ResourceSource};
use crate::{Invalid, NetworkRule, invalid};

/// Names that `tb` or the host itself answers to.
const RESERVED_NAMES: [&str; 7] = ["batch", "call", "catalog", "session", "then", "tojson", "witmoot"];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    pub name: String,
    pub version: semver::Version,
    pub description: String,
    /// The shape of its records. Above 0, the plugin exports a migration that leads there.
    #[serde(default)]
    pub data_version: u32,
    #[serde(default)]
    pub(crate) enum_case: EnumCase,
    #[serde(default)]
    pub(crate) tags: Vec<String>,
    #[serde(default)]
    pub permissions: Permissions,
    #[serde(default)]
    pub settings: BTreeMap<String, Setting>,
    #[serde(default)]
    pub collections: BTreeMap<String, Collection>,
    #[serde(default)]
    pub(crate) operations: BTreeMap<String, OperationTraits>,
    #[serde(default)]
    pub(crate) prompts: BTreeMap<String, PromptSource>,
    #[serde(default)]
    pub(crate) resources: BTreeMap<String, ResourceSource>,
}

/// What a plugin may reach beyond its own collections. Absent means none.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Permissions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Access>,
    /// Running programs, confined as its files are.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub command: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub network: Vec<NetworkRule>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub model: bool,
    /// Calling other plugins' operations by name, and running scripts.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub catalog: bool,
    /// Keeping records in a store that belongs to the caller's identity, across its projects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// Reading the project's git history, and writing one ref of notes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub git: bool,
    /// Having the host make keys for it, and sign with them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub signing: bool,
    /// Having text turned into vectors, by the operator's model or endpoint.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub embed: bool,
    /// Scheduling calls of its own operations, to be made in the background.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub jobs: bool,
    /// Calling the tools of other MCP servers. Only the bridge to them can have it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub upstream: bool,
    /// Erasing its own records for any caller who may write, and not only for an operator.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub erase: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    ReadWrite,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub description: String,
    pub default: Option<String>,
}

/// Fields are named by dotted paths, which look through lists.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Collection {
    /// Fields that redaction keeps.
    pub structural: Vec<String>,
    /// Fields for full-text search.
    pub text: Vec<String>,
    /// Fields whose meaning `rank` compares.
    pub embed: Vec<String>,
    /// Fields whose text `rank` filters by.
    pub labels: Vec<String>,
    pub indexes: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OperationTraits {
    pub kind: Option<Kind>,
    pub role: Option<Role>,
    /// Only its own plugin may call it, and the catalog leaves it out.
    pub internal: bool,
    pub tags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Sees one snapshot, and changes nothing.
    Read,
    /// One short transaction.
    Write,
    /// May block on the world outside.
    Waits,
}

/// What a caller may do, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    Agent,
    Reviewer,
    Operator,
}

/// How enum cases and variant tags are spelt in JSON.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum EnumCase {
    #[default]
    Kebab,
    Snake,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let manifest: Self = crate::parse_toml(text).map_err(|error| invalid!("the manifest is wrong at {error}"))?;
        manifest.check()?;
        Ok(manifest)
    }

    fn check(&self) -> Result<(), Invalid> {
        let indexes = || self.collections.values().flat_map(|collection| &collection.indexes);
        let names = [&self.name].into_iter().chain(self.settings.keys()).chain(self.collections.keys());
        let mut names = names.chain(self.prompts.keys()).chain(self.resources.keys());
        if let Some(name) = names.find(|name| !is_kebab(name)) {
            return Err(invalid!(
                "the manifest's name {name:?} must start with a letter, and have up to 64 lower-case letters, \
                 digits and hyphens, like `my-name`"
            ));
        }
        let is_bridge = fold(&self.name) == crate::BRIDGE;
        if RESERVED_NAMES.contains(&fold(&self.name).as_str()) || is_bridge && !self.permissions.upstream {
            return Err(invalid!("the plugin name `{}` is reserved; choose another", self.name));
        } else if self.permissions.upstream && !is_bridge {
            return Err(invalid!("only the plugin `mcp` has `upstream`; to call `mcp.SERVER.TOOL`, ask for `catalog`"));
        }
        if let Some((name, _)) = indexes().find(|(_, fields)| fields.is_empty()) {
            return Err(invalid!("the index {name:?} has no fields; list at least one"));
        }
        if self.data_version > 0 && self.collections.is_empty() {
            return Err(invalid!("the manifest has a `data-version` and no collection; remove it, or declare one"));
        }
        self.check_documents()?;
        self.permissions.secrets.iter().try_for_each(|name| check_secret_name(name))?;
        for rule in &self.permissions.network {
            let NetworkRule::Setting(name) = rule else { continue };
            let Some(setting) = self.settings.get(name) else {
                return Err(invalid!("`network` names the setting {name:?}; declare it under [settings.{name}]"));
            };
            self.check_setting(name, setting.default.as_deref())?;
        }
        Ok(())
    }

    /// Whether the operator may give this value to this setting.
    pub fn check_setting(&self, name: &str, value: Option<&str>) -> Result<(), Invalid> {
        if !self.settings.contains_key(name) {
            let known = self.settings.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            return Err(invalid!("`{}` has no setting {name:?}; its settings: {known}", self.name));
        }
        if let Some(value) = value.filter(|_| self.permissions.network.contains(&NetworkRule::Setting(name.into()))) {
            crate::Origin::of_url(value).map_err(|error| invalid!("the setting `{name}` must be a URL: {error}"))?;
        }
        Ok(())
    }
}

/// A secret is named as an environment variable is.
pub fn check_secret_name(name: &str) -> Result<(), Invalid> {
    let fits = name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match fits && name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true => Ok(()),
        false => Err(invalid!("{name:?} cannot name a secret; use up to 64 letters, digits and `_`, like WEATHER_KEY")),
    }
}

impl Role {
    const NAMES: [&str; 4] = ["reader", "agent", "reviewer", "operator"];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

impl FromStr for Role {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        let roles = [Self::Reader, Self::Agent, Self::Reviewer, Self::Operator];
        let found = roles.into_iter().find(|role| role.to_string() == fold(name));
        found.ok_or_else(|| invalid!("{name:?} is not a role; use one of {}", Self::NAMES.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_it_would_not_enforce() {
        let head = "version = \"1.0.0\"\ndescription = \"d\"\n";
        for (rest, expected) in [
            ("name = \"a\"\n[permissions]\nnetwrok = []", "line 5: unknown field `netwrok`"),
            ("name = \"My Plugin\"", "lower-case"),
            ("name = \"batch\"", "reserved"),
            ("name = \"2fast\"", "start with a letter"),
            ("name = “a”", "in `name = “a”`; use straight quotes"),
            ("name\u{a0}= \"a\"", "no-break space"),
            ("name = \"C:\\Users\"", "single quotes"),
            ("name = \"a\"\n[permissions]\nfiles=true", "give \"read\" or \"read-write\""),
            ("name = \"a\"\n[permissions]\nnetwork = \"https://a.test\"", "[brackets]"),
            ("name = \"a\"\n[permissions]\nnetwork = [\"{url}\"]", "[settings.url]"),
            ("name = \"a\"\n[permissions]\nnetwork = [\"example.com\"]", "https://"),
            ("name = \"a\"\n[collections.c]\nindexes.i = []", "no fields"),
            ("name = \"a\"\ndata-version = 1", "no collection"),
            ("name = \"a\"\n[operations.x]\nkind = \"slow\"", "`read`, `write`, `waits`"),
        ] {
            let error = Manifest::parse(&format!("{head}{rest}")).unwrap_err().0;
            assert!(error.contains(expected), "{error}");
        }
    }
}
