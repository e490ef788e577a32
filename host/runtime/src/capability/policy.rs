//! Whether a call may use a capability. Every binding, of every version, asks here.

use witmoot_catalog::{Kind, Origin, Role};

use crate::Failure;
use crate::dispatch::Call;
use crate::failure::code;
use crate::plugin::Target;

pub(super) enum Use<'a> {
    WriteStore,
    Http(&'a Origin),
    Model,
    /// Calling by name. What a plugin imports was approved with the plugin.
    Call(&'a Target),
}

impl Call {
    pub(super) fn may(&self, wanted: Use) -> Result<(), Failure> {
        let (plugin, operation) = (&self.target.plugin, self.target.operation());
        let permissions = &plugin.description.manifest.permissions;
        let lacks = |what: &str, line: &str| {
            format!("`{}` may not {what}; its manifest would need `{line}` under [permissions]", plugin.name())
        };
        let refusal = match wanted {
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
