//! Who is calling.

use witmoot_runtime::Caller;

use crate::Options;

const UNNAMED: &str = "anonymous";

/// Even at four bytes each, these fit in an identity.
const MAX_NAME_CHARACTERS: usize = 64;

/// What a transport knows about the other end. All of it is the client's own claim.
#[derive(Clone, Debug, Default)]
pub(crate) struct Client {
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
        let identity = self.agent.as_deref().or(options.identity.as_deref()).or(self.name.as_deref());
        let caller = Caller::claimed(identity.unwrap_or(UNNAMED), label.or(self.label.as_deref()), options.role)?;
        Ok(caller.within(options.sandbox.clone()))
    }
}

/// Tidies an MCP client's name. Its user cannot change it, so an odd one must not lock them out.
pub(crate) fn usable_name(name: &str) -> Option<String> {
    let name: String = name.trim().chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARACTERS).collect();
    (!name.trim().is_empty()).then_some(name)
}

pub(crate) fn random_label() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
