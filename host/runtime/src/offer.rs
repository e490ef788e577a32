//! The catalog for an embedder that lists operations itself.

use serde_json::Value;
use witmoot_catalog::{Entry, Kind, Operation};

use crate::plugin::Target;
use crate::{Caller, Failure, Host};

/// One operation of the catalog.
pub struct Offer(Target);

impl Host {
    /// The operations of every plugin that can run, in a fixed order. May read files.
    pub fn offers(&self) -> Result<Vec<Offer>, Failure> {
        Ok(self.0.registry()?.operations().iter().cloned().map(Offer).collect())
    }

    /// Stays the same for as long as the catalog does. May read files.
    pub fn catalog_version(&self) -> Result<Option<String>, Failure> {
        Ok(self.0.registry()?.head.clone())
    }
}

impl Offer {
    pub fn name(&self) -> &str {
        &self.0.operation().name
    }

    pub fn is_open_to(&self, caller: &Caller) -> bool {
        caller.may_call(self.0.operation())
    }

    pub fn is_shown_to(&self, caller: &Caller) -> bool {
        caller.may_see(self.0.operation())
    }

    pub fn plugin(&self) -> &str {
        self.0.plugin.name()
    }

    pub fn operation(&self) -> &Operation {
        self.0.operation()
    }

    pub fn only_reads(&self) -> bool {
        self.0.operation().kind == Kind::Read
    }

    /// Whether it can touch nothing but the store.
    pub fn is_self_contained(&self) -> bool {
        self.0.operation().kind != Kind::Waits
    }

    /// As search shows it.
    pub fn entry(&self) -> Value {
        serde_json::json!(Entry::whole(&self.0.plugin.description, self.0.operation()))
    }
}
