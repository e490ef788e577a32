//! Running totals for each audience and type, so that counting never reads the graph.

use crate::entity::ENTITIES;
use crate::graph_api::{Totals, TypeCount};
use crate::viewer::{Audience, Viewer};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use witmoot_sdk::{Collection, Result, time};

const COUNTS: Collection<Count> = Collection::new("counts");

#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Entity,
    /// These have no type.
    Observation,
    Relation,
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Entity => "entity",
            Self::Observation => "observation",
            Self::Relation => "relation",
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    audience: Audience,
    kind: Kind,
    r#type: String,
    count: u64,
    updated_at: String,
}

/// The changes that one operation makes.
#[derive(Default)]
pub(crate) struct Counts(BTreeMap<(Audience, Kind, String), i64>);

impl Counts {
    pub(crate) fn add(&mut self, audience: &Audience, kind: Kind, r#type: &str, change: i64) {
        *self.0.entry((audience.clone(), kind, r#type.to_owned())).or_default() += change;
    }

    pub(crate) fn save(self) -> Result<()> {
        for ((audience, kind, r#type), change) in self.0.into_iter().filter(|(_, change)| *change != 0) {
            // Both an identity and a type may hold a colon, so the length says where the first ends.
            let key = format!("{}:{}:{}:{type}", kind.noun(), audience.as_str().len(), audience.as_str());
            let count = COUNTS.get(&key)?.map_or(0, |stored| stored.count).saturating_add_signed(change);
            COUNTS.put(&key, &Count { audience, kind, r#type, count, updated_at: time::now() })?;
        }
        Ok(())
    }
}

pub(crate) fn totals(viewer: &Viewer) -> Result<Totals> {
    let (mut sums, mut updated_at) = (BTreeMap::<_, u64>::new(), None);
    for record in viewer.audiences().flat_map(|audience| COUNTS.by("audience").equals(audience)) {
        let stored = record?.value;
        *sums.entry((stored.kind, stored.r#type)).or_default() += stored.count;
        updated_at = updated_at.max(Some(stored.updated_at));
    }
    let by_type = |wanted: Kind| {
        let in_use = sums.iter().filter(|((kind, _), count)| *kind == wanted && **count > 0);
        let mut types: Vec<_> =
            in_use.map(|((_, name), count)| TypeCount { type_: name.clone(), count: *count }).collect();
        types.sort_by_key(|entry| std::cmp::Reverse(entry.count));
        types
    };
    let total = |kind| by_type(kind).iter().map(|entry| entry.count).sum();
    let oldest = viewer.audiences().map(|audience| ENTITIES.by("all").equals(audience).first());
    Ok(Totals {
        entity_count: total(Kind::Entity),
        observation_count: total(Kind::Observation),
        relation_count: total(Kind::Relation),
        entity_types: by_type(Kind::Entity),
        relation_types: by_type(Kind::Relation),
        created_at: oldest.collect::<Result<Vec<_>>>()?.into_iter().flatten().map(|it| it.value.created_at).min(),
        updated_at,
    })
}
