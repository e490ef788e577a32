//! Verifies every store against its checkpoint.

use anyhow::Result;
use witmoot_runtime::Project;
use witmoot_runtime::sandbox::quote;
use witmoot_store::Store;

use super::report::Finding;
use crate::site::Site;
use crate::terminal::count;

const UNREACHABLE: &str = "check the database's address and password, or the folder's permissions and free space";

pub(super) fn all(site: &Site) -> Vec<Finding> {
    let projects = match projects(site) {
        Ok(projects) => projects,
        Err(error) => return vec![Finding::failed(error, UNREACHABLE)],
    };
    let verify =
        |project: &Project| verify(site, project).unwrap_or_else(|error| Some(Finding::failed(error, UNREACHABLE)));
    let findings: Vec<_> = projects.iter().filter_map(verify).collect();
    if findings.is_empty() { vec![Finding::ok("there is none yet; the first write makes one")] } else { findings }
}

/// This one first, which may lie outside the home.
fn projects(site: &Site) -> Result<Vec<Project>> {
    let (own, mut others) = (site.project()?, site.home.projects()?);
    others.retain(|other| other.dir != own.dir);
    Ok([own, site.home.system()].into_iter().chain(others).collect())
}

/// None for a store that has never been made.
fn verify(site: &Site, project: &Project) -> Result<Option<Finding>> {
    let (name, store) = (&project.name, site.home.existing_store(project)?);
    let report = match &store {
        Some(store) => store.verify()?,
        // There is no checkpoint to miss it by, and looking for one would make the home.
        None if !site.home.path().exists() => return Ok(None),
        None => Store::verify_absent(&site.home.location(project), &site.home.witness_of(project))?,
    };
    let Some(problem) = report.problems.first() else {
        let (entries, place) = (count(report.entries, "entry", "entries"), site.home.store_address(project));
        return Ok(store.map(|_| Finding::ok(format!("{name} verifies, with {entries}, in {place}"))));
    };
    let which = if *name == site.home.system().name { "--system".into() } else { format!("--project {}", quote(name)) };
    let fix =
        format!("`witmoot verify {which}` tells more, and `witmoot restore FILE {which}` puts a backup in its place");
    Ok(Some(Finding::failed(format!("{name} does not verify: {problem}"), fix)))
}
