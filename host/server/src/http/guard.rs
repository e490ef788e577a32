//! Keeps web pages away from the server. A browser will send any page's requests to loopback: the `Origin` header
//! gives away a foreign page, and the `Host` header one whose name was re-pointed here (DNS rebinding).

use std::net::IpAddr;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::{HOST, ORIGIN};
use http::uri::Authority;

pub(super) async fn local_only(request: Request, next: Next) -> Response {
    match check(&request) {
        Ok(()) => next.run(request).await,
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    }
}

fn check(request: &Request) -> Result<(), &'static str> {
    const BAD_HOST: &str = "Forbidden: the Host header must be localhost or a loopback address.\n";
    const BAD_ORIGIN: &str = "Forbidden: the Origin header names a page that this server did not serve.\n";

    let mut hosts = request.headers().get_all(HOST).iter();
    let (Some(host), None) = (hosts.next(), hosts.next()) else { return Err(BAD_HOST) };
    let host = loopback(host.as_bytes()).ok_or(BAD_HOST)?;
    if request.uri().authority().is_some_and(|target| *target != host) {
        return Err(BAD_HOST);
    }
    for origin in request.headers().get_all(ORIGIN) {
        let origin = origin.as_bytes().strip_prefix(b"http://").and_then(loopback).ok_or(BAD_ORIGIN)?;
        // A page on another local port belongs to another program.
        if origin.port_u16() != host.port_u16() {
            return Err(BAD_ORIGIN);
        }
    }
    Ok(())
}

fn loopback(authority: &[u8]) -> Option<Authority> {
    let authority = Authority::try_from(authority).ok().filter(|authority| !authority.as_str().contains('@'))?;
    let name = authority.host();
    let address = name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    (name.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())).then_some(authority)
}
