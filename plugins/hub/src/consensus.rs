//! The `consensus` interface.

use crate::api::consensus::{Endorsement, Guest, Marker, MarkerFilter, MarkerPage, NewMarker, SessionChoice};
use crate::api::hub::EventType;
use crate::event::News;
use crate::seat::Seat;
use crate::workspace::{self, Workspace};
use crate::{Plugin, input, limits, paging, problem, thoughts};
use witmoot_sdk::{Collection, Query, Result, ledger, time};

pub(crate) const MARKERS: Collection<Marker> = Collection::new("markers");
const KIND: &str = "consensus";
const IN_AGREEMENT: &str = "personas in agreement";

impl Guest for Plugin {
    fn create(request: NewMarker) -> Result<Marker> {
        let decision = input::required_prose("decision", request.decision)?;
        let rationale = input::prose("rationale", request.rationale)?.unwrap_or_default();
        let branch = request.branch_id.map(|name| input::branch("branchId", &name)).transpose()?;
        let others = request.agents_in_agreement.unwrap_or_default();
        input::at_most(IN_AGREEMENT, others.len(), limits::VOICES)?;
        let (_, workspace_id) = problem::place(request.problem_id.as_deref(), request.workspace_id)?;
        let seat = Seat::take(workspace_id.as_deref(), request.agent_id.as_deref())?;
        seat.require_planner("mark consensus")?;
        let first = request.look_first_in.unwrap_or(SessionChoice::Caller);
        let thought = thoughts::named(&request.thought_ref, branch.as_deref(), &seat.workspace, first)?;

        let mut marker = Marker {
            id: witmoot_sdk::new_id(),
            workspace_id: seat.workspace.id.clone(),
            problem_id: request.problem_id,
            decision,
            rationale,
            thought_id: Some(thought.id),
            thought_number: Some(thought.number),
            branch_id: thought.branch_id,
            agreed_by: vec![seat.agent.id.clone()],
            entry: ledger::entry_number()?,
            created_at: time::now(),
        };
        for id in &others {
            let other = Seat::take(Some(&marker.workspace_id), Some(id))?;
            agree(&mut marker, &other)?;
        }
        MARKERS.put(&marker.id, &marker)?;
        news(&seat, EventType::ConsensusMarked, &marker).text(Some(&marker.decision)).announce()?;
        Ok(marker)
    }

    fn endorse(request: Endorsement) -> Result<Marker> {
        let mut marker = input::find(&MARKERS, KIND, &request.consensus_id)?;
        workspace::check_holds(request.workspace_id.as_deref(), KIND, &marker.id, &marker.workspace_id)?;
        let seat = Seat::take(Some(&marker.workspace_id), request.agent_id.as_deref())?;
        if agree(&mut marker, &seat)? {
            MARKERS.put(&marker.id, &marker)?;
            news(&seat, EventType::ConsensusEndorsed, &marker).announce()?;
        }
        Ok(marker)
    }

    fn get(consensus_id: String) -> Result<Marker> {
        input::find(&MARKERS, KIND, &consensus_id)
    }

    fn list(filter: MarkerFilter) -> Result<MarkerPage> {
        let (problem, workspace_id) = problem::place(filter.problem_id.as_deref(), filter.workspace_id)?;
        let workspace = Workspace::named_or_default(workspace_id.as_deref())?;
        let query = || problem.as_ref().map_or_else(|| MARKERS.by("age").equals(&workspace.id), |it| about(&it.id));
        let (markers, next) = paging::page(query, filter.limit, filter.after, |marker| Ok(Some(marker)))?;
        Ok(MarkerPage { markers, next })
    }
}

pub(crate) fn about(problem_id: &str) -> Query<Marker> {
    MARKERS.by("problem").equals(problem_id)
}

/// Returns whether the persona is new to it.
fn agree(marker: &mut Marker, seat: &Seat) -> Result<bool> {
    if marker.agreed_by.contains(&seat.agent.id) {
        return Ok(false);
    }
    marker.agreed_by.push(seat.agent.id.clone());
    input::at_most(IN_AGREEMENT, marker.agreed_by.len(), limits::VOICES).map(|()| true)
}

fn news(seat: &Seat, kind: EventType, marker: &Marker) -> News {
    seat.news(kind).problem(marker.problem_id.as_ref()).subject(&marker.id)
}
