//! Finds a chain's thoughts by row and by position. Neither has an index, which every write would pay for.

use crate::session::{BRANCHES, Branch, Chain, Place, Session};
use crate::thought::{THOUGHTS, Thought};
use std::cmp::Ordering;
use std::ops::RangeInclusive;
use witmoot_sdk::{Query, Record, Result};

pub(crate) struct Rows<'a> {
    session: &'a Session,
    ordinal: u32,
    count: u32,
    highest: u32,
}

impl<'a> Rows<'a> {
    pub(crate) fn of(session: &'a Session, branch: Option<&Branch>) -> Self {
        let (ordinal, &Chain { count, highest, .. }) = branch.map_or((0, &session.main), |it| (it.ordinal, &it.chain));
        Self { session, ordinal, count, highest }
    }

    pub(crate) fn starting_at(&self, row: u32) -> Result<Query<Thought>> {
        Ok(match self.gapless_from()? {
            Some(lowest) if row < self.count => self.numbered(lowest + row..=self.highest),
            _ => self.numbered(0..=self.highest).offset(row),
        })
    }

    pub(crate) fn row_of(&self, number: u32) -> Result<u32> {
        match self.gapless_from()? {
            Some(lowest) => Ok(number.saturating_sub(lowest)),
            None => Ok((self.numbered(0..=number).count()? as u32).saturating_sub(1)),
        }
    }

    /// The lowest number, if none is missing above it. Rows can then be worked out, and need not be counted.
    fn gapless_from(&self) -> Result<Option<u32>> {
        let lowest = self.highest.saturating_sub(self.count).saturating_add(1);
        Ok((lowest == 1 || self.numbered(0..=lowest - 1).first()?.is_none()).then_some(lowest))
    }

    /// It can miss where the chain was not written in the order of its numbers.
    fn bisect(&self, position: u32) -> Result<Option<Record<Thought>>> {
        let (mut low, mut high) = (0, self.highest);
        // The ends come first, since they rule out most branches.
        let mut ends = [low, high].into_iter();
        while low <= high {
            let probe = ends.next().unwrap_or(low.midpoint(high));
            let found = self.numbered(probe..=high).first()?;
            match found.as_ref().map(|record| (record.value.position.cmp(&position), record.value.place.number)) {
                Some((Ordering::Equal, _)) => return Ok(found),
                Some((Ordering::Less, number)) => low = number.saturating_add(1),
                _ if probe == 0 => break,
                _ => high = probe - 1,
            }
        }
        Ok(None)
    }

    fn numbered(&self, numbers: RangeInclusive<u32>) -> Query<Thought> {
        let key = |number: &u32| Place { chain: self.ordinal, number: *number }.key(&self.session.id);
        THOUGHTS.by_key().min(key(numbers.start())).max(key(numbers.end()))
    }
}

pub(crate) fn at_position(session: &Session, position: u32) -> Result<Option<Record<Thought>>> {
    let branches = BRANCHES.by("order").equals(&session.id).into_iter().map(|record| record.map(|it| Some(it.value)));
    for branch in std::iter::once(Ok(None)).chain(branches) {
        if let Some(found) = Rows::of(session, branch?.as_ref()).bisect(position)? {
            return Ok(Some(found));
        }
    }
    let all = THOUGHTS.by_key().min(Place::FIRST.key(&session.id)).max(Place::LAST.key(&session.id));
    all.into_iter().find(|record| record.as_ref().map_or(true, |it| it.value.position == position)).transpose()
}
