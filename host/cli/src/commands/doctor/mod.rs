//! `doctor`. It mends nothing, makes no store, and starts no upstream server.

mod folders;
mod guests;
mod report;
mod services;
mod settings;
mod stores;

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use witmoot_runtime::Role;

use self::report::{Finding, Report};
use crate::site::{RunArgs, Site};

#[derive(Args)]
pub(crate) struct DoctorArgs {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(site: &Site, args: DoctorArgs) -> Result<ExitCode> {
    let mut report = Report::new(args.json);
    report.add("home", folders::home(site))?;
    report.add("cache", folders::cache())?;
    let unusable = settings::problems(site);
    if unusable.is_empty() {
        report.add("settings", settings::summary(site))?;
    }
    unusable.into_iter().try_for_each(|problem| report.add("settings", problem))?;
    stores::all(site).into_iter().try_for_each(|finding| report.add("store", finding))?;

    match site.start(&RunArgs::default()).and_then(|host| Ok((host, site.caller(Role::Operator)?))) {
        Ok((host, operator)) => {
            let (host, operator) = (&host.0, &operator);
            report.add("engine", guests::engine(host, operator))?;
            report.add_all("plugins", guests::plugins(host, operator))?;
            services::check(site, host, operator, &mut report)?;
        }
        Err(error) => report.add("engine", guests::unstarted(&error))?,
    }
    report.add("commands", guests::confinement())?;
    report.add("git", guests::git())?;
    report.finish()
}

/// When the settings do not even say where things are.
pub(crate) fn report_no_site(error: &anyhow::Error, args: &DoctorArgs) -> Result<ExitCode> {
    let mut report = Report::new(args.json);
    report.add("settings", Finding::failed(error, "correct that, and run `witmoot doctor` again"))?;
    report.finish()
}
