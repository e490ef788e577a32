//! Where a command works and for whom: the home, the project, the caller, and a host made of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Error, Result, ensure};
use clap::Args;
use witmoot_runtime::sandbox::{Level, Sandbox};
use witmoot_runtime::{Caller, Component, Home, Host, Limits, Persona, Project, Role, Setup, Storage};

use crate::config::Config;
use crate::project;

include!(concat!(env!("OUT_DIR"), "/components.rs"));

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct SiteArgs {
    /// The project to work in [default: WITMOOT_PROJECT, else this git repository, else the nearest folder where `witmoot init` was run, else _default]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) project: Option<String>,
    /// The name to put on the ledger [default: WITMOOT_AGENT, else the MCP client's name or $USER, else cli]
    #[arg(long = "as", global = true, value_name = "NAME")]
    identity: Option<String>,
    /// Where the stores are: a postgres:// URL, memory (gone at exit) or home [default: WITMOOT_STORE, else `url` in [store], else home]
    #[arg(long, global = true, value_name = "URL")]
    store: Option<String>,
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
    /// What plugins with the `files` permission see: strict (/workspace), relaxed (and /project) or unrestricted (and /host) [default: relaxed]
    #[arg(long, value_name = "LEVEL")]
    pub(crate) sandbox: Option<Level>,
    /// The folder that plugins see as /workspace [default: one for each project and identity, in the home]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// The folder that plugins see as /project [default: this git work tree]
    #[arg(long, value_name = "DIR")]
    project_root: Option<PathBuf>,
}

#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) home: Home,
    pub(crate) config: Config,
    /// Why there is no telling where the stores are. None may then be opened.
    pub(crate) storage_fault: Option<String>,
    pub(crate) named_project: Option<String>,
    pub(crate) identity: Option<String>,
    /// The folder that `--board` or `OCTOBOARD_DIR` names.
    pub(crate) board_dir: Option<PathBuf>,
}

/// Closes the stores when it goes, which brings their checkpoints up to date.
pub(crate) struct Running(pub(crate) Host);

impl RunArgs {
    pub(crate) fn lasting(timeout: Option<String>) -> Self {
        Self { timeout, ..Self::default() }
    }

    pub(crate) fn unrestricted() -> Self {
        Self { sandbox: Some(Level::Unrestricted), ..Self::default() }
    }
}

impl Site {
    pub(crate) fn new(args: SiteArgs) -> Result<Self> {
        let home = path_variable("WITMOOT_HOME").or_else(|| Some(dirs::home_dir()?.join(".witmoot")));
        let home = home.context("you have no home folder; set WITMOOT_HOME to where Witmoot should keep its data")?;
        let home = Home::new(std::path::absolute(home)?);
        let (home, storage_fault) = match crate::storage::chosen(args.store, &Config::of(&home)) {
            Ok(storage) => (home.with_storage(storage), None),
            Err(fault) => (home, Some(format!("{fault:#}"))),
        };
        Ok(Self {
            storage_fault,
            config: Config::of(&home),
            home,
            named_project: args
                .project
                .or_else(|| variable("WITMOOT_PROJECT"))
                .or_else(|| variable("THOUGHTBOX_PROJECT")),
            identity: args.identity.or_else(|| variable("WITMOOT_AGENT")),
            board_dir: None,
        })
    }

    pub(crate) fn check_storage(&self) -> Result<()> {
        self.storage_fault.clone().map_or(Ok(()), |fault| Err(Error::msg(fault)))
    }

    /// The same site, with Blackboard's ways to name the store and the agent. `dir` is the value of `--board`.
    pub(crate) fn for_board(&self, dir: Option<&Path>) -> Self {
        Self {
            identity: self.identity.clone().or_else(|| variable("OCTOBOARD_AGENT")),
            board_dir: dir.map(expand_home).or(self.board_dir.clone()).or_else(|| path_variable("OCTOBOARD_DIR")),
            ..self.clone()
        }
    }

    /// The board's folder, if the store is in it.
    pub(crate) fn board_store(&self) -> Option<&Path> {
        self.board_dir.as_deref().filter(|dir| project::repository_of_octoboard(dir).is_none())
    }

    fn named_store(&self) -> Option<PathBuf> {
        self.board_store().map(Path::to_owned).or_else(|| path_variable("WITMOOT_DIR"))
    }

    pub(crate) fn project(&self) -> Result<Project> {
        match self.chosen_project()? {
            Some(project) => Ok(project),
            None => project::discover(&self.home),
        }
    }

    /// The project that a flag or a variable names, if one does.
    pub(crate) fn chosen_project(&self) -> Result<Option<Project>> {
        let Some(dir) = self.named_store() else {
            if let Some(name) = &self.named_project {
                return self.home.project(name).map(Some).map_err(Error::msg);
            }
            let repository = self.board_dir.as_deref().and_then(project::repository_of_octoboard);
            return repository.map(|root| project::rooted_at(&self.home, &root)).transpose();
        };
        let dir = std::path::absolute(dir)?;
        if let Some(name) = &self.named_project {
            let namer = if self.board_store().is_some() { "--board or OCTOBOARD_DIR" } else { "WITMOOT_DIR" };
            tracing::warn!("using the store in {}, which {namer} names, and not the project {name}", dir.display());
        }
        if !matches!(self.home.storage(), Storage::Folders) {
            tracing::warn!("using the store in {}, which was named outright, whatever --store says", dir.display());
        }
        Ok(Some(Project { name: project::name_for(&dir), dir, root: None }))
    }

    pub(crate) fn caller(&self, role: Role) -> Result<Caller> {
        let identity = self.identity.clone().or_else(|| variable("USER")).or_else(|| variable("USERNAME"));
        Caller::claimed(identity.as_deref().unwrap_or("cli"), None, role).map_err(Error::msg)
    }

    /// The caller of a command that runs guests.
    pub(crate) fn runner(&self, args: &RunArgs, default_role: Role) -> Result<Caller> {
        Ok(self.caller(args.role.unwrap_or(default_role))?.within(self.sandbox(args)?))
    }

    pub(crate) fn sandbox(&self, args: &RunArgs) -> Result<Arc<Sandbox>> {
        let workspace = args.workspace.as_deref().map(|dir| {
            let dir = expand_home(dir);
            if !dir.exists() {
                fs::create_dir_all(&dir).with_context(|| format!("--workspace: cannot create {}", dir.display()))?;
            }
            real_folder("--workspace", &dir)
        });
        let project_root = args.project_root.as_deref().map(|dir| real_folder("--project-root", &expand_home(dir)));
        let private = [("store", self.named_store()), ("cache", cache_dir())];
        let private =
            private.into_iter().filter_map(|(what, dir)| Some(std::path::absolute(dir?).map(|dir| (what, dir))));
        Ok(Arc::new(Sandbox {
            level: args.sandbox.unwrap_or(Level::Relaxed),
            workspace: workspace.transpose()?,
            project_root: project_root.transpose()?.or_else(project::current_work_tree),
            private: private.collect::<Result<_, _>>()?,
        }))
    }

    pub(crate) fn start(&self, args: &RunArgs) -> Result<Running> {
        self.host(self.project()?, args, |_| (), false)
    }

    /// For a command that makes only a few calls, to one plugin.
    pub(crate) fn start_for(
        &self,
        plugin: &str,
        project: Project,
        args: &RunArgs,
        adjust: fn(&mut Limits),
    ) -> Result<Running> {
        self.host(project, args, adjust, true).inspect(|host| host.0.read_ahead(plugin))
    }

    fn host(&self, project: Project, args: &RunArgs, adjust: fn(&mut Limits), is_brief: bool) -> Result<Running> {
        self.check_storage()?;
        let mut limits = self.config.limits()?;
        if let Some(timeout) = &args.timeout {
            limits.set("time", timeout).map_err(Error::msg).context("--timeout")?;
        }
        adjust(&mut limits);
        let (home, cache_dir) = (self.home.clone(), cache_dir());
        let persona = preset_persona();
        Host::new(Setup {
            home,
            project,
            cache_dir,
            limits,
            embed: self.config.section("embed")?,
            script_engine: SCRIPT_ENGINE,
            built_in: BUILT_IN,
            persona,
            sandbox: self.sandbox(args)?,
            jobs: self.config.section("jobs")?,
            models: self.config.section("models")?,
            replay: self.config.section("replay")?,
            is_brief,
        })
        .map(Running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.shut_down();
    }
}

pub(crate) fn cache_dir() -> Option<PathBuf> {
    path_variable("WITMOOT_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("witmoot")))
}

fn preset_persona() -> Option<Persona> {
    let (id, name) = (variable("THOUGHTBOX_AGENT_ID"), variable("THOUGHTBOX_AGENT_NAME"));
    if id.is_some() && name.is_none() {
        tracing::warn!("THOUGHTBOX_AGENT_ID has no effect until THOUGHTBOX_AGENT_NAME is set too");
    }
    Some(Persona { id, name: name? })
}

fn real_folder(flag: &str, dir: &Path) -> Result<PathBuf> {
    let real = dir.canonicalize().with_context(|| format!("{flag}: cannot use the folder {}", dir.display()))?;
    ensure!(real.is_dir(), "{flag}: {} is a file; give a folder", dir.display());
    Ok(real)
}

/// Clients' configuration files often leave a variable empty to mean that it is not set.
pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    Some(expand_home(env::var_os(name).filter(|value| !value.is_empty())?.as_ref()))
}

/// Clients' configuration files are read by no shell, so a leading `~` is expanded here.
pub(crate) fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or_else(|| path.to_owned())
}
