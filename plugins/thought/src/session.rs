//! A session as it is stored: running counts that every thought rewrites, a heading that none does,
//! and a record for each branch.

use crate::audit::Tally;
use crate::session_api::{Status, Summary};
use crate::{limits, text};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Result, caller, time};

pub(crate) const SESSIONS: Collection<Session> = Collection::new("sessions");
pub(crate) const HEADINGS: Collection<Heading> = Collection::new("headings");
pub(crate) const BRANCHES: Collection<Branch> = Collection::new("branches");
const CONTEXTS: Collection<Context> = Collection::new("contexts");

/// Every thought stores a new version of this, so it holds no free text, leaves out what is zero, and
/// does not grow with the session.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Session {
    pub id: String,
    status: Status,
    /// Repeats part of `status`, for the index of recent sessions.
    archived: bool,
    pub created_micros: u64,
    pub updated_micros: u64,
    pub last_thought_micros: u64,
    /// Thoughts on all chains.
    pub count: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub branches: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_depth: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revisions: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub critiques: u32,
    /// The thought written last.
    pub last: Option<Place>,
    /// The thought written last that is not a critique: the default target.
    pub latest: Option<Place>,
    pub main: Chain,
    pub tally: Tally,
    /// True while only imports have changed it, so that a later one may still set its status.
    #[serde(default, skip_serializing_if = "is_default")]
    pub as_imported: bool,
}

/// The main chain, or a branch.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Chain {
    pub count: u32,
    pub highest: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revisions: u32,
    /// The number of the thought written last that is not a critique.
    pub latest: Option<u32>,
}

/// Where a thought is in its session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    /// 0 for the main chain, else the branch's ordinal.
    pub chain: u32,
    pub number: u32,
}

/// A session's free text.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Heading {
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub tags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Branch {
    pub session_id: String,
    pub id: String,
    /// 1 for the session's first branch. Keys use it, so that any id sorts safely.
    pub ordinal: u32,
    /// None if it was imported without its fork point.
    pub parent_id: Option<String>,
    pub depth: u32,
    pub chain: Chain,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    session_id: String,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Session {
    pub(crate) fn new() -> Self {
        let now = time::now_micros();
        Self {
            id: witmoot_sdk::new_id(),
            status: Status::Active,
            archived: false,
            created_micros: now,
            updated_micros: now,
            last_thought_micros: now,
            count: 0,
            branches: 0,
            max_depth: 0,
            revisions: 0,
            critiques: 0,
            last: None,
            latest: None,
            main: Chain::default(),
            tally: Tally::default(),
            as_imported: false,
        }
    }

    pub(crate) fn load(id: &str) -> Result<Self> {
        let found = if id.is_empty() || id.len() > limits::NAME_CHARS { None } else { SESSIONS.get(id)? };
        found.ok_or_else(|| {
            let id = text::excerpt(id, limits::NAME_CHARS);
            Error::not_found(format!("There is no session {id:?}. thought.session.list shows those that exist."))
        })
    }

    /// The session that a caller's context points to, open or not.
    pub(crate) fn of_context(context: &str) -> Result<Option<Self>> {
        CONTEXTS.get(context)?.map(|context| Self::load(&context.session_id)).transpose()
    }

    pub(crate) fn named_or_current(id: Option<&str>) -> Result<Self> {
        match id {
            Some(id) => Self::load(id),
            None => Self::of_context(&caller::current().context)?.ok_or_else(|| {
                Error::not_found(
                    "You have no current session. Give a sessionId from thought.session.list, \
                     call thought.session.resume, or record a thought.",
                )
            }),
        }
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        self.status = status;
        self.archived = status == Status::Archived;
    }

    pub(crate) fn require_open(self) -> Result<Self> {
        let state = match self.status {
            Status::Active => return Ok(self),
            Status::Completed => "closed",
            Status::Archived => "archived",
        };
        let id = &self.id;
        Err(Error::conflict(format!(
            "Session {id} is {state}. To add to it, first call thought.session.resume({{sessionId: \"{id}\"}})."
        )))
    }

    pub(crate) fn save(&mut self, now_micros: u64) -> Result<()> {
        self.updated_micros = now_micros;
        self.as_imported = false;
        SESSIONS.put(&self.id, self)
    }

    pub(crate) fn make_current(&self, context: &str) -> Result<()> {
        CONTEXTS.put(context, &Context { session_id: self.id.clone() })
    }

    pub(crate) fn heading(&self) -> Result<Heading> {
        Ok(HEADINGS.get(&self.id)?.unwrap_or_default())
    }

    pub(crate) fn branch(&self, id: &str) -> Result<Option<Branch>> {
        if id.chars().count() > limits::NAME_CHARS {
            return Ok(None);
        }
        BRANCHES.get(&format!("{}:{id}", self.id))
    }

    pub(crate) fn require_branch(&self, id: &str) -> Result<Branch> {
        self.branch(id)?.ok_or_else(|| {
            Error::not_found(format!(
                "Session {} has no branch {:?}. thought.session.branches lists those that it has; the main chain has no name.",
                self.id,
                text::excerpt(id, limits::NAME_CHARS)
            ))
        })
    }

    pub(crate) fn summary(&self) -> Result<Summary> {
        let Heading { title, description, tags } = self.heading()?;
        Ok(Summary {
            id: self.id.clone(),
            title,
            description,
            tags,
            status: self.status,
            thought_count: self.count,
            main_thought_count: self.main.count,
            branch_count: self.branches,
            highest_number: self.main.highest,
            created_at: time::iso(self.created_micros),
            updated_at: time::iso(self.updated_micros),
        })
    }
}

impl Heading {
    pub(crate) fn new(title: Option<String>, description: Option<String>, tags: Option<Vec<String>>) -> Result<Self> {
        let title = title.unwrap_or_default().trim().to_owned();
        let tags = tags.unwrap_or_default();
        limits::check_chars("The title", &title, limits::TITLE_CHARS)?;
        limits::check_chars("description", description.as_deref().unwrap_or_default(), limits::DESCRIPTION_CHARS)?;
        limits::check_tags(&tags)?;
        Ok(Self { title, description, tags })
    }

    /// Returns whether any was new.
    pub(crate) fn add_tags(&mut self, tags: Vec<String>) -> Result<bool> {
        let before = self.tags.len();
        for tag in tags {
            if !self.tags.contains(&tag) {
                self.tags.push(tag);
            }
        }
        limits::check_tags(&self.tags).map(|()| self.tags.len() > before)
    }
}

impl Branch {
    pub(crate) fn save(&self) -> Result<()> {
        BRANCHES.put(&format!("{}:{}", self.session_id, self.id), self)
    }
}

impl Place {
    pub(crate) const FIRST: Self = Self { chain: 0, number: 0 };
    pub(crate) const LAST: Self = Self { chain: u32::MAX, number: u32::MAX };

    /// Text that sorts as places do. It also serves as a paging cursor.
    pub(crate) fn sortable(self) -> String {
        format!("{:010}.{:010}", self.chain, self.number)
    }

    pub(crate) fn parse(sortable: &str) -> Option<Self> {
        let (chain, number) = sortable.split_once('.')?;
        Some(Self { chain: chain.parse().ok()?, number: number.parse().ok()? })
    }

    /// A thought's key. Keys sort by chain and number, which saves an index.
    pub(crate) fn key(self, session_id: &str) -> String {
        format!("{session_id}:{}", self.sortable())
    }
}
