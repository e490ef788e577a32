//! Finds sessions: by recency, by tag and by words.

use crate::limits;
use crate::session::{HEADINGS, Heading, SESSIONS, Session};
use crate::session_api::{Matches, SearchRequest, SessionFilter, SessionPage, Status};
use crate::thought::{self, THOUGHTS};
use witmoot_sdk::{Error, Matching, Result};

const DEFAULT_PAGE: u32 = 10;
/// Up to this many tagged sessions are loaded and sorted. Commoner tags are found sooner by walking
/// all sessions from the most recent.
const SORTED_SESSIONS: usize = 1000;

pub(crate) fn list(filter: SessionFilter) -> Result<SessionPage> {
    let limit = limits::page_size(filter.limit, DEFAULT_PAGE, limits::PAGE_ITEMS)?;
    let (tags, part) = (filter.tags.unwrap_or_default(), filter.contains.map(|text| text.to_lowercase()));
    let sessions = recent(&tags, filter.status, part.as_deref(), filter.offset.unwrap_or(0), limit + 1)?;
    let summaries = sessions.iter().take(limit).map(Session::summary).collect::<Result<_>>()?;
    Ok(SessionPage { sessions: summaries, has_more: sessions.len() > limit })
}

/// Sessions with any of the tags, if there are some, and with `part` in their heading. Most recently changed first.
pub(crate) fn recent(
    tags: &[String],
    status: Option<Status>,
    part: Option<&str>,
    offset: u32,
    limit: usize,
) -> Result<Vec<Session>> {
    limits::check_tags(tags)?;
    let needs_heading = !tags.is_empty() || part.is_some();
    let index = SESSIONS.by("recent").equals(status == Some(Status::Archived)).descending();
    let index_is_exact = !needs_heading && matches!(status, None | Some(Status::Archived));
    let (index, mut to_skip) = if index_is_exact { (index.offset(offset), 0) } else { (index, offset) };
    let candidates: Box<dyn Iterator<Item = Result<Session>>> = match few_tagged(tags)? {
        Some(mut sessions) => {
            sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_micros));
            Box::new(sessions.into_iter().map(Ok))
        }
        None => Box::new(index.into_iter().map(|record| Ok(record?.value))),
    };

    let fits = |heading: Heading| {
        let mut texts = [&heading.title].into_iter().chain(&heading.description).chain(&heading.tags);
        (tags.is_empty() || heading.tags.iter().any(|tag| tags.contains(tag)))
            && part.is_none_or(|part| texts.any(|text| text.to_lowercase().contains(part)))
    };
    let mut sessions = Vec::new();
    for session in candidates {
        let session = session?;
        let has_status = status.map_or(session.status() != Status::Archived, |status| session.status() == status);
        if !has_status || needs_heading && !fits(session.heading()?) {
            continue;
        }
        match to_skip {
            0 => sessions.push(session),
            _ => to_skip -= 1,
        }
        if sessions.len() == limit {
            break;
        }
    }
    Ok(sessions)
}

/// None if there are no tags, or too many sessions have them.
fn few_tagged(tags: &[String]) -> Result<Option<Vec<Session>>> {
    let mut ids = std::collections::BTreeSet::new();
    for record in tags.iter().flat_map(|tag| HEADINGS.by("tag").equals(tag)) {
        ids.insert(record?.key);
        if ids.len() > SORTED_SESSIONS {
            return Ok(None);
        }
    }
    (!tags.is_empty()).then(|| ids.iter().map(|id| Session::load(id)).collect()).transpose()
}

pub(crate) fn search(request: &SearchRequest) -> Result<Matches> {
    if request.query.trim().is_empty() {
        return Err(Error::invalid_argument("query is empty. Give some words, or call thought.session.list."));
    }
    let limit = limits::page_size(request.limit, DEFAULT_PAGE, limits::SEARCH_HITS)?;
    let matching = if request.any_word == Some(true) { Matching::Any } else { Matching::All };
    let offset = request.offset.unwrap_or(0);
    let headings = HEADINGS.search(&request.query, matching, offset, limit as u32 + 1)?;
    let thoughts = THOUGHTS.search(&request.query, matching, offset, limit as u32 + 1)?;
    let has_more = headings.len().max(thoughts.len()) > limit;

    let thoughts: Vec<_> = thoughts.into_iter().take(limit).map(|hit| thought::entry(hit.record)).collect();
    let mut ids: Vec<_> = headings.into_iter().take(limit).map(|hit| hit.record.key).collect();
    for thought in &thoughts {
        if !ids.contains(&thought.session_id) {
            ids.push(thought.session_id.clone());
        }
    }
    let sessions = ids.iter().map(|id| Session::load(id)?.summary()).collect::<Result<_>>()?;
    Ok(Matches { sessions, thoughts, has_more })
}
