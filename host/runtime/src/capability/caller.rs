use witmoot_catalog::Role;

use super::wit::caller::{self, Profile};
use crate::Persona;
use crate::dispatch::Call;
use crate::failure::excerpt;

const MAX_SESSION_ID_CHARS: usize = 256;

impl caller::Host for Call {
    fn current(&mut self) -> wasmtime::Result<Profile> {
        let (caller, stamp) = (&self.run.caller, self.run.caller.stamp());
        let role = match caller.role() {
            Role::Reader => caller::Role::Reader,
            Role::Agent => caller::Role::Agent,
            Role::Reviewer => caller::Role::Reviewer,
            Role::Operator => caller::Role::Operator,
        };
        Ok(Profile {
            identity: stamp.identity,
            authenticated: stamp.authenticated,
            role,
            context: caller.context_key(),
        })
    }

    fn preset_persona(&mut self) -> wasmtime::Result<Option<caller::Persona>> {
        Ok(self.run.host.persona.clone().map(|Persona { id, name }| caller::Persona { id, name }))
    }

    fn report_session(&mut self, id: String) -> wasmtime::Result<()> {
        let id = excerpt(&self.run.disclosed.mask(id), MAX_SESSION_ID_CHARS);
        match self.place.scope.as_ref().filter(|scope| scope.writes()) {
            // A session that a failed transaction began does not exist.
            Some(scope) => scope.note_session(id),
            None => *self.run.session.lock() = Some(id),
        }
        Ok(())
    }
}
