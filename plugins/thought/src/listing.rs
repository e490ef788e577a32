//! Finds sessions: by recency, by tag and by words.

use crate::session::{HEADINGS, Heading, SESSIONS, Session};
use crate::session_api::{Matches, SearchRequest, SessionFilter, SessionPage, Status};
use crate::thought::{self, THOUGHTS};
use crate::{limits, text};
use witmoot_sdk::{Error, Matching, Result, paging};

const DEFAULT_PAGE: u32 = 10;
/// A tag that is in use fills its page from this many of the most recent sessions, however many have it.
const GLANCED_SESSIONS: usize = 100;
/// Otherwise, up to this many tagged sessions are loaded and sorted. Commoner tags are found sooner by
/// walking all sessions from the most recent.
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
    let by_recency = || match status {
        Some(status) => SESSIONS.by("status").equals(text::spelling(status)).descending(),
        None => SESSIONS.by("recent").equals(false).descending(),
    };
    if tags.is_empty() && part.is_none() {
        return paging::first(by_recency().offset(offset), limit);
    }

    let fits = |heading: Heading| {
        let mut texts = [&heading.title].into_iter().chain(&heading.description).chain(&heading.tags);
        (tags.is_empty() || heading.tags.iter().any(|tag| tags.contains(tag)))
            && part.is_none_or(|part| texts.any(|text| text.to_lowercase().contains(part)))
    };
    let pick = |candidates: &mut dyn Iterator<Item = Result<Session>>| {
        let (mut sessions, mut to_skip) = (Vec::new(), offset);
        for session in candidates {
            let session = session?;
            let has_status = status.map_or(session.status() != Status::Archived, |status| session.status() == status);
            if !has_status || !fits(session.heading()?) {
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
        Ok::<_, Error>(sessions)
    };
    let latest_first = || by_recency().into_iter().map(|record| Ok(record?.value));
    if !tags.is_empty() {
        let sessions = pick(&mut latest_first().take(GLANCED_SESSIONS))?;
        if sessions.len() == limit {
            return Ok(sessions);
        } else if let Some(mut sessions) = few_tagged(tags)? {
            sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_micros));
            return pick(&mut sessions.into_iter().map(Ok));
        }
    }
    pick(&mut latest_first())
}

/// None if too many sessions have the tags.
fn few_tagged(tags: &[String]) -> Result<Option<Vec<Session>>> {
    let mut ids = std::collections::BTreeSet::new();
    for record in tags.iter().flat_map(|tag| HEADINGS.by("tag").equals(tag)) {
        ids.insert(record?.key);
        if ids.len() > SORTED_SESSIONS {
            return Ok(None);
        }
    }
    ids.iter().map(|id| Session::load(id)).collect::<Result<_>>().map(Some)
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
