//! What the operator has set up beside the host. Whatever is not in use has no finding.

use std::net::TcpStream;
use std::time::Duration;

use anyhow::Result;
use witmoot_runtime::{Caller, Host};

use super::report::{Finding, Report};
use crate::site::Site;

const CONNECT_TIME: Duration = Duration::from_secs(2);

pub(super) fn check(site: &Site, _host: &Host, _operator: &Caller, report: &mut Report) -> Result<()> {
    report.add_all("traces", Ok(Vec::from_iter(collector(site))))
}

fn collector(site: &Site) -> Option<Finding> {
    let url = match witmoot_telemetry::collector(&site.config.section("telemetry").ok()?) {
        Ok(url) => url?,
        Err(error) => return Some(Finding::warning(error, "correct that variable; until then no traces are sent")),
    };
    let (origin, addresses) = (url.origin().ascii_serialization(), url.socket_addrs(|| None).unwrap_or_default());
    Some(match addresses.iter().any(|address| TcpStream::connect_timeout(address, CONNECT_TIME).is_ok()) {
        true => Finding::ok(format!("{origin} takes connections")),
        false => Finding::warning(format!("{origin} cannot be reached"), "start the collector, or correct its address"),
    })
}
