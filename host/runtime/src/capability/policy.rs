//! Whether a call may use a capability. Every binding, of every version, asks here.

use witmoot_catalog::{Access, Kind, Origin, Role};

use crate::dispatch::Call;
use crate::failure::{code, excerpt};
use crate::grants::Obstacle;
use crate::plugin::Target;
use crate::sandbox::quote;
use crate::{Choices, Failure};

pub(crate) enum Use<'a> {
    WriteStore,
    ReadFiles,
    WriteFiles,
    Command,
    Http(&'a Origin),
    Secret(&'a str),
    Model,
    ListProviders,
    /// Scheduling and cancelling them, and raising signals.
    Jobs,
    /// Calling by name. What a plugin imports was approved with the plugin.
    Call(&'a Target),
    Script,
    /// Acting within bounds.
    Deputy,
    /// Calling a tool of another MCP server.
    Upstream,
    ReadGit,
    WriteGitNotes,
    /// Calling in the store that the caller's projects share.
    Shared(&'a Target),
    /// Waiting for a ledger entry.
    Wait,
    Verify,
    Embed,
    /// Ranking, or waiting for vectors.
    Rank,
    Usage,
    Erase,
    Sign,
    /// Making or destroying a signing key.
    ChangeKeys,
}

impl Call {
    pub(crate) fn may(&self, wanted: Use) -> Result<(), Failure> {
        let (plugin, operation) = (&self.target.plugin, self.target.operation());
        let permissions = &plugin.description.manifest.permissions;
        let lacks = |what: &str, line: &str| {
            format!("`{}` may not {what}; its manifest would need `{line}` under [permissions]", plugin.name())
        };
        let grants = &plugin.grants;
        let ungranted = |what: &str, flag: &str, choice: &dyn Fn(&Choices) -> Option<bool>, by_default: bool| {
            format!("`{}` may not {what}; {}", plugin.name(), plugin.how_to_grant(flag, choice, by_default))
        };
        let refusal = match wanted {
            Use::WriteStore if self.run.is_migration() => return Ok(()),
            _ if self.run.is_migration() => "a migration has only its own records and settings".into(),
            Use::ReadFiles if permissions.files.is_none() => {
                lacks("use files", "files = \"read\"") + ", or `\"read-write\"` to change them too"
            }
            Use::ReadFiles if grants.files.is_none() => {
                ungranted("use files", "--files read", &|by| by.read_files, true)
            }
            Use::WriteFiles if permissions.files < Some(Access::ReadWrite) => {
                lacks("change files", "files = \"read-write\"")
            }
            Use::WriteFiles if grants.files < Some(Access::ReadWrite) => {
                ungranted("change files", "--files read-write", &|by| by.write_files, true)
            }
            Use::WriteFiles if self.run.caller.role() == Role::Reader => {
                "a reader cannot change files; that takes `--role agent`".into()
            }
            Use::WriteFiles if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to change files", operation.name)
            }
            Use::Command if !permissions.command => lacks("run commands", "command = true"),
            Use::Command if !grants.command => {
                ungranted("run commands", "--command", &|by| by.command, !plugin.is_built_in())
            }
            Use::Command if self.run.caller.role() == Role::Reader => {
                "a reader cannot run commands; that takes `--role agent`".into()
            }
            Use::Command if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to run commands", operation.name)
            }
            Use::WriteStore if operation.kind == Kind::Read => {
                format!("`{}` is a `read` operation, so it cannot write", operation.name)
            }
            Use::WriteStore if self.run.caller.role() == Role::Reader => "a reader cannot write".into(),
            Use::Http(origin) if let Some(obstacle) = grants.obstacle(origin) => {
                let what = format!("reach {origin}");
                match obstacle {
                    Obstacle::Manifest => lacks(&what, &format!("network = [\"{origin}\"]")),
                    Obstacle::Operator { granted } => {
                        let flag = format!("--network {}", quote(&origin.to_string()));
                        ungranted(&what, &flag, &|by| by.denies(origin).then_some(false), granted)
                    }
                }
            }
            Use::Secret(name) if !permissions.secrets.iter().any(|asked| asked == name) => {
                let name = excerpt(name, 64);
                lacks(&format!("use the secret {name:?}"), &format!("secrets = [{name:?}]"))
            }
            Use::Secret(name) if !grants.secrets.iter().any(|granted| granted == name) => ungranted(
                &format!("use the secret {name}"),
                &format!("--secret {name}"),
                &|by| by.secrets.get(name).copied(),
                true,
            ),
            Use::Upstream if !permissions.upstream => "only the plugin `mcp` can reach other MCP servers".into(),
            Use::Model | Use::ListProviders if !permissions.model => lacks("ask a model", "model = true"),
            Use::Model | Use::ListProviders if !grants.model => {
                ungranted("ask a model", "--model", &|by| by.model, true)
            }
            Use::Jobs if !permissions.jobs => lacks("schedule jobs", "jobs = true"),
            Use::Http(_) | Use::Model | Use::Upstream if self.run.caller.role() == Role::Reader => {
                "a reader cannot reach outside; that takes `--role agent`".into()
            }
            Use::Http(_) | Use::Model | Use::Upstream if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to reach outside", operation.name)
            }
            Use::Call(target) if target.plugin.name() != plugin.name() && !permissions.catalog => {
                lacks("call other plugins by name", "catalog = true")
            }
            Use::Call(target) if target.plugin.name() != plugin.name() && !grants.catalog => {
                ungranted("call other plugins by name", "--catalog", &|by| by.catalog, true)
            }
            Use::Script if !permissions.catalog => lacks("run scripts", "catalog = true"),
            Use::Script if !grants.catalog => ungranted("run scripts", "--catalog", &|by| by.catalog, true),
            Use::Deputy if !permissions.catalog => lacks("act as a deputy", "catalog = true"),
            Use::Deputy if !grants.catalog => ungranted("act as a deputy", "--catalog", &|by| by.catalog, true),
            Use::Script | Use::Wait if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to run a script or wait for an entry", operation.name)
            }
            Use::Verify if self.place.scope.as_ref().is_some_and(|scope| scope.writes()) => {
                "the ledger cannot be verified inside a write or a batch, which would hold up every other".into()
            }
            Use::Embed if !permissions.embed => lacks("have text embedded", "embed = true"),
            Use::Rank if self.place.scope.as_ref().is_some_and(|scope| scope.writes()) => {
                "nothing can be ranked or embedded inside a write or a batch, which would hold up every other".into()
            }
            Use::Erase if permissions.erase && self.run.caller.role() == Role::Reader => {
                "a reader cannot erase records; that takes `--role agent`".into()
            }
            Use::Erase if !permissions.erase && self.run.caller.role() < Role::Operator => {
                "only an operator can erase records; that takes `--role operator`".into()
            }
            Use::Erase if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to erase records", operation.name)
            }
            Use::Sign | Use::ChangeKeys if !permissions.signing => lacks("use signing keys", "signing = true"),
            Use::Sign | Use::ChangeKeys if self.run.caller.role() == Role::Reader => {
                "a reader cannot use signing keys; that takes `--role agent`".into()
            }
            Use::ChangeKeys if operation.kind == Kind::Read => {
                format!("`{}` is a `read` operation, so it cannot make or destroy keys", operation.name)
            }
            Use::Shared(_) if !permissions.shared => lacks("use its caller's shared store", "shared = true"),
            Use::Shared(target) if target.operation().kind != Kind::Read && operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to change the shared store", operation.name)
            }
            Use::ReadGit | Use::WriteGitNotes if !permissions.git => lacks("use git", "git = true"),
            Use::WriteGitNotes if self.run.caller.role() == Role::Reader => {
                "a reader cannot write git notes; that takes `--role agent`".into()
            }
            Use::WriteGitNotes if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to write git notes", operation.name)
            }
            _ => return Ok(()),
        };
        Err(Failure::new(code::DENIED, refusal))
    }
}
