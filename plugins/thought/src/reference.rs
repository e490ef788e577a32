//! How a caller names a thought: `3`, `<session>:3` or `<session>:<branch>:3`.

use crate::session::{Branch, Place, Session};
use crate::text;
use crate::thought::Thought;
use witmoot_sdk::{Error, Record, Result};

/// Enough of a wrong name to recognise it.
const QUOTED_CHARS: usize = 300;

#[derive(Clone, Copy)]
pub(crate) struct Reference<'a> {
    pub session: Option<&'a str>,
    pub branch: Option<&'a str>,
    pub number: u32,
}

impl<'a> Reference<'a> {
    /// A session's id has no colon, so a branch's may have any.
    pub(crate) fn parse(name: &'a str) -> Result<Self> {
        let (session, branch, number) = match name.split_once(':') {
            None => (None, None, name.trim().trim_start_matches(['S', '#'])),
            Some((session, rest)) => match rest.rsplit_once(':') {
                None => (Some(session), None, rest),
                Some((branch, number)) => (Some(session), Some(branch), number),
            },
        };
        let number = number.parse().map_err(|_| {
            Error::invalid_argument(format!(
                "{:?} does not name a thought. Give a thought's id, or its number on the main chain.",
                text::excerpt(name, QUOTED_CHARS)
            ))
        })?;
        Ok(Self { session, branch, number })
    }

    /// A bare number is looked up on `near`, the branch that the call names, before the main chain.
    pub(crate) fn resolve(self, session: &Session, near: Option<&Branch>) -> Result<Record<Thought>> {
        let Self { number, .. } = self;
        if let Some(other) = self.session.filter(|id| *id != session.id) {
            return Err(Error::invalid_argument(format!(
                "That thought is in session {:?}, but this call works in session {}. Links stay within a session.",
                text::excerpt(other, QUOTED_CHARS),
                session.id
            )));
        }
        if let (None, Some(near)) = (self.session, near)
            && let Some(found) = Thought::at(session, Place { chain: near.ordinal, number })?
        {
            return Ok(found);
        }
        let branch = self.branch.map(|id| session.require_branch(id)).transpose()?;
        let chain = branch.as_ref().map_or(0, |branch| branch.ordinal);
        Thought::at(session, Place { chain, number })?.ok_or_else(|| {
            Error::not_found(match &branch {
                Some(Branch { id, chain, .. }) => {
                    format!("Branch {id:?} has no thought {number}. Its highest is {}.", chain.highest)
                }
                None if session.count == 0 => nothing_yet(&format!("thought {number}")),
                None => format!(
                    "The main chain of session {} has no thought {number}. Its highest is {}. \
                     Name a thought on a branch by its id.",
                    session.id, session.main.highest
                ),
            })
        })
    }
}

pub(crate) fn nothing_yet(wanted: &str) -> String {
    format!(
        "There is no {wanted}: you have no open session, or it is still empty. Record a thought with \
         thought.forward, or continue another session with thought.session.resume."
    )
}
