//! `init` and `project`.

use anyhow::{Error, Result, ensure};
use clap::Subcommand;
use serde_json::json;
use witmoot_runtime::Project;
use witmoot_store::Location;

use crate::site::Site;
use crate::{project, terminal};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the projects that have a store
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Delete a project's store and checkpoint, for good
    Remove {
        name: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

pub(crate) fn init(site: &Site) -> Result<()> {
    let project = site.chosen_project()?.map_or_else(|| project::for_working_dir(&site.home), Ok)?;
    let state = if site.home.has_store(&project)? { "already has its store" } else { "now has a store" };
    site.home.open_store(&project)?;
    let folder = project.root.as_ref().map(|root| format!(" ({})", root.display())).unwrap_or_default();
    Ok(terminal::say(&format!(
        "The project {}{folder} {state}, in {}",
        project.name,
        site.home.store_address(&project)
    ))?)
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    match command {
        Command::List { json } => list(site, json),
        Command::Remove { name, yes } => {
            let project = site.home.project(&name).map_err(Error::msg)?;
            let location = site.home.location(&project);
            let exists = if let Location::Folder(dir) = &location { dir.is_dir() } else { location.has_store()? };
            ensure!(exists, "there is no project {name:?}; see `witmoot project list`");
            terminal::confirm(&format!("Delete the project {name}, with its whole ledger?"), yes)?;
            location.remove_store(&site.home.witness_of(&project))?;
            let attic = site.home.attic(&project);
            attic.is_dir().then(|| std::fs::remove_dir_all(attic)).transpose()?;
            Ok(terminal::say(&format!("Removed the project {name}"))?)
        }
    }
}

fn list(site: &Site, as_json: bool) -> Result<()> {
    let (projects, current) = (site.home.projects()?, site.project()?);
    // One damaged store should not hide the others.
    let entries = |project: &Project| site.home.open_store(project).and_then(|store| Ok(store.head()?.seq));
    if as_json {
        let describe = |project: &Project| {
            let (name, is_current) = (&project.name, project.dir == current.dir);
            let (folder, store) =
                (project.root.as_ref().map(|root| root.to_string_lossy()), site.home.store_address(project));
            json!({"name": name, "current": is_current, "entries": entries(project).ok(), "folder": folder, "store": store})
        };
        return Ok(terminal::say_json(&json!(projects.iter().map(describe).collect::<Vec<_>>()).to_string())?);
    } else if projects.is_empty() {
        return Ok(terminal::say("No project has a store yet. The first write, or `witmoot init`, makes one.")?);
    }
    let row = |project: &Project| {
        vec![
            format!("{} {}", if project.dir == current.dir { '*' } else { ' ' }, project.name),
            entries(project).map_or("unreadable".into(), |entries| entries.to_string()),
            project.root.as_ref().map(|root| root.display().to_string()).unwrap_or_default(),
        ]
    };
    let heading = ["  PROJECT", "ENTRIES", "FOLDER"].map(String::from).to_vec();
    Ok(terminal::say_table(&[heading].into_iter().chain(projects.iter().map(row)).collect::<Vec<_>>())?)
}
