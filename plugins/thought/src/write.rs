//! Writes one thought. A plain one costs three reads and two writes, however long the session is.

use crate::details::Details;
use crate::placement::{self, Placement};
use crate::session::{Branch, HEADINGS, Heading, Session};
use crate::session_api::Status;
use crate::step::Step;
use crate::thought::{self, THOUGHTS, Thought};
use crate::thought_api::{Kind, Recorded, ThoughtType};
use crate::{limits, text};
use witmoot_sdk::{Error, Result, caller, input, ledger, time};

/// How much of a thought `witmoot timeline` shows.
const SUMMARY_CHARS: usize = 100;

pub(crate) fn write(mut step: Step) -> Result<Recorded> {
    check(&step)?;
    let details = step.details.checked_json()?;
    let thought_type = step.thought_type.unwrap_or_else(|| step.details.implied_type());
    let caller = caller::current();
    let (mut session, title) = enter_session(&mut step, &caller.context)?;
    let placement = Placement::find(&session, step.kind, &step.links)?;
    let place = placement.place(&session, step.kind, step.number, step.total_thoughts)?;
    let Placement { branch, target } = placement;

    let now = time::now_micros();
    let target_id = target.as_ref().map(Thought::id);
    let inherited_total = target.as_ref().filter(|_| step.kind == Kind::Backward).map(|goal| goal.total_thoughts);
    let thought = Thought {
        session_id: session.id.clone(),
        place,
        position: session.count + 1,
        kind: step.kind,
        thought_type: Some(thought_type).filter(|it| *it != ThoughtType::Reasoning),
        branch_id: branch.as_ref().map(|branch| branch.id.clone()),
        parent_id: branch.as_ref().and_then(|branch| branch.parent_id.clone()),
        original_id: target.filter(|_| step.kind == Kind::Revision).and_then(|it| it.original_id.or(target_id.clone())),
        critiqued_id: target_id.clone().filter(|_| step.kind == Kind::Critique),
        target_id,
        references: text::references(&step.content),
        content: step.content,
        total_thoughts: step.total_thoughts.or(inherited_total).unwrap_or(0).max(place.number),
        next_thought_needed: step.next_thought_needed,
        details,
        author: caller.identity,
        created_at: time::iso(now),
    };
    append(&mut session, branch, &thought, &step.details, now)?;
    if !step.next_thought_needed {
        session.set_status(Status::Completed);
    }
    session.save(now)?;

    let chain_name = thought.branch_id.as_ref().map_or(String::new(), |id| format!("{id} "));
    ledger::summarize(&format!("{chain_name}#{}: {}", place.number, text::excerpt(&thought.content, SUMMARY_CHARS)));
    caller::report_session(&session.id);
    let audit = (!step.next_thought_needed).then(|| session.tally.audit(&session.id)).transpose()?;
    Ok(thought::recorded(thought, title, audit))
}

/// Stores a thought, and counts it on its chain and in its session, which is left to be saved.
pub(crate) fn append(
    session: &mut Session,
    mut branch: Option<Branch>,
    thought: &Thought,
    details: &Details,
    micros: u64,
) -> Result<()> {
    let Thought { place, kind, .. } = *thought;
    THOUGHTS.put(&place.key(&session.id), thought)?;

    let chain = branch.as_mut().map_or(&mut session.main, |branch| &mut branch.chain);
    chain.count += 1;
    chain.revisions += u32::from(kind == Kind::Revision);
    chain.highest = chain.highest.max(place.number);
    if kind == Kind::Critique {
        session.critiques += 1;
    } else {
        chain.latest = Some(place.number);
        session.latest = Some(place);
    }
    match &branch {
        Some(branch) => {
            session.branches = session.branches.max(branch.ordinal);
            session.max_depth = session.max_depth.max(branch.depth);
            branch.save()?;
        }
        None => session.tally.add(&session.id, place.number, thought.thought_type(), details)?,
    }
    session.count += 1;
    session.revisions += u32::from(kind == Kind::Revision);
    session.last = Some(place);
    session.last_thought_micros = micros;
    Ok(())
}

fn check(step: &Step) -> Result<()> {
    if witmoot_sdk::text::is_blank(&step.content) {
        return Err(Error::invalid_argument("content is empty. Say what the thought is."));
    }
    for (field, number) in [("thoughtNumber", step.number), ("totalThoughts", step.total_thoughts)] {
        if number.is_some_and(|number| number > limits::NUMBER) {
            return Err(Error::invalid_argument(format!("{field} must be at most {}.", limits::NUMBER)));
        }
    }
    input::at_most_bytes("content", &step.content, limits::TEXT_BYTES)
}

/// Finds or opens the step's session, and gives it with its title.
fn enter_session(step: &mut Step, context: &str) -> Result<(Session, String)> {
    let wanted = Heading::new(step.session_title.take(), None, step.session_tags.take())?;
    let named = placement::named_session(step.session_id.as_deref(), &step.links)?;
    let is_named = named.is_some();
    let existing = if is_named { named } else { placement::current_session(context)? };

    let (session, mut heading) = match existing.map(|session| session.heading().map(|it| (session, it))).transpose()? {
        Some((session, heading)) if heading.title.is_empty() => (session, heading),
        Some((session, mut heading)) if wanted.title.is_empty() || wanted.title == heading.title => {
            if heading.add_tags(wanted.tags)? {
                HEADINGS.put(&session.id, &heading)?;
            }
            return Ok((session, heading.title));
        }
        Some(_) if is_named => {
            return Err(Error::invalid_argument(
                "sessionTitle opens a new session, but this call names one that has another title. Leave one out.",
            ));
        }
        _ => {
            let session = Session::new();
            session.make_current(context)?;
            (session, Heading::default())
        }
    };
    // A derived title is written by the same ledger entry as its thought, so one redaction erases both.
    heading.title = if wanted.title.is_empty() { text::title(&step.content) } else { wanted.title };
    heading.add_tags(wanted.tags)?;
    HEADINGS.put(&session.id, &heading)?;
    Ok((session, heading.title))
}
