//! Claims on the files that match a glob. One that has expired stays in the store, beyond the reach of every query.

use crate::actor::{self, Actor};
use crate::api::file::{ClaimRequest, Claimed, FileClaim, ReleaseRequest, RenewRequest};
use crate::event::Draft;
use crate::glob::Glob;
use crate::{input, limits, paging, path, task};
use serde_json::json;
use witmoot_sdk::{Collection, Error, Query, Result, caller, ledger, new_id, time};

const CLAIMS: Collection<FileClaim> = Collection::new("file-claims");

const DEFAULT_TTL_SECONDS: u32 = 3600;
const LONGEST_TTL_SECONDS: u32 = 7 * 24 * 3600;
/// Comparing two globs takes time in proportion to the product of their lengths.
const GLOB_BYTES: usize = 256;

pub(crate) fn claim(request: ClaimRequest) -> Result<Claimed> {
    let (text, ttl) = (spelling(&request.glob)?, checked_ttl(request.ttl_seconds)?);
    let (glob, reason) = (Glob::parse(&text)?, input::optional_title("reason", request.reason.as_deref())?);
    let actor = Actor::enter(request.agent, request.via)?;
    let task_key = task::key_of(request.task.as_deref())?;
    let (own, mut overlaps): (Vec<_>, Vec<_>) = all()?.into_iter().partition(|claim| is_own(claim, &actor));
    overlaps.retain(|other| other.agent != actor.name && pattern(other).is_some_and(|it| it.overlaps(&glob)));

    let mut claim = match own.iter().find(|claim| claim.glob == text) {
        Some(earlier) => earlier.clone(),
        None => {
            input::at_most("claims on files for one agent", own.len() + 1, limits::LIST_ITEMS)?;
            FileClaim {
                id: new_id(),
                agent: actor.name.clone(),
                identity: caller::current().identity,
                glob: text.clone(),
                reason: None,
                task_key: None,
                ttl_seconds: DEFAULT_TTL_SECONDS,
                created_at: time::now(),
                expires_at: String::new(),
            }
        }
    };
    (claim.reason, claim.task_key) = (reason.or(claim.reason), task_key.or(claim.task_key));
    extend(&mut claim, ttl)?;

    let others = holders(&overlaps);
    let conflict = others.last().map(|_| format!(" (CONFLICT: overlaps a claim of {})", others.join(", ")));
    Draft::new(&actor, "file-claim", format!("claimed files {text}{}", conflict.unwrap_or_default()))
        .about("file_claims", &claim.id)
        .payload(json!({ "expiresAt": claim.expires_at, "conflict": others.last() }))
        .to(others)
        .append()?;
    let warning =
        overlaps.first().map(|_| format!("CONFLICT: {text} overlaps {}. Yours is recorded too.", describe(&overlaps)));
    Ok(Claimed { claim, overlaps, warning })
}

pub(crate) fn renew(request: RenewRequest) -> Result<Vec<FileClaim>> {
    let (glob, ttl) = (request.glob.as_deref().map(spelling).transpose()?, checked_ttl(request.ttl_seconds)?);
    let mut claims = chosen(&Actor::enter(request.agent, request.via)?, glob.as_deref(), false)?;
    claims.iter_mut().try_for_each(|claim| extend(claim, ttl))?;
    ledger::summarize(&format!("Board: renewed {} claim(s) on files", claims.len()));
    Ok(claims)
}

pub(crate) fn release(request: ReleaseRequest) -> Result<Vec<FileClaim>> {
    let (glob, is_forced) = (request.glob.as_deref().map(spelling).transpose()?, actor::forces(request.force)?);
    if is_forced && glob.is_none() {
        return Err(Error::invalid_argument("force needs a glob. board.file.claims shows those that are claimed."));
    }
    let actor = Actor::enter(request.agent, request.via)?;
    let claims = chosen(&actor, glob.as_deref(), is_forced)?;
    for claim in &claims {
        CLAIMS.delete(&claim.id)?;
        let draft = Draft::new(&actor, "file-release", format!("released files {}", claim.glob));
        draft.about("file_claims", &claim.id).to(vec![claim.agent.clone()]).append()?;
    }
    Ok(claims)
}

/// Those that have not expired, the last to expire first.
pub(crate) fn standing() -> Query<FileClaim> {
    CLAIMS.by("expiry").min(time::now()).descending()
}

pub(crate) fn covers(claim: &FileClaim, path: &str) -> bool {
    pattern(claim).is_some_and(|glob| glob.overlaps(&Glob::literal(path)))
}

pub(crate) fn others_covering(path: &str, agent: &str) -> Result<Vec<FileClaim>> {
    Ok(all()?.into_iter().filter(|claim| claim.agent != agent && covers(claim, path)).collect())
}

/// Their agents, each once.
pub(crate) fn holders(claims: &[FileClaim]) -> Vec<String> {
    let mut agents = Vec::new();
    for claim in claims {
        if !agents.contains(&claim.agent) {
            agents.push(claim.agent.clone());
        }
    }
    agents
}

pub(crate) fn describe(claims: &[FileClaim]) -> String {
    let describe =
        |claim: &FileClaim| format!("{}'s claim on {} (until {})", claim.agent, claim.glob, claim.expires_at);
    claims.iter().take(limits::GLANCE).map(describe).collect::<Vec<_>>().join(" and ")
}

fn all() -> Result<Vec<FileClaim>> {
    paging::first(standing(), limits::SCANNED_RECORDS)
}

/// The actor's claims, or everyone's if it is forced. A glob must name at least one of them.
fn chosen(actor: &Actor, glob: Option<&str>, is_forced: bool) -> Result<Vec<FileClaim>> {
    let named = all()?.into_iter().filter(|claim| glob.is_none_or(|glob| claim.glob == glob));
    let (own, others): (Vec<_>, Vec<_>) = named.partition(|claim| is_forced || is_own(claim, actor));
    match glob {
        Some(glob) if own.is_empty() && others.is_empty() => Err(Error::not_found(format!(
            "There is no claim on {glob}, or it has expired. board.file.claims shows those that stand."
        ))),
        Some(glob) if own.is_empty() => Err(Error::denied(format!(
            "{glob} is held by {}, and you made no such claim. Ask them, or wait for it to expire.",
            holders(&others).join(", ")
        ))),
        _ => Ok(own),
    }
}

fn is_own(claim: &FileClaim, actor: &Actor) -> bool {
    claim.agent == actor.name && actor::speaks_for(&claim.agent, Some(&claim.identity))
}

/// None once it is redacted.
pub(crate) fn pattern(claim: &FileClaim) -> Option<Glob> {
    Some(&claim.glob).filter(|glob| *glob != input::REDACTED).and_then(|glob| Glob::parse(glob).ok())
}

fn extend(claim: &mut FileClaim, ttl_seconds: Option<u32>) -> Result<()> {
    claim.ttl_seconds = ttl_seconds.unwrap_or(claim.ttl_seconds);
    claim.expires_at = time::iso(time::now_micros() + u64::from(claim.ttl_seconds) * 1_000_000);
    CLAIMS.put(&claim.id, claim)
}

fn spelling(glob: &str) -> Result<String> {
    let given = input::line("glob", glob, limits::PATH_BYTES)?;
    let glob = match path::normalize("glob", &given)? {
        root if root == "." => "**".to_owned(),
        folder if given.ends_with('/') && !folder.ends_with("**") => format!("{}/**", folder.trim_end_matches('/')),
        glob => glob,
    };
    input::required("glob", &glob, GLOB_BYTES)
}

fn checked_ttl(seconds: Option<u32>) -> Result<Option<u32>> {
    match seconds {
        None | Some(1..=LONGEST_TTL_SECONDS) => Ok(seconds),
        Some(seconds) => Err(Error::invalid_argument(format!(
            "ttlSeconds is {seconds}, but must be from 1 to {LONGEST_TTL_SECONDS}. Renew a claim to keep it longer."
        ))),
    }
}
