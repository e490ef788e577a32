//! Lists and counts memories.

use crate::api::{Key, MemoryFilter, MemoryPage, State, Tier, Totals};
use crate::filing::{self, WORKING};
use crate::memory::{MEMORIES, Memory};
use crate::scope::{Scope, Viewer};
use crate::{limits, recall, sweep};
use std::collections::BTreeMap;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Query, Result, embed, paging};

type Stream<'a> = Box<dyn Iterator<Item = Result<Memory>> + 'a>;

pub(crate) fn all_standings() -> Vec<String> {
    let states = [State::Active, State::Archived, State::Invalidated, State::Superseded, State::Expired];
    states.into_iter().map(spelling).chain([WORKING.into()]).collect()
}

/// The latest first. It has all of the scope's memories of these standings, and may have others.
pub(crate) fn filed<'a>(scope: &Scope, standings: &[String], before: Option<f64>) -> Stream<'a> {
    let stream = |query: Query<Memory>| -> Stream<'a> {
        let query = query.max(before.map_or(f64::MAX, |order| order - 1.0)).descending();
        Box::new(query.into_iter().map(|record| Ok(record?.value)))
    };
    merged(standings.iter().flat_map(|standing| queries(scope, standing)).map(stream).collect())
}

pub(crate) fn list(viewer: &Viewer, filter: MemoryFilter) -> Result<MemoryPage> {
    let scope = Scope::new(viewer, filter.key.filter(|key| !key.is_empty()), filter.tags)?;
    let (limit, state) = (paging::page_size(filter.limit)?, filter.state.unwrap_or(State::Active));
    let before =
        filter.after.map(|after| after.parse::<u64>().map(|order| order as f64)).transpose().map_err(|_| {
            Error::invalid_argument("after must be the `next` of the page before. Leave it out to start again.")
        })?;
    let standings = match (state, filter.tier) {
        (State::Active, Some(Tier::Working)) => vec![WORKING.into()],
        (State::Active, None) => vec![spelling(state), WORKING.into()],
        _ => vec![spelling(state)],
    };
    let mut memories = filed(&scope, &standings, before);
    if state == State::Expired {
        let mut overdue = overdue(&scope)?;
        overdue.retain(|memory| before.is_none_or(|order| memory.order < order));
        overdue.sort_by(|one, other| other.order.total_cmp(&one.order));
        memories = merged(vec![memories, Box::new(overdue.into_iter().map(Ok))]);
    }
    let (mut page, mut bytes, mut last) = (MemoryPage { memories: Vec::new(), next: None }, 0, 0.0);
    for (scanned, memory) in memories.enumerate() {
        if page.memories.len() == limit || bytes >= limits::RESULT_BYTES || scanned == limits::SCANNED {
            page.next = Some((last as u64).to_string());
            break;
        }
        let memory = memory?;
        last = memory.order;
        if scope.holds(&memory) && memory.state() == state && filter.tier.is_none_or(|tier| tier == memory.tier) {
            bytes += memory.size();
            page.memories.push(memory.entry());
        }
    }
    Ok(page)
}

pub(crate) fn stats(viewer: &Viewer, key: Option<Key>) -> Result<Totals> {
    let scope = Scope::new(viewer, key.filter(|key| !key.is_empty()), None)?;
    let mut counts = BTreeMap::new();
    for standing in all_standings() {
        let count = count(&scope, &standing)?;
        counts.insert(standing, count);
    }
    let overdue = overdue(&scope)?;
    let of = |standing: &str| {
        counts[standing].saturating_sub(overdue.iter().filter(|it| it.filing.standing == standing).count() as u64)
    };
    let (long_term, working, model) = (of(&spelling(State::Active)), of(WORKING), embed::model());
    Ok(Totals {
        total: long_term + working,
        long_term,
        working,
        archived: of(&spelling(State::Archived)),
        invalidated: of(&spelling(State::Invalidated)),
        superseded: of(&spelling(State::Superseded)),
        expired: of(&spelling(State::Expired)) + overdue.len() as u64,
        note: model.as_ref().err().map(recall::text_alone),
        model: model.ok(),
    })
}

fn count(scope: &Scope, standing: &str) -> Result<u64> {
    if filing::is_whole_group(scope.key.as_ref()) {
        return queries(scope, standing).into_iter().map(Query::count).sum();
    }
    filed(scope, &[standing.into()], None).map(|memory| Ok(u64::from(scope.holds(&memory?)))).sum()
}

fn overdue(scope: &Scope) -> Result<Vec<Memory>> {
    let memories = sweep::overdue().into_iter().map(|record| record.map(|record| record.value));
    memories.filter(|memory| memory.as_ref().map_or(true, |memory| scope.holds(memory))).collect()
}

fn queries(scope: &Scope, standing: &str) -> [Query<Memory>; 2] {
    let group = |audience| filing::group(audience, scope.key.as_ref());
    scope.viewer.audiences().map(|audience| MEMORIES.by("group").equals(group(audience)).equals(standing))
}

/// Each stream has the latest first, and so has the result. A failure comes before anything else.
fn merged<'a>(streams: Vec<Stream<'a>>) -> Stream<'a> {
    let mut streams: Vec<_> = streams.into_iter().map(Iterator::peekable).collect();
    Box::new(std::iter::from_fn(move || {
        let heads = streams.iter_mut().filter_map(|stream| {
            let order = stream.peek()?.as_ref().map_or(f64::MAX, |memory| memory.order);
            Some((order, stream))
        });
        heads.max_by(|one, other| one.0.total_cmp(&other.0))?.1.next()
    }))
}
