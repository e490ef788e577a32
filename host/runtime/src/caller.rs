use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use witmoot_catalog::{Operation, Role};

use crate::host::Shared;
use crate::rights::{Rights, matches_pattern, push_new};
use crate::sandbox::Sandbox;
use crate::{Credential, Failure};

/// Long enough for an e-mail address or a client's name and version.
const MAX_NAME_BYTES: usize = 256;

/// Who a run acts for.
#[derive(Clone, Debug)]
pub struct Caller {
    identity: String,
    label: Option<String>,
    role: Role,
    sandbox: Arc<Sandbox>,
    credential: Option<Credential>,
    /// An operation that it names must match a pattern of each list.
    allow: Vec<Vec<String>>,
    /// Those of the callers whose mandates it acts under.
    borrowed: Vec<Credential>,
    pub(crate) deputy: Deputy,
    is_in_console: bool,
}

/// How a plugin has set a caller apart, to act for one of the plugin's own.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Deputy {
    /// `PLUGIN/NAME`, in place of the caller's own folder.
    pub(crate) workspace: Option<String>,
    pub(crate) persona: Option<String>,
}

/// A caller, written down for work that goes on later.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mandate {
    identity: String,
    label: Option<String>,
    credential: Option<Credential>,
    rights: Rights,
    deputy: Deputy,
    workspace: Option<PathBuf>,
    project_root: Option<PathBuf>,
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
        let (sandbox, credential, allow, borrowed, deputy) = Default::default();
        let (identity, label) = (identity.to_owned(), label.map(str::to_owned));
        Ok(Self { identity, label, role, sandbox, credential, allow, borrowed, deputy, is_in_console: false })
    }

    /// A caller who has proved its identity.
    pub fn authenticated(identity: &str, label: Option<&str>, role: Role, proof: Credential) -> Result<Self, String> {
        Ok(Self { credential: Some(proof), ..Self::claimed(identity, label, role)? })
    }

    /// Leaves it only those of its operations that match one of the patterns.
    pub fn allowing(mut self, patterns: Vec<String>) -> Self {
        push_new(&mut self.allow, patterns);
        self
    }

    pub fn at_most(self, role: Role) -> Self {
        Self { role: self.role.min(role), ..self }
    }

    /// Whether its allow-lists let it call an operation by name.
    pub fn may_name(&self, operation: &str) -> bool {
        self.allow.iter().all(|patterns| patterns.iter().any(|pattern| matches_pattern(pattern, operation)))
    }

    /// Whether it has no allow-list that leaves anything out.
    pub fn may_name_all(&self) -> bool {
        self.may_name("")
    }

    pub fn may_call(&self, operation: &Operation) -> bool {
        self.role >= operation.role && !operation.is_internal && self.may_name(&operation.name)
    }

    /// Whether the catalog shows it an operation.
    pub fn may_see(&self, operation: &Operation) -> bool {
        self.may_call(operation) || self.sees_all() && !operation.is_internal
    }

    /// Whoever chose their own role is shown what another would allow.
    pub(crate) fn sees_all(&self) -> bool {
        self.credential.is_none() && self.allow.is_empty()
    }

    /// For a view of the console. The operator's reads there need no approval, and a viewer with no token asks for none.
    pub fn in_console(self) -> Self {
        Self { is_in_console: true, ..self }
    }

    pub(crate) fn only_looks(&self) -> bool {
        self.is_in_console && self.credential.is_none()
    }

    pub(crate) fn oversees(&self) -> bool {
        self.is_in_console && self.role == Role::Operator
    }

    pub fn credential(&self) -> Option<&Credential> {
        self.credential.as_ref()
    }

    pub(crate) fn rights(&self) -> Rights {
        let credentials = self.credential.iter().chain(&self.borrowed).cloned().collect();
        Rights { role: self.role, level: self.sandbox.level, allow: self.allow.clone(), credentials }
    }

    pub(crate) fn narrowed_to(self, bounds: Rights) -> Self {
        let mut rights = self.rights();
        rights.narrow_to(bounds);
        let Rights { role, level, allow, credentials: mut borrowed } = rights;
        borrowed.retain(|credential| Some(credential) != self.credential.as_ref());
        Self { role, allow, borrowed, sandbox: Arc::new(Sandbox { level, ..(*self.sandbox).clone() }), ..self }
    }

    /// The same caller, in a context that its client names.
    pub fn labelled(self, label: &str) -> Result<Self, String> {
        check_name("a context label", label).map(|()| self.in_context(label.to_owned()))
    }

    pub(crate) fn in_context(self, label: String) -> Self {
        Self { label: Some(label), ..self }
    }

    pub(crate) fn mandate(&self) -> Mandate {
        let Self { identity, label, credential, deputy, .. } = self.clone();
        let Sandbox { workspace, project_root, .. } = (*self.sandbox).clone();
        Mandate { identity, label, credential, rights: self.rights(), deputy, workspace, project_root }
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
        let proof = if self.credential.is_some() { "proved" } else { "claimed" };
        hex::encode(&Sha256::digest(format!("{proof}\n{}\n{label}", self.identity))[..16])
    }

    pub fn stamp(&self) -> witmoot_store::Author {
        witmoot_store::Author { identity: self.identity.clone(), authenticated: self.credential.is_some() }
    }
}

impl Shared {
    /// Fails once a credential that the mandate rests on has lapsed.
    pub(crate) fn check_mandate(&self, mandate: &Mandate) -> Result<(), Failure> {
        self.check_credentials(&mandate.rights.credentials)
    }

    /// A store may be a stranger's, so a mandate in it gets no more of this machine than this host's own callers have.
    pub(crate) fn revive(&self, mandate: &Mandate) -> Caller {
        let Mandate { identity, label, credential, rights, deputy, workspace, project_root } = mandate.clone();
        let mut sandbox = (*self.sandbox).clone();
        sandbox.workspace.take_if(|ours| Some(&*ours) != workspace.as_ref());
        sandbox.project_root.take_if(|ours| Some(&*ours) != project_root.as_ref());
        let (sandbox, allow, borrowed) = (Arc::new(sandbox), Vec::new(), Vec::new());
        Caller {
            identity,
            label,
            role: rights.role,
            sandbox,
            credential,
            allow,
            borrowed,
            deputy,
            is_in_console: false,
        }
        .narrowed_to(rights)
    }
}

fn check_name(what: &str, name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(format!("{what} must be 1 to {MAX_NAME_BYTES} bytes of text, with no control characters"));
    }
    Ok(())
}
