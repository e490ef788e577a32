//! What the operator has set up beside the host.

use std::net::TcpStream;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use witmoot_runtime::sandbox::quote;
use witmoot_runtime::{Caller, Host, ModelSettings, Provider, Standing, UpstreamListing};

use super::report::{Finding, Report};
use super::settings::server_needs_a_token;
use crate::site::Site;
use crate::terminal::count;

const CONNECT_TIME: Duration = Duration::from_secs(2);
const EXPIRY_NOTICE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(super) fn check(site: &Site, host: &Host, operator: &Caller, report: &mut Report) -> Result<()> {
    report.add_all("tokens", tokens(site, host, operator))?;
    report.add_all("embedding", embedding(site).map(|finding| vec![finding]))?;
    report.add_all("providers", providers(site, host, operator))?;
    report.add_all("upstreams", upstreams(host, operator))?;
    report.add_all("traces", Ok(Vec::from_iter(collector(site))))
}

fn tokens(site: &Site, host: &Host, operator: &Caller) -> Result<Vec<Finding>> {
    const CREATE: &str = "run `witmoot token create NAME`";
    let tokens = host.plugins(operator).tokens()?;
    let live: Vec<_> = tokens.iter().filter(|token| token.standing() == Standing::Live).collect();
    let overall = match (tokens.len(), live.len()) {
        (0, _) if server_needs_a_token(site).unwrap_or_default() => {
            Finding::failed("there is none, and `serve` will not start with these settings until there is", CREATE)
        }
        (0, _) => Finding::ok("there is none"),
        (_, 0) => Finding::warning("all have expired or been revoked, and `serve` still asks for one", CREATE),
        (_, live) => Finding::ok(count(live as u64, "is live", "are live")),
    };
    let soon = (SystemTime::UNIX_EPOCH.elapsed()? + EXPIRY_NOTICE).as_millis() as u64;
    let ending = live.iter().filter(|token| token.expires_at.is_some_and(|end| end < soon)).map(|token| {
        let name = &token.terms.name;
        let fix = format!("to keep it, run `witmoot token create {} --replace` with the same terms", quote(name));
        Finding::warning(format!("{name} expires within a week"), fix)
    });
    Ok([overall].into_iter().chain(ending).collect())
}

fn embedding(site: &Site) -> Result<Finding> {
    const FIX: &str = "run `witmoot model pull all-MiniLM-L6-v2`, or choose one of `witmoot model list`";
    let settings: witmoot_embed::Settings = site.config.section("embed")?;
    let (is_named, embedder) = (settings.model.is_some(), site.home.embedder(settings)?);
    Ok(match embedder.model() {
        Ok(model) => Finding::ok(format!("{} is in use", model.name())),
        Err(error) if is_named => Finding::failed(error, FIX),
        Err(_) if embedder.shelf().list().is_empty() => Finding::ok("there is no model, so search goes by words alone"),
        Err(error) => Finding::warning(error, FIX),
    })
}

fn providers(site: &Site, host: &Host, operator: &Caller) -> Result<Vec<Finding>> {
    let (listed, secrets) = (host.providers(operator).list()?, site.home.secrets().names());
    let check = |Provider { name, key_secret, .. }: &Provider| match key_secret {
        Some(secret) if !secrets.contains(secret) => {
            Finding::failed(format!("the key of {name} is not set"), format!("run `witmoot secret set {secret}`"))
        }
        _ => Finding::ok(format!("{name} has what it needs; `witmoot provider test {name}` tries it")),
    };
    let default = site.config.section::<ModelSettings>("models")?.default;
    let named = default.as_deref().and_then(|model| model.split(':').next());
    let unknown = named.filter(|name| !listed.iter().any(|known| known.provider.name.eq_ignore_ascii_case(name)));
    let unknown = unknown.map(|name| {
        let fix = format!("run `witmoot provider add {} --base-url URL`", quote(name));
        Finding::failed(format!("`default` in [models] names the provider {name}, which has not been added"), fix)
    });
    Ok(listed.iter().map(|known| check(&known.provider)).chain(unknown).collect())
}

fn upstreams(host: &Host, operator: &Caller) -> Result<Vec<Finding>> {
    let check = |UpstreamListing { name, .. }: UpstreamListing| match host.plugins(operator).check_upstream(&name) {
        Ok(()) => Finding::ok(format!("{name} has what it needs; `witmoot upstream reconnect {name}` tries it")),
        Err(error) => {
            let fix = format!("supply that, or run `witmoot upstream disable {name}`");
            Finding::failed(format!("{name} cannot start: {error:#}"), fix)
        }
    };
    Ok(host.upstreams(operator).list()?.into_iter().filter(|server| server.enabled).map(check).collect())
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
