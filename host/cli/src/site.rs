//! Where a command works and for whom: the home, the project, the caller, and a host made of them.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Error, Result};
use clap::Args;
use witmoot_runtime::{Caller, Component, Home, Host, Project, Role, Setup};

use crate::{config, project};

include!(concat!(env!("OUT_DIR"), "/components.rs"));

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct SiteArgs {
    /// The project to work in [default: WITMOOT_PROJECT, else this git repository, else the nearest folder where `witmoot init` was run, else _default]
    #[arg(long, global = true, value_name = "NAME")]
    project: Option<String>,
    /// The name to put on the ledger [default: WITMOOT_AGENT, else the MCP client's name or your user name]
    #[arg(long = "as", global = true, value_name = "NAME")]
    identity: Option<String>,
}

/// What every command that runs guests takes.
#[derive(Args, Default)]
pub(crate) struct RunArgs {
    /// What the caller may do: reader, agent, reviewer or operator [default: agent, and operator for `call`]
    #[arg(long)]
    pub(crate) role: Option<Role>,
    /// The time limit of a run, such as 2s [default: 30s]
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
}

pub(crate) struct Site {
    pub(crate) home: Home,
    pub(crate) named_project: Option<String>,
    pub(crate) identity: Option<String>,
}

/// Closes the stores when it goes, which brings their checkpoints up to date.
pub(crate) struct Running(pub(crate) Host);

impl Site {
    pub(crate) fn new(args: SiteArgs) -> Result<Self> {
        let home = path_variable("WITMOOT_HOME").or_else(|| Some(dirs::home_dir()?.join(".witmoot")));
        let home = home.context("you have no home folder; set WITMOOT_HOME to where Witmoot should keep its data")?;
        Ok(Self {
            home: Home::new(std::path::absolute(home)?),
            named_project: args.project.or_else(|| variable("WITMOOT_PROJECT")),
            identity: args.identity.or_else(|| variable("WITMOOT_AGENT")),
        })
    }

    pub(crate) fn project(&self) -> Result<Project> {
        match self.chosen_project()? {
            Some(project) => Ok(project),
            None => project::discover(&self.home),
        }
    }

    /// The project that a flag or a variable names, if one does.
    pub(crate) fn chosen_project(&self) -> Result<Option<Project>> {
        let named =
            self.named_project.as_deref().map(|name| self.home.project(name)).transpose().map_err(Error::msg)?;
        let Some(dir) = path_variable("WITMOOT_DIR") else { return Ok(named) };
        let dir = std::path::absolute(dir)?;
        Ok(Some(Project { name: named.map_or_else(|| project::name_for(&dir), |named| named.name), dir, root: None }))
    }

    pub(crate) fn caller(&self, role: Role) -> Result<Caller> {
        let identity = self.identity.clone().or_else(|| variable("USER")).or_else(|| variable("USERNAME"));
        Caller::claimed(identity.as_deref().unwrap_or("cli"), None, role).map_err(Error::msg)
    }

    /// The caller of a command that runs guests.
    pub(crate) fn runner(&self, args: &RunArgs, default_role: Role) -> Result<Caller> {
        self.caller(args.role.unwrap_or(default_role))
    }

    pub(crate) fn start(&self, args: &RunArgs) -> Result<Running> {
        let mut limits = config::limits(&self.home)?;
        if let Some(timeout) = &args.timeout {
            limits.set("time", timeout).map_err(Error::msg).context("--timeout")?;
        }
        let cache_dir = path_variable("WITMOOT_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("witmoot")));
        let (home, project) = (self.home.clone(), self.project()?);
        Host::new(Setup { home, project, cache_dir, limits, script_engine: SCRIPT_ENGINE, built_in: BUILT_IN })
            .map(Running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.shut_down();
    }
}

/// Clients' configuration files often leave a variable empty to mean that it is not set.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Those files are read by no shell, so a leading `~` is expanded here.
fn path_variable(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    Some(path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or(path))
}
