use std::sync::Arc;

use sha2::{Digest, Sha256};
use witmoot_catalog::Role;

use crate::sandbox::Sandbox;

/// Long enough for an e-mail address or a client's name and version.
const MAX_NAME_BYTES: usize = 256;

/// Who a run acts for.
#[derive(Clone, Debug)]
pub struct Caller {
    identity: String,
    label: Option<String>,
    role: Role,
    sandbox: Arc<Sandbox>,
}

/// Whom callers speak as unless they say otherwise. It is only a claim.
#[derive(Clone, Debug)]
pub struct Persona {
    pub id: Option<String>,
    pub name: String,
}

impl Caller {
    /// A caller whose identity is only its own claim. `label` tells apart the contexts of one
    /// identity; with none, the context is the identity's.
    pub fn claimed(identity: &str, label: Option<&str>, role: Role) -> Result<Self, String> {
        check_name("an agent's name", identity)?;
        label.map(|label| check_name("a context label", label)).transpose()?;
        Ok(Self { identity: identity.to_owned(), label: label.map(str::to_owned), role, sandbox: Arc::default() })
    }

    pub fn within(self, sandbox: Arc<Sandbox>) -> Self {
        Self { sandbox, ..self }
    }

    pub(crate) fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// A digest, because record keys stay on the ledger and a label is the caller's own text.
    pub(crate) fn context_key(&self) -> String {
        self.digest(self.label.as_deref().unwrap_or_default())
    }

    /// The same in every context.
    pub(crate) fn identity_key(&self) -> String {
        self.digest("")
    }

    fn digest(&self, label: &str) -> String {
        hex::encode(&Sha256::digest(format!("claimed\n{}\n{label}", self.identity))[..16])
    }

    pub fn stamp(&self) -> witmoot_store::Author {
        witmoot_store::Author { identity: self.identity.clone(), authenticated: false }
    }
}

fn check_name(what: &str, name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(format!("{what} must be 1 to {MAX_NAME_BYTES} bytes of text, with no control characters"));
    }
    Ok(())
}
