//! The JSONL of `@modelcontextprotocol/server-memory`. It has no ids or times, and a name is unique
//! across all types, so each id is derived from the names and text that identify the record there.

use super::line::{self, Line};
use super::{Fate, Intake, derived_id, fate, has_observation, referred, remember};
use crate::entity::{self, Entity};
use crate::observation::{self, Observation};
use crate::text::quoted;
use crate::{limits, relation};
use std::collections::BTreeSet;
use witmoot_sdk::serde_json::{self, value::RawValue};
use witmoot_sdk::{Result, time};

pub(super) fn take(intake: &mut Intake, line: &Line) -> Result<()> {
    match line.text("type").as_deref() {
        Some("entity") => take_entity(intake, line),
        Some("relation") => take_relation(intake, line),
        _ => Err(line.unknown_type()),
    }
}

fn entity_id(name: &str) -> String {
    derived_id(&["memory entity", name])
}

fn take_entity(intake: &mut Intake, line: &Line) -> Result<()> {
    let name = line.required("name")?;
    let id = entity_id(&name);
    let items = line.json("observations").map_or_else(Vec::new, |json| {
        let list = serde_json::from_str::<Vec<&RawValue>>(json);
        list.map_or_else(
            |_| vec![json],
            |items| items.into_iter().map(RawValue::get).filter(|it| *it != "null").collect(),
        )
    });
    let (mut entity, is_new) = match fate(&id)? {
        Fate::NeverImported => place(intake, line, &id)?,
        Fate::Kept(entity) => (*entity, false),
        Fate::Deleted => {
            intake.tally.present += 1 + items.len() as u32;
            return Ok(());
        }
    };
    let observations = unseen(intake, &entity, &name, &items)?;
    let has_changed = intake.add_observations(&mut entity, &observations)?;
    if is_new {
        return intake.add_entity(&entity);
    }
    intake.tally.present += 1;
    if has_changed { entity.save() } else { Ok(()) }
}

/// A new entity, or the one that already has its type and name.
fn place(intake: &mut Intake, line: &Line, id: &str) -> Result<(Entity, bool)> {
    let draft = entity::Draft {
        r#type: intake.entity_type(line),
        id: Some(id.to_owned()),
        name: intake.fitted(line, "name", limits::NAME_BYTES),
        label: None,
        content: None,
        visibility: None,
        created_by: None,
    };
    let entity = Entity::new(intake.viewer, draft, time::now_micros())?;
    let Some(rival) = entity.rival(intake.viewer)? else { return Ok((entity, true)) };
    intake.repair(format!("It was joined with {}, which has the same type and name.", quoted(&rival.reference())));
    remember(id, &rival)?;
    Ok((rival, false))
}

/// One observation that cannot be taken does not cost the entity its others.
fn unseen(intake: &mut Intake, entity: &Entity, name: &str, items: &[&str]) -> Result<Vec<Observation>> {
    let (mut ids, mut unseen) = (BTreeSet::new(), Vec::new());
    for (json, number) in items.iter().zip(1..) {
        let content = line::text_of(json);
        let id = derived_id(&["memory observation", name, &content]);
        if has_observation(&id)? || ids.contains(&id) {
            intake.tally.present += 1;
            continue;
        }
        let draft = observation::Draft { id: Some(id.clone()), content, imported: true, ..Default::default() };
        match Observation::new(intake.viewer, entity, draft, time::now_micros()) {
            Ok(observation) => {
                ids.insert(id);
                unseen.push(observation);
            }
            Err(fault) if fault.code == "invalid-argument" => {
                intake.tally.skip(intake.piece, format!("Observation {number} was left out. {}", fault.message));
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(unseen)
}

fn take_relation(intake: &mut Intake, line: &Line) -> Result<()> {
    let (from, to) = (line.required("from")?, line.required("to")?);
    let id = derived_id(&["memory relation", &from, &to, &line.text("relationType").unwrap_or_default()]);
    let ends = [referred(&entity_id(&from), &from)?, referred(&entity_id(&to), &to)?];
    intake.take_relation(id, ends, |intake| {
        let draft = relation::Draft { r#type: intake.relation_type(line), properties: None, created_by: None };
        Ok((draft, time::now_micros()))
    })
}
