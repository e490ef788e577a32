//! The graph that an identity shares across its projects: this same plugin, over another store.

use crate::Plugin;
use crate::entity::{self, Entity};
use crate::entity_api::{Deleted, Details, EntityCopy, EntityFilter, EntityPage, GetRequest, Merged};
use crate::entity_api::{ObservationCopy, Visibility};
use crate::knowledge_api::{Matches, SearchRequest};
use crate::shared_api::{CopyRequest, Guest};
use crate::text::{REDACTED, quoted};
use crate::viewer::Viewer;
use crate::{limits, observation_api};
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Error, Result, catalog, shared};

const MERGE: &str = "knowledge.entity.merge";

impl Guest for Plugin {
    fn copy(request: CopyRequest) -> Result<Merged> {
        let viewer = Viewer::current();
        let entity = Entity::named(&viewer, &request.id, request.type_.as_deref())?;
        if entity.visibility == Visibility::TeamPrivate && !viewer.sees(&entity.owner) {
            return Err(Error::denied(format!(
                "{} is team-private, so only its author, {}, may copy it out of the project.",
                entity.reference(),
                quoted(entity.owner.identity().unwrap_or_default())
            )));
        }
        let request = CopyRequest { id: entity.reference(), ..request };
        transfer(request, |page| entity::details(&viewer, page), |copy| call(MERGE, copy))
    }

    fn copy_back(request: CopyRequest) -> Result<Merged> {
        transfer(request, |page| call("knowledge.entity.get", page), |copy| catalog::call(MERGE, copy))
    }

    fn search(request: SearchRequest) -> Result<Matches> {
        call("knowledge.search", &request)
    }

    fn get(request: GetRequest) -> Result<Details> {
        call("knowledge.entity.get", &request)
    }

    fn list(filter: EntityFilter) -> Result<EntityPage> {
        call("knowledge.entity.list", &filter)
    }

    fn delete(id: String, type_: Option<String>) -> Result<Deleted> {
        call("knowledge.entity.delete", &json!({ "id": id, "type": type_ }))
    }
}

fn call<T: DeserializeOwned>(operation: &str, arguments: &impl Serialize) -> Result<T> {
    shared::call(operation, arguments)
        .map_err(|Error { code, message }| Error { code, message: format!("In your shared graph: {message}") })
}

/// Each page of observations is one write. If one fails, copying again does the rest.
fn transfer(
    request: CopyRequest,
    read: impl Fn(&GetRequest) -> Result<Details>,
    write: impl Fn(&EntityCopy) -> Result<Merged>,
) -> Result<Merged> {
    let CopyRequest { id, type_, visibility, replace } = request;
    let mut page = GetRequest { id, type_, oldest_first: Some(true), limit: Some(limits::PAGE_ITEMS), after: None };
    let (mut created, mut observations_added) = (false, 0);
    loop {
        let original = read(&page)?;
        let observations = original.observations.into_iter().filter(|it| it.content != REDACTED);
        let merged = write(&EntityCopy {
            type_: original.type_,
            id: original.id,
            name: original.name,
            label: original.label,
            content: original.content,
            visibility: visibility.or(Some(original.visibility)),
            created_by: original.created_by,
            observations: Some(observations.map(copy_of).collect()),
            replace,
        })?;
        created |= merged.created;
        observations_added += merged.observations_added;
        if original.next.is_none() {
            return Ok(Merged { entity: merged.entity, created, observations_added });
        }
        (page.id, page.after) = (original.ref_, original.next);
    }
}

fn copy_of(observation: observation_api::Entry) -> ObservationCopy {
    let observation_api::Entry { id, content, source_session, created_by, created_at, .. } = observation;
    ObservationCopy { id, content, source_session, created_by, created_at }
}
