//! What the host offers a plugin: one module for each capability, and one policy beneath them all.

mod caller;
mod catalog;
mod chat;
mod command;
mod deputy;
mod embed;
mod files;
mod git;
mod http;
mod imports;
mod jobs;
mod ledger;
mod log;
mod model;
mod policy;
mod rank;
mod scripts;
mod secrets;
mod settings;
mod shared;
mod signing;
mod store;
mod upstream;

use wasmtime::component::{HasSelf, Linker};

pub(crate) use self::bindings::witmoot::host as wit;
pub(crate) use self::files::Files;
pub(crate) use self::imports::link_imports;
pub(crate) use self::policy::Use;
use crate::Failure;
use crate::dispatch::Call;
use crate::guest::Guest;
use crate::observe::Denier;

pub(crate) mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/host",
        world: "capabilities",
        imports: {
            "witmoot:host/catalog": async | trappable,
            "witmoot:host/chat.complete": async | trappable,
            "witmoot:host/command": async | trappable,
            "witmoot:host/deputy.call": async | trappable,
            "witmoot:host/deputy.call-own": async | trappable,
            "witmoot:host/deputy.run": async | trappable,
            "witmoot:host/embed.texts": async | trappable,
            "witmoot:host/git": async | trappable,
            "witmoot:host/jobs.cancel": async | trappable,
            "witmoot:host/jobs.raise": async | trappable,
            "witmoot:host/jobs.schedule": async | trappable,
            "witmoot:host/ledger.wait": async | trappable,
            "witmoot:host/model": async | trappable,
            "witmoot:host/rank.by-meaning": async | trappable,
            "witmoot:host/scripts": async | trappable,
            "witmoot:host/shared": async | trappable,
            "witmoot:host/store.put": async | trappable,
            "witmoot:host/store.delete": async | trappable,
            "witmoot:host/upstream": async | trappable,
            default: trappable,
        },
    });
}

/// Every capability is linked for every plugin. What each may use is the policy's to say.
pub(crate) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    wit::caller::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::catalog::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::chat::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::command::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::deputy::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::embed::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::git::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::jobs::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::ledger::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::model::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::rank::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::scripts::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::secrets::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::settings::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::shared::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::signing::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::store::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::upstream::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wit::usage::add_to_linker::<_, HasSelf<Call>>(linker, Guest::call)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    files::link(linker)?;
    link_log(linker)
}

/// The one capability that scripts have too.
pub(crate) fn link_log(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    wit::log::add_to_linker::<_, HasSelf<Guest>>(linker, |guest| guest)
}

/// The outer error is a trap. The inner one is the guest's to handle.
type Answered<T> = wasmtime::Result<Result<T, wit::types::Error>>;

impl Call {
    /// Hands an outcome to the guest, unless the guest has to stop.
    fn answer<T>(&self, outcome: Result<T, Failure>) -> Answered<T> {
        let Err(failure) = outcome else { return Ok(outcome.map_err(Into::into)) };
        self.check()?;
        self.run.note_if_denied(Denier::Capability, &self.target.operation().name, &failure);
        Ok(Err(failure.into()))
    }

    fn check(&self) -> Result<(), Failure> {
        self.run.check()?;
        self.place.scope.as_ref().map_or(Ok(()), |scope| scope.check())
    }
}

impl From<Failure> for wit::types::Error {
    fn from(failure: Failure) -> Self {
        Self { code: failure.code, message: failure.message }
    }
}
