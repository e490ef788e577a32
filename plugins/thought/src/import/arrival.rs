//! Gives one of Thoughtbox's thoughts its place and its links here, and remembers where it went.

use super::node::Node;
use super::payloads::Payloads;
use super::sessions;
use crate::session::{Branch, Chain, HEADINGS, Place, SESSIONS, Session};
use crate::session_api::Status;
use crate::thought::{THOUGHTS, Thought};
use crate::thought_api::{Kind, ThoughtType};
use crate::{text, write};
use serde::{Deserialize, Serialize};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Collection, Result, caller, ledger, time};

/// Keyed by session, chain and Thoughtbox's number. It holds nothing of the text, so that it outlives a
/// redaction and the next import does not bring the text back.
const ARRIVALS: Collection<Arrivals> = Collection::new("arrivals");

/// Thoughtbox overwrites a thought whose number is used again, so imports can meet several under one.
#[derive(Default, Serialize, Deserialize)]
struct Arrivals {
    versions: Vec<Version>,
}

#[derive(Serialize, Deserialize)]
struct Version {
    /// Its time in the source, which tells it from the others.
    micros: Option<u64>,
    /// Its number here.
    number: u32,
}

pub(super) fn add(piece: &Piece, tally: &mut Tally) -> Result<()> {
    let (mut session, repairs) = (Session::load(&sessions::id(piece)?)?, tally.repaired.len());
    let mut node = Node::read(piece, tally)?;
    let known_branch = node.branch_id.as_ref().map(|id| session.branch(id)).transpose()?.flatten();
    let new_chain = if node.branch_id.is_some() { session.branches + 1 } else { 0 };
    let chain = known_branch.as_ref().map_or(new_chain, |branch| branch.ordinal);
    let key = key(&session, chain, node.number);
    let mut arrivals = ARRIVALS.get(&key)?.unwrap_or_default();
    if arrivals.versions.iter().any(|version| version.micros == node.micros) {
        tally.repaired.truncate(repairs);
        tally.present += 1;
        return Ok(());
    }

    let mut repair = |reason: String| tally.repair(piece, reason);
    let branch = branch(&session, known_branch, &mut node, &mut repair)?;
    let highest = branch.as_ref().map_or(session.main.highest, |branch| branch.chain.highest);
    let replaced = arrived(&session, chain, node.number)?;
    let place = match node.valid_number().map(|number| Place { chain, number }) {
        Some(place) if place.number > highest || !THOUGHTS.contains(&place.key(&session.id))? => place,
        wanted => {
            let (given, number) = (node.number, highest + 1);
            repair(match (wanted, &replaced) {
                (_, Some(_)) => {
                    format!("It replaced the thought {given} that was imported before. It is now {number}.")
                }
                (Some(_), None) => format!("Its number, {given}, is taken by another thought. It is now {number}."),
                (None, None) => format!("A thought cannot have the number {given}. It is now {number}."),
            });
            Place { chain, number }
        }
    };
    let is_revision = node.is_revision || replaced.is_some();
    let target = if node.is_revision { revised(&session, chain, &mut node, &mut repair)? } else { None };
    let target = target.or(replaced);
    if node.micros.is_none() {
        repair("It has no valid timestamp, so it has the time of what came before it.".into());
    }
    let micros = node.micros.unwrap_or(session.last_thought_micros);
    let Payloads { thought_type, checked, json } = Payloads::sort(node.rest, &mut repair)?;

    let target_id = target.as_ref().map(Thought::id);
    let thought = Thought {
        session_id: session.id.clone(),
        place,
        position: session.count + 1,
        kind: match (is_revision, &branch) {
            (true, _) => Kind::Revision,
            (false, Some(_)) => Kind::Branch,
            (false, None) => Kind::Forward,
        },
        thought_type: Some(thought_type).filter(|it| *it != ThoughtType::Reasoning),
        branch_id: node.branch_id,
        parent_id: branch.as_ref().and_then(|branch| branch.parent_id.clone()),
        original_id: target.and_then(|target| target.original_id).or(target_id.clone()),
        critiqued_id: None,
        target_id,
        references: text::references(&node.content),
        content: node.content,
        total_thoughts: node.total_thoughts.max(place.number),
        next_thought_needed: node.next_thought_needed,
        details: json,
        author: caller::current().identity,
        created_at: time::iso(micros),
    };
    let last_thought_micros = if session.count == 0 { micros } else { session.last_thought_micros.max(micros) };
    write::append(&mut session, branch, &thought, &checked, last_thought_micros)?;
    arrivals.versions.push(Version { micros: node.micros, number: place.number });
    ARRIVALS.put(&key, &arrivals)?;
    update(session, &thought, micros)?;
    tally.added += 1;
    node.micros.map_or(Ok(()), |_| ledger::set_original_time(&thought.created_at))
}

fn key(session: &Session, chain: u32, number: f64) -> String {
    // In plain digits, the largest numbers would not fit.
    let number = if number == f64::from(number as u32) { number.to_string() } else { format!("{number:e}") };
    format!("{}:{chain}:{number}", session.id)
}

/// The thought that Thoughtbox knows by this number, wherever an import has put it.
fn arrived(session: &Session, chain: u32, number: f64) -> Result<Option<Thought>> {
    let latest = ARRIVALS.get(&key(session, chain, number))?.and_then(|mut arrivals| arrivals.versions.pop());
    latest.map(|version| Ok(Thought::known(session, Place { chain, number: version.number })?.value)).transpose()
}

/// Every thought of a branch names a fork point, and the first one's stands. One that leads nowhere stays in the node.
fn branch(
    session: &Session,
    known: Option<Branch>,
    node: &mut Node,
    repair: &mut impl FnMut(String),
) -> Result<Option<Branch>> {
    let Some(id) = node.branch_id.clone() else { return Ok(None) };
    let number = node.link("branchFromThought");
    let parent_id = number.map(|number| arrived(session, 0, number)).transpose()?.flatten().map(|parent| parent.id());
    let branch = known.unwrap_or_else(|| {
        if parent_id.is_none() {
            let fault = number.map_or("names no fork point".into(), |number| {
                format!("forks at thought {number}, which the main chain does not have")
            });
            repair(format!("Its branch {fault}. The branch is kept without one."));
        }
        let (session_id, ordinal) = (session.id.clone(), session.branches + 1);
        Branch { session_id, id, ordinal, parent_id: parent_id.clone(), depth: 1, chain: Chain::default() }
    });
    if parent_id.is_some() && parent_id == branch.parent_id {
        node.rest.0.remove("branchFromThought");
    }
    Ok(Some(branch))
}

/// Looks on the thought's own chain, then on the main one.
fn revised(session: &Session, chain: u32, node: &mut Node, repair: &mut impl FnMut(String)) -> Result<Option<Thought>> {
    let Some(number) = node.link("revisesThought") else {
        repair("It does not say what it revises. It is kept as a revision with no target.".into());
        return Ok(None);
    };
    let target = arrived(session, chain, number)?.map_or_else(|| arrived(session, 0, number), |it| Ok(Some(it)))?;
    match target {
        Some(_) => drop(node.rest.0.remove("revisesThought")),
        None => repair(format!("It revises thought {number}, which does not exist. It is kept with no target.")),
    }
    Ok(target)
}

/// Saves the session with the source's times, and fills in what its manifest did not say.
fn update(mut session: Session, thought: &Thought, micros: u64) -> Result<()> {
    if session.count == 1 {
        let mut heading = session.heading()?;
        if heading.title.is_empty() {
            heading.title = text::title(&thought.content);
            HEADINGS.put(&session.id, &heading)?;
        }
        // Equal times that are later than its first thought were only stand-ins.
        if session.as_imported && session.created_micros == session.updated_micros {
            session.updated_micros = session.updated_micros.min(micros);
        }
    }
    session.created_micros = session.created_micros.min(micros);
    session.updated_micros = session.updated_micros.max(micros);
    if session.as_imported {
        session.set_status(if thought.next_thought_needed { Status::Active } else { Status::Completed });
    }
    SESSIONS.put(&session.id, &session)
}
