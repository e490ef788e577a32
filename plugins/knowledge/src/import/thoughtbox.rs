//! Thoughtbox's graph.jsonl. It logs each write before checking it, so it also holds those that it refused.

use super::line::Line;
use super::{Fate, Intake, fate, has_observation, referred, remember};
use crate::entity::{self, Entity};
use crate::entity_api::Visibility;
use crate::observation::{self, Observation};
use crate::text::quoted;
use crate::{limits, relation};
use witmoot_sdk::{Error, Result, ledger, serde_json, time};

pub(super) fn take(intake: &mut Intake, line: &Line) -> Result<()> {
    match line.text("type").as_deref() {
        Some("entity") => take_entity(intake, line),
        Some("observation") => take_observation(intake, line),
        Some("relation") => take_relation(intake, line),
        _ => Err(line.unknown_type()),
    }
}

fn take_entity(intake: &mut Intake, line: &Line) -> Result<()> {
    let id = line.id("id")?;
    match fate(&id)? {
        Fate::NeverImported => {}
        Fate::Kept(first) if first.id != id => return Err(duplicate(&first)),
        Fate::Kept(_) | Fate::Deleted => {
            intake.tally.present += 1;
            return Ok(());
        }
    }
    let draft = entity::Draft {
        r#type: intake.entity_type(line),
        id: Some(id.clone()),
        name: intake.fitted(line, "name", limits::NAME_BYTES),
        label: intake.fitted(line, "label", limits::LABEL_BYTES),
        content: line.json("properties").map(str::to_owned),
        visibility: Some(visibility(intake, line)),
        created_by: intake.fitted(line, "created_by", limits::NAME_BYTES),
    };
    let micros = original_time(intake, line, "created_at")?;
    let mut entity = Entity::new(intake.viewer, draft, micros)?;
    entity.updated_at = time::iso(time_in(line, "updated_at").unwrap_or(micros));
    let Some(first) = entity.rival(intake.viewer)? else { return intake.add_entity(&entity) };
    // It may be another project's, with observations and relations of its own. Those go to the first,
    // unless that would show them to more people.
    if entity.audience.is_project() || !first.audience.is_project() {
        remember(&id, &first)?;
    }
    if first.id != id {
        return Err(duplicate(&first));
    }
    intake.tally.present += 1;
    Ok(())
}

fn duplicate(first: &Entity) -> Error {
    Error::conflict(format!("It is a duplicate: {} has the same type and name.", quoted(&first.reference())))
}

fn visibility(intake: &mut Intake, line: &Line) -> Visibility {
    let Some(json) = line.json("visibility") else { return Visibility::Public };
    let visibility = serde_json::from_str(json).unwrap_or(Visibility::Private);
    if visibility.is_private() {
        intake.repair(format!(
            "Its visibility is {}, which hid nothing in Thoughtbox. Now only the importing identity, {}, sees it.",
            quoted(json.trim_matches('"')),
            quoted(&intake.viewer.identity)
        ));
    }
    visibility
}

fn take_observation(intake: &mut Intake, line: &Line) -> Result<()> {
    let (id, entity_id) = (line.id("id")?, line.id("entity_id")?);
    let (Some(mut entity), false) = (referred(&entity_id, &entity_id)?, has_observation(&id)?) else {
        intake.tally.present += 1;
        return Ok(());
    };
    let draft = observation::Draft {
        id: Some(id),
        content: line.required("content")?,
        source_session: intake.fitted(line, "source_session", limits::NAME_BYTES),
        created_by: intake.fitted(line, "added_by", limits::NAME_BYTES),
        imported: true,
    };
    let micros = original_time(intake, line, "added_at")?;
    let observation = Observation::new(intake.viewer, &entity, draft, micros)?;
    if intake.add_observations(&mut entity, &[observation])? { entity.save() } else { Ok(()) }
}

fn take_relation(intake: &mut Intake, line: &Line) -> Result<()> {
    let (id, from, to) = (line.id("id")?, line.id("from_id")?, line.id("to_id")?);
    intake.take_relation(id, [referred(&from, &from)?, referred(&to, &to)?], |intake| {
        let draft = relation::Draft {
            r#type: intake.relation_type(line),
            properties: line.json("properties").map(str::to_owned),
            created_by: intake.fitted(line, "created_by", limits::NAME_BYTES),
        };
        Ok((draft, original_time(intake, line, "created_at")?))
    })
}

fn original_time(intake: &mut Intake, line: &Line, field: &str) -> Result<u64> {
    let Some(micros) = time_in(line, field) else {
        intake.repair(format!("Its {field} is not a time, so it has the time of the import."));
        return Ok(time::now_micros());
    };
    ledger::set_original_time(&time::iso(micros))?;
    Ok(micros)
}

fn time_in(line: &Line, field: &str) -> Option<u64> {
    time::parse(&line.text(field)?)
}
