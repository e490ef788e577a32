//! The `graph` interface.

use crate::graph_api::{Fork, ForkPage, Guest, LocateRequest, Located, Location, Node, Response, RowsRequest, Spot};
use crate::reference::Reference;
use crate::rows::{self, Rows};
use crate::session::{BRANCHES, Branch, Session};
use crate::session_api::PageRequest;
use crate::thought::{self, THOUGHTS, Thought};
use crate::{Plugin, limits, query, text};
use serde::Deserialize;
use witmoot_sdk::{Error, Record, Result, serde_json};

const DEFAULT_ROWS: u32 = 50;
const MOST_ROWS: u32 = 200;
const EXCERPT_CHARS: usize = 200;
const RESPONSES: u32 = 5;

impl Guest for Plugin {
    fn rows(request: RowsRequest) -> Result<Vec<Node>> {
        let session = Session::named_or_current(request.session_id.as_deref())?;
        let limit = limits::page_size(request.limit, DEFAULT_ROWS, MOST_ROWS)?;
        let start = request.start.unwrap_or(0);
        let records = chain(&session, request.branch_id.as_deref())?.starting_at(start)?.into_iter().take(limit);
        records.zip(start..=u32::MAX).map(|(record, row)| node(&session, &record?.value, row)).collect()
    }

    fn forks(request: PageRequest) -> Result<ForkPage> {
        let session = Session::named_or_current(request.session_id.as_deref())?;
        let limit = limits::page_size(request.limit, query::DEFAULT_PAGE, limits::PAGE_ITEMS)?;
        let page = BRANCHES.by("order").equals(&session.id).after(request.after).page(limit as u32)?;
        let forks = page.records.into_iter().map(|record| fork(&session, record.value));
        Ok(ForkPage { forks: forks.collect::<Result<_>>()?, next: page.next })
    }

    fn locate(request: LocateRequest) -> Result<Location> {
        let named = request.thought_id.as_deref().map(Reference::parse).transpose()?;
        let session = Session::named_or_current(request.session_id.as_deref().or(named.and_then(|it| it.session)))?;
        let record = match (named, request.position, request.row) {
            (None, None, None) => session.last.map(|place| Thought::known(&session, place)).transpose()?,
            (Some(named), None, None) => Some(named.resolve(&session, None)?),
            (None, Some(position), None) => Some(at_position(&session, position)?),
            (None, None, Some(row)) => {
                let found = chain(&session, request.branch_id.as_deref())?.starting_at(row)?.first()?;
                Some(
                    found
                        .ok_or_else(|| Error::not_found(format!("That chain has no row {row}. Rows count from 0.")))?,
                )
            }
            _ => return Err(Error::invalid_argument("Give only one of thoughtId, position and row.")),
        };
        let found = record.map(|record| {
            let node = node(&session, &record.value, row_of(&session, &record.value)?)?;
            Ok::<_, Error>(Located { node, seq: record.seq, thought: thought::entry(record) })
        });
        Ok(Location { found: found.transpose()?, session: session.summary()? })
    }
}

fn at_position(session: &Session, position: u32) -> Result<Record<Thought>> {
    let found = (1..=session.count).contains(&position).then(|| rows::at_position(session, position)).transpose()?;
    found.flatten().ok_or_else(|| {
        Error::not_found(format!("There is no position {position}. This session has 1 to {}.", session.count))
    })
}

fn chain<'a>(session: &'a Session, branch_id: Option<&str>) -> Result<Rows<'a>> {
    let branch = branch_id.filter(|id| !id.is_empty()).map(|id| session.require_branch(id)).transpose()?;
    Ok(Rows::of(session, branch.as_ref()))
}

fn row_of(session: &Session, thought: &Thought) -> Result<u32> {
    chain(session, thought.branch_id.as_deref())?.row_of(thought.place.number)
}

fn spot(thought: &Thought, row: u32) -> Spot {
    Spot { id: thought.id(), number: thought.place.number, branch_id: thought.branch_id.clone(), row }
}

/// None for a link that leads nowhere, as an imported one may.
fn linked(session: &Session, id: Option<&str>) -> Result<Option<Spot>> {
    let Some(Reference { branch, number, .. }) = id.and_then(|id| Reference::parse(id).ok()) else { return Ok(None) };
    let stored = branch.map(|id| session.branch(id)).transpose()?.flatten();
    let Some(id) = id.filter(|_| branch.is_some() == stored.is_some()) else { return Ok(None) };
    let row = Rows::of(session, stored.as_ref()).row_of(number)?;
    Ok(Some(Spot { id: id.to_owned(), number, branch_id: branch.map(str::to_owned), row }))
}

fn node(session: &Session, thought: &Thought, row: u32) -> Result<Node> {
    let mut responses = Vec::new();
    for (index, count) in [("revisions", session.revisions), ("critiques", session.critiques)] {
        if count == 0 {
            continue;
        }
        for Record { value, .. } in THOUGHTS.by(index).equals(thought.id()).page(RESPONSES)?.records {
            let spot = spot(&value, row_of(session, &value)?);
            responses.push(Response { spot, position: value.position, kind: value.kind });
        }
    }
    Ok(Node {
        spot: spot(thought, row),
        position: thought.position,
        kind: thought.kind,
        thought_type: thought.thought_type(),
        excerpt: text::excerpt(&thought.content, EXCERPT_CHARS),
        author: thought.author.clone(),
        speaker: thought.details.as_deref().and_then(speaker),
        target: linked(session, thought.target_id.as_deref())?,
        responses,
    })
}

fn speaker(details: &str) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Names {
        agent_name: Option<String>,
        agent_id: Option<String>,
    }
    let Names { agent_name, agent_id } = serde_json::from_str(details).ok()?;
    agent_name.or(agent_id)
}

fn fork(session: &Session, branch: Branch) -> Result<Fork> {
    let first = Rows::of(session, Some(&branch)).starting_at(0)?.first()?.map(|record| record.value);
    Ok(Fork {
        parent: linked(session, branch.parent_id.as_deref())?,
        thought_count: branch.chain.count,
        position: first.as_ref().map_or(0, |first| first.position),
        excerpt: first.map(|first| text::excerpt(&first.content, EXCERPT_CHARS)).unwrap_or_default(),
        branch_id: branch.id,
    })
}
