//! Who may see and change what.

use serde::{Deserialize, Serialize};
use witmoot_sdk::caller::{self, Role};
use witmoot_sdk::{Error, Result, jobs};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owner {
    pub(crate) identity: String,
    pub(crate) authenticated: bool,
}

impl Owner {
    pub(crate) fn caller() -> Self {
        let caller::Profile { identity, authenticated, .. } = caller::current();
        Self { identity, authenticated }
    }

    /// Anyone can claim any name, so callers that only claim theirs are not kept from each other.
    pub(crate) fn admits_caller(&self) -> bool {
        let caller = caller::current();
        caller.role == Role::Operator
            || caller.authenticated == self.authenticated && (!self.authenticated || caller.identity == self.identity)
    }

    pub(crate) fn check(&self, what: &str) -> Result<()> {
        let refusal = || Error::denied(format!("{what} belongs to {}. Ask them, or an operator.", self.identity));
        self.admits_caller().then_some(()).ok_or_else(refusal)
    }

    /// Whether the others in the project are kept from reading a run or a conversation.
    pub(crate) fn keeps_private(&self, shared: bool) -> bool {
        self.authenticated && !shared
    }
}

/// All that an agent does happens in a job: its own, or one that it has another plugin schedule.
pub(crate) fn refuse_in_background(action: &str) -> Result<()> {
    match jobs::current() {
        Some(_) => Err(Error::denied(format!("An agent or a background job may not {action}. Ask a person to do it."))),
        None => Ok(()),
    }
}
