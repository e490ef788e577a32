//! Where agents work together. `wit/hub` describes the operations.

mod agent;
mod agent_operations;
mod analysis;
mod channel;
mod consensus;
mod decision_record;
mod dependency;
mod event;
mod import;
mod input;
mod limits;
mod markdown;
mod member;
mod paging;
mod problem;
mod problem_operations;
mod profile;
mod proposal;
mod proposal_operations;
mod reasoning;
mod seat;
mod thoughts;
mod wait;
mod wording;
mod workspace;
mod workspace_operations;

use bindings::exports::witmoot::hub as api;
use witmoot_sdk::Result;
use witmoot_sdk::importing::{Piece, Tally};

witmoot_sdk::plugin!(Plugin, wit = "../../wit/thought", wit = "../../wit/hub");
struct Plugin;

impl api::hub::Guest for Plugin {
    fn wait(request: api::hub::WaitRequest) -> Result<api::hub::Happenings> {
        wait::wait(request)
    }

    fn decision_record(problem_id: String) -> Result<api::hub::Document> {
        Ok(api::hub::Document { content: decision_record::render(&problem_id)?, problem_id })
    }

    fn import(pieces: Vec<Piece>) -> Result<Tally> {
        Tally::of(&pieces, import::take)
    }
}
