//! Whether a call may use a capability. Every binding, of every version, asks here.

use witmoot_catalog::{Access, Kind, Origin, Role};

use crate::Failure;
use crate::dispatch::Call;
use crate::failure::code;
use crate::plugin::Target;

pub(crate) enum Use<'a> {
    WriteStore,
    ReadFiles,
    WriteFiles,
    Command,
    Http(&'a Origin),
    Model,
    /// Calling by name. What a plugin imports was approved with the plugin.
    Call(&'a Target),
}

impl Call {
    pub(crate) fn may(&self, wanted: Use) -> Result<(), Failure> {
        let (plugin, operation) = (&self.target.plugin, self.target.operation());
        let permissions = &plugin.description.manifest.permissions;
        let lacks = |what: &str, line: &str| {
            format!("`{}` may not {what}; its manifest would need `{line}` under [permissions]", plugin.name())
        };
        let ungranted = |what: &str, flag: &str| {
            format!(
                "`{0}` may not {what}; the operator would have to run `witmoot plugin grant {0} {flag}`",
                plugin.name()
            )
        };
        let refusal = match wanted {
            Use::ReadFiles if permissions.files.is_none() => lacks("use files", "files = \"read\""),
            Use::ReadFiles if plugin.grants.files.is_none() => ungranted("use files", "--files read"),
            Use::WriteFiles if permissions.files < Some(Access::ReadWrite) => {
                lacks("change files", "files = \"read-write\"")
            }
            Use::WriteFiles if plugin.grants.files < Some(Access::ReadWrite) => {
                ungranted("change files", "--files read-write")
            }
            Use::WriteFiles if self.run.caller.role() == Role::Reader => {
                "a reader cannot change files; that takes `--role agent`".into()
            }
            Use::WriteFiles if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to change files", operation.name)
            }
            Use::Command if !permissions.command => lacks("run commands", "command = true"),
            Use::Command if !plugin.grants.command => ungranted("run commands", "--command"),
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
            Use::Http(origin) if !plugin.origins.contains(origin) => {
                lacks(&format!("reach {origin}"), &format!("network = [\"{origin}\"]"))
            }
            Use::Model if !permissions.model => lacks("ask a model", "model = true"),
            Use::Http(_) | Use::Model if operation.kind != Kind::Waits => {
                format!("`{}` would need `kind = \"waits\"` to reach outside", operation.name)
            }
            Use::Call(target) if target.plugin.name() != plugin.name() && !permissions.catalog => {
                lacks("call other plugins by name", "catalog = true")
            }
            _ => return Ok(()),
        };
        Err(Failure::new(code::DENIED, refusal))
    }
}
