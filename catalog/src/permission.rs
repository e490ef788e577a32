//! All that a plugin asks for, item by item, so that it can be shown and two versions compared.

use std::fmt;

use crate::{Access, Description, NetworkRule, Permissions};

/// It displays as the end of "it may ...".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Permission {
    ReadFiles,
    WriteFiles,
    Command,
    Secret(String),
    Network(String),
    /// The default counts, as it is where the plugin reaches until the operator says otherwise.
    NetworkSetting {
        name: String,
        default: Option<String>,
    },
    /// One function of another plugin, whatever the interface's version.
    Import {
        interface: String,
        function: String,
    },
    Catalog,
    Model,
    Records,
    SharedRecords,
    Git,
    Signing,
    Embed,
    Jobs,
    Upstream,
    Erase,
}

impl Description {
    pub fn permissions(&self) -> Vec<Permission> {
        let Permissions {
            files,
            command,
            secrets,
            network,
            model,
            catalog,
            shared,
            git,
            signing,
            embed,
            jobs,
            upstream,
            erase,
        } = &self.manifest.permissions;
        let mut all = Vec::new();
        all.extend(files.is_some().then_some(Permission::ReadFiles));
        all.extend((*files == Some(Access::ReadWrite)).then_some(Permission::WriteFiles));
        all.extend(command.then_some(Permission::Command));
        all.extend(secrets.iter().cloned().map(Permission::Secret));
        all.extend(network.iter().map(|rule| match rule {
            NetworkRule::Setting(name) => {
                let default = self.manifest.settings.get(name).and_then(|setting| setting.default.clone());
                Permission::NetworkSetting { name: name.clone(), default }
            }
            other => Permission::Network(other.clone().into()),
        }));
        for import in &self.imports {
            let interface = import.interface.split('@').next().unwrap_or_default();
            all.extend(import.functions.iter().map(|function| Permission::Import {
                interface: interface.to_owned(),
                function: function.wit_name.clone(),
            }));
        }
        all.extend(catalog.then_some(Permission::Catalog));
        all.extend(model.then_some(Permission::Model));
        all.extend((!self.manifest.collections.is_empty()).then_some(Permission::Records));
        all.extend(shared.then_some(Permission::SharedRecords));
        all.extend(git.then_some(Permission::Git));
        all.extend(signing.then_some(Permission::Signing));
        all.extend(embed.then_some(Permission::Embed));
        all.extend(jobs.then_some(Permission::Jobs));
        all.extend(upstream.then_some(Permission::Upstream));
        all.extend(erase.then_some(Permission::Erase));
        all
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An author's text is escaped, so that it cannot add lines to the list that the operator approves.
        match self {
            Self::ReadFiles => f.write_str("read files, as far as its caller's sandbox reaches"),
            Self::WriteFiles => f.write_str("write and delete files, as far as its caller's sandbox reaches"),
            Self::Command => f.write_str("run commands"),
            Self::Secret(name) => write!(f, "use the secret {}", name.escape_debug()),
            Self::Network(rule) if rule == "*" => {
                f.write_str("reach the origins that you grant it later, and none until then")
            }
            Self::Network(rule) => write!(f, "reach {rule}"),
            Self::NetworkSetting { name, default } => {
                let default = default.as_deref().unwrap_or("none").escape_debug();
                write!(f, "reach the address in its setting {name} (by default {default})")
            }
            Self::Import { interface, function } => write!(f, "call `{function}` of {interface}"),
            Self::Catalog => f.write_str("call any operation that its caller may"),
            Self::Model => f.write_str("ask the caller's language model, and those of your providers"),
            Self::Embed => f.write_str("have text turned into vectors, by your model or endpoint"),
            Self::Jobs => f.write_str("go on working in the background, with its caller's rights"),
            Self::Upstream => f.write_str("call the MCP servers that you add, which run outside the sandbox"),
            Self::Erase => f.write_str("erase the text of its own records for good, for any caller who may write"),
            Self::Git => f.write_str("read the project's git history, and write git notes"),
            Self::Signing => f.write_str("sign with keys that the host makes for it"),
            Self::Records => f.write_str("keep records of its own"),
            Self::SharedRecords => f.write_str("carry its records from one of its caller's projects to another"),
        }
    }
}
