//! Who has the floor. A round is a chain of jobs, each of which hears one speaker and calls on the next.

use serde::{Deserialize, Serialize};
use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::jobs::{self, Job};
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Collection, Error, Result, input, ledger};

use crate::api::{Address, Contact, Details, Fault, Speaker, Status, Turn};
use crate::bindings::witmoot::agent::agent;
use crate::bindings::witmoot::agent::run::{self, StartRequest};
use crate::meeting::{self, EVENTS, MAX_SPEAKERS};
use crate::{MESSAGE_BYTES, chair, transcript};

const FLOORS: Collection<Floor> = Collection::new("floors");

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Floor {
    speakers: Vec<Speaker>,
    /// The one who is speaking, or is next.
    place: usize,
    run_id: Option<String>,
    contacts: Vec<Contact>,
    read_only: bool,
    workspace: Option<String>,
}

pub(crate) fn open_round(request: Address) -> Result<Details> {
    let mut meeting = meeting::find(&request.meeting)?;
    meeting.check_idle()?;
    let message = input::text("message", &request.message, MESSAGE_BYTES)?;
    let speakers = request.speakers.map_or_else(|| Ok(own_speakers(&meeting)), check_speakers)?;
    if speakers.is_empty() {
        return Err(Error::conflict("There is nobody to answer. Add participants first."));
    }
    (meeting.rounds, meeting.error) = (meeting.rounds + 1, None);
    meeting.enter(Status::Speaking)?;
    ledger::summarize(&format!("Began round {} of a meeting", meeting.rounds));
    transcript::append(&meeting.id, transcript::hosts_turn(&meeting, Some(message)))?;

    let bounds = if request.workspace.is_some() { Bounds::default() } else { meeting.bounds() };
    let floor = Floor {
        speakers,
        contacts: request.contacts.unwrap_or_default(),
        read_only: request.read_only.unwrap_or(false),
        workspace: request.workspace.or(bounds.workspace.clone()),
        ..Floor::default()
    };
    FLOORS.put(&meeting.id, &floor)?;
    deputy::call_own(&bounds, "meeting.step.begin", &json!({ "meeting": meeting.id }).to_string())?;
    meeting::find(&meeting.id)
}

pub(crate) fn open_for_minutes(mut meeting: Details) -> Result<Details> {
    meeting.check_idle()?;
    if meeting.rounds == 0 {
        return Err(Error::conflict("Nothing has been said yet, so there are no minutes to write."));
    }
    meeting.error = None;
    meeting.enter(Status::WritingMinutes)?;
    listen(&meeting, Floor::default(), "The chair", run::start(&chair::minutes_request(&meeting)?)?.run_id)?;
    Ok(meeting)
}

/// Calls on the next speaker. One who cannot start is passed over, with the reason in the transcript.
pub(crate) fn pass(meeting: Details) -> Result<()> {
    let mut floor = FLOORS.get(&meeting.id)?.unwrap_or_default();
    while let Some(speaker) = floor.speakers.get(floor.place).cloned() {
        match run::start(&request(&meeting, &floor, &speaker)?) {
            Ok(started) => return listen(&meeting, floor, &speaker.name, started.run_id),
            Err(error) => record(&meeting, speaker, None, Err(error))?,
        }
        floor.place += 1;
    }
    close(meeting).map(drop)
}

pub(crate) fn hear(mut meeting: Details) -> Result<()> {
    let Some(mut floor) = FLOORS.get(&meeting.id)? else { return Ok(()) };
    let Some(run_id) = floor.run_id.take() else { return Ok(()) };
    let report = run::get(&run_id)?;
    let answer = match (report.status, report.error) {
        (run::Status::Done, _) => Ok(report.reply.unwrap_or_default()),
        (run::Status::Failed, Some(run::Fault { code, message })) => Err(Error { code, message }),
        (run::Status::Failed | run::Status::Stopped, _) => Err(Error::new("stopped", "Its run was stopped.")),
        // This job was repeated, after it had called on the next speaker.
        _ => return await_run(&meeting.id, &run_id),
    };
    match (floor.speakers.get(floor.place).cloned(), answer) {
        (Some(speaker), answer) => {
            record(&meeting, speaker, Some(run_id), answer)?;
            floor.place += 1;
            FLOORS.put(&meeting.id, &floor)?;
            return pass(meeting);
        }
        (None, Ok(minutes)) => {
            EVENTS.append(&meeting.id, "minutes", json!({ "text": minutes }))?;
            meeting.minutes = Some(minutes);
        }
        (None, Err(error)) => meeting.error = Some(fault(error)),
    }
    close(meeting).map(drop)
}

pub(crate) fn cut_short(mut meeting: Details, why: Error) -> Result<Details> {
    let Some(floor) = FLOORS.get(&meeting.id)? else { return Ok(meeting) };
    jobs::cancel(&meeting.id)?;
    // Refused when the host has lost its rights, and then the run ends for the same reason.
    floor.run_id.map(|run_id| agent::stop(&run_id));
    meeting.error = Some(fault(why));
    close(meeting)
}

/// A run that nobody is asked about, and that everyone in the project may read.
pub(crate) fn plain_run(agent: &str, message: String) -> StartRequest {
    let (conversation, instructions, tools, workspace, read_only, contacts, history) = Default::default();
    let (agent, unattended, shared) = (agent.to_owned(), Some(true), Some(true));
    StartRequest {
        agent,
        message,
        conversation,
        instructions,
        tools,
        workspace,
        read_only,
        contacts,
        unattended,
        history,
        shared,
    }
}

fn request(meeting: &Details, floor: &Floor, speaker: &Speaker) -> Result<StartRequest> {
    let names = floor.speakers.iter().map(|speaker| &*speaker.name).collect::<Vec<_>>().join(", ");
    let instructions = format!(
        "{}\n\nYou are {} in the meeting \"{}\". After the host, these speak in order: {names}. Each message gives \
         what was said since your last turn. Answer in your own voice only, and add to what was said.",
        speaker.instructions.as_deref().unwrap_or_default(),
        speaker.name,
        meeting.title
    );
    let others = floor.contacts.iter().filter(|contact| contact.name != speaker.name).cloned();
    let contacts: Vec<_> = others
        .map(|Contact { name, description, agent, conversation, instructions }| run::Contact {
            name,
            description,
            agent,
            conversation,
            instructions,
        })
        .collect();
    Ok(StartRequest {
        conversation: Some(format!("meeting.{}.{}", meeting.id, speaker.seat)),
        instructions: Some(instructions.trim_start().to_owned()),
        workspace: floor.workspace.clone(),
        read_only: Some(floor.read_only),
        contacts: Some(contacts).filter(|contacts| !contacts.is_empty()),
        ..plain_run(&speaker.agent, transcript::shown_to(&meeting.id, Some(&speaker.seat))?)
    })
}

fn listen(meeting: &Details, floor: Floor, speaker: &str, run_id: String) -> Result<()> {
    EVENTS.append(&meeting.id, "speaking", json!({ "speaker": speaker, "runId": run_id }))?;
    await_run(&meeting.id, &run_id)?;
    FLOORS.put(&meeting.id, &Floor { run_id: Some(run_id), ..floor })
}

fn await_run(meeting: &str, run_id: &str) -> Result<()> {
    jobs::schedule(&Job {
        signal: Some(format!("agent/run-{run_id}")),
        on_failure: Some("meeting.step.fail".into()),
        ..Job::new(meeting, "meeting.step.hear", &json!({ "meeting": meeting }))?
    })
}

fn record(meeting: &Details, speaker: Speaker, run_id: Option<String>, answer: Result<String>) -> Result<()> {
    let (text, error) = answer.map_or_else(|error| (None, Some(fault(error))), |text| (Some(text), None));
    let turn = transcript::hosts_turn(meeting, text);
    transcript::append(&meeting.id, Turn { speaker: speaker.name, seat: Some(speaker.seat), run_id, error, ..turn })
}

fn close(mut meeting: Details) -> Result<Details> {
    FLOORS.delete(&meeting.id)?;
    meeting.enter(Status::Idle)?;
    jobs::raise(&format!("idle-{}", meeting.id)).map(|()| meeting)
}

fn fault(Error { code, message }: Error) -> Fault {
    Fault { code, message }
}

fn own_speakers(meeting: &Details) -> Vec<Speaker> {
    let seated = meeting.participants.iter().cloned();
    seated
        .map(|it| Speaker { seat: it.agent_id.clone(), name: it.name, agent: it.agent_id, instructions: None })
        .collect()
}

fn check_speakers(mut speakers: Vec<Speaker>) -> Result<Vec<Speaker>> {
    input::within("The number of speakers", speakers.len() as u32, 0..=MAX_SPEAKERS)?;
    for Speaker { seat, name, agent, .. } in &mut speakers {
        (*name, *agent) = (input::name("A speaker's name", name)?, input::name("A speaker's agent", agent)?);
        if !(1..=64).contains(&seat.len()) || !seat.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(Error::invalid_argument(format!("{name}'s seat must be 1 to 64 letters, digits and dashes.")));
        }
    }
    Ok(speakers)
}
