//! An entity as it is stored.

mod lookup;
mod merge;
mod read;
mod write;

pub(crate) use merge::merge;
pub(crate) use read::{details, list, visible};
pub(crate) use write::{create, delete, supersede, update};

use crate::counts::{Counts, Kind};
use crate::entity_api::{Entry, Visibility};
use crate::paging::{self, Listed};
use crate::viewer::{Audience, Viewer};
use crate::{limits, node, text};
use serde::{Deserialize, Serialize};
use witmoot_sdk::serde_json::{self, Value};
use witmoot_sdk::{Collection, Error, Result, new_id, time};

/// By reference.
pub(crate) const ENTITIES: Collection<Entity> = Collection::new("entities");

/// Each note rewrites the entity, so there are few, and a large entity has none.
const NOTES: usize = 32;
const NOTED_BYTES: usize = 8 << 10;

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entity {
    pub id: String,
    pub r#type: String,
    /// The id again, for the text index, unless it is a UUID.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "witmoot_sdk::json_field::optional")]
    content: Option<String>,
    /// The content's strings and numbers, as the text index does not look into objects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    words: Vec<String>,
    /// Its first observations, so that a search can match words that are spread over them and the name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub visibility: Visibility,
    /// Its author, as the audience that it has while it is private.
    pub owner: Audience,
    pub audience: Audience,
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_by: Option<String>,
    order: String,
    pub created_at: String,
    pub updated_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersession: Option<Supersession>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct Supersession {
    by: String,
    /// The id of the `SUPERSEDES` relation, which this lasts as long as.
    pub relation: String,
    at: String,
}

/// What a caller, a copy or an import says about a new entity.
pub(crate) struct Draft {
    pub r#type: String,
    pub id: Option<String>,
    pub name: Option<String>,
    pub label: Option<String>,
    pub content: Option<String>,
    pub visibility: Option<Visibility>,
    pub created_by: Option<String>,
}

impl Entity {
    pub(crate) fn new(viewer: &Viewer, draft: Draft, micros: u64) -> Result<Self> {
        let Draft { r#type, id, name, label, content, visibility, created_by } = draft;
        limits::check_word("type", &r#type, limits::TYPE_BYTES)?;
        if r#type.contains(':') {
            let r#type = text::quoted(&r#type);
            return Err(Error::invalid_argument(format!("type is {type}, but a colon would end it in a reference.")));
        }
        let id = id.unwrap_or_else(new_id);
        limits::check_word("id", &id, limits::ID_BYTES)?;
        if node::split(&id).is_some() {
            let id = text::quoted(&id);
            return Err(Error::invalid_argument(format!("id is {id}, which reads as a reference. Drop its prefix.")));
        }
        limits::check_source("createdBy", created_by.as_deref())?;
        let visibility = visibility.unwrap_or(Visibility::Public);
        let mut entity = Self {
            chosen_id: uuid::Uuid::try_parse(&id).is_err().then(|| id.clone()),
            id,
            r#type,
            name: None,
            label: None,
            content: None,
            words: Vec::new(),
            notes: Vec::new(),
            visibility,
            owner: viewer.own.clone(),
            audience: Audience::of(visibility, &viewer.own),
            version: 1,
            created_by,
            order: paging::new_order(micros)?,
            created_at: time::iso(micros),
            updated_at: time::iso(micros),
            supersession: None,
        };
        entity.describe(name, label, content)?;
        Ok(entity)
    }

    /// Sets those that are given.
    fn describe(&mut self, name: Option<String>, label: Option<String>, content: Option<String>) -> Result<()> {
        if let Some(name) = name {
            limits::check_text("name", &name, limits::NAME_BYTES)?;
            self.name = Some(name);
        }
        if let Some(label) = label {
            limits::check_text("label", &label, limits::LABEL_BYTES)?;
            self.label = Some(label);
        }
        if let Some(content) = content {
            self.words = text::json_words("content", &content)?;
            self.content = Some(content);
        }
        Ok(())
    }

    pub(crate) fn reference(&self) -> String {
        reference(&self.r#type, &self.id)
    }

    pub(crate) fn title(&self) -> String {
        let from_content = || {
            let content: Value = serde_json::from_str(self.content.as_deref()?).ok()?;
            ["name", "title"].iter().find_map(|key| content.get(key)?.as_str()).map(|title| text::shortened(title, 200))
        };
        let given = self.label.clone().or_else(|| self.name.clone()).or_else(from_content);
        given.filter(|title| !title.trim().is_empty()).unwrap_or_else(|| self.id.clone())
    }

    /// Returns whether there was room.
    pub(crate) fn note(&mut self, observation: &str) -> bool {
        let size = self.size() + self.notes.iter().map(String::len).sum::<usize>() + observation.len();
        let has_room = self.notes.len() < NOTES && size <= NOTED_BYTES;
        self.notes.extend(has_room.then(|| observation.to_owned()));
        has_room
    }

    pub(crate) fn count(&self, counts: &mut Counts, change: i64) {
        counts.add(&self.audience, Kind::Entity, &self.r#type, change);
    }

    pub(crate) fn save(&self) -> Result<()> {
        ENTITIES.put(&self.reference(), self)
    }

    pub(crate) fn save_as_new_version(&mut self) -> Result<()> {
        self.version = self.version.saturating_add(1);
        self.updated_at = time::now();
        self.save()
    }

    /// How a ledger summary speaks of it. Summaries are not private.
    pub(crate) fn mention(&self) -> String {
        if self.audience.is_project() { self.reference() } else { "a private entity".into() }
    }

    pub(crate) fn entry(self, viewer: &Viewer) -> Result<Entry> {
        let successor = self.supersession.as_ref().map(|it| Self::at(viewer, &it.by)).transpose()?.flatten();
        Ok(Entry {
            ref_: self.reference(),
            author: self.owner.identity().unwrap_or_default().to_owned(),
            id: self.id,
            type_: self.r#type,
            name: self.name,
            label: self.label,
            content: self.content,
            visibility: self.visibility,
            version: self.version,
            created_by: self.created_by,
            created_at: self.created_at,
            updated_at: self.updated_at,
            superseded_at: self.supersession.map(|supersession| supersession.at),
            superseded_by: successor.map(|successor| successor.reference()),
        })
    }
}

impl Listed for Entity {
    fn order(&self) -> &str {
        &self.order
    }

    fn size(&self) -> usize {
        [&self.name, &self.label, &self.content].into_iter().flatten().map(String::len).sum()
    }
}

fn reference(r#type: &str, id: &str) -> String {
    format!("entity:{type}:{id}")
}
