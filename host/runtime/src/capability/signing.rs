use std::sync::Arc;

use witmoot_catalog::Role;
use witmoot_store::{Key, Keys};

use super::Answered;
use super::policy::Use;
use super::wit::signing::{self, KeyInfo};
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::{code, excerpt};
use crate::key_changes::KeyChange;

impl signing::Host for Call {
    fn create(&mut self) -> Answered<KeyInfo> {
        self.answer(create(self))
    }

    fn sign(&mut self, id: String, message: Vec<u8>) -> Answered<Vec<u8>> {
        self.answer(sign(self, &id, &message))
    }

    fn destroy(&mut self, id: String) -> Answered<()> {
        self.answer(destroy(self, &id))
    }
}

fn create(call: &Call) -> Result<KeyInfo, Failure> {
    call.may(Use::ChangeKeys)?;
    call.run.count_call()?;
    let key = keys(call)?.create(&call.run.caller.identity_key())?;
    let info = KeyInfo { id: key.id().to_owned(), public_key: key.public_key().into() };
    if let Some(scope) = &call.place.scope {
        scope.note_key_change(Arc::new(KeyChange::created(key)));
    }
    Ok(info)
}

fn sign(call: &Call, id: &str, message: &[u8]) -> Result<Vec<u8>, Failure> {
    call.may(Use::Sign)?;
    let key = find(call, id)?.filter(|key| key.holder() == call.run.caller.identity_key());
    key.map(|key| key.sign(message).into()).ok_or_else(|| not_found(call, id))
}

fn destroy(call: &Call, id: &str) -> Result<(), Failure> {
    call.may(Use::ChangeKeys)?;
    let Some(key) = find(call, id)? else { return Ok(()) };
    if key.holder() != call.run.caller.identity_key() && call.run.caller.role() < Role::Operator {
        return Err(not_found(call, id));
    }
    match &call.place.scope {
        Some(scope) => scope.note_key_change(Arc::new(KeyChange::destroyed(key))),
        // What the run wrote before may be what says that the key is no longer needed.
        None => call.run.sync().and_then(|()| Ok(key.destroy()?))?,
    }
    Ok(())
}

fn find(call: &Call, id: &str) -> Result<Option<Key>, Failure> {
    let is_doomed = call.place.scope.as_ref().is_some_and(|scope| scope.destroys_key(id));
    Ok(keys(call)?.get(id)?.filter(|_| !is_doomed))
}

fn keys(call: &Call) -> Result<Keys, Failure> {
    let (home, project) = (&call.run.host.home, &call.run.project);
    Ok(Keys::of(call.target.plugin.name(), &home.location(project), &home.witness_of(project))?)
}

fn not_found(call: &Call, id: &str) -> Failure {
    let (id, identity) = (excerpt(id, 64), call.run.caller.identity());
    Failure::new(code::NOT_FOUND, format!("this host holds no key {id:?} for {identity} in this project"))
}
