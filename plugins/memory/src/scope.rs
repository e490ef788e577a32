//! Which memories a call concerns: those that its caller may see, under the key that it names.

use crate::api::{Key, Tier};
use crate::limits;
use crate::memory::Memory;
use witmoot_sdk::{Result, caller, input};

/// The audience of a memory that is shared with the whole project.
pub(crate) const EVERYONE: &str = "everyone";
/// Callers that only claim a name could claim any, so they have one memory between them.
const UNAUTHENTICATED: &str = "unauthenticated";
/// The names of [`Key::parts`].
const FIELDS: [&str; 4] = ["key.user", "key.agent", "key.session", "key.task"];

pub(crate) struct Viewer {
    pub identity: String,
    /// The owner of what this caller stores, and the audience of what is shared with it by name.
    pub own: String,
}

/// A viewer's memories under a key.
pub(crate) struct Scope<'a> {
    pub viewer: &'a Viewer,
    /// None covers every user.
    pub key: Option<Key>,
    pub tags: Vec<String>,
    /// Whether memories of no agent count as the named agent's, and long-term ones that are promoted or
    /// of no task as the named task's.
    pub with_general: bool,
    /// If given, a memory that has an agent must have one of these.
    pub agents: Option<Vec<String>>,
}

pub(crate) fn audience_of(identity: &str) -> String {
    format!("authenticated:{identity}")
}

pub(crate) fn is_authenticated(owner: &str) -> bool {
    owner != UNAUTHENTICATED
}

impl Viewer {
    pub(crate) fn current() -> Self {
        let caller::Profile { identity, authenticated, .. } = caller::current();
        Self { own: if authenticated { audience_of(&identity) } else { UNAUTHENTICATED.into() }, identity }
    }

    pub(crate) fn audiences(&self) -> [&str; 2] {
        [&self.own, EVERYONE]
    }

    pub(crate) fn owns(&self, memory: &Memory) -> bool {
        memory.owner == self.own
    }

    pub(crate) fn sees(&self, memory: &Memory) -> bool {
        !memory.is_erased() && memory.audiences().iter().any(|audience| self.audiences().contains(&&**audience))
    }
}

impl<'a> Scope<'a> {
    pub(crate) fn new(viewer: &'a Viewer, key: Option<Key>, tags: Option<Vec<String>>) -> Result<Self> {
        key.iter().try_for_each(Key::check)?;
        Ok(Self { viewer, key, tags: limits::names("tags", Vec::new(), tags)?, with_general: false, agents: None })
    }

    /// The indexes only propose. This decides, so that no clash of hashes can show a memory to another.
    pub(crate) fn holds(&self, memory: &Memory) -> bool {
        let fits = |named: &Option<String>, has: &Option<String>| named.is_none() || named == has;
        let for_any_agent = self.with_general && memory.key.agent.is_none();
        let for_any_task =
            self.with_general && memory.tier == Tier::LongTerm && (memory.promoted || memory.key.task.is_none());
        self.viewer.sees(memory)
            && self.agents.as_ref().zip(memory.key.agent.as_ref()).is_none_or(|(agents, agent)| agents.contains(agent))
            && (self.tags.is_empty() || self.tags.iter().any(|tag| memory.tags.contains(tag)))
            && self.key.as_ref().is_none_or(|key| {
                key.user == memory.key.user
                    && (for_any_agent || fits(&key.agent, &memory.key.agent))
                    && fits(&key.session, &memory.key.session)
                    && (for_any_task || fits(&key.task, &memory.key.task))
            })
    }
}

impl Key {
    pub(crate) fn none() -> Self {
        Self { user: None, agent: None, session: None, task: None }
    }

    pub(crate) fn parts(&self) -> [Option<&str>; 4] {
        [&self.user, &self.agent, &self.session, &self.task].map(Option::as_deref)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.parts() == [None; 4]
    }

    /// Why this key may have matched nothing.
    pub(crate) fn hints(&self) -> Vec<String> {
        let mut hints = Vec::new();
        if self.user.is_none() {
            hints.push("A memory that was stored with a key.user is found only with that key.user.".into());
        }
        let named = FIELDS.into_iter().zip(self.parts()).skip(1).filter_map(|(field, part)| part.map(|_| field));
        let named = named.collect::<Vec<_>>().join(" and ");
        if !named.is_empty() {
            hints.push(format!("Only memories that were stored with the same {named} were searched."));
        }
        hints
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut parts = FIELDS.into_iter().zip(self.parts());
        parts.try_for_each(|(field, part)| {
            part.map_or(Ok(()), |part| input::text(field, part, limits::NAME_BYTES).map(drop))
        })
    }
}
