//! Calls the board's operations for whoever runs a command.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use witmoot_runtime::{Caller, Role};

use crate::commands::run::block_on;
use crate::site::{RunArgs, Running, Site, variable};

#[derive(Args, Clone, Default)]
pub(crate) struct BoardFlags {
    /// The folder of the board's store [default: OCTOBOARD_DIR, else this project's]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) board: Option<PathBuf>,
    /// The agent's provider, such as anthropic [default: OCTOBOARD_PROVIDER]
    #[arg(long, global = true)]
    pub(crate) provider: Option<String>,
    /// The agent's model [default: OCTOBOARD_MODEL]
    #[arg(long, global = true)]
    pub(crate) model: Option<String>,
    /// The agent's program, such as claude-code [default: OCTOBOARD_CLI]
    #[arg(long, global = true)]
    pub(crate) cli: Option<String>,
    /// The session to write in [default: OCTOBOARD_SESSION, else the agent's current one]
    #[arg(long, global = true, value_name = "ID")]
    pub(crate) session: Option<String>,
}

pub(crate) struct Board {
    host: Running,
    caller: Caller,
    /// `agent` and `via`, as the operations that act take them.
    actor: Value,
}

impl Board {
    pub(crate) fn open(site: &Site, flags: &BoardFlags) -> Result<Self> {
        let either =
            |flag: &Option<String>, name: &str| flag.clone().or_else(|| variable(&format!("OCTOBOARD_{name}")));
        let via = json!({
            "session": either(&flags.session, "SESSION"),
            "provider": either(&flags.provider, "PROVIDER"),
            "model": either(&flags.model, "MODEL"),
            "cli": either(&flags.cli, "CLI"),
        });
        let (args, agent) = (RunArgs::default(), either(&site.identity, "AGENT"));
        let actor = json!({ "agent": agent, "via": via });
        Ok(Self { host: site.start(&args)?, caller: site.runner(&args, Role::Operator)?, actor })
    }

    /// `operation` leaves out `board.`. The error is a [`witmoot_runtime::Failure`] if the operation failed.
    pub(crate) fn call(&self, operation: &str, arguments: Value) -> Result<Value> {
        let called = self.host.0.call(self.caller.clone(), format!("board.{operation}"), arguments.to_string());
        Ok(serde_json::from_str(&block_on(called)?.outcome?)?)
    }

    /// Calls an operation as the agent.
    pub(crate) fn act(&self, operation: &str, mut arguments: Value) -> Result<Value> {
        for key in ["agent", "via"] {
            arguments[key] = self.actor[key].clone();
        }
        self.call(operation, arguments)
    }
}
