//! Takes in other products' graphs, and remembers what it took, so that doing it again changes nothing.

mod line;
mod memory;
mod thoughtbox;

use crate::counts::{Counts, Kind};
use crate::entity::{ENTITIES, Entity};
use crate::node::Node;
use crate::observation::{self, OBSERVATIONS, Observation};
use crate::relation::{self, RELATIONS, Relation};
use crate::text::quoted;
use crate::viewer::Viewer;
use line::Line;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Collection, Error, Result, ledger};

/// By the source's id: each entity that was imported, and each observation and relation that was
/// imported and then deleted.
const IMPORTS: Collection<Imported> = Collection::new("imports");
/// Changing it would make every later import a duplicate.
const NAMESPACE: Uuid = Uuid::from_u128(0x6f0b_52c4_1d7e_4a39_9c58_e2a7_43b1_d86e);

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Imported {
    /// The entity that it became, or joined.
    #[serde(skip_serializing_if = "Option::is_none")]
    entity_ref: Option<String>,
}

/// What became of an entity of the source.
enum Fate {
    NeverImported,
    Deleted,
    Kept(Box<Entity>),
}

/// The work on one piece.
struct Intake<'a> {
    viewer: &'a Viewer,
    counts: &'a mut Counts,
    tally: &'a mut Tally,
    piece: &'a Piece,
}

pub(crate) fn import(viewer: &Viewer, counts: &mut Counts, pieces: &[Piece]) -> Result<Tally> {
    let tally = Tally::of(pieces, |piece, tally| {
        let take = match piece.kind.as_str() {
            "thoughtbox-line" => thoughtbox::take,
            "memory-line" => memory::take,
            _ => return Err(piece.unknown_kind()),
        };
        let (mended, added_before) = (line::mended(&piece.text), tally.added);
        let Some(line) = Line::parse(mended.as_ref().unwrap_or(&piece.text))? else { return Ok(()) };
        take(&mut Intake { viewer, counts, tally, piece }, &line)?;
        if mended.is_some() && tally.added > added_before {
            tally.repair(piece, "Half of a character was replaced with U+FFFD.");
        }
        Ok(())
    })?;
    ledger::summarize(&format!("Imported {} records into the knowledge graph", tally.added));
    Ok(tally)
}

/// An id that is the same whenever its parts are.
pub(crate) fn derived_id(parts: &[&str]) -> String {
    let name: String = parts.iter().map(|part| format!("{}:{part}", part.len())).collect();
    Uuid::new_v5(&NAMESPACE, name.as_bytes()).to_string()
}

/// Stops later imports from bringing back an observation or relation.
pub(crate) fn keep_out(kind: Kind, id: &str) -> Result<()> {
    IMPORTS.put(&key(kind, id), &Imported { entity_ref: None })
}

fn key(kind: Kind, id: &str) -> String {
    format!("{}:{id}", kind.noun())
}

fn fate(id: &str) -> Result<Fate> {
    let Some(reference) = IMPORTS.get(&key(Kind::Entity, id))?.and_then(|imported| imported.entity_ref) else {
        return Ok(Fate::NeverImported);
    };
    Ok(ENTITIES.get(&reference)?.map_or(Fate::Deleted, |entity| Fate::Kept(Box::new(entity))))
}

/// From now on, the source's id stands for this entity.
fn remember(id: &str, entity: &Entity) -> Result<()> {
    IMPORTS.put(&key(Kind::Entity, id), &Imported { entity_ref: Some(entity.reference()) })
}

/// The entity that a line refers to, which the source calls `name`. None if it has been deleted here.
fn referred(id: &str, name: &str) -> Result<Option<Entity>> {
    match fate(id)? {
        Fate::NeverImported => {
            Err(Error::not_found(format!("It refers to the entity {}, which is missing.", quoted(name))))
        }
        Fate::Deleted => Ok(None),
        Fate::Kept(entity) => Ok(Some(*entity)),
    }
}

fn has_observation(id: &str) -> Result<bool> {
    Ok(OBSERVATIONS.contains(id)? || IMPORTS.contains(&key(Kind::Observation, id))?)
}

impl Intake<'_> {
    fn repair(&mut self, reason: impl Into<String>) {
        self.tally.repair(self.piece, reason);
    }

    fn add_entity(&mut self, entity: &Entity) -> Result<()> {
        entity.save()?;
        entity.count(self.counts, 1);
        self.tally.added += 1;
        remember(&entity.id, entity)
    }

    /// Returns true if the entity has to be saved too.
    fn add_observations(&mut self, entity: &mut Entity, observations: &[Observation]) -> Result<bool> {
        self.tally.added += observations.len() as u32;
        observation::attach(entity, observations, self.counts)
    }

    /// `describe` gives a draft and its time. It is asked only for a relation that is new.
    fn take_relation(
        &mut self,
        id: String,
        ends: [Option<Entity>; 2],
        describe: impl FnOnce(&mut Self) -> Result<(relation::Draft, u64)>,
    ) -> Result<()> {
        let is_known = RELATIONS.contains(&id)? || IMPORTS.contains(&key(Kind::Relation, &id))?;
        let ([Some(source), Some(target)], false) = (ends, is_known) else {
            self.tally.present += 1;
            return Ok(());
        };
        let (draft, micros) = describe(self)?;
        let mut relation = Relation::new(self.viewer, [Node::of(&source), Node::of(&target)], draft, micros)?;
        (relation.id, relation.imported) = (id, true);
        self.tally.added += 1;
        relation.insert(self.counts)
    }
}
