//! Relations. Each is filed under the audience that sees both of its ends.

use crate::counts::{Counts, Kind};
use crate::entity::ENTITIES;
use crate::graph_api::Direction;
use crate::node::{self, Node};
use crate::paging::{self, Listed, Merged, Room, Span};
use crate::relation_api::{Entry, NewRelation, RelationFilter, RelationPage};
use crate::types::Types;
use crate::viewer::{Audience, Viewer};
use crate::{import, limits, text};
use serde::{Deserialize, Serialize};
use witmoot_sdk::paging::page_size;
use witmoot_sdk::{Collection, Error, Result, ledger, new_id, time};

/// By id.
pub(crate) const RELATIONS: Collection<Relation> = Collection::new("relations");
pub(crate) const SUPERSEDES: &str = "SUPERSEDES";
/// How many of the latest relations between two nodes a new one is compared with.
const COMPARED: usize = 100;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Relation {
    pub id: String,
    pub source: String,
    pub target: String,
    pub r#type: String,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "witmoot_sdk::json_field::optional")]
    properties: Option<String>,
    pub audience: Audience,
    author: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_by: Option<String>,
    order: String,
    created_at: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
}

/// All that a new relation has but its ends.
pub(crate) struct Draft {
    pub r#type: String,
    pub properties: Option<String>,
    pub created_by: Option<String>,
}

impl Relation {
    pub(crate) fn new(viewer: &Viewer, [source, target]: [Node; 2], draft: Draft, micros: u64) -> Result<Self> {
        let Draft { r#type, properties, created_by } = draft;
        limits::check_word("type", &r#type, limits::TYPE_BYTES)?;
        limits::check_source("createdBy", created_by.as_deref())?;
        properties.as_deref().map(|json| text::json_words("properties", json)).transpose()?;
        Ok(Self {
            id: new_id(),
            audience: source.audience.and(&target.audience),
            source: source.reference,
            target: target.reference,
            r#type,
            properties,
            author: viewer.identity.clone(),
            created_by,
            order: paging::new_order(micros)?,
            created_at: time::iso(micros),
            imported: false,
        })
    }

    pub(crate) fn named(viewer: &Viewer, id: &str) -> Result<Self> {
        let found = if id.len() <= limits::ID_BYTES { RELATIONS.get(id)? } else { None };
        found.filter(|relation| viewer.sees(&relation.audience)).ok_or_else(|| {
            Error::not_found(format!("There is no relation {}. knowledge.relation.list gives ids.", text::quoted(id)))
        })
    }

    pub(crate) fn insert(&self, counts: &mut Counts) -> Result<()> {
        self.count(counts, 1);
        RELATIONS.put(&self.id, self)
    }

    /// Stores it, unless the same relation is there.
    pub(crate) fn ensure(self, counts: &mut Counts) -> Result<Self> {
        let parallel = RELATIONS.by("ends").equals(&self.source).equals(&self.target).equals(self.audience.as_str());
        for record in parallel.descending().into_iter().take(COMPARED) {
            let other = record?.value;
            if other.r#type == self.r#type && text::same_json(other.properties.as_deref(), self.properties.as_deref()) {
                return Ok(other);
            }
        }
        self.insert(counts)?;
        ledger::summarize(&format!("Created {}", self.mention()));
        Ok(self)
    }

    /// Files it again after an end's visibility has changed.
    pub(crate) fn follow_ends(mut self, counts: &mut Counts) -> Result<()> {
        let audience = Node::known(&self.source)?.audience.and(&Node::known(&self.target)?.audience);
        if audience == self.audience {
            return Ok(());
        }
        self.count(counts, -1);
        self.audience = audience;
        self.insert(counts)
    }

    pub(crate) fn remove(&self, counts: &mut Counts) -> Result<()> {
        if self.r#type == SUPERSEDES
            && node::entity_type(&self.target).is_some()
            && let Some(mut entity) = ENTITIES.get(&self.target)?
            && entity.supersession.take_if(|supersession| supersession.relation == self.id).is_some()
        {
            entity.save_as_new_version()?;
        }
        self.count(counts, -1);
        RELATIONS.delete(&self.id).map(drop)
    }

    pub(crate) fn other_end(&self, end: &str) -> &str {
        if self.source == end { &self.target } else { &self.source }
    }

    pub(crate) fn entry(self) -> Entry {
        let Self { id, source, target, r#type, properties, author, created_by, created_at, .. } = self;
        Entry { id, source, target, type_: r#type, properties, author, created_by, created_at }
    }

    fn count(&self, counts: &mut Counts, change: i64) {
        counts.add(&self.audience, Kind::Relation, &self.r#type, change);
    }

    fn mention(&self) -> String {
        match self.audience.is_project() {
            true => format!("the relation {} {} {}", self.source, self.r#type, self.target),
            false => "a private relation".into(),
        }
    }
}

impl Listed for Relation {
    fn order(&self) -> &str {
        &self.order
    }

    fn size(&self) -> usize {
        let optional = [&self.properties, &self.created_by].into_iter().flatten();
        optional.chain([&self.source, &self.target, &self.r#type]).map(String::len).sum()
    }
}

pub(crate) fn create(viewer: &Viewer, counts: &mut Counts, new: NewRelation) -> Result<Entry> {
    let ends = [Node::named(viewer, &new.source)?, Node::named(viewer, &new.target)?];
    let draft = Draft { r#type: new.type_, properties: new.properties, created_by: new.created_by };
    Ok(Relation::new(viewer, ends, draft, time::now_micros())?.ensure(counts)?.entry())
}

pub(crate) fn delete(viewer: &Viewer, counts: &mut Counts, id: &str) -> Result<Entry> {
    let relation = Relation::named(viewer, id)?;
    relation.remove(counts)?;
    if relation.imported {
        import::keep_out(Kind::Relation, id)?;
    }
    ledger::summarize(&format!("Deleted {}", relation.mention()));
    Ok(relation.entry())
}

pub(crate) fn list(viewer: &Viewer, filter: &RelationFilter) -> Result<RelationPage> {
    let mut room = Room::new(page_size(filter.limit)?);
    let span = Span::starting_at(paging::check_cursor(filter.after.as_deref())?);
    let types = Types::new("type", filter.type_.clone().map(|name| vec![name]))?;
    let resolve = |text: &Option<String>| text.as_deref().map(|text| Node::named(viewer, text)).transpose();
    let (source, target, either) = (resolve(&filter.source)?, resolve(&filter.target)?, resolve(&filter.node)?);
    let candidates =
        match (&source, &target, &either) {
            (Some(source), Some(target), _) => span.read(viewer.audiences().map(|audience| {
                RELATIONS.by("ends").equals(&source.reference).equals(&target.reference).equals(audience)
            })),
            (Some(node), ..) => around(viewer, &node.reference, Direction::Outgoing, span),
            (_, Some(node), _) => around(viewer, &node.reference, Direction::Incoming, span),
            (.., Some(node)) => around(viewer, &node.reference, Direction::Both, span),
            _ => visible(viewer, &types, span),
        };
    let (relations, next) = room.fill(candidates, |relation| {
        types.allow(&relation.r#type)
            && either.as_ref().is_none_or(|node| node.reference == relation.source || node.reference == relation.target)
    })?;
    Ok(RelationPage { relations: relations.into_iter().map(Relation::entry).collect(), next })
}

pub(crate) fn visible(viewer: &Viewer, types: &Types, span: Span) -> Merged<Relation> {
    span.read(viewer.audiences().flat_map(|audience| types.queries(&RELATIONS, audience)))
}

/// The relations that the caller can follow from a node.
pub(crate) fn around(viewer: &Viewer, reference: &str, direction: Direction, span: Span) -> Merged<Relation> {
    let indexes: &[&str] = match direction {
        Direction::Outgoing => &["source"],
        Direction::Incoming => &["target"],
        Direction::Both => &["source", "target"],
    };
    span.read(
        viewer.audiences().flat_map(|audience| {
            indexes.iter().map(move |index| RELATIONS.by(index).equals(reference).equals(audience))
        }),
    )
}

/// Every relation of a node, whoever sees it. One from the node to itself counts twice.
pub(crate) fn count_touching(reference: &str) -> Result<u64> {
    Ok(RELATIONS.by("source").equals(reference).count()? + RELATIONS.by("target").equals(reference).count()?)
}

/// Every relation of a node, whoever sees it. One that is filed anew meanwhile may come again.
pub(crate) fn touching(reference: &str) -> impl Iterator<Item = Result<Relation>> + use<> {
    let queries = ["source", "target"].map(|index| RELATIONS.by(index).equals(reference));
    queries.into_iter().flatten().map(|record| record.map(|record| record.value))
}
