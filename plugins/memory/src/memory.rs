//! A memory as it is stored.

use crate::api::{Entry, Key, State, Tier};
use crate::filing::Filing;
use crate::moment;
use crate::scope::{self, EVERYONE, Viewer};
use serde::{Deserialize, Serialize};
use witmoot_sdk::text::REDACTED;
use witmoot_sdk::{Collection, Error, Result, input, time};

pub(crate) const MEMORIES: Collection<Memory> = Collection::new("memories");
const LAST_POSITION: u32 = 999_999;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Memory {
    pub id: String,
    pub owner: String,
    pub author: String,
    pub tier: Tier,
    /// Whether it was working memory, and is meant to outlast its task.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub promoted: bool,
    /// Use [`Memory::state`], since a memory expires before any sweep marks it.
    #[serde(rename = "state")]
    pub marked: State,
    pub value: String,
    #[serde(default = "Key::none")]
    pub key: Key,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// As the caller wrote it.
    pub at: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared_with: Vec<String>,
    /// When it was stored. This and the next two are in microseconds since 1970.
    pub order: f64,
    /// The latest use that is on the ledger. Recalls leave only a hint, which a sweep brings here.
    pub used: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_duplicate_of: Option<String>,
    /// Several, if their corrections merged. The latest is last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default)]
    pub filing: Filing,
}

/// An id is `THREAD-POSITION`. The memories of a session share a thread, so ids alone say which are
/// neighbours. A thread is random, because an id can never be erased.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Place {
    pub thread: u128,
    pub position: u32,
}

impl Memory {
    pub(crate) fn visible(viewer: &Viewer, id: &str) -> Result<Self> {
        let found = if Place::of(id).is_some() { MEMORIES.get(id)? } else { None };
        found.filter(|memory| viewer.sees(memory)).ok_or_else(|| missing(id))
    }

    pub(crate) fn owned(viewer: &Viewer, id: &str) -> Result<Self> {
        let memory = Self::visible(viewer, id)?;
        if !viewer.owns(&memory) {
            return Err(Error::denied(format!("The memory {id} is only shared with you. Its author can change it.")));
        }
        Ok(memory)
    }

    pub(crate) fn state(&self) -> State {
        match self.marked {
            State::Active | State::Archived if self.expires.is_some_and(|end| end <= moment::now()) => State::Expired,
            state => state,
        }
    }

    /// Whether it has been forgotten, or redacted by an operator.
    pub(crate) fn is_erased(&self) -> bool {
        self.value == REDACTED && self.filing.groups.is_empty()
    }

    /// No caller belongs to two of them.
    pub(crate) fn audiences(&self) -> Vec<String> {
        if self.shared {
            return vec![EVERYONE.into()];
        }
        let others = self.shared_with.iter().map(|name| scope::audience_of(name)).filter(|other| *other != self.owner);
        others.chain([self.owner.clone()]).collect()
    }

    /// Roughly, the bytes that it adds to a result.
    pub(crate) fn size(&self) -> usize {
        let names = self.tags.iter().chain(&self.links).chain(&self.shared_with);
        let texts = names.chain(&self.query).chain(&self.reason).chain([&self.value]).map(String::as_str);
        texts.chain(self.key.parts().into_iter().flatten()).map(str::len).sum()
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.filing = if self.is_erased() { Filing::default() } else { Filing::of(self) };
        MEMORIES.put(&self.id, self)
    }

    pub(crate) fn mark(&mut self, state: State) -> Result<()> {
        self.marked = state;
        self.save()
    }

    pub(crate) fn entry(self) -> Entry {
        Entry {
            state: self.state(),
            authenticated: scope::is_authenticated(&self.owner),
            expires_at: self.expires.map(|end| time::iso(end as u64)),
            created_at: time::iso(self.order as u64),
            id: self.id,
            value: self.value,
            key: self.key,
            query: self.query,
            tags: self.tags,
            at: self.at,
            tier: self.tier,
            links: self.links,
            shared: self.shared,
            shared_with: self.shared_with,
            author: self.author,
            near_duplicate_of: self.near_duplicate_of,
            supersedes: self.supersedes.last().cloned(),
            superseded_by: self.superseded_by,
            reason: self.reason,
        }
    }
}

/// The same for a memory that is hidden as for one that is not there.
pub(crate) fn missing(id: &str) -> Error {
    input::missing("memory", id, "memory.list")
}

impl Place {
    /// The millisecond, which keeps new keys together, and 40 random bits.
    pub(crate) fn in_new_thread() -> Self {
        let uuid = u128::from_str_radix(&witmoot_sdk::new_id().replace('-', ""), 16).unwrap_or_default();
        Self { thread: (uuid >> 80 << 40) | (uuid & 0xff_ffff_ffff), position: 1 }
    }

    pub(crate) fn of(id: &str) -> Option<Self> {
        let (thread, position) = id.split_once('-')?;
        let place = Self { thread: u128::from_str_radix(thread, 16).ok()?, position: position.parse().ok()? };
        (thread.len() <= 32 && position.len() == 6).then_some(place)
    }

    pub(crate) fn id(self) -> String {
        format!("{}{:06}", self.prefix(), self.position)
    }

    pub(crate) fn prefix(self) -> String {
        format!("{:021x}-", self.thread)
    }

    pub(crate) fn moved(self, steps: i32) -> Option<Self> {
        let position = self.position.checked_add_signed(steps).filter(|it| (1..=LAST_POSITION).contains(it))?;
        Some(Self { position, ..self })
    }
}
