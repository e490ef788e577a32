//! Who is calling.

use witmoot_runtime::Caller;

use crate::Options;

const UNNAMED: &str = "anonymous";

/// What a transport knows about the other end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Client {
    /// Whom its token shows it to be. The names below are only its own claims, and then count for nothing.
    pub proved: Option<Caller>,
    /// The identity that this request asks for.
    pub agent: Option<String>,
    /// The MCP client's name.
    pub name: Option<String>,
    /// Tells this connection's context from others of the same identity.
    pub label: Option<String>,
    pub project: Option<String>,
}

impl Client {
    /// `label` is the one that the call itself names.
    pub(crate) fn caller(&self, options: &Options, label: Option<&str>) -> Result<Caller, String> {
        let label = label.or(self.label.as_deref());
        if let Some(caller) = self.proved.clone() {
            return label.into_iter().try_fold(caller, Caller::labelled);
        }
        let identity = self.agent.as_deref().or(options.identity.as_deref()).or(self.name.as_deref());
        let caller = Caller::claimed(identity.unwrap_or(UNNAMED), label, options.role)?;
        Ok(caller.within(options.sandbox.clone()))
    }
}
