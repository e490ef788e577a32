//! Resident agents, and the loop that drives them. `wit/agent` describes the operations.
//!
//! A run has one job. `drive` does what may wait, a call of the model or of a tool, and `commit` records
//! what came of it. A run that has to wait leaves its job to a signal, so that it holds no thread and
//! goes on as the caller who started it, whoever wakes it.

mod agent;
mod agent_operations;
mod commit;
mod compaction;
mod conversation;
mod deadlock;
mod drive;
mod event;
mod front_matter;
mod handoff;
mod history;
mod import;
mod limits;
mod owner;
mod prompt;
mod queue;
mod run;
mod run_operations;
mod skill;
mod start;
mod thoughts;
mod tool;
mod toolbox;
mod wait;
mod warnings;
mod workspace;

use bindings::exports::witmoot::agent as api;
use witmoot_sdk::{Error, Result, serde_json};

witmoot_sdk::plugin!(Plugin, wit = "../../wit/thought", wit = "../../wit/agent");
struct Plugin;

impl api::step::Guest for Plugin {
    fn drive(run_id: String) -> Result<()> {
        drive::drive(&run_id)
    }

    fn commit(step: String) -> Result<String> {
        Ok(serde_json::to_string(&commit::commit(serde_json::from_str(&step)?)?)?)
    }

    fn fail(key: String, _arguments: String, code: String, message: String) -> Result<()> {
        match run::Run::of_job(&key)? {
            Some(mut run) => queue::end(&mut run, queue::End::Failed(Error { code, message })),
            None => Ok(()),
        }
    }

    fn watch(run_id: String, waiting: bool) -> Result<()> {
        wait::watch(run_id, waiting)
    }

    fn adopt(id: String, entry: String) -> Result<Option<Vec<String>>> {
        import::adopt(id, &entry)
    }
}
