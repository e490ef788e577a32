//! Reads a session's thoughts a page at a time. Keys and every index sort by place, so one cursor
//! serves them all: the place of the first thought that has not been looked at.

use crate::reference::Reference;
use crate::session::{Place, Session};
use crate::session_api::{ThoughtFilter, ThoughtPage};
use crate::thought::{self, THOUGHTS, Thought};
use crate::thought_api::ThoughtType;
use crate::{limits, text};
use std::ops::RangeInclusive;
use witmoot_sdk::{Error, Query, Record, Result};

pub(crate) const DEFAULT_PAGE: u32 = 100;

pub(crate) struct Found {
    pub thoughts: Vec<Record<Thought>>,
    pub next: Option<String>,
}

impl Found {
    pub(crate) fn into_page(self, session: &Session) -> Result<ThoughtPage> {
        let thoughts = self.thoughts.into_iter().map(thought::entry).collect();
        Ok(ThoughtPage { session: session.summary()?, thoughts, next: self.next })
    }
}

pub(crate) fn all(session: &Session, after: Option<&str>, limit: usize) -> Result<Found> {
    collect(by_key(session, &(cursor(after)?..=Place::LAST)).into_iter(), limit, |_| true)
}

pub(crate) fn query(filter: &ThoughtFilter) -> Result<ThoughtPage> {
    let limit = limits::page_size(filter.limit, DEFAULT_PAGE, limits::PAGE_ITEMS)?;
    let revised = filter.revisions_of.as_deref().map(Reference::parse).transpose()?;
    let critiqued = filter.critiques_of.as_deref().map(Reference::parse).transpose()?;
    let implied_session = [revised, critiqued].into_iter().find_map(|reference| reference?.session);
    let session = Session::named_or_current(filter.session_id.as_deref().or(implied_session))?;
    let branch_id = filter.branch_id.as_deref();
    let branch = branch_id.filter(|id| !id.is_empty()).map(|id| session.require_branch(id)).transpose()?;

    let numbers = filter.start.unwrap_or(0)..=filter.end.unwrap_or(u32::MAX);
    if numbers.is_empty() {
        return Err(Error::invalid_argument("start is greater than end. Swap them."));
    }
    let chains = match &branch {
        Some(branch) => branch.ordinal..=branch.ordinal,
        None if branch_id.is_some() => 0..=0,
        None => 0..=session.branches,
    };
    let first = Place { chain: *chains.start(), number: *numbers.start() }.max(cursor(filter.after.as_deref())?);
    let places = first..=Place { chain: *chains.end(), number: *numbers.end() };

    let resolve = |reference: Reference| reference.resolve(&session, branch.as_ref());
    let critiqued_id = critiqued.map(resolve).transpose()?.map(|record| record.value.id());
    let original = match revised.map(resolve).transpose()? {
        Some(Record { value: Thought { original_id: Some(id), .. }, .. }) => Some(resolve(Reference::parse(&id)?)?),
        named => named,
    };
    let original_id = original.as_ref().map(|record| record.value.id());

    let index = |name: &str| THOUGHTS.by(name).min(places.start().sortable()).max(places.end().sortable());
    let source: Box<dyn Iterator<Item = _>> = if let (Some(original), Some(id)) = (original, &original_id) {
        Box::new(with_original(original, index("revisions").equals(id), &places))
    } else if let Some(id) = &critiqued_id {
        Box::new(index("critiques").equals(id).into_iter())
    } else if let Some(number) = filter.references_thought {
        Box::new(index("references").equals(&session.id).equals(number).into_iter())
    } else if let Some(thought_type) = filter.thought_type.filter(|it| *it != ThoughtType::Reasoning) {
        Box::new(index("type").equals(&session.id).equals(text::spelling(thought_type)).into_iter())
    } else if filter.start.is_some() || filter.end.is_some() {
        let (first, last) = (*places.start(), *numbers.end());
        let stretch = |chain| Place { chain, number: *numbers.start() }.max(first)..=Place { chain, number: last };
        let stretches: Vec<_> = (first.chain..=*chains.end()).map(stretch).collect();
        Box::new(stretches.into_iter().flat_map(|stretch| by_key(&session, &stretch)))
    } else {
        Box::new(by_key(&session, &places).into_iter())
    };

    let needle = filter.contains.as_deref().map(str::to_lowercase);
    let passes = |thought: &Thought| {
        numbers.contains(&thought.place.number)
            && filter.kind.is_none_or(|kind| thought.kind == kind)
            && filter.thought_type.is_none_or(|wanted| thought.thought_type() == wanted)
            && filter.references_thought.is_none_or(|number| thought.references.contains(&number))
            && (critiqued_id.is_none() || thought.critiqued_id == critiqued_id)
            && needle.as_ref().is_none_or(|needle| thought.content.to_lowercase().contains(needle))
            && filter.mark.as_ref().is_none_or(|mark| {
                text::label(&thought.content).is_some_and(|(letter, _)| letter.eq_ignore_ascii_case(mark))
            })
    };
    collect(source, limit, passes)?.into_page(&session)
}

fn cursor(after: Option<&str>) -> Result<Place> {
    after.map_or(Some(Place::FIRST), Place::parse).ok_or_else(|| {
        Error::invalid_argument("after must be the `next` of the page before. Leave it out to start again.")
    })
}

fn by_key(session: &Session, places: &RangeInclusive<Place>) -> Query<Thought> {
    THOUGHTS.by_key().min(places.start().key(&session.id)).max(places.end().key(&session.id))
}

/// An original is not in the index of revisions. This puts it among them, in the order of places.
fn with_original(
    original: Record<Thought>,
    revisions: Query<Thought>,
    places: &RangeInclusive<Place>,
) -> impl Iterator<Item = Result<Record<Thought>>> + use<> {
    let place = original.value.place;
    let mut original = places.contains(&place).then_some(original);
    let mut revisions = revisions.into_iter().peekable();
    std::iter::from_fn(move || {
        let earlier = revisions.next_if(|next| next.as_ref().is_ok_and(|revision| revision.value.place < place));
        earlier.or_else(|| original.take().map(Ok)).or_else(|| revisions.next())
    })
}

fn collect(
    source: impl Iterator<Item = Result<Record<Thought>>>,
    limit: usize,
    passes: impl Fn(&Thought) -> bool,
) -> Result<Found> {
    let mut thoughts = Vec::new();
    let (mut kept_bytes, mut scanned_bytes) = (0, 0);
    for (scanned, record) in source.enumerate() {
        let record = record?;
        let is_wanted = passes(&record.value);
        let is_full = thoughts.len() == limit || kept_bytes >= limits::PAGE_BYTES;
        if (is_wanted && is_full) || scanned == limits::SCANNED_THOUGHTS || scanned_bytes >= limits::SCANNED_BYTES {
            return Ok(Found { thoughts, next: Some(record.value.place.sortable()) });
        }
        scanned_bytes += record.value.size();
        if is_wanted {
            kept_bytes += record.value.size();
            thoughts.push(record);
        }
    }
    Ok(Found { thoughts, next: None })
}
