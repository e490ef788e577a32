//! The chair, who reads the transcript, has no tools, and never speaks in the meeting.

use witmoot_sdk::{Error, Result, caller, input};

use crate::api::{Consultation, Details};
use crate::bindings::witmoot::agent::run::{self, StartRequest};
use crate::floor::plain_run;
use crate::{MESSAGE_BYTES, transcript};

pub(crate) fn consult(meeting: &Details, message: &str) -> Result<Consultation> {
    let (title, said) = (&meeting.title, transcript::shown_to(&meeting.id, None)?);
    let instructions = format!(
        "You chair the meeting \"{title}\", and advise its host in private. The participants do not see this \
         conversation. The transcript so far:\n\n{said}"
    );
    let started = run::start(&StartRequest {
        conversation: Some(conversation(meeting)),
        instructions: Some(instructions),
        tools: Some(false),
        shared: None,
        ..plain_run(of(meeting)?, input::text("message", message, MESSAGE_BYTES)?)
    })?;
    Ok(Consultation { run_id: started.run_id, conversation: started.conversation })
}

pub(crate) fn conversation(meeting: &Details) -> String {
    format!("meeting.{}.chair.{}", meeting.id, hosts_mark())
}

pub(crate) fn minutes_request(meeting: &Details) -> Result<StartRequest> {
    let (title, said) = (&meeting.title, transcript::shown_to(&meeting.id, None)?);
    let message = format!(
        "Write the minutes of the meeting \"{title}\": what was discussed, what was decided, what is still open, and \
         who does what next. Say only what the transcript supports, in its language.\n\n{said}"
    );
    Ok(StartRequest { tools: Some(false), ..plain_run(of(meeting)?, message) })
}

pub(crate) fn of(meeting: &Details) -> Result<&str> {
    meeting.chair.as_deref().ok_or_else(|| Error::conflict("There is no chair. Name an agent as `chair` first."))
}

/// Gives each host a conversation of their own. It need not be secret, as the agent plugin guards the conversation.
fn hosts_mark() -> String {
    let caller::Profile { identity, authenticated, .. } = caller::current();
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", identity.bytes().chain([authenticated.into()]).fold(0xcbf2_9ce4_8422_2325, fnv))
}
