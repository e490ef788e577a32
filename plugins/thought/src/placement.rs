//! Decides where a new thought goes: its session, its chain, its target and its number.

use crate::reference::{Reference, nothing_yet};
use crate::session::{Branch, Chain, Place, Session};
use crate::session_api::Status;
use crate::step::Links;
use crate::thought::{THOUGHTS, Thought};
use crate::thought_api::Kind;
use crate::{limits, text};
use witmoot_sdk::{Error, Result};

pub(crate) struct Placement {
    /// None for the main chain. A new branch is not yet stored.
    pub branch: Option<Branch>,
    pub target: Option<Thought>,
}

/// The session that the call names, outright or through a thought's id.
pub(crate) fn named_session(session_id: Option<&str>, links: &Links) -> Result<Option<Session>> {
    let mut id = session_id;
    for name in [&links.target, &links.parent].into_iter().flatten() {
        id = id.or(Reference::parse(name)?.session);
    }
    id.map(|id| Session::load(id)?.require_open()).transpose()
}

/// The caller's current session, unless it is closed.
pub(crate) fn current_session(context: &str) -> Result<Option<Session>> {
    Ok(Session::of_context(context)?.filter(|session| session.status() == Status::Active))
}

impl Placement {
    pub(crate) fn find(session: &Session, kind: Kind, links: &Links) -> Result<Self> {
        let branch = match &links.branch_id {
            Some(id) => Some(named_branch(session, id, kind, links)?),
            None if kind == Kind::Branch => Some(fork(session, unused_branch_id(session)?, links)?),
            None => None,
        };
        let target = match (kind, &links.target) {
            (Kind::Forward | Kind::Branch, _) => None,
            (_, Some(name)) => Some(Reference::parse(name)?.resolve(session, branch.as_ref())?.value),
            (_, None) if links.use_defaults => {
                let latest = match &branch {
                    Some(branch) => branch.chain.latest.map(|number| Place { chain: branch.ordinal, number }),
                    None => session.latest,
                };
                latest.map(|place| Thought::known(session, place)).transpose()?.map(|record| record.value)
            }
            (_, None) => None,
        };
        if target.is_none() && matches!(kind, Kind::Revision | Kind::Critique) {
            return Err(match session.count {
                0 => Error::not_found(nothing_yet(&format!("thought for the {}", text::spelling(kind)))),
                _ => Error::invalid_argument(format!("This {} needs a targetThoughtId.", text::spelling(kind))),
            });
        }
        let branch = match (branch, target.as_ref().and_then(|target| target.branch_id.as_ref())) {
            (None, Some(id)) => Some(session.require_branch(id)?),
            (branch, _) => branch,
        };
        Ok(Self { branch, target })
    }

    /// A free place on the chain. `total` is the caller's estimate, which a goal takes as its number.
    pub(crate) fn place(
        &self,
        session: &Session,
        kind: Kind,
        number: Option<u32>,
        total: Option<u32>,
    ) -> Result<Place> {
        let (chain, highest) = match &self.branch {
            Some(branch) => (branch.ordinal, branch.chain.highest),
            None => (0, session.main.highest),
        };
        let is_free =
            |number| Ok::<_, Error>(number > highest || !THOUGHTS.contains(&Place { chain, number }.key(&session.id))?);
        let last = if highest == 0 { session.main.highest } else { highest };
        let next = last.checked_add(1).ok_or_else(|| Error::conflict("This chain is full. Start a new session."))?;

        // Clients that always send a number use 0 for "the next".
        if let Some(number) = number.filter(|number| *number > 0) {
            return if is_free(number)? {
                Ok(Place { chain, number })
            } else {
                Err(Error::conflict(format!(
                    "This chain already has a thought {number}, and nothing is overwritten. Leave thoughtNumber out \
                     to get {next}, or correct the thought with thought.revision."
                )))
            };
        }
        if kind != Kind::Backward {
            return Ok(Place { chain, number: next });
        }
        let number = match self.target.as_ref().map(|target| target.place) {
            Some(target) if target.chain == chain && target.number > 1 && is_free(target.number - 1)? => {
                target.number - 1
            }
            _ => total.unwrap_or(0).max(next),
        };
        Ok(Place { chain, number })
    }
}

fn named_branch(session: &Session, id: &str, kind: Kind, links: &Links) -> Result<Branch> {
    limits::check_chars("branchId", id, limits::NAME_CHARS)?;
    if id.trim().is_empty() || id.contains(char::is_control) {
        return Err(Error::invalid_argument("branchId must be a name on one line, such as \"cache\"."));
    }
    if kind != Kind::Branch && links.parent.is_none() {
        return session.require_branch(id);
    }
    let Some(branch) = session.branch(id)? else { return fork(session, id.to_owned(), links) };
    if let (Some(name), Some(fork)) = (&links.parent, &branch.parent_id) {
        let parent = Reference::parse(name)?.resolve(session, Some(&branch))?.value;
        if parent.place.chain != branch.ordinal && parent.id() != *fork {
            return Err(Error::conflict(format!(
                "Branch {id:?} already forks at {fork}. Leave parentThoughtId out to continue it, or choose a new branchId."
            )));
        }
    }
    Ok(branch)
}

fn fork(session: &Session, id: String, links: &Links) -> Result<Branch> {
    let parent = match (&links.parent, session.main.latest) {
        (Some(name), _) => Reference::parse(name)?.resolve(session, None)?.value,
        (None, Some(number)) if links.use_defaults => Thought::known(session, Place { chain: 0, number })?.value,
        (None, Some(_)) => {
            return Err(Error::invalid_argument(format!("Branch {id:?} is new, so it needs a parentThoughtId.")));
        }
        (None, None) => return Err(Error::not_found(nothing_yet("thought to branch from"))),
    };
    let parent_depth = parent.branch_id.as_ref().map_or(Ok(0), |id| session.require_branch(id).map(|it| it.depth))?;
    Ok(Branch {
        session_id: session.id.clone(),
        id,
        ordinal: session.branches + 1,
        parent_id: Some(parent.id()),
        depth: parent_depth + 1,
        chain: Chain::default(),
    })
}

fn unused_branch_id(session: &Session) -> Result<String> {
    let mut ordinal = session.branches + 1;
    while session.branch(&format!("branch-{ordinal}"))?.is_some() {
        ordinal += 1;
    }
    Ok(format!("branch-{ordinal}"))
}
