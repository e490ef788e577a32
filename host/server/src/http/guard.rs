//! Keeps web pages away from the server. A browser will send any page's requests to loopback: the `Origin` header
//! gives away a foreign page, and the `Host` header one whose name was re-pointed here (DNS rebinding).

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS,
    ACCESS_CONTROL_REQUEST_METHOD, HOST, ORIGIN, VARY,
};
use http::uri::Authority;
use http::{HeaderValue, Method, StatusCode};
use url::Url;

use super::settings::ServerSettings;

const ANY_HOST: &str = "*";
const BAD_HOST: &str = "Forbidden: the Host header must be localhost, a loopback address, \
                        or one of the server's `allowed-hosts`.\n";
const BAD_ORIGIN: &str = "Forbidden: the Origin header names a page that this server did not serve, \
                          and that is not one of its `allowed-origins`.\n";

pub(super) struct Guard {
    /// One with no port stands for every port.
    hosts: Vec<Authority>,
    allows_any_host: bool,
    /// An address cannot be re-pointed, and it is what a load balancer's health check sends.
    allows_addresses: bool,
    /// As browsers spell them.
    origins: Vec<String>,
}

impl Guard {
    pub(super) fn new(settings: &ServerSettings, public_url: Option<&Url>, is_beyond_loopback: bool) -> Result<Self> {
        let named = settings.allowed_hosts.iter().map(|host| host.trim()).filter(|host| *host != ANY_HOST);
        let hosts = named.chain(public_url.and_then(Url::host_str)).map(|host| {
            authority(host.as_bytes()).filter(|_| !host.contains('*')).with_context(|| {
                format!("allowed-hosts: {host:?} is not a host; give a name such as witmoot.example.com, or `*` alone")
            })
        });
        let origins = settings.allowed_origins.iter().map(|origin| {
            let url = web_url(origin).filter(|url| url.path() == "/").with_context(|| {
                format!("allowed-origins: {origin:?} is not an origin; give one such as https://app.example.com")
            })?;
            Ok(url.origin().ascii_serialization())
        });
        let own_origin = public_url.map(|url| Ok(url.origin().ascii_serialization()));
        Ok(Self {
            hosts: hosts.collect::<Result<_>>()?,
            allows_any_host: settings.allowed_hosts.iter().any(|host| host.trim() == ANY_HOST),
            allows_addresses: is_beyond_loopback,
            origins: origins.chain(own_origin).collect::<Result<_>>()?,
        })
    }

    pub(super) fn allows_any_host(&self) -> bool {
        self.allows_any_host
    }

    /// Whether the operator expects requests that a proxy passes on.
    pub(super) fn names_other_hosts(&self) -> bool {
        !self.hosts.iter().all(is_loopback)
    }

    /// Gives the page's origin, if it is another's that may read the answer.
    fn check(&self, request: &Request) -> Result<Option<HeaderValue>, &'static str> {
        let mut hosts = request.headers().get_all(HOST).iter();
        let (Some(host), None) = (hosts.next(), hosts.next()) else { return Err(BAD_HOST) };
        let host = authority(host.as_bytes()).filter(|host| self.allows(host)).ok_or(BAD_HOST)?;
        if request.uri().authority().is_some_and(|target| *target != host) {
            return Err(BAD_HOST);
        }
        let mut origins = request.headers().get_all(ORIGIN).iter();
        match (origins.next(), origins.next()) {
            (None, _) => Ok(None),
            (Some(origin), None) if self.origins.iter().any(|allowed| origin == allowed) => Ok(Some(origin.clone())),
            (Some(origin), None) if is_own_page(origin.as_bytes(), &host) => Ok(None),
            _ => Err(BAD_ORIGIN),
        }
    }

    fn allows(&self, host: &Authority) -> bool {
        let names_it = |allowed: &Authority| {
            allowed.host().eq_ignore_ascii_case(host.host())
                && allowed.port_u16().is_none_or(|port| host.port_u16() == Some(port))
        };
        is_loopback(host)
            || self.allows_any_host
            || (self.allows_addresses && address(host.host()).is_some())
            || self.hosts.iter().any(names_it)
    }
}

pub(super) async fn keep_out_pages(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let origin = match guard.check(&request) {
        Ok(Some(origin)) => origin,
        Ok(None) => return next.run(request).await,
        Err(reason) => return (StatusCode::FORBIDDEN, reason).into_response(),
    };
    let asked = request.headers();
    let mut response = match asked.get(ACCESS_CONTROL_REQUEST_METHOD).filter(|_| request.method() == Method::OPTIONS) {
        // A browser asks before it sends a token, and without one.
        Some(method) => {
            let headers =
                asked.get(ACCESS_CONTROL_REQUEST_HEADERS).map(|names| [(ACCESS_CONTROL_ALLOW_HEADERS, names.clone())]);
            let terms = [(ACCESS_CONTROL_ALLOW_METHODS, method.clone()), (ACCESS_CONTROL_MAX_AGE, 600.into())];
            (StatusCode::NO_CONTENT, headers, terms, ()).into_response()
        }
        None => next.run(request).await,
    };
    let (headers, readable) = (response.headers_mut(), "mcp-session-id, retry-after, www-authenticate");
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(readable));
    headers.append(VARY, ORIGIN.into());
    response
}

/// An `http` or `https` URL with no more than a path.
pub(super) fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !text.contains('*'))?;
    let has_more = !url.username().is_empty() || url.password().or(url.query()).or(url.fragment()).is_some();
    (!has_more).then_some(url)
}

fn names_loopback(name: &str) -> bool {
    name.eq_ignore_ascii_case("localhost") || address(name).is_some_and(|address| address.is_loopback())
}

fn is_own_page(origin: &[u8], host: &Authority) -> bool {
    let page = origin.strip_prefix(b"http://").or_else(|| origin.strip_prefix(b"https://")).and_then(authority);
    // A page on another local port belongs to another program.
    page.is_some_and(|page| {
        page == *host || (is_loopback(&page) && is_loopback(host) && page.port_u16() == host.port_u16())
    })
}

fn authority(text: &[u8]) -> Option<Authority> {
    Authority::try_from(text).ok().filter(|authority| !authority.as_str().contains('@'))
}

fn is_loopback(authority: &Authority) -> bool {
    names_loopback(authority.host())
}

fn address(name: &str) -> Option<IpAddr> {
    name.trim_start_matches('[').trim_end_matches(']').parse().ok()
}
