//! What Thoughtbox keeps about a session as a whole: its manifest, its audit and its aliases.

use super::{Fields, fit_for_key};
use crate::session::{HEADINGS, Heading, SESSIONS, Session};
use crate::session_api::Status;
use crate::{limits, text};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Error, Result, ledger, time};

/// With a branch's id, it has to fit in a key.
const ID_BYTES: usize = 100;

/// A colon would end the session's part of a thought's id.
pub(super) fn id(piece: &Piece) -> Result<String> {
    let given = piece.id.as_deref().filter(|id| !id.is_empty());
    given.map(usable_id).ok_or_else(|| Error::invalid_argument("It comes without its session's id."))
}

fn usable_id(given: &str) -> String {
    fit_for_key(given, ID_BYTES).replace(':', "-")
}

pub(super) fn open(piece: &Piece, tally: &mut Tally) -> Result<()> {
    let (id, manifest) = (id(piece)?, Fields::of(piece));
    let mut metadata = Fields(manifest.as_ref().ok().and_then(|it| it.get("metadata")).unwrap_or_default());
    let (created, updated) = (metadata.take_time("createdAt"), metadata.take_time("updatedAt"));
    if let Some(mut session) = SESSIONS.get(&id)? {
        if let Some(later) = updated.filter(|micros| session.as_imported && *micros > session.updated_micros) {
            session.updated_micros = later;
            SESSIONS.put(&id, &session)?;
        }
        tally.present += 1;
        return Ok(());
    }

    let fault = match &manifest {
        Err(fault) => Some(fault.message.as_str()),
        Ok(manifest) if manifest.0.is_empty() => Some("It is missing or empty."),
        Ok(manifest) if !manifest.has("metadata") => Some("It has no metadata."),
        Ok(_) => None,
    };
    match fault {
        Some(fault) => tally.repair(piece, format!("{fault} The session's title and times come from its thoughts.")),
        None if created.is_none() => {
            tally.repair(piece, "It has no valid createdAt. Its first thought's time is used.")
        }
        None => {}
    }
    if piece.id.as_ref() != Some(&id) {
        tally.repair(piece, format!("Its id is too long, or has a colon or a line break. It is now {id}."));
    }
    HEADINGS.put(&id, &heading(metadata, |reason| tally.repair(piece, reason)))?;

    let created_micros = created.or(updated).unwrap_or_else(time::now_micros);
    let updated_micros = updated.unwrap_or(0).max(created_micros);
    let mut session = Session::new();
    (session.id, session.as_imported) = (id, true);
    (session.created_micros, session.last_thought_micros) = (created_micros, created_micros);
    session.updated_micros = updated_micros;
    SESSIONS.put(&session.id, &session)?;
    tally.added += 1;
    created.map_or(Ok(()), |micros| ledger::set_original_time(&time::iso(micros)))
}

fn heading(mut metadata: Fields, mut repair: impl FnMut(String)) -> Heading {
    let mut cut = |what: &str, text: String, most: usize| {
        if text.chars().count() <= most {
            return text;
        }
        repair(format!("{what} was cut to {most} characters."));
        text.chars().take(most).collect()
    };
    let title = cut("Its title", metadata.take("title").unwrap_or_default(), limits::TITLE_CHARS).trim().to_owned();
    let description = metadata.take("description").map(|it| cut("Its description", it, limits::DESCRIPTION_CHARS));
    let tags: Vec<String> = metadata.take("tags").unwrap_or_default();
    let has_too_many = tags.len() > limits::TAGS;
    let tags = tags.into_iter().take(limits::TAGS).map(|tag| cut("A tag", tag, limits::NAME_CHARS)).collect();
    if has_too_many {
        repair(format!("Only its first {} tags were kept.", limits::TAGS));
    }
    for field in ["title", "description", "tags"].into_iter().filter(|field| metadata.has(field)) {
        repair(format!("Its field {field} has the wrong type, and was left out."));
    }
    Heading { title, description, tags }
}

/// Thoughtbox stores no status, but writes an audit when it closes a session. Ours is made from the thoughts.
pub(super) fn close(piece: &Piece) -> Result<()> {
    let mut session = Session::load(&id(piece)?)?;
    if session.as_imported && session.status() == Status::Active {
        session.set_status(Status::Completed);
        SESSIONS.put(&session.id, &session)?;
    }
    Ok(())
}

/// An alias is a keyword that finds a session, as a tag does here.
pub(super) fn tag(piece: &Piece, tally: &mut Tally) -> Result<()> {
    let aliases = Fields::of(piece)?;
    for keyword in aliases.0.keys() {
        let quoted = text::excerpt(keyword, limits::NAME_CHARS);
        let id = aliases.get::<String>(keyword).filter(|id| !id.is_empty()).map(|id| usable_id(&id));
        let Some(mut heading) = id.map(|id| HEADINGS.record(&id)).transpose()?.flatten() else {
            tally.skip(piece, format!("The alias {quoted:?} names no session that was imported."));
            continue;
        };
        match heading.value.add_tags(vec![keyword.clone()]) {
            // A redaction may have erased this very tag.
            Ok(is_new) if !is_new || heading.redacted => tally.present += 1,
            Ok(_) => {
                HEADINGS.put(&heading.key, &heading.value)?;
                tally.added += 1;
                tally.repair(piece, format!("The alias {quoted:?} is now a tag of session {}.", heading.key));
            }
            Err(fault) => tally.skip(piece, format!("The alias {quoted:?} cannot be a tag. {}", fault.message)),
        }
    }
    Ok(())
}
