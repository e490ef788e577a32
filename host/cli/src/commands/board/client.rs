//! Calls the board's operations for whoever runs a command.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use witmoot_runtime::{Caller, Failure, Limits, Project, Role};
use witmoot_store::Location;

use super::{ignore, sharing};
use crate::commands::run::block_on;
use crate::site::{RunArgs, Running, Site, variable};

/// The most that an operation lists in one call.
pub(super) const PAGE_SIZE: usize = 1_000;

/// The operations that errors recommend, with the command for each.
const COMMANDS: [(&str, &str); 8] = [
    ("file.claims", "file-claims"),
    ("handoff.list", "handoffs"),
    ("message.inbox", "inbox"),
    ("risk.list", "risks"),
    ("session.list", "session list"),
    ("session.start", "session start"),
    ("task.list", "tasks"),
    ("timeline", "timeline"),
];

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Board options")]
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
    project: Project,
    location: Location,
    /// The value of `--board`.
    named_dir: Option<PathBuf>,
    is_in_named_dir: bool,
    via: Value,
}

impl BoardFlags {
    /// What the agent runs as, in the shape that the operations take.
    pub(super) fn via(&self) -> Value {
        let either = |flag: &Option<String>, name: &str| flag.clone().or_else(|| variable(name));
        json!({
            "session": either(&self.session, "OCTOBOARD_SESSION"),
            "provider": either(&self.provider, "OCTOBOARD_PROVIDER"),
            "model": either(&self.model, "OCTOBOARD_MODEL"),
            "cli": either(&self.cli, "OCTOBOARD_CLI"),
            "kind": variable("OCTOBOARD_AGENT_KIND"),
            "version": variable("OCTOBOARD_VERSION"),
        })
    }
}

impl Board {
    /// Opens no store yet.
    pub(crate) fn open(site: &Site, flags: &BoardFlags) -> Result<Self> {
        Self::open_with(site, flags, |_| ())
    }

    /// `adjust` has the last word on the limits.
    pub(crate) fn open_with(site: &Site, flags: &BoardFlags, adjust: fn(&mut Limits)) -> Result<Self> {
        // Evidence may be any file that the user can read. And below this level, a work tree that holds the store
        // or the home is not mounted, which would shut out git.
        let (site, args) = (site.for_board(flags.board.as_deref()), RunArgs::unrestricted());
        let project = site.project()?;
        if project.root.is_some() && !site.home.has_store(&project)? {
            point_out_moved_projects(&site);
        }
        Ok(Self {
            caller: site.runner(&args, Role::Operator)?,
            host: site.start_for("board", project.clone(), &args, adjust)?,
            location: site.home.location(&project),
            project,
            is_in_named_dir: site.board_store().is_some(),
            named_dir: site.board_dir,
            via: flags.via(),
        })
    }

    /// `operation` leaves out `board.`. The error is a [`Failure`] if the operation failed.
    pub(crate) fn call(&self, operation: &str, arguments: Value) -> Result<Value> {
        let called = self.host.0.call(self.caller.clone(), format!("board.{operation}"), arguments.to_string());
        let called = block_on(called)?;
        if self.is_in_named_dir
            && self.exists()?
            && let Err(error) = ignore::keep_out_of_git(&self.project.dir)
        {
            tracing::warn!("{error:#}");
        }
        Ok(serde_json::from_str(&called.outcome.map_err(in_commands)?)?)
    }

    /// Calls an operation as the agent.
    pub(crate) fn act(&self, operation: &str, arguments: Value) -> Result<Value> {
        self.call(operation, self.as_agent(arguments))
    }

    pub(super) fn as_agent(&self, mut arguments: Value) -> Value {
        arguments["agent"] = self.caller.identity().into();
        arguments["via"] = self.via.clone();
        arguments
    }

    /// The list called `field`, from every page.
    pub(super) fn all(&self, operation: &str, mut arguments: Value, field: &str) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        arguments["limit"] = PAGE_SIZE.into();
        loop {
            let mut page = self.call(operation, arguments.clone())?;
            all.extend(page[field].as_array_mut().map(std::mem::take).unwrap_or_default());
            if page["next"].is_null() {
                return Ok(all);
            }
            arguments["after"] = page["next"].take();
        }
    }

    pub(super) fn exists(&self) -> Result<bool> {
        Ok(self.location.has_store()?)
    }

    /// A check must not succeed because it looked in the wrong place.
    pub(super) fn ensure_exists(&self) -> Result<()> {
        ensure!(
            self.exists()?,
            "there is no board in {}; name the right one with --board, or fill this one with `witmoot board import`",
            self.location
        );
        Ok(())
    }

    /// What to tell the user, if a board of Blackboard's is here and has not been imported.
    pub(super) fn unimported(&self) -> Option<String> {
        sharing::unimported(&self.project, self.named_dir.as_deref())
    }
}

fn in_commands(mut failure: Failure) -> Failure {
    for (operation, command) in COMMANDS {
        failure.message =
            failure.message.replace(&format!(" board.{operation}"), &format!(" `witmoot board {command}`"));
    }
    failure
}

/// A project is found by its folder's path, so a repository that has moved would start an empty board unnoticed.
fn point_out_moved_projects(site: &Site) {
    const MAX_NAMED: usize = 3;
    let projects = site.home.projects().unwrap_or_default();
    let moved =
        projects.iter().filter_map(|project| Some((&project.name, project.root.as_ref().filter(|it| !it.exists())?)));
    for (name, root) in moved.take(MAX_NAMED) {
        crate::terminal::note(&format!(
            "warning: this repository has no board yet. If it was at {}, its board is `--project {name}`.",
            root.display()
        ));
    }
}
