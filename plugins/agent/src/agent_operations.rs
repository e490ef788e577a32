//! The operations of the `agent` interface.

use crate::agent::{AGENTS, Agent};
use crate::api::agent::{Change, ChatRequest, Guest, NewAgent, PageRequest, Profile, ProfilePage, WaitRequest};
use crate::api::run::{Report, StartRequest, Started};
use crate::event::{self, Event};
use crate::owner::refuse_in_background;
use crate::run::Run;
use crate::{Plugin, handoff, import, queue, start, wait, warnings};
use witmoot_sdk::feed::{EventPage, EventsRequest};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Result, ledger, paging};

impl Guest for Plugin {
    fn create(request: NewAgent) -> Result<Profile> {
        refuse_in_background("create an agent")?;
        let mut agent = Agent::new(request);
        agent.save()?;
        warnings::give(&agent.profile)?;
        ledger::summarize(&format!("Created the agent {}", agent.profile.name));
        Ok(agent.profile)
    }

    fn get(agent: String) -> Result<Profile> {
        Ok(Agent::load(&agent)?.profile)
    }

    fn update(request: Change) -> Result<Profile> {
        refuse_in_background("change an agent")?;
        let mut agent = Agent::load_own(&request.agent)?;
        agent.apply(request);
        agent.save()?;
        warnings::give(&agent.profile)?;
        ledger::summarize(&format!("Changed the agent {}", agent.profile.id));
        Ok(agent.profile)
    }

    fn list(request: PageRequest) -> Result<ProfilePage> {
        let present = |agent: Agent| Ok(Some(agent.profile));
        let (agents, next) = paging::page(|| AGENTS.by("name"), request.limit, request.after, present)?;
        Ok(ProfilePage { agents, next })
    }

    fn delete(agent: String) -> Result<Profile> {
        refuse_in_background("delete an agent")?;
        let profile = Agent::load_own(&agent)?.profile;
        // From the back, so that none begins only to be stopped.
        queue::line_of_agent(&profile.id)?.iter().rev().try_for_each(|run| queue::stop(&run.id))?;
        AGENTS.delete(&profile.id)?;
        ledger::summarize(&format!("Deleted the agent {}", profile.id));
        Ok(profile)
    }

    fn chat(ChatRequest { agent, message, conversation }: ChatRequest) -> Result<Started> {
        start::requested(StartRequest {
            agent,
            message,
            conversation,
            instructions: None,
            tools: None,
            workspace: None,
            read_only: None,
            contacts: None,
            unattended: None,
            history: None,
            shared: None,
        })
    }

    fn wait(request: WaitRequest) -> Result<Report> {
        wait::wait(&request.run_id, request.timeout_ms)
    }

    fn answer(run_id: String, answer: String) -> Result<Report> {
        refuse_in_background("answer a question that is meant for a person")?;
        handoff::answer(&Run::load_own(&run_id)?, answer)?;
        Run::load(&run_id)?.report()
    }

    fn stop(run_id: String) -> Result<Report> {
        queue::stop(&Run::load_own(&run_id)?.id)?;
        Run::load(&run_id)?.report()
    }

    fn events(request: EventsRequest) -> Result<EventPage> {
        let (run, after) = (Run::load_visible(&request.id)?, request.after.unwrap_or(0));
        let (events, next) = paging::plain(|| event::after(&run.id, after), request.limit, None)?;
        let events = events.into_iter().map(Event::present).collect::<Result<_>>()?;
        Ok(EventPage { events, done: run.has_ended() && next.is_none() })
    }

    fn in_workspace(agent: String, operation: String, arguments: Option<String>) -> Result<String> {
        crate::workspace::call_in(&agent, &operation, arguments.as_deref().unwrap_or("{}"))
    }

    fn import(pieces: Vec<Piece>) -> Result<Tally> {
        Tally::of(&pieces, import::take)
    }
}
