//! A studio, which is one record with its seats and rooms.

use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::{Collection, Result, caller, input, ledger, new_id, paging, time};

use crate::api::studio::{Details, Guest, PageRequest, StudioPage};
use crate::bindings::witmoot::agent::agent;
use crate::{Plugin, room};

pub(crate) const STUDIOS: Collection<Details> = Collection::new("studios");

impl Guest for Plugin {
    fn create(name: String, chair: Option<String>) -> Result<Details> {
        let id = new_id();
        let studio = Details {
            name: input::free_name(&STUDIOS, "studio", &id, &name)?,
            id,
            chair: find_chair(&chair.unwrap_or_default())?,
            seats: Vec::new(),
            rooms: Vec::new(),
            created_by: caller::current().identity,
            created_at: time::now(),
        };
        ledger::summarize(&format!("Created the studio {}", studio.name));
        studio.save().map(|()| studio)
    }

    fn get(studio: String) -> Result<Details> {
        find(&studio)
    }

    fn update(studio: String, name: Option<String>, chair: Option<String>) -> Result<Details> {
        let mut studio = find(&studio)?;
        studio.name = name.map_or(Ok(studio.name), |name| input::free_name(&STUDIOS, "studio", &studio.id, &name))?;
        if let Some(chair) = chair {
            studio.chair = find_chair(&chair)?;
            studio.rooms.iter().try_for_each(|room| room::tell_meeting(room, Some(&chair)))?;
        }
        studio.save().map(|()| studio)
    }

    fn list(request: PageRequest) -> Result<StudioPage> {
        let (studios, next) = paging::plain(|| STUDIOS.by("created").descending(), request.limit, request.after)?;
        Ok(StudioPage { studios, next })
    }

    fn delete(studio: String) -> Result<Details> {
        let studio = find(&studio)?;
        studio.rooms.iter().try_for_each(room::delete_meeting)?;
        STUDIOS.delete(&studio.id).map(|_| studio)
    }

    fn in_workspace(studio: String, operation: String, arguments: Option<String>) -> Result<String> {
        deputy::call(&find(&studio)?.bounds(), &operation, arguments.as_deref().unwrap_or("{}"))
    }
}

impl Details {
    pub(crate) fn save(&self) -> Result<()> {
        STUDIOS.put(&self.id, self)
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { workspace: Some(format!("studio/{}", self.id)), ..Bounds::default() }
    }
}

pub(crate) fn find(given: &str) -> Result<Details> {
    input::find_named(&STUDIOS, "studio", given)
}

fn find_chair(name: &str) -> Result<Option<String>> {
    (!name.is_empty()).then(|| Ok(agent::get(name)?.id)).transpose()
}
